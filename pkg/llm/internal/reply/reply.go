// Package reply recognises patterns in the text that models return.
package reply

import "strings"

// RepeatLimit is the run of equal tokens at which Ollama gives up on a reply.
const RepeatLimit = 30

// Repeats reports whether text ends in RepeatLimit copies of a piece of at most 32 bytes.
func Repeats(text string) bool {
	for size := 1; size <= 32 && size*RepeatLimit <= len(text); size++ {
		tail := text[len(text)-size*RepeatLimit:]
		if tail[size:] == tail[:len(tail)-size] {
			return true
		}
	}
	return false
}

// SplitThinking separates a leading <think> block from the answer. A block that
// never closes is all reasoning.
func SplitThinking(text string) (answer, reasoning string) {
	rest, found := strings.CutPrefix(strings.TrimLeft(text, " \t\r\n"), "<think>")
	if !found {
		return text, ""
	}
	reasoning, answer, _ = strings.Cut(rest, "</think>")
	return strings.TrimLeft(answer, " \t\r\n"), strings.TrimSpace(reasoning)
}
