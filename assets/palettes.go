// Package assets holds the data that is built into the program.
package assets

import _ "embed"

// Palettes is the TOML list of the built-in palettes. The first is the default.
//
//go:embed palettes.toml
var Palettes []byte
