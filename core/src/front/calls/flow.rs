//! Structured control flow, and the variables that carry values through it.

use super::{Builder, Value};
use crate::error::{Result, limit, malformed};
use crate::ir::{self, Type};

/// An open arm of an if, or the inside of a block or loop.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    serial: u32,
    /// `None` for an if, which cannot be broken from.
    label: Option<ir::Label>,
}

/// Names an arm, even after another has taken its place. The whole shader has depth 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Scope {
    depth: u32,
    serial: u32,
}

/// A block or a loop, which can be left until it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(Scope);

/// Holds a Boolean, 32 bits or 64 bits, until the end of the arm, block or loop that it was made in.
/// It costs no memory in the compiled shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(ir::Variable, Scope);

impl Builder<'_, '_> {
    /// What follows runs where the Boolean is true, up to [`begin_else`](Self::begin_else) or
    /// [`end`](Self::end).
    #[track_caller]
    pub fn begin_if(&mut self, condition: Value) {
        self.attempt((), |this| {
            let condition = this.resolve(condition)?;
            if this.body.ty(condition) != Type::Bool {
                return Err(malformed!("a condition must be a Boolean"));
            }
            this.body.begin_if(condition)?;
            this.open_arm(None).map(drop)
        });
    }

    /// Starts the other arm of the innermost if.
    #[track_caller]
    pub fn begin_else(&mut self) {
        self.attempt((), |this| {
            this.body.begin_else()?;
            this.open.pop();
            this.open_arm(None).map(drop)
        });
    }

    /// Starts a region that can be left early. One just inside a loop gives a `continue`.
    #[track_caller]
    pub fn begin_block(&mut self) -> Label {
        self.attempt(Label(Scope::default()), |this| {
            let label = this.body.begin_block()?;
            this.open_arm(Some(label))
        })
    }

    /// Starts a region that repeats until it is left.
    #[track_caller]
    pub fn begin_loop(&mut self) -> Label {
        self.attempt(Label(Scope::default()), |this| {
            let label = this.body.begin_loop()?;
            this.open_arm(Some(label))
        })
    }

    /// Ends the innermost if, block or loop.
    #[track_caller]
    pub fn end(&mut self) {
        self.attempt((), |this| {
            this.open.pop();
            this.body.end()
        });
    }

    /// Goes past the end of any enclosing block or loop.
    #[track_caller]
    pub fn break_to(&mut self, label: Label) {
        self.attempt((), |this| {
            let label = this.arm(label.0).and_then(|arm| arm.label);
            this.body.break_to(label.ok_or(malformed!("a break from a region that has ended"))?)
        });
    }

    /// Makes a variable, of the type of its first value.
    #[track_caller]
    pub fn variable(&mut self, first: Value) -> Variable {
        self.attempt(Variable(ir::Variable::new(0), Scope::default()), |this| {
            let first = this.resolve(first)?;
            let ty @ (Type::Bool | Type::B32 | Type::B64) = this.body.ty(first) else {
                return Err(malformed!("a variable cannot hold a handle or a vector"));
            };
            let variable = this.body.variable(ty)?;
            this.body.write(variable, first)?;
            Ok(Variable(variable, this.scope()))
        })
    }

    /// The variable's present value.
    #[track_caller]
    pub fn read(&mut self, variable: Variable) -> Value {
        self.attempt(Value::NONE, |this| this.present(variable).map(|value| this.scoped(value)))
    }

    /// Gives the variable a new value of the same type.
    #[track_caller]
    pub fn write(&mut self, variable: Variable, value: Value) {
        self.attempt((), |this| {
            let (old, new) = (this.present(variable)?, this.resolve(value)?);
            if this.body.ty(old) != this.body.ty(new) {
                return Err(malformed!("a value has another type than its variable"));
            }
            Ok(this.body.write(variable.0, new)?)
        });
    }

    fn present(&mut self, Variable(variable, scope): Variable) -> Result<ir::Value> {
        if !self.is_open(scope) || variable >= self.body.next_variable() {
            return Err(malformed!("a variable is used after its arm has ended"));
        }
        Ok(self.body.read(variable)?)
    }

    fn open_arm(&mut self, label: Option<ir::Label>) -> Result<Label> {
        self.arms = self.arms.checked_add(1).ok_or(limit!("regions", u32::MAX))?;
        self.open.push(Arm { serial: self.arms, label })?;
        Ok(Label(self.scope()))
    }

    pub(super) fn scope(&self) -> Scope {
        let serial = self.open.last().map_or(0, |arm| arm.serial);
        Scope { depth: self.open.len() as u32, serial }
    }

    fn arm(&self, scope: Scope) -> Option<&Arm> {
        let arm = self.open.get(scope.depth.checked_sub(1)? as usize)?;
        (arm.serial == scope.serial).then_some(arm)
    }

    pub(super) fn is_open(&self, scope: Scope) -> bool {
        scope.depth == 0 || self.arm(scope).is_some()
    }
}
