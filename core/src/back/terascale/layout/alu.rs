//! ALU clauses.

use super::Layout;
use crate::back::terascale::encode::{EncodedSource, encode_alu, encode_slot, encode_source};
use crate::back::terascale::machine::{Arg, Kind, Node, Purpose, channel};
use crate::back::terascale::schedule::{Locks, REPLICA, Step};
use crate::chip::terascale::{
    Alu, AluClause, AluClauseOp, AluExtension, AluOp, Cf, FlowOp, Generation, IndexMode, Inline,
    Operand, Register, Source,
};
use crate::error::{Result, internal};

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
    pub(super) fn alu_clause<'s>(
        &mut self,
        mut steps: &'s [Step],
        locks: &Locks,
    ) -> Result<&'s [Step]> {
        let (start, generation) = (self.out.alu.len(), self.chip.generation());
        let (nodes, args) = (&self.function.nodes[..], &self.function.args[..]);
        let (mut branches, mut is_indexed) = (false, false);
        let mut literals = Literals::default();
        while let &[Step::Slot { node, part, channel, swizzle, last }, ref rest @ ..] = steps {
            let (node, is_replica) = (&nodes[node], part == REPLICA && !self.chip.has_t_slot());
            let part = if is_replica { 0 } else { usize::from(part) };
            let mut sources = [EncodedSource::default(); 3];
            for (source, &arg) in sources.iter_mut().zip(&args[node.part(part)]) {
                *source = self.source(arg, locks, &mut literals)?;
            }
            let result = if is_replica { Arg::UNUSED } else { args[node.results().start + part] };
            let mut alu = Alu { channel, bank_swizzle: swizzle, last, ..Alu::default() };
            self.operation(&mut alu, node, part, result);
            branches |= alu.update_execute_mask;
            is_indexed |= node.has_purpose(Purpose::Indexed);
            self.out.alu.push(encode_slot(&alu, sources, generation)?)?;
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

    #[inline]
    fn operation(&self, alu: &mut Alu, node: &Node, part: usize, result: Arg) {
        let Some(compute) = node.compute() else { return };
        (alu.op, alu.clamp, alu.scale) = (compute.operation(), compute.clamp, compute.scale);
        alu.predicate = compute.predicate;
        // The count of the low lanes takes that of the high ones from the slot beside it.
        if compute.op == AluOp::Mbcnt32loAccumPrevInt && part == 1 {
            alu.op = AluOp::Mbcnt32hiInt.into();
        }
        if let Some(var) = result.var()
            && let Some(number) = self.function.vars[var].register
        {
            (alu.destination, alu.write) = (Register::new(number), true);
        } else if result.is_in_array() {
            let relative = result.is(Kind::RelativeRegister);
            alu.destination = Register { number: result.number() as u8, relative };
            // Cayman's `MOVA_INT` names an index register as its destination.
            alu.write = compute.op != AluOp::MovaInt;
        }
        match compute.purpose {
            Purpose::Branch => (alu.update_execute_mask, alu.update_predicate) = (true, true),
            Purpose::Predicate => alu.update_predicate = true,
            Purpose::Indexed if self.chip.is_first_silicon() => alu.index_mode = IndexMode::Loop,
            _ => {}
        }
    }

    #[inline]
    fn source(&self, arg: Arg, locks: &Locks, literals: &mut Literals) -> Result<EncodedSource> {
        let lost = internal!("an operand has no place");
        let (absolute, negate, number) = (arg.is_absolute(), arg.is_negated(), arg.number() as u8);
        let encode = |operand, channel, relative| {
            let source = Source { operand, channel, relative, absolute, negate };
            encode_source(source, self.chip.generation())
        };
        let (operand, channel, relative) = match arg.kind() {
            Kind::Unused => return Err(lost),
            Kind::Var => {
                let variable = &self.function.vars[arg.number() as usize];
                let (register, channel) = variable.register.zip(variable.channel).ok_or(lost)?;
                return encode(Operand::Gpr(register), channel, false);
            }
            Kind::Forwarded if number < 4 => {
                return encode(Operand::PreviousVector, arg.channel(), false);
            }
            Kind::Forwarded => (Operand::PreviousScalar, arg.channel(), false),
            Kind::Literal => {
                let word = literals.place(self.function.literal_bits(arg)).ok_or(lost)?;
                (Operand::Literal, channel(word), false)
            }
            Kind::Inline => {
                (Operand::Inline(Inline::ALL[usize::from(number)]), arg.channel(), false)
            }
            Kind::Uniform => (locks.operand(arg.number()).ok_or(lost)?, arg.channel(), false),
            Kind::File => (Operand::Constant(number), arg.channel(), false),
            Kind::RelativeFile => (Operand::Constant(number), arg.channel(), true),
            Kind::Parameter => (Operand::Parameter(number), arg.channel(), false),
            Kind::Register => (Operand::Gpr(number), arg.channel(), false),
            Kind::RelativeRegister => (Operand::Gpr(number), arg.channel(), true),
        };
        encode(operand, channel, relative)
    }
}
