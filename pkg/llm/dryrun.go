package llm

import (
	"strings"

	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

const bytesPerToken = 4

func estimateTokens(bytes int) int64 { return int64((bytes + bytesPerToken - 1) / bytesPerToken) }

// size is the number of bytes that the model reads.
func (req *Request) size() int {
	n := len(req.Schema)
	for _, m := range req.Messages {
		n += len(m.Role) + len(m.Name) + len(m.Content)
		for _, c := range m.ToolCalls {
			n += len(c.ID) + len(c.Name) + len(c.Arguments)
		}
	}
	for _, t := range req.Tools {
		n += len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	return n
}

// placeholder stands in for a reply in a dry run. The default has the length of
// max_tokens and differs between calls, since equal texts are embedded only once.
func placeholder(c *Call, req *Request) Reply {
	text := c.Placeholder
	if text == "" {
		rng := seed.Rand(int64(req.Seed))
		var b strings.Builder
		for range req.Sampling.MaxTokens {
			letters := rng.Uint32()
			b.Write([]byte{' ', 'a' + byte(letters)%26, 'a' + byte(letters>>8)%26, 'a' + byte(letters>>16)%26})
		}
		text = b.String()
	}
	usage := Usage{Input: estimateTokens(req.size()), Output: int64(req.Sampling.MaxTokens), Estimated: true}
	return Reply{Outcome: OK, Text: text, Usage: usage}
}

func (r *Runner) estimate() Report {
	report := newReport(r.manifest, r.ledger.fresh)
	report.DryRun, report.Complete, report.Reused, report.Outcomes = true, false, r.reused.Load(), nil
	report.Source = provenance.Source{Kind: provenance.Synthetic, Detail: "placeholders of a dry run"}
	if err := r.ledger.exceeds(claim{}); err != nil {
		report.Warnings = append(report.Warnings, "the run may stop early: "+err.Error())
	}
	return report
}
