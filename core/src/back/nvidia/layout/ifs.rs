//! Lays out an if: as guarded code, with a branch, or as the target of a jump table.

use super::{Layout, Open, inverse};
use crate::back::nvidia::machine::{ALWAYS, BRA, Case, Code, Inst, Label, Line, Operand};
use crate::chip::nvidia::{Binding, GatherOffsets, Guard, Op};
use crate::error::{Result, internal};
use crate::ir::RegionKind;
use crate::storage::Full;

/// An arm up to this long runs under a guard, which is cheaper than a branch even if it is skipped.
const MAX_GUARDED: usize = 8;
/// A divergent branch also costs two stack entries and their instructions.
const MAX_GUARDED_IF_SPLIT: usize = 16;

/// Whether it takes a global address, a handle, or offsets that a host needs constant, from a register.
fn is_traced(op: Op, inst: &Inst) -> bool {
    match op {
        Op::Tex { offset: true, .. }
        | Op::Txd { offset: true, .. }
        | Op::Tld4 { offsets: GatherOffsets::Four, .. } => true,
        Op::Ld { access, .. } | Op::St(access) => access.wide,
        Op::Atom(atomic) | Op::Red(atomic) => atomic.wide,
        Op::Suld { .. } => inst.src[1].is_register(),
        Op::Sust { .. } | Op::Suatom { .. } => inst.src[2].is_register(),
        Op::Tex { texture, .. }
        | Op::Tld { texture, .. }
        | Op::Tld4 { texture, .. }
        | Op::Txd { texture, .. }
        | Op::Tmml { texture, .. }
        | Op::Txq { texture, .. } => texture.binding == Binding::Bindless,
        _ => false,
    }
}

impl<'a> Layout<'a, '_> {
    fn arm(&self, marker: usize) -> &'a [Inst] {
        &self.insts[marker + 1..self.partner(marker)]
    }

    /// The length of an arm that can run under a guard.
    fn guarded_length(&self, arm: &[Inst], guard: Guard, most: usize) -> Option<usize> {
        if arm.len() > most {
            return None;
        }
        let takes_guard = |(position, inst): (usize, &Inst)| {
            !inst.dst.contains(&Operand::predicate(guard.pred))
                && match inst.code {
                    Code::Kill => inst.src[0].as_guard() == Guard::ALWAYS,
                    Code::Op(Op::Bar(_) | Op::Vote(_) | Op::Shfl(_) | Op::Fswzadd { .. }) => false,
                    // Emulators take a guarded write for a choice of two values, and may trace the wrong one.
                    Code::Op(op) => {
                        !(self.listing.is_traced && position > 0 && is_traced(op, inst))
                    }
                    code => code.is_ordinary() || code.is_terminator(),
                }
        };
        arm.iter().enumerate().all(takes_guard).then_some(arm.len())
    }

    fn guard_arm(&mut self, marker: usize, guard: Guard) -> Result<()> {
        self.arm(marker).iter().try_for_each(|inst| self.guarded(inst, guard))
    }

    fn new_if(&mut self) -> Result<Open, Full> {
        Ok(Open {
            kind: RegionKind::If,
            leave: BRA,
            end: self.new_label()?,
            other: self.new_label()?,
            inline: true,
            else_is_done: false,
            borrows_end: false,
            entries: self.entries(),
        })
    }

    pub(super) fn open_if(&mut self, head: usize, splits: bool) -> Result<usize> {
        let guard = self.insts[head].src[0].as_guard();
        let middle = self.partner(head);
        let after = self.partner(middle) + 1;
        let most = if splits { MAX_GUARDED_IF_SPLIT } else { MAX_GUARDED };
        let lengths =
            [head, middle].map(|marker| self.guarded_length(self.arm(marker), guard, most));
        let leaves = [head, middle]
            .map(|marker| self.arm(marker).last().is_some_and(|inst| inst.code.is_terminator()));
        let mut open = self.new_if()?;
        match (lengths, leaves) {
            // The lanes that stay after a guarded jump need no guard.
            ([Some(_), _], [true, _]) => {
                self.guard_arm(head, guard)?;
                self.open.push(open)?;
                return Ok(middle + 1);
            }
            ([_, Some(_)], [_, true]) => {
                self.guard_arm(middle, inverse(guard))?;
                self.open.push(Open { else_is_done: true, ..open })?;
                return Ok(head + 1);
            }
            ([Some(first), Some(second)], _) if first + second <= most => {
                self.guard_arm(head, guard)?;
                self.guard_arm(middle, inverse(guard))?;
                return Ok(after);
            }
            _ => open.inline = false,
        }

        self.choose_end(&mut open, after, splits)?;
        let mut first = head;
        if lengths[0].is_some() && lengths[1] != Some(0) {
            self.guard_arm(head, guard)?;
            self.jump(open.leave, guard, Some(open.end))?;
            first = middle;
        } else if lengths[1].is_some() {
            self.guard_arm(middle, inverse(guard))?;
            self.jump(open.leave, inverse(guard), Some(open.end))?;
            open.else_is_done = true;
        } else {
            self.jump(BRA, inverse(guard), Some(open.other))?;
            open.entries += u32::from(splits);
        }
        self.note_depth(open.entries);
        self.open.push(open)?;
        Ok(first + 1)
    }

    /// Settles where the arms of an if meet, and how they get there. `after` is what follows its end.
    fn choose_end(&mut self, open: &mut Open, after: usize, splits: bool) -> Result<(), Full> {
        let parent = self
            .open
            .last()
            .copied()
            .filter(|parent| parent.kind == RegionKind::If && !parent.inline);
        let next = self.insts.get(after);
        match parent
            .filter(|_| next.is_some_and(|inst| matches!(inst.code, Code::Else | Code::End)))
        {
            Some(parent) if !matches!(parent.leave, BRA) || !splits => {
                (open.leave, open.end, open.borrows_end) = (parent.leave, parent.end, true)
            }
            _ if splits => {
                self.jump(Op::Ssy, Guard::ALWAYS, Some(open.end))?;
                (open.leave, open.entries) = (Op::Sync(ALWAYS), open.entries + 1);
            }
            _ => {}
        }
        Ok(())
    }

    /// The first if of a table parts the lanes for them all, so no later one needs a stack entry.
    pub(super) fn open_case(&mut self, head: usize, splits: bool, case: Case) -> Result<()> {
        let address = self.insts[head].src[0];
        let is_first = address != Operand::NONE;
        let arm = self.listing.cases().start + usize::from(case.number);
        let mut open = Open { inline: false, ..self.new_if()? };
        if case.is_last {
            open.other = Label::new(arm + 1);
        }
        let after = self.partner(self.partner(head)) + 1;
        self.choose_end(&mut open, after, splits && is_first)?;
        if is_first {
            let jump = Op::Brx { condition: ALWAYS, limit: false };
            self.listing.lines.push(Line::new(jump, &[], &[address]))?;
            open.entries += u32::from(splits);
        } else if !self.listing.lines.last().is_some_and(Line::always_leaves) {
            return Err(internal!("a jump table passes over code"));
        }
        self.bind(Label::new(arm));
        self.note_depth(open.entries);
        Ok(self.open.push(open)?)
    }

    pub(super) fn begin_else(&mut self) -> Result<()> {
        let open = *self.open.last().ok_or(internal!("an else is outside its if"))?;
        self.jump(open.leave, Guard::ALWAYS, Some(open.end))?;
        self.bind(open.other);
        Ok(())
    }
}
