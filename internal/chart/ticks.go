package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

type tick struct {
	value float64
	label string
}

// ticks gives the labelled positions, as many as fit without touching.
func (s *scale) ticks() []tick {
	switch {
	case s.Hidden:
		return nil
	case s.categorical():
		ticks := make([]tick, len(s.Categories))
		for i, name := range s.Categories {
			ticks[i] = tick{float64(i), name}
		}
		return ticks
	case s.Ticks != nil:
		return s.thin(s.label(slices.Sorted(slices.Values(s.Ticks)), -1))
	case s.Log:
		return s.thin(s.label(s.logValues(), -1))
	}
	spacing := 52.0
	if s.vertical {
		spacing = 36
	}
	for n := max(3, min(9, s.length()/spacing)); ; n *= 0.8 {
		ticks := s.label(roundValues(s.lo-s.slack(), s.hi+s.slack(), n, s.Integer))
		if thinned := s.thin(ticks); len(thinned) == len(ticks) || n < 2 {
			return thinned
		}
	}
}

// slack is how far a tick may lie past the range, in the padding.
func (s *scale) slack() float64 {
	if s.flush || s.length() < 4*padding {
		return 0
	}
	return s.perPixel() * padding * 0.9
}

// roundValues gives about n multiples of 1, 2 or 5 × 10^k between lo
// and hi, at least three if it can, and the decimals that they need.
func roundValues(lo, hi, n float64, whole bool) (values []float64, decimals int) {
	rough := hi/n - lo/n
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, m := range []float64{10, 5, 2, 1, 0.5} {
		step := m * power
		if len(values) >= 3 && step < 0.8*rough || whole && step < 1 && len(values) > 0 {
			break
		}
		if whole {
			step = max(step, 1)
		}
		values, decimals = nil, max(0, -int(math.Floor(math.Log10(step)+1e-9)))
		first := math.Ceil(lo/step - 1e-9)
		for k := 0.0; (first+k)*step <= hi+step*1e-9 && k < 100; k++ {
			values = append(values, (first+k)*step)
		}
	}
	return values, decimals
}

func (s *scale) logValues() []float64 {
	var values []float64
	if s.zero {
		values = append(values, 0)
	}
	multiples := []float64{1}
	switch decade := 1 / s.perPixel(); {
	case s.hi-s.lo < 0.7:
		round, _ := roundValues(math.Pow(10, s.lo), math.Pow(10, s.hi), 4, s.Integer)
		return append(values, round...)
	case decade > 110 || s.hi-s.lo < 1.2:
		multiples = []float64{1, 2, 5}
	case decade > 70 || s.hi-s.lo < 2:
		multiples = []float64{1, 3}
	}
	for k := math.Floor(s.lo); k <= s.hi+1; k++ {
		for _, m := range multiples {
			if v := m * math.Pow(10, k); s.warp(v) >= s.lo-s.slack()-1e-9 {
				values = append(values, v)
			}
		}
	}
	return values
}

// label names those values that lie on the axis.
func (s *scale) label(values []float64, decimals int) []tick {
	var ticks []tick
	for _, v := range values {
		if _, off := s.clamp(s.at(v)); off || !s.holds(v) {
			continue
		}
		text := number(v, decimals)
		if s.Percent {
			text = number(100*v, max(decimals-2, min(decimals, 0))) + "%"
		}
		ticks = append(ticks, tick{v, text})
	}
	return ticks
}

// thin drops each tick whose label would touch the one before.
func (s *scale) thin(ticks []tick) []tick {
	var kept []tick
	for _, t := range ticks {
		if len(kept) > 0 {
			last, room := kept[len(kept)-1], tickType.Leading()
			if !s.vertical {
				room = (tickType.Width(t.label)+tickType.Width(last.label))/2 + 7
			}
			if math.Abs(s.at(t.value)-s.at(last.value)) < room {
				continue
			}
		}
		kept = append(kept, t)
	}
	return kept
}

// number writes v with a true minus sign, and with as many decimals as it needs
// if decimals is negative.
func number(v float64, decimals int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 14, 64), 64) // sheds rounding noise
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 1e7 || size < 1e-4:
		text = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'e', -1, 64))
	case size >= 1e4 && !strings.Contains(text, "."):
		for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
			text = text[:i] + "," + text[i:]
		}
	}
	return strings.ReplaceAll(text, "-", "−")
}
