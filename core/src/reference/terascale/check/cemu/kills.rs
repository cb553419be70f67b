//! Cemu turns a kill into GLSL's `discard`, after which the lane serves no derivatives.

use super::Cemu;
use crate::chip::terascale::{FlowOp, TextureOp};

/// What has been seen so far, in the order of the control flow's addresses.
#[derive(Default)]
pub struct Kills {
    has_killed: bool,
    loop_depth: u32,
    /// The first derivative in the outermost open loop.
    in_loop: Option<u32>,
    /// The first derivative that can follow a kill.
    spoilt: Option<u32>,
    /// Only a fetch that helpers skip can tell that a kill has been put off.
    pub tests_for_helpers: bool,
}

impl Kills {
    pub fn flow(&mut self, op: FlowOp) {
        use FlowOp::{LoopEnd, LoopStart, LoopStartDx10, LoopStartNoAl};
        match op {
            LoopStart | LoopStartDx10 | LoopStartNoAl => self.loop_depth += 1,
            LoopEnd => self.loop_depth = self.loop_depth.saturating_sub(1),
            _ => {}
        }
        self.in_loop = self.in_loop.filter(|_| self.loop_depth > 0);
    }

    pub fn kill(&mut self) {
        self.has_killed = true;
        self.spoilt = self.spoilt.or(self.in_loop);
    }

    pub fn fetch(&mut self, op: TextureOp, address: u32) {
        use TextureOp::{GetGradientsH, GetGradientsV, GetLod, Sample, SampleC, SampleLb};
        if !matches!(op, Sample | SampleC | SampleLb | GetGradientsH | GetGradientsV | GetLod) {
            return;
        }
        if self.has_killed {
            self.spoilt.get_or_insert(address);
        } else if self.loop_depth > 0 {
            self.in_loop.get_or_insert(address);
        }
    }
}

impl Cemu<'_> {
    pub(super) fn report_kills(&mut self) {
        if let Some(address) = self.kills.spoilt {
            self.address = address;
            let message = "in Cemu, a lane that has been killed does not serve this derivative";
            self.say("cemu-kill", message, self.kills.tests_for_helpers);
        }
    }
}
