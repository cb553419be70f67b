//! Regions and phis.
//!
//! Each way into a phi copies its operand to a register of the phi's own, and the phi copies from
//! there. No copy can then overwrite what another still needs, and the allocator removes most of them.

use super::{Selector, words_of};
use crate::back::nvidia::machine::{Code, File, Place, Role, Source, Virtual};
use crate::error::{Result, internal, unsupported};
use crate::ir::{Edge, Op, RegionKind, Type, Value};

impl Selector<'_, '_, '_> {
    pub(super) fn flow(&mut self, value: Value) -> Result<()> {
        let body = self.body;
        match body.op(value) {
            Op::If(id) | Op::Block(id) | Op::Loop(id) => {
                let region = body.region(id);
                let case = if region.kind == RegionKind::If { self.case_of(id)? } else { None };
                self.first_registers[id] = Virtual::new(self.out.registers.len());
                self.declare_edges(region.end)?;
                let mut condition = case.map_or(Source::NONE, |(_, address)| address);
                match region.kind {
                    RegionKind::If if case.is_some() => {}
                    RegionKind::If => condition = self.predicate(body.args(value)[0])?,
                    RegionKind::Block => self.labels.push(id)?,
                    RegionKind::Loop => {
                        self.labels.push(id)?;
                        self.declare_edges(value)?;
                        self.pass_operands(value, Edge::FIRST)?;
                        // What is kept for a loop is kept through all of it.
                        self.recent.forget_from(Virtual::new(0));
                    }
                }
                let (splits, case) = (self.divergence.splits(id), case.map(|(case, _)| case));
                self.push(Code::Open { kind: region.kind, splits, case }, &[], &[condition])?;
                self.receive_operands(value)
            }
            Op::Else(id) => {
                if body.falls_into(value) {
                    self.pass_operands(body.region(id).end, Edge::FIRST)?;
                }
                self.recent.forget_from(self.first_registers[id]);
                self.push(Code::Else, &[], &[])
            }
            Op::End(id) => {
                let region = body.region(id);
                if body.falls_into(value) {
                    self.pass_operands(
                        if region.kind == RegionKind::Loop { region.head } else { value },
                        Edge::Last,
                    )?;
                }
                if region.kind != RegionKind::If {
                    self.labels.pop();
                }
                self.recent.forget_from(self.first_registers[id]);
                self.push(Code::End, &[], &[])?;
                self.receive_operands(value)
            }
            Op::Break { region, edge } => {
                self.pass_operands(body.region(region).end, Edge::Numbered(edge.into()))?;
                self.push(
                    Code::Break { through_block: self.labels.last() != Some(&region) },
                    &[],
                    &[],
                )
            }
            Op::Halt => self.push(Code::Halt, &[], &[]),
            Op::Unreachable => self.push(Code::Unreachable, &[], &[]),
            _ => Err(internal!("a phi does not follow a marker")),
        }
    }

    fn declare_edges(&mut self, marker: Value) -> Result<()> {
        for phi in Value::range(self.body.phis(marker)) {
            let (file, words) = self.storage_of(phi)?;
            self.edges[phi] = self.out.add_register(file, Role::Edge, words)?;
        }
        Ok(())
    }

    fn storage_of(&self, phi: Value) -> Result<(File, usize)> {
        match self.body.ty(phi) {
            Type::Bool => Ok((File::Predicates, 1)),
            ty @ (Type::B32 | Type::B64) => Ok((File::Words, words_of(ty))),
            ty if ty.is_narrow() => Ok((File::Words, 1)),
            _ => Err(unsupported!("a handle or a vector that is used after its region")),
        }
    }

    fn pass_operands(&mut self, marker: Value, edge: Edge) -> Result<()> {
        for phi in Value::range(self.body.phis(marker)) {
            let operand = edge.pick(self.body.args(phi));
            for (index, register) in self.edges[phi].registers().enumerate() {
                let source = match self.body.ty(phi) {
                    Type::Bool => self.predicate(operand)?,
                    _ => self.half(operand, index)?.into(),
                };
                self.push(Code::Copy, &[Place::scalar(register)], &[source])?;
            }
        }
        Ok(())
    }

    fn receive_operands(&mut self, marker: Value) -> Result<()> {
        for phi in Value::range(self.body.phis(marker)) {
            let (file, words) = self.storage_of(phi)?;
            let result = self.out.add_register(file, Role::Plain, words)?;
            (0..words).try_for_each(|word| {
                self.push(Code::Copy, &[result.word(word)], &[self.edges[phi].word(word).into()])
            })?;
            self.places[phi] = result;
        }
        Ok(())
    }
}
