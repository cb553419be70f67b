//! Buffers, textures, samplers and images, and their reflection.

use spirv::StorageClass;

use super::Translator;
use super::declarations::Global;
use super::layout::{Extent, Layout, Position};
use super::pointer::{Home, Pointer};
use super::types::{ImageClass, Kind, Opaque, TypeId};
use crate::error::{Result, limit, malformed, unsupported};
use crate::front::shared::system::MAX_ELEMENTS;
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

impl<'s> Translator<'_, '_, 's> {
    pub fn declare_resources(&mut self, globals: &[Global]) -> Result<()> {
        let (mut free, mut bound, mut any_loose) = (FreeBindings::default(), 0, false);
        for global in globals {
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
        for global in globals {
            self.at = global.at;
            match self.role(global)? {
                Some(Role::Bound(kind)) => {
                    let next = free.of(kind);
                    let binding = global.qualifiers.binding.unwrap_or(*next);
                    *next = binding.saturating_add(1).max(*next);
                    self.declare_bound(global, kind, binding)?;
                }
                Some(Role::AtomicCounter) => self.declare_atomic_counter(global)?,
                Some(Role::Loose) | None => {}
            }
        }
        if any_loose { self.declare_loose(globals) } else { Ok(()) }
    }

    fn role(&self, global: &Global) -> Result<Option<Role>> {
        let inner = &self.types[self.types[global.ty].innermost];
        Ok(Some(Role::Bound(match (global.class, inner.kind) {
            (StorageClass::Uniform, Kind::Struct) if !inner.is_buffer_block => {
                ResourceKind::UniformBuffer
            }
            (StorageClass::Uniform | StorageClass::StorageBuffer, Kind::Struct) => {
                ResourceKind::StorageBuffer
            }
            (StorageClass::PushConstant, Kind::Struct) => ResourceKind::PushConstants,
            (
                StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant,
                _,
            ) => {
                return Err(malformed!("a buffer's type is not a block"));
            }
            (StorageClass::UniformConstant, _)
                if !inner.has_opaque || global.qualifiers.bindless =>
            {
                return Ok(Some(Role::Loose));
            }
            (StorageClass::UniformConstant, Kind::Opaque(opaque)) => match opaque {
                Opaque::Sampler => ResourceKind::Sampler,
                Opaque::Combined(_) => ResourceKind::SampledTexture,
                Opaque::Image(image) if image.class == ImageClass::Storage => ResourceKind::Image,
                Opaque::Image(_) => ResourceKind::Texture,
            },
            (StorageClass::UniformConstant, _) => {
                return Err(unsupported!("a uniform struct that holds an image or a sampler",));
            }
            (StorageClass::AtomicCounter, _) => return Ok(Some(Role::AtomicCounter)),
            _ => return Ok(None),
        })))
    }

    pub fn name(&mut self, at: Option<u32>) -> Result<&'s str> {
        let name = at.map_or(Ok(""), |at| self.words.skip(at).copy_text(self.lasting))?;
        self.spend(name.len() as u32 / 4)?;
        Ok(name)
    }

    /// The name of a variable, or of its type if that is a block.
    pub fn name_of(&mut self, global: &Global) -> Result<&'s str> {
        let inner = &self.types[self.types[global.ty].innermost];
        let of_type = match inner.kind {
            Kind::Struct => inner.name,
            _ => None,
        };
        let is_buffer = !matches!(global.class, StorageClass::Input | StorageClass::Output);
        let names = match self.features.is_glsl && is_buffer {
            true => [of_type, global.qualifiers.name],
            false => [global.qualifiers.name, of_type],
        };
        let given =
            names.into_iter().flatten().find(|&at| self.words.skip(at).text().next().is_some());
        self.name(given)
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

    fn declare_bound(&mut self, global: &Global, kind: ResourceKind, binding: u32) -> Result<()> {
        let (outer_arrays, count) = self.elements(global.ty)?;
        let binding = if kind == ResourceKind::PushConstants { 0 } else { binding };
        let mut resource = Resource::new(kind, global.qualifiers.set, binding);
        (resource.name, resource.count) = (self.name_of(global)?, count);
        let cache = match kind {
            ResourceKind::UniformBuffer | ResourceKind::PushConstants => Cache::Constant,
            _ => global.qualifiers.cache.unwrap_or(Cache::Cached),
        };
        let inner = self.types[global.ty].innermost;
        let (home, layout) = if let Kind::Opaque(opaque) = self.types[inner].kind {
            if let Opaque::Image(image) | Opaque::Combined(image) = opaque {
                (resource.shape, resource.format) = (Some(image.shape), image.format);
            }
            self.features.binds_descriptors = true;
            (Home::Descriptor(self.add_resource(resource, cache)?), Layout::Scalars)
        } else {
            resource.size = self.types[inner].extents[Layout::Declared].size;
            resource.members = self.block_members(inner)?;
            (Home::Buffer(self.add_resource(resource, cache)?), Layout::Declared)
        };
        let mut pointer = Pointer::new(home, Position::new(global.ty, layout));
        (pointer.outer_arrays, pointer.position.cache) = (outer_arrays, cache);
        self.define_global(global.id, pointer)
    }

    fn block_members(&mut self, block: TypeId) -> Result<&'s [Member<'s>]> {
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
                name: self.name(member.qualifiers.name)?,
                offset: member.offsets[Layout::Declared],
                size: self.types.declared_size(&member),
                ty: self.types.reflected(member.ty),
            };
        }
        Ok(members)
    }

    fn declare_atomic_counter(&mut self, global: &Global) -> Result<()> {
        let mut position = Position::new(global.ty, Layout::Packed);
        position.offset = global.qualifiers.offset.unwrap_or(0);
        let binding = global.qualifiers.binding.unwrap_or(0);
        let mut resource = Resource::new(ResourceKind::StorageBuffer, ATOMIC_COUNTER_SET, binding);
        resource.name = self.name_of(global)?;
        resource.size =
            position.offset.saturating_add(self.types[global.ty].extents[Layout::Packed].size);
        let home = Home::Buffer(self.add_resource(resource, Cache::Cached)?);
        self.define_global(global.id, Pointer::new(home, position))
    }

    /// Gathers the uniforms that are outside blocks into one, in the order of their declarations.
    fn declare_loose(&mut self, globals: &[Global]) -> Result<()> {
        let id =
            self.add_resource(Resource::new(ResourceKind::PushConstants, 0, 0), Cache::Constant)?;
        let (mut block, mut members) = (Extent::EMPTY, List::new(self.scratch));
        for global in globals {
            self.at = global.at;
            let Some(Role::Loose) = self.role(global)? else { continue };
            if global.initializer.is_some() {
                return Err(unsupported!("a uniform with an initialiser"));
            }
            let extent = self.types[global.ty].extents[Layout::Std140];
            let mut position = Position::new(global.ty, Layout::Std140);
            (position.offset, position.cache) = (block.append(extent), Cache::Constant);
            let name = self.name(global.qualifiers.name)?;
            let ty = self.types.reflected(global.ty);
            members.push(Member { name, offset: position.offset, size: extent.size, ty })?;
            self.define_global(global.id, Pointer::new(Home::Buffer(id), position))?;
        }
        let resource = &mut self.shader.resources[id];
        (resource.size, resource.members) = (block.size, self.lasting.copy(&members)?);
        Ok(())
    }
}
