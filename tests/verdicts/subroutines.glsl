//// vert: any type can pass through a subroutine, and a type may have no function
#version 430
struct Light { vec2 at; };
subroutine Light Move(sampler2D map, const float by[2], inout Light light);
subroutine void Lonely(void);
layout(location = 3) subroutine uniform Move moves[2][2], other;
uniform subroutine Lonely lonely;
uniform sampler2D map;
subroutine(Move, Move) Light stay(sampler2D, const float[2], inout Light light) { return light; }
subroutine(Move) Light go(sampler2D map, const float by[2], inout Light light) {
    light.at += texture(map, light.at).xy * by[gl_VertexID & 1];
    return light;
}
void main() {
    Light light = Light(vec2(0));
    lonely();
    gl_Position.xy = -moves[gl_InstanceID][1](map, float[](1, 2), light).at + other(map, float[](3, 4), light).at;
}

//// vert
#version 400
subroutine float Kind(float x);
subroutine uniform Kind chosen, several[2];
subroutine(Kind) float wrong(int x) { return 0.0; } //! differ from its subroutine type's
subroutine(Kind) float written(out float x) { return x = 0.0; } //! differ from its subroutine type's
void main() {
    uint index = chosen; //! can only be called
    chosen = several[0]; //! can only be called
    chosen(true); //! do not fit the subroutine type
    Kind(1.0); //! not a function
}

//// vert
#version 400
subroutine void Kind(); //! calls itself
subroutine uniform Kind chosen;
subroutine(Kind) void again() { chosen(); }
void main() {}

//// vert
#version 400
subroutine void Kind();
subroutine(Kind) void one() {} //! cannot be overloaded
void one(int x) {}
void main() {}

//// vert
#version 430
subroutine void Kind();
layout(index = 2) subroutine(Kind) void one() {}
layout(index = 2) subroutine(Kind) void two() {} //! another subroutine has this index
void main() {}

//// vert
#version 400
subroutine void Kind();
subroutine(Kind) void later(); //! needs its body
void main() {}

//// vert
#version 400
struct Kind { int x; };
subroutine uniform Kind chosen; //! not a subroutine type
void main() {}
