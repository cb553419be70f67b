//! Replays what a fuzzer once found.
//!
//! A target's input is a list of choices, which means something else as soon as a generator
//! changes. So a finding is kept as what the generator made of it, under lines that start with `#`
//! and say what went wrong.
//!
//! | File | Holds |
//! | --- | --- |
//! | `CHIP.NAME.words` | Machine code, as 64-bit words in hexadecimal |
//! | `CHIP.NAME.s` | A listing, which may be refused |
//! | `CHIP.NAME.tgsi` | A shader, which must compile and verify |
//! | `NAME.vert`, `NAME.frag` and so on | GLSL, which may be refused. What went wrong follows `//` |
//! | `TARGET.NAME.hex` | The choices, as `fuzz/run` saves them, until they are given one of those forms |

use std::fs;
use std::path::Path;

use warpsmith::{Language, Options};

use super::front::assert_compiles_cleanly;
use super::glsl_text::assert_read_cleanly;
use super::listings::{assert_refused_or_round_trip, assert_round_trip};
use super::{TARGETS, run};
use crate::glsl::stage_for;
use crate::terascale::target;

/// Panics if the finding is back.
pub fn replay(path: &Path) {
    let extension = path.extension().unwrap().to_str().unwrap();
    if let Some(stage) = stage_for(extension) {
        let text = fs::read(path).unwrap();
        assert!(text.starts_with(b"// "), "the file does not say what went wrong");
        return assert_read_cleanly(&text, stage);
    }
    let text = fs::read_to_string(path).unwrap();
    assert!(text.starts_with("# "), "the file does not say what went wrong");
    let text: String = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    let numbers = text.split_whitespace().map(|number| u64::from_str_radix(number, 16).unwrap());
    let subject = path.file_prefix().unwrap().to_str().unwrap();
    match extension {
        "words" => {
            assert_round_trip(&Vec::from_iter(numbers.flat_map(u64::to_le_bytes)), target(subject));
        }
        "s" => _ = assert_refused_or_round_trip(&text, target(subject)),
        "tgsi" => {
            let mut options = Options::new(target(subject));
            options.language = Language::Tgsi;
            assert!(assert_compiles_cleanly(text.as_bytes(), &options, true));
        }
        "hex" => {
            let &(_, body, _) = TARGETS.iter().find(|(name, ..)| *name == subject).unwrap();
            run(body, &Vec::from_iter(numbers.map(|byte| u8::try_from(byte).unwrap())));
        }
        other => panic!("no finding ends in .{other}"),
    }
}
