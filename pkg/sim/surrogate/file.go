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
	Format  string      `json:"format"`
	Version int         `json:"version"`
	Fits    []storedFit `json:"fits"`
}

type storedFit struct {
	Fit
	Names []string `json:"columns"`
}

// Save writes fits to a JSON file. Columns of your own are stored by name.
func Save(path string, fits ...*Fit) error {
	file := fitsFile{Format: fileFormat, Version: fileVersion, Fits: make([]storedFit, len(fits))}
	for k, f := range fits {
		if f == nil {
			return input.Errorf("fit %d is nil; only logistic policies have a fit to save", k+1)
		}
		if err := f.check(); err != nil {
			return err
		}
		file.Fits[k].Fit = *f
		for _, c := range f.Columns {
			file.Fits[k].Names = append(file.Fits[k].Names, c.String())
		}
	}
	return store.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(file) })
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
	if err := json.NewDecoder(io.LimitReader(io.MultiReader(bytes.NewReader(head), r), maxFileBytes)).Decode(&file); err != nil {
		return nil, fmt.Errorf("%w; the file is damaged or over %d MiB, so save the fits again", err, maxFileBytes>>20)
	}
	if file.Format != fileFormat {
		return nil, fmt.Errorf("%w: its format is %q, not %q", ErrNotFits, file.Format, fileFormat)
	}
	if file.Version < 1 || file.Version > fileVersion {
		return nil, fmt.Errorf("the file has version %d and this agentdyn reads up to %d; upgrade agentdyn", file.Version, fileVersion)
	}
	fits := make([]*Fit, len(file.Fits))
	for k := range file.Fits {
		fits[k] = &file.Fits[k].Fit
		if err := fits[k].bind(file.Fits[k].Names, yours); err != nil {
			return nil, fmt.Errorf("fit %d: %w", k+1, err)
		}
	}
	return fits, nil
}

// bind sets the fit's columns from their names.
func (f *Fit) bind(names []string, yours []Column) error {
	const maxColumns = 1000
	if len(names) > maxColumns {
		return fmt.Errorf("it has %d columns, and the limit is %d", len(names), maxColumns)
	}
	for _, name := range names {
		c, known := builtinColumn(name)
		if !known {
			k := slices.IndexFunc(yours, func(c Column) bool { return c.String() == name })
			if k < 0 {
				return fmt.Errorf("column %q is not built in; pass its definition to surrogate.Load", name)
			}
			c = yours[k]
		}
		f.Columns = append(f.Columns, c)
	}
	return f.check()
}
