//! Follows every path, with the control-flow stack and the scoreboard that it has.
//!
//! Where `SYNC`, `BRK`, `CONT` and `RET` go depends on the stack, so a block is visited once for each
//! stack that reaches it. What is pending at a visit's start only grows, so the walk ends.
//!
//! A branch through a table goes to each of its entries. Without the table its cases are guessed.

use super::tables::Tables;
use super::{Banks, Findings, WORD_BYTES, word_count, word_index};
use crate::chip::nvidia::{Condition, Guard, Instruction, Op};
use crate::reference::nvidia::code::{Code, Slot};
use crate::reference::nvidia::effects::{branch_condition, is_relative, named_target};
use crate::reference::nvidia::hazards::{Pending, Scoreboard};
use crate::reference::nvidia::rule::{Rule, Violation};
use crate::reference::nvidia::timing::Delays;
use crate::storage::{Arena, BitSet, Full, List, index_type};

/// The most stacks that one block is followed with: in effect, calls of one routine.
const MAX_STACKS: usize = 1024;
/// The most entries of tables and guessed cases that are looked at, and how many more for each word of code.
/// Every branch could otherwise cost a whole bank, or all the code after it.
const MAX_CASES: usize = 1 << 20;
const CASES_PER_WORD: usize = 64;

index_type!(VisitId);

/// A stack, as the visit that pushed its top entry.
type Stack = Option<VisitId>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Sync,
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy)]
struct Entry {
    token: Token,
    pusher: u32,
    /// `None` if it is in a constant that is not at hand.
    target: Option<u32>,
}

/// A block, reached with one stack.
#[derive(Clone, Copy)]
struct Visit<'a> {
    stack: Stack,
    pending: &'a [Pending],
    /// Whether `pending` has grown since the block was last run.
    stale: bool,
    /// What the block's last instruction pushes.
    pushed: Option<Entry>,
    next_of_block: Option<VisitId>,
}

struct Walk<'a, 'r> {
    code: Code<'r>,
    arena: Arena<'a>,
    findings: &'r mut Findings<'a>,
    /// The instructions that something names as its target.
    targets: BitSet<'a>,
    tables: Tables<'a, 'r>,
    /// The address of the first branch whose cases are guessed, after which any instruction may be a target.
    first_table: u32,
    cases_left: usize,
    reached: BitSet<'a>,
    first_visit: &'a mut [Option<VisitId>],
    visits: List<'a, Visit<'a>>,
    /// No visit before this word is stale. Going in order lets paths meet before they go on.
    cursor: usize,
    board: Scoreboard,
}

/// Gives the indices of the words that can run.
pub fn follow<'a>(
    code: Code,
    banks: Banks,
    delays: Delays,
    arena: Arena<'a>,
    findings: &mut Findings<'a>,
) -> Result<BitSet<'a>, Full> {
    let mut targets = BitSet::new(arena, word_count(code))?;
    for target in code.slots().filter_map(|slot| code.at(named_target(&slot.instruction?)?)) {
        targets.insert(word_index(target.address));
    }
    let tables = Tables::find(code, banks, &targets, arena)?;
    let cases_left = word_count(code).saturating_mul(CASES_PER_WORD).saturating_add(MAX_CASES);
    for target in tables.all_targets().take(cases_left).filter_map(|target| code.at(target)) {
        targets.insert(word_index(target.address));
    }
    let mut walk = Walk {
        code,
        arena,
        findings,
        targets,
        tables,
        first_table: u32::MAX,
        cases_left,
        reached: BitSet::new(arena, word_count(code))?,
        first_visit: arena.slice(word_count(code), None)?,
        visits: List::new(arena),
        cursor: 0,
        board: Scoreboard::new(code.isa, delays),
    };
    walk.go_on(0, 0, None)?;
    while walk.cursor < word_count(code) {
        match walk.stale_visit() {
            Some(visit) => walk.run(visit)?,
            None => walk.cursor += 1,
        }
    }
    Ok(walk.reached)
}

/// Whether every lane that passes the guard goes elsewhere.
fn leaves(instruction: &Instruction) -> bool {
    instruction.join || branch_condition(instruction.op) == Some(Condition::True)
}

/// Whether some lane can go on to the next instruction.
fn falls_through(instruction: &Instruction) -> bool {
    instruction.guard != Guard::ALWAYS || !leaves(instruction)
}

