// program 0: fragment, 4 registers, 0 bytes of local memory
/*0000*/ IPA.PASS R0, a[0x7c], RZ;
/*0008*/ MUFU.RCP R1, R0;
/*0010*/ IPA R0, a[0x90], R1;
/*0018*/ IPA R1, a[0x94], R1;
/*0020*/ TEX R0, R0, 0x0, 0x0, 2D, 0xf;
/*0028*/ FSETP.LT.FTZ.AND P0, PT, R3, 0.25, PT;
/*0030*/ @P0 KIL;
/*0038*/ @P0 EXIT;
/*0040*/ PBK 0x78;
/*0048*/ FSETP.GT.FTZ.AND P0, PT, R0, 1, PT;
/*0050*/ @!P0 BRK;
/*0058*/ FMUL.FTZ R0, R0, 0.5;
/*0060*/ FMUL.FTZ R1, R1, 0.5;
/*0068*/ FMUL.FTZ R2, R2, 0.5;
/*0070*/ BRA 0x48;
/*0078*/ EXIT;
/*0080*/ BRA 0x80;
