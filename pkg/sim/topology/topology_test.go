package topology_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/topology"
)

func ExampleLattice() {
	g, err := topology.Lattice(2, 3)
	fmt.Println(g.Friendly(0), g.Friendly(4), err)
	// Output: [1 3] [1 3 5] <nil>
}

func TestGraphsAreMutualAndOfTheRightSize(t *testing.T) {
	check := func(pairs int, signed bool) func(*data.Graph, error) {
		return func(g *data.Graph, err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
			ties := g.Ties()
			if len(ties) != 2*pairs || g.Signed() != signed {
				t.Errorf("%d ties, signed %v", len(ties), g.Signed())
			}
			for _, tie := range ties {
				if tie.From == tie.To || !slices.Contains(ties, data.Tie{From: tie.To, To: tie.From, Sign: tie.Sign}) {
					t.Errorf("%v is a loop or one-sided", tie)
				}
			}
		}
	}
	check(10, true)(topology.Ring(5, 1))
	check(200, true)(topology.Ring(100, 1))
	check(4*7+3*8, false)(topology.Lattice(4, 8))
	check(56, true)(topology.Random(32, 56, 1))
	check(15, true)(topology.Random(6, 15, 1))
}

func TestImpossibleGraphsAreRefused(t *testing.T) {
	second := func(_ *data.Graph, err error) error { return err }
	if slices.Contains([]error{second(topology.Ring(4, 0)), second(topology.Lattice(0, 3)), second(topology.Random(3, 4, 0))}, nil) {
		t.Error("one was accepted")
	}
}

func TestHalves(t *testing.T) {
	a, b := topology.Halves(41, 1), topology.Halves(41, 2)
	want := slices.Concat(slices.Repeat([]int8{-1}, 21), slices.Repeat([]int8{1}, 20))
	if slices.Equal(a, b) || !slices.Equal(slices.Sorted(slices.Values(a)), want) {
		t.Errorf("got %v and %v", a, b)
	}
}
