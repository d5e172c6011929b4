package chart

import (
	"fmt"
	"math"
	"slices"
)

// Axis describes one direction of a panel.
type Axis struct {
	Label      string    // words and units
	Min, Max   float64   // if they are equal, the range follows the data
	Log        bool      // zero is drawn apart, past a break; negative values are left out
	Integer    bool      // ticks at whole numbers only
	Percent    bool      // 0.25 is labelled 25%
	Hidden     bool      // no line, ticks or grid
	Ticks      []float64 // default: round numbers
	Categories []string  // names of the positions 0, 1, 2…, which run downwards on Y
}

// scale is an axis with the extent of its data and its place on the page.
type scale struct {
	Axis
	lo, hi   float64 // of the data, as logarithms on a log axis
	zero     bool    // a log axis holds a zero
	flush    bool    // a raster fills the axis, so there is no padding
	vertical bool
	from, to float64 // page coordinates of the low and high ends
}

const (
	zeroSlot = 36.0 // room for zero and the break on a log axis
	padding  = 8.0  // keeps markers at the ends of the range whole
)

func newScale(a Axis, vertical bool) (*scale, error) {
	if !finite(a.Min) || !finite(a.Max) || a.Min > a.Max {
		return nil, fmt.Errorf("axis %q: the range %g to %g must be finite and rise", a.Label, a.Min, a.Max)
	}
	if a.Log && a.Min < 0 {
		return nil, fmt.Errorf("axis %q: a log axis cannot start at %g", a.Label, a.Min)
	}
	a.Categories = slices.Clone(a.Categories)
	return &scale{Axis: a, lo: math.Inf(1), hi: math.Inf(-1), vertical: vertical}, nil
}

// huge is where numbers count as infinite, so that ranges cannot overflow.
const huge = 1e150

func finite(v float64) bool { return math.Abs(v) <= huge }

// holds reports whether v has a position on the axis.
func (s *scale) holds(v float64) bool { return finite(v) && (!s.Log || v >= 0) }

// apart reports whether v lies in the zero slot.
func (s *scale) apart(v float64) bool { return s.Log && v == 0 }

func (s *scale) include(values ...float64) {
	for _, v := range values {
		if s.apart(v) {
			s.zero = true
		} else if s.holds(v) {
			s.lo, s.hi = min(s.lo, s.warp(v)), max(s.hi, s.warp(v))
		}
	}
}

func (s *scale) warp(v float64) float64 {
	if s.Log {
		return math.Log10(v)
	}
	return v
}

// category gives the position of name, adding it if it is new.
func (s *scale) category(name string) float64 {
	if i := slices.Index(s.Categories, name); i >= 0 {
		return float64(i)
	}
	s.Categories = append(s.Categories, name)
	return float64(len(s.Categories) - 1)
}

func (s *scale) categorical() bool { return len(s.Categories) > 0 }

// settle fixes the range once every mark is measured.
func (s *scale) settle() {
	switch {
	case s.categorical():
		s.lo, s.hi, s.flush, s.Log = -0.5, float64(len(s.Categories))-0.5, true, false
	case s.Min < s.Max && s.apart(s.Min):
		s.zero, s.hi = true, s.warp(s.Max)
		if s.lo >= s.hi {
			s.lo = s.hi - 1
		}
	case s.Min < s.Max:
		s.lo, s.hi = s.warp(s.Min), s.warp(s.Max)
	case s.lo > s.hi:
		s.lo, s.hi = 0, 1
	case s.hi-s.lo <= max(1e-12*math.Abs(s.hi), 1/huge):
		half := max(0.5, math.Abs(s.hi)/10)
		s.lo, s.hi = s.lo-half, s.hi+half
	}
}

// ends gives the page coordinates of lo and hi.
func (s *scale) ends() (from, to float64) {
	if s.categorical() && s.vertical {
		return s.to, s.from
	}
	sign := math.Copysign(1, s.to-s.from)
	from, to = s.from, s.to
	if !s.flush {
		from, to = from+sign*padding, to-sign*padding
	}
	if s.zero {
		from += sign * zeroSlot
	}
	return from, to
}

// at gives the page coordinate of v. Values far off the page are pulled in.
func (s *scale) at(v float64) float64 {
	if s.apart(v) && s.zero {
		return s.from + math.Copysign(padding+4, s.to-s.from)
	}
	if s.Log {
		v = max(v, 0)
	}
	from, to := s.ends()
	share := (s.warp(v) - s.lo) / (s.hi - s.lo)
	return from + (to-from)*min(max(share, -1e6), 1e6)
}

// clamp moves a page coordinate onto the axis, and reports whether it had to.
func (s *scale) clamp(c float64) (float64, bool) {
	inside := min(max(c, min(s.from, s.to)), max(s.from, s.to))
	return inside, math.Abs(inside-c) > 0.01
}

func (s *scale) length() float64 { return math.Abs(s.to - s.from) }

// stretch widens the range about its middle to the given units per pixel.
func (s *scale) stretch(perPixel float64) {
	from, to := s.ends()
	middle, half := (s.lo+s.hi)/2, perPixel*math.Abs(to-from)/2
	s.lo, s.hi = middle-half, middle+half
}

func (s *scale) perPixel() float64 {
	from, to := s.ends()
	return (s.hi - s.lo) / math.Abs(to-from)
}
