package engine

import (
	"errors"
	"reflect"
	"runtime"
	"slices"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A strip is a run of a Picture's pixels that is anti-aliased in one batch.
type strip struct {
	from, to int
	// kept holds its further samples, if it has any and they are kept.
	kept    device.Field
	samples int
	// done says that its pixels are final, and lost that this is thanks to samples which were not kept.
	done, lost bool
}

const (
	// gpuSamples and coreSamples bound the further samples of a strip: enough to keep a GPU or a core busy.
	gpuSamples  = 12 << 20
	coreSamples = 1 << 18
	// mostKeptBytes bounds the further samples that a picture keeps. The rest are computed again for Recolor.
	mostKeptBytes = 512 << 20
	pointBytes    = 8
)

// room returns the most further samples that a strip may have.
func (p *Picture) room() int {
	samples := gpuSamples
	if !p.device.Info().GPU {
		samples = min(coreSamples*runtime.GOMAXPROCS(0), gpuSamples/3)
	}
	// Samples with more channels are slower, so fewer do, in the same memory.
	samples = samples / (pointBytes + device.SampleBytes(p.spec.Frame.Program.Channels)) * (pointBytes + device.SampleBytes(0))
	return min(max(samples>>p.spec.Thrift, p.sampling.most), (p.to-p.from)*p.sampling.most)
}

func (p *Picture) cutStrips() {
	if p.spec.Samples == 1 {
		return
	}
	// Each batch leaves a GPU waiting for its slowest samples, so its strips start long, and are cut if they overflow.
	each := p.sampling.most
	if p.spec.Samples == Adaptive && p.device.Info().GPU {
		each = 2
	}
	p.strips = cut(p.from, p.to, p.room()/each)
}

// cut returns strips that cover the pixels from..to, about equally long and no longer than most.
func cut(from, to, most int) []strip {
	strips := make([]strip, (to-from+most-1)/most)
	for i := range strips {
		strips[i] = strip{from: from + (to-from)*i/len(strips), to: from + (to-from)*(i+1)/len(strips)}
	}
	return strips
}

// startStrip chooses the further samples of the next strip, and starts on them.
func (p *Picture) startStrip() error {
	s := &p.strips[p.next]
	p.release(s)
	room := p.room()
	points, err := p.memory.points.take(p.device, room*pointBytes)
	if err != nil {
		return err
	}
	count, err := p.device.Refine(device.Refinement{
		Coloring: p.spec.Coloring, Field: p.first, Grid: p.grid, From: s.from, To: s.to,
		Patterns: p.sampling.patterns, Offsets: p.offsets,
		Spans: p.spans.Slice(s.from*device.SpanBytes, s.to*device.SpanBytes), Points: points,
	})
	if err != nil {
		return err
	}
	if count > room {
		// Some slack allows for the parts' being unevenly rough.
		p.strips = slices.Replace(p.strips, p.next, p.next+1, cut(s.from, s.to, max((s.to-s.from)*room/(count+count/4), 1))...)
		return nil
	}
	if count == 0 {
		p.more = device.Field{}
		return p.finishStrip()
	}
	if p.more, err = p.fieldFor(s, count, room); err != nil {
		return err
	}
	return p.startTask(device.Batch{Frame: p.spec.Frame, Source: device.Points(points.Slice(0, count*pointBytes)), Field: p.more})
}

// fieldFor returns memory for the further samples of a strip: its own if they can be kept, else some that is shared.
func (p *Picture) fieldFor(s *strip, count, room int) (device.Field, error) {
	channels := p.spec.Frame.Program.Channels
	if p.spec.Keep && (p.keptSamples+count)*device.SampleBytes(channels) <= mostKeptBytes>>p.spec.Thrift {
		field, err := device.NewField(p.device, count, channels)
		if !errors.Is(err, device.ErrMemory) {
			s.kept, s.samples = field, count
			p.keptSamples += count
			return field, err
		}
	}
	return p.memory.more.take(p.device, count, room, channels)
}

// finishStrip shades the strip whose samples have just been computed.
func (p *Picture) finishStrip() error {
	s := &p.strips[p.next]
	s.done, s.lost = true, p.more.Counts != nil && s.kept.Counts == nil
	p.skipDone()
	return p.shade(s.from, s.to, p.more)
}

func (p *Picture) skipDone() {
	for p.next < len(p.strips) && p.strips[p.next].done {
		p.next++
	}
}

// reshadeStrips shades every strip from the samples at hand, and marks those that need others.
func (p *Picture) reshadeStrips(rechoose bool) error {
	if p.task != nil {
		p.endTask()
		p.release(&p.strips[p.next])
	}
	for i := range p.strips {
		s := &p.strips[i]
		s.done = s.done && !s.lost && !rechoose
		if err := p.shade(s.from, s.to, s.kept); err != nil {
			return err
		}
	}
	p.next = 0
	p.skipDone()
	return nil
}

func (p *Picture) release(s *strip) {
	p.keptSamples -= s.samples
	s.kept.Free()
	s.kept, s.samples = device.Field{}, 0
}

func (p *Picture) dropStrips() {
	for i := range p.strips {
		p.release(&p.strips[i])
	}
	p.strips, p.next = nil, 0
}

// sameRoughness reports whether two colourings lead to the same choice of samples.
func sameRoughness(a, b scene.Coloring) bool {
	return a.Transfer == b.Transfer && a.Density == b.Density && a.Periods == b.Periods &&
		device.GaugeOf(a) == device.GaugeOf(b) && reflect.DeepEqual(a.Range, b.Range)
}
