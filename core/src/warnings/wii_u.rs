//! What GX2 leaves to the application.

use super::Warning;
use crate::interface::{Gx2Budget, Member, Program, Stage};

impl<'s> Program<'s> {
    pub(super) fn wii_u_warnings(&self) -> impl Iterator<Item = Warning<'s>> + use<'s> {
        let resources = self.reflection.resources;
        let supplied = resources.iter().flat_map(|it| it.members).filter(|it| it.is_supplied());
        let in_registers = if self.uniform_registers { resources } else { &[] };
        let read = in_registers.iter().filter(|it| it.slot.is_some());
        let packed = read.flat_map(|it| it.members).find(|it| it.is_packed());
        let excesses = self.gx2_excesses().into_iter().flatten();
        excesses.chain(packed.map(Warning::Packed)).chain(supplied.map(Warning::Upload))
    }

    fn gx2_excesses(&self) -> [Option<Warning<'s>>; 2] {
        let budget = Gx2Budget::of(self.stage, self.feeds_geometry, self.uniform_registers);
        let in_geometry_mode = match self.stage {
            Stage::Vertex => self.feeds_geometry,
            _ => !self.uniform_registers,
        };
        let excess = |what, needed, budget| {
            (needed > budget).then_some(Warning::Gx2Budget {
                what,
                needed,
                budget,
                in_geometry_mode,
            })
        };
        [
            excess("registers", self.registers, budget.registers),
            excess("stack entries", self.stack_entries, budget.stack_entries),
        ]
    }
}

impl Member<'_> {
    /// Whether it, or one of its elements or columns, starts inside a vector.
    fn is_packed(&self) -> bool {
        const VECTOR_BYTES: u32 = 16;
        let vectors = self.ty.elements.max(1).saturating_mul(self.ty.columns.into());
        !self.offset.is_multiple_of(VECTOR_BYTES) || self.size.div_ceil(VECTOR_BYTES) < vectors
    }
}
