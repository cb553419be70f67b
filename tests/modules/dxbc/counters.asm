; Shared memory, structured and raw buffers, atomics and a counter.
cs_5_0
dcl_globalflags:1
dcl_resource_structured t0, 8
dcl_uav_structured u0, 12
dcl_uav_raw u1
dcl_uav_typed:3 u2, 0x4444
dcl_input vFlat
dcl_input vThread.xy
dcl_temps 2
dcl_tgsm_structured g0, 4, 8
dcl_tgsm_raw g1, 4
dcl_thread_group 4, 2, 1
ld_structured r0.xy, vFlat, l(0), t0.yxxx
store_structured g0.x, vFlat, l(0), r0.x
store_raw g1.x, l(0), l(0)
sync:3
atomic_umax g1, l(0), r0.y
sync:3
xor r0.z, vFlat, l(7)
ld_structured r0.z, r0.z, l(0), g0.xxxx
ld_raw r0.w, l(0), g1.xxxx
imm_atomic_alloc r1.x, u0
store_structured u0.xy, r1.x, l(4), r0.zwzz
imm_atomic_cmp_exch r1.y, u1, l(8), r0.x, r0.y
imm_atomic_iadd r1.z, u2, vThread.xyxx, l(3)
ishl r1.x, r1.x, l(4)
store_raw u1.xy, r1.x, r1.yzyy
ret
