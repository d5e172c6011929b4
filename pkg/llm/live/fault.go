package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// How servers word the faults that have no status of their own.
var (
	overflowWords = regexp.MustCompile(`(?i)context[ _](length|size|window)|maximum context|prompt is too long|input is too (long|large)|maximum (input|model) length`)
	quotaWords    = regexp.MustCompile(`(?i)insufficient[ _](quota|credits|balance)|exceeded your current quota|billing[ _]hard[ _]limit`)
	keyWords      = regexp.MustCompile(`(?i)(invalid|incorrect)[ _]api[ _]key`)
	filterWords   = regexp.MustCompile(`(?i)content[ _](filter|policy|management)`)
)

// complaint is what a server says went wrong.
type complaint struct {
	status int
	text   string
}

// complaint reads the error out of the last line of a stream or out of a whole body.
func (t *trip) complaint() (c complaint, found bool) {
	failed := t.status >= http.StatusMultipleChoices
	if !failed && !bytes.Contains(t.body, []byte(`"error"`)) {
		return c, false
	}
	body := bytes.TrimSpace(t.body)
	if !json.Valid(body) && !failed {
		body = body[bytes.LastIndexByte(body, '\n')+1:]
	}
	var reply struct{ Error json.RawMessage }
	_ = json.Unmarshal(body, &reply) // it may be HTML
	if len(reply.Error) > 0 && string(reply.Error) != "null" {
		body = reply.Error
	} else if !failed {
		return c, false
	}
	c = complaint{status: t.status, text: string(body)}
	var detail struct{ Message, Type, Code any }
	if json.Unmarshal(body, &c.text) != nil && json.Unmarshal(body, &detail) == nil && detail.Message != nil {
		c.text = fmt.Sprint(detail.Message)
		if detail.Code != nil {
			c.text += fmt.Sprintf(" (%v)", detail.Code)
		} else if detail.Type != nil {
			c.text += fmt.Sprintf(" (%v)", detail.Type)
		}
		if code, err := strconv.Atoi(fmt.Sprint(detail.Code)); err == nil && !failed && code >= 400 && code < 600 {
			c.status = code
		}
	}
	return c, true
}

// fault turns a trip into nil, a fault that may pass, or one that stops the run.
// The library's own error matters only if it refused to send.
func (s *server) fault(t *trip, library error) error {
	if t.url == "" && library != nil {
		return input.Errorf("%s: %w; change the model's options", s.endpoint.Model, library)
	}
	if t.status == 0 {
		return &llm.TransientError{Err: fmt.Errorf("cannot reach %s: %w; %s", t.url, t.broken, s.startAdvice())}
	}
	if t.broken != nil {
		return t.transient(t.broken.Error())
	}
	c, found := t.complaint()
	if !found {
		return nil
	}
	said := fmt.Sprintf("%s answered %d %.300q", t.url, t.status, c.text)
	switch {
	case c.status == http.StatusPaymentRequired || quotaWords.MatchString(c.text):
		return fmt.Errorf("the quota is spent: %s; add credit or wait for it to renew", said)
	case c.status == http.StatusUnauthorized || c.status == http.StatusForbidden || keyWords.MatchString(c.text):
		return fmt.Errorf("the key was refused: %s; put a valid one in the variable that api_key_env names", said)
	case c.status != http.StatusTooManyRequests && overflowWords.MatchString(c.text):
		return fmt.Errorf("%w: %s", llm.ErrOverflow, said)
	case c.status == http.StatusNotFound:
		return fmt.Errorf("%s; %s", said, s.modelAdvice())
	case c.status < 300, c.status >= 500, c.status == http.StatusRequestTimeout, c.status == http.StatusConflict, c.status == http.StatusTooManyRequests:
		return &llm.TransientError{Err: errors.New(said), After: retryAfter(t.header, time.Now())}
	case c.status < 400:
		return fmt.Errorf("%s answered %d, a redirect, which is not followed; set base_url to the final address", t.url, t.status)
	}
	return fmt.Errorf("%s; check the model's options", said)
}

// transient reports a reply that cannot be used.
func (t *trip) transient(why string) error {
	return &llm.TransientError{Err: fmt.Errorf("%s answered %d: %s", t.url, t.status, why), After: retryAfter(t.header, time.Now())}
}

func (s *server) startAdvice() string {
	if s.endpoint.Provider == "ollama" {
		return "start the server by typing: ollama serve, or set base_url (--base-url) to where it runs"
	}
	return "start the server, or set base_url (--base-url) to where it runs"
}

func (s *server) modelAdvice() string {
	if s.endpoint.Provider == "ollama" {
		return "if that is an Ollama server, type: ollama pull " + s.endpoint.Model + "; if it is another kind, set provider: openai"
	}
	return fmt.Sprintf("check base_url, and look for %s by typing: curl %s/models", s.endpoint.Model, s.base)
}

// retryAfter reads the wait that a server asks for: milliseconds, seconds or a date.
func retryAfter(h http.Header, now time.Time) time.Duration {
	const longest = 1e6 // seconds, so that no product overflows
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms/1000, longest) * float64(time.Second))
	}
	value := strings.TrimSpace(h.Get("Retry-After"))
	if s, err := strconv.ParseFloat(value, 64); err == nil && s > 0 {
		return time.Duration(min(s, longest) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(date.Sub(now), 0)
	}
	return 0
}
