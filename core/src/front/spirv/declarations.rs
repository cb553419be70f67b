//! The module's global section: everything before the first function.

use core::ops::Range;

use super::decorations::{NAME, WHOLE};
use super::entry_point::Search;
use super::ids::{Definition, InstructionSet};
use super::numbers::{capability, decoration, op};
use super::words::Input;
use super::{Translator, capabilities};
use crate::error::{Failure, Result, malformed, reason, require, unsupported};
use crate::front::shared::fits;
use crate::front::shared::globals::Global;
use crate::front::shared::limits::check_modes;
use crate::front::shared::specialization::given_bits;
use crate::front::shared::types::{Kind, TypeInfo};
use crate::ir::{Folding, Type};
use crate::storage::List;

/// Room for those that are not global variables, few of which have to be kept.
const SPARE_POINTERS: usize = 16;

/// What the module says about itself.
pub struct Features {
    /// From SPIR-V 1.4 on, an entry point lists all its variables, not only inputs and outputs.
    pub lists_all_variables: bool,
    /// GLSL knows a block by its type's name; other languages by its variable's.
    pub is_glsl: bool,
    pub all_precise: bool,
}

impl Features {
    pub fn new(input: &Input) -> Self {
        Self { lists_all_variables: input.minor_version >= 4, is_glsl: false, all_precise: false }
    }
}

/// What has to wait for the end of the section, since it may name what comes later.
struct Pending<'m, 'f> {
    search: Search<'m>,
    /// The words that hold all the execution modes.
    modes: Range<u32>,
    globals: List<'f, Global>,
    workgroup_size: Option<u32>,
}

