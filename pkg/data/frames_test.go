package data

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
)

func TestFramesByHand(t *testing.T) {
	d := must(Read(write(t, "x", record+`{"episode":"007","statement":"q","spins_history":[[1,1,1,0]],"replica":3}`)))
	for _, c := range []struct {
		frame         dataframe.DataFrame
		columns, want string
	}{
		{d.EpisodeFrame(), "replica agents rounds first_mean last_mean signed kept",
			"[0 3][2 4][1 0][0.000000 0.750000][-1.000000 0.750000][false false][true false]"},
		{d.TrajectoryFrame(), "model round mean", "[m m ][0 1 0][0.000000 -1.000000 0.750000]"},
		{d.TrajectoryFrame().Subset(2), "episode provenance", "[007][recorded data: an unnamed model, m]"},
		{d.TransitionFrame(), "agent opinion next d_pos h_pos d_neg", "[0 1][1 -1][-1 -1][0 1][0 1][0 0]"},
		{d.Where(func(*Episode) bool { return false }).EpisodeFrame(), "kept", "[]"},
	} {
		got := ""
		for column := range strings.FieldsSeq(c.columns) {
			got += fmt.Sprint(c.frame.Col(column).Records())
		}
		if c.frame.Err != nil || got != c.want {
			t.Errorf("%s: got %s, %v", c.columns, got, c.frame.Err)
		}
	}
}
