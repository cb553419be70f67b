; Two instances, and two streams whose registers differ.
gs_5_0
.in SV_Position 0 v0.xyzw 1
.in COLOR 0 v1.xy
.out SV_Position 0 o0.xyzw 1 0
.out instance 0 o1.x 0 0
.out COLOR 0 o2.xy 0 1
dcl_globalflags:1
dcl_input_siv v[2][0].xyzw, 1
dcl_input v[2][1].xy
dcl_input vInstance
dcl_temps 1
dcl_gsinstances 2
dcl_inputprimitive:2
dcl_stream m0
dcl_outputtopology:1
dcl_output_siv o0.xyzw, 1
dcl_output o1.x
dcl_stream m1
dcl_outputtopology:1
dcl_output o2.xy
dcl_maxout 2
mov r0.x, vInstance
mov o0.xyzw, v[r0.x + 0][0].xyzw
mov o1.x, r0.x
emit_stream m0
mov o2.xy, v[1][1].yxyy
emit_stream m1
cut_stream m1
ret
