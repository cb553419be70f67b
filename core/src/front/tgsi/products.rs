//! The opcodes that multiply floats, under Direct3D 9's rule that zero times anything is zero.

use super::Translator;
use super::syntax::Instruction;
use crate::error::Result;
use crate::front::shared::operands::Kind::Float;
use crate::ir::{Builder, Built, Op, Value};

pub fn product(b: &mut Builder, x: Value, y: Value) -> Built {
    // With an ordinary constant the rule changes only the sign of a zero, and a plain product can fuse.
    let is_ordinary =
        |it| b.body().constant(it).is_some_and(|bits| f32::from_bits(bits as u32).is_normal());
    let is_plain = b.may_be_inexact() && (is_ordinary(x) || is_ordinary(y));
    b.emit(if is_plain { Op::FMul } else { Op::FMulZeroWins }, &[x, y])
}

fn add_product(b: &mut Builder, sum: Value, x: Value, y: Value) -> Built {
    product(b, x, y).and_then(|product| b.fadd(product, sum))
}

fn channel_of(b: &mut Builder, opcode: &str, [x, y, z]: [Value; 3]) -> Built {
    match opcode {
        "MUL" => product(b, x, y),
        // A weight of 0 or 1 must hide whatever the other end holds.
        "LRP" => {
            let rest = b.f32(1.0).and_then(|one| b.fsub(one, x))?;
            product(b, rest, z).and_then(|from_z| add_product(b, from_z, x, y))
        }
        _ => add_product(b, z, x, y),
    }
}

impl Translator<'_, '_, '_> {
    /// Knows no opcode unless the shader asks for the rule.
    pub fn zero_wins(&mut self, instruction: &Instruction) -> Result<bool> {
        match instruction.opcode {
            _ if !self.properties.zero_wins => return Ok(false),
            opcode @ ("MUL" | "MAD" | "FMA" | "LRP") => {
                let [destination, x, y, z] = match opcode {
                    "MUL" => {
                        instruction.operands().map(|[destination, x, y]| [destination, x, y, y])?
                    }
                    _ => instruction.operands::<4>()?.each_ref(),
                };
                self.write_each(instruction, destination, |this, channel| {
                    let [x, y, z] = [x, y, z].map(|source| this.read(source, channel, Float));
                    Ok(channel_of(&mut this.builder, opcode, [x?, y?, z?])?)
                })
            }
            opcode @ ("DP2" | "DP3" | "DP4") => {
                let [destination, x, y] = instruction.operands()?;
                let count = usize::from(opcode.as_bytes()[2] - b'0');
                let (x, y) =
                    (self.read_vector(x, count, Float)?, self.read_vector(y, count, Float)?);
                let mut sum = product(&mut self.builder, x[0], y[0])?;
                for axis in 1..count {
                    sum = add_product(&mut self.builder, sum, x[axis], y[axis])?;
                }
                self.write_all(instruction, destination, sum)
            }
            _ => return Ok(false),
        }
        .map(|()| true)
    }
}
