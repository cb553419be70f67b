//! The modifiers of the video operations that work on two halves or four bytes at once.

use super::IntCompare;

super::data! {
    /// What a vector video operation does in each lane.
    pub enum VectorOp {
        /// `VADD`. One source may be negated. `average` is `.AVRG`, which excludes negations and
        /// halves the sum, rounding away from zero.
        Add { average: bool },
        /// `VABSDIFF`, which on four bytes is all that Maxwell keeps.
        AbsDiff,
        /// `VMNMX`
        MinMax { max: bool },
        /// `VSET`, which gives 1 or 0.
        Set(IntCompare),
        /// `VSHL` and `VSHR`, on `sm20` and `sm30`.
        Shift { right: bool, wrap: bool },
        /// `VSEL`: `a` if the third source, a predicate, holds, else `b`.
        Select,
    }

    /// The part of `b:a` that each lane takes, as one hexadecimal digit a lane, with the first lane's
    /// lowest. It is printed as those digits: `R1.4321`, `R2.01`.
    pub struct Selector(pub u16);

    /// What the vector video operations share.
    pub struct Vector {
        pub lanes: VectorLanes,
        pub signed_a: bool,
        /// False in a shift.
        pub signed_b: bool,
        /// False in `VSET`.
        pub signed_result: bool,
        /// False in `VSET`.
        pub saturate: bool,
        pub merge: VectorMerge,
        /// The lanes that count, with `X` in bit 0. It is never empty.
        pub mask: u8,
        pub a: Selector,
        /// The usual one if `b` is an immediate.
        pub b: Selector,
    }
}

super::spelled! {
    /// The digit that ends the mnemonic.
    VectorLanes {
        Four = "4",
        Two = "2",
    }

    /// How the lanes in the mask meet the third source. `sm35` and Maxwell have only the first two.
    VectorMerge {
        /// Each takes the place of its part.
        Replace = "",
        /// All are added to the whole word.
        Add = "ACC",
        /// The least of them and the whole word.
        Min = "MIN",
        Max = "MAX",
        /// Each part becomes the lesser of itself and its lane.
        EachMin = "SIMD_MIN",
        EachMax = "SIMD_MAX",
    }
}

impl VectorLanes {
    pub const fn count(self) -> u32 {
        match self {
            Self::Four => 4,
            Self::Two => 2,
        }
    }

    pub const fn bits(self) -> u32 {
        u32::BITS / self.count()
    }

    /// The mask that a listing leaves out.
    pub const fn all(self) -> u8 {
        (1 << self.count()) - 1
    }

    /// The selectors of `a` and `b` that a listing leaves out. A shift has one count for all lanes.
    pub const fn usual_selectors(self, op: VectorOp) -> [Selector; 2] {
        match (self, op) {
            (Self::Four, VectorOp::Shift { .. }) => [Selector(0x3210), Selector(0x4444)],
            (Self::Four, _) => [Selector(0x3210), Selector(0x7654)],
            (Self::Two, VectorOp::Shift { .. }) => [Selector(0x10), Selector(0x22)],
            (Self::Two, _) => [Selector(0x10), Selector(0x32)],
        }
    }
}
