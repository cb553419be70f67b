//! The read ports that a group's operands share.

use heapless::Vec;

use super::super::code::{Group, SCALAR_SLOT, Slot};
use super::Checker;
use crate::chip::terascale::{Generation, Inline, Operand, Source};

/// By bank swizzle, the cycle in which each source is read.
const VECTOR_CYCLES: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const SCALAR_CYCLES: [[usize; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

/// By cycle and channel, the register that is read, and whether it is relative.
type RegisterPorts = [[Option<(u8, bool)>; 4]; 3];

fn is_queue(source: &Source) -> bool {
    matches!(source.operand, Operand::Inline(it) if (Inline::QueueA..=Inline::QueueBPop).contains(&it))
}

/// Whether the port was free, or already reads this register.
fn claim(ports: &mut RegisterPorts, cycle: usize, source: &Source) -> bool {
    let Operand::Gpr(number) = source.operand else { return true };
    let register = (number, source.relative);
    *ports[cycle][source.channel as usize].get_or_insert(register) == register
}

impl Checker<'_> {
    pub(super) fn ports(&mut self, group: &Group) {
        let mut ports = RegisterPorts::default();
        let mut fits = true;
        for slot in &group.slots {
            let (sources, swizzle) = (slot.sources(), slot.alu.bank_swizzle as usize);
            let is_scalar = slot.number == SCALAR_SLOT;
            let table: &[_] = if is_scalar { &SCALAR_CYCLES } else { &VECTOR_CYCLES };
            let Some(cycles) = table.get(swizzle) else {
                self.require(false, "bank-swizzle", "the t slot has four bank swizzles");
                continue;
            };
            let place = |source: &Source| (source.operand, source.channel, source.relative);
            for (index, source) in sources.iter().enumerate() {
                let is_repeat = !is_scalar && index == 1 && place(source) == place(&sources[0]);
                fits &= is_repeat || claim(&mut ports, cycles[index], source);
            }
            if is_scalar {
                self.scalar_operands(slot, cycles);
            }
        }
        self.require(fits, "read-port", "one channel is read from two registers in one cycle");
        self.constant_ports(group);
    }

    /// The t slot reads its constants in the first cycles.
    fn scalar_operands(&mut self, slot: &Slot, cycles: &[usize; 3]) {
        let is_constant = |source: &Source| {
            !matches!(
                source.operand,
                Operand::Gpr(_) | Operand::PreviousVector | Operand::PreviousScalar
            )
        };
        let constants = slot.sources().iter().filter(|source| is_constant(source)).count();
        self.require(constants <= 2, "scalar-constants", "the t slot reads at most two constants");
        let mut reads = slot.sources().iter().zip(cycles);
        let is_clear = reads.all(|(source, &cycle)| is_constant(source) || cycle >= constants);
        self.require(
            is_clear,
            "scalar-constants",
            "the t slot reads a register in a constant's cycle",
        );
        self.require(
            !slot.sources().iter().any(is_queue),
            "lds-queue",
            "the t slot cannot read the queue",
        );
    }

    fn constant_ports(&mut self, group: &Group) {
        // R600 has four ports of one channel each, and later chips two of a pair each.
        let (ports, width) = if self.chip.generation == Generation::R600 { (4, 1) } else { (2, 2) };
        let mut reads = Vec::<_, 15>::new();
        for source in group.sources() {
            let read = (source.operand, source.relative, source.channel as usize / width);
            let takes_port =
                matches!(source.operand, Operand::Kcache { .. } | Operand::Constant(_));
            if takes_port && !reads.contains(&read) {
                reads.extend([read]);
            }
        }
        self.require(reads.len() <= ports, "constant-port", "the group reads too many constants");
    }
}
