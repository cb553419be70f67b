//! Constructors.

use super::item::{Is, Item};
use super::operators::{constant, convert};
use crate::error::Result;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};

impl Reader<'_, '_, '_> {
    /// The arguments are the latest `count` items.
    #[inline(never)]
    pub(super) fn build(&mut self, ty: Ty, count: usize) -> Result<()> {
        let first = self.machine.stack.len() - count;
        // Most lie one after the other already, and are then the result as they are.
        let (mut from, mut end, mut are_joined) = (0, 0, true);
        for index in 0..count {
            let argument = self.machine.stack[first + index];
            let wanted = if ty.is_numeric() { ty } else { self.types.part(ty, index as u32) };
            let start = self.converted(&argument, wanted)?;
            self.machine.stack[first + index].is = Is::Value(start);
            from = if index == 0 { start } else { from };
            are_joined &= index == 0 || start == end;
            end = start + self.types.scalars(argument.ty);
        }
        let (given, mut start) = (self.machine.stack[first].ty, self.draft.pool_end());
        if ty.is_composite() {
            let lowered = self.lower_plain(ty)?;
            self.draft.spend_on(lowered)?;
        }
        if count == 1 && ty.is_matrix() && (given.is_matrix() || given.is_scalar()) {
            self.build_matrix(ty, given, from)?;
        } else if count == 1 && ty.rows() > 1 && given.is_scalar() {
            (0..ty.rows()).try_for_each(|_| self.copy_scalars(from, 1))?;
        } else if ty.is_numeric() && given.is_opaque() {
            self.push_handle_words(from)?;
            if ty.is_scalar() {
                start = self.converted(&Item::value(Ty::UINT, start), ty)?;
            }
        } else if ty.is_opaque() && given.is_numeric() {
            let low = self.pooled(from);
            let bits = convert(&mut self.draft.builder, given.base(), Base::Uint, low)?;
            self.push_handle(ty, bits)?;
        } else if are_joined {
            start = from;
        } else {
            for index in first..first + count {
                let argument = self.machine.stack[index];
                let from = self.value(&argument)?;
                self.copy_scalars(from, self.types.scalars(argument.ty))?;
            }
        }
        self.machine.stack.truncate(first);
        self.put_value(ty, start)
    }

    /// What the source lacks is the identity's, and a scalar fills the diagonal.
    fn build_matrix(&mut self, to: Ty, given: Ty, from: u32) -> Result<()> {
        for column in 0..to.columns() {
            for row in 0..to.rows() {
                let value = if given.is_scalar() && column == row {
                    Ok(self.pooled(from))
                } else if column < given.columns() && row < given.rows() {
                    Ok(self.pooled(from + column * given.rows() + row))
                } else {
                    constant(&mut self.draft.builder, to.base(), (column == row).into())
                };
                self.pool(value)?;
            }
        }
        Ok(())
    }
}
