package npy

import (
	"bytes"
	"fmt"
	"testing"
)

// file lays out version 1 of the format. Files from NumPy itself are read in package loop.
func file(header, data string) []byte {
	return append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header+data...)
}

const (
	twoByOne  = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1), }\n"
	oneAndTwo = "\x00\x00\x80\x3f\x00\x00\x00\x40"
)

func ExampleMatrix_Row() {
	content := file(twoByOne, oneAndTwo)
	m, _ := parse(bytes.NewReader(content), int64(len(content)))
	row := make([]float32, m.Columns)
	fmt.Println(m.Row(1, row), row)
	// Output: <nil> [2]
}

func TestRefusals(t *testing.T) {
	for _, content := range [][]byte{
		nil, []byte("PK\x03\x04 an archive"), file(twoByOne, oneAndTwo[:7]), file(twoByOne, "")[:20],
		file("{'descr': '>f4', 'fortran_order': False, 'shape': (2, 1)}", oneAndTwo),
		file("{'descr': '|O', 'fortran_order': False, 'shape': (2, 1)}", oneAndTwo),
		file("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 1)}", oneAndTwo),
		file("{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}", oneAndTwo),
		file("{'descr': '<f4', 'fortran_order': False, 'shape': (9999999999, 1536)}", oneAndTwo),
		file("{'descr': '<f4', 'fortran_order': False, 'shape': (9999999999, 0)}", ""),
	} {
		if _, err := parse(bytes.NewReader(content), int64(len(content))); err == nil {
			t.Errorf("%q was accepted", content)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(file(twoByOne, oneAndTwo))
	f.Fuzz(func(t *testing.T, content []byte) {
		if m, err := parse(bytes.NewReader(content), int64(len(content))); err == nil && m.Rows > 0 {
			if err := m.Row(m.Rows-1, make([]float32, m.Columns)); err != nil {
				t.Error(err)
			}
		}
	})
}
