//! Control-flow words.

use super::{Bits, Field, field};
use crate::chip::terascale::Generation::{self, Cayman, Evergreen, R600, R700};
use crate::chip::terascale::{
    Access, AluClause, AluClauseOp, AluExtension, Cf, CfFlags, Condition, Export, ExportKind,
    FetchClause, FetchClauseOp, Flow, FlowOp, KcacheLock, KcacheMode, MemoryAccess, MemoryOp,
    RatAccess, RatOp, ResourceIndex, Transfer,
};

/// The fields that Evergreen moved.
struct Layout {
    opcode: Field,
    fetch_count: Field,
    /// The call count, which Evergreen merged with the other.
    flow_count: Field,
    valid_pixel: Field,
    burst: Field,
}

const EARLY: Layout = Layout {
    opcode: field(1, 23, 7),
    fetch_count: field(1, 10, 3),
    flow_count: field(1, 13, 6),
    valid_pixel: field(1, 22, 1),
    burst: field(1, 17, 4),
};
const LATE: Layout = Layout {
    opcode: field(1, 22, 8),
    fetch_count: field(1, 10, 6),
    flow_count: field(1, 10, 6),
    valid_pixel: field(1, 20, 1),
    burst: field(1, 16, 4),
};

/// Before Evergreen it has 32 bits, but no program is long enough to use them.
const ADDRESS: Field = field(0, 0, 24);
const POP_COUNT: Field = field(1, 0, 3);
const CF_CONST: Field = field(1, 3, 5);
const COND: Field = field(1, 8, 2);
const R700_COUNT_3: Field = field(1, 19, 1);
const END_OF_PROGRAM: Field = field(1, 21, 1);
const WHOLE_QUAD_OR_MARK: Field = field(1, 30, 1);
const BARRIER: Field = field(1, 31, 1);

const IS_ALU: Field = field(1, 29, 1);
const ALU_INST: Field = field(1, 26, 4);
const ALU_ADDRESS: Field = field(0, 0, 22);
const ALU_COUNT: Field = field(1, 18, 7);
const ALU_ALTERNATE: Field = field(1, 25, 1);
const KCACHE_BANK: Field = field(0, 22, 4);
const KCACHE_MODE: Field = field(0, 30, 2);
const KCACHE_LINE: Field = field(1, 2, 8);
const KCACHE_BANK_INDEX: Field = field(0, 4, 2);

const ARRAY_BASE: Field = field(0, 0, 13);
const TYPE: Field = field(0, 13, 2);
const RW_GPR: Field = field(0, 15, 7);
const INDEX_GPR: Field = field(0, 23, 7);
const ELEM_SIZE: Field = field(0, 30, 2);
const SWIZZLE: Field = field(1, 0, 3);
const ARRAY_SIZE: Field = field(1, 0, 12);
const COMP_MASK: Field = field(1, 12, 4);
const RAT_ID: Field = field(0, 0, 4);
const RAT_INST: Field = field(0, 4, 6);
const RAT_INDEX_MODE: Field = field(0, 11, 2);

#[derive(Clone, Copy)]
enum Form {
    Flow(FlowOp),
    Fetch(FetchClauseOp),
    Export { done: bool },
    Memory(MemoryOp),
    Rat { cacheless: bool },
}

fn form(generation: Generation, opcode: u32) -> Option<Form> {
    let stream = |first: MemoryOp, n: u32| Form::Memory(MemoryOp::ALL[first as usize + n as usize]);
    Some(match (opcode, generation) {
        (0x01, _) => Form::Fetch(FetchClauseOp::Tex),
        (0x02, R600 | R700 | Evergreen) => Form::Fetch(FetchClauseOp::Vtx),
        (0x03, R600 | R700) => Form::Fetch(FetchClauseOp::VtxTc),
        (0x03, _) => Form::Fetch(FetchClauseOp::Gds),
        (0x1b, R700 | Evergreen | Cayman) => Form::Fetch(FetchClauseOp::TexAck),
        (0x1c, R700 | Evergreen) => Form::Fetch(FetchClauseOp::VtxAck),
        (0x1d, R700) => Form::Fetch(FetchClauseOp::VtxTcAck),
        (0x20..=0x23, R600 | R700) => stream(MemoryOp::Stream0, opcode - 0x20),
        (0x24, R600 | R700) | (0x50, Evergreen | Cayman) => Form::Memory(MemoryOp::Scratch),
        (0x25, R600 | R700) => Form::Memory(MemoryOp::Reduction),
        (0x26, R600 | R700) | (0x52, Evergreen | Cayman) => Form::Memory(MemoryOp::Ring),
        (0x27, R600 | R700) | (0x53, Evergreen | Cayman) => Form::Export { done: false },
        (0x28, R600 | R700) | (0x54, Evergreen | Cayman) => Form::Export { done: true },
        (0x3a, R700) | (0x55, Evergreen | Cayman) => Form::Memory(MemoryOp::Export),
        (0x40..=0x4f, Evergreen | Cayman) => stream(MemoryOp::Stream0Buf0, opcode - 0x40),
        (0x56 | 0x57, Evergreen | Cayman) => Form::Rat { cacheless: opcode == 0x57 },
        (0x58..=0x5a, Evergreen | Cayman) => stream(MemoryOp::Ring1, opcode - 0x58),
        _ => Form::Flow(flow_op(generation, opcode)?),
    })
}

