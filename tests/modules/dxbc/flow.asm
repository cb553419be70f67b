; Subroutines, a switch, loops and indexed registers. `v0.x` steers.
vs_5_0
.in choice 0 v0.xy
.in weight 0 v1.x
.in weight 1 v2.x
.out result 0 o0.xyzw
.out result 1 o1.x
.out result 2 o2.x
dcl_globalflags:1
icb 10, 11, 12, 13, 20, 21, 22, 23, 30, 31, 32, 33, 40, 41, 42, 43
dcl_input v0.xy
dcl_input v1.x
dcl_input v2.x
dcl_output o0.xyzw
dcl_output o1.x
dcl_output o2.x
dcl_temps 3
dcl_indexrange v1.x, 2
dcl_indexrange o1.x, 2
mov r0.xyzw, l(0, 0, 0, 0)
switch v0.x
  case l(0)
  case l(1)
    mov r0.x, l(5)
    break
  default
    mov r0.x, l(7)
    break
  case l(2)
    call l0
    break
endswitch
callc_nz v0.y, l1
loop
  uge r1.x, r0.z, l(4)
  breakc_nz r1.x
  iadd r0.z, r0.z, l(1)
  ieq r1.x, r0.z, v0.x
  continuec_nz r1.x
  iadd r0.w, r0.w, icb[r0.z + 0xffffffff].y
endloop
mov o0.xyzw, r0.xyzw
mov o1.x, l(1)
mov o2.x, l(2)
and r2.x, v0.x, l(1)
retc_z v0.x
mov o[r2.x + 1].x, v[r2.x + 1].x
ret
label l0
iadd r0.x, r0.x, l(100)
retc_z v0.y
call l1
ret
label l1
iadd r0.y, r0.y, l(1000)
ret
