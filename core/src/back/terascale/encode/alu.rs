//! The words of ALU clauses.

use super::{Field, Word, built, field, misfit};
use crate::back::terascale::operations::traits;
use crate::chip::terascale::Generation::{self, Evergreen, R600, R700};
use crate::chip::terascale::{
    Alu, IndexMode, Inline, Operand, Operation, OutputScale, PredicateSelect, Register, ShareOp,
    Source,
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

/// A source's fields, before they have their place in the word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct EncodedSource {
    fields: u16,
    absolute: bool,
}

#[inline]
pub fn encode_source(source: Source, generation: Generation) -> Result<EncodedSource> {
    let mut word = Word::default();
    word.put_code(SELECTOR, selector(source.operand, built(generation)));
    word.put(RELATIVE, source.relative);
    word.put(SOURCE_CHANNEL, source.channel as u8);
    word.put(NEGATE, source.negate);
    Ok(EncodedSource { fields: word.finish()? as u16, absolute: source.absolute })
}

pub fn encode_alu(alu: &Alu, generation: Generation) -> Result<u64> {
    let mut sources = [EncodedSource::default(); 3];
    for (encoded, source) in sources.iter_mut().zip(alu.sources) {
        *encoded = encode_source(source, generation)?;
    }
    encode_slot(alu, sources, generation)
}

/// Takes `sources` in place of those in `alu`.
#[inline(always)]
pub fn encode_slot(alu: &Alu, sources: [EncodedSource; 3], generation: Generation) -> Result<u64> {
    let (mut word, generation) = (Word::default(), built(generation));
    for (source, low) in sources.into_iter().zip(SOURCES) {
        word.bits |= u64::from(source.fields) << low;
    }
    word.require(generation > R600 || alu.index_mode <= IndexMode::Loop, INDEX_MODE.misfit);
    let vector_index = (IndexMode::ArY..=IndexMode::ArW).contains(&alu.index_mode);
    word.require(generation <= R700 || !vector_index, INDEX_MODE.misfit);
    word.put(INDEX_MODE, alu.index_mode as u8);
    word.put(PREDICATE, predicate_code(alu.predicate));
    word.put(LAST, alu.last);
    word.put(BANK_SWIZZLE, alu.bank_swizzle as u8);
    word.put(CHANNEL, alu.channel as u8);
    match alu.op {
        Operation::Alu(op) => {
            let traits = traits(op);
            word.put_register(DESTINATION, alu.destination);
            word.put(CLAMP, alu.clamp);
            if traits.has_three_sources() {
                word.require(alu.write, misfit!("a three-source operation that does not write"));
                put_three_source_form(&mut word, alu, sources, traits.opcode(generation));
            } else {
                put_two_source_form(&mut word, alu, sources, traits.opcode(generation), generation);
            }
        }
        Operation::Lds { op, offset } if generation >= Evergreen => {
            put_three_source_form(&mut word, alu, sources, Some(LDS_INDEXED_OPCODE));
            let is_negated = |source: &EncodedSource| source.fields >> NEGATE.low != 0;
            word.require(!sources.iter().any(is_negated), NEGATE.misfit);
            word.require(!alu.write && alu.destination == Register::default(), DESTINATION.misfit);
            word.require(!alu.clamp, CLAMP.misfit);
            word = with_lds_fields(word, op, offset);
        }
        Operation::Lds { .. } => word.require(false, OPCODE_3.misfit),
    }
    word.finish()
}

#[inline(always)]
fn put_two_source_form(
    word: &mut Word,
    alu: &Alu,
    [first, second, third]: [EncodedSource; 3],
    opcode: Option<u8>,
    generation: Generation,
) {
    word.require(third == EncodedSource::default(), misfit!("a third source"));
    word.put(ABSOLUTE, first.absolute);
    word.put(ABSOLUTE.nth(1), second.absolute);
    word.put(UPDATE_EXECUTE_MASK, alu.update_execute_mask);
    word.put(UPDATE_PREDICATE, alu.update_predicate);
    word.put(WRITE, alu.write);
    let fog_bit = u8::from(generation == R600);
    word.put(SCALE.above(fog_bit), alu.scale as u8);
    word.put_code(OPCODE_2.above(fog_bit), opcode);
}

#[inline(always)]
fn put_three_source_form(
    word: &mut Word,
    alu: &Alu,
    sources: [EncodedSource; 3],
    opcode: Option<u8>,
) {
    word.require(sources.iter().all(|source| !source.absolute), ABSOLUTE.misfit);
    word.require(alu.scale == OutputScale::None, SCALE.misfit);
    word.require(!alu.update_execute_mask, UPDATE_EXECUTE_MASK.misfit);
    word.require(!alu.update_predicate, UPDATE_PREDICATE.misfit);
    word.put_code(OPCODE_3, opcode);
}

fn with_lds_fields(mut word: Word, op: ShareOp, offset: u8) -> Word {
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

#[inline]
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
