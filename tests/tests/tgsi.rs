//! The front ends for register machines: TGSI, and in `dxbc` Direct3D's bytecode.

mod dxbc;

use std::fs;

use warpsmith::Language;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::ir::Folding;
use warpsmith::internals::reference::world::{Binding, Device};
use warpsmith_tests::front::{FOLDINGS, bytes_of, options, outside_files, read, run_vertex};
use warpsmith_tests::spirv::{sample, samples};

fn source(name: &str) -> String {
    fs::read_to_string(sample(&format!("{name}.tgsi"))).unwrap()
}

fn printed(text: &str) -> Result<String, String> {
    let outcome = read(text.as_bytes(), &options(Language::Tgsi), Folding::Exact, |shader| {
        shader.to_string()
    });
    outcome.map_err(|error| error.to_string())
}

#[test]
fn swizzles_loops_doubles_and_indices_give_the_right_values() {
    for folding in FOLDINGS {
        let mut device = Device::default();
        device
            .uniform_buffers
            .insert(Binding::new(0, 0), bytes_of(&[0., 0., 1., 2., 0., 0., 5., 6.]));
        let inputs = [1.5, -5.0, 2.0, 4.0].map(f32::to_bits);
        let outputs =
            read(source("arithmetic").as_bytes(), &options(Language::Tgsi), folding, |shader| {
                run_vertex::<12>(shader, &mut device, &inputs).map(f32::from_bits)
            });
        assert_eq!(
            outputs.unwrap(),
            [[0.5, 3., 0.5, 16.], [23., -2., 3., 10.], [1., 1.5, 16., 1.]].as_flattened()
        );
    }
}

#[test]
fn units_become_resources() {
    let text = printed(&source("textures")).unwrap();
    let resources: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix(".resource ")).collect();
    let expected = [
        r#"@0 sampled_texture "" set 0 binding 0 shape 2d_array"#,
        r#"@1 sampled_texture "" set 0 binding 1 count 2 shape 2d"#,
        r#"@2 sampled_texture "" set 0 binding 1 shape 2d"#,
        r#"@3 sampled_texture "" set 0 binding 2 shape 2d"#,
        r#"@4 image "" set 0 binding 0 shape 2d format r32ui"#,
        r#"@5 image "" set 0 binding 1 shape buffer format rg16_snorm"#,
        r#"@6 storage_buffer "" set 0 binding 0"#,
    ];
    assert_eq!(resources, expected);
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    for path in samples("tgsi") {
        let clean = fs::read_to_string(path).unwrap();
        let saved = format!(
            "\u{feff}\r\n{}",
            clean.trim_end().replace('\n', " \r\n\r\n").replace(", ", ",\t")
        );
        assert_eq!(printed(&saved).unwrap(), printed(&clean).unwrap());
        assert_eq!(printed(&clean.replace('\n', "\r")), printed(&clean));
    }
}

#[test]
fn limits_are_named() {
    let each = |count, line: fn(u32) -> String| (0..count).map(line).collect::<String>();
    let add = |n| format!("ADD TEMP[{n}], TEMP[{n}], IN[0]\n");
    let leave = "IF IN[0].xxxx\nBRK\nENDIF\n";
    for (body, limit) in [
        (" ".repeat(1 << 24), "16777216 bytes of text"),
        ("BGNLOOP\n".repeat(3000), "4096 levels of nesting"),
        ("BGNLOOP\n".repeat(1000) + &each(1000, add), "524288 instructions"),
        (format!("BGNLOOP\n{}{}", each(1000, add), leave.repeat(1000)), "2097152 values, summed"),
    ] {
        let error = printed(&format!("VERT\nDCL IN[0]\nDCL TEMP[0..999]\n{body}")).unwrap_err();
        assert!(error.contains(&format!("over the limit of {limit}")), "{error}");
    }
}

#[test]
fn inlining_has_limits() {
    // Subroutine n calls the next one `calls` times.
    let chain = |depth: usize, calls: usize| {
        let call = |n: usize| format!("CAL :{}\n", 2 + n * (calls + 2));
        let subroutine = |n| format!("BGNSUB\n{}ENDSUB\n", call(n).repeat(calls));
        let callers = String::from_iter((1..depth).map(subroutine));
        printed(&format!("VERT\n{}END\n{callers}BGNSUB\nENDSUB\n", call(0)))
    };
    assert_eq!(chain(32, 1).err(), None);
    assert!(chain(33, 1).unwrap_err().contains("32 nested calls"));
    let error = chain(32, 2).unwrap_err();
    assert!(error.contains("once calls are inlined"), "{error}");
    // A line's padding counts too.
    let (calls, padding) = ("CAL :1001\n".repeat(1000), " ".repeat(1 << 20));
    let error = printed(&format!("VERT\n{calls}END\nBGNSUB\nNOP {padding}\nENDSUB\n")).unwrap_err();
    assert!(error.contains("4194304 instructions read"), "{error}");
}

