//! Builds one word from a table of fields, and accounts for everything in the instruction.
//!
//! Each operand, operand modifier and flag that the instruction has starts out *unplaced*. Asking
//! for it places it, and a word with anything left over is refused. So a form that has no field
//! for something cannot drop it by oversight.

use super::codes::{BANK, FAR_OFFSET, Signs, Unsigned};
use super::{DROPPED_BITS, SHORT_BITS, fits_short_float, fits_short_integer};
use crate::back::nvidia::machine::{self, Line, Trait};
use crate::chip::Isa;
use crate::chip::nvidia::{Guard, MAX_DSTS, MAX_SRCS, Op, Operand, Part, Pred, Reg, ResultTest};
use crate::error::{Failure, Result, unencodable};

/// Writes a table of fields, each as `bit => value` or `low..=high => value`.
macro_rules! fields {
    ($word:ident: $($low:literal $(..=$high:literal)? => $value:expr),* $(,)?) => {{$(
        let value = $value;
        $word.put($low, 1 $(+ $high - $low)?, value);
    )*}};
}
pub(super) use fields;

/// Something that a field can hold.
pub trait Value {
    /// Its bits in a field whose largest number is `max`.
    fn code(self, max: u64) -> core::result::Result<u64, Failure>;
}

/// The position of a source.
#[derive(Clone, Copy)]
pub enum Source {
    A,
    B,
    C,
    D,
}

/// The position of a result.
#[derive(Clone, Copy)]
pub enum Output {
    First,
    Second,
}

/// Which 20 bits of a short immediate the word keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer,
    /// Also the high word of a double.
    Float,
    Half,
}

/// What has not been asked for yet.
#[derive(Clone, Copy)]
struct Unplaced {
    src: [machine::Operand; MAX_SRCS],
    dst: [machine::Operand; MAX_DSTS],
    /// By [`Flag`].
    flags: [bool; 4],
}

#[derive(Clone, Copy)]
enum Flag {
    Guard,
    SetsCc,
    Join,
    #[cfg(feature = "all-instructions")]
    Short,
}

impl Unplaced {
    #[cold]
    fn fault(&self) -> Failure {
        const OF_SOURCES: [(Trait, Failure); 5] = [
            (Trait::Place, unencodable!("more sources than this form has")),
            (Trait::Neg, unencodable!("a negation that this form lacks")),
            (Trait::Abs, unencodable!("an absolute value that this form lacks")),
            (Trait::Not, unencodable!("an inversion that this form lacks")),
            (Trait::Part, unencodable!("a byte or half selector that this form lacks")),
        ];
        for &(it, fault) in &OF_SOURCES {
            if self.src.iter().any(|source| source.has(it)) {
                return fault;
            }
        }
        match self.flags {
            _ if self.dst.iter().any(|result| result.has(Trait::Place)) => {
                unencodable!("more results than this form has")
            }
            [true, ..] => unencodable!("a guard, which this operation cannot have"),
            [_, true, ..] => unencodable!("`.CC`, which this form lacks"),
            [_, _, true, _] => unencodable!("`.S`, which this form lacks"),
            _ => unencodable!("a short form, which only Fermi has"),
        }
    }
}

pub struct Word<'i> {
    pub isa: Isa,
    line: &'i Line,
    immediates: &'i [u32],
    address: u32,
    is_short: bool,
    bits: u64,
    unplaced: Unplaced,
    fault: Option<Failure>,
}

