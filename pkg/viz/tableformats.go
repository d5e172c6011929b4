package viz

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/markup"
	"github.com/agentdyn/agentdyn/internal/store"
	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// HTML gives a fragment that takes its colours from the page around it.
func (t Table) HTML() string {
	if err := t.Err(); err != nil {
		return markup.Callout("Error.", err.Error())
	}
	v := t.view(t.rows, maxColumns, rounded)
	var b strings.Builder
	b.WriteString(heading(t.title, v.notice) + `<div style="overflow-x:auto"><table style="margin:4px 0;table-layout:auto">` + "\n<thead><tr>")
	for _, c := range v.columns {
		b.WriteString(c.htmlCell("th", c.name))
	}
	b.WriteString("</tr></thead><tbody>\n")
	for r := range v.rows {
		b.WriteString("<tr>")
		for _, c := range v.columns {
			b.WriteString(c.htmlCell("td", c.cells[r]))
		}
		b.WriteString("</tr>\n")
	}
	return b.String() + "</tbody></table></div>\n" + markup.Small(strings.Join(v.footer, " "))
}

// heading gives the title and banner of a table or of texts.
func heading(title, notice string) string {
	html := ""
	if title != "" {
		html = `<div style="margin-top:8px"><b>` + markup.HTML(title) + "</b></div>\n"
	}
	if notice != "" {
		html += markup.Callout("Note.", notice)
	}
	return html
}

func (c column) htmlCell(tag, text string) string {
	style := "text-align:left"
	if c.numeric {
		style = "text-align:right"
	}
	return fmt.Sprintf(`<%s style="%s">%s</%[1]s>`, tag, style, markup.HTML(text))
}

// String gives the table as aligned text.
func (t Table) String() string {
	if err := t.Err(); err != nil {
		return err.Error()
	}
	v := t.view(t.rows, maxColumns, rounded)
	lines := make([]string, v.rows+1)
	for _, c := range v.columns {
		cells, width := append([]string{c.name}, c.cells...), 0
		for r, cell := range cells {
			cells[r] = oneLine(cell)
			width = max(width, utf8.RuneCountInString(cell))
		}
		if !c.numeric {
			width = -width
		}
		for r, cell := range cells {
			lines[r] += fmt.Sprintf("%*s  ", width, cell)
		}
	}
	for r, line := range lines {
		lines[r] = strings.TrimRight(line, " ")
	}
	return strings.Join(slices.Concat(nonEmpty(t.title, v.notice), lines, v.footer), "\n")
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(s string) bool { return s == "" })
}

// Save writes every row at full precision, as .csv with a provenance column or
// as .tex, a LaTeX table that needs no package.
func (t Table) Save(path string) error {
	if err := t.Err(); err != nil {
		return err
	}
	switch extension(path) {
	case ".csv":
		return store.Write(path, t.writeCSV)
	case ".tex":
		return store.WriteBytes(path, []byte(t.latex()))
	}
	return input.Errorf("cannot save a table as %q; end the name with .csv or .tex", path)
}

func (t Table) writeCSV(w io.Writer) error {
	frame := t.frame
	if !slices.Contains(frame.Names(), provenance.Column) {
		frame = frame.Mutate(series.New(slices.Repeat(t.origins(), frame.Nrow()), series.String, provenance.Column))
	}
	return table.WriteFrame(w, frame)
}

func (t Table) latex() string {
	v := t.view(0, 0, exact)
	alignment, rows := "", make([][]string, v.rows+1)
	for _, c := range v.columns {
		alignment += map[bool]string{true: "r", false: "l"}[c.numeric]
		rows[0] = append(rows[0], markup.LaTeX(c.name))
		for r, cell := range c.cells {
			rows[r+1] = append(rows[r+1], c.latexCell(cell))
		}
	}
	var b strings.Builder
	b.WriteString("\\begin{table}\n\\centering\n")
	fmt.Fprintf(&b, "\\caption{%s}\n", markup.LaTeX(strings.Join(append(nonEmpty(sentence(t.title), sentence(v.notice)), v.footer...), " ")))
	fmt.Fprintf(&b, "\\begin{tabular}{%s}\n\\hline\n", alignment)
	for r, row := range rows {
		b.WriteString(strings.Join(row, " & ") + " \\\\\n")
		if r == 0 || r == len(rows)-1 {
			b.WriteString("\\hline\n")
		}
	}
	return b.String() + "\\end{tabular}\n\\end{table}\n"
}

func sentence(text string) string {
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

func (c column) latexCell(text string) string {
	if !c.numeric {
		return markup.LaTeX(text)
	}
	if text == "" {
		return "--"
	}
	if mantissa, exponent, ok := strings.Cut(text, "e"); ok {
		power, _ := strconv.Atoi(exponent) // strconv wrote it
		text = fmt.Sprintf(`%s \times 10^{%d}`, mantissa, power)
	}
	return "$" + strings.Replace(strings.TrimPrefix(text, "+"), "Inf", `\infty`, 1) + "$"
}
