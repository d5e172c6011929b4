package llm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/agentdyn/agentdyn/internal/input"
)

// role is one model of a run, with the limits on calling it.
type role struct {
	name     string
	endpoint Endpoint
	embeds   bool
	info     Info
	model    Model
	embedder Embedder
	slots    chan struct{} // one per call in flight

	mu    sync.Mutex
	next  time.Time // no attempt starts before this
	width int       // of the vectors seen so far
}

func newRoles(spec Spec) (map[string]*role, error) {
	roles := map[string]*role{}
	for i, endpoints := range []map[string]Endpoint{spec.Models, spec.Embedders} {
		for _, name := range slices.Sorted(maps.Keys(endpoints)) {
			e := endpoints[name].withDefaults()
			if err := e.validate(name); err != nil {
				return nil, err
			}
			if roles[name] != nil {
				return nil, input.Errorf("%q names both a model and an embedder; rename one", name)
			}
			roles[name] = &role{name: name, endpoint: e, embeds: i == 1, slots: make(chan struct{}, e.Concurrency)}
		}
	}
	return roles, nil
}

// connect chooses who answers the role, and asks it what it is.
func (ro *role) connect(ctx context.Context, opt Options) (err error) {
	ro.model, ro.embedder = opt.Model, opt.Embedder
	given, isDefault := opt.Model != nil, ro.name == ModelRole
	if ro.embeds {
		given, isDefault = opt.Embedder != nil, ro.name == EmbedderRole
	}
	switch {
	case opt.Connect != nil && (!given || !isDefault):
		client := opt.Connect(ro.endpoint)
		ro.model, ro.embedder = client, client
	case !given:
		return input.Errorf("nothing answers the role %q; set Model, Embedder or Connect in the options", ro.name)
	}
	ctx, cancel := context.WithTimeout(ctx, max(seconds(ro.endpoint.Timeout), 30*time.Second))
	defer cancel()
	if ro.embeds {
		ro.info, err = ro.embedder.Describe(ctx)
	} else {
		ro.info, err = ro.model.Describe(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", ro.name, err)
	}
	if ro.info.Name == "" {
		return input.Errorf("the %s describes itself without a name; return one from Describe", ro.name)
	}
	return nil
}

// turn books the next start under the rate limit, or says how long to wait before asking again.
func (ro *role) turn() (wait time.Duration) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	now := time.Now()
	if now.Before(ro.next) {
		return ro.next.Sub(now)
	}
	if rate := ro.endpoint.RequestsPerMinute; rate > 0 {
		ro.next = now.Add(seconds(60 / max(rate, 1e-6)))
	}
	return 0
}

// hold keeps every caller off the endpoint for as long as the server asked.
func (ro *role) hold(d time.Duration) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if until := time.Now().Add(d); until.After(ro.next) {
		ro.next = until
	}
}

func (ro *role) record(kind, id string) *record {
	return &record{Kind: kind, ID: id, Role: ro.name, Model: ro.info.Name, Digest: ro.info.Digest, Server: ro.info.Server}
}
