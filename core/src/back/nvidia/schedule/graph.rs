//! What each instruction of a block waits for, and what it does to the pressure.

use super::{Pressure, Scheduler};
use crate::back::nvidia::machine::{Code, File, Inst, Virtual};
use crate::back::nvidia::operations::{Ordering, PREDICATE_LATENCY, Unit};
use crate::chip::nvidia::Op;
use crate::storage::index_type;

index_type! {
    /// One more than an instruction's original position in its block.
    pub NodeId
}

/// Stands for every instruction of the other blocks, so that nothing has to ask. It is never ready.
pub const OUTSIDE: NodeId = NodeId(0);

#[derive(Clone, Copy)]
pub struct Life {
    pub writer: NodeId,
    /// Until it is live, the instruction at which it dies.
    pub last_reader: NodeId,
    /// Cycles from its writer until it can be read.
    pub latency: u8,
    /// What it adds to the pressure.
    pub weight: i16,
    /// What a read would add: nothing, once a placed instruction or a later block reads it.
    pub cost: i16,
    /// The same, before any of the block was placed.
    cost_at_end: i16,
}

impl Life {
    const PREDICATE: i16 = 1;

    #[inline]
    pub const fn new(file: File) -> Self {
        let weight =
            if matches!(file, File::Words) { Pressure::WORD as i16 } else { Self::PREDICATE };
        let (writer, last_reader) = (OUTSIDE, OUTSIDE);
        Self { writer, last_reader, latency: 0, weight, cost: weight, cost_at_end: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    /// What must be placed before it is: its reads by others, and the instructions that it may not
    /// pass. Being outside the window counts as one more.
    pub waiting: u32,
    /// The cycle from which it stalls nobody, counted up from the block's end.
    pub ready_at: u32,
    /// The longest chain of latencies from the block's start to it.
    pub depth: u32,
    /// How much higher the pressure is before it than after it, while it stays where it is.
    pub rise: Pressure,
    /// Its neighbours among those that are not placed, in a ring with [`OUTSIDE`].
    pub above: NodeId,
    pub below: NodeId,
    /// The last instruction above it that uses the carry, if it does so too, and else the last that writes.
    follows: NodeId,
    pub ordering: Ordering,
    pub read_delay: u8,
    /// Whether it is a copy that will probably vanish.
    pub is_free: bool,
    pub writes_carry: bool,
}

impl Node {
    pub const NEW: Self = Self {
        waiting: 1,
        ready_at: 0,
        depth: 0,
        rise: Pressure(0),
        above: OUTSIDE,
        below: OUTSIDE,
        follows: OUTSIDE,
        ordering: Ordering::Free,
        read_delay: 0,
        is_free: false,
        writes_carry: false,
    };
}

/// Visits the nearest instructions that may not sink past this one, whatever their registers.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn for_each_held_back(
    nodes: &mut [Node],
    id: NodeId,
    mut visit: impl FnMut(&mut Node, NodeId),
) {
    let Node { ordering, follows, .. } = nodes[id];
    let end = match ordering {
        Ordering::Free => return,
        Ordering::Carry | Ordering::Reads => follows.index() + 1,
        Ordering::Writes => id.index(),
    };
    for (index, node) in (follows.index()..).zip(&mut nodes[follows.index()..end]) {
        if index == follows.index() || node.ordering == Ordering::Reads {
            visit(node, NodeId::new(index));
        }
    }
}

impl Scheduler<'_> {
    /// Gives the most words that are live at once in the present order.
    pub(super) fn build_graph(&mut self, insts: &[Inst]) -> i32 {
        let (lives, nodes) = (&mut *self.lives, &mut self.nodes[..=insts.len()]);
        nodes[OUTSIDE] = Node { above: NodeId::new(insts.len()), ..Node::NEW };
        let (mut last_write, mut last_carry) = (OUTSIDE, OUTSIDE);
        for (index, inst) in insts.iter().enumerate() {
            let id = NodeId::new(index + 1);
            let (unit, ordering, is_free) = match inst.code {
                // Most are these.
                Code::Op(Op::Fadd { .. } | Op::Fmul { .. } | Op::Ffma { .. }) => {
                    (Unit::Alu, Ordering::Free, false)
                }
                code => (
                    code.op().map_or(Unit::Alu, Unit::of),
                    Ordering::of(inst),
                    inst.copied().is_some(),
                ),
            };
            let follows = match ordering {
                Ordering::Free | Ordering::Reads => last_write,
                Ordering::Carry => core::mem::replace(&mut last_carry, id),
                Ordering::Writes => core::mem::replace(&mut last_write, id),
            };
            nodes[id] = Node {
                above: NodeId::new(index),
                below: NodeId::new(index + 2),
                follows,
                ordering,
                read_delay: unit.read_delay(),
                is_free,
                writes_carry: matches!(inst.code, Code::AddWithCarry),
                ..Node::NEW
            };
            for_each_held_back(nodes, id, |node, _| node.waiting += 1);

            // A register is taken to die here, until a later reader says otherwise.
            let (mut depth, mut ready_at, mut rise) = (0, 0, 0);
            inst.for_each_use(|register| {
                let life = &mut lives[register];
                let writer = &mut nodes[life.writer];
                writer.waiting += 1;
                depth = depth.max(writer.depth + u32::from(life.latency));
                life.cost_at_end = life.cost;
                nodes[core::mem::replace(&mut life.last_reader, id)].rise.add(-life.cost);
                rise += life.cost;
            });
            let latency = if is_free { 0 } else { unit.typical_latency() };
            inst.for_each_def(|register| {
                let life = &mut lives[register];
                life.latency = latency;
                if life.weight == Life::PREDICATE && !is_free {
                    life.latency = latency.max(PREDICATE_LATENCY);
                }
                (life.writer, life.last_reader, life.cost_at_end) = (id, id, life.cost);
                ready_at = ready_at.max(life.latency);
                rise += life.cost - life.weight;
            });
            let node = &mut nodes[id];
            (node.depth, node.ready_at) = (depth, ready_at.into());
            node.rise.add(rise);
        }
        nodes[insts.len()].below = OUTSIDE;

        let (mut pressure, mut most) = (self.pressure, self.pressure);
        for node in nodes[2..].iter().rev() {
            pressure.add(node.rise.0);
            most = most.max(pressure);
        }
        most.words()
    }

    /// Makes live what was so before a block's instructions were placed.
    pub(super) fn restore_lives(&mut self, insts: &[Inst]) {
        let mut restore =
            |register: Virtual| self.lives[register].cost = self.lives[register].cost_at_end;
        for inst in insts {
            inst.for_each_use(&mut restore);
            inst.for_each_def(&mut restore);
        }
    }
}
