//! The words of ALU clauses.

use super::{Field, Word, built, field, misfit};
use crate::back::terascale::operations::traits;
use crate::chip::terascale::Generation::{self, Evergreen, R600, R700};
use crate::chip::terascale::{
    Alu, BankSwizzle, Channel, IndexMode, Inline, Operand, Operation, PredicateSelect, Register,
    ShareOp,
};
use crate::error::Result;

/// Where each source's fields start.
const SOURCES: [u8; 3] = [0, 13, 32];
const SELECTOR: Field = field!("a source that this chip lacks", 0, 9);
const RELATIVE: Field = field!("a relative source", 9, 1);
const SOURCE_CHANNEL: Field = field!("a source's channel", 10, 2);
const NEGATE: Field = field!("a negated source", 12, 1);

const INDEX_MODE: Field = field!("the index mode", 26, 3);
const PREDICATE: Field = field!("the predicate selection", 29, 2);
const LAST: Field = field!("the last bit", 31, 1);
const BANK_SWIZZLE: Field = field!("the bank swizzle", 50, 3);
const DESTINATION: Field = field!("the destination register", 53, 7);
const CHANNEL: Field = field!("the destination channel", 61, 2);
const CLAMP: Field = field!("a clamp", 63, 1);

const ABSOLUTE: Field = field!("an absolute source", 32, 1);
const UPDATE_EXECUTE_MASK: Field = field!("an update of the execute mask", 34, 1);
const UPDATE_PREDICATE: Field = field!("an update of the predicate", 35, 1);
const WRITE: Field = field!("the write mask", 36, 1);
/// R600 has these two a bit higher.
const SCALE: Field = field!("an output scale", 37, 2);
const OPCODE_2: Field = field!("an ALU operation that this chip lacks", 39, 10);
const OPCODE_3: Field = OPCODE_2.at(45, 5);

const LDS_INDEXED_OPCODE: u8 = 0x11;
const LDS_OPCODE: Field = field!("the LDS operation", 53, 6);
/// The offset's bits, lowest first, take the places that LDS operations have no use for.
const LDS_OFFSET_BITS: [u8; 6] = [59, 44, 60, 63, 12, 25];

/// What a source reads, as its fields have it.
#[derive(Clone, Copy)]
pub struct Selector(u16);

impl Selector {
    /// `None` for what the chip lacks.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(
        operand: Operand,
        channel: Channel,
        relative: bool,
        generation: Generation,
    ) -> Option<Self> {
        let code = selector(operand, built(generation))?;
        Some(Self(
            code | u16::from(relative) << RELATIVE.low | (channel as u16) << SOURCE_CHANNEL.low,
        ))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    TwoSources,
    ThreeSources,
    /// The three-source form, with other fields in place of the destination and the negations.
    Lds,
}

/// An instruction, as its parts are put in. Most have no modifiers, and so skip that step.
pub struct SlotWord {
    word: Word,
    form: Form,
}

pub fn encode_alu(alu: &Alu, generation: Generation) -> Result<u64> {
    let mut slot = SlotWord::new(alu.op, generation);
    for (n, source) in alu.sources.iter().enumerate() {
        match Selector::new(source.operand, source.channel, source.relative, generation) {
            Some(selector) => slot.put_source(n, selector, source.negate, source.absolute),
            None => slot.word.require(false, SELECTOR.misfit),
        }
    }
    slot.put_destination(alu.destination, alu.write);
    slot.with_modifiers(alu, generation).finish(alu.channel, alu.bank_swizzle, alu.last)
}

/// R600's two-source form has a bit for fog below its scale and its opcode.
#[inline]
fn fog_bit(generation: Generation) -> u8 {
    u8::from(generation == R600)
}

