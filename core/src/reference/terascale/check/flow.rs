//! Nesting, targets, the stack, and the end of the program.

use heapless::Vec;

use super::Checker;
use crate::chip::terascale::{AluClauseOp, Cf, CfFlags, Flow, FlowOp, Generation};

/// A branch whose target is still to come.
#[derive(Clone, Copy)]
struct Branch {
    from: u32,
    target: u32,
    /// The stack's depth at the branch, lowered as pops pass, and after its own pops.
    level: u16,
    landing: u16,
    pops: bool,
}

#[derive(Clone, Copy)]
struct Loop {
    start: u32,
    /// Where its start says that its `LOOP_END` is.
    end: u32,
    outer_pushes: u16,
}

#[derive(Default)]
pub struct Nesting {
    loops: Vec<Loop, 256>,
    pushes: u16,
    branches: Vec<Branch, 256>,
    /// Whether execution cannot go on to the next address.
    ended: bool,
}

fn flags(cf: &Cf) -> CfFlags {
    match cf {
        Cf::Flow(flow) => flow.flags,
        Cf::Fetch(clause) => clause.flags,
        Cf::Export(export) => export.transfer.flags,
        Cf::Memory(access) => access.transfer.flags,
        Cf::Rat(access) => access.transfer.flags,
        Cf::Alu(_) | Cf::AluExtended(_) => CfFlags::default(),
    }
}

impl Nesting {
    pub fn depth(&self) -> u16 {
        self.pushes.saturating_add(self.loops.len() as u16)
    }

    pub fn visit(&mut self, checker: &mut Checker<'_>, cf: &Cf) {
        self.land(checker);
        let op = if let Cf::Flow(flow) = cf { Some(flow.op) } else { None };
        let ends = flags(cf).end_of_program || matches!(op, Some(FlowOp::End | FlowOp::Return));
        // Padding after the end does not start anything anew.
        self.ended = ends || self.ended && op == Some(FlowOp::Nop);
        match cf {
            Cf::Flow(flow) => self.flow(checker, flow),
            Cf::Alu(clause) => self.alu_clause(checker, clause.op),
            _ => {}
        }
        if ends {
            checker.require(self.depth() == 0, "end", "the program ends inside a branch or a loop");
        }
        let cannot_end = matches!(op, Some(FlowOp::CallFs | FlowOp::LoopEnd | FlowOp::Pop));
        checker.require(!(ends && cannot_end), "end", "this instruction cannot end the program");
    }

    pub fn finish(&self, checker: &mut Checker<'_>) {
        checker.require(self.ended, "end", "execution runs past the last instruction");
    }

    /// A branch must land where the code that it skips would have left the stack as it does.
    fn land(&mut self, checker: &mut Checker<'_>) {
        let (here, depth) = (checker.address, self.depth());
        self.branches.retain_mut(|branch| {
            branch.level = branch.level.min(depth);
            let has_left = depth < branch.landing + u16::from(branch.pops);
            let has_landed = branch.target == here;
            if has_landed && depth != branch.landing || has_left && !has_landed {
                checker.conflict(
                    Some(branch.from),
                    "target",
                    "a branch misses the end of its region",
                );
            }
            self.ended &= !has_landed;
            !has_landed && !has_left
        });
    }

    fn push(&mut self, checker: &mut Checker<'_>) {
        self.pushes = self.pushes.saturating_add(1);
        self.measure(checker);
    }

    fn measure(&self, checker: &mut Checker<'_>) {
        let size = checker.chip.stack_size(self.loops.len() as u32, self.pushes.into());
        let fits = size <= checker.limits.stack.unwrap_or(u8::MAX.into());
        checker.require(fits, "stack-size", "the nesting needs more than the declared stack");
    }

    /// The pushes inside the innermost loop.
    fn own_pushes(&self) -> u16 {
        self.pushes - self.loops.last().map_or(0, |innermost| innermost.outer_pushes)
    }

    fn pop(&mut self, checker: &mut Checker<'_>, count: u8) {
        checker.require(u16::from(count) <= self.own_pushes(), "nesting", "a pop has no push");
        self.pushes -= self.own_pushes().min(count.into());
    }

    fn invert(&mut self, checker: &mut Checker<'_>) {
        checker.require(self.own_pushes() > 0, "nesting", "an ELSE has no push");
        let depth = self.depth();
        self.branches.retain(|branch| {
            if branch.level == depth {
                checker.conflict(Some(branch.from), "target", "a branch skips its ELSE");
            }
            branch.level != depth
        });
    }

