package fidelity

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/table"
)

// String gives the ruling and its grounds in a sentence or two.
func (v *Verdict) String() string {
	c := v.Claim
	text := fmt.Sprintf("Policy %s, for %s within %g from state %d (%s setting): %s.",
		c.Policy.Name(), c.Target, c.Tolerance, c.Observe, c.Setting, strings.ReplaceAll(string(v.Ruling), "_", " "))
	if len(v.Findings) == 1 {
		f := v.Findings[0]
		return text + fmt.Sprintf(" Its error is %.3f (95%% interval %.3f to %.3f, over %d questions).", f.Error, f.Lo, f.Hi, f.Questions)
	}
	rulings := map[Ruling]int{}
	for _, f := range v.Findings {
		rulings[f.Ruling]++
	}
	if len(v.Findings) > 0 {
		text += fmt.Sprintf(" Cells fit: %d; not fit: %d; unresolved: %d.", rulings[Fit], rulings[NotFit], rulings[Unresolved])
	}
	return text
}

// Frame has a row per cell and policy. A baseline's gain_lo and gain_hi bound its
// error less the claimed policy's.
func (v *Verdict) Frame() dataframe.DataFrame {
	type row struct {
		cell, policy, ruling                       string
		score, lo, hi, gainLo, gainHi, loss, floor float64
	}
	var rows []row
	for _, f := range v.Findings {
		rows = append(rows, row{f.String(), v.Claim.Policy.Name(), string(f.Ruling), f.Error, f.Lo, f.Hi, none, none, f.LogLoss, f.NoiseFloor})
		for _, b := range f.Baselines {
			rows = append(rows, row{f.String(), b.Policy, "baseline", b.Error, none, none, b.Gain.Lo, b.Gain.Hi, b.LogLoss, f.NoiseFloor})
		}
	}
	return table.Frame(v.Source,
		table.Of("cell", rows, func(r row) string { return r.cell }),
		table.Of("policy", rows, func(r row) string { return r.policy }),
		table.Of("verdict", rows, func(r row) string { return r.ruling }),
		table.Of(string(v.Claim.Target), rows, func(r row) float64 { return r.score }),
		table.Of("lo", rows, func(r row) float64 { return r.lo }),
		table.Of("hi", rows, func(r row) float64 { return r.hi }),
		table.Of("gain_lo", rows, func(r row) float64 { return r.gainLo }),
		table.Of("gain_hi", rows, func(r row) float64 { return r.gainHi }),
		table.Of("log_loss", rows, func(r row) float64 { return r.loss }),
		table.Of("noise_floor", rows, func(r row) float64 { return r.floor }))
}

type object = map[string]any

// number is null in JSON where it is not finite.
func number(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

// MarshalJSON gives the form that docs/verdict.md describes.
func (v *Verdict) MarshalJSON() ([]byte, error) {
	cells := []object{}
	for _, f := range v.Findings {
		baselines := []object{}
		for _, b := range f.Baselines {
			baselines = append(baselines, object{"policy": b.Policy, "error": number(b.Error), "log_loss": number(b.LogLoss), "gain_lo": number(b.Gain.Lo), "gain_hi": number(b.Gain.Hi)})
		}
		cell := object{
			"model": f.Model, "mode": f.Mode, "verdict": f.Ruling, "error": number(f.Error), "lo": number(f.Lo), "hi": number(f.Hi),
			"questions": f.Questions, "questions_needed": nil, "split_min": number(f.Spread.Min()), "split_max": number(f.Spread.Max()),
			"log_loss": number(f.LogLoss), "coverage90": number(f.Coverage), "noise_floor": number(f.NoiseFloor), "baselines": baselines,
		}
		if f.Needed > 0 {
			cell["questions_needed"] = f.Needed
		}
		cells = append(cells, cell)
	}
	c := v.Claim
	return json.Marshal(object{
		"verdict": v.Ruling, "policy": c.Policy.Name(), "target": c.Target, "tolerance": c.Tolerance, "horizon": c.Horizon, "observe": c.Observe,
		"setting": c.Setting, "seed": c.Seed, "splits": c.Splits, "cells": cells,
		"next": append([]string{}, v.Next...), "warnings": append([]string{}, v.Warnings...), "provenance": v.Source,
	})
}
