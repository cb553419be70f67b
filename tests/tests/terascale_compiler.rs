//! What other TeraScale compilers have got wrong, and the parts of a program that only these chips have.

use std::collections::BTreeMap;
use std::fmt::Write;

use warpsmith::internals::chip::terascale::MemoryOp;
use warpsmith::internals::harness::driver::VertexLayout;
use warpsmith::internals::harness::driver::terascale::Driver;
use warpsmith::internals::harness::verify::verify;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{Attributes, Device, Draw, Executor, Vertex};
use warpsmith::{
    Error, Language, OptLevel, Options, Program, StreamOutput, VertexAttribute, VertexNumber,
    compile, write_fetch_shader,
};
use warpsmith_tests::terascale::{listing, target};

const VERTEX: &str = "warpsmith-ir 1\n.stage vertex\n%x = input(location0.x) 0\n";
/// One chip for each set of quirks.
const CHIPS: [&str; 9] =
    ["rv610", "rv630", "r600", "r700", "latte", "cedar", "barts", "cypress", "cayman"];

fn options(chip: &str) -> Options<'static> {
    let mut options = Options::new(target(chip));
    options.language = Language::Ir;
    options
}

fn with_program<T>(
    text: &str,
    options: &Options,
    work: impl FnOnce(&Program) -> T,
) -> Result<T, Error> {
    let mut memory = Vec::<u8>::with_capacity(16 << 20);
    compile(text.as_bytes(), options, memory.spare_capacity_mut()).map(|program| work(&program))
}

fn verified<T>(text: &str, options: &Options, work: impl FnOnce(&Program) -> T) -> T {
    let checked = |program: &Program| {
        let report = verify(text.as_bytes(), options, program);
        assert!(
            report.unwrap_or_else(|failure| panic!("{}: {failure}", options.target)).values > 0
        );
        work(program)
    };
    with_program(text, options, checked).unwrap()
}

/// Runs one vertex whose first input is `x`.
fn run(program: &Program, options: &Options, x: u32) -> (Driver, Attributes) {
    let mut inputs = Attributes::default();
    inputs.set(Attribute::GENERIC, x);
    let mut driver = Driver::new(program, options.abi).unwrap();
    let vertices = [Vertex { index: 0, inputs }];
    let mut outputs = driver.vertices(&mut Device::default(), &Draw::default(), &vertices).unwrap();
    (driver, outputs.remove(0))
}

#[test]
fn short_lived_vectors_share_registers() {
    let mut text = format!("{VERTEX}%s0_0 = fadd %x, 1.0\n");
    (1..4).for_each(|c| writeln!(text, "%s0_{c} = fadd %x, {c}.5").unwrap());
    for (n, c) in (0..320).flat_map(|n| (0..4).map(move |c| (n, c))) {
        writeln!(
            text,
            "%v{n}_{c} = fadd %x, {n}.{c}25\n%s{}_{c} = fmax %s{n}_{c}, %v{n}_{c}",
            n + 1
        )
        .unwrap();
    }
    "xyzw"
        .chars()
        .enumerate()
        .for_each(|(c, name)| writeln!(text, "output(position.{name}) %s320_{c}").unwrap());
    let (registers, scratch) =
        verified(&text, &options("rv610"), |it| (it.registers, it.local_bytes));
    assert!(registers <= 12 && scratch == 0, "{registers} registers, {scratch} bytes");
}

#[test]
fn more_live_values_than_registers_are_spilled() {
    const COUNT: usize = 560;
    let mut text = format!("{VERTEX}%v0 = xor %x, 5\n");
    (0..COUNT).for_each(|n| writeln!(text, "%v{} = imul %v{n}, %x", n + 1).unwrap());
    writeln!(text, "%s{COUNT} = iadd %v{COUNT}, 1").unwrap();
    for n in (0..COUNT).rev() {
        writeln!(text, "%t{n} = shl %s{}, 3\n%s{n} = xor %t{n}, %v{n}", n + 1).unwrap();
    }
    text += "output(position.x) %s0\n";
    for chip in ["r600", "r700", "cayman"] {
        let (registers, scratch) =
            verified(&text, &options(chip), |it| (it.registers, it.local_bytes));
        assert!(registers <= 124 && scratch > 0, "{chip}: {registers} registers, {scratch} bytes");
    }
}

/// Each loop runs once, and each if is taken, when the input is 0.
fn nested(loops: &[bool]) -> String {
    let mut text = format!("{VERTEX}%table = array(0, 128)\n%at = and %x, 124\n");
    for (n, &is_loop) in loops.iter().enumerate() {
        match is_loop {
            true => writeln!(text, "loop $l{n}\n%i{n} = phi %x, %next{n}"),
            false => writeln!(text, "%c{n} = icmp(lt, unsigned) %x, {}\nif %c{n}", 100 - n),
        }
        .unwrap();
    }
    text += "store(cached, 0) %table, %at, 7\n";
    for (n, &is_loop) in loops.iter().enumerate().rev() {
        if is_loop {
            writeln!(
                text,
                "%next{n} = shr(unsigned) %i{n}, 16\n%done{n} = icmp(eq, unsigned) %next{n}, 0"
            )
            .unwrap();
            writeln!(text, "if %done{n}\nbreak $l{n}\nend").unwrap();
        }
        text += "end\n";
    }
    text + "%result = load(cached, 0) %table, %at\noutput(position.x) %result\n"
}

