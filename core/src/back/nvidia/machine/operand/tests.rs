use super::*;
use crate::back::nvidia::encode::{fits_short_float, fits_short_integer};
use crate::back::nvidia::machine::Role;

#[test]
fn no_field_disturbs_another() {
    let last = Virtual::new(Operand::MAX_VIRTUALS as usize - 1);
    for &part in Part::ALL {
        let places = [
            Operand::of_file(File::Predicates, last),
            Operand::ZERO,
            Operand::imm(u32::MAX).long(),
            Operand::float(-1.5),
            Operand::listed(Operand::MAX_LISTED as usize - 1),
            Operand::constant(u32::MAX, u16::MAX),
        ];
        for place in places {
            let modified = place.negated().with_abs(true).inverted().with_part(part);
            assert!(modified.neg() && modified.abs() && modified.not());
            assert_eq!((modified.bare(), modified.part(), modified.words()), (place, part, 1));
            assert_eq!((modified.at(place), modified.as_label()), (modified, None));
        }
    }
    assert_eq!(Operand::of_file(File::Predicates, last).first(), Some(last));
    assert_eq!(Operand::constant(2, 0xfffc).word(1).as_constant(), Some((2, 0)));
    for bits in [0, 1, 0x1000, 0x7_ffff, 0x8_0000, 0x8_0001, 0xfff8_0000, 0xffff_f000, u32::MAX] {
        let immediate = Operand::unlisted(bits).unwrap_or(Operand::listed(0));
        assert_eq!(immediate.bits(&[bits]), bits);
        assert_eq!(immediate.is_wide_integer(), !fits_short_integer(bits));
        assert_eq!(immediate.is_wide_float(), !fits_short_float(bits));
    }
}

#[test]
fn a_vector_keeps_its_size_in_its_home() {
    let (file, role) = (File::Words, Role::Plain);
    let registers = [Register { file, role, span: 4, lane: 0, is_traced: false, home: 248 }];
    for words in 1..=4 {
        let vector = Operand::scalar(Virtual::new(0)).spanning(words);
        assert_eq!(vector.alignment(), words.next_power_of_two());
        assert_eq!(vector.aligned_to_four().alignment(), 4);
        for vector in [vector, vector.aligned_to_four()] {
            let home = vector.negated().allocated(&registers);
            let (mut registers, mut resources) = (0..words, 248..248 + words);
            vector.for_each_register(|it| assert_eq!(Some(it.index()), registers.next()));
            home.for_each_resource(|it| assert_eq!(Some(it), resources.next()));
            assert!(registers.is_empty() && resources.is_empty() && home.part() == Part::Whole);
            assert!(home.neg() && vector.plain_register().is_some());
        }
    }
}
