// Package bench times the engine on a fixed set of scenes, beside the baselines.
package bench

import (
	_ "embed"
	"encoding/csv"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"cardioid/internal/scene"
)

//go:embed scenes.tsv
var table string

// A Case is a benchmark scene.
type Case struct {
	Group, Name string
	Scene       scene.Scene
	// Size is that for a GPU.
	Size, CPUSize image.Point
	// Textbook names the baseline kernel's number type, and is empty where the scene has no baseline.
	Textbook string
}

// Cases returns the scenes with one of the given names or groups, or all if none is given.
func Cases(names ...string) ([]Case, error) {
	reader := csv.NewReader(strings.NewReader(table))
	reader.Comma, reader.Comment = '\t', '#'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var cases []Case
	unknown := slices.Clone(names)
	for _, row := range rows[1:] {
		group, name := row[0], row[1]
		if len(names) > 0 && !slices.Contains(names, group) && !slices.Contains(names, name) {
			continue
		}
		unknown = slices.DeleteFunc(unknown, func(n string) bool { return n == group || n == name })
		c, err := parseCase(rows[0], row)
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("there is no benchmark scene or group %s; the groups are direct, deep and other", scene.Quote(unknown[0]))
	}
	return cases, nil
}

func parseCase(header, row []string) (c Case, err error) {
	const firstKey = 5
	keys := map[string]string{}
	for i := firstKey; i < len(row); i++ {
		if row[i] != "-" {
			keys[header[i]] = row[i]
		}
	}
	c = Case{Group: row[0], Name: row[1], Textbook: strings.Trim(row[4], "-")}
	var sizeErr, cpuSizeErr error
	c.Size, sizeErr = scene.ParseSize(row[2])
	c.CPUSize, cpuSizeErr = scene.ParseSize(row[3])
	c.Scene, err = scene.Default().WithAll(keys)
	return c, errors.Join(err, sizeErr, cpuSizeErr)
}
