//! Loads, stores and atomics, by the memory that they reach. Storage buffers are written through RATs.

use super::inputs::plain_flow;
use super::uniforms::{Buffer, banked, word_fetch};
use super::{Selector, mask_of};
use crate::back::terascale::conventions::{RETURN_RESOURCE, TARGET_RESOURCE, TARGETS};
use crate::back::terascale::machine::{Arg, Compute, FetchForm, Order, Purpose, Row};
use crate::back::terascale::scratch::transfer;
use crate::chip::terascale::{
    Access, AluOp, Cf, CfFlags, Fetch, FetchClauseOp, FlowOp, Generation, Inline, RatAccess, RatOp,
    ResourceIndex, ShareOp, Transfer, VertexOp,
};
use crate::error::{Failure, Result, lacks, limit, require};
use crate::interface::{ResourceKind, Stage};
use crate::ir::{AtomicOp, Op, Type, Value};

/// Colour targets and RATs share one table.
const RATS: u32 = 12;

/// Before Evergreen.
pub const NO_TARGETS: Failure = lacks!("storage buffers and images");

/// A storage buffer or an image, by its number among the targets.
#[derive(Clone, Copy)]
pub struct Target {
    pub number: u8,
    pub element: Arg,
}

impl Target {
    pub fn buffer(self, first_resource: u8) -> Buffer {
        Buffer { number: first_resource + self.number, element: self.element }
    }
}

/// Each atomic on a RAT and in the LDS, without and with its result.
fn atomic_forms(op: AtomicOp) -> Result<([RatOp; 2], [ShareOp; 2])> {
    use {RatOp as R, ShareOp as S};
    Ok(match op {
        AtomicOp::Add => ([R::Add, R::AddRtn], [S::Add, S::AddRet]),
        AtomicOp::SMin => ([R::MinInt, R::MinIntRtn], [S::MinInt, S::MinIntRet]),
        AtomicOp::UMin => ([R::MinUint, R::MinUintRtn], [S::MinUint, S::MinUintRet]),
        AtomicOp::SMax => ([R::MaxInt, R::MaxIntRtn], [S::MaxInt, S::MaxIntRet]),
        AtomicOp::UMax => ([R::MaxUint, R::MaxUintRtn], [S::MaxUint, S::MaxUintRet]),
        AtomicOp::And => ([R::And, R::AndRtn], [S::And, S::AndRet]),
        AtomicOp::Or => ([R::Or, R::OrRtn], [S::Or, S::OrRet]),
        AtomicOp::Xor => ([R::Xor, R::XorRtn], [S::Xor, S::XorRet]),
        AtomicOp::Exchange => ([R::XchgRtn; 2], [S::Write, S::XchgRet]),
        AtomicOp::CompareExchange => {
            ([R::CmpxchgInt, R::CmpxchgIntRtn], [S::CmpStore, S::CmpXchgRet])
        }
        AtomicOp::Increment => ([R::IncUint, R::IncUintRtn], [S::Inc, S::IncRet]),
        AtomicOp::Decrement => ([R::DecUint, R::DecUintRtn], [S::Dec, S::DecRet]),
        AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax => return Err(lacks!("float atomics")),
    })
}

impl Selector<'_, '_> {
    pub(super) fn load_value(&mut self, value: Value, args: &[Value], offset: u32) -> Result<Arg> {
        let low = self.access(args[0], args[1], offset, None)?;
        if self.body.ty(value) == Type::B64 {
            self.highs[value] = self.access(args[0], args[1], offset.wrapping_add(4), None)?;
        }
        Ok(low)
    }

    pub(super) fn store_value(&mut self, args: &[Value], offset: u32) -> Result<()> {
        let (handle, dynamic, stored) = (args[0], args[1], args[2]);
        if self.body.ty(stored) == Type::B64 {
            self.access(handle, dynamic, offset.wrapping_add(4), Some(self.highs[stored]))?;
        }
        self.access(handle, dynamic, offset, Some(self.lows[stored])).map(drop)
    }

