//! The functions as C calls them.

mod against_rust;
mod messages;

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use warpsmith_capi::*;

/// An empty compute shader whose workgroup is 8 by 4 by 1.
#[rustfmt::skip]
const MODULE: [u32; 35] = [
    0x0723_0203, 0x0001_0000, 0, 5, 0, // the header
    0x0002_0011, 1, // OpCapability Shader
    0x0003_000e, 0, 1, // OpMemoryModel Logical GLSL450
    0x0005_000f, 5, 1, 0x6e69_616d, 0, // OpEntryPoint GLCompute %1 "main"
    0x0006_0010, 1, 17, 8, 4, 1, // OpExecutionMode %1 LocalSize 8 4 1
    0x0002_0013, 2, // %2 = OpTypeVoid
    0x0003_0021, 3, 2, // %3 = OpTypeFunction %2
    0x0005_0036, 2, 1, 0, 3, // %1 = OpFunction %2 None %3
    0x0002_00f8, 4, // %4 = OpLabel
    0x0001_00fd, // OpReturn
    0x0001_0038, // OpFunctionEnd
];

fn options(target: &'static CStr) -> Options {
    Options { target: target.as_ptr(), ..Options::default() }
}

fn stale_error() -> Error {
    Error { text: [1; 256], memory_to_try: 1, source: 1 }
}

/// The programs of a pipeline, or the error.
fn compile_pipeline<'m>(
    stages: &[(&str, Options)],
    linked: bool,
    memory: &'m mut [u8],
) -> Result<Vec<&'m Program>, (Status, Box<Error>)> {
    let sources = stages.iter().map(|(text, options)| Source {
        input: text.as_ptr().cast(),
        input_size: text.len(),
        options,
    });
    let sources: Vec<_> = sources.collect();
    let (mut programs, mut error) = (vec![ptr::dangling(); stages.len()], Box::new(stale_error()));
    // SAFETY: the pointers come from slices, with their sizes.
    unsafe {
        let (start, size, out) = (memory.as_mut_ptr().cast(), memory.len(), programs.as_mut_ptr());
        let status = warpsmith_compile_pipeline(
            sources.as_ptr(),
            sources.len(),
            linked,
            start,
            size,
            out,
            Some(&mut error),
        );
        assert!(programs.iter().all(|program| program.is_null() == (status != Status::Ok)));
        programs
            .iter()
            .map(|program| program.as_ref())
            .collect::<Option<_>>()
            .ok_or((status, error))
    }
}

fn compile<'m, T>(
    module: &[T],
    options: &Options,
    memory: &'m mut [u8],
) -> Result<&'m Program, (Status, String)> {
    let (mut program, mut error) = (ptr::null(), stale_error());
    // SAFETY: the pointers come from slices, with their sizes.
    unsafe {
        let status = warpsmith_compile(
            module.as_ptr().cast(),
            size_of_val(module),
            options,
            memory.as_mut_ptr().cast(),
            memory.len(),
            &mut program,
            Some(&mut error),
        );
        program
            .as_ref()
            .ok_or((status, CStr::from_ptr(error.text.as_ptr()).to_string_lossy().into()))
    }
}

#[test]
fn failures_have_a_status_and_a_text_and_leave_the_memory_usable() {
    let (memory, good) = (&mut vec![0; 1 << 18], options(c"sm53"));
    let mut failure =
        |module, options, size| compile(module, options, &mut memory[..size]).err().unwrap();
    let (unknown, wrong_stage) =
        (options(c"sm99"), Options { stage: Stage::Vertex as u32, ..options(c"sm53") });
    assert_eq!(failure(&MODULE, &unknown, 1 << 18), (Status::BadArgument, "no such target".into()));
    assert_eq!(failure(&MODULE, &wrong_stage, 1 << 18).0, Status::BadShader);
    assert_eq!(failure(&MODULE[..20], &good, 1 << 18).0, Status::BadShader);
    assert_eq!(failure(&MODULE, &good, 100).0, Status::StorageFull);
    let info = warpsmith_info(compile(&MODULE, &good, &mut memory[1..]).unwrap());
    assert_eq!((info.stage, info.workgroup_size), (Stage::Compute, [8, 4, 1]));
}

#[test]
fn the_peak_is_enough_memory_at_any_alignment() {
    let (memory, options) = (&mut vec![0; 1 << 18], options(c"sm53"));
    let peak_in = |memory: &mut [u8]| {
        compile(&MODULE, &options, memory).map(|program| warpsmith_info(program).peak_bytes)
    };
    let peak = peak_in(memory).unwrap();
    for offset in 0..=8 {
        assert_eq!(peak_in(&mut memory[offset..][..peak]), Ok(peak), "at {offset}");
    }
}