impl SlotWord {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(op: Operation, generation: Generation) -> Self {
        let (mut word, generation) = (Word::default(), built(generation));
        let form = match op {
            Operation::Alu(op) if traits(op).has_three_sources() => {
                word.put_code(OPCODE_3, traits(op).opcode(generation));
                Form::ThreeSources
            }
            Operation::Alu(op) => {
                word.put_code(OPCODE_2.above(fog_bit(generation)), traits(op).opcode(generation));
                Form::TwoSources
            }
            Operation::Lds { op, offset } => {
                word = if generation >= Evergreen {
                    lds_word(op, offset)
                } else {
                    Word::refused(OPCODE_3.misfit)
                };
                Form::Lds
            }
        };
        Self { word, form }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn put_source(&mut self, n: usize, selector: Selector, negate: bool, absolute: bool) {
        let (word, has_two) = (&mut self.word, self.form == Form::TwoSources);
        word.require(
            n < 2 || !has_two || selector.0 == 0 && !negate && !absolute,
            misfit!("a third source"),
        );
        word.bits |= u64::from(selector.0) << SOURCES[n];
        if negate | absolute {
            word.require(!negate || self.form != Form::Lds, NEGATE.misfit);
            word.put(NEGATE.above(SOURCES[n]), negate);
            word.put(ABSOLUTE.nth(n).only_if(has_two), absolute);
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn put_destination(&mut self, register: Register, write: bool) {
        let word = &mut self.word;
        match self.form {
            Form::TwoSources => word.put(WRITE, write),
            Form::ThreeSources => {
                word.require(write, misfit!("a three-source operation that does not write"))
            }
            Form::Lds => {
                word.require(!write && register == Register::default(), DESTINATION.misfit)
            }
        }
        word.put_register(DESTINATION, register);
    }

    /// Takes from `alu` all that the other steps do not put in.
    #[inline]
    pub fn with_modifiers(self, alu: &Alu, generation: Generation) -> Self {
        let (Self { mut word, form }, generation) = (self, built(generation));
        let has_two = form == Form::TwoSources;
        word.require(generation > R600 || alu.index_mode <= IndexMode::Loop, INDEX_MODE.misfit);
        let vector_index = (IndexMode::ArY..=IndexMode::ArW).contains(&alu.index_mode);
        word.require(generation <= R700 || !vector_index, INDEX_MODE.misfit);
        word.put(INDEX_MODE, alu.index_mode as u8);
        word.put(PREDICATE, predicate_code(alu.predicate));
        word.put(CLAMP.only_if(form != Form::Lds), alu.clamp);
        word.put(SCALE.above(fog_bit(generation)).only_if(has_two), alu.scale as u8);
        word.put(UPDATE_EXECUTE_MASK.only_if(has_two), alu.update_execute_mask);
        word.put(UPDATE_PREDICATE.only_if(has_two), alu.update_predicate);
        Self { word, form }
    }

    #[inline]
    pub fn finish(mut self, channel: Channel, swizzle: BankSwizzle, last: bool) -> Result<u64> {
        self.word.put(CHANNEL, channel as u8);
        self.word.put(BANK_SWIZZLE, swizzle as u8);
        self.word.put(LAST, last);
        self.word.finish()
    }
}

#[cold]
fn lds_word(op: ShareOp, offset: u8) -> Word {
    let mut word = Word::default();
    word.put(OPCODE_3, LDS_INDEXED_OPCODE);
    word.require(op != ShareOp::OrderedAlloc, LDS_OPCODE.misfit);
    word.put(LDS_OPCODE, share_opcode(op));
    let whole = field!("the LDS offset", 0, 0);
    word.require(offset >> LDS_OFFSET_BITS.len() == 0, whole.misfit);
    for (n, low) in LDS_OFFSET_BITS.into_iter().enumerate() {
        word.put(whole.at(low, 1), offset >> n & 1);
    }
    word
}

/// The operations that return a value start a second run of numbers.
pub(super) fn share_opcode(op: ShareOp) -> u8 {
    const FIRST_RETURNING: u8 = 0x20;
    match op {
        ShareOp::OrderedAlloc => 0x3f,
        _ if op >= ShareOp::AddRet => FIRST_RETURNING + (op as u8 - ShareOp::AddRet as u8),
        _ => op as u8,
    }
}

#[inline]
fn predicate_code(predicate: PredicateSelect) -> u8 {
    match predicate {
        PredicateSelect::Off => 0,
        PredicateSelect::Zero => 2,
        PredicateSelect::One => 3,
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn selector(operand: Operand, generation: Generation) -> Option<u16> {
    const KCACHE_SETS: [u16; 4] = [128, 160, 256, 288];
    let late = generation >= Evergreen;
    match operand {
        Operand::Gpr(number @ ..128) => Some(number.into()),
        Operand::Kcache { set: set @ ..4, index: index @ ..32 } if late || set < 2 => {
            Some(KCACHE_SETS[usize::from(set)] + u16::from(index))
        }
        Operand::Constant(index) if !late => Some(256 + u16::from(index)),
        Operand::Parameter(index @ ..32) if late => Some(448 + u16::from(index)),
        Operand::Literal => Some(253),
        Operand::PreviousVector => Some(254),
        Operand::PreviousScalar if generation != Generation::Cayman => Some(255),
        Operand::Inline(inline) => {
            let (selector, since) = inline_selector(inline);
            (generation >= since).then_some(selector)
        }
        _ => None,
    }
}

#[inline]
fn inline_selector(inline: Inline) -> (u16, Generation) {
    match inline {
        Inline::QueueA => (219, Evergreen),
        Inline::QueueB => (220, Evergreen),
        Inline::QueueAPop => (221, Evergreen),
        Inline::QueueBPop => (222, Evergreen),
        Inline::TimeHigh => (227, Evergreen),
        Inline::TimeLow => (228, Evergreen),
        Inline::MaskHigh => (229, Evergreen),
        Inline::MaskLow => (230, Evergreen),
        Inline::WaveId => (231, Evergreen),
        Inline::SimdId => (232, Evergreen),
        Inline::EngineId => (233, Evergreen),
        Inline::GroupId => (234, Evergreen),
        Inline::WaveInGroup => (235, Evergreen),
        Inline::WavesInGroup => (236, Evergreen),
        Inline::LoopIndex => (238, Evergreen),
        Inline::OneDoubleLow => (244, R700),
        Inline::OneDoubleHigh => (245, R700),
        Inline::HalfDoubleLow => (246, R700),
        Inline::HalfDoubleHigh => (247, R700),
        Inline::Zero => (248, R600),
        Inline::One => (249, R600),
        Inline::OneInt => (250, R600),
        Inline::MinusOneInt => (251, R600),
        Inline::Half => (252, R600),
    }
}
