//! Exports and memory writes.

use super::Checker;
use crate::chip::terascale::{
    Access, Cf, Export, ExportKind, FetchClauseOp, FlowOp, Generation, MemoryOp, Register, Select,
    Transfer,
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
}

impl Transfers {
    pub fn visit(&mut self, checker: &mut Checker<'_>, cf: &Cf) {
        let waits = match cf {
            Cf::Flow(flow) => flow.op == FlowOp::WaitAck && flow.address == 0,
            Cf::Fetch(clause) => clause.op >= FetchClauseOp::TexAck,
            _ => false,
        };
        self.scratch_write.take_if(|write| waits && write.acknowledged);
        match cf {
            Cf::Export(export) => self.export(checker, export),
            Cf::Memory(memory) => {
                registers(checker, &memory.transfer, memory.access);
                if memory.op == MemoryOp::Scratch && checker.chip.generation != Generation::R600 {
                    let acknowledged =
                        matches!(memory.access, Access::WriteAck | Access::WriteIndexedAck);
                    self.scratch_write = Some(Write { address: checker.address, acknowledged });
                }
            }
            Cf::Rat(rat) => {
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
    }
}

fn registers(checker: &mut Checker<'_>, transfer: &Transfer, access: Access) {
    checker.require_declared(transfer.data, transfer.burst);
    if access.is_indexed() {
        checker.require_declared(Register::new(transfer.index), 1);
    }
}
