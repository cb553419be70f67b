//! What a declaration says besides its type and its name.

use super::compact::flag_set;
use super::layouts::LayoutRun;
use super::names::Name;
use super::token::Position;
use super::ty::Ty;

flag_set! {
    /// The qualifiers that are single words, in the order in which a message names them.
    Words(u32) {
        CONST,
        IN,
        OUT,
        INOUT,
        ATTRIBUTE,
        VARYING,
        UNIFORM,
        BUFFER,
        SHARED,
        SMOOTH,
        NO_PERSPECTIVE,
        FLAT,
        CENTROID,
        SAMPLE,
        PATCH,
        LOWP,
        MEDIUMP,
        HIGHP,
        INVARIANT,
        PRECISE,
        COHERENT,
        VOLATILE,
        RESTRICT,
        READ_ONLY,
        WRITE_ONLY,
        /// Set if there is any layout qualifier.
        LAYOUT,
        /// For a subroutine uniform, which can only be called.
        SUBROUTINE,
        /// This and the next are only read, and never kept.
        NON_UNIFORM,
        NONTEMPORAL,
    }
}

impl Words {
    pub const DIRECTION: Self = Self::IN.with(Self::OUT).with(Self::INOUT);
    pub const STORAGE: Self = Self::span(Self::IN, Self::SHARED);
    pub const INTERPOLATION: Self = Self::span(Self::SMOOTH, Self::FLAT);
    pub const SAMPLING: Self = Self::CENTROID.with(Self::SAMPLE);
    pub const PRECISION: Self = Self::span(Self::LOWP, Self::HIGHP);
    pub const MEMORY: Self = Self::span(Self::COHERENT, Self::WRITE_ONLY);
    pub const ALL: Self = Self::span(Self::CONST, Self::LAYOUT);

    const fn span(first: Self, last: Self) -> Self {
        Self(2 * last.0 - first.0)
    }

    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub const fn bits(self) -> u32 {
        self.0
    }

    /// They, if a condition holds, and otherwise none.
    #[inline]
    pub const fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }

    pub const fn first(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub words: Words,
    pub layouts: LayoutRun,
}

impl Qualifiers {
    #[inline(always)]
    pub fn has(self, words: Words) -> bool {
        self.words.has(words)
    }

    pub fn without_layouts(self) -> Self {
        Self { words: self.words - Words::LAYOUT, layouts: LayoutRun::default() }
    }
}

/// A name that is being declared.
#[derive(Clone, Copy)]
pub struct Declarator {
    /// A block's instance and a parameter may have none.
    pub name: Option<Name>,
    pub at: Position,
    pub ty: Ty,
    pub qualifiers: Qualifiers,
}

impl Declarator {
    #[inline]
    pub fn new(name: Option<Name>, at: Position, ty: Ty) -> Self {
        Self { name, at, ty, qualifiers: Qualifiers::default() }
    }

    #[inline(always)]
    pub fn has(&self, words: Words) -> bool {
        self.qualifiers.has(words)
    }
}
