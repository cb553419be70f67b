//! Loads, stores and atomics.

use super::lanes::{Doubt, each};
use super::shadow::{Memory, Touch};
use super::{Run, misplaced};
use crate::interface::ResourceKind;
use crate::ir::{AtomicOp, Body, Op, Type, Value};
use crate::reference::world::{Binding, Cause, Device};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Buffer {
    Uniform(Binding),
    PushConstants,
    Storage(Binding),
}

impl Buffer {
    pub fn bytes(self, device: &mut Device) -> Result<&mut [u8], Cause> {
        let (buffers, binding, what) = match self {
            Self::PushConstants => return Ok(&mut device.push_constants),
            Self::Uniform(binding) => (&mut device.uniform_buffers, binding, "uniform buffer"),
            Self::Storage(binding) => (&mut device.storage_buffers, binding, "storage buffer"),
        };
        Ok(buffers.get_mut(&binding).ok_or(Cause::Unbound { what, binding })?)
    }
}

/// An access to a buffer that is about to happen.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub by: Value,
    pub buffer: Buffer,
    pub offset: u32,
    pub bytes: usize,
}

/// What one lane's handle names.
#[derive(Clone, Copy)]
enum Target {
    Buffer(Buffer),
    Shared,
    Array { start: usize, bytes: usize },
    Table { start: usize, bytes: usize },
}

/// One lane's part in a load, a store or an atomic.
#[derive(Clone, Copy)]
struct Address {
    by: Value,
    lane: usize,
    target: Target,
    offset: u32,
    bytes: usize,
}

/// What an atomic leaves in memory.
pub fn atomic_result(body: &Body, op: AtomicOp, ty: Type, old: u64, data: [u64; 2]) -> u64 {
    let [operand, comparand] = data;
    let float = |op| body.result(op, ty, [old, operand, 0, 0]).unwrap_or_default();
    let signed = |bits: &u64| bits ^ ty.sign_bit();
    ty.mask()
        & match op {
            AtomicOp::Add => old.wrapping_add(operand),
            AtomicOp::SMin => core::cmp::min_by_key(old, operand, signed),
            AtomicOp::SMax => core::cmp::max_by_key(old, operand, signed),
            AtomicOp::UMin => old.min(operand),
            AtomicOp::UMax => old.max(operand),
            AtomicOp::FAdd => float(Op::FAdd),
            AtomicOp::FMin => float(Op::FMin),
            AtomicOp::FMax => float(Op::FMax),
            AtomicOp::And => old & operand,
            AtomicOp::Or => old | operand,
            AtomicOp::Xor => old ^ operand,
            AtomicOp::CompareExchange if old != comparand => old,
            AtomicOp::Exchange | AtomicOp::CompareExchange => operand,
            AtomicOp::Increment if old >= operand => 0,
            AtomicOp::Increment => old + 1,
            AtomicOp::Decrement if old == 0 || old > operand => operand,
            AtomicOp::Decrement => old - 1,
        }
}

