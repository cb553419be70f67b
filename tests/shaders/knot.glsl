// Ray-marches a twisted ring over a chequered floor.

layout(binding = 0) uniform Scene {
    vec2 resolution;
    float time;
};

layout(location = 0) out vec4 color;

const vec3 SUN = normalize(vec3(-0.5, 0.8, 0.45));
const float FLOOR = -1.35;

mat2 rotation(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

// The distance to the ring, and the angle around it.
vec2 ring(vec3 p) {
    p.yz *= rotation(0.45);
    p.xz *= rotation(time);
    float around = atan(p.y, p.x);
    vec2 section = vec2(length(p.xy) - 0.95, p.z) * rotation(1.5 * around);
    section.y = abs(section.y) - 0.2;
    return vec2(0.7 * (length(section) - 0.17), around);
}

// The distance along a ray to the ring, or -1, and how much light passes it.
vec2 march(vec3 origin, vec3 direction) {
    float travelled = 0.02;
    float light = 1.0;
    for (int i = 0; i < 72 && travelled < 7.0; i++) {
        float distance = ring(origin + travelled * direction).x;
        if (distance < 0.002)
            return vec2(travelled, 0.0);
        light = min(light, 14.0 * distance / travelled);
        travelled += distance;
    }
    return vec2(-1.0, light);
}

vec3 sky(vec3 direction) {
    return mix(vec3(0.50, 0.60, 0.75), vec3(0.05, 0.12, 0.35), smoothstep(-0.1, 0.4, direction.y));
}

vec3 shade_ring(vec3 p, vec3 direction) {
    vec2 here = ring(p);
    vec2 e = vec2(0.002, 0.0);
    vec3 normal = normalize(vec3(ring(p + e.xyy).x, ring(p + e.yxy).x, ring(p + e.yyx).x) - here.x);
    vec3 base = 0.5 + 0.45 * cos(here.y + vec3(0.0, 2.1, 4.2));
    float sun = max(dot(normal, SUN), 0.0) * march(p + 0.01 * normal, SUN).y;
    vec3 mirrored = reflect(direction, normal);
    float rim = pow(1.0 - abs(dot(direction, normal)), 3.0);
    return base * base * (0.25 + 0.1 * normal.y + sun) + rim * 0.5 * sky(mirrored)
        + sun * pow(max(dot(mirrored, SUN), 0.0), 40.0);
}

void main() {
    vec2 screen = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 eye = vec3(0.0, 0.35, 4.2);
    vec3 direction = normalize(vec3(screen.x, -screen.y - 0.3, -2.4));

    // Derivatives soften the chequers, so they are taken before the flow diverges.
    float to_floor = (FLOOR - eye.y) / min(direction.y, -0.001);
    vec3 on_floor = eye + to_floor * direction;
    vec2 wave = sin(3.0 * on_floor.xz);
    vec2 stripes = clamp(wave / (3.0 * fwidth(on_floor.xz)), -1.0, 1.0);

    vec3 result = sky(direction);
    float hit = march(eye, direction).x;
    if (hit > 0.0) {
        result = shade_ring(eye + hit * direction, direction);
    } else if (direction.y < 0.0) {
        float tile = 0.42 + 0.14 * stripes.x * stripes.y;
        vec3 lit = tile * mix(vec3(0.2, 0.25, 0.35), vec3(1.1, 1.0, 0.9), march(on_floor, SUN).y);
        result = mix(result, lit, exp(-0.004 * to_floor * to_floor));
    }
    color = vec4(sqrt(result), 1.0);
}