fn flow_op(generation: Generation, opcode: u32) -> Option<FlowOp> {
    Some(match (opcode, generation) {
        (0x00, _) => FlowOp::Nop,
        (0x04, _) => FlowOp::LoopStart,
        (0x05, _) => FlowOp::LoopEnd,
        (0x06, _) => FlowOp::LoopStartDx10,
        (0x07, _) => FlowOp::LoopStartNoAl,
        (0x08, _) => FlowOp::LoopContinue,
        (0x09, _) => FlowOp::LoopBreak,
        (0x0a, _) => FlowOp::Jump,
        (0x0b, _) => FlowOp::Push,
        (0x0c, R600 | R700) => FlowOp::PushElse,
        (0x0d, _) => FlowOp::Else,
        (0x0e, _) => FlowOp::Pop,
        (0x0f, R600 | R700) => FlowOp::PopJump,
        (0x10, R600 | R700) => FlowOp::PopPush,
        (0x11, R600 | R700) => FlowOp::PopPushElse,
        (0x12, _) => FlowOp::Call,
        (0x13, _) => FlowOp::CallFs,
        (0x14, _) => FlowOp::Return,
        (0x15, _) => FlowOp::EmitVertex,
        (0x16, _) => FlowOp::EmitCutVertex,
        (0x17, _) => FlowOp::CutVertex,
        (0x18, _) => FlowOp::Kill,
        (0x1a, R700 | Evergreen | Cayman) => FlowOp::WaitAck,
        (0x1d, Evergreen | Cayman) => FlowOp::Jumptable,
        (0x1e, Evergreen | Cayman) => FlowOp::GlobalWaveSync,
        (0x1f, Evergreen | Cayman) => FlowOp::Halt,
        (0x20, Cayman) => FlowOp::End,
        (0x21, Cayman) => FlowOp::LdsDealloc,
        (0x22, Cayman) => FlowOp::PushWqm,
        (0x23, Cayman) => FlowOp::PopWqm,
        (0x24, Cayman) => FlowOp::ElseWqm,
        (0x25, Cayman) => FlowOp::JumpAny,
        (0x26, Cayman) => FlowOp::Reactivate,
        (0x27, Cayman) => FlowOp::ReactivateWqm,
        _ => return None,
    })
}

/// Those that return the old value are 32 further on, where the stores become exchanges.
fn rat_op(generation: Generation, opcode: u32) -> Option<RatOp> {
    let from = |first: RatOp, n: u32| RatOp::ALL[first as usize + n as usize];
    Some(match opcode {
        0..=19 => from(RatOp::Nop, opcode),
        20..=22 if generation == Cayman => from(RatOp::StoreDword, opcode - 20),
        32 => RatOp::NopRtn,
        34..=51 => from(RatOp::XchgRtn, opcode - 34),
        _ => return None,
    })
}

pub fn decode_cf(generation: Generation, word: u64) -> Option<Cf> {
    let layout = if generation >= Evergreen { &LATE } else { &EARLY };
    let mut word = Word { bits: Bits(word.into()), generation, layout };
    let cf = if word.bits.peek(IS_ALU) != 0 {
        word.alu_clause()?
    } else {
        match form(generation, word.bits.take(layout.opcode))? {
            Form::Flow(op) => Cf::Flow(word.flow(op)?),
            Form::Fetch(op) => Cf::Fetch(word.fetch_clause(op)),
            Form::Export { done } => Cf::Export(word.export(done)?),
            Form::Memory(op) => Cf::Memory(word.memory(op)?),
            Form::Rat { cacheless } => Cf::Rat(word.rat(cacheless)?),
        }
    };
    word.bits.finish(cf)
}

struct Word {
    bits: Bits,
    generation: Generation,
    layout: &'static Layout,
}

impl Word {
    fn flags(&mut self) -> CfFlags {
        CfFlags {
            barrier: self.bits.flag(BARRIER),
            whole_quad: self.bits.flag_if(self.generation != Cayman, WHOLE_QUAD_OR_MARK),
            valid_pixel: self.bits.flag(self.layout.valid_pixel),
            end_of_program: self.bits.flag_if(self.generation != Cayman, END_OF_PROGRAM),
        }
    }

