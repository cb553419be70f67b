//! One ALU group: all sources are read, then all results computed, then all written.

use alloc::vec::Vec;

use super::super::code::{Group, SCALAR_SLOT, Slot};
use super::super::effects::{address_destination, leaves_result, writes_destination};
use super::super::operations::{Kind, is_double, kind};
use super::arithmetic::{self, SIGN};
use super::wave::{ClauseState, POISONED, Row, merge};
use super::{
    Lanes, POISON, Run, Status, doubles, each, fault, first_lanes, out_of_range, unmodelled,
};
use crate::chip::terascale::{
    Alu, AluClause, AluExtension, AluOp, IndexMode, Inline, KcacheMode, Operand, Operation,
    OutputScale, PredicateSelect, Source,
};
use crate::reference::view::{Register, terascale as view};
use crate::reference::world::Cause;

/// The vectors that one constant-cache set holds.
#[derive(Clone, Copy, Default)]
pub struct Window {
    bank: u32,
    first: u32,
    length: u32,
}

/// The lanes of each slot, as predication leaves them. An empty slot has none.
pub type SlotLanes = [Lanes; 5];

impl Run<'_, '_> {
    pub(super) fn banks(
        &self,
        clause: &AluClause,
        extension: &AluExtension,
    ) -> Result<[Window; 4], Cause> {
        let mut windows = [Window::default(); 4];
        for (set, lock) in clause.kcache.iter().chain(&extension.kcache).enumerate() {
            let (lines, offset) = match lock.mode {
                KcacheMode::Unlocked => continue,
                KcacheMode::OneLine => (1, 0),
                KcacheMode::TwoLines => (2, 0),
                KcacheMode::LoopIndex => (2, self.wave.stack.loop_index()? as u32 / 16),
            };
            windows[set] = Window {
                bank: self.indexed(lock.bank, extension.bank_index[set])?,
                first: 16 * (u32::from(lock.line) + offset),
                length: 16 * lines,
            };
        }
        Ok(windows)
    }

    pub(super) fn group(
        &mut self,
        group: &Group,
        state: &mut ClauseState,
    ) -> Result<Status, Cause> {
        if self.wave.journal.is_on {
            for (instruction, slot) in
                view::of_group(self.machine.chip, group.clone()).zip(&group.slots)
            {
                let lanes = predicated(&slot.alu, state).unwrap_or(0);
                self.wave.journal.begin(instruction, self.wave.stack.active, lanes);
            }
        }
        let (mut lanes, windows) = (SlotLanes::default(), &{ state.windows });
        for slot in &group.slots {
            lanes[slot.number] = predicated(&slot.alu, state)?;
            for (index, source) in slot.sources().iter().enumerate() {
                let reader = Reader { group, alu: &slot.alu, windows, lanes: lanes[slot.number] };
                self.read(&reader, source, state, (slot.number, index))?;
            }
        }
        for (queue, pop) in state.queues.iter_mut().zip([Inline::QueueAPop, Inline::QueueBPop]) {
            if !queue.is_empty() && group.sources().any(|it| it.operand == Operand::Inline(pop)) {
                queue.pop_front();
            }
        }
        for (row, _) in self.wave.results.iter_mut().zip(lanes).filter(|it| it.1 != state.lanes) {
            *row = POISONED;
        }
        for (position, slot) in group.slots.iter().enumerate() {
            self.wave.journal.current = position;
            self.compute(group, slot, lanes[slot.number], state)?;
        }
        state.relative_writes.clear();
        for (position, slot) in group.slots.iter().enumerate() {
            self.wave.journal.current = position;
            self.write(slot, lanes[slot.number], state)?;
        }
        let mut status = None;
        for (position, slot) in group.slots.iter().enumerate() {
            self.wave.journal.current = position;
            status = status.or(self.update_state(slot, lanes[slot.number], state)?);
            if self.wave.journal.is_on && leaves_result(slot) {
                let (register, row) =
                    (Register::Previous(slot.number as u8), &self.wave.results[slot.number]);
                self.wave.journal.note_write(register, lanes[slot.number], |lane| row[lane]);
            }
        }
        Ok(status.unwrap_or(Status::Running))
    }

    /// Each lane's offset for an instruction's relative operands.
    fn offsets(&self, alu: &Alu, state: &ClauseState) -> Result<Row, Cause> {
        let channel = match alu.index_mode {
            IndexMode::Loop if self.machine.chip.mova_gpr && state.address[0].is_some() => 0,
            IndexMode::Loop => return Ok([self.wave.stack.loop_index()? as u32; 64]),
            IndexMode::Global | IndexMode::GlobalArX => return Err(unmodelled("global registers")),
            mode => mode as usize,
        };
        state.address[channel].ok_or_else(|| fault("AR is not loaded in this clause"))
    }

