#version 460
#include "the tint.h"
layout(location = 0) out vec4 colour;

void main() {
    colour = TINT;
}