impl Walk<'_, '_> {
    fn visits_at(&self, word: usize) -> impl Iterator<Item = VisitId> {
        core::iter::successors(self.first_visit[word], |&id| self.visits[id].next_of_block)
    }

    fn stale_visit(&self) -> Option<VisitId> {
        self.visits_at(self.cursor).find(|&id| self.visits[id].stale)
    }

    /// A stack's entries from the top, each with the stack below it.
    fn entries(&self, stack: Stack) -> impl Iterator<Item = (Entry, Stack)> {
        let visits = core::iter::successors(stack, |&id| self.visits[id].stack);
        visits.filter_map(|id| Some((self.visits[id].pushed?, self.visits[id].stack)))
    }

    /// Runs the block at the cursor.
    fn run(&mut self, id: VisitId) -> Result<(), Full> {
        self.visits[id].stale = false;
        let Visit { stack, pending, .. } = self.visits[id];
        let mut next = self.code.at(self.cursor as u32 * WORD_BYTES);
        if !self.board.restore(pending) {
            self.findings.add(self.cursor as u32 * WORD_BYTES, Rule::TooComplex.into());
        }
        while let Some(slot) = next {
            if self.targets.contains(word_index(slot.address)) || slot.address > self.first_table {
                self.board.start_block();
            }
            self.reached.insert(word_index(slot.address));
            let Some(instruction) = slot.instruction else { break };
            self.board.issue(&slot, Scoreboard::ALL_LANES, |violation| {
                self.findings.add(slot.address, violation)
            });
            if is_relative(instruction.op)
                || branch_condition(instruction.op).is_some()
                || instruction.join
            {
                return self.transfer(id, &slot, &instruction);
            }
            next = self
                .code
                .at(slot.next)
                .filter(|next| !self.targets.contains(word_index(next.address)));
            if next.is_none() {
                self.go_on(slot.address, slot.next, stack)?;
            }
        }
        Ok(())
    }

    fn transfer(
        &mut self,
        id: VisitId,
        slot: &Slot,
        instruction: &Instruction,
    ) -> Result<(), Full> {
        let (stack, here) = (self.visits[id].stack, slot.address);
        let table = self.tables.targets(here).into_iter().flatten();
        let entries = table.clone().take_while(|_| self.admit_case(here)).count();
        let mut targets = named_target(instruction).into_iter().chain(table.take(entries));
        if targets.clone().any(|target| self.code.at(target).is_none()) {
            self.findings.add(here, Rule::BranchTarget.into());
        }
        let target = targets.clone().next();
        let entry = |token, target| Entry { token, pusher: here, target };
        let never = instruction.guard == Guard::NEVER
            || branch_condition(instruction.op) == Some(Condition::False);
        match instruction.op {
            _ if never => {}
            Op::Ssy => return self.push(id, entry(Token::Sync, target), slot.next),
            Op::Pbk => return self.push(id, entry(Token::Break, target), slot.next),
            Op::Pcnt => return self.push(id, entry(Token::Continue, target), slot.next),
            Op::Pret { .. } => return self.push(id, entry(Token::Return, target), slot.next),
            Op::Cal { .. } => {
                if let Some(routine) = target.filter(|&target| self.code.at(target).is_some()) {
                    return self.push(id, entry(Token::Return, Some(slot.next)), routine);
                }
            }
            Op::Bra { .. } | Op::Brx { .. } if target.is_some() => {
                targets.try_for_each(|target| self.jump(target, stack))?
            }
            Op::Bra { .. } | Op::Brx { .. } => self.guess_cases(slot, stack)?,
            op if instruction.join || matches!(op, Op::Sync(_)) => {
                self.pop(here, Token::Sync, stack)?
            }
            Op::Brk(_) => self.pop(here, Token::Break, stack)?,
            Op::Cont(_) => self.pop(here, Token::Continue, stack)?,
            Op::Ret(_) => self.pop(here, Token::Return, stack)?,
            _ => {}
        }
        if instruction.guard != Guard::ALWAYS && leaves(instruction) {
            self.board.leave_out(instruction.guard);
        }
        // Killed lanes may be kept as helpers, and a `KIL` may also be a program's last instruction.
        match instruction.op {
            Op::Kil(_) if !falls_through(instruction) => self.jump(slot.next, stack),
            _ if falls_through(instruction) => self.go_on(here, slot.next, stack),
            _ => Ok(()),
        }
    }

