//! SSA construction: variables that never exist in the body, only the phis that they need.
//!
//! Control flow is structured and arrives in order, so no dominators are needed. Each variable holds
//! its current value, and a read just returns that.
//!
//! - The first write in a region puts the old value on a *trail*. At each edge to the region's end,
//!   the trail names the variables that have changed, and their values are noted for that edge.
//! - When an arm ends the trail is undone, so the next arm starts from the values at the head.
//! - At the end each changed variable gets a *row* of its values along the edges. A row that holds
//!   two different values becomes a phi.
//! - A loop's phi is made when a variable is first touched inside the loop, and gets its second
//!   operand at the back edge. If that is the phi itself, its readers are forwarded to the first.
//!   `finish` moves these phis up to the loop's head.
//!
//! The invariant is that a variable's value dominates the point being built, once it has a phi in
//! every open loop. A region costs only as much as the variables that it touches.
//!
//! ```text
//! x = a; y = b
//! if c               trail: x was a
//!   x = d            first edge: x is d
//! else               x is a again, and the second edge notes nothing
//! end                x's row is (d, a), so x = phi d, a. y has no row, and is still b
//! ```

use super::Builder;
use crate::error::{Failure, limit};
use crate::ir::{Op, Type, Value};
use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// It starts as zero, and lasts until the end of the arm, block or loop that it was declared in.
    pub Variable
}

impl Variable {
    /// Variables that are declared one after another are consecutive.
    pub const fn offset(self, count: usize) -> Self {
        Self::new(self.index() + count)
    }
}

/// The end of a linked list.
const NONE: u32 = u32::MAX;
/// A region's exits times the variables that it changes can be far more than its size.
const MAX_CARRIED: u32 = 1 << 21;

fn check_carried(count: usize) -> Result<(), Failure> {
    match count <= MAX_CARRIED as usize {
        true => Ok(()),
        false => Err(limit!("values, summed over the exits from a construct", MAX_CARRIED)),
    }
}

#[derive(Clone, Copy)]
struct State {
    value: Value,
    /// How many of the open loops have a phi for it, or enclose its declaration.
    loops: u16,
    /// How many regions were open when it last went on the trail.
    trailed_at: u16,
}

#[derive(Clone, Copy)]
struct Slot {
    state: State,
    /// Working space for one walk over a list, and otherwise `NONE`.
    mark: u32,
    /// What a front end uses it for, if that must be told after it may have ended.
    #[cfg(feature = "spirv")]
    owner: u32,
}

/// A variable's value along one edge to a region's end.
#[derive(Clone, Copy)]
struct Change {
    variable: Variable,
    value: Value,
    edge: u32,
    next: u32,
}

#[derive(Clone, Copy)]
struct LoopPhi {
    variable: Variable,
    phi: Value,
    outside: State,
    next: u32,
}

#[derive(Clone, Copy)]
struct OpenLoop {
    head: Value,
    phis: u32,
    /// Its place among the open regions.
    depth: u32,
    /// Where the escapes from inside it start.
    escapes: u32,
}

/// A break that leaves a loop on its way to the end of an outer region.
#[derive(Clone, Copy)]
struct Escape {
    /// The region's place among the open ones.
    depth: u32,
    edge: u32,
}

/// What an open region knows about variables.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    variables: u32,
    trail: u32,
    changes: u32,
    change_count: u32,
    pub edges: u32,
}

pub(super) struct Variables<'f> {
    slots: List<'f, Slot>,
    trail: List<'f, (Variable, State)>,
    changes: List<'f, Change>,
    free_changes: u32,
    loops: List<'f, OpenLoop>,
    loop_phis: List<'f, LoopPhi>,
    escapes: List<'f, Escape>,
    /// The variables that the region now ending has changed, and a row of edge values for each.
    merged: List<'f, Variable>,
    rows: List<'f, Value>,
    /// Each phi that belongs after a loop's head, with that head.
    pub misplaced: List<'f, (Value, Value)>,
    effort: u32,
}

