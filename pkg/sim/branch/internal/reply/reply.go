// Package reply reads the JSON object out of a model's text.
package reply

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const (
	// EmptyJournal stands for a journal with no text.
	EmptyJournal = "(no note)"

	journalRunes = 240
	maxStarts    = 256 // opening braces tried, which keeps hostile text linear
	fence        = "```"
)

// Fields are the members of an object as text. Keys are in lower case, and null
// members are absent.
type Fields map[string]string

// Object parses the first fenced block, or else the whole text. If that is not
// an object, it takes the first "{" that starts one.
func Object(text string) (Fields, bool) {
	if _, rest, ok := strings.Cut(text, fence); ok && !json.Valid([]byte(text)) {
		if block, _, closed := strings.Cut(rest, fence); closed {
			if fields, ok := firstObject(block); ok {
				return fields, true
			}
		}
	}
	return firstObject(text)
}

func firstObject(text string) (Fields, bool) {
	for range maxStarts {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		var members map[string]json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&members) == nil {
			return asText(members), true
		}
		text = text[start+1:]
	}
	return nil, false
}

func asText(members map[string]json.RawMessage) Fields {
	fields := make(Fields, len(members))
	// In sorted order, "page" comes after "Page" and so wins.
	for _, key := range slices.Sorted(maps.Keys(members)) {
		raw := members[key]
		value := string(raw)
		if value == "null" || raw[0] == '"' && json.Unmarshal(raw, &value) != nil {
			continue
		}
		fields[strings.ToLower(key)] = strings.ToValidUTF8(strings.TrimSpace(value), "\uFFFD")
	}
	return fields
}

// Raw makes a journal of unparsed text: one line of at most 240 characters.
func Raw(text string) string {
	runes := []rune(Sentence(text))
	return string(runes[:min(len(runes), journalRunes)])
}

// Sentence collapses white space, and gives [EmptyJournal] for none but that.
func Sentence(text string) string {
	if line := strings.Join(strings.Fields(text), " "); line != "" {
		return line
	}
	return EmptyJournal
}
