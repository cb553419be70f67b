//! An operand, in one word.

use super::Var;
use crate::chip::terascale::{Channel, Inline};

/// [`Arg::kind`] lists them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Var,
    Unused,
    /// A number below `FIRST_LISTED` is the literal itself, and the others index `Function::literals`.
    Literal,
    Inline,
    /// The number is a bank times `BANK_VECTORS`, plus a vector.
    Uniform,
    /// The constant file.
    File,
    RelativeFile,
    Parameter,
    /// Part of an indexed array, which has its registers from the start.
    Register,
    RelativeRegister,
    /// The previous group's result in the slot of this number.
    Forwarded,
}

pub const BANK_VECTORS: u32 = 4096;
/// How many variables, or listed literals, an operand can name.
pub const FIRST_LISTED: u32 = 1 << (u32::BITS - NUMBER_SHIFT - 1);

const KIND: u32 = 0xf;
const CHANNEL_SHIFT: u32 = 4;
const CHANNEL: u32 = 3 << CHANNEL_SHIFT;
const NEGATE: u32 = 1 << 6;
const ABSOLUTE: u32 = 1 << 7;
const NUMBER_SHIFT: u32 = 8;

/// A source or a result: a kind, a number, a channel and two modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg(u32);

impl Arg {
    pub const UNUSED: Self = Self::new(Kind::Unused, 0, Channel::X);
    pub const ZERO: Self = Self::inline(Inline::Zero);
    pub const ONE: Self = Self::inline(Inline::One);
    pub const ONE_INT: Self = Self::inline(Inline::OneInt);
    pub const ALL_ONES: Self = Self::inline(Inline::MinusOneInt);

    #[inline(always)]
    pub const fn new(kind: Kind, number: u32, channel: Channel) -> Self {
        Self(number << NUMBER_SHIFT | (channel as u32) << CHANNEL_SHIFT | kind as u32)
    }

    #[inline(always)]
    pub const fn inline(inline: Inline) -> Self {
        Self::new(Kind::Inline, inline as u32, Channel::X)
    }

    /// A constant below `FIRST_LISTED`. `Function::constant` takes any.
    #[inline]
    pub const fn small(number: u32) -> Self {
        debug_assert!(number < FIRST_LISTED);
        match number {
            0 => Self::ZERO,
            1 => Self::ONE_INT,
            _ => Self::new(Kind::Literal, number, Channel::X),
        }
    }

    /// A constant, unless it has to be listed.
    #[inline]
    pub(super) const fn unlisted(bits: u32) -> Option<Self> {
        match bits {
            ..FIRST_LISTED => Some(Self::small(bits)),
            u32::MAX => Some(Self::ALL_ONES),
            _ if bits == 1f32.to_bits() => Some(Self::ONE),
            _ if bits == 0.5f32.to_bits() => Some(Self::inline(Inline::Half)),
            _ => None,
        }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.0 & KIND {
            0 => Kind::Var,
            1 => Kind::Unused,
            2 => Kind::Literal,
            3 => Kind::Inline,
            4 => Kind::Uniform,
            5 => Kind::File,
            6 => Kind::RelativeFile,
            7 => Kind::Parameter,
            8 => Kind::Register,
            9 => Kind::RelativeRegister,
            _ => Kind::Forwarded,
        }
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.0 & KIND == kind as u32
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        self.0 >> NUMBER_SHIFT
    }

    /// A variable's is in its own entry. In a result of a wide node, this is the slot.
    #[inline]
    pub fn channel(self) -> Channel {
        channel((self.0 >> CHANNEL_SHIFT) as usize)
    }

    #[inline(always)]
    pub fn var(self) -> Option<Var> {
        if self.is(Kind::Var) { Some(Var(self.number())) } else { None }
    }

    /// The variable, if it has no modifiers.
    #[inline]
    pub fn plain_var(self) -> Option<Var> {
        self.var().filter(|_| self.is_plain())
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.0 & (NEGATE | ABSOLUTE) == 0
    }

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & NEGATE != 0
    }

    #[inline(always)]
    pub fn is_absolute(self) -> bool {
        self.0 & ABSOLUTE != 0
    }

    #[inline(always)]
    pub fn is_used(self) -> bool {
        !self.is(Kind::Unused)
    }

    #[inline]
    pub fn is_uniform(self) -> bool {
        self.is(Kind::Uniform) || self.is(Kind::File)
    }

    #[inline]
    pub fn is_in_array(self) -> bool {
        self.is(Kind::Register) || self.is(Kind::RelativeRegister)
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self(self.0 ^ NEGATE)
    }

    #[inline]
    pub fn negated_if(self, negates: bool) -> Self {
        if negates { self.negated() } else { self }
    }

    #[inline]
    pub fn magnitude(self) -> Self {
        Self(self.0 & !NEGATE | ABSOLUTE)
    }

    #[inline]
    pub fn without_modifiers(self) -> Self {
        Self(self.0 & !(NEGATE | ABSOLUTE))
    }

    /// Another plain operand, with this one's modifiers.
    #[inline]
    pub fn replaced(self, other: Self) -> Self {
        Self(self.0 & (NEGATE | ABSOLUTE) | other.0)
    }

    /// Another variable, with this one's modifiers and slot.
    #[inline]
    pub fn renamed(self, var: Var) -> Self {
        Self((self.0 % (1 << NUMBER_SHIFT)) | (var.0 << NUMBER_SHIFT))
    }

    #[inline]
    pub fn in_slot(self, slot: usize) -> Self {
        Self(self.0 & !CHANNEL | (slot as u32 % 4) << CHANNEL_SHIFT)
    }

    /// A number that is the same only for operands of one kind and number, whose channels agree in the bits
    /// `channels`. It is 0 only for a variable.
    #[inline]
    pub fn place(self, channels: u32) -> u32 {
        self.0 & (!(NEGATE | ABSOLUTE | CHANNEL) | channels << CHANNEL_SHIFT)
    }

    /// As the x of a vector that has nothing else.
    #[inline]
    pub fn alone(self) -> [Self; 4] {
        [self, Self::UNUSED, Self::UNUSED, Self::UNUSED]
    }

    /// A result that is not written, but keeps its slot.
    #[inline]
    pub fn masked(self) -> Self {
        Self(self.0 & CHANNEL | Kind::Unused as u32)
    }

    /// The operand whose number is so much higher, as the components of a vector are.
    #[inline(always)]
    pub fn plus(self, count: usize) -> Self {
        Self(self.0.wrapping_add((count as u32) << NUMBER_SHIFT))
    }
}

impl From<Var> for Arg {
    #[inline(always)]
    fn from(var: Var) -> Self {
        Self::new(Kind::Var, var.0, Channel::X)
    }
}

#[inline(always)]
pub fn channel(index: usize) -> Channel {
    match index % 4 {
        0 => Channel::X,
        1 => Channel::Y,
        2 => Channel::Z,
        _ => Channel::W,
    }
}
