//! Gives a length to each array of resources that the source leaves open.
//!
//! One whose indices are all constant ends after the highest. Any other takes what the resources that
//! the code uses have left: an equal share of the free slots where those are packed, and else those
//! up to the next resource's. Later passes only find fewer resources in use, so the room stays.

use super::slots::{bound_slot, capacity, counter, table};
use crate::chip::{Numbering, SetSlots};
use crate::error::{Result, at_most};
use crate::interface::{Resource, ResourceKind};
use crate::ir::{Op, Shader};
use crate::options::Options;
use crate::storage::{Arena, List};

const MAX_GROWING: u32 = 64;
const MAX_ELEMENTS: u32 = 1 << 16;

/// Gives the lengths that constant indices need. Returns the arrays that have other indices too.
pub fn measure<'f>(shader: &mut Shader<'_>, arena: Arena<'f>) -> Result<List<'f, usize>> {
    let (body, resources, mut growing) = (&shader.body, &mut shader.resources, List::new(arena));
    if resources.iter().all(|it| it.count > 0) {
        return Ok(growing);
    }
    let lengths = arena.slice(resources.len(), 1u32)?;
    for value in body.values() {
        let Op::Resource(id) = body.op(value) else { continue };
        let length = &mut lengths[id.index()];
        match body.constant(body.args(value)[0]) {
            Some(element) => *length = (element as u32).saturating_add(1).max(*length),
            None if resources[id].count > 0 || growing.contains(&id.index()) => {}
            None => growing.push(id.index())?,
        }
        at_most!(growing.len() as u32, "arrays of resources with no length", MAX_GROWING)?;
    }
    for (resource, &length) in resources.iter_mut().zip(&*lengths).filter(|it| it.0.count == 0) {
        at_most!(length, "elements in an array of resources", MAX_ELEMENTS)?;
        resource.count = length;
    }
    Ok(growing)
}

/// All resources have their bindings by now. `of_chip` is where the chip's own tables end.
pub fn grow(
    shader: &mut Shader<'_>,
    growing: &[usize],
    mut of_chip: SetSlots,
    options: &Options,
    arena: Arena,
) -> Result<()> {
    let (used, abi) = (super::used_resources(shader, arena)?, options.abi);
    let (tables, is_nvidia) = (abi.stage(shader.stage), options.target.isa.is_nvidia());
    for (done, &index) in growing.iter().enumerate() {
        let array = shader.resources[index];
        let mut end = capacity(tables, array.kind).min(*counter(&mut of_chip, array.kind));
        let is_target =
            |it: &Resource| matches!(it.kind, ResourceKind::StorageBuffer | ResourceKind::Image);
        let is_alike = |it: &Resource| table(it.kind) == table(array.kind);
        // TeraScale's storage buffers follow its images in one table.
        let competes =
            |it: &Resource| is_alike(it) || !is_nvidia && is_target(it) && is_target(&array);
        let slot = |it: &Resource| bound_slot(it, abi).ok();
        let start = slot(&array).filter(|_| abi.numbering == Numbering::ByBinding);
        let (mut taken, mut before_next_binding) = (0u32, u32::MAX);
        for (_, other) in
            shader.resources.iter().enumerate().filter(|it| used.contains(it.0) && competes(it.1))
        {
            match start.zip(slot(other)) {
                None => taken = taken.saturating_add(other.count),
                Some((_, first)) if !is_alike(other) => {
                    taken = taken.max(first.saturating_add(other.count))
                }
                Some((start, first)) if first > start => end = end.min(first),
                Some(_) => {}
            }
            if shader.binds_elements && is_alike(other) && other.binding > array.binding {
                before_next_binding = before_next_binding.min(other.binding - array.binding);
            }
        }
        let waiting =
            growing[done..].iter().map(|&it| &shader.resources[it]).filter(|it| competes(it));
        let sharers =
            1 + waiting.skip(1).filter(|it| start.is_none() || !is_alike(it)).count() as u32;
        let own = start.map_or(0, |start| start.saturating_add(array.count));
        let more = end.saturating_sub(taken.saturating_add(own)) / sharers;
        shader.resources[index].count =
            (array.count + more).min(before_next_binding).max(array.count);
    }
    Ok(())
}
