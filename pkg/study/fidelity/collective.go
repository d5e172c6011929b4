package fidelity

import (
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// scorer gathers one rule's collective scores over the replicas of one
// configuration. With k of N agents at +1, m = 2k/N − 1 takes only N+1 values,
// so it works on histograms of k and never sorts. Package score has the plain forms.
type scorer struct {
	counts             []int32
	final              []float64 // by k: simulated less observed share of final states, summed over replicas
	miss, abs          []float64 // by round: simulated less observed m and |m|, summed over replicas
	mse, crps, covered float64
	replicas           float64
	first, last        int
}

func zeroed[T any](x []T, n int) []T {
	x = slices.Grow(x[:0], n)[:n]
	clear(x)
	return x
}

func (s *scorer) reset(e *data.Episode) {
	*s = scorer{
		counts: zeroed(s.counts, e.Agents+1), final: zeroed(s.final, e.Agents+1),
		miss: zeroed(s.miss, e.Rounds+1), abs: zeroed(s.abs, e.Rounds+1),
	}
}

// upCounts returns the number of agents at +1 in each state.
func upCounts(e *data.Episode) []int {
	counts := make([]int, e.Rounds+1)
	for t := range counts {
		counts[t] = int(math.Round((e.Mean(t) + 1) * float64(e.Agents) / 2))
	}
	return counts
}

func (s *scorer) add(paths *surrogate.Paths, observed []int) {
	s.replicas, s.first, s.last = s.replicas+1, paths.First, paths.Last
	for t := paths.First + 1; t <= paths.Last; t++ {
		clear(s.counts)
		paths.Histogram(s.counts, t)
		s.addRound(t, observed[t], paths.Draws)
	}
	for k, count := range s.counts {
		s.final[k] += float64(count) / float64(paths.Draws)
	}
	s.final[observed[paths.Last]]--
}

func (s *scorer) addRound(t, observed, draws int) {
	agents := len(s.counts) - 1
	var below, under, sum, size, miss, pairs int // exact: at most N·D²
	var squares float64
	for k, c := range s.counts {
		if count, gap := int(c), k-observed; count > 0 {
			sum += count * gap
			squares += float64(count) * float64(gap*gap)
			miss += count * max(gap, -gap)
			size += count * max(2*k-agents, agents-2*k)
			below += count
			under += count & (gap >> 63)
		}
		pairs += below * (draws - below) // pairs of draws that lie on both sides of k+½
	}
	d, unit := float64(draws), 2/float64(agents)
	bias := float64(sum) / d
	variance := (squares - d*bias*bias) / (d - 1)
	s.miss[t] += unit * bias
	s.abs[t] += (float64(size)/d - math.Abs(float64(2*observed-agents))) / float64(agents)
	s.covered += covered(float64(under)/d, float64(s.counts[observed])/d)
	s.mse += unit * unit * (bias*bias - variance/d)
	s.crps += unit * (float64(miss)/d - float64(pairs)/(d*(d-1)))
}

// covered is the share of the observed value's own probability that lies between
// the 5th and 95th percentiles, given the shares of draws below it and equal to
// it. See Czado et al. (2009), Predictive model assessment for count data.
func covered(below, equal float64) float64 {
	equal = max(equal, 1e-9)
	return max(0, min(below+equal, 0.95)-max(below, 0.05)) / equal
}

// outcome is what a rule achieved on one configuration.
type outcome struct {
	Scores
	coverage float64
}

func (s *scorer) outcome() (scores outcome) {
	n := s.replicas * float64(s.last-s.first)
	for t := s.first + 1; t <= s.last; t++ {
		scores.MAE += math.Abs(s.miss[t]) / n
		scores.AbsMAE += math.Abs(s.abs[t]) / n
	}
	agents, gap := len(s.final)-1, 0.0
	for _, share := range s.final[:agents] {
		gap += share / s.replicas
		scores.W1 += math.Abs(gap) * 2 / float64(agents)
	}
	scores.FairMSE, scores.FairCRPS, scores.coverage = s.mse/n, s.crps/n, s.covered/n
	return scores
}

// noiseFloor is the mean over forecast rounds of √(2/(πR))·sd(y(t)), for R
// replicas: the expected miss of their mean, were they normal. After a prefix,
// y is the change since the last observed state. It is NaN if R is 1.
func noiseFloor(replicas []*data.Episode, observe int) (floor float64) {
	n, rounds := float64(len(replicas)), replicas[0].Rounds
	y := make([]float64, len(replicas))
	for t := observe + 1; t <= rounds; t++ {
		var centre, squares float64
		for k, e := range replicas {
			if y[k] = e.Mean(t); observe > 0 {
				y[k] -= e.Mean(observe)
			}
			centre += y[k] / n
		}
		for _, v := range y {
			squares += (v - centre) * (v - centre)
		}
		floor += math.Sqrt(2/(math.Pi*n)*squares/(n-1)) / float64(rounds-observe)
	}
	return floor
}
