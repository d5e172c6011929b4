// Package scripted makes models and embedders out of Go functions, for tests
// and lessons. Their runs are labelled synthetic, and a word counts as a token.
//
// The name is a script's identity in a run folder: after editing the function,
// change the name or the folder, or use no folder.
package scripted

import (
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// Model answers with the text that script returns. The random stream comes
// from the request's seed, so a call gets the same one on every run.
func Model(name string, script func(req llm.Request, rng *rand.Rand) string) llm.Model {
	return Replies(name, func(req llm.Request, rng *rand.Rand) (llm.Reply, error) {
		return llm.Reply{Text: script(req, rng)}, nil
	})
}

// Replies is [Model] for scripts that also set outcomes, call tools or fail.
func Replies(name string, script func(req llm.Request, rng *rand.Rand) (llm.Reply, error)) llm.Model {
	return model{named(name), script}
}

// Embedder gives each text the vector that script returns.
func Embedder(name string, script func(text string) []float32) llm.Embedder {
	return embedder{named(name), script}
}

// BagOfWords embeds a text as its lower-cased word counts, hashed into the given
// number of dimensions (at least 1) and scaled to unit length.
func BagOfWords(dimensions int) llm.Embedder {
	return Embedder("bag of words", func(text string) []float32 {
		x := make([]float32, max(dimensions, 1))
		for word := range strings.FieldsSeq(strings.ToLower(text)) {
			h := fnv.New32a()
			_, _ = h.Write([]byte(word)) // a hash never fails
			x[h.Sum32()%uint32(len(x))]++
		}
		sum := 0.0
		for _, c := range x {
			sum += float64(c) * float64(c)
		}
		for i := range x {
			x[i] /= float32(math.Sqrt(max(sum, 1)))
		}
		return x
	})
}

type named string

func (n named) Describe(context.Context) (llm.Info, error) {
	return llm.Info{Name: "scripted " + string(n), Synthetic: true}, nil
}

type model struct {
	named
	script func(llm.Request, *rand.Rand) (llm.Reply, error)
}

func (m model) Chat(_ context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := m.script(req, seed.Rand(int64(req.Seed), "scripted"))
	if reply.Usage == (llm.Usage{}) {
		for _, message := range req.Messages {
			reply.Usage.Input += words(message.Content)
		}
		reply.Usage.Output = min(words(reply.Text), int64(req.Sampling.MaxTokens))
	}
	return reply, err
}

type embedder struct {
	named
	script func(string) []float32
}

func (e embedder) Embed(_ context.Context, texts []string) ([][]float32, llm.Usage, error) {
	vectors := make([][]float32, len(texts))
	var used llm.Usage
	for i, text := range texts {
		vectors[i] = e.script(text)
		used.Input += words(text)
	}
	return vectors, used, nil
}

func words(text string) (n int64) {
	for range strings.FieldsSeq(text) {
		n++
	}
	return n
}
