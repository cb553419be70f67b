//! Turns regions into guards, branches and the stack entries that bring split warps together again.
//!
//! An if meets at `SSY`'s address by `SYNC`, a loop at `PBK`'s by `BRK`, and a block inside a loop at
//! `PCNT`'s by `CONT`, which lets a `BRK` pass through it. A region that no warp splits in needs none.

pub mod instructions;
mod jumps;

pub use jumps::shorten_jumps;

use super::machine::{Code, Function, Inst, Routine};
use crate::chip::nvidia::{
    Binding, Condition, Control, Dst, GatherOffsets, Guard, Instruction, Op,
};
use crate::error::{Result, internal};
use crate::ir::RegionKind;
use crate::storage::{Arena, List, index_type};

/// An arm up to this long runs under a guard, which is cheaper than a branch even if it is skipped.
const MAX_GUARDED: usize = 8;
/// A divergent branch also costs two stack entries and their instructions.
const MAX_GUARDED_IF_SPLIT: usize = 16;

/// A label's line before it is bound, until something goes there and afterwards.
const UNUSED: u32 = u32::MAX;
const AWAITED: u32 = u32::MAX - 1;

const ALWAYS: Condition = Condition::True;
pub const BRA: Op = Op::Bra { condition: ALWAYS, uniform: false, limit: false };

index_type! {
    pub Label
}

/// An instruction with where it may go. `SYNC`, `BRK` and `CONT` have targets too.
#[derive(Clone, Copy)]
pub struct Line {
    pub inst: Instruction,
    pub control: Control,
    pub target: Option<Label>,
}

impl Line {
    pub const fn new(inst: Instruction, target: Option<Label>) -> Self {
        Self { inst, control: Control::stall(1), target }
    }

    pub fn is_branch(&self) -> bool {
        matches!(self.inst.op, BRA)
    }

    /// Whether no lane goes on to the next line.
    pub fn always_leaves(&self) -> bool {
        self.inst.guard == Guard::ALWAYS
            && matches!(
                self.inst.op,
                Op::Bra { condition: ALWAYS, .. }
                    | Op::Sync(ALWAYS)
                    | Op::Brk(ALWAYS)
                    | Op::Cont(ALWAYS)
                    | Op::Ret(ALWAYS)
                    | Op::Exit(ALWAYS)
            )
    }
}

pub struct Listing<'f> {
    pub lines: List<'f, Line>,
    /// The line that each label stands before. The first are the routines'.
    pub labels: List<'f, u32>,
    pub stack_entries: u32,
    /// Whether emulators must be able to trace each address, handle and texel offset to its constant.
    is_traced: bool,
}

#[derive(Clone, Copy)]
struct Open {
    kind: RegionKind,
    /// The instruction that goes to `end`.
    leave: Op,
    end: Label,
    /// A loop's head, or an if's else arm.
    other: Label,
    /// Whether one arm of an if is guarded code that jumps away, after which the other simply follows.
    inline: bool,
    /// Whether its else arm came first, as guarded code.
    else_is_done: bool,
    /// Whether it meets at the enclosing if's address.
    borrows_end: bool,
    /// The stack entries in use inside it.
    entries: u32,
}

struct Layout<'a, 'f> {
    function: &'a Function<'a>,
    listing: &'a mut Listing<'f>,
    /// For each region's head the position of its `Else` or `End`, and for each `Else` that of its `End`.
    partners: &'a [u32],
    open: List<'a, Open>,
    reachable: bool,
}

impl<'f> Listing<'f> {
    pub fn new(arena: Arena<'f>, expected: usize, is_traced: bool) -> Result<Self> {
        let mut labels = List::new(arena);
        labels.resize(Routine::ALL.len(), 0)?;
        Ok(Self {
            lines: List::with_capacity(arena, expected),
            labels,
            stack_entries: 0,
            is_traced,
        })
    }

    /// Adds the shader itself, or a routine.
    pub fn append(
        &mut self,
        function: &Function,
        routine: Option<Routine>,
        arena: Arena<'_>,
    ) -> Result<()> {
        if let Some(routine) = routine {
            self.labels[routine as usize] = self.lines.len() as u32;
        }
        let partners = find_partners(&function.insts, arena)?;
        let mut layout =
            Layout { function, listing: self, partners, open: List::new(arena), reachable: true };
        let mut index = 0;
        while index < function.insts.len() {
            index = layout.step(index)?;
        }
        layout.jump(
            if routine.is_some() { Op::Ret(ALWAYS) } else { Op::Exit(ALWAYS) },
            Guard::ALWAYS,
            None,
        )
    }
}

fn find_partners<'f>(insts: &[Inst], arena: Arena<'f>) -> Result<&'f [u32]> {
    let partners = arena.slice(insts.len(), 0)?;
    let mut open = List::new(arena);
    for (index, inst) in insts.iter().enumerate() {
        if matches!(inst.code, Code::Else | Code::End)
            && let Some(earlier) = open.pop()
        {
            partners[earlier] = index as u32;
        }
        if matches!(inst.code, Code::Open { .. } | Code::Else) {
            open.push(index)?;
        }
    }
    Ok(partners)
}

