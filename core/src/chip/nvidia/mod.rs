//! One instruction set for Fermi, Kepler and Maxwell. Not every chip has every form.
//!
//! # Operands
//!
//! Each [`Op`] lists its operands as `results = sources`, in the order of [`Instruction::dst`] and
//! [`Instruction::src`]. A listed position always holds an operand, `RZ` or `PT` if it is of no use;
//! the other positions hold `None`. A vector, a double or a 64-bit address names its first register.
//!
//! # Listings
//!
//! A line is the instruction in nvdisasm's spelling, a `;`, and its [`Control`] code:
//!
//! ```text
//! /*0008*/ @!P0 FFMA R0, R1.reuse, R2, R3; stall=6 yield wr=0 rd=1 wait=0,2 reuse=0
//! /*0010*/ F2I.S32.F32 R8, R0; stall=2 wr=1 ignored=0x40000000000
//! /*0018*/ .word 0xffffffffffffffff; stall=0
//! ```
//!
//! - `stall=N` is always listed, and its presence means that the code is complete: a field that is
//!   left out is clear. The `.reuse` marks in the text then only repeat `reuse=`.
//! - `wait=` lists barriers, and `reuse=` the set bits of the reuse field, from 0 to 3.
//! - `ignored=` gives the set bits of the word that the hardware's form does not read, so that
//!   other compilers' stray bits survive. The assembler ORs them into the word. An encoder leaves
//!   every bit clear that nvdisasm ignores.
//! - `nan=` gives the bits of an immediate printed as a NaN (a double's high word), unless they are
//!   the plain quiet NaN's.
//! - `.word` is one whole instruction word. Control words have no line. Where the code ends inside a
//!   group, the unused fields of the last control word are 0.
//!
//! Fermi and Kepler are listed in the same spelling. On Kepler the control code is `sched=0x28`.
//! Fermi has none, and there `short` after the `;` marks a 32-bit form or a 32-bit `.word`.
//! [`Binding::Units`] is printed as two numbers, with `.I` in the place of `.B` if it is indexed.
//! Modifiers come in the order of an operation's fields, with `.S` last.

mod control;
mod modifiers;
mod op;
mod operand;
mod special;
mod texture;
#[cfg(feature = "all-instructions")]
mod vector;

pub use control::Control;
pub use modifiers::*;
pub use op::Op;
#[cfg(feature = "all-instructions")]
pub use operand::{Dst, Src};
pub use operand::{Guard, Operand, Part, Pred, Reg};
pub use special::SpecialReg;
pub use texture::*;
#[cfg(feature = "all-instructions")]
pub use vector::*;

/// Gives plain data its usual traits.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
        $item
    )*};
}
use data;

/// A modifier with one spelling for each value.
#[cfg(feature = "all-instructions")]
pub trait Spelled: Copy + 'static {
    #[cfg(all(feature = "assemble", feature = "any-nvidia"))]
    const ALL: &'static [Self];

    /// nvdisasm's spelling, with no leading dot. It is empty for a value that is never printed.
    fn name(self) -> &'static str;

    #[cfg(all(feature = "assemble", feature = "any-nvidia"))]
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name() == name)
    }
}

/// Defines [`Spelled`] enums. The first value is the default, and the order means nothing.
macro_rules! spelled {
    ($($(#[$doc:meta])* $name:ident {
        $(#[$first_doc:meta])* $first:ident = $first_text:literal,
        $($(#[$value_doc:meta])* $value:ident = $text:literal,)*
    })*) => {$(
        $crate::names::named_enum! {
            $(#[$doc])*
            #[derive(Default)]
            $name {
                $(#[$first_doc])* #[default] $first = $first_text,
                $($(#[$value_doc])* $value = $text,)*
            }
        }

        #[cfg(feature = "all-instructions")]
        impl $crate::chip::nvidia::Spelled for $name {
            #[cfg(all(feature = "assemble", feature = "any-nvidia"))]
            const ALL: &'static [Self] = Self::ALL;

            fn name(self) -> &'static str {
                self.name()
            }
        }
    )*};
}
use spelled;

pub const MAX_DSTS: usize = 2;
pub const MAX_SRCS: usize = 4;

#[cfg(feature = "all-instructions")]
data! {
    pub struct Instruction {
        pub guard: Guard,
        pub op: Op,
        pub dst: [Dst; MAX_DSTS],
        pub src: [Src; MAX_SRCS],
        /// `.CC`: it also writes the condition code, which holds the carry.
        pub sets_cc: bool,
        /// `.S`, before Maxwell: after the operation, the lanes that pass the guard do a `SYNC`. Those
        /// chips have no `SYNC` of its own, and use `NOP.S`.
        pub join: bool,
        /// Fermi's 32-bit form. The compiler never chooses it.
        pub short: bool,
    }
}

#[cfg(feature = "all-instructions")]
impl Instruction {
    pub const NOP: Self = Self::new(Op::Nop, [], []);

    /// An unguarded instruction.
    pub const fn new<const D: usize, const S: usize>(op: Op, dst: [Dst; D], src: [Src; S]) -> Self {
        let (dst, src) = (padded(dst, Dst::None), padded(src, Src::NONE));
        Self { guard: Guard::ALWAYS, op, dst, src, sets_cc: false, join: false, short: false }
    }

    pub const fn guarded(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    #[cfg(feature = "reference")]
    pub const fn with_cc(self, sets_cc: bool) -> Self {
        Self { sets_cc, ..self }
    }
}

#[cfg(feature = "all-instructions")]
const fn padded<T: Copy, const N: usize, const M: usize>(items: [T; N], fill: T) -> [T; M] {
    const { assert!(N <= M) };
    let mut all = [fill; M];
    all.split_at_mut(N).0.copy_from_slice(&items);
    all
}

const _: () = assert!(size_of::<Op>() <= 16);