impl<'f> Variables<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            slots: List::new(arena),
            trail: List::new(arena),
            changes: List::new(arena),
            free_changes: NONE,
            loops: List::new(arena),
            loop_phis: List::new(arena),
            escapes: List::new(arena),
            merged: List::new(arena),
            rows: List::new(arena),
            misplaced: List::new(arena),
            effort: 0,
        }
    }

    pub fn open_scope(&self) -> Scope {
        Scope {
            variables: self.slots.len() as u32,
            trail: self.trail.len() as u32,
            changes: NONE,
            change_count: 0,
            edges: 0,
        }
    }

    pub fn open_loop(&mut self, head: Value, depth: u32) -> Result<(), Full> {
        if self.loops.is_empty() {
            self.escapes.clear();
        }
        self.loops.push(OpenLoop { head, phis: NONE, depth, escapes: self.escapes.len() as u32 })
    }

    /// Of two changes to one variable along one edge, the earlier holds.
    fn add_change(
        &mut self,
        scope: &mut Scope,
        variable: Variable,
        value: Value,
        edge: u32,
    ) -> Result<(), Full> {
        scope.change_count += 1;
        let change = Change { variable, value, edge, next: scope.changes };
        if let Some(free) = self.changes.get_mut(self.free_changes as usize) {
            scope.changes = self.free_changes;
            self.free_changes = core::mem::replace(free, change).next;
            return Ok(());
        }
        scope.changes = self.changes.len() as u32;
        self.changes.push(change)
    }

    /// Notes the current values as those of one more edge to the scope's end.
    pub fn add_edge(&mut self, scope: &mut Scope) -> Result<(), Full> {
        let trail = scope.trail as usize..self.trail.len();
        for index in trail.clone() {
            let variable = self.trail[index].0;
            if variable.index() >= scope.variables as usize || self.slots[variable].mark != NONE {
                continue;
            }
            self.slots[variable].mark = 0;
            let value = self.slots[variable].state.value;
            self.add_change(scope, variable, value, scope.edges)?;
        }
        self.effort = self.effort.saturating_add(trail.len() as u32 + scope.change_count);
        for &(variable, _) in &self.trail[trail] {
            self.slots[variable].mark = NONE;
        }
        scope.edges += 1;
        Ok(())
    }

    /// Returns to the values and variables that there were when the scope opened.
    pub fn rewind(&mut self, scope: &Scope) {
        for &(variable, state) in self.trail[scope.trail as usize..].iter().rev() {
            self.slots[variable].state = state;
        }
        self.trail.truncate(scope.trail as usize);
        self.slots.truncate(scope.variables as usize);
    }

    /// Where a variable's row starts. A new row is filled with the current value.
    #[inline]
    fn row(&mut self, variable: Variable, edges: u32) -> Result<usize, Failure> {
        let slot = &mut self.slots[variable];
        if slot.mark == NONE {
            check_carried(self.rows.len() + edges as usize)?;
            slot.mark = self.rows.len() as u32;
            self.merged.push(variable)?;
            self.rows.resize(self.rows.len() + edges as usize, slot.state.value)?;
        }
        Ok(slot.mark as usize)
    }

    /// Sorts a rewound scope's changes into rows.
    pub fn gather(&mut self, scope: &Scope) -> Result<(), Failure> {
        let mut index = scope.changes;
        while let Some(&change) = self.changes.get(index as usize) {
            let row = self.row(change.variable, scope.edges)?;
            self.rows[row + change.edge as usize] = change.value;
            self.changes[index as usize].next = core::mem::replace(&mut self.free_changes, index);
            index = change.next;
        }
        Ok(())
    }
}

