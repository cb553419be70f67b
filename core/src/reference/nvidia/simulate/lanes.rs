//! Sets of a warp's lanes, and values that differ between them.

use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

pub const WARP_SIZE: usize = 32;

/// A register's value in each lane.
pub type Lanes = [u32; WARP_SIZE];

/// A set of lanes, lane 0 in bit 0. It iterates in ascending order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(pub u32);

const FIRST_OF_EACH_QUAD: u32 = 0x1111_1111;

impl Mask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        Self(!u32::MAX.unbounded_shl(count as u32))
    }

    pub fn all_if(condition: bool) -> Self {
        if condition { Self::ALL } else { Self::NONE }
    }

    /// The lanes of every quad that are in a four-bit mask.
    pub fn in_each_quad(lanes: u8) -> Self {
        Self(u32::from(lanes & 0xf) * FIRST_OF_EACH_QUAD)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// The lanes of this set for which `test` holds.
    #[inline]
    pub fn matching(self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut bits = 0;
        for lane in self {
            bits |= u32::from(test(lane)) << lane;
        }
        Self(bits)
    }

    /// Takes `other`'s state in `lanes`.
    pub fn assign(&mut self, lanes: Self, other: Self) {
        *self = *self & !lanes | other & lanes;
    }

    /// All four lanes of each quad that has one in this set.
    pub fn touched_quads(self) -> Self {
        let pairs = self.0 | self.0 >> 1;
        Self(((pairs | pairs >> 2) & FIRST_OF_EACH_QUAD) * 0xf)
    }

    /// The quads that are wholly in this set.
    pub fn whole_quads(self) -> Self {
        !(!self).touched_quads()
    }
}

impl IntoIterator for Mask {
    type Item = usize;
    type IntoIter = MaskLanes;

    #[inline]
    fn into_iter(self) -> MaskLanes {
        MaskLanes(self.0)
    }
}

pub struct MaskLanes(u32);

impl Iterator for MaskLanes {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let rest = self.0.checked_sub(1)?;
        let lane = self.0.trailing_zeros();
        self.0 &= rest;
        Some(lane as usize)
    }
}

macro_rules! operator {
    ($trait:ident $method:ident $(, $assign_trait:ident $assign:ident)?) => {
        impl $trait for Mask {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        $(impl $assign_trait for Mask {
            #[inline]
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        })?
    };
}

operator!(BitAnd bitand, BitAndAssign bitand_assign);
operator!(BitOr bitor, BitOrAssign bitor_assign);
operator!(BitXor bitxor);

impl Not for Mask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
