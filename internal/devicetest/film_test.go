package devicetest_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/device"
	"cardioid/internal/devicetest"
)

func randomColors(count int, seed uint64) []color.RGBA {
	r, colors := rand.New(rand.NewPCG(seed, 1)), make([]color.RGBA, count)
	for i := range colors {
		colors[i] = color.RGBA{R: uint8(r.Uint32()), G: uint8(r.Uint32()), B: uint8(r.IntN(24)), A: 255}
	}
	return colors
}

// projected runs an operation on copies of some pictures, and returns the bytes that it wrote.
func projected(t *testing.T, d device.Device, bytes int, operation func(out device.Buffer, in ...device.Buffer) error, in ...[]color.RGBA) []byte {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	result := make([]byte, bytes)
	contents := [][]byte{result}
	for _, colors := range in {
		contents = append(contents, device.Bytes(colors))
	}
	var buffers []device.Buffer
	for _, data := range contents {
		buffer, err := d.Allocate(len(data))
		check(err)
		defer buffer.Free()
		check(buffer.Write(data))
		buffers = append(buffers, buffer)
	}
	check(operation(buffers[0], buffers[1:]...))
	check(buffers[0].Read(result))
	return result
}

func channelsOf(c color.RGBA) mgl64.Vec3 { return mgl64.Vec3{float64(c.R), float64(c.G), float64(c.B)} }

func wantColor(t *testing.T, x, y int, got color.RGBA, want mgl64.Vec3, tolerance float64) {
	t.Helper()
	for i, channel := range channelsOf(got) {
		if math.Abs(channel-want[i]) > tolerance || got.A != 255 {
			t.Fatalf("pixel %d,%d is %v, want %.1f", x, y, got, want)
		}
	}
}

// tentMean is the definition of a ring's light at a place.
func tentMean(colors []color.RGBA, ring device.Ring, radius, angle float64) (light mgl64.Vec3) {
	density := float64(ring.Columns) / (2 * math.Pi)
	reach, x, y := max(device.TentRadius*density/radius, 1), angle*density, (float64(ring.Top)-math.Log(radius))*density
	var total float64
	for row := math.Ceil(y - reach); row < y+reach; row++ {
		for column := math.Ceil(x - reach); column < x+reach; column++ {
			at := int32(ring.First) + min(max(int32(row), 0), ring.Rows-1)*ring.Columns + (int32(column)+9*ring.Columns)%ring.Columns
			c, _ := colorful.MakeColor(colors[at])
			r, g, b := c.LinearRgb()
			weight := (reach - math.Abs(row-y)) * (reach - math.Abs(column-x))
			light, total = light.Add(mgl64.Vec3{r, g, b}.Mul(weight)), total+weight
		}
	}
	return light.Mul(1 / total)
}

func TestUnroll(t *testing.T) {
	rings := []device.Ring{
		{Columns: 600, Rows: 190, Top: 4.6, Inner: 16},
		{First: 600 * 190, Columns: 150, Rows: 60, Top: 3.2, Inner: 4},
		{First: 600*190 + 150*60, Columns: 24, Rows: 16, Top: 2, Inner: 0.7},
	}
	colors := randomColors(600*190+150*60+24*16, 1)
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, turn := range []float64{0, 3.1, -40} {
			u := device.Unrolling{Size: image.Pt(141, 50), Focus: mgl64.Vec2{30.5, 20.5}, Turn: turn, Rings: rings}
			got := device.Values[color.RGBA](projected(t, d, 4*u.Size.X*u.Size.Y, func(out device.Buffer, in ...device.Buffer) error {
				u.Pixels, u.Colors = out, in[0]
				return d.Unroll(u)
			}, colors))
			for i, c := range got {
				column, row := i%u.Size.X, i/u.Size.X
				x, y := float64(column)+0.5-u.Focus[0], u.Focus[1]-float64(row)-0.5
				radius, angle := max(math.Hypot(x, y), 0.7), math.Atan2(y, x)+turn
				var light mgl64.Vec3
				left := 1.0
				for k, ring := range rings {
					own := mgl64.Clamp((radius/float64(ring.Inner)-1)/(device.RingFade-1), 0, 1)
					if k == len(rings)-1 {
						own = 1
					}
					if own*left > 0 {
						light, left = light.Add(tentMean(colors, ring, radius, angle).Mul(own*left)), left*(1-own)
					}
				}
				want := colorful.LinearRgb(light.Elem())
				// Where a tent covers few samples of noise, a hundredth of a pixel shows.
				wantColor(t, column, row, c, mgl64.Vec3{want.R, want.G, want.B}.Mul(255), 1.5+radius/8)
			}
		}
	})
}

