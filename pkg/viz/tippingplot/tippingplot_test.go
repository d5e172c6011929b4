package tippingplot_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/sim/society"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
	"github.com/agentdyn/agentdyn/pkg/study/tipping"
	"github.com/agentdyn/agentdyn/pkg/viz"
	"github.com/agentdyn/agentdyn/pkg/viz/tippingplot"
)

var follow = &surrogate.Fit{Policy: "follow", Columns: []surrogate.Column{surrogate.Own, surrogate.FriendlySum}, Weights: []float64{1.5, 1}}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestFiguresDrawWithAndWithoutIntervals(t *testing.T) {
	still := society.Scripted("still", func(s society.Situation, _ *rand.Rand) string { return society.Answer(s.Own.Opinion, "As before.") })
	for _, questions := range []int{1, 4} {
		d := must(twin.Planted(follow, twin.Design{Questions: questions, Agents: 7, Rounds: 4}))
		r, s := must(tipping.Doses(d, tipping.Options{Policy: follow})), must(tipping.Forks(d, tipping.Options{Policy: follow}))
		c := must(r.Check(t.Context(), tipping.Trial{Doses: []int{2}}, society.Default(), llm.Options{Model: still}))
		for k, f := range []viz.Figure{tippingplot.Doses(r), tippingplot.Check(c), tippingplot.Settled(s), tippingplot.Histories(s)} {
			if png, err := f.PNG(); err != nil || len(png) == 0 {
				t.Errorf("%d questions, figure %d: %v", questions, k, err)
			}
		}
	}
}

func TestNothingToDraw(t *testing.T) {
	for k, f := range []viz.Figure{tippingplot.Doses(nil), tippingplot.Check(&tipping.Check{}), tippingplot.Settled(nil), tippingplot.Histories(nil)} {
		if !input.IsBad(f.Err()) {
			t.Errorf("figure %d: got %v", k, f.Err())
		}
	}
}

func ExampleDoses() {
	episodes, _ := twin.Planted(follow, twin.Design{Questions: 4, Agents: 7})
	r, _ := tipping.Doses(episodes, tipping.Options{})
	fmt.Println(tippingplot.Doses(r).Err()) // or nb.Show it, or Save it
	// Output: <nil>
}
