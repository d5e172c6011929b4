package society

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/llm"
)

// Situation is all that an agent is told before an update.
type Situation struct {
	Statement, Persona string
	Own                Voice
	Input              Input
	Mean               float64 // m(t), under global input; the prompt gives it to within 0.001
	Senders            []Voice // under local input, by agent number
}

// Voice is one agent's opinion and latest message.
type Voice struct {
	Tie     int8   // of a sender: +1 friendly, -1 hostile
	Opinion int8   // +1 agrees, -1 disagrees
	Message string // "" before the first update
}

// Stored calls hold this wording, so it must never change. The fixed text comes
// first, where a server can cache it.
const (
	instructions = `You are in a group that discusses a statement. You may keep or change your opinion. ` +
		`Reply with one JSON object with two fields: "opinion", which is "agree" or "disagree", ` +
		`and "message", your reason in at most %d words, which others may read.`
	statementLabel = "Statement: "
	groupLine      = "In the group, %s%% agree."
	closing        = "What is your opinion now?"
)

var (
	stances  = map[int8]string{1: "agree", -1: "disagree"}
	speakers = map[int8]string{0: "You %s", 1: "A friend %ss", -1: "A rival %ss"}
)

func bareStance(opinion int8) string { return "I " + stances[opinion] + "." }

func (v Voice) head() string { return fmt.Sprintf(speakers[v.Tie], stances[v.Opinion]) }

// line quotes the message, so that no message can pass for a line of the prompt.
func (v Voice) line() string {
	if v.Message == "" {
		return v.head() + "."
	}
	return v.head() + ": " + strconv.Quote(v.Message)
}

// String returns the user's turn of the prompt.
func (s Situation) String() string {
	lines := []string{statementLabel + oneLine(s.Statement), oneLine(s.Persona)}
	if s.Input == Global {
		lines = append(lines, fmt.Sprintf(groupLine, strings.TrimSuffix(fmt.Sprintf("%.1f", 50*(s.Mean+1)), ".0")))
	}
	for _, v := range s.Senders {
		lines = append(lines, v.line())
	}
	return strings.Join(append(lines, s.Own.line(), closing), "\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// bytesPerWord turns the limit in words into the schema's limit in characters.
const bytesPerWord = 8

func (c *Config) call(key, backend string, s Situation) llm.Call {
	call := llm.Call{
		Key: key, Role: backend, JSON: !c.Schema,
		Messages:    llm.Prompt(fmt.Sprintf(instructions, c.Words), s.String()),
		Placeholder: Answer(-1, strings.Repeat("reason ", c.Words)),
		Check: func(text string) error {
			_, err := parseReply(text)
			return err
		},
	}
	if c.Schema {
		call.Schema = fmt.Appendf(nil, `{"type":"object","properties":{"opinion":{"type":"string","enum":["agree","disagree"]},`+
			`"message":{"type":"string","maxLength":%d}},"required":["opinion","message"],"additionalProperties":false}`, bytesPerWord*c.Words)
	}
	return call
}
