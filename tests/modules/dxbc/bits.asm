; The arithmetic that vkd3d's compiler does not emit.
vs_5_0
.in word 0 v0.xyzw
.in REAL 0 v1.xyzw
.out result 0 o0.xyzw
.out result 1 o1.xyzw
.out result 2 o2.xyzw
.out result 3 o3.xyzw
.out result 4 o4.xyzw
dcl_globalflags:3
dcl_input v0.xyzw
dcl_input v1.xyzw
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_output o2.xyzw
dcl_output o3.xyzw
dcl_output o4.xyzw
dcl_temps 3
ubfe o0.x, v0.x, v0.y, v0.z
ibfe o0.y, v0.x, v0.y, v0.z
bfi o0.z, v0.x, v0.y, v0.z, v0.w
bfrev o0.w, v0.x
firstbit_hi o1.x, v0.x
firstbit_lo o1.y, v0.x
firstbit_shi o1.z, -v0.x
countbits o1.w, v0.x
swapc o2.xy, r0.xy, v0.xyxx, v0.zwzz, v0.yxyy
mov o2.zw, r0.xxxy
imul null, o3.xy, v0.xzxx, -v0.y
udiv o3.z, o3.w, v0.x, v0.y
ftod r0.xyzw, v1.xyxy
dmul r1.xyzw, r0.xyzw, d(3.0, -0.5)
dadd r1.xy, r1.xyxy, -r1.zwzw
dlt r2.xy, r0.xyzw, r1.zwxy
dmovc r1.xyzw, r2.xyxx, r0.xyzw, |r1.xyzw|
dtof o4.xy, r1.xyzw
dmax o4.zw, r1.xyxy, r0.zwzw
ret
