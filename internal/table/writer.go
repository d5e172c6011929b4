package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Writer writes CSV. Numbers keep their full precision, and nil and NaN are
// empty cells. Text that a spreadsheet would run as a formula gets a leading
// apostrophe, which [Reader.Text] removes again.
type Writer struct {
	csv    *csv.Writer
	record []string
}

// NewWriter starts a table with its header.
func NewWriter(w io.Writer, header ...string) *Writer {
	out := &Writer{csv: csv.NewWriter(w)}
	cells := make([]any, len(header))
	for i, name := range header {
		cells[i] = name
	}
	out.Row(cells...)
	return out
}

// Row writes one row. A failure is returned by Flush.
func (w *Writer) Row(cells ...any) {
	w.record = w.record[:0]
	for _, cell := range cells {
		w.record = append(w.record, format(cell))
	}
	_ = w.csv.Write(w.record) // the csv.Writer keeps its first error
}

// Flush writes what is buffered and returns the first error of the table.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func format(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return guard(v)
	case int:
		return strconv.Itoa(v)
	case fmt.Stringer:
		return guard(v.String())
	}
	switch v := reflect.ValueOf(cell); {
	case v.CanFloat() && math.IsNaN(v.Float()):
		return ""
	case v.CanFloat():
		return strings.TrimPrefix(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), "+")
	case v.CanInt(), v.CanUint():
		return fmt.Sprint(cell)
	}
	return guard(fmt.Sprint(cell))
}

// needsGuard looks past apostrophes, so that guarding can be undone exactly.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "' ")
	if text == "" || strings.IndexByte("=+-@\t\r", text[0]) < 0 {
		return false
	}
	_, err := strconv.ParseFloat(text, 64) // a signed number is no formula
	return err != nil || strings.Trim(text, "+-.eE0123456789") != ""
}

func guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

func unguard(text string) string {
	if strings.HasPrefix(text, "'") && needsGuard(text) {
		return text[1:]
	}
	return text
}
