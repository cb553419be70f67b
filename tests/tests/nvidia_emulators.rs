//! The forms that stand in for what the Switch's emulators lack give the same bits.

use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::harness::verify::verify_code;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{Attributes, Device, Draw, Vertex};
use warpsmith::{Fixups, Language, OptLevel, Stage, Target, compile, disassemble};
use warpsmith_tests::programs::{AMPLE_BYTES, Case};

/// The listing of a vertex shader that makes `%r` from the 64 bits `%x`, and its result for each input.
fn run(lines: &str, is_cautious: bool, inputs: &[u64]) -> (String, Vec<[u32; 2]>) {
    let text = format!(
        "warpsmith-ir 1;.stage vertex;%a = input(location0.x) 0;%b = input(location0.y) 0;\
         %x = pack %a, %b;{lines};%c = low %r;%d = high %r;output(location0.x) %c;output(location0.y) %d"
    );
    let case = Case {
        is_cautious,
        ..Case::new(text.replace(';', "\n"), Target::from_name("gm20b").unwrap())
    };
    let (options, mut memory) = (case.options(), Vec::<u8>::with_capacity(AMPLE_BYTES));
    let program = compile(case.text.as_bytes(), &options, memory.spare_capacity_mut()).unwrap();
    let mut listing = String::new();
    disassemble(program.code, program.target, &mut listing).unwrap();
    let words = [0, 1].map(|component| Attribute::generic(0, component).unwrap());
    let vertex = |&bits: &u64| {
        let mut inputs = Attributes::default();
        inputs.set(words[0], bits as u32);
        inputs.set(words[1], (bits >> 32) as u32);
        Vertex { index: 0, inputs }
    };
    let vertices: Vec<_> = inputs.iter().map(vertex).collect();
    let mut chip = simulator(&program, options.abi).unwrap();
    let outputs = chip.vertices(&mut Device::default(), &Draw::default(), &vertices).unwrap();
    (listing, outputs.iter().map(|found| words.map(|word| found.get(word))).collect())
}

/// Integers of either sign with a few bits set, and their neighbours: ties are among them.
fn integers() -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut all = vec![0, 1 << 63];
    for top in 0..64 {
        for distance in [23, 24, 25, 52, 53, 54, random.u32(1..64)] {
            all.push(1 << top | (1u64 << top).unbounded_shr(distance));
        }
        all.push(random.u64(..) >> top);
    }
    let near = |bits: u64| [bits.wrapping_sub(1), bits, bits.wrapping_add(1), bits.wrapping_neg()];
    all.into_iter().flat_map(near).collect()
}

#[track_caller]
fn assert_replaced(lines: &str, form: impl Fn(&str) -> bool, inputs: &[u64]) {
    let ((plain, expected), (cautious, found)) =
        (run(lines, false, inputs), run(lines, true, inputs));
    assert!(plain.lines().any(&form) && !cautious.lines().any(&form), "{lines}\n{cautious}");
    for ((input, expected), found) in inputs.iter().zip(expected).zip(found) {
        assert_eq!(found, expected, "{lines} of {input:#x}");
    }
}

#[test]
fn conversions_of_64_bit_integers() {
    let integers = integers();
    let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e30, -1e30, 1e-40, -1e-40];
    let scaled = integers.iter().step_by(3).flat_map(|&it| [it as f64, it as i64 as f64 / 4.0]);
    let floats: Vec<f64> = scaled.chain(special).collect();
    let doubles: Vec<u64> = floats.iter().map(|it| it.to_bits()).collect();
    let singles: Vec<u64> = floats.iter().map(|&it| (it as f32).to_bits().into()).collect();
    let is_wide = |line: &str| line.contains(".S64") || line.contains(".U64");
    for ty in ["s64", "u64"] {
        for mode in ["nearest", "down", "up", "zero"] {
            for (lines, inputs) in [
                (format!("%r = convert({ty}, f64, {mode}) %x"), &integers),
                (format!("%f = convert({ty}, f32, {mode}) %x;%r = pack %f, 0"), &integers),
                (format!("%r = convert(f64, {ty}, {mode}) %x"), &doubles),
                (format!("%r = convert(f32, {ty}, {mode}) %a"), &singles),
            ] {
                assert_replaced(&lines, is_wide, inputs);
            }
        }
    }
}

