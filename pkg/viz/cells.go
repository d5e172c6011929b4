package viz

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-gota/gota/series"
)

const (
	missing     = "–"
	digits      = 4   // significant, in a column's largest number
	maxDecimals = 6   // smaller numbers take an exponent
	maxCell     = 400 // characters
)

// rounded formats a column for reading. Its numbers share their decimals, so
// they line up, but none is left with under two significant digits.
func rounded(elements []series.Element) []string {
	decimals := sharedDecimals(elements)
	cells := make([]string, len(elements))
	for i, e := range elements {
		switch {
		case isMissing(e):
			cells[i] = missing
		case e.Type() == series.Float:
			cells[i] = roundedFloat(e.Float(), decimals)
		default:
			cells[i] = shorten(e.String())
		}
	}
	return cells
}

// isMissing spares the text "NaN", which gota marks as missing.
func isMissing(e series.Element) bool { return e.IsNA() && e.Type() != series.String }

// sharedDecimals gives the largest number its digits, or fewer if every number is exact with fewer.
func sharedDecimals(elements []series.Element) int {
	largest, exact := 0.0, 0
	for _, e := range elements {
		if v := math.Abs(e.Float()); e.Type() == series.Float && v > 0 && v < 1e15 {
			largest, exact = max(largest, v), max(exact, decimalsOf(v))
		}
	}
	if largest == 0 {
		return 0
	}
	return min(exact, max(0, decimalsFor(largest, digits)), maxDecimals)
}

func decimalsOf(v float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
	return len(fraction)
}

func decimalsFor(size float64, significant int) int {
	return significant - 1 - int(math.Floor(math.Log10(size)))
}

func roundedFloat(v float64, decimals int) string {
	size := math.Abs(v)
	switch {
	case math.IsInf(v, 0):
		return strings.Replace(strings.TrimPrefix(fmt.Sprint(v), "+"), "Inf", "∞", 1)
	case size == 0:
		return strconv.FormatFloat(0, 'f', decimals, 64)
	case size >= 1e15 || decimalsFor(size, 2) > maxDecimals:
		return strconv.FormatFloat(v, 'e', 2, 64)
	}
	return strconv.FormatFloat(v, 'f', max(decimals, min(decimalsFor(size, 2), decimalsOf(size))), 64)
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxCell {
		return fmt.Sprintf("%s… (%d characters)", string(runes[:maxCell]), len(runes))
	}
	return text
}

// exact formats a column so that every number reads back unchanged.
func exact(elements []series.Element) []string {
	cells := make([]string, len(elements))
	for i, e := range elements {
		switch {
		case isMissing(e):
		case e.Type() == series.Float:
			cells[i] = strconv.FormatFloat(e.Float(), 'g', -1, 64)
		default:
			cells[i] = e.String()
		}
	}
	return cells
}
