//! Registers, predicates, immediates and constants.

super::data! {
    /// A 32-bit register. `RZ` is 255 on every chip, whatever its number in the word.
    #[derive(PartialOrd, Ord)]
    pub struct Reg(pub u8);

    /// A predicate register, from 0 to 6, or `PT`.
    #[derive(PartialOrd, Ord)]
    pub struct Pred(#[cfg_attr(feature = "arbitrary", arbitrary(with = |u: &mut arbitrary::Unstructured| u.int_in_range(0..=7)))] pub u8);

    pub struct Guard {
        pub pred: Pred,
        pub not: bool,
    }

    #[cfg(feature = "all-instructions")]
    pub enum Dst {
        None,
        Reg(Reg),
        Pred(Pred),
    }

    pub enum Operand {
        None,
        Reg(Reg),
        Pred(Pred),
        /// The value of an immediate in an operation's ordinary form: a sign-extended integer, a
        /// float's bits, a double's high word, or a branch target's byte address.
        Imm(u32),
        /// An immediate that selects the operation's `32I` form, as in `FADD32I` and `MOV32I`.
        LongImm(u32),
        /// `c[bank][offset]`, in bytes. Listings print offsets from 0x8000 up as negative.
        Const { bank: u8, offset: u16 },
    }

    /// A source. Its part is selected first, then `abs` applies, then `neg`.
    ///
    /// Where a form has one sign for a product, decoders put it where nvdisasm prints it: on `b` in
    /// `FMUL`, `FFMA`, `DMUL`, `DFMA`, `HMUL2` and `HFMA2`, and on `a` in `FFMA32I`, `IMAD`, `VMAD`
    /// and an `HMUL2` with an immediate.
    #[cfg(feature = "all-instructions")]
    pub struct Src {
        pub operand: Operand,
        pub neg: bool,
        pub abs: bool,
        /// `~` on bits and `!` on a predicate.
        pub not: bool,
        pub part: Part,
    }
}

super::spelled! {
    /// A byte or half of a source. Where an operation always reads a narrow type, `Whole` is the
    /// lowest part; `H0` is for `IADD3`, whose default is all 32 bits.
    Part {
        Whole = "",
        B1 = "B1",
        B2 = "B2",
        B3 = "B3",
        H0 = "H0",
        H1 = "H1",
        /// The low half in both lanes of a half-precision operation. There `Whole` is the pair.
        LowTwice = "H0_H0",
        HighTwice = "H1_H1",
        /// The word as one single, in both lanes.
        Single = "F32",
    }
}

impl Reg {
    /// `RZ`: reads as 0 at any width, and discards what is written.
    pub const ZERO: Self = Self(255);

    #[cfg(any(all(feature = "assemble", feature = "any-nvidia"), feature = "simulator"))]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Pred {
    /// `PT`: reads as true, and discards what is written.
    pub const TRUE: Self = Self(7);

    #[cfg(feature = "any-nvidia")]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Guard {
    pub const ALWAYS: Self = Self { pred: Pred::TRUE, not: false };
    #[cfg(feature = "reference")]
    pub const NEVER: Self = Self { pred: Pred::TRUE, not: true };
}

#[cfg(feature = "all-instructions")]
impl Dst {
    pub const RZ: Self = Self::Reg(Reg::ZERO);
    pub const PT: Self = Self::Pred(Pred::TRUE);

    #[cfg(feature = "reference")]
    pub const fn reg(number: u8) -> Self {
        Self::Reg(Reg(number))
    }

    #[cfg(feature = "reference")]
    pub const fn pred(number: u8) -> Self {
        Self::Pred(Pred(number))
    }
}

#[cfg(feature = "all-instructions")]
impl Src {
    pub const NONE: Self = Self::new(Operand::None);
    pub const RZ: Self = Self::new(Operand::Reg(Reg::ZERO));
    pub const PT: Self = Self::new(Operand::Pred(Pred::TRUE));

    pub const fn new(operand: Operand) -> Self {
        Self { operand, neg: false, abs: false, not: false, part: Part::Whole }
    }

    pub const fn reg(number: u8) -> Self {
        Self::new(Operand::Reg(Reg(number)))
    }

    #[cfg(feature = "reference")]
    pub const fn pred(number: u8) -> Self {
        Self::new(Operand::Pred(Pred(number)))
    }

    pub const fn imm(bits: u32) -> Self {
        Self::new(Operand::Imm(bits))
    }

    #[cfg(feature = "reference")]
    pub const fn long_imm(bits: u32) -> Self {
        Self::new(Operand::LongImm(bits))
    }

    #[cfg(feature = "reference")]
    pub const fn constant(bank: u8, offset: u16) -> Self {
        Self::new(Operand::Const { bank, offset })
    }

    #[cfg(feature = "reference")]
    pub const fn with_neg(self, neg: bool) -> Self {
        Self { neg, ..self }
    }

    #[cfg(feature = "reference")]
    pub const fn with_abs(self, abs: bool) -> Self {
        Self { abs, ..self }
    }

    pub const fn with_not(self, not: bool) -> Self {
        Self { not, ..self }
    }

    #[cfg(feature = "reference")]
    pub const fn with_part(self, part: Part) -> Self {
        Self { part, ..self }
    }
}

#[cfg(feature = "all-instructions")]
impl From<Guard> for Src {
    fn from(guard: Guard) -> Self {
        Self::new(Operand::Pred(guard.pred)).with_not(guard.not)
    }
}