#[test]
fn products_and_quotients() {
    let inputs: Vec<_> = integers().into_iter().map(|bits| bits | bits.rotate_left(29)).collect();
    for lines in [
        "%u = imul_high(unsigned) %a, %b;%s = imul_high(signed) %a, %b;%r = pack %u, %s",
        "%u = idiv(unsigned) %a, 7;%s = irem(signed) %b, 1000;%r = pack %u, %s",
        "%n = or %b, 1;%u = idiv(unsigned) %a, %n;%s = idiv(signed) %a, %n;%r = pack %u, %s",
        "%y = pack %b, %a;%r = imul %x, %y",
        "%y = pack %b, %a;%r = imul_high(signed) %x, %y",
    ] {
        assert_replaced(lines, |line| line.contains("IMUL"), &inputs);
    }
}

#[test]
fn forced_sample_shading_narrows_the_sample_mask() {
    let plain =
        "warpsmith-ir 1\n.stage fragment\n%m = system(sample_mask)\noutput(location0.x) %m\n";
    assert_narrowed(plain, &plain.replace("fragment", "fragment\n.mode per_sample true"), false);
    let guarded = "#version 450\nlayout(location = 0) flat in vec4 v; buffer B { int r; };
        void main() { if (v.x > 0.5) r = gl_SampleMaskIn[0]; }";
    assert_narrowed(guarded, &guarded.replace("[0];", "[0] | gl_SampleID >> 8;"), true);
}

fn assert_narrowed(text: &str, per_sample: &str, is_guarded: bool) {
    for target in ["sm20", "sm30", "sm35", "sm53"] {
        let mut options = Case::new(String::new(), Target::from_name(target).unwrap()).options();
        if is_guarded {
            (options.language, options.stage) = (Language::Glsl, Some(Stage::Fragment));
        }
        let (mut memory, mut code) = (Vec::<u8>::with_capacity(AMPLE_BYTES), [0; 512]);
        let program = compile(text.as_bytes(), &options, memory.spare_capacity_mut()).unwrap();
        verify_code(text.as_bytes(), &options, &program).unwrap();
        let mut listing = String::new();
        disassemble(program.code, program.target, &mut listing).unwrap();
        let choice = listing.lines().find(|line| line.contains("!PT")).unwrap();
        assert_eq!(choice.contains('@'), is_guarded, "{listing}");
        let mut fixups = Fixups::default();
        fixups.per_sample = true;
        let forced = program.with_fixups(fixups, &mut code).unwrap();
        assert!(verify_code(per_sample.as_bytes(), &options, &forced).unwrap().values > 0);

        let mut unpatched = forced;
        unpatched.code = program.code;
        assert!(verify_code(per_sample.as_bytes(), &options, &unpatched).is_err(), "{target}");
    }
}

#[test]
fn a_helper_runs_on_though_a_handle_and_a_vector_outlive_their_loop() {
    let text = "warpsmith-ir 1;.stage fragment;.resource @0 sampled_texture binding 0 shape 2d;\
        %x = interpolate(location0.x, perspective, center);%out = icmp(lt, signed) %x, 0;\
        if %out;demote true;halt;end;\
        loop $l;%i = phi 0, %next;%t = resource(@0) 0;%v = texture(implicit, 2d) %t, %t, %x, %x;\
        %r = extract(0) %v;%done = icmp(ge, unsigned) %i, %r;if %done;break $l;end;%next = iadd %i, 1;end;\
        %g = extract(1) %v;%w = texture(implicit, 2d) %t, %t, %g, %x;%c = extract(0) %w;output(location0.x) %c";
    let case = Case::new(text.replace(';', "\n"), Target::from_name("sm53").unwrap());
    for opt_level in [OptLevel::None, OptLevel::Full] {
        let (mut options, mut memory) = (case.options(), Vec::<u8>::with_capacity(AMPLE_BYTES));
        options.opt_level = opt_level;
        let program = compile(case.text.as_bytes(), &options, memory.spare_capacity_mut()).unwrap();
        let mut listing = String::new();
        disassemble(program.code, program.target, &mut listing).unwrap();
        let before_lookups = listing.split("TEX").next().unwrap();
        assert!(before_lookups.contains("KIL") && !before_lookups.contains("EXIT"), "{listing}");
    }
}
