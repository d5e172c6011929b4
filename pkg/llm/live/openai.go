package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	openai "github.com/sashabaranov/go-openai"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// OpenAI's reasoning models. The older ones cannot have reasoning switched off.
var (
	reasoner      = regexp.MustCompile(`^(o[134]|gpt-[56])`)
	alwaysReasons = regexp.MustCompile(`^(o[134]|gpt-5($|-))`)
)

// openAIEmbedderContext is the token limit of each input to OpenAI's embedders.
const openAIEmbedderContext = 8192

// openAI speaks the chat-completions API.
type openAI struct {
	*server
	client *openai.Client
	guard  atomic.Pointer[ollamaGuard] // set by Describe if the server is Ollama
}

func newOpenAI(s *server) *openAI {
	config := openai.DefaultConfig("") // the transport adds the key
	config.BaseURL, config.HTTPClient = s.base.String(), s.httpClient()
	return &openAI{server: s, client: openai.NewClientWithConfig(config)}
}

type listedModel struct {
	ID            string `json:"id"`
	OwnedBy       string `json:"owned_by"`
	MaxModelLen   int    `json:"max_model_len"`  // vLLM
	ContextLength int    `json:"context_length"` // OpenRouter
}

func (o *openAI) Describe(ctx context.Context) (llm.Info, error) {
	e := o.endpoint
	info := llm.Info{Name: e.Model, Server: "openai-compatible", Context: e.Context}
	if err := o.validate(); err != nil {
		return info, err
	}
	models, err := o.listModels(ctx)
	if err != nil {
		return info, err
	}
	if slices.ContainsFunc(models, func(m listedModel) bool { return m.OwnedBy == "library" }) {
		if guard, found, err := findOllama(ctx, o.server); found {
			o.guard.Store(guard)
			return guard.info, err
		}
	}
	// A model that is not listed may still answer, as with llama.cpp and OpenRouter's variants.
	if at := slices.IndexFunc(models, func(m listedModel) bool { return m.ID == e.Model }); at >= 0 {
		info.Context = cmp.Or(e.Context, models[at].MaxModelLen, models[at].ContextLength)
	}
	if strings.HasPrefix(e.Model, "text-embedding-") {
		info.Context = cmp.Or(info.Context, openAIEmbedderContext)
	}
	return info, nil
}

// listModels fails only if the server is out of reach or refuses the key. Not
// every server has the list, and a restricted key may not read it.
func (o *openAI) listModels(ctx context.Context) ([]listedModel, error) {
	ctx, t := newTrip(ctx, maxChatBody)
	_, err := o.client.ListModels(ctx)
	if t.status == 0 || t.status == http.StatusUnauthorized {
		return nil, o.fault(t, err)
	}
	var list struct{ Data []listedModel }
	_ = json.Unmarshal(t.body, &list)
	return list.Data, nil
}

// validate refuses, before the run, options that this API or model cannot honour.
func (o *openAI) validate() error {
	e := o.endpoint
	if e.TopK != 0 || cmp.Or(e.RepeatPenalty, 1) != 1 {
		return input.Errorf("top_k and repeat_penalty are not part of the OpenAI API; remove them, or use provider: ollama")
	}
	if alwaysReasons.MatchString(e.Model) && cmp.Or(e.Think, "off") == "off" {
		return input.Errorf("%s always reasons; set think to an effort such as low, temperature: 1, and a max_tokens with room for the reasoning", e.Model)
	}
	body := o.chatRequest(llm.Request{Sampling: e.Sampling})
	if err := openai.NewReasoningValidator().Validate(body); err != nil {
		return input.Errorf("%s: %w; change think or limit_field, or remove logprobs", e.Model, err)
	}
	if o.fixedSampler(body) && (e.Temperature != 1 || cmp.Or(e.TopP, 1) != 1) {
		return input.Errorf("%s samples only at temperature 1 and top_p 1; set both to 1", e.Model)
	}
	return nil
}

// fixedSampler reports whether temperature and top_p must be left out.
func (o *openAI) fixedSampler(body openai.ChatCompletionRequest) bool {
	return reasoner.MatchString(body.Model) && (body.ReasoningEffort != "none" || !strings.HasPrefix(body.Model, "gpt-6"))
}

