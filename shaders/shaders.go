// Package shaders holds the GLSL that puts textures on the screen.
package shaders

import _ "embed"

// Vertex places a rectangle of the window, from four vertices of a triangle strip.
//
//go:embed area.vert
var Vertex string

// Fragment copies a texture.
//
//go:embed copy.frag
var Fragment string
