package live_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

func ExampleConnect() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"Paris"},"finish_reason":"stop"}]}`)
	}))
	defer server.Close()

	model := live.Connect(llm.Endpoint{Provider: "openai", Model: "any", BaseURL: server.URL})
	reply, err := model.Chat(context.Background(), llm.Request{Messages: llm.Prompt("", "The capital of France?")})
	fmt.Println(reply.Outcome, reply.Text, err)
	// Output: ok Paris <nil>
}
