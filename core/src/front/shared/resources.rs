//! Buffers, textures, samplers and images, and their reflection.

use super::Draft;
use super::globals::{Class, Global, Spelling};
use super::layout::{Extent, Layout, Position};
use super::pointer::{Home, Pointer};
use super::system::MAX_ELEMENTS;
use super::types::{ImageClass, Kind, Opaque, TypeId};
use crate::error::{Result, limit, malformed, unsupported};
use crate::interface::{Member, Resource, ResourceId, ResourceKind};
use crate::ir::Cache;
use crate::storage::List;

/// OpenGL numbers these buffers apart from storage blocks, and has no other use for sets.
const ATOMIC_COUNTER_SET: u32 = 1;

#[derive(Clone, Copy)]
enum Role {
    Bound(ResourceKind),
    /// One of OpenGL's uniforms outside any block.
    Loose,
    AtomicCounter,
}

/// The next binding of each kind that OpenGL numbers apart.
#[derive(Default)]
struct FreeBindings([u32; ResourceKind::ALL.len()]);

impl FreeBindings {
    fn of(&mut self, kind: ResourceKind) -> &mut u32 {
        let numbered_as = match kind {
            ResourceKind::Texture | ResourceKind::Sampler => ResourceKind::SampledTexture,
            other => other,
        };
        &mut self.0[numbered_as as usize]
    }
}

impl<'s> Draft<'_, '_, 's> {
    pub fn declare_resources(
        &mut self,
        globals: &mut [Global],
        names: &dyn Spelling,
    ) -> Result<()> {
        let (mut free, mut bound, mut any_loose) = (FreeBindings::default(), 0, false);
        for global in globals.iter() {
            self.at = global.at;
            match (self.role(global)?, global.qualifiers.binding) {
                (Some(Role::Bound(kind)), Some(binding)) => {
                    *free.of(kind) = binding.saturating_add(1).max(*free.of(kind));
                    bound += 1;
                }
                (Some(Role::Loose), _) => any_loose = true,
                (role, _) => bound += usize::from(role.is_some()),
            }
        }
        self.shader.resources.expect(bound + usize::from(any_loose));
        for global in globals.iter_mut() {
            self.at = global.at;
            match self.role(global)? {
                Some(Role::Bound(kind)) => {
                    let next = free.of(kind);
                    let binding = global.qualifiers.binding.unwrap_or(*next);
                    *next = binding.saturating_add(1).max(*next);
                    self.declare_bound(global, kind, binding, names)?;
                }
                Some(Role::AtomicCounter) => self.declare_atomic_counter(global, names)?,
                Some(Role::Loose) | None => {}
            }
        }
        if any_loose { self.declare_loose(globals, names) } else { Ok(()) }
    }

    fn role(&self, global: &Global) -> Result<Option<Role>> {
        let inner = &self.types[self.types[global.ty].innermost];
        Ok(Some(Role::Bound(match (global.class, inner.kind) {
            (Class::UniformBlock, Kind::Struct) => ResourceKind::UniformBuffer,
            (Class::StorageBlock, Kind::Struct) => ResourceKind::StorageBuffer,
            (Class::PushConstants, Kind::Struct) => ResourceKind::PushConstants,
            (Class::UniformBlock | Class::StorageBlock | Class::PushConstants, _) => {
                return Err(malformed!("a buffer's type is not a block"));
            }
            (Class::Uniform, _) if !inner.has_opaque || global.qualifiers.bindless => {
                return Ok(Some(Role::Loose));
            }
            (Class::Uniform, Kind::Opaque(opaque)) => match opaque {
                Opaque::Sampler => ResourceKind::Sampler,
                Opaque::Combined(_) => ResourceKind::SampledTexture,
                Opaque::Image(image) if image.class == ImageClass::Storage => ResourceKind::Image,
                Opaque::Image(_) => ResourceKind::Texture,
            },
            (Class::Uniform, _) => {
                return Err(unsupported!("a uniform struct that holds an image or a sampler",));
            }
            (Class::AtomicCounter, _) => return Ok(Some(Role::AtomicCounter)),
            _ => return Ok(None),
        })))
    }

    fn add_resource(&mut self, resource: Resource<'s>, cache: Cache) -> Result<ResourceId> {
        self.shader.resources.push(resource)?;
        self.caches.push(cache)?;
        Ok(ResourceId::new(self.caches.len() - 1))
    }

