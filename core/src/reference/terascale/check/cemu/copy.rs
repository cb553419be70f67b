//! A geometry shader's copy shader, which Cemu does not run. It only pairs each fetch with the export
//! of the same register (`LatteGSCopyShaderParser.cpp`).

use super::super::super::code::Code;
use super::Cemu;
use super::fetch::RING;
use crate::chip::terascale::{Cf, ExportKind, Fetch, FetchClauseOp, Select};

/// Only a copy shader both reads a ring and exports a position.
pub fn is_copy_shader(code: Code<'_>) -> bool {
    let mut control = (0..code.control_end()).filter_map(|address| code.cf(address).ok());
    let reads_ring = |cf| match cf {
        Cf::Fetch(clause) => (code.fetches(&clause).map_while(Result::ok))
            .any(|(_, fetch)| matches!(fetch, Fetch::Vertex(it) if it.buffer == RING)),
        _ => false,
    };
    control.clone().any(reads_ring)
        && control.any(|cf| matches!(cf, Cf::Export(it) if it.kind == ExportKind::Position))
}

impl Cemu<'_> {
    pub(super) fn copy_control(&mut self, cf: &Cf) {
        const POSITION_EXPORT: u16 = 60;
        match cf {
            Cf::Alu(_) => self.note(true, "cemu-geometry", "Cemu reads no ALU clause here"),
            Cf::Fetch(clause) => {
                let message = "Cemu finds a copy shader's fetches only in a VTX clause";
                self.refuse(clause.op != FetchClauseOp::Vtx, "cemu-copy", message);
                for (address, fetch) in self.code.fetches(clause).map_while(Result::ok) {
                    let Fetch::Vertex(fetch) = fetch else { continue };
                    let mut selects = fetch.destination_swizzle.into_iter().zip(Select::XYZW);
                    let moves = selects.any(|(it, own)| it != own && it != Select::Masked);
                    self.address = address;
                    self.refuse(moves, "cemu-copy", "Cemu ignores this swizzle");
                }
            }
            Cf::Export(export) if export.swizzle != Select::XYZW => {
                let words = export.swizzle.iter().filter(|&&it| it != Select::Masked).count();
                // A built-in variable that shares its vector in the ring has no other form.
                let is_built_in = words == 1 || export.base > POSITION_EXPORT;
                if words > 0 {
                    self.say(
                        "cemu-copy",
                        "Cemu passes over an export that is not xyzw",
                        is_built_in,
                    );
                }
            }
            _ => {}
        }
    }
}
