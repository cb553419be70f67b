//! Exports, and accesses to scratch memory, rings and stream-out buffers.

use super::super::effects::{export_space, memory_space};
use super::wave::{Exported, POISONED, Row, merge};
use super::{Lanes, POISON, Run, Store, each, fault, out_of_range, unmodelled};
use crate::chip::terascale::{Access, Export, Generation, MemoryAccess, MemoryOp, Select};
use crate::reference::trace;
use crate::reference::view::Space;
use crate::reference::world::Cause;

/// The most words that one thread can have in a ring: 1024 vertices of 32 vectors.
const RING_WORDS: u64 = 1024 * 32 * 4;

impl Run<'_, '_> {
    pub(super) fn export(&mut self, export: &Export) -> Result<(), Cause> {
        let transfer = &export.transfer;
        let lanes = self.lanes(transfer.flags);
        if core::mem::replace(&mut self.wave.done[export.kind as usize], export.done) {
            return Err(fault(format_args!("a {} export follows the last one", export.kind)));
        }
        for skip in 0..transfer.burst {
            let rows = self.swizzled(self.plain_register(transfer.data, skip)?, export.swizzle);
            let vector = self.wave.exports.entry((export.kind, export.base + u16::from(skip)));
            let vector = vector.or_insert(Exported { written: [0; 4], rows: [POISONED; 4] });
            for channel in (0..4).filter(|&channel| export.swizzle[channel] != Select::Masked) {
                merge(&mut vector.rows[channel], &rows[channel], lanes);
                vector.written[channel] |= lanes;
            }
            if self.wave.journal.is_on || self.world.bindings.holds_all_memory() {
                self.report_export(export, skip, &rows, lanes)?;
            }
        }
        Ok(())
    }

    fn report_export(
        &mut self,
        export: &Export,
        skip: u8,
        rows: &[Row; 4],
        lanes: Lanes,
    ) -> Result<(), Cause> {
        let first_word = 4 * (u32::from(export.base) + u32::from(skip));
        for lane in each(lanes) {
            for channel in (0..4).filter(|&channel| export.swizzle[channel] != Select::Masked) {
                let at =
                    word_access((export_space(export.kind), 0), lane, first_word + channel as u32);
                self.give_to_host(at, rows[channel][lane])?;
            }
        }
        Ok(())
    }

    /// Notes a write, and returns whether the host has taken it.
    fn give_to_host(&mut self, at: trace::Access, word: u32) -> Result<bool, Cause> {
        self.wave.journal.note_access(at);
        let takes = self.world.bindings.holds_all_memory();
        if takes {
            self.world.bindings.write(at, &word.to_le_bytes())?;
        }
        Ok(takes)
    }

    /// The first word of an element of scratch memory. An index is limited to the array's size.
    pub(super) fn scratch_word(
        &self,
        (base, array_size): (u16, u16),
        index: u32,
        skip: u8,
        element_words: u8,
    ) -> Result<u32, Cause> {
        if index > u32::from(array_size) {
            return Err(out_of_range("the scratch array", index));
        }
        let word = (u32::from(base) + index + u32::from(skip)) * u32::from(element_words);
        if 4 * (word + u32::from(element_words)) > self.machine.limits.scratch_bytes {
            return Err(out_of_range("scratch memory", 4 * word));
        }
        Ok(word)
    }

    pub(super) fn read_scratch(&mut self, lane: usize, word: u32) -> Result<u32, Cause> {
        let (at, mut bytes) = (word_access((Space::Local, 0), lane, word), [0; 4]);
        self.wave.journal.note_access(at);
        self.wave.acknowledgements.check_read(Store::Scratch, scratch_key(lane, word))?;
        if self.world.bindings.holds_all_memory() {
            return self.world.bindings.read(at, &mut bytes).map(|()| u32::from_le_bytes(bytes));
        }
        Ok(self.wave.scratch.get(&(lane, word)).copied().unwrap_or(POISON))
    }

    pub(super) fn memory(&mut self, access: &MemoryAccess) -> Result<(), Cause> {
        let transfer = &access.transfer;
        let index_row = access.access.is_indexed().then(|| self.declared(transfer.index.into()));
        let indices = index_row.transpose()?.map_or([0; 64], |row| self.wave.registers[row]);
        for skip in 0..transfer.burst {
            let first_row = self.plain_register(transfer.data, skip)?;
            for lane in each(self.lanes(transfer.flags)) {
                for channel in (0..4).filter(|channel| access.mask >> channel & 1 != 0) {
                    let cell = Cell { row: first_row + channel, channel: channel as u32, lane };
                    self.transfer_word(access, indices[lane], skip, cell)?;
                }
            }
        }
        if matches!(access.access, Access::WriteAck | Access::WriteIndexedAck) {
            self.wave.acknowledgements.request();
        }
        Ok(())
    }

    fn transfer_word(
        &mut self,
        access: &MemoryAccess,
        index: u32,
        skip: u8,
        Cell { row, channel, lane }: Cell,
    ) -> Result<(), Cause> {
        let (value, words) = (self.wave.registers[row][lane], access.transfer.element_words);
        let reads = matches!(access.access, Access::Read | Access::ReadIndexed);
        match access.op {
            MemoryOp::Scratch => {
                let array = (access.base, access.array_size);
                let word = self.scratch_word(array, index, skip, words)? + channel;
                if reads {
                    self.wave.registers[row][lane] = self.read_scratch(lane, word)?;
                    self.wave.note_row(row, 1 << lane);
                    return Ok(());
                }
                if !self.give_to_host(word_access((Space::Local, 0), lane, word), value)? {
                    self.wave.scratch.insert((lane, word), value);
                }
                if self.machine.chip.generation != Generation::R600 {
                    self.wave.acknowledgements.write(Store::Scratch, scratch_key(lane, word));
                }
            }
            MemoryOp::Reduction | MemoryOp::Export => return Err(unmodelled(access.op)),
            _ if reads => return Err(fault(format_args!("{} cannot be read", access.op))),
            // Here the base counts words, and only the index counts elements.
            _ => {
                let elements = u64::from(index) + u64::from(skip);
                let word =
                    u64::from(access.base) + elements * u64::from(words) + u64::from(channel);
                if word < RING_WORDS
                    && !self.give_to_host(
                        word_access(memory_space(access.op), lane, word as u32),
                        value,
                    )?
                {
                    self.wave.written.insert((access.op, lane, word as u32), value);
                }
            }
        }
        Ok(())
    }
}

/// One lane's word of a register channel.
#[derive(Clone, Copy)]
struct Cell {
    row: usize,
    channel: u32,
    lane: usize,
}

fn word_access((space, slot): (Space, u32), lane: usize, word: u32) -> trace::Access {
    trace::Access::new(space, slot, lane, 4 * u64::from(word), 4)
}

fn scratch_key(lane: usize, word: u32) -> u64 {
    u64::from(word) * 64 + lane as u64
}
