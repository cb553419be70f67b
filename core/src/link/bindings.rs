//! Gives bindings to the resources that have none.

use super::slots::Room;
use super::{free_run, used_resources};
use crate::chip::{Abi, Bindings, Numbering};
use crate::error::Result;
use crate::interface::{Resource, ResourceId, ResourceKind, run_mask};
use crate::ir::Shader;
use crate::storage::{Arena, BitSet};

/// A resource that takes a binding, and whether the source has chosen it.
#[derive(Clone, Copy)]
pub struct Claim {
    pub resource: ResourceId,
    pub is_given: bool,
}

/// The bindings of one kind that are taken.
#[derive(Clone, Copy, Default)]
struct Taken {
    low: u64,
    end: u32,
}

impl Taken {
    fn insert(&mut self, binding: u32, count: u32) {
        self.low |= run_mask(binding, count);
        self.end = self.end.max(binding.saturating_add(count));
    }
}

/// OpenGL numbers each kind apart.
fn numbered_as(resource: &Resource) -> ResourceKind {
    match resource.kind {
        ResourceKind::Texture | ResourceKind::Sampler => ResourceKind::SampledTexture,
        other => other,
    }
}

/// `claims` are in the order of the declarations.
pub fn assign(shader: &mut Shader<'_>, claims: &[Claim], abi: &Abi, arena: Arena) -> Result<()> {
    if claims.iter().all(|claim| claim.is_given) {
        return Ok(());
    }
    let used = used_resources(shader, arena)?;
    if !assign_in_turns(shader, claims, abi, &used, false) {
        assign_in_turns(shader, claims, abi, &used, true);
    }
    Ok(())
}

/// Returns whether each binding that it chose for a used resource has a slot. If `is_crowded`, the
/// unused ones wait until the others have theirs.
fn assign_in_turns(
    shader: &mut Shader<'_>,
    claims: &[Claim],
    abi: &Abi,
    used: &BitSet,
    is_crowded: bool,
) -> bool {
    let binds_elements = shader.binds_elements || abi.numbering == Numbering::ByBinding;
    let first_free = abi.bindings == Bindings::FirstFree;
    let has_push_constants = (shader.resources.iter().enumerate())
        .any(|(index, it)| it.kind == ResourceKind::PushConstants && used.contains(index));
    let (mut taken, mut all_fit) = ([Taken::default(); ResourceKind::ALL.len()], true);

    #[derive(Clone, Copy, PartialEq, Eq)]
    enum Turn {
        Given,
        Backwards,
        Forwards,
        Last,
    }
    for turn in [Turn::Given, Turn::Backwards, Turn::Forwards, Turn::Last] {
        for step in 0..claims.len() {
            let claim =
                claims[if turn == Turn::Backwards { claims.len() - 1 - step } else { step }];
            let resource = &mut shader.resources[claim.resource];
            let is_block = resource.kind == ResourceKind::UniformBuffer;
            let is_used = used.contains(claim.resource.index());
            // CafeGLSL drops the samplers that no code uses, and keeps every block.
            let own_turn = match claim.is_given {
                _ if first_free && !is_block && !is_used => Turn::Last,
                true => Turn::Given,
                false if is_crowded && !is_used => Turn::Last,
                false if first_free && is_block => Turn::Backwards,
                false => Turn::Forwards,
            };
            if own_turn != turn {
                continue;
            }
            let taken = &mut taken[numbered_as(resource) as usize];
            let count = if binds_elements { resource.count } else { 1 };
            if !claim.is_given {
                let free = || free_run(taken.low, count, u32::from(is_block)..u64::BITS);
                resource.binding = first_free.then(free).flatten().unwrap_or(taken.end);
                let room = Room::of(resource, abi, shader.stage, has_push_constants);
                if let Some(room) = room.filter(|room| is_used && !room.holds(resource)) {
                    let free =
                        free_run(taken.low | room.reserved, count, 0..room.end.min(u64::BITS));
                    all_fit &= free.is_some();
                    resource.binding = free.unwrap_or(resource.binding);
                }
            }
            taken.insert(resource.binding, count);
        }
    }
    all_fit
}