#[test]
fn faulty_switches_and_subroutines_are_named() {
    for (body, expected) in [
        ("CAL :2\nEND\nBGNSUB\nCAL :2\nENDSUB", "line 7, column 1: unsupported: recursion"),
        ("CAL :1\nEND", "no subroutine has this label"),
        ("CAL\nEND", "the number of operands"),
        ("BGNLOOP\nCAL :4\nENDLOOP\nEND\nBGNSUB\nBRK\nENDSUB", "outside any loop or switch"),
        ("CAL :2\nEND\nBGNSUB\nEND\nENDSUB", "does not close"),
        ("END\nBGNSUB\nNOP", "has no ENDSUB"),
        ("END\nNOP", "only subroutines can follow END"),
        ("ENDSUB\nEND", "does not close"),
        ("SWITCH IN[0]\nNOP\nENDSWITCH\nEND", "must start with a label"),
        ("SWITCH IN[0]\nDEFAULT\nNOP\nDEFAULT\nENDSWITCH\nEND", "two defaults"),
        ("SWITCH IN[0]\nDEFAULT\nEND", "a switch has no end"),
        ("SWITCH IN[0]\nCASE IN[0]\nENDSWITCH\nEND", "line 5, column 6: unsupported: an operand"),
        ("SWITCH IN[0]\nCASE IMM[0]\nCONT\nENDSWITCH\nEND", "outside any loop"),
        (
            "SWITCH IN[0]\nDEFAULT\nUIF IN[0]\nCASE IMM[0]\nENDIF\nENDSWITCH\nEND",
            "directly in a switch",
        ),
    ] {
        let error = printed(&format!("VERT\nDCL IN[0]\nIMM[0] INT32 {{1}}\n{body}")).unwrap_err();
        assert!(error.contains(expected), "{body}: {error}");
    }
}

#[test]
fn switches_and_subroutines_give_the_right_values() {
    // Each case appends its digit, and y counts the trips that reach the loop's end.
    let expected = [
        (0, 1111, 0),
        (1, 2323, 2),
        (2, 2323, 2),
        (3, 33, 2),
        (4, 64, 0),
        (5, 5656, 2),
        (9, 2323, 2),
    ];
    for folding in FOLDINGS {
        read(source("flow").as_bytes(), &options(Language::Tgsi), folding, |shader| {
            for (n, digits, trips) in expected {
                assert_eq!(
                    run_vertex(shader, &mut Device::default(), &[n]),
                    [digits, trips],
                    "{n}"
                );
            }
        })
        .unwrap();
    }
}

#[test]
fn a_clip_vertex_is_tested_against_the_drivers_planes() {
    let text = "VERT\nDCL IN[0]\nDCL OUT[0], CLIPVERTEX\nDCL CONST[2][0]\nMOV OUT[0], IN[0]\nEND";
    let mut device = Device::default();
    let planes = Vec::from_iter((0..44).map(|word| word as f32));
    device.uniform_buffers.insert(Binding::new(0, 2), bytes_of(&planes));
    let outputs = read(text.as_bytes(), &options(Language::Tgsi), Folding::Exact, |shader| {
        run_vertex::<144>(shader, &mut device, &[1., 2., 0., -1.].map(f32::to_bits))
    });
    let distances = &outputs.unwrap().map(f32::from_bits)[Attribute::DISTANCE.index()..];
    assert_eq!(distances, [-1., 7., 15., 23., 31., 39., 47., 55.]);
    let passed_on = printed(&text.replace("VERT\n", "VERT\nPROPERTY NEXT_SHADER GEOM\n")).unwrap();
    assert!(passed_on.contains("output(location18.w)") && !passed_on.contains("distance"));
}

#[test]
fn mistakes_are_named_with_their_place() {
    let cases = [
        ("VERT", "#version 450", "line 1, column 1: malformed input: this is not TGSI"),
        ("GENERIC[0]", "WORK_DIM", "line 4, column 13: unsupported: this semantic"),
        ("GENERIC[0]", "GENERIC[32]", "line 4, column 13: over the limit of 32"),
        ("TEMP[0..2]", "TEMP[0..4000000000]", "over the limit of 65536 registers"),
        ("TEMP[0..2]", "TEMP[0..3]", "a register is declared twice"),
        ("0x40400000", "3.0.0", "line 10, column 39: malformed input: this is not a number"),
        (
            "MOV TEMP[0], IN[0]",
            "MOVE TEMP[0], IN[0]",
            "line 13, column 6: unsupported: this opcode",
        ),
        (
            "MOV TEMP[0], IN[0]",
            "MOV TEMP[0], IN[1]",
            "line 13, column 19: malformed input: the register is not",
        ),
        (
            "MOV TEMP[0], IN[0]",
            "MOV TEMP[0]",
            "line 13, column 6: malformed input: the number of operands",
        ),
        (
            "MOV TEMP[0], IN[0]",
            "MOV TEMP[0], IN[0",
            "line 13, column 23: malformed input: a square bracket",
        ),
        (
            "MOV TEMP[0], IN[0]",
            "MOV IN[0], IN[0]",
            "line 13, column 10: malformed input: this file cannot be",
        ),
        (
            "MOV TEMP[0], IN[0]",
            "DDX TEMP[0], IN[0]",
            "line 13, column 6: malformed input: this stage has no",
        ),
        ("yxxx", "yxxq", "line 14, column 30: malformed input: this is not a swizzle"),
        (
            "  7:   ENDIF",
            "  7:   ENDLOOP",
            "line 20, column 8: malformed input: this does not close",
        ),
        (" 26: END", "", "line 38, column 2: malformed input: the text stops before END"),
    ];
    for (old, new, expected) in cases {
        let error = printed(&source("arithmetic").replacen(old, new, 1)).unwrap_err();
        assert!(error.contains(expected), "{new}: {error}");
    }
}

#[test]
#[ignore = "needs Mesa's dumps"]
fn mesas_dumps_read_and_validate() {
    for path in [outside_files("tgsi", "tgsi"), outside_files("vectors", "tgsi")].concat() {
        assert_eq!(printed(&fs::read_to_string(&path).unwrap()).err(), None, "{}", path.display());
    }
}