    #[inline]
    fn direct_row(&self, number: u8, state: &mut ClauseState) -> Result<usize, Cause> {
        if number >= 124 && self.machine.chip.is_clause_temporary(number.into()) {
            state.used_temporaries = true;
            return Ok(4 * usize::from(number));
        }
        self.declared(number.into())
    }

    fn read(
        &mut self,
        reader: &Reader<'_>,
        source: &Source,
        state: &mut ClauseState,
        (slot, index): (usize, usize),
    ) -> Result<(), Cause> {
        let channel = source.channel as usize;
        match source.operand {
            _ if source.relative => {
                self.wave.sources[slot][index] = self.read_relative(reader, source, state)?;
            }
            Operand::Gpr(number) => {
                let row = self.direct_row(number, state)? + channel;
                check_relative_write(state, row, reader.lanes)?;
                self.wave.sources[slot][index] = self.wave.registers[row];
            }
            Operand::PreviousVector => self.wave.sources[slot][index] = self.wave.results[channel],
            Operand::PreviousScalar => {
                self.wave.sources[slot][index] = self.wave.results[SCALAR_SLOT];
            }
            Operand::Inline(Inline::QueueA | Inline::QueueAPop) => {
                self.wave.sources[slot][index] = queued(state, 0)?;
            }
            Operand::Inline(Inline::QueueB | Inline::QueueBPop) => {
                self.wave.sources[slot][index] = queued(state, 1)?;
            }
            _ => self.wave.sources[slot][index] = [self.uniform(reader, source)?; 64],
        }
        if source.absolute || source.negate {
            let kept = if source.absolute { !SIGN } else { u32::MAX };
            let flipped = if source.negate { SIGN } else { 0 };
            self.wave.sources[slot][index]
                .iter_mut()
                .for_each(|word| *word = *word & kept ^ flipped);
        }
        Ok(())
    }

    fn read_relative(
        &self,
        reader: &Reader<'_>,
        source: &Source,
        state: &ClauseState,
    ) -> Result<Row, Cause> {
        let (offsets, channel) = (self.offsets(reader.alu, state)?, source.channel as usize);
        let mut words = POISONED;
        for lane in each(reader.lanes) {
            let moved = |base: u8| i64::from(base) + i64::from(offsets[lane] as i32);
            words[lane] = match source.operand {
                Operand::Gpr(base) => {
                    let row = self.declared(moved(base))? + channel;
                    check_relative_write(state, row, 1 << lane)?;
                    self.wave.registers[row][lane]
                }
                Operand::Constant(base) => {
                    let vector = u8::try_from(moved(base));
                    let vector = vector.map_err(|_| out_of_range("the constant file", moved(base)));
                    self.file_constant(vector?, channel)?
                }
                _ => return Err(fault("only registers and the constant file can be indexed")),
            };
        }
        Ok(words)
    }

    /// A source that is the same in every lane.
    fn uniform(&self, reader: &Reader<'_>, source: &Source) -> Result<u32, Cause> {
        let channel = source.channel as usize;
        match source.operand {
            Operand::Literal => Ok(reader.group.literals[channel]),
            Operand::Constant(vector) => self.file_constant(vector, channel),
            Operand::Kcache { set, index } => {
                let window = reader.windows[usize::from(set)];
                if u32::from(index) >= window.length {
                    return Err(out_of_range("the locked constants", index));
                }
                self.bank_constant(window.bank, window.first + u32::from(index), channel)
            }
            Operand::Inline(inline) => self.inline(inline),
            // Interpolation looks at the parameter's number instead.
            _ => Ok(POISON),
        }
    }

    fn inline(&self, inline: Inline) -> Result<u32, Cause> {
        Ok(match inline {
            Inline::Zero | Inline::OneDoubleLow | Inline::HalfDoubleLow => 0,
            Inline::One => 1f32.to_bits(),
            Inline::OneInt => 1,
            Inline::MinusOneInt => u32::MAX,
            Inline::Half => 0.5f32.to_bits(),
            Inline::OneDoubleHigh => (1f64.to_bits() >> 32) as u32,
            Inline::HalfDoubleHigh => (0.5f64.to_bits() >> 32) as u32,
            Inline::TimeHigh => (self.wave.steps >> 32) as u32,
            Inline::TimeLow => self.wave.steps as u32,
            Inline::MaskHigh => (self.wave.stack.active >> 32) as u32,
            Inline::MaskLow => self.wave.stack.active as u32,
            Inline::SimdId | Inline::EngineId | Inline::GroupId => 0,
            Inline::WaveId | Inline::WaveInGroup => self.wave.place[0],
            Inline::WavesInGroup => self.wave.place[1],
            Inline::LoopIndex => self.wave.stack.loop_index()? as u32,
            _ => return Err(unmodelled(inline)),
        })
    }

