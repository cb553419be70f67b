//! Planted miscompiles, which verification must catch, and undefined results, which it must excuse.

use warpsmith::internals::front::text::parse;
use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::harness::verify::{Failure, Suite, verify};
use warpsmith::internals::ir::{Denormals, Shader};
use warpsmith::internals::storage::Storage;
use warpsmith::{Target, compile};
use warpsmith_tests::programs::{AMPLE_BYTES, Case};

/// Semicolons stand for line ends.
fn text(stage: &str, lines: &str) -> String {
    format!("warpsmith-ir 1;.stage {stage};{lines}").replace(';', "\n")
}

fn with_shader<T>(text: &str, look: impl FnOnce(&Shader<'_>) -> T) -> T {
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    let mut storage = Storage::new(memory.spare_capacity_mut()).unwrap();
    look(&parse(text.as_bytes(), Denormals::Keep, &mut storage).unwrap())
}

fn record(text: &str) -> Suite {
    with_shader(text, |shader| Suite::record(shader, 32))
}

/// A stage, a shader, and pairs of right and wrong text.
type Planted = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const PLANTED: &[Planted] = &[
    (
        "vertex",
        ".resource @0 uniform_buffer size 32;%u = resource(@0) 0;%x = input(location0.x) 0;\
         %key = load(constant, 4) %u, 0;%field = bit_extract(unsigned) %key, 9, 12;\
         %rare = icmp(eq, unsigned) %field, 0xabc;%k = load(constant, 8) %u, 0;\
         if %rare;%far = fcmp(gt, ordered) %x, 5000.0;if %far;output(location1.x) 7;end;end;\
         %y = ffma %x, %k, 0.1;output(position.x) %y",
        &[
            ("x) 7", "x) 8"),
            ("constant, 8", "constant, 12"),
            ("%k, 0.1", "%k, 0.10000001"),
            ("0xabc", "0xabd"),
        ],
    ),
    (
        "fragment",
        ".resource @0 sampled_texture;%t = resource(@0) 0;\
         %s = interpolate(location0.x, perspective, centroid);%r = interpolate(location0.y, linear, center);\
         %v = texture(bias, 2d_array, offset) %t, %t, %s, %r, 1, 0.5, 2, -1;%c = extract(1) %v;\
         %dark = fcmp(lt, ordered) %c, 0.4;demote %dark;%d = derivative(x, fine) %s;\
         output(location0.x) %c;output(depth) %d",
        &[
            ("%t, %s, %r", "%t, %r, %s"),
            ("%r, 1, 0.5", "%r, 2, 0.5"),
            ("1, 0.5", "1, 0.75"),
            ("2, -1", "-1, 2"),
            ("extract(1)", "extract(2)"),
            ("centroid", "center"),
            ("y, linear", "y, perspective"),
            ("demote %dark", "demote false"),
            ("x, fine", "y, fine"),
        ],
    ),
    (
        "geometry",
        ".mode input_primitive lines;.mode output_primitive lines;.mode output_vertices 2;\
         %a = input(position.x) 1;output(position.x) %a;emit(0);end_primitive(0);output(layer) 3;emit(0)",
        &[("x) 1", "x) 0"), ("end_primitive(0)", ""), ("3\nemit(0)", "3"), ("output(layer) 3", "")],
    ),
    (
        "tess_control",
        ".mode output_vertices 3;%i = system(invocation_id);%a = input(location0.x) %i;output(location0.x) %a;\
         barrier;%b = read_output(location0.x) 2;output(tess_inner.x) %b",
        &[("x) 2", "x) 1"), ("x) %i", "x) 0")],
    ),
    (
        "tess_evaluation",
        ".mode domain triangles;%u = system(tess_coord_u);%p = input(patch0.x) 0;%y = fmul %u, %p;output(position.x) %y",
        &[("coord_u", "coord_v"), ("patch0.x", "patch0.y")],
    ),
    (
        "compute",
        ".mode workgroup_size 40, 1, 1;.mode shared_bytes 160;.resource @0 storage_buffer;\
         .resource @1 image format r32ui;%b = resource(@0) 0;%s = shared;%m = resource(@1) 0;\
         %i = system(local_id_x);%at = shl %i, 2;%a = load(cached, 0) %b, %at;store(cached, 0) %s, %at, %a;\
         barrier;%last = load(cached, 156) %s, 0;store(cached, 256) %b, %at, %last;\
         %old = image(add, 2d, cached) %m, 1, 2, %i",
        &[
            ("barrier", ""),
            ("cached, 256", "cached, 260"),
            ("add, 2d", "umax, 2d"),
            ("%m, 1, 2", "%m, 2, 1"),
            ("barrier", "barrier\nstore(cached, 900) %b, 0, 0"),
        ],
    ),
];

#[test]
fn a_wrong_optimisation_is_caught_in_every_stage() {
    for &(stage, lines, faults) in PLANTED {
        let right = text(stage, lines);
        let suite = record(&right);
        assert_eq!(suite.report().coverage, 1.0, "{stage}");
        let replay =
            |text: &str| with_shader(text, |shader| suite.replay(&mut Interpreter::new(shader)));
        assert_eq!(replay(&right), Ok(()));
        for (part, wrong) in faults {
            assert!(
                replay(&right.replacen(part, wrong, 1)).is_err(),
                "{stage}: `{part}` as `{wrong}`"
            );
        }
    }
}

#[test]
fn wrong_machine_code_is_caught_in_every_stage() {
    let (mut memory, mut other) =
        (Vec::<u8>::with_capacity(AMPLE_BYTES), Vec::<u8>::with_capacity(AMPLE_BYTES));
    for &(stage, lines, faults) in PLANTED {
        let case = Case::new(text(stage, lines), Target::from_name("sm50").unwrap());
        let (right, options) = (case.text.as_bytes(), case.options());
        let program = compile(right, &options, memory.spare_capacity_mut()).unwrap();
        assert!(verify(right, &options, &program).unwrap().values > 0, "{stage}");
        for (part, wrong) in faults {
            let miscompiled = case.text.replacen(part, wrong, 1);
            let program =
                compile(miscompiled.as_bytes(), &options, other.spare_capacity_mut()).unwrap();
            assert!(
                matches!(verify(right, &options, &program), Err(Failure::Code(_))),
                "{stage}: `{part}` as `{wrong}`"
            );
        }
        let mut short = program;
        short.registers = 1;
        assert!(matches!(verify(right, &options, &short), Err(Failure::Check(_))), "{stage}");
    }
}

#[test]
fn undefined_results_are_not_compared() {
    let lane = "%lane = system(lane);%odd = and %lane, 1;%is_odd = icmp(ne, signed) %odd, 0";
    for (stage, lines) in [
        ("vertex", "%a = array(0, 4);%x = load(cached, 0) %a, 0;output(layer) %x"),
        ("vertex", "%x = idiv(unsigned) 1, 0;output(layer) %x"),
        ("vertex", "%n = fdiv 0.0, 0.0;%x = and %n, 1;output(layer) %x"),
        ("vertex", "%t = system(clock);%x = low %t;output(layer) %x"),
        ("vertex", "%x = shuffle 1, 32;output(layer) %x"),
        ("vertex", "loop $l;end;unreachable"),
        (
            "fragment",
            &format!("{lane};if %is_odd;%x = derivative(x, fine) %lane;output(depth) %x;end"),
        ),
        (
            "compute",
            &format!(
                ".mode workgroup_size 2 1 1;.resource @0 storage_buffer;{lane};%b = resource(@0) 0;store(cached, 0) %b, 0, %odd"
            ),
        ),
    ] {
        assert_eq!(record(&text(stage, lines)).report().values, 0, "{lines}");
    }
}
