package scene

import (
	"fmt"
	"slices"
	"strings"
)

// A Key is one setting of a scene. Its name and its text are the same in flags, native files and the window.
type Key struct {
	Name string
	// Form shows what a value looks like. It is empty if the value is true or false.
	Form string
	Help string
	field
}

// A KeyError is a value that its key cannot take.
type KeyError struct {
	Key, Text string
	Err       error
}

func (e *KeyError) Error() string { return fmt.Sprintf("%s %s: %v", e.Key, Quote(e.Text), e.Err) }

func (e *KeyError) Unwrap() error { return e.Err }

func findKey(name string) (Key, error) {
	i := slices.IndexFunc(Keys, func(k Key) bool { return k.Name == name })
	if i < 0 {
		names := make([]string, len(Keys))
		for i, k := range Keys {
			names[i] = k.Name
		}
		return Key{}, fmt.Errorf("unknown key %s; the keys are %s", Quote(name), strings.Join(names, ", "))
	}
	return Keys[i], nil
}

func (k Key) validate(s *Scene) error {
	if k.check == nil {
		return nil
	}
	return k.check(s)
}

// Text returns the value of one of Keys, in the form that With reads. A seed or a period that s lacks is "".
func (s Scene) Text(key string) string {
	k, err := findKey(key)
	if err != nil {
		panic(err)
	}
	return k.get(&s)
}

// With returns s with a new value for one of Keys, or s itself and an error. It forgets a period that no longer holds.
func (s Scene) With(key, text string) (Scene, error) {
	k, err := findKey(key)
	if err != nil {
		return s, err
	}
	t := s
	if err = k.set(&t, strings.TrimSpace(text)); err == nil {
		err = k.validate(&t)
	}
	if err != nil {
		return s, &KeyError{key, text, err}
	}
	if t.Period != 0 && (!t.SameFractal(s) || !t.Center.Equal(s.Center)) {
		t.Period = 0
	}
	return t, nil
}

// WithAll is With for several keys at once. A scene that is at home stays at home when its fractal changes, except for
// a centre or a zoom among the values. Beside colors, palette is only their name.
func (s Scene) WithAll(values map[string]string) (t Scene, err error) {
	for name := range values {
		if _, err := findKey(name); err != nil {
			return s, err
		}
	}
	given := func(key string) bool { _, ok := values[key]; return ok }
	t = s
	for _, k := range Keys {
		if !given(k.Name) || k.Name == "palette" && given("colors") {
			continue
		}
		if t, err = t.With(k.Name, values[k.Name]); err != nil {
			return s, err
		}
	}
	if given("palette") && given("colors") {
		t.Coloring.Palette.Name = values["palette"]
	}
	if home := s.Home(); s.Center.Equal(home.Center) && s.Zoom.Equal(home.Zoom) {
		if !given("center") {
			t.Center = t.Home().Center
		}
		if !given("zoom") {
			t.Zoom = t.Home().Zoom
		}
	}
	if err := t.Validate(); err != nil {
		return s, err
	}
	return t, nil
}

// Validate returns a KeyError for the first value of s that is beyond its limits.
func (s Scene) Validate() error {
	for _, k := range Keys {
		if err := k.validate(&s); err != nil {
			return &KeyError{k.Name, k.get(&s), err}
		}
	}
	return nil
}
