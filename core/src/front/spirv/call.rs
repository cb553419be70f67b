//! Every call is inlined.
//!
//! A function that returns from several places becomes a block, whose breaks are the returns, and leaves its
//! result in variables. Any other just hands its value on.

use super::constructs::{BlockId, Construct, JoinId, Origin, Step};
use super::dominance::Node;
use super::ids::Definition;
use super::numbers::op;
use super::operands::{Object, Outcome};
use super::types::{EMPTY, POINTER};
use super::{READ_AGAIN, Translator};
use crate::error::{Result, malformed, require, unsupported};
use crate::ir::{Label, Variable};

#[derive(Clone, Copy)]
pub struct Call {
    result: Outcome,
    /// The word after it.
    resume: u32,
    caller: Origin,
    way_out: WayOut,
    has_block: bool,
    /// How many are open at the function's outermost level.
    pub frames: u32,
    pub first_join: JoinId,
    /// What the function adds to the pool and to the pointers is of no use after it.
    pool: u32,
    pointers: u32,
}

#[derive(Clone, Copy)]
enum WayOut {
    Breaks(Label, Variable),
    /// It has only one return, which has not been reached.
    End,
    Returned(Object),
}

impl Call {
    pub const NONE: Self = Self {
        result: Outcome::NOTHING,
        resume: 0,
        caller: Origin { label: 0, node: Node::ROOT },
        way_out: WayOut::End,
        has_block: false,
        frames: 0,
        first_join: JoinId::new(0),
        pool: 0,
        pointers: 0,
    };
}

impl Translator<'_, '_, '_> {
    /// The operands are the arguments.
    #[inline(never)]
    pub fn call(&mut self, function: u32) -> Result<()> {
        let Definition::Function(head) = self.definition(function) else {
            return Err(malformed!("an id is not a function"));
        };
        self.check()?;
        require(self.result.ty != POINTER, unsupported!("a function that returns a pointer"))?;
        self.push_frame(&Construct::Call(self.flow.call), false)?;
        self.flow.call = Call {
            result: self.result,
            resume: self.next,
            caller: self.origin(),
            way_out: WayOut::End,
            has_block: self.flow.blocks[head].returns_early || self.foresight.early_exits,
            frames: self.flow.frames.len() as u32,
            first_join: JoinId::new(self.flow.joins.len()),
            pool: self.draft.pool_end(),
            pointers: self.draft.pointers.len() as u32,
        };
        if self.flow.call.has_block {
            let variables = self.draft.declare_variables(self.result.ty)?;
            self.flow.call.way_out = WayOut::Breaks(self.draft.builder.begin_block()?, variables);
        }
        self.descend_to(head, malformed!("a function calls itself"))?;
        self.enter_function(head)
    }

    fn enter_function(&mut self, head: BlockId) -> Result<()> {
        let (arguments, at, mut passed) = (self.operands, self.draft.at, 0);
        self.next = self.flow.blocks[head].start;
        loop {
            let opcode = self.advance();
            // What goes wrong here is the call's fault.
            self.draft.at = at;
            self.draft.spend(1)?;
            match opcode {
                op::Label => break,
                op::FunctionParameter => {
                    if let Some(argument) = arguments.optional(passed) {
                        let id = self.word(1);
                        self.alias(id, argument);
                    }
                    passed += 1;
                }
                op::Line | op::NoLine => {}
                op::ExtInst if self.is_ignored() => {}
                _ => return Err(unsupported!("a call to a function that has no body")),
            }
        }
        require(passed == arguments.len(), malformed!("a call has the wrong number of arguments"))?;
        self.branch(BlockId::new(head.index() + 1))
    }

    /// Makes sure that the variables which a called function declares end with it.
    pub fn enclose_call(&mut self) -> Result<()> {
        let call = &mut self.flow.call;
        if !call.has_block && call.frames > 1 {
            call.has_block = true;
            self.draft.builder.begin_block()?;
        }
        Ok(())
    }

    pub fn leave_function(&mut self, has_value: bool) -> Result<()> {
        let value = if has_value { self.object(0) } else { Object { ty: EMPTY, start: 0 } };
        let (ty, is_last) = (self.flow.call.result.ty, self.flow.is_outside_constructs());
        match self.flow.call.way_out {
            WayOut::Breaks(exit, variables) => {
                self.draft.write_variables(variables, ty, self.as_operand(value))?;
                if is_last { Ok(()) } else { self.draft.builder.break_to(exit) }
            }
            _ if is_last => {
                self.flow.call.way_out = WayOut::Returned(value);
                self.conform(ty, value.start, self.len_of(value.ty))
            }
            _ => {
                self.foresight.early_exits = true;
                Err(READ_AGAIN)
            }
        }
    }

    pub fn end_call(&mut self, outer: &Call) -> Result<()> {
        let call = core::mem::replace(&mut self.flow.call, *outer);
        if call.has_block {
            self.draft.builder.end()?;
        }
        self.flow.pop_frame();
        if self.flow.frames.is_empty() {
            return Ok(());
        }
        self.return_to(call.caller);
        self.draft.pointers.truncate(call.pointers as usize);
        let mut kept = call.pool;
        if let WayOut::Returned(value) = call.way_out {
            let value = self.as_operand(value);
            kept += value.len;
            self.draft.spend(value.len / 4)?;
            self.draft.pool.resize(self.draft.pool_end().max(kept) as usize, self.zero())?;
            self.draft.pool.copy_within(value.range(), call.pool as usize);
        }
        self.draft.pool.truncate(kept as usize);
        if !self.draft.builder.is_reachable() {
            return Ok(());
        }
        (self.result, self.next, self.flow.step) = (call.result, call.resume, Step::Run);
        match call.way_out {
            WayOut::Breaks(_, variables) => self.draft.read_variables(variables, call.result.ty)?,
            WayOut::End => return self.give_zero(),
            WayOut::Returned(_) => {}
        }
        self.define_result(call.pool);
        Ok(())
    }
}
