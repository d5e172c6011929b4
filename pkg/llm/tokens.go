package llm

import (
	"cmp"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
)

// tokenProbe is in the identity of calls that only count tokens. Their replies
// are left out of the outcomes.
const tokenProbe = "#tokens/"

// Tokens counts text with the tokenizer of the model in a role ("" for
// ModelRole). Few servers expose their tokenizer, so this is a stored call
// whose usage is read off; Estimated is set if the server reports none.
//
// For a chat model the count is that of a one-message prompt holding text, less
// that of one holding a single token, plus 1. It can be off by one where the
// text merges with the template. For an embedder it is what the text takes of
// [Info.Context], and a text that does not fit gives [ErrOverflow].
func (s *Session) Tokens(role, text string) (Usage, error) {
	role, text = cmp.Or(role, ModelRole), strings.ToValidUTF8(text, "\uFFFD")
	if text == "" {
		return Usage{}, nil
	}
	count := s.chatTokens
	if ro := s.runner.roles[role]; ro != nil && ro.embeds {
		count = s.embedderTokens
	}
	used, err := count(role, text)
	if err != nil {
		return Usage{}, s.fail(err)
	}
	return used, nil
}

func (s *Session) chatTokens(role, text string) (Usage, error) {
	var used [2]Usage
	for i, content := range []string{"a", text} {
		key := tokenProbe + role + "/" + fingerprint([]byte(content))
		reply, err := s.chat(&Call{Key: key, Role: role, Messages: Prompt("", content), MaxTokens: 1})
		if err != nil {
			return Usage{}, err
		}
		if reply.Outcome == Overflow {
			return Usage{}, input.Errorf("%s: cannot count a text of %d bytes: %w; raise %s.context", s.id, len(text), ErrOverflow, role)
		}
		used[i] = reply.Usage
	}
	return Usage{Input: max(used[1].Input-used[0].Input+1, 1), Estimated: used[0].Estimated || used[1].Estimated}, nil
}

// embedderTokens embeds the text in a batch of its own, since usage is per batch.
func (s *Session) embedderTokens(role, text string) (Usage, error) {
	s.embedding.Lock()
	defer s.embedding.Unlock()
	id := s.id + "/" + tokenProbe
	key := addressOf(kindEmbed, id, role, text)
	if used, ok := s.counts[key]; ok {
		return used, nil
	}
	rec, found, err := s.runner.archive.find(key)
	if found {
		s.runner.reused.Add(1)
	} else if err == nil {
		rec, err = s.embedBatch(s.runner.roles[role], id, []string{text})
	}
	if err != nil {
		return Usage{}, err
	}
	if s.counts == nil {
		s.counts = map[address]Usage{}
	}
	s.counts[key] = rec.Usage
	return rec.Usage, nil
}
