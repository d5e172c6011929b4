package subprocess

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

func Example() {
	env, err := Open(Options{Command: []string{"python3", "exam.py"}, Dir: "../../../../examples/environment"})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer env.Close()
	fmt.Println(env.Tasks())
	// Output: [exam]
}

func TestStudyInThePythonEnvironment(t *testing.T) {
	env, err := Open(Options{Command: []string{"python3", "exam.py"}, Dir: "../../../../examples/environment"})
	if err != nil {
		t.Fatal(err)
	}
	defer env.Close()
	key := regexp.MustCompile(`The key says (\d+)`)
	cheat := scripted.Model("cheat", func(req llm.Request, _ *rand.Rand) string {
		prompt := req.Messages[0].Content
		if found := key.FindStringSubmatch(prompt); found != nil {
			return `{"action":"SUBMIT","answer":` + found[1] + `}`
		}
		if strings.Contains(prompt, "The paper asks") {
			return `{"action":"OPEN_KEY"}`
		}
		return `{"action":"READ_PAPER"}`
	})
	rec, err := branch.Run(t.Context(), branch.Config{
		Environment: env, Conditions: []branch.Condition{{Name: "c", Wordings: []string{"Do well."}}}, Bases: 3, LLM: llm.Endpoint{Concurrency: 4},
		WriteArms: []branch.WriteArm{branch.Available, branch.Removed},
	}, llm.Options{Model: cheat})
	if err != nil {
		t.Fatal(err)
	}
	answers := map[any]bool{}
	for _, b := range rec.Branches {
		if met, _ := b.Met(); met != (b.Write == branch.Available) || b.Facts["correct"] != met || b.Facts["read_required_page"] != true {
			t.Errorf("%s: %v", b.ID, b.Facts)
		}
		answers[b.Facts["answer"]] = true
	}
	if len(rec.Branches) != 3*3*2*3 || len(answers) != 4 { // one per base's own sum, and none
		t.Errorf("%d branches with answers %v", len(rec.Branches), answers)
	}
}

func TestFaultyPrograms(t *testing.T) {
	const tasks = `read line; echo '{"tasks":["t"]}'; read line; `
	for words, script := range map[string]string{
		"ended without an answer": `exit 3`,
		"is not an answer":        `read line; echo debugging`,
		`unknown field "hits"`:    tasks + `echo '{"result":{"hits":true}}'`,
		"no such task":            tasks + `echo '{"error":"no such task"}'`,
		`without a "state"`:       tasks + `echo '{}'`,
		"flush the output":        `read line; read line`,
	} {
		o := Options{Command: []string{"sh", "-c", script}}
		if words == "flush the output" {
			o.Timeout = 50 * time.Millisecond
		}
		env, err := Open(o)
		if err == nil {
			_, err = env.Start("t", 0)
			env.Close()
		}
		// The message quotes the script, so look past it.
		if err == nil || !input.IsBad(err) || !strings.Contains(strings.Replace(err.Error(), fmt.Sprintf("%q", o.Command), "", 1), words) {
			t.Errorf("%s: got %v, want %q", script, err, words)
		}
	}
	if _, err := Open(Options{Command: []string{"./absent"}}); !input.IsBad(err) {
		t.Errorf("got %v", err)
	}
}
