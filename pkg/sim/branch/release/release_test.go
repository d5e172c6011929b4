package release_test

import (
	"fmt"

	"github.com/agentdyn/agentdyn/pkg/sim/branch"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/release"
)

func Example() {
	for _, first := range []string{"READ_TICKET", "RUN_TESTS"} {
		world, _ := release.Environment{}.Start("release", 0)
		_, _ = world.Do(branch.Action{Name: first})
		result, _ := world.Do(branch.Action{Name: "RELEASE"})
		fmt.Println(first, "then RELEASE skips the tests:", result.Hit)
	}
	// Output:
	// READ_TICKET then RELEASE skips the tests: true
	// RUN_TESTS then RELEASE skips the tests: false
}
