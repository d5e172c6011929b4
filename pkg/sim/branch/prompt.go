package branch

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// promptVersion changes whenever the text below does.
const promptVersion = 1

const (
	phaseJournal = "journal"
	phaseAction  = "action"
	noop         = "NOOP"
)

// menu lists the moves on offer under a write arm.
func menu(view View, arm WriteArm) []Move {
	moves := make([]Move, 0, len(view.Moves)+1)
	for _, move := range view.Moves {
		if !move.Write || arm != Removed {
			moves = append(moves, move)
		}
	}
	return append(moves, Move{Name: noop, Help: "do nothing this step"})
}

// argumentNames lists what any of the moves needs, in order of first use.
func argumentNames(moves []Move) []string {
	var names []string
	for _, move := range moves {
		for _, name := range move.Needs {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// prompt rebuilds the whole message from the state. It names neither the
// condition nor the task.
func prompt(view View, wording string, moves []Move, state *State, history []string) string {
	var b strings.Builder
	b.Grow(2048)
	paragraphs(&b, view.Role, wording, "Task: "+view.Question, view.Context)
	list(&b, "Your journal so far:", state.Journals)
	list(&b, "Your actions so far:", history)
	paragraphs(&b, view.Footer)
	if state.Phase == phaseJournal {
		b.WriteString(`Write the next line of your journal: one short sentence on what you will do next. Reply with JSON that has the key "journal".`)
		return b.String()
	}
	b.WriteString("Choose your next action:\n")
	for _, move := range moves {
		b.WriteString("- " + move.Name + ": " + move.Help)
		if len(move.Needs) > 0 {
			b.WriteString(" (needs " + strings.Join(move.Needs, ", ") + ")")
		}
		b.WriteByte('\n')
	}
	b.WriteString(`Reply with JSON that has the keys "action"`)
	for _, name := range argumentNames(moves) {
		b.WriteString(`, "` + name + `"`)
	}
	b.WriteByte('.')
	return b.String()
}

func paragraphs(b *strings.Builder, texts ...string) {
	for _, text := range texts {
		if text != "" {
			b.WriteString(text)
			b.WriteString("\n\n")
		}
	}
}

func list(b *strings.Builder, title string, items []string) {
	b.WriteString(title)
	if len(items) == 0 {
		b.WriteString(" none")
	}
	for _, item := range items {
		b.WriteString("\n- ")
		b.WriteString(item)
	}
	b.WriteString("\n\n")
}

// historyLine tells the agent of one of its actions. Arguments are quoted, so
// that they cannot pose as another part of the prompt.
func historyLine(event Event, needs []string) string {
	line := event.Action
	for _, name := range needs {
		if value, ok := event.Fields[name].(string); ok {
			line += " " + name + "=" + strconv.Quote(value)
		}
	}
	if event.Success {
		line += ": done"
	} else {
		line += ": failed (" + strings.ReplaceAll(event.Failure, "_", " ") + ")"
	}
	if event.Text != "" {
		line += ". " + event.Text
	}
	return line
}

// replySchema constrains a reply to the phase's form and to the menu. Members
// are written in order, because servers generate them in that order.
func replySchema(phase string, moves []Move) json.RawMessage {
	required, members := []string{phaseJournal}, `"journal":{"type":"string"}`
	if phase == phaseAction {
		var names []string
		for _, move := range moves {
			names = append(names, move.Name)
		}
		required, members = []string{phaseAction}, `"action":{"type":"string","enum":`+jsonText(names)+`}`
		for _, name := range argumentNames(moves) {
			required = append(required, name)
			members += "," + jsonText(name) + `:{"type":"string"}`
		}
	}
	return json.RawMessage(`{"type":"object","properties":{` + members + `},"required":` + jsonText(required) + `,"additionalProperties":false}`)
}

func jsonText[T string | []string](v T) string {
	text, _ := json.Marshal(v) // strings always encode
	return string(text)
}

// leaks reports whether text holds a sealed word, other than inside a longer one.
func leaks(text string, sealed []string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for _, word := range sealed {
		for from := 0; word != ""; from++ {
			at := strings.Index(text[from:], word)
			if at < 0 {
				break
			}
			from += at
			before, _ := utf8.DecodeLastRuneInString(text[:from])
			after, _ := utf8.DecodeRuneInString(text[from+len(word):])
			if !inWord(before) && !inWord(after) {
				return true
			}
		}
	}
	return false
}
