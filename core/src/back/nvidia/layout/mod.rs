//! Turns regions into guards, branches and the stack entries that bring split warps together again.
//!
//! An if meets at `SSY`'s address by `SYNC`, a loop at `PBK`'s by `BRK`, and a block inside a loop at
//! `PCNT`'s by `CONT`, which lets a `BRK` pass through it. A region that no warp splits in needs none.

mod ifs;
pub mod instructions;
mod jumps;

pub use jumps::shorten_jumps;

use core::ops::Range;

use super::machine::{Code, Function, Inst, Routine};
use crate::chip::nvidia::{Condition, Control, Guard, Instruction, Op};
use crate::error::{Result, internal};
use crate::ir::RegionKind;
use crate::storage::{Arena, List, index_type};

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
                    | Op::Brx { condition: ALWAYS, .. }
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
    /// The line that each label stands before. The first are the routines', and then come the cases'.
    pub labels: List<'f, u32>,
    cases: u16,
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
    pub fn new(arena: Arena<'f>, expected: usize, cases: u16, is_traced: bool) -> Result<Self> {
        let mut labels = List::new(arena);
        labels.resize(Routine::ALL.len(), 0)?;
        labels.resize(Routine::ALL.len() + usize::from(cases), AWAITED)?;
        Ok(Self {
            lines: List::with_capacity(arena, expected),
            labels,
            cases,
            stack_entries: 0,
            is_traced,
        })
    }

    /// The labels that jump tables lead to.
    pub fn cases(&self) -> Range<usize> {
        Routine::ALL.len()..Routine::ALL.len() + usize::from(self.cases)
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
            Code::Open { splits, case: Some(case), .. } => self.open_case(index, splits, case)?,
            Code::Open { kind: RegionKind::If, splits, .. } => return self.open_if(index, splits),
            Code::Open { kind, splits, .. } => self.open_label(kind, splits)?,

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
