// program 0: fragment, 2 registers, 0 bytes of local memory
00 TEX ADDR(36) CNT(1)
        SAMPLE R0.xyzw, R0.xy__, t18, s0
01 ALU_PUSH_BEFORE ADDR(15) CNT(2)
      0 x: PRED_SETGT ____.x, L.x, R0.w UPDATE_EXEC_MASK UPDATE_PRED
           LITERALS 0x3e800000, 0x00000000 /* 0.25, 0 */
02 JUMP ADDR(4)
03 ALU ADDR(17) CNT(5)
      1 x: MOV R0.x, 0.0
        y: MOV R0.y, 0.0
        z: MOV R0.z, 0.0
        w: KILLNE_INT ____.w, M_1, 0.0
        t: MOV R0.w, 0.0
04 ELSE ADDR(14) POP_CNT(1)
05 ALU ADDR(22) CNT(3)
      2 x: MOV R1.x, R0.x
        y: MOV R1.y, R0.y
        z: MOV R1.z, R0.z
06 LOOP_START_DX10 ADDR(13)
07 ALU_PUSH_BEFORE ADDR(25) CNT(2)
      3 w: SETGT_DX10 ____.w, R1.x, 1.0
      4 x: PRED_SETE_INT ____.x, PV.w, 0.0 UPDATE_EXEC_MASK UPDATE_PRED
08 JUMP ADDR(11) POP_CNT(1)
09 LOOP_BREAK ADDR(12)
10 POP ADDR(11) POP_CNT(1)
11 ALU ADDR(27) CNT(6)
      5 x: MUL_IEEE R0.x, R1.x, 0.5
        y: MUL_IEEE R0.y, R1.y, 0.5
        z: MUL_IEEE R0.z, R1.z, 0.5
      6 x: MOV R1.x, PV.x
        y: MOV R1.y, PV.y
        z: MOV R1.z, PV.z
12 LOOP_END ADDR(7)
13 ALU_POP_AFTER ADDR(33) CNT(3)
      7 x: MOV R0.x, R1.x
        y: MOV R0.y, R1.y
        z: MOV R0.z, R1.z
14 EXPORT_DONE PIX0, R0.xyzw ELEM_SIZE(4) END_OF_PROGRAM