    pub(super) fn memory_atomic(
        &mut self,
        value: Value,
        op: AtomicOp,
        offset: u32,
        args: &[Value],
    ) -> Result<Arg> {
        require(self.body.ty(value) == Type::B32, lacks!("64-bit atomics"))?;
        let (handle, dynamic, operands) = (args[0], args[1], &args[2..]);
        let returns = self.uses[value] > 0;
        if self.body.op(handle) == Op::Shared {
            let mut sources = heapless::Vec::<Arg, 2>::new();
            for &operand in operands.iter().take(2).rev() {
                sources.extend([self.word(operand)]);
            }
            let form = atomic_forms(op)?.1[usize::from(returns)];
            return Ok(self.lds(form, dynamic, offset, &sources));
        }
        let (target, index) = (self.target(handle)?, self.word_index(dynamic, offset));
        self.atomic(target, op, index, operands, returns)
    }

    pub(super) fn storage_size(&mut self, handle: Value) -> Result<Arg> {
        let buffer = self.target(handle)?.buffer(TARGET_RESOURCE);
        Ok(self.buffer_size(buffer))
    }

    /// A word. Most are uniforms at known places, from the block that the last one came from.
    #[inline]
    pub(super) fn load(&mut self, handle: Value, dynamic: Value, offset: u32) -> Result<Arg> {
        match (self.last_block, self.body.constant(dynamic)) {
            (Some((known, bank)), Some(fixed)) if known == handle => {
                Ok(banked(bank, offset.wrapping_add(fixed as u32)))
            }
            _ => self.access(handle, dynamic, offset, None),
        }
    }

    /// Loads a word, or with a value stores it.
    fn access(
        &mut self,
        handle: Value,
        dynamic: Value,
        offset: u32,
        stored: Option<Arg>,
    ) -> Result<Arg> {
        match (self.body.op(handle), stored) {
            (Op::Array { id, .. }, _) => self.array_word(id, dynamic, offset, stored),
            (Op::Table { start, .. }, None) => self.table_word(start, dynamic, offset),
            (Op::Resource(id), None) if self.declared[id].kind != ResourceKind::StorageBuffer => {
                self.uniform_word(handle, dynamic, offset)
            }
            _ if !self.chip.is_late() => Err(NO_TARGETS),
            (Op::Shared, None) => Ok(self.lds(ShareOp::ReadRet, dynamic, offset, &[])),
            (Op::Shared, Some(value)) => {
                let value = self.plain(value);
                Ok(self.lds(ShareOp::Write, dynamic, offset, &[value]))
            }
            _ => {
                let (target, index) = (self.target(handle)?, self.word_index(dynamic, offset));
                let Some(value) = stored else {
                    let buffer = target.buffer(TARGET_RESOURCE);
                    return Ok(self.read_target(buffer, index[0], Order::Shared));
                };
                let data = value.alone();
                self.write_target(target, RatOp::StoreTyped, data, index).map(|()| Arg::UNUSED)
            }
        }
    }

    fn word_index(&mut self, dynamic: Value, offset: u32) -> [Arg; 4] {
        self.row(dynamic, 4, offset / 4, u32::MAX).alone()
    }

    pub(super) fn lds(
        &mut self,
        op: ShareOp,
        dynamic: Value,
        offset: u32,
        operands: &[Arg],
    ) -> Arg {
        let address = self.row(dynamic, 1, offset, u32::MAX);
        self.lds_at(op, address, operands)
    }

    pub(super) fn lds_at(&mut self, op: ShareOp, address: Arg, operands: &[Arg]) -> Arg {
        let [a, b] = [0, 1].map(|n| operands.get(n).copied().unwrap_or(Arg::UNUSED));
        let row = Row::new(Arg::UNUSED, [address, a, self.fit_ports(address, a, b)]);
        let access = Compute { lds: Some(op), ..Compute::new(AluOp::Nop, Purpose::Plain) };
        self.function.push_alu(&access, Order::Exclusive, &row);
        if op < ShareOp::AddRet {
            return Arg::UNUSED;
        }
        let result = self.function.var(None).into();
        let pop = Compute::new(AluOp::Mov, Purpose::Pop);
        self.function.push_alu(
            &pop,
            Order::Exclusive,
            &Row::of(result, Arg::inline(Inline::QueueAPop)),
        );
        result
    }

    pub(super) fn barrier(&mut self, op: Op) {
        if !self.chip.is_late() {
            return;
        }
        self.function.push_control(&plain_flow(FlowOp::WaitAck, 0), &[], &[]);
        if op == Op::Barrier {
            let barrier = Compute::new(AluOp::GroupBarrier, Purpose::Plain);
            self.function.push_alu(&barrier, Order::Exclusive, &Row::EMPTY);
        }
    }

