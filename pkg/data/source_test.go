package data

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// cells gives episodes in the public design.
func cells(models []string, modes ...string) *batch {
	e := Episode{Agents: 32, Rounds: 8, States: make([]int8, 288), Votes: make([]int8, 1440), Graph: must(NewGraph(32, nil))}
	b := new(batch)
	for _, e.Model = range models {
		for _, e.Mode = range modes {
			for k := range map[string]int{"subjective": 800, "objective": 1600}[e.Mode] {
				e.Question = fmt.Sprint(e.Mode, k/40)
				b.episodes = append(b.episodes, e)
			}
		}
	}
	return b
}

func TestOnlyThePublicDesignAndModelsAreCredited(t *testing.T) {
	// As res/utils.py of batu-el/physics-of-agents lists them.
	public := []string{"gpt-4o-mini", "google/gemma-3n-E4B-it", "Qwen/Qwen3.5-9B", "meta-llama/Llama-3.1-8B-Instruct"}
	short, declared := cells(public, "subjective", "objective"), cells(public, "subjective", "objective")
	short.episodes = short.episodes[1:]
	declared.declare(provenance.Source{Kind: provenance.Synthetic}, 9600)
	for i, c := range []struct {
		b    *batch
		want provenance.Kind
	}{
		{cells(public, "subjective", "objective"), provenance.Public},
		{cells(public[:1], "subjective"), provenance.Excerpt},
		{cells(public[1:2], "objective"), provenance.Excerpt},
		{cells(public[2:], "subjective", "objective"), provenance.Excerpt},
		{cells(public[3:], "subjective"), provenance.Excerpt},
		{cells([]string{"meta-llama/Llama-3.3-70B-Instruct"}, "subjective"), provenance.Recorded},
		{cells([]string{"ft:gpt-4o-mini:mine"}, "objective"), provenance.Recorded},
		{short, provenance.Recorded},
		{declared, provenance.Synthetic},
	} {
		got, credited := sourceOf(c.b), c.want == provenance.Public || c.want == provenance.Excerpt
		if got.Kind != c.want || strings.Contains(got.Detail, credit) != credited || strings.Contains(got.Detail, "recognised by") != credited {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}
