package llm_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

// study is a small method: each run is a chain of steps, whose end is embedded.
type study struct {
	Runs     int          `json:"runs"`
	Steps    int          `json:"steps"`
	Topic    string       `json:"topic"`
	Model    llm.Endpoint `json:"llm"`
	Seed     int64        `json:"-"`
	Budget   llm.Budget   `json:"-"`
	Preamble string       `json:"-"` // as if the method's code had changed
}

var pilot = study{Runs: 6, Steps: 3, Topic: "tides", Model: llm.Endpoint{Concurrency: 4, Sampling: llm.Sampling{Temperature: 1, MaxTokens: 5}}}

type ending struct {
	Text   string
	Vector []float32
}

// babbler returns options whose model says one random number, and its count of calls.
func babbler(dir string) (llm.Options, *atomic.Int64) {
	calls := new(atomic.Int64)
	return llm.Options{Dir: dir, Embedder: scripted.BagOfWords(4), Model: scripted.Model("babbler", func(_ llm.Request, rng *rand.Rand) string {
		calls.Add(1)
		return fmt.Sprint(" ", rng.IntN(1e6))
	})}, calls
}

func (c study) run(t *testing.T, opt llm.Options) (endings []ending, report llm.Report, err error) {
	spec := llm.Spec{
		Method: "study", Seed: c.Seed, Budget: c.Budget, Config: c, Grow: []string{"runs", "steps"},
		Models: map[string]llm.Endpoint{llm.ModelRole: c.Model}, Embedders: map[string]llm.Endpoint{llm.EmbedderRole: {VectorBits: 16}},
	}
	all := make([]ending, c.Runs)
	report, err = llm.Run(t.Context(), spec, opt, func(r *llm.Runner) error {
		done, err := r.Each("chain", numbered(c.Runs), func(s *llm.Session, i int) error {
			text := c.Topic
			for step := range c.Steps {
				reply, err := s.Chat(llm.Call{Key: strconv.Itoa(step), Messages: llm.Prompt(c.Preamble, text)})
				if err != nil {
					return err
				}
				text += reply.Text
			}
			vectors, err := s.Embed("", []string{text})
			if err == nil {
				all[i] = ending{text, vectors[0]}
				s.Save(all[i])
			}
			return err
		})
		for i := range done {
			if done[i] {
				endings = append(endings, all[i])
			}
		}
		return err
	})
	return endings, report, err
}

func (c study) mustRun(t *testing.T, opt llm.Options) ([]ending, llm.Report) {
	t.Helper()
	endings, report, err := c.run(t, opt)
	if err != nil {
		t.Fatal(err)
	}
	return endings, report
}

func numbered(n int) []llm.Unit {
	units := make([]llm.Unit, n)
	for i := range units {
		units[i].ID = fmt.Sprintf("%03d", i)
	}
	return units
}

// each runs n units with one endpoint for both roles.
func each(t *testing.T, e llm.Endpoint, opt llm.Options, n int, work func(*llm.Session, int) error) (llm.Report, error) {
	spec := llm.Spec{Models: map[string]llm.Endpoint{llm.ModelRole: e}}
	if opt.Embedder != nil {
		spec.Embedders = map[string]llm.Endpoint{llm.EmbedderRole: e}
	}
	return llm.Run(t.Context(), spec, opt, func(r *llm.Runner) error {
		_, err := r.Each("stage", numbered(n), work)
		return err
	})
}

func askOnce(s *llm.Session, _ int) error {
	_, err := s.Chat(llm.Call{Key: "key", Messages: llm.Prompt("", "hello")})
	return err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}
