package picture

import "encoding/binary"

// filterRow fills out with a PNG filter's number and the row as that filter leaves it.
func filterRow(out, row, above []byte, _ int) {
	const up = 2
	out[0] = up
	subtract(out[1:], row, above)
}

// subtract sets each byte of out to that of a less that of b.
func subtract(out, a, b []byte) {
	const tops = 0x8080808080808080
	for len(out) >= 8 && len(a) >= 8 && len(b) >= 8 {
		x, y := binary.LittleEndian.Uint64(a), binary.LittleEndian.Uint64(b)
		binary.LittleEndian.PutUint64(out, ((x|tops)-(y&^tops))^(^(x^y)&tops))
		out, a, b = out[8:], a[8:], b[8:]
	}
	for i := range out {
		out[i] = a[i] - b[i]
	}
}
