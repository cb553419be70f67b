//! Gives each resource that the code uses its place in the ABI's tables.

use crate::chip::{Abi, Numbering, SetSlots, StageAbi};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Resource, ResourceKind};
use crate::ir::{Op, Shader};
use crate::storage::{BitSet, Storage};

pub fn assign_slots(
    shader: &mut Shader<'_>,
    abi: &Abi,
    storage: &mut Storage<'_>,
) -> Result<(), Error> {
    let frame = storage.frame();
    let mut used = BitSet::new(frame.arena(), shader.resources.len())?;
    for op in shader.body.ops() {
        if let Op::Resource(id) = op {
            used.insert(id.index());
        }
    }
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
