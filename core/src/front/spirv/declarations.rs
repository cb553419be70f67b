//! The module's global section: everything before the first function.

use spirv::{Capability, Dim, Op, SourceLanguage};

use super::entry_point::{EntryPoint, Search};
use super::ids::{Definition, InstructionSet, Operation};
use super::words::{HEADER_WORDS, Header, Instruction, Words};
use super::{Translator, capabilities};
use crate::error::{Cause, Failure, Result, malformed, unsupported};
use crate::front::shared::built_in::BuiltIn;
use crate::front::shared::fits;
use crate::front::shared::globals::{Global, Qualifiers};
use crate::front::shared::layout::PerLayout;
use crate::front::shared::limits::check_modes;
use crate::front::shared::specialization::given_bits;
use crate::front::shared::types::{ImageClass, ImageType, Kind, Member, Opaque, TypeId, TypeInfo};
use crate::interface::{Dimension, ImageFormat, Shape};
use crate::ir::{Folding, Type};
use crate::storage::List;

/// What the module says about itself.
pub struct Features {
    /// From SPIR-V 1.4 on, an entry point lists all its variables, not only inputs and outputs.
    pub lists_all_variables: bool,
    /// GLSL knows a block by its type's name; other languages by its variable's.
    pub is_glsl: bool,
    pub all_precise: bool,
}

impl Features {
    pub fn new(header: &Header) -> Self {
        Self { lists_all_variables: header.minor_version >= 4, is_glsl: false, all_precise: false }
    }
}

/// What has to wait for the end of the section, since it may name what comes later.
struct Pending<'m, 'f> {
    search: Search<'m>,
    modes: List<'f, u32>,
    globals: List<'f, Global>,
    workgroup_size: Option<u32>,
}

fn member_number(word: u32) -> Result<Option<u16>> {
    u16::try_from(word).map(Some).map_err(|_| malformed!("a member does not exist"))
}

