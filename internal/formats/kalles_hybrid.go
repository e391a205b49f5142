package formats

import (
	"errors"
	"fmt"
	"strings"

	"cardioid/internal/scene"
)

var errHybrid = errors.New("want a hybrid formula such as 0/1|1,1,0,0,2,1,0;0,0,0,0,0,0,0;0")

// parseHybrid reads Kalles Fraktaler's loopstart/stanza/…, in which a stanza is repeats|line|… and makes one step.
func parseHybrid(text string) ([]step, error) {
	const longest = 10_000
	stanzas := strings.Split(text[:min(len(text), longest)], "/")[1:]
	if len(stanzas) == 0 || len(text) > longest {
		return nil, errHybrid
	}
	steps := make([]step, len(stanzas))
	for i, stanza := range stanzas {
		var lines []step
		for _, text := range strings.Split(stanza, "|")[1:] {
			line, err := parseHybridLine(text)
			if err != nil {
				return nil, err
			}
			lines = append(lines, line)
		}
		steps[i] = func(z complex128) complex128 {
			for _, line := range lines {
				z = line(z)
			}
			return z
		}
	}
	return steps, nil
}

// parseHybridLine reads operator;operator;combine.
func parseHybridLine(text string) (step, error) {
	parts := strings.Split(text, ";")
	if len(parts) != 3 {
		return nil, errHybrid
	}
	a, b := parseOperator(parts[0]), parseOperator(parts[1])
	line := map[string]step{
		"0": func(z complex128) complex128 { return a(z) + b(z) },
		"1": func(z complex128) complex128 { return a(z) - b(z) },
		"2": func(z complex128) complex128 { return a(z) * b(z) },
		"3": func(z complex128) complex128 { return a(z) / b(z) },
	}[parts[2]]
	if a == nil || b == nil || line == nil {
		return nil, errHybrid
	}
	return line, nil
}

// parseOperator reads absx,absy,negx,negy,power,factorRe,factorIm. It returns nil for anything else.
func parseOperator(text string) step {
	var n []float64
	for word := range strings.SplitSeq(text, ",") {
		x, err := scene.ParseFloat(word)
		if err != nil {
			return nil
		}
		n = append(n, x)
	}
	if len(n) != 7 {
		return nil
	}
	fold := folds{n[0] != 0, n[1] != 0, n[2] != 0, n[3] != 0}
	return func(z complex128) complex128 { return raise(fold.apply(z), int64(n[4])) * complex(n[5], n[6]) }
}

// formatHybrid returns the hybrid that is a scene's formula.
func formatHybrid(s scene.Scene) string {
	line := func(f folds, power int) string {
		return fmt.Sprintf("|%d,%d,%d,%d,%d,1,0;0,0,0,0,0,0,0;0", bit(f.absX), bit(f.absY), bit(f.negX), bit(f.negY), power)
	}
	before, after := foldsOf(s.Formula)
	if after == (folds{}) {
		return "0/1" + line(before, s.Power)
	}
	return "0/1" + line(before, s.Power) + line(after, 1)
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}
