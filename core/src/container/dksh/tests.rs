use std::vec::Vec;

use super::*;
use crate::interface::Primitive;

fn program(stage: Stage, code: &[u8]) -> Program<'_> {
    let modes = Modes {
        domain: Some(Domain::Quads),
        output_primitive: Some(Primitive::Lines),
        ..Modes::default()
    };
    Program { modes, registers: 9, ..Program::of_code(Target::GM20B, stage, code) }
}

fn file(programs: &[Program]) -> Vec<u8> {
    let error = write_dksh(programs, &mut []).unwrap_err();
    let ErrorKind::OutputTooSmall { needed } = error.kind else { panic!("{error}") };
    let mut file = std::vec![0xaa; needed];
    assert_eq!(write_dksh(programs, &mut file), Ok(needed));
    file
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(*bytes[offset..].first_chunk().unwrap())
}

#[test]
fn programs_of_every_stage_and_length_are_read_back() {
    for groups in 1..=17 {
        let code = std::vec![7; groups * GROUP_BYTES];
        let data = |stage| if stage == Stage::Geometry { &[1, 2, 3][..] } else { &[] };
        let written = STAGES.map(|stage| Program { data: data(stage), ..program(stage, &code) });
        let file = file(&written);
        let read = read_dksh(&file).unwrap();
        assert_eq!(read.len(), written.len());
        for (read, written) in read.zip(written) {
            assert_eq!((read.stage, read.data, read.registers), (written.stage, written.data, 9));
            assert_eq!(read.code.len(), code.len().next_multiple_of(LINE_BYTES));
            assert!(read.code.starts_with(&code));
        }
    }
}

#[test]
fn a_deep_stack_gets_memory_in_a_graphics_stage() {
    for (entries, bytes) in [(16, 0), (17, 1024), (32, 1024), (33, 1536)] {
        let vertex = program(Stage::Vertex, &[7; 32]);
        let file = file(&[Program { stack_entries: entries, local_bytes: 20, ..vertex }]);
        assert_eq!(word(&file, 24 + 0x14), 32 * 32 + bytes);
        assert_eq!(word(&file, 0x130), 0x0406_0461);
        assert_eq!(word(&file, 0x13c), bytes);
        assert!(read_dksh(&file).unwrap().all(|read| read.stack_entries >= entries));
    }
}

#[test]
fn a_pixel_header_marks_interpolation_and_targets() {
    let mut fragment = program(Stage::Fragment, &[7; 32]);
    let (flat, smooth) = (Attribute::generic(0, 1).unwrap(), Attribute::generic(31, 3).unwrap());
    for input in [flat, smooth, Attribute::POINT_COORD] {
        fragment.usage.inputs.insert(input);
    }
    fragment.usage.perspective_inputs.insert(smooth);
    fragment.usage.outputs.insert(Attribute::generic(2, 0).unwrap());
    let header = fragment.program_header().unwrap();
    let words = [0, 0x14, 0x18, 0x34, 0x38, 0x48].map(|offset| word(&header, offset));
    assert_eq!(words, [0x0006_5462, 1 << 31, 1 << 2, 2 << 30, 1 << 24, 0xf00]);

    fragment.usage.outputs.insert(Attribute::generic(8, 0).unwrap());
    assert_eq!(fragment.program_header(), Err(limit!("render targets", 8).into()));
}

#[test]
fn a_damaged_file_is_refused_with_the_place() {
    let good = file(&[program(Stage::Vertex, &[7; 32])]);
    for len in 0..good.len() {
        assert!(read_dksh(&good[..len]).is_err(), "cut to {len} bytes");
    }
    let faults = [(0, 0), (4, 4), (8, 8), (12, 12), (17, 16), (22, 20), (24, 24), (0x130, 24)];
    for (offset, place) in faults {
        let mut bad = good.clone();
        bad[offset] ^= 0x4f;
        assert_eq!(read_dksh(&bad).err().and_then(|error| error.place), Some(Place::Byte(place)));
    }
}
