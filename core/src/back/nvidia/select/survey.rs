//! What selection must know of a whole body before it starts.

use crate::back::nvidia::machine::{Expected, Operand};
use crate::ir::{Body, Effect, ImageOp, Op, Value};
use crate::storage::{Arena, Full};

pub struct Survey<'f> {
    pub uses: &'f [u32],
    pub components: &'f [u8],
    pub bypasses_l1: bool,
    /// The first store of an output, or else the body's end.
    pub first_output: Value,
    /// Rarely too few: an instruction for each value, and a copy for each operand that must be in a set place.
    pub expected: Expected,
}

impl<'f> Survey<'f> {
    pub fn of(body: &Body, arena: Arena<'f>) -> Result<Self, Full> {
        let (uses, components) = (arena.slice(body.len(), 0)?, arena.slice(body.len(), 0)?);
        let (mut bypasses_l1, mut first_output) = (false, body.len());
        let (mut size, mut listed) = (0, 0);
        for (index, inst) in body.insts().iter().enumerate() {
            if inst.is_constant() {
                listed += usize::from(Operand::unlisted(inst.bits() as u32).is_none());
                continue;
            }
            let args = body.args_of(inst);
            let mut count = |arg: Value, times: bool| uses[arg] += u32::from(times);
            match inst.padded_args() {
                Some([a, b, c]) => {
                    count(a, true);
                    count(b, args.len() > 1);
                    count(c, args.len() > 2);
                }
                None => args.iter().for_each(|&arg| count(arg, true)),
            }
            size += match inst.op {
                Op::Extract(component) => {
                    components[args[0]] |= 1 << component;
                    0
                }
                _ if inst.effect == Effect::Pure => {
                    1 + 2 * usize::from(matches!(inst.op, Op::IMul))
                }
                Op::Output(_) => {
                    first_output = first_output.min(index);
                    2
                }
                Op::Atomic { .. } | Op::Image { op: ImageOp::Atomic(_), .. } | Op::Fence(_) => {
                    bypasses_l1 = true;
                    1 + args.len()
                }
                Op::Phi | Op::Texture(_) | Op::Image { .. } | Op::Store { .. } => 1 + args.len(),
                _ => 1,
            };
        }
        let insts = size + size / 8 + 16;
        let expected = Expected { insts, registers: insts + insts / 4, immediates: 2 * listed + 8 };
        Ok(Self { uses, components, bypasses_l1, first_output: Value::new(first_output), expected })
    }
}
