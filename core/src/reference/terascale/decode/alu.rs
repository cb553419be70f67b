//! ALU words.

use super::super::operations::by_opcode;
use super::{Bits, Field, field};
use crate::chip::terascale::{
    Alu, BankSwizzle, Generation, IndexMode, Inline, Operand, Operation, OutputScale,
    PredicateSelect, Source,
};

/// Each is followed by a relative bit, a channel and a negation bit.
const SELECTORS: [Field; 3] = [field(0, 0, 9), field(0, 13, 9), field(1, 0, 9)];
const NEGATE: [Field; 3] = [field(0, 12, 1), field(0, 25, 1), field(1, 12, 1)];
const INDEX_MODE: Field = field(0, 26, 3);
const PRED_SEL: Field = field(0, 29, 2);
const LAST: Field = field(0, 31, 1);

/// Zero in the two-source form.
const ENCODING: Field = field(1, 15, 3);
const BANK_SWIZZLE: Field = field(1, 18, 3);
const DST_GPR: Field = field(1, 21, 7);
const DST_CHAN: Field = field(1, 29, 2);
const CLAMP: Field = field(1, 31, 1);

const ABSOLUTE: Field = field(1, 0, 1);
const UPDATE_EXECUTE_MASK: Field = field(1, 2, 1);
const UPDATE_PRED: Field = field(1, 3, 1);
const WRITE_MASK: Field = field(1, 4, 1);
/// The output modifier and the opcode.
const OP2_R600: (Field, Field) = (field(1, 6, 2), field(1, 8, 10));
const OP2_LATER: (Field, Field) = (field(1, 5, 2), field(1, 7, 11));

const OP3_INST: Field = field(1, 13, 5);
const LDS_IDX_OP: u32 = 0x11;
const LDS_OP: Field = field(1, 21, 6);
/// Bits 0 to 5 of the offset, strewn over the fields that an LDS operation does not need.
const LDS_OFFSET: [Field; 6] =
    [field(1, 27, 1), NEGATE[2], field(1, 28, 1), CLAMP, NEGATE[0], NEGATE[1]];

pub fn decode_alu(generation: Generation, word: u64) -> Option<Alu> {
    let mut bits = Bits(word.into());
    let mut alu = Alu {
        channel: bits.channel(DST_CHAN),
        bank_swizzle: bits.choice(BANK_SWIZZLE, BankSwizzle::ALL)?,
        index_mode: bits.choice(INDEX_MODE, IndexMode::ALL).filter(|&it| has(generation, it))?,
        predicate: match bits.take(PRED_SEL) {
            0 => PredicateSelect::Off,
            2 => PredicateSelect::Zero,
            3 => PredicateSelect::One,
            _ => return None,
        },
        last: bits.flag(LAST),
        ..Alu::default()
    };
    let three_sources = bits.peek(ENCODING) != 0;
    if three_sources {
        three_source_form(generation, &mut bits, &mut alu)?;
    } else {
        two_source_form(generation, &mut bits, &mut alu)?;
    }
    for index in 0..2 + usize::from(three_sources) {
        let selector = SELECTORS[index];
        alu.sources[index] = Source {
            operand: operand(generation, bits.take(selector))?,
            relative: bits.flag(selector.then(1)),
            channel: bits.channel(selector.then(1).then(2)),
            negate: bits.flag(NEGATE[index]),
            absolute: bits.flag_if(!three_sources, ABSOLUTE.nth(index)),
        };
    }
    alu.destination = bits.register(DST_GPR);
    alu.clamp = bits.flag(CLAMP);
    bits.finish(alu)
}

fn has(generation: Generation, mode: IndexMode) -> bool {
    match mode {
        IndexMode::ArX | IndexMode::Loop => true,
        IndexMode::ArY | IndexMode::ArZ | IndexMode::ArW => generation < Generation::Evergreen,
        IndexMode::Global | IndexMode::GlobalArX => generation > Generation::R600,
    }
}

fn two_source_form(generation: Generation, bits: &mut Bits, alu: &mut Alu) -> Option<()> {
    let (scale, opcode) = if generation == Generation::R600 { OP2_R600 } else { OP2_LATER };
    alu.op = by_opcode(generation, false, bits.take(opcode))?.into();
    alu.scale = bits.choice(scale, OutputScale::ALL)?;
    alu.write = bits.flag(WRITE_MASK);
    alu.update_execute_mask = bits.flag(UPDATE_EXECUTE_MASK);
    alu.update_predicate = bits.flag(UPDATE_PRED);
    Some(())
}

fn three_source_form(generation: Generation, bits: &mut Bits, alu: &mut Alu) -> Option<()> {
    let opcode = bits.take(OP3_INST);
    if opcode == LDS_IDX_OP && generation >= Generation::Evergreen {
        let offset = LDS_OFFSET.iter().rev().fold(0, |offset, &bit| offset << 1 | bits.byte(bit));
        alu.op = Operation::Lds { op: bits.share_op(LDS_OP)?, offset };
    } else {
        alu.op = by_opcode(generation, true, opcode)?.into();
        alu.write = true;
    }
    Some(())
}

fn operand(generation: Generation, selector: u32) -> Option<Operand> {
    let late = generation >= Generation::Evergreen;
    let index = (selector % 32) as u8;
    Some(match selector {
        0..128 => Operand::Gpr(selector as u8),
        128..192 => Operand::Kcache { set: (selector / 32 - 4) as u8, index },
        253 => Operand::Literal,
        254 => Operand::PreviousVector,
        255 if generation == Generation::Cayman => return None,
        255 => Operand::PreviousScalar,
        192..253 => Operand::Inline(inline(generation, selector)?),
        _ if !late => Operand::Constant(selector as u8),
        256..320 => Operand::Kcache { set: (selector / 32 - 6) as u8, index },
        448..480 => Operand::Parameter(index),
        _ => return None,
    })
}

fn inline(generation: Generation, selector: u32) -> Option<Inline> {
    Some(match selector {
        248 => Inline::Zero,
        249 => Inline::One,
        250 => Inline::OneInt,
        251 => Inline::MinusOneInt,
        252 => Inline::Half,
        _ if generation == Generation::R600 => return None,
        244 => Inline::OneDoubleLow,
        245 => Inline::OneDoubleHigh,
        246 => Inline::HalfDoubleLow,
        247 => Inline::HalfDoubleHigh,
        _ if generation == Generation::R700 => return None,
        219 => Inline::QueueA,
        220 => Inline::QueueB,
        221 => Inline::QueueAPop,
        222 => Inline::QueueBPop,
        227 => Inline::TimeHigh,
        228 => Inline::TimeLow,
        229 => Inline::MaskHigh,
        230 => Inline::MaskLow,
        231 => Inline::WaveId,
        232 => Inline::SimdId,
        233 => Inline::EngineId,
        234 => Inline::GroupId,
        235 => Inline::WaveInGroup,
        236 => Inline::WavesInGroup,
        238 => Inline::LoopIndex,
        _ => return None,
    })
}
