// Package kernel holds the inner loops of fits and rollouts. Each has a
// portable Go form and an AVX2 form, chosen when the program starts.
//
// The rollout kernels give the same bits in both forms. The fit kernels differ
// in rounding only.
package kernel

import "os"

// Vector reports whether the AVX2 forms are in use. AGENTDYN_PORTABLE=1 turns
// them off. Only tests may change it.
var Vector = hasVector && os.Getenv("AGENTDYN_PORTABLE") != "1"
