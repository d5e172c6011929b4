package viz

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

const (
	defaultRows = 40
	maxColumns  = 40
)

// Table is a frame with a title and a provenance. It is shown rounded and cut
// to length, and saved whole at full precision.
type Table struct {
	title, note string
	frame       dataframe.DataFrame
	source      *provenance.Source // if nil, the frame's own column speaks
	rows        int
}

// NewTable wraps a frame. Its [provenance.Column], if it has one, becomes the
// line under the table.
func NewTable(title string, frame dataframe.DataFrame) Table {
	return Table{title: title, frame: frame, rows: defaultRows}
}

// WithSource states where the data came from, and adds the source's notice.
// Rows that name their own provenance keep it.
func (t Table) WithSource(source provenance.Source) Table {
	t.source = &source
	return t
}

// WithNote adds a line under the table, such as what its intervals are.
func (t Table) WithNote(note string) Table {
	t.note = note
	return t
}

// WithRows shows up to n rows instead of 40, or all of them if n is not positive.
func (t Table) WithRows(n int) Table {
	t.rows = n
	return t
}

// Err reports a failure of the frame, which gota would otherwise show as no rows.
func (t Table) Err() error {
	switch {
	case t.frame.Err != nil && t.title != "":
		return fmt.Errorf("table %q: %w", t.title, t.frame.Err)
	case t.frame.Err != nil:
		return fmt.Errorf("table: %w", t.frame.Err)
	case t.frame.Ncol() == 0:
		return errors.New("the table has no columns")
	}
	return nil
}

// origins lists the distinct provenances of the rows.
func (t Table) origins() []string {
	var labels []string
	if c := slices.Index(t.frame.Names(), provenance.Column); c >= 0 {
		seen := map[string]bool{}
		for r := range t.frame.Nrow() {
			if label := t.frame.Elem(r, c).String(); !seen[label] {
				seen[label], labels = true, append(labels, label)
			}
		}
	}
	switch {
	case labels != nil:
		return labels
	case t.source != nil:
		return []string{t.source.String()}
	}
	return []string{provenance.Source{}.String()}
}

// view is the part of a table that is shown, as text.
type view struct {
	columns []column
	rows    int
	notice  string
	footer  []string
}

type column struct {
	name    string
	numeric bool
	cells   []string
}

// view formats at most the given rows and columns; 0 means all.
func (t Table) view(rows, columns int, format func([]series.Element) []string) view {
	v, origins := view{rows: t.frame.Nrow()}, t.origins()
	if rows > 0 && rows < v.rows {
		v.footer = append(v.footer, fmt.Sprintf("First %d of %d rows.", rows, v.rows))
		v.rows = rows
	}
	types := t.frame.Types()
	for c, name := range t.frame.Names() {
		if name == provenance.Column && len(origins) == 1 && len(types) > 1 {
			continue
		}
		elements := make([]series.Element, v.rows)
		for r := range elements {
			elements[r] = t.frame.Elem(r, c)
		}
		v.columns = append(v.columns, column{name, types[c] == series.Float || types[c] == series.Int, format(elements)})
	}
	if columns > 0 && columns < len(v.columns) {
		v.footer = append(v.footer, fmt.Sprintf("First %d of %d columns.", columns, len(v.columns)))
		v.columns = v.columns[:columns]
	}
	if v.rows == 0 {
		v.footer = append(v.footer, "No rows.")
	}
	if t.note != "" {
		v.footer = append(v.footer, t.note)
	}
	if len(origins) > 5 {
		origins = append(origins[:5], fmt.Sprintf("and %d more", len(origins)-5))
	}
	v.footer = append(v.footer, "Source: "+strings.Join(origins, "; "))
	if t.source != nil {
		v.notice = t.source.Notice
	}
	return v
}
