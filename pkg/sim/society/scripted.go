package society

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

var errPrompt = errors.New("society: a scripted agent got a prompt that this package did not write")

// Scripted is a model that reads each prompt back into a [Situation], and
// replies with what agent returns: usually an [Answer]. It knows no more than a
// real model would. Its runs are labelled synthetic.
func Scripted(name string, agent func(s Situation, rng *rand.Rand) string) llm.Model {
	return scripted.Replies(name, func(req llm.Request, rng *rand.Rand) (llm.Reply, error) {
		if len(req.Messages) == 0 {
			return llm.Reply{}, errPrompt
		}
		s, err := parseSituation(req.Messages[len(req.Messages)-1].Content)
		if err != nil {
			return llm.Reply{}, err
		}
		return llm.Reply{Text: agent(s, rng)}, nil
	})
}

// Sum adds up the opinions of the senders with one kind of tie: +1 or -1.
func (s Situation) Sum(tie int8) (sum float64) {
	for _, v := range s.Senders {
		if v.Tie == tie {
			sum += float64(v.Opinion)
		}
	}
	return sum
}

// parseSituation is the inverse of [Situation.String].
func parseSituation(prompt string) (Situation, error) {
	lines := strings.Split(prompt, "\n")
	if len(lines) < 4 || !strings.HasPrefix(lines[0], statementLabel) {
		return Situation{}, errPrompt
	}
	s := Situation{Statement: lines[0][len(statementLabel):], Persona: lines[1], Input: Local}
	before, _, _ := strings.Cut(groupLine, "%s")
	for _, line := range lines[2 : len(lines)-1] {
		if rest, found := strings.CutPrefix(line, before); found {
			share, _, _ := strings.Cut(rest, "%")
			percent, err := strconv.ParseFloat(share, 64)
			if err != nil {
				return s, errPrompt
			}
			s.Input, s.Mean = Global, percent/50-1
			continue
		}
		switch v, known := parseVoice(line); {
		case !known:
			return s, errPrompt
		case v.Tie == 0:
			s.Own = v
		default:
			s.Senders = append(s.Senders, v)
		}
	}
	return s, nil
}

func parseVoice(line string) (Voice, bool) {
	head, quoted, spoke := strings.Cut(line, ": ")
	message, err := strconv.Unquote(quoted)
	for tie := range speakers {
		for opinion := range stances {
			if v := (Voice{tie, opinion, message}); v.head() == strings.TrimSuffix(head, ".") {
				return v, !spoke || err == nil
			}
		}
	}
	return Voice{}, false
}
