package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/journal"
)

// The kinds of record.
const (
	kindChat  = "chat"
	kindEmbed = "embed"
	kindFault = "fault" // a failed attempt; never an answer
	kindSaved = "saved" // a unit's result
)

// record is one line of the journal.
type record struct {
	Kind   string    `json:"kind"`
	ID     string    `json:"id"`
	Role   string    `json:"role,omitempty"`
	Model  string    `json:"model,omitempty"`
	Digest string    `json:"digest,omitempty"`
	Server string    `json:"server,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Usage  Usage     `json:"usage,omitzero"`

	Request *Request `json:"request,omitempty"`
	Reply   *Reply   `json:"reply,omitempty"`

	Texts   []string `json:"texts,omitempty"`
	Vectors []vector `json:"vectors,omitempty"`

	Error string `json:"error,omitempty"`

	Plan  string          `json:"plan,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

func decodeRecord(line []byte) (*record, error) {
	var rec record
	if err := json.Unmarshal(line, &rec); err != nil {
		return nil, input.Errorf("not a record (%w); restore the file", err)
	}
	if rec.Kind == kindChat && (rec.Request == nil || rec.Reply == nil) || len(rec.Texts) != len(rec.Vectors) {
		return nil, input.Errorf("the record of %q is incomplete; restore the file", rec.ID)
	}
	return &rec, nil
}

var (
	escapeSlash   = strings.NewReplacer("%", "%25", "/", "%2F")
	unescapeSlash = strings.NewReplacer("%25", "%", "%2F", "/")
)

// unitID joins a stage and a unit so that no two pairs give the same text.
func unitID(stage, unit string) string {
	return escapeSlash.Replace(stage) + "/" + escapeSlash.Replace(unit)
}

// address is where the index files something: a hash, to keep it small.
type address [16]byte

func addressOf(parts ...string) address {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return address(sum[:16])
}

func fingerprint(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// archive finds the records that a journal held when it was opened. Newer ones
// are never looked up, since each unit runs once, so memory does not grow with
// the calls made. The zero archive is empty and stores nothing.
type archive struct {
	file     *journal.Journal
	index    map[address]journal.Span
	writable bool
}

// open reads the journal of dir, counting what it holds into t.
func (a *archive) open(dir string, write bool, t *tally) (err error) {
	a.index = map[address]journal.Span{}
	open := journal.Read
	if write {
		open = journal.Write
	}
	a.file, err = open(dir, func(line []byte, at journal.Span) error {
		rec, err := decodeRecord(line)
		if err != nil {
			return err
		}
		t.count(rec)
		switch rec.Kind {
		case kindChat, kindSaved:
			a.index[addressOf(rec.Kind, rec.ID)] = at
		case kindEmbed:
			for _, text := range rec.Texts {
				a.index[addressOf(kindEmbed, rec.ID, rec.Role, text)] = at
			}
		}
		return nil
	})
	a.writable = write && err == nil
	return err
}

func (a *archive) find(key address) (rec *record, found bool, err error) {
	at, found := a.index[key]
	if !found {
		return nil, false, nil
	}
	line, err := a.file.Line(at)
	if err == nil {
		rec, err = decodeRecord(line)
	}
	return rec, err == nil, err
}

func (a *archive) add(rec *record) error {
	if !a.writable {
		return nil
	}
	line, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	return a.file.Append(line)
}

func (a *archive) close() error {
	if a.file == nil {
		return nil
	}
	return a.file.Close()
}
