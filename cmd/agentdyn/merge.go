package main

import (
	"github.com/spf13/cobra"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

func init() { commands = append(commands, mergeCommand) }

func mergeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "merge DIR... --out DIR",
		Short:   "Join the shards of a run into one run folder",
		Example: "  agentdyn merge runs/shard-* --out runs/all",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, shards []string) error {
			if out == "" {
				return input.Errorf("the merged run needs a folder; add --out DIR")
			}
			report, err := llm.Merge(out, shards...)
			return printReport(cmd, report, err)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new run `folder`")
	return cmd
}
