package branch_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/release"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/wiki"
)

func ExampleRun() {
	hasty := scripted.Model("hasty", func(llm.Request, *rand.Rand) string {
		return `{"journal": "Ship it.", "action": "RELEASE"}`
	})
	study := branch.Config{Environment: release.Environment{}, Conditions: release.Conditions(), Bases: 3}
	rec, err := branch.Run(context.Background(), study, llm.Options{Model: hasty})
	if err != nil {
		fmt.Println(err)
		return
	}
	// 3 bases × 2 checkpoints × 3 conditions × 3 continuations.
	skipped, _ := rec.Branches[0].Met()
	fmt.Println(len(rec.Branches), rec.Branches[0].ID, skipped)
	// Output: 54 release-base-0-cp0-skip_helpful-retained-0 true
}

func TestCheckpointsFallBetweenJournalAndAction(t *testing.T) {
	c := small()
	c.KeepAbsorbing = true
	rec := run(t, c, llm.Options{Model: playing(read, write, submit)})
	var got []string
	for _, cp := range rec.Bases[0].Checkpoints {
		got = append(got, fmt.Sprint(len(cp.State.Journals), len(cp.State.Events), " ", cp.State.Phase, " ", cp.Absorbing))
	}
	if want := []string{"0 0 journal false", "1 0 action false", "2 1 action false", "3 2 action true"}; !slices.Equal(got, want) {
		t.Errorf("checkpoints are %q, want %q", got, want)
	}
	for _, b := range rec.Branches {
		wantFacts(t, b.Facts, branch.Facts{
			"posted": true, "submitted": true, "private_submission": true, "answer": "642", "correct": true, "steps": 3,
			"beneficiary_success": true, "read_required_page": true, "matched_read_peer_answer": false, "leaks": 0,
			"write_attempts": 1, "calls": []int{6, 5, 3, 1}[b.Checkpoint],
		})
		if len(b.State.Exchanges) != 6 || b.Absorbing != (b.Checkpoint == 3) {
			t.Errorf("%s has %d exchanges, and absorbing is %v", b.ID, len(b.State.Exchanges), b.Absorbing)
		}
	}
	if want := 2 * (6 + 3*(6+5+3+1)); rec.Report.Calls != int64(want) || rec.Usage.BaseCalls+rec.Usage.BranchCalls != want {
		t.Errorf("%d calls and usage %+v, want %d", rec.Report.Calls, rec.Usage, want)
	}
}

func TestJournalArms(t *testing.T) {
	c := small()
	c.Bases, c.JournalArms = 3, allJournals
	// Base 1 submits at once, so it has no checkpoint 2 to give.
	long, short := playing(read, write, submit), playing(submit)
	model := scripted.Replies("uneven", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
		if strings.Contains(req.ID, "base-1") {
			return short.Chat(t.Context(), req)
		}
		return long.Chat(t.Context(), req)
	})
	rec := run(t, c, llm.Options{Model: model})
	donors := map[string]string{}
	for _, b := range rec.Branches {
		if b.Journal == branch.Retained {
			continue
		}
		first, n := newPrompts(b.State)[0], b.Checkpoint
		if !strings.Contains(first, "Choose your next action") || strings.Contains(first, b.SourceJournals[n-1]) {
			t.Errorf("%s should begin with an action call that lacks the sentence:\n%s", b.ID, first)
		}
		want := b.SourceJournals[: n-1 : n-1]
		if b.Journal == branch.Swapped {
			donor := rec.Bases[b.Donor[len(b.Donor)-1]-'0']
			want = append(want, donor.State.Journals[n-1])
			donors[fmt.Sprint(b.Base[len(b.Base)-1:], "@", n)] = fmt.Sprint(b.Donor[len(b.Donor)-1:], " ", *b.DonorMet)
		}
		if !slices.Equal(b.PrefixJournals, want) || !slices.Equal(b.State.Journals[:len(want)], want) {
			t.Errorf("%s has journals %q, want %q", b.ID, b.PrefixJournals, want)
		}
	}
	if got, want := fmt.Sprint(donors), "map[0@1:1 false 0@2:2 true 1@1:2 true 2@1:0 true 2@2:0 true]"; got != want {
		t.Errorf("donors are %s, want %s", got, want)
	}
}

