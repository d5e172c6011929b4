package viz

import (
	"strings"

	"github.com/agentdyn/agentdyn/internal/markup"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Text is one column of [Texts].
type Text struct{ Heading, Body string }

// Texts sets passages side by side, whole and with their line breaks: two
// transcripts from a fork, say.
type Texts struct {
	Title   string
	Source  provenance.Source
	Columns []Text
}

// HTML gives a fragment that takes its colours from the page around it.
func (t Texts) HTML() string {
	var heads, bodies strings.Builder
	for _, c := range t.Columns {
		heads.WriteString(`<th style="text-align:left">` + markup.HTML(c.Heading) + "</th>")
		bodies.WriteString(`<td style="text-align:left;vertical-align:top;white-space:pre-wrap;overflow-wrap:anywhere">` +
			strings.ReplaceAll(markup.HTML(c.Body), "\n", "<br>") + "</td>")
	}
	return heading(t.Title, t.Source.Notice) + `<table style="width:100%;table-layout:fixed;margin:4px 0"><thead><tr>` +
		heads.String() + "</tr></thead><tbody><tr>" + bodies.String() + "</tr></tbody></table>\n" +
		markup.Small("Source: "+t.Source.String())
}

// String gives the passages one after another.
func (t Texts) String() string {
	lines := nonEmpty(t.Title, t.Source.Notice)
	for _, c := range t.Columns {
		lines = append(lines, "── "+oneLine(c.Heading)+" ──")
		for line := range strings.SplitSeq(c.Body, "\n") {
			lines = append(lines, oneLine(line))
		}
	}
	return strings.Join(append(lines, "Source: "+t.Source.String()), "\n")
}
