package journal

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/store"
)

// window lets a prompt refer back to the history that it repeats, across the
// records of other units in between.
const window = 8 << 20

// maxUnpacked bounds what a packed file of the given size may expand to.
func maxUnpacked(size int64) int64 { return 256<<20 + 1000*size }

// Pack replaces the plain file of a journal opened by [Write] with the packed
// one. A journal that packs too well to be read back stays plain.
func (j *Journal) Pack() error {
	packed := filepath.Join(j.dir, Packed)
	if !j.current || !j.Unchanged() {
		if err := store.Write(packed, j.compress); err != nil {
			return err
		}
	}
	info, err := os.Stat(packed)
	if err != nil {
		return err
	}
	if j.size > maxUnpacked(info.Size()) {
		return os.Remove(packed)
	}
	if err := syncDir(j.dir); err != nil {
		return err
	}
	return os.Remove(filepath.Join(j.dir, Plain))
}

func (j *Journal) compress(w io.Writer) error {
	z, err := zstd.NewWriter(w, zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithZeroFrames(true))
	if err != nil {
		return err
	}
	_, err = io.Copy(z, io.NewSectionReader(j.file, 0, j.size))
	return errors.Join(err, z.Close())
}

// Join makes the journal of dir out of those of the parts, and packs it.
func Join(dir string, parts []string) error {
	err := store.Write(filepath.Join(dir, Plain), func(w io.Writer) error {
		for _, part := range parts {
			j, err := Read(part, copyTo(w))
			if err != nil {
				return err
			}
			if err := j.Close(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	j, err := Write(dir, func([]byte, Span) error { return nil })
	if err != nil {
		return err
	}
	return errors.Join(j.Pack(), j.Close())
}

func copyTo(w io.Writer) Visitor {
	return func(line []byte, _ Span) error {
		if _, err := w.Write(line); err != nil {
			return err
		}
		_, err := io.WriteString(w, "\n")
		return err
	}
}

// unpack writes the packed journal of dir to w, checking each line on the way.
func unpack(dir string, w io.Writer) error {
	path := filepath.Join(dir, Packed)
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	z, err := zstd.NewReader(f, zstd.WithDecoderMaxWindow(16*window), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer z.Close()
	limit := maxUnpacked(info.Size())
	limited := &io.LimitedReader{R: z, N: limit + 1}
	end, err := scan(limited, path, copyTo(w))
	switch {
	case errors.As(err, new(*fs.PathError)), input.IsBad(err):
		return err
	case limited.N == 0:
		return input.Errorf("%s expands past the limit of %d bytes; if you trust it, unpack it with: zstd -d %s", path, limit, Packed)
	case err != nil || end != limit+1-limited.N || info.Size() == 0:
		return input.Errorf("%s is damaged or cut short; copy it again from its source", path)
	}
	return nil
}

// unpackToTemp unpacks into a file that has no name and so cannot be left behind.
func unpackToTemp(dir string) (*os.File, error) {
	if _, err := os.Stat(filepath.Join(dir, Packed)); err != nil {
		return nil, err
	}
	f, err := os.CreateTemp("", "agentdyn-journal-")
	if err != nil {
		return nil, errors.New("no room to unpack the journal; set TMPDIR to a writable folder: " + err.Error())
	}
	w := bufio.NewWriterSize(f, 1<<16)
	if err = errors.Join(os.Remove(f.Name()), unpack(dir, w), w.Flush()); err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// unpackInPlace restores the plain file if there is only a packed one.
func unpackInPlace(dir string) (unpacked bool, err error) {
	if exists(dir, Plain) || !exists(dir, Packed) {
		return false, nil
	}
	return true, store.Write(filepath.Join(dir, Plain), func(w io.Writer) error { return unpack(dir, w) })
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Used reports whether dir holds a journal with anything in it.
func Used(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, Plain))
	return err == nil && info.Size() > 0 || exists(dir, Packed)
}