impl Builder<'_> {
    pub fn variable(&mut self, ty: Type) -> Result<Variable, Full> {
        self.variables(ty, 1)
    }

    /// Declares several, and gives the first.
    pub fn variables(&mut self, ty: Type, count: u32) -> Result<Variable, Full> {
        let value = self.zero(ty)?;
        let variables = &mut self.variables;
        let state = State {
            value,
            loops: variables.loops.len() as u16,
            trailed_at: self.open.len() as u16,
        };
        let slot = Slot {
            state,
            mark: NONE,
            #[cfg(feature = "spirv")]
            owner: NONE,
        };
        let first = variables.slots.len();
        variables.slots.resize(first + count as usize, slot).map(|()| Variable::new(first))
    }

    /// The variable that the next declaration will give. Exactly those below it still exist.
    pub fn next_variable(&self) -> Variable {
        Variable::new(self.variables.slots.len())
    }

    #[cfg(feature = "spirv")]
    pub fn set_owner(&mut self, variable: Variable, owner: u32) {
        self.variables.slots[variable].owner = owner;
    }

    /// False once the variable has ended, even if another has taken its number.
    #[cfg(feature = "spirv")]
    pub fn is_owned_by(&self, variable: Variable, owner: u32) -> bool {
        self.variables.slots.get(variable.index()).is_some_and(|slot| slot.owner == owner)
    }

    /// A measure of the work that variables have caused at the ends of regions.
    #[cfg(feature = "spirv")]
    pub fn merging_effort(&self) -> u32 {
        self.variables.effort
    }

    #[inline]
    pub fn read(&mut self, variable: Variable) -> Result<Value, Full> {
        let State { value, loops, .. } = self.variables.slots[variable].state;
        match usize::from(loops) < self.variables.loops.len() {
            true => self.enter_loops(variable),
            false => Ok(value),
        }
    }

    /// Gives the variable a phi in each open loop that lacks one, and returns the innermost.
    #[inline(never)]
    fn enter_loops(&mut self, variable: Variable) -> Result<Value, Full> {
        loop {
            let outside = self.variables.slots[variable].state;
            let Some(&entered) = self.variables.loops.get(usize::from(outside.loops)) else {
                return Ok(outside.value);
            };
            let phi = self.push(Op::Phi, self.ty(outside.value), &[outside.value; 2])?;
            let variables = &mut self.variables;
            variables.misplaced.push((entered.head, phi))?;
            variables.loops[usize::from(outside.loops)].phis = variables.loop_phis.len() as u32;
            variables.loop_phis.push(LoopPhi { variable, phi, outside, next: entered.phis })?;
            variables.slots[variable].state =
                State { value: phi, loops: outside.loops + 1, ..outside };
        }
    }

    /// The value must have the variable's type.
    #[inline]
    pub fn write(&mut self, variable: Variable, value: Value) -> Result<(), Full> {
        let (depth, loops) = (self.open.len() as u16, self.variables.loops.len() as u16);
        let state = &mut self.variables.slots[variable].state;
        if self.reachable && state.trailed_at == depth && state.loops == loops {
            state.value = value;
            return Ok(());
        }
        self.write_first_in_region(variable, value)
    }

    #[inline(never)]
    fn write_first_in_region(&mut self, variable: Variable, value: Value) -> Result<(), Full> {
        if !self.reachable || self.read(variable)? == value {
            return Ok(());
        }
        let depth = self.open.len() as u16;
        let state = &mut self.variables.slots[variable].state;
        if state.trailed_at != depth {
            self.variables.trail.push((variable, *state))?;
        }
        *state = State { value, trailed_at: depth, ..*state };
        Ok(())
    }

    /// Notes the current values as those of a break to the open region at `depth`.
    pub(super) fn add_break_edge(&mut self, depth: u32) -> Result<(), Failure> {
        check_carried(self.variables.changes.len())?;
        let scope = self.open[depth as usize].scope;
        if self.variables.loops.last().is_some_and(|innermost| innermost.depth > depth) {
            // What was written before a loop may be written again later inside it.
            for index in scope.trail as usize..self.variables.trail.len() {
                let variable = self.variables.trail[index].0;
                if variable.index() < scope.variables as usize {
                    self.read(variable)?;
                }
            }
            self.variables.escapes.push(Escape { depth, edge: scope.edges })?;
        }
        Ok(self.variables.add_edge(&mut self.open[depth as usize].scope)?)
    }

    /// A break out of a loop carries the loop's phi, unless the variable was written on the way.
    fn add_to_escapes(
        &mut self,
        from: OpenLoop,
        variable: Variable,
        phi: Value,
    ) -> Result<(), Full> {
        for index in from.escapes as usize..self.variables.escapes.len() {
            let Escape { depth, edge } = self.variables.escapes[index];
            if depth < from.depth {
                let scope = &mut self.open[depth as usize].scope;
                if variable.index() < scope.variables as usize {
                    self.variables.add_change(scope, variable, phi, edge)?;
                }
            }
        }
        Ok(())
    }

    /// Completes the innermost loop's phis, rewinds its scope and gathers its changes.
    pub(super) fn close_loop_variables(&mut self, scope: &Scope) -> Result<(), Failure> {
        let Some(&closing) = self.variables.loops.last() else { return Ok(()) };
        let mut index = closing.phis;
        while let Some(&LoopPhi { variable, phi, next, .. }) =
            self.variables.loop_phis.get(index as usize)
        {
            let last = self.variables.slots[variable].state.value;
            if self.reachable && self.forwarded(last) != phi {
                self.body.set_arg(phi, 1, last);
            }
            index = next;
        }
        self.variables.loops.pop();
        self.variables.rewind(scope);
        self.variables.gather(scope)?;
        index = closing.phis;
        while let Some(&LoopPhi { variable, phi, outside, next }) =
            self.variables.loop_phis.get(index as usize)
        {
            if self.forwarded(phi) == phi {
                self.variables.row(variable, scope.edges)?;
                self.add_to_escapes(closing, variable, phi)?;
                check_carried(self.variables.changes.len())?;
            }
            self.variables.slots[variable].state = outside;
            index = next;
        }
        Ok(())
    }

    /// Looks through phis that a loop never changes.
    #[inline]
    pub(super) fn forwarded(&self, mut value: Value) -> Value {
        while self.body.inst(value).is_phi_of_one_value() && !self.awaits_back_edge(value) {
            value = self.body.args(value)[0];
        }
        value
    }

    /// Whether a phi belongs to a loop that is still open.
    fn awaits_back_edge(&self, phi: Value) -> bool {
        let Variables { misplaced, loops, .. } = &self.variables;
        !loops.is_empty()
            && misplaced.binary_search_by_key(&phi, |&(_, phi)| phi).is_ok_and(|found| {
                loops.binary_search_by_key(&misplaced[found].0, |open| open.head).is_ok()
            })
    }

    /// Gives each gathered variable its value after the region.
    pub(super) fn merge_variables(&mut self, edges: u32) -> Result<(), Full> {
        let edges = edges as usize;
        let count = if edges == 0 { 0 } else { self.variables.merged.len() };
        // Every phi is made before any write, which could put a loop's phi among them.
        for start in (0..count).map(|row| row * edges) {
            let row = &self.variables.rows[start..start + edges];
            if row.iter().any(|&value| value != row[0]) {
                let ty = self.body.ty(row[0]);
                self.variables.rows[start] = self.body.push_inline(Op::Phi, ty, row)?;
            }
        }
        for row in 0..self.variables.merged.len() {
            let variable = self.variables.merged[row];
            self.variables.slots[variable].mark = NONE;
            if row < count {
                self.write(variable, self.variables.rows[row * edges])?;
            }
        }
        self.variables.merged.clear();
        self.variables.rows.clear();
        Ok(())
    }
}
