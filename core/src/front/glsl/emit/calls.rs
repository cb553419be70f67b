//! Calls. The shader's own functions are inlined, each as a block whose breaks are the returns.

use super::flow::{Exits, Region};
use super::item::{Is, Item};
use crate::error::{Result, internal, malformed};
use crate::front::glsl::code::{Class, FunctionId, Held, Op, Swizzle};
use crate::front::glsl::functions::{self, Argument, Kind, MAX_PARAMETERS, Parameter, Passing};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::pointer::Home;
use crate::front::shared::varyings::Wire;

impl Reader<'_, '_, '_> {
    /// An `inout` argument leaves its place, and then the value that it has now.
    pub(super) fn argument(&mut self, ty: Ty, passing: Passing) -> Result<()> {
        let (item, parameter) = (self.pop()?, Parameter { ty, passing });
        let passed = match passing {
            Passing::Out | Passing::Memory | Passing::Interpolant => item,
            Passing::InOut => {
                self.put(item)?;
                self.load(item)?
            }
            _ if item.ty != ty => Item::value(ty, self.converted(item, ty)?.start),
            _ => self.load(item)?,
        };
        self.put(Item { parameter, ..passed })
    }

    pub(super) fn enter_function(&mut self, id: FunctionId) -> Result<()> {
        let function = self.functions[id];
        let Some((start, end)) = function.body else {
            self.faults.subject = Some(function.name);
            return Err(malformed!("this function is called, and never defined"));
        };
        let parameters = &self.parameters[function.parameter_range()];
        let doubled = parameters.iter().filter(|it| it.passing == Passing::InOut).count();
        let arguments = self.machine.stack.len() - parameters.len() - doubled;
        let outcome = self.declare_outcome(function.result)?;
        let mut next = arguments;
        for (index, at) in function.parameter_range().enumerate() {
            let (variable, Parameter { ty, passing }) =
                (function.variable(index), self.parameters[at]);
            next += 1 + usize::from(passing == Passing::InOut);
            let argument = self.machine.stack[next - 1];
            let is = match passing {
                Passing::Out => Is::Place(self.new_place(ty)?),
                Passing::InOut => Is::Place(self.place_with(ty, argument)?),
                _ => self.first_state(variable, argument)?,
            };
            self.hold(variable, is)?;
        }
        let returns = Some((self.draft.builder.begin_block()?, self.machine.frames.len() as u32));
        let (resume, at) = (core::mem::replace(&mut self.machine.next, start), self.draft.at);
        let region =
            Region::Call { function: id, outcome, arguments: arguments as u32, resume, at };
        self.open_frame(region, end, Exits { returns, ..Exits::default() })
    }

    pub(super) fn leave_function(&mut self) -> Result<()> {
        let (exit, depth) =
            self.machine.exits().returns.ok_or(internal!("a return outside a call"))?;
        let frame = self.machine.frames[depth as usize];
        if let Region::Call { outcome, .. } = frame.region {
            self.write_outcome(outcome)?;
        }
        if depth as usize + 1 < self.machine.frames.len() {
            return self.draft.builder.break_to(exit);
        }
        self.machine.next = frame.end;
        Ok(())
    }

    pub(super) fn end_function(&mut self) -> Result<Item> {
        let Region::Call { function, outcome, arguments, resume, at } = self.close_frame()?.region
        else {
            return Err(internal!("a function ends inside a region"));
        };
        self.draft.builder.end()?;
        (self.machine.next, self.draft.at) = (resume, at);
        let (function, mut next) = (self.functions[function], arguments as usize);
        for (index, at) in function.parameter_range().enumerate() {
            let passing = self.parameters[at].passing;
            if passing != Passing::In {
                let value = self.variable_item(function.variable(index))?;
                self.store(self.machine.stack[next], value)?;
            }
            next += 1 + usize::from(passing == Passing::InOut);
        }
        self.machine.stack.truncate(arguments as usize);
        self.read_outcome(outcome)
    }

    pub(super) fn apply_built_in(
        &mut self,
        function: functions::Function,
        count: usize,
    ) -> Result<Item> {
        let Op::Gives(mut result) = self.take_op() else {
            return Err(internal!("a call has no type"));
        };
        let first = self.machine.stack.len() - count;
        if !self.draft.builder.is_reachable() {
            self.machine.stack.truncate(first);
            return self.zero(result);
        }
        if functions::kind(function) == Kind::EmitsVertex && self.draft.open_loops > 0 {
            self.foresee_outputs();
        }
        let mut arguments = heapless::Vec::<Argument, MAX_PARAMETERS>::new();
        let mut swizzle: Option<Swizzle> = None;
        for index in first..first + count {
            let item = self.machine.stack[index];
            let Parameter { ty, passing } = item.parameter;
            let argument = match (passing, item.is, ty) {
                (Passing::Out, ..) => Argument::Out(ty),
                (Passing::Memory | Passing::Interpolant, Is::Place(pointer), _)
                | (_, Is::Place(pointer), Ty::AtomicCounter) => Argument::Place(ty, pointer),
                // The whole vector is interpolated, and the result swizzled.
                (Passing::Interpolant, Is::Swizzled(pointer, components), Ty::Numeric(numeric)) => {
                    result =
                        Ty::vector(numeric.base, self.draft.types[pointer.ty()].scalars() as u8);
                    swizzle = Some(components);
                    Argument::Place(result, pointer)
                }
                _ => Argument::Value(ty, self.value(item)?),
            };
            arguments
                .push(argument)
                .map_err(|_| internal!("a built-in function has too many parameters"))?;
        }
        let start = self.draft.pool_end();
        functions::emit(&mut self.draft, function, result, &arguments)?;
        let mut next = start + self.types.scalars(result);
        for (index, argument) in (first..).zip(&arguments) {
            if let &Argument::Out(ty) = argument {
                self.store(self.machine.stack[index], Item::value(ty, next))?;
                next += self.types.scalars(ty);
            }
        }
        self.machine.stack.truncate(first);
        let result = Item::value(result, start);
        swizzle.map_or(Ok(result), |swizzle| self.swizzle(result, swizzle))
    }

    /// A vertex that a loop emits may have outputs that the loop writes only further down.
    fn foresee_outputs(&mut self) {
        if core::mem::replace(&mut self.machine.has_emitted_in_loop, true) {
            return;
        }
        for variable in
            self.variables.iter().filter(|it| it.class == Class::Output && it.is_written)
        {
            let Held::Place(pointer) = variable.held else { continue };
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
