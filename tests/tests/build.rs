//! The public builder: what it makes, and what it refuses.

use warpsmith::build::{self, Attribute, Builder, Op, TextureShape, Value};
use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::interface::Attribute as Word;
use warpsmith::internals::reference::world::{Attributes, Binding, Device, Draw, Vertex};
use warpsmith::{Abi, Error, ErrorKind, Language, Options, Place, Program, Stage, Target};

fn made(
    chip: &str,
    stage: Stage,
    describe: impl FnOnce(&mut Builder),
) -> Result<Program<'static>, Error> {
    let options = Options::new(Target::from_name(chip).unwrap());
    build::compile(stage, &options, Box::leak(Box::new_uninit_slice(1 << 20)), describe)
}

/// Runs one vertex with these first input words, and gives its first output word.
fn run(program: &Program, words: &[u32]) -> u32 {
    let mut inputs = Attributes::default();
    (0..).zip(words).for_each(|(index, &word)| inputs.set(Word::generic(0, index).unwrap(), word));
    let (mut chip, vertex) =
        (simulator(program, &Abi::GENERIC).unwrap(), Vertex { index: 5, inputs });
    let outputs = chip.vertices(&mut Device::default(), &Draw::default(), &[vertex]).unwrap();
    outputs[0].get(Word::GENERIC)
}

#[test]
fn operations_mean_what_their_names_say() {
    use Op::*;
    let (f, minus) = (f32::to_bits, u32::wrapping_neg);
    let nan = f(f32::NAN);
    #[rustfmt::skip]
    let cases: &[(Op, &[u32], u32)] = &[
        (FAdd, &[f(1.5), f(2.0)], f(3.5)), (FMul, &[f(1.5), f(2.0)], f(3.0)),
        (FFma, &[f(1.5), f(2.0), f(1.0)], f(4.0)), (FDiv, &[f(1.0), f(4.0)], f(0.25)),
        (FNeg, &[f(1.5)], f(-1.5)), (FAbs, &[f(-1.5)], f(1.5)), (FSat, &[f(1.5)], f(1.0)),
        (FMin, &[f(1.5), f(2.0)], f(1.5)), (FMax, &[f(1.5), f(2.0)], f(2.0)),
        (FFloor, &[f(-1.25)], f(-2.0)), (FCeil, &[f(1.25)], f(2.0)),
        (FTrunc, &[f(-1.75)], f(-1.0)), (FRoundEven, &[f(3.5)], f(4.0)),
        (FRcp, &[f(4.0)], f(0.25)), (FRsq, &[f(4.0)], f(0.5)), (FSqrt, &[f(4.0)], f(2.0)),
        (FExp2, &[f(3.0)], f(8.0)), (FLog2, &[f(8.0)], f(3.0)), (FSin, &[0], 0), (FCos, &[0], f(1.0)),
        (FEq, &[nan, nan], 0), (FNe, &[nan, nan], 1), (FLt, &[f(1.0), f(1.0)], 0),
        (FLe, &[f(1.0), f(1.0)], 1), (FLt, &[f(1.0), f(2.0)], 1),
        (IAdd, &[3, 4], 7), (INeg, &[3], minus(3)), (IAbs, &[minus(3)], 3), (IMul, &[3, 4], 12),
        (UDiv, &[minus(8), 2], 0x7fff_fffc), (SDiv, &[minus(7), 2], minus(3)),
        (URem, &[minus(7), 2], 1), (SRem, &[minus(7), 2], minus(1)),
        (UMin, &[minus(1), 2], 2), (SMin, &[minus(1), 2], minus(1)),
        (UMax, &[minus(1), 2], minus(1)), (SMax, &[minus(1), 2], 2),
        (IEq, &[2, 2], 1), (INe, &[2, 2], 0), (ULt, &[2, minus(1)], 1), (SLt, &[2, minus(1)], 0),
        (ULe, &[2, minus(1)], 1), (SLe, &[minus(1), 2], 1), (SLe, &[2, 2], 1),
        (And, &[6, 3], 2), (Or, &[6, 3], 7), (Xor, &[6, 3], 5), (Not, &[0], minus(1)),
        (Shl, &[3, 2], 12), (UShr, &[minus(4), 30], 3), (SShr, &[minus(4), 1], minus(2)),
        (FloatToUnsigned, &[f(-2.5)], 0), (FloatToSigned, &[f(-2.5)], minus(2)),
        (UnsignedToFloat, &[1 << 31], f(2147483648.0)), (SignedToFloat, &[minus(2)], f(-2.0)),
        (VertexIndex, &[], 5),
    ];
    for &(op, words, expected) in cases {
        let program = made("sm50", Stage::Vertex, |shader| {
            let inputs = (0..words.len() as u32).map(|at| shader.input(Attribute::Location(0, at)));
            let inputs: Vec<_> = inputs.collect();
            let mut result = shader.op(op, &inputs);
            if matches!(op, FEq | FNe | FLt | FLe | IEq | INe | ULt | SLt | ULe | SLe) {
                result = shader.op(Select, &[result, Value::u32(1), Value::u32(0)]);
            }
            shader.output(Attribute::Location(0, 0), result);
        });
        assert_eq!(run(&program.unwrap(), words), expected, "{op:?}");
    }
}

