package scripted_test

import (
	"context"
	"fmt"

	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

func ExampleBagOfWords() {
	// Counts of 3 and 4 have length 5.
	vectors, used, err := scripted.BagOfWords(2).Embed(context.Background(), []string{"a A a b b b b"})
	fmt.Println(vectors, used.Input, err)
	// Output: [[0.6 0.8]] 7 <nil>
}
