package live_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

var providers = []string{"ollama", "openai"}

// hello is a good reply in each provider's form.
var hello = map[string]string{
	"openai": `{"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`,
	"ollama": `{"message":{"content":"hi"},"done":true,"done_reason":"stop","prompt_eval_count":7,"eval_count":2}`,
}

// about answers the requests that describe a model.
var about = map[string]string{
	"/api/version": `{"version":"0.24.0"}`,
	"/api/tags":    `{"models":[{"name":"m:latest","digest":"abc123"}]}`,
	"/api/show":    `{"capabilities":["completion"],"model_info":{"general.architecture":"x","x.context_length":2048}}`,
	"/api/ps":      `{"models":[{"name":"m:latest","context_length":100}]}`,
	"/v1/models":   `{"data":[{"id":"m","owned_by":"vllm","max_model_len":999}]}`,
}

type answer struct {
	status int
	body   string
	header map[string]string
}

// mock gives its answers in turn, repeating the last, and keeps what it was sent.
type mock struct {
	*httptest.Server
	mu      sync.Mutex
	about   map[string]string
	answers []answer
	bodies  []map[string]any
	bearers []string
}

func serve(t *testing.T, answers ...answer) *mock {
	m := &mock{answers: answers, about: map[string]string{}}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if body := cmp.Or(m.about[r.URL.Path], about[r.URL.Path]); body != "" {
		_, _ = io.WriteString(w, body)
		return
	}
	var body map[string]any
	_ = json.NewDecoder(r.Body).Decode(&body)
	a := m.answers[min(len(m.bodies), len(m.answers)-1)]
	m.bodies, m.bearers = append(m.bodies, body), append(m.bearers, r.Header.Get("Authorization"))
	for key, value := range a.header {
		w.Header().Set(key, value)
	}
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	_, _ = io.WriteString(w, a.body)
}

func (m *mock) endpoint(provider string) llm.Endpoint {
	return llm.Endpoint{Provider: provider, Model: "m", BaseURL: m.URL, Attempts: 1}
}

// sent checks members of the last request, given as JSON; "" means absent.
func (m *mock) sent(t *testing.T, want map[string]string) {
	t.Helper()
	for key, text := range want {
		got := ""
		if value, ok := m.bodies[len(m.bodies)-1][key]; ok {
			encoded, _ := json.Marshal(value)
			got = string(encoded)
		}
		if got != text {
			t.Errorf("sent %s = %s, want %s", key, got, text)
		}
	}
}

func oneUnit(t testing.TB, spec llm.Spec, opt llm.Options, work func(*llm.Session) error) (llm.Report, error) {
	return llm.Run(t.Context(), spec, opt, func(r *llm.Runner) error {
		_, err := r.Each("stage", []llm.Unit{{ID: "unit"}}, func(s *llm.Session, _ int) error { return work(s) })
		return err
	})
}

func chatSpec(e llm.Endpoint) llm.Spec {
	return llm.Spec{Method: "test", Models: map[string]llm.Endpoint{llm.ModelRole: e}}
}

// chat makes one call through the whole runtime.
func chat(t *testing.T, e llm.Endpoint, dir string, c llm.Call) (reply llm.Reply, report llm.Report, err error) {
	c.Key = "key"
	if c.Messages == nil {
		c.Messages = llm.Prompt("", "hello")
	}
	report, err = oneUnit(t, chatSpec(e), llm.Options{Dir: dir, Connect: live.Connect}, func(s *llm.Session) (err error) {
		reply, err = s.Chat(c)
		return err
	})
	return reply, report, err
}

func embed(t *testing.T, e llm.Endpoint, texts ...string) (vectors [][]float32, err error) {
	spec := llm.Spec{Embedders: map[string]llm.Endpoint{llm.EmbedderRole: e}}
	_, err = oneUnit(t, spec, llm.Options{Connect: live.Connect}, func(s *llm.Session) (err error) {
		vectors, err = s.Embed("", texts)
		return err
	})
	return vectors, err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}