#[test]
fn variables_carry_values_through_loops_and_memories() {
    for chip in ["sm20", "sm35", "sm53", "cypress", "cayman"] {
        let program = made(chip, Stage::Compute, |shader| {
            shader.set_workgroup_size([4, 1, 1]);
            let (steps, results) = (shader.uniform_buffer(0, 0, 16), shader.storage_buffer(0, 1));
            let lane = shader.op(Op::LocalIdX, &[]);
            let step = shader.op(Op::Load, &[steps, Value::u32(4)]);
            let sum = shader.variable(lane);
            let adding = shader.begin_loop();
            let so_far = shader.read(sum);
            let is_small = shader.op(Op::ULt, &[so_far, Value::u32(8)]);
            shader.begin_if(is_small);
            let more = shader.op(Op::IAdd, &[so_far, step]);
            shader.write(sum, more);
            shader.begin_else();
            shader.break_to(adding);
            shader.end();
            shader.end();
            let (offset, total) = (shader.op(Op::Shl, &[lane, Value::u32(2)]), shader.read(sum));
            shader.op(Op::Store, &[results, offset, total]);
        })
        .unwrap();
        let bytes = |words: [u32; 4]| words.map(u32::to_le_bytes).concat();
        let mut device = Device::default();
        device.uniform_buffers.insert(Binding::new(0, 0), bytes([0, 3, 0, 0]));
        device.storage_buffers.insert(Binding::new(0, 1), bytes([0; 4]));
        simulator(&program, &Abi::GENERIC).unwrap().dispatch(&mut device, [1; 3]).unwrap();
        assert_eq!(device.storage_buffers[&Binding::new(0, 1)], bytes([9, 10, 8, 9]), "{chip}");
    }
}

#[test]
fn calls_give_the_code_of_the_same_text() {
    const TEXT: &str = "warpsmith-ir 1\n.stage fragment\n.mode early_fragment_tests true
        .resource @0 sampled_texture binding 3 shape 2d
        %u = interpolate(location0.x, perspective, center)
        %v = interpolate(position.y, linear, center)
        %t = resource(@0) 0
        %texel = texture(implicit, 2d) %t, %t, %u, %v
        %green = extract(1) %texel
        %bits = bit_reverse %green
        output(location0.x) %bits";
    let program = made("sm50", Stage::Fragment, |shader| {
        shader.declare(".mode early_fragment_tests true");
        let texture = shader.texture(0, 3, TextureShape::D2);
        let at =
            [Attribute::Location(0, 0), Attribute::Position(1)].map(|it| shader.interpolate(it));
        let [_, green, ..] = shader.sample(texture, &at, None);
        let bits = shader.spelled_op("bit_reverse", &[green]);
        shader.output(Attribute::Location(0, 0), bits);
    })
    .unwrap();
    let mut options = Options::new(program.target);
    options.language = Language::Ir;
    let mut memory = Box::new_uninit_slice(1 << 20);
    let read = warpsmith::compile(TEXT.as_bytes(), &options, &mut memory).unwrap();
    assert_eq!((program.code, program.reflection), (read.code, read.reflection));
    assert_eq!((program.state(), program.workgroup_size()), (read.state(), read.workgroup_size()));
}

#[test]
fn a_wrong_call_is_named_with_its_line() {
    let mut line = 0;
    let error = made("sm50", Stage::Vertex, |shader| {
        line = line!() + 1;
        let sum = shader.op(Op::FAdd, &[Value::f32(1.0), Value::f64(1.0)]);
        shader.output(Attribute::Position(9), sum);
    })
    .unwrap_err();
    assert_eq!(error.kind, ErrorKind::Malformed("an operand has the wrong type"));
    assert!(matches!(error.place, Some(Place::Text { line: found, .. }) if found == line));
}

#[test]
fn nothing_outlives_its_arm() {
    type Use = fn(&mut Builder, Value, build::Variable, build::Label);
    let uses: [(Use, &str); 3] = [
        (|shader, value, _, _| shader.output(Attribute::PointSize, value), "a value is used after"),
        (|shader, _, variable, _| _ = shader.read(variable), "a variable is used after"),
        (|shader, _, _, label| shader.break_to(label), "a region that has ended"),
    ];
    for (misuse, expected) in uses {
        let error = made("r700", Stage::Vertex, |shader| {
            let label = shader.begin_block();
            let value = shader.input(Attribute::Location(0, 0));
            let variable = shader.variable(value);
            shader.end();
            // These take the places of the first block and its variable.
            shader.begin_block();
            shader.variable(Value::u32(0));
            misuse(shader, value, variable, label);
            shader.end();
        });
        assert!(error.unwrap_err().to_string().contains(expected), "{expected}");
    }
}
