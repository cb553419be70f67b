//! The members of blocks as reflection lists them, and the block of the uniforms that are in none.

use core::fmt::Write;

use super::globals::{Global, Heritage, Spelling};
use super::layout::{Extent, Layout, Leaves, Position};
use super::narrow_memory::whole_words;
use super::pointer::{Home, Pointer};
use super::types::{Kind, MAX_DEPTH, TypeId};
use super::{Draft, Operand, fits};
use crate::chip::LooseUniforms;
use crate::error::{Result, at_most, internal, malformed};
use crate::interface::{Member, Resource, ResourceKind};
use crate::ir::Cache;
use crate::storage::List;

const MAX_MEMBERS: u32 = 1 << 16;
/// No chip has a larger block.
const MAX_INITIAL_BYTES: u32 = 1 << 16;

impl<'s> Draft<'_, '_, 's> {
    pub(super) fn block_members(
        &mut self,
        block: TypeId,
        names: &dyn Spelling,
    ) -> Result<&'s [Member<'s>]> {
        if !self.types[block].is_laid_out {
            return Err(malformed!("a block lacks an offset or a stride"));
        }
        let count = self.types[block].length;
        self.spend(count)?;
        let mut members = List::with_capacity(self.scratch, count as usize);
        for index in 0..count {
            let member = self.types.members_of(block)[index as usize];
            let position = Position::new(block, Layout::Declared).part(&self.types, index)?;
            let name = self.name(member.qualifiers.name, names)?;
            let whole = self.member(name, position, self.types.declared_size(&member));
            self.list_member(whole, position, &mut members, names)?;
        }
        Ok(self.lasting.copy(&members)?)
    }

    /// Gathers uniforms into one block, in the order of their declarations. The compatibility
    /// profile's follow the shader's own.
    pub(super) fn declare_loose(
        &mut self,
        globals: &mut [Global],
        loose: &[usize],
        names: &dyn Spelling,
    ) -> Result<()> {
        let id =
            self.add_resource(Resource::new(ResourceKind::PushConstants, 0, 0), Cache::Constant)?;
        let layout = match self.request.options.abi.loose_uniforms {
            LooseUniforms::Std140 => Layout::Std140,
            LooseUniforms::Vectors => Layout::Vectors,
        };
        let (mut block, mut members) = (Extent::EMPTY, List::new(self.scratch));
        for is_own in [true, false] {
            for &index in loose {
                let global = &mut globals[index];
                let is_needed = global.is_used || global.initial_value.is_some();
                if (global.heritage == Heritage::Own) != is_own
                    || layout == Layout::Vectors && !is_needed
                {
                    continue;
                }
                (self.at, self.culprit) = (global.at, global.name);
                let extent = self.types[global.ty].extents[layout];
                let mut position = Position::new(global.ty, layout);
                (position.offset, position.cache) = (block.append(extent), Cache::Constant);
                block.check_block()?;
                let name = self.name(global.name.or(global.qualifiers.name), names)?;
                let mut whole = self.member(name, position, extent.size);
                whole.location = global.qualifiers.location;
                if let Some(value) = global.initial_value {
                    whole.initial_value = self.bytes_of(value, global.ty, layout)?;
                }
                self.list_member(whole, position, &mut members, names)?;
                self.place_global(global, Pointer::new(Home::Buffer(id), position))?;
            }
        }
        let size = if layout == Layout::Vectors { block.close(layout).size } else { block.size };
        let resource = &mut self.shader.resources[id];
        (resource.size, resource.members) = (whole_words(size), self.lasting.copy(&members)?);
        Ok(())
    }

    fn member(&self, name: &'s str, position: Position, size: u32) -> Member<'s> {
        let (offset, ty) = (position.offset, self.types.reflected(position.ty, false));
        Member { name, offset, size, initial_value: &[], location: None, ty }
    }

    /// A constant as it lies in memory.
    fn bytes_of(&mut self, value: Operand, ty: TypeId, layout: Layout) -> Result<&'s [u8]> {
        fits(value.len == self.spend_on(ty)? && !self.types[ty].has_opaque)?;
        let size = self.types[ty].extents[layout].size;
        at_most!(size, "bytes in a uniform with an initialiser", MAX_INITIAL_BYTES)?;
        let bytes = self.lasting.slice(size as usize, 0)?;
        let mut leaves = Leaves::new(Position::new(ty, layout));
        for &scalar in &self.pool[value.range()] {
            let bits = self.builder.body().constant(scalar);
            let bits = bits.ok_or(malformed!("a uniform's initialiser is not constant"))?;
            let leaf = leaves.next(&self.types).ok_or(internal!("a value has too many scalars"))?;
            let width = self.types[leaf.ty].widest_scalar() as usize;
            bytes[leaf.offset as usize..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
        }
        Ok(bytes)
    }

    /// Whether OpenGL lists its parts instead of itself.
    fn has_named_parts(&self, ty: TypeId) -> bool {
        let info = &self.types[ty];
        info.length > 0
            && (info.kind == Kind::Struct
                || info.kind == Kind::Array && self.types[info.element].is_aggregate())
    }

    /// Adds a member, or if the ABI wants that, its parts under names such as `bones[1].shift`.
    fn list_member(
        &mut self,
        whole: Member<'s>,
        position: Position,
        members: &mut List<Member<'s>>,
        names: &dyn Spelling,
    ) -> Result<()> {
        if !self.request.options.abi.lists_struct_members || !self.has_named_parts(position.ty) {
            return Ok(members.push(whole)?);
        }
        // Each composite under way, with the index of its next part and the length of its name.
        let mut open = heapless::Vec::<(Position, u32, u32), MAX_DEPTH>::new();
        let mut path = List::new(self.scratch);
        path.extend_from_slice(whole.name.as_bytes())?;
        let too_deep = |_| internal!("a type is nested too deeply");
        open.push((position, 0, path.len() as u32)).map_err(too_deep)?;
        while let Some((outer, index, length)) = open.pop() {
            if index == self.types[outer.ty].length {
                continue;
            }
            open.push((outer, index + 1, length)).map_err(too_deep)?;
            let part = outer.part(&self.types, index)?;
            let mut size = self.types[part.ty].extents[part.layout].size;
            path.truncate(length as usize);
            if let Some(&member) = self.types.members_of(outer.ty).get(index as usize) {
                path.push(b'.')?;
                let name = member.qualifiers.name.map(|name| names.copy(name, self.scratch));
                path.extend_from_slice(name.transpose()?.unwrap_or_default().as_bytes())?;
                if part.layout == Layout::Declared {
                    size = self.types.declared_size(&member);
                }
            } else {
                let mut text = heapless::String::<12>::new();
                write!(text, "[{index}]").map_err(|_| internal!("an index is too long"))?;
                path.extend_from_slice(text.as_bytes())?;
            }
            self.spend(1 + path.len() as u32)?;
            if self.has_named_parts(part.ty) {
                open.push((part, 0, path.len() as u32)).map_err(too_deep)?;
                continue;
            }
            at_most!(members.len() as u32 + 1, "members of a block", MAX_MEMBERS)?;
            let name = core::str::from_utf8(self.lasting.copy(&path)?).unwrap_or_default();
            let bytes = whole.initial_value.get(part.offset.wrapping_sub(whole.offset) as usize..);
            let initial_value = bytes.and_then(|it| it.get(..size as usize)).unwrap_or_default();
            members.push(Member {
                initial_value,
                location: whole.location,
                ..self.member(name, part, size)
            })?;
        }
        Ok(())
    }
}
