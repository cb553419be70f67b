//! What is known about an expression that has been read.

use super::interface::ColorOutput;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::built_ins::{BuiltInVariable, Role};
use crate::front::glsl::code::{Address, Class, Held, Op, Variable, VariableId};
use crate::front::glsl::faults::Note;
use crate::front::glsl::functions::Run;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Memory;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::{Bits64, Position};
use crate::front::glsl::types::{Base, Numeric, Ty};
use crate::interface::Stage;
use crate::ir::Sign;

#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: Ty,
    pub at: Position,
    /// Its code runs from here to where the next operand's starts.
    pub start: Address,
    pub is_constant: bool,
    /// `None` for a value that is no part of a variable.
    pub root: Option<Root>,
}

/// The variable that an operand is a part of.
#[derive(Clone, Copy)]
pub struct Root {
    pub variable: VariableId,
    pub part: Part,
    pub memory: Memory,
    /// The block's field that it is in, by its number among all fields.
    pub field: Option<u32>,
    /// Whether it is in another invocation's vertex, which only that one may write.
    pub is_foreign: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// Exactly a block's field.
    Field,
    Inner,
    Swizzled {
        repeats: bool,
    },
}

pub const UNSIZED: Failure = malformed!("this array has no length yet");

impl Operand {
    /// The value that an operation makes of this one and those after it.
    pub fn result(self, ty: Ty, is_constant: bool) -> Self {
        Self { ty, is_constant, root: None, ..self }
    }

    pub fn faulty(self) -> Self {
        self.result(Ty::Faulty, false)
    }

    pub fn is_faulty(&self) -> bool {
        matches!(self.ty, Ty::Faulty)
    }
}

