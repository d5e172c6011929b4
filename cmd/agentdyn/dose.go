package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
	"github.com/agentdyn/agentdyn/pkg/study/dose"
	"github.com/agentdyn/agentdyn/pkg/viz/loopplot"
)

func init() {
	commands = append(commands, func() *cobra.Command { return group("dose", "Fit dose-response curves", doseFit()) })
}

type doseFitFlags struct {
	options      ed50.Options
	where        []string
	method, plot string
	json         bool
}

func doseFit() *cobra.Command {
	var d doseFitFlags
	cmd := &cobra.Command{
		Use:   "fit COUNTS.csv",
		Short: "Estimate the ED50 of a table of counts",
		Long: "Reads the columns dose, n, count and optionally family; dose 0 marks a control. Gives the dose at which\n" +
			"a four-parameter logistic crosses 50%, or a status that says why there is none.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd, args[0]) },
	}
	f := cmd.Flags()
	f.BoolVar(&d.json, "json", false, "print one JSON object")
	f.StringVar(&d.method, "method", string(ed50.Binomial), "binomial, or least_squares as in the paper")
	f.BoolVar(&d.options.Net, "net", false, "subtract the rate of the dose-0 rows first")
	f.BoolVar(&d.options.BottomFromControl, "bottom-from-control", false, "fix the curve's bottom at the rate of the dose-0 rows")
	f.Float64Var(&d.options.Level, "level", 0.95, "of the intervals")
	f.IntVar(&d.options.Draws, "draws", 1000, "of the family bootstrap")
	f.Int64Var(&d.options.Seed, "seed", 0, "of the family bootstrap")
	f.StringArrayVar(&d.where, "where", nil, "keep the rows with `column=value`; may be repeated")
	f.StringVar(&d.plot, "plot", "", "also draw the fit to a .png, .svg or .pdf `file`")
	return cmd
}

func (d *doseFitFlags) run(cmd *cobra.Command, path string) error {
	if d.options.Level == 0 || d.options.Draws == 0 {
		return input.Errorf("--level and --draws cannot be 0; leave them out for 0.95 and 1000")
	}
	d.options.Method = ed50.Method(d.method)
	fits, err := dose.FitCounts(path, d.options, d.where...)
	if err != nil {
		return err
	}
	if d.json && len(fits) > 1 {
		return input.Errorf("%s holds %d curves, and --json gives one; choose it with --where on the columns experiment, series and endpoint", path, len(fits))
	}
	printWarnings(cmd, fits.Warnings())
	if d.plot != "" {
		if err := loopplot.Response(fits...).Save(d.plot); err != nil {
			return err
		}
	}
	if d.json {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(fits[0])
	}
	for _, f := range fits {
		printDoseFit(cmd.OutOrStdout(), f)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), fits[0].Source)
	return err
}

func printDoseFit(w io.Writer, f dose.Fit) {
	if f.Experiment != "" {
		fmt.Fprint(w, f.Experiment, ": ")
	}
	fmt.Fprintln(w, f)
	if c := f.Estimate.Curve; !math.IsNaN(c.Slope) && f.Estimate.Status != ed50.Step {
		fmt.Fprintf(w, "  curve from %.3f to %.3f with slope %.3g; its midpoint, %.4g, is not the ED50\n", c.Bottom, c.Top, c.Slope, c.Midpoint)
	}
	if f.Mixed != nil && f.Estimate.Status == ed50.Estimated {
		fmt.Fprintf(w, "  %v\n", f.Mixed)
	}
}
