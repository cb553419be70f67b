//! What selection must know of a whole body before it starts.

use crate::back::nvidia::machine::{Expected, Operand};
use crate::ir::{Body, ImageOp, Op, Value};
use crate::storage::{Arena, Full};

pub struct Survey<'f> {
    pub uses: &'f [u8],
    pub components: &'f [u8],
    pub bypasses_l1: bool,
    /// Or else the body's end.
    pub first_output: Value,
    /// Rarely too few: an instruction for each value, and a copy for each operand that must be in a set place.
    pub expected: Expected,
}

impl<'f> Survey<'f> {
    pub fn of(body: &Body, arena: Arena<'f>) -> Result<Self, Full> {
        let (uses, components) = arena.slice(2 * body.len(), 0u8)?.split_at_mut(body.len());
        let (mut bypasses_l1, mut first_output) = (false, body.len());
        let (mut size, mut listed) = (0, 0);
        for (index, inst) in body.insts().iter().enumerate() {
            let args = body.args_of(inst);
            for &arg in args {
                uses[arg] = uses[arg].saturating_add(1);
            }
            size += match inst.op {
                Op::Const => {
                    listed += usize::from(Operand::unlisted(inst.bits() as u32).is_none());
                    0
                }
                Op::Extract(component) => {
                    components[args[0]] |= 1 << component;
                    0
                }
                Op::Output(_) => {
                    first_output = first_output.min(index);
                    3
                }
                Op::Atomic { .. } | Op::Image { op: ImageOp::Atomic(_), .. } | Op::Fence(_) => {
                    bypasses_l1 = true;
                    1 + args.len()
                }
                Op::Resource(_) | Op::FNeg => 0,
                Op::Phi | Op::Texture(_) | Op::Image { .. } => 1 + args.len(),
                Op::Store { .. } | Op::IMul => 3,
                _ => 1,
            };
        }
        let insts = size + size / 8 + 16;
        let expected = Expected { insts, registers: insts + insts / 4, immediates: 2 * listed + 8 };
        Ok(Self { uses, components, bypasses_l1, first_output: Value::new(first_output), expected })
    }
}
