//! The rules for slots that both the linker and a back end which adds blocks must follow.

use super::{Resource, ResourceKind};
use crate::chip::Abi;

/// Every chip's constant banks start at a multiple of this, and so do TeraScale's storage buffers.
pub const BUFFER_ALIGNMENT: u32 = 256;
const GX2_BLOCKS: u32 = 16;

/// One of GX2's uniform blocks that is not `taken` and that no resource has: `usual`, or else the highest
/// from 14 down, since the driver's values like 15.
///
/// A block that is only declared keeps its binding while there is room. Stages that share declarations
/// then agree, and an application can bind that block in each.
pub fn spare_uniform_slot(
    resources: &[Resource],
    abi: &Abi,
    usual: u32,
    taken: Option<u32>,
) -> Option<u32> {
    let run = |first: Option<u32>, count| {
        first.map_or(0, |first| (!u32::MAX.unbounded_shl(count)).unbounded_shl(first))
    };
    let (mut used, mut declared) = (run(taken, 1), 0);
    for it in resources {
        if matches!(it.kind, ResourceKind::UniformBuffer | ResourceKind::PushConstants) {
            used |= run(it.slot, it.count);
        }
        if it.kind == ResourceKind::UniformBuffer {
            let set = abi.bound_set(it.set);
            declared |= run(set.map(|first| first.uniform.saturating_add(it.binding)), it.count);
        }
    }
    let choices = [usual].into_iter().chain((0..GX2_BLOCKS - 1).rev()).chain([GX2_BLOCKS - 1]);
    let outside = |mask: u32| choices.clone().find(|&slot| mask.unbounded_shr(slot) & 1 == 0);
    outside(used | declared).or_else(|| outside(used))
}
