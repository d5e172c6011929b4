package society

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/llm"
)

// The texts of these errors are the reasons that [Failure] gives.
var (
	errNeutral   = errors.New("neutral")
	errMalformed = errors.New("malformed")
)

// Answer writes a reply as the prompt asks for it: "agree" for +1, "disagree"
// for -1 and "neutral" for anything else. It is for [Scripted] models.
func Answer(opinion int8, message string) string {
	stance, binary := stances[opinion]
	if !binary {
		stance = "neutral"
	}
	quoted, _ := json.Marshal(message) // a string always encodes
	return `{"opinion":"` + stance + `","message":` + string(quoted) + "}"
}

// parseReply accepts one JSON object, bare or in a code fence, with one opinion
// and one message. Letter case is free. It never infers an opinion from prose.
func parseReply(text string) (Voice, error) {
	text = strings.TrimSpace(text)
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		text = strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```")
	}
	fields, err := textFields(text)
	if err != nil || len(fields) != 2 {
		return Voice{}, errMalformed
	}
	for opinion, stance := range stances {
		if lower(fields["opinion"]) == stance {
			return Voice{Opinion: opinion, Message: oneLine(fields["message"])}, nil
		}
	}
	return Voice{}, errNeutral
}

// textFields returns an object's opinion and message. A repeated one is an error.
func textFields(text string) (map[string]string, error) {
	d, fields := json.NewDecoder(strings.NewReader(text)), map[string]string{}
	if open, err := d.Token(); err != nil || open != json.Delim('{') {
		return nil, errMalformed
	}
	for d.More() {
		var value any
		key, err := d.Token()
		if err != nil || d.Decode(&value) != nil {
			return nil, errMalformed
		}
		name, _ := key.(string)
		if name = lower(name); name != "opinion" && name != "message" {
			continue
		}
		_, repeated := fields[name]
		content, isText := value.(string)
		if repeated || !isText {
			return nil, errMalformed
		}
		fields[name] = content
	}
	if _, err := d.Token(); err != nil {
		return nil, errMalformed
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return nil, errMalformed
	}
	return fields, nil
}

// vote reads a reply. If it holds no opinion, the voice is zero and reason says why.
func vote(r llm.Reply) (v Voice, reason string) {
	if r.Outcome != llm.OK && r.Outcome != llm.Unparsable {
		return Voice{}, string(r.Outcome)
	}
	v, err := parseReply(r.Text)
	if err != nil {
		return Voice{}, err.Error()
	}
	return v, ""
}
