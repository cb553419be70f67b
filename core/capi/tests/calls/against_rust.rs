//! Each option gives in C the code that it gives in Rust.

use std::mem::MaybeUninit;
use std::slice;

use warpsmith::Target;
use warpsmith_capi::*;

use crate::{compile, compile_pipeline, glsl_options, options};

const BYTES: usize = 1 << 20;
const VERTEX: &str = "#version 450\nlayout(location = 1) in vec4 p; out vec4 unread, v;
    void main() { gl_Position = p; unread = sin(p); v = p.yxwz; }";

pub fn preset(preset: Abi) -> CustomAbi {
    let mut abi = MaybeUninit::uninit();
    assert!(warpsmith_preset_abi(preset as u32, &mut abi));
    // SAFETY: it has been filled in.
    unsafe { abi.assume_init() }
}

fn code(program: &Program) -> Vec<u8> {
    let info = warpsmith_info(program);
    // SAFETY: the program's memory is still borrowed.
    unsafe { slice::from_raw_parts(info.code, info.code_size) }.to_vec()
}

fn in_c(text: &str, options: &Options) -> Vec<u8> {
    code(compile(text.as_bytes(), options, &mut vec![0; BYTES]).unwrap())
}

fn in_rust(text: &str, options: &warpsmith::Options<'_>) -> Vec<u8> {
    warpsmith::compile(text.as_bytes(), options, &mut Box::new_uninit_slice(BYTES))
        .unwrap()
        .code
        .to_vec()
}

fn rust_glsl(target: &str, stage: warpsmith::Stage) -> warpsmith::Options<'static> {
    let mut options = warpsmith::Options::new(Target::from_name(target).unwrap());
    (options.language, options.stage) = (warpsmith::Language::Glsl, Some(stage));
    options
}

/// The change must matter, or the comparison would prove nothing.
#[track_caller]
fn assert_same_change(text: &str, [before, after]: [&Options; 2], rust: &warpsmith::Options<'_>) {
    assert_eq!(in_c(text, after), in_rust(text, rust));
    assert_ne!(in_c(text, after), in_c(text, before));
}

#[test]
fn tgsi_and_ir_text() {
    let tgsi =
        "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\n  0: ADD OUT[0], IN[0], IN[0].yxzw\n  1: END\n";
    let ir = include_str!("../../../../tests/releases/9312181/lit.frag.ir");
    let languages = [
        (tgsi, Language::Tgsi, warpsmith::Language::Tgsi),
        (ir, Language::Ir, warpsmith::Language::Ir),
    ];
    for (text, own, language) in languages {
        let mut rust = warpsmith::Options::new(Target::from_name("sm53").unwrap());
        rust.language = language;
        assert_eq!(
            in_c(text, &Options { language: own as u32, ..options(c"sm53") }),
            in_rust(text, &rust)
        );
    }
}

#[test]
fn direct3d_bytecode() {
    let bytecode = include_bytes!("../../../../tests/modules/dxbc/terrain.shade.dxbc");
    let mut rust = warpsmith::Options::new(Target::from_name("sm53").unwrap());
    rust.language = warpsmith::Language::Dxbc;
    let own = Options { language: Language::Dxbc as u32, ..options(c"sm53") };
    assert_eq!(
        code(compile(bytecode, &own, &mut vec![0; BYTES]).unwrap()),
        warpsmith::compile(bytecode, &rust, &mut Box::new_uninit_slice(BYTES)).unwrap().code
    );
}

#[test]
fn an_abi_of_ones_own() {
    let text = "#version 450\nlayout(set = 1, binding = 2) uniform sampler2D s;
        layout(push_constant) uniform P { vec2 k; }; layout(location = 0) out vec4 c;
        void main() { c = texture(s, k); }";
    let (mut own, mut abi) = (preset(Abi::Deko3d), warpsmith::Abi::DEKO3D);
    own.sets[1] = SetSlots { exists: true, texture: 8, ..own.sets[0] };
    (own.push_constant_slot, own.stages[4].textures.offset) = (3, 0x20);
    abi.sets[1] = abi.sets[0];
    abi.sets[1].as_mut().unwrap().texture = 8;
    (abi.push_constant_slot, abi.stages[4].textures.offset) = (Some(3), 0x20);
    let (base, mut rust) =
        (glsl_options(Stage::Fragment), rust_glsl("sm53", warpsmith::Stage::Fragment));
    rust.abi = &abi;
    assert_same_change(text, [&base, &Options { custom_abi: &own, ..base }], &rust);

    let status = |abi: CustomAbi| {
        compile(text.as_bytes(), &Options { custom_abi: &abi, ..base }, &mut vec![0; BYTES])
            .err()
            .unwrap()
            .0
    };
    assert_eq!(status(CustomAbi { numbering: 9, ..own }), Status::BadArgument);
    assert_eq!(status(CustomAbi { data_bank: own.driver_bank, ..own }), Status::BadShader);
}