    fn compute(
        &mut self,
        group: &Group,
        slot: &Slot,
        lanes: Lanes,
        state: &mut ClauseState,
    ) -> Result<(), Cause> {
        let op = match slot.alu.op {
            Operation::Lds { op, offset } => {
                return self.lds(op, offset, slot.number, lanes, state);
            }
            Operation::Alu(op) => op,
        };
        let (number, generation) = (slot.number, self.machine.chip.generation);
        let mode = &self.machine.float_mode;
        if let Some(function) = arithmetic::function(op, generation, number == SCALAR_SLOT) {
            let ([a, b, c], results) = (&self.wave.sources[number], &mut self.wave.results[number]);
            let mut rest = lanes;
            while rest != 0 {
                let lane = rest.trailing_zeros() as usize % 64;
                results[lane] = function(a[lane], b[lane], c[lane]);
                rest &= rest - 1;
            }
            for lane in each(if mode.has_usual_singles() { 0 } else { lanes }) {
                let changed = mode.compute(op, [a[lane], b[lane], c[lane]])?;
                results[lane] = changed.unwrap_or(results[lane]);
            }
        } else if is_double(&slot.alu) {
            self.wave.results[number] = doubles::slot(op, mode, number, &self.wave.sources, lanes)?;
            return Ok(());
        } else {
            self.wave.results[number] = self.across_slots(group, slot, op, lanes)?;
        }
        if slot.alu.clamp || slot.alu.scale != OutputScale::None {
            for lane in each(lanes) {
                let result = &mut self.wave.results[number][lane];
                *result = match mode.has_usual_singles() {
                    true => arithmetic::modify(*result, slot.alu.scale, slot.alu.clamp),
                    false => mode.modify(*result, slot.alu.scale)?,
                };
            }
        }
        Ok(())
    }

    /// The operations that need more than their own sources.
    fn across_slots(
        &self,
        group: &Group,
        slot: &Slot,
        op: AluOp,
        lanes: Lanes,
    ) -> Result<Row, Cause> {
        let sources = &self.wave.sources;
        let column = |source: usize, lane: usize| [0, 1, 2, 3].map(|at| sources[at][source][lane]);
        let below = |lane: usize, half: u32| (first_lanes(lane) >> half) as u32;
        let high_count =
            |number: usize, lane: usize| (sources[number][0][lane] & below(lane, 32)).count_ones();
        let mut row = POISONED;
        for lane in each(lanes) {
            row[lane] = match op {
                AluOp::Dot4 | AluOp::Dot4Ieee if !self.machine.float_mode.has_usual_singles() => {
                    self.machine.float_mode.dot(
                        column(0, lane),
                        column(1, lane),
                        op == AluOp::Dot4Ieee,
                    )
                }
                AluOp::Dot4 | AluOp::Dot4Ieee => {
                    arithmetic::dot(column(0, lane), column(1, lane), op == AluOp::Dot4Ieee)
                }
                AluOp::Max4 => arithmetic::max4(column(0, lane)),
                AluOp::Cube => arithmetic::cube(column(0, lane), column(1, lane))[slot.number],
                AluOp::Mbcnt32hiInt => high_count(slot.number, lane),
                AluOp::Mbcnt32loAccumPrevInt => {
                    let next = group.slot(slot.number + 1);
                    let next = next.filter(|next| next.alu.op == AluOp::Mbcnt32hiInt.into());
                    let next = next.ok_or_else(|| unmodelled("MBCNT_32LO without MBCNT_32HI"))?;
                    let low = sources[slot.number][0][lane] & below(lane, 0);
                    low.count_ones() + high_count(next.number, lane)
                }
                AluOp::Nop | AluOp::GroupBarrier | AluOp::SetCfIdx0 | AluOp::SetCfIdx1 => POISON,
                _ => return self.interpolate(slot, op, lanes),
            };
        }
        Ok(row)
    }

    fn write(&mut self, slot: &Slot, lanes: Lanes, state: &mut ClauseState) -> Result<(), Cause> {
        let Slot { number, alu } = slot;
        let channel = alu.channel as usize;
        if !writes_destination(alu) {
            return Ok(());
        }
        if !alu.destination.relative {
            let row = self.direct_row(alu.destination.number, state)? + channel;
            merge(&mut self.wave.registers[row], &self.wave.results[*number], lanes);
            self.wave.note_row(row, lanes);
            return Ok(());
        }
        let offsets = self.offsets(alu, state)?;
        let mut written = Vec::new();
        for lane in each(lanes) {
            let register = i64::from(alu.destination.number) + i64::from(offsets[lane] as i32);
            let row = self.declared(register)? + channel;
            self.wave.registers[row][lane] = self.wave.results[*number][lane];
            self.wave.note_row(row, 1 << lane);
            written.push((row, 1 << lane));
        }
        if self.machine.chip.relative_write_hazard {
            state.relative_writes.append(&mut written);
        }
        Ok(())
    }

