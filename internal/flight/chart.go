package flight

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// The number of patches along each side of a chart.
const (
	chartColumns = 24
	chartRows    = 16
)

// A chart tells how well the layers cover an area, patch by patch.
type chart struct {
	area area
	// fine is that of the best layer that covers a patch, or −Inf. least is the lowest.
	fine  [chartColumns * chartRows]float64
	least float64
	// useful lists the layers that are the best for some patch.
	useful []*layer
}

func newChart(layers []placed, a area) *chart {
	ch := &chart{area: a, least: math.Inf(1)}
	layers = slices.DeleteFunc(slices.Clone(layers), func(p placed) bool { return !p.places(a).overlaps(p.bounds()) })
	slices.SortStableFunc(layers, func(p, q placed) int { return cmp.Compare(q.fine, p.fine) })
	for i := range ch.fine {
		ch.fine[i] = ch.rate(layers, ch.patch(i))
		ch.least = min(ch.least, ch.fine[i])
	}
	return ch
}

// rate returns how fine a patch is, given the layers from the finest down.
func (ch *chart) rate(layers []placed, patch area) float64 {
	whole := finestOver(layers, patch)
	if whole == len(layers) {
		return math.Inf(-1)
	}
	// Finer layers may cover it between them. Should a gap slip through this test, the coarser one shows there.
	var best [9]int
	for k := range best {
		across, up := float64(k%3)/2, float64(k/3)/2
		point := mgl64.Vec2{(1-across)*patch.min[0] + across*patch.max[0], (1-up)*patch.min[1] + up*patch.max[1]}
		if best[k] = finestOver(layers[:whole], area{point, point}); best[k] == whole {
			ch.use(layers[whole].layer)
			return layers[whole].fine
		}
	}
	for _, j := range best {
		ch.use(layers[j].layer)
	}
	return layers[slices.Max(best[:])].fine
}

// finestOver returns the index of the first layer that covers an area, or the number of layers.
func finestOver(layers []placed, a area) int {
	for i := range layers {
		if layers[i].covers(a) {
			return i
		}
	}
	return len(layers)
}

func (ch *chart) use(l *layer) {
	if !slices.Contains(ch.useful, l) {
		ch.useful = append(ch.useful, l)
	}
}

func (ch *chart) patch(i int) area {
	width, height := (ch.area.max[0]-ch.area.min[0])/chartColumns, (ch.area.max[1]-ch.area.min[1])/chartRows
	x, y := ch.area.min[0]+width*float64(i%chartColumns), ch.area.min[1]+height*float64(i/chartColumns)
	return area{mgl64.Vec2{x, y}, mgl64.Vec2{x + width, y + height}}
}

func (ch *chart) bare() bool { return math.IsInf(ch.least, -1) }

// anything is a value of fine that every layer reaches.
const anything = -math.MaxFloat64

// lacking returns the patches that are less than so fine.
func (ch *chart) lacking(fine float64) []area {
	var patches []area
	for i, has := range ch.fine {
		if has < fine-slack {
			patches = append(patches, ch.patch(i))
		}
	}
	return patches
}

// nearest returns the patch that is nearest to an offset.
func nearest(patches []area, to mgl64.Vec2) area {
	distance := func(a area) float64 {
		x, y := a.min[0]+a.max[0]-2*to[0], a.min[1]+a.max[1]-2*to[1]
		return x*x + y*y
	}
	return slices.MinFunc(patches, func(a, b area) int { return cmp.Compare(distance(a), distance(b)) })
}

// nextCells returns a rectangle of cells to compute for some patches, of about so many samples. It has one of the
// cells of first, which the layer reaches but does not cover.
func (p *placed) nextCells(patches []area, first area, samples int) image.Rectangle {
	wanted := make([]bool, len(p.done))
	for _, patch := range patches {
		if places := p.places(patch); places.overlaps(p.bounds()) {
			p.mark(wanted, p.cellsOf(places))
		}
	}
	var cells image.Rectangle
	seeds := p.cellsOf(p.places(first))
	for y := seeds.Min.Y; y < seeds.Max.Y; y++ {
		for x := seeds.Min.X; x < seeds.Max.X; x++ {
			if !p.done[y*p.cells.X+x] {
				cells = image.Rect(x, y, x+1, y+1)
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			edge := beyond(cells, step)
			if edge.In(image.Rectangle{Max: p.cells}) && areaOf(cells)*p.cell*p.cell < samples &&
				p.count(p.done, edge) == 0 && 4*p.count(wanted, edge) >= 3*areaOf(edge) {
				cells, grew = cells.Union(edge), true
			}
		}
	}
	return cells
}

// beyond returns the row or column that lies next to a rectangle in a direction.
func beyond(r image.Rectangle, direction image.Point) image.Rectangle {
	return r.Add(direction).Intersect(r.Add(image.Pt(direction.X*r.Dx(), direction.Y*r.Dy())))
}
