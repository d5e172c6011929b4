package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestEveryTaskRunsOnceAndTheLowestErrorWins(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for _, n := range []int{0, 1, 1000} {
		runs := make([]int, n)
		if err := For(n, func(i int) error { runs[i]++; return nil }); err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d tasks: %v, %v", n, runs, err)
		}
	}
	for range 100 {
		err := For(1000, func(i int) error {
			if i >= 40 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
		if fmt.Sprint(err) != "task 40" {
			t.Fatal(err)
		}
	}
}
