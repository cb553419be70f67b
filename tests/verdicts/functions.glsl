//// vert
#version 450
void either(float a, int b) {}
void either(int a, float b) {}
void set(out float f) { f = 1.0; }
void twice() {}
void twice() {} //! defined already
void main() {
    either(1.0, 1);
    either(1, 1); //! fit equally well
    either(true, 1); //! found (bool, int)
    set(1.0); //! can be written
    nothing(); //! `nothing`
}

//// vert: a function that is never called is checked all the same
#version 450
void unused() { int i = vec2(1); } //! expected int, found vec2
void main() {}

//// vert
#version 450
void declared();
void main() { declared(); } //! never defined

//// vert
#version 450
void again() { again(); } //! calls itself
void main() { again(); }

//// vert
#version 450
int main() { return 0; } //! takes and returns nothing

//// vert: built-in functions belong to versions and stages
#version 130
void main() {
    float f = dFdx(1.0); //! `dFdx`
    f = fma(f, f, f); //! `fma`
}
//// vert
#version 150
#extension GL_ARB_gpu_shader5 : require
void main() { float f = fma(1.0, 2.0, 3.0); }

//// vert
#version 300 es
float sin(float x) { return x; } //! built-in function has this name
void main() {}
//// vert
#version 130
float sin(float x) { return x; }
void main() { gl_Position = vec4(sin(1.0)); }
