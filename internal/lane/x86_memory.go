package lane

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

func (a *assembler) address(p Place, way, half int) operand.Mem {
	m := operand.Mem{Base: a.register(p.base, 0, 0), Disp: p.offset}
	if p.index != nil {
		m.Index, m.Scale = a.register(p.index, 0, 0), uint8(p.scale)
	}
	if p.row {
		m.Disp += way*a.target.lanes*int(p.kind.Size()) + half*a.vectorBytes()
	}
	return m
}

func (a *assembler) load(p Place, kind Kind, way, half int, result reg.Register) {
	from, wide := a.address(p, way, half), kind.wide()
	switch {
	case p.gather != nil && p.mask == nil && !a.is512():
		a.loadSingly(p, way, half, result)
	case p.gather != nil:
		a.gather(p, kind, way, half, result)
	case !p.row:
		a.emit(either(wide, x86.VBROADCASTSD, x86.VBROADCASTSS), from, result)
	case p.mask == nil:
		a.emit(x86.VMOVUPS, from, result)
	case a.is512():
		a.emit(either(wide, x86.VMOVUPD_Z, x86.VMOVUPS_Z), from, a.register(p.mask, way, half), result)
	default:
		a.emit(x86.VMASKMOVPS, from, a.register(p.mask, way, half), result)
	}
}

func (a *assembler) gather(p Place, kind Kind, way, half int, result reg.Register) {
	from := a.address(p, way, half)
	from.Index, from.Scale = a.register(p.gather, way, 0), 4
	if kind.wide() {
		from.Index = a.halfOf(from.Index, half)
	}
	// A gather uses up its mask, and keeps what its destination held in the other lanes.
	mask, zero := a.fresh(kind.mask()), a.constant(Int32, 0)
	switch {
	case p.mask != nil:
		a.move(a.register(p.mask, way, half), mask)
	case a.is512():
		a.compare(opEqual, Int32, zero, zero, mask)
	default:
		a.move(a.constant(Int32, math.MaxUint32), mask)
	}
	a.move(zero, result)
	if how := either(kind.wide(), x86.VGATHERDPD, x86.VGATHERDPS); a.is512() {
		a.emit(how, from, mask, result)
	} else {
		a.emit(how, mask, from, result)
	}
	a.code[len(a.code)-1].spoils = mask
}

// laneAddress returns the address of one lane's place, whose gather is in the scratch line.
func (a *assembler) laneAddress(p Place, lane int) operand.Mem {
	m := a.address(p, 0, 0)
	m.Index, m.Scale = a.fresh(scalar), 4
	a.emit(x86.MOVLQSX, spillSlot(scratch+4*lane), m.Index)
	return m
}

// loadSingly stands in for AVX2's gather, which most processors that lack AVX-512 take longer over.
func (a *assembler) loadSingly(p Place, way, half int, result reg.Register) {
	a.emit(x86.VMOVUPS, a.register(p.gather, way, 0), spillSlot(scratch))
	wide, count := p.Kind().wide(), bundleBytes/int(p.kind.Size())
	pieces := [2]reg.Register{view(result, reg.S128), view(a.fresh(Int32), reg.S128)}
	for i := range 2 * count {
		from, piece := a.laneAddress(p, 2*count*half+i), pieces[i/count]
		if i%count == 0 {
			a.emit(either(wide, x86.VMOVQ, x86.VMOVD), from, piece)
		} else {
			a.emit(either(wide, x86.VPINSRQ, x86.VPINSRD), operand.U8(i%count), from, piece, piece)
		}
	}
	a.emit(x86.VINSERTF128, operand.U8(1), pieces[1], result, result)
}

// fetch loads 16 bytes for each lane, and transposes them.
func (a *assembler) fetch(s statement, way int) {
	p := s.places[0]
	a.emit(x86.VMOVUPS, a.register(p.gather, way, 0), spillSlot(scratch))
	// row holds the bytes of every stride-th lane from the first.
	row := func(first, stride int) reg.Register {
		all := a.fresh(Int32)
		for i := range a.vectorBytes() / bundleBytes {
			from := a.laneAddress(p, first+i*stride)
			if i == 0 {
				a.emit(x86.VMOVUPS, from, view(all, reg.S128))
			} else {
				a.emit(either(a.is512(), x86.VINSERTF32X4, x86.VINSERTF128), operand.U8(i), from, all, all)
			}
		}
		return all
	}
	result := func(i int) reg.Register { return a.register(s.result, way, i) }
	unpack := func(low, high maker, x, y, toLow, toHigh reg.Register) {
		a.emit(low, y, x, toLow)
		a.emit(high, y, x, toHigh)
	}
	if p.Kind().wide() {
		for half := range 2 {
			first := half * a.target.lanes / 2
			unpack(x86.VUNPCKLPD, x86.VUNPCKHPD, row(first, 2), row(first+1, 2), result(half), result(2+half))
		}
		return
	}
	pairs := [4]reg.Register{a.fresh(Int32), a.fresh(Int32), a.fresh(Int32), a.fresh(Int32)}
	unpack(x86.VUNPCKLPS, x86.VUNPCKHPS, row(0, 4), row(1, 4), pairs[0], pairs[1])
	unpack(x86.VUNPCKLPS, x86.VUNPCKHPS, row(2, 4), row(3, 4), pairs[2], pairs[3])
	unpack(x86.VUNPCKLPD, x86.VUNPCKHPD, pairs[0], pairs[2], result(0), result(1))
	unpack(x86.VUNPCKLPD, x86.VUNPCKHPD, pairs[1], pairs[3], result(2), result(3))
}

