package data

import (
	"math"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/table"
)

// maxFrameRows admits the public data's 2.5 million transitions.
const maxFrameRows = 3_000_000

// place is a row of a frame: an episode, and perhaps a round and an agent.
type place struct {
	*Episode
	round, agent int
}

// frame has rounds × agents rows for each episode, as extent gives them, and
// starts with the columns that identify the episode.
func (d *Dataset) frame(extent func(*Episode) (rounds, agents int), columns func([]place) []series.Series) dataframe.DataFrame {
	if len(d.Episodes) > 0 {
		if err := d.Validate(); err != nil {
			return dataframe.DataFrame{Err: err}
		}
	}
	var rows []place
	for i := range d.Episodes {
		rounds, agents := extent(&d.Episodes[i])
		if len(rows)+rounds*agents > maxFrameRows {
			return dataframe.DataFrame{Err: input.Errorf("the frame would have over %d rows; choose fewer episodes with Where", maxFrameRows)}
		}
		for k := range rounds * agents {
			rows = append(rows, place{&d.Episodes[i], k / agents, k % agents})
		}
	}
	return table.Frame(d.Source, append([]series.Series{
		table.Of("episode", rows, func(p place) string { return p.ID }),
		table.Of("model", rows, func(p place) string { return p.Model }),
		table.Of("mode", rows, func(p place) string { return p.Mode }),
		table.Of("question", rows, func(p place) string { return p.Question }),
	}, columns(rows)...)...)
}

// EpisodeFrame has a row per episode: episode, model, mode, question, graph,
// signed, replica, agents, rounds, first_mean, last_mean and kept (by the audit).
func (d *Dataset) EpisodeFrame() dataframe.DataFrame {
	return d.frame(func(*Episode) (int, int) { return 1, 1 }, func(rows []place) []series.Series {
		return []series.Series{
			table.Of("graph", rows, func(p place) string { return p.Graph.ID() }),
			table.Of("signed", rows, func(p place) bool { return p.Graph.Signed() }),
			table.Of("replica", rows, func(p place) int { return p.Replica }),
			table.Of("agents", rows, func(p place) int { return p.Agents }),
			table.Of("rounds", rows, func(p place) int { return p.Rounds }),
			table.Of("first_mean", rows, func(p place) float64 { return p.Mean(0) }),
			table.Of("last_mean", rows, func(p place) float64 { return p.Mean(p.Rounds) }),
			table.Of("kept", rows, func(p place) bool { return p.Passes() }),
		}
	})
}

// TrajectoryFrame has a row per episode and state: episode, model, mode,
// question, round and mean, which is m(round).
func (d *Dataset) TrajectoryFrame() dataframe.DataFrame {
	return d.frame(func(e *Episode) (int, int) { return e.Rounds + 1, 1 }, func(rows []place) []series.Series {
		return []series.Series{
			table.Of("round", rows, func(p place) int { return p.round }),
			table.Of("mean", rows, func(p place) float64 { return p.Mean(p.round) }),
		}
	})
}

// TransitionFrame has a row per agent and update: episode, model, mode,
// question, round, agent, opinion, next, mean, and the counts (d_pos, d_neg) and
// summed opinions (h_pos, h_neg) of friendly and hostile senders, which are
// missing without a graph. It refuses more than 3 million rows.
func (d *Dataset) TransitionFrame() dataframe.DataFrame {
	return d.frame(func(e *Episode) (int, int) { return e.Rounds, e.Agents }, func(rows []place) []series.Series {
		var mean float64
		return []series.Series{
			table.Of("round", rows, func(p place) int { return p.round }),
			table.Of("agent", rows, func(p place) int { return p.agent }),
			table.Of("opinion", rows, func(p place) int { return int(p.State(p.round)[p.agent]) }),
			table.Of("next", rows, func(p place) int { return int(p.State(p.round + 1)[p.agent]) }),
			table.Of("mean", rows, func(p place) float64 {
				if p.agent == 0 {
					mean = p.Mean(p.round)
				}
				return mean
			}),
			senderColumn("d_pos", rows, (*Graph).Friendly, false), senderColumn("d_neg", rows, (*Graph).Hostile, false),
			senderColumn("h_pos", rows, (*Graph).Friendly, true), senderColumn("h_neg", rows, (*Graph).Hostile, true),
		}
	})
}

func senderColumn(name string, rows []place, senders func(*Graph, int) []int32, opinions bool) series.Series {
	values := make([]float64, len(rows))
	for i, p := range rows {
		switch {
		case p.Graph == nil:
			values[i] = math.NaN()
		case opinions:
			for _, j := range senders(p.Graph, p.agent) {
				values[i] += float64(p.State(p.round)[j])
			}
		default:
			values[i] = float64(len(senders(p.Graph, p.agent)))
		}
	}
	return series.New(values, series.Int, name)
}