/// Whether it takes a global address, a handle, or offsets that a host needs constant, from a register.
fn is_traced(op: Op, inst: &Inst) -> bool {
    match op {
        Op::Tex { offset: true, .. }
        | Op::Txd { offset: true, .. }
        | Op::Tld4 { offsets: GatherOffsets::Four, .. } => true,
        Op::Ld { access, .. } | Op::St(access) => access.wide,
        Op::Atom(atomic) | Op::Red(atomic) => atomic.wide,
        Op::Suld { .. } => inst.src[1].place.is_register(),
        Op::Sust { .. } | Op::Suatom { .. } => inst.src[2].place.is_register(),
        Op::Tex { texture, .. }
        | Op::Tld { texture, .. }
        | Op::Tld4 { texture, .. }
        | Op::Txd { texture, .. }
        | Op::Tmml { texture, .. }
        | Op::Txq { texture, .. } => texture.binding == Binding::Bindless,
        _ => false,
    }
}

const fn inverse(guard: Guard) -> Guard {
    Guard { not: !guard.not, ..guard }
}

impl Layout<'_, '_> {
    fn new_label(&mut self) -> Result<Label> {
        self.listing.labels.push(UNUSED)?;
        Ok(Label::new(self.listing.labels.len() - 1))
    }

    fn bind(&mut self, label: Label) {
        let before =
            core::mem::replace(&mut self.listing.labels[label], self.listing.lines.len() as u32);
        self.reachable |= before == AWAITED;
    }

    fn jump(&mut self, op: Op, guard: Guard, target: Option<Label>) -> Result<()> {
        if self.reachable {
            self.listing
                .lines
                .push(Line::new(Instruction::new(op, [], []).guarded(guard), target))?;
            if let Some(label) = target.filter(|&label| self.listing.labels[label] == UNUSED) {
                self.listing.labels[label] = AWAITED;
            }
            self.reachable = !self.listing.lines.last().is_some_and(Line::always_leaves);
        }
        Ok(())
    }

    fn entries(&self) -> u32 {
        self.open.last().map_or(0, |open| open.entries)
    }

    fn note_depth(&mut self, entries: u32) {
        self.listing.stack_entries = self.listing.stack_entries.max(entries);
    }

    /// Lays out the instruction at `index`, and returns the next one's.
    fn step(&mut self, index: usize) -> Result<usize> {
        let insts = &self.function.insts;
        match insts[index].code {
            Code::Open { kind: RegionKind::If, splits } => return self.open_if(index, splits),
            Code::Open { kind, splits } => self.open_label(kind, splits)?,

            Code::Else if self.open.last().is_some_and(|open| open.else_is_done) => {
                return Ok(self.partners[index] as usize);
            }
            Code::Else => self.begin_else()?,
            Code::End => self.close()?,
            Code::Give(_) | Code::Take(_) => {
                let kind = core::mem::discriminant(&insts[index].code);
                let count = insts[index..]
                    .iter()
                    .take_while(|inst| core::mem::discriminant(&inst.code) == kind)
                    .count();
                let lines = &mut self.listing.lines;
                instructions::parallel(
                    instructions::moves(self.function, &insts[index..index + count]),
                    |inst| Ok(lines.push(Line::new(inst, None))?),
                )?;
                return Ok(index + count);
            }
            Code::Call(routine) => {
                self.note_depth(self.entries() + 1);
                self.jump(
                    Op::Cal { no_increment: false },
                    Guard::ALWAYS,
                    Some(Label::new(routine as usize)),
                )?;
            }
            _ => self.guarded(&insts[index], Guard::ALWAYS)?,
        }
        Ok(index + 1)
    }

    fn guarded(&mut self, inst: &Inst, guard: Guard) -> Result<()> {
        match inst.code {
            Code::Break { through_block } => {
                let mut labels = self.open.iter().filter(|open| open.kind != RegionKind::If);
                let target = *labels
                    .nth_back(through_block.into())
                    .ok_or(internal!("a break is outside its region"))?;
                self.jump(target.leave, guard, Some(target.end))
            }
            Code::Halt | Code::Unreachable => self.jump(Op::Exit(ALWAYS), guard, None),
            _ => instructions::ordinary(self.function, inst, |inst| {
                let inst = if guard == Guard::ALWAYS { inst } else { inst.guarded(guard) };
                Ok(self.listing.lines.push(Line::new(inst, None))?)
            }),
        }
    }

    fn open_label(&mut self, kind: RegionKind, splits: bool) -> Result<()> {
        let around = self.open.iter().rfind(|open| open.kind != RegionKind::If);
        let continues =
            kind == RegionKind::Block && around.is_some_and(|open| open.kind == RegionKind::Loop);
        let (end, head) = (self.new_label()?, self.new_label()?);
        let (prepare, leave) =
            if continues { (Op::Pcnt, Op::Cont(ALWAYS)) } else { (Op::Pbk, Op::Brk(ALWAYS)) };
        if splits {
            self.jump(prepare, Guard::ALWAYS, Some(end))?;
        }
        self.bind(head);
        let (leave, entries) =
            (if splits { leave } else { BRA }, self.entries() + u32::from(splits));
        self.note_depth(entries);
        Ok(self.open.push(Open {
            kind,
            leave,
            end,
            other: head,
            inline: false,
            else_is_done: false,
            borrows_end: false,
            entries,
        })?)
    }

