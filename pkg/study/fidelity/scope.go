package fidelity

import (
	"cmp"
	"slices"
)

// scope is the evaluations that one case, or one pooled case, covers.
type scope struct {
	Case
	cells []map[string]*Evaluation // by policy
}

// scopes lists the cases, and after those of each split the pooled ones. It
// covers the given policies, or all.
func (r *Result) scopes(policies ...string) []scope {
	var cases []Case
	cells := map[Case]map[string]*Evaluation{}
	for k := range r.Evaluations {
		e := &r.Evaluations[k]
		if len(policies) > 0 && !slices.Contains(policies, e.Policy) {
			continue
		}
		if cells[e.Case] == nil {
			cells[e.Case], cases = map[string]*Evaluation{}, append(cases, e.Case)
		}
		cells[e.Case][e.Policy] = e
	}
	var single, pooled []scope
	for _, c := range cases {
		single = append(single, scope{c, []map[string]*Evaluation{cells[c]}})
		whole := Case{c.Seed, Pooled, c.Setting}
		k := slices.IndexFunc(pooled, func(s scope) bool { return s.Case == whole })
		if k < 0 {
			k, pooled = len(pooled), append(pooled, scope{Case: whole})
		}
		pooled[k].cells = append(pooled[k].cells, cells[c])
	}
	all := slices.Concat(single, pooled)
	slices.SortStableFunc(all, func(a, b scope) int { return cmp.Compare(a.Seed, b.Seed) })
	return all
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
	index, found := map[question]int{}, make([]*Evaluation, len(policies))
	var models []float64
	for _, cell := range s.cells {
		for k, name := range policies {
			found[k] = cell[name]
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
