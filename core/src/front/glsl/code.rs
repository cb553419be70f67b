//! The checked form of a shader: one array of operations on a stack, in postfix order.
//!
//! `v.x = f(2) * 0.5;` is
//!
//! ```text
//! Statement  Variable(v) Swizzle(x)  Literal(2) Argument(float) Call(f)  Literal(0.5) Binary(*)  Assign
//! ```
//!
//! The parser appends to it as it reads, and the emitter runs it, with the builder as its machine.
//! So neither has a tree to recurse over, a call is inlined by jumping to its function, and a
//! constant expression is evaluated by running its part of the array. What is on the stack knows
//! its own type, so an implicit conversion needs no operation of its own.

use super::built_ins::{BuiltInVariable, Role};
use super::compact::id_type;
use super::emit::Is;
use super::functions;
use super::functions::Passing;
use super::names::Name;
use super::qualifiers::{Declarator, Words};
use super::token::Position;
use super::ty::{Base, Ty};
use crate::ir::Comparison;
use crate::storage::index_type;

index_type! {
    /// The place of an operation in the code.
    pub Address
}

impl Address {
    #[inline]
    pub fn next(self) -> Self {
        Self::new(self.index() + 1)
    }

    #[inline]
    pub fn back(self, count: usize) -> Self {
        Self::new(self.index().wrapping_sub(count))
    }
}

id_type! {
    pub VariableId
}

id_type! {
    pub FunctionId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Compare(Comparison),
}

impl Binary {
    #[inline]
    pub fn needs_integers(self) -> bool {
        !matches!(
            self,
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Compare(_)
        )
    }
}

/// The components to take, in two bits each.
#[derive(Clone, Copy, Default)]
pub struct Swizzle(u8);

impl Swizzle {
    const BITS: u32 = 2;

    #[inline]
    pub fn component(self, index: u32) -> u32 {
        (u32::from(self.0) >> (Self::BITS * index)) % (1 << Self::BITS)
    }

    /// Each index can be given once.
    #[inline]
    pub fn with(self, index: u32, component: u32) -> Self {
        Self(self.0 | (component << (Self::BITS * index)) as u8)
    }
}

#[derive(Clone, Copy)]
pub enum Op {
    Nothing,
    /// Empties the stack, and says what a failure is blamed on.
    Statement(Position),

    Literal(Base, u32),
    /// It has the low half, and the high one follows.
    WideLiteral(Base, u32),
    /// More for the operation before it.
    Word(u32),
    /// Of any type. A `void` one stands for a call that does nothing.
    Zero(Ty),
    /// A constant that starts here in the pool, and has the type of the `Argument` that follows.
    Pooled(u32),
    Variable(VariableId),
    /// Reads a place now, since what follows may write it.
    Load,
    /// `Variable` and `Load` in one.
    Read(VariableId),
    Drop,
    Field(u32),
    /// To this many components.
    Swizzle(Swizzle, u8),
    /// By a constant index.
    Element(u32),
    Index,
    /// Of the array that ends a storage block.
    Length,

    Unary(Unary),
    /// Both operands are first converted to the base type, unless they are aggregates or it is a shift.
    Binary(Binary, Base),
    Assign,
    Update(Binary, Base),
    Increment {
        by: Binary,
        gives_old: bool,
    },
    /// `c Choose a Otherwise b Chosen` runs one arm, and `c a b Select` both.
    Choose(Ty),
    Otherwise,
    Chosen,
    Select(Ty),
    /// From this many arguments.
    Construct(Ty, u16),

    Argument(Ty, Passing),
    Call(FunctionId),
    /// With this many arguments.
    BuiltIn(functions::Function, u8),
    /// The type of the result of the `BuiltIn` before it.
    Gives(Ty),

    Declare(VariableId),
    Initialize(VariableId),
    Jump(Address),
    /// Each of these four has the address at which its region ends.
    If(Address),
    Else(Address),
    Loop(Address),
    /// What `continue` leaves.
    Body(Address),
    BreakUnless,
    /// It has the last variable that the switch's own scope declares.
    Switch(Option<VariableId>),
    /// Each has the address of the switch's next label, or of its end. A case's value follows it.
    Case(Address),
    Default(Address),
    End,
    Break,
    Continue,
    Return,
    EndFunction,
    Discard,
    Demote,
}

