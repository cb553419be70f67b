// The output took a location among the copies of `gl_FragColor`, which moved one past the last target.
#version 130
out vec3 unwritten;
void main() {
    gl_FragColor = vec4(unwritten, 1);
}
