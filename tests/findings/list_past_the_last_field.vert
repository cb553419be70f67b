// The second list had no type and no error, so the variable was copied from beyond the pool.
#version 450
void main() {
    struct { vec4 only[8]; } one = {
        { vec4(1), vec4(1), vec4(1), vec4(1), vec4(1), vec4(1), vec4(1), vec4(1) },
        { 2 },
    };
    gl_Position = one.only[7];
}
