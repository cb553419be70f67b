const vec4 TINT = vec4(0.25, LEVEL, 0.75, 1.0);
