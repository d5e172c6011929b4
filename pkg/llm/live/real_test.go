//go:build live

package live_test

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

// bothClients runs a test against the server that `make test-live` started.
func bothClients(t *testing.T, test func(t *testing.T, spec llm.Spec, opt llm.Options)) {
	url := os.Getenv("AGENTDYN_TEST_URL")
	if url == "" {
		t.Fatal("no server; run this with: make test-live")
	}
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			test(t, llm.Spec{
				Method: "test",
				Models: map[string]llm.Endpoint{llm.ModelRole: {
					Provider: provider, Model: "smollm2-135m", BaseURL: url, Sampling: llm.Sampling{MaxTokens: 40},
				}},
				Embedders: map[string]llm.Endpoint{llm.EmbedderRole: {Provider: provider, Model: "all-minilm-l6-v2", BaseURL: url}},
			}, llm.Options{Dir: t.TempDir(), Connect: live.Connect})
		})
	}
}

func TestRealModelAnswersAndReplays(t *testing.T) {
	bothClients(t, func(t *testing.T, spec llm.Spec, opt llm.Options) {
		question := llm.Prompt("", "What is the capital of France?")
		schema := json.RawMessage(`{"type":"object","properties":{"city":{"enum":["Paris","Oslo"]}},"required":["city"],"additionalProperties":false}`)
		var replies []llm.Reply
		work := func(s *llm.Session) (err error) {
			replies, err = s.ChatAll([]llm.Call{
				{Key: "plain", Messages: question},
				{Key: "schema", Messages: question, Schema: schema},
				{Key: "short", Messages: llm.Prompt("", "Tell a long story."), MaxTokens: 3},
			})
			return err
		}
		report, err := oneUnit(t, spec, opt, work)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%q\n%q\n%s", replies[0].Text, replies[1].Text, report)
		if !strings.Contains(replies[0].Text, "Paris") || replies[1].Outcome != llm.OK || replies[2].Outcome != llm.Truncated || replies[2].Usage.Output != 3 {
			t.Errorf("replies: %+v", replies)
		}
		if info := report.Models[llm.ModelRole]; len(info.Digest) != 64 || !strings.HasPrefix(info.Server, "ollama ") || report.Usage.Estimated {
			t.Errorf("model %+v, usage %+v", info, report.Usage)
		}
		recorded := replies
		if _, err := oneUnit(t, spec, llm.Options{Dir: opt.Dir}, work); err != nil || !reflect.DeepEqual(replies, recorded) {
			t.Errorf("replay: %v, %+v", err, replies)
		}
	})
}

func TestRealEmbedderAndTokenizers(t *testing.T) {
	bothClients(t, func(t *testing.T, spec llm.Spec, opt llm.Options) {
		report, err := oneUnit(t, spec, opt, func(s *llm.Session) error {
			v, err := s.Embed("", []string{"a cat sat", "a kitten rested", "tax law"})
			if err != nil {
				return err
			}
			var near, far float32
			for i := range v[0] {
				near, far = near+v[0][i]*v[1][i], far+v[0][i]*v[2][i]
			}
			if len(v[0]) != 384 || near < far+0.3 {
				t.Errorf("%d dimensions, cosines %v and %v", len(v[0]), near, far)
			}
			// The counts are those of Hugging Face's tokenizers library on each model's tokenizer.json.
			const text = "The lighthouse keeper counted 1073 unbelievably slow ships."
			for role, want := range map[string]int64{llm.ModelRole: 15, llm.EmbedderRole: 16} {
				if got, err := s.Tokens(role, text); err != nil || got != (llm.Usage{Input: want}) {
					t.Errorf("%s: %+v tokens, want %d (%v)", role, got, want, err)
				}
			}
			if _, err := s.Embed("", []string{strings.Repeat("word ", 700)}); !errors.Is(err, llm.ErrOverflow) {
				t.Errorf("700 words: %v", err)
			}
			return nil
		})
		if err != nil || report.Models[llm.EmbedderRole].Context != 512 {
			t.Errorf("%v, %+v", err, report.Models)
		}
	})
}

func TestRealOverflowAndMissingModel(t *testing.T) {
	bothClients(t, func(t *testing.T, spec llm.Spec, opt llm.Options) {
		work := func(s *llm.Session) error {
			_, err := s.Chat(llm.Call{Key: "long", Messages: llm.Prompt("", strings.Repeat("word ", 5000))})
			return err
		}
		e := spec.Models[llm.ModelRole]
		if e.Provider == "ollama" { // /v1 would spend minutes reading the part that fits
			if _, err := oneUnit(t, spec, opt, work); !errors.Is(err, llm.ErrOverflow) {
				t.Errorf("5,000 words: %v", err)
			}
		}
		e.Model = "absent"
		spec.Models[llm.ModelRole] = e
		_, err := oneUnit(t, spec, opt, work)
		wantError(t, err, e.BaseURL, "ollama pull absent")
	})
}
