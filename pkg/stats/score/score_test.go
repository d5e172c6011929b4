package score_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/stats/score"
)

func ExampleFairCRPS() {
	// By hand: the mean miss is 1.5, and the spread term is 1/2.
	fmt.Println(score.FairCRPS([]float64{0, 1}, 2))
	// Output: 1 <nil>
}

// Expected values: scoringrules 0.10.0 crps_ensemble(estimator="fair"), SciPy's
// wasserstein_distance, and NumPy's mean and var(ddof=1).
func TestScoresMatchTheirReferences(t *testing.T) {
	want := func(value float64) func(float64, error) {
		return func(got float64, err error) {
			t.Helper()
			if err != nil || !(math.Abs(got-value) < 1e-14) {
				t.Errorf("got %v, %v; want %v", got, err, value)
			}
		}
	}
	x := []float64{.3, -.5, .25, .25, .9, -1, .1}
	want(0.059523809523809534)(score.FairCRPS(x, 0.2))
	want(0.28809523809523807)(score.W1(x, []float64{.25, -.4, 1}))
	want(-0.02940476190476191)(score.FairMSE(x, 0.2))
	if x[0] != .3 {
		t.Error("the input was sorted")
	}
}

// For uniform rollouts and y = 0, the squared bias is 1/4 and the CRPS 1/2 − 1/6.
func TestFairScoresAreUnbiasedAtTwoDraws(t *testing.T) {
	const n = 40_000
	rng := rand.New(rand.NewPCG(1, 1))
	var mse, crps float64
	for range n {
		x := []float64{rng.Float64(), rng.Float64()}
		a, _ := score.FairMSE(x, 0)
		b, _ := score.FairCRPS(x, 0)
		mse, crps = mse+a/n, crps+b/n
	}
	if math.Abs(mse-1.0/4) > 0.005 || math.Abs(crps-1.0/3) > 0.005 {
		t.Errorf("means %v and %v", mse, crps)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	if _, err := score.FairMSE([]float64{1}, 0); !errors.Is(err, score.ErrTooFew) {
		t.Errorf("one draw: %v", err)
	}
	if _, err := score.W1([]float64{1}, []float64{math.NaN()}); err == nil {
		t.Error("NaN was accepted")
	}
}
