package prospective

import (
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
	"github.com/agentdyn/agentdyn/pkg/study/internal/ledger"
)

// member is one contrast, which is made in every population.
type member struct {
	Target string          `json:"target"`
	Metric fidelity.Metric `json:"metric"`
	A      string          `json:"a"`
	B      string          `json:"b"`
}

func (m member) String() string { return m.Target + " " + string(m.Metric) + " " + m.A + ">" + m.B }

func memberOf(c fidelity.Contrast) member { return member{string(c.Setting), c.Metric, c.A, c.B} }

// parseMembers reads texts such as "conditional fair_mse offset graph>two-state".
func (p *Protocol) parseMembers(texts []string) (members []member, err error) {
	for _, text := range texts {
		before, after, _ := strings.Cut(strings.ToLower(text), ">")
		words := strings.Fields(before)
		if len(words) < 3 {
			return nil, input.Errorf("cannot read the contrast %q; write a target, a score and two policies, as in \"conditional fair_mse graph>history2\"", text)
		}
		m := member{words[0], fidelity.Metric(words[1]), strings.Join(words[2:], " "), strings.Join(strings.Fields(after), " ")}
		if err := p.checkMember(m); err != nil {
			return nil, err
		}
		if slices.Contains(members, m) {
			return nil, input.Errorf("the contrast %q is listed twice; list it once", m)
		}
		members = append(members, m)
	}
	return members, nil
}

func (p *Protocol) checkMember(m member) error {
	switch {
	case !slices.Contains([]string{ledger.Autonomous, ledger.Conditional, ledger.Difference}, m.Target):
		return input.Errorf("contrast %q: the target must be autonomous, conditional or difference", m)
	case m.Metric != fidelity.FairMSE && m.Metric != fidelity.FairCRPS:
		return input.Errorf("contrast %q: the score must be fair_mse or fair_crps", m)
	}
	for _, fits := range p.fits {
		names, _, err := ledger.Rules(fits, m.Target == ledger.Conditional)
		if err != nil {
			return err
		}
		if m.A == m.B || !slices.Contains(names, m.A) || !slices.Contains(names, m.B) {
			return input.Errorf("contrast %q: choose two different policies from %s", m, strings.Join(names, ", "))
		}
	}
	return nil
}
