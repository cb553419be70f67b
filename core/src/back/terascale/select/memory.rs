//! Loads, stores and atomics, by the memory that they reach. Storage buffers are written through RATs.

use super::inputs::plain_flow;
use super::uniforms::{Buffer, word_fetch};
use super::{Selector, mask_of};
use crate::back::terascale::conventions::{RETURN_RESOURCE, TARGET_RESOURCE, TARGETS};
use crate::back::terascale::machine::{Arg, Compute, FetchForm, Order, Purpose, Work};
use crate::back::terascale::scratch::transfer;
use crate::chip::terascale::{
    Access, AluOp, Cf, CfFlags, Fetch, FetchClauseOp, FlowOp, Generation, Inline, Operation,
    RatAccess, RatOp, ResourceIndex, ShareOp, Transfer, VertexOp,
};
use crate::error::{Result, lacks, limit, require};
use crate::interface::{ResourceKind, Stage};
use crate::ir::{AtomicOp, Op, Type, Value};

/// Colour targets and RATs share one table.
const RATS: u32 = 12;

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
    pub(super) fn memory(&mut self, value: Value, op: Op, args: &[Value]) -> Result<Arg> {
        match (op, args) {
            (Op::Load { offset, .. }, &[handle, dynamic]) => {
                let low = self.access(handle, dynamic, offset, None)?;
                if self.body.ty(value) == Type::B64 {
                    self.highs[value] =
                        self.access(handle, dynamic, offset.wrapping_add(4), None)?;
                }
                Ok(low)
            }
            (Op::Store { offset, .. }, &[handle, dynamic, stored]) => {
                if self.body.ty(stored) == Type::B64 {
                    self.access(handle, dynamic, offset.wrapping_add(4), Some(self.highs[stored]))?;
                }
                self.access(handle, dynamic, offset, Some(self.lows[stored]))
            }
            (Op::Atomic { offset, op }, &[handle, dynamic, ref operands @ ..]) => {
                require(self.body.ty(value) == Type::B32, lacks!("64-bit atomics"))?;
                let returns = self.uses[value] > 0;
                if self.body.op(handle) == Op::Shared {
                    let mut sources = heapless::Vec::<Arg, 2>::new();
                    for &operand in operands.iter().take(2).rev() {
                        sources.extend([self.word(operand)?]);
                    }
                    return self.lds(
                        atomic_forms(op)?.1[usize::from(returns)],
                        dynamic,
                        offset,
                        &sources,
                    );
                }
                let (target, index) = (self.target(handle)?, self.word_index(dynamic, offset)?);
                self.atomic(target, op, index, operands, returns)
            }
            _ => {
                let buffer = self.target(args[0])?.buffer(TARGET_RESOURCE);
                self.buffer_size(buffer)
            }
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
            (Op::Shared, None) => self.lds(ShareOp::ReadRet, dynamic, offset, &[]),
            (Op::Shared, Some(value)) => {
                let value = self.plain(value)?;
                self.lds(ShareOp::Write, dynamic, offset, &[value])
            }
            (Op::Resource(id), None) if self.declared[id].kind != ResourceKind::StorageBuffer => {
                self.uniform_word(handle, dynamic, offset)
            }
            _ => {
                let (target, index) = (self.target(handle)?, self.word_index(dynamic, offset)?);
                let Some(value) = stored else {
                    return self.read_target(
                        target.buffer(TARGET_RESOURCE),
                        index[0],
                        Order::Shared,
                    );
                };
                let data = [value, Arg::UNUSED, Arg::UNUSED, Arg::UNUSED];
                self.write_target(target, RatOp::StoreTyped, data, index).map(|()| Arg::UNUSED)
            }
        }
    }

    fn word_index(&mut self, dynamic: Value, offset: u32) -> Result<[Arg; 4]> {
        Ok([self.row(dynamic, 4, offset / 4, u32::MAX)?, Arg::UNUSED, Arg::UNUSED, Arg::UNUSED])
    }

    pub(super) fn lds(
        &mut self,
        op: ShareOp,
        dynamic: Value,
        offset: u32,
        operands: &[Arg],
    ) -> Result<Arg> {
        let address = self.row(dynamic, 1, offset, u32::MAX)?;
        self.lds_at(op, address, operands)
    }

    /// `WRITE_REL` puts its second operand in the word after the first.
    pub(super) fn lds_at(&mut self, op: ShareOp, address: Arg, operands: &[Arg]) -> Result<Arg> {
        let mut sources: heapless::Vec<Arg, 3> =
            [address].iter().chain(operands).copied().collect();
        self.fit_ports(&mut sources)?;
        let offset = u8::from(op == ShareOp::WriteRel);
        let access = Compute::new(Operation::Lds { op, offset }, Purpose::Plain);
        self.function.push(Work::Alu(access), Order::Exclusive, &[Arg::UNUSED], &sources)?;
        if op < ShareOp::AddRet {
            return Ok(Arg::UNUSED);
        }
        let result = self.function.var(None)?.into();
        let pop = Work::Alu(Compute::new(AluOp::Mov, Purpose::Pop));
        self.function.push(pop, Order::Exclusive, &[result], &[Arg::inline(Inline::QueueAPop)])?;
        Ok(result)
    }

    pub(super) fn barrier(&mut self, op: Op) -> Result<()> {
        if !self.chip.is_late() {
            return Ok(());
        }
        self.function.push_control(plain_flow(FlowOp::WaitAck, 0), &[], &[])?;
        if op == Op::Barrier {
            let barrier = Work::Alu(Compute::new(AluOp::GroupBarrier, Purpose::Plain));
            self.function.push(barrier, Order::Exclusive, &[Arg::UNUSED], &[])?;
        }
        Ok(())
    }

    pub(super) fn target(&mut self, handle: Value) -> Result<Target> {
        require(self.chip.is_late(), lacks!("storage buffers and images"))?;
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

    pub(super) fn read_target(&mut self, buffer: Buffer, index: Arg, order: Order) -> Result<Arg> {
        self.fetch_from(buffer, self.coherent_fetch(buffer), index, order)
    }

    pub(super) fn buffer_size(&mut self, buffer: Buffer) -> Result<Arg> {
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
        let sources = [self.in_order(data)?, self.in_order(index)?];
        // A load changes nothing, and a helper may need its result for a derivative.
        let valid_pixel = is_fragment && op != RatOp::NopRtn;
        let flags = CfFlags { valid_pixel, ..CfFlags::BARRIER };
        let access = RatAccess {
            op,
            cacheless: false,
            access: Access::WriteIndexedAck,
            rat: rat as u8,
            rat_index: self.resource_index(target.element, ResourceIndex::Index0)?,
            array_size: 0,
            mask,
            transfer: Transfer { mark: true, flags, ..transfer(1) },
        };
        Ok(self.function.push_control(Cf::Rat(access), &[], sources.as_flattened())?)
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
        let mailbox = if form >= RatOp::NopRtn { self.mailbox()? } else { Arg::UNUSED };
        let mut data = [self.lows[operands[0]], mailbox, Arg::UNUSED, Arg::UNUSED];
        if let Some(&comparand) = operands.get(1) {
            data[if self.chip.generation == Generation::Cayman { 2 } else { 3 }] =
                self.lows[comparand];
        }
        self.write_target(target, form, data, index)?;
        match returns {
            true => self.read_target(target.buffer(RETURN_RESOURCE), mailbox, Order::Shared),
            false => Ok(Arg::UNUSED),
        }
    }

    pub(super) fn mailbox(&mut self) -> Result<Arg> {
        const WAVES_IN_AN_ENGINE: u32 = 256;
        const LANES: u32 = 64;
        let [lane, _] =
            self.wide(AluOp::Mbcnt32loAccumPrevInt, 0, 1, &[Arg::constant(u32::MAX); 2])?;
        let (engine, wave) = (Arg::inline(Inline::EngineId), Arg::inline(Inline::WaveId));
        let wave =
            self.alu(AluOp::MuladdUint24, [engine, Arg::constant(WAVES_IN_AN_ENGINE), wave])?;
        self.alu(AluOp::MuladdUint24, [wave, Arg::constant(LANES), lane])
    }
}
