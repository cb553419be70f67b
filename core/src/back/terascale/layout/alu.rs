//! ALU clauses.

use super::Layout;
use crate::back::terascale::encode::encode_alu;
use crate::back::terascale::machine::{Arg, Kind, Node, Purpose, channel};
use crate::back::terascale::schedule::{Locks, REPLICA, Step};
use crate::chip::terascale::{
    Alu, AluClause, AluClauseOp, AluExtension, AluOp, Cf, FlowOp, Generation, IndexMode, Operand,
    Register, Source,
};
use crate::error::{Result, internal};

type Literals = heapless::Vec<u32, 4>;

impl Layout<'_, '_> {
    pub(super) fn alu_clause(&mut self, steps: &[Step], locks: Locks) -> Result<()> {
        let start = self.out.alu.len();
        let (mut branches, mut is_indexed) = (false, false);
        let mut literals = Literals::new();
        for &step in steps {
            let Step::Slot { node, part, channel, swizzle, last } = step else { continue };
            let node = &self.function.nodes[node];
            let mut alu = Alu { channel, bank_swizzle: swizzle, last, ..Alu::default() };
            self.operation(&mut alu, node, part);
            let sources =
                &self.function.args[node.part(if part == REPLICA { 0 } else { part.into() })];
            for (source, &arg) in alu.sources.iter_mut().zip(sources) {
                let lost = || internal!("an operand has no place");
                *source = self.source(arg, &locks, &mut literals).ok_or_else(lost)?;
            }
            branches |= alu.update_execute_mask;
            is_indexed |= node.has_purpose(Purpose::Indexed);
            self.out.alu.push(encode_alu(&alu, self.chip.generation)?)?;
            if last {
                for pair in literals.chunks(2) {
                    let word =
                        pair.iter().rev().fold(0, |word, &half| word << 32 | u64::from(half));
                    self.out.alu.push(word)?;
                }
                literals.clear();
            }
        }
        let mut op = AluClauseOp::Plain;
        if branches && self.nesting.loses_push(self.chip) {
            self.flow(FlowOp::Push, self.out.cf.len() + 1, 0)?;
        } else if branches {
            op = AluClauseOp::PushBefore;
        }
        let [first, second, third, fourth] = locks.0;
        if locks.is_extended() {
            let extension =
                AluExtension { kcache: [third, fourth], barrier: true, ..Default::default() };
            self.out.cf.push(Cf::AluExtended(extension))?;
        }
        let waterfall = self.chip.generation == Generation::R600 && !self.chip.first_silicon;
        let alternate = is_indexed && waterfall;
        self.push_clause(
            start,
            AluClause { op, kcache: [first, second], alternate, ..Default::default() },
        )
    }

    fn push_clause(&mut self, start: usize, clause: AluClause) -> Result<()> {
        let (address, count) = (start as u32, (self.out.alu.len() - start) as u8);
        Ok(self.out.cf.push(Cf::Alu(AluClause { address, count, barrier: true, ..clause }))?)
    }

    pub(super) fn nop_clause(&mut self) -> Result<()> {
        self.out
            .alu
            .push(encode_alu(&Alu { last: true, ..Alu::default() }, self.chip.generation)?)?;
        self.push_clause(self.out.alu.len() - 1, AluClause::default())
    }

    #[inline]
    fn operation(&self, alu: &mut Alu, node: &Node, part: u8) {
        let Some(compute) = node.compute() else { return };
        (alu.op, alu.clamp, alu.scale) = (compute.op, compute.clamp, compute.scale);
        alu.predicate = compute.predicate;
        // The count of the low lanes takes that of the high ones from the slot beside it.
        if compute.is(AluOp::Mbcnt32loAccumPrevInt) && part == 1 {
            alu.op = AluOp::Mbcnt32hiInt.into();
        }
        match compute.purpose {
            Purpose::Branch => (alu.update_execute_mask, alu.update_predicate) = (true, true),
            Purpose::Predicate => alu.update_predicate = true,
            Purpose::Indexed if self.chip.first_silicon => alu.index_mode = IndexMode::Loop,
            _ => {}
        }
        let result =
            self.function.results(node).get(usize::from(part)).copied().unwrap_or(Arg::UNUSED);
        let number = match result.var() {
            Some(var) => self.function.vars[var].register,
            None => result.is_in_array().then_some(result.number as u8),
        };
        let relative = result.kind == Kind::RelativeRegister;
        alu.destination = Register { number: number.unwrap_or_default(), relative };
        // Cayman's `MOVA_INT` names an index register as its destination.
        alu.write = number.is_some() && !compute.is(AluOp::MovaInt);
    }

    #[inline]
    fn source(&self, arg: Arg, locks: &Locks, literals: &mut Literals) -> Option<Source> {
        let number = arg.number as u8;
        let (operand, channel) = match arg.kind {
            Kind::Unused => return None,
            Kind::Var => {
                let variable = self.function.vars[arg.var()?];
                (Operand::Gpr(variable.register?), variable.channel?)
            }
            Kind::Literal => {
                let known = literals.iter().position(|&word| word == arg.number);
                let word = known.unwrap_or(literals.len());
                if known.is_none() {
                    literals.push(arg.number).ok()?;
                }
                (Operand::Literal, channel(word))
            }
            Kind::Inline(inline) => (Operand::Inline(inline), arg.channel),
            Kind::Uniform => (locks.operand(arg.number)?, arg.channel),
            Kind::File | Kind::RelativeFile => (Operand::Constant(number), arg.channel),
            Kind::Parameter => (Operand::Parameter(number), arg.channel),
            Kind::Register | Kind::RelativeRegister => (Operand::Gpr(number), arg.channel),
            Kind::Forwarded if number < 4 => (Operand::PreviousVector, arg.channel),
            Kind::Forwarded => (Operand::PreviousScalar, arg.channel),
        };
        let relative = matches!(arg.kind, Kind::RelativeFile | Kind::RelativeRegister);
        Some(Source { operand, channel, relative, absolute: arg.absolute, negate: arg.negate })
    }
}
