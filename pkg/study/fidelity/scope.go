package fidelity

import (
	"cmp"
	"slices"
)

// scope is the evaluations that one case, or one pooled case, covers.
type scope struct {
	Case
	cells []evaluations
}

// evaluations are those of one case.
type evaluations []*Evaluation

// of returns a policy's evaluation, or nil.
func (es evaluations) of(policy string) *Evaluation {
	if k := slices.IndexFunc(es, func(e *Evaluation) bool { return e.Policy == policy }); k >= 0 {
		return es[k]
	}
	return nil
}

// scopes lists the cases, and after those of each split the pooled ones.
func (r *Result) scopes() []scope {
	var single []scope
	index := map[Case]int{}
	for k := range r.Evaluations {
		e := &r.Evaluations[k]
		at, seen := index[e.Case]
		if !seen {
			at, index[e.Case], single = len(single), len(single), append(single, scope{e.Case, make([]evaluations, 1)})
		}
		single[at].cells[0] = append(single[at].cells[0], e)
	}
	var all []scope
	for _, s := range r.Settings() {
		all = append(all, r.pooled(s)...)
	}
	all = append(single, all...)
	slices.SortStableFunc(all, func(a, b scope) int { return cmp.Compare(a.Seed, b.Seed) })
	return all
}

// pooled lists a setting's pooled cases, one per split. It covers the given policies, or all.
func (r *Result) pooled(s Setting, policies ...string) (scopes []scope) {
	for k := range r.Evaluations {
		e := &r.Evaluations[k]
		if e.Setting != s || len(policies) > 0 && !slices.Contains(policies, e.Policy) {
			continue
		}
		at := len(scopes) - 1
		for at >= 0 && scopes[at].Seed != e.Seed {
			at--
		}
		if at < 0 {
			at, scopes = len(scopes), append(scopes, scope{Case: Case{e.Seed, Pooled, s}})
		}
		cells := &scopes[at].cells
		if cell := slices.IndexFunc(*cells, func(es evaluations) bool { return es[0].Cell == e.Cell }); cell >= 0 {
			(*cells)[cell] = append((*cells)[cell], e)
		} else {
			*cells = append(*cells, evaluations{e})
		}
	}
	return scopes
}

// perQuestion holds one value for each question, the unit of every interval.
type perQuestion struct {
	values []float64
	modes  []string
}

// mean is NaN if there is no question.
func (p perQuestion) mean() (sum float64) {
	for _, v := range p.values {
		sum += v
	}
	return sum / float64(len(p.values))
}

// byQuestion averages a value over the models within each question. value gets
// the evaluations of the policies in one cell, and the index of a question in
// them. Cells that lack one of the policies are passed over.
func (s scope) byQuestion(policies []string, value func(e []*Evaluation, k int) float64) (p perQuestion) {
	type question struct{ mode, statement string }
	index, found := make(map[question]int, 32), make([]*Evaluation, len(policies))
	models := make([]float64, 0, 32)
	p = perQuestion{make([]float64, 0, 32), make([]string, 0, 32)}
	for _, cell := range s.cells {
		for k, name := range policies {
			found[k] = cell.of(name)
		}
		if slices.Contains(found, nil) {
			continue
		}
		for k, scored := range found[0].Questions {
			q := question{found[0].Mode, scored.Statement}
			at, seen := index[q]
			if !seen {
				at, index[q] = len(models), len(models)
				p.values, p.modes, models = append(p.values, 0), append(p.modes, q.mode), append(models, 0)
			}
			p.values[at] += value(found, k)
			models[at]++
		}
	}
	for k := range p.values {
		p.values[k] /= models[k]
	}
	return p
}