    /// How many arrays deep a resource's type is, and how many elements they have in all.
    fn elements(&self, mut ty: TypeId) -> Result<(u8, u32)> {
        let (mut depth, mut count) = (0, 1u32);
        while self.types[ty].kind == Kind::Array {
            (depth, count) = (depth + 1, count.saturating_mul(self.types[ty].length));
            ty = self.types[ty].element;
        }
        match count {
            0 => Err(unsupported!("an array of resources with no length")),
            1..=MAX_ELEMENTS => Ok((depth, count)),
            _ => Err(limit!("elements in an array of resources", MAX_ELEMENTS)),
        }
    }

    fn declare_bound(
        &mut self,
        global: &mut Global,
        kind: ResourceKind,
        binding: u32,
        names: &dyn Spelling,
    ) -> Result<()> {
        let (outer_arrays, count) = self.elements(global.ty)?;
        let binding = if kind == ResourceKind::PushConstants { 0 } else { binding };
        let mut resource = Resource::new(kind, global.qualifiers.set, binding);
        (resource.name, resource.count) = (self.name(global.name, names)?, count);
        let cache = match kind {
            ResourceKind::UniformBuffer | ResourceKind::PushConstants => Cache::Constant,
            _ => global.qualifiers.cache.unwrap_or(Cache::Cached),
        };
        let inner = self.types[global.ty].innermost;
        let (home, layout) = if let Kind::Opaque(opaque) = self.types[inner].kind {
            if let Opaque::Image(image) | Opaque::Combined(image) = opaque {
                (resource.shape, resource.format) = (Some(image.shape), image.format);
            }
            self.habits.binds_descriptors = true;
            (Home::Descriptor(self.add_resource(resource, cache)?), Layout::Scalars)
        } else {
            resource.size = self.types[inner].extents[Layout::Declared].size;
            resource.members = self.block_members(inner, names)?;
            (Home::Buffer(self.add_resource(resource, cache)?), Layout::Declared)
        };
        let mut pointer = Pointer::new(home, Position::new(global.ty, layout));
        (pointer.outer_arrays, pointer.position.cache) = (outer_arrays, cache);
        self.place_global(global, pointer)
    }

    fn block_members(&mut self, block: TypeId, names: &dyn Spelling) -> Result<&'s [Member<'s>]> {
        if !self.types[block].is_laid_out {
            return Err(malformed!("a block lacks an offset or a stride"));
        }
        let count = self.types[block].length;
        self.spend(count)?;
        let members = self.lasting.slice(
            count as usize,
            Member { name: "", offset: 0, size: 0, ty: Default::default() },
        )?;
        for (index, reflected) in members.iter_mut().enumerate() {
            let member = self.types.members_of(block)[index];
            *reflected = Member {
                name: self.name(member.qualifiers.name, names)?,
                offset: member.offsets[Layout::Declared],
                size: self.types.declared_size(&member),
                ty: self.types.reflected(member.ty),
            };
        }
        Ok(members)
    }

    fn declare_atomic_counter(&mut self, global: &mut Global, names: &dyn Spelling) -> Result<()> {
        let mut position = Position::new(global.ty, Layout::Packed);
        position.offset = global.qualifiers.offset.unwrap_or(0);
        let binding = global.qualifiers.binding.unwrap_or(0);
        let mut resource = Resource::new(ResourceKind::StorageBuffer, ATOMIC_COUNTER_SET, binding);
        resource.name = self.name(global.name, names)?;
        resource.size =
            position.offset.saturating_add(self.types[global.ty].extents[Layout::Packed].size);
        let home = Home::Buffer(self.add_resource(resource, Cache::Cached)?);
        self.place_global(global, Pointer::new(home, position))
    }

    /// Gathers the uniforms that are outside blocks into one, in the order of their declarations.
    fn declare_loose(&mut self, globals: &mut [Global], names: &dyn Spelling) -> Result<()> {
        let id =
            self.add_resource(Resource::new(ResourceKind::PushConstants, 0, 0), Cache::Constant)?;
        let (mut block, mut members) = (Extent::EMPTY, List::new(self.scratch));
        for global in globals.iter_mut() {
            self.at = global.at;
            let Some(Role::Loose) = self.role(global)? else { continue };
            if global.initializer.is_some() {
                return Err(unsupported!("a uniform with an initialiser"));
            }
            let extent = self.types[global.ty].extents[Layout::Std140];
            let mut position = Position::new(global.ty, Layout::Std140);
            (position.offset, position.cache) = (block.append(extent), Cache::Constant);
            let name = self.name(global.qualifiers.name, names)?;
            let ty = self.types.reflected(global.ty);
            members.push(Member { name, offset: position.offset, size: extent.size, ty })?;
            self.place_global(global, Pointer::new(Home::Buffer(id), position))?;
        }
        let resource = &mut self.shader.resources[id];
        (resource.size, resource.members) = (block.size, self.lasting.copy(&members)?);
        Ok(())
    }
}
