package surrogate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/store"
)

const (
	fileFormat   = "agentdyn-fits"
	fileVersion  = 1
	maxFileBytes = 256 << 20
)

// ErrNotFits means that a file does not hold saved fits.
var ErrNotFits = errors.New("not a file of saved fits")

type fitsFile struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Fits    []*Fit `json:"fits"`
}

// Save writes fits to a JSON file. Columns of your own are stored by name.
func Save(path string, fits ...*Fit) error {
	for k, f := range fits {
		if f == nil || f.agents != 0 {
			return input.Errorf("fit %d is nil, or adapted to an episode; save what a logistic policy's Fit returned", k+1)
		}
		if err := f.check(); err != nil {
			return err
		}
	}
	return store.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(fitsFile{fileFormat, fileVersion, fits}) })
}

// Load reads what [Save] wrote, up to 256 MiB. Functions cannot be stored, so
// pass again any [Custom] and [Static] columns that the fits use.
func Load(path string, yours ...Column) ([]*Fit, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("%w; give the path of a file of saved fits", err)
	}
	defer func() { _ = f.Close() }()
	fits, err := readFits(f, yours)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	return fits, nil
}

func readFits(r io.Reader, yours []Column) ([]*Fit, error) {
	// Look at the start first, so that a large file of episodes is refused at once.
	head, _ := io.ReadAll(io.LimitReader(r, 4096)) // an error comes again below
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("[")) || !bytes.Contains(head, []byte(`"fits"`)) {
		return nil, fmt.Errorf("%w; give the fits.json of a study, or a file from surrogate.Save", ErrNotFits)
	}
	var file fitsFile
	content, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(head), r), maxFileBytes))
	if err = errors.Join(err, json.Unmarshal(content, &file)); err != nil {
		return nil, fmt.Errorf("%w; the file is damaged or over %d MiB, so save the fits again", err, maxFileBytes>>20)
	}
	if file.Format != fileFormat {
		return nil, fmt.Errorf("%w: its format is %q, not %q", ErrNotFits, file.Format, fileFormat)
	}
	if file.Version < 1 || file.Version > fileVersion {
		return nil, fmt.Errorf("the file has version %d and this agentdyn reads up to %d; upgrade agentdyn", file.Version, fileVersion)
	}
	for k, f := range file.Fits {
		if err := f.bind(yours); err != nil {
			return nil, fmt.Errorf("fit %d: %w", k+1, err)
		}
	}
	return file.Fits, checkPresent(content)
}

// checkPresent refuses coefficients that are null or left out, which would read as 0.
func checkPresent(content []byte) error {
	var file struct {
		Fits []struct {
			Weights   []*float64
			Intercept *float64
		}
	}
	err := json.Unmarshal(content, &file)
	for k, f := range file.Fits {
		if f.Intercept == nil || slices.Contains(f.Weights, nil) {
			return fmt.Errorf("fit %d: a weight or the intercept is null or missing; save the fits again", k+1)
		}
	}
	return err
}

// bind gives the fit's columns that are not built in their functions.
func (f *Fit) bind(yours []Column) error {
	const maxColumns = 1000
	if f == nil || len(f.Columns) > maxColumns {
		return fmt.Errorf("it is null, or has more than %d columns", maxColumns)
	}
	for j, stored := range f.Columns {
		if stored.Builtin() {
			continue
		}
		k := slices.IndexFunc(yours, func(c Column) bool { return c.String() == stored.String() })
		if k < 0 {
			return fmt.Errorf("column %q is not built in; pass its definition to surrogate.Load", stored)
		}
		f.Columns[j] = yours[k]
	}
	return f.check()
}
