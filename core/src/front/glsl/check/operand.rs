//! What is known about an expression that has been read.
//!
//! A check of an operator changes the reader's latest operand in place, from its first operand to its result.

use super::interface::ColorOutput;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::code::{Address, Class, Op, VariableId};
use crate::front::glsl::emit::Is;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Position;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::{FieldId, Holds};
use crate::interface::Stage;
use crate::ir::Sign;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand {
    pub ty: Ty,
    pub at: Position,
    /// Its code runs from here to where the next operand's starts.
    pub start: Address,
    /// The one that it is a part of. Without one, only `is_constant` of what follows has a meaning.
    pub variable: Option<VariableId>,
    /// The block's field that it is in.
    pub field: Option<FieldId>,
    pub is_constant: bool,
    pub part: Part,
    pub is_write_only: bool,
    /// Whether it is in another invocation's vertex, which only that one may write.
    pub is_foreign: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Whole,
    /// Exactly a block's field.
    Field,
    Inner,
    Swizzled,
    /// By a swizzle that repeats a component.
    Repeated,
}

pub const UNSIZED: Failure = malformed!("this array has no length yet");
pub const NO_VARIABLE: Failure = malformed!("this is not a variable");

impl Operand {
    #[inline]
    pub fn value(ty: Ty, at: Position, start: Address, is_constant: bool) -> Self {
        let (variable, field, part) = (None, None, Part::Whole);
        Self {
            ty,
            at,
            start,
            variable,
            field,
            is_constant,
            part,
            is_write_only: false,
            is_foreign: false,
        }
    }

    /// Makes it the value that an operation makes of it and of those after it.
    #[inline]
    pub fn make_value(&mut self, ty: Ty, is_constant: bool) {
        (self.ty, self.is_constant, self.variable) = (ty, is_constant, None);
    }

    pub fn make_faulty(&mut self) {
        self.make_value(Ty::FAULTY, false);
    }

    #[inline]
    pub fn is_faulty(&self) -> bool {
        self.ty == Ty::FAULTY
    }

    /// Its variable, if it is this part of it.
    pub fn variable_as(&self, part: Part) -> Option<VariableId> {
        self.variable.filter(|_| self.part == part)
    }

    pub fn check_constant(&self) -> Result<()> {
        require(self.is_constant, malformed!("this must be a constant expression"))
    }
}

