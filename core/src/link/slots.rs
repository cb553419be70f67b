//! Gives each resource that the code uses its place in the ABI's tables.

use super::used_resources;
use crate::chip::{Abi, Numbering, SetSlots, StageAbi};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{BUFFER_ALIGNMENT, Resource, ResourceKind, spare_uniform_slot};
#[cfg(feature = "high-level")]
use crate::interface::{Stage, run_mask};
use crate::ir::Shader;
use crate::storage::{Arena, List, Storage, compact_sort};

pub fn assign_slots(
    shader: &mut Shader<'_>,
    abi: &Abi,
    storage: &mut Storage<'_>,
) -> Result<(), Error> {
    let frame = storage.frame();
    let used = used_resources(shader, frame.arena())?;
    let tables = abi.stage(shader.stage);
    let mut next = SetSlots::default();
    for (index, resource) in shader.resources.iter_mut().enumerate() {
        resource.slot = None;
        if !used.contains(index) {
            continue;
        }
        let slot = match abi.numbering {
            Numbering::Packed => *counter(&mut next, resource.kind),
            Numbering::ByBinding => bound_slot(resource, abi)?,
        };
        let end =
            slot.checked_add(resource.count).filter(|&end| end <= capacity(tables, resource.kind));
        *counter(&mut next, resource.kind) =
            end.ok_or(no_slot(resource, "it lies past the end of its table"))?;
        resource.slot = Some(slot);
        use ResourceKind::{PushConstants, StorageBuffer, UniformBuffer};
        if matches!(resource.kind, UniformBuffer | PushConstants | StorageBuffer) {
            resource.alignment = BUFFER_ALIGNMENT;
        }
    }
    if abi.numbering == Numbering::Packed {
        return Ok(());
    }
    // The application finds them through the shader's tables, so no driver counts on their slot.
    if abi.is_for_gx2() {
        move_push_constants(&mut shader.resources, abi);
    }
    refuse_overlaps(shader, frame.arena())
}

fn move_push_constants(resources: &mut [Resource], abi: &Abi) {
    let is_loose = |it: &Resource| it.kind == ResourceKind::PushConstants && it.slot.is_some();
    let Some(index) = resources.iter().position(is_loose) else { return };
    let Some(usual) = resources[index].slot.take() else { return };
    resources[index].slot = spare_uniform_slot(resources, abi, usual, None).or(Some(usual));
}

/// The bindings that have slots, for one kind of resource in one set.
#[cfg(feature = "high-level")]
pub struct Room {
    pub end: u32,
    /// A bit for the binding whose slot the push constants have.
    pub reserved: u64,
}

#[cfg(feature = "high-level")]
impl Room {
    /// There is none if a slot does not depend on the binding.
    pub fn of(
        resource: &Resource,
        abi: &Abi,
        stage: Stage,
        has_push_constants: bool,
    ) -> Option<Self> {
        let mut set = abi.bound_set(resource.set)?;
        let first = *counter(&mut set, resource.kind);
        let competes = has_push_constants && resource.kind == ResourceKind::UniformBuffer;
        let reserved =
            abi.push_constant_slot.filter(|_| competes).and_then(|it| it.checked_sub(first));
        Some(Self {
            end: capacity(abi.stage(stage), resource.kind).saturating_sub(first),
            reserved: reserved.map_or(0, |binding| run_mask(binding, 1)),
        })
    }

    pub fn holds(&self, &Resource { binding, count, .. }: &Resource) -> bool {
        binding.saturating_add(count) <= self.end && run_mask(binding, count) & self.reserved == 0
    }
}

/// Two resources may share a slot only if the source gives them one binding.
fn refuse_overlaps(shader: &Shader<'_>, arena: Arena<'_>) -> Result<(), Error> {
    let mut starts = List::with_capacity(arena, shader.resources.len());
    for (index, resource) in shader.resources.iter().enumerate() {
        if let Some(slot) = resource.slot {
            starts.push((table(resource.kind), slot, index))?;
        }
    }
    compact_sort(&mut starts);
    // Of those so far, the one that ends last.
    let mut furthest: Option<((u32, u32), &Resource)> = None;
    for &(table, slot, index) in starts.iter() {
        let resource = &shader.resources[index];
        if let Some((_, other)) = furthest.filter(|&(end, _)| end > (table, slot)) {
            let is_loose = |it: &Resource| it.kind == ResourceKind::PushConstants;
            if is_loose(resource) || is_loose(other) {
                let block = if is_loose(resource) { other } else { resource };
                let why = "the push constants, or the uniforms outside blocks, have that slot";
                return Err(no_slot(block, why));
            }
            if other.set != resource.set
                || other.binding != resource.binding && !shader.binds_elements
            {
                let why =
                    "another binding has that slot, since an array takes one for each element";
                return Err(no_slot(resource, why));
            }
        }
        let end = (table, slot + resource.count);
        if furthest.is_none_or(|(last, _)| last < end) {
            furthest = Some((end, resource));
        }
    }
    Ok(())
}

/// A number that the kinds which share slots have in common.
pub(super) fn table(kind: ResourceKind) -> u32 {
    *counter(&mut SetSlots { uniform: 0, storage: 1, texture: 2, image: 3 }, kind)
}

pub(super) fn counter(slots: &mut SetSlots, kind: ResourceKind) -> &mut u32 {
    match kind {
        ResourceKind::UniformBuffer | ResourceKind::PushConstants => &mut slots.uniform,
        ResourceKind::StorageBuffer => &mut slots.storage,
        ResourceKind::SampledTexture | ResourceKind::Texture | ResourceKind::Sampler => {
            &mut slots.texture
        }
        ResourceKind::Image => &mut slots.image,
    }
}

pub(super) fn capacity(tables: &StageAbi, kind: ResourceKind) -> u32 {
    let mut capacities = SetSlots {
        uniform: tables.uniform_banks.max(tables.uniform_addresses.slots),
        storage: tables.storage_buffers.slots,
        texture: tables.textures.slots,
        image: tables.images.slots,
    };
    *counter(&mut capacities, kind)
}

pub(super) fn bound_slot(resource: &Resource, abi: &Abi) -> Result<u32, Error> {
    if resource.kind == ResourceKind::PushConstants {
        let why = "it has no push constants, nor uniforms outside a block";
        return abi.push_constant_slot.ok_or(no_slot(resource, why));
    }
    let set = abi.sets.get(resource.set as usize).copied().flatten();
    let mut first = set.ok_or(no_slot(resource, "it does not have that descriptor set"))?;
    Ok(counter(&mut first, resource.kind).saturating_add(resource.binding))
}

fn no_slot(resource: &Resource, why: &'static str) -> Error {
    ErrorKind::NoSlot { set: resource.set, binding: resource.binding, why }.into()
}
