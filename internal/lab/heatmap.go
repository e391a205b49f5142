package lab

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"math/bits"
	"strconv"

	"github.com/lucasb-eyer/go-colorful"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// WriteHeatMap writes a PNG of the time for each block's width and height. The sweep had Blocks set.
func (r *SweepReport) WriteHeatMap(w io.Writer) error {
	const cellWidth, cellHeight, left, top = 68, 38, 120, 130
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 16, DPI: 72})
	if err != nil {
		return err
	}
	sheet := image.NewRGBA(image.Rect(0, 0, left+blockSides*cellWidth+24, top+blockSides*cellHeight+24))
	fill := func(box image.Rectangle, c color.Color) {
		draw.Draw(sheet, box, image.NewUniform(c), image.Point{}, draw.Src)
	}
	label := func(box image.Rectangle, ink color.Color, text string) {
		pen := font.Drawer{Dst: sheet, Src: image.NewUniform(ink), Face: face}
		pen.Dot = fixed.P((box.Min.X+box.Max.X-pen.MeasureString(text).Round())/2, (box.Min.Y+box.Max.Y+face.Metrics().CapHeight.Round())/2)
		pen.DrawString(text)
	}
	cell := func(column, row int) image.Rectangle {
		return image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(left+column*cellWidth, top+row*cellHeight))
	}

	t, best := r.blocks, r.blocks.best()
	fill(sheet.Rect, color.White)
	label(image.Rect(0, 12, sheet.Rect.Dx(), 44), color.Black,
		fmt.Sprintf("Milliseconds for the whole set at %s, %d iterations, on %s", pair(t.size), t.scene.Iterations, r.card.Name))
	label(cell(0, -2).Union(cell(blockSides-1, -2)), color.Black, "block width")
	label(cell(-1, blockSides/2).Sub(image.Pt(42, 0)), color.Black, "height")
	label(cell(blockSides/2+1, blockSides-2).Union(cell(blockSides-1, blockSides-2)), color.Gray{Y: 110},
		fmt.Sprintf("illegal: more than %d threads", r.card.ThreadsPerBlock))
	for i := range blockSides {
		label(cell(i, -1), color.Black, strconv.Itoa(1<<i))
		label(cell(-1, i), color.Black, strconv.Itoa(1<<i))
	}
	for _, row := range t.legal() {
		box := cell(bits.TrailingZeros(uint(row.Block.X)), bits.TrailingZeros(uint(row.Block.Y)))
		if row.Shape == best.Shape {
			fill(box.Inset(-1), color.Black)
		}
		shade, ink := heat(ratio(row.took, best.took))
		fill(box.Inset(2), shade)
		label(box, ink, fmt.Sprintf("%.3g", milliseconds(row.took)))
	}
	return png.Encode(w, sheet)
}

// heat returns a colour for a time that is so many times the best, and one to write on it. It spreads out the small
// factors, where most shapes lie, and is darkest from a warp's worth of waste on.
func heat(factor float64) (shade, ink color.Color) {
	level := math.Sqrt(min(math.Log(factor)/math.Log(warpLanes), 1))
	shade, ink = colorful.Hcl(100-130*level, 0.35+0.3*level, 0.97-0.72*level).Clamped(), color.Black
	if level > 0.55 {
		ink = color.White
	}
	return shade, ink
}
