package fidelity

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// configurations groups episodes into replicas: those of one question, graph and shape.
func configurations(episodes []*data.Episode) [][]*data.Episode {
	type identity struct {
		question, graph string
		agents, rounds  int
	}
	var groups [][]*data.Episode
	index := map[identity]int{}
	for _, e := range episodes {
		id := identity{e.Question, e.Graph.ID(), e.Agents, e.Rounds}
		k, seen := index[id]
		if !seen {
			k, index[id] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[k] = append(groups[k], e)
	}
	return groups
}

// forecaster is one worker's memory.
type forecaster struct {
	simulator surrogate.Simulator
	scorers   []scorer
}

// rollOut forecasts one episode under a split's seed, from its observed prefix.
func (f *forecaster) rollOut(rules []surrogate.Rule, e *data.Episode, split int64, o *Options) ([]surrogate.Paths, error) {
	start, err := surrogate.Observe(e, o.Observe)
	if err != nil {
		return nil, err
	}
	stream := int64(seed.Derive(split, strconv.FormatInt(o.RolloutSeed, 10)))
	return f.simulator.Run(rules, start, surrogate.Rollout{Rounds: e.Rounds, Draws: o.Draws, Seed: stream})
}

// stopwatch adds up the workers' time in two stages that alternate.
type stopwatch struct{ rollouts, scores atomic.Int64 }

// forecast rolls every trial out on its test episodes, and sets its collective scores.
func (r *Result) forecast(trials []*trial, test *surrogate.Sample, split int64) error {
	began, groups := time.Now(), configurations(test.Episodes())
	tested, scores := make([][]*trial, len(groups)), make([][]outcome, len(groups))
	var watch stopwatch
	err := parallel.With(len(groups), func(f *forecaster, k int) (err error) {
		for _, t := range trials {
			if t.Setting.admits(groups[k][0], data.Test) {
				tested[k] = append(tested[k], t)
			}
		}
		scores[k], err = f.score(tested[k], groups[k], split, &r.Options, &watch)
		return err
	})
	if err != nil {
		return err
	}
	for k, replicas := range groups {
		floor := noiseFloor(replicas, r.Options.Observe)
		for j, t := range tested[k] {
			t.addConfiguration(replicas[0].Question, scores[k][j], floor)
		}
	}
	elapsed, scoring := time.Since(began), float64(watch.scores.Load())
	share := time.Duration(float64(elapsed) * scoring / (scoring + float64(watch.rollouts.Load()) + 1))
	r.Elapsed["scores"] += share
	r.Elapsed["rollouts"] += elapsed - share
	return nil
}

// score returns each trial's collective scores on one configuration.
func (f *forecaster) score(trials []*trial, replicas []*data.Episode, split int64, o *Options, watch *stopwatch) ([]outcome, error) {
	rules := make([]surrogate.Rule, len(trials))
	for len(f.scorers) < len(trials) {
		f.scorers = append(f.scorers, scorer{})
	}
	for j := range trials {
		f.scorers[j].reset(replicas[0])
	}
	for _, e := range replicas {
		began := time.Now()
		for j, t := range trials {
			rules[j] = t.adapted[e]
		}
		paths, err := f.rollOut(rules, e, split, o)
		if err != nil {
			return nil, fmt.Errorf("rolling out %s: %w", cellOf(e), err)
		}
		rolled, observed := time.Now(), upCounts(e)
		for j := range paths {
			f.scorers[j].add(&paths[j], observed)
		}
		watch.rollouts.Add(int64(rolled.Sub(began)))
		watch.scores.Add(int64(time.Since(rolled)))
	}
	scores := make([]outcome, len(trials))
	for j := range scores {
		scores[j] = f.scorers[j].outcome()
	}
	return scores, nil
}

func (t *trial) addConfiguration(question string, o outcome, floor float64) {
	if t.collective == nil {
		t.collective = map[string]*questionMean{}
	}
	if t.collective[question] == nil {
		t.collective[question] = &questionMean{}
	}
	q := t.collective[question]
	q.sum.add(o.Scores, 1)
	q.coverage.add(o.coverage)
	q.configurations++
	q.floor.add(floor)
}