impl<'m, 'f> Translator<'m, 'f, '_> {
    /// Gives the entry point's function.
    pub fn read_declarations(&mut self) -> Result<u32> {
        let mut pending = Pending {
            search: Search::new(),
            modes: List::new(self.draft.scratch),
            globals: List::with_capacity(self.draft.scratch, 16),
            workgroup_size: None,
        };
        // A specialisation constant can be an array's length, so it is worked out in any mode.
        self.draft.builder.set_folding(Folding::Exact);
        self.draft.at = HEADER_WORDS;
        loop {
            let instruction = self.words.instruction(self.draft.at)?;
            if instruction.op == Op::Function {
                break;
            }
            self.declaration(instruction, &mut pending)?;
            self.draft.at = instruction.end;
        }
        self.draft.builder.set_folding(self.draft.request.folding);
        self.features.all_precise |= self.decorations.any_invariant;
        let functions = self.draft.at;
        self.find_blocks()?;

        self.draft.at = functions;
        let entry_point = pending.search.outcome()?;
        self.draft.shader.stage = entry_point.stage;
        self.read_modes(entry_point, &pending)?;
        self.declare_globals(entry_point, &mut pending.globals)?;
        Ok(entry_point.function)
    }

    fn read_modes(&mut self, entry_point: EntryPoint, pending: &Pending) -> Result<()> {
        for &at in pending.modes.iter() {
            let operands = self.words.instruction(at)?.operands;
            if operands.get(0)? == entry_point.function {
                self.draft.at = at;
                self.execution_mode(operands.skip(1))?;
            }
        }
        if let Some(id) = pending.workgroup_size {
            let size =
                self.words(id)?.map(|size| self.draft.builder.body().constant(size).unwrap_or(0));
            self.draft.shader.modes.workgroup_size = size.map(|size| size as u32);
        }
        check_modes(self.draft.shader.stage, &mut self.draft.shader.modes)
    }

    fn declaration(
        &mut self,
        instruction: Instruction<'m>,
        pending: &mut Pending<'m, 'f>,
    ) -> Result<()> {
        let Instruction { op, operands, .. } = instruction;
        match op {
            Op::Name => self.decorations.name(operands.get(0)?, None, self.draft.at + 2),
            Op::MemberName => {
                let member = member_number(operands.get(1)?)?;
                self.decorations.name(operands.get(0)?, member, self.draft.at + 3)
            }
            Op::Decorate => self.decorations.decorate(operands.get(0)?, None, operands.skip(1)),
            Op::MemberDecorate => {
                let member = member_number(operands.get(1)?)?;
                self.decorations.decorate(operands.get(0)?, member, operands.skip(2))
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => self.decorate_with_group(op, operands),
            Op::Capability => self.capability(operands.get(0)?),
            Op::ExtInstImport => self.import(operands),
            Op::MemoryModel => match operands.get(0)? == spirv::AddressingModel::Logical as u32 {
                true => Ok(()),
                false => Err(unsupported!("physical addressing")),
            },
            Op::SamplerImageAddressingModeNV => {
                let wide = operands.get(0)? == 64;
                self.draft.habits.bindless = Some(if wide { Type::B64 } else { Type::B32 });
                Ok(())
            }
            Op::EntryPoint => pending.search.consider(operands, self.draft.request.options),
            Op::ExecutionMode | Op::ExecutionModeId => Ok(pending.modes.push(self.draft.at)?),
            Op::Source => {
                let language = SourceLanguage::from_u32(operands.get(0)?);
                self.features.is_glsl =
                    matches!(language, Some(SourceLanguage::GLSL | SourceLanguage::ESSL));
                Ok(())
            }
            Op::Variable => {
                Ok(pending.globals.extend_from_slice(self.global(operands)?.as_slice())?)
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                match self.definition(operands.get(2)?)? {
                    Definition::Set(InstructionSet::Ignored) => Ok(()),
                    _ => Err(malformed!("an extended instruction outside a function")),
                }
            }
            Op::Nop
            | Op::Extension
            | Op::SourceContinued
            | Op::SourceExtension
            | Op::String
            | Op::Line
            | Op::NoLine
            | Op::ModuleProcessed
            | Op::DecorationGroup
            | Op::DecorateId
            | Op::DecorateString
            | Op::MemberDecorateString => Ok(()),
            _ if op.is_type() => self.declare_type(op, operands),
            _ if op.is_constant() || op == Op::Undef => {
                let operation = self.operation(operands)?;
                if matches!(op, Op::ConstantComposite | Op::SpecConstantComposite)
                    && self.decorations.of(operation.id).built_in == Some(BuiltIn::WorkgroupSize)
                {
                    pending.workgroup_size = Some(operation.id);
                }
                self.constant(op, operation)
            }
            _ => Err(Failure::numbered(&Cause::Instruction, op as u32)),
        }
    }

    fn decorate_with_group(&mut self, op: Op, operands: Words) -> Result<()> {
        for target in operands.skip(1).groups(if op == Op::GroupDecorate { 1 } else { 2 }) {
            let member = target.optional(1).map_or(Ok(None), member_number)?;
            let count = self.decorations.apply_group(operands.get(0)?, target.get(0)?, member)?;
            self.draft.spend(count)?;
        }
        Ok(())
    }

    fn capability(&mut self, number: u32) -> Result<()> {
        match Capability::from_u32(number).filter(|&known| capabilities::is_supported(known)) {
            None => return Err(Failure::numbered(&Cause::Capability, number)),
            Some(Capability::ClipDistance) => self.draft.habits.clips = true,
            Some(Capability::CullDistance) => self.draft.habits.culls = true,
            Some(Capability::BindlessTextureNV) => self.draft.habits.bindless = Some(Type::B64),
            Some(Capability::VariablePointers | Capability::VariablePointersStorageBuffer) => {
                self.pointers.is_enabled = true
            }
            Some(Capability::ShaderNonUniform) => {
                self.draft.shader.modes.non_uniform_indices = true
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn import(&mut self, operands: Words) -> Result<()> {
        let starts_with = |text: &str| operands.skip(1).text().take(text.len()).eq(text.bytes());
        let set = if starts_with("GLSL.std.450") {
            InstructionSet::Glsl
        } else if ["NonSemantic.", "OpenCL.DebugInfo.", "DebugInfo"].into_iter().any(starts_with) {
            InstructionSet::Ignored
        } else {
            InstructionSet::Unknown
        };
        self.define(operands.get(0)?, Definition::Set(set))
    }

    pub fn pointee(&self, pointer: TypeId) -> Result<TypeId> {
        if let Some(pointee) = self.pointers.pointee(pointer) {
            return Ok(pointee);
        }
        fits(self.draft.types[pointer].kind == Kind::Pointer)?;
        let pointee = self.draft.types[pointer].element;
        match self.draft.types[pointee].kind {
            Kind::Pointer => Err(unsupported!("a variable that holds a pointer")),
            _ => Ok(pointee),
        }
    }

    fn declare_type(&mut self, op: Op, operands: Words) -> Result<()> {
        let id = operands.get(0)?;
        if op == Op::TypePointer
            && let Some(ty) = self.variable_pointer_type(operands.get(1)?, operands.get(2)?)?
        {
            return self.define(id, Definition::Type(ty));
        }
        let handle = self.draft.habits.bindless.unwrap_or(Type::B64);
        let inner = || self.type_of(operands.get(1)?);
        let info = match op {
            Op::TypeVoid | Op::TypeFunction => TypeInfo::bare(Kind::Empty, TypeId::WORD),
            Op::TypeBool => TypeInfo::scalar(Type::Bool, false),
            Op::TypeInt | Op::TypeFloat => number_type(op == Op::TypeFloat, operands.skip(1))?,
            Op::TypeVector => self.draft.types.vector(inner()?, operands.get(2)?)?,
            Op::TypeMatrix => self.draft.types.matrix(inner()?, operands.get(2)?)?,
            Op::TypeArray => match (inner()?, self.literal(operands.get(2)?)?) {
                (_, 0) => return Err(malformed!("an array has no elements")),
                (element, length) => {
                    self.draft.types.array(element, length, self.decorations.of(id).stride)?
                }
            },
            Op::TypeRuntimeArray => {
                self.draft.types.array(inner()?, 0, self.decorations.of(id).stride)?
            }
            Op::TypeStruct => self.structure(id, operands.skip(1))?,
            Op::TypePointer => TypeInfo::bare(Kind::Pointer, self.type_of(operands.get(2)?)?),
            Op::TypeSampler => TypeInfo::opaque(Opaque::Sampler, handle),
            Op::TypeImage => {
                let holds_integers = !self.draft.types[inner()?].is_float;
                TypeInfo::opaque(
                    Opaque::Image(image_type(operands.skip(2), holds_integers)?),
                    handle,
                )
            }
            Op::TypeSampledImage => match self.draft.types[inner()?].kind {
                Kind::Opaque(Opaque::Image(image)) => {
                    let image = ImageType { class: ImageClass::Sampled, ..image };
                    TypeInfo::opaque(Opaque::Combined(image), handle)
                }
                _ => return Err(malformed!("a sampled image needs an image")),
            },
            _ => return Err(Failure::numbered(&Cause::Instruction, op as u32)),
        };
        let ty = self.draft.types.add(info)?;
        self.define(id, Definition::Type(ty))
    }

    fn structure(&mut self, id: u32, members: Words) -> Result<TypeInfo> {
        self.draft.spend(members.len())?;
        let first = self.draft.types.members.len();
        self.draft.types.members.expect((first + members.len() as usize).max(2 * first + 8));
        for member in members.iter() {
            let (ty, qualifiers) = (self.type_of(member)?, Qualifiers::default());
            self.draft.types.members.push(Member {
                ty,
                offsets: PerLayout::new(|_| 0),
                qualifiers,
            })?;
        }
        self.decorations.of_members(id, &mut self.draft.types.members[first..])?;
        let Qualifiers { buffer_block: is_buffer_block, block: is_block, name, .. } =
            self.decorations.of(id);
        Ok(TypeInfo { is_block, is_buffer_block, name, ..self.draft.types.structure(first)? })
    }

    fn constant(&mut self, op: Op, operation: Operation<'m>) -> Result<()> {
        let Operation { ty, id, operands } = operation;
        let default = match op {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::Constant | Op::SpecConstant => {
                u64::from(operands.get(0)?) | u64::from(operands.optional(1).unwrap_or(0)) << 32
            }
            Op::ConstantComposite | Op::SpecConstantComposite => return self.construct(operation),
            Op::ConstantNull | Op::Undef => return self.define_zero(operation),
            Op::SpecConstantOp => {
                let opcode = operands.get(0)? as u16;
                let op = Op::from_u32(opcode.into())
                    .ok_or(Failure::numbered(&Cause::Instruction, opcode.into()))?;
                return self.compute(op, Operation { operands: operands.skip(1), ..operation });
            }
            _ => return Err(Failure::numbered(&Cause::Instruction, op as u32)),
        };
        let key = match op {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                self.decorations.of(id).specialization
            }
            _ => None,
        };
        let TypeInfo { kind, scalar, is_float, .. } = self.draft.types[ty];
        fits(kind == Kind::Scalar)?;
        let options = self.draft.request.options;
        let given = key.map_or(Ok(None), |key| given_bits(options, key, scalar, is_float))?;
        let bits = given.unwrap_or(default);
        let value = match scalar {
            Type::Bool => self.draft.builder.bool(bits != 0)?,
            scalar => self.draft.builder.constant(scalar, bits)?,
        };
        self.define_values(operation, &[value])
    }
}

/// `operands` start at the width.
fn number_type(is_float: bool, operands: Words) -> Result<TypeInfo> {
    const HAS_NARROW: bool = cfg!(feature = "narrow-types");
    let scalar = match operands.get(0)? {
        8 if HAS_NARROW && !is_float => Type::B8,
        16 if HAS_NARROW => Type::B16,
        32 => Type::B32,
        64 => return Ok(TypeInfo::scalar(Type::B64, is_float)),
        _ if HAS_NARROW => return Err(unsupported!("a number of this width")),
        _ => return Err(unsupported!("numbers other than of 32 or 64 bits")),
    };
    let is_signed = !is_float && operands.get(1)? != 0;
    Ok(TypeInfo { is_signed, ..TypeInfo::scalar(scalar, is_float) })
}

/// `operands` start at the dimension.
fn image_type(operands: Words, holds_integers: bool) -> Result<ImageType> {
    const STORAGE: u32 = 2;
    let mut class =
        if operands.get(4)? == STORAGE { ImageClass::Storage } else { ImageClass::Sampled };
    let dimension = match Dim::from_u32(operands.get(0)?) {
        Some(Dim::Dim1D) => Dimension::D1,
        Some(Dim::Dim2D) => Dimension::D2,
        Some(Dim::Dim3D) => Dimension::D3,
        Some(Dim::DimCube) => Dimension::Cube,
        Some(Dim::DimRect) => Dimension::Rect,
        Some(Dim::DimBuffer) => Dimension::Buffer,
        Some(Dim::DimSubpassData) => {
            class = ImageClass::Subpass;
            Dimension::D2
        }
        _ => return Err(unsupported!("an unknown image dimension")),
    };
    let (arrayed, multisampled) = (operands.get(2)? != 0, operands.get(3)? != 0);
    let may_be_arrayed = matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube);
    if arrayed && !may_be_arrayed || multisampled && dimension != Dimension::D2 {
        return Err(malformed!("no image has this shape"));
    }
    let format = match operands.get(5)?.checked_sub(1) {
        None => None,
        Some(index) => Some(*FORMATS.get(index as usize).ok_or(unsupported!("64-bit texels"))?),
    };
    Ok(ImageType {
        shape: Shape { dimension, arrayed, multisampled },
        class,
        format,
        holds_integers,
    })
}

/// SPIR-V's formats from number 1 on.
const FORMATS: [ImageFormat; 39] = {
    use ImageFormat::*;
    [
        Rgba32f,
        Rgba16f,
        R32f,
        Rgba8,
        Rgba8Snorm,
        Rg32f,
        Rg16f,
        R11fG11fB10f,
        R16f,
        Rgba16,
        Rgb10A2,
        Rg16,
        Rg8,
        R16,
        R8,
        Rgba16Snorm,
        Rg16Snorm,
        Rg8Snorm,
        R16Snorm,
        R8Snorm,
        Rgba32i,
        Rgba16i,
        Rgba8i,
        R32i,
        Rg32i,
        Rg16i,
        Rg8i,
        R16i,
        R8i,
        Rgba32ui,
        Rgba16ui,
        Rgba8ui,
        R32ui,
        Rgb10A2ui,
        Rg32ui,
        Rg16ui,
        Rg8ui,
        R16ui,
        R8ui,
    ]
};