#[test]
fn constants_by_value_and_any_number_by_bits() {
    use warpsmith::Constant::{Bool, Float, Integer};
    let text = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require
        layout(constant_id = 0) const int i = 1; layout(constant_id = 1) const uint64_t u = 1ul;
        layout(constant_id = 2) const bool b = false; layout(constant_id = 3) const float f = 1.0;
        layout(constant_id = 99) const uint last = 1u;
        layout(location = 0) out vec4 c; void main() { c = vec4(i, u, b ? f : 0.0, last); }";
    let constant =
        |id, kind: ConstantKind, integer, real| Constant { id, kind: kind as u32, integer, real };
    let own = [
        constant(0, ConstantKind::Integer, -7, 0.0),
        constant(1, ConstantKind::Unsigned, -1, 0.0),
        constant(2, ConstantKind::Bool, 2, 0.0),
        constant(3, ConstantKind::Float, 0, 2.5),
    ];
    let bits: Vec<_> = (4..100).map(|id| Specialization { id, bits: 9 }).collect();
    let (base, mut rust) =
        (glsl_options(Stage::Fragment), rust_glsl("sm53", warpsmith::Stage::Fragment));
    let values = [
        (0, Integer(-7)),
        (1, Integer(u64::MAX.into())),
        (2, Bool(true)),
        (3, Float(2.5)),
        (99, Integer(9)),
    ];
    rust.constants = &values;
    let changed = Options {
        constants: own.as_ptr(),
        constant_count: own.len(),
        specializations: bits.as_ptr(),
        specialization_count: bits.len(),
        ..base
    };
    assert_same_change(text, [&base, &changed], &rust);
}

#[test]
fn stream_output() {
    let own = [
        StreamOutput { location: -1, component: 0, components: 4, stream: 0, buffer: 0, offset: 0 },
        StreamOutput { location: 1, component: 1, components: 2, stream: 0, buffer: 3, offset: 16 },
    ];
    let outputs = [
        warpsmith::StreamOutput {
            location: None,
            component: 0,
            components: 4,
            stream: 0,
            buffer: 0,
            offset: 0,
        },
        warpsmith::StreamOutput {
            location: Some(1),
            component: 1,
            components: 2,
            stream: 0,
            buffer: 3,
            offset: 16,
        },
    ];
    let base = Options { target: c"cayman".as_ptr(), ..glsl_options(Stage::Vertex) };
    let mut rust = rust_glsl("cayman", warpsmith::Stage::Vertex);
    rust.stream_outputs = &outputs;
    let changed = Options { stream_outputs: own.as_ptr(), stream_output_count: 2, ..base };
    assert_same_change(VERTEX, [&base, &changed], &rust);
}

#[test]
fn robust_access_and_skipped_passes() {
    let text = "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer B { int at; float x[]; };
        void main() { x[at] = x[0] * x[1] + x[2]; }";
    let (base, plain) =
        (glsl_options(Stage::Compute), rust_glsl("sm53", warpsmith::Stage::Compute));
    let (mut robust, mut unfused) = (plain, plain);
    robust.robust_buffer_access = true;
    assert_same_change(text, [&base, &Options { robust_buffer_access: true, ..base }], &robust);

    unfused.skip(warpsmith::Pass::Fuse);
    let names = [c"fuse".as_ptr(), c"select".as_ptr()];
    let skipping =
        |skipped_pass_count| Options { skipped_passes: names.as_ptr(), skipped_pass_count, ..base };
    assert_same_change(text, [&base, &skipping(1)], &unfused);
    let refusal = compile(text.as_bytes(), &skipping(2), &mut vec![0; BYTES]).err().unwrap();
    assert_eq!(refusal, (Status::BadArgument, "no such optional pass".into()));
}

