//! The machine IR: the hardware's operations on virtual registers, still inside structured regions.

mod line;
mod operand;

pub use line::{ALWAYS, BRA, ControlBits, Line};
pub use operand::{Operand, Trait};

use super::operations::{IADD, test_integer};
use crate::chip::nvidia::{IntCompare, MAX_DSTS, MAX_SRCS, Op, Reg};
use crate::error::{Result, at_most};
use crate::interface::EmulatorFaults;
use crate::ir::RegionKind;
use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// A place in the laid-out code.
    pub Label
}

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
    /// The result of a phi after a region: written once on each way there, before all its uses.
    Joined,
    /// Carries the operands of a loop's phi: written at the end of each block that leads to its one use.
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
    /// An `IADD` that also writes the carry.
    AddWithCarry,
    /// The `SEL` by which the spiller keeps a predicate in a word.
    PredicateToWord,
    /// The `ISETP` that gets it back.
    WordToPredicate,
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

    /// The hardware's operation, unless the layout chooses that.
    #[inline]
    pub const fn op(self) -> Option<Op> {
        match self {
            Self::Op(op) => Some(op),
            Self::AddWithCarry => Some(IADD),
            Self::PredicateToWord => Some(Op::Sel),
            Self::WordToPredicate => Some(test_integer(IntCompare::Ne)),
            _ => None,
        }
    }

    /// Whether the scheduler may move it.
    #[inline]
    pub const fn is_ordinary(self) -> bool {
        use Code::{AddWithCarry, Copy, Kill, PredicateToWord, WordToPredicate};
        matches!(self, Self::Op(_) | AddWithCarry | PredicateToWord | WordToPredicate | Copy | Kill)
    }

    #[inline]
    pub const fn is_flow(self) -> bool {
        self.is_terminator() || matches!(self, Self::Open { .. } | Self::Else | Self::End)
    }

    #[inline]
    pub const fn is_terminator(self) -> bool {
        matches!(self, Self::Break { .. } | Self::Halt | Self::Unreachable)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub code: Code,
    pub dst: [Operand; MAX_DSTS],
    pub src: [Operand; MAX_SRCS],
}

const _: () = assert!(size_of::<Inst>() <= 40);

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn padded<const N: usize>(operands: &[Operand]) -> [Operand; N] {
    debug_assert!(operands.len() <= N);
    let mut all = [Operand::NONE; N];
    for (position, slot) in all.iter_mut().enumerate() {
        *slot = operands.get(position).copied().unwrap_or(Operand::NONE);
    }
    all
}

impl Inst {
    /// Fills the slots of a list that are yet to be written.
    pub const UNUSED: Self = Self {
        code: Code::Unreachable,
        dst: [Operand::NONE; MAX_DSTS],
        src: [Operand::NONE; MAX_SRCS],
    };

    #[inline]
    pub fn new(code: Code, dst: &[Operand], src: &[Operand]) -> Self {
        Self { code, dst: padded(dst), src: padded(src) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn for_each_def(&self, mut visit: impl FnMut(Virtual)) {
        for operand in &self.dst {
            operand.for_each_register(&mut visit);
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn for_each_use(&self, mut visit: impl FnMut(Virtual)) {
        for operand in &self.src {
            operand.for_each_register(&mut visit);
        }
    }

    /// The sources, if the last is absent and none is a vector, as in nearly every instruction.
    #[inline]
    pub fn scalar_sources(&self) -> Option<[Operand; MAX_SRCS - 1]> {
        let [a, b, c, d] = self.src;
        (d == Operand::NONE && Operand::are_scalars([a, b, c])).then_some([a, b, c])
    }

    /// The result and the source of a copy between virtual registers.
    #[inline]
    pub fn copied(&self) -> Option<(Virtual, Virtual)> {
        if !matches!(self.code, Code::Copy) {
            return None;
        }
        Some((self.dst[0].first()?, self.src[0].plain_register()?))
    }

    /// Whether the allocator has made a copy unnecessary.
    #[inline]
    pub fn vanishes(&self, registers: &[Register]) -> bool {
        matches!(self.code, Code::Copy)
            && self.dst[0].allocated(registers) == self.src[0].allocated(registers)
    }

    /// `FFMA32I` adds to its own result's register.
    #[inline]
    pub fn accumulates(&self) -> bool {
        self.src[1].is_long() && matches!(self.code, Code::Op(Op::Ffma { .. }))
    }
}

/// How long a function's lists are likely to get.
#[derive(Clone, Copy)]
pub struct Expected {
    pub insts: usize,
    pub registers: usize,
    pub immediates: usize,
}

pub struct Function<'a> {
    pub insts: List<'a, Inst>,
    pub registers: List<'a, Register>,
    /// The bits of the immediates that are too wide for an operand.
    pub immediates: List<'a, u32>,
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
    pub fn new(arena: Arena<'a>, expected: Expected) -> Result<Self, Full> {
        let (mut immediates, mut registers, mut insts) =
            (List::new(arena), List::new(arena), List::new(arena));
        immediates.set_capacity(expected.immediates)?;
        registers.set_capacity(expected.registers)?;
        insts.set_capacity(expected.insts)?;
        insts.expect(expected.insts + expected.insts / 4);
        Ok(Self {
            insts,
            registers,
            immediates,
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

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add_register(&mut self, file: File, role: Role, words: usize) -> Result<Operand> {
        self.add_aligned(file, role, words, words.next_power_of_two())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add_aligned(
        &mut self,
        file: File,
        role: Role,
        words: usize,
        alignment: usize,
    ) -> Result<Operand> {
        let first = self.registers.len();
        debug_assert!(alignment == words.next_power_of_two() || alignment == 4);
        at_most!((first + alignment) as u32, "virtual registers", Operand::MAX_VIRTUALS)?;
        let span = alignment as u8;
        for lane in 0..span {
            self.registers.push(Register { file, role, span, lane, is_traced: false, home: 0 })?;
        }
        let vector = Operand::of_file(file, Virtual::new(first)).spanning(words);
        Ok(if alignment >= 2 * words { vector.aligned_to_four() } else { vector })
    }

    pub fn add_immediate(&mut self, bits: u32) -> Result<Operand> {
        if let Some(immediate) = Operand::unlisted(bits) {
            return Ok(immediate);
        }
        let position = self.immediates.len();
        self.immediates.push(bits)?;
        check_immediates(&self.immediates).map(|()| Operand::listed(position))
    }
}

/// Whether operands can name all of a list.
pub fn check_immediates(list: &[u32]) -> Result<()> {
    at_most!(list.len() as u32, "immediates of more than 20 bits", Operand::MAX_LISTED)
}