func (a *assembler) store(p Place, n *node, way int) {
	if n.kind == scalar {
		a.emit(x86.MOVQ, a.scalarOperand(n), a.address(p, 0, 0))
		return
	}
	for half := range int(p.kind.Size()) / 4 {
		value, to := a.register(n, way, half), a.address(p, way, half)
		switch {
		case p.mask == nil:
			a.emit(x86.VMOVUPS, value, to)
		case a.is512():
			a.emit(either(n.kind.wide(), x86.VMOVUPD, x86.VMOVUPS), value, a.register(p.mask, way, half), to)
		default:
			// A masked store takes some processors twenty times as long, so a full vector goes round it.
			mask, full, done := a.register(p.mask, way, half), a.label(), a.label()
			a.emit(x86.CMPQ, a.maskBits(mask32, mask), operand.I32(0xff))
			a.jumpIf(equal, full)
			a.emit(x86.VMASKMOVPS, value, mask, to)
			a.jump(done)
			a.mark(full)
			a.emit(x86.VMOVUPS, value, to)
			a.mark(done)
		}
	}
}

// append packs the 32-bit columns by one permutation, and the 64-bit ones by one for each half.
func (a *assembler) append(s statement, way int) {
	count, values := a.register(s.args[0], 0, 0), s.args[3:]
	pack := func(mask *node, half int) (bits reg.Register) {
		lanes := a.register(mask, way, half)
		bits = a.maskBits(mask.kind, lanes)
		var order reg.Register
		for i, n := range values {
			if n.kind.wide() != mask.kind.wide() {
				continue
			}
			if order == nil {
				order = a.packingOrder(mask.kind, lanes, bits)
			}
			packed := a.fresh(n.kind)
			a.emit(either(n.kind.wide() && a.is512(), x86.VPERMPD, x86.VPERMPS), a.register(n, way, half), order, packed)
			a.emit(x86.VMOVUPS, packed, a.address(s.places[i], 0, 0))
		}
		return bits
	}
	pack(s.args[1], 0)
	for half := range 2 {
		a.tally(pack(s.args[2], half), count)
	}
}

// packingOrder returns the permutation that moves the lanes of a mask to the front.
func (a *assembler) packingOrder(kind Kind, mask, bits reg.Register) reg.Register {
	order := a.fresh(Int32)
	if a.is512() {
		a.emit(either(kind.wide(), x86.VPMOVZXDQ, x86.VMOVUPS), a.data.counting(), order)
		a.emit(either(kind.wide(), x86.VPCOMPRESSQ, x86.VPCOMPRESSD), order, mask, order)
		return order
	}
	table := a.fresh(pointer)
	a.emit(x86.LEAQ, a.data.packingOrders(kind.wide()), table)
	a.emit(x86.VPMOVZXBD, operand.Mem{Base: table, Index: bits, Scale: 8}, order)
	return order
}

// A dataSection holds the constants of one assembly file.
type dataSection struct {
	global *ir.Global
	known  map[string]int
}

func newDataSection() *dataSection {
	global := ir.NewStaticGlobal("constants")
	global.Attributes = attr.RODATA | attr.NOPTR
	return &dataSection{global, map[string]int{}}
}

func (d *dataSection) words(words ...uint64) operand.Mem {
	key := fmt.Sprint(words)
	if _, ok := d.known[key]; !ok {
		d.known[key] = d.global.Size
		for _, word := range words {
			d.global.Append(operand.U64(word))
		}
	}
	return d.global.Base().Offset(d.known[key])
}

func (d *dataSection) series(first, step, count uint64) operand.Mem {
	var words []uint64
	for n := first; n < first+step*count; n += 2 * step {
		words = append(words, n|(n+step)<<32)
	}
	return d.words(words...)
}

func (d *dataSection) counting() operand.Mem   { return d.series(0, 1, MostLanes) }
func (d *dataSection) oddNumbers() operand.Mem { return d.series(1, 2, 16) }

// packingOrders returns a table that has, for the bits of each AVX2 mask, a byte for each word that it selects.
func (d *dataSection) packingOrders(wide bool) operand.Mem {
	wordsPerLane := 1
	if wide {
		wordsPerLane = 2
	}
	orders := make([]uint64, 1<<(8/wordsPerLane))
	for mask := range orders {
		for rest := uint(mask); rest != 0; {
			lane := bits.Len(rest) - 1
			rest &^= 1 << lane
			for word := wordsPerLane - 1; word >= 0; word-- {
				orders[mask] = orders[mask]<<8 | uint64(lane*wordsPerLane+word)
			}
		}
	}
	return d.words(orders...)
}
