// Package npy reads rows of a two-dimensional NumPy array of floats without
// loading the file, so its size is limited only by the disk.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strconv"

	"github.com/agentdyn/agentdyn/internal/input"
)

const (
	maxHeader  = 1 << 16
	maxColumns = 1 << 16
)

// Matrix is an open array. Its file is closed when it is no longer reachable.
type Matrix struct {
	Rows, Columns int

	name        string
	data        io.ReaderAt
	start, item int64
}

// Open checks the header of a .npy file against the file's size.
func Open(path string) (*Matrix, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("%w; give a file that numpy.save wrote", err)
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	m, err := parse(f, info.Size())
	if err != nil {
		_ = f.Close()
		return nil, input.Errorf("%s: %w; save it with numpy.save(path, numpy.ascontiguousarray(x, dtype='<f4'))", path, err)
	}
	m.name = path
	return m, nil
}

var (
	typeField  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]<f([48])['"]`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*False`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(\s*(\d{1,10})L?\s*,\s*(\d{1,10})L?\s*,?\s*\)`)
)

func parse(data io.ReaderAt, size int64) (*Matrix, error) {
	var lead [12]byte
	if _, err := data.ReadAt(lead[:], 0); err != nil || string(lead[:6]) != "\x93NUMPY" || lead[6] < 1 || lead[6] > 3 {
		return nil, errors.New("not a .npy file of version 1 to 3")
	}
	at, length := int64(10), int64(binary.LittleEndian.Uint16(lead[8:]))
	if lead[6] > 1 {
		at, length = 12, int64(binary.LittleEndian.Uint32(lead[8:]))
	}
	header := make([]byte, min(length, maxHeader))
	if _, err := data.ReadAt(header, at); err != nil || length > maxHeader {
		return nil, fmt.Errorf("its header is cut short or longer than %d bytes", maxHeader)
	}
	kind, shape := typeField.FindSubmatch(header), shapeField.FindSubmatch(header)
	if kind == nil || shape == nil || !orderField.Match(header) {
		return nil, fmt.Errorf("not a two-dimensional float32 or float64 array in row order: %.100q", header)
	}
	m := &Matrix{data: data, start: at + length, item: int64(kind[1][0] - '0')}
	m.Rows, _ = strconv.Atoi(string(shape[1])) // ten digits at most
	m.Columns, _ = strconv.Atoi(string(shape[2]))
	if m.Columns < 1 || m.Columns > maxColumns {
		return nil, fmt.Errorf("it has %d columns, where 1 to %d are read", m.Columns, maxColumns)
	}
	if want := int64(m.Rows) * int64(m.Columns) * m.item; want != size-m.start {
		return nil, fmt.Errorf("%d × %d numbers take %d bytes, and it holds %d", m.Rows, m.Columns, want, size-m.start)
	}
	return m, nil
}

// Row reads row i into dst, which has Columns elements. It is safe for concurrent use.
func (m *Matrix) Row(i int, dst []float32) error {
	raw := make([]byte, int64(m.Columns)*m.item)
	if _, err := m.data.ReadAt(raw, m.start+int64(i)*int64(len(raw))); err != nil {
		return fmt.Errorf("%s, row %d: %w", m.name, i+1, err)
	}
	for j := range dst {
		if m.item == 4 {
			dst[j] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*j:]))
		} else {
			dst[j] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*j:])))
		}
	}
	return nil
}
