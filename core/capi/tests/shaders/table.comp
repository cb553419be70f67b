#version 450
layout(local_size_x = 8) in;
layout(binding = 0, std430) buffer Numbers { uint numbers[]; };
const uint PRIMES[] = uint[](2u, 3u, 5u, 7u, 11u, 13u, 17u, 19u, 23u, 29u, 31u, 37u, 41u, 43u, 47u, 53u);

void main() {
    numbers[gl_LocalInvocationIndex] = PRIMES[numbers[gl_LocalInvocationIndex] % 16u];
}