    /// Applies what an instruction does besides writing a register.
    fn update_state(
        &mut self,
        slot: &Slot,
        lanes: Lanes,
        state: &mut ClauseState,
    ) -> Result<Option<Status>, Cause> {
        let Operation::Alu(op) = slot.alu.op else { return Ok(None) };
        let results = &self.wave.results[slot.number];
        let zero =
            || each(lanes).filter(|&lane| results[lane] == 0).fold(0, |all, at| all | 1 << at);
        match (kind(&slot.alu), op) {
            (Kind::Predicate, _) => {
                if slot.alu.update_predicate {
                    state.predicate = Some(state.predicate.unwrap_or(0) & !lanes | zero());
                    self.wave.journal.note_write(Register::Predicate(0), lanes, |lane| {
                        (results[lane] == 0).into()
                    });
                }
                if slot.alu.update_execute_mask {
                    state.staying &= !lanes | zero();
                }
            }
            (Kind::Kill, _) => self.wave.valid &= !lanes | zero(),
            (Kind::Address, _) => self.load_address(slot, op, lanes, state)?,
            (Kind::Reduction, _) if !leaves_result(slot) => {
                self.wave.results[slot.number] = POISONED;
            }
            (_, AluOp::SetCfIdx0 | AluOp::SetCfIdx1) => {
                let offsets = self.offsets(&Alu::default(), state)?;
                self.set_resource_index(u8::from(op == AluOp::SetCfIdx1), &offsets, lanes);
            }
            (_, AluOp::GroupBarrier) => return Ok(Some(Status::AtBarrier)),
            _ => {}
        }
        Ok(None)
    }

    /// The index registers are one to a wavefront, and take the first lane's value.
    fn set_resource_index(&mut self, register: u8, words: &Row, lanes: Lanes) {
        if let Some(lane) = each(lanes).next() {
            let index = (words[lane] as i32).clamp(0, 255) as u32;
            self.wave.resource_indices[usize::from(register)] = Some(index);
            self.wave.journal.note_write(Register::ResourceIndex(register), lanes, |_| index);
        }
    }

    fn load_address(
        &mut self,
        slot: &Slot,
        op: AluOp,
        lanes: Lanes,
        state: &mut ClauseState,
    ) -> Result<(), Cause> {
        let words = self.wave.results[slot.number].map(|word| {
            let is_float = matches!(op, AluOp::Mova | AluOp::MovaFloor);
            let index = if is_float { f32::from_bits(word) as i32 } else { word as i32 };
            index.clamp(-256, 255) as u32
        });
        match address_destination(self.machine.chip, slot) {
            Some(Register::ResourceIndex(register)) => {
                self.set_resource_index(register, &words, lanes)
            }
            Some(register @ Register::Address(channel)) => {
                merge(state.address[usize::from(channel)].get_or_insert(POISONED), &words, lanes);
                self.wave.journal.note_write(register, lanes, |lane| words[lane]);
            }
            _ => return Err(unmodelled("this destination of MOVA_INT")),
        }
        Ok(())
    }
}

/// The instruction whose sources are being read.
struct Reader<'a> {
    group: &'a Group,
    alu: &'a Alu,
    windows: &'a [Window; 4],
    lanes: Lanes,
}

fn predicated(alu: &Alu, state: &ClauseState) -> Result<Lanes, Cause> {
    match (alu.predicate, state.predicate) {
        (PredicateSelect::Off, _) => Ok(state.lanes),
        (PredicateSelect::One, Some(predicate)) => Ok(state.lanes & predicate),
        (PredicateSelect::Zero, Some(predicate)) => Ok(state.lanes & !predicate),
        (_, None) => Err(fault("the predicate is not set in this clause")),
    }
}

fn queued(state: &ClauseState, queue: usize) -> Result<Row, Cause> {
    state.queues[queue].front().copied().ok_or_else(|| fault("the LDS output queue is empty"))
}

#[inline]
fn check_relative_write(state: &ClauseState, row: usize, lanes: Lanes) -> Result<(), Cause> {
    if state.relative_writes.iter().any(|&(written, lane)| written == row && lane & lanes != 0) {
        return Err(fault("a register is read in the group after a relative write to it"));
    }
    Ok(())
}
