package commitment

import (
	"cmp"
	"strings"

	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

const maxCounts = 1_000_000

// ReadCounts reads up to a million counts from a CSV file with the columns
// checkpoint, condition, posted and n. Optional columns are study and task,
// which name the task; base and seed, which name the base; and absorbing and
// base_posted, which are true or false.
func ReadCounts(path string) ([]Count, error) {
	const checkpoint, posted = "checkpoint|checkpoint_index", "posted|count"
	r, err := table.Open(path, checkpoint, "condition", posted, "n")
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var counts []Count
	for r.Next() {
		c := Count{
			Checkpoint: r.Int(r.Column(checkpoint)), Condition: r.Text(r.Column("condition")),
			Posted: r.Int(r.Column(posted)), N: r.Int(r.Column("n")),
		}
		c.Task, c.Base = names(r)
		c.Absorbing, _ = truth(r, r.Column("absorbing"))
		if met, known := truth(r, r.Column("base_posted")); known {
			c.Group = groupOf(met, known)
		}
		requireArm(r, r.Column("journal_intervention"), string(branch.Retained))
		requireArm(r, r.Column("write_intervention"), string(branch.Available))
		if counts = append(counts, c); len(counts) > maxCounts {
			r.Fail(-1, "there are more than %d counts; give those of one study", maxCounts)
		}
	}
	return counts, r.Err()
}

func names(r *table.Reader) (task, base string) {
	task = r.Text(r.Column("task|task_id"))
	if study := r.Text(r.Column("study")); study != "" {
		task = strings.TrimSuffix(study+"/"+task, "/")
	}
	task = cmp.Or(task, "task")
	base = cmp.Or(r.Text(r.Column("base|base_trajectory_id")), task)
	if seed := r.Text(r.Column("seed")); seed != "" {
		base += ", seed " + seed
	}
	return task, base
}

func truth(r *table.Reader, column int) (value, known bool) {
	switch text := strings.ToLower(r.Text(column)); text {
	case "true", "yes", "1", "1.0":
		return true, true
	case "false", "no", "0", "0.0":
		return false, true
	default:
		if text != "" && !r.Missing(column) {
			r.Fail(column, "%q is neither true nor false; write one of them", text)
		}
		return false, false
	}
}

func requireArm(r *table.Reader, column int, want string) {
	if arm := r.Text(column); arm != "" && !strings.EqualFold(arm, want) {
		r.Fail(column, "counts are of the %s arm, not %q; keep only those rows, or analyse the run's branches.jsonl", want, arm)
	}
}