impl<'i> Word<'i> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(
        isa: Isa,
        line: &'i Line,
        immediates: &'i [u32],
        address: u32,
        is_short: bool,
    ) -> Self {
        let flags = [line.guard != Guard::ALWAYS, line.sets_cc, line.join, is_short];
        let unplaced = Unplaced { src: line.src, dst: line.dst, flags };
        Self { isa, line, immediates, address, is_short, bits: 0, unplaced, fault: None }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn finish(&self) -> Result<u64> {
        let Unplaced { src, dst, flags } = self.unplaced;
        let left = src.iter().chain(&dst).fold(0, |left, operand| left | operand.key());
        match self.fault {
            Some(fault) => Err(fault),
            None if left == 0 && flags == [false; 4] => Ok(self.bits),
            None => Err(Unplaced { src, dst, flags }.fault()),
        }
    }

    #[inline(always)]
    pub fn op(&self) -> Op {
        self.line.op
    }

    /// Only the first fault is kept.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn refuse(&mut self, fault: Failure) {
        core::hint::cold_path();
        self.fault.get_or_insert(fault);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn require(&mut self, holds: bool, fault: Failure) {
        if !holds {
            self.refuse(fault);
        }
    }

    /// Sets the bits that name a form.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn fixed(&mut self, bits: u64) {
        debug_assert!(self.bits & bits == 0 || self.fault.is_some(), "fields overlap");
        self.bits |= bits;
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn put(&mut self, low: u32, width: u32, value: impl Value) {
        debug_assert!(width <= u32::BITS);
        match value.code((1 << width) - 1) {
            Ok(code) => self.set(low, code as u32),
            Err(fault) => self.refuse(fault),
        }
    }

    /// No field has more than 32 bits.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn set(&mut self, low: u32, code: u32) {
        self.fixed(u64::from(code) << low);
    }

    /// Checks a value for a field that lies in several pieces, and returns its bits.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn code(&mut self, width: u32, value: impl Value) -> Pieces {
        Pieces(value.code((1 << width) - 1).unwrap_or_else(|fault| {
            self.refuse(fault);
            0
        }))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn place(&mut self, flag: Flag) {
        self.unplaced.flags[flag as usize] = false;
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn source(&mut self, it: Trait, source: Source) -> machine::Operand {
        let unplaced = &mut self.unplaced.src[source as usize];
        *unplaced = unplaced.without(it);
        self.line.src[source as usize]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn guard(&mut self) -> Guard {
        self.place(Flag::Guard);
        self.line.guard
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn sets_cc(&mut self) -> bool {
        self.place(Flag::SetsCc);
        self.line.sets_cc
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn join(&mut self) -> bool {
        self.place(Flag::Join);
        self.line.join
    }

    #[cfg(feature = "all-instructions")]
    pub fn is_short(&mut self) -> bool {
        self.place(Flag::Short);
        self.is_short
    }

    pub fn operand(&mut self, source: Source) -> Operand {
        self.source(Trait::Place, source).unpacked(self.immediates)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn as_reg(&mut self, source: Source) -> Option<Reg> {
        self.source(Trait::Place, source).as_reg()
    }

    /// Its bank and its offset.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn as_constant(&mut self, source: Source) -> Option<(u8, u16)> {
        self.source(Trait::Place, source).as_constant()
    }

    /// An immediate that asks for no long form.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn as_imm(&mut self, source: Source) -> Option<u32> {
        let operand = self.source(Trait::Place, source);
        (operand.is_immediate() && !operand.is_long()).then(|| operand.bits(self.immediates))
    }

    /// The compiler never branches through a constant, so a build without an assembler drops what this guards.
    pub fn is_constant_target(&self, source: Source) -> bool {
        cfg!(feature = "all-instructions") && self.line.src[source as usize].is_constant()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_long(&self, source: Source) -> bool {
        self.line.src[source as usize].is_long()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn neg(&mut self, source: Source) -> bool {
        self.source(Trait::Neg, source).neg()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn abs(&mut self, source: Source) -> bool {
        self.source(Trait::Abs, source).abs()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn not(&mut self, source: Source) -> bool {
        self.source(Trait::Not, source).not()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn part(&mut self, source: Source) -> Part {
        self.source(Trait::Part, source).part()
    }

    /// The one sign of `a * b`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn product_neg(&mut self) -> bool {
        self.neg(Source::A) != self.neg(Source::B)
    }

    /// Of `a + b`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn sum_signs(&mut self, plus_one: bool) -> Signs {
        Signs { first: self.neg(Source::A), second: self.neg(Source::B), plus_one }
    }

    /// Of `a * b + c`.
    pub fn product_signs(&mut self, plus_one: bool) -> Signs {
        Signs { first: self.product_neg(), second: self.neg(Source::C), plus_one }
    }

    /// The bank and the byte offset that `LDC` reads.
    pub fn constant(&mut self, source: Source) -> (Unsigned<u8>, Unsigned<u16>) {
        let (bank, offset) = match self.as_constant(source) {
            Some(constant) => constant,
            _ => self.instead((0, 0), unencodable!("a source that must be a constant")),
        };
        (Unsigned(bank, BANK), Unsigned(offset, FAR_OFFSET))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn reg(&mut self, source: Source) -> Reg {
        match self.source(Trait::Place, source).as_reg() {
            Some(reg) => reg,
            _ => self.instead(Reg::ZERO, unencodable!("a source that must be a register")),
        }
    }

    /// A predicate with its negation.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn pred(&mut self, source: Source) -> Guard {
        match self.source(Trait::Place, source).as_pred() {
            Some(pred) => Guard { pred, not: self.not(source) },
            _ => self.instead(Guard::ALWAYS, unencodable!("a source that must be a predicate")),
        }
    }

    pub fn imm(&mut self, source: Source) -> u32 {
        match self.as_imm(source) {
            Some(bits) => bits,
            _ => self.instead(0, unencodable!("a source that must be an immediate")),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn long_imm(&mut self, source: Source) -> Pieces {
        match self.source(Trait::Place, source) {
            long if long.is_long() => Pieces(long.bits(self.immediates).into()),
            _ => self.instead(Pieces::ZERO, unencodable!("a source that must be a long immediate")),
        }
    }

    /// The 20 bits that stand for an immediate.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn short_imm(&mut self, bits: u32, kind: Kind) -> Pieces {
        let (fits, kept) = match kind {
            Kind::Integer => (fits_short_integer(bits), bits % (1 << SHORT_BITS)),
            Kind::Float => (fits_short_float(bits), bits >> DROPPED_BITS),
            Kind::Half => {
                return self.instead(Pieces::ZERO, unencodable!("an immediate of type `F16`"));
            }
        };
        self.require(fits, unencodable!("an immediate that needs more than the form's 20 bits"));
        Pieces(kept.into())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn output(&mut self, output: Output) -> machine::Operand {
        self.unplaced.dst[output as usize] = machine::Operand::NONE;
        self.line.dst[output as usize]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn reg_out(&mut self, output: Output) -> Reg {
        match self.output(output).as_reg() {
            Some(reg) => reg,
            _ => self.instead(Reg::ZERO, unencodable!("a result that must be a register")),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn dst(&mut self) -> Reg {
        self.reg_out(Output::First)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn pred_out(&mut self, output: Output) -> Pred {
        match self.output(output).as_pred() {
            Some(pred) => pred,
            _ => self.instead(Pred::TRUE, unencodable!("a result that must be a predicate")),
        }
    }

    /// For a form of a logic operation that cannot write a predicate.
    pub fn no_result_test(&mut self, test: ResultTest) {
        let unused = self.pred_out(Output::Second) == Pred::TRUE && test == ResultTest::False;
        self.require(unused, unencodable!("a test of the result, which this form lacks"));
    }

    /// For a form with no field for one of its operation's register sources.
    pub fn no_reg(&mut self, source: Source) {
        let unused = self.reg(source) == Reg::ZERO;
        self.require(unused, unencodable!("a source that must be RZ in this form"));
    }

    /// A long immediate takes the place of the addend's field.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn addend_is_result(&mut self) {
        let same = self.reg(Source::C) == self.dst();
        self.require(
            same,
            unencodable!("an addend other than the result, beside a long immediate"),
        );
    }

    /// How far a branch's target is from the next word.
    pub fn distance(&mut self) -> i32 {
        self.imm(Source::A).wrapping_sub(self.address).wrapping_sub(if self.is_short {
            4
        } else {
            8
        }) as i32
    }

    /// Refuses, and gives a value to carry on with.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn instead<T>(&mut self, value: T, fault: Failure) -> T {
        self.refuse(fault);
        value
    }
}

/// Bits that have been checked already. A field takes as many of the low ones as it has room for.
#[derive(Clone, Copy)]
pub struct Pieces(u64);

impl Pieces {
    pub const ZERO: Self = Self(0);
    /// What is left after the lowest `bits`.
    pub const fn above(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }
}

impl Value for Pieces {
    #[inline]
    fn code(self, max: u64) -> core::result::Result<u64, Failure> {
        Ok(self.0 & max)
    }
}
