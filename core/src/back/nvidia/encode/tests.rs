use super::*;
use crate::chip::nvidia::Op;

#[test]
fn short_immediates_end_where_the_sign_extension_does() {
    for (bits, fits) in [(0x7_ffff, true), (0x8_0000, false), (0xf_ffff, false)] {
        assert_eq!(fits_short_integer(bits), fits);
        assert_eq!(fits_short_integer(!bits), fits);
    }
    assert!(fits_short_float(1.5f32.to_bits()) && !fits_short_float(0.1f32.to_bits()));
    assert!(fits_short_double(1.5f64.to_bits()) && !fits_short_double(1.001f64.to_bits()));
}

#[test]
fn a_program_of_any_length_ends_in_a_branch_to_itself() {
    for length in 0..20 {
        let mut buffer = std::vec![0xaa; closed_bytes(Isa::Sm53, length)];
        let mut writer = CodeWriter::new(Isa::Sm53, &mut buffer);
        for _ in 0..length {
            writer.push(&Line::new(Op::Nop, &[], &[]), &[]).unwrap();
        }
        let code = writer.close().unwrap();
        assert_eq!(code.len(), closed_bytes(Isa::Sm53, length));
        let word = |address: usize| u64::from_le_bytes(*code[address..].first_chunk().unwrap());
        let (branch, control) = [
            (0xe240_0fff_ff07_000f, 0x001f_8000_fc00_07ff),
            (0xe240_0fff_ff87_000f, 0x001f_8000_ffe0_07f1),
            (0xe240_0fff_ff87_000f, 0x001f_fc00_fe20_07f1),
        ][length % 3];
        assert_eq!(word(instruction_address(Isa::Sm53, length) as usize), branch);
        assert_eq!(word(code.len() - 32), control);
    }
}
