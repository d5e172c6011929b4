package transfer

import (
	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
	"github.com/agentdyn/agentdyn/pkg/study/internal/ledger"
)

const (
	forecastDraws = 1000
	paddedRounds  = 2 // the updates in which state 0 stands in for a second lag
)

func beginAfter(kind string, p Parts, observe int, o Options) (*study, error) {
	s, err := begin(kind, p, o, forecastDraws)
	if err != nil {
		return nil, err
	}
	if observe < 1 {
		return nil, input.Errorf("cannot observe %d rounds; give 1 or more", observe)
	}
	return s, lasts(observe+1, "a forecast after the observed rounds", s.parts.Test)
}

// Prefix scores two kinds of forecast on the rounds after observe, by fair MSE
// and CRPS. The target "autonomous" sees state 0. The target "conditional" sees
// states 0 to observe, and adds "two-state" and, for each policy, one named like
// "offset graph".
//
// The two have different information, so do not rank one against the other.
// The contrasts have a third target, "difference": a pair's conditional
// reduction less its autonomous one.
func Prefix(p Parts, observe int, o Options) (*Result, error) {
	s, err := beginAfter(prefix, p, observe, o)
	if err != nil {
		return nil, err
	}
	s.compareWithin("")
	for _, policy := range s.Policies {
		offset := "offset " + policy.Name()
		s.pairs = append(s.pairs, fidelity.Pair{A: policy.Name(), B: offset}, fidelity.Pair{A: offset, B: "two-state"})
	}
	return s.each(func(population string, p Parts) error {
		fits, err := s.fit(population, arm{parts: p})
		if err != nil {
			return err
		}
		return s.forecast(population, fits, p.Test, observe, true)
	})
}

// Controls asks why a short fit fails on later rounds, using no episode of any
// test question. With K = observe, and calibration episodes of T ≥ 2K rounds,
// it scores as [Prefix] does these arms:
//
//	early     the first K updates
//	capped    the early fit, with its clock stopped at the largest value it saw
//	late      the last K updates, which are as many
//	long      all T updates
//	unpadded  all but the first two, in which state 0 stands in for lags
func Controls(p Parts, observe int, o Options) (*Result, error) {
	s, err := beginAfter(controls, p, observe, o)
	if err != nil {
		return nil, err
	}
	if s.parts, err = s.parts.sourceOnly(); err != nil {
		return nil, err
	}
	if err := lasts(max(2*observe, paddedRounds+1), "an early and a late window", s.parts.Train, s.parts.Validation); err != nil {
		return nil, err
	}
	for _, arms := range [][2]string{{"early", "capped"}, {"early", "late"}, {"early", long}, {long, "unpadded"}} {
		s.compareArms(arms[0], arms[1])
	}
	return s.each(func(population string, p Parts) error {
		early, err := s.fit(population, arm{name: "early", parts: p.upTo(observe)})
		if err != nil || early == nil {
			return err
		}
		rounds := min(levels(p.Train, roundsOf)[0], levels(p.Validation, roundsOf)[0])
		p = p.upTo(rounds)
		others, err := s.fitArms(population, arm{"late", p, rounds - observe, rounds}, arm{name: long, parts: p}, arm{"unpadded", p, paddedRounds, rounds})
		if err != nil {
			return err
		}
		fits := early
		for k, policy := range s.Policies {
			capped := *early[k]
			capped.Policy, capped.CapClock = named(policy.Name(), "capped"), true
			fits, s.result.Fits = append(fits, &capped), append(s.result.Fits, &capped)
		}
		return s.forecast(population, append(fits, others...), p.Test, observe, false)
	})
}

func (s *study) forecast(population string, fits []*surrogate.Fit, test *data.Dataset, observe int, adaptive bool) error {
	if len(fits) == 0 {
		return nil
	}
	for _, seen := range []int{0, observe} {
		scope := ledger.Key{Population: population, Target: ledger.Autonomous}
		if seen > 0 {
			scope.Target = ledger.Conditional
		}
		task := ledger.Task{Seen: seen, After: observe, Draws: s.Draws, Seed: s.Seed}
		if err := s.scores.AddRollouts(scope, fits, adaptive && seen > 0, test.Episodes, task); err != nil {
			return err
		}
	}
	if adaptive {
		s.scores.AddDifference(population)
	}
	return nil
}
