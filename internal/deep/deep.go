// Package deep builds the tables that carry a pixel through the part of its orbit that needs high precision.
package deep

// Jumps is a table of polynomials, each worth many steps of z^p + c.
type Jumps struct{}

// Skips is a reference orbit with a table of linear short cuts along it.
type Skips struct{}
