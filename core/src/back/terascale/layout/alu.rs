//! ALU clauses.

use super::Layout;
use crate::back::terascale::encode::{Selector, SlotWord, encode_alu};
use crate::back::terascale::machine::{Arg, Compute, Kind, Purpose, Row, channel};
use crate::back::terascale::schedule::{Locks, REPLICA, Step};
use crate::chip::terascale::{
    Alu, AluClause, AluClauseOp, AluExtension, AluOp, Cf, FlowOp, Generation, IndexMode, Inline,
    Operand, Register,
};
use crate::error::{Failure, Result, internal};

const LOST: Failure = internal!("an operand has no place");

/// Those of one group.
#[derive(Default)]
struct Literals {
    words: [u32; 4],
    count: usize,
}

impl Literals {
    #[inline]
    fn place(&mut self, word: u32) -> Option<usize> {
        let place = self.words.iter().take(self.count).take_while(|&&it| it != word).count();
        *self.words.get_mut(place)? = word;
        self.count = self.count.max(place + 1);
        Some(place)
    }
}

impl Layout<'_, '_> {
    /// Takes the slots that some steps start with, and gives the other steps.
    #[inline(never)]
    pub(super) fn alu_clause<'s>(
        &mut self,
        mut steps: &'s [Step],
        locks: &Locks,
    ) -> Result<&'s [Step]> {
        let (start, generation) = (self.out.alu.len(), self.chip.generation());
        let (nodes, rows) = (&self.function.nodes[..], &self.function.rows[..]);
        let (mut branches, mut is_indexed) = (false, false);
        let mut literals = Literals::default();
        while let &[Step::Slot { node, part, channel, swizzle, last }, ref rest @ ..] = steps {
            let node = &nodes[node];
            let mut compute = node.compute().ok_or(internal!("a slot has no ALU node"))?;
            let mut row = rows[node.first_row()];
            if part == REPLICA {
                row.result = Arg::UNUSED;
            } else if part != 0 {
                row = rows[node.first_row() + usize::from(part)];
                // The count of the low lanes takes that of the high ones from the slot beside it.
                if compute.op == AluOp::Mbcnt32loAccumPrevInt {
                    compute = &const { Compute::new(AluOp::Mbcnt32hiInt, Purpose::Plain) };
                }
            }
            let mut word = self.slot(compute, &row, locks, &mut literals)?;
            if !compute.is_usual() {
                branches |= compute.purpose == Purpose::Branch;
                is_indexed |= compute.purpose == Purpose::Indexed;
                word = word.with_modifiers(&self.modifiers(compute), generation);
            }
            self.out.alu.push(word.finish(channel, swizzle, last)?)?;
            if last && literals.count > 0 {
                let Literals { words, count } = core::mem::take(&mut literals);
                for &[low, high] in words.as_chunks().0.iter().take(count.div_ceil(2)) {
                    self.out.alu.push(u64::from(high) << u32::BITS | u64::from(low))?;
                }
            }
            steps = rest;
        }
        let mut op = AluClauseOp::Plain;
        if branches && self.nesting.loses_push(self.chip) {
            self.flow(FlowOp::Push, self.out.cf.len() + 1, 0)?;
        } else if branches {
            op = AluClauseOp::PushBefore;
        }
        if self.chip.is_late() && locks.is_extended() {
            let kcache = [locks.lock(2), locks.lock(3)];
            let extension = AluExtension { kcache, barrier: true, ..Default::default() };
            self.out.cf.push(Cf::AluExtended(extension))?;
        }
        let waterfall = generation == Generation::R600 && !self.chip.is_first_silicon();
        let (kcache, alternate) = ([locks.lock(0), locks.lock(1)], is_indexed && waterfall);
        self.push_clause(start, AluClause { op, kcache, alternate, ..Default::default() })?;
        Ok(steps)
    }

    fn push_clause(&mut self, start: usize, clause: AluClause) -> Result<()> {
        let (address, count) = (start as u32, (self.out.alu.len() - start) as u8);
        Ok(self.out.cf.push(Cf::Alu(AluClause { address, count, barrier: true, ..clause }))?)
    }

    pub(super) fn nop_clause(&mut self) -> Result<()> {
        self.out
            .alu
            .push(encode_alu(&Alu { last: true, ..Alu::default() }, self.chip.generation())?)?;
        self.push_clause(self.out.alu.len() - 1, AluClause::default())
    }

    fn modifiers(&self, compute: &Compute) -> Alu {
        let Compute { clamp, scale, predicate, purpose, .. } = *compute;
        let is_by_loop = purpose == Purpose::Indexed && self.chip.is_first_silicon();
        Alu {
            clamp,
            scale,
            predicate,
            update_execute_mask: purpose == Purpose::Branch,
            update_predicate: matches!(purpose, Purpose::Branch | Purpose::Predicate),
            index_mode: if is_by_loop { IndexMode::Loop } else { IndexMode::default() },
            ..Alu::default()
        }
    }

    /// With the operation and the operands.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn slot(
        &self,
        compute: &Compute,
        row: &Row,
        locks: &Locks,
        literals: &mut Literals,
    ) -> Result<SlotWord> {
        let (generation, vars) = (self.chip.generation(), &self.function.vars[..]);
        let mut word = SlotWord::new(compute.operation(), generation);
        for (n, &arg) in row.sources.iter().enumerate() {
            let selector = if let Some(var) = arg.var() {
                let Some((register, channel)) = vars[var].register.zip(vars[var].channel) else {
                    return Err(LOST);
                };
                Selector::new(Operand::Gpr(register), channel, false, generation)
            } else if !arg.is_used() {
                break;
            } else if arg.is(Kind::Forwarded) && arg.number() < 4 {
                Selector::new(Operand::PreviousVector, arg.channel(), false, generation)
            } else {
                self.selector(arg, locks, literals)
            };
            word.put_source(n, selector.ok_or(LOST)?, arg.is_negated(), arg.is_absolute());
        }
        match row.result.var().and_then(|var| vars[var].register) {
            Some(number) => word.put_destination(Register::new(number), true),
            None if row.result.is_in_array() => {
                let (number, relative) =
                    (row.result.number() as u8, row.result.is(Kind::RelativeRegister));
                // Cayman's `MOVA_INT` names an index register as its destination.
                word.put_destination(Register { number, relative }, compute.op != AluOp::MovaInt);
            }
            None => word.put_destination(Register::default(), false),
        }
        Ok(word)
    }

    /// For what is neither a variable nor a vector slot's result.
    #[inline(never)]
    fn selector(&self, arg: Arg, locks: &Locks, literals: &mut Literals) -> Option<Selector> {
        let (number, generation) = (arg.number() as u8, self.chip.generation());
        let operand = match arg.kind() {
            Kind::Unused | Kind::Var => return None,
            Kind::Literal => {
                let word = literals.place(self.function.literal_bits(arg))?;
                return Selector::new(Operand::Literal, channel(word), false, generation);
            }
            Kind::Uniform => {
                return Selector::new(
                    locks.operand(arg.number())?,
                    arg.channel(),
                    false,
                    generation,
                );
            }
            Kind::Forwarded => Operand::PreviousScalar,
            Kind::Inline => Operand::Inline(Inline::ALL[usize::from(number)]),
            Kind::File | Kind::RelativeFile => Operand::Constant(number),
            Kind::Parameter => Operand::Parameter(number),
            Kind::Register | Kind::RelativeRegister => Operand::Gpr(number),
        };
        let relative = arg.is(Kind::RelativeFile) || arg.is(Kind::RelativeRegister);
        Selector::new(operand, arg.channel(), relative, generation)
    }
}
