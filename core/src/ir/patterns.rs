//! What can be told about a value from the few instructions that made it.

use core::mem::discriminant;

use super::{Body, Number, Op, Sign, Type, Value, evaluate};
use crate::error::{Result, malformed, require};
use crate::interface::SystemValue;

/// How many instructions deep `possible_bits` looks.
const DEPTH: u32 = 4;

impl Body<'_> {
    /// The operands of `value`, if `op` made it.
    #[inline]
    pub fn made_by<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        // Comparing the variants first settles nearly every case without a call.
        let made = &self.inst(value).op;
        let is_same = discriminant(made) == discriminant(&op) && *made == op;
        if is_same { self.args(value).try_into().ok() } else { None }
    }

    /// The first operand and the constant second one, if `op` made `value`.
    pub fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let [a, b] = self.made_by(value, op)?;
        Some((a, self.constant(b)?))
    }

    /// The type of what a load, a store or an atomic moves.
    pub fn accessed_type(&self, access: Value) -> Type {
        self.ty(self.args(access).get(2).copied().unwrap_or(access))
    }

    /// Refuses a constant address that, with the offset, is no multiple of the accessed size.
    pub fn check_alignment(&self, address: Value, offset: u32, ty: Type) -> Result<()> {
        let total = self.constant(address).map(|base| offset.wrapping_add(base as u32));
        require(
            total.is_none_or(|total| total.is_multiple_of(ty.bytes())),
            malformed!("an access is misaligned"),
        )
    }

    /// Whether `value` is the halt of a discard.
    pub fn is_discard(&self, value: Value) -> bool {
        let demotion = || self.made_by(Value::new(value.index().checked_sub(1)?), Op::Demote);
        matches!(self.op(value), Op::Halt)
            && demotion().is_some_and(|[it]| self.constant(it) == Some(1))
    }

    /// The constant offset and the array's size, if `value` accesses a private array at a variable address.
    pub fn indexed_array(&self, value: Value) -> Option<(u32, u32)> {
        let (Op::Load { offset, .. } | Op::Store { offset, .. }) = self.op(value) else {
            return None;
        };
        let Op::Array { bytes, .. } = self.op(self.args(value)[0]) else { return None };
        self.constant(self.args(value)[1]).is_none().then_some((offset, bytes.get()))
    }

    /// An operation's result, if the bits of all its operands are `known`.
    #[inline]
    pub fn evaluate(
        &self,
        op: Op,
        args: &[Value],
        known: impl Fn(Value) -> Option<u64>,
    ) -> Option<u64> {
        let (&first, rest) = args.split_first()?;
        let mut bits = [known(first)?, 0, 0, 0];
        for (slot, &arg) in bits[1..].iter_mut().zip(rest) {
            *slot = known(arg)?;
        }
        self.result(op, self.ty(first), bits)
    }

    /// What [`evaluate`] gives, under the shader's float controls.
    #[inline]
    pub fn result(&self, op: Op, ty: Type, args: [u64; 4]) -> Option<u64> {
        match self.controls.any() {
            true => super::evaluate::evaluate_under(self.controls, op, ty, args, self.denormals),
            false => evaluate(op, ty, args, self.denormals),
        }
    }

    /// A mask outside which the value's bits are always clear.
    pub fn possible_bits(&self, value: Value) -> u64 {
        self.possible_bits_within(value, DEPTH)
    }

    fn possible_bits_within(&self, value: Value, depth: u32) -> u64 {
        let ty = self.ty(value);
        let args = self.args(value);
        let of = |n: usize| self.possible_bits_within(args[n], depth - 1);
        let count = |n: usize| self.constant(args[n]).map(|count| count as u32 % ty.bits());
        let bits = match self.op(value) {
            Op::Const => self.inst(value).bits(),
            Op::Convert { to: Number::U8, .. } => 0xff,
            Op::Convert { to: Number::U16 | Number::F16, .. } => 0xffff,
            Op::BitCount => 0x3f,
            Op::Widen if cfg!(feature = "narrow-types") => self.ty(args[0]).mask(),
            Op::System(SystemValue::LocalIdX | SystemValue::LocalIdY | SystemValue::LocalIdZ) => {
                0x7ff
            }
            Op::System(SystemValue::Lane | SystemValue::InvocationId) => 0x7f,
            _ if depth == 0 || ty != Type::B32 => u64::MAX,
            Op::And => of(0) & of(1),
            Op::Or | Op::Xor => of(0) | of(1),
            Op::Select => of(1) | of(2),
            Op::Shl => count(1).map_or(u64::MAX, |count| of(0) << count),
            Op::Shr(Sign::Unsigned) => {
                count(1).map_or_else(|| up_to(of(0)), |count| of(0) >> count)
            }
            Op::BitExtract(Sign::Unsigned) => {
                count(2).filter(|&width| width > 0).map_or(u64::MAX, |width| (1 << width) - 1)
            }
            Op::IAdd => {
                let (a, b) = (of(0), of(1));
                up_to(a + b) & from_bit((a | b).trailing_zeros())
            }
            Op::IMul => {
                let (a, b) = (of(0), of(1));
                up_to(a * b) & from_bit(a.trailing_zeros() + b.trailing_zeros())
            }
            _ => u64::MAX,
        };
        bits & ty.mask()
    }
}

/// The bits of all numbers that are no greater than `most`.
fn up_to(most: u64) -> u64 {
    u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0)
}

fn from_bit(bit: u32) -> u64 {
    u64::MAX.checked_shl(bit).unwrap_or(0)
}
