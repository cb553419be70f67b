#version 450
#include "knot.glsl"
