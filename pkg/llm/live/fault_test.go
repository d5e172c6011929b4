package live_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

var soon = map[string]string{"Retry-After-Ms": "1"}

func TestPassingFaultsAreRetriedAndNeverStored(t *testing.T) {
	for _, provider := range providers {
		for _, a := range []answer{
			{status: 503},
			{status: 502, body: "<html>Bad gateway</html>"},
			{status: 500, body: `{"message":"flat"}`},
			{status: 429, body: `{"error":{"message":"slow down"}}`},
			{body: `{"error":{"message":"upstream","code":502}}`},
			{body: `{"message":{"content":"h"}}` + "\n" + `{"error":"runner died"}`},
			{body: `{"message":{"content":"h"}}`},
			{body: `{"choices":[{"message":{"content":"h"},"finish_reason":"error"}]}`},
			{body: `{"choi`},
			{},
		} {
			a.header = soon
			m := serve(t, a, answer{body: hello[provider]})
			e := m.endpoint(provider)
			e.Attempts = 2
			reply, report, err := chat(t, e, "", llm.Call{})
			if err != nil || reply.Text != "hi" || report.Calls != 1 || report.Faults != 1 {
				t.Errorf("%s %+v: %+v, %v, %v", provider, a, reply, report, err)
			}
		}
	}
}

func TestLastingFaultsStopTheRunResumably(t *testing.T) {
	for _, provider := range providers {
		elsewhere := serve(t, answer{body: hello[provider]})
		for _, c := range []struct {
			answer
			says string
		}{
			{answer{status: 401, body: `{"error":"unauthorized"}`}, "key was refused"},
			{answer{status: 429, body: `{"error":{"message":"no","code":"insufficient_quota"}}`}, "quota is spent"},
			{answer{body: `{"error":{"message":"no","code":402}}`}, "quota is spent"},
			{answer{status: 404, body: `{"error":"model not found"}`}, "typ"},
			{answer{status: 400, body: `{"error":"the input length exceeds the context length"}`}, "on_overflow"},
			{answer{status: 400, body: `{"error":{"message":"too long","code":"context_length_exceeded"}}`}, "on_overflow"},
			{answer{status: 429, header: map[string]string{"Retry-After": "86400"}}, "a wait of 24h"},
			{answer{status: 307, header: map[string]string{"Location": elsewhere.URL}}, "not followed"},
		} {
			m, dir := serve(t, c.answer, answer{body: hello[provider]}), t.TempDir()
			e := m.endpoint(provider)
			e.Attempts = 5
			_, _, err := chat(t, e, dir, llm.Call{})
			wantError(t, err, c.says, m.URL)
			if reply, _, err := chat(t, e, dir, llm.Call{}); err != nil || reply.Text != "hi" || len(m.bodies) != 2 {
				t.Errorf("%s %s: resumed to %+v, %v", provider, c.says, reply, err)
			}
		}
	}
}

func TestRetryAfterIsRead(t *testing.T) {
	date := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for _, provider := range providers {
		for value, want := range map[string]time.Duration{"120": 2 * time.Minute, date: time.Hour, "": 0, "-5": 0, "NaN": 0} {
			client := live.Connect(serve(t, answer{status: 429, header: map[string]string{"Retry-After": value}}).endpoint(provider))
			_, chatErr := client.Chat(t.Context(), toolChat)
			_, _, embedErr := client.Embed(t.Context(), []string{"a"})
			for _, err := range []error{chatErr, embedErr} {
				if fault, ok := errors.AsType[*llm.TransientError](err); !ok || fault.After.Round(2*time.Minute) != want {
					t.Errorf("%s, Retry-After %q: %#v", provider, value, err)
				}
			}
		}
	}
}

