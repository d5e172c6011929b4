package surrogate_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const sampleFile = "testdata/fits-v1.json"

func TestVersionOneOpens(t *testing.T) {
	fit := must(surrogate.Load(sampleFile))[0]
	got := []any{fit.Policy, fit.Columns, fit.Weights, fit.Intercept, fit.Horizon, fit.Lambda, fit.Ranges[2], fit.Setting, fit.Seed, fit.Source.String(), fit.Saw("A statement"), fit.Saw("Another")}
	want := []any{
		"sample", []surrogate.Column{surrogate.Own, surrogate.Clock, surrogate.FriendlySum.Lag(1)}, []float64{1.5, -0.25, 0.125}, -0.5, 8, 0.001,
		[2]float64{-4, 3}, "joint", int64(7), "synthetic data: made-up weights", true, false,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	leans := surrogate.Leans{Opening: 0.5, GroupOpening: 0.25, QuestionSD: 0.75, AgentSD: 1, Pooled: true, Drawn: true}
	if second := must(surrogate.Load(sampleFile))[1]; *second.Leans != leans || !second.CapClock {
		t.Errorf("got %+v", second)
	}
}

func TestASavedFitScoresTheSame(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	sample := must(surrogate.NewSample([]*data.Episode{randomEpisode(rng, "q", randomGraph(rng, 20, 0.2), 6)}))
	mine := surrogate.Custom("mine", func(v *surrogate.View) float64 { return v.Own(0) * v.Mean(0) })
	fit, path := fitOf(t, everything.With("p", mine), sample, sample), filepath.Join(t.TempDir(), "fits.json")
	if err := surrogate.Save(path, fit); err != nil {
		t.Fatal(err)
	}
	if got, want := must(sample.Score(must(surrogate.Load(path, mine))[0], 0)), must(sample.Score(fit, 0)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := surrogate.Load(path); !input.IsBad(err) || !strings.Contains(err.Error(), `column "mine" is not built in`) {
		t.Errorf("without the column: %v", err)
	}
}

func loadText(t *testing.T, text string) ([]*surrogate.Fit, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fits.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return surrogate.Load(path)
}

func TestDamagedFilesAreExplained(t *testing.T) {
	good := string(must(os.ReadFile(sampleFile)))
	for want, text := range map[string]string{
		"not a file of saved fits": `[{"statement": "fits"}]`,
		"damaged":                  good[:len(good)/2],
		"upgrade agentdyn":         strings.Replace(good, `"version": 1`, `"version": 99`, 1),
		"a weight per column":      strings.Replace(good, "1.5, ", "", 1),
		"null or missing":          strings.Replace(good, "1.5, ", "null, ", 1),
		"horizon of 0":             strings.Replace(good, `"horizon": 8,`, "", 1),
	} {
		if _, err := loadText(t, text); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever loads can be rolled out.
func FuzzLoad(f *testing.F) {
	f.Add(string(must(os.ReadFile(sampleFile))))
	start := must(surrogate.NewStart("", []int8{1, -1, 1}, randomGraph(rand.New(rand.NewPCG(8, 8)), 3, 0.8)))
	f.Fuzz(func(t *testing.T, text string) {
		fits, err := loadText(t, text)
		if err != nil && !input.IsBad(err) {
			t.Fatal(err)
		}
		for _, fit := range fits {
			paths, err := surrogate.Simulate(fit, start, surrogate.Rollout{Rounds: 3, Draws: 1})
			if err != nil || math.Abs(paths.Means(3)[0]) > 1 {
				t.Fatal(err)
			}
		}
	})
}
