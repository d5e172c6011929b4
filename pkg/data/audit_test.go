package data

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/agentdyn/agentdyn/internal/sharedtest"
	"github.com/agentdyn/agentdyn/internal/textfile"
)

func TestAuditByHand(t *testing.T) {
	d := &Dataset{Episodes: []Episode{
		{ID: "kept", Agents: 1, States: []int8{1}, Votes: []int8{1, 0}},
		{ID: "true tie", Agents: 1, States: []int8{0}, Votes: []int8{1, -1}},
		{ID: "broken tie", Agents: 1, States: []int8{1}, Votes: []int8{1, -1}},
		{ID: "wrong", Agents: 1, States: []int8{1}, Votes: []int8{-1, -1}},
	}}
	want := Audit{Episodes: 4, Kept: 1, DroppedZero: 1, DroppedDisagreeing: 2, FailedVotes: 1, ZeroStates: 1, DisagreeingStates: 2}
	if got := d.Audit(); got != want || len(d.Rebuilt().Where((*Episode).Passes).Episodes) != 2 {
		t.Errorf("%+v", got)
	}
}

func TestPassesOnEveryListOfFiveVotes(t *testing.T) {
	for code := range 729 {
		v := make([]int8, 6)
		for k := range v {
			v[k], code = int8(code%3-1), code/3
		}
		e := Episode{Agents: 1, Rounds: 1, States: []int8{v[5], v[5]}, Votes: slices.Repeat(v[:5], 2)}
		if want := v[5]*(v[0]+v[1]+v[2]+v[3]+v[4]) > 0; e.Passes() != want || e.disagreeing()%2 != 0 {
			t.Errorf("state %d over %v: want %v", v[5], v[:5], want)
		}
	}
}

// The expected counts, and the hash of which episodes are kept, come from the
// same damage in NumPy: (states != 0).all() and (sign(votes.sum(-1)) == states).all().
func TestAuditOfADamagedRealCellMatchesNumPy(t *testing.T) {
	f := must(textfile.Open(sharedtest.Path(t, "reference/societies/llama_subjective.json.gz")))
	defer f.Close()
	var records []plainRecord
	must(0, json.NewDecoder(f).Decode(&records))
	for i, r := range records {
		state, votes := &r.States[i%9][i*7%32], r.Votes[i%9][i*7%32]
		for j := range i % 6 {
			votes[(i+j)%5] = 0
		}
		if i%4 == 0 {
			votes[(i+4)%5] *= -1
		}
		if i%11 == 0 {
			*state = 0
		}
		if i%13 == 0 {
			*state *= -1
		}
	}
	d := must(Read(write(t, "x", string(must(json.Marshal(records))))))
	kept := make([]byte, len(d.Episodes))
	for i := range kept {
		kept[i] = map[bool]byte{true: '1', false: '0'}[d.Episodes[i].Passes()]
	}
	a := d.Audit()
	if got := fmt.Sprintf("%d %d %d %d %.6x", a.Kept, a.FailedVotes, a.ZeroStates, a.DisagreeingStates, sha256.Sum256(kept)); got != "496 1997 73 292 255d87719174" {
		t.Error(got)
	}
}