/// In bytes, and at most a word.
pub fn narrowest_access(body: &Body) -> usize {
    let narrow = body.values().map(|value| body.ty(value)).filter(|ty| ty.is_narrow());
    narrow.map(Type::bytes).min().unwrap_or(4) as usize
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Run<'_, '_, '_> {
    /// The binding that a lane's handle of a resource names.
    pub fn binding(&self, handle: Value, lane: usize) -> Result<Binding, Cause> {
        let element = self.lanes.word(handle, lane);
        match self.body.op(handle) {
            Op::Resource(id) if element < self.interpreter.resources[id].count => {
                Ok(Binding::of(&self.interpreter.resources[id], element))
            }
            Op::Resource(_) => {
                Err(Cause::OutOfRange { what: "an array of resources", index: element.into() })
            }
            Op::Bindless => Ok(Binding::bindless(element)),
            op => Err(misplaced(op)),
        }
    }

    fn target(&self, handle: Value, lane: usize) -> Result<Target, Cause> {
        Ok(match self.body.op(handle) {
            Op::Shared => Target::Shared,
            Op::Array { id, bytes } => Target::Array {
                start: self.interpreter.layout.arrays[&id],
                bytes: bytes.get() as usize,
            },
            Op::Table { start, bytes } => {
                Target::Table { start: start as usize, bytes: bytes.get() as usize }
            }
            Op::Resource(id) => Target::Buffer(match self.interpreter.resources[id].kind {
                ResourceKind::PushConstants => Buffer::PushConstants,
                ResourceKind::UniformBuffer => Buffer::Uniform(self.binding(handle, lane)?),
                _ => Buffer::Storage(self.binding(handle, lane)?),
            }),
            op => return Err(misplaced(op)),
        })
    }

    pub fn access_memory(&mut self, value: Value, op: Op, args: &[Value]) -> Result<(), Cause> {
        let (Op::Load { offset, .. } | Op::Store { offset, .. } | Op::Atomic { offset, .. }) = op
        else {
            return self.buffer_size(value, args[0]);
        };
        self.forbid(self.lanes.doubtful(&args[..2]), "an undefined address")?;
        let ty = self.body.accessed_type(value);
        let mut doubt = Doubt::default();
        for lane in each(self.lanes.active) {
            let address = Address {
                by: value,
                lane,
                target: self.target(args[0], lane)?,
                offset: self.lanes.word(args[1], lane).wrapping_add(offset),
                bytes: ty.bytes() as usize,
            };
            // A helper's writes must not be seen by anyone else.
            let is_muted = self.lanes.helpers >> lane & 1 != 0
                && !matches!(address.target, Target::Array { .. });
            let (bits, lane_doubt) = match op {
                Op::Load { .. } => self.load(address)?,
                Op::Store { .. } if is_muted => continue,
                Op::Store { .. } => {
                    self.store(address, args[2])?;
                    continue;
                }
                Op::Atomic { op, .. } if !is_muted => self.atomic(address, op, &args[2..])?,
                _ => (0, Doubt::undefined(u64::MAX)),
            };
            doubt = lane_doubt.merge(1 << lane, doubt);
            let is_private = matches!(address.target, Target::Array { .. });
            let is_constant = !is_private && self.memory(address).is_none();
            if is_constant && self.lanes.can_share(value, &args[..2]) {
                self.lanes.set_shared(value, bits);
                break;
            }
            self.lanes.set(value, lane, bits);
        }
        self.lanes.set_doubt(value, doubt);
        Ok(())
    }

    fn buffer_size(&mut self, value: Value, handle: Value) -> Result<(), Cause> {
        self.forbid(self.lanes.doubtful(&[handle]), "an undefined index of a resource")?;
        for lane in each(self.lanes.active) {
            let Target::Buffer(buffer) = self.target(handle, lane)? else {
                return Err(misplaced(Op::BufferSize));
            };
            self.lanes.set(value, lane, buffer.bytes(self.device)?.len() as u64);
        }
        Ok(())
    }

    /// Which memory an address is in, if other lanes can write it.
    fn memory(&self, address: Address) -> Option<Memory> {
        match address.target {
            Target::Buffer(Buffer::Storage(binding)) => Some(Memory::Storage(binding)),
            Target::Shared => Some(Memory::Shared),
            Target::Buffer(_) | Target::Array { .. } | Target::Table { .. } => None,
        }
    }

    fn private_doubts(&mut self, address: Address) -> &mut [Doubt] {
        let Target::Array { start, .. } = address.target else { return &mut [] };
        let words =
            self.lanes.private_doubts.get_mut(start.saturating_add(address.offset as usize) / 4..);
        words.and_then(|words| words.get_mut(..address.bytes / 4)).unwrap_or_default()
    }

    /// The words, or the smaller pieces, that a strict run must account for.
    fn touches(&self, address: Address) -> impl Iterator<Item = Touch> + use<> {
        let Address { by, lane, offset, bytes, .. } = address;
        let memory = self.memory(address).filter(|_| self.is_strict());
        (0..bytes as u32).step_by(self.interpreter.grain).filter_map(move |within| {
            Some(Touch { memory: memory?, offset: offset.wrapping_add(within), lane, by })
        })
    }

    /// Reads the bits at an address, and replaces them with any that `change` gives.
    fn exchange(
        &mut self,
        address: Address,
        change: impl FnOnce(u64) -> Option<u64>,
    ) -> Result<u64, Cause> {
        let Address { by, lane, target, offset, bytes } = address;
        if !(offset as usize).is_multiple_of(bytes) {
            return Err(Cause::Undefined("a misaligned access"));
        }
        let is_robust = !self.is_strict()
            && !matches!(target, Target::Shared | Target::Buffer(Buffer::Storage(_)));
        let outside = |what| match is_robust {
            true => Ok(0),
            false => Err(Cause::OutOfRange { what, index: offset.into() }),
        };
        let range = offset as usize..(offset as usize).saturating_add(bytes);
        let (memory, what) = match target {
            Target::Table { start, bytes } => {
                let table = &self.interpreter.data[start..][..bytes];
                return table.get(range).map(little_endian).map_or_else(|| outside("a table"), Ok);
            }
            Target::Shared => (&mut *self.shared, "shared memory"),
            Target::Array { start, bytes } => {
                (&mut self.lanes.private(lane)[start..][..bytes], "an array")
            }
            Target::Buffer(buffer) => {
                if let Some(hook) = &mut self.interpreter.hook {
                    hook(self.device, Access { by, buffer, offset, bytes });
                }
                (buffer.bytes(self.device)?, "a buffer")
            }
        };
        let Some(cell) = memory.get_mut(range) else { return outside(what) };
        let old = little_endian(cell);
        if let Some(new) = change(old) {
            cell.copy_from_slice(&new.to_le_bytes()[..bytes]);
        }
        Ok(old)
    }

    fn load(&mut self, address: Address) -> Result<(u64, Doubt), Cause> {
        let bits = self.exchange(address, |_| None)?;
        let mut doubt = Doubt::default();
        let is_one_piece = self.touches(address).nth(1).is_none();
        let mut add = |word: Doubt| {
            doubt = if address.bytes == 4 && is_one_piece {
                word
            } else {
                Doubt::undefined(doubt.undefined | word.lanes())
            }
        };
        self.private_doubts(address).iter().copied().for_each(&mut add);
        self.touches(address).for_each(|touch| add(self.shadow_read(touch)));
        Ok((bits, doubt))
    }

    fn store(&mut self, address: Address, stored: Value) -> Result<(), Cause> {
        let (bits, doubt) = (self.lanes.get(stored, address.lane), self.lanes.doubt(stored));
        let doubt = if address.bytes == 4 { doubt } else { Doubt::undefined(doubt.lanes()) };
        let old = self.exchange(address, |_| Some(bits))?;
        for word in self.private_doubts(address) {
            *word = doubt.merge(1 << address.lane, *word);
        }
        self.touches(address)
            .try_for_each(|touch| self.shadow_write(touch, doubt, old != bits).map(drop))
    }

    fn atomic(
        &mut self,
        address: Address,
        op: AtomicOp,
        operands: &[Value],
    ) -> Result<(u64, Doubt), Cause> {
        let (body, ty) = (self.body, self.body.ty(operands[0]));
        let data =
            [0, operands.len() - 1].map(|index| self.lanes.get(operands[index], address.lane));
        let old = self.exchange(address, |old| Some(atomic_result(body, op, ty, old, data)))?;
        let mut fixed = true;
        let operands_fixed = self.lanes.doubtful(operands) >> address.lane & 1 == 0;
        for touch in self.touches(address) {
            fixed &= self.shadow_update(touch, operands_fixed && fixed)?;
        }
        Ok((old, Doubt::undefined(if fixed { 0 } else { u64::MAX })))
    }

    pub fn shadow_read(&mut self, touch: Touch) -> Doubt {
        self.interpreter.shadow.as_mut().map_or(Doubt::default(), |shadow| shadow.read(touch))
    }

    pub fn shadow_write(
        &mut self,
        touch: Touch,
        doubt: Doubt,
        changes: bool,
    ) -> Result<bool, Cause> {
        self.interpreter
            .shadow
            .as_mut()
            .map_or(Ok(true), |shadow| shadow.write(touch, doubt, changes))
    }

    pub fn shadow_update(&mut self, touch: Touch, operands_fixed: bool) -> Result<bool, Cause> {
        self.interpreter
            .shadow
            .as_mut()
            .map_or(Ok(true), |shadow| shadow.update(touch, operands_fixed))
    }
}
