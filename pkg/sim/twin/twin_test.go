package twin_test

import (
	"fmt"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
)

func ExamplePlanted() {
	d, err := twin.Planted(surrogate.Persistence{}, twin.Design{Questions: 5})
	e := d.Episodes[0]
	fmt.Println(len(d.Episodes), e.Mean(0) == e.Mean(8), d.Source.Kind, err)
	// Output: 40 true synthetic <nil>
}

func TestTwinHasThePublicShape(t *testing.T) {
	d, err := twin.Generate(twin.Options{})
	if err != nil {
		t.Fatal(err)
	}
	questions, graphs, signed := map[string]bool{}, map[string]bool{}, 0
	for _, e := range d.Episodes {
		questions[e.Question], graphs[e.Graph.ID()] = true, true
		if e.Graph.Signed() {
			signed++
		}
	}
	audit := d.Audit()
	if got := fmt.Sprint(audit.Episodes, len(questions), len(graphs), signed, d.Validate()); got != "9600 60 10 7680 <nil>" {
		t.Errorf("episodes, questions, graphs, signed episodes, validity: %s", got)
	}
	if audit.FailedVotes == 0 || audit.Kept < 9000 || audit.Kept == 9600 || d.Source.Kind != provenance.Synthetic {
		t.Errorf("audit %+v of %s", audit, d.Source)
	}
}

func TestTheSeedFixesATwin(t *testing.T) {
	fingerprint := func(seed int64) string {
		d, err := twin.Generate(twin.Options{Seed: seed, Models: 1, Subjective: 3})
		if err != nil {
			t.Fatal(err)
		}
		return d.Fingerprint()
	}
	if a, b, c := fingerprint(1), fingerprint(1), fingerprint(2); a != b || a == c {
		t.Errorf("seeds 1, 1 and 2 give %s, %s and %s", a, b, c)
	}
}

func TestImpossibleSizesAreRefused(t *testing.T) {
	if _, err := twin.Generate(twin.Options{Models: -1}); err == nil {
		t.Error("a negative number of models was accepted")
	}
	if _, err := twin.Planted(surrogate.Persistence{}, twin.Design{Agents: 1 << 40}); err == nil {
		t.Error("2^40 agents were accepted")
	}
}