#[test]
fn a_buffer_one_byte_short_gives_the_size_needed() {
    let memory = &mut vec![0; 1 << 18];
    let program =
        compile(&MODULE, &Options { abi: Abi::Deko3d as u32, ..options(c"gm20b") }, memory)
            .unwrap();
    let mut file = [0u8; 1024];
    let mut write = |mut size| {
        let (format, out) = (Container::Dksh as u32, file.as_mut_ptr().cast());
        // SAFETY: no size is above the file's.
        (
            unsafe {
                warpsmith_write_container(format, &Some(program), 1, out, Some(&mut size), None)
            },
            size,
        )
    };
    assert_eq!(write(511), (Status::OutputTooSmall, 512));
    assert_eq!(write(512), (Status::Ok, 512));
    let info = warpsmith_info(program);
    // SAFETY: the program's memory is still borrowed.
    assert!(file[256..].starts_with(unsafe { slice::from_raw_parts(info.code, info.code_size) }));
}

#[test]
fn a_fix_up_makes_a_second_program_in_the_size_that_it_asks_for() {
    // The fragment model, with OriginUpperLeft for LocalSize.
    let module =
        [&MODULE[..11], &[4], &MODULE[12..15], &[0x0003_0010, 1, 7], &MODULE[21..]].concat();
    let (memory, copy) = (&mut vec![0; 1 << 18], &mut [0u8; 4096]);
    let program = compile(&module, &options(c"sm53"), memory).unwrap();
    let mut changed = ptr::null();
    let mut fix_up = |mut size| {
        let (state, out) = (Fixups { flat_locations: 0, per_sample: true }, copy[1..].as_mut_ptr());
        // SAFETY: no size is above the copy's.
        let status = unsafe {
            warpsmith_fix_up(
                Some(program),
                state,
                out.cast(),
                Some(&mut size),
                Some(&mut changed),
                None,
            )
        };
        (status, size)
    };
    let (_, needed) = fix_up(0);
    assert!(needed < 4096);
    assert_eq!(fix_up(needed - 1), (Status::OutputTooSmall, needed));
    assert_eq!(fix_up(needed), (Status::Ok, needed));
    // SAFETY: the call succeeded, and both memories are unchanged since.
    let info = warpsmith_info(unsafe { &*changed });
    assert_eq!(info.code_size, warpsmith_info(program).code_size);
    assert!(copy.as_ptr_range().contains(&info.code));
}

#[test]
fn the_cache_key_follows_the_input_and_each_option() {
    let key = |module: &[u32], options: Options| {
        let (mut key, size) = (CacheKey { bytes: [0; 32] }, size_of_val(module));
        // SAFETY: the pointer comes from a slice, with its size.
        let status = unsafe {
            warpsmith_cache_key(module.as_ptr().cast(), size, Some(&options), Some(&mut key), None)
        };
        assert_eq!(status, Status::Ok);
        key.bytes
    };
    let (base, mut abi) = (options(c"sm53"), against_rust::preset(Abi::Generic));
    abi.stages[5].images.slots = 1;
    let constant = Constant { id: 0, kind: 0, integer: 0, real: 0.0 };
    let output =
        StreamOutput { location: 0, component: 0, components: 1, stream: 0, buffer: 0, offset: 0 };
    let keys = std::collections::BTreeSet::from([
        key(&MODULE, Options { ..base }),
        key(&MODULE[1..], Options { ..base }),
        key(&MODULE, options(c"sm50")),
        key(&MODULE, Options { entry_point: c"".as_ptr(), ..base }),
        key(&MODULE, Options { stage: 1, ..base }),
        key(&MODULE, Options { abi: 1, ..base }),
        key(&MODULE, Options { opt_level: 1, ..base }),
        key(&MODULE, Options { max_registers: 1, ..base }),
        key(&MODULE, Options { feeds_geometry: true, ..base }),
        key(&MODULE, Options { feeds_tessellation: true, ..base }),
        key(&MODULE, Options { uniform_registers: true, ..base }),
        key(&MODULE, Options { robust_buffer_access: true, ..base }),
        key(&MODULE, Options { custom_abi: &abi, ..base }),
        key(&MODULE, Options { constants: &constant, constant_count: 1, ..base }),
        key(&MODULE, Options { stream_outputs: &output, stream_output_count: 1, ..base }),
        key(&MODULE, Options { skipped_passes: &c"fuse".as_ptr(), skipped_pass_count: 1, ..base }),
        key(
            &MODULE,
            Options {
                specializations: &Specialization { id: 0, bits: 0 },
                specialization_count: 1,
                ..base
            },
        ),
    ]);
    assert_eq!(keys.len(), 17);
    assert!(keys.contains(&key(&MODULE, options(c"SM53"))));
}

