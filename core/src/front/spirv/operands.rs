//! The operands and the result of the instruction that is being read.
//!
//! An operand is asked for by its index, which does not count the result's type and id.

use super::Translator;
use super::ids::Definition;
use super::numbers::op;
use super::types::{EMPTY, POINTER, ShortType};
use super::words::MISSING;
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::math::linear::Components;
use crate::front::shared::types::{TypeId, TypeInfo};
use crate::front::shared::{Operand, fits, wrong_type};
use crate::ir::{Builder, Built, Sign, Type, Value};

/// What an instruction defines.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub ty: TypeId,
    pub id: u32,
}

impl Outcome {
    pub const NOTHING: Self = Self { ty: EMPTY, id: 0 };
}

/// A value, whose scalars start here in the pool.
#[derive(Clone, Copy)]
pub struct Object {
    pub ty: TypeId,
    pub start: u32,
}

impl Object {
    /// The constant 0, which stands in for a bad operand.
    pub const ZERO: Self = Self { ty: TypeId::WORD, start: 0 };
}

/// The components of a scalar, a vector or a matrix. There is at least one.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn of(self, pool: &[Value]) -> &[Value] {
        &pool[self.start as usize..][..self.len as usize]
    }
}

impl<'f> Translator<'_, 'f, '_> {
    /// Goes on to the next instruction, and gives its opcode.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn advance(&mut self) -> u32 {
        self.draft.at = self.next;
        // The survey has checked the lengths, so only the module's end has no instruction.
        let Some((opcode, operands)) = self.module.instruction(self.next) else {
            return op::FunctionEnd;
        };
        (self.operands, self.next) = (operands, self.next + 1 + operands.len());
        opcode
    }

    /// Takes the result's type and id off the operands.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn begin_result(&mut self) {
        self.result = Outcome { ty: self.type_at(0), id: self.word(1) };
        self.operands.skip(2);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word(&mut self, index: u32) -> u32 {
        self.operands.optional(index).unwrap_or_else(|| {
            self.fail(MISSING);
            0
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn definition_at(&mut self, index: u32) -> Definition {
        let id = self.word(index);
        self.definition(id)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn type_at(&mut self, index: u32) -> TypeId {
        match self.definition_at(index) {
            Definition::Type { ty, .. } => ty.id(),
            Definition::PointerType { .. } => POINTER,
            _ => {
                self.fail(malformed!("an id is not a type"));
                TypeId::WORD
            }
        }
    }

    /// Notes a failure unless the types fit.
    #[inline]
    pub fn ensure(&mut self, types_fit: bool) -> bool {
        if !types_fit {
            self.fail(wrong_type());
        }
        types_fit
    }

    #[inline]
    pub fn info(&self, ty: TypeId) -> &TypeInfo {
        &self.draft.types[ty]
    }

    #[inline]
    pub fn result_info(&self) -> &TypeInfo {
        self.info(self.result.ty)
    }

    #[inline]
    pub fn len_of(&self, ty: TypeId) -> u32 {
        self.info(ty).scalars()
    }

    #[inline]
    pub fn as_operand(&self, Object { ty, start }: Object) -> Operand {
        Operand { ty, start, len: self.len_of(ty) }
    }

    #[inline]
    pub fn pooled(&self, at: u32) -> Value {
        self.draft.pool[at as usize]
    }

    /// The word 0.
    pub fn zero(&self) -> Value {
        self.pooled(Object::ZERO.start)
    }

    #[inline]
    pub fn builder_and_pool(&mut self) -> (&mut Builder<'f>, &[Value]) {
        (&mut self.draft.builder, &self.draft.pool)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn object(&mut self, index: u32) -> Object {
        let id = self.word(index);
        self.object_of(id)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn object_of(&mut self, id: u32) -> Object {
        match self.definition(id) {
            Definition::Value { ty, start } => Object { ty: ty.id(), start },
            _ => self.unusual_object(id),
        }
    }

    #[inline(never)]
    fn unusual_object(&mut self, id: u32) -> Object {
        use Definition::{Chain, Held, Pointer, Unloaded, Unset, Variables};
        let outer = self.pointer;
        let object = match self.definition(id) {
            Unloaded(pointer) => {
                self.pointer = self.draft.pointers[pointer];
                self.load()
            }
            Pointer(_) | Chain(_) if self.pointers.exist() => self.pointer_as_value(id),
            Pointer(_) | Chain(_) | Variables { .. } | Held { .. } | Unset(_) => {
                Err(unsupported!("a pointer used as a value"))
            }
            _ => Err(malformed!("an id is not a value")),
        };
        self.pointer = outer;
        object.unwrap_or_else(|failure| {
            self.fail(failure);
            Object::ZERO
        })
    }

    /// The components of an object, which must all have the type given.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn span(&mut self, object: Object, scalar: Type) -> Span {
        let info = self.info(object.ty);
        let (len, is_alike) = (info.scalars(), info.scalar == scalar && scalar != Type::Void);
        match self.ensure(is_alike) {
            true => Span { start: object.start, len },
            false => Span { start: Object::ZERO.start, len: 1 },
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn vector(&mut self, index: u32, scalar: Type) -> Span {
        let object = self.object(index);
        self.span(object, scalar)
    }

    /// The components of a number, a vector or a matrix of any width.
    pub fn numbers(&mut self, index: u32) -> Span {
        let object = self.object(index);
        let scalar = self.info(object.ty).scalar;
        self.span(object, if scalar == Type::Bool { Type::Void } else { scalar })
    }

    /// As many components as `model` has, of the same width.
    pub fn alike(&mut self, index: u32, model: Span) -> Span {
        let span = self.vector(index, self.width_at(model.start));
        if self.ensure(span.len == model.len) { span } else { model }
    }

    pub fn copied(&self, span: Span) -> Components {
        Components::from_slice(span.of(&self.draft.pool)).unwrap_or_default()
    }

    /// The type of a scalar in the pool.
    pub fn width_at(&self, at: u32) -> Type {
        self.draft.builder.ty(self.pooled(at))
    }

    /// Where the one scalar of an id is, and its type.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn scalar_object(&mut self, id: u32) -> Object {
        if let Definition::Value { ty, start } = self.definition(id) {
            if self.ensure(self.len_of(ty.id()) == 1) {
                return Object { ty: ty.id(), start };
            }
        } else {
            self.fail(malformed!("an id is not a value"));
        }
        Object::ZERO
    }

    pub fn any_scalar(&mut self, index: u32) -> Value {
        let id = self.word(index);
        let object = self.scalar_object(id);
        self.pooled(object.start)
    }

    pub fn scalar(&mut self, index: u32, ty: Type) -> Value {
        let value = self.any_scalar(index);
        self.ensure(self.draft.builder.ty(value) == ty);
        value
    }

    /// An integer of any width, as a word.
    pub fn index(&mut self, index: u32) -> Value {
        let id = self.word(index);
        self.index_of(id)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn index_of(&mut self, id: u32) -> Value {
        let object = self.scalar_object(id);
        let value = self.pooled(object.start);
        if self.draft.builder.ty(value) == Type::B32 { value } else { self.resized(object) }
    }

    #[cold]
    fn resized(&mut self, index: Object) -> Value {
        let (value, is_signed) = (self.pooled(index.start), self.info(index.ty).is_signed);
        let b = &mut self.draft.builder;
        let word = match (b.ty(value), b.body().constant(value)) {
            (Type::B64, Some(bits)) => b.u32(bits as u32),
            (Type::B64, None) => b.low(value),
            (ty, _) if ty.is_narrow() => {
                b.extend(value, if is_signed { Sign::Signed } else { Sign::Unsigned })
            }
            _ => {
                self.fail(wrong_type());
                Ok(value)
            }
        };
        word.unwrap_or_else(|full| {
            self.fail(full.into());
            value
        })
    }

    pub fn literal(&mut self, index: u32) -> u32 {
        let value = self.any_scalar(index);
        let Some(bits) = self.draft.builder.body().constant(value) else {
            self.fail(malformed!("an operand is not a constant"));
            return 0;
        };
        u32::try_from(bits).unwrap_or(u32::MAX)
    }

    /// Makes scalars that are known to have the result's type the result.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn define_result(&mut self, start: u32) {
        self.define(self.result.id, Definition::Value { ty: ShortType::of(self.result.ty), start });
    }

    /// Checks that some of the pool's scalars can be a value of a type.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn conform(&self, ty: TypeId, start: u32, len: u32) -> Result<()> {
        let (info, b) = (self.info(ty), &self.draft.builder);
        let mut scalars = Span { start, len }.of(&self.draft.pool).iter();
        fits(
            info.scalars() == len
                && (info.scalar == Type::Void || scalars.all(|&value| b.ty(value) == info.scalar)),
        )
    }

    #[inline(never)]
    pub fn give_run(&mut self, start: u32, len: u32) -> Result<()> {
        self.conform(self.result.ty, start, len)?;
        self.define_result(start);
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn give_object(&mut self, object: Object) -> Result<()> {
        if object.ty != self.result.ty {
            return self.give_run(object.start, self.len_of(object.ty));
        }
        self.define_result(object.start);
        Ok(())
    }

    /// Makes the pool's scalars from `start` on the result.
    #[inline]
    pub fn give_pooled(&mut self, start: u32) -> Result<()> {
        self.give_run(start, self.draft.pool_end() - start)
    }

    pub fn give(&mut self, values: &[Value]) -> Result<()> {
        let start = self.draft.pool_end();
        self.draft.pool.extend_from_slice(values)?;
        self.give_pooled(start)
    }

    pub fn give_one(&mut self, value: Built) -> Result<()> {
        self.give(&[value?])
    }

    pub fn give_all(&mut self, values: &Built<Components>) -> Result<()> {
        self.give(values.as_ref().map_err(|&full| full)?)
    }
}
