//! Calls. The shader's own functions are inlined. One that returns early is a block whose breaks are the returns.

use super::UNSOUND;
use super::flow::{Outcome, Region};
use super::item::{Is, Item};
use crate::error::{Result, malformed};
use crate::front::glsl::code::{Address, Class, Function, FunctionId, Op};
use crate::front::glsl::functions::Passing;
use crate::front::glsl::functions::{self, Argument, Kind, MAX_PARAMETERS, Run};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::shared::pointer::Home;
use crate::front::shared::varyings::Wire;
use crate::ir::Label;

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct Activation {
    function: FunctionId,
    exit: Exit,
    /// Where they start on the stack.
    arguments: u32,
    /// How many frames are open directly inside it.
    frames: u32,
    resume: Address,
    at: u32,
}

/// How a call gives its value.
#[derive(Clone, Copy)]
enum Exit {
    /// Its `return` has not been reached.
    Awaited,
    /// The value starts here in the pool.
    Given(u32),
    Block(Label, Outcome),
}

impl Passing {
    /// An argument that is written leaves its place, and then the value that the parameter starts with.
    fn items(self) -> usize {
        1 + usize::from(matches!(self, Self::Out | Self::InOut))
    }
}

impl Reader<'_, '_, '_> {
    pub(super) fn argument(&mut self, ty: Ty, passing: Passing) -> Result<()> {
        let &item = self.machine.stack.last().ok_or(UNSOUND)?;
        match (passing, item.is) {
            (Passing::Out, _) => self.put(&Item { ty, is: Is::Nothing }),
            (Passing::InOut, _) => self.put(&item).and_then(|()| self.load_top()),
            (Passing::Memory | Passing::Interpolant, Is::Swizzled(vector, swizzle))
                if ty.is_scalar() =>
            {
                self.pop();
                self.step(vector, swizzle.component(0))
                    .and_then(|component| self.put_place(ty, component))
            }
            (Passing::Memory | Passing::Interpolant, _) => Ok(()),
            _ if item.ty != ty => {
                self.pop();
                self.converted(&item, ty).and_then(|start| self.put_value(ty, start))
            }
            _ => self.load_top(),
        }
    }

    #[inline(never)]
    pub(super) fn enter_function(&mut self, id: FunctionId) -> Result<()> {
        let function = self.functions[id];
        if !function.is_defined() {
            self.faults.subject = function.name;
            return Err(malformed!("this function is called, and never defined"));
        }
        let items: usize = self.parameters_of(id).iter().map(|it| it.passing.items()).sum();
        let arguments = self.machine.stack.len() - items;
        let mut next = arguments;
        for (index, at) in function.parameter_range().enumerate() {
            next += self.parameters[at].passing.items();
            self.hold_first_value(function.variable(index), &{ self.machine.stack[next - 1] })?;
        }
        let mut exit = Exit::Awaited;
        if function.returns_early {
            let outcome = self.declare_outcome(function.result)?;
            exit = Exit::Block(self.draft.builder.begin_block()?, outcome);
        }
        self.open_frame(Region::Plain, function.end)?;
        Ok(self.machine.calls.push(Activation {
            function: id,
            exit,
            arguments: arguments as u32,
            frames: self.machine.frames.len() as u32,
            resume: core::mem::replace(&mut self.machine.next, function.start),
            at: self.draft.at,
        })?)
    }

    pub(super) fn leave_function(&mut self) -> Result<()> {
        let &Activation { function, exit, frames, .. } =
            self.machine.calls.last().ok_or(UNSOUND)?;
        let Function { result, end, .. } = self.functions[function];
        if let Exit::Block(label, outcome) = exit {
            self.write_outcome(outcome)?;
            if self.machine.frames.len() > frames as usize {
                return self.draft.builder.break_to(label);
            }
        } else if result != Ty::VOID {
            let given = Exit::Given(self.outlast_frame(result)?);
            self.machine.calls.last_mut().into_iter().for_each(|call| call.exit = given);
        }
        self.machine.next = end;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn end_function(&mut self) -> Result<()> {
        let Activation { function, exit, arguments, resume, at, .. } =
            self.machine.calls.pop().ok_or(UNSOUND)?;
        self.close_frame();
        if let Exit::Block(..) = exit {
            self.draft.builder.end()?;
        }
        (self.machine.next, self.draft.at) = (resume, at);
        let (function, mut next) = (self.functions[function], arguments as usize);
        for (index, at) in function.parameter_range().enumerate() {
            let passing = self.parameters[at].passing;
            if passing != Passing::In {
                self.put_variable(function.variable(index))?;
                let (value, place) = (&self.pop(), &{ self.machine.stack[next] });
                self.store(place, value)?;
            }
            next += passing.items();
        }
        self.machine.stack.truncate(arguments as usize);
        match exit {
            Exit::Awaited => self.zero(function.result),
            Exit::Given(start) => self.put_value(function.result, start),
            Exit::Block(_, outcome) => self.read_outcome(outcome),
        }
    }

    #[inline(never)]
    pub(super) fn apply_built_in(
        &mut self,
        function: functions::Function,
        count: usize,
    ) -> Result<()> {
        let Op::Gives(ty) = self.take_op() else { return Err(UNSOUND) };
        let (mut first, mut result) = (self.machine.stack.len(), ty);
        for _ in 0..count {
            first -= 1 + usize::from(matches!(self.machine.stack[first - 1].is, Is::Nothing));
        }
        if !self.draft.builder.is_reachable() {
            self.machine.stack.truncate(first);
            return self.zero(ty);
        }
        if self.draft.open_loops > 0 && functions::kind(function) == Kind::EmitsVertex {
            self.foresee_outputs();
        }
        let (mut arguments, mut swizzle) = (heapless::Vec::<Argument, MAX_PARAMETERS>::new(), None);
        for index in first..self.machine.stack.len() {
            let item = self.machine.stack[index];
            let argument = match item.is {
                _ if self.is_written_at(index) => continue,
                Is::Nothing => Argument::Out(item.ty),
                Is::Place(pointer) if !item.ty.is_array() => Argument::Place(item.ty, pointer),
                // The whole vector is interpolated, and the result swizzled.
                Is::Swizzled(pointer, components) => {
                    result = ty.with_rows(self.draft.types[self.pointer(pointer).ty()].scalars());
                    swizzle = Some(components);
                    Argument::Place(result, pointer)
                }
                _ => Argument::Value(
                    item.ty,
                    Run { start: self.value(&item)?, len: self.types.scalars(item.ty) },
                ),
            };
            arguments.push(argument).map_err(|_| UNSOUND)?;
        }
        let start = self.draft.pool_end();
        functions::emit(&mut self.draft, function, result, &arguments)?;
        let mut next = start + result.scalars();
        for index in first..self.machine.stack.len() {
            if self.is_written_at(index) {
                let (place, given) = (self.machine.stack[index], self.machine.stack[index + 1].ty);
                self.store(&place, &Item::value(given, next))?;
                next += given.scalars();
            }
        }
        self.machine.stack.truncate(first);
        match swizzle {
            Some(swizzle) => self.swizzle(&Item::value(result, start), swizzle, ty.rows()),
            None => self.put_value(ty, start),
        }
    }

    /// Whether an item on the stack is the place of an `out` argument.
    #[inline]
    fn is_written_at(&self, index: usize) -> bool {
        matches!(self.machine.stack.get(index + 1), Some(Item { is: Is::Nothing, .. }))
    }

    /// A vertex that a loop emits may have outputs that the loop writes only further down.
    fn foresee_outputs(&mut self) {
        if core::mem::replace(&mut self.machine.has_emitted_in_loop, true) {
            return;
        }
        for variable in
            self.variables.iter().filter(|it| it.class == Class::Output && it.is_written)
        {
            let Is::Place(pointer) = variable.held else { continue };
            let pointer = &self.draft.pointers[pointer];
            let Home::Outputs(first) = pointer.home else { continue };
            let (varyings, count) =
                (&mut self.draft.varyings, self.draft.types[pointer.ty()].scalars());
            for slot in &varyings.slots[first as usize..][..count as usize] {
                if let Wire::Attribute(attribute) = slot.wire {
                    varyings.written.insert(attribute);
                }
            }
        }
    }
}
