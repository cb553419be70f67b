//! The legal forms that the Wii U's emulator misreads, from Cemu's `LegacyShaderDecompiler`.
//!
//! A form that has no other spelling, or that is wrong only for some values, is a note.

mod alu;
mod copy;
mod fetch;
mod kills;

use super::super::code::Code;
use crate::chip::terascale::{
    AluClauseOp, Cf, Channel, Export, ExportKind, FlowOp, MemoryAccess, MemoryOp, Register, Select,
};
use crate::reference::{Finding, Limits};

const TARGETS: u16 = 8;
const DEPTH_EXPORT: u16 = 61;
const POINT_SIZE_EXPORT: u16 = 61;
/// The channels of R0 with the vertex index and the instance.
const INDICES: u8 = 0b1001;

struct Cemu<'a> {
    code: Code<'a>,
    address: u32,
    /// How many colour targets are enabled, if that is known.
    targets: Option<u16>,
    /// The channels of R0 that still hold an index.
    indices: u8,
    first_index_read: Option<u32>,
    first_size_query: Option<u32>,
    has_integers: bool,
    exports_position: bool,
    kills: kills::Kills,
    report: &'a mut dyn FnMut(Finding),
}

/// What cannot be decoded is left to the other rules.
pub fn check<'a>(code: Code<'a>, limits: Limits, report: &'a mut dyn FnMut(Finding)) {
    let has_integers = |address| matches!(code.cf(address), Ok(Cf::Alu(clause)) if alu::has_integers(code, &clause));
    let mut cemu = Cemu {
        code,
        address: 0,
        targets: limits
            .color_mask
            .map(|mask| (0..TARGETS).map(|n| u16::from(mask >> (4 * n) & 0xf != 0)).sum()),
        indices: INDICES,
        first_index_read: None,
        first_size_query: None,
        has_integers: (0..code.control_end()).any(has_integers),
        exports_position: false,
        kills: kills::Kills::default(),
        report,
    };
    let message = "Cemu takes an input with the point sprite bit for an ordinary varying";
    cemu.refuse(limits.has_sprite_input, "cemu-header", message);
    let is_copy = copy::is_copy_shader(code);
    for address in 0..code.control_end() {
        cemu.address = address;
        match code.cf(address) {
            Ok(cf) if is_copy => cemu.copy_control(&cf),
            Ok(cf) => cemu.control(&cf),
            Err(_) => {}
        }
    }
    let control = || (0..code.control_end()).filter_map(|address| code.cf(address).ok());
    let is_vertex = control().any(|cf| matches!(cf, Cf::Flow(it) if it.op == FlowOp::CallFs));
    let is_silent = !control().any(|cf| matches!(cf, Cf::Export(_) | Cf::Memory(_)));
    cemu.refuse(is_vertex && is_silent, "cemu-ring", "Cemu needs a write to the ring");
    cemu.report_kills();
    let has_indices = is_vertex || cemu.exports_position;
    let needs = [cemu.first_index_read.filter(|_| has_indices), cemu.first_size_query];
    if let Some(address) = needs.into_iter().flatten().min() {
        cemu.address = address;
        let message = "with no integer instruction, Cemu keeps this integer as a float";
        cemu.refuse(!cemu.has_integers, "cemu-integers", message);
    }
}

impl Cemu<'_> {
    fn say(&mut self, rule: &'static str, message: &'static str, is_note: bool) {
        let address = self.address.saturating_mul(8);
        (self.report)(Finding { address, rule, message, cause: None, is_note });
    }

    fn refuse(&mut self, applies: bool, rule: &'static str, message: &'static str) {
        if applies {
            self.say(rule, message, false);
        }
    }

    fn note(&mut self, applies: bool, rule: &'static str, message: &'static str) {
        if applies {
            self.say(rule, message, true);
        }
    }

    fn refuse_lacking(&mut self, lacks: bool) {
        self.refuse(lacks, "cemu-instruction", "Cemu does not translate this instruction");
    }

    fn read(&mut self, register: Register, channel: Channel) {
        if register.number == 0 && self.indices >> channel as u8 & 1 != 0 {
            self.first_index_read.get_or_insert(self.address);
        }
    }

    fn read_selected(&mut self, register: Register, selects: [Select; 4]) {
        selects.into_iter().filter_map(Select::channel).for_each(|it| self.read(register, it));
    }

    fn write(&mut self, register: Register, channel: Channel) {
        self.indices &= !(u8::from(register.number == 0) << channel as u8);
    }

    fn control(&mut self, cf: &Cf) {
        match cf {
            Cf::Alu(clause) => {
                self.refuse_lacking(clause.op == AluClauseOp::Continue);
                self.alu_clause(clause);
            }
            Cf::Fetch(clause) => self.fetch_clause(clause),
            Cf::Flow(flow) => {
                self.kills.flow(flow.op);
                self.refuse_lacking(matches!(flow.op, FlowOp::Push | FlowOp::LoopContinue));
                let cuts = matches!(flow.op, FlowOp::CutVertex | FlowOp::EmitCutVertex);
                self.note(cuts, "cemu-geometry", "Cemu cannot translate a program with a cut");
            }
            Cf::Export(export) => self.export(export),
            Cf::Memory(memory) => self.memory(memory),
            _ => {}
        }
    }

    fn export(&mut self, export: &Export) {
        let [x, y, z, w] = export.swizzle.map(|select| select != Select::Masked);
        self.read_selected(export.transfer.data, export.swizzle);
        self.exports_position |= export.kind == ExportKind::Position;
        let bursts = export.kind != ExportKind::Pixel && export.transfer.burst > 1;
        self.refuse(bursts, "cemu-burst", "Cemu exports only the first register of this burst");
        match (export.kind, export.base) {
            (ExportKind::Pixel, first @ ..TARGETS) => self.refuse(
                self.targets
                    .is_some_and(|enabled| first + u16::from(export.transfer.burst) > enabled),
                "cemu-header",
                "Cemu sends colour export n to the n-th enabled target, and there is none",
            ),
            (ExportKind::Pixel, DEPTH_EXPORT) => {
                self.refuse(!x, "cemu-depth", "Cemu writes 0 for a masked depth");
                self.note(y || z, "cemu-export", "Cemu ignores the stencil and the sample mask");
            }
            (ExportKind::Position, base @ POINT_SIZE_EXPORT..) => {
                let message = "Cemu takes only a point size after the position, and no distances";
                self.note(base > POINT_SIZE_EXPORT || y || z || w, "cemu-export", message);
            }
            _ => {}
        }
    }

    fn memory(&mut self, memory: &MemoryAccess) {
        use MemoryOp::{Scratch, Stream0, Stream1, Stream2, Stream3};
        /// Cemu shifts a word's 1 by each number up to the size, and keeps what meets the mask.
        const WORD_BITS: u16 = 32;
        for &channel in Channel::ALL.iter().filter(|&&it| memory.mask >> it as u8 & 1 != 0) {
            self.read(memory.transfer.data, channel);
        }
        self.refuse_lacking(matches!(memory.op, Scratch | Stream2 | Stream3));
        if matches!(memory.op, Stream0 | Stream1) {
            let size = memory.array_size;
            let miscounts = size >= WORD_BITS || u64::from(memory.mask) >> (size + 1) != 0;
            let message = "Cemu takes ARRAY_SIZE for the last component, and has no bursts here";
            self.refuse(miscounts || memory.transfer.burst > 1, "cemu-stream", message);
        }
    }
}
