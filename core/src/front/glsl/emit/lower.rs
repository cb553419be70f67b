//! GLSL's types as the shared ones. One type has several representations, since a block's rules give it offsets.

use super::packing;
use crate::error::{Result, internal};
use crate::front::glsl::functions::image_type;
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::{Layout, Packing, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Field, Numeric, StructId, Ty};
use crate::front::shared::layout::Extent;
use crate::front::shared::types::{MAX_DEPTH, Member, Opaque, TypeId, TypeInfo};
use crate::interface::ImageFormat;
use crate::ir::{Sign, Type};
use crate::storage::{Arena, List, index_type};

const BUCKETS: usize = 32;
const HANDLE: Numeric = Numeric { base: Base::Uint, rows: 2, columns: 1 };

index_type! {
    EntryId
}

/// What becomes of the samplers and images inside a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opaques {
    Kept(Option<ImageFormat>),
    /// Each is a bindless handle, as a `uvec2`.
    Handles,
    Dropped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Representation {
    pub packing: Option<Packing>,
    pub row_major: bool,
    pub opaques: Opaques,
    /// What a block asks of each of its own members.
    pub align: u32,
}

impl Representation {
    pub const PLAIN: Self =
        Self { packing: None, row_major: false, opaques: Opaques::Kept(None), align: 1 };
}

#[derive(Clone, Copy)]
struct Entry {
    of: (Ty, Representation),
    id: TypeId,
    /// Under its packing.
    extent: Extent,
    next_in_bucket: Option<EntryId>,
}

pub struct Lowered<'f> {
    entries: List<'f, Entry>,
    buckets: [Option<EntryId>; BUCKETS],
}

fn bucket(ty: Ty) -> usize {
    let key = match ty {
        Ty::Numeric(Numeric { base, rows, columns }) => {
            4 * base as usize + usize::from(rows + 5 * columns)
        }
        Ty::Array(id) => id.index(),
        Ty::Struct(id) => id.index(),
        _ => 0,
    };
    key % BUCKETS
}

impl<'f> Lowered<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { entries: List::new(arena), buckets: [None; BUCKETS] }
    }

    /// The entry if there is one, and how many were looked at.
    #[inline]
    fn find(&self, of: (Ty, Representation)) -> (Option<Entry>, u32) {
        let mut steps = 0;
        let mut alike = core::iter::successors(self.buckets[bucket(of.0)], |&id| {
            self.entries[id].next_in_bucket
        });
        let found = alike.find(|&id| {
            steps += 1;
            self.entries[id].of == of
        });
        (found.map(|id| self.entries[id]), steps)
    }
}

