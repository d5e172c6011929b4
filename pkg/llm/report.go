package llm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Report says what a run folder holds, over all its resumes. After a dry run,
// Calls, Usage and Cost are instead an estimate of what remains to be sent.
type Report struct {
	Method string
	Seed   int64
	Config json.RawMessage // the method's configuration, as stored
	Models map[string]Info // by role
	Shard  Shard
	Source provenance.Source // has a Notice if the run is partial or a shard

	DryRun   bool
	Complete bool // every unit of this shard is finished
	Units    int  // finished units

	Calls    int64 // answered chat and embedding calls
	Sent     int64 // those of Calls that this process made
	Reused   int64 // chat replies and embedded texts that this process took from the folder
	Faults   int64 // attempts that failed and are not among Calls
	Outcomes map[Outcome]int64
	Usage    Usage
	Cost     float64 // at the configured prices
	Priced   bool    // some endpoint has a price, so that Cost means something
	Warnings []string
}

// tally adds up records.
type tally struct {
	calls, faults int64
	outcomes      map[Outcome]int64
	usage         map[string]Usage // by role
}

func newTally() *tally {
	return &tally{outcomes: map[Outcome]int64{}, usage: map[string]Usage{}}
}

func (t *tally) count(rec *record) {
	switch rec.Kind {
	case kindFault:
		t.faults++
	case kindChat, kindEmbed:
		t.calls++
		used := t.usage[rec.Role]
		used.add(rec.Usage)
		t.usage[rec.Role] = used
		if rec.Reply != nil && !strings.Contains(rec.ID, tokenProbe) {
			t.outcomes[rec.Reply.Outcome]++
		}
	}
}

func (t *tally) total(roles map[string]roleEntry) (used Usage, cost float64) {
	for _, name := range slices.Sorted(maps.Keys(t.usage)) {
		used.add(t.usage[name])
		cost += roles[name].Price.of(t.usage[name])
	}
	return used, cost
}

func newReport(m *manifest, t *tally) Report {
	r := Report{
		Method: m.Method, Seed: m.Seed, Config: m.Config, Shard: m.Shard, Models: map[string]Info{},
		Complete: m.Complete, Units: m.Units, Source: m.source(),
		Calls: t.calls, Faults: t.faults, Outcomes: maps.Clone(t.outcomes),
	}
	r.Usage, r.Cost = t.total(m.Roles)
	for _, name := range slices.Sorted(maps.Keys(m.Roles)) {
		role := m.Roles[name]
		r.Models[name] = role.Model
		r.Priced = r.Priced || role.Price != Price{}
		if w := role.Model.Warning; w != "" && !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
	return r
}

// source labels a run as synthetic if any of its models is a script.
func (m *manifest) source() provenance.Source {
	s := provenance.Source{Kind: provenance.Recorded}
	var names []string
	for _, role := range slices.Sorted(maps.Keys(m.Roles)) {
		info := m.Roles[role].Model
		if info.Synthetic {
			s.Kind = provenance.Synthetic
		}
		switch role {
		case ModelRole:
			names = slices.Insert(names, 0, info.Name)
		case info.Name:
			names = append(names, role)
		default:
			names = append(names, role+" "+info.Name)
		}
	}
	s.Detail = strings.Join(names, ", ")
	switch {
	case !m.Complete:
		s.Detail += " (partial run)"
		s.Notice = "This run is partial: it is still going or was stopped. Units that finish early may not be typical."
	case m.Shard.Count > 1:
		s.Detail += fmt.Sprintf(" (shard %s)", m.Shard)
		s.Notice = fmt.Sprintf("This is shard %s alone. Merge the shards for the whole run.", m.Shard)
	}
	return s
}

// String gives a summary of a few lines.
func (r Report) String() string {
	var b strings.Builder
	about := ""
	if r.Usage.Estimated {
		about = "about "
	}
	if r.DryRun {
		fmt.Fprintf(&b, "dry run, nothing sent: %d calls to make in %d units, %d stored results reused\n", r.Calls, r.Units, r.Reused)
	} else {
		fmt.Fprintf(&b, "%s\n%d calls (%d sent now), %d failed attempts, %d units finished\n", r.Source, r.Calls, r.Sent, r.Faults, r.Units)
	}
	fmt.Fprintf(&b, "tokens: %s%d in, %d out", about, r.Usage.Input, r.Usage.Output)
	if r.DryRun {
		b.WriteString(" (4 bytes a token, every reply at max_tokens)")
	}
	if r.Priced {
		fmt.Fprintf(&b, "\ncost: %s%.4f", about, r.Cost)
	} else if r.DryRun {
		b.WriteString("\ncost: unknown; give price.input and price.output, per million tokens")
	}
	separator := "\nreplies: "
	for _, o := range outcomes {
		if n := r.Outcomes[o]; n > 0 {
			fmt.Fprintf(&b, "%s%d %s", separator, n, o)
			separator = ", "
		}
	}
	for _, w := range r.Warnings {
		b.WriteString("\nwarning: " + w)
	}
	return b.String()
}

// Frame counts the chat replies of each outcome.
func (r Report) Frame() dataframe.DataFrame {
	names, counts := make([]string, len(outcomes)), make([]int, len(outcomes))
	for i, o := range outcomes {
		names[i], counts[i] = string(o), int(r.Outcomes[o])
	}
	return dataframe.New(
		series.New(names, series.String, "outcome"),
		series.New(counts, series.Int, "replies"),
		series.New(slices.Repeat([]string{r.Source.String()}, len(names)), series.String, provenance.Column),
	)
}