const _: () = assert!(size_of::<Op>() <= 8);

impl Op {
    #[inline]
    pub fn variable(self) -> Option<VariableId> {
        if let Self::Variable(id) | Self::Read(id) = self { Some(id) } else { None }
    }

    pub fn is_label(self) -> bool {
        matches!(self, Self::Case(_) | Self::Default(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Local,
    Parameter,
    /// A global that each invocation has to itself.
    Private,
    /// It has a constant expression's value.
    Constant,
    Input,
    Output,
    Uniform,
    Buffer,
    Shared,
}

impl Class {
    /// Its place in a set of classes.
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Variable {
    pub declared: Declarator,
    pub class: Class,
    pub built_in: Option<BuiltInVariable>,
    pub is_in_switch: bool,
    pub is_used: bool,
    /// After its declaration.
    pub is_written: bool,
    /// The same, of a sampler or an image in it.
    pub is_handle_written: bool,
    /// Whether an array in it has an index that is not constant.
    pub is_indexed: bool,
    /// Whether it is an array of resources that has such an index while it has no length.
    pub is_open: bool,
    pub is_redeclared: bool,
    pub has_initializer: bool,
    /// Whether it is a specialisation constant, or worked out from one.
    pub is_specialized: bool,
    /// What it stands for, while its code runs.
    pub held: Is,
    /// One more than the highest constant index.
    pub reach: u32,
    /// The variable that a switch's own scope declares before this one.
    pub previous_in_switch: Option<VariableId>,
}

impl Variable {
    pub fn new(declared: &Declarator, class: Class) -> Self {
        Self {
            declared: *declared,
            class,
            built_in: None,
            held: Is::Nothing,
            reach: 0,
            previous_in_switch: None,
            is_in_switch: false,
            is_used: false,
            is_written: false,
            is_handle_written: false,
            is_indexed: false,
            is_open: false,
            is_redeclared: false,
            has_initializer: false,
            is_specialized: false,
        }
    }

    /// Whether it is something through which the shader meets the world.
    pub fn is_interface(&self) -> bool {
        matches!(self.class, Class::Input | Class::Output | Class::Uniform | Class::Buffer)
            && !matches!(self.role(), Some(Role::Vertices | Role::Hint))
    }

    pub fn role(&self) -> Option<Role> {
        self.built_in.map(BuiltInVariable::role)
    }

    /// Whether it is a member of `gl_PerVertex` or `gl_PerFragment`.
    pub fn is_of_vertex(&self) -> bool {
        self.built_in.is_some_and(BuiltInVariable::is_of_vertex)
    }

    /// Whether a global has its place from the start, since it does not simply stand for a value.
    pub fn needs_global_place(&self) -> bool {
        self.is_written || !self.has_initializer || self.class == Class::Shared
    }
}

#[derive(Clone, Copy)]
pub struct Function {
    pub name: Option<Name>,
    pub at: Position,
    pub result: Ty,
    pub precision: Words,
    /// Its parameters are consecutive, both among the parameters and among the variables.
    pub first_parameter: u32,
    pub first_variable: VariableId,
    pub parameters: u32,
    /// Its first operation, and its `EndFunction`. They are 0 until it is defined.
    pub start: Address,
    pub end: Address,
    /// Whether it has a `return` inside another statement.
    pub returns_early: bool,
    /// The one of the same name that was declared before it.
    pub overloads: Option<FunctionId>,
}

impl Function {
    pub fn is_defined(&self) -> bool {
        self.start.index() > 0
    }

    pub fn parameter_range(&self) -> core::ops::Range<usize> {
        self.first_parameter as usize..(self.first_parameter + self.parameters) as usize
    }

    pub fn variable(&self, parameter: usize) -> VariableId {
        VariableId::new(self.first_variable.index() + parameter)
    }
}