impl Reader<'_, '_, '_> {
    /// Its code comes next.
    #[inline]
    pub fn begin_operand(&mut self, at: Position, ty: Ty, is_constant: bool) {
        self.operand = Operand::value(ty, at, self.address(), is_constant);
    }

    /// Keeps the latest operand for an operator or a call.
    #[inline]
    pub fn save_operand(&mut self) -> Result<()> {
        Ok(self.operands.push(self.operand)?)
    }

    /// Ends the code of an operator, whose value takes the place of its first operand.
    #[inline]
    pub fn give(&mut self, op: Op, ty: Ty, is_constant: bool) -> Result<()> {
        self.operand.make_value(ty, is_constant);
        self.push(op)
    }

    /// A name that is not called.
    #[inline]
    pub fn named(&mut self, name: Name, at: Position) -> Result<()> {
        self.blame(at, Some(name));
        let variable = match self.symbol(name) {
            Symbol::Variable(id) => return self.whole_variable(id, at),
            Symbol::Field(field) if let Some(block) = self.types.fields[field].block => {
                self.whole_variable(block, at)?;
                return self.field(field);
            }
            Symbol::Unknown => self.built_in_variable(name),
            _ => Err(NO_VARIABLE),
        };
        match variable {
            Ok(id) => self.whole_variable(id, at),
            Err(failure) => {
                self.recover(Err(failure))?;
                self.begin_operand(at, Ty::FAULTY, false);
                self.push(Op::Nothing)
            }
        }
    }

    #[inline]
    pub fn whole_variable(&mut self, id: VariableId, at: Position) -> Result<()> {
        let (start, variable) = (self.address(), &mut self.variables[id]);
        variable.is_used = true;
        self.operand = Operand {
            variable: Some(id),
            is_write_only: variable.declared.has(Words::WRITE_ONLY),
            ..Operand::value(variable.declared.ty, at, start, variable.class == Class::Constant)
        };
        self.push(Op::Variable(id))
    }

    /// The declaration that the latest operand is most nearly a part of.
    fn declaration_of_operand(&self) -> Option<&Declarator> {
        let variable = &self.variable(self.operand.variable?).declared;
        Some(self.operand.field.map_or(variable, |field| &self.types.fields[field].declared))
    }

    pub fn blame_operand(&mut self) {
        self.blame(self.operand.at, self.declaration_of_operand().and_then(|it| it.name));
    }

    pub fn operand_class(&self) -> Option<Class> {
        self.operand.variable.map(|id| self.variable(id).class)
    }

    /// The memory qualifiers of the latest operand's variable and field.
    pub fn operand_memory(&self) -> Words {
        let Some((id, inner)) = self.operand.variable.zip(self.declaration_of_operand()) else {
            return Words::NONE;
        };
        (self.variable(id).declared.qualifiers.words | inner.qualifiers.words)
            & (Words::MEMORY | Words::SUBROUTINE)
    }

    /// Reads the latest operand, if it is a place.
    #[inline]
    pub fn read(&mut self) -> Result<()> {
        let Some(id) = self.operand.variable else { return Ok(()) };
        let readable = self.check_readable();
        self.operand.variable = None;
        self.recover_operand(readable)?;
        match self.code.last_mut() {
            Some(last @ Op::Variable(_)) => *last = Op::Read(id),
            _ => self.push(Op::Load)?,
        }
        Ok(())
    }

    #[inline]
    pub fn check_readable(&mut self) -> Result<()> {
        match self.operand.ty.is_composite() || self.operand.is_write_only {
            true => self.check_doubtful_reading().inspect_err(|_| self.blame_operand()),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn check_doubtful_reading(&self) -> Result<()> {
        self.check_whole()?;
        let memory = self.operand_memory();
        require(
            !memory.has(Words::SUBROUTINE),
            malformed!("a subroutine uniform can only be called"),
        )?;
        let is_hidden =
            memory.has(Words::WRITE_ONLY) && !self.types.has(self.operand.ty, Holds::OPAQUE);
        require(!is_hidden, malformed!("this is `writeonly`"))
    }

    /// Whether an aggregate can be copied.
    #[inline]
    fn check_whole(&self) -> Result<()> {
        let holds = self.types.holds(self.operand.ty);
        require(!holds.has(Holds::BLOCK), malformed!("a block can be used only by its members"))?;
        require(!holds.has(Holds::UNSIZED), UNSIZED)
    }

    /// Notes that the latest operand is written, if it may be.
    pub fn write(&mut self) -> Result<()> {
        self.blame_operand();
        let Operand { ty, variable, part, is_foreign, .. } = self.operand;
        let id = variable.ok_or(malformed!("only a variable or a part of one can be written"))?;
        let holds = self.types.holds(ty);
        let is_handle = holds.has(Holds::HANDLE) && self.has(Feature::Bindless);
        let variable = self.variable_mut(id);
        variable.is_written = true;
        variable.is_handle_written |= is_handle;
        let (class, is_const) = (variable.class, variable.declared.has(Words::CONST));
        let is_read_only = matches!(class, Class::Constant | Class::Input | Class::Uniform)
            || !is_handle && (is_const || self.operand_memory().has(Words::READ_ONLY));
        require(!is_read_only, malformed!("this is read-only"))?;
        require(
            is_handle || !holds.has(Holds::OPAQUE),
            malformed!("an opaque type cannot be written"),
        )?;
        require(
            part != Part::Repeated,
            malformed!("a swizzle that is written cannot repeat a component"),
        )?;
        require(!is_foreign, malformed!("this output's index must be `gl_InvocationID`"))?;
        self.check_whole()?;
        let Some(way) = self.color_output(id) else { return Ok(()) };
        let mixed = malformed!(
            "a shader writes only one of `gl_FragColor`, `gl_FragData` and outputs of its own"
        );
        require(*self.settings.color_output.get_or_insert(way) == way, mixed)
    }

    /// The way in which a variable gives a fragment shader's colours, if it does.
    #[inline]
    pub fn color_output(&self, id: VariableId) -> Option<ColorOutput> {
        let variable = self.variable(id);
        if (variable.class, self.stage()) != (Class::Output, Stage::Fragment) {
            return None;
        }
        match variable.role() {
            None => Some(ColorOutput::Own),
            Some(Role::Color(way) | Role::SecondColor(way)) => Some(way),
            _ => None,
        }
    }

    /// Whether the code from an address on depends on a specialisation constant.
    pub fn is_specialized(&self, start: Address) -> bool {
        let is_it = |op: &Op| op.variable().is_some_and(|id| self.variable(id).is_specialized);
        self.code_from(start).iter().any(is_it)
    }

    /// Replaces the code of the latest operand, which has only constants, by its value.
    ///
    /// That is for the operations whose result here is not the chip's, so that it cannot depend on
    /// how much is folded later.
    pub fn work_out(&mut self) -> Result<()> {
        let (Operand { ty, start, at, .. }, first) = (self.operand, self.draft.pool_end());
        self.run_expression(start, self.address(), ty)?;
        if (first..self.draft.pool_end()).any(|at| self.bits_at(at).is_err()) {
            self.draft.pool.truncate(first as usize);
            return Ok(());
        }
        let is_specialized = self.is_specialized(start);
        let id = self.add_variable(&Declarator::new(None, at, ty), Class::Constant)?;
        let constant = self.variable_mut(id);
        (constant.held, constant.is_specialized) = (Is::Value(first), is_specialized);
        self.take_back(start);
        self.push(Op::Variable(id))
    }

    /// The value of a constant integer whose code is the latest.
    pub fn evaluate_integer(&mut self, start: Address, ty: Ty) -> Result<i64> {
        let bits = match *self.code_from(start) {
            [Op::Literal(_, bits)] => bits.into(),
            _ => {
                let first = self.draft.pool_end();
                self.run_expression(start, self.address(), ty)?;
                let bits = self.bits_at(first)?;
                self.draft.pool.truncate(first as usize);
                bits
            }
        };
        let unused =
            if ty.base().sign() == Sign::Signed { u64::BITS - ty.base().width().bits() } else { 0 };
        Ok((bits << unused) as i64 >> unused)
    }

    /// Takes back the latest operand, which must be a constant integer. It is faulty afterwards if it was none.
    pub fn take_integer(&mut self) -> Result<i64> {
        let (Operand { ty, at, start, .. }, mut value) = (self.operand, 1);
        self.blame(at, None);
        let checked = match ty {
            Ty::FAULTY => return Ok(value),
            Ty::INT | Ty::UINT => {
                let is_constant = self.operand.check_constant();
                is_constant.and_then(|()| self.evaluate_integer(start, ty)).map(|it| value = it)
            }
            _ => self.refuse(NO_INTEGER, ty),
        };
        self.take_back(start);
        self.recover_operand(checked).map(|()| value)
    }
}

pub const NO_INTEGER: Failure = malformed!("this must be an integer");
