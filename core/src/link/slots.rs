//! Gives each resource that the code uses its place in the ABI's tables.

use super::used_resources;
use crate::chip::{Abi, Numbering, SetSlots, StageAbi};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Resource, ResourceKind};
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
    }
    match abi.numbering {
        Numbering::Packed => Ok(()),
        Numbering::ByBinding => refuse_overlaps(shader, frame.arena()),
    }
}

/// Two resources may share a slot only if the source gives them one binding.
fn refuse_overlaps(shader: &Shader<'_>, arena: Arena<'_>) -> Result<(), Error> {
    let mut tables = SetSlots { uniform: 0, storage: 1, texture: 2, image: 3 };
    let mut starts = List::with_capacity(arena, shader.resources.len());
    for (index, resource) in shader.resources.iter().enumerate() {
        if let Some(slot) = resource.slot {
            starts.push((*counter(&mut tables, resource.kind), slot, index))?;
        }
    }
    compact_sort(&mut starts);
    // Of those so far, the one that ends last.
    let mut furthest: Option<((u32, u32), &Resource)> = None;
    for &(table, slot, index) in starts.iter() {
        let resource = &shader.resources[index];
        if let Some((_, other)) = furthest.filter(|&(end, _)| end > (table, slot)) {
            let is_loose = |it: &Resource| it.kind == ResourceKind::PushConstants;
            if is_loose(resource) != is_loose(other) {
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

fn counter(slots: &mut SetSlots, kind: ResourceKind) -> &mut u32 {
    match kind {
        ResourceKind::UniformBuffer | ResourceKind::PushConstants => &mut slots.uniform,
        ResourceKind::StorageBuffer => &mut slots.storage,
        ResourceKind::SampledTexture | ResourceKind::Texture | ResourceKind::Sampler => {
            &mut slots.texture
        }
        ResourceKind::Image => &mut slots.image,
    }
}

fn capacity(tables: &StageAbi, kind: ResourceKind) -> u32 {
    let mut capacities = SetSlots {
        uniform: tables.uniform_banks.max(tables.uniform_addresses.slots),
        storage: tables.storage_buffers.slots,
        texture: tables.textures.slots,
        image: tables.images.slots,
    };
    *counter(&mut capacities, kind)
}

fn bound_slot(resource: &Resource, abi: &Abi) -> Result<u32, Error> {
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
