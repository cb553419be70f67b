//! GLSL's types as the shared ones. One type has several representations, since a block's rules give it offsets.

use super::{UNSOUND, name_id, packing};
use crate::error::Result;
use crate::front::glsl::compact::id_type;
use crate::front::glsl::functions::image_type;
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::{LayoutKind, Packing};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::glsl::types::Holds;
use crate::front::shared::layout::Extent;
use crate::front::shared::types::{MAX_DEPTH, Member, Opaque, TypeId, TypeInfo};
use crate::interface::ImageFormat;
use crate::ir::Sign;
use crate::ir::Type;
use crate::storage::{Arena, List};

const BUCKETS: usize = 32;
const HANDLE: Ty = Ty::vector(Base::Uint, 2);

id_type! {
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
#[repr(align(4))]
pub struct Representation {
    pub packing: Option<Packing>,
    pub row_major: bool,
    pub opaques: Opaques,
    /// The logarithm of the alignment that a block asks of each of its own members.
    pub align: u8,
}

impl Representation {
    pub const PLAIN: Self = Self::with(Opaques::Kept(None));

    pub const fn with(opaques: Opaques) -> Self {
        Self { packing: None, row_major: false, opaques, align: 0 }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    ty: Ty,
    form: Representation,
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
    (ty.bits().wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKETS.ilog2())) as usize
}

impl<'f> Lowered<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { entries: List::with_capacity(arena, 24), buckets: [None; BUCKETS] }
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
        let holds_handles = self.has(Feature::Bindless) && self.types.has(ty, Holds::HANDLE);
        self.lower(
            ty,
            if holds_handles {
                Representation::with(Opaques::Handles)
            } else {
                Representation::PLAIN
            },
        )
    }

    /// The entry if there is one, and how many others were looked at.
    #[inline]
    fn search(&self, ty: Ty, form: Representation) -> (Option<&Entry>, u32) {
        let (mut next, mut steps) = (self.machine.lowered.buckets[bucket(ty)], 0);
        while let Some(entry) = next.map(|id| &self.machine.lowered.entries[id]) {
            if entry.ty == ty && entry.form == form {
                return (Some(entry), steps);
            }
            (next, steps) = (entry.next_in_bucket, steps + 1);
        }
        (None, steps)
    }

    pub(super) fn lower(&mut self, ty: Ty, form: Representation) -> Result<TypeId> {
        // Without a packing, a number has only one.
        let form =
            if ty.is_numeric() && form.packing.is_none() { Representation::PLAIN } else { form };
        match self.search(ty, form) {
            (Some(&Entry { id, .. }), steps) => self.draft.spend(steps / 8).map(|()| id),
            (None, _) => self.lower_with_parts(ty, form),
        }
    }

    #[inline(never)]
    fn lower_with_parts(&mut self, mut ty: Ty, mut form: Representation) -> Result<TypeId> {
        // The types around the one that is under way, each with the number of its next part.
        let (mut open, mut index) =
            (heapless::Vec::<(Ty, Representation, u32), MAX_DEPTH>::new(), 0);
        loop {
            if index == if ty.is_struct() { self.types.parts(ty) } else { 1 } {
                let id = self.add_entry(ty, form)?;
                let Some(outer) = open.pop() else { return Ok(id) };
                (ty, form, index) = outer;
                continue;
            }
            index += 1;
            let Some((part, part_form)) = self.part_to_lower(ty, form, index - 1) else { continue };
            let (entry, steps) = self.search(part, part_form);
            let is_new = entry.is_none();
            self.draft.spend(steps / 4)?;
            if is_new {
                open.push((ty, form, index)).map_err(|_| UNSOUND)?;
                (ty, form, index) = (part, part_form, 0);
            }
        }
    }

    /// A field that is kept, or the one type that any other is made of.
    fn part_to_lower(
        &self,
        ty: Ty,
        mut form: Representation,
        index: u32,
    ) -> Option<(Ty, Representation)> {
        let mut part = self.types.part(ty, index);
        if ty.is_struct() {
            let row_major =
                self.layout(self.types.field(ty, index).declared.qualifiers, LayoutKind::RowMajor);
            (form.row_major, form.align) = (row_major.map_or(form.row_major, |it| it != 0), 0);
            if form.opaques == Opaques::Dropped && !self.types.has(part, Holds::NUMBER) {
                return None;
            }
        } else if ty.is_numeric() && form != Representation::PLAIN {
            (part, form) = (ty, Representation::PLAIN);
        } else if ty.is_opaque() && form.opaques == Opaques::Handles {
            part = HANDLE;
        } else if ty == Ty::COUNTER {
            part = Ty::UINT;
        }
        (part != Ty::FAULTY).then_some((part, form))
    }

    fn lowered_part(&self, ty: Ty, form: Representation, index: u32) -> Option<Entry> {
        let (part, form) = self.part_to_lower(ty, form, index)?;
        self.search(part, form).0.copied()
    }

    fn add_entry(&mut self, ty: Ty, form: Representation) -> Result<TypeId> {
        let part = if ty.is_struct() { None } else { self.lowered_part(ty, form, 0) };
        let (packing, types) = (form.packing.unwrap_or(Packing::Std430), &self.draft.types);
        let mut extent = match &part {
            _ if ty.is_numeric() => packing.numeric(ty, form.row_major),
            Some(element) if ty.is_array() => packing.array(element.extent, self.types.parts(ty)),
            Some(stand_in) => stand_in.extent,
            None => Extent::EMPTY,
        };
        let (length, is_plain) = (self.types.parts(ty), form == Representation::PLAIN);
        let id = 'added: {
            let info = match (part.map(|it| it.id), ty.opaque(), form.opaques) {
                _ if ty.is_struct() => self.lower_struct(ty, form, &mut extent),
                (Some(element), ..) if ty.is_array() => {
                    types.array(element, length, form.packing.map(|_| extent.stride))
                }
                (Some(column), ..) if is_plain && ty.is_matrix() => types.matrix(column, length),
                (Some(component), ..) if is_plain && ty.is_numeric() => {
                    types.vector(component, length)
                }
                (Some(stand_in), ..) => break 'added stand_in,
                (_, Some(opaque), Opaques::Kept(format)) => {
                    let mut opaque = image_type(opaque);
                    if let Opaque::Image(image) = &mut opaque {
                        image.format = format;
                    }
                    Ok(TypeInfo::opaque(opaque, Type::B64))
                }
                _ if ty.is_scalar() => Ok(TypeInfo {
                    is_signed: ty.base().sign() == Sign::Signed,
                    ..TypeInfo::scalar(ty.base().width(), ty.base().is_float())
                }),
                _ => Err(UNSOUND),
            };
            self.draft.types.add(&info?)?
        };
        let lowered = &mut self.machine.lowered;
        let next_in_bucket = lowered.buckets[bucket(ty)];
        lowered.entries.push(Entry { ty, form, id, extent, next_in_bucket })?;
        lowered.buckets[bucket(ty)] = Some(EntryId::new(lowered.entries.len() - 1));
        Ok(id)
    }

    fn lower_struct(
        &mut self,
        ty: Ty,
        form: Representation,
        extent: &mut Extent,
    ) -> Result<TypeInfo> {
        let (first, at, subject) =
            (self.draft.types.members.len(), self.draft.at, self.faults.subject);
        for index in 0..self.types.parts(ty) {
            let Some(part) = self.lowered_part(ty, form, index) else { continue };
            let field = self.types.field(ty, index).declared;
            self.blame_declared(&field);
            let mut qualifiers = self.shared_qualifiers(field.name, field.qualifiers)?;
            if let Some(packing) = form.packing {
                let align =
                    self.layout(field.qualifiers, LayoutKind::Align).unwrap_or(1 << form.align);
                let offset = packing::place(
                    extent,
                    part.extent,
                    qualifiers.offset,
                    align,
                    self.is_vulkan(),
                )?;
                let (inner, row_major) = (self.types.innermost(field.ty), part.form.row_major);
                (qualifiers.offset, qualifiers.row_major) = (Some(offset), row_major);
                qualifiers.stride =
                    inner.is_matrix().then(|| packing.numeric(inner, row_major).stride);
            }
            self.draft.types.members.push(Member { qualifiers, ..Member::new(part.id) })?;
        }
        (self.draft.at, self.faults.subject) = (at, subject);
        *extent = form.packing.unwrap_or(Packing::Std430).close(*extent);
        let mut info = self.draft.types.structure(first)?;
        (info.is_block, info.name) = (ty.is_block(), self.types[ty].name.map(name_id));
        Ok(info)
    }
}
