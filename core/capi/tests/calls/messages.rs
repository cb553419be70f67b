//! The log, and the advice on memory.

use std::ffi::CStr;

use warpsmith_capi::*;

use crate::{MODULE, compile, compile_pipeline, glsl_options, options, report};

const BYTES: usize = 1 << 20;
const WARNED: &str =
    "#version 330\n#extension GL_NONE_such : warn\nout vec4 v; void main() { v = vec4(1); }";

/// The lines of the log. Its function must have taken as many.
fn logged(size: usize, work: impl FnOnce(Log)) -> (String, usize) {
    let (mut text, mut needed, mut reported) = (vec![b'#'; size + 1], 0, Vec::<String>::new());
    let context = (&raw mut reported).cast();
    work(Log {
        text: text.as_mut_ptr().cast(),
        size,
        needed: &mut needed,
        report: Some(report),
        context,
    });
    assert_eq!(text[size], b'#');
    let text = CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().to_owned();
    assert!(needed > size || (text.lines().count(), text.len() + 1) == (reported.len(), needed));
    (text, needed)
}

fn log_of<T>(input: &[T], mut options: Options) -> String {
    options.glsl.name = c"a".as_ptr();
    logged(4096, |log| drop(compile(input, &Options { log, ..options }, &mut vec![0; BYTES]))).0
}

#[test]
fn each_language_and_each_step_logs_its_error_once() {
    let language = |language: Language| Options { language: language as u32, ..options(c"sm53") };
    let compute = "#version 450\nlayout(local_size_x = 1) in; void main() {}";
    for (log, start) in [
        (log_of(&MODULE[..20], language(Language::Spirv)), "a: error: word "),
        (log_of(b"VERT\nBAD\n", language(Language::Tgsi)), "a:2:1: error: "),
        (log_of(b"nonsense", language(Language::Ir)), "a:1:1: error: "),
        (log_of(b"void main() { x; }", glsl_options(Stage::Vertex)), "a:1:15: error: `x`"),
        (
            log_of(
                compute.as_bytes(),
                Options { target: c"r700".as_ptr(), ..glsl_options(Stage::Compute) },
            ),
            "a: error: unsupported on r700",
        ),
        (log_of(&MODULE, options(c"sm99")), "a: error: no such target"),
    ] {
        assert!(log.starts_with(start) && log.lines().count() == 1, "{log}");
    }
    assert_eq!(log_of(&MODULE, options(c"sm53")), "");
}

#[test]
fn the_warnings_for_each_console_are_logged() {
    let clipping = "#version 330\nin vec4 p; void main() { gl_ClipDistance[0] = p.x; }";
    let wii_u =
        Options { target: c"latte".as_ptr(), abi: Abi::Gx2 as u32, ..glsl_options(Stage::Vertex) };
    assert!(log_of(clipping.as_bytes(), wii_u).starts_with("a: warning: Cemu ignores clip"));
    let based = "#version 460\nvoid main() { gl_Position = vec4(gl_BaseVertex); }";
    assert!(log_of(based.as_bytes(), wii_u).contains("upload the uniform `__base_vertex`"));

    let array = "#version 330\nin ivec2 i; void main() { vec4 a[64]; a[i.x] = vec4(i, i); gl_Position = a[i.y]; }";
    let switch = Options { abi: Abi::Deko3d as u32, ..glsl_options(Stage::Vertex) };
    assert!(log_of(array.as_bytes(), switch).contains("perWarpScratchMemorySize"));
    assert_eq!(log_of(array.as_bytes(), glsl_options(Stage::Vertex)), "");
}

#[test]
fn stages_share_a_log_that_is_cut_short_between_characters() {
    let log = |size, linked| {
        logged(size, |log| {
            let stage = |text, stage, name: &'static CStr| {
                let mut options = Options { log, ..glsl_options(stage) };
                options.glsl.name = name.as_ptr();
                (text, options)
            };
            let stages = [
                stage(WARNED, Stage::Vertex, c"één"),
                stage("void main() { x; y; }", Stage::Fragment, c"b"),
            ];
            assert_eq!(
                compile_pipeline(&stages, linked, &mut vec![0; BYTES]).err().unwrap().1.source,
                1
            );
        })
    };
    let (whole, needed) = log(4096, false);
    let starts: Vec<_> = whole.lines().filter_map(|line| line.split(": ").next()).collect();
    assert!(
        matches!(starts[..], [first, "b:1:15", "b:1:18"] if first.starts_with("één:2:")),
        "{whole}"
    );
    assert!(log(4096, true).0.ends_with(whole.split_once('\n').unwrap().1));
    assert_eq!(log(needed, false).0, whole);
    assert_eq!(log(needed - 1, false), (whole.trim_end().into(), needed));
    assert_eq!(log(4, false), ("é ".into(), needed));
    assert_eq!(log(1, false), (String::new(), needed));
}

#[test]
fn too_little_memory_is_answered_with_the_estimate_and_then_with_more() {
    let dense = "#version 330\n#define A c = atan(c, c.yzwx) + asin(c);
        in vec4 v; out vec4 c; void main() { c = v; A A A A A A }";
    let (options, mut sizes) = (glsl_options(Stage::Fragment), vec![0]);
    while let Err((status, error)) =
        compile_pipeline(&[(dense, options)], false, &mut vec![0; sizes[sizes.len() - 1]])
    {
        assert!(status == Status::StorageFull && sizes.len() < 8);
        sizes.push(error.memory_to_try);
    }
    // SAFETY: the pointer comes from a slice, with its size.
    let estimate =
        |options| unsafe { warpsmith_estimate_memory(dense.as_ptr().cast(), dense.len(), options) };
    assert_eq!(sizes[1..3], [estimate(Some(&options)), 2 * sizes[1]]);
    assert_eq!(estimate(None), 0);

    let advice = format!("the storage is full; try {} bytes", sizes[1]);
    let (log, _) = logged(4096, |log| {
        let refusal = compile(dense.as_bytes(), &Options { log, ..options }, &mut [0; 9000]).err();
        assert_eq!(refusal, Some((Status::StorageFull, advice.clone())));
    });
    assert_eq!(log, format!("error: {advice}\n"));
}
