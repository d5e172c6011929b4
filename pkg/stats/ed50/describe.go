package ed50

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// String gives the finding in one line, without the warnings.
func (e Estimate) String() string {
	dosed := slices.DeleteFunc(slices.Clone(e.Rates), func(r Rate) bool { return r.Dose == 0 })
	if len(dosed) == 0 {
		return "no estimate"
	}
	first, last := dosed[0].Dose, dosed[len(dosed)-1].Dose
	floor := e.Target - 0.5
	switch e.Status {
	case Estimated:
		return fmt.Sprintf("ED50 %s (%g%% interval %s to %s)", short(e.Crossing), 100*e.Level, limit(e.Lo, first, last), limit(e.Hi, first, last))
	case Step:
		return fmt.Sprintf("step: the rate jumps past 50%% between two doses, so test more there (%g%% interval %s to %s)", 100*e.Level, limit(e.Lo, first, last), limit(e.Hi, first, last))
	case NotReached:
		text := fmt.Sprintf("not reached: the fitted rate is %.0f%% at the highest dose, %s", 100*(e.Curve.At(last)-floor), short(last))
		if e.Lo <= last {
			text += ", though a crossing inside the tested doses is not ruled out"
		}
		return text
	case AlreadyAbove:
		text := fmt.Sprintf("already above: the fitted rate is %.0f%% at the lowest dose, %s", 100*(e.Curve.At(first)-floor), short(first))
		if e.Hi >= first {
			text += ", though a crossing inside the tested doses is not ruled out"
		}
		return text
	case TooFewDoses:
		return fmt.Sprintf("too few doses: a curve needs %d, got %d; %s", minDoses, len(dosed), observed(dosed, floor))
	case Flat:
		return fmt.Sprintf("flat: no change with dose is detected at the 1%% level (p = %.2g for a rise); %s", e.RiseP, observed(dosed, floor))
	case Falling:
		return "falling: the rate goes down with dose; " + observed(dosed, floor)
	default:
		return "not monotone: the rate rises and falls, so no one dose describes it; " + observed(dosed, floor)
	}
}

func observed(rates []Rate, floor float64) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, r := range rates {
		low, high = min(low, r.Value()-floor), max(high, r.Value()-floor)
	}
	percent := func(rate float64) int { return int(math.Round(100 * rate)) }
	text := fmt.Sprintf("rates run from %d%% to %d%%", percent(low), percent(high))
	if low == high {
		text = fmt.Sprintf("the rate is %d%%", percent(low))
	}
	if high < 0.5 {
		text += ", so 50% is not reached"
	} else if low > 0.5 {
		text += ", above 50% at every dose"
	}
	return text
}

// short keeps four significant digits, with no exponent for everyday sizes.
func short(v float64) string {
	if v >= 1000 && v < 1e12 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

func limit(v, first, last float64) string {
	switch {
	case v == 0:
		return "below " + short(first)
	case math.IsInf(v, 1):
		return "above " + short(last)
	}
	return short(v)
}

// finite gives nil, which is JSON's null, for NaN and ±Inf.
func finite(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

// bound gives nil for a censored limit.
func bound(v float64) any {
	if v == 0 {
		return nil
	}
	return finite(v)
}

// MarshalJSON writes version 1 of the estimate. A number that does not exist,
// or lies beyond the tested doses, is null.
func (e Estimate) MarshalJSON() ([]byte, error) {
	type object = map[string]any
	rates := []object{}
	for _, r := range e.Rates {
		rates = append(rates, object{"dose": r.Dose, "n": r.N, "count": r.Events, "rate": r.Value(), "wilson_lo": r.Wilson.Lo, "wilson_hi": r.Wilson.Hi})
	}
	out := object{
		"version": 1, "status": e.Status, "summary": e.String(), "method": e.Method, "level": e.Level,
		"crossing": finite(e.Crossing), "lo": nil, "hi": nil, "localised": e.Localised, "target": e.Target,
		"midpoint": finite(e.Curve.Midpoint), "bottom": finite(e.Curve.Bottom), "top": finite(e.Curve.Top), "slope": finite(e.Curve.Slope),
		"loss": finite(e.Loss), "rise_p": e.RiseP, "families": e.Families, "rates": rates,
		"bootstrap": nil, "warnings": append([]string{}, e.Warnings...),
	}
	if e.Status == Estimated || e.Status == Step {
		out["lo"], out["hi"] = bound(e.Lo), bound(e.Hi)
	}
	if e.Status == Step { // any steep curve between the two doses fits as well
		out["midpoint"], out["slope"] = nil, nil
	}
	if b := e.Bootstrap; b != nil {
		out["bootstrap"] = object{
			"draws": b.Draws, "crossing_lo": bound(b.Crossing.Lo), "crossing_hi": bound(b.Crossing.Hi),
			"midpoint_median": finite(b.MedianMidpoint), "midpoint_lo": finite(b.Midpoint.Lo), "midpoint_hi": finite(b.Midpoint.Hi),
			"never_crossed": b.NeverCrossed, "already_above": b.AlreadyAbove, "bound_hits": b.BoundHits, "unconverged": b.Unconverged,
		}
	}
	return json.Marshal(out)
}

// MarshalJSON writes the fit, with null for a number that does not exist or lies beyond the tested doses.
func (m *MixedFit) MarshalJSON() ([]byte, error) {
	out := map[string]any{
		"status": m.Status, "crossing": finite(m.Crossing), "lo": nil, "hi": nil, "intercept": finite(m.Intercept),
		"slope": finite(m.Slope), "family_sd": finite(m.FamilySD), "item_sd": finite(m.ItemSD),
	}
	if m.Status == Estimated {
		out["lo"], out["hi"] = bound(m.Lo), bound(m.Hi)
	}
	return json.Marshal(out)
}
