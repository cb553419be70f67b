// program 0: fragment, 2 registers, 0 bytes of local memory
00 ALU ADDR(18) CNT(4)
      0 x: INTERP_XY R0.x, R0.y, Param0.x VEC_210
        y: INTERP_XY R0.y, R0.x, Param0.y VEC_210
        z: INTERP_XY ____.z, R0.y, Param0.z VEC_210
        w: INTERP_XY ____.w, R0.x, Param0.w VEC_210
01 TEX ADDR(16) CNT(1)
        SAMPLE R0.xyzw, R0.xy__, t18, s0
02 ALU_PUSH_BEFORE ADDR(22) CNT(2)
      1 x: PRED_SETGT ____.x, L.x, R0.w UPDATE_EXEC_MASK UPDATE_PRED
           LITERALS 0x3e800000, 0x00000000 /* 0.25, 0 */
03 JUMP ADDR(5)
04 ALU ADDR(24) CNT(5)
      2 x: MOV R0.x, 0.0
        y: MOV R0.y, 0.0
        z: MOV R0.z, 0.0
        w: KILLNE_INT ____.w, M_1, 0.0
        t: MOV R0.w, 0.0
05 ELSE ADDR(15) POP_CNT(1)
06 ALU ADDR(29) CNT(3)
      3 x: MOV R1.x, R0.x
        y: MOV R1.y, R0.y
        z: MOV R1.z, R0.z
07 LOOP_START_DX10 ADDR(14)
08 ALU_PUSH_BEFORE ADDR(32) CNT(2)
      4 w: SETGT_DX10 ____.w, R1.x, 1.0
      5 x: PRED_SETE_INT ____.x, PV.w, 0.0 UPDATE_EXEC_MASK UPDATE_PRED
09 JUMP ADDR(12) POP_CNT(1)
10 LOOP_BREAK ADDR(13)
11 POP ADDR(12) POP_CNT(1)
12 ALU ADDR(34) CNT(6)
      6 x: MUL_IEEE R0.x, R1.x, 0.5
        y: MUL_IEEE R0.y, R1.y, 0.5
        z: MUL_IEEE R0.z, R1.z, 0.5
      7 x: MOV R1.x, PV.x
        y: MOV R1.y, PV.y
        z: MOV R1.z, PV.z
13 LOOP_END ADDR(8)
14 ALU_POP_AFTER ADDR(40) CNT(3)
      8 x: MOV R0.x, R1.x
        y: MOV R0.y, R1.y
        z: MOV R0.z, R1.z
15 EXPORT_DONE PIX0, R0.xyzw ELEM_SIZE(4) END_OF_PROGRAM
