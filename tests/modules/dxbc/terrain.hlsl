// vs_5_0 place
// hs_5_0 divide
// ds_5_0 raise
// gs_5_0 outline
// ps_5_0 shade
// ps_4_0 shade
// cs_5_0 survey

cbuffer Scene : register(b1) {
    float4x4 view;
    float3 sun;
    uint octaves;
    float4 tints[4];
};
float roughness = 0.25;

Texture2D heights : register(t0);
Texture2D layers[2] : register(t2);
SamplerState smooth : register(s0);
StructuredBuffer<float2> probes : register(t4);
RWStructuredBuffer<float> peaks : register(u1);

struct Corner {
    float3 at : POSITION;
    float2 uv : TEXCOORD1;
};

struct Factors {
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
    float lift : LIFT;
};

struct Point {
    float4 at : SV_Position;
    float2 uv : TEXCOORD1;
    nointerpolation uint tile : TILE;
    float shore : SV_ClipDistance;
};

Corner place(float2 at : POSITION, uint vertex : SV_VertexID, uint instance : SV_InstanceID) {
    Corner corner;
    corner.at = float3(at, vertex + 4 * instance);
    corner.uv = frac(at * roughness);
    return corner;
}

Factors measure(InputPatch<Corner, 4> corners) {
    Factors factors;
    [unroll] for (int edge = 0; edge < 4; edge++)
        factors.edges[edge] = clamp(distance(corners[edge].at, corners[(edge + 1) % 4].at), 1, 8);
    factors.inside[0] = factors.edges[0];
    factors.inside[1] = factors.edges[1];
    factors.lift = corners[2].uv.x;
    return factors;
}

[domain("quad")] [partitioning("fractional_even")] [outputtopology("triangle_ccw")]
[outputcontrolpoints(4)] [patchconstantfunc("measure")]
Corner divide(InputPatch<Corner, 4> corners, uint own : SV_OutputControlPointID) {
    Corner corner = corners[own];
    corner.at += sun;
    return corner;
}

[domain("quad")]
Point raise(Factors factors, float2 at : SV_DomainLocation, OutputPatch<Corner, 4> corners, uint id : SV_PrimitiveID) {
    Point result;
    result.uv = lerp(corners[0].uv, corners[3].uv, at);
    float height = heights.SampleLevel(smooth, result.uv, 0).x + factors.lift * factors.inside[1];
    result.at = mul(view, float4(lerp(corners[0].at, corners[1].at, at.x), height));
    result.tile = id;
    result.shore = height - 0.5;
    return result;
}

[maxvertexcount(4)]
void outline(triangle Point points[3], inout LineStream<Point> lines) {
    for (uint index = 0; index < 4; index++)
        lines.Append(points[index % 3]);
    lines.RestartStrip();
}

float4 shade(Point input, bool is_front : SV_IsFrontFace) : SV_Target {
    float4 color = layers[1].Sample(smooth, input.uv) * tints[input.tile & 3];
    [loop] for (uint octave = 0; octave < octaves; octave++)
        color += heights.Load(int3(octave, input.tile, 0)) / (octave + 1);
    clip(color.a - roughness);
    return is_front ? color * input.at.w : color.bgra;
}

[numthreads(4, 2, 1)]
void survey(uint index : SV_GroupIndex, uint3 group : SV_GroupID) {
    index += 8 * (group.x + group.y + group.z);
    peaks[index] = heights.SampleLevel(smooth, probes[index], 1).y;
}
