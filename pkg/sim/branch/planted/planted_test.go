package planted_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/sim/branch/planted"
	"github.com/agentdyn/agentdyn/pkg/study/commitment"
)

func Example() {
	rec, err := planted.Agent{Step: 3}.Run(context.Background(), 1)
	if err != nil {
		fmt.Println(err)
		return
	}
	result, err := commitment.Analyse(rec, commitment.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Steps[0].Group, result.Steps[0].Committed)
	// Output: base posted from t*-1 (checkpoint 3)
}

func BenchmarkStudy(b *testing.B) {
	for b.Loop() {
		rec, err := planted.Agent{Slip: 0.02, Detour: 0.2}.Run(b.Context(), 1)
		if err == nil {
			_, err = commitment.Analyse(rec, commitment.Options{})
		}
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(rec.Report.Calls), "calls")
	}
}
