package data

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Part is the use to which a split puts an episode.
type Part int

// The parts of a split.
const (
	Train Part = iota
	Validation
	Test

	Unassigned Part = -1 // an episode that the split has not seen
)

// String gives "train", "validation", "test" or "unassigned".
func (p Part) String() string {
	if p < Train || p > Test {
		return "unassigned"
	}
	return [...]string{"train", "validation", "test"}[p]
}

// Split assigns episodes to parts. Make it before dropping episodes, so that
// it does not depend on the audit.
type Split struct {
	parts     map[unit]Part
	byEpisode bool
	source    provenance.Source
}

// unit is what a split assigns: a question of a mode, or one episode.
type unit struct{ model, mode, question, episode string }

func (s Split) unit(e *Episode) unit {
	if s.byEpisode {
		return unit{e.Model, e.Mode, e.Question, e.ID}
	}
	return unit{mode: e.Mode, question: e.Question}
}

// SplitQuestions splits the n questions of each mode 50/20/30, the same for
// every model. They are ordered by the SHA-256 of "<seed>\n<statement>" and cut
// at ⌊5n/10⌋ and ⌊7n/10⌋.
func (d *Dataset) SplitQuestions(seed int64) Split { return d.split(seed, false) }

// SplitEpisodes splits the episodes of each model, mode and question in the
// same way, by ID. It is for too few questions: its scores are within-question
// and say nothing about new ones. Three episodes or more fill all three parts.
func (d *Dataset) SplitEpisodes(seed int64) Split { return d.split(seed, true) }

func (d *Dataset) split(seed int64, byEpisode bool) Split {
	type ranked struct {
		unit
		hash [sha256.Size]byte
	}
	s := Split{parts: map[unit]Part{}, byEpisode: byEpisode, source: d.Source}
	groups := map[unit][]ranked{}
	for i := range d.Episodes {
		u := s.unit(&d.Episodes[i])
		if _, seen := s.parts[u]; seen {
			continue
		}
		s.parts[u] = Unassigned
		group, name := unit{mode: u.mode}, u.question
		if byEpisode {
			group, name = unit{model: u.model, mode: u.mode, question: u.question}, u.episode
		}
		groups[group] = append(groups[group], ranked{u, sha256.Sum256([]byte(strconv.FormatInt(seed, 10) + "\n" + name))})
	}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b ranked) int { return bytes.Compare(a.hash[:], b.hash[:]) })
		train, validation := 5*len(group)/10, 7*len(group)/10
		if byEpisode && len(group) >= 3 {
			validation = max(validation, train+1)
		}
		for k, r := range group {
			switch {
			case k < train:
				s.parts[r.unit] = Train
			case k < validation:
				s.parts[r.unit] = Validation
			default:
				s.parts[r.unit] = Test
			}
		}
	}
	return s
}

// Part returns the part of an episode.
func (s Split) Part(e *Episode) Part {
	if part, ok := s.parts[s.unit(e)]; ok {
		return part
	}
	return Unassigned
}

// Frame has a row per question (mode, question, part), or for a split by
// episode a row per episode (model, episode and those).
func (s Split) Frame() dataframe.DataFrame {
	units := slices.SortedFunc(maps.Keys(s.parts), func(a, b unit) int {
		return cmp.Or(cmp.Compare(a.model, b.model), cmp.Compare(a.mode, b.mode), cmp.Compare(s.parts[a], s.parts[b]),
			cmp.Compare(a.question, b.question), cmp.Compare(a.episode, b.episode))
	})
	mode := table.Of("mode", units, func(u unit) string { return u.mode })
	question := table.Of("question", units, func(u unit) string { return u.question })
	part := table.Of("part", units, func(u unit) string { return s.parts[u].String() })
	if !s.byEpisode {
		return table.Frame(s.source, mode, question, part)
	}
	return table.Frame(s.source, table.Of("model", units, func(u unit) string { return u.model }),
		table.Of("episode", units, func(u unit) string { return u.episode }), mode, question, part)
}