func TestUnrollKeepsFlatColours(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for level := range 256 {
			flat := color.RGBA{R: uint8(level), G: uint8(255 - level), B: 255, A: 255}
			colors := make([]color.RGBA, 90)
			for i := range colors {
				colors[i] = flat
			}
			u := device.Unrolling{Size: image.Pt(20, 1), Rings: []device.Ring{{Columns: 90, Rows: 1, Inner: 0.5}}}
			for i, c := range device.Values[color.RGBA](projected(t, d, 80, func(out device.Buffer, in ...device.Buffer) error {
				u.Pixels, u.Colors = out, in[0]
				return d.Unroll(u)
			}, colors)) {
				wantColor(t, i, 0, c, channelsOf(flat), 0)
			}
		}
	})
}

func TestDissolve(t *testing.T) {
	size := image.Pt(37, 21)
	slides := []device.Slide{
		{Size: size, Matrix: mgl64.Ident2()},
		{Size: image.Pt(50, 40), Matrix: mgl64.Rotate2D(0.3).Mul(1.5), Origin: mgl64.Vec2{3.3, -2}},
	}
	colors := [][]color.RGBA{randomColors(size.X*size.Y, 2), randomColors(50*40, 3)}
	read := func(k, column, row int) (sum mgl64.Vec3) {
		s := slides[k]
		place := s.Matrix.Mul2x1(mgl64.Vec2{float64(column) + 0.5, float64(row) + 0.5}).Add(s.Origin)
		x, y := mgl64.Clamp(place[0]-0.5, 0, float64(s.Size.X-1)), mgl64.Clamp(place[1]-0.5, 0, float64(s.Size.Y-1))
		for i, c := range colors[k] {
			sum = sum.Add(channelsOf(c).Mul(max(1-math.Abs(float64(i%s.Size.X)-x), 0) * max(1-math.Abs(float64(i/s.Size.X)-y), 0)))
		}
		return sum
	}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, share := range []float64{0, 0.3, 1} {
			s := device.Dissolving{Size: size, From: slides[0], To: slides[1], Share: share}
			for i, c := range device.Values[color.RGBA](projected(t, d, 4*size.X*size.Y, func(out device.Buffer, in ...device.Buffer) error {
				s.Pixels, s.From.Pixels, s.To.Pixels = out, in[0], in[1]
				return d.Dissolve(s)
			}, colors...)) {
				column, row := i%size.X, i/size.X
				wantColor(t, column, row, c, read(0, column, row).Mul(1-share).Add(read(1, column, row).Mul(share)), min(3, 10*share))
			}
		}
	})
}

func TestToVideo(t *testing.T) {
	size := image.Pt(70, 38)
	area := size.X * size.Y
	colors := randomColors(area, 4)
	copy(colors, []color.RGBA{{A: 255}, {R: 255, G: 255, B: 255}, {R: 255}, {B: 255}})
	luma := func(c mgl64.Vec3) float64 { return c.Dot(mgl64.Vec3{0.2126, 0.7152, 0.0722}) }
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		planes := projected(t, d, area*3/2, func(out device.Buffer, in ...device.Buffer) error { return d.ToVideo(out, in[0], size) }, colors)
		want := func(at int, value float64) {
			if math.Abs(float64(planes[at])-value) > 0.51 {
				t.Fatalf("byte %d is %d, want %.2f", at, planes[at], value)
			}
		}
		for i, c := range colors {
			want(i, 16+luma(channelsOf(c))*219/255)
		}
		for i := range area / 4 {
			var mean mgl64.Vec3
			for _, step := range []int{0, 1, size.X, size.X + 1} {
				mean = mean.Add(channelsOf(colors[i/(size.X/2)*2*size.X+i%(size.X/2)*2+step]).Mul(0.25))
			}
			want(area+i, 128+(mean[2]-luma(mean))/1.8556*224/255)
			want(area+area/4+i, 128+(mean[0]-luma(mean))/1.5748*224/255)
		}
	})
}
