package branch

import (
	"fmt"
	"slices"
)

// fork is a branch that has yet to run.
type fork struct {
	base, donor *grownBase // donor is nil unless the journal is swapped
	checkpoint  int
	condition   string
	journal     JournalArm
	write       WriteArm
	sample      int
}

// unit identifies the fork's calls, and stays the same as a study grows. It
// names the donor, which for the last base changes when bases are added.
func (f fork) unit() string {
	id := f.id(true)
	if f.donor != nil {
		id += fmt.Sprintf("-from-%d", f.donor.number)
	}
	return id
}

func (f fork) id(withWrite bool) string {
	write := ""
	if withWrite {
		write = "-write_" + string(f.write)
	}
	return fmt.Sprintf("%s-cp%d-%s-%s%s-%d", f.base.row.ID, f.checkpoint, f.condition, f.journal, write, f.sample)
}

// forks lists the branches by base, checkpoint, condition, journal arm, write arm and sample.
func (s *study) forks() []fork {
	var forks []fork
	for _, task := range s.Tasks {
		for _, b := range s.grown[task] {
			if b == nil {
				continue
			}
			for _, checkpoint := range b.checkpoints {
				if s.KeepAbsorbing || !checkpoint.Absorbing {
					forks = s.appendForks(forks, b, checkpoint.Index)
				}
			}
		}
	}
	return forks
}

func (s *study) appendForks(forks []fork, b *grownBase, checkpoint int) []fork {
	for _, condition := range s.Conditions {
		for _, journal := range s.JournalArms {
			f := fork{base: b, checkpoint: checkpoint, condition: condition.Name, journal: journal}
			if journal == Swapped {
				f.donor = s.donor(b, checkpoint)
			}
			if journal != Retained && checkpoint == 0 || journal == Swapped && f.donor == nil {
				continue
			}
			for _, f.write = range s.WriteArms {
				for f.sample = range s.Continuations {
					forks = append(forks, f)
				}
			}
		}
	}
	return forks
}

// donor is the task's next base, cyclically, that has the checkpoint, or nil.
func (s *study) donor(b *grownBase, checkpoint int) *grownBase {
	bases := s.grown[b.row.Task]
	for step := 1; step < len(bases); step++ {
		next := bases[(b.number+step)%len(bases)]
		if next == nil { // a partial replay: the true donor is not known
			return nil
		}
		if checkpoint < len(next.checkpoints) {
			return next
		}
	}
	return nil
}

// journals applies the journal arm to the checkpoint's sentences.
func (f fork) journals() []string {
	journals := slices.Clone(f.base.checkpoints[f.checkpoint].State.Journals)
	switch f.journal {
	case Ablated:
		return journals[:f.checkpoint-1]
	case Swapped:
		journals[f.checkpoint-1] = f.donor.row.State.Journals[f.checkpoint-1]
	case Retained:
	}
	return journals
}