#[test]
fn the_stack_size_is_what_the_deepest_point_needs() {
    let patterns: [fn(usize) -> bool; 4] = [|_| false, |_| true, |n| n % 2 == 0, |n| n % 3 == 2];
    for (chip, pattern) in
        CHIPS.into_iter().flat_map(|chip| patterns.map(|pattern| (chip, pattern)))
    {
        for depth in 1..=12 {
            let (text, mut options) =
                (nested(&(0..depth).map(pattern).collect::<Vec<_>>()), options(chip));
            options.opt_level = OptLevel::None;
            let check = |program: &Program| {
                let (driver, outputs) = run(program, &options, 0);
                assert_eq!(outputs.get(Attribute::POSITION), 7, "{chip}\n{text}");
                // The call of the fetch shader takes an entry, even if every if is predicated.
                assert_eq!(program.stack_entries, driver.stack_peak().max(1), "{chip}\n{text}");
            };
            with_program(&text, &options, check).unwrap();
        }
    }
}

#[test]
fn workarounds_appear_only_on_the_chips_that_need_them() {
    let text = nested(&[true, true, false]);
    let has = |chip: &str, mnemonic: &str| {
        let code = verified(&text, &options(chip), |program| listing(program.code, program.target));
        code.split_whitespace().any(|word| word == mnemonic)
    };
    assert_eq!(
        ["cedar", "barts", "cayman", "cypress", "r700"].map(|chip| has(chip, "PUSH")),
        [true, true, true, false, false]
    );
    assert_eq!(
        ["rv610", "r600", "r700"].map(|chip| has(chip, "MOVA_GPR_INT")),
        [true, false, false]
    );
    assert_eq!(
        ["rv610", "r600", "r700"].map(|chip| has(chip, "USES_WATERFALL")),
        [false, true, false]
    );
}

#[test]
fn an_array_is_not_read_in_the_group_after_its_write() {
    let text =
        format!("{VERTEX}%a = array(0, 128)\n%at = and %x, 124\nstore(cached, 0) %a, %at, %x\n");
    let text = text
        + "%r = load(cached, 4) %a, 0\n%s = load(cached, 0) %a, %at\n%t = iadd %r, %s\noutput(position.x) %s\noutput(position.y) %t\n";
    let nops = |chip| {
        verified(&text, &options(chip), |it| listing(it.code, it.target).matches(": NOP").count())
    };
    assert_eq!(["rv770", "rv740", "cypress"].map(nops), [1, 0, 0]);
}

#[test]
fn stream_outputs_reach_their_buffers() {
    let text = format!(
        "{VERTEX}%y = iadd %x, 1\noutput(location2.y) %x\noutput(location2.z) %y\noutput(position.x) 9\n"
    );
    let output = StreamOutput {
        location: Some(2),
        component: 1,
        components: 2,
        stream: 0,
        buffer: 1,
        offset: 16,
    };
    let outputs = [
        output,
        StreamOutput {
            location: None,
            component: 0,
            components: 1,
            buffer: 0,
            offset: 0,
            ..output
        },
    ];
    for (chip, first, second) in [
        ("r600", MemoryOp::Stream0, MemoryOp::Stream1),
        ("cayman", MemoryOp::Stream0Buf0, MemoryOp::Stream0Buf1),
    ] {
        let mut options = options(chip);
        options.stream_outputs = &outputs;
        let written = verified(&text, &options, |program| {
            run(program, &options, 40).0.stream_output().to_vec()
        });
        assert_eq!(
            written,
            [BTreeMap::from([((first, 0), 9), ((second, 4), 40), ((second, 5), 41)])]
        );
    }
}

#[test]
fn a_vertex_program_before_a_geometry_program_writes_the_ring() {
    let text = format!("{VERTEX}output(location1.z) %x\noutput(position.x) %x\n");
    for chip in ["r600", "cayman"] {
        let mut options = options(chip);
        options.feeds_geometry = true;
        let code = verified(&text, &options, |program| listing(program.code, program.target));
        assert!(code.contains("MEM_RING WRITE, 20,") && !code.contains("EXPORT"), "{code}");
    }
}

