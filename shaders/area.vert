#version 330 core

// Left, top, right and bottom, as shares of the window.
uniform vec4 area;
out vec2 place;

void main() {
    place = vec2((gl_VertexID & 1) == 0 ? area.x : area.z, (gl_VertexID & 2) == 0 ? area.y : area.w);
    // Textures are top-down and the screen is bottom-up: this is the only flip.
    gl_Position = vec4(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
}
