//! Makes a compute shader by calls, and lists its code. Each invocation replaces its word of a buffer
//! with the sum of the numbers up to that word.
//!
//! `cargo run -p warpsmith --features build,reference --example build`

use std::mem::MaybeUninit;

use warpsmith::build::{self, Builder, Op, Value};
use warpsmith::{Error, Options, Stage, Target};

fn triangular_numbers(shader: &mut Builder) {
    shader.set_workgroup_size([32, 1, 1]);
    let buffer = shader.storage_buffer(0, 0);
    let lane = shader.op(Op::LocalIdX, &[]);
    let offset = shader.op(Op::IMul, &[lane, Value::u32(4)]);
    let first = shader.op(Op::Load, &[buffer, offset]);
    let (left, sum) = (shader.variable(first), shader.variable(Value::u32(0)));

    let counting = shader.begin_loop();
    let (term, so_far) = (shader.read(left), shader.read(sum));
    let is_done = shader.op(Op::IEq, &[term, Value::u32(0)]);
    shader.begin_if(is_done);
    shader.break_to(counting);
    shader.end();
    let more = shader.op(Op::IAdd, &[so_far, term]);
    shader.write(sum, more);
    let next = shader.op(Op::IAdd, &[term, Value::u32(u32::MAX)]);
    shader.write(left, next);
    shader.end();

    let total = shader.read(sum);
    shader.op(Op::Store, &[buffer, offset, total]);
}

fn listing(chip: &str) -> Result<String, Error> {
    let options = Options::new(Target::from_name(chip).expect("a known chip"));
    let mut storage = [MaybeUninit::uninit(); 64 << 10];
    let program = build::compile(Stage::Compute, &options, &mut storage, triangular_numbers)?;
    let mut text = String::new();
    warpsmith::disassemble(program.code, program.target, &mut text)?;
    Ok(text)
}

fn main() -> Result<(), Error> {
    print!("{}", listing("gm20b")?);
    Ok(())
}

#[test]
fn both_families_loop_and_store() {
    let (maxwell, evergreen) = (listing("gm20b").unwrap(), listing("cypress").unwrap());
    assert!(maxwell.contains("BRA") && maxwell.contains("STG"), "{maxwell}");
    assert!(evergreen.contains("LOOP_END") && evergreen.contains("MEM_RAT"), "{evergreen}");
}
