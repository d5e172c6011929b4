package fidelity

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn"
	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/internal/store"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const maxCacheBytes = 512 << 20

// entry is the path of a cached result, or "" if it may not be cached. The
// cache only saves time: any trouble with it means computing again.
type entry string

type cached struct {
	Audit       data.Audit
	Evaluations []Evaluation // without their Questions
	Statements  [][]string   // of each evaluation's questions; an empty list repeats the last
	Scores      []float64    // of all those questions, one after another
	Fits        []cachedFit  // one per evaluation
	Doubts      []doubt
}

// cachedFit is a [surrogate.Fit] without what the evaluation gives back. It is
// zero for a policy that is its own rule.
type cachedFit struct {
	Policy                            string
	Columns, Seen, Notes              string // a line each, which decodes far quicker than lists
	Weights                           []float64
	Intercept, Lambda, ValidationLoss float64
	Horizon                           int
	Ranges                            [][2]float64
	Leans                             *surrogate.Leans
}

func cacheEntry(dataset *data.Dataset, o Options) entry {
	dir, err := store.CacheDir()
	if err != nil || o.NoCache {
		return ""
	}
	h := sha256.New()
	for _, policy := range o.Policies {
		_, _ = fmt.Fprintf(h, "%q:", policy.Name())
		for _, p := range parts(policy) {
			switch p := p.(type) {
			case *surrogate.Features:
				if slices.ContainsFunc(p.Columns(), func(c surrogate.Column) bool { return !c.Builtin() && !o.static.has(c) }) {
					return ""
				}
				_, _ = fmt.Fprintf(h, "%q%q", p.Name(), p.Columns())
			default:
				if known, err := surrogate.Named(p.Name()); err != nil || known[0] != p {
					return ""
				}
			}
		}
	}
	o.Policies, o.static.columns = nil, nil
	_, _ = fmt.Fprintf(h, "%#v %#v %s %s %s %v", o, dataset.Source, dataset.Fingerprint(), agentdyn.CodeVersion(), runtime.GOARCH, kernel.Vector)
	return entry(filepath.Join(dir, "results", fmt.Sprintf("%x.gob", h.Sum(nil)[:16])))
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// restore gives an evaluation back its rule. columns are those known so far, by name.
func (f *cachedFit) restore(r *Result, e *Evaluation, columns map[string]surrogate.Column) {
	if f.Policy == "" {
		k := slices.IndexFunc(r.Options.Policies, func(p surrogate.Policy) bool { return p.Name() == e.Policy })
		e.rule, _ = r.Options.Policies[k].(surrogate.Rule)
		return
	}
	fit := r.label(e.Case, surrogate.Fit{
		Policy: f.Policy, Weights: f.Weights, Intercept: f.Intercept, Horizon: f.Horizon,
		Leans: f.Leans, Lambda: f.Lambda, ValidationLoss: f.ValidationLoss, Ranges: f.Ranges, Seen: lines(f.Seen), Notes: lines(f.Notes),
	})
	for _, name := range lines(f.Columns) {
		c, known := columns[name]
		if !known {
			_ = c.UnmarshalText([]byte(name)) // it never fails
			columns[name] = c
		}
		fit.Columns = append(fit.Columns, c)
	}
	e.rule = fit
}

// flattenQuestions moves the questions out of the evaluations, where they would
// take most of the time to decode.
func (c *cached) flattenQuestions() {
	var last []string
	for k := range c.Evaluations {
		e := &c.Evaluations[k]
		statements := make([]string, len(e.Questions))
		for j, q := range e.Questions {
			statements[j] = q.Statement
			for _, score := range q.fields() {
				c.Scores = append(c.Scores, *score)
			}
		}
		if c.Statements = append(c.Statements, nil); !slices.Equal(statements, last) {
			c.Statements[k], last = statements, statements
		}
		e.Questions = nil
	}
}

func (c *cached) restoreQuestions() {
	var statements []string
	questions := make([]Question, len(c.Scores)/len(metrics))
	for k := range c.Evaluations {
		if len(c.Statements[k]) > 0 {
			statements = c.Statements[k]
		}
		for j, statement := range statements {
			questions[j].Statement = statement
			for m, score := range questions[j].fields() {
				*score = c.Scores[j*len(metrics)+m]
			}
		}
		n := len(statements)
		c.Evaluations[k].Questions, questions, c.Scores = questions[:n:n], questions[n:], c.Scores[n*len(metrics):]
	}
}

func (path entry) load(r *Result) bool {
	content, err := os.ReadFile(string(path))
	if err != nil || len(content) < sha256.Size || sha256.Sum256(content[sha256.Size:]) != [sha256.Size]byte(content) {
		return false
	}
	var c cached
	if gob.NewDecoder(bytes.NewReader(content[sha256.Size:])).Decode(&c) != nil {
		return false
	}
	columns := map[string]surrogate.Column{}
	for _, column := range r.Options.static.columns {
		columns[column.String()] = column
	}
	c.restoreQuestions()
	for k := range c.Evaluations {
		c.Fits[k].restore(r, &c.Evaluations[k], columns)
	}
	r.Audit, r.Evaluations, r.doubts = c.Audit, c.Evaluations, c.Doubts
	return true
}

func (path entry) save(r *Result) {
	if path == "" {
		return
	}
	c := cached{Audit: r.Audit, Evaluations: slices.Clone(r.Evaluations), Fits: make([]cachedFit, len(r.Evaluations)), Doubts: r.doubts}
	c.flattenQuestions()
	for k, e := range r.Evaluations {
		if f := e.Fit(); f != nil {
			names := make([]string, len(f.Columns))
			for j, column := range f.Columns {
				names[j] = column.String()
			}
			c.Fits[k] = cachedFit{
				f.Policy, strings.Join(names, "\n"), strings.Join(f.Seen, "\n"), strings.Join(f.Notes, "\n"),
				f.Weights, f.Intercept, f.Lambda, f.ValidationLoss, f.Horizon, f.Ranges, f.Leans,
			}
		}
	}
	var body bytes.Buffer
	if gob.NewEncoder(&body).Encode(c) != nil {
		return
	}
	sum := sha256.Sum256(body.Bytes())
	if store.WriteBytes(string(path), append(sum[:], body.Bytes()...)) == nil {
		store.Prune(filepath.Dir(string(path)), maxCacheBytes)
	}
}
