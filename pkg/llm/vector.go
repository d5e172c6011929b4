package llm

import (
	"encoding/binary"
	"math"

	"github.com/agentdyn/agentdyn/internal/input"
)

// vector is a stored embedding, little-endian. At 32 bits Data holds floats. At
// 16 or 8 it holds signed integers q, and a component is q·Scale.
type vector struct {
	Bits  int     `json:"bits"`
	Scale float32 `json:"scale,omitempty"`
	Data  []byte  `json:"data"`
}

// packVector rounds each component by at most max|x| / (2^bits - 2).
func packVector(x []float32, bits int) vector {
	v := vector{Bits: bits, Data: make([]byte, 0, len(x)*bits/8)}
	if bits == 32 {
		for _, c := range x {
			v.Data = binary.LittleEndian.AppendUint32(v.Data, math.Float32bits(c))
		}
		return v
	}
	for _, c := range x {
		v.Scale = max(v.Scale, c, -c)
	}
	v.Scale /= float32(int(1)<<(bits-1) - 1)
	for _, c := range x {
		var q int16
		if v.Scale > 0 {
			q = int16(math.Round(float64(c) / float64(v.Scale)))
		}
		v.Data = append(v.Data, byte(q))
		if bits == 16 {
			v.Data = append(v.Data, byte(q>>8))
		}
	}
	return v
}

func (v vector) unpack() ([]float32, error) {
	size := v.Bits / 8
	if v.Bits != 8 && v.Bits != 16 && v.Bits != 32 || len(v.Data)%size != 0 {
		return nil, input.Errorf("the journal has a vector of %d bytes at %d bits; restore the file", len(v.Data), v.Bits)
	}
	x := make([]float32, len(v.Data)/size)
	for i := range x {
		switch b := v.Data[i*size:]; size {
		case 1:
			x[i] = float32(int8(b[0])) * v.Scale
		case 2:
			x[i] = float32(int16(binary.LittleEndian.Uint16(b))) * v.Scale
		default:
			x[i] = math.Float32frombits(binary.LittleEndian.Uint32(b))
		}
	}
	return x, nil
}
