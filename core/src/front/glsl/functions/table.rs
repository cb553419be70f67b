//! The form of the tables of built-in functions.

use super::call::{Call, Scalars, Vectors};
use super::index::Availability;
use super::memory::Atomic;
use super::pattern::{Bases, Sizes, Slot};
use super::subgroups::{Combine, Reach};
use crate::error::Result;
use crate::front::shared::math::linear::Components;
use crate::ir::{Builder, Built, Value};

/// Functions that came into the language together.
pub struct Group {
    pub is_available: Availability,
    /// Whether constant arguments make a constant expression.
    pub folds: bool,
    pub rows: &'static [(&'static str, Row)],
}

/// One overload for each of some bases and sizes.
#[derive(Clone, Copy)]
pub struct Row {
    pub result: Slot,
    /// Filled up with [`Slot::Void`].
    pub parameters: [Slot; 5],
    pub bases: Bases,
    pub sizes: Sizes,
    pub action: Action,
    /// These two come from its group, when the tables are joined.
    pub group: u8,
    pub folds: bool,
    /// Whether its name says that it is a subgroup's.
    pub is_subgroups: bool,
}

/// The rule for the chip, and the value itself.
pub struct Approximation(pub fn(&mut Builder, &Scalars) -> Built, pub fn(f64, f64) -> f64);

#[derive(Clone, Copy)]
pub enum Action {
    /// Makes each component from the arguments' components. A scalar serves all.
    Each(fn(&mut Builder, &Scalars) -> Built),
    /// The same, where the code only comes near the value that a constant expression must have.
    Near(&'static Approximation),
    /// Like `Each`, for two results.
    Pairs(fn(&mut Builder, &Scalars) -> Built<[Value; 2]>),
    ToScalar(fn(&mut Builder, &Vectors) -> Built),
    ToVector(fn(&mut Builder, &Vectors) -> Built<Components>),
    Run(fn(&mut Call) -> Result<()>),
    Atomically(Atomic),
    Scan(Reach, Combine),
    Barrier,
    EmitVertex,
}

impl Row {
    pub fn takes(&self, slot: Slot) -> bool {
        self.parameters.iter().any(|&own| own as u8 == slot as u8)
    }
}

pub const fn padded(slots: &[Slot]) -> [Slot; 5] {
    let mut all = [Slot::Void; 5];
    all.split_at_mut(slots.len()).0.copy_from_slice(slots);
    all
}

/// Makes a [`Group`]. A row reads `Result name(Parameters) for BASES in Sizes => Action;`, and with
/// no `in` has every size. One with no `for` is not generic.
macro_rules! group {
    (
        folds: $folds:literal, if $is_available:expr;
        $($result:ident $name:ident($($slot:ident),*)
            $(for $($bases:ident)|+ $(in $sizes:ident)?)? => $action:expr;)*
    ) => {{
        use super::pattern::{Bases, Sizes, Slot};
        use super::table::{Action, Group, Row, padded};
        Group {
            is_available: $is_available,
            folds: $folds,
            rows: &[$((stringify!($name), Row {
                result: Slot::$result,
                parameters: padded(&[$(Slot::$slot),*]),
                bases: [$(Bases::union(&[$(Bases::$bases),+]),)? Bases::FLOAT][0],
                sizes: [$($(Sizes::$sizes,)?)? Sizes::Any][0],
                action: { use Action::*; $action },
                group: 0,
                folds: false,
                is_subgroups: matches!(stringify!($name).as_bytes(), [b's', b'u', b'b', b'g', ..]),
            })),*],
        }
    }};
}
pub(super) use group;
