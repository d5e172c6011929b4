package llm

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/agentdyn/agentdyn/internal/input"
)

// claim is the most that some calls can use.
type claim struct {
	calls, tokens int64
	cost          float64
}

// ledger keeps a run within its budget. A call starts only if the caps would
// hold with it and all calls in flight at their worst.
type ledger struct {
	budget   Budget
	shard    Shard
	manifest *manifest

	mu       sync.Mutex
	settled  *sync.Cond
	spent    *tally // all that the folder holds
	fresh    *tally // what this process added
	inFlight claim
}

func newLedger(b Budget, shard Shard, m *manifest, live bool) (*ledger, error) {
	priced := slices.ContainsFunc(slices.Collect(maps.Values(m.Roles)), func(e roleEntry) bool { return e.Price != Price{} })
	if live && b.Cost > 0 && !priced {
		return nil, input.Errorf("budget.cost cannot hold without prices; give price.input and price.output, per million tokens")
	}
	l := &ledger{budget: b, shard: shard, manifest: m, spent: newTally(), fresh: newTally()}
	l.settled = sync.NewCond(&l.mu)
	return l, nil
}

// exceeds names the cap that extra would break on top of what is spent.
func (l *ledger) exceeds(extra claim) error {
	if l.budget == (Budget{}) {
		return nil
	}
	whose := ""
	if l.shard.Count > 1 {
		whose = fmt.Sprintf(" as the share of shard %s", l.shard)
	}
	over := func(key string, used, limit any) error {
		return fmt.Errorf("%w: budget.%s allows %v%s and this needs up to %v; raise it", ErrBudget, key, limit, whose, used)
	}
	used, cost := l.spent.total(l.manifest.Roles)
	if n, limit := l.spent.calls+extra.calls, l.shard.share(l.budget.Calls); l.budget.Calls > 0 && n > limit {
		return over("calls", n, limit)
	}
	if n, limit := used.Input+used.Output+extra.tokens, l.shard.share(l.budget.Tokens); l.budget.Tokens > 0 && n > limit {
		return over("tokens", n, limit)
	}
	if x, limit := cost+extra.cost, l.budget.Cost/float64(max(l.shard.Count, 1)); l.budget.Cost > 0 && x > limit {
		return over("cost", float32(x), float32(limit))
	}
	return nil
}

// reserve waits until c fits, and fails if it does not fit with nothing in flight.
func (l *ledger) reserve(c claim) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		all := claim{l.inFlight.calls + c.calls, l.inFlight.tokens + c.tokens, l.inFlight.cost + c.cost}
		err := l.exceeds(all)
		if err == nil {
			l.inFlight = all
		}
		if err == nil || l.inFlight.calls == 0 {
			return err
		}
		l.settled.Wait()
	}
}

func (l *ledger) release(c claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight = claim{l.inFlight.calls - c.calls, l.inFlight.tokens - c.tokens, l.inFlight.cost - c.cost}
	l.settled.Broadcast()
}

func (l *ledger) count(rec *record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent.count(rec)
	l.fresh.count(rec)
}

// summary is the spending part of the progress line.
func (l *ledger) summary() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	used, cost := l.spent.total(l.manifest.Roles)
	text := fmt.Sprintf("%d calls, %d tokens", l.spent.calls, used.Input+used.Output)
	if cost > 0 {
		text += fmt.Sprintf(", cost %.4f", cost)
	}
	return text
}
