//! Nesting, reachability, phis and dominance, in one walk.

use super::dominance::{Node, Tree};
use crate::error::{Result, malformed, require};
use crate::ir::{Body, Edge, Op, Region, RegionId, RegionKind, Value};
use crate::storage::Arena;

#[derive(Clone, Copy)]
struct Joins {
    before_head: Node,
    /// What dominates all the edges to the end so far.
    meet: Option<Node>,
    edges: usize,
}

struct Walk<'b, 'f> {
    body: &'b Body<'b>,
    tree: Tree<'f>,
    node: Node,
    /// The node of each value before the current one.
    defined_in: &'f mut [Node],
    joins: &'f mut [Joins],
    innermost: Option<RegionId>,
    opened: usize,
    reachable: bool,
}

pub fn check(body: &Body<'_>, scratch: Arena<'_>) -> Result<()> {
    let no_joins = Joins { before_head: Tree::ROOT, meet: None, edges: 0 };
    let mut walk = Walk {
        body,
        tree: Tree::new(scratch, 3 * body.regions().len() + 1)?,
        node: Tree::ROOT,
        defined_in: scratch.slice(body.len(), Tree::ROOT)?,
        joins: scratch.slice(body.regions().len(), no_joins)?,
        innermost: None,
        opened: 0,
        reachable: true,
    };
    for value in body.values() {
        walk.visit(value).map_err(|failure| failure.at(value.index()))?;
    }
    require(
        walk.innermost.is_none() && walk.opened == body.regions().len(),
        malformed!("a region is never closed"),
    )
}

impl Walk<'_, '_> {
    fn visit(&mut self, value: Value) -> Result<()> {
        let op = self.body.op(value);
        self.check_position(value, op)?;
        if op != Op::Phi {
            self.body.args(value).iter().try_for_each(|&arg| self.check_use(arg, value))?;
        }
        self.defined_in[value] = self.node;
        match op {
            Op::If(id) => self.open(id, RegionKind::If, value),
            Op::Block(id) => self.open(id, RegionKind::Block, value),
            Op::Loop(id) => {
                self.open(id, RegionKind::Loop, value)?;
                self.check_arity(value, 2)?;
                self.check_edge(value, Edge::FIRST, value)
            }
            Op::Else(id) => {
                let region = self.closing(id)?;
                require(
                    region.kind == RegionKind::If && region.middle == value,
                    malformed!("an else without an if"),
                )?;
                self.arrive(id, value)?;
                (self.node, self.reachable) = (self.tree.add(self.joins[id].before_head)?, true);
                Ok(())
            }
            Op::End(id) => self.close(id, value),
            Op::Break { region, edge } => {
                let target = self.body.regions().get(region.index());
                let is_open = target
                    .is_some_and(|target| target.kind != RegionKind::If && target.contains(value));
                require(
                    is_open && region.index() < self.opened,
                    malformed!("a break from a region that is not open"),
                )?;
                require(
                    usize::from(edge) == self.joins[region].edges,
                    malformed!("a break is misnumbered"),
                )?;
                self.arrive(region, value)
            }
            Op::Halt => {
                self.reachable = false;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn check_position(&self, value: Value, op: Op) -> Result<()> {
        let previous = (value.index() > 0).then(|| self.body.op(value.previous()));
        let after_end = matches!(previous, Some(Op::End(_)));
        match op {
            Op::Unreachable => require(
                after_end && !self.reachable,
                malformed!("`unreachable` can be reached, or is repeated"),
            ),
            _ if after_end && !self.reachable => {
                Err(malformed!("nothing reaches this, so `unreachable` must follow the region",))
            }
            Op::Else(_) | Op::End(_) => Ok(()),
            _ if !self.reachable => Err(malformed!("an instruction cannot be reached")),
            Op::Const => require(
                matches!(previous, None | Some(Op::Const)),
                malformed!("a constant is not at the start"),
            ),
            Op::Phi => require(
                after_end || matches!(previous, Some(Op::Loop(_) | Op::Phi)),
                malformed!("a phi must follow `loop` or `end`"),
            ),
            _ => Ok(()),
        }
    }

    fn check_use(&self, arg: Value, here: Value) -> Result<()> {
        require(
            arg < here && self.tree.dominates(self.defined_in[arg], self.node),
            malformed!("an operand is not defined on every path to its use"),
        )
    }

    fn check_arity(&self, marker: Value, edges: usize) -> Result<()> {
        Value::range(self.body.phis(marker)).try_for_each(|phi| {
            let args = self.body.args(phi);
            let is_whole =
                args.len() == edges && args.iter().all(|arg| arg.index() < self.body.len());
            require(is_whole, malformed!("a phi needs one operand for each way to it"))
                .map_err(|failure| failure.at(phi.index()))
        })
    }

    /// Checks what the phis after `marker` take from `here`. A missing operand is left to `check_arity`.
    fn check_edge(&self, marker: Value, edge: Edge, here: Value) -> Result<()> {
        for phi in Value::range(self.body.phis(marker)) {
            let args = self.body.args(phi);
            let arg = if let Edge::Numbered(edge) = edge { args.get(edge) } else { args.last() };
            arg.map_or(Ok(()), |&arg| self.check_use(arg, here))
                .map_err(|failure| failure.at(phi.index()))?;
        }
        Ok(())
    }

    fn open(&mut self, id: RegionId, kind: RegionKind, head: Value) -> Result<()> {
        let is_listed = self.body.regions().get(id.index()).is_some_and(|region| {
            let holds = |marker: Value, op: Op| {
                marker.index() < self.body.len() && self.body.op(marker) == op
            };
            let middle = if kind == RegionKind::If { Op::Else(id) } else { Op::End(id) };
            (region.kind, region.head, region.parent) == (kind, head, self.innermost)
                && holds(region.middle, middle)
                && holds(region.end, Op::End(id))
                && head < region.middle
                && region.middle <= region.end
        });
        require(
            is_listed && id.index() == self.opened,
            malformed!("a region differs from its entry in the table"),
        )?;
        self.joins[id].before_head = self.node;
        self.node = self.tree.add(self.node)?;
        (self.innermost, self.opened) = (Some(id), self.opened + 1);
        Ok(())
    }

    fn closing(&self, id: RegionId) -> Result<Region> {
        require(self.innermost == Some(id), malformed!("regions overlap"))?;
        Ok(self.body.region(id))
    }

    /// Takes an edge from `here`, if that can be reached, to a region's end.
    fn arrive(&mut self, id: RegionId, here: Value) -> Result<()> {
        if core::mem::take(&mut self.reachable) {
            let Joins { meet, edges, .. } = self.joins[id];
            self.check_edge(self.body.region(id).end, Edge::Numbered(edges), here)?;
            self.joins[id].meet =
                Some(meet.map_or(self.node, |meet| self.tree.meet(meet, self.node)));
            self.joins[id].edges += 1;
        }
        Ok(())
    }

    fn close(&mut self, id: RegionId, end: Value) -> Result<()> {
        let region = self.closing(id)?;
        require(region.end == end, malformed!("a region has two ends"))?;
        if region.kind != RegionKind::Loop {
            self.arrive(id, end)?;
        } else if self.reachable {
            self.check_edge(region.head, Edge::Last, end)?;
        }
        let Joins { meet, edges, before_head } = self.joins[id];
        self.check_arity(end, edges)?;
        self.node = self.tree.add(meet.unwrap_or(before_head))?;
        (self.innermost, self.reachable) = (region.parent, meet.is_some());
        Ok(())
    }
}
