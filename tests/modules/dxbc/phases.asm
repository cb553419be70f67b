; All three kinds of phase.
hs_5_0
.in POSITION 0 v0.xy
.out POSITION 0 o0.xy
.patch SV_TessFactor 0 o0.x 13
.patch SV_TessFactor 1 o1.x 13
.patch SV_TessFactor 2 o2.x 13
.patch SV_InsideTessFactor 0 o3.x 14
.patch MIDDLE 0 o4.xy
hs_decls
dcl_input_control_point_count:3
dcl_output_control_point_count:3
dcl_tessellator_domain:2
dcl_tessellator_partitioning:3
dcl_tessellator_output_primitive:3
dcl_globalflags:1
hs_control_point_phase
dcl_input vPoint
dcl_input v[3][0].xy
dcl_output o0.xy
dcl_temps 1
mov r0.x, vPoint
add o0.xy, v[r0.x + 0][0].xyxx, l(1.0, 2.0, 0, 0)
ret
hs_fork_phase
dcl_hs_fork_phase_instance_count 3
dcl_input vFork
dcl_input vocp[3][0].x
dcl_output_siv o0.x, 17
dcl_output_siv o1.x, 18
dcl_output_siv o2.x, 19
dcl_temps 1
dcl_indexrange o0.x, 3
mov r0.x, vFork
mov o[r0.x + 0].x, vocp[r0.x + 0][0].x
ret
hs_join_phase
dcl_input vpc0.x
dcl_input vpc2.x
dcl_input vicp[3][0].xy
dcl_output_siv o3.x, 20
dcl_output o4.xy
add o3.x, vpc0.x, vpc2.x
mov o4.xy, vicp[1][0].yxyy
ret
