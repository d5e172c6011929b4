package progress

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyLongWorkIsShown(t *testing.T) {
	var lines []string
	defer func(was func(State)) { Display = was }(Display)
	Display = func(s State) { lines = append(lines, s.String()) }
	synctest.Test(t, func(t *testing.T) { // the clock is simulated
		quick := Start("quick", 1)
		quick.Add(1)
		quick.Finish()

		slow := Start("slow", 4)
		for range 4 {
			time.Sleep(300 * time.Millisecond)
			slow.Add(1)
		}
		slow.Finish()
		slow.Finish()
		if want := []string{"slow: 2 of 4", "slow: 4 of 4", "slow: 4 of 4 (1.2s)"}; !slices.Equal(lines, want) {
			t.Errorf("got %q, want %q", lines, want)
		}
	})
}
