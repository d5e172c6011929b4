package live

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// ollamaGuard watches Ollama's /v1, which cuts what does not fit and answers 200.
type ollamaGuard struct {
	native *ollama
	info   llm.Info
	window atomic.Int64 // the context with which the server loaded the model; 0 until known
}

// findOllama reports whether the native API stands beside /v1.
func findOllama(ctx context.Context, s *server) (g *ollamaGuard, found bool, err error) {
	base, beside := *s.base, *s
	base.Path = strings.TrimSuffix(base.Path, "/v1")
	beside.base = &base
	g = &ollamaGuard{native: newOllama(&beside)}
	if version, err := g.native.client.Version(ctx); err != nil || version == "" {
		return nil, false, nil //nolint:nilerr // then it is some other server
	}
	if s.endpoint.LimitField == "max_completion_tokens" {
		return g, true, input.Errorf("%s is Ollama, which ignores max_completion_tokens; remove limit_field", s.base)
	}
	g.info, err = g.native.Describe(ctx)
	g.info.Warning = "Ollama's /v1 cannot set the context, top_k or repeat_penalty, and an overflow there can only be inferred; prefer provider: ollama"
	return g, true, err
}

// context asks the server once the model is loaded, and until then assumes its least default.
func (g *ollamaGuard) context(ctx context.Context) int64 {
	if g.window.Load() == 0 {
		window := g.info.Context
		if running, err := g.native.client.ListRunning(ctx); err == nil {
			for _, m := range running.Models {
				if sameTag(m.Name, g.info.Name) && m.ContextLength > 0 {
					window = m.ContextLength
				}
			}
		}
		g.window.Store(int64(cmp.Or(window, defaultContext)))
	}
	return g.window.Load()
}

// checkChat takes a full context as a cut one. Whole messages that were dropped
// leave no trace in the usage, so a longer chat is judged at 3 bytes a token.
func (g *ollamaGuard) checkChat(ctx context.Context, req llm.Request, r llm.Reply) (llm.Reply, error) {
	size, turns := 0, 0
	for _, m := range req.Messages {
		size += len(m.Content)
		if m.Role != "system" {
			turns++
		}
	}
	window := g.context(ctx)
	if r.Usage.Input+r.Usage.Output >= window || turns > 1 && int64(size/3) >= window {
		return llm.Reply{}, fmt.Errorf("%w: Ollama's /v1 cuts a chat to %d tokens, and provider: ollama can raise that", llm.ErrOverflow, window)
	}
	return r, nil
}

// embed sends the texts singly, since only a text's own count shows that it was cut.
func (g *ollamaGuard) embed(ctx context.Context, texts []string, send func(context.Context, []string) ([][]float32, llm.Usage, error)) (all [][]float32, total llm.Usage, err error) {
	for _, text := range texts {
		vectors, used, err := send(ctx, []string{text})
		if err != nil {
			return nil, total, err
		}
		if window := g.context(ctx); used.Input >= window {
			return nil, total, fmt.Errorf("%w: Ollama's /v1 cut a text to %d tokens", llm.ErrOverflow, window)
		}
		all, total.Input = append(all, vectors...), total.Input+used.Input
	}
	return all, total, nil
}