impl Reader<'_, '_, '_> {
    #[inline]
    pub(super) fn lower_plain(&mut self, ty: Ty) -> Result<TypeId> {
        self.lower(ty, Representation::PLAIN)
    }

    /// The type of a variable that is written. A bindless one may be given any sampler or image.
    #[inline]
    pub(super) fn lower_held(&mut self, ty: Ty) -> Result<TypeId> {
        match self.has(Feature::Bindless) && self.types.contents(ty).opaques > 0 {
            true => self
                .lower(ty, Representation { opaques: Opaques::Handles, ..Representation::PLAIN }),
            false => self.lower_plain(ty),
        }
    }

    fn known(&mut self, of: (Ty, Representation)) -> Result<Option<Entry>> {
        let (entry, steps) = self.machine.lowered.find(of);
        self.draft.spend(steps / 8).map(|()| entry)
    }

    fn entry(&mut self, of: (Ty, Representation)) -> Result<Entry> {
        self.known(of)?.ok_or(internal!("a type was lowered before its parts"))
    }

    pub(super) fn lower(&mut self, ty: Ty, form: Representation) -> Result<TypeId> {
        match self.known((ty, form))? {
            Some(entry) => Ok(entry.id),
            None => self.lower_with_parts((ty, form)),
        }
    }

    #[inline(never)]
    fn lower_with_parts(&mut self, whole: (Ty, Representation)) -> Result<TypeId> {
        // Each type that is under way, with the number of its next part.
        let mut open = heapless::Vec::<((Ty, Representation), u32), MAX_DEPTH>::new();
        let mut next = Some(whole);
        loop {
            if let Some(part) = next
                && self.known(part)?.is_none()
            {
                open.push((part, 0)).map_err(|_| internal!("a type is too deep"))?;
            }
            let Some(&mut (of, ref mut index)) = open.last_mut() else {
                return self.entry(whole).map(|it| it.id);
            };
            next = self.part_to_lower(of, index);
            if next.is_none() {
                self.add_entry(of)?;
                open.pop();
            }
        }
    }

    fn field_form(&self, field: &Field, form: Representation) -> Option<(Ty, Representation)> {
        let row_major =
            layout!(field.qualifiers.layouts(&self.layouts), RowMajor).unwrap_or(form.row_major);
        let is_kept = form.opaques != Opaques::Dropped || self.types.contents(field.ty).has_number;
        is_kept.then_some((field.ty, Representation { row_major, align: 1, ..form }))
    }

    fn part_to_lower(
        &self,
        (ty, form): (Ty, Representation),
        index: &mut u32,
    ) -> Option<(Ty, Representation)> {
        if let Ty::Struct(id) = ty {
            return self.types.fields_of(id)[*index as usize..].iter().find_map(|field| {
                *index += 1;
                self.field_form(field, form)
            });
        }
        let is_first = core::mem::replace(index, 1) == 0;
        match ty {
            Ty::Array(id) => Some((self.types.arrays[id].element, form)),
            Ty::Opaque(_) if form.opaques == Opaques::Handles => Some((Ty::Numeric(HANDLE), form)),
            Ty::AtomicCounter => Some((Ty::UINT, form)),
            Ty::Numeric(numeric) if form != Representation::PLAIN => {
                Some((Ty::Numeric(numeric), Representation::PLAIN))
            }
            _ => self.types.indexed(ty).map(|(part, _)| (part, form)),
        }
        .filter(|_| is_first)
    }

    fn add_entry(&mut self, of @ (ty, form): (Ty, Representation)) -> Result<()> {
        let part = match ty {
            Ty::Struct(_) => None,
            _ => self.part_to_lower(of, &mut 0).map(|part| self.entry(part)).transpose()?,
        };
        let (packing, types) = (form.packing.unwrap_or(Packing::Std430), &mut self.draft.types);
        let (id, extent) = match (ty, part, form.opaques) {
            (Ty::Struct(id), ..) => self.lower_struct(id, form)?,
            (Ty::Numeric(numeric @ Numeric { base, rows, columns }), ..) => {
                let id = match part {
                    Some(plain) if form != Representation::PLAIN => plain.id,
                    Some(column) if columns > 1 => {
                        types.add(&types.matrix(column.id, columns.into())?)?
                    }
                    Some(component) => types.add(&types.vector(component.id, rows.into())?)?,
                    None => types.add(&TypeInfo {
                        is_signed: base.sign() == Sign::Signed,
                        ..TypeInfo::scalar(base.width(), base.is_float())
                    })?,
                };
                (id, packing.numeric(numeric, form.row_major))
            }
            (Ty::Array(id), Some(element), _) => {
                let length = self.types.arrays[id].length;
                let extent = packing.array(element.extent, length);
                (
                    types.add(&types.array(
                        element.id,
                        length,
                        form.packing.map(|_| extent.stride),
                    )?)?,
                    extent,
                )
            }
            (_, Some(stand_in), _) => (stand_in.id, stand_in.extent),
            (Ty::Opaque(opaque), _, Opaques::Kept(format)) => {
                let mut opaque = image_type(opaque);
                if let Opaque::Image(image) = &mut opaque {
                    image.format = format;
                }
                (types.add(&TypeInfo::opaque(opaque, Type::B64))?, Extent::EMPTY)
            }
            _ => return Err(internal!("a type that has no values")),
        };
        let lowered = &mut self.machine.lowered;
        let next_in_bucket =
            lowered.buckets[bucket(ty)].replace(EntryId::new(lowered.entries.len()));
        Ok(lowered.entries.push(Entry { of, id, extent, next_in_bucket })?)
    }

    fn lower_struct(&mut self, id: StructId, form: Representation) -> Result<(TypeId, Extent)> {
        let (first, mut extent) = (self.draft.types.members.len(), Extent::EMPTY);
        let (at, subject) = (self.draft.at, self.faults.subject);
        for index in self.types.field_range(id) {
            let field = self.types.fields[index];
            let Some(part) = self.field_form(&field, form) else { continue };
            let entry = self.entry(part)?;
            self.blame(field.at, Some(field.name));
            let mut qualifiers = self.shared_qualifiers(field.name, &field.qualifiers)?;
            if let Some(packing) = form.packing {
                let layouts: &[Layout] = field.qualifiers.layouts(&self.layouts);
                let any_order = self.language().is_vulkan();
                qualifiers.offset = Some(packing::place(
                    &mut extent,
                    entry.extent,
                    layouts,
                    form.align,
                    any_order,
                )?);
                qualifiers.row_major = part.1.row_major;
                let matrix = self.types.innermost(field.ty).numeric().filter(|it| it.is_matrix());
                qualifiers.stride = matrix.map(|it| packing.numeric(it, part.1.row_major).stride);
            }
            self.draft.types.members.push(Member { qualifiers, ..Member::new(entry.id) })?;
        }
        (self.draft.at, self.faults.subject) = (at, subject);
        let of = self.types.structs[id];
        let info = self.draft.types.structure(first)?;
        let info = TypeInfo {
            is_block: of.is_block,
            name: of.name.map(|name| name.index() as u32),
            ..info
        };
        Ok((self.draft.types.add(&info)?, form.packing.unwrap_or(Packing::Std430).close(extent)))
    }
}
