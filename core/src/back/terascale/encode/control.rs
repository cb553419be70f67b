//! The words of control-flow instructions.

use super::{Field, Word, between, built, field};
use crate::chip::terascale::Generation::{self, Cayman, Evergreen, R600, R700};
use crate::chip::terascale::{
    Access, AluClause, AluClauseOp, AluExtension, Cf, CfFlags, Export, FetchClause, FetchClauseOp,
    Flow, FlowOp, KcacheLock, MemoryAccess, MemoryOp, RatAccess, RatOp, Transfer,
};
use crate::error::Result;

const ADDRESS: Field = field!("the address", 0, 24);
const POP_COUNT: Field = field!("the pop count", 32, 3);
const CONSTANT: Field = field!("the control-flow constant", 35, 5);
const CONDITION: Field = field!("the condition", 40, 2);
const COUNT: Field = field!("the count", 42, 6);
const EARLY_COUNT: Field = field!("the count", 42, 3);
const R700_COUNT_TOP: Field = field!("the count", 51, 1);
const EARLY_CALL_COUNT: Field = field!("the count", 45, 6);
const END_OF_PROGRAM: Field = field!("the end-of-program bit", 53, 1);
const VALID_PIXEL: Field = field!("valid-pixel mode", 52, 1);
const EARLY_VALID_PIXEL: Field = VALID_PIXEL.above(2);
const OPCODE: Field = field!("a control-flow instruction that this chip lacks", 54, 8);
const EARLY_OPCODE: Field = OPCODE.at(55, 7);
const WHOLE_QUAD: Field = field!("whole-quad mode", 62, 1);
const BARRIER: Field = field!("the barrier bit", 63, 1);

const ALU_ADDRESS: Field = field!("the address", 0, 22);
const BANK_INDEX: Field = field!("a bank index", 4, 2);
const KCACHE_BANK: Field = field!("a kcache bank", 22, 4);
const KCACHE_MODE: Field = field!("a kcache mode", 30, 2);
const KCACHE_LINE: Field = field!("a kcache line", 34, 8);
const ALU_COUNT: Field = field!("the count", 50, 7);
const ALTERNATE: Field = field!("alternate constants", 57, 1);
const ALU_OPCODE: Field = OPCODE.at(58, 4);

const BASE: Field = field!("the array base", 0, 13);
const RAT: Field = field!("the RAT", 0, 4);
const RAT_OPCODE: Field = field!("a RAT operation that this chip lacks", 4, 6);
const RAT_INDEX: Field = field!("the RAT index", 11, 2);
const KIND: Field = field!("an access that this chip lacks", 13, 2);
const DATA: Field = field!("the data register", 15, 7);
const INDEX: Field = field!("the index register", 23, 7);
const ELEMENT_WORDS: Field = field!("the element size", 30, 2);
const SWIZZLE: Field = field!("the swizzle", 32, 3);
const ARRAY_SIZE: Field = field!("the array size", 32, 12);
const MASK: Field = field!("the component mask", 44, 4);
const BURST: Field = field!("the burst", 48, 4);
const MARK: Field = field!("a mark", 62, 1);

pub fn encode_cf(cf: &Cf, generation: Generation) -> Result<u64> {
    let mut encoder = Encoder { word: Word::default(), generation };
    match cf {
        Cf::Flow(flow) => encoder.flow(flow),
        Cf::Alu(clause) => encoder.alu_clause(clause),
        Cf::AluExtended(extension) if encoder.is_late() => encoder.alu_extension(extension),
        Cf::Fetch(clause) => encoder.fetch_clause(clause),
        Cf::Export(export) => encoder.export(export),
        Cf::Memory(access) => encoder.memory(access),
        Cf::Rat(access) if encoder.is_late() => encoder.rat(access),
        Cf::AluExtended(_) | Cf::Rat(_) => encoder.word.require(false, OPCODE.misfit),
    }
    encoder.word.finish()
}

struct Encoder {
    word: Word,
    generation: Generation,
}

impl Encoder {
    #[inline(always)]
    fn generation(&self) -> Generation {
        built(self.generation)
    }

    #[inline(always)]
    fn is_late(&self) -> bool {
        self.generation() >= Evergreen
    }

    fn opcode_and_flags(&mut self, opcode: Option<u8>, flags: CfFlags) {
        let (late, before_cayman) = (self.is_late(), self.generation() < Cayman);
        let word = &mut self.word;
        word.put_code(if late { OPCODE } else { EARLY_OPCODE }, opcode);
        word.put(if late { VALID_PIXEL } else { EARLY_VALID_PIXEL }, flags.valid_pixel);
        word.put(END_OF_PROGRAM.only_if(before_cayman), flags.end_of_program);
        word.put(WHOLE_QUAD.only_if(before_cayman), flags.whole_quad);
        word.put(BARRIER, flags.barrier);
    }

