package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// defaultContext replaces Ollama's default, which depends on the GPU's memory.
const defaultContext = 4096

// ollama speaks Ollama's native API.
type ollama struct {
	*server
	client *api.Client
}

func newOllama(s *server) *ollama { return &ollama{s, api.NewClient(s.base, s.httpClient())} }

// ask makes one request that is neither a chat nor worth recording.
func ask[T any](ctx context.Context, s *server, limit int64, request func(context.Context) (T, error)) (T, error) {
	ctx, t := newTrip(ctx, limit)
	value, err := request(ctx)
	if fault := s.fault(t, err); fault != nil {
		return value, fault
	}
	if err != nil {
		return value, t.transient(fmt.Sprintf("not in the form of provider %s (%v)", s.endpoint.Provider, err))
	}
	return value, nil
}

func (o *ollama) Describe(ctx context.Context) (llm.Info, error) {
	name := o.endpoint.Model
	version, err := ask(ctx, o.server, maxChatBody, o.client.Version)
	if err != nil {
		return llm.Info{}, err
	}
	list, err := ask(ctx, o.server, maxChatBody, o.client.List)
	if err != nil {
		return llm.Info{}, err
	}
	at := slices.IndexFunc(list.Models, func(m api.ListModelResponse) bool { return sameTag(m.Name, name) })
	if at < 0 {
		return llm.Info{}, fmt.Errorf("%s has no model %q; type: ollama pull %s", o.base, name, name)
	}
	info := llm.Info{Name: name, Digest: list.Models[at].Digest, Server: "ollama " + version}
	show, err := ask(ctx, o.server, maxChatBody, func(ctx context.Context) (*api.ShowResponse, error) {
		return o.client.Show(ctx, &api.ShowRequest{Model: name})
	})
	if err != nil {
		return info, nil //nolint:nilerr // a proxy may hide this route, and the server still enforces its limits
	}
	return info, o.readLimits(&info, show)
}

func sameTag(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, ":latest"), strings.TrimSuffix(b, ":latest"))
}

func (o *ollama) readLimits(info *llm.Info, show *api.ShowResponse) error {
	info.Context = cmp.Or(o.endpoint.Context, defaultContext)
	if trained, _ := show.ModelInfo[fmt.Sprint(show.ModelInfo["general.architecture"], ".context_length")].(float64); trained > 0 {
		info.Context = min(info.Context, int(trained))
	}
	if think := o.endpoint.Think; think != "" && think != "off" && len(show.Capabilities) > 0 && !slices.Contains(show.Capabilities, "thinking") {
		return input.Errorf("%s cannot think; set think: off", info.Name)
	}
	return nil
}

func (o *ollama) Embed(ctx context.Context, texts []string) ([][]float32, llm.Usage, error) {
	resp, err := ask(ctx, o.server, maxEmbedBody, func(ctx context.Context) (*api.EmbedResponse, error) {
		return o.client.Embed(ctx, &api.EmbedRequest{
			Model: o.endpoint.Model, Input: texts, Truncate: new(false),
			Options: map[string]any{"num_ctx": cmp.Or(o.endpoint.Context, defaultContext)},
		})
	})
	if err != nil {
		return nil, llm.Usage{}, err
	}
	return resp.Embeddings, llm.Usage{Input: int64(resp.PromptEvalCount)}, nil
}

// Chat streams, because only a stream keeps the text of a reply that the server aborts.
func (o *ollama) Chat(ctx context.Context, req llm.Request) (llm.Reply, error) {
	body, err := o.chatRequest(req)
	if err != nil {
		return llm.Reply{}, err
	}
	ctx, t := newTrip(ctx, maxStreamBody)
	t.amend = func(fields map[string]json.RawMessage) {
		if len(req.Tools) > 0 { // the library's types drop the schema keywords that they do not know
			fields["tools"] = mustJSON(openAITools(req.Tools))
		}
	}
	var s stream
	err = o.client.Chat(ctx, body, s.add)
	if c, _ := t.complaint(); t.broken == nil && strings.Contains(c.text, "repeat limit") {
		return s.reply(t, llm.Repetitive, c.text), nil
	}
	if fault := o.fault(t, err); fault != nil {
		return llm.Reply{}, fault
	}
	if err != nil {
		return llm.Reply{}, t.transient(fmt.Sprintf("the stream is not JSON: %.100q", err.Error()))
	}
	return s.end(t)
}

func (o *ollama) chatRequest(req llm.Request) (*api.ChatRequest, error) {
	s := req.Sampling
	body := &api.ChatRequest{
		Model: o.endpoint.Model, Stream: new(true), Truncate: new(false), Shift: new(false),
		Think: &api.ThinkValue{Value: s.Think}, Format: req.Schema, Logprobs: s.Logprobs > 0, TopLogprobs: s.Logprobs,
		// A map keeps zeros. Every sampler is named, since defaults vary by version and by model.
		Options: map[string]any{
			"seed": req.Seed, "num_predict": s.MaxTokens, "num_ctx": cmp.Or(s.Context, defaultContext),
			"temperature": s.Temperature, "top_p": cmp.Or(s.TopP, 1), "top_k": s.TopK, "min_p": 0, "typical_p": 1,
			"repeat_penalty": cmp.Or(s.RepeatPenalty, 1), "repeat_last_n": 64, "presence_penalty": 0, "frequency_penalty": 0,
		},
	}
	if len(s.Stop) > 0 {
		body.Options["stop"] = s.Stop
	}
	if s.Think == "" || s.Think == "off" || s.Think == "on" {
		body.Think.Value = s.Think == "on"
	}
	if req.JSON && req.Schema == nil {
		body.Format = json.RawMessage(`"json"`)
	}
	toolNames := map[string]string{}
	for i, m := range req.Messages {
		message := api.Message{Role: m.Role, Content: m.Content, ToolCallID: m.ToolCallID}
		if m.Role == "tool" {
			message.ToolName = cmp.Or(m.Name, toolNames[m.ToolCallID])
		}
		for _, c := range m.ToolCalls {
			call := api.ToolCall{ID: c.ID, Function: api.ToolCallFunction{Name: c.Name}}
			if err := json.Unmarshal([]byte(cmp.Or(c.Arguments, "{}")), &call.Function.Arguments); err != nil {
				return nil, input.Errorf("message %d calls %s with arguments that are not a JSON object; mend them", i+1, c.Name)
			}
			message.ToolCalls, toolNames[c.ID] = append(message.ToolCalls, call), c.Name
		}
		body.Messages = append(body.Messages, message)
	}
	return body, nil
}

// mustJSON is for values that are known to have a JSON form.
func mustJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
