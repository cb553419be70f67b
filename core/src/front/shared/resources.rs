//! Buffers, textures, samplers and images, and their reflection.

use super::Draft;
use super::globals::{Class, Global, Spelling};
use super::layout::{Layout, Position};
use super::limits::MAX_ELEMENTS;
use super::narrow_memory::whole_words;
use super::pointer::{Home, Pointer};
use super::system::ATOMIC_COUNTER_SET;
use super::types::{ImageClass, Kind, Opaque, TypeId};
use crate::error::{Result, limit, malformed, unsupported};
use crate::interface::{Resource, ResourceId, ResourceKind, subscript};
use crate::ir::Cache;
use crate::link::bindings::Claim;
use crate::storage::List;

#[derive(Clone, Copy)]
enum Role {
    Bound(ResourceKind),
    /// One of OpenGL's uniforms outside any block.
    Loose,
    AtomicCounter,
}

impl<'s> Draft<'_, '_, 's> {
    pub fn declare_resources(
        &mut self,
        globals: &mut [Global],
        names: &dyn Spelling,
    ) -> Result<()> {
        let (mut loose, mut bound) = (List::new(self.scratch), 0);
        for (index, global) in globals.iter().enumerate() {
            (self.at, self.culprit) = (global.at, global.name);
            match self.role(global)? {
                Some(Role::Loose) => loose.push(index)?,
                role => bound += usize::from(role.is_some()),
            }
        }
        self.shader.resources.expect(bound + loose.len().min(1));
        for global in globals.iter_mut() {
            (self.at, self.culprit) = (global.at, global.name);
            match self.role(global)? {
                Some(Role::Bound(kind)) => self.declare_bound(global, kind, names)?,
                Some(Role::AtomicCounter) => self.declare_atomic_counter(global, names)?,
                Some(Role::Loose) | None => {}
            }
        }
        if !loose.is_empty() {
            self.declare_loose(globals, &loose, names)?;
        }
        self.culprit = None;
        Ok(())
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

    pub(super) fn add_resource(
        &mut self,
        resource: Resource<'s>,
        cache: Cache,
    ) -> Result<ResourceId> {
        self.shader.resources.push(resource)?;
        self.caches.push(cache)?;
        Ok(ResourceId::new(self.caches.len() - 1))
    }

    /// How many arrays deep a resource's type is, and how many elements they have in all. That is 0 if
    /// the outermost has no length, until the code's indices are known.
    fn elements(&self, mut ty: TypeId) -> Result<(u8, u32)> {
        let (mut depth, mut count) = (0, 1u32);
        while self.types[ty].kind == Kind::Array {
            (depth, count) = (depth + 1, count.saturating_mul(self.types[ty].length));
            ty = self.types[ty].element;
        }
        match count {
            0 if depth > 1 => Err(unsupported!("an array of arrays of resources with no length")),
            0 if !cfg!(feature = "khr-extensions") => {
                Err(unsupported!("an array of resources with no length"))
            }
            0..=MAX_ELEMENTS => Ok((depth, count)),
            _ => Err(limit!("elements in an array of resources", MAX_ELEMENTS)),
        }
    }

    fn declarator(&self, name: &str, mut ty: TypeId) -> Result<&'s str> {
        let mut text = List::new(self.scratch);
        text.extend_from_slice(name.as_bytes())?;
        while self.types[ty].kind == Kind::Array {
            text.extend_from_slice(subscript(self.types[ty].length).as_bytes())?;
            ty = self.types[ty].element;
        }
        Ok(str::from_utf8(self.lasting.copy(&text)?).unwrap_or_default())
    }

    fn declare_bound(
        &mut self,
        global: &mut Global,
        kind: ResourceKind,
        names: &dyn Spelling,
    ) -> Result<()> {
        let (outer_arrays, count) = self.elements(global.ty)?;
        let mut resource = Resource::new(kind, global.qualifiers.set, 0);
        if kind == ResourceKind::PushConstants && count == 0 {
            return Err(malformed!("a buffer's type is not a block"));
        }
        if kind != ResourceKind::PushConstants {
            let (id, given) = (ResourceId::new(self.caches.len()), global.qualifiers.binding);
            resource.binding = given.unwrap_or(0);
            self.claims.push(Claim { resource: id, is_given: given.is_some() })?;
        }
        (resource.name, resource.count) = (self.name(global.name, names)?, count);
        resource.declarator = match outer_arrays {
            0 | 1 => self.name(global.declarator, names)?,
            _ => self.declarator(resource.name, global.ty)?,
        };
        let cache = match kind {
            ResourceKind::UniformBuffer | ResourceKind::PushConstants => Cache::Constant,
            _ => global.qualifiers.cache.unwrap_or(Cache::Cached),
        };
        let inner = self.types[global.ty].innermost;
        if matches!(kind, ResourceKind::StorageBuffer | ResourceKind::Image) {
            // glslang puts a block's qualifiers on each of its members.
            let members = self.types.members_of(inner);
            resource.is_unaliased = global.qualifiers.unaliased
                || !members.is_empty() && members.iter().all(|it| it.qualifiers.unaliased);
        }
        let (home, layout) = if let Kind::Opaque(opaque) = self.types[inner].kind {
            if let Opaque::Image(image) | Opaque::Combined(image) = opaque {
                (resource.shape, resource.format) = (Some(image.shape), image.format);
                resource.holds_integers = image.holds_integers;
            }
            resource.location = global.qualifiers.location;
            self.habits.binds_descriptors = true;
            (Home::Descriptor(self.add_resource(resource, cache)?), Layout::Scalars)
        } else {
            resource.size = whole_words(self.types[inner].extents[Layout::Declared].size);
            resource.members = self.block_members(inner, names)?;
            (Home::Buffer(self.add_resource(resource, cache)?), Layout::Declared)
        };
        let mut pointer = Pointer::new(home, Position::new(global.ty, layout));
        (pointer.outer_arrays, pointer.position.cache) = (outer_arrays, cache);
        self.place_global(global, pointer)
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
}
