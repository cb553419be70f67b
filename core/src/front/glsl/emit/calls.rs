//! Calls. The shader's own functions are inlined, each as a block whose breaks are the returns.

use super::UNSOUND;
use super::flow::{Outcome, Region};
use super::item::{Is, Item};
use crate::error::{Result, malformed};
use crate::front::glsl::code::{Address, Class, FunctionId, Op};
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
    outcome: Outcome,
    /// Where they start on the stack.
    arguments: u32,
    /// The block that `return` leaves, and how many frames are open directly inside it.
    exit: Label,
    frames: u32,
    resume: Address,
    at: u32,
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

    pub(super) fn enter_function(&mut self, id: FunctionId) -> Result<()> {
        let function = self.functions[id];
        if !function.is_defined() {
            self.faults.subject = function.name;
            return Err(malformed!("this function is called, and never defined"));
        }
        let items: usize = self.parameters_of(id).iter().map(|it| it.passing.items()).sum();
        let (arguments, outcome) =
            (self.machine.stack.len() - items, self.declare_outcome(function.result)?);
        let mut next = arguments;
        for (index, at) in function.parameter_range().enumerate() {
            next += self.parameters[at].passing.items();
            self.hold_first_value(function.variable(index), &{ self.machine.stack[next - 1] })?;
        }
        self.open_frame(Region::Plain, function.end)?;
        Ok(self.machine.calls.push(Activation {
            function: id,
            outcome,
            arguments: arguments as u32,
            exit: self.draft.builder.begin_block()?,
            frames: self.machine.frames.len() as u32,
            resume: core::mem::replace(&mut self.machine.next, function.start),
            at: self.draft.at,
        })?)
    }

    pub(super) fn leave_function(&mut self) -> Result<()> {
        let &Activation { function, outcome, exit, frames, .. } =
            self.machine.calls.last().ok_or(UNSOUND)?;
        self.write_outcome(outcome)?;
        if self.machine.frames.len() > frames as usize {
            return self.draft.builder.break_to(exit);
        }
        self.machine.next = self.functions[function].end;
        Ok(())
    }

    pub(super) fn end_function(&mut self) -> Result<()> {
        let Activation { function, outcome, arguments, resume, at, .. } =
            self.machine.calls.pop().ok_or(UNSOUND)?;
        self.end_region()?;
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
        self.read_outcome(outcome)
    }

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
