//! Values that are used after their region has ended.
//!
//! Such a use rests on dominance, which a pass can break by adding edges or copying a region. These
//! values therefore travel through variables while it does.

use super::{Body, Op, RegionId, Rewriter, Type, Value, Variable};
use crate::storage::{Full, List};

pub struct Escapes<'f> {
    /// In order, each with the variable at its own distance from `first`.
    values: &'f [Value],
    first: Variable,
}

impl<'f> Escapes<'f> {
    /// Call it before anything is built, as the variables must outlast every region.
    pub fn find(rewriter: &mut Rewriter<'_, 'f>) -> Result<Self, Full> {
        let old = rewriter.old;
        let last_use = rewriter.scratch.slice(old.len(), Value::new(0))?;
        let mut phi_edges_end = Value::new(0);
        for value in old.values() {
            let at = match old.op(value) {
                Op::Loop(id) | Op::End(id) => {
                    phi_edges_end = old.region(id).end;
                    value
                }
                Op::Phi => phi_edges_end,
                _ => value,
            };
            for &arg in old.args(value) {
                last_use[arg] = last_use[arg].max(at);
            }
        }

        let first = rewriter.builder.next_variable();
        let mut values = List::new(rewriter.scratch);
        let mut innermost = None;
        for value in old.values() {
            match old.op(value) {
                Op::If(id) | Op::Block(id) | Op::Loop(id) => innermost = Some(id),
                Op::End(id) => innermost = old.region(id).parent,
                _ if innermost.is_some_and(|id| last_use[value] > old.region(id).end) => {
                    rewriter.builder.variable(old.ty(value))?;
                    values.push(value)?;
                }
                _ => {}
            }
        }
        Ok(Self { values: values.into_slice(), first })
    }

    /// Whether phis can carry all of them, which they cannot do for a handle or a vector.
    pub fn are_scalars(&self, old: &Body) -> bool {
        self.values.iter().all(|&value| !matches!(old.ty(value), Type::Handle | Type::Vector))
    }

    /// Call it after each old instruction is copied.
    pub fn save(&self, rewriter: &mut Rewriter, old: Value) -> Result<(), Full> {
        match self.values.binary_search(&old) {
            Ok(index) => rewriter.builder.write(self.first.offset(index), rewriter.get(old)),
            Err(_) => Ok(()),
        }
    }

    /// Call it after a region has ended.
    pub fn restore(&self, rewriter: &mut Rewriter, id: RegionId) -> Result<(), Full> {
        let region = rewriter.old.region(id);
        let position = |value| self.values.partition_point(|&other| other < value);
        for index in position(region.head)..position(region.end) {
            let value = rewriter.builder.read(self.first.offset(index))?;
            rewriter.set(self.values[index], value);
        }
        Ok(())
    }
}
