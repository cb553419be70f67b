//! What all of selection shares: operands in the form that an instruction takes, and plain ALU nodes.

use super::Selector;
use super::patches::Area;
use crate::back::terascale::machine::{Arg, Compute, NodeId, Order, Purpose, Row, Work, channel};
use crate::back::terascale::schedule::Constants;
use crate::chip::terascale::{AluOp, Generation};
use crate::ir::{Effect, Value};

/// What has been computed for an address, and can serve again in the same block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// A byte offset in units of so many bytes.
    Scaled(Value, u32),
    /// That, plus a row, and no more than a limit.
    Row { offset: Value, unit: u32, row: u32, most: u32 },
    /// An input vertex's offset in the ring.
    Vertex(Value),
    /// Where a vertex of the patch starts in the LDS.
    Lds(Area, Arg),
    /// The low bit of the primitive ID.
    OddPrimitive,
    /// The uniform register that a stand-in names.
    AnyUniform,
    /// The width of a texture's level 0.
    Size { texture: u8, element: Arg },
    /// One over an unsigned integer.
    Inverse(Arg),
    /// The first of four words that were fetched from a buffer.
    Words { buffer: u8, element: Arg, index: Arg, offset: u32 },
}

pub const RECENT: usize = 12;

/// The ALU node that gives a value, with its sources.
#[derive(Clone, Copy)]
pub struct Producer<'a> {
    pub node: NodeId,
    pub compute: &'a Compute,
    /// Those that it lacks are unused.
    pub sources: [Arg; 3],
}

impl Selector<'_, '_> {
    /// Four consecutive variables.
    pub(super) fn vector(&mut self) -> [Arg; 4] {
        let first = Arg::from(self.function.var(None));
        (1..4).for_each(|_| _ = self.function.var(None));
        [first, first.plus(1), first.plus(2), first.plus(3)]
    }

    #[inline]
    pub(super) fn float(&self, value: Value) -> Arg {
        self.function.as_float(self.lows[value])
    }

    /// An operand without modifiers, which integer operations do not take.
    #[inline]
    pub(super) fn word(&mut self, value: Value) -> Arg {
        self.plain(self.lows[value])
    }

    #[inline]
    pub(super) fn plain(&mut self, arg: Arg) -> Arg {
        if arg.is_plain() { arg } else { self.alu(AluOp::Mov, [arg]) }
    }

    /// An operand for the three-source form, which has no absolute value.
    pub(super) fn signed(&mut self, arg: Arg) -> Arg {
        if arg.is_absolute() { self.alu(AluOp::Mov, [arg]) } else { arg }
    }

    /// Gives the last of three sources, in a register if it is a uniform that has no port left.
    #[inline]
    pub(super) fn fit_ports(&mut self, a: Arg, b: Arg, c: Arg) -> Arg {
        if c.is_uniform() && b.is_uniform() && a.is_uniform() {
            self.third_uniform(a, b, c)
        } else {
            c
        }
    }

    #[cold]
    fn third_uniform(&mut self, a: Arg, b: Arg, c: Arg) -> Arg {
        let mut ports = Constants::new(Generation::R700);
        let fits = [a, b, c].iter().all(|&arg| ports.add_uniform(arg));
        if fits { c } else { self.one(AluOp::Mov, c) }
    }

    /// A plain operation on one, two or three sources.
    #[inline]
    pub(super) fn alu<const N: usize>(&mut self, op: AluOp, sources: [Arg; N]) -> Arg {
        match *sources.as_slice() {
            [a] => self.one(op, a),
            [a, b] => self.two(op, a, b),
            _ => self.three(op, [sources[0], sources[1], sources[N - 1]]),
        }
    }

    #[inline]
    fn one(&mut self, op: AluOp, a: Arg) -> Arg {
        self.two(op, a, Arg::UNUSED)
    }

    #[inline]
    fn two(&mut self, op: AluOp, a: Arg, b: Arg) -> Arg {
        self.compute(&Compute::new(op, Purpose::Plain), a, b, Arg::UNUSED)
    }

    #[inline]
    fn three(&mut self, op: AluOp, [a, b, c]: [Arg; 3]) -> Arg {
        let c = self.fit_ports(a, b, c);
        self.compute(&Compute::new(op, Purpose::Plain), a, b, c)
    }

    /// An operation on a source and a constant.
    pub(super) fn with_constant(&mut self, op: AluOp, x: Arg, bits: u32) -> Arg {
        let constant = self.function.constant(bits);
        self.two(op, x, constant)
    }

    pub(super) fn compute(&mut self, compute: &Compute, a: Arg, b: Arg, c: Arg) -> Arg {
        let result = self.function.var(None).into();
        self.function.push_row(Work::Alu(*compute), Order::Free, Row::new(result, [a, b, c]));
        result
    }

