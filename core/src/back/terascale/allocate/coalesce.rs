//! Gives a phi and its operands one variable, so that the moves on its edges can go.
//!
//! Each phi and operand is first assumed to join one *web*. A walk through the program then tracks
//! which member each web holds. A member that is read when its web holds another leaves the web, and
//! keeps its moves. That only takes writes away from the web, so one walk is enough.

use crate::back::terascale::machine::{
    Arg, Function, Marker, Node, NodeId, Purpose, Row, Var, Work,
};
use crate::storage::{Arena, Full, List};

const NOBODY: Var = Var::new(u32::MAX as usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Outside,
    Inside,
    Left,
}

#[derive(Clone, Copy)]
struct Member {
    /// Leads to the member that stands for the web.
    parent: Var,
    /// For a web: the member that it holds on every path here.
    holds: Var,
    written_at: u32,
    /// For a web: the reads of its members that are still to come, and the last region end that kept a
    /// change to it.
    unread: u32,
    kept_at: u32,
    standing: Standing,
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
    changes: List<'f, (Var, Var)>,
    open: List<'f, OpenRegion>,
    loop_start: u32,
}

pub fn coalesce_phis(function: &mut Function, arena: Arena) -> Result<(), Full> {
    let vars = &function.vars[..];
    let members = arena.slice_with(vars.len(), |index| Member {
        parent: Var::new(index),
        holds: Var::new(index),
        written_at: 0,
        unread: vars[index].reads,
        kept_at: 0,
        standing: Standing::Outside,
        claimed: false,
        constrained: false,
    })?;
    let mut concerned = List::new(arena);
    concerned.set_capacity(function.nodes.len())?;
    let (changes, open) = (List::new(arena), List::new(arena));
    let mut webs = Webs { members, changes, open, loop_start: 0 };
    for (phi, operand) in function.nodes.iter().filter_map(|node| edge(function, node)) {
        webs.unite(function, phi, operand);
    }
    let (nodes, rows) = (&function.nodes[..], &function.rows[..]);
    for (index, node) in nodes.iter().enumerate() {
        match node.work {
            Work::Deleted => {}
            Work::Marker(marker) => {
                let mut before =
                    nodes[..index].iter().rev().filter(|it| !matches!(it.work, Work::Deleted));
                let follows_break = marker == Marker::Else
                    && before.next().and_then(Node::marker) == Some(Marker::Break);
                webs.cross(marker, index as u32, follows_break)?;
            }
            _ => {
                if webs.run(&rows[node.rows()], index as u32)? {
                    concerned.push(NodeId::new(index))?;
                }
            }
        }
    }
    webs.rename(function, &concerned);
    Ok(())
}

#[inline]
fn edge(function: &Function, node: &Node) -> Option<(Var, Var)> {
    let row = node.has_purpose(Purpose::Edge).then(|| function.row(node))?;
    Some((row.result.var()?, row.sources[0].plain_var()?))
}

fn is_constrained(function: &Function, var: Var) -> bool {
    let is_fetch = |node: NodeId| matches!(function.nodes[node].work, Work::Fetch(_));
    function.vars[var].channel.is_some() || function.vars[var].producer().is_some_and(is_fetch)
}

impl Webs<'_> {
    #[inline]
    fn web(&mut self, mut var: Var) -> Var {
        loop {
            let parent = self.members[var].parent;
            let above = self.members[parent].parent;
            if above == parent {
                return parent;
            }
            (self.members[var].parent, var) = (above, above);
        }
    }

    /// A constrained member stands for its web, so that the web inherits its place.
    #[inline(never)]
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
        self.members[root].unread += core::mem::take(&mut self.members[child].unread);
        self.members[operand].claimed = true;
        self.members[operand].standing = Standing::Inside;
        self.members[phi].standing = Standing::Inside;
    }

    /// Gives whether a node names a member.
    #[inline]
    fn run(&mut self, rows: &[Row], index: u32) -> Result<bool, Full> {
        let (mut reads, mut writes) = (false, false);
        for row in rows {
            row.each_read(|var| {
                if self.members[var].standing != Standing::Outside {
                    self.read(var);
                    reads = true;
                }
            });
            writes |=
                row.result.var().is_some_and(|var| self.members[var].standing != Standing::Outside);
        }
        if writes {
            for var in rows.iter().filter_map(|row| row.result.var()) {
                self.write(var, index)?;
            }
        }
        Ok(reads || writes)
    }

    #[inline]
    fn write(&mut self, var: Var, index: u32) -> Result<(), Full> {
        if self.members[var].standing != Standing::Inside {
            return Ok(());
        }
        let web = self.web(var);
        self.members[var].written_at = index + 1;
        let before = core::mem::replace(&mut self.members[web].holds, var);
        if self.open.is_empty() { Ok(()) } else { self.changes.push((web, before)) }
    }

    #[inline]
    fn read(&mut self, var: Var) {
        let web = self.web(var);
        self.members[web].unread -= 1;
        // A later write in the loop would reach this read in the next round.
        if self.members[web].holds != var || self.members[var].written_at < self.loop_start {
            self.members[var].standing = Standing::Left;
        }
    }

    #[inline(never)]
    fn cross(&mut self, marker: Marker, index: u32, follows_break: bool) -> Result<(), Full> {
        match (marker, self.open.last_mut()) {
            (Marker::If | Marker::Block | Marker::Loop(_), _) => {
                if let Marker::Loop(_) = marker {
                    self.loop_start = index + 1;
                }
                let (changes, loop_start) = (self.changes.len(), self.loop_start);
                self.open.push(OpenRegion { changes, loop_start, first_arm_left: false })?;
            }
            (Marker::Else, Some(region)) => {
                region.first_arm_left = follows_break;
                for &(web, before) in self.changes[region.changes..].iter().rev() {
                    self.members[web].holds = before;
                }
            }
            (Marker::EndIf | Marker::EndLoop, Some(&mut region)) => {
                self.close(region, index);
                self.open.pop();
                self.loop_start = self.open.last().map_or(0, |outer| outer.loop_start);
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
                web.holds = NOBODY;
            }
            if web.unread > 0 && core::mem::replace(&mut web.kept_at, index) != index {
                self.changes[kept] = self.changes[position];
                kept += 1;
            }
        }
        self.changes.truncate(kept);
    }

    /// A web is named by its own member if that has stayed, else by the first that has.
    #[inline(never)]
    fn rename(&mut self, function: &mut Function, concerned: &[NodeId]) {
        // From here on `holds` is a member's new name.
        for (index, member) in self.members.iter_mut().enumerate() {
            member.holds = if member.standing == Standing::Left { NOBODY } else { Var::new(index) };
        }
        for var in (0..self.members.len()).map(Var::new) {
            if self.members[var].standing == Standing::Inside {
                let web = self.web(var);
                let name = Some(self.members[web].holds).filter(|&it| it != NOBODY).unwrap_or(var);
                (self.members[web].holds, self.members[var].holds) = (name, name);
                function.vars[name].reads += core::mem::take(&mut function.vars[var].reads);
            }
        }
        let rename = |arg: &mut Arg| {
            let member = arg.var().map(|var| &self.members[var]);
            if let Some(member) = member.filter(|it| it.standing == Standing::Inside) {
                *arg = arg.renamed(member.holds);
            }
        };
        for &id in concerned {
            let node = &function.nodes[id];
            for row in &mut function.rows[node.rows()] {
                rename(&mut row.result);
                row.sources.iter_mut().for_each(rename);
            }
            if edge(function, node).is_some_and(|(phi, operand)| phi == operand) {
                function.delete(id);
            }
        }
    }
}
