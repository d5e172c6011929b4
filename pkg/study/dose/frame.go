package dose

import (
	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// cell is a named string, int or float64.
type cell struct {
	name  string
	value any
}

type row []cell

func from(s provenance.Source) cell { return cell{provenance.Column, s.String()} }

// frame makes typed columns from the row of each item. The zero item gives
// their names and types, so that an empty table still has them. Rows carry
// their own provenance, since a comparison mixes sources.
func frame[T any](items []T, describe func(T) row) dataframe.DataFrame {
	rows := make([]row, len(items))
	for i, item := range items {
		rows[i] = describe(item)
	}
	var zero T
	var columns []series.Series
	for j, first := range describe(zero) {
		switch first.value.(type) {
		case int:
			columns = append(columns, table.Ints(first.name, column[int](rows, j)))
		case float64:
			columns = append(columns, table.Floats(first.name, column[float64](rows, j)))
		default:
			columns = append(columns, table.Strings(first.name, column[string](rows, j)))
		}
	}
	return dataframe.New(columns...)
}

func column[T any](rows []row, j int) []T {
	values := make([]T, len(rows))
	for i, r := range rows {
		values[i], _ = r[j].value.(T)
	}
	return values
}