    fn flow(&mut self, op: FlowOp) -> Option<Flow> {
        Some(Flow {
            op,
            address: self.bits.take(ADDRESS),
            pop_count: self.bits.byte(POP_COUNT),
            constant: self.bits.byte(CF_CONST),
            condition: self.bits.choice(COND, Condition::ALL)?,
            count: self.bits.byte(self.layout.flow_count),
            flags: self.flags(),
        })
    }

    fn fetch_clause(&mut self, op: FetchClauseOp) -> FetchClause {
        let top_bit = self.bits.take_if(self.generation == R700, R700_COUNT_3) as u8;
        FetchClause {
            op,
            address: self.bits.take(ADDRESS),
            count: (top_bit << 3 | self.bits.byte(self.layout.fetch_count)) + 1,
            flags: self.flags(),
        }
    }

    fn lock(&mut self, set: usize) -> Option<KcacheLock> {
        Some(KcacheLock {
            mode: self.bits.choice(KCACHE_MODE.nth(set), KcacheMode::ALL)?,
            bank: self.bits.byte(KCACHE_BANK.nth(set)),
            line: self.bits.byte(KCACHE_LINE.nth(set)),
        })
    }

    fn alu_clause(&mut self) -> Option<Cf> {
        let kcache = [self.lock(0)?, self.lock(1)?];
        let barrier = self.bits.flag(BARRIER);
        let op = match (self.bits.take(ALU_INST), self.generation) {
            (8, _) => AluClauseOp::Plain,
            (9, _) => AluClauseOp::PushBefore,
            (10, _) => AluClauseOp::PopAfter,
            (11, _) => AluClauseOp::Pop2After,
            (12, Evergreen | Cayman) => {
                let mut bank_index = [ResourceIndex::None; 4];
                for (set, index) in bank_index.iter_mut().enumerate() {
                    *index = self.bits.resource_index(true, KCACHE_BANK_INDEX.nth(set))?;
                }
                return Some(Cf::AluExtended(AluExtension { kcache, bank_index, barrier }));
            }
            (13, Cayman) => AluClauseOp::ReactivateBefore,
            (13, _) => AluClauseOp::Continue,
            (14, Cayman) => AluClauseOp::ValidPixelMode,
            (14, _) => AluClauseOp::Break,
            (15, _) => AluClauseOp::ElseAfter,
            _ => return None,
        };
        Some(Cf::Alu(AluClause {
            op,
            address: self.bits.take(ALU_ADDRESS),
            count: self.bits.byte(ALU_COUNT) + 1,
            kcache,
            alternate: self.bits.flag(ALU_ALTERNATE),
            whole_quad: self.bits.flag(WHOLE_QUAD_OR_MARK),
            barrier,
        }))
    }

    fn transfer(&mut self) -> Transfer {
        Transfer {
            data: self.bits.register(RW_GPR),
            index: self.bits.byte(INDEX_GPR),
            element_words: self.bits.byte(ELEM_SIZE) + 1,
            burst: self.bits.byte(self.layout.burst) + 1,
            mark: self.bits.flag_if(self.generation >= Evergreen, WHOLE_QUAD_OR_MARK),
            flags: self.flags(),
        }
    }

    fn access(&mut self) -> Option<Access> {
        use Access::*;
        let upper =
            if self.generation == R600 { [Read, ReadIndexed] } else { [WriteAck, WriteIndexedAck] };
        self.bits.choice(TYPE, &[Write, WriteIndexed, upper[0], upper[1]])
    }

    fn export(&mut self, done: bool) -> Option<Export> {
        Some(Export {
            done,
            kind: self.bits.choice(TYPE, ExportKind::ALL)?,
            base: self.bits.take(ARRAY_BASE) as u16,
            swizzle: self.bits.swizzle(SWIZZLE)?,
            transfer: self.transfer(),
        })
    }

    fn memory(&mut self, op: MemoryOp) -> Option<MemoryAccess> {
        Some(MemoryAccess {
            op,
            access: self.access()?,
            base: self.bits.take(ARRAY_BASE) as u16,
            array_size: self.bits.take(ARRAY_SIZE) as u16,
            mask: self.bits.byte(COMP_MASK),
            transfer: self.transfer(),
        })
    }

    fn rat(&mut self, cacheless: bool) -> Option<RatAccess> {
        Some(RatAccess {
            op: rat_op(self.generation, self.bits.take(RAT_INST))?,
            cacheless,
            access: self.access()?,
            rat: self.bits.byte(RAT_ID),
            rat_index: self.bits.resource_index(true, RAT_INDEX_MODE)?,
            array_size: self.bits.take(ARRAY_SIZE) as u16,
            mask: self.bits.byte(COMP_MASK),
            transfer: self.transfer(),
        })
    }
}
