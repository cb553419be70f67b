//! The machine IR: the hardware's operations on virtual registers, still inside structured regions.

use crate::chip::nvidia::{MAX_DSTS, MAX_SRCS, Op, Part, Reg};
use crate::interface::EmulatorFaults;
use crate::ir::RegionKind;
use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// One word or predicate. A vector is a run of them, padded to a power of two.
    pub Virtual
}

impl Virtual {
    pub const fn offset(self, words: usize) -> Self {
        Self::new(self.index() + words)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Words,
    Predicates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Written once, before all its uses.
    Plain,
    /// Carries a phi's operands: written at the end of each block that leads to its one use.
    Edge,
    /// Serves a spill, so spilling it again would gain nothing.
    Temporary,
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub file: File,
    pub role: Role,
    /// The padded size of its vector, which is also that vector's alignment.
    pub span: u8,
    /// Its position in that vector.
    pub lane: u8,
    /// Whether it holds an address or a handle that emulators must trace, as yuzu cannot through a spill.
    pub is_traced: bool,
    /// The hardware's register, once it is allocated.
    pub home: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    None,
    Virtual {
        first: Virtual,
        words: u8,
        /// What the number of its first register must be a multiple of.
        alignment: u8,
    },
    /// `RZ`, or a register that is kept from the allocator.
    Fixed(Reg),
    /// `PT`
    True,
    Imm(u32),
    LongImm(u32),
    Const {
        bank: u8,
        offset: u16,
    },
}

impl Place {
    pub const ZERO: Self = Self::Fixed(Reg::ZERO);

    pub const fn scalar(register: Virtual) -> Self {
        Self::vector(register, 1)
    }

    /// Aligned to its own size.
    pub const fn vector(first: Virtual, words: usize) -> Self {
        Self::Virtual { first, words: words as u8, alignment: words.next_power_of_two() as u8 }
    }

    pub fn registers(self) -> impl DoubleEndedIterator<Item = Virtual> + Clone {
        let range = match self {
            Self::Virtual { first, words, .. } => first.index()..first.index() + usize::from(words),
            _ => 0..0,
        };
        range.map(Virtual::new)
    }

    #[inline]
    fn for_each_register(&self, visit: &mut impl FnMut(Virtual)) {
        let &Self::Virtual { first, words, .. } = self else { return };
        // Testing at the end keeps the usual single word from paying for a loop's set-up.
        let mut word = 0;
        loop {
            visit(first.offset(word));
            word += 1;
            if word >= words.into() {
                break;
            }
        }
    }

    pub const fn first(self) -> Option<Virtual> {
        match self {
            Self::Virtual { first, .. } => Some(first),
            _ => None,
        }
    }

    /// One word of a vector, or of a constant in memory.
    pub const fn word(self, index: usize) -> Self {
        match self {
            Self::Virtual { first, .. } => Self::scalar(first.offset(index)),
            Self::Const { bank, offset } => {
                Self::Const { bank, offset: offset.wrapping_add(4 * index as u16) }
            }
            other => other,
        }
    }

    pub const fn is_register(self) -> bool {
        matches!(self, Self::Virtual { .. } | Self::Fixed(_) | Self::True)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub place: Place,
    pub neg: bool,
    pub abs: bool,
    pub not: bool,
    pub part: Part,
}

impl Source {
    pub const NONE: Self = Self::new(Place::None);
    pub const ZERO: Self = Self::new(Place::ZERO);
    pub const TRUE: Self = Self::new(Place::True);

    pub const fn new(place: Place) -> Self {
        Self { place, neg: false, abs: false, not: false, part: Part::Whole }
    }

    pub const fn imm(bits: u32) -> Self {
        Self::new(Place::Imm(bits))
    }

    pub const fn negated(self) -> Self {
        Self { neg: !self.neg, ..self }
    }

    pub const fn inverted(self) -> Self {
        Self { not: !self.not, ..self }
    }

    pub const fn with_part(self, part: Part) -> Self {
        Self { part, ..self }
    }

    /// The same modifiers on another place.
    pub const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    /// The register, if this is one and has no modifier.
    pub fn plain_register(self) -> Option<Virtual> {
        let is_plain = !(self.neg || self.abs || self.not) && self.part == Part::Whole;
        self.place.first().filter(|_| is_plain)
    }
}

impl From<Place> for Source {
    fn from(place: Place) -> Self {
        Self::new(place)
    }
}

/// Code that is called rather than copied to each use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    Divide,
    SquareRoot,
}

impl Routine {
    pub const ALL: [Self; 2] = [Self::Divide, Self::SquareRoot];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Divide => "division routine",
            Self::SquareRoot => "square root routine",
        }
    }
}

