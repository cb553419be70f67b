//! The samplers and images inside a uniform struct, which are resources of their own.

use super::globals::name_id;
use super::lower::{Opaques, Representation};
use crate::error::{Result, at_most, internal};
use crate::front::glsl::names::{MAX_TOKEN_BYTES, Name};
use crate::front::glsl::qualifiers::layout;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::globals::{self as shared, Global};
use crate::front::shared::types::MAX_DEPTH;
use crate::interface::subscript;
use crate::storage::List;

/// The way to a member, without and with the lengths of the arrays along it.
#[derive(Clone, Copy)]
struct Path {
    name: Name,
    declarator: Name,
}

impl Reader<'_, '_, '_> {
    /// Each sampler of a uniform struct is named by its path, as `light.shadow`, and has all the arrays around it as one.
    pub(super) fn add_opaque_members(
        &mut self,
        ty: Ty,
        name: Name,
        whole: Global,
        globals: &mut List<Global>,
    ) -> Result<()> {
        let mut open =
            heapless::Vec::<(core::ops::Range<usize>, Path, Option<u32>), MAX_DEPTH>::new();
        let (mut next, mut spelling) = (
            Some((ty, Path { name, declarator: name }, None, None)),
            List::new(self.draft.scratch),
        );
        loop {
            if let Some((ty, mut path, outer, format)) = next {
                path.declarator = self.subscripted(path.declarator, ty, &mut spelling)?;
                let is_nested = outer.is_some() || self.types.dimensions(ty).count() > 1;
                let count = self
                    .types
                    .dimensions(ty)
                    .map(|it| it.length)
                    .chain(outer)
                    .reduce(u32::saturating_mul);
                match self.types.innermost(ty) {
                    Ty::Struct(id) => open
                        .push((self.types.field_range(id), path, count))
                        .map_err(|_| internal!("a type is too deep"))?,
                    opaque => {
                        let ty =
                            count.map_or(Ok(opaque), |count| self.types.array_of(opaque, count))?;
                        let (ty, name) = (
                            self.lower(
                                ty,
                                Representation {
                                    opaques: Opaques::Kept(format),
                                    ..Representation::PLAIN
                                },
                            )?,
                            Some(name_id(path.name)),
                        );
                        globals.push(Global {
                            ty,
                            name,
                            declarator: is_nested.then(|| name_id(path.declarator)),
                            qualifiers: shared::Qualifiers {
                                name,
                                location: whole.qualifiers.location,
                                ..Default::default()
                            },
                            ..whole
                        })?
                    }
                }
            }
            let Some((fields, path, count)) = open.last_mut() else { return Ok(()) };
            self.draft.spend(64 + fields.len() as u32 / 64)?;
            next = match fields
                .map(|index| self.types.fields[index])
                .find(|field| self.types.contents(field.ty).opaques > 0)
            {
                Some(field) => {
                    let format = layout!(field.qualifiers.layouts(&self.layouts), Format);
                    Some((
                        field.ty,
                        Path {
                            name: self.path_to(path.name, field.name, &mut spelling)?,
                            declarator: self.path_to(path.declarator, field.name, &mut spelling)?,
                        },
                        *count,
                        format,
                    ))
                }
                None => open.pop().and(None),
            };
        }
    }

    /// `path` is only room to work in.
    fn path_to(&mut self, outer: Name, member: Name, path: &mut List<u8>) -> Result<Name> {
        path.clear();
        for part in [self.text(outer), ".", self.text(member)] {
            path.extend_from_slice(part.as_bytes())?;
        }
        self.path_name(path)
    }

    fn subscripted(&mut self, name: Name, ty: Ty, path: &mut List<u8>) -> Result<Name> {
        path.clear();
        path.extend_from_slice(self.text(name).as_bytes())?;
        for array in self.types.dimensions(ty) {
            path.extend_from_slice(subscript(array.length).as_bytes())?;
        }
        self.path_name(path)
    }

    fn path_name(&mut self, path: &[u8]) -> Result<Name> {
        at_most!(path.len() as u32, "characters in a sampler's path", MAX_TOKEN_BYTES)?;
        self.draft.spend(path.len() as u32 / 4)?;
        self.name_of(str::from_utf8(path).map_err(|_| internal!("a name that is not UTF-8"))?)
    }
}
