//! The samplers and images inside a uniform struct, which are resources of their own.

use super::UNSOUND;
use super::globals::name_id;
use super::lower::{Opaques, Representation};
use crate::error::{Result, at_most};
use crate::front::glsl::names::MAX_TOKEN_BYTES;
use crate::front::glsl::names::Name;
use crate::front::glsl::number::push_digits;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::{Composite, Holds};
use crate::front::shared::globals::{self as shared, Global};
use crate::front::shared::types::MAX_DEPTH;
use crate::storage::List;

/// A struct, or a member of one.
#[derive(Clone, Copy)]
struct Member {
    ty: Ty,
    /// The way to it, without and with the lengths of the arrays along it.
    path: Name,
    declarator: Name,
    /// How many arrays are around it, and how many elements they have together.
    arrays: u32,
    count: u32,
    next_field: u32,
}

impl Reader<'_, '_, '_> {
    /// Each sampler of a uniform struct is named by its path, as `light.shadow`, and has all the arrays around it as one.
    #[inline(never)]
    pub(super) fn add_opaque_members(
        &mut self,
        ty: Ty,
        name: Name,
        global: &mut Global,
        globals: &mut List<Global>,
    ) -> Result<()> {
        let (mut open, text) =
            (heapless::Vec::<Member, MAX_DEPTH>::new(), &mut List::new(self.draft.scratch));
        let mut member =
            Member { ty, path: name, declarator: name, arrays: 0, count: 1, next_field: 0 };
        self.enter_arrays(&mut member, text)?;
        loop {
            if member.next_field == self.types.parts(member.ty) {
                let Some(outer) = open.pop() else { return Ok(()) };
                member = outer;
                continue;
            }
            let field = self.types.field(member.ty, member.next_field).declared;
            member.next_field += 1;
            self.draft.spend(1)?;
            if !self.types.has(field.ty, Holds::HANDLE) {
                continue;
            }
            self.draft.spend(64)?;
            let mut inner = Member { ty: field.ty, next_field: 0, ..member };
            for path in [&mut inner.path, &mut inner.declarator] {
                for part in [self.text(*path), b".", self.text(field.name)] {
                    text.extend_from_slice(part)?;
                }
                *path = self.take_path(text)?;
            }
            self.enter_arrays(&mut inner, text)?;
            if inner.ty.is_struct() {
                open.push(core::mem::replace(&mut member, inner)).map_err(|_| UNSOUND)?;
                continue;
            }
            let ty = if inner.arrays > 0 {
                self.types.array_of(inner.ty, inner.count)?
            } else {
                inner.ty
            };
            global.ty = self.lower(
                ty,
                Representation::with(Opaques::Kept(self.image_format(field.qualifiers))),
            )?;
            global.name = Some(name_id(inner.path));
            global.declarator =
                (member.arrays > 0 || inner.arrays > 1).then(|| name_id(inner.declarator));
            let (name, location) = (global.name, global.qualifiers.location);
            global.qualifiers = shared::Qualifiers { name, location, ..Default::default() };
            globals.push(*global)?;
        }
    }

    /// Goes on to the innermost type. `text` is only room to work in.
    fn enter_arrays(&mut self, member: &mut Member, text: &mut List<u8>) -> Result<()> {
        text.extend_from_slice(self.text(member.declarator))?;
        while member.ty.is_array() {
            let Composite { element, length, .. } = self.types[member.ty];
            text.push(b'[')?;
            push_digits(text, length)?;
            text.push(b']')?;
            (member.ty, member.arrays) = (element, member.arrays + 1);
            member.count = member.count.saturating_mul(length);
        }
        self.take_path(text).map(|name| member.declarator = name)
    }

    fn take_path(&mut self, text: &mut List<u8>) -> Result<Name> {
        at_most!(text.len() as u32, "characters in a sampler's path", MAX_TOKEN_BYTES)?;
        self.draft.spend(text.len() as u32 / 4)?;
        self.input.names.intern_copy(text).inspect(|_| text.clear())
    }
}
