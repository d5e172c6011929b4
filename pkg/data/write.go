package data

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

const recordsVersion = 1

// maxMatrixAgents keeps a written J within the size that a record may have.
const maxMatrixAgents = 8192

// WriteRecords writes the records form, with each episode's ID and the source
// added as the fields "episode" and "provenance", so that [Read] gives d back.
func (d *Dataset) WriteRecords(w io.Writer) error {
	if err := d.Validate(); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	separator := "["
	for i := range d.Episodes {
		record, err := d.Episodes[i].record(d.Source)
		if err != nil {
			return err
		}
		if _, err := out.Write(append([]byte(separator), record...)); err != nil {
			return err
		}
		separator = ",\n"
	}
	if _, err := out.WriteString("]\n"); err != nil {
		return err
	}
	return out.Flush()
}

func (e *Episode) record(source provenance.Source) ([]byte, error) {
	if e.Question == "" {
		return nil, input.Errorf("episode %q has no Question, which a record needs; give it the statement", e.ID)
	}
	b, err := json.Marshal(struct {
		Version     int               `json:"agentdyn_records"`
		ID          string            `json:"episode"`
		Model       string            `json:"model"`
		Mode        string            `json:"mode"`
		Question    string            `json:"statement"`
		Replica     int               `json:"replica"`
		GroundTruth string            `json:"ground_truth,omitempty"`
		Lean        string            `json:"political_lean,omitempty"`
		Source      provenance.Source `json:"provenance"`
	}{recordsVersion, e.ID, e.Model, e.Mode, e.Question, e.Replica, e.GroundTruth, e.Lean, source})
	if err != nil {
		return nil, err
	}
	b = appendArray(append(b[:len(b)-1], `,"spins_history":`...), e.States, e.Rounds+1, e.Agents)
	if len(e.Votes) > 0 {
		b = appendArray(append(b, `,"spins_raw_history":`...), e.Votes, e.Rounds+1, e.Agents, e.votesPerState())
	}
	if e.Graph != nil {
		if e.Agents > maxMatrixAgents {
			return nil, input.Errorf("episode %q has %d agents, and a record's matrix holds %d; use the tidy CSV form", e.ID, e.Agents, maxMatrixAgents)
		}
		matrix := make([]int8, e.Agents*e.Agents)
		for _, tie := range e.Graph.Ties() {
			matrix[int(tie.From)*e.Agents+int(tie.To)] = tie.Sign
		}
		b = appendArray(append(b, `,"J":`...), matrix, e.Agents, e.Agents)
	}
	return append(b, '}'), nil
}

func appendArray(b []byte, values []int8, dims ...int) []byte {
	if len(dims) == 0 {
		return strconv.AppendInt(b, int64(values[0]), 10)
	}
	b = append(b, '[')
	step := len(values) / dims[0]
	for i := range dims[0] {
		b = append(appendArray(b, values[i*step:(i+1)*step], dims[1:]...), ',')
	}
	b[len(b)-1] = ']'
	return b
}
