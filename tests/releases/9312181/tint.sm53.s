// program 0: fragment, 4 registers, 0 bytes of local memory
/*0008*/ IPA.PASS R0, a[0x7c], RZ; stall=2 wr=0
/*0010*/ MUFU.RCP R0, R0; stall=2 wr=0 wait=0
/*0018*/ IPA R1, a[0x90], R0; stall=2 wr=0 rd=1 wait=0
/*0028*/ IPA R0, a[0x94], R0; stall=2 wr=1 wait=1
/*0030*/ TEXS R2, R0, R1, R0, 0x8, 2D, RGBA; stall=2 wr=0 wait=0,1
/*0038*/ FSETP.LT.FTZ.AND P0, PT, R3, 0.25, PT; stall=13 yield wait=0
/*0048*/ @P0 KIL; stall=5
/*0050*/ @P0 EXIT; stall=5
/*0058*/ PBK 0xa8; stall=1
/*0068*/ FSETP.GT.FTZ.AND P0, PT, R0, 1, PT; stall=13 yield
/*0070*/ @!P0 BRK; stall=5
/*0078*/ FMUL.FTZ R0, R0, 0.5; stall=1
/*0088*/ FMUL.FTZ R1, R1, 0.5; stall=1
/*0090*/ FMUL.FTZ R2, R2, 0.5; stall=0
/*0098*/ BRA 0x68; stall=6
/*00a8*/ EXIT; stall=5
/*00b0*/ BRA 0xb0; stall=15
/*00b8*/ NOP; stall=0 yield