func (o *openAI) Chat(ctx context.Context, req llm.Request) (llm.Reply, error) {
	body := o.chatRequest(req)
	tripCtx, t := newTrip(ctx, maxChatBody)
	t.amend = func(fields map[string]json.RawMessage) {
		// The library leaves out zeros and empty content, which servers then read as their defaults.
		if !o.fixedSampler(body) {
			fields["temperature"], fields["top_p"] = mustJSON(req.Sampling.Temperature), mustJSON(cmp.Or(req.Sampling.TopP, 1))
		}
		if slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return m.Content == "" }) {
			fields["messages"] = withContent(fields["messages"])
		}
	}
	_, err := o.client.CreateChatCompletion(tripCtx, body)
	if c, _ := t.complaint(); t.status == http.StatusBadRequest && filterWords.MatchString(c.text) {
		return llm.Reply{Outcome: llm.Refused, Detail: c.text, Sent: t.sent, Raw: string(t.body)}, nil
	}
	if fault := o.fault(t, err); fault != nil {
		return llm.Reply{}, fault
	}
	reply, err := decodeCompletion(t)
	if guard := o.guard.Load(); guard != nil && err == nil {
		return guard.checkChat(ctx, req, reply)
	}
	return reply, err
}

func withContent(messages json.RawMessage) json.RawMessage {
	var list []map[string]json.RawMessage
	_ = json.Unmarshal(messages, &list) // the library has just written it
	for _, m := range list {
		if m["content"] == nil {
			m["content"] = json.RawMessage(`""`)
		}
	}
	return mustJSON(list)
}

func (o *openAI) chatRequest(req llm.Request) openai.ChatCompletionRequest {
	s, model := req.Sampling, o.endpoint.Model
	body := openai.ChatCompletionRequest{
		Model: model, Seed: new(req.Seed), Stop: s.Stop, LogProbs: s.Logprobs > 0, TopLogProbs: s.Logprobs,
		Tools: openAITools(req.Tools), ReasoningEffort: o.effort(s.Think),
	}
	newer := reasoner.MatchString(model) || o.base.Hostname() == openAIHost
	if field := o.endpoint.LimitField; field == "max_completion_tokens" || field == "" && newer {
		body.MaxCompletionTokens = s.MaxTokens
	} else {
		body.MaxTokens = s.MaxTokens //nolint:staticcheck // Ollama and older servers know only this field
	}
	if req.Schema != nil {
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: req.Schema, Strict: true},
		}
	} else if req.JSON {
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	for _, m := range req.Messages {
		message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Content, Name: m.Name, ToolCallID: m.ToolCallID}
		for _, c := range m.ToolCalls {
			message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
				ID: c.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: c.Name, Arguments: c.Arguments},
			})
		}
		body.Messages = append(body.Messages, message)
	}
	return body
}

// effort sends "none" only where it is known to be understood.
func (o *openAI) effort(think string) string {
	switch think {
	case "on":
		return "medium"
	case "", "off":
		if reasoner.MatchString(o.endpoint.Model) || o.guard.Load() != nil {
			return "none"
		}
		return ""
	}
	return think
}

func openAITools(tools []llm.Tool) (list []openai.Tool) {
	for _, t := range tools {
		f := &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
		if t.Parameters == nil {
			f.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		list = append(list, openai.Tool{Type: openai.ToolTypeFunction, Function: f})
	}
	return list
}

func (o *openAI) Embed(ctx context.Context, texts []string) ([][]float32, llm.Usage, error) {
	if guard := o.guard.Load(); guard != nil {
		return guard.embed(ctx, texts, o.embed)
	}
	return o.embed(ctx, texts)
}

func (o *openAI) embed(ctx context.Context, texts []string) ([][]float32, llm.Usage, error) {
	resp, err := ask(ctx, o.server, maxEmbedBody, func(ctx context.Context) (openai.EmbeddingResponse, error) {
		return o.client.CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{
			Model: openai.EmbeddingModel(o.endpoint.Model), Input: texts, EncodingFormat: openai.EmbeddingEncodingFormatFloat,
		})
	})
	if err != nil {
		return nil, llm.Usage{}, err
	}
	vectors := make([][]float32, len(resp.Data))
	for _, d := range resp.Data {
		if d.Index < 0 || d.Index >= len(vectors) || vectors[d.Index] != nil {
			return nil, llm.Usage{}, &llm.TransientError{Err: fmt.Errorf("%s gave a repeated or stray embedding index, %d", o.base, d.Index)}
		}
		vectors[d.Index] = d.Embedding
	}
	return vectors, llm.Usage{Input: int64(resp.Usage.PromptTokens)}, nil
}
