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
	Evaluations []Evaluation
	Fits        []cachedFit // one per evaluation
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
	c := cached{r.Audit, r.Evaluations, make([]cachedFit, len(r.Evaluations)), r.doubts}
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
