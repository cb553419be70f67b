//! The instructions that declare types.

use super::Translator;
use super::ids::Definition;
use super::numbers::{decoration, dim, op};
use super::operands::Object;
use crate::error::{Result, at_most, malformed, unsupported};
use crate::front::shared::globals::Qualifiers;
use crate::front::shared::types::{ImageClass, ImageType, Kind, Member, Opaque, TypeId, TypeInfo};
use crate::front::shared::wrong_type;
use crate::interface::{Dimension, ImageFormat, Shape};
use crate::ir::Type;

/// Void, and every function's type.
pub const EMPTY: TypeId = TypeId::new(1);
/// The type of every pointer that cannot be a value. Only a variable's must tell its pointee.
pub const POINTER: TypeId = TypeId::new(2);
pub const FIXED_TYPES: usize = POINTER.index() + 1;
const MAX_TYPES: u32 = (1 << u16::BITS) - FIXED_TYPES as u32;

/// A type in the room that an id has for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ShortType(u16);

impl ShortType {
    #[inline]
    pub fn of(ty: TypeId) -> Self {
        Self(ty.index() as u16)
    }

    #[inline]
    pub fn id(self) -> TypeId {
        TypeId::new(self.0.into())
    }
}

impl Translator<'_, '_, '_> {
    /// Makes the types that have constants here, and [`Object::ZERO`].
    pub fn begin_types(&mut self) -> Result<()> {
        self.draft.types.add(&TypeInfo::bare(Kind::Empty))?;
        self.draft.types.add(&TypeInfo::bare(Kind::Pointer))?;
        self.draft.zero(Object::ZERO.ty)
    }

    /// What the type at the first word of an `OpVariable` points to.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn pointee(&mut self) -> TypeId {
        let failure = match self.definition_at(0) {
            Definition::PointerType { pointee, .. } if pointee.id() != POINTER => {
                return pointee.id();
            }
            Definition::PointerType { .. } => unsupported!("a variable that holds a pointer"),
            Definition::Type { ty, .. } => match self.pointers.pointee(ty.id()) {
                Some(pointee) => return pointee,
                None => wrong_type(),
            },
            _ => malformed!("an id is not a type"),
        };
        self.fail(failure);
        TypeId::WORD
    }

    #[inline]
    pub fn declare_pointer_type(&mut self) -> Result<()> {
        let (id, class, pointee) = (self.word(0), self.word(1), self.type_at(2));
        if let Some(ty) = self.variable_pointer_type(class, pointee)? {
            return self.define_type(id, ty);
        }
        let (pointee, notes) = (ShortType::of(pointee), self.claim_notes(id));
        self.define(id, Definition::PointerType { pointee, notes });
        Ok(())
    }

    #[inline(never)]
    pub fn declare_type(&mut self, opcode: u32) -> Result<()> {
        let id = self.word(0);
        if matches!(opcode, op::TypeVoid | op::TypeFunction) {
            return self.define_type(id, EMPTY);
        }
        let info = self.describe_type(opcode, id);
        let ty = self.draft.types.add(info.as_ref().map_err(|&failure| failure)?)?;
        self.define_type(id, ty)
    }

    fn define_type(&mut self, id: u32, ty: TypeId) -> Result<()> {
        let notes = self.claim_notes(id);
        self.define(id, Definition::Type { ty: ShortType::of(ty), notes });
        at_most!((ty.index() + 1).saturating_sub(FIXED_TYPES) as u32, "types", MAX_TYPES)
    }

    fn describe_type(&mut self, opcode: u32, id: u32) -> Result<TypeInfo> {
        let handle = self.draft.habits.bindless.unwrap_or(Type::B64);
        match opcode {
            op::TypeBool => return Ok(TypeInfo::scalar(Type::Bool, false)),
            op::TypeInt | op::TypeFloat => return self.number_type(opcode == op::TypeFloat),
            op::TypeStruct => return self.structure(id),
            op::TypeSampler => return Ok(TypeInfo::opaque(Opaque::Sampler, handle)),
            _ => {}
        }
        let inner = self.type_at(1);
        let opaque = match opcode {
            op::TypeVector | op::TypeMatrix => {
                let (length, types) = (self.word(2), &self.draft.types);
                return match opcode {
                    op::TypeVector => types.vector(inner, length),
                    _ => types.matrix(inner, length),
                };
            }
            op::TypeImage => Opaque::Image(self.image_type(!self.info(inner).is_float)?),
            op::TypeSampledImage => match self.info(inner).kind {
                Kind::Opaque(Opaque::Image(image)) => {
                    Opaque::Combined(ImageType { class: ImageClass::Sampled, ..image })
                }
                _ => return Err(malformed!("a sampled image needs an image")),
            },
            _ => {
                let length = if opcode == op::TypeArray { self.literal(2) } else { 0 };
                if opcode == op::TypeArray && length == 0 {
                    return Err(malformed!("an array has no elements"));
                }
                let stride = self.decoration(id, decoration::ArrayStride);
                return self.draft.types.array(inner, length, stride);
            }
        };
        Ok(TypeInfo::opaque(opaque, handle))
    }

    fn structure(&mut self, id: u32) -> Result<TypeInfo> {
        self.draft.spend(self.operands.len())?;
        let first = self.draft.types.members.len();
        for index in 1..self.operands.len() {
            let member = Member::new(self.type_at(index));
            self.draft.types.members.push(member)?;
        }
        let mut whole = Qualifiers::default();
        self.qualify(id, &mut whole, first)?;
        let mut info = self.draft.types.structure(first)?;
        (info.name, info.is_block) = (whole.name, self.decoration(id, decoration::Block).is_some());
        info.is_buffer_block = self.decoration(id, decoration::BufferBlock).is_some();
        Ok(info)
    }

    fn number_type(&mut self, is_float: bool) -> Result<TypeInfo> {
        const HAS_NARROW: bool = cfg!(feature = "narrow-types");
        let scalar = match self.word(1) {
            8 if HAS_NARROW && !is_float => Type::B8,
            16 if HAS_NARROW => Type::B16,
            32 => Type::B32,
            64 => Type::B64,
            _ if HAS_NARROW => return Err(unsupported!("a number of this width")),
            _ => return Err(unsupported!("numbers other than of 32 or 64 bits")),
        };
        let mut info = TypeInfo::scalar(scalar, is_float);
        info.is_signed = !is_float && scalar != Type::B64 && self.word(2) != 0;
        Ok(info)
    }

    fn image_type(&mut self, holds_integers: bool) -> Result<ImageType> {
        const STORAGE: u32 = 2;
        let (dim, arrayed, multisampled) = (self.word(2), self.word(4) != 0, self.word(5) != 0);
        let class = match self.word(6) {
            _ if dim == dim::DimSubpassData => ImageClass::Subpass,
            STORAGE => ImageClass::Storage,
            _ => ImageClass::Sampled,
        };
        let dimension = match dim {
            dim::Dim1D => Dimension::D1,
            dim::Dim2D | dim::DimSubpassData => Dimension::D2,
            dim::Dim3D => Dimension::D3,
            dim::DimCube => Dimension::Cube,
            dim::DimRect => Dimension::Rect,
            dim::DimBuffer => Dimension::Buffer,
            _ => return Err(unsupported!("an unknown image dimension")),
        };
        let may_be_arrayed = matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube);
        if arrayed && !may_be_arrayed || multisampled && dimension != Dimension::D2 {
            return Err(malformed!("no image has this shape"));
        }
        let format = match self.word(7).checked_sub(1) {
            None => None,
            Some(index) => Some(*FORMATS.get(index as usize).ok_or(unsupported!("64-bit texels"))?),
        };
        let shape = Shape { dimension, arrayed, multisampled };
        Ok(ImageType { shape, class, format, holds_integers })
    }
}

/// SPIR-V's formats from number 1 on.
#[rustfmt::skip]
const FORMATS: [ImageFormat; 39] = {
    use ImageFormat::*;
    [
        Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rg32f, Rg16f, R11fG11fB10f, R16f, Rgba16,
        Rgb10A2, Rg16, Rg8, R16, R8, Rgba16Snorm, Rg16Snorm, Rg8Snorm, R16Snorm, R8Snorm,
        Rgba32i, Rgba16i, Rgba8i, R32i, Rg32i, Rg16i, Rg8i, R16i, R8i, Rgba32ui, Rgba16ui,
        Rgba8ui, R32ui, Rgb10A2ui, Rg32ui, Rg16ui, Rg8ui, R16ui, R8ui,
    ]
};
