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
	Fits        []cachedFit // one per evaluation; zero for persistence
	Doubts      []doubt
}

// cachedFit is a [surrogate.Fit] without what the evaluation and options give back.
type cachedFit struct {
	Policy                            string
	Weights                           []float64
	Intercept, Lambda, ValidationLoss float64
	Horizon                           int
	Ranges                            [][2]float64
	Seen, Notes                       []string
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
			case surrogate.Persistence:
			case *surrogate.Features:
				if slices.ContainsFunc(p.Columns(), func(c surrogate.Column) bool { return !c.Builtin() && !slices.Contains(o.static.columns, c.String()) }) {
					return ""
				}
				_, _ = fmt.Fprintf(h, "%q%q", p.Name(), p.Columns())
			default:
				return ""
			}
		}
	}
	o.Policies = nil
	_, _ = fmt.Fprintf(h, "%#v %#v %s %s %s %v", o, dataset.Source, dataset.Fingerprint(), agentdyn.CodeVersion(), runtime.GOARCH, kernel.Vector)
	return entry(filepath.Join(dir, "results", fmt.Sprintf("%x.gob", h.Sum(nil)[:16])))
}

// columnsOf finds the columns of a fit that was made for a policy.
func columnsOf(policies []surrogate.Policy, policy, fitted string) []surrogate.Column {
	for _, p := range parts(policies[slices.IndexFunc(policies, func(p surrogate.Policy) bool { return p.Name() == policy })]) {
		if f, ok := p.(*surrogate.Features); ok && f.Name() == fitted {
			return f.Columns()
		}
	}
	return nil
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
	for k := range c.Evaluations {
		e, f := &c.Evaluations[k], &c.Fits[k]
		if e.rule = (surrogate.Persistence{}); f.Policy != "" {
			e.rule = r.label(e.Case, surrogate.Fit{
				Policy: f.Policy, Columns: columnsOf(r.Options.Policies, e.Policy, f.Policy),
				Weights: f.Weights, Intercept: f.Intercept, Horizon: f.Horizon,
				Lambda: f.Lambda, ValidationLoss: f.ValidationLoss, Ranges: f.Ranges, Seen: f.Seen, Notes: f.Notes,
			})
		}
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
			c.Fits[k] = cachedFit{f.Policy, f.Weights, f.Intercept, f.Lambda, f.ValidationLoss, f.Horizon, f.Ranges, f.Seen, f.Notes}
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
