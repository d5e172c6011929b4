package llm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

func TestEveryOutcomeIsStoredAndCounted(t *testing.T) {
	replies := map[llm.Outcome]llm.Reply{
		llm.OK:         {Text: "7"},
		llm.Truncated:  {Text: "7", Outcome: llm.Truncated},
		llm.Empty:      {Text: " \n"},
		llm.Refused:    {Text: "7", Outcome: llm.Refused},
		llm.Repetitive: {Text: strings.Repeat("7 ", 30), Outcome: llm.Truncated},
		llm.Unparsable: {Text: "seven \xff"},
		llm.Overflow:   {},
	}
	model := scripted.Replies("m", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
		if req.Messages[0].Content == "overflow" {
			return llm.Reply{}, llm.ErrOverflow
		}
		return replies[llm.Outcome(req.Messages[0].Content)], nil
	})
	dir, first := t.TempDir(), map[llm.Outcome]llm.Reply{}
	for _, opt := range []llm.Options{{Dir: dir, Model: model}, {Dir: dir}} {
		report, err := each(t, llm.Endpoint{OnOverflow: "record"}, opt, 1, func(s *llm.Session, _ int) error {
			for want := range replies {
				n := 0
				got, err := s.Chat(llm.Call{Key: string(want), Messages: llm.Prompt("", string(want)), Check: func(text string) (err error) {
					n, err = strconv.Atoi(text)
					return err
				}})
				if opt.Model != nil {
					first[want] = got
				}
				if err != nil || got.Outcome != want || (n == 7) != (want == llm.OK) || !reflect.DeepEqual(got, first[want]) {
					t.Errorf("%s: parsed %d from %+v, %v", want, n, got, err)
				}
			}
			return nil
		})
		if err != nil || !strings.Contains(report.String(), "1 ok, 1 truncated, 1 empty, 1 refused, 1 repetitive, 1 unparsable, 1 overflow") {
			t.Error(report, err)
		}
	}
}

func TestAKeyIsOneRequestWithOneSeed(t *testing.T) {
	var seeds []int
	opt := answering(func(req llm.Request) error { seeds = append(seeds, req.Seed); return nil })
	_, err := each(t, llm.Endpoint{}, opt, 200, func(s *llm.Session, i int) error {
		err := errors.Join(askOnce(s, i), askOnce(s, i))
		if len(seeds) != i+1 || seeds[i] != s.Seed("key") || seeds[i] < 1 || seeds[i] > math.MaxInt32 || i > 0 && seeds[i] == seeds[0] {
			t.Errorf("unit %d: seeds %v", i, seeds)
		}
		if i == 199 {
			_, err = s.Chat(llm.Call{Key: "key", Messages: llm.Prompt("", "other")})
		}
		return err
	})
	wantError(t, err, "stage/199/key names two different requests")
}

type weights struct {
	llm.Model
	digest string
}

func (w weights) Describe(context.Context) (llm.Info, error) {
	return llm.Info{Name: "real", Digest: w.digest}, nil
}

func TestReplicatesAtTemperatureZeroAndNewWeights(t *testing.T) {
	opt, _ := babbler("")
	inner, dir := opt.Model, t.TempDir()
	report, err := each(t, llm.Endpoint{}, llm.Options{Dir: dir, Model: weights{inner, "aaa"}}, 2, askOnce)
	if err != nil || !strings.Contains(report.String(), "temperature 0") || report.Source.String() != "recorded data: real" {
		t.Error(report, err)
	}
	_, err = each(t, llm.Endpoint{}, llm.Options{Dir: dir, Model: weights{inner, "bbb"}}, 2, askOnce)
	wantError(t, err, `from digest "aaa" to "bbb"`)
}

func TestEmbeddingsAreBatchedAndRounded(t *testing.T) {
	exact := func(text string) []float32 {
		rng := rand.New(rand.NewPCG(uint64(len(text)), 0))
		return []float32{-1, 2*rng.Float32() - 1, 2*rng.Float32() - 1}
	}
	// 25 short texts, each twice, and two that together pass the size of a batch.
	texts := []string{strings.Repeat("a", 200_000), strings.Repeat("b", 200_001)}
	for i := range 50 {
		texts = append(texts, strings.Repeat("c", 1+i%25))
	}
	for bits, tolerance := range map[int]float64{32: 0, 16: 1.01 / 65534, 8: 1.01 / 254} {
		opt, _ := babbler("")
		opt.Embedder = scripted.Embedder("e", exact)
		report, err := each(t, llm.Endpoint{VectorBits: bits}, opt, 1, func(s *llm.Session, _ int) error {
			vectors, err := s.Embed("", texts)
			for i, v := range vectors {
				for k, want := range exact(texts[i]) {
					if math.Abs(float64(v[k]-want)) > tolerance {
						t.Errorf("%d bits: %v for %v", bits, v[k], want)
					}
				}
			}
			if err == nil {
				_, err = s.Embed("", []string{" "})
			}
			return err
		})
		wantError(t, err, "text 0 is blank")
		if report.Calls != 4 { // 1, 10, 10 and 6 texts
			t.Error(report)
		}
	}
}

func TestTokensComeFromTheModel(t *testing.T) {
	opt, _ := babbler("")
	report, err := each(t, llm.Endpoint{}, opt, 1, func(s *llm.Session, _ int) error {
		for _, role := range []string{"", llm.EmbedderRole, "", llm.EmbedderRole} {
			if n, err := s.Tokens(role, "one two three"); err != nil || n != (llm.Usage{Input: 3}) {
				return fmt.Errorf("%q counted %v: %w", role, n, err)
			}
		}
		return nil
	})
	if err != nil || report.Calls != 3 || len(report.Outcomes) != 0 {
		t.Error(report, err)
	}
}
