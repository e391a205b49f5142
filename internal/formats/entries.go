package formats

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"cardioid/internal/scene"
)

// An EntryError says that a file has many entries, and that none of them was chosen.
type EntryError struct {
	// Wanted is the entry that was asked for in vain, if any.
	Wanted string
	// Names are those of all entries. An entry can also be chosen by its number, from 1.
	Names []string
}

func (e *EntryError) Error() string {
	const mostShown = 120
	shown := make([]string, min(len(e.Names), mostShown))
	for i := range shown {
		shown[i] = scene.Quote(e.Names[i])
	}
	if len(e.Names) > mostShown {
		shown = append(shown, "…")
	}
	text := fmt.Sprintf("choose one of its %d entries by name or number: %s", len(e.Names), strings.Join(shown, ", "))
	if e.Wanted != "" {
		return "no entry " + scene.Quote(e.Wanted) + "; " + text
	}
	return text
}

// An entry is one Name { … } of a file of Fractint or Ultra Fractal.
type entry struct {
	name string
	// body is without comments, and its continued lines are joined.
	body string
}

// chosenEntry returns the entry that is wanted, or the only one.
func (src source) chosenEntry() (entry, error) {
	entries, err := splitEntries(src.text)
	switch {
	case err != nil:
		return entry{}, err
	case len(entries) == 0:
		return entry{}, errors.New("the file has no entry of the form Name { … }")
	case len(entries) == 1 && src.entry == "":
		return entries[0], nil
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.name
	}
	i := slices.Index(names, src.entry)
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, src.entry) })
	}
	if number, err := strconv.Atoi(src.entry); i < 0 && err == nil && number <= len(names) {
		i = number - 1
	}
	if i < 0 || src.entry == "" {
		return entry{}, &EntryError{src.entry, names}
	}
	return entries[i], nil
}

// splitEntries returns the entries of a text, except those that hold comments or the code of formulas.
func splitEntries(text string) ([]entry, error) {
	const mostEntries = 100_000
	var entries []entry
	for name := ""; text != ""; {
		end := strings.IndexAny(text, "{;\n")
		if end < 0 {
			break
		}
		if before := strings.TrimSpace(text[:end]); before != "" {
			name = oneLine(before, scene.MaxNameLength)
		}
		if text[end] != '{' {
			_, text, _ = strings.Cut(text[end:], "\n")
			continue
		}
		body, rest, closed := scanBody(text[end+1:])
		prefix, _, isCode := strings.Cut(strings.ToLower(name), ":")
		skipped := prefix == "comment" || isCode && slices.Contains([]string{"frm", "ifs", "lsys"}, prefix)
		switch {
		case !closed || !skipped && unquotedBrace(body):
			return nil, fmt.Errorf("entry %s is cut off: it has no closing brace", scene.Quote(name))
		case len(entries) == mostEntries:
			return nil, fmt.Errorf("a file has at most %d entries", mostEntries)
		case !skipped:
			entries = append(entries, entry{name, body})
		}
		name, text = "", rest
	}
	return entries, nil
}

// scanBody reads up to the closing brace.
func scanBody(text string) (body, rest string, closed bool) {
	var out strings.Builder
	quoted := false
	for text != "" {
		c := text[0]
		switch text = text[1:]; {
		case c == '\\' && strings.HasPrefix(strings.TrimLeft(text, " \t"), "\n"):
			text = strings.TrimLeft(text, " \t\n")
			continue
		case c == ';' && !quoted:
			_, text, _ = strings.Cut(text, "\n")
			c = '\n'
		case c == '}' && !quoted:
			return out.String(), text, true
		case c == '"' || c == '\n':
			quoted = !quoted && c == '"'
		}
		out.WriteByte(c)
	}
	return "", "", false
}

// unquotedBrace reports whether the next entry begins inside a body.
func unquotedBrace(body string) bool {
	for key := range pairs(body) {
		if strings.Contains(key, "{") {
			return true
		}
	}
	return false
}

// pairs yields the key=value words of a body, with keys in lower case and values without their quotes.
func pairs(body string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		quoted := false
		for start, i := 0, 0; i <= len(body); i++ {
			if i < len(body) && body[i] != '\n' {
				if quoted = quoted != (body[i] == '"'); quoted || body[i] > ' ' {
					continue
				}
			}
			key, value, _ := strings.Cut(body[start:i], "=")
			if key != "" && !yield(strings.ToLower(key), strings.Trim(value, `"`)) {
				return
			}
			start, quoted = i+1, false
		}
	}
}

// inEntry puts an entry's name before an error.
func inEntry(e entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("entry %s: %w", scene.Quote(e.name), err)
}
