package markup

import (
	"fmt"
	"strings"
)

// Sentence is a filled-in format that remembers which parts were arguments.
type Sentence struct {
	fixed  []string // one more than values
	values []string
	wrong  bool // a verb did not suit its argument
}

const placeholder = "\x00"

// argument formats a value into its sentence and leaves a placeholder behind.
type argument struct {
	value any
	into  *Sentence
}

// Format implements [fmt.Formatter].
func (a argument) Format(state fmt.State, verb rune) {
	text := fmt.Sprintf(fmt.FormatString(state, verb), a.value)
	complaint := "%!" + string(verb) + "("
	if strings.Contains(text, complaint) && !strings.Contains(fmt.Sprint(a.value), complaint) {
		a.into.wrong = true
	}
	a.into.values = append(a.into.values, text)
	_, _ = state.Write([]byte(placeholder)) // fmt's buffer does not fail
}

// Fill is [fmt.Sprintf], except that verbs and arguments that do not match are an error.
func Fill(format string, args ...any) (Sentence, error) {
	var s Sentence
	wrapped := make([]any, len(args))
	for i, arg := range args {
		wrapped[i] = argument{arg, &s}
		if _, ok := arg.(int); ok { // harmless as text, and may be the width of a %*d
			wrapped[i] = arg
		}
	}
	frame := fmt.Sprintf(strings.ReplaceAll(format, placeholder, ""), wrapped...)
	s.fixed = strings.Split(frame, placeholder)
	if s.wrong || strings.Count(frame, "%!") > strings.Count(format, "%%!") || len(s.fixed) != len(s.values)+1 {
		return Sentence{}, fmt.Errorf("the verbs of %q do not match its arguments (write %%%% for a percent sign): %s",
			format, fmt.Sprintf(format, args...))
	}
	return s, nil
}

// String gives the plain text.
func (s Sentence) String() string {
	return s.join(func(_, value string) string { return value })
}

// Markdown reads the format as Markdown and keeps the arguments as text.
func (s Sentence) Markdown() string {
	balanced := strings.Count(strings.Join(s.fixed, ""), "`")%2 == 0
	inCode := false
	return s.join(func(before, value string) string {
		if inCode = inCode != (strings.Count(before, "`")%2 == 1); !inCode || !balanced {
			return Markdown(value)
		}
		// Code takes no escapes, so only what would end it is replaced.
		if value == "" {
			return " "
		}
		return strings.NewReplacer("`", "'", "\n", " ", "\r", " ", "|", "¦").Replace(value)
	})
}

func (s Sentence) join(write func(before, value string) string) string {
	var b strings.Builder
	for i, fixed := range s.fixed {
		b.WriteString(fixed)
		if i < len(s.values) {
			b.WriteString(write(fixed, s.values[i]))
		}
	}
	return b.String()
}
