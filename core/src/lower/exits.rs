//! Makes a break from several levels into a chain of breaks, since hardware leaves only the innermost.
//!
//! The break sets a flag and leaves one level. After each level that it crosses, the flag is tested.

use crate::error::{Result, internal};
use crate::ir::{
    Body, Edge, Escapes, Folding, Op, RegionId, RegionKind, Rewriter, Shader, Type, Variable,
    rewrite,
};
use crate::storage::{List, Storage};

/// Which breaks the hardware has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exits {
    /// From the innermost block or loop.
    #[cfg(feature = "any-terascale")]
    Innermost,
    /// Also from a loop, through one block: a `break` beside a `continue`.
    LoopThroughBlock,
}

/// The innermost block or loop around a region.
fn enclosing_label(body: &Body, mut region: Option<RegionId>) -> Option<RegionId> {
    while let Some(id) = region.filter(|&id| body.region(id).kind == RegionKind::If) {
        region = body.region(id).parent;
    }
    region
}

impl Exits {
    /// The furthest that one break can go from inside `innermost` towards `target`.
    fn step(self, body: &Body, innermost: RegionId, target: RegionId) -> RegionId {
        let region = body.region(innermost);
        let skips = self == Self::LoopThroughBlock
            && innermost != target
            && region.kind == RegionKind::Block;
        let outer = enclosing_label(body, region.parent.filter(|_| skips));
        outer.filter(|&outer| body.region(outer).kind == RegionKind::Loop).unwrap_or(innermost)
    }
}

pub fn lower_exits(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    exits: Exits,
) -> Result<()> {
    if !has_far_break(&shader.body, storage, exits)? {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        let escapes = Escapes::find(rewriter)?;
        let mut chains = Chains {
            exits,
            open: List::new(rewriter.scratch),
            flags: rewriter.scratch.slice(old.regions().len(), Variable::new(0))?,
            crossing: List::new(rewriter.scratch),
        };
        for value in old.values() {
            match old.op(value) {
                Op::Block(id) | Op::Loop(id) => {
                    chains.flags[id] = rewriter.builder.variable(Type::Bool)?;
                    chains.open.push(id)?;
                    rewriter.copy(value)?;
                }
                Op::Break { region, edge } => {
                    rewriter.write_phis(
                        region,
                        old.region(region).end,
                        Edge::Numbered(edge.into()),
                    )?;
                    chains.leave(rewriter, region)?;
                }
                Op::End(id) => {
                    rewriter.copy(value)?;
                    escapes.restore(rewriter, id)?;
                    if old.region(id).kind != RegionKind::If {
                        chains.open.pop();
                        chains.resume(rewriter, id)?;
                    }
                }
                _ => {
                    rewriter.copy(value)?;
                    escapes.save(rewriter, value)?;
                }
            }
        }
        Ok(())
    })
}

fn has_far_break(body: &Body, storage: &mut Storage, exits: Exits) -> Result<bool> {
    if body.regions().iter().filter(|region| region.kind != RegionKind::If).count() < 2 {
        return Ok(false);
    }
    let frame = storage.frame();
    let mut open = List::new(frame.arena());
    for op in body.ops() {
        match op {
            Op::Block(id) | Op::Loop(id) => open.push(id)?,
            Op::End(id) if open.last() == Some(&id) => _ = open.pop(),
            Op::Break { region, .. }
                if open.last().is_some_and(|&inner| exits.step(body, inner, region) != region) =>
            {
                return Ok(true);
            }
            _ => {}
        }
    }
    Ok(false)
}

struct Chains<'f> {
    exits: Exits,
    /// The open blocks and loops.
    open: List<'f, RegionId>,
    /// For each of them, whether a break from it is under way.
    flags: &'f mut [Variable],
    /// The region after which each unfinished break goes on, and its target.
    crossing: List<'f, (RegionId, RegionId)>,
}

impl Chains<'_> {
    fn leave(&mut self, rewriter: &mut Rewriter, target: RegionId) -> Result<()> {
        let innermost = *self.open.last().ok_or(internal!("a break is outside its region"))?;
        let step = self.exits.step(rewriter.old, innermost, target);
        if step != target {
            let yes = rewriter.builder.bool(true)?;
            rewriter.builder.write(self.flags[target], yes)?;
            if !self.crossing.contains(&(step, target)) {
                self.crossing.push((step, target))?;
            }
        }
        rewriter.break_from(step)
    }

    fn resume(&mut self, rewriter: &mut Rewriter, ended: RegionId) -> Result<()> {
        while let Some(index) = self.crossing.iter().position(|&(after, _)| after == ended) {
            let (_, target) = self.crossing.swap_remove(index);
            let under_way = rewriter.builder.read(self.flags[target])?;
            rewriter.builder.begin_if(under_way)?;
            self.leave(rewriter, target)?;
            rewriter.builder.end()?;
        }
        Ok(())
    }
}
