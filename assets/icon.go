package assets

import _ "embed" // for the icon

// Icon is the program's icon, a PNG of 256×256. `make icon` draws it from icon.toml.
//
//go:embed icon.png
var Icon []byte
