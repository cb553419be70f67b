//! Gives a phi and its operands one variable, so that the moves on its edges can go.
//!
//! Each phi and operand is first assumed to join one *web*. A walk through the program then tracks
//! which member each web holds. A member that is read when its web holds another leaves the web, and
//! keeps its moves. That only takes writes away from the web, so one walk is enough.

use crate::back::terascale::machine::{Function, Marker, Node, Purpose, Var, Work};
use crate::storage::{Arena, Full, List};

#[derive(Clone, Copy)]
struct Member {
    /// Leads to the member that stands for the web.
    parent: Var,
    /// For a web: the member that it holds on every path here.
    holds: Option<Var>,
    written_at: u32,
    /// For a web: the last node that reads a member, and the last region end that kept a change to it.
    last_read: u32,
    kept_at: u32,
    in_web: bool,
    /// It has joined the web of one phi that reads it.
    claimed: bool,
    /// For a web: a member's register or channel is not free to choose. Two such could disagree.
    constrained: bool,
}

#[derive(Clone, Copy)]
struct OpenRegion {
    changes: usize,
    /// Where the innermost loop starts.
    loop_start: u32,
    first_arm_left: bool,
}

struct Webs<'f> {
    members: &'f mut [Member],
    /// Each web that was written in an open region, with what it held before.
    changes: List<'f, (Var, Option<Var>)>,
    open: List<'f, OpenRegion>,
}

pub fn coalesce_phis(function: &mut Function, arena: Arena) -> Result<(), Full> {
    let members = arena.slice_with(function.vars.len(), |index| Member {
        parent: Var::new(index),
        holds: Some(Var::new(index)),
        written_at: 0,
        last_read: 0,
        kept_at: 0,
        in_web: false,
        claimed: false,
        constrained: false,
    })?;
    let mut webs = Webs { members, changes: List::new(arena), open: List::new(arena) };
    for (phi, operand) in function.nodes.iter().filter_map(|node| edge(function, node)) {
        webs.unite(function, phi, operand);
    }
    for (index, node) in function.nodes.iter().enumerate() {
        for var in function.read(node) {
            if webs.members[var].in_web {
                let web = webs.web(var);
                webs.members[web].last_read = index as u32;
            }
        }
    }
    let mut previous = Work::Deleted;
    for (index, node) in function.nodes.iter().enumerate() {
        match node.work {
            Work::Deleted => continue,
            Work::Marker(marker) => webs.cross(marker, index as u32, previous)?,
            _ => webs.run(function, node, index as u32)?,
        }
        previous = node.work;
    }
    webs.rename(function);
    Ok(())
}

fn edge(function: &Function, node: &Node) -> Option<(Var, Var)> {
    let node = Some(node).filter(|node| node.has_purpose(Purpose::Edge))?;
    Some((function.results(node)[0].var()?, function.sources(node)[0].plain_var()?))
}

fn is_constrained(function: &Function, var: Var) -> bool {
    let variable = function.vars[var];
    variable.channel.is_some()
        || variable.producer.is_some_and(|node| matches!(function.nodes[node].work, Work::Fetch(_)))
}

impl Webs<'_> {
    fn web(&mut self, mut var: Var) -> Var {
        while self.members[var].parent != var {
            self.members[var].parent = self.members[self.members[var].parent].parent;
            var = self.members[var].parent;
        }
        var
    }

    /// A constrained member stands for its web, so that the web inherits its place.
    fn unite(&mut self, function: &Function, phi: Var, operand: Var) {
        if self.members[operand].claimed {
            return;
        }
        self.members[operand].constrained |= is_constrained(function, operand);
        let (a, b) = (self.web(phi), self.web(operand));
        let (root, child) = match (self.members[a].constrained, self.members[b].constrained) {
            (true, true) => return,
            (false, true) => (b, a),
            _ => (a, b),
        };
        self.members[child].parent = root;
        self.members[operand].claimed = true;
        self.members[operand].in_web = true;
        self.members[phi].in_web = true;
    }

    fn run(&mut self, function: &Function, node: &Node, index: u32) -> Result<(), Full> {
        let loop_start = self.open.last().map_or(0, |region| region.loop_start);
        for var in function.read(node) {
            if self.members[var].in_web {
                // A later write in the loop would reach this read in the next round.
                let from_outside = self.members[var].written_at < loop_start;
                let web = self.web(var);
                self.members[var].in_web = !from_outside && self.members[web].holds == Some(var);
            }
        }
        for var in function.written(node) {
            if self.members[var].in_web {
                let web = self.web(var);
                self.members[var].written_at = index + 1;
                let before = self.members[web].holds.replace(var);
                if !self.open.is_empty() {
                    self.changes.push((web, before))?;
                }
            }
        }
        Ok(())
    }

    fn cross(&mut self, marker: Marker, index: u32, previous: Work) -> Result<(), Full> {
        match (marker, self.open.last_mut()) {
            (Marker::If | Marker::Block | Marker::Loop(_), outer) => {
                let outer_start = outer.map_or(0, |region| region.loop_start);
                let loop_start =
                    if matches!(marker, Marker::Loop(_)) { index + 1 } else { outer_start };
                let changes = self.changes.len();
                self.open.push(OpenRegion { changes, loop_start, first_arm_left: false })?;
            }
            (Marker::Else, Some(region)) => {
                region.first_arm_left = previous == Work::Marker(Marker::Break);
                for &(web, before) in self.changes[region.changes..].iter().rev() {
                    self.members[web].holds = before;
                }
            }
            (Marker::EndIf | Marker::EndLoop, Some(&mut region)) => {
                self.close(region, index);
                self.open.pop();
                if self.open.is_empty() {
                    self.changes.clear();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Outer regions need only the first change to each web that is still to be read. Keeping more
    /// would cost a walk over all of them at each level of nesting.
    fn close(&mut self, region: OpenRegion, index: u32) {
        let mut kept = region.changes;
        for position in region.changes..self.changes.len() {
            let web = &mut self.members[self.changes[position].0];
            if !region.first_arm_left {
                web.holds = None;
            }
            if web.last_read > index && core::mem::replace(&mut web.kept_at, index) != index {
                self.changes[kept] = self.changes[position];
                kept += 1;
            }
        }
        self.changes.truncate(kept);
    }

    fn rename(&mut self, function: &mut Function) {
        // From here on `holds` is the web's name: its own member if that has stayed, else any that has.
        for (index, member) in self.members.iter_mut().enumerate() {
            member.holds = member.in_web.then_some(Var::new(index));
        }
        for arg in function.args.iter_mut() {
            if let Some(var) = arg.var().filter(|&var| self.members[var].in_web) {
                let web = self.web(var);
                arg.number = self.members[web].holds.get_or_insert(var).index() as u32;
            }
        }
        for index in 0..function.nodes.len() {
            if edge(function, &function.nodes[index]).is_some_and(|(phi, operand)| phi == operand) {
                function.nodes[index].delete();
            }
        }
    }
}
