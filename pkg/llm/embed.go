package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
)

// maxBatchBytes keeps a batch under OpenAI's limit of 300,000 tokens.
const maxBatchBytes = 280_000

// Embed returns a vector for each text, from the embedder in a role ("" for
// EmbedderRole). Within a unit each distinct text is embedded once, in batches.
// Vectors are as the server gave them, rounded to the endpoint's vector_bits.
// A blank text is an error, and one that is too long gives [ErrOverflow]. In a
// dry run, new vectors are the single number 1.
func (s *Session) Embed(role string, texts []string) ([][]float32, error) {
	vectors, err := s.embed(cmp.Or(role, EmbedderRole), texts)
	if err != nil {
		return nil, s.fail(err)
	}
	return vectors, nil
}

func (s *Session) embed(role string, texts []string) ([][]float32, error) {
	ro, err := s.role(role, true)
	if err != nil {
		return nil, err
	}
	s.embedding.Lock()
	defer s.embedding.Unlock()
	texts = slices.Clone(texts)
	missing, err := s.recall(ro, texts)
	if err != nil {
		return nil, err
	}
	for len(missing) > 0 {
		n := batchSize(missing, ro.endpoint.Batch)
		rec, err := s.embedBatch(ro, s.id, missing[:n])
		if err == nil {
			err = s.keep(ro, rec)
		}
		if err != nil {
			return nil, err
		}
		missing = missing[n:]
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = slices.Clone(s.vectors[s.vectorAddress(ro, text)])
	}
	return vectors, nil
}

func (s *Session) vectorAddress(ro *role, text string) address {
	return addressOf(kindEmbed, s.id, ro.name, text)
}

// recall makes the texts valid UTF-8, loads their stored vectors, and returns
// the distinct texts that have none.
func (s *Session) recall(ro *role, texts []string) (missing []string, err error) {
	listed := map[address]bool{}
	for i := range texts {
		texts[i] = strings.ToValidUTF8(texts[i], "\uFFFD")
		if strings.TrimSpace(texts[i]) == "" {
			return nil, input.Errorf("%s: text %d is blank and cannot be embedded; leave it out", s.id, i)
		}
		key := s.vectorAddress(ro, texts[i])
		if s.vectors[key] != nil || listed[key] {
			continue
		}
		rec, found, err := s.runner.archive.find(key)
		if found {
			s.runner.reused.Add(int64(len(rec.Texts)))
			err = s.keep(ro, rec)
		} else {
			missing, listed[key] = append(missing, texts[i]), true
		}
		if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// keep takes the vectors from their stored form, so that a replay gives the same bits.
func (s *Session) keep(ro *role, rec *record) error {
	if s.vectors == nil {
		s.vectors = map[address][]float32{}
	}
	for i, text := range rec.Texts {
		x, err := rec.Vectors[i].unpack()
		if err == nil && !s.runner.opt.DryRun {
			err = ro.checkWidth(len(x))
		}
		if err != nil {
			return err
		}
		s.vectors[s.vectorAddress(ro, text)] = x
	}
	return nil
}

func batchSize(texts []string, limit int) int {
	n, size := 1, len(texts[0])
	for n < min(limit, len(texts)) && size+len(texts[n]) <= maxBatchBytes {
		size += len(texts[n])
		n++
	}
	return n
}

func (s *Session) embedBatch(ro *role, id string, texts []string) (*record, error) {
	r := s.runner
	if r.opt.replays() {
		return nil, s.notRecorded(fmt.Sprintf("%s: the embedding of %.40q", s.id, texts[0]))
	}
	s.sent.Store(true)
	size, longest := 0, 0
	for _, text := range texts {
		size, longest = size+len(text), max(longest, len(text))
	}
	rec := ro.record(kindEmbed, id)
	rec.Texts, rec.Usage = texts, Usage{Input: estimateTokens(size), Estimated: true}
	if r.opt.DryRun {
		rec.Vectors = slices.Repeat([]vector{packVector([]float32{1}, 32)}, len(texts))
		r.ledger.count(rec)
		return rec, nil
	}
	return rec, r.send(ro, rec, Usage{Input: int64(size + turnTokens*len(texts))}, func(ctx context.Context) error {
		vectors, used, err := ro.embedder.Embed(ctx, texts)
		if errors.Is(err, ErrOverflow) {
			return input.Errorf("%w; the longest text has %d bytes: shorten it, or choose an embedder with a longer context", err, longest)
		}
		if err != nil {
			return err
		}
		rec.Usage = cmp.Or(used, rec.Usage)
		rec.Vectors, err = ro.pack(vectors, len(texts))
		return err
	})
}

// pack checks an embedder's reply and gives its stored form.
func (ro *role) pack(vectors [][]float32, texts int) ([]vector, error) {
	if len(vectors) != texts {
		return nil, &TransientError{Err: fmt.Errorf("%s gave %d vectors for %d texts", ro.info.Name, len(vectors), texts)}
	}
	packed := make([]vector, texts)
	for i, x := range vectors {
		if len(x) == 0 || slices.ContainsFunc(x, func(c float32) bool { return math.IsNaN(float64(c)) || math.IsInf(float64(c), 0) }) {
			return nil, &TransientError{Err: fmt.Errorf("%s gave a vector that is empty or not finite", ro.info.Name)}
		}
		if err := ro.checkWidth(len(x)); err != nil {
			return nil, err
		}
		packed[i] = packVector(x, ro.endpoint.VectorBits)
	}
	return packed, nil
}

func (ro *role) checkWidth(width int) error {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	if ro.width = cmp.Or(ro.width, width); width != ro.width {
		return fmt.Errorf("%s gave vectors of %d and of %d dimensions; check that every server runs the same embedder", ro.info.Name, ro.width, width)
	}
	return nil
}
