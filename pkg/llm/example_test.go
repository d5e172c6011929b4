package llm_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

// A run is recorded once, then replayed with no model.
func Example() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	spec := llm.Spec{Method: "shout", Seed: 1, Models: map[string]llm.Endpoint{llm.ModelRole: {}}}
	units := []llm.Unit{{ID: "hello"}, {ID: "goodbye"}}
	shout := scripted.Model("shouter", func(req llm.Request, _ *rand.Rand) string {
		return strings.ToUpper(req.Messages[0].Content)
	})
	for _, opt := range []llm.Options{{Dir: dir, Model: shout}, {Dir: dir}} {
		answers := make([]string, len(units))
		report, err := llm.Run(context.Background(), spec, opt, func(r *llm.Runner) error {
			_, err := r.Each("words", units, func(s *llm.Session, i int) error {
				reply, err := s.Chat(llm.Call{Key: "first", Messages: llm.Prompt("", units[i].ID)})
				answers[i] = reply.Text
				return err
			})
			return err
		})
		fmt.Println(answers, report.Sent, "sent;", report.Source, err)
	}
	// Output:
	// [HELLO GOODBYE] 2 sent; synthetic data: scripted shouter <nil>
	// [HELLO GOODBYE] 0 sent; synthetic data: scripted shouter <nil>
}