/// An if's first arm, as the target of a jump table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub number: u16,
    /// The last if of a table has the next number for its else arm.
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Op(Op),
    /// An operation that also writes the carry.
    OpWithCarry(Op),
    /// An operation by which the spiller turns a predicate into a word, or that word back.
    Conversion(Op),
    /// A move that the allocator tries to make unnecessary.
    Copy,
    /// Discards the lanes where its source holds.
    Kill,

    /// Puts its source in a fixed register. A run of these happens at once.
    Give(Reg),
    Call(Routine),
    /// Takes its result from a fixed register. A run of these happens at once.
    Take(Reg),

    /// An if's source is its condition. `splits` says that lanes may part ways in the region.
    Open {
        kind: RegionKind,
        splits: bool,
        /// With this an if has no condition. The first of a table has the address of each lane's arm instead.
        case: Option<Case>,
    },
    Else,
    End,
    /// Leaves the innermost block or loop, or else the loop around that block.
    Break {
        through_block: bool,
    },
    Halt,
    Unreachable,
}

impl Code {
    /// The head of a region that lanes may part ways in.
    pub const fn splitting(kind: RegionKind) -> Self {
        Self::Open { kind, splits: true, case: None }
    }

    /// Whether the scheduler may move it.
    pub const fn is_ordinary(self) -> bool {
        matches!(
            self,
            Self::Op(_) | Self::OpWithCarry(_) | Self::Conversion(_) | Self::Copy | Self::Kill
        )
    }

    pub const fn is_flow(self) -> bool {
        self.is_terminator() || matches!(self, Self::Open { .. } | Self::Else | Self::End)
    }

    pub const fn is_terminator(self) -> bool {
        matches!(self, Self::Break { .. } | Self::Halt | Self::Unreachable)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub code: Code,
    pub dst: [Place; MAX_DSTS],
    pub src: [Source; MAX_SRCS],
}

impl Inst {
    /// Fills the slots of a list that are yet to be written.
    pub const UNUSED: Self = Self {
        code: Code::Unreachable,
        dst: [Place::None; MAX_DSTS],
        src: [Source::NONE; MAX_SRCS],
    };

    #[inline]
    pub fn new(code: Code, dst: &[Place], src: &[Source]) -> Self {
        debug_assert!(dst.len() <= MAX_DSTS && src.len() <= MAX_SRCS);
        let result = |index: usize| dst.get(index).copied().unwrap_or(Place::None);
        let source = |index: usize| src.get(index).copied().unwrap_or(Source::NONE);
        Self {
            code,
            dst: [result(0), result(1)],
            src: [source(0), source(1), source(2), source(3)],
        }
    }

    #[inline]
    pub fn for_each_def(&self, mut visit: impl FnMut(Virtual)) {
        self.dst.iter().for_each(|place| place.for_each_register(&mut visit));
    }

    #[inline]
    pub fn for_each_use(&self, mut visit: impl FnMut(Virtual)) {
        self.src.iter().for_each(|source| source.place.for_each_register(&mut visit));
    }

    /// The result and the source of a copy between virtual registers.
    pub fn copied(&self) -> Option<(Virtual, Virtual)> {
        if !matches!(self.code, Code::Copy) {
            return None;
        }
        Some((self.dst[0].first()?, self.src[0].plain_register()?))
    }

    /// `FFMA32I` adds to its own result's register.
    pub fn accumulates(&self) -> bool {
        matches!((self.code, self.src[1].place), (Code::Op(Op::Ffma { .. }), Place::LongImm(_)))
    }
}

pub struct Function<'a> {
    pub insts: List<'a, Inst>,
    pub registers: List<'a, Register>,
    pub local_bytes: u32,
    /// How many arms its jump tables lead to.
    pub cases: u16,
    /// The tables are the rest of the shader's constant data from here.
    pub first_jump_table: Option<u32>,
    /// The first byte of local memory that holds spilled values.
    #[cfg(feature = "simulator")]
    pub first_slot: Option<u32>,
    /// How many of the lowest registers the allocator must leave alone.
    pub reserved: u8,
    /// How many the hardware reads at the end, written or not.
    pub result_registers: u8,
    /// Those that the instructions alone do not show.
    pub emulator_faults: EmulatorFaults,
}

impl<'a> Function<'a> {
    /// The instructions are allocated last, so that their large list can change its size in place.
    pub fn new(arena: Arena<'a>, expected: usize) -> Result<Self, Full> {
        let mut registers = List::new(arena);
        registers.set_capacity(expected + expected / 4)?;
        Ok(Self {
            insts: List::with_capacity(arena, expected),
            registers,
            local_bytes: 0,
            cases: 0,
            first_jump_table: None,
            emulator_faults: EmulatorFaults::default(),
            #[cfg(feature = "simulator")]
            first_slot: None,
            reserved: 0,
            result_registers: 0,
        })
    }

    pub fn add_register(&mut self, file: File, role: Role, words: usize) -> Result<Place, Full> {
        self.add_aligned(file, role, words, words.next_power_of_two())
    }

    pub fn add_aligned(
        &mut self,
        file: File,
        role: Role,
        words: usize,
        alignment: usize,
    ) -> Result<Place, Full> {
        let first = Virtual::new(self.registers.len());
        debug_assert!((1..=alignment).contains(&words) && alignment.is_power_of_two());
        let span = alignment as u8;
        (0..span).try_for_each(|lane| {
            self.registers.push(Register { file, role, span, lane, is_traced: false, home: 0 })
        })?;
        Ok(Place::Virtual { first, words: words as u8, alignment: span })
    }
}
