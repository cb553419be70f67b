//! Turns regions into guards, branches and the stack entries that bring split warps together again.
//!
//! An if meets at `SSY`'s address by `SYNC`, a loop at `PBK`'s by `BRK`, and a block inside a loop at
//! `PCNT`'s by `CONT`, which lets a `BRK` pass through it. A region that no warp splits in needs none.

mod ifs;
mod instructions;
mod jumps;

pub use instructions::settle;
pub use jumps::shorten_jumps;

use core::ops::Range;

use super::machine::{ALWAYS, BRA, Code, Inst, Label, Line, Routine};
use crate::chip::nvidia::{Guard, Op};
use crate::error::{Result, internal};
use crate::ir::RegionKind;
use crate::storage::{Arena, Full, List};

/// A label's line before it is bound, until something goes there and afterwards.
const UNUSED: u32 = u32::MAX;
const AWAITED: u32 = u32::MAX - 1;

pub struct Listing<'f> {
    pub lines: List<'f, Line>,
    /// The line that each label stands before. The first are the routines', and then come the cases'.
    pub labels: List<'f, u32>,
    /// The bits of the lines' listed immediates.
    pub immediates: &'f [u32],
    cases: u16,
    /// How many jumps were asked for, reachable or not.
    jumps: u32,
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

#[derive(Clone, Copy)]
struct Exit {
    is_loop: bool,
    leave: Op,
    end: Label,
}

struct Layout<'a, 'f> {
    insts: &'a [Inst],
    listing: &'a mut Listing<'f>,
    open: List<'a, Open>,
    /// How to leave each open block and loop, and where to.
    exits: List<'a, Exit>,
    /// The line that a label was last bound to.
    last_bound: usize,
    reachable: bool,
}

impl<'f> Listing<'f> {
    pub fn new(
        arena: Arena<'f>,
        expected: usize,
        immediates: &'f [u32],
        cases: u16,
        is_traced: bool,
    ) -> Result<Self> {
        let mut labels = List::new(arena);
        labels.resize(Routine::ALL.len(), 0)?;
        labels.resize(Routine::ALL.len() + usize::from(cases), AWAITED)?;
        Ok(Self {
            lines: List::with_capacity(arena, expected),
            labels,
            immediates,
            cases,
            jumps: 0,
            stack_entries: 0,
            is_traced,
        })
    }

    /// The labels that jump tables lead to.
    pub fn cases(&self) -> Range<usize> {
        Routine::ALL.len()..Routine::ALL.len() + usize::from(self.cases)
    }

    /// Adds the shader itself, or a routine, once [`settle`] has been over it.
    pub fn append(
        &mut self,
        insts: &[Inst],
        routine: Option<Routine>,
        arena: Arena<'_>,
    ) -> Result<()> {
        if let Some(routine) = routine {
            self.labels[routine as usize] = self.lines.len() as u32;
        }

        let mut layout = Layout {
            insts,
            listing: self,
            open: List::new(arena),
            exits: List::new(arena),
            last_bound: 0,
            reachable: true,
        };
        let mut index = 0;
        while index < insts.len() {
            let inst = &insts[index];
            if inst.code.is_ordinary() {
                instructions::ordinary(inst, Guard::ALWAYS, &mut layout.listing.lines)?;
                index += 1;
            } else {
                index = layout.step(index)?;
            }
        }
        let last = if routine.is_some() { Op::Ret(ALWAYS) } else { Op::Exit(ALWAYS) };
        Ok(layout.jump(last, Guard::ALWAYS, None)?)
    }
}

const fn inverse(guard: Guard) -> Guard {
    Guard { not: !guard.not, ..guard }
}

impl Layout<'_, '_> {
    fn partner(&self, marker: usize) -> usize {
        self.insts[marker].dst[0].as_label().map_or(self.insts.len(), Label::index)
    }

    fn new_label(&mut self) -> Result<Label, Full> {
        self.listing.labels.push(UNUSED)?;
        Ok(Label::new(self.listing.labels.len() - 1))
    }

    fn bind(&mut self, label: Label) {
        let before =
            core::mem::replace(&mut self.listing.labels[label], self.listing.lines.len() as u32);
        self.last_bound = self.listing.lines.len();
        self.reachable |= before == AWAITED;
    }

    fn jump(&mut self, op: Op, guard: Guard, target: Option<Label>) -> Result<(), Full> {
        self.listing.jumps += 1;
        if self.reachable {
            self.listing.lines.push(Line::jump(op, guard, target))?;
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
    #[inline(never)]
    fn step(&mut self, index: usize) -> Result<usize> {
        let insts = self.insts;
        match insts[index].code {
            Code::Open { splits, case: Some(case), .. } => self.open_case(index, splits, case)?,
            Code::Open { kind: RegionKind::If, splits, .. } => return self.open_if(index, splits),
            Code::Open { kind, splits, .. } => self.open_label(kind, splits)?,

            Code::Else if self.open.last().is_some_and(|open| open.else_is_done) => {
                return Ok(self.partner(index));
            }
            Code::Else => self.begin_else()?,
            Code::End => self.close()?,
            Code::Give(_) | Code::Take(_) => {
                return Ok(
                    index + instructions::parallel(&insts[index..], &mut self.listing.lines)?
                );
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
                let target = *self
                    .exits
                    .iter()
                    .nth_back(through_block.into())
                    .ok_or(internal!("a break is outside its region"))?;
                Ok(self.jump(target.leave, guard, Some(target.end))?)
            }
            Code::Halt | Code::Unreachable => Ok(self.jump(Op::Exit(ALWAYS), guard, None)?),
            code if code.is_ordinary() => {
                Ok(instructions::ordinary(inst, guard, &mut self.listing.lines)?)
            }
            _ => Err(internal!("control flow was taken for an ordinary instruction")),
        }
    }

    fn open_label(&mut self, kind: RegionKind, splits: bool) -> Result<(), Full> {
        let continues =
            kind == RegionKind::Block && self.exits.last().is_some_and(|exit| exit.is_loop);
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
        self.exits.push(Exit { is_loop: kind == RegionKind::Loop, leave, end })?;
        self.open.push(Open {
            kind,
            leave,
            end,
            other: head,
            inline: false,
            else_is_done: false,
            borrows_end: false,
            entries,
        })
    }

    fn close(&mut self) -> Result<()> {
        let open = self.open.pop().ok_or(internal!("an end is outside its region"))?;
        if open.kind != RegionKind::If {
            self.exits.pop();
        }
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
    fn repeat(&mut self, open: Open) -> Result<(), Full> {
        let is_joined_here = self.last_bound == self.listing.lines.len();
        match self.listing.lines.last_mut() {
            Some(last)
                if self.reachable
                    && last.is_branch()
                    && last.target() == Some(open.end)
                    && !is_joined_here =>
            {
                *last = Line::jump(BRA, inverse(last.guard), Some(open.other));
                Ok(())
            }
            _ => self.jump(BRA, Guard::ALWAYS, Some(open.other)),
        }
    }
}
