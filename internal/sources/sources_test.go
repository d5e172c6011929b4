package sources

import (
	"fmt"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

func ExampleJoin() {
	model, script := provenance.Source{Kind: provenance.Recorded, Detail: "a model"}, provenance.Source{Kind: provenance.Synthetic, Detail: "a script"}
	fmt.Println(Join(model, script, model))
	// Output: synthetic data: a model; a script
}
