// Package flattoml reads TOML as a list of keys with their lines and the text of their values. Unlike decoding into
// Go values, it keeps every digit of a number.
package flattoml

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	// MaxSize bounds a file, in bytes. It holds a scene with every number and list at its longest.
	MaxSize = 2 << 20

	maxSettings  = 10_000
	maxKeyLength = 200
)

// A Setting is one value of a file.
type Setting struct {
	// Key has dots between its parts, and numbers the tables of an array from 0: formula.0.power.
	Key string
	// Text is a string's contents, or another value as it is written. Commas join the items of a list.
	Text string
	Line int
}

type reader struct {
	parser   unstable.Parser
	settings []Setting
	lines    map[string]int
	// line is that of the byte at offset.
	line, offset int
}

// Read returns the settings in their order. With an error, it returns those before it.
func Read(data []byte) ([]Setting, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("too large: a TOML file has at most %d MB", MaxSize>>20)
	}
	r := reader{lines: map[string]int{}, line: 1}
	table, arrays := "", map[string]int{}
	for r.parser.Reset(data); r.parser.NextExpression(); {
		node := r.parser.Expression()
		switch key := r.key(node); node.Kind {
		case unstable.Table:
			table = key + "."
		case unstable.ArrayTable:
			table = key + "." + strconv.Itoa(arrays[key]) + "."
			arrays[key]++
			// Even an empty table has its place in the array.
			if err := r.add(strings.TrimSuffix(table, "."), ""); err != nil {
				return r.settings, err
			}
		default:
			if err := r.value(table+key, node.Value()); err != nil {
				return r.settings, err
			}
		}
	}
	if bad, ok := errors.AsType[*unstable.ParserError](r.parser.Error()); ok {
		r.moveTo(r.parser.Range(bad.Highlight))
		return r.settings, fmt.Errorf("line %d: %s", r.line, bad.Message)
	}
	return r.settings, r.parser.Error()
}

func (r *reader) moveTo(place unstable.Range) {
	if offset := int(place.Offset); offset > r.offset {
		r.line += bytes.Count(r.parser.Data()[r.offset:offset], []byte("\n"))
		r.offset = offset
	}
}

func (r *reader) key(node *unstable.Node) string {
	var parts []string
	for part := node.Key(); part.Next(); {
		r.moveTo(part.Node().Raw)
		parts = append(parts, string(part.Node().Data))
	}
	return strings.Join(parts, ".")
}

func (r *reader) value(key string, node *unstable.Node) (err error) {
	if len(key) > maxKeyLength || node.Kind != unstable.InlineTable && node.Kind != unstable.Array {
		return r.add(key, string(node.Data))
	}
	var items []string
	for child, i := node.Children(), 0; err == nil && child.Next(); i++ {
		switch item := child.Node(); item.Kind {
		case unstable.KeyValue:
			err = r.value(key+"."+r.key(item), item.Value())
		case unstable.InlineTable, unstable.Array:
			err = r.value(key+"."+strconv.Itoa(i), item)
		default:
			items = append(items, string(item.Data))
		}
	}
	if err != nil || items == nil && node.Child() != nil {
		return err
	}
	return r.add(key, strings.Join(items, ","))
}

func (r *reader) add(key, text string) error {
	if len(r.settings) == maxSettings || len(key) > maxKeyLength {
		return fmt.Errorf("line %d: a file has at most %d keys, of at most %d letters", r.line, maxSettings, maxKeyLength)
	}
	if first, ok := r.lines[key]; ok {
		return fmt.Errorf("line %d: %q was already set on line %d", r.line, key, first)
	}
	r.lines[key] = r.line
	r.settings = append(r.settings, Setting{key, text, r.line})
	return nil
}
