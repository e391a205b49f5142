//go:build !headless

package render

import (
	"fmt"
	"image"
	"time"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"cardioid/internal/device"
	"cardioid/internal/ui"
	"cardioid/shaders"
)

// Fill lets draw write the next picture, as top-down RGBA bytes, into a buffer of a device. If draw returns false,
// the last picture stays. An error is the device's.
func (w *Window) Fill(d device.Device, size image.Point, draw func(pixels device.Buffer) bool) error {
	return w.transfer.Carry(d, size, draw, func(host []byte) { w.screen.picture.upload(size, image.Rectangle{Max: size}, host) })
}

// Transport says how the last picture reached the screen.
func (w *Window) Transport() string { return w.transfer.Name() }

// Show puts the picture on the screen under an overlay. It returns the moment at which all but the swap was done.
func (w *Window) Show(overlay ui.Layer) time.Time {
	size := overlay.Image.Rect.Max
	for _, area := range overlay.Repainted {
		w.screen.overlay.upload(size, area, overlay.Image.Pix[overlay.Image.PixOffset(area.Min.X, area.Min.Y):])
	}
	w.screen.covered = append(w.screen.covered[:0], overlay.Covered...)
	w.screen.draw(size)
	ready := time.Now()
	w.window.SwapBuffers()
	w.shown, w.damaged = true, false
	return ready
}

// repair shows the last frame again if the window is damaged.
func (w *Window) repair() {
	if w.damaged {
		w.screen.draw(image.Pt(w.window.GetFramebufferSize()))
		w.window.SwapBuffers()
		w.damaged = false
	}
}

// A screen is the GL state: two textures and the program that copies them.
type screen struct {
	picture, overlay texture
	covered          []image.Rectangle
	area             int32
	maxSide          int
}

func newScreen() (*screen, error) {
	program := gl.CreateProgram()
	for kind, text := range map[uint32]string{gl.VERTEX_SHADER: shaders.Vertex, gl.FRAGMENT_SHADER: shaders.Fragment} {
		shader := gl.CreateShader(kind)
		source, free := gl.Strs(text + "\x00")
		gl.ShaderSource(shader, 1, source, nil)
		free()
		gl.CompileShader(shader)
		gl.AttachShader(program, shader)
	}
	gl.LinkProgram(program)
	var linked, maxSide int32
	if gl.GetProgramiv(program, gl.LINK_STATUS, &linked); linked == gl.FALSE {
		var report [1024]byte
		gl.GetProgramInfoLog(program, int32(len(report)), nil, &report[0])
		return nil, fmt.Errorf("the OpenGL driver refuses our shaders (%q); try updating it", gl.GoStr(&report[0]))
	}
	gl.UseProgram(program)
	var vertices uint32
	gl.GenVertexArrays(1, &vertices)
	gl.BindVertexArray(vertices)
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	gl.GetIntegerv(gl.MAX_TEXTURE_SIZE, &maxSide)
	return &screen{
		picture: newTexture(), overlay: newTexture(),
		area: gl.GetUniformLocation(program, gl.Str("area\x00")), maxSide: int(maxSide),
	}, nil
}

// draw blends only the covered areas of the overlay, since software GL pays for every pixel.
func (s *screen) draw(size image.Point) {
	gl.Viewport(0, 0, int32(size.X), int32(size.Y))
	gl.Disable(gl.BLEND)
	if s.picture.size == (image.Point{}) {
		gl.Clear(gl.COLOR_BUFFER_BIT)
	} else {
		s.copy(s.picture, image.Rectangle{Max: s.picture.size})
	}
	gl.Enable(gl.BLEND)
	for _, area := range s.covered {
		s.copy(s.overlay, area)
	}
}

func (s *screen) copy(t texture, area image.Rectangle) {
	width, height := float32(t.size.X), float32(t.size.Y)
	gl.BindTexture(gl.TEXTURE_2D, t.name)
	gl.Uniform4f(s.area, float32(area.Min.X)/width, float32(area.Min.Y)/height, float32(area.Max.X)/width, float32(area.Max.Y)/height)
	gl.DrawArrays(gl.TRIANGLE_STRIP, 0, 4)
}

type texture struct {
	name uint32
	size image.Point
}

func newTexture() (t texture) {
	gl.GenTextures(1, &t.name)
	gl.BindTexture(gl.TEXTURE_2D, t.name)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE)
	return t
}

// upload fills an area of t from a picture of some size: in host memory, from the area's first pixel, or in the bound
// pixel buffer if that is nil. The rest of t is lost if the size is new.
func (t *texture) upload(size image.Point, area image.Rectangle, host []byte) {
	gl.BindTexture(gl.TEXTURE_2D, t.name)
	// This comes first, since making the texture also reads the pixel buffer, and fails if the rows overrun it.
	gl.PixelStorei(gl.UNPACK_ROW_LENGTH, int32(size.X))
	if t.size != size {
		t.size = size
		// Given the choice, Mesa then stores BGRA, the one layout that llvmpipe copies without running the shader.
		// That halves a frame's cost, even though uploads must be swizzled.
		gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA, int32(size.X), int32(size.Y), 0, gl.BGRA, gl.UNSIGNED_BYTE, nil)
	}
	gl.TexSubImage2D(gl.TEXTURE_2D, 0, int32(area.Min.X), int32(area.Min.Y), int32(area.Dx()), int32(area.Dy()),
		gl.RGBA, gl.UNSIGNED_BYTE, unsafe.Pointer(unsafe.SliceData(host)))
}
