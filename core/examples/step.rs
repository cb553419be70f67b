//! Compiles a vertex shader, steps it for one vertex, and prints what each instruction writes.
//!
//! `cargo run --example step -- r700`

use std::error::Error;

use warpsmith::decode::{Register, Space};
use warpsmith::simulate::{Access, Host, Status, Trap, Warp};
use warpsmith::{Language, Options, Target, compile};

const SHADER: &str = "warpsmith-ir 1
.stage vertex
.resource @0 uniform_buffer size 16
%uniforms = resource(@0) 0
%scale = load(constant, 0) %uniforms, 0
%x = input(location0.x) 0
%scaled = fmul %x, %scale
output(position.x) %scaled";

/// Where NVIDIA chips have `location0.x` and `position.x`, and TeraScale has `POS60.x`.
const INPUT: u64 = 0x80;
const OUTPUT: u64 = 0x70;
const EXPORT: u64 = 60 * 16;

struct Vertex {
    scale: f32,
    input: f32,
    output: Vec<u8>,
}

impl Host for Vertex {
    fn read(&mut self, at: Access, bytes: &mut [u8]) -> Result<(), Trap> {
        let value = match (at.space, at.address, at.bytes) {
            (Space::Constant, 0, 4) => self.scale,
            (Space::Input, INPUT, 4) => self.input,
            _ => return Err(Trap::new(format_args!("nothing is at {at:?}"))),
        };
        bytes.copy_from_slice(&value.to_le_bytes());
        Ok(())
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Trap> {
        if let (Space::Output, OUTPUT) | (Space::Position, EXPORT) = (at.space, at.address) {
            self.output = bytes.to_vec();
        }
        Ok(())
    }
}

fn transform(target: Target, input: f32) -> Result<f32, Box<dyn Error>> {
    let (mut options, mut storage) = (Options::new(target), Box::new_uninit_slice(1 << 20));
    options.language = Language::Ir;
    let program = compile(SHADER.as_bytes(), &options, &mut storage)?;

    let mut vertex = Vertex { scale: 3.0, input, output: Vec::new() };
    let mut warp = Warp::for_program(&program)?;
    warp.start(0b1, 0);
    // A TeraScale driver's fetch shader leaves the first input in R1.
    if warp.register(Register::Channel(1, 0), 0).is_some() {
        warp.set_register(Register::Channel(1, 0), 0, input.to_bits())?;
    }
    let mut status = Status::Running;
    while status != Status::Ended {
        status = warp.step(&mut vertex)?;
        for record in warp.records() {
            println!("{:#06x} {}", record.instruction.address(), record.instruction);
            for written in &record.writes {
                println!("           {} = {:#010x}", written.register, written.values[0]);
            }
        }
    }
    Ok(f32::from_le_bytes(vertex.output[..].try_into()?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).unwrap_or("sm50".into());
    let target = Target::from_name(&name).ok_or("no such target")?;
    println!("position.x = {}", transform(target, 0.5)?);
    Ok(())
}

#[test]
fn every_chip_scales_the_vertex() {
    for &target in Target::ALL {
        assert_eq!(transform(target, 0.5).unwrap(), 1.5, "{target}");
    }
}
