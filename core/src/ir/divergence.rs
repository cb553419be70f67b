//! Finds the regions that the lanes of a subgroup may take different ways through.

use super::{Body, Effect, Op, RegionId, RegionKind, Value};
use crate::interface::SystemValue;
use crate::storage::{Arena, BitSet, Full};

/// A chain of loop phis takes a pass for each link. After this many, every region is taken to split.
const MAX_PASSES: u32 = 32;

pub struct Divergence<'f> {
    values: BitSet<'f>,
    /// Ifs with a divergent condition, and blocks and loops that only some lanes may break from.
    regions: BitSet<'f>,
    /// Values from a divergent loop that has ended. Each lane kept that of its own last trip.
    left_behind: BitSet<'f>,
    changed: bool,
}

impl<'f> Divergence<'f> {
    pub fn find(body: &Body, arena: Arena<'f>) -> Result<Self, Full> {
        let mut divergence = Self {
            values: BitSet::new(arena, body.len())?,
            regions: BitSet::new(arena, body.regions().len())?,
            left_behind: BitSet::new(arena, body.len())?,
            changed: !body.regions().is_empty(),
        };
        let mut passes = 0;
        while core::mem::take(&mut divergence.changed) {
            passes += 1;
            if passes == MAX_PASSES {
                divergence.regions.insert_all(0..body.regions().len());
                break;
            }
            divergence.left_behind.clear();
            divergence.propagate(body);
        }
        Ok(divergence)
    }

    pub fn splits(&self, region: RegionId) -> bool {
        self.regions.contains(region.index())
    }

    fn any_operand(&self, body: &Body, value: Value) -> bool {
        body.args(value)
            .iter()
            .any(|arg| self.values.contains(arg.index()) || self.left_behind.contains(arg.index()))
    }

    /// One pass in program order. Only a loop's phis can call for another.
    fn propagate(&mut self, body: &Body) {
        let mut innermost = None;
        let mut joins_lanes = false;
        for value in body.values() {
            let divergent = match body.op(value) {
                Op::If(id) | Op::Block(id) | Op::Loop(id) => {
                    innermost = Some(id);
                    joins_lanes = false;
                    if self.any_operand(body, value) {
                        self.regions.insert(id.index());
                    }
                    false
                }
                Op::Break { region, .. } => {
                    if self.crosses_split(body, innermost, region) {
                        self.split_exit(body, region);
                    }
                    false
                }
                Op::End(id) => {
                    innermost = body.region(id).parent;
                    joins_lanes = self.splits(id);
                    self.end(body, id);
                    false
                }
                Op::Phi => joins_lanes || self.any_operand(body, value),
                Op::Vote(_) | Op::Ballot => false,
                op => differs_by_lane(op) || self.any_operand(body, value),
            };
            if divergent {
                self.values.insert(value.index());
            }
        }
    }

    fn crosses_split(&self, body: &Body, mut region: Option<RegionId>, target: RegionId) -> bool {
        while let Some(id) = region.filter(|&id| id != target) {
            if self.splits(id) {
                return true;
            }
            region = body.region(id).parent;
        }
        false
    }

    /// A break that was passed earlier may cross this region, so the pass must be repeated.
    fn split_exit(&mut self, body: &Body, id: RegionId) {
        self.changed |= self.regions.insert(id.index()) && body.region(id).parent.is_some();
    }

    fn end(&mut self, body: &Body, id: RegionId) {
        let region = body.region(id);
        if region.kind != RegionKind::Loop {
            return;
        }
        for phi in Value::range(body.phis(region.head)) {
            self.changed |= self.any_operand(body, phi) && self.values.insert(phi.index());
        }
        if self.splits(id) {
            self.left_behind.insert_all(region.head.index()..region.end.index());
        }
    }
}

fn differs_by_lane(op: Op) -> bool {
    use SystemValue::*;
    match op {
        Op::System(value) => !matches!(
            value,
            BaseVertex
                | BaseInstance
                | DrawIndex
                | SubgroupSize
                | WorkgroupIdX
                | WorkgroupIdY
                | WorkgroupIdZ
                | WorkgroupCountX
                | WorkgroupCountY
                | WorkgroupCountZ
        ),
        Op::Input(_)
        | Op::Interpolate { .. }
        | Op::SamplePosition(_)
        | Op::Texture(_)
        | Op::Image { .. } => true,
        _ => matches!(op.effect(), Effect::Convergent | Effect::Reads | Effect::Writes),
    }
}
