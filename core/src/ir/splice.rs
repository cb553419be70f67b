//! Drops and adds plain instructions in place, which costs a fraction of a copy through the builder.
//!
//! Nothing is folded, merged or swept, and control flow stays as it is. The array is first shifted by the
//! most that it can grow, so no instruction is written to a place that has yet to be read.

use super::inst::belongs_second;
use super::{Body, Built, Inst, Op, Value};
use crate::storage::Arena;

/// Each old instruction must be kept, replaced or passed over, in order. Only pure ones with near
/// operands can go.
pub struct Splicer<'a> {
    /// The new instructions start it, and the old ones lie `shift` places up.
    insts: &'a mut [Inst],
    shift: usize,
    count: usize,
    names: &'a mut [Value],
}

impl Body<'_> {
    /// `growth` is the most by which `edit` ever has added more than it has dropped.
    pub fn splice(
        &mut self,
        growth: usize,
        scratch: Arena,
        edit: impl FnOnce(&mut Splicer),
    ) -> Built<()> {
        let names = scratch.slice(self.len(), Value::new(0))?;
        self.insts.shift(growth)?;
        let mut splicer =
            Splicer { insts: &mut self.insts, shift: growth, count: 0, names: &mut *names };
        edit(&mut splicer);
        let count = splicer.count;
        self.insts.truncate(count);
        // A loop's phi has an operand that comes after it, so phis are renamed last.
        self.far_args.iter_mut().for_each(|arg| *arg = names[*arg]);
        for region in self.regions.iter_mut() {
            for marker in [&mut region.head, &mut region.middle, &mut region.end] {
                *marker = names[*marker];
            }
            for marker in [region.head, region.end] {
                let after = self.insts[marker.next().index()..].iter_mut();
                for phi in after.take_while(|inst| matches!(inst.op, Op::Phi)) {
                    phi.rename(|arg| names[arg]);
                }
            }
        }
        Ok(())
    }
}

impl Splicer<'_> {
    /// What an old value has become.
    #[inline]
    pub fn get(&self, old: Value) -> Value {
        self.names[old]
    }

    #[inline]
    pub fn set(&mut self, old: Value, new: Value) {
        self.names[old] = new;
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn keep(&mut self, old: Value) {
        self.insts[self.count] = self.insts[self.shift + old.index()];
        let inst = &mut self.insts[self.count];
        if !matches!(inst.op, Op::Phi) {
            inst.rename(|arg| self.names[arg]);
        }
        self.names[old] = self.advance();
    }

    /// Adds arithmetic whose result has its operands' type. The first two are put in the builder's order.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn push<const N: usize>(&mut self, op: Op, mut args: [Value; N]) -> Value {
        debug_assert!(N == 1 || op.is_commutative());
        let ty = self.insts[args[0]].ty;
        if let [a, b, ..] = &mut args[..]
            && belongs_second(self.insts, *a, *b)
        {
            core::mem::swap(a, b);
        }
        self.insts[self.count] = Inst::with(op, ty, args);
        self.advance()
    }

    #[inline]
    fn advance(&mut self) -> Value {
        self.count += 1;
        Value::new(self.count - 1)
    }
}
