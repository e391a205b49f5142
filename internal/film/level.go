package film

import (
	"math"
	"sync"

	"golang.org/x/sync/errgroup"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A level is one grid. Row j has the radius exp(−j·step) in pixels of depth 0, and lies in strip ⌊j/height⌋.
type level struct {
	columns, height int
	step            float64
	// outer and inner bound its ring, in pixels. The first level reaches further while the focus is off the middle.
	outer, inner float64
	// lead is the number of strips that are begun before they are needed.
	lead   int
	strips map[int]strip
	spare  []device.Field
}

// A strip is rows of a level, iterated with the lens of some depth.
type strip struct {
	field device.Field
	depth float64
	// wait returns once the field has all its samples.
	wait func() error
}

// retire makes spares of the strips before an index.
func (l *level) retire(before int) {
	for index, s := range l.strips {
		if index < before {
			// No picture will lack its samples, and a failing device fails others too.
			_ = s.wait()
			l.spare = append(l.spare, s.field)
			delete(l.strips, index)
		}
	}
}

// shade colours the rows of a ring, from top on, for the frame at a depth. Each strip becomes a part of work, so
// that a GPU is not waited for once for each.
func (m *expMap) shade(work *errgroup.Group, l *level, ring device.Ring, top int, depth float64, coloring scene.Coloring) error {
	stripOf := func(row int) int { return int(math.Floor(float64(row) / float64(l.height))) }
	bottom := top + int(ring.Rows)
	l.retire(stripOf(top))
	for index := stripOf(top); (index-l.lead)*l.height < bottom; index++ {
		if err := m.begin(l, index); err != nil {
			return err
		}
	}
	for index := stripOf(top); index*l.height < bottom; index++ {
		s := l.strips[index]
		if err := s.wait(); err != nil {
			return err
		}
		first := index * l.height
		from, to := max(top, first), min(bottom, first+l.height)
		start := int(ring.First) + (from-top)*l.columns
		shading := device.Shading{
			Coloring: coloring, Field: s.field.Slice((from-first)*l.columns, (to-first)*l.columns),
			Columns: l.columns, Rows: to - from, Unit: math.Exp2(depth-s.depth) / float64(m.Size.Y),
			Pixels: m.colors.Slice(4*start, 4*(start+(to-from)*l.columns)),
		}
		work.Go(func() error { return m.device.Shade(shading) })
	}
	return nil
}

// begin starts to iterate a strip, unless the level has it already.
func (m *expMap) begin(l *level, index int) error {
	if _, ok := l.strips[index]; ok {
		return nil
	}
	d := m.clip.dive
	leaves := float64((index+1)*l.height)*l.step/math.Ln2 + math.Log2(l.outer)
	lensIndex := min(int(math.Ceil(max(leaves, d.top)-d.bottom)), 0)
	frame, err := m.lenses.get(lensIndex)
	if err != nil {
		return err
	}
	s := strip{depth: max(d.bottom+float64(lensIndex), d.top)}
	if last := len(l.spare) - 1; last >= 0 {
		s.field, l.spare = l.spare[last], l.spare[:last]
	} else if s.field, err = device.NewField(m.device, l.columns*l.height, frame.Program.Channels); err != nil {
		return err
	}
	source := device.Source{
		Kind: device.Polar, Columns: l.columns, Rows: l.height, Stride: l.columns,
		X: float32(math.Exp(s.depth*math.Ln2 - float64(index*l.height)*l.step)), Y: float32(l.step),
	}
	batch := device.Batch{Frame: frame, Source: source, Field: s.field}
	s.wait = sync.OnceValue(func() error {
		_, err := device.Iterate(m.background, m.device, batch, nil)
		return err
	})
	if l.strips[index] = s; l.lead > 0 {
		go func() { _ = s.wait() }()
	}
	return nil
}