func TestDeadlineEndsAHungCall(t *testing.T) {
	m := serve(t)
	hung := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if about[r.URL.Path] != "" {
			m.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer hung.Close()
	for _, provider := range providers {
		_, _, err := chat(t, llm.Endpoint{Provider: provider, Model: "m", BaseURL: hung.URL, Timeout: 0.05, Attempts: 1}, "", llm.Call{})
		wantError(t, err, "no reply within 50ms", "llm.timeout")
	}
}

func TestUnreachableServerIsNamed(t *testing.T) {
	m := serve(t)
	m.Close()
	for _, provider := range providers {
		_, _, err := chat(t, m.endpoint(provider), "", llm.Call{})
		wantError(t, err, m.URL, "start the server")
	}
}

func TestServersShareTheLoad(t *testing.T) {
	good := answer{body: hello["ollama"]}
	a, b, down := serve(t, good), serve(t, good), serve(t, answer{status: 503})
	e := llm.Endpoint{Model: "m", BaseURL: a.URL + ", " + b.URL + "," + down.URL}
	client := live.Connect(e)
	for range 12 {
		_, _ = client.Chat(t.Context(), toolChat)
	}
	if len(a.bodies) < 3 || len(b.bodies) < 3 || len(down.bodies) < 1 || len(down.bodies) > 2 {
		t.Errorf("requests: %d, %d, and %d to the failing server", len(a.bodies), len(b.bodies), len(down.bodies))
	}
	b.about["/api/tags"] = `{"models":[{"name":"m:latest","digest":"other"}]}`
	_, err := client.Describe(t.Context())
	wantError(t, err, "different weights", b.URL)
}

// The server here echoes the key in errors and in a reply.
func TestKeysReachNoFileOrMessage(t *testing.T) {
	const key = "sk-planted/0123456789"
	t.Setenv("TEST_KEY", key)
	for _, provider := range providers {
		dir := t.TempDir()
		m := serve(t,
			answer{status: 500, body: `{"error":"` + strings.ReplaceAll(key, "/", `\/`) + `"}`, header: soon},
			answer{body: strings.Replace(hello[provider], `"hi"`, `"`+key+`"`, 1)},
			answer{status: 401, body: `{"error":"bad key ` + key + `"}`})
		e := m.endpoint(provider)
		e.APIKeyEnv, e.Attempts = "TEST_KEY", 2
		spec := chatSpec(e)
		spec.Config = e
		report, err := oneUnit(t, spec, llm.Options{Dir: dir, Connect: live.Connect}, func(s *llm.Session) error {
			_, _ = s.Chat(llm.Call{Key: "a", Messages: llm.Prompt("", "a")})
			_, err := s.Chat(llm.Call{Key: "b", Messages: llm.Prompt("", "b")})
			return err
		})
		if err == nil || m.bearers[0] != "Bearer "+key {
			t.Fatalf("%v, with %q", err, m.bearers)
		}
		all := []byte(err.Error() + report.String())
		files, _ := os.ReadDir(dir)
		for _, f := range files { // the run is unfinished, so nothing is compressed
			content, _ := os.ReadFile(filepath.Join(dir, f.Name()))
			all = append(all, content...)
		}
		if bytes.Contains(all, []byte("0123456789")) || bytes.Count(all, []byte("[key]")) != 4 {
			t.Errorf("%s wrote:\n%s", provider, all)
		}
	}
}

func TestKeysGoOnlyWhereTheyAreMeantTo(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-planted")
	m := serve(t, answer{body: hello["openai"]})
	if _, _, err := chat(t, m.endpoint("openai"), "", llm.Call{}); err != nil || m.bearers[0] != "" {
		t.Errorf("%v, with %q", err, m.bearers)
	}
	for _, e := range []llm.Endpoint{
		{Model: "m", BaseURL: m.URL, APIKeyEnv: "sk-planted"},
		{Model: "m", BaseURL: m.URL + "?key=sk-planted"},
		{Model: "m", BaseURL: strings.Replace(m.URL, "//", "//me:sk-planted@", 1)},
	} {
		if _, err := live.Connect(e).Describe(t.Context()); err == nil || strings.Contains(err.Error(), "planted") {
			t.Errorf("%+v: %v", e, err)
		}
	}
}
