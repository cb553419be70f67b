//! Indices, members, swizzles and `length()`.

use super::operand::{Operand, Part, UNSIZED};
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::code::{Class, Op, Swizzle};
use crate::front::glsl::faults::Note;
use crate::front::glsl::functions;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Words;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::glsl::types::{Field, FieldId, Holds};
use crate::front::shared::built_in::BuiltIn;
use crate::interface::Stage;

/// The set of letters that a byte is in, from 1, and the component that it names.
const fn letter(byte: u8) -> (u8, u32) {
    match byte {
        b'x'..=b'z' => (1, (byte - b'x') as u32),
        b'w' => (1, 3),
        b'r' => (2, 0),
        b'g' => (2, 1),
        b'b' => (2, 2),
        b'a' => (2, 3),
        b's' | b't' => (3, (byte - b's') as u32),
        b'p' | b'q' => (3, (byte - b'p') as u32 + 2),
        _ => (0, u32::MAX),
    }
}

impl Reader<'_, '_, '_> {
    pub fn member(&mut self, name: Name) -> Result<()> {
        let ty = self.operand.ty;
        if ty.columns() == 1 && (ty.rows() > 1 || self.has(Feature::ShadingLanguage420Pack)) {
            return self.take_components(self.text(name));
        }
        if !ty.is_struct() {
            return self.refuse(malformed!("this type has no members"), ty);
        }
        if Some(ty) == self.settings.vertex_block {
            return self.vertex_member(name);
        }
        let is_it = |field: &Field| field.declared.name == Some(name);
        let Some(index) = self.types.fields_of(ty).iter().position(is_it) else {
            return self.refuse(malformed!("there is no such member"), ty);
        };
        self.draft.spend(index as u32 / 16)?;
        self.field(self.types.field_id(ty, index as u32))
    }

    fn take_components(&mut self, letters: &[u8]) -> Result<()> {
        let (ty, mut swizzle, mut count) = (self.operand.ty, Swizzle::default(), 0);
        let (mut part, mut taken, mut earlier_set) =
            (self.operand.part.max(Part::Swizzled), 0, None);
        for &byte in letters {
            let (set, component) = letter(byte);
            if count == 4
                || component >= ty.rows()
                || earlier_set.replace(set).is_some_and(|it| it != set)
            {
                return self.refuse(malformed!("the vector has no such components"), ty);
            }
            part = if taken >> component & 1 != 0 { Part::Repeated } else { part };
            (swizzle, count, taken) =
                (swizzle.with(count, component), count + 1, taken | 1u32 << component);
        }
        if ty.rows() > 1 && count > 1 {
            self.check_arithmetic(ty)?;
        }
        (self.operand.ty, self.operand.part) = (ty.with_rows(count), part);
        self.push(Op::Swizzle(swizzle, count as u8))
    }

    pub fn field(&mut self, id: FieldId) -> Result<()> {
        let (whole, field) = (self.operand.ty, &self.types.fields[id].declared);
        (self.operand.ty, self.operand.part) = (field.ty, Part::Inner);
        if whole.is_block() {
            (self.operand.part, self.operand.field) = (Part::Field, Some(id));
            self.operand.is_write_only |= field.has(Words::WRITE_ONLY);
        }
        self.push(Op::Field(self.types.field_index(whole, id)))
    }

    /// How many elements, columns or components the latest operand has.
    fn indexed_length(&mut self, otherwise: Failure) -> Result<u32> {
        self.blame_operand();
        let (ty, length) = (self.operand.ty, self.types.parts(self.operand.ty));
        if ty.is_struct() || length == 0 && !ty.is_array() {
            self.refuse(otherwise, ty)?;
        }
        Ok(length)
    }

    pub fn index(&mut self, index: &Operand) -> Result<()> {
        let (ty, length) =
            (self.operand.ty, self.indexed_length(malformed!("this type has no elements"))?);
        if !index.ty.is_scalar() || !index.ty.is_integer() {
            return self.refuse(malformed!("an index must be an integer"), index.ty);
        }
        if ty.is_numeric() {
            self.check_arithmetic(ty)?;
        }
        let is_foreign = self.stage() == Stage::TessControl && self.is_in_other_vertex(index);
        let known = if index.is_constant { self.known_index(index, length)? } else { None };
        if let Some(value) = known {
            self.take_back(index.start);
            self.reach(value + 1)?;
        } else {
            self.check_dynamic_index(length)?;
        }
        let array = &mut self.operand;
        (array.ty, array.part) = (self.types.part(ty, 0), array.part.max(Part::Inner));
        array.is_foreign |= is_foreign;
        array.is_constant &= index.is_constant;
        self.push(known.map_or(Op::Index, Op::Element))
    }

    /// For a control shader.
    fn is_in_other_vertex(&self, index: &Operand) -> bool {
        let own = Some(Role::Wired(BuiltIn::InvocationId));
        let array = self.operand.variable_as(Part::Whole).map(|id| self.variable(id));
        array.is_some_and(|it| it.class == Class::Output && self.is_per_vertex(it))
            && !matches!(*self.code_from(index.start), [Op::Read(id)] if self.variable(id).role() == own)
    }

    /// One that specialisation may have put out of range is left for run time, since it may be in dead code.
    fn known_index(&mut self, index: &Operand, length: u32) -> Result<Option<u32>> {
        let found = self.evaluate_integer(index.start, index.ty)?;
        let end = if length == 0 { i32::MAX as u32 } else { length };
        match u32::try_from(found) {
            Ok(value) if value < end => Ok(Some(value)),
            _ if self.is_specialized(index.start) || self.settings.has_specialized_length => {
                Ok(None)
            }
            _ => {
                Err(self
                    .noted(malformed!("the index is out of range"), Note::Index { found, length }))
            }
        }
    }

    /// Notes how many elements an array has at the least.
    fn reach(&mut self, count: u32) -> Result<()> {
        let reach = match self.operand {
            Operand { part: Part::Whole, variable: Some(id), .. } => {
                self.check_built_in_length(id, count)?;
                &mut self.variable_mut(id).reach
            }
            Operand { part: Part::Field, variable: Some(_), field: Some(id), .. } => {
                &mut self.types.fields[id].reach
            }
            _ => return Ok(()),
        };
        *reach = count.max(*reach);
        Ok(())
    }

    /// Whether the latest operand is the array that ends a storage block, and takes what is left of it.
    fn has_run_time_length(&self) -> bool {
        let Some((id, field)) = self.operand.variable_as(Part::Field).zip(self.operand.field)
        else {
            return false;
        };
        let (class, block) =
            (self.variable(id).class, self.types.innermost(self.variable(id).declared.ty));
        self.has_open_end(class)
            && self.types.field_index(block, field) + 1 == self.types.parts(block)
    }

    fn check_dynamic_index(&mut self, length: u32) -> Result<()> {
        let (Operand { ty, part, variable, .. }, class) = (self.operand, self.operand_class());
        let is_open = length == 0 && !self.has_run_time_length();
        if is_open {
            let holds = self.types.holds(ty);
            let is_resource =
                holds.has(Holds::BLOCK) || holds.has(Holds::HANDLE) && !holds.has(Holds::STRUCT);
            let is_uniform =
                part == Part::Whole && matches!(class, Some(Class::Uniform | Class::Buffer));
            require(is_resource && is_uniform && self.has(Feature::NonUniform), UNSIZED)?;
        }
        let Some(variable) = variable.filter(|_| ty.is_array()).map(|id| self.variable_mut(id))
        else {
            return Ok(());
        };
        (variable.is_indexed, variable.is_open) = (true, variable.is_open | is_open);
        let is_own = variable.built_in.is_none();
        let (inner, is_free) = (self.types.innermost(ty), self.has(Feature::GpuShader5));
        let is_allowed = match class {
            _ if inner.is_image() => !self.is_es() || self.is_vulkan(),
            _ if inner.is_opaque() => {
                is_free || !self.since(130, 300) || self.has(Feature::Bindless)
            }
            Some(Class::Uniform) if inner.is_block() => is_free,
            Some(Class::Buffer) if inner.is_block() => !self.is_es() || self.is_vulkan(),
            Some(Class::Output) if is_own && self.stage() == Stage::Fragment => !self.since(0, 300),
            _ => true,
        };
        require(
            is_allowed,
            malformed!("in this version, such an array takes only a constant index"),
        )
    }

    pub fn length(&mut self) -> Result<()> {
        let length = self.indexed_length(malformed!("this type has no length"))?;
        let Operand { ty, start, is_constant, .. } = self.operand;
        if ty.is_array() {
            self.require_version(120, 300)?;
        } else if !self.has(Feature::ShadingLanguage420Pack) {
            self.require_version(420, 310)?;
        }
        if length == 0 {
            require(
                self.has_run_time_length() && self.operand_class() == Some(Class::Buffer),
                UNSIZED,
            )?;
            return self.give(Op::Length, Ty::INT, false);
        }
        self.draft.spend(self.code_from(start).len() as u32 / 16)?;
        let has_effects = self.code_from(start).iter().any(|op| match *op {
            Op::Assign | Op::Update(..) | Op::Increment { .. } | Op::Call(_) => true,
            Op::BuiltIn(function, _) => !functions::is_pure(function),
            _ => false,
        });
        if has_effects && !is_constant {
            self.push(Op::Drop)?;
        } else {
            self.take_back(start);
        }
        self.give(Op::Literal(Base::Int, length), Ty::INT, !has_effects || is_constant)
    }
}
