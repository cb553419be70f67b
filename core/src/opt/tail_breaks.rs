//! Turns early exits into if/else, so that most returns, switches and continues need no block.
//! That saves a stack entry.
//!
//! `block { if c { A; break } B }` becomes `if c { A } else { B }`.

use core::ops::Range;

use crate::error::Result;
use crate::ir::{Folding, Op, RegionId, RegionKind, Rewriter, Shader, Value, rewrite};
use crate::storage::{List, Storage};

/// Each exit that goes nests the rest one level deeper, and the hardware's stack is small.
const MAX_ADDED_DEPTH: u32 = 32;

/// Says that after the present code, and the tasks above `close`, comes the end of `block`.
#[derive(Clone, Copy)]
struct Tail {
    block: RegionId,
    close: usize,
}

#[derive(Clone, Copy)]
enum Task {
    Copy {
        from: Value,
        to: Value,
        tail: Option<Tail>,
    },
    Else,
    FallInto(RegionId),
    /// Ends the ifs that were left open to take in what followed them.
    Close {
        ifs: u32,
    },
    EndBlock(RegionId),
}

struct Pass<'r, 'o, 'f> {
    rewriter: &'r mut Rewriter<'o, 'f>,
    tasks: List<'f, Task>,
    added_depth: u32,
}

pub fn remove(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    if !super::has(shader, RegionKind::Block) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let all = Value::new(0)..Value::new(rewriter.old.len());
        let mut pass = Pass { tasks: List::new(rewriter.scratch), rewriter, added_depth: 0 };
        pass.schedule(all, None)?;
        while let Some(task) = pass.tasks.pop() {
            pass.run(task)?;
        }
        Ok(())
    })
}

impl Pass<'_, '_, '_> {
    fn schedule(&mut self, range: Range<Value>, tail: Option<Tail>) -> Result<()> {
        Ok(self.tasks.push(Task::Copy { from: range.start, to: range.end, tail })?)
    }

    fn open_tail(&mut self, block: RegionId) -> Result<Tail> {
        self.tasks.push(Task::Close { ifs: 0 })?;
        Ok(Tail { block, close: self.tasks.len() - 1 })
    }

    fn run(&mut self, task: Task) -> Result<()> {
        let old = self.rewriter.old;
        match task {
            Task::Copy { from, to, tail } => self.copy(from..to, tail),
            Task::Else => self.rewriter.builder.begin_else(),
            Task::FallInto(id) => self.rewriter.fall_into(id, old.region(id).end),
            Task::Close { ifs } => {
                self.added_depth -= ifs;
                (0..ifs).try_for_each(|_| self.rewriter.builder.end())
            }
            Task::EndBlock(id) => {
                self.rewriter.builder.end()?;
                self.rewriter.read_phis(id, old.region(id).end)
            }
        }
    }

    fn copy(&mut self, range: Range<Value>, tail: Option<Tail>) -> Result<()> {
        let old = self.rewriter.old;
        for value in Value::range(range.clone()) {
            match (old.op(value), tail) {
                (Op::Block(id), _) => {
                    let end = old.region(id).end;
                    self.rewriter.copy(value)?;
                    self.schedule(end.next()..range.end, tail)?;
                    self.tasks.push(Task::EndBlock(id))?;
                    let tail = self.open_tail(id)?;
                    self.tasks.push(Task::FallInto(id))?;
                    return self.schedule(value.next()..end, Some(tail));
                }
                (Op::If(id) | Op::Loop(id), Some(tail)) => {
                    let after = old.region(id).end.next();
                    self.schedule(after..range.end, Some(tail))?;
                    return if self.take_in_rest(id, tail)? {
                        Ok(())
                    } else {
                        self.schedule(value..after, None)
                    };
                }
                (Op::Break { region, edge }, Some(tail)) if region == tail.block => {
                    self.rewriter.write_phis(
                        region,
                        old.region(region).end,
                        crate::ir::Edge::Numbered(edge.into()),
                    )?;
                }
                // What made this unreachable may have been breaks that now fall through.
                (Op::Unreachable, Some(_)) => {}
                _ => self.rewriter.copy(value)?,
            }
        }
        Ok(())
    }

    /// If one arm of an if leaves the block, makes the other arm run on to the block's end.
    fn take_in_rest(&mut self, id: RegionId, tail: Tail) -> Result<bool> {
        let old = self.rewriter.old;
        let region = old.region(id);
        if region.kind != RegionKind::If || self.added_depth == MAX_ADDED_DEPTH {
            return Ok(false);
        }
        let leaves = |arm: &Range<Value>| match old.op(arm.end.previous()) {
            Op::Break { region, .. } => region == tail.block,
            op => op == Op::Unreachable,
        };
        let (mut leaving, mut staying) =
            (region.head.next()..region.middle, region.middle.next()..region.end);
        let mut condition = self.rewriter.get(old.args(region.head)[0]);
        if !leaves(&leaving) {
            if !leaves(&staying) {
                return Ok(false);
            }
            core::mem::swap(&mut leaving, &mut staying);
            condition = self.rewriter.builder.not(condition)?;
        }
        self.rewriter.builder.begin_if(condition)?;
        self.added_depth += 1;
        if let Task::Close { ifs } = &mut self.tasks[tail.close] {
            *ifs += 1;
        }
        self.schedule(staying, Some(tail))?;
        self.tasks.push(Task::Else)?;
        let inner = self.open_tail(tail.block)?;
        self.schedule(leaving, Some(inner))?;
        Ok(true)
    }
}