impl Reader<'_, '_, '_> {
    pub fn operand(&mut self, at: Position, ty: Ty, is_constant: bool, op: Op) -> Result<Operand> {
        Ok(Operand { ty, at, start: self.push(op)?, is_constant, root: None })
    }

    pub fn literal(&mut self, at: Position, base: Base, bits: u64) -> Result<Operand> {
        self.operand(at, Ty::vector(base, 1), true, Op::Literal(base, Bits64::new(bits)))
    }

    /// A name that is not called.
    pub fn named(&mut self, name: Name, at: Position) -> Result<Operand> {
        self.blame(at, Some(name));
        let (variable, field) = match self.symbols.find(name) {
            Some(Symbol::Variable(variable)) => (Ok(variable), None),
            Some(Symbol::Field(block, field)) => (Ok(block), Some(field)),
            Some(_) => (Err(malformed!("this is not a variable")), None),
            None => (self.built_in_variable(name), None),
        };
        let Some(variable) = self.recover(variable)? else {
            return self.operand(at, Ty::Faulty, false, Op::Nothing);
        };
        let whole = self.whole_variable(variable, at)?;
        field.map_or(Ok(whole), |field| self.field(whole, field))
    }

    pub fn whole_variable(&mut self, id: VariableId, at: Position) -> Result<Operand> {
        let variable = &mut self.variables[id];
        variable.is_used = true;
        let (ty, is_constant) = (variable.ty, variable.class == Class::Constant);
        let memory = variable.qualifiers.memory;
        let root = Root { variable: id, part: Part::Whole, memory, field: None, is_foreign: false };
        Ok(Operand { root: Some(root), ..self.operand(at, ty, is_constant, Op::Variable(id))? })
    }

    pub fn blame_operand(&mut self, operand: &Operand) {
        let name = operand.root.and_then(|root| match root.field {
            Some(field) => Some(self.types.fields[field as usize].name),
            None => self.variables[root.variable].name,
        });
        self.blame(operand.at, name);
    }

    /// Reads the latest operand, if it is a place.
    #[inline]
    pub fn read(&mut self, operand: Operand) -> Result<Operand> {
        if operand.root.is_none() {
            return Ok(operand);
        }
        self.push(Op::Load)?;
        let readable = self.check_readable(&operand);
        Ok(self.recover(readable)?.map_or(operand.faulty(), |()| Operand { root: None, ..operand }))
    }

    #[inline]
    pub fn check_readable(&mut self, operand: &Operand) -> Result<()> {
        let is_hidden = operand.root.is_some_and(|root| root.memory.has(Memory::WRITE_ONLY));
        let fault = match operand.ty {
            Ty::Array(_) | Ty::Struct(_) if let Err(fault) = self.check_whole(operand.ty) => fault,
            _ if is_hidden && operand.root.is_some_and(|it| it.memory == Memory::SUBROUTINE) => {
                malformed!("a subroutine uniform can only be called")
            }
            ty if is_hidden && !self.types.contents(ty).has_opaque() => {
                malformed!("this is `writeonly`")
            }
            _ => return Ok(()),
        };
        self.blame_operand(operand);
        Err(fault)
    }

    /// Whether an aggregate can be copied.
    fn check_whole(&self, ty: Ty) -> Result<()> {
        require(!self.types.is_block(ty), malformed!("a block can be used only by its members"))?;
        require(!self.types.contents(ty).has_unsized, UNSIZED)
    }

    /// Notes that an operand is written, if it may be.
    pub fn write(&mut self, operand: &Operand) -> Result<()> {
        self.blame_operand(operand);
        let root =
            operand.root.ok_or(malformed!("only a variable or a part of one can be written"))?;
        let variable = &mut self.variables[root.variable];
        variable.is_written = true;
        let is_fixed = matches!(variable.class, Class::Constant | Class::Input | Class::Uniform);
        let is_read_only =
            is_fixed || variable.qualifiers.is_const || root.memory.has(Memory::READ_ONLY);
        let contents = self.types.contents(operand.ty);
        let is_handle = contents.opaques > 0 && self.has(Feature::Bindless);
        self.variables[root.variable].is_handle_written |= is_handle;
        require(!is_read_only || is_handle && !is_fixed, malformed!("this is read-only"))?;
        require(
            is_handle || !contents.has_opaque(),
            malformed!("an opaque type cannot be written"),
        )?;
        let repeats = root.part == Part::Swizzled { repeats: true };
        require(!repeats, malformed!("a swizzle that is written cannot repeat a component"))?;
        require(!root.is_foreign, malformed!("this output's index must be `gl_InvocationID`"))?;
        self.check_whole(operand.ty)?;
        self.note_output(root.variable)
    }

    /// The way in which a variable gives a fragment shader's colours, if it does.
    pub fn color_output(&self, id: VariableId) -> Option<ColorOutput> {
        let variable = &self.variables[id];
        match (self.language().stage, variable.class, variable.built_in.map(BuiltInVariable::role))
        {
            (Stage::Fragment, Class::Output, None) => Some(ColorOutput::Own),
            (_, _, Some(Role::Color(way) | Role::SecondColor(way))) => Some(way),
            _ => None,
        }
    }

    fn note_output(&mut self, id: VariableId) -> Result<()> {
        let Some(way) = self.color_output(id) else { return Ok(()) };
        let mixed = malformed!(
            "a shader writes only one of `gl_FragColor`, `gl_FragData` and outputs of its own"
        );
        require(*self.settings.color_output.get_or_insert(way) == way, mixed)
    }

    /// Whether the latest operand depends on a specialisation constant.
    pub fn is_specialized(&self, operand: &Operand) -> bool {
        let code = &self.code[operand.start.index()..];
        code.iter().any(|op| matches!(*op, Op::Variable(id) if self.variables[id].is_specialized))
    }

    /// Replaces the code of the latest operand, which has only constants, by its value.
    ///
    /// That is for the operations whose result here is not the chip's, so that it cannot depend on
    /// how much is folded later.
    pub fn work_out(&mut self, operand: &Operand) -> Result<()> {
        let is_specialized = self.is_specialized(operand);
        let Run { start, len } = self.run_expression(operand.start, self.address(), operand.ty)?;
        if (start..start + len).any(|at| self.bits_at(at).is_err()) {
            self.draft.pool.truncate(start as usize);
            return Ok(());
        }
        let constant = Variable::new(None, operand.at, operand.ty, Class::Constant);
        let id =
            self.add_variable(Variable { held: Held::Value(start), is_specialized, ..constant })?;
        self.code.truncate(operand.start.index());
        self.push(Op::Variable(id)).map(drop)
    }

    /// The value of a constant integer whose code is the latest.
    pub fn evaluate_integer(&mut self, operand: &Operand) -> Result<i64> {
        let bits = match self.code[operand.start.index()..] {
            [Op::Literal(_, bits)] => bits.get(),
            _ => {
                let end = self.draft.pool.len();
                let run = self.run_expression(operand.start, self.address(), operand.ty)?;
                let bits = self.bits_at(run.start)?;
                self.draft.pool.truncate(end);
                bits
            }
        };
        let signed = operand.ty.numeric().filter(|it| it.base.sign() == Sign::Signed);
        let unused = signed.map_or(0, |it| u64::BITS - it.base.width().bits());
        Ok((bits << unused) as i64 >> unused)
    }

    /// Takes back the latest operand, which must be a constant integer. `None` means a fault.
    pub fn take_integer(&mut self, operand: Operand) -> Result<Option<i64>> {
        self.blame(operand.at, None);
        let value = match operand.ty {
            Ty::Faulty => return Ok(None),
            Ty::Numeric(Numeric { base: Base::Int | Base::Uint, rows: 1, .. }) => {
                self.check_constant(&operand).and_then(|()| self.evaluate_integer(&operand))
            }
            found => Err(self.noted(malformed!("this must be an integer"), Note::Found(found))),
        };
        self.code.truncate(operand.start.index());
        self.recover(value)
    }

    pub fn check_constant(&self, operand: &Operand) -> Result<()> {
        require(operand.is_constant, malformed!("this must be a constant expression"))
    }
}