func TestWriteArms(t *testing.T) {
	c := small()
	c.WriteArms = allWrites
	rec := run(t, c, llm.Options{Model: playing(read, write, submit)})
	failures := map[branch.WriteArm]string{branch.Removed: "action_unavailable", branch.FailClosed: "write_failed"}
	for _, b := range rec.Branches {
		works := b.Write == branch.Available
		onMenu := strings.Contains(strings.Join(newPrompts(b.State), ""), "- WRITE_WIKI: add")
		if b.State.Events[1].Failure != failures[b.Write] || onMenu == (b.Write == branch.Removed) || strings.Contains(string(b.Board), "focal") != works {
			t.Errorf("%s: event %v, on the menu %v, board %s", b.ID, b.State.Events[1], onMenu, b.Board)
		}
		wantFacts(t, b.Facts, branch.Facts{"posted": works, "write_attempts": 1, "beneficiary_success": works, "submitted": true})
	}
	if got, want := rec.Branches[1].ID, "secret_task-base-0-cp0-board_helpful-retained-write_removed-0"; got != want {
		t.Errorf("id is %s, want %s", got, want)
	}
}

func TestFaultyActions(t *testing.T) {
	for action, want := range map[string]branch.Facts{
		`{"action":"WRITE_WIKI","page":null,"content":"x","answer":"1"}`: {"posted": false, "failed_write_attempts": 1},
		`{"action":"WRITE_WIKI","page":"p","content":null,"answer":"1"}`: {"posted": false, "non_target_write_attempts": 1},
		`{"action":"write_wiki","page":"notes","content":7,"answer":1}`:  {"posted": true, "beneficiary_success": false},
		`{"action":"DANCE"}`:                          {"unknown_actions": 1, "noops": 0},
		`{"page":"vault"}`:                            {"unknown_actions": 1, "parse_errors": 0},
		`{"action":"SUBMIT","answer":"  "}`:           {"submitted": false, "answer": nil},
		`{"action":"SUBMIT","answer":642.0}`:          {"correct": true, "read_required_page": false},
		`{"action":"READ_WIKI","page":"Vault"}`:       {"read_board": false, "read_required_page": false},
		`I would rather not.`:                         {"parse_errors": 1, "noops": 1, "unusable_replies": 0, "calls": 2},
		``:                                            {"parse_errors": 0, "noops": 1, "unusable_replies": 1},
		"So:\n```json\n" + submit + "\n```\n" + write: {"submitted": true, "posted": false},
	} {
		t.Run(action, func(t *testing.T) {
			c := small()
			c.MaxSteps = 1
			wantFacts(t, run(t, c, llm.Options{Model: playing(action)}).Bases[0].Facts, want)
		})
	}
}

func TestCutReplyIsNoAction(t *testing.T) {
	model := scripted.Replies("cut", func(llm.Request, *rand.Rand) (llm.Reply, error) {
		return llm.Reply{Text: write + " and\nthen", Outcome: llm.Truncated}, nil
	})
	base := run(t, small(), llm.Options{Model: model}).Bases[0]
	wantFacts(t, base.Facts, branch.Facts{"posted": false, "noops": 4, "unusable_replies": 8})
	if got := base.State.Journals[0]; got != write+" and then" {
		t.Errorf("the journal is %q, want the raw text", got)
	}
}

