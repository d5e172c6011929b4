package table

import (
	"fmt"
	"io"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Strings makes a text column. Nothing is converted: "007" stays "007".
func Strings(name string, values []string) series.Series {
	return series.New(values, series.String, name)
}

// Ints makes a column of whole numbers.
func Ints(name string, values []int) series.Series { return series.New(values, series.Int, name) }

// Floats makes a column of numbers; NaN is a missing value.
func Floats(name string, values []float64) series.Series {
	return series.New(values, series.Float, name)
}

// Bools makes a column of truth values.
func Bools(name string, values []bool) series.Series { return series.New(values, series.Bool, name) }

// Of makes a column from one field of each row.
func Of[Row any, V string | int | float64 | bool](name string, rows []Row, field func(Row) V) series.Series {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	switch v := any(values).(type) {
	case []string:
		return Strings(name, v)
	case []int:
		return Ints(name, v)
	case []float64:
		return Floats(name, v)
	default:
		return Bools(name, v.([]bool))
	}
}

// Frame joins columns of one length, which may be 0, and appends the
// provenance column. A failure is in the frame's Err.
func Frame(source provenance.Source, columns ...series.Series) dataframe.DataFrame {
	rows := 0
	if len(columns) > 0 {
		rows = columns[0].Len()
	}
	label := Strings(provenance.Column, slices.Repeat([]string{source.String()}, rows))
	return dataframe.New(append(slices.Clip(columns), label)...)
}

// WriteFrame writes a frame as CSV, as [Writer] writes its cells.
func WriteFrame(w io.Writer, frame dataframe.DataFrame) error {
	if frame.Err != nil {
		return fmt.Errorf("the table could not be built: %w", frame.Err)
	}
	out := NewWriter(w, frame.Names()...)
	cells := make([]any, frame.Ncol())
	for i := range frame.Nrow() {
		for j := range cells {
			element := frame.Elem(i, j)
			if cells[j] = element.Val(); element.IsNA() && element.Type() == series.String {
				cells[j] = "NaN" // gota marks this very text as missing
			}
		}
		out.Row(cells...)
	}
	return out.Flush()
}
