//! Exports and memory writes.

use super::Checker;
use crate::chip::terascale::{
    Access, Cf, Export, ExportKind, FetchClauseOp, Flow, FlowOp, Generation, MemoryOp, Register,
    Select, Transfer,
};

#[derive(Clone, Copy)]
struct Write {
    address: u32,
    acknowledged: bool,
}

#[derive(Default)]
pub struct Transfers {
    /// The last export of each kind, and whether it was `EXPORT_DONE`.
    exports: [Option<(u32, bool)>; 3],
    /// The last scratch write, until a wait covers it.
    scratch_write: Option<Write>,
    /// A bit for each colour target that is exported.
    colours: u8,
    first_rat: Option<u32>,
    pub first_factor: Option<u32>,
    writes_ring: bool,
    last_emit: Option<u32>,
    /// Whether an emit or a cut lies outside all regions, where every thread runs it.
    always_emits: bool,
}

impl Transfers {
    pub fn visit(&mut self, checker: &mut Checker<'_>, cf: &Cf, is_nested: bool) {
        let waits = match cf {
            Cf::Flow(flow) => flow.op == FlowOp::WaitAck && flow.address == 0,
            Cf::Fetch(clause) => clause.op >= FetchClauseOp::TexAck,
            _ => false,
        };
        self.scratch_write.take_if(|write| waits && write.acknowledged);
        match cf {
            Cf::Export(export) => self.export(checker, export),
            Cf::Flow(Flow {
                op: FlowOp::EmitVertex | FlowOp::EmitCutVertex | FlowOp::CutVertex,
                ..
            }) => {
                self.last_emit = Some(checker.address);
                self.always_emits |= !is_nested;
            }
            Cf::Memory(memory) => {
                self.writes_ring |= (MemoryOp::Ring..=MemoryOp::Ring3).contains(&memory.op);
                registers(checker, &memory.transfer, memory.access);
                if memory.op == MemoryOp::Scratch && checker.chip.generation != Generation::R600 {
                    let acknowledged =
                        matches!(memory.access, Access::WriteAck | Access::WriteIndexedAck);
                    self.scratch_write = Some(Write { address: checker.address, acknowledged });
                }
            }
            Cf::Rat(rat) => {
                self.first_rat.get_or_insert(checker.address);
                registers(checker, &rat.transfer, rat.access);
                checker.require(rat.rat < 12, "export-range", "there are twelve RATs");
            }
            _ => {}
        }
    }

    pub fn read_scratch(&mut self, checker: &mut Checker<'_>) {
        if let Some(write) = self.scratch_write.take() {
            let message = "scratch is read before an acknowledged write and WAIT_ACK";
            checker.conflict(Some(write.address), "memory-order", message);
        }
    }

    fn export(&mut self, checker: &mut Checker<'_>, export: &Export) {
        if export.swizzle.iter().copied().any(|select| Select::channel(select).is_some()) {
            checker.require_declared(export.transfer.data, export.transfer.burst);
        }
        let (first, end) = (export.base, export.base + u16::from(export.transfer.burst));
        let exists = match export.kind {
            ExportKind::Pixel => end <= 8 || (first, end) == (61, 62),
            ExportKind::Position => first >= 60 && end <= 64,
            ExportKind::Parameter => end <= 32,
        };
        checker.require(exists, "export-range", "there is no such export");
        if export.kind == ExportKind::Pixel {
            self.colours = (first..end.min(8)).fold(self.colours, |all, target| all | 1 << target);
        }
        let previous = self.exports[export.kind as usize].replace((checker.address, export.done));
        if let Some((done, true)) = previous {
            checker.conflict(
                Some(done),
                "export-done",
                "an export follows EXPORT_DONE of its kind",
            );
        }
    }

    pub fn finish(&self, checker: &mut Checker<'_>) {
        let [pixel, position, parameter] = self.exports.map(|last| last.is_some());
        let generation = checker.chip.generation;
        let is_whole = position == parameter && !(pixel && position);
        checker.require(
            is_whole,
            "export-kinds",
            "export pixels, or both a position and a parameter",
        );
        for (address, done) in self.exports.into_iter().flatten() {
            checker.address = address;
            checker.require(done, "export-done", "the last export of a kind is not EXPORT_DONE");
        }
        let mut at = |address: Option<u32>, is_broken: bool, rule, message| {
            checker.address = address.unwrap_or(checker.address);
            checker.require(address.is_none() || !is_broken, rule, message);
        };
        // The three facts are from Mesa's `sfn_shader_fs.cpp`, `sfn_shader_gs.cpp` and `r600_pipe.c`.
        at(
            self.exports[ExportKind::Pixel as usize].map(|(address, _)| address),
            generation < Generation::Evergreen && self.colours & self.colours.wrapping_add(1) != 0,
            "colour-gap",
            "a target below the highest gets no export, which can hang this chip",
        );
        at(
            self.last_emit,
            generation == Generation::R600 && !self.always_emits,
            "geometry-output",
            "a thread may end with no emit or cut, which can hang this chip",
        );
        at(
            self.first_rat,
            position || self.writes_ring || self.last_emit.is_some(),
            "rat-stage",
            "only fragment and compute programs have RATs",
        );
        at(
            self.first_factor,
            pixel || position || self.writes_ring || self.last_emit.is_some(),
            "factor-stage",
            "only a tessellation control program, which exports nothing, writes factors",
        );
    }
}

fn registers(checker: &mut Checker<'_>, transfer: &Transfer, access: Access) {
    checker.require_declared(transfer.data, transfer.burst);
    if access.is_indexed() {
        checker.require_declared(Register::new(transfer.index), 1);
    }
}