    fn alu_clause(&mut self, checker: &mut Checker<'_>, op: AluClauseOp) {
        match op {
            AluClauseOp::PushBefore => {
                self.push(checker);
                let chip = checker.chip;
                let elements = chip.stack_elements(self.loops.len() as u32, self.pushes.into());
                let at_boundary = elements % chip.entry_elements() <= 1;
                let in_nested_loops = self.loops.len() > 1;
                let fails = chip.entry_push_bug && at_boundary
                    || chip.generation == Generation::Cayman && in_nested_loops;
                checker.require(!fails, "push-bug", "here the chip needs PUSH, then a plain ALU");
            }
            AluClauseOp::PopAfter => self.pop(checker, 1),
            AluClauseOp::Pop2After => self.pop(checker, 2),
            AluClauseOp::ElseAfter => self.invert(checker),
            AluClauseOp::Break | AluClauseOp::Continue => {
                checker.require(!self.loops.is_empty(), "nesting", "no loop is open");
            }
            _ => {}
        }
    }

    fn branch(&mut self, checker: &mut Checker<'_>, flow: &Flow) {
        let (from, target) = (checker.address, flow.address);
        if target <= from || target >= checker.control_end {
            return checker.require(false, "target", "the target is not a later instruction");
        }
        let before = checker.code.cf(target - 1);
        let splits = matches!(before, Ok(Cf::AluExtended(_)));
        checker.require(!splits, "target", "the target lies after its own ALU_EXTENDED");
        let pops = u16::from(flow.pop_count);
        checker.require(pops <= self.own_pushes(), "nesting", "a pop has no push");
        let level = self.depth();
        let landing = level.saturating_sub(pops);
        let pushed = self.branches.push(Branch { from, target, level, landing, pops: pops > 0 });
        checker.require(pushed.is_ok(), "stack-size", "too many branches are open to follow");
    }

    fn flow(&mut self, checker: &mut Checker<'_>, flow: &Flow) {
        let here = checker.address;
        let require_target = |checker: &mut Checker<'_>, target: u32, message| {
            checker.require(flow.address == target, "target", message);
        };
        match flow.op {
            FlowOp::Jump => self.branch(checker, flow),
            FlowOp::Else => {
                self.invert(checker);
                self.branch(checker, flow);
            }
            FlowOp::Push | FlowOp::Pop => {
                require_target(checker, here + 1, "the target is not the next instruction");
                match flow.op {
                    FlowOp::Push => self.push(checker),
                    _ => self.pop(checker, flow.pop_count),
                }
            }
            FlowOp::LoopStart | FlowOp::LoopStartDx10 | FlowOp::LoopStartNoAl => {
                let end = flow.address.wrapping_sub(1);
                let pushed = self.loops.push(Loop { start: here, end, outer_pushes: self.pushes });
                checker.require(pushed.is_ok(), "stack-size", "the loops nest too deeply");
                self.measure(checker);
            }
            FlowOp::LoopBreak | FlowOp::LoopContinue | FlowOp::LoopEnd => {
                let Some(&Loop { start, end, outer_pushes }) = self.loops.last() else {
                    return checker.require(false, "nesting", "no loop is open");
                };
                if flow.op != FlowOp::LoopEnd {
                    return require_target(checker, end, "the target is not the loop's LOOP_END");
                }
                require_target(checker, start + 1, "the target is not just past the loop's start");
                if end != here {
                    checker.conflict(
                        Some(start),
                        "target",
                        "the loop's start does not point past here",
                    );
                }
                checker.require(self.own_pushes() == 0, "nesting", "a push outlives its loop");
                self.pushes = outer_pushes;
                self.loops.pop();
            }
            FlowOp::Call => {
                checker.require(
                    flow.address < checker.control_end,
                    "target",
                    "there is no such routine",
                );
            }
            FlowOp::PushElse
            | FlowOp::PopJump
            | FlowOp::PopPush
            | FlowOp::PopPushElse
            | FlowOp::Jumptable
            | FlowOp::PushWqm
            | FlowOp::PopWqm
            | FlowOp::ElseWqm
            | FlowOp::JumpAny => {
                checker.require(false, "unchecked", "the checker cannot follow this instruction");
            }
            _ => {}
        }
    }
}