    pub(super) fn target(&mut self, handle: Value) -> Result<Target> {
        let (resource, slot, element) = self.slot(handle)?;
        let first = if resource.kind == ResourceKind::Image { 0 } else { self.survey.image_slots };
        if first + resource.slot.unwrap_or(slot) + resource.count > TARGETS {
            return Err(limit!("storage buffers and images", TARGETS));
        }
        Ok(Target { number: (first + slot) as u8, element })
    }

    /// The vertex cache would not see what the shader has written.
    pub(super) fn coherent_fetch(&self, buffer: Buffer) -> FetchForm {
        FetchForm { clause: FetchClauseOp::Tex, ..word_fetch(self, buffer.number, 0) }
    }

    pub(super) fn read_target(&mut self, buffer: Buffer, index: Arg, order: Order) -> Arg {
        self.fetch_from(buffer, self.coherent_fetch(buffer), index, order)
    }

    pub(super) fn buffer_size(&mut self, buffer: Buffer) -> Arg {
        let mut form = self.coherent_fetch(buffer);
        if let Fetch::Vertex(fetch) = &mut form.fetch {
            fetch.op = VertexOp::GetBufferResinfo;
        }
        self.fetch_from(buffer, form, Arg::ZERO, Order::Free)
    }

    /// Mesa offers them to no other stage (`r600_pipe.c`), and nothing shows that they work there.
    pub(super) fn has_rats(&self) -> bool {
        matches!(self.stage, Stage::Fragment | Stage::Compute)
    }

    pub(super) fn write_target(
        &mut self,
        target: Target,
        op: RatOp,
        data: [Arg; 4],
        index: [Arg; 4],
    ) -> Result<()> {
        require(
            self.has_rats(),
            lacks!("stores and atomics outside fragment and compute shaders"),
        )?;
        let is_fragment = self.stage == Stage::Fragment;
        let rat =
            u32::from(target.number) + if is_fragment { self.survey.colours.max(1) } else { 0 };
        if rat >= RATS {
            return Err(limit!("colour outputs, storage buffers and images", RATS));
        }
        let mask = if op == RatOp::StoreTyped { mask_of(&data) } else { 0b1111 };
        let sources = [self.in_order(data), self.in_order(index)];
        // A load changes nothing, and a helper may need its result for a derivative.
        let valid_pixel = is_fragment && op != RatOp::NopRtn;
        let flags = CfFlags { valid_pixel, ..CfFlags::BARRIER };
        let access = RatAccess {
            op,
            cacheless: false,
            access: Access::WriteIndexedAck,
            rat: rat as u8,
            rat_index: self.resource_index(target.element, ResourceIndex::Index0),
            array_size: 0,
            mask,
            transfer: Transfer { mark: true, flags, ..transfer(1) },
        };
        self.function.push_control(&Cf::Rat(access), &[], &sources);
        Ok(())
    }

    /// The old value comes back through memory, in an element that belongs to the lane.
    pub(super) fn atomic(
        &mut self,
        target: Target,
        op: AtomicOp,
        index: [Arg; 4],
        operands: &[Value],
        returns: bool,
    ) -> Result<Arg> {
        let form = atomic_forms(op)?.0[usize::from(returns)];
        let mailbox = if form >= RatOp::NopRtn { self.mailbox() } else { Arg::UNUSED };
        let mut data = [self.lows[operands[0]], mailbox, Arg::UNUSED, Arg::UNUSED];
        if let Some(&comparand) = operands.get(1) {
            data[if self.chip.generation() == Generation::Cayman { 2 } else { 3 }] =
                self.lows[comparand];
        }
        self.write_target(target, form, data, index)?;
        match returns {
            true => Ok(self.read_target(target.buffer(RETURN_RESOURCE), mailbox, Order::Shared)),
            false => Ok(Arg::UNUSED),
        }
    }

    pub(super) fn mailbox(&mut self) -> Arg {
        const WAVES_IN_AN_ENGINE: u32 = 256;
        const LANES: u32 = 64;
        let [lane, ..] = self.wide(AluOp::Mbcnt32loAccumPrevInt, 0..2, 1, &[Arg::ALL_ONES; 2]);
        let (engine, wave) = (Arg::inline(Inline::EngineId), Arg::inline(Inline::WaveId));
        let wave = self.alu(AluOp::MuladdUint24, [engine, Arg::small(WAVES_IN_AN_ENGINE), wave]);
        self.alu(AluOp::MuladdUint24, [wave, Arg::small(LANES), lane])
    }
}