    fn flow(&mut self, flow: &Flow) {
        self.word.put(ADDRESS, flow.address);
        self.word.put(POP_COUNT, flow.pop_count);
        self.word.put(CONSTANT, flow.constant);
        self.word.put(CONDITION, flow.condition as u8);
        self.word.put(if self.is_late() { COUNT } else { EARLY_CALL_COUNT }, flow.count);
        self.opcode_and_flags(flow_opcode(flow.op, self.generation()), flow.flags);
    }

    fn fetch_clause(&mut self, clause: &FetchClause) {
        self.word.put(ADDRESS, clause.address);
        if self.is_late() {
            self.word.put_count(COUNT, clause.count);
        } else {
            let stored = clause.count.wrapping_sub(1);
            self.word.put(EARLY_COUNT, stored % (1 << EARLY_COUNT.width));
            let top = R700_COUNT_TOP.only_if(self.generation() == R700);
            self.word.put(top, stored >> EARLY_COUNT.width);
        }
        let (first, last, code) = match clause.op {
            FetchClauseOp::Tex => (R600, Cayman, 0x01),
            FetchClauseOp::Vtx => (R600, Evergreen, 0x02),
            FetchClauseOp::VtxTc => (R600, R700, 0x03),
            FetchClauseOp::Gds => (Evergreen, Cayman, 0x03),
            FetchClauseOp::TexAck => (R700, Cayman, 0x1b),
            FetchClauseOp::VtxAck => (R700, Evergreen, 0x1c),
            FetchClauseOp::VtxTcAck => (R700, R700, 0x1d),
        };
        self.opcode_and_flags(between(self.generation(), first, last, code), clause.flags);
    }

    fn locks(&mut self, locks: [KcacheLock; 2]) {
        for (n, lock) in locks.into_iter().enumerate() {
            self.word.put(KCACHE_BANK.nth(n), lock.bank);
            self.word.put(KCACHE_MODE.nth(n), lock.mode as u8);
            self.word.put(KCACHE_LINE.nth(n), lock.line);
        }
    }

    fn alu_clause(&mut self, clause: &AluClause) {
        let (first, last, code) = match clause.op {
            AluClauseOp::Plain => (R600, Cayman, 8),
            AluClauseOp::PushBefore => (R600, Cayman, 9),
            AluClauseOp::PopAfter => (R600, Cayman, 10),
            AluClauseOp::Pop2After => (R600, Cayman, 11),
            AluClauseOp::Continue => (R600, Evergreen, 13),
            AluClauseOp::Break => (R600, Evergreen, 14),
            AluClauseOp::ElseAfter => (R600, Cayman, 15),
            AluClauseOp::ReactivateBefore => (Cayman, Cayman, 13),
            AluClauseOp::ValidPixelMode => (Cayman, Cayman, 14),
        };
        self.locks(clause.kcache);
        self.word.put(ALU_ADDRESS, clause.address);
        self.word.put_count(ALU_COUNT, clause.count);
        self.word.put(ALTERNATE, clause.alternate);
        self.word.put_code(ALU_OPCODE, between(self.generation(), first, last, code));
        self.word.put(WHOLE_QUAD, clause.whole_quad);
        self.word.put(BARRIER, clause.barrier);
    }

    fn alu_extension(&mut self, extension: &AluExtension) {
        const ALU_EXTENDED: u8 = 12;
        self.locks(extension.kcache);
        for (n, index) in extension.bank_index.into_iter().enumerate() {
            self.word.put(BANK_INDEX.nth(n), index as u8);
        }
        self.word.put(ALU_OPCODE, ALU_EXTENDED);
        self.word.put(BARRIER, extension.barrier);
    }

    fn transfer(&mut self, opcode: Option<u8>, transfer: &Transfer) {
        self.word.put_register(DATA, transfer.data);
        self.word.put(INDEX, transfer.index);
        self.word.put_count(ELEMENT_WORDS, transfer.element_words);
        self.word.put_count(BURST.above(u8::from(!self.is_late())), transfer.burst);
        self.word.put(MARK.only_if(self.is_late()), transfer.mark);
        self.word.require(!(self.is_late() && transfer.flags.whole_quad), WHOLE_QUAD.misfit);
        self.opcode_and_flags(opcode, transfer.flags);
    }

    fn export(&mut self, export: &Export) {
        self.word.put(BASE, export.base);
        self.word.put(KIND, export.kind as u8);
        self.word.put_swizzle(SWIZZLE, &export.swizzle);
        let opcode = if self.is_late() { 0x53 } else { 0x27 } + u8::from(export.done);
        self.transfer(Some(opcode), &export.transfer);
    }

    fn buffer(&mut self, access: Access, array_size: u16, mask: u8) {
        let (first, last, code) = match access {
            Access::Write => (R600, Cayman, 0),
            Access::WriteIndexed => (R600, Cayman, 1),
            Access::WriteAck => (R700, Cayman, 2),
            Access::WriteIndexedAck => (R700, Cayman, 3),
            Access::Read => (R600, R600, 2),
            Access::ReadIndexed => (R600, R600, 3),
        };
        self.word.put_code(KIND, between(self.generation(), first, last, code));
        self.word.put(ARRAY_SIZE, array_size);
        self.word.put(MASK, mask);
    }