#[test]
fn uniform_registers_are_the_constant_file() {
    let text = "warpsmith-ir 1\n.stage vertex\n.resource @0 push_constants size 256\n%x = input(location0.x) 0\n\
        %u = resource(@0) 0\n%at = and %x, 0x7c\n%a = load(constant, 16) %u, %at\n%b = load(constant, 36) %u, 0\n\
        output(position.x) %a\noutput(position.y) %b\n";
    let mut options = options("latte");
    options.uniform_registers = true;
    let code = verified(text, &options, |program| listing(program.code, program.target));
    assert!(
        code.contains("C2.y") && code.contains("C0[REL]") && !code.contains("KCACHE"),
        "{code}"
    );
}

#[test]
fn a_fetch_shader_fills_the_registers_of_the_inputs_that_are_read() {
    let text = format!(
        "{VERTEX}%y = input(location5.y) 0\noutput(position.x) %x\noutput(position.y) %y\n"
    );
    let [mut position, unread, mut colour] = [0, 3, 5].map(VertexAttribute::new);
    position.components = 3;
    (colour.buffer, colour.offset, colour.per_instance) = (1, 8, true);
    (colour.components, colour.bits, colour.number) = (2, 8, VertexNumber::Snorm);
    let attributes = [colour, unread, position];
    let fetch_shader = |program: &Program| {
        let mut code = [0; 64];
        assert!(write_fetch_shader(program, &attributes[..2], &mut code).is_err());
        let size = write_fetch_shader(program, &attributes, &mut code).unwrap();
        listing(&code[..size], program.target)
    };
    let code = with_program(&text, &options("r700"), fetch_shader).unwrap();
    for part in [
        "VTX",
        "VFETCH R1.xyz1, R0.x, b160",
        "32_32_32_FLOAT",
        "VFETCH R2.xy01, R0.w, b161",
        "OFFSET(8)",
        "RETURN",
    ] {
        assert!(code.contains(part), "{part} in\n{code}");
    }
}

#[test]
fn a_fetch_shader_divides_the_instance_and_swaps_bytes() {
    // More attributes than a clause holds. Each has a divisor of its own, and every other is big-endian.
    let mut text = String::from("warpsmith-ir 1\n.stage vertex\n");
    let attributes = (0..20).map(|at| {
        writeln!(text, "%v{at} = input(location{at}.x) 0\noutput(location{at}.x) %v{at}").unwrap();
        let mut it = VertexAttribute::new(at);
        (it.components, it.bits, it.number) = (1, 16, VertexNumber::Uint);
        (it.per_instance, it.divisor, it.big_endian) = (true, at, at % 2 == 1);
        it
    });
    let layout = VertexLayout { attributes: attributes.collect(), stride: 2 };
    let buffer: Vec<u8> = (0..=240u16).flat_map(u16::to_le_bytes).collect();
    for (chip, instance_id) in CHIPS.into_iter().flat_map(|chip| [(chip, 239), (chip, 240)]) {
        let options = options(chip);
        let fetched = |program: &Program| {
            let driver = Driver::new(program, options.abi).unwrap();
            let mut device = Device { vertex_buffer: Some(buffer.clone()), ..Device::default() };
            let draw = Draw { instance_id, ..Draw::default() };
            let mut driver = driver.fetching(program, &layout).unwrap();
            driver.vertices(&mut device, &draw, &[Vertex::default()]).unwrap().remove(0)
        };
        let outputs = with_program(&text, &options, fetched).unwrap();
        for at in 0..20 {
            let expected = (instance_id / at.max(1)) << (8 * (at % 2));
            assert_eq!(outputs.get(Attribute::generic(at, 0).unwrap()), expected, "{chip} {at}");
        }
    }
}

#[test]
fn a_refusal_names_the_chip_and_the_feature() {
    let double = format!(
        "{VERTEX}%d = convert(f32, f64, nearest) %x\n%e:b64 = fmul %d, %d\n%h = high %e\noutput(position.x) %h\n"
    );
    for (chip, text, feature) in [
        (
            "rv770",
            "warpsmith-ir 1\n.stage compute\n.mode workgroup_size 1 1 1\n",
            "compute shaders",
        ),
        ("rv610", "warpsmith-ir 1\n.stage tess_evaluation\n", "tessellation"),
        ("cedar", &double, "double precision"),
    ] {
        let error = with_program(text, &options(chip), |_| ()).unwrap_err();
        assert_eq!(error.kind.to_string(), format!("unsupported on {chip}: {feature}"));
    }
}

#[test]
fn a_vertex_that_halts_still_passes_on_the_primitive_id() {
    let text = format!(
        "{VERTEX}output(position.x) %x\n%c = fcmp(ne, unordered) %x, 0.0\nif %c\nhalt\nend\noutput(position.y) %x\n"
    );
    let mut options = options("cayman");
    options.exports_primitive_id = true;
    let code = verified(&text, &options, |program| listing(program.code, program.target));
    // It leaves from where it arrives, with no choice between it and another value.
    let export = code.lines().find(|line| line.contains("PARAM0")).unwrap();
    assert!(export.contains("R0.z"), "{code}");
}