    fn arm(&self, marker: usize) -> &[Inst] {
        &self.function.insts[marker + 1..self.partners[marker] as usize]
    }

    /// The length of an arm that can run under a guard.
    fn guarded_length(&self, arm: &[Inst], guard: Guard, most: usize) -> Option<usize> {
        let mut length = 0;
        for inst in arm.iter().filter(|inst| !instructions::vanishes(self.function, inst)) {
            let overwrites_guard = inst
                .dst
                .iter()
                .any(|&place| instructions::result(self.function, place) == Dst::Pred(guard.pred));
            let takes_guard = match inst.code {
                Code::Kill => instructions::guard(self.function, inst.src[0]) == Guard::ALWAYS,
                Code::Op(Op::Bar(_) | Op::Vote(_) | Op::Shfl(_) | Op::Fswzadd { .. }) => false,
                // Emulators take a guarded write for a choice of two values, and may trace the wrong one.
                Code::Op(op) if self.listing.is_traced && length > 0 && is_traced(op, inst) => {
                    false
                }
                code => code.is_ordinary() || code.is_terminator(),
            };
            length += 1;
            if overwrites_guard || !takes_guard || length > most {
                return None;
            }
        }
        Some(length)
    }

    fn guard_arm(&mut self, marker: usize, guard: Guard) -> Result<()> {
        let function = self.function;
        function.insts[marker + 1..self.partners[marker] as usize]
            .iter()
            .try_for_each(|inst| self.guarded(inst, guard))
    }

    fn open_if(&mut self, head: usize, splits: bool) -> Result<usize> {
        let guard = instructions::guard(self.function, self.function.insts[head].src[0]);
        let middle = self.partners[head] as usize;
        let after = self.partners[middle] as usize + 1;
        let most = if splits { MAX_GUARDED_IF_SPLIT } else { MAX_GUARDED };
        let lengths =
            [head, middle].map(|marker| self.guarded_length(self.arm(marker), guard, most));
        let leaves = [head, middle]
            .map(|marker| self.arm(marker).last().is_some_and(|inst| inst.code.is_terminator()));
        let (end, other) = (self.new_label()?, self.new_label()?);
        let mut open = Open {
            kind: RegionKind::If,
            leave: BRA,
            end,
            other,
            inline: true,
            else_is_done: false,
            borrows_end: false,
            entries: self.entries(),
        };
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

        let parent = self
            .open
            .last()
            .copied()
            .filter(|parent| parent.kind == RegionKind::If && !parent.inline);
        let next = self.function.insts[after..]
            .iter()
            .find(|inst| !instructions::vanishes(self.function, inst));
        match parent
            .filter(|_| next.is_some_and(|inst| matches!(inst.code, Code::Else | Code::End)))
        {
            Some(parent) if !matches!(parent.leave, BRA) || !splits => {
                (open.leave, open.end, open.borrows_end) = (parent.leave, parent.end, true)
            }
            _ if splits => {
                self.jump(Op::Ssy, Guard::ALWAYS, Some(end))?;
                (open.leave, open.entries) = (Op::Sync(ALWAYS), open.entries + 1);
            }
            _ => {}
        }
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
            self.jump(BRA, inverse(guard), Some(other))?;
            open.entries += u32::from(splits);
        }
        self.note_depth(open.entries);
        self.open.push(open)?;
        Ok(first + 1)
    }

    fn begin_else(&mut self) -> Result<()> {
        let open = *self.open.last().ok_or(internal!("an else is outside its if"))?;
        self.jump(open.leave, Guard::ALWAYS, Some(open.end))?;
        self.bind(open.other);
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let open = self.open.pop().ok_or(internal!("an end is outside its region"))?;
        if open.kind == RegionKind::Loop {
            self.repeat(open)?;
        } else if !matches!(open.leave, BRA) && !open.borrows_end {
            self.jump(open.leave, Guard::ALWAYS, Some(open.end))?;
        }
        if !open.inline && !open.borrows_end {
            self.bind(open.end);
        }
        Ok(())
    }

    /// A loop that ends by testing whether to leave branches back on the opposite condition instead.
    fn repeat(&mut self, open: Open) -> Result<()> {
        let here = self.listing.lines.len() as u32;
        let is_joined_here = self.listing.labels[open.other.index()..].contains(&here);
        match self.listing.lines.last_mut() {
            Some(last)
                if self.reachable
                    && last.is_branch()
                    && last.target == Some(open.end)
                    && !is_joined_here =>
            {
                *last = Line::new(last.inst.guarded(inverse(last.inst.guard)), Some(open.other));
                Ok(())
            }
            _ => self.jump(BRA, Guard::ALWAYS, Some(open.other)),
        }
    }
}