fn glsl_options(stage: Stage) -> Options {
    Options { stage: stage as u32, language: Language::Glsl as u32, ..options(c"sm53") }
}

fn name(name: &Name) -> &str {
    // SAFETY: the library gives a name with its size.
    str::from_utf8(unsafe { slice::from_raw_parts(name.text.cast(), name.size) }).unwrap()
}

unsafe extern "C" fn include(_: *mut c_void, include: &Include, file: &mut File) -> bool {
    const TEXT: &str = "\nfloat level = LEVEL;";
    *file = File { name: c"lib/level.h".as_ptr(), text: TEXT.as_ptr().cast(), size: TEXT.len() };
    (name(&include.path), name(&include.from), include.is_quoted) == ("level.h", "a.vert", true)
}

unsafe extern "C" fn report(log: *mut c_void, diagnostic: &Diagnostic) {
    let Diagnostic { is_error, file, line, column, message } = diagnostic;
    // SAFETY: the test gives its log as the context, and the library a message with a NUL.
    let (log, message) = unsafe { (&mut *log.cast::<Vec<String>>(), CStr::from_ptr(*message)) };
    log.push(format!("{is_error} {}:{line}:{column} {}", name(file), message.to_str().unwrap()));
}

#[test]
fn glsl_has_macros_includes_messages_and_a_stage_before_it() {
    let vertex = "#version 330\n#include \"level.h\"\nout float fog, uv;\nvoid main() { uv = SCALE(level); }";
    let fragment = "#version 330\nin float uv; uniform float k = 2.0; out vec4 c; void main() { c = vec4(uv * k); }";
    let (first, second, mut log) =
        (&mut vec![0; 1 << 18], &mut vec![0; 1 << 18], Vec::<String>::new());
    let defines = [
        Define { name: c"LEVEL".as_ptr(), text: ptr::null() },
        Define { name: c"SCALE(x)".as_ptr(), text: c"2.0 * x".as_ptr() },
    ];
    let mut options = glsl_options(Stage::Vertex);
    (options.glsl.name, options.glsl.defines) = (c"a.vert".as_ptr(), defines.as_ptr());
    options.glsl.include = Some(include);
    options.glsl.report = Some(report);
    options.glsl.context = (&raw mut log).cast();

    let (status, text) = compile(vertex.as_bytes(), &options, first).err().unwrap();
    assert_eq!(status, Status::BadShader);
    assert!(text.starts_with("lib/level.h:2:15: error: `LEVEL`"), "{text}");
    assert!(log[0].starts_with("true lib/level.h:2:15 `LEVEL`"), "{log:?}");
    assert!(log[1].starts_with("true a.vert:4:20 `SCALE`"), "{log:?}");

    options.glsl.define_count = defines.len();
    let previous_stage = compile(vertex.as_bytes(), &options, first).unwrap();
    let linked = Options { previous_stage, ..glsl_options(Stage::Fragment) };
    let program = compile(fragment.as_bytes(), &linked, second).unwrap();
    let (mut input, mut member) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    assert!(
        warpsmith_input(program, 0, &mut input) && warpsmith_member(program, 0, 0, &mut member)
    );
    // SAFETY: both have been filled in.
    unsafe {
        let Member { initial_value, initial_size, .. } = member.assume_init();
        assert_eq!(slice::from_raw_parts(initial_value, initial_size), 2f32.to_le_bytes());
        assert_eq!(input.assume_init().location, 1);
    }

    let key = |options: &Options| {
        let mut key = CacheKey { bytes: [0; 32] };
        // SAFETY: the pointer comes from a slice, with its size.
        let status = unsafe {
            warpsmith_cache_key(
                vertex.as_ptr().cast(),
                vertex.len(),
                Some(options),
                Some(&mut key),
                None,
            )
        };
        (status, key.bytes)
    };
    assert_eq!(key(&options).0, Status::BadArgument);
    options.glsl.include = None;
    let with_both = key(&options);
    options.glsl.define_count = 1;
    assert!(with_both.0 == Status::Ok && with_both != key(&options));
}