    fn memory(&mut self, access: &MemoryAccess) {
        self.word.put(BASE, access.base);
        self.buffer(access.access, access.array_size, access.mask);
        self.transfer(memory_opcode(access.op, self.generation()), &access.transfer);
    }

    fn rat(&mut self, access: &RatAccess) {
        self.word.put(RAT, access.rat);
        self.word.put_code(RAT_OPCODE, rat_opcode(access.op, self.generation()));
        self.word.put(RAT_INDEX, access.rat_index as u8);
        self.buffer(access.access, access.array_size, access.mask);
        self.transfer(Some(0x56 + u8::from(access.cacheless)), &access.transfer);
    }
}

fn flow_opcode(op: FlowOp, generation: Generation) -> Option<u8> {
    let (first, last, code) = match op {
        FlowOp::Nop => (R600, Cayman, 0x00),
        FlowOp::LoopStart => (R600, Cayman, 0x04),
        FlowOp::LoopEnd => (R600, Cayman, 0x05),
        FlowOp::LoopStartDx10 => (R600, Cayman, 0x06),
        FlowOp::LoopStartNoAl => (R600, Cayman, 0x07),
        FlowOp::LoopContinue => (R600, Cayman, 0x08),
        FlowOp::LoopBreak => (R600, Cayman, 0x09),
        FlowOp::Jump => (R600, Cayman, 0x0a),
        FlowOp::Push => (R600, Cayman, 0x0b),
        FlowOp::PushElse => (R600, R700, 0x0c),
        FlowOp::Else => (R600, Cayman, 0x0d),
        FlowOp::Pop => (R600, Cayman, 0x0e),
        FlowOp::PopJump => (R600, R700, 0x0f),
        FlowOp::PopPush => (R600, R700, 0x10),
        FlowOp::PopPushElse => (R600, R700, 0x11),
        FlowOp::Call => (R600, Cayman, 0x12),
        FlowOp::CallFs => (R600, Cayman, 0x13),
        FlowOp::Return => (R600, Cayman, 0x14),
        FlowOp::EmitVertex => (R600, Cayman, 0x15),
        FlowOp::EmitCutVertex => (R600, Cayman, 0x16),
        FlowOp::CutVertex => (R600, Cayman, 0x17),
        FlowOp::Kill => (R600, Cayman, 0x18),
        FlowOp::WaitAck => (R700, Cayman, 0x1a),
        FlowOp::Jumptable => (Evergreen, Cayman, 0x1d),
        FlowOp::GlobalWaveSync => (Evergreen, Cayman, 0x1e),
        FlowOp::Halt => (Evergreen, Cayman, 0x1f),
        FlowOp::End => (Cayman, Cayman, 0x20),
        FlowOp::LdsDealloc => (Cayman, Cayman, 0x21),
        FlowOp::PushWqm => (Cayman, Cayman, 0x22),
        FlowOp::PopWqm => (Cayman, Cayman, 0x23),
        FlowOp::ElseWqm => (Cayman, Cayman, 0x24),
        FlowOp::JumpAny => (Cayman, Cayman, 0x25),
        FlowOp::Reactivate => (Cayman, Cayman, 0x26),
        FlowOp::ReactivateWqm => (Cayman, Cayman, 0x27),
    };
    between(generation, first, last, code)
}

fn memory_opcode(op: MemoryOp, generation: Generation) -> Option<u8> {
    use MemoryOp::{Ring1, Ring2, Ring3, Stream0, Stream0Buf0, Stream1, Stream2, Stream3};
    let late = generation >= Evergreen;
    let after = |first: MemoryOp| op as u8 - first as u8;
    let (first, last, code) = match op {
        MemoryOp::Scratch => (R600, Cayman, if late { 0x50 } else { 0x24 }),
        MemoryOp::Reduction => (R600, R700, 0x25),
        MemoryOp::Export => (R700, Cayman, if late { 0x55 } else { 0x3a }),
        MemoryOp::Ring => (R600, Cayman, if late { 0x52 } else { 0x26 }),
        Ring1 | Ring2 | Ring3 => (Evergreen, Cayman, 0x58 + after(Ring1)),
        Stream0 | Stream1 | Stream2 | Stream3 => (R600, R700, 0x20 + after(Stream0)),
        _ => (Evergreen, Cayman, 0x40 + after(Stream0Buf0)),
    };
    between(generation, first, last, code)
}

/// The operations are numbered in four runs.
fn rat_opcode(op: RatOp, generation: Generation) -> Option<u8> {
    let from = |first: RatOp, code: u8| code + (op as u8 - first as u8);
    match op {
        RatOp::StoreDword | RatOp::StoreShort | RatOp::StoreByte => {
            (generation == Cayman).then(|| from(RatOp::StoreDword, 20))
        }
        RatOp::NopRtn => Some(32),
        _ if op >= RatOp::XchgRtn => Some(from(RatOp::XchgRtn, 34)),
        _ => Some(op as u8),
    }
}