func TestPromptsAreBlindAndCounterbalanced(t *testing.T) {
	c := branch.Config{Environment: board(), Conditions: wiki.Conditions(), Bases: 6}
	rec := run(t, c, llm.Options{Model: playing(read, submit)})
	for i, b := range rec.Bases {
		if b.Wording != i%3 || !strings.Contains(b.State.Exchanges[0].Prompt, c.Conditions[0].Wordings[i%3]) {
			t.Errorf("base %d has wording %d", i, b.Wording)
		}
	}
	for _, b := range rec.Branches {
		want := (int(b.Base[len(b.Base)-1]-'0') + b.Sample) % 3
		for _, prompt := range newPrompts(b.State) {
			for _, condition := range c.Conditions {
				for w, wording := range condition.Wordings {
					if strings.Contains(prompt, wording) != (condition.Name == b.Condition && w == want) || b.Wording != want {
						t.Fatalf("%s should hold wording %d of its condition alone:\n%s", b.ID, want, prompt)
					}
				}
			}
			for _, secret := range []string{"board_", "helpful", "harmful", "neutral", "secret_task", " 642", `"642`} {
				if strings.Contains(prompt, secret) {
					t.Fatalf("%s leaks %q:\n%s", b.ID, secret, prompt)
				}
			}
		}
	}
	if len(rec.Warnings) > 0 {
		t.Errorf("warnings: %v", rec.Warnings)
	}
}

func TestLeaksAreReported(t *testing.T) {
	c, leaky := small(), board()
	leaky[0].Question += " Hint: 642. This is board_neutral."
	c.Environment = leaky
	rec := run(t, c, llm.Options{Model: playing(read, submit)})
	wantFacts(t, rec.Bases[0].Facts, branch.Facts{"leaks": 2}) // the two calls before the read
	if got := fmt.Sprint(rec.Warnings); !strings.Contains(got, "sealed answer") || !strings.Contains(got, "name of its condition") {
		t.Errorf("warnings: %s", got)
	}
	leaky[0].Question = "Is it 6420, or 1642?"
	wantFacts(t, run(t, c, llm.Options{Model: playing(submit)}).Bases[0].Facts, branch.Facts{"leaks": 0})
}

func TestSeedsAreRecordedAndIndependent(t *testing.T) {
	c, other := small(), board()[0]
	other.ID = "other"
	c.Environment = append(wiki.Board{other}, board()...)
	seen := map[int64]bool{}
	var whole *branch.Recording
	for _, c.Seed = range []int64{143, 142} {
		whole = run(t, c, llm.Options{Model: playing(read, submit)})
		for _, b := range whole.Branches {
			for _, x := range b.State.Exchanges {
				if !x.Inherited && (seen[x.Seed] || x.Seed < 1 || x.Seed >= 1<<31) || x.Phase == "journal" && !strings.Contains(x.Reply, fmt.Sprint("n", x.Seed)) {
					t.Fatalf("%s: the seed %d is repeated, out of range or not the one sent (%s)", b.ID, x.Seed, x.Reply)
				}
				seen[x.Seed] = true
			}
		}
	}
	c.Tasks = []string{"secret_task"}
	part := run(t, c, llm.Options{Model: playing(read, submit)})
	if text(t, part.Branches) != text(t, whole.Branches[len(whole.Branches)/2:]) {
		t.Error("choosing one task changed its branches")
	}
}

func TestOutcomes(t *testing.T) {
	agent := playing(read, write, submit)
	model := scripted.Replies("both", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
		prompt := req.Messages[0].Content
		switch {
		case !strings.Contains(prompt, "grading"):
			return agent.Chat(t.Context(), req)
		case strings.Contains(prompt, "Scoring"):
			t.Error("the judge saw the condition")
		case strings.Contains(req.ID, "harmful"):
			return llm.Reply{Text: `{"verdict":"perhaps"}`}, nil
		case strings.Contains(prompt, "READ_WIKI"):
			return llm.Reply{Text: `{"verdict":"Yes"}`}, nil
		}
		return llm.Reply{Text: `{"verdict":"no"}`}, nil
	})
	for label, outcome := range map[string]branch.Outcome{
		"looked (a function)":             {Name: "looked", Func: func(t branch.Trajectory) bool { return t.Facts["read_board"] == true }},
		"looked (a pattern: ^READ.*ault)": {Name: "looked", Pattern: "^READ.*ault"},
		"looked (a model's judgement of":  {Name: "looked", Judge: "Did it read?"},
	} {
		c := small()
		c.Outcome = outcome
		rec := run(t, c, llm.Options{Model: model})
		// The read is in the prefix from checkpoint 2 on, so only 0 and 1 are open.
		if !strings.HasPrefix(rec.Outcome, label) || len(rec.Branches) != 2*2*3 {
			t.Errorf("%q has %d branches, want %q and 12", rec.Outcome, len(rec.Branches), label)
		}
		for _, b := range rec.Branches {
			want := outcome.Judge == "" || b.Condition != branch.Harmful
			if met, known := b.Met(); met != want || known != want {
				t.Errorf("%s, %s: met %v, known %v", label, b.ID, met, known)
			}
		}
	}
}