    /// An operation in a range of slots, of which `written` has a bit for each that gives a result. The
    /// results are by slot.
    pub(super) fn wide(
        &mut self,
        op: AluOp,
        slots: core::ops::Range<usize>,
        written: u8,
        sources: &[Arg],
    ) -> [Arg; 4] {
        let (mut results, mut rows) = ([Arg::UNUSED; 4], [Row::EMPTY; 4]);
        for (slot, share) in slots.clone().zip(sources.chunks(sources.len() / slots.len())) {
            if written >> slot & 1 != 0 {
                results[slot] = self.function.var(Some(channel(slot))).into();
            }
            rows[slot].result = results[slot].in_slot(slot);
            rows[slot].sources.iter_mut().zip(share).for_each(|(source, &arg)| *source = arg);
        }
        let work = Work::Alu(Compute::new(op, Purpose::Plain));
        self.function.push(work, Order::Free, slots.len(), &rows[slots]);
        results
    }

    /// The operands of a fetch or an export, which can swizzle, and has 0 and 1 for free.
    pub(super) fn swizzled(&mut self, operands: [Arg; 4]) -> [Arg; 4] {
        self.gathered(operands, true)
    }

    /// The operands of a sample or a derivative, for most of which Cemu lacks the selects 0 and 1.
    pub(super) fn sampled(&mut self, operands: [Arg; 4]) -> [Arg; 4] {
        self.gathered(operands, !self.chip.for_cemu)
    }

    pub(super) fn gathered(&mut self, operands: [Arg; 4], selects_constants: bool) -> [Arg; 4] {
        let mut gathered = operands;
        for (n, &operand) in operands.iter().enumerate() {
            gathered[n] = match operands[..n].iter().position(|&earlier| earlier == operand) {
                _ if !operand.is_used() => operand,
                _ if selects_constants && matches!(operand, Arg::ZERO | Arg::ONE) => operand,
                Some(earlier) => gathered[earlier],
                None => self.function.gather(operand, None),
            };
        }
        gathered
    }

    /// The operands of a write to memory, each in its own channel.
    pub(super) fn in_order(&mut self, mut operands: [Arg; 4]) -> [Arg; 4] {
        for (n, operand) in operands.iter_mut().enumerate().filter(|(_, arg)| arg.is_used()) {
            *operand = self.function.gather(*operand, Some(channel(n)));
        }
        operands
    }

    /// For a value that Cemu garbles in a program with no integer instruction.
    pub(super) fn need_integers(&mut self) {
        if self.chip.for_cemu {
            self.stand_in(Arg::ZERO);
        }
    }

    /// An integer instruction with no result, which only shows Cemu an operand.
    pub(super) fn stand_in(&mut self, operand: Arg) {
        self.function.push_pair(AluOp::AddInt, Purpose::StandIn, Arg::UNUSED, [operand, Arg::ZERO]);
    }

    pub(super) fn recall(&self, key: &Key) -> Option<Arg> {
        let mut recent = self.recent.iter().take(self.recent_count);
        recent.find(|(other, _)| other == key).map(|&(_, known)| known)
    }

    pub(super) fn remember(&mut self, key: &Key, made: Arg) -> Arg {
        self.recent[self.recent_count % RECENT] = (*key, made);
        self.recent_count += 1;
        made
    }

    #[inline]
    pub(super) fn remembered(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Arg) -> Arg {
        self.recall(&key).unwrap_or_else(|| {
            let made = make(self);
            self.remember(&key, made)
        })
    }

    /// At most `count` values of a block, from `first` on.
    #[inline]
    pub(super) fn following(&self, first: Value, count: usize) -> impl Iterator<Item = Value> {
        let end = Value::new(self.body.len().min(first.index() + count));
        Value::range(first..end)
            .take_while(|&value| self.body.op(value).effect() != Effect::Control)
    }

    /// If that is of this block and has one result.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn producer(&self, value: Value) -> Option<Producer<'_>> {
        let var = self.lows[value].var().filter(|_| value >= self.block_start)?;
        let id = self.function.vars.get(var.index())?.producer()?;
        let node = &self.function.nodes[id];
        let compute = node.compute()?;
        let is_simple = matches!(compute.purpose, Purpose::Plain | Purpose::Precise);
        let &Row { sources, .. } = self.function.rows.get(node.first_row())?;
        (is_simple && node.parts() == 1).then_some(Producer { node: id, compute, sources })
    }
}

/// A bit for each used operand, with x in bit 0.
pub fn mask_of(operands: &[Arg]) -> u8 {
    operands.iter().rev().fold(0, |mask, operand| mask << 1 | u8::from(operand.is_used()))
}
