//! Operands, and where each may be used.

use super::Builder;
use super::flow::Scope;
use crate::error::{Result, malformed};
use crate::ir::{self, Type};

/// A Boolean, 32 or 64 bits, or a handle of a memory or a texture. Whether bits are a float or an
/// integer is up to each operation.
///
/// Constants and handles can be used anywhere. A result lasts until the end of the arm, block or loop
/// that it was made in; a [`Variable`](super::Variable) carries it further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub(super) Meaning);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    None,
    Constant(Type, u64),
    /// It is made anew for each use, so that no use depends on where it was declared.
    Handle(ir::Op),
    Result(ir::Value, Scope),
}

impl Value {
    pub(super) const NONE: Self = Self(Meaning::None);

    /// A Boolean constant.
    pub const fn bool(value: bool) -> Self {
        Self(Meaning::Constant(Type::Bool, value as u64))
    }

    /// A constant of 32 bits.
    pub const fn u32(bits: u32) -> Self {
        Self(Meaning::Constant(Type::B32, bits as u64))
    }

    /// A constant of 64 bits.
    pub const fn u64(bits: u64) -> Self {
        Self(Meaning::Constant(Type::B64, bits))
    }

    /// The 32 bits of a float.
    pub const fn f32(value: f32) -> Self {
        Self::u32(value.to_bits())
    }

    /// The 64 bits of a double.
    pub const fn f64(value: f64) -> Self {
        Self::u64(value.to_bits())
    }
}

impl Builder<'_, '_> {
    pub(super) fn scoped(&self, result: ir::Value) -> Value {
        Value(Meaning::Result(result, self.scope()))
    }

    pub(super) fn resolve(&mut self, value: Value) -> Result<ir::Value> {
        match value.0 {
            Meaning::None => Err(malformed!("the operation that gave this has no result")),
            Meaning::Constant(ty, bits) => Ok(self.body.constant(ty, bits)?),
            Meaning::Handle(op) => {
                let element = matches!(op, ir::Op::Resource(_)).then_some(Value::u32(0));
                let handle = self.emit(op, None, element.as_slice())?;
                self.resolve(handle)
            }
            Meaning::Result(result, scope)
                if self.is_open(scope) && result.index() < self.body.body().len() =>
            {
                Ok(result)
            }
            Meaning::Result(..) => Err(malformed!("a value is used after its arm has ended")),
        }
    }
}