#[test]
fn locations_of_uniforms_and_blend_equations_are_reported() {
    let text = "#version 450\n#extension GL_KHR_blend_equation_advanced : require
        layout(blend_support_screen, blend_support_hsl_luminosity) out;
        layout(location = 3) uniform sampler2D s; layout(location = 7) uniform vec2 k;
        out vec4 c; void main() { c = texture(s, k); }";
    let memory = &mut vec![0; 1 << 18];
    let program = compile(text.as_bytes(), &glsl_options(Stage::Fragment), memory).unwrap();
    let equations = [BlendEquation::Screen, BlendEquation::HslLuminosity].map(|it| 1 << it as u32);
    assert_eq!(warpsmith_info(program).blend_equations, equations[0] | equations[1]);
    let (mut sampler, mut member) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    assert!(
        warpsmith_resource(program, 0, &mut sampler)
            && warpsmith_member(program, 1, 0, &mut member)
    );
    // SAFETY: both have been filled in.
    assert_eq!(unsafe { [sampler.assume_init().location, member.assume_init().location] }, [3, 7]);
}

#[test]
fn the_choices_of_a_subroutine_uniform_are_reported() {
    let text = "#version 430\nsubroutine vec4 Shade(); subroutine uniform Shade shade; out vec4 c;
        layout(index = 5) subroutine(Shade) vec4 white() { return vec4(1); } void main() { c = shade(); }";
    let memory = &mut vec![0; 1 << 18];
    let program = compile(text.as_bytes(), &glsl_options(Stage::Fragment), memory).unwrap();
    let mut choice = MaybeUninit::uninit();
    assert!(warpsmith_subroutine(program, 0, &mut choice));
    assert!(!warpsmith_subroutine(program, 1, &mut choice));
    // SAFETY: it has been filled in, and its names lie in `memory`.
    unsafe {
        let Subroutine { uniform, name, index } = choice.assume_init();
        let names = [uniform, name].map(|it| slice::from_raw_parts(it.text.cast::<u8>(), it.size));
        assert_eq!((names, index), ([b"shade".as_slice(), b"white"], 5));
    }
}

#[test]
fn the_result_may_go_into_the_options_for_the_next_stage() {
    let stages = [
        (Stage::Vertex, "#version 330\nout float fog, uv; void main() { uv = 1.0; }"),
        (Stage::Fragment, "#version 330\nin float uv; out float c; void main() { c = uv; }"),
    ];
    let (mut options, mut memories) = (glsl_options(Stage::Any), vec![vec![0u8; 1 << 18]; 2]);
    for ((stage, text), memory) in stages.into_iter().zip(&mut memories) {
        options.stage = stage as u32;
        let (options, room) = (&raw mut options, memory.as_mut_ptr().cast());
        // SAFETY: the pointers come from slices, with their sizes.
        let status = unsafe {
            let next = &raw mut (*options).previous_stage;
            warpsmith_compile(text.as_ptr().cast(), text.len(), options, room, 1 << 18, next, None)
        };
        assert_eq!(status, Status::Ok);
    }
    let mut input = MaybeUninit::uninit();
    // SAFETY: the program's memory is still there, and the input is filled in.
    unsafe {
        assert!(warpsmith_input(&*options.previous_stage, 0, &mut input));
        assert_eq!(input.assume_init().location, 1);
    }
}

#[test]
fn the_state_has_every_field_that_rust_has() {
    let text = "#version 450\nlayout(location = 2) noperspective in vec2 at;\n\
        layout(location = 1) out vec2 color;\nvoid main() { if (at.x < 0.0) discard; color = at; }";
    let (language, stage) = (Language::Glsl as u32, Stage::Fragment as u32);
    let memory = &mut vec![0; 1 << 18];
    let program =
        compile(text.as_bytes(), &Options { language, stage, ..options(c"r700") }, memory).unwrap();
    let (mut own, mut input) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    assert!(
        warpsmith_terascale_state(program, &mut own)
            && warpsmith_used_input(program, 0, &mut input)
    );
    assert!(!warpsmith_used_input(program, 1, &mut MaybeUninit::uninit()));
    assert!(!warpsmith_program_header(program, &mut MaybeUninit::uninit()));
    // SAFETY: both calls returned true.
    let (state, own, input) =
        unsafe { (warpsmith_state(program), own.assume_init(), input.assume_init()) };
    assert_eq!((state.discards, state.depth_bound, own.color_mask), (true, DepthBound::None, 0xf1));
    assert_eq!(
        (input.semantic, input.index, input.interpolation),
        (Semantic::Location, 2, Interpolation::Linear)
    );
    assert_eq!((input.register, input.export), (0, -1));

    let fields = |text: String| {
        Vec::from_iter(
            text.lines().filter_map(|line| Some(line.split_once(": ")?.0.trim().to_owned())),
        )
    };
    let mut core = warpsmith::State::default();
    core.terascale = Some(warpsmith::TeraScaleState::default());
    assert_eq!(fields(format!("{state:#?}\nterascale: \n{own:#?}")), fields(format!("{core:#?}")));
}
