package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

const (
	openAIHost = "api.openai.com"
	ollamaPort = "11434"

	maxChatBody   = 8 << 20
	maxStreamBody = 64 << 20
	maxEmbedBody  = 256 << 20

	// minSecret is the length from which a key is struck from replies. Shorter
	// ones are placeholders such as "EMPTY", which a model may well say.
	minSecret = 8
)

// server is one base URL. It sits under both client libraries as their
// transport, where it sees the bytes, statuses and headers that they hide.
type server struct {
	endpoint    llm.Endpoint
	base        *url.URL
	key         string
	connections http.RoundTripper
}

func newServer(e llm.Endpoint, address string, connections http.RoundTripper) (*server, error) {
	base, err := resolve(e.Provider, strings.TrimSpace(address))
	if err != nil {
		return nil, err
	}
	key, err := findKey(e.APIKeyEnv, base)
	return &server{endpoint: e, base: base, key: key, connections: connections}, err
}

// resolve completes an address. A bare host means Ollama's port, as in OLLAMA_HOST.
func resolve(provider, address string) (*url.URL, error) {
	if provider == "ollama" {
		address = cmp.Or(address, strings.TrimSpace(os.Getenv("OLLAMA_HOST")), "localhost")
	}
	address = cmp.Or(address, "https://"+openAIHost)
	bare := !strings.Contains(address, "://")
	if bare {
		address = "http://" + address
	}
	// The address is not quoted in these errors, as it may hold a key.
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, input.Errorf("base_url is not an HTTP address; write it like http://localhost:11434")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, input.Errorf("base_url holds a password or a query; put the key in an environment variable and name that in api_key_env")
	}
	if u.Hostname() == openAIHost {
		u.Scheme = "https"
	}
	u.Path = strings.TrimRight(u.Path, "/")
	if provider == "openai" {
		u.Path = cmp.Or(u.Path, "/v1")
		return u, nil
	}
	u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/v1"), "/api")
	if bare {
		u.Host = net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), ollamaPort))
	}
	return u, nil
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]{0,63}$`)

// findKey reads the named variable. OPENAI_API_KEY goes to no other host unless it is named.
func findKey(variable string, base *url.URL) (string, error) {
	if variable == "" && base.Hostname() == openAIHost {
		variable = "OPENAI_API_KEY"
	}
	key := strings.TrimSpace(os.Getenv(variable))
	switch {
	case strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", input.Errorf("the key in %s has a line break or other stray character; copy it again", variable)
	case key != "" || variable == "":
		return key, nil
	case !variableName.MatchString(variable):
		return "", input.Errorf("api_key_env must be the name of a variable that is set, such as OPENAI_API_KEY, and never the key itself")
	}
	return "", input.Errorf("%s needs a key and %s is not set; type: export %s=...", base, variable, variable)
}

// trip is one HTTP request and what came of it.
type trip struct {
	amend func(body map[string]json.RawMessage) // changes what the library is about to send
	limit int64

	url    string
	sent   json.RawMessage // the body, less its messages
	status int             // 0 if no response came
	header http.Header
	body   []byte
	broken error // why there is no whole response
}

type tripKey struct{}

// newTrip returns a context whose request the transport will record.
func newTrip(ctx context.Context, limit int64) (context.Context, *trip) {
	t := &trip{limit: limit}
	return context.WithValue(ctx, tripKey{}, t), t
}

// httpClient follows no redirect, which could carry the key or the prompts elsewhere.
func (s *server) httpClient() *http.Client {
	return &http.Client{Transport: s, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// RoundTrip adds the key on the way out and strikes it from whatever comes back.
func (s *server) RoundTrip(original *http.Request) (*http.Response, error) {
	t, _ := original.Context().Value(tripKey{}).(*trip)
	t = cmp.Or(t, &trip{limit: maxChatBody})
	req := original.Clone(original.Context())
	if s.key != "" {
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	if err := t.prepare(req); err != nil {
		return nil, err
	}
	t.url = req.URL.String()
	resp, err := s.connections.RoundTrip(req)
	if err != nil {
		t.broken = errors.New(string(s.redact([]byte(err.Error()))))
		return nil, t.broken
	}
	defer resp.Body.Close()
	t.status, t.header = resp.StatusCode, resp.Header
	t.body, t.broken = io.ReadAll(io.LimitReader(resp.Body, t.limit+1))
	if int64(len(t.body)) > t.limit {
		t.broken = fmt.Errorf("the reply is larger than %d bytes", t.limit)
	}
	if t.broken != nil {
		return nil, t.broken
	}
	t.body = s.redact(t.body)
	whole := *resp
	whole.Body = io.NopCloser(bytes.NewReader(t.body))
	return &whole, nil
}

func (t *trip) prepare(req *http.Request) error {
	if t.amend == nil {
		return nil
	}
	var fields map[string]json.RawMessage
	if err := errors.Join(json.NewDecoder(req.Body).Decode(&fields), req.Body.Close()); err != nil {
		return err
	}
	t.amend(fields)
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	delete(fields, "messages")
	t.sent, err = json.Marshal(fields)
	return err
}

func (s *server) redact(text []byte) []byte {
	if len(s.key) < minSecret {
		return text
	}
	for _, form := range []string{s.key, strings.ReplaceAll(s.key, "/", `\/`)} {
		if bytes.Contains(text, []byte(form)) {
			text = bytes.ReplaceAll(text, []byte(form), []byte("[key]"))
		}
	}
	return text
}
