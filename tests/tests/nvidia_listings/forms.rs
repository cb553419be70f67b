//! Words of the rarer forms, which no compiler's listing has.

use warpsmith::internals::chip::Isa;
use warpsmith::internals::reference::nvidia::{Text, decode};

#[track_caller]
fn assert_listed(isa: Isa, forms: &[(u64, &str)]) {
    for &(word, text) in forms {
        let decoded = decode(isa, word, 8).unwrap_or_else(|| panic!("{text} is not decoded"));
        assert_eq!(Text::new(isa, decoded.instruction).to_string(), text);
    }
}

/// The text is nvdisasm's.
#[test]
fn maxwells_rare_forms() {
    assert_listed(
        Isa::Sm50,
        &[
            (0x5017_01f5_5027_0100, "VABSDIFF4.SD.SAT.YZW R0, R1.4321, R2.6543, R3"),
            (0x501b_01b4_f827_0100, "VABSDIFF4 R0, R1, -0x7e, R3"),
            (0xe20f_fff8_0007_010f, "JMX R1 -0x8000"),
            (0xe250_0018_0007_012f, "BRX c[0x1][R1+-0x8000]"),
            (0xe250_0010_0007_ff2f, "BRX c[0x1][RZ]"),
            (0xe210_01f8_0037_ffef, "JMP.U.LMT c[0x1f][-0x7ffd]"),
            (0xe290_0010_0107_012f, "SSY c[0x1][0x10]"),
            (0xef80_0fff_fc07_ff05, "CCTLL.IV [0xffffc0]"),
            (0xdf42_005f_8007_0100, "TXA.NDV.NODEP R0, R1, 0x5, 0xf"),
        ],
    );
}

/// The words are ptxas's.
#[test]
fn gk110s_rare_forms() {
    assert_listed(
        Isa::Sm35,
        &[
            (0xd4c0_19a2_029c_1011, "VADD4.UD.U8.U8 R4, R4, -R5, R6"),
            (0xd0c0_19ea_029c_1011, "VADD4.UD.U8.U8 R4, R4.2310, R5, R6"),
            (0xd000_18a2_029c_1011, "VADD4.UD.U8.U8.Z R4, R4, R5, R6"),
            (0xd0c0_11a7_c29c_0011, "VADD4.UD.U8.U8 R4, R0, 0x85, R4"),
            (0xf4c0_19a2_029c_1012, "VMNMX4.UD.U8.U8.MX R4, R4, R5, R6"),
            (0xe8c8_19a2_029c_1012, "VSET4.LT.U8.U8 R4, R4, R5, R6"),
            (0x38e0_189c_029c_1011, "VADD2.UD.U16.U16.AVRG R4, R4, R5, R6"),
            (0x20e0_1890_029c_1011, "VADD2.UD.U16.U16 R4, R4, R5.20, R6"),
            (0x20d8_1300_029c_0011, "VADD2 R4, R0, 0x5, R4"),
            (0xa8e0_189c_029c_1012, "VABSDIFF2.U16.U16 R4, R4, R5, R6"),
            (0x14e0_189c_029c_1012, "VSET2.EQ.U16.U16 R4, R4, R5, R6"),
            (0x7c00_0000_201c_0006, "CCTLL.PF1 [R0+0x40]"),
        ],
    );
}

/// envydis reads the same in these.
#[test]
fn fermis_rare_forms() {
    assert_listed(
        Isa::Sm20,
        &[
            (0x91b7_584a_2265_9de4, "VSHR4.UD.W.MIN.XYW R22.CC, R38.3201, 0x88, R27"),
            (0xb8e5_1061_7311_dca4, "VSEL2.UD.U16.S16.SIMD_MIN.X R7.CC, R49.00, 0x185c, P2"),
            (0xb5bf_992d_c9e9_de04, "VSHL2.UD.U16.SAT.SIMD_MIN R39.CC, R30.21, R50.02, R31"),
            (0x8381_e88f_38c0_dce4, "VADD4.MAX R3.CC, R12.3201, -R14.4567, R0"),
            (0x0800_0400_4011_4de7, "@P3 JMX.LMT c[0x1][R1+0x10]"),
            (0x5000_0400_4011_4de7, "CAL c[0x1][0x10]"),
            (0xd000_0000_401f_dca5, "CCTLL.IV [R1+0x10]"),
            (0xd003_c205_0040_1c86, "TXA.T R0, R4, 0x5, 0x2, 0xf"),
        ],
    );
}
