#version 330
uniform vec4 fog = vec4(0.25, 0.5, 0.75, 1.0);
in vec4 shade;
out vec4 colour;

void main() {
    colour = shade * fog;
}
