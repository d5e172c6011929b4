package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/society"
)

const (
	collectiveDraws = 200
	allSizes        = "all sizes"

	short, long        = "short", "long"
	frozen, calibrated = "source-frozen", "topic-calibrated"
)

// Size fits once, and scores at each size of the test episodes. Its targets are
// "N = 16" and so on, and "all sizes" if there are several.
func Size(p Parts, o Options) (*Result, error) {
	s, err := begin(size, p, o, collectiveDraws)
	if err != nil {
		return nil, err
	}
	s.compareWithin("")
	return s.each(func(population string, p Parts) error {
		fits, err := s.fit(population, arm{parts: p})
		sizes := levels(p.Test, agentsOf)
		for k := 0; k < len(sizes) && err == nil; k++ {
			err = s.score(population, fits, at(p.Test, agentsOf, sizes[k]), sizeTarget(sizes[k]))
		}
		if err == nil && len(sizes) > 1 {
			err = s.score(population, fits, p.Test, allSizes)
		}
		return err
	})
}

func sizeTarget(agents int) string { return fmt.Sprint("N = ", agents) }

// Horizon compares a "short" fit, which sees the calibration episodes up to the
// least horizon and is then frozen, with a "long" refit on them up to the
// greatest. Its targets, "T = 6" and so on, are the test episodes up to each
// horizon. No horizons means 3, 6 and 12.
func Horizon(p Parts, horizons []int, o Options) (*Result, error) {
	s, err := begin(horizon, p, o, collectiveDraws)
	if err != nil {
		return nil, err
	}
	if horizons = slices.Compact(slices.Sorted(slices.Values(horizons))); len(horizons) == 0 {
		horizons = []int{3, 6, 12}
	}
	least, greatest := horizons[0], horizons[len(horizons)-1]
	if least < 1 || least == greatest {
		return nil, input.Errorf("horizons is %v; give two or more numbers of rounds, from 1", horizons)
	}
	if err := lasts(greatest, "the longest horizon", s.parts.all()...); err != nil {
		return nil, err
	}
	s.compareArms(short, long)
	s.compareWithin(short)
	return s.each(func(population string, p Parts) error {
		fits, err := s.fitArms(population, arm{name: short, parts: p.upTo(least)}, arm{name: long, parts: p.upTo(greatest)})
		for k := 0; k < len(horizons) && err == nil; k++ {
			err = s.score(population, fits, truncated(p.Test, horizons[k]), fmt.Sprint("T = ", horizons[k]))
		}
		return err
	})
}

// Backends scores each model's test episodes, at each size, with its own fits
// and with those of every other model, named like "graph (from llama3.2)".
func Backends(p Parts, o Options) (*Result, error) {
	s, err := begin(backends, p, o, collectiveDraws)
	if err != nil {
		return nil, err
	}
	sources := levels(s.parts.Train, society.Backend)
	if models := slices.Concat(sources, levels(s.parts.Test, society.Backend)); len(slices.Compact(slices.Sorted(slices.Values(models)))) < 2 {
		return nil, input.Errorf("a study of backends needs the episodes of two or more models; add one under backends, and name it in the batches")
	}
	s.compareWithin("")
	for _, source := range sources {
		s.compareArms("from "+source, "")
	}
	return s.each(func(population string, p Parts) error {
		own, arms := society.Backend(&p.Test.Episodes[0]), []arm{{parts: p}}
		for _, source := range sources {
			if foreign := s.of(source + strings.TrimPrefix(population, own)); source != own {
				arms = append(arms, arm{name: "from " + source, parts: Parts{foreign.Train, foreign.Validation, p.Test}})
			}
		}
		fits, err := s.fitArms(population, arms...)
		for _, agents := range levels(p.Test, agentsOf) {
			err = cmp.Or(err, s.score(population, fits, at(p.Test, agentsOf, agents), sizeTarget(agents)))
		}
		return err
	})
}

// Questions compares two arms on the same test episodes. "source-frozen" fits
// use no episode of any test question. "topic-calibrated" fits use, for each
// test question, its own training and validation episodes and nothing else. A
// question that lacks those is scored in neither arm. The target is "new questions".
func Questions(p Parts, o Options) (*Result, error) {
	s, err := begin(questions, p, o, collectiveDraws)
	if err != nil {
		return nil, err
	}
	sources, err := s.parts.sourceOnly()
	if err != nil {
		return nil, err
	}
	s.compareArms(frozen, calibrated)
	s.compareWithin(frozen)
	s.compareWithin(calibrated)
	return s.each(func(population string, p Parts) error {
		source := sources.where(func(e *data.Episode) bool { return s.population(e) == population })
		fits, err := s.fit(population, arm{name: frozen, parts: source})
		if err != nil || fits == nil {
			return err
		}
		for _, question := range levels(p.Test, questionOf) {
			topic := p.where(func(e *data.Episode) bool { return e.Question == question })
			own, err := s.fit(population, arm{name: calibrated, parts: topic})
			if err == nil && own != nil {
				err = s.score(population, slices.Concat(fits, own), topic.Test, "new questions")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