    fn push(&mut self, id: VisitId, entry: Entry, next: u32) -> Result<(), Full> {
        if self.entries(self.visits[id].stack).any(|(below, _)| below.pusher == entry.pusher) {
            self.findings.add(entry.pusher, Rule::StackGrowth.into());
            return Ok(());
        }
        self.visits[id].pushed = Some(entry);
        self.go_on(entry.pusher, next, Some(id))
    }

    /// `SYNC` needs its entry on top. The others unwind to theirs, though only `RET` leaves a call.
    fn pop(&mut self, here: u32, token: Token, stack: Stack) -> Result<(), Full> {
        let stops = |entry: &Entry| {
            token == Token::Sync || entry.token == token || entry.token == Token::Return
        };
        let found = self.entries(stack).find(|(entry, _)| stops(entry));
        match found {
            Some((entry, below)) if entry.token == token => match entry.target {
                Some(target) if token == Token::Return => self.go_on(entry.pusher, target, below),
                Some(target) => self.jump(target, below),
                None => Ok(()),
            },
            _ => {
                let cause = found.map(|(entry, _)| entry.pusher);
                self.findings.add(here, Violation { rule: Rule::StackMismatch, cause });
                Ok(())
            }
        }
    }

    /// Takes as cases the later instructions that nothing falls into or names. Another table has those
    /// from its branch to where its own lanes meet, or else all the rest.
    fn guess_cases(&mut self, branch: &Slot, stack: Stack) -> Result<(), Full> {
        let meeting = self.entries(stack).next().and_then(|(entry, _)| entry.target);
        let end = meeting.filter(|&end| end > branch.address && self.first_table < branch.address);
        self.first_table = self.first_table.min(branch.address);
        let (mut previous, mut inner_meeting) = (*branch, None);
        while let Some(slot) = self.code.at(previous.next)
            && end.is_none_or(|end| slot.address < end)
            && self.admit_case(branch.address)
        {
            let entered = previous.instruction.is_none_or(|before| falls_through(&before));
            previous = slot;
            let padding = slot.control.stall == 0 && slot.instruction == Some(Instruction::NOP);
            if !entered && !padding && !self.targets.contains(word_index(slot.address)) {
                self.jump(slot.address, stack)?;
            }
            match slot.instruction {
                Some(push @ Instruction { op: Op::Ssy | Op::Pbk, .. }) => {
                    inner_meeting = named_target(&push).and_then(|target| self.code.at(target))
                }
                Some(Instruction { op: Op::Brx { .. }, .. }) => match inner_meeting {
                    Some(meeting) if meeting.address > slot.address => previous = meeting,
                    _ => break,
                },
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the walk may look at one more case of a branch.
    fn admit_case(&mut self, branch: u32) -> bool {
        let left = self.cases_left.checked_sub(1);
        match left {
            Some(left) => self.cases_left = left,
            None => self.findings.add(branch, Rule::TooComplex.into()),
        }
        left.is_some()
    }

    fn go_on(&mut self, from: u32, next: u32, stack: Stack) -> Result<(), Full> {
        if self.code.at(next).is_none() {
            self.findings.add(from, Rule::RunsOffEnd.into());
        }
        self.jump(next, stack)
    }

    /// Merges the scoreboard into a block's visit with this stack.
    fn jump(&mut self, target: u32, stack: Stack) -> Result<(), Full> {
        let Some(Slot { address, .. }) = self.code.at(target) else { return Ok(()) };
        let word = word_index(address);
        let known = self.visits_at(word).find(|&id| self.visits[id].stack == stack);
        let arriving = self.board.pending();
        if let Some(id) = known {
            let old = self.visits[id].pending;
            let fresh = arriving.iter().filter(|new| !old.iter().any(|old| old.outlasts(new)));
            let Some(&fill) = fresh.clone().next() else { return Ok(()) };
            let kept = old.iter().filter(|old| !fresh.clone().any(|new| new.outlasts(old)));
            let mut merged = kept.chain(fresh.clone()).copied();
            let length = merged.clone().count();
            self.visits[id].pending =
                self.arena.slice_with(length, |_| merged.next().unwrap_or(fill))?;
            self.visits[id].stale = true;
        } else if self.visits_at(word).count() < MAX_STACKS {
            let next_of_block = self.first_visit[word].replace(VisitId::new(self.visits.len()));
            let pending = self.arena.copy(arriving)?;
            self.visits.push(Visit { stack, pending, stale: true, pushed: None, next_of_block })?;
        } else {
            self.findings.add(address, Rule::TooComplex.into());
        }
        self.cursor = self.cursor.min(word);
        Ok(())
    }
}
