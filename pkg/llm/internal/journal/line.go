package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/agentdyn/agentdyn/internal/input"
)

// MaxLine is the size limit of one record, in bytes.
const MaxLine = 64 << 20

const headSize = len(`{"crc":"00000000",`)

func head(rest []byte) []byte {
	return fmt.Appendf(make([]byte, 0, headSize), `{"crc":"%08x",`, crc32.ChecksumIEEE(rest))
}

// seal turns a JSON object into a line.
func seal(object []byte) []byte {
	rest := bytes.TrimRight(object[1:], "\n")
	line := make([]byte, 0, headSize+len(rest)+1)
	return append(append(append(line, head(rest)...), rest...), '\n')
}

func intact(line []byte) bool {
	return len(line) > headSize && bytes.Equal(line[:headSize], head(line[headSize:]))
}

// wholeLines splits with the line ends kept, and drops a last line that has none.
func wholeLines() bufio.SplitFunc {
	searched := 0 // a long line arrives in many reads
	return func(data []byte, _ bool) (int, []byte, error) {
		i := bytes.IndexByte(data[searched:], '\n')
		if i < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		end := searched + i + 1
		searched = 0
		return end, data[:end], nil
	}
}

// scan visits every intact line and returns the offset after the last. Damage
// at the end is a torn write; damage with intact lines after it is an error.
func scan(r io.Reader, name string, visit Visitor) (end int64, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), MaxLine)
	lines.Split(wholeLines())
	var offset int64
	damaged, number := 0, 0
	for lines.Scan() {
		number++
		at := Span{offset, int32(len(lines.Bytes()))}
		offset += int64(at.Length)
		line := bytes.TrimRight(lines.Bytes(), "\r\n")
		switch {
		case len(line) == 0:
		case damaged > 0:
			return 0, input.Errorf("%s: line %d is damaged; restore the file, or delete that line to have its call asked again", name, damaged)
		case !intact(line):
			damaged = number
		default:
			if err := visit(line, at); err != nil {
				return 0, fmt.Errorf("%s: line %d: %w", name, number, err)
			}
			end = offset
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, input.Errorf("%s: line %d is longer than %d bytes, so this is not a journal; restore the file", name, number+1, MaxLine)
	}
	return end, lines.Err()
}
