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
	// Dive, unless it is 0, is the number of the random view that takes the place of Scene.
	Dive int
	// Size is that for a GPU.
	Size, CPUSize image.Point
	// Textbook names the baseline kernel's number type, and is empty where the scene has no baseline.
	Textbook string
}

// Cases returns the scenes with one of the given names or groups, or all but the random ones if none is given.
func Cases(names ...string) ([]Case, error) {
	reader := csv.NewReader(strings.NewReader(table))
	reader.Comma, reader.Comment = '\t', '#'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, row := range rows[1:] {
		c, err := parseCase(rows[0], row)
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	if len(names) == 0 {
		return cases, nil
	}
	cases = append(cases, randomCases()...)
	for _, name := range names {
		if !slices.ContainsFunc(cases, func(c Case) bool { return c.Group == name || c.Name == name }) {
			return nil, fmt.Errorf("there is no benchmark scene or group %s; the groups are direct, deep, other and random", scene.Quote(name))
		}
	}
	return slices.DeleteFunc(cases, func(c Case) bool { return !slices.Contains(names, c.Group) && !slices.Contains(names, c.Name) }), nil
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
