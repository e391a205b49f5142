package scene

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A field reads and writes one setting of a scene as text. Set need only parse: check follows it, and may be nil.
type field struct {
	get   func(*Scene) string
	set   func(s *Scene, text string) error
	check func(*Scene) error
}

// want returns nil if ok, and otherwise an error that says what is wanted.
func want(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf("want "+format, args...)
}

// A part is a number in a scene, with its bounds.
type part struct {
	of        func(*Scene) *float64
	low, high float64
}

// numbers is the field of some numbers with commas between them. Those left out at the end keep their values.
func numbers(parts ...part) field {
	return field{
		get: func(s *Scene) string {
			values := make([]float64, len(parts))
			for i, p := range parts {
				values[i] = *p.of(s)
			}
			return formatFloats(values...)
		},
		set: func(s *Scene, text string) error {
			if strings.Count(text, ",") >= len(parts) {
				return errors.New("too many numbers (the decimal mark is a point)")
			}
			values, err := parseFloats(text)
			for i, x := range values {
				*parts[i].of(s) = x
			}
			return err
		},
		check: func(s *Scene) error {
			for _, p := range parts {
				if x := *p.of(s); !(x >= p.low && x <= p.high) {
					return fmt.Errorf("want a number from %g to %g, not %g", p.low, p.high, x)
				}
			}
			return nil
		},
	}
}

// strength is the field of a number from 0 to 1.
func strength(of func(*Scene) *float64) field { return numbers(part{of, 0, 1}) }

// toggle is the field of true or false.
func toggle(of func(*Scene) *bool) field {
	return field{
		get: func(s *Scene) string { return strconv.FormatBool(*of(s)) },
		set: func(s *Scene, text string) (err error) {
			*of(s), err = strconv.ParseBool(text)
			return want(err == nil, "true or false")
		},
	}
}

// count is the field of a number of iterations, in which a word stands for 0.
func count(zero string, of func(*Scene) *int64) field {
	wanted := fmt.Sprintf("a whole number from 1 to %g", float64(MaxIterations))
	if zero != "" {
		wanted += ", or " + zero
	}
	return field{
		get: func(s *Scene) string {
			if *of(s) == 0 {
				return zero
			}
			return strconv.FormatInt(*of(s), 10)
		},
		set: func(s *Scene, text string) (err error) {
			if *of(s) = 0; strings.EqualFold(text, zero) {
				return nil
			}
			*of(s), err = ParseInt(text)
			return want(err == nil && (*of(s) != 0 || zero == ""), "%s", wanted)
		},
		check: func(s *Scene) error { return want(*of(s) >= 0 && *of(s) <= MaxIterations, "%s", wanted) },
	}
}
