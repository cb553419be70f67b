//! Indices, members, swizzles and `length()`.

use super::operand::{Operand, Part, Root, UNSIZED};
use crate::error::{Result, malformed, require};
use crate::front::glsl::code::{Class, Op, Swizzle};
use crate::front::glsl::faults::Note;
use crate::front::glsl::functions;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Numeric, OpaqueClass, Ty};
use crate::interface::Stage;

fn swizzle(text: &str, rows: u8) -> Option<Swizzle> {
    let first = text.as_bytes().first()?;
    let set = [b"xyzw", b"rgba", b"stpq"].into_iter().find(|set| set.contains(first))?;
    let mut swizzle = Swizzle { components: [0; 4], len: text.len() as u8 };
    for (index, letter) in text.bytes().enumerate() {
        let component = set[..rows.into()].iter().position(|&known| known == letter)?;
        *swizzle.components.get_mut(index)? = component as u8;
    }
    Some(swizzle)
}

impl Operand {
    fn part(self, ty: Ty, part: Part) -> Self {
        Self { ty, root: self.root.map(|root| Root { part, ..root }), ..self }
    }
}

impl Reader<'_, '_, '_> {
    pub fn member(&mut self, whole: Operand, name: Name) -> Result<Operand> {
        match whole.ty {
            Ty::Struct(id) if Some(id) == self.settings.vertex_block => {
                self.vertex_member(whole, name)
            }
            Ty::Struct(id) => {
                let field = self.types.fields_of(id).iter().position(|field| field.name == name);
                let missing = malformed!("there is no such member");
                let field = field.ok_or_else(|| self.noted(missing, Note::Found(whole.ty)))?;
                self.draft.spend(field as u32 / 16)?;
                self.field(whole, field as u32)
            }
            Ty::Numeric(Numeric { base, rows, columns: 1 })
                if rows > 1 || self.has(Feature::ShadingLanguage420Pack) =>
            {
                let misfit = malformed!("the vector has no such components");
                let swizzle = swizzle(self.text(name), rows);
                let swizzle = swizzle.ok_or_else(|| self.noted(misfit, Note::Found(whole.ty)))?;
                let components = swizzle.components();
                if rows > 1 && components.len() > 1 {
                    self.check_arithmetic(whole.ty)?;
                }
                let repeats = (1..components.len())
                    .any(|at| components[..at].contains(&components[at]))
                    || whole.root.is_some_and(|root| root.part == Part::Swizzled { repeats: true });
                self.push(Op::Swizzle(swizzle))?;
                Ok(whole.part(Ty::vector(base, swizzle.len), Part::Swizzled { repeats }))
            }
            ty => Err(self.noted(malformed!("this type has no members"), Note::Found(ty))),
        }
    }

    pub fn field(&mut self, whole: Operand, index: u32) -> Result<Operand> {
        let Ty::Struct(id) = whole.ty else { return Ok(whole.faulty()) };
        self.push(Op::Field(index))?;
        let of = self.types.structs[id];
        let number = of.first_field + index;
        let field = &self.types.fields[number as usize];
        let mut part = whole.part(field.ty, Part::Inner);
        if let Some(root) = part.root.as_mut().filter(|_| of.is_block) {
            (root.part, root.field) = (Part::Field, Some(number));
            root.memory = root.memory.with(field.qualifiers.memory);
        }
        Ok(part)
    }

    pub fn index(&mut self, array: Operand, index: Operand) -> Result<Operand> {
        self.blame_operand(&array);
        let Some((element, length)) = self.types.indexed(array.ty) else {
            return Err(self.noted(malformed!("this type has no elements"), Note::Found(array.ty)));
        };
        if !index.ty.numeric().is_some_and(|it| it.is_scalar() && it.base.is_integer()) {
            return Err(
                self.noted(malformed!("an index must be an integer"), Note::Found(index.ty))
            );
        }
        if array.ty.numeric().is_some() {
            self.check_arithmetic(array.ty)?;
        }
        let is_own_vertex = match self.code[index.start.index()..] {
            [Op::Variable(id), Op::Load] => self.is_invocation_id(id),
            _ => false,
        };
        let known = if index.is_constant { self.known_index(&index, length)? } else { None };
        if let Some(value) = known {
            self.code.truncate(index.start.index());
            self.push(Op::Element(value))?;
            self.reach(&array, value + 1)?;
        } else {
            self.check_dynamic_index(&array, length)?;
            self.push(Op::Index)?;
        }
        let mut part = match array.root {
            Some(Root { part: part @ Part::Swizzled { .. }, .. }) => array.part(element, part),
            _ => array.part(element, Part::Inner),
        };
        if let Some((root, whole)) = part.root.as_mut().zip(array.root) {
            let variable = &self.variables[root.variable];
            root.is_foreign |= whole.part == Part::Whole
                && (self.language().stage, variable.class) == (Stage::TessControl, Class::Output)
                && self.is_per_vertex(variable)
                && !is_own_vertex;
        }
        Ok(Operand { is_constant: array.is_constant && index.is_constant, ..part })
    }

    /// One that specialisation may have put out of range is left for run time, since it may be in dead code.
    fn known_index(&mut self, index: &Operand, length: u32) -> Result<Option<u32>> {
        let found = self.evaluate_integer(index)?;
        let end = if length == 0 { i32::MAX as u32 } else { length };
        match u32::try_from(found) {
            Ok(value) if value < end => Ok(Some(value)),
            _ if self.is_specialized(index) || self.settings.has_specialized_length => Ok(None),
            _ => {
                Err(self
                    .noted(malformed!("the index is out of range"), Note::Index { found, length }))
            }
        }
    }

    /// Notes how many elements an array has at the least.
    fn reach(&mut self, array: &Operand, count: u32) -> Result<()> {
        let reach = match array.root {
            Some(Root { part: Part::Whole, variable, .. }) => {
                self.check_built_in_length(variable, count)?;
                &mut self.variables[variable].reach
            }
            Some(Root { part: Part::Field, field: Some(field), .. }) => {
                &mut self.types.fields[field as usize].reach
            }
            _ => return Ok(()),
        };
        *reach = count.max(*reach);
        Ok(())
    }

    /// Whether an operand is the array that ends a storage block, and takes what is left of it.
    fn has_run_time_length(&self, array: &Operand) -> bool {
        let Some(Root { part: Part::Field, field: Some(field), variable, .. }) = array.root else {
            return false;
        };
        let variable = &self.variables[variable];
        let Ty::Struct(block) = self.types.innermost(variable.ty) else { return false };
        self.has_open_end(variable.class) && self.types.field_range(block).end == field as usize + 1
    }

    fn check_dynamic_index(&mut self, array: &Operand, length: u32) -> Result<()> {
        if length == 0 && !self.has_run_time_length(array) {
            let is_resource =
                self.types.contents(array.ty).opaques > 0 || self.types.is_block(array.ty);
            let is_uniform = |it: Root| {
                it.part == Part::Whole
                    && matches!(self.variables[it.variable].class, Class::Uniform | Class::Buffer)
                    && (self.types.is_block(array.ty) || !self.types.contents(array.ty).has_struct)
            };
            let stays_open = is_resource && array.root.is_some_and(is_uniform);
            require(stays_open && self.has(Feature::NonUniform), UNSIZED)?;
            if let Some(root) = array.root {
                self.variables[root.variable].is_open = true;
            }
        }
        let (Ty::Array(_), Some(root)) = (array.ty, array.root) else { return Ok(()) };
        let variable = &mut self.variables[root.variable];
        variable.is_indexed = true;
        let class = variable.class;
        let (is_es, is_free) = (self.language().is_es(), self.has(Feature::GpuShader5));
        let is_allowed = match self.types.innermost(array.ty) {
            Ty::Opaque(opaque) if opaque.class == OpaqueClass::Image => {
                !is_es || self.language().is_vulkan()
            }
            Ty::Opaque(_) => is_free || !self.since(130, 300) || self.has(Feature::Bindless),
            Ty::Struct(id) if self.types.structs[id].is_block => match class {
                Class::Uniform => is_free,
                Class::Buffer => !is_es || self.language().is_vulkan(),
                _ => true,
            },
            _ => {
                !self.since(0, 300)
                    || (self.language().stage, class) != (Stage::Fragment, Class::Output)
                    || self.variables[root.variable].built_in.is_some()
            }
        };
        require(
            is_allowed,
            malformed!("in this version, such an array takes only a constant index"),
        )
    }

    pub fn length(&mut self, array: Operand) -> Result<Operand> {
        self.blame_operand(&array);
        let Some((_, length)) = self.types.indexed(array.ty) else {
            return Err(self.noted(malformed!("this type has no length"), Note::Found(array.ty)));
        };
        match array.ty {
            Ty::Array(_) => self.require_version(120, 300)?,
            _ if self.has(Feature::ShadingLanguage420Pack) => {}
            _ => self.require_version(420, 310)?,
        }
        if length == 0 {
            require(self.has_run_time_length(&array), UNSIZED)?;
            let is_stored =
                array.root.is_some_and(|it| self.variables[it.variable].class == Class::Buffer);
            require(is_stored, UNSIZED)?;
            self.push(Op::Length)?;
            return Ok(array.result(Ty::INT, false));
        }
        let code = &self.code[array.start.index()..];
        self.draft.spend(code.len() as u32 / 16)?;
        let has_effects = code.iter().any(|op| match *op {
            Op::Assign | Op::Update(..) | Op::Increment { .. } | Op::Call(_) => true,
            Op::BuiltIn(function, _) => !functions::is_pure(function),
            _ => false,
        });
        if has_effects && !array.is_constant {
            self.push(Op::Drop)?;
        } else {
            self.code.truncate(array.start.index());
        }
        self.literal(array.at, Base::Int, length.into())?;
        Ok(array.result(Ty::INT, !has_effects || array.is_constant))
    }
}
