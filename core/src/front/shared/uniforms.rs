//! The members of blocks as reflection lists them, and the block of the uniforms that are in none.

use super::globals::{Class, Global, Heritage, Spelling};
use super::layout::{Extent, Layout, Leaves, Position};
use super::narrow_memory::whole_words;
use super::pointer::{Home, Pointer};
use super::types::{Kind, TypeId};
use super::{Draft, Operand, fits};
use crate::chip::LooseUniforms;
use crate::error::{Result, at_most, internal, malformed};
use crate::interface::{Member, ResourceId, ResourceKind, subscript};
use crate::ir::Cache;
use crate::storage::List;

const MAX_MEMBERS: u32 = 1 << 16;
/// No chip has a larger block.
const MAX_INITIAL_BYTES: u32 = 1 << 16;

impl<'s> Draft<'_, '_, 's> {
    /// Gives a resource the members of its block.
    pub(super) fn list_block(
        &mut self,
        id: ResourceId,
        block: TypeId,
        names: &dyn Spelling,
    ) -> Result<()> {
        if !self.types[block].is_laid_out {
            return Err(malformed!("a block lacks an offset or a stride"));
        }
        let count = self.types[block].length;
        self.spend(count)?;
        let mut members = List::with_capacity(self.lasting, count as usize);
        for index in 0..count {
            let mut position = Position::new(block, Layout::Declared);
            position.enter(&self.types, index)?;
            let member = &self.types.members_of(block)[index as usize];
            let size = self.types.declared_size(member);
            let name = self.name(member.qualifiers.name, names)?;
            members.push(self.member(name, &position, size))?;
            self.take_apart(&position, &mut members, names)?;
        }
        self.shader.resources[id].members = members.into_slice();
        Ok(())
    }

    /// Gathers the uniforms that have no place yet into one block, in the order of their declarations. The
    /// compatibility profile's follow the shader's own.
    pub(super) fn declare_loose(
        &mut self,
        globals: &mut [Global],
        names: &dyn Spelling,
    ) -> Result<()> {
        let id = self.add_resource(ResourceKind::PushConstants, Cache::Constant)?;
        let layout = match self.request.options.abi.loose_uniforms {
            LooseUniforms::Std140 => Layout::Std140,
            LooseUniforms::Vectors => Layout::Vectors,
        };
        let is_listed = |global: &Global| {
            let is_needed = global.is_used || global.initial_value.is_some();
            (global.class, global.pointer) == (Class::Uniform, None)
                && (is_needed || layout != Layout::Vectors)
        };
        let count = globals.iter().filter(|global| is_listed(global)).count();
        let (mut block, mut members) = (Extent::EMPTY, List::with_capacity(self.lasting, count));
        for turn in 0..1 + usize::from(self.reads_glsl()) {
            for global in globals.iter_mut() {
                if !is_listed(global) || turn == 0 && global.heritage != Heritage::Own {
                    continue;
                }
                (self.at, self.culprit) = (global.at, global.name);
                let extent = self.types[global.ty].extents[layout];
                let mut pointer = Pointer::new(Home::Buffer(id), Position::new(global.ty, layout));
                (pointer.position.offset, pointer.position.cache) =
                    (block.append(extent), Cache::Constant);
                block.check_block()?;
                let name = self.name(global.name.or(global.qualifiers.name), names)?;
                let mut whole = self.member(name, &pointer.position, extent.size);
                whole.location = global.qualifiers.location;
                if let Some(value) = global.initial_value {
                    whole.initial_value = self.bytes_of(value, global.ty, layout)?;
                }
                members.push(whole)?;
                self.take_apart(&pointer.position, &mut members, names)?;
                self.place_global(global, &pointer)?;
            }
        }
        let size = if layout == Layout::Vectors { block.close(layout).size } else { block.size };
        let resource = &mut self.shader.resources[id];
        (resource.size, resource.members) = (whole_words(size), members.into_slice());
        Ok(())
    }

    fn member(&self, name: &'s str, position: &Position, size: u32) -> Member<'s> {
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

    /// If the ABI wants that, replaces the last member by its parts, under names such as `bones[1].shift`.
    #[inline]
    fn take_apart(
        &mut self,
        position: &Position,
        members: &mut List<Member<'s>>,
        names: &dyn Spelling,
    ) -> Result<()> {
        match self.request.options.abi.lists_struct_members && self.has_named_parts(position.ty) {
            true => self.list_parts(position, members, names),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn list_parts(
        &mut self,
        position: &Position,
        members: &mut List<Member<'s>>,
        names: &dyn Spelling,
    ) -> Result<()> {
        /// A composite that is under way, with the index of its next part and the length of its name.
        #[derive(Clone, Copy)]
        struct Open(Position, u32, usize);

        let Some(whole) = members.pop() else { return Ok(()) };
        let (mut open, mut path) = (List::new(self.scratch), List::new(self.scratch));
        path.extend_from_slice(whole.name.as_bytes())?;
        open.push(Open(*position, 0, path.len()))?;
        while let Some(Open(outer, next, length)) = open.last_mut() {
            let (mut part, index) = (*outer, *next);
            if index == self.types[part.ty].length {
                open.truncate(open.len() - 1);
                continue;
            }
            *next += 1;
            path.truncate(*length);
            let member = self.types.members_of(part.ty).get(index as usize);
            part.enter(&self.types, index)?;
            let mut size = self.types[part.ty].extents[part.layout].size;
            if let Some(member) = member {
                path.extend_from_slice(b".")?;
                if let Some(name) = member.qualifiers.name {
                    path.extend_from_slice(names.copy(name, self.scratch)?.as_bytes())?;
                }
                if part.layout == Layout::Declared {
                    size = self.types.declared_size(member);
                }
            } else {
                path.extend_from_slice(subscript(index).as_bytes())?;
            }
            self.spend(1 + path.len() as u32)?;
            if self.has_named_parts(part.ty) {
                open.push(Open(part, 0, path.len()))?;
                continue;
            }
            at_most!(members.len() as u32 + 1, "members of a block", MAX_MEMBERS)?;
            let name = str::from_utf8(self.lasting.copy(&path)?).unwrap_or_default();
            let mut member = self.member(name, &part, size);
            let bytes = whole.initial_value.get(part.offset.wrapping_sub(whole.offset) as usize..);
            member.initial_value = bytes.and_then(|it| it.get(..size as usize)).unwrap_or_default();
            member.location = whole.location;
            members.push(member)?;
        }
        Ok(())
    }
}