impl<'m, 'f> Translator<'m, 'f, '_> {
    /// Gives the entry point's function.
    #[inline(never)]
    pub fn read_declarations(&mut self, globals: usize) -> Result<u32> {
        let mut pending = Pending {
            search: Search::new(),
            modes: self.module.len()..0,
            globals: List::with_capacity(self.draft.scratch, globals),
            workgroup_size: None,
        };
        self.draft.pointers.expect(globals + SPARE_POINTERS);
        // A specialisation constant can be an array's length, so it is worked out in any mode.
        self.draft.builder.set_folding(Folding::Exact);
        loop {
            match self.advance() {
                op::Function => break,
                opcode => self.declaration(opcode, &mut pending)?,
            }
            self.check()?;
        }
        self.draft.builder.set_folding(self.draft.request.folding);

        let entry_point = pending.search.outcome()?;
        self.draft.shader.stage = entry_point.stage;
        self.read_modes(entry_point.function, &pending)?;
        self.declare_globals(entry_point.interface, &mut pending.globals)?;
        Ok(entry_point.function)
    }

    #[inline(never)]
    fn read_modes(&mut self, function: u32, pending: &Pending) -> Result<()> {
        self.next = pending.modes.start;
        while self.next < pending.modes.end {
            if matches!(self.advance(), op::ExecutionMode | op::ExecutionModeId)
                && self.word(0) == function
            {
                self.execution_mode()?;
            }
        }
        if let Some(id) = pending.workgroup_size {
            let object = self.object_of(id);
            let sizes = self.span(object, Type::B32);
            fits(sizes.len >= 3)?;
            let (sizes, body) = (sizes.of(&self.draft.pool), self.draft.builder.body());
            for (size, &value) in self.draft.shader.modes.workgroup_size.iter_mut().zip(sizes) {
                *size = body.constant(value).unwrap_or(0) as u32;
            }
        }
        self.check()?;
        check_modes(self.draft.shader.stage, &mut self.draft.shader.modes)
    }

    #[inline]
    fn declaration(&mut self, opcode: u32, pending: &mut Pending<'m, 'f>) -> Result<()> {
        match opcode {
            op::Name | op::MemberName | op::Decorate | op::MemberDecorate => {
                let (id, is_on_member) =
                    (self.word(0), matches!(opcode, op::MemberName | op::MemberDecorate));
                let (member, rest) = if is_on_member { (self.member_at(1), 2) } else { (WHOLE, 1) };
                if matches!(opcode, op::Name | op::MemberName) {
                    return self.add_note(id, member, NAME, self.draft.at + 1 + rest);
                }
                let decoration = self.word(rest);
                return self.decorate(id, member, decoration, self.operands.or_zero(rest + 1));
            }
            op::TypeVoid..=op::TypeStruct | op::TypeFunction => return self.declare_type(opcode),
            op::TypePointer => return self.declare_pointer_type(),
            op::Constant
            | op::ConstantTrue
            | op::ConstantFalse
            | op::SpecConstant
            | op::SpecConstantTrue
            | op::SpecConstantFalse => return self.scalar_constant(opcode),
            op::ConstantComposite | op::SpecConstantComposite => {
                self.begin_result();
                let built_in = self.constant_decoration(decoration::BuiltIn);
                if built_in == Some(spirv::BuiltIn::WorkgroupSize as u32) {
                    pending.workgroup_size = Some(self.result.id);
                }
                return self.construct();
            }
            op::ConstantNull | op::Undef => {
                self.begin_result();
                return self.give_zero();
            }
            op::SpecConstantOp => {
                self.begin_result();
                let opcode = self.word(0) as u16;
                self.operands.skip(1);
                return self.compute(opcode.into());
            }
            op::Variable => return self.global(&mut pending.globals),
            op::GroupDecorate | op::GroupMemberDecorate => {
                return self.decorate_with_group(opcode == op::GroupMemberDecorate);
            }
            op::Capability => return self.capability(),
            op::ExtInstImport => self.import(),
            op::MemoryModel => {
                let is_logical = self.word(0) == spirv::AddressingModel::Logical as u32;
                return require(is_logical, unsupported!("physical addressing"));
            }
            op::SamplerImageAddressingModeNV => {
                let wide = self.word(0) == 64;
                self.draft.habits.bindless = Some(if wide { Type::B64 } else { Type::B32 });
            }
            op::EntryPoint => self.consider_entry_point(&mut pending.search),
            op::ExecutionMode | op::ExecutionModeId => {
                pending.modes = pending.modes.start.min(self.draft.at)..self.next
            }
            op::Source => {
                use spirv::SourceLanguage::{ESSL, GLSL};
                self.features.is_glsl = (ESSL as u32..=GLSL as u32).contains(&self.word(0));
            }
            op::ExtInst | op::ExtInstWithForwardRefsKHR => {
                let outside = malformed!("an extended instruction outside a function");
                return require(self.is_ignored(), outside);
            }
            op::Nop
            | op::Extension
            | op::SourceContinued
            | op::SourceExtension
            | op::String
            | op::Line
            | op::NoLine
            | op::ModuleProcessed
            | op::DecorationGroup
            | op::DecorateId
            | op::DecorateString
            | op::MemberDecorateString => {}
            _ => return self.refuse(opcode),
        }
        Ok(())
    }

    fn capability(&mut self) -> Result<()> {
        let (number, habits) = (self.word(0), &mut self.draft.habits);
        match number {
            capability::ClipDistance => habits.clips = true,
            capability::CullDistance => habits.culls = true,
            capability::BindlessTextureNV => habits.bindless = Some(Type::B64),
            capability::VariablePointers | capability::VariablePointersStorageBuffer => {
                self.pointers.is_enabled = true
            }
            capability::ShaderNonUniform => self.draft.shader.modes.non_uniform_indices = true,
            _ => {}
        }
        require(capabilities::is_supported(number), Failure::numbered(reason!(Capability), number))
    }

    fn import(&mut self) {
        const IGNORED: &[&str] = &["NonSemantic.", "OpenCL.DebugInfo.", "DebugInfo"];
        let (id, name) = (self.word(0), self.operands.after(1).text());
        let set = if name.starts_with(b"GLSL.std.450") {
            InstructionSet::Glsl
        } else if IGNORED.iter().any(|start| name.starts_with(start.as_bytes())) {
            InstructionSet::Ignored
        } else {
            InstructionSet::Unknown
        };
        self.define(id, Definition::Set(set));
    }

    #[inline(never)]
    fn scalar_constant(&mut self, opcode: u32) -> Result<()> {
        self.begin_result();
        let mut bits = match opcode {
            op::Constant | op::SpecConstant => {
                u64::from(self.word(0)) | u64::from(self.operands.or_zero(1)) << u32::BITS
            }
            _ => matches!(opcode, op::ConstantTrue | op::SpecConstantTrue).into(),
        };
        let &TypeInfo { kind, scalar, is_float, .. } = self.result_info();
        fits(kind == Kind::Scalar)?;
        if opcode >= op::SpecConstantTrue
            && let Some(key) = self.constant_decoration(decoration::SpecId)
        {
            bits = given_bits(self.draft.request.options, key, scalar, is_float)?.unwrap_or(bits);
        }
        let bits = if scalar == Type::Bool { (bits != 0).into() } else { bits };
        let start = self.draft.pool_end();
        self.draft.pool.push(self.draft.builder.constant(scalar, bits)?)?;
        self.define_result(start);
        Ok(())
    }
}
