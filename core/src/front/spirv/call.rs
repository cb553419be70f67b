//! Every call is inlined, as a block whose breaks are the returns.

use spirv::Op;

use super::Translator;
use super::flow::{Construct, Frame, Origin, Step};
use super::ids::{Definition, Operation};
use super::words::{Instruction, Words};
use crate::error::{Result, internal, malformed, unsupported};
use crate::front::shared::fits;
use crate::front::shared::types::{Kind, TypeId};
use crate::ir::{Label, Variable};

#[derive(Clone, Copy)]
pub struct Call {
    exit: Label,
    result: Variable,
    /// `None` for the entry point.
    site: Option<Site>,
    caller: Origin,
    outer_call: u32,
    outer_joins: u32,
    /// What the function adds to the pool and to the pointers is of no use after it.
    pool: u32,
    pointers: u32,
}

#[derive(Clone, Copy)]
struct Site {
    ty: TypeId,
    id: u32,
    /// The word after the call.
    resume: u32,
}

impl Translator<'_, '_, '_> {
    /// `site` has the call, whose operands are its arguments, and the word after it.
    pub fn call(&mut self, function: u32, site: Option<(Operation, u32)>) -> Result<Step> {
        let Definition::Function(start) = self.definition(function)? else {
            return Err(malformed!("an id is not a function"));
        };
        let result = match site {
            Some((call, _)) if self.draft.types[call.ty].kind == Kind::Pointer => {
                return Err(unsupported!("a function that returns a pointer"));
            }
            Some((call, _)) => self.draft.declare_variables(call.ty)?,
            None => self.draft.builder.next_variable(),
        };
        let call = Call {
            exit: self.draft.builder.begin_block()?,
            result,
            site: site.map(|(call, resume)| Site { ty: call.ty, id: call.id, resume }),
            caller: self.origin(),
            outer_call: self.flow.call as u32,
            outer_joins: self.flow.outer_joins as u32,
            pool: self.draft.pool_end(),
            pointers: self.draft.pointers.len() as u32,
        };
        self.flow.call = self.flow.frames.len();
        self.flow.outer_joins = self.flow.joins.len();
        self.flow.frames.push(Frame { construct: Construct::Call(call), fall: None })?;
        let arguments = site.map_or(self.words.skip(u32::MAX), |(call, _)| call.operands);
        self.enter_function(start, arguments)
    }

    fn enter_function(&mut self, start: u32, arguments: Words) -> Result<Step> {
        let (mut at, mut parameters) = (start, 0);
        let entry = loop {
            let Instruction { op, operands, end } = self.words.instruction(at)?;
            self.draft.spend(1)?;
            match op {
                Op::Label => break self.block(operands.get(0)?)?,
                Op::FunctionParameter => parameters += 1,
                Op::Line | Op::NoLine => {}
                Op::ExtInst if self.is_ignored(operands)? => {}
                _ => return Err(unsupported!("a call to a function that has no body")),
            }
            at = end;
        };
        if self.is_under_way(entry) {
            return Err(malformed!("a function calls itself"));
        }
        if parameters != arguments.len() {
            return Err(malformed!("a call has the wrong number of arguments"));
        }
        self.dominance.descend()?;
        let (mut at, mut passed) = (start, 0);
        while passed < parameters {
            let Instruction { op, operands, end } = self.words.instruction(at)?;
            if op == Op::FunctionParameter {
                self.alias(operands.get(1)?, arguments.get(passed)?)?;
                passed += 1;
            }
            at = end;
        }
        self.branch(entry)
    }

    pub fn leave_function(&mut self, value: Option<u32>) -> Result<Step> {
        let Construct::Call(call) = self.flow.frames[self.flow.call].construct else {
            return Err(internal!("a return outside a call"));
        };
        match (call.site, value) {
            (Some(site), Some(value)) => self.write_variables(call.result, site.ty, value)?,
            (site, _) => fits(site.is_none_or(|site| self.draft.types[site.ty].scalars() == 0))?,
        }
        if !self.flow.is_outside_constructs() {
            self.draft.builder.break_to(call.exit)?;
        }
        Ok(Step::Close)
    }

    pub fn end_call(&mut self, call: Call) -> Result<Step> {
        self.draft.builder.end()?;
        self.flow.frames.pop();
        self.flow.call = call.outer_call as usize;
        self.flow.outer_joins = call.outer_joins as usize;
        self.return_to(call.caller);
        self.draft.pool.truncate(call.pool as usize);
        self.draft.pointers.truncate(call.pointers as usize);
        let Some(Site { ty, id, resume }) = call.site else { return Ok(Step::Done) };
        if !self.draft.builder.is_reachable() {
            return Ok(Step::Close);
        }
        self.read_variables(Operation { ty, id, operands: self.words }, call.result)?;
        Ok(Step::Run(resume))
    }
}
