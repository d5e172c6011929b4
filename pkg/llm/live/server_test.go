package live

import (
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
)

// Nothing is contacted here.
func TestAddressesAreCompleted(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "gpu7")
	for given, want := range map[[2]string]string{
		{"ollama", ""}:                       "http://gpu7:11434",
		{"ollama", "localhost"}:              "http://localhost:11434",
		{"ollama", "http://localhost"}:       "http://localhost",
		{"ollama", "[::1]:99/v1"}:            "http://[::1]:99",
		{"openai", ""}:                       "https://api.openai.com/v1",
		{"openai", "http://api.openai.com"}:  "https://api.openai.com/v1",
		{"openai", "gpu7:8000"}:              "http://gpu7:8000/v1",
		{"openai", "https://a.test/api/v1/"}: "https://a.test/api/v1",
	} {
		if got, err := resolve(given[0], given[1]); err != nil || got.String() != want {
			t.Errorf("%v: %v, %v", given, got, err)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add(200, []byte(`{"choices":[{"message":{"content":[{"type":"text","text":"<think>a</think>b"}]}}]}`))
	f.Add(429, []byte(`{"error":{"message":"a","code":402}}`))
	s, err := newServer(llm.Endpoint{Provider: "openai", Model: "m"}, "http://server.test", nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, status int, body []byte) {
		trip := &trip{url: "here", status: status, body: body}
		if s.fault(trip, nil) == nil && status >= 300 {
			t.Errorf("status %d passed", status)
		}
		if reply, err := decodeCompletion(trip); err == nil && (reply.Outcome == "" || reply.Raw != string(body)) {
			t.Errorf("%+v", reply)
		}
	})
}
