//! Inputs have no types, so this guesses from each value's uses whether it is a float.

use alloc::boxed::Box;
use alloc::vec;

use crate::ir::{Body, ImageOp, Op, TextureOp, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// It is only moved about.
    #[default]
    Bits,
    Integer,
    Float,
    /// It steers an access, so most large numbers would spoil the run.
    Index,
}

impl Use {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer | Self::Index)
    }
}

pub fn infer(body: &Body<'_>) -> Box<[Use]> {
    let mut uses: Box<[Use]> = vec![Use::Bits; body.len()].into();
    // The second round follows the loops' back edges.
    for value in body.values().rev().chain(body.values().rev()) {
        for (position, &arg) in body.args(value).iter().enumerate() {
            uses[arg] = uses[arg].max(operand_use(body, value, position, uses[value]));
        }
    }
    uses
}

fn operand_use(body: &Body<'_>, user: Value, position: usize, result: Use) -> Use {
    match (body.op(user), position) {
        (Op::Select | Op::Phi | Op::Extract(_) | Op::Pack | Op::Low | Op::High, _) => result,
        (Op::Narrow | Op::Widen, _) => result,
        (Op::Shuffle, 0) => result,
        (Op::Output(_), _) | (Op::Store { .. }, 2) => Use::Bits,
        (Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. }, 1) => Use::Index,
        (Op::Resource(_) | Op::Bindless | Op::Input(_) | Op::ReadOutput(_), _) => Use::Index,
        (Op::Image { op: ImageOp::Store, shape, .. }, _)
            if position > ImageOp::coordinates(shape) =>
        {
            Use::Bits
        }
        (Op::Texture(texture), _) if !matches!(texture.op, TextureOp::Fetch | TextureOp::Size) => {
            let (args, arg) = (texture.split(body.args(user)), body.args(user)[position]);
            let is_integer =
                args.is_some_and(|args| args.layer == Some(arg) || args.offsets.contains(&arg));
            if is_integer { Use::Integer } else { Use::Float }
        }
        (Op::Interpolate { .. }, _) => Use::Float,
        (op, _) if op.reads_floats() => Use::Float,
        (Op::IAdd | Op::IMul | Op::Shl | Op::INeg, _) if result == Use::Index => Use::Index,
        _ => Use::Integer,
    }
}
