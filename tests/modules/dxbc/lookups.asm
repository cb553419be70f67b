; Textures of several shapes, and inputs at other places in the pixel.
ps_5_0
.in SV_Position 0 v0.xyzw 1
.in TEXCOORD 0 v1.xyz
.in texel 0 v2.xy
.out SV_Target 0 o0.xyzw
.out SV_Target 1 o1.xyzw
.out SV_Target 2 o2.xyzw
.out SV_Target 3 o3.xyzw
dcl_globalflags:1
dcl_constantbuffer:1 cb1[4].xyzw
dcl_sampler s0
dcl_sampler:1 s1
dcl_resource:3 t0, 0x5555
dcl_resource:8 t1, 0x5555
dcl_resource:4 t2, 0x5555
dcl_input_ps_siv:4 v0.xyzw, 1
dcl_input_ps:2 v1.xyz
dcl_input_ps:1 v2.xy
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_output o2.xyzw
dcl_output o3.xyzw
dcl_temps 3
dcl_indexabletemp 0, 4, 4
sample@-1@2 r0.xyzw, v1.xyxx, t0.wzyx, s0
mad o0.xyzw, r0.xyzw, v0.w, cb1[v2.x + 0].xyzw
gather4_po r0.xyzw, v1.xyzx, v2.xyxx, t1.xyzw, s0.y
gather4_c r1.xyzw, v1.xyxx, t0.xyzw, s1.x, v1.z
add_sat o1.xyzw, r0.xyzw, -r1.xyzw
eval_centroid o2.x, v1.x
eval_sample_index o2.y, v1.y, l(0)
deriv_rtx_fine o2.z, v1.z
mov x0[v2.y + 0].x, v1.x
mov o2.w, x0[v2.y + 0].x
ld_ms o3.x, v2.xyxx, t2.xxxx, l(1)
resinfo o3.y, l(1), t1.xzxx
sample_c_lz o3.z, v1.xyxx, t0.xxxx, s1, v1.z
sampleinfo o3.w, t2.xxxx
lt r2.x, v1.x, l(0.1)
discard_nz r2.x
ret
