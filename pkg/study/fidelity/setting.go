package fidelity

import (
	"fmt"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// split assigns episodes to parts under one seed.
type split struct {
	seed     int64
	part     func(*data.Episode) data.Part
	settings []Setting
}

func (r *Result) split(seed int64) split {
	switch {
	case r.Options.frozen:
		return split{seed, func(*data.Episode) data.Part { return data.Test }, []Setting{Frozen}}
	case r.Options.WithinQuestion:
		return split{seed, r.dataset.SplitEpisodes(seed).Part, []Setting{WithinQuestion, WithinJoint}}
	default:
		return split{seed, r.dataset.SplitQuestions(seed).Part, []Setting{NewQuestions, Joint}}
	}
}

func (s Setting) joint() bool { return s == Joint || s == WithinJoint }

// admits reports whether the setting uses an episode's graph in a part.
func (s Setting) admits(e *data.Episode, part data.Part) bool {
	return !s.joint() || e.Graph != nil && e.Graph.Signed() == (part != data.Test)
}

// samples are the three parts of one case.
type samples struct {
	train, validation, test *surrogate.Sample
}

// cut returns a cell's samples for the split, before any setting narrows them.
func (s split) cut(cell *surrogate.Sample) samples {
	part := func(p data.Part) *surrogate.Sample {
		return cell.Where(func(e *data.Episode) bool { return s.part(e) == p })
	}
	return samples{part(data.Train), part(data.Validation), part(data.Test)}
}

func (all samples) in(s Setting) samples {
	narrow := func(sample *surrogate.Sample, p data.Part) *surrogate.Sample {
		return sample.Where(func(e *data.Episode) bool { return s.admits(e, p) })
	}
	return samples{narrow(all.train, data.Train), narrow(all.validation, data.Validation), narrow(all.test, data.Test)}
}

func (all samples) counts() (train, validation, test int) {
	return len(all.train.Questions()), len(all.validation.Questions()), len(all.test.Questions())
}

// unsupported gives the reason why the samples cannot support a setting, or "".
func (all samples) unsupported(s Setting) string {
	train, validation, test := all.counts()
	switch {
	case train+validation+test == 0:
		return "skipped: no episode passes the audit; see 'agentdyn data audit'"
	case s == Frozen:
		return ""
	case min(train, validation, test) > 0:
		if train, validation, test = all.in(s).counts(); min(train, validation, test) > 0 {
			return ""
		}
		return "skipped: the joint setting needs graphs with a hostile tie in training and validation, and graphs with none in the test part"
	case s == WithinQuestion || s == WithinJoint:
		return "skipped: too few episodes per question to train, validate and test on; collect 5 or more"
	}
	return fmt.Sprintf("skipped: %d training, %d validation and %d test questions have episodes, and each part needs one; "+
		"use 5 or more questions, or split by episode with --within-question (Options.WithinQuestion)", train, validation, test)
}
