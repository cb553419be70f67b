//! Bad input, limits, and what is not supported.

use warpsmith::{Abi, Place};
use warpsmith_tests::dxbc::assemble;

use super::{compiled, listing, options, terrain};

fn refusal(bytecode: &[u8]) -> String {
    let mut options = options("sm53");
    options.abi = &Abi::DEKO3D;
    compiled(bytecode, &options, |_| ()).unwrap_err().to_string()
}

#[test]
fn mistakes_and_limits_are_named_with_their_place() {
    let cases = [
        ("flow", "vs_5_0", "vs_5_1", "unsupported: a shader model other than"),
        ("flow", "dcl_temps 3", "dcl_temps 2", "the register is not declared"),
        ("flow", "dcl_temps 3", "dcl_temps 4097", "4096 temporary registers"),
        ("flow", "dcl_temps 3", "dcl_function_body 0", "unsupported: interfaces and class linkage"),
        ("flow", "v2.x\n", "v32.x\n", "32 input or output locations"),
        ("flow", "v2.x\n", "v1.x\n", "share a channel"),
        ("flow", "switch v0.x", "switch v5.x", "the signature does not have this register"),
        ("flow", "call l0", "call l2", "no subroutine has this label"),
        ("flow", "call l1", "call l0", "unsupported: recursion"),
        ("flow", "endloop", "endif", "does not close the innermost"),
        ("flow", "endloop", "nop", "is still open"),
        ("flow", "o1.x, l(1)", "o1.x", "the number of operands is wrong"),
        ("flow", "mov o1.x", "mov v1.x", "cannot be written"),
        ("flow", "mov o1.x", "deriv_rtx o1.x", "this stage has no such"),
        (
            "flow",
            "o1.x, l(1)",
            "o1.x, icb[icb[icb[r0.x + 0].x + 0].x + 0].x",
            "2 indices inside indices",
        ),
        ("lookups", "gather4_c", "gather4_s", "tiled resources"),
        ("lookups", "t0.wzyx", "t2.wzyx", "does not suit the texture's shape"),
        ("lookups", "dcl_resource:4 t2", "dcl_resource:4 t16", "this ABI gives to a sampler"),
        ("lookups", "cb1[4]", "cb15[4]", "15 constant buffers"),
        ("counters", "g0, 4, 8", "g0, 4, 8192", "32768 bytes of shared memory"),
        (
            "counters",
            "dcl_uav_raw u1",
            "dcl_uav_raw u1\ndcl_uav_raw u8",
            "this ABI gives to a counter",
        ),
        ("counters", "dcl_uav_raw u1", "dcl_uav_raw:64 u1", "rasteriser-ordered views"),
        (
            "streams",
            "dcl_inputprimitive:2",
            "dcl_inputprimitive:10",
            "patches as a geometry shader's input",
        ),
        ("phases", "instance_count 3", "instance_count 129", "128 instances of a phase"),
    ];
    for (name, old, new, expected) in cases {
        let error = refusal(&assemble(&listing(name).replacen(old, new, 1)));
        assert!(error.starts_with("byte 0x") && error.contains(expected), "{new}: {error}");
    }
}

#[test]
fn the_place_is_the_operands_token() {
    let bytecode = assemble("vs_4_0\n.out A 0 o0.x\nmov o0.x, r7.x\nret");
    let error = compiled(&bytecode, &options("sm53"), |_| ()).unwrap_err();
    // The operand's two tokens and the return's one end the file.
    assert_eq!(error.place, Some(Place::Byte(bytecode.len() as u32 - 12)));
}

#[test]
fn other_files_are_told_apart() {
    let whole = terrain("place");
    let code = whole.windows(4).position(|tag| tag == b"SHEX" || tag == b"SHDR").unwrap();
    let renamed = |tag: &[u8]| [&whole[..code], tag, &whole[code + 4..]].concat();
    for (bytes, expected) in [
        (b"float4 main()".to_vec(), "this is not Direct3D bytecode"),
        (vec![0, 3, 0xff, 0xff], "Direct3D 9's shader models"),
        (renamed(b"DXIL"), "DXIL"),
        (renamed(b"FX10"), "an effect"),
        (renamed(b"NONE"), "the container has no shader"),
        (whole[..whole.len() - 1].to_vec(), "reaches past the end"),
        (vec![0; (1 << 24) + 1], "16777216 bytes of bytecode"),
    ] {
        assert!(refusal(&bytes).contains(expected), "{}", refusal(&bytes));
    }
}

#[test]
fn calls_that_multiply_are_stopped() {
    let level = |n| format!("label l{n}\ncall l{0}\ncall l{0}\nret\n", n + 1);
    let text =
        format!("vs_5_0\ncall l0\nret\n{}label l30\nret", (0..30).map(level).collect::<String>());
    assert!(refusal(&assemble(&text)).contains("once calls are inlined"));
}