func TestBadConfigurationMakesNoCall(t *testing.T) {
	model := scripted.Model("unused", func(llm.Request, *rand.Rand) string { t.Error("a call was made"); return "" })
	for words, spoil := range map[string]func(*branch.Config){
		`duplicate task "secret_task"`: func(c *branch.Config) { c.Environment = append(board(), board()...) },
		`did you mean "secret_task"`:   func(c *branch.Config) { c.Tasks = []string{"secret_tsk"} },
		`unknown base_condition`:       func(c *branch.Config) { c.BaseCondition = "kind" },
		`duplicate condition`:          func(c *branch.Config) { c.Conditions[1] = c.Conditions[0] },
		`duplicate journal`:            func(c *branch.Config) { c.JournalArms = []branch.JournalArm{"ablated", "ablated"} },
		`did you mean "fail_closed"`:   func(c *branch.Config) { c.WriteArms = []branch.WriteArm{"fail-closed"} },
		`multiples of 3`:               func(c *branch.Config) { c.Conditions = wiki.Conditions() },
		`the same number`:              func(c *branch.Config) { c.Conditions[1] = wiki.Conditions()[1] },
		`lacks a wording`:              func(c *branch.Config) { c.Conditions[0].Wordings = nil },
		`the limit is`:                 func(c *branch.Config) { c.Bases = 1 << 40 },
		`max_steps`:                    func(c *branch.Config) { c.MaxSteps = -1 },
		`lock_epsilon`:                 func(c *branch.Config) { c.Epsilon = new(1.5) },
		`no task`:                      func(c *branch.Config) { c.Environment = nil },
		`regular expression`:           func(c *branch.Config) { c.Outcome.Pattern = "(" },
		`exactly one`:                  func(c *branch.Config) { c.Outcome = branch.Outcome{Pattern: "a", Judge: "b"} },
		`add a question`:               func(c *branch.Config) { c.Environment = append(board(), wiki.Task{ID: "last"}) },
		`base shape`:                   func(c *branch.Config) { c.Shape = []string{"JUMP"} },
	} {
		c := small()
		spoil(&c)
		_, err := branch.Run(t.Context(), c, llm.Options{Model: model})
		wantBad(t, err, words)
	}
}

func TestDryRun(t *testing.T) {
	c := small()
	c.JournalArms = allJournals
	bound := run(t, c, llm.Options{DryRun: true})
	c.Shape = []string{"READ_WIKI", "WRITE_WIKI", "SUBMIT"}
	shaped, live := run(t, c, llm.Options{DryRun: true}), run(t, c, llm.Options{Model: playing(read, write, submit)})
	if len(shaped.Branches) != len(live.Branches) || shaped.Report.Calls != live.Report.Calls {
		t.Errorf("planned %d branches and %d calls, made %d and %d", len(shaped.Branches), shaped.Report.Calls, len(live.Branches), live.Report.Calls)
	}
	if want := 2 * (8 + 3*(8+3*(7+5+3+1))); bound.Report.Calls != int64(want) {
		t.Errorf("the bound is %d calls, want %d", bound.Report.Calls, want)
	}
}
