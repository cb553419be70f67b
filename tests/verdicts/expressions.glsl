//// frag
#version 450
void main() {
    vec3 v = vec3(1);
    int i = 1.5; //! expected int, found float
    float f = missing; //! `missing`
    v.xx = vec2(1); //! cannot repeat a component
    f = v.w; //! no such components
    f = v.xg.x; //! no such components
    f = v[3]; //! out of range
    f = v[1.0]; //! must be an integer
    v = v * mat2(1); //! found vec3 and mat2
    f = f % 2.0; //! does not take such operands
    v + v = v; //! can be written
    gl_FragCoord.x = 1.0; //! read-only
    v = vec3(1, 2); //! too few values
    v = vec3(1, 2, 3, 4); //! too many values
    mat2 m = mat2(mat3(1), 1); //! from a matrix alone
    if (f) discard; //! expected bool, found float
}

//// frag: one fault gives one message, however often its result is used
#version 450
void main() {
    float f = sin(missing) * 2.0 + 1.0; //! `missing`
    f += f;
}

//// vert: integers convert to floats from 1.20 on, and never in ES
#version 110
void main() { float f = 1; } //! expected float, found int
//// vert
#version 120
void main() { float f = 1; }
//// vert
#version 320 es
void main() { float f = 1; } //! expected float, found int

//// vert: signed integers convert to unsigned ones from 4.00 on
#version 330
void main() { uint u = 1; } //! expected uint, found int
//// vert
#version 400
void main() { uint u = 1; }

//// vert
#version 120
void main() { int i = 1 << 2; } //! it needs #version 130

//// vert
#version 450
uniform int n;
const int folded = int(max(2.0, length(vec2(3, 4))));
float good[folded - 4];
float empty[folded - 5]; //! must be positive
float unknown[n]; //! constant expression
void main() {}

//// vert: a syntax error ends the reading
#version 450
void main() {
    int i = (1 + 2; //! expected `)`
    float f = missing;
}

//// vert
#version 450
#extension GL_EXT_nonuniform_qualifier : require
in vec3 normal;
void main() {
    float sized[normalize(normal).length()];
    nonuniformEXT(sized[0]);
    nonuniformEXT(sized[0]) = 1.0; //! can be written
}

//// frag: a list past the last field has no type
#version 450
struct One { vec2 only; };
const One FIXED = { { 1, 2 }, { 3, 4 } }; //! too many values
void main() {
    One ones[1] = { { { 1, 2 }, { { 3 } } } }; //! too many values
}
