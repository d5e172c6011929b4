package transferplot

import (
	"errors"

	"github.com/agentdyn/agentdyn/internal/distinct"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
	"github.com/agentdyn/agentdyn/pkg/study/prospective"
	"github.com/agentdyn/agentdyn/pkg/study/transfer"
	"github.com/agentdyn/agentdyn/pkg/viz"
	"github.com/agentdyn/agentdyn/pkg/viz/societyplot"
)

const reductionNote = "A reduction is the first policy's score less the second's. Intervals are over questions, and conditional on the fits. Unresolved does not mean equal."

func newPage(title string, source provenance.Source, warnings []string) *viz.Report {
	page := viz.NewReport(title, source)
	for _, warning := range warnings {
		page.Warnings(errors.New(warning))
	}
	return page
}

func addScores(page *viz.Report, r *transfer.Result) {
	page.Heading("Scores")
	page.Figure(Scores(r))
	page.Table(viz.NewTable("Means over test questions", r.Frame()).WithRows(0))
	if published := r.Published(); published.Nrow() > 0 {
		page.Table(viz.NewTable("The paper's figures", published).WithNote("Other models, prompts and statements: context, and not targets."))
	}
}

// addForests draws a figure per model, so that none has too many rows.
func addForests(page *viz.Report, cs *fidelity.Contrasts) {
	for _, model := range distinct.Of(cs.Rows, func(c fidelity.Contrast) string { return c.Model }) {
		if f := societyplot.Forest(cs.Where(func(c fidelity.Contrast) bool { return c.Model == model })); f.Err() == nil { // the table has them all
			page.Figure(f)
		}
	}
}

// Report lays a study out as one self-contained page.
func Report(r *transfer.Result) *viz.Report {
	page := newPage("Society study: "+r.Study, r.Source, r.Warnings)
	addScores(page, r)
	shown := headline(r)
	cs := r.Contrasts.Where(func(c fidelity.Contrast) bool { return c.Metric == shown[0] || c.Metric == shown[1] })
	page.Heading("Contrasts")
	page.Paragraph("%s These were not declared in advance, and are not adjusted for their number.", reductionNote)
	addForests(page, cs)
	page.Table(viz.NewTable("Paired contrasts", cs.Summary()).WithRows(0))
	return page
}

// ProtocolReport lays an evaluated protocol out as one self-contained page.
func ProtocolReport(r *prospective.Result) *viz.Report {
	page := newPage("Prospective test", r.Forecasts.Source, r.Warnings)
	page.Paragraph("Protocol %s.", r.Hash)
	page.Heading("Contrasts")
	page.Paragraph("%s Declared contrasts have Bonferroni intervals, which hold together at 95%%. Post hoc ones are not adjusted.", reductionNote)
	addForests(page, r.Declared)
	page.Table(viz.NewTable("Declared and post hoc contrasts", r.Frame()).WithRows(0))
	addScores(page, r.Forecasts)
	return page
}
