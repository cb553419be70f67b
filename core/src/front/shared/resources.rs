//! Buffers, textures, samplers and images, and their reflection.

use super::Draft;
use super::globals::{Class, Global, Spelling};
use super::layout::{Layout, Position};
use super::limits::MAX_ELEMENTS;
use super::narrow_memory::whole_words;
use super::pointer::{Home, Pointer};
use super::system::ATOMIC_COUNTER_SET;
use super::types::{ImageClass, Kind, Opaque, TypeId};
use crate::error::{Failure, Result, limit, malformed, unsupported};
use crate::interface::{Resource, ResourceId, ResourceKind, subscript};
use crate::ir::{Built, Cache};
use crate::link::bindings::Claim;
use crate::storage::List;

const NOT_A_BLOCK: Failure = malformed!("a buffer's type is not a block");

#[derive(Clone, Copy)]
enum Role {
    Bound(ResourceKind),
    /// One of OpenGL's uniforms outside any block.
    Loose,
    AtomicCounter,
}

impl<'s> Draft<'_, '_, 's> {
    #[inline(never)]
    pub fn declare_resources(
        &mut self,
        globals: &mut [Global],
        names: &dyn Spelling,
    ) -> Result<()> {
        let (mut has_loose, mut count) = (false, 0);
        for global in globals.iter() {
            (self.at, self.culprit) = (global.at, global.name);
            match self.role(global)? {
                Some(Role::Loose) => has_loose = true,
                role => count += usize::from(role.is_some()),
            }
        }
        self.shader.resources.expect(count + usize::from(has_loose));
        for global in globals.iter_mut() {
            (self.at, self.culprit) = (global.at, global.name);
            match self.role(global)? {
                Some(Role::Bound(kind)) => self.declare_bound(global, kind, names)?,
                Some(Role::AtomicCounter) => self.declare_atomic_counter(global, names)?,
                Some(Role::Loose) | None => {}
            }
        }
        if has_loose {
            self.declare_loose(globals, names)?;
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
                return Err(NOT_A_BLOCK);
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

    /// The rest of the resource is to be filled in.
    pub(super) fn add_resource(&mut self, kind: ResourceKind, cache: Cache) -> Built<ResourceId> {
        self.shader.resources.push(Resource::new(kind, 0, 0))?;
        self.caches.push(cache)?;
        Ok(ResourceId::new(self.caches.len() - 1))
    }

    /// How many arrays deep a resource's type is, and how many elements they have in all. That is 0 if
    /// the outermost has no length, until the code's indices are known.
    fn elements(&self, ty: TypeId) -> Result<(u8, u32)> {
        let (depth, count) = self.types.arrays(ty);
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
        let ((outer_arrays, count), qualifiers) = (self.elements(global.ty)?, &global.qualifiers);
        let cache = match kind {
            ResourceKind::PushConstants if count == 0 => return Err(NOT_A_BLOCK),
            ResourceKind::UniformBuffer | ResourceKind::PushConstants => Cache::Constant,
            _ => qualifiers.cache.unwrap_or(Cache::Cached),
        };
        let (id, name) = (self.add_resource(kind, cache)?, self.name(global.name, names)?);
        let declarator = match outer_arrays {
            0 | 1 => self.name(global.declarator, names)?,
            _ => self.declarator(name, global.ty)?,
        };
        let (inner, resource) = (self.types[global.ty].innermost, &mut self.shader.resources[id]);
        (resource.name, resource.declarator) = (name, declarator);
        (resource.set, resource.count) = (qualifiers.set, count);
        if kind != ResourceKind::PushConstants {
            resource.binding = qualifiers.binding.unwrap_or(0);
            self.claims.push(Claim { resource: id, is_given: qualifiers.binding.is_some() })?;
        }
        if matches!(kind, ResourceKind::StorageBuffer | ResourceKind::Image) {
            // glslang puts a block's qualifiers on each of its members.
            let members = self.types.members_of(inner);
            resource.is_unaliased = qualifiers.unaliased
                || !members.is_empty() && members.iter().all(|it| it.qualifiers.unaliased);
        }
        let mut pointer =
            Pointer::new(Home::Buffer(id), Position::new(global.ty, Layout::Declared));
        (pointer.outer_arrays, pointer.position.cache) = (outer_arrays, cache);
        if let Kind::Opaque(opaque) = self.types[inner].kind {
            if let Opaque::Image(image) | Opaque::Combined(image) = opaque {
                (resource.shape, resource.format) = (Some(image.shape), image.format);
                resource.holds_integers = image.holds_integers;
            }
            resource.location = qualifiers.location;
            self.habits.binds_descriptors = true;
            (pointer.home, pointer.position.layout) = (Home::Descriptor(id), Layout::Scalars);
        } else {
            resource.size = whole_words(self.types[inner].extents[Layout::Declared].size);
            self.list_block(id, inner, names)?;
        }
        self.place_global(global, &pointer)
    }

    fn declare_atomic_counter(&mut self, global: &mut Global, names: &dyn Spelling) -> Result<()> {
        let id = self.add_resource(ResourceKind::StorageBuffer, Cache::Cached)?;
        let mut pointer = Pointer::new(Home::Buffer(id), Position::new(global.ty, Layout::Packed));
        pointer.position.offset = global.qualifiers.offset.unwrap_or(0);
        let (name, size) =
            (self.name(global.name, names)?, self.types[global.ty].extents[Layout::Packed].size);
        let resource = &mut self.shader.resources[id];
        (resource.set, resource.binding) =
            (ATOMIC_COUNTER_SET, global.qualifiers.binding.unwrap_or(0));
        (resource.name, resource.size) = (name, pointer.position.offset.saturating_add(size));
        self.place_global(global, &pointer)
    }
}
