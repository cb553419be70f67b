//! Phis are variables, which each edge writes.

use super::Translator;
use super::constructs::BlockId;
use super::numbers::op;
use crate::error::{Result, malformed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    Declare,
    /// For the edge from the present block.
    Write,
    Read,
}

impl Translator<'_, '_, '_> {
    /// Does one thing to each of a block's phis. The next instruction is then the first after them.
    #[inline]
    pub fn visit_phis(&mut self, block: BlockId, visit: Visit) -> Result<()> {
        self.next = self.flow.blocks[block].start;
        if self.flow.blocks[block].has_phis { self.visit_each_phi(block, visit) } else { Ok(()) }
    }

    #[inline(never)]
    fn visit_each_phi(&mut self, block: BlockId, visit: Visit) -> Result<()> {
        let first = &mut self.flow.blocks[block].phis;
        if visit == Visit::Declare {
            *first = self.draft.builder.next_variable();
        }
        let mut variable = *first;
        loop {
            let opcode = self.advance();
            self.draft.spend(1 + self.operands.len() / 16)?;
            match opcode {
                op::Phi => self.begin_result(),
                op::Line | op::NoLine => continue,
                op::ExtInst if self.is_ignored() => continue,
                _ => {
                    self.next = self.draft.at;
                    return Ok(());
                }
            }
            self.check()?;
            let (ty, start) = (self.result.ty, self.draft.pool_end());
            match visit {
                Visit::Declare => _ = self.draft.declare_variables(ty)?,
                Visit::Write => {
                    let is_ours =
                        |pair: &u32| self.operands.or_zero(2 * pair + 1) == self.flow.label;
                    let pair = (0..self.operands.len() / 2).find(is_ours);
                    let value =
                        self.object(2 * pair.ok_or(malformed!("a phi lacks a predecessor"))?);
                    self.draft.write_variables(variable, ty, self.as_operand(value))?;
                }
                Visit::Read => {
                    self.draft.read_variables(variable, ty)?;
                    self.define_result(start);
                }
            }
            variable = variable.offset(self.len_of(ty) as usize);
        }
    }
}
