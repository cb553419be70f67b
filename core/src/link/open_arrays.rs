//! Gives a length to each array of resources that the source leaves open.
//!
//! One whose indices are all constant ends after the highest. Any other takes what the resources that
//! the code uses have left: an equal share of the free slots where those are packed, and else those
//! up to the next resource's. Later passes only find fewer resources in use, so the room stays.

use super::bindings::Claim;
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

/// It runs before the missing bindings are chosen, or those would hem the arrays in. `of_chip` is where
/// the chip's own tables end.
pub fn grow(
    shader: &mut Shader<'_>,
    growing: &[usize],
    claims: &[Claim],
    mut of_chip: SetSlots,
    options: &Options,
    arena: Arena,
) -> Result<()> {
    let (used, abi) = (super::used_resources(shader, arena)?, options.abi);
    let (tables, is_nvidia) = (abi.stage(shader.stage), options.target.isa.is_nvidia());
    let is_bound = arena.slice(shader.resources.len(), true)?;
    for claim in claims {
        is_bound[claim.resource.index()] = claim.is_given;
    }
    for (done, &index) in growing.iter().enumerate() {
        let array = shader.resources[index];
        let end = capacity(tables, array.kind).min(*counter(&mut of_chip, array.kind));
        let is_target =
            |it: &Resource| matches!(it.kind, ResourceKind::StorageBuffer | ResourceKind::Image);
        let is_alike = |it: &Resource| table(it.kind) == table(array.kind);
        // TeraScale's storage buffers follow its images in one table.
        let competes =
            |it: &Resource| is_alike(it) || !is_nvidia && is_target(it) && is_target(&array);
        let slot = |index: usize| {
            let is_fixed = abi.numbering == Numbering::ByBinding && is_bound[index];
            bound_slot(&shader.resources[index], abi).ok().filter(|_| is_fixed)
        };
        let start = slot(index);
        // Where its own table and the other one end so far, and the slots that have no place yet.
        let (mut own_end, mut other_end, mut unplaced) = (0u32, 0u32, 0u32);
        let mut before_next = u32::MAX;
        for (place, other) in
            shader.resources.iter().enumerate().filter(|it| used.contains(it.0) && competes(it.1))
        {
            let after = |first: u32| first.saturating_add(other.count);
            match (start, slot(place)) {
                (_, Some(first)) if !is_alike(other) => other_end = other_end.max(after(first)),
                (Some(start), Some(first)) if first > start => {
                    before_next = before_next.min(first - start)
                }
                (Some(_), Some(first)) if place == index => own_end = after(first),
                (Some(_), Some(_)) => {}
                (None, Some(first)) if other.kind != ResourceKind::PushConstants => {
                    own_end = own_end.max(after(first))
                }
                _ => unplaced = after(unplaced),
            }
            let are_bound = is_bound[index] && is_bound[place];
            if shader.binds_elements
                && are_bound
                && is_alike(other)
                && other.binding > array.binding
            {
                before_next = before_next.min(other.binding - array.binding);
            }
        }
        let shares = |&&place: &&usize| {
            let other = &shader.resources[place];
            competes(other) && (start.zip(slot(place)).is_none() || !is_alike(other))
        };
        let sharers = 1 + growing[done + 1..].iter().filter(shares).count() as u32;
        let taken = own_end.saturating_add(other_end).saturating_add(unplaced);
        let more = end.saturating_sub(taken) / sharers;
        shader.resources[index].count = (array.count + more).min(before_next).max(array.count);
    }
    Ok(())
}
