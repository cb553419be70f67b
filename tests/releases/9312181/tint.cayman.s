// program 0: fragment, 2 registers, 0 bytes of local memory
00 ALU ADDR(20) CNT(4)
      0 x: INTERP_XY R0.x, R0.y, Param0.x VEC_210
        y: INTERP_XY R0.y, R0.x, Param0.y VEC_210
        z: INTERP_XY ____.z, R0.y, Param0.z VEC_210
        w: INTERP_XY ____.w, R0.x, Param0.w VEC_210
01 TEX ADDR(18) CNT(1)
        SAMPLE R0.xyzw, R0.xy__, t18, s0
02 ALU_PUSH_BEFORE ADDR(24) CNT(2)
      1 x: PRED_SETGT ____.x, L.x, R0.w UPDATE_EXEC_MASK UPDATE_PRED
           LITERALS 0x3e800000, 0x00000000 /* 0.25, 0 */
03 JUMP ADDR(6)
04 ALU ADDR(26) CNT(4)
      2 x: MOV R0.x, 0.0
        y: MOV R0.y, 0.0
        z: MOV R0.z, 0.0
        w: KILLNE_INT ____.w, M_1, 0.0
05 ALU ADDR(30) CNT(1)
      3 w: MOV R0.w, 0.0
06 ELSE ADDR(16) POP_CNT(1)
07 ALU ADDR(31) CNT(3)
      4 x: MOV R1.x, R0.x
        y: MOV R1.y, R0.y
        z: MOV R1.z, R0.z
08 LOOP_START_DX10 ADDR(15)
09 ALU_PUSH_BEFORE ADDR(34) CNT(2)
      5 w: SETGT_DX10 ____.w, R1.x, 1.0
      6 x: PRED_SETE_INT ____.x, PV.w, 0.0 UPDATE_EXEC_MASK UPDATE_PRED
10 JUMP ADDR(13) POP_CNT(1)
11 LOOP_BREAK ADDR(14)
12 POP ADDR(13) POP_CNT(1)
13 ALU ADDR(36) CNT(6)
      7 x: MUL_IEEE R0.x, R1.x, 0.5
        y: MUL_IEEE R0.y, R1.y, 0.5
        z: MUL_IEEE R0.z, R1.z, 0.5
      8 x: MOV R1.x, PV.x
        y: MOV R1.y, PV.y
        z: MOV R1.z, PV.z
14 LOOP_END ADDR(9)
15 ALU_POP_AFTER ADDR(42) CNT(3)
      9 x: MOV R0.x, R1.x
        y: MOV R0.y, R1.y
        z: MOV R0.z, R1.z
16 EXPORT_DONE PIX0, R0.xyzw ELEM_SIZE(4)
17 CF_END