#[test]
fn fetch_shaders() {
    let (memory, storage) = (&mut vec![0; BYTES], &mut Box::new_uninit_slice(BYTES));
    let options = Options { target: c"r700".as_ptr(), ..glsl_options(Stage::Vertex) };
    let program = compile(VERTEX.as_bytes(), &options, memory).unwrap();
    let rust = warpsmith::compile(
        VERTEX.as_bytes(),
        &rust_glsl("r700", warpsmith::Stage::Vertex),
        storage,
    )
    .unwrap();
    let write = |attributes: &[VertexAttribute], mut size| {
        let (mut out, start, count) = ([0u8; 64], attributes.as_ptr(), attributes.len());
        // SAFETY: no size is above the buffer's.
        let status = unsafe {
            warpsmith_write_fetch_shader(
                Some(program),
                start,
                count,
                out.as_mut_ptr().cast(),
                Some(&mut size),
                None,
            )
        };
        (status, size, out)
    };
    let compare = |own, attribute| {
        let mut expected = [0; 64];
        let size = warpsmith::write_fetch_shader(&rust, &[attribute], &mut expected).unwrap();
        assert_eq!(write(&[own], size - 1), (Status::OutputTooSmall, size, [0; 64]));
        assert_eq!(write(&[own], 64), (Status::Ok, size, expected));
    };

    let number = VertexNumber::Sscaled as u32;
    let own = VertexAttribute {
        location: 1,
        buffer: 2,
        offset: 12,
        per_instance: true,
        components: 3,
        bits: 16,
        number,
        packing: 0,
        order: [0; 4],
        divisor: 3,
        big_endian: true,
    };
    let mut attribute = warpsmith::VertexAttribute::new(1);
    (attribute.buffer, attribute.offset, attribute.per_instance) = (2, 12, true);
    (attribute.divisor, attribute.big_endian) = (3, true);
    (attribute.components, attribute.bits, attribute.number) =
        (3, 16, warpsmith::VertexNumber::Sscaled);
    compare(own, attribute);
    (attribute.packing, attribute.order) =
        (Some(warpsmith::VertexPacking::Bits5_6_5), [2, 1, 0, 3]);
    compare(
        VertexAttribute { packing: VertexPacking::Bits5_6_5 as u32, order: attribute.order, ..own },
        attribute,
    );
    assert_eq!(write(&[], 64).0, Status::BadShader);
    assert_eq!(write(&[own; 33], 64).0, Status::BadArgument);
}

#[test]
fn a_pipeline_alone_or_linked_in_the_memory_that_it_reports() {
    let fragment = "#version 450\nin vec4 v; out vec4 c; void main() { c = v; }";
    let stages = [(VERTEX, glsl_options(Stage::Vertex)), (fragment, glsl_options(Stage::Fragment))];
    let sources = [(VERTEX, warpsmith::Stage::Vertex), (fragment, warpsmith::Stage::Fragment)].map(
        |(text, stage)| warpsmith::Source {
            input: text.as_bytes(),
            options: rust_glsl("sm53", stage),
        },
    );
    let [alone, linked] = [false, true].map(|linked| {
        let storage = &mut Box::new_uninit_slice(BYTES);
        let expected = warpsmith::compile_pipeline(&sources, linked, storage).unwrap();
        let peak =
            warpsmith_info(compile_pipeline(&stages, linked, &mut vec![0; BYTES]).ok().unwrap()[0])
                .peak_bytes;
        let codes = Vec::from_iter(expected.iter().map(|program| program.code.to_vec()));
        let memory = &mut vec![0; peak + 8];
        for offset in 0..=8 {
            let programs = compile_pipeline(&stages, linked, &mut memory[offset..][..peak]);
            assert_eq!(Vec::from_iter(programs.ok().unwrap().into_iter().map(code)), codes);
        }
        codes
    });
    assert_ne!(alone, linked);

    let refusal = |stages: &[_]| {
        compile_pipeline(stages, false, &mut vec![0; BYTES])
            .err()
            .map(|(status, error)| (status, error.source))
    };
    assert_eq!(refusal(&[stages[1], stages[0]]), Some((Status::BadShader, 1)));
    assert_eq!(refusal(&[stages[0], (fragment, options(c"sm99"))]), Some((Status::BadArgument, 1)));
    assert_eq!(refusal(&[stages[0]; 6]), Some((Status::BadArgument, 0)));
}
