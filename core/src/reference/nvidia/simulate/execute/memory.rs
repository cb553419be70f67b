//! Loads, stores and atomics.

use super::super::fault;
use super::super::lanes::{Mask, WARP_SIZE};
use super::float::{extreme, finish, flush};
use super::half::{half, multiply_add, packed};
use super::operands::{WideLanes, extend};
use super::{Execution, Result};
use crate::chip::nvidia::{
    Access, Atomic, AtomicOp, AtomicType, ConstIndexing, Operand, Size, Space, Src,
};
use crate::reference::nvidia::effects::is_inert;
use crate::reference::world::{Cause, joined, words_of};
use crate::reference::{trace, view};

const BANK_BYTES: u32 = 1 << 16;

/// What an atomic leaves in memory. Its `data` is one value, or for a swap two.
pub fn updated(op: AtomicOp, ty: AtomicType, old: u64, data: u128) -> Result<u64> {
    let bits = 8 * atomic_size(ty).bytes();
    let mask = u64::MAX >> (64 - bits);
    let (operand, replacement) = (data as u64 & mask, (data >> bits) as u64 & mask);
    let key = |value: u64| match ty {
        AtomicType::S32 | AtomicType::S64 => value ^ 1 << (bits - 1),
        _ => value,
    };
    Ok(match (op, ty) {
        (AtomicOp::Add, AtomicType::F32) => {
            let [old, operand] = [old, operand].map(|bits| flush(f32::from_bits(bits as u32)));
            finish(old + operand, true, false).into()
        }
        (AtomicOp::Add | AtomicOp::Min | AtomicOp::Max, AtomicType::F16x2) => packed(|which| {
            let [a, b] = [old, operand].map(|bits| half((bits >> (16 * which)) as u32, true));
            let terms = match op {
                AtomicOp::Add => [a, 1.0, b],
                _ => [extreme(a, b, op == AtomicOp::Min), 1.0, -0.0],
            };
            multiply_add(terms, true, false)
        })
        .into(),
        (_, AtomicType::F32 | AtomicType::F16x2) => {
            return Err(Cause::Unsupported(alloc::format!("an atomic {op:?} of {ty:?}")));
        }
        (AtomicOp::Add, _) => old.wrapping_add(operand),
        (AtomicOp::Min, _) => core::cmp::min_by_key(old, operand, |&value| key(value)),
        (AtomicOp::Max, _) => core::cmp::max_by_key(old, operand, |&value| key(value)),
        (AtomicOp::Inc, _) if old >= operand => 0,
        (AtomicOp::Inc, _) => old + 1,
        (AtomicOp::Dec, _) if old == 0 || old > operand => operand,
        (AtomicOp::Dec, _) => old - 1,
        (AtomicOp::And, _) => old & operand,
        (AtomicOp::Or, _) => old | operand,
        (AtomicOp::Xor, _) => old ^ operand,
        (AtomicOp::Exchange, _) => operand,
        (AtomicOp::CompareSwap, _) if old == operand => replacement,
        (AtomicOp::CompareSwap, _) => old,
    })
}

pub fn atomic_size(ty: AtomicType) -> Size {
    if matches!(ty, AtomicType::U64 | AtomicType::S64) { Size::B64 } else { Size::B32 }
}

fn check_alignment(address: u64, size: Size) -> Result {
    if address.is_multiple_of(size.bytes().into()) {
        return Ok(());
    }
    Err(fault!("an access of {} bytes cannot be at {address:#x}", size.bytes()))
}

impl Execution<'_, '_> {
    /// The executing lanes that may change what other threads see.
    pub(super) fn writers(&self) -> Mask {
        self.lanes & !self.warp.helpers
    }

    /// Writes what was loaded to one lane's result, extended to whole registers.
    pub(super) fn write_loaded(&mut self, lane: usize, size: Size, value: u128) {
        let mut words = words_of(value);
        let signed = matches!(size, Size::S8 | Size::S16);
        words[0] = extend(words[0], 8 * size.bytes().min(4), signed) as u32;
        self.write_vector(0, lane, &words[..size.bytes().div_ceil(4) as usize]);
    }

    fn addresses(&self, wide: bool, offset: i32) -> Result<WideLanes> {
        if wide {
            return Ok(self.pair(0)?.map(|base| base.wrapping_add_signed(offset.into())));
        }
        Ok(self.word(0, 0)?.map(|base| base.wrapping_add_signed(offset).into()))
    }

    /// Notes an access that is about to happen.
    fn reach(
        &mut self,
        space: view::Space,
        slot: u32,
        lane: usize,
        address: u64,
        size: Size,
    ) -> Result<trace::Access> {
        let at = trace::Access::new(space, slot, lane, address, size.bytes());
        self.warp.journal.note_access(at);
        check_alignment(address, size).map(|()| at)
    }

    fn reach_memory(
        &mut self,
        space: Space,
        lane: usize,
        address: u64,
        size: Size,
    ) -> Result<trace::Access> {
        let window = self.host.resources.window_at(address).filter(|_| space == Space::Generic);
        let (space, address) = window.unwrap_or((space, address));
        self.reach(view::nvidia::space(space), 0, lane, address, size)
    }

    pub(super) fn is_in_shared_window(&self, address: u32) -> bool {
        matches!(self.host.resources.window_at(address.into()), Some((Space::Shared, _)))
    }

    /// Bytes of local or shared memory, or `None` for memory that is the host's.
    fn on_chip(&mut self, at: trace::Access) -> Result<Option<&mut [u8]>> {
        let (what, memory) = match at.space {
            view::Space::Global => return Ok(None),
            _ if self.host.resources.holds_all_memory() => return Ok(None),
            view::Space::Shared => ("shared memory", &mut *self.host.shared),
            _ => {
                let each = self.warp.local.len() / WARP_SIZE;
                ("local memory", &mut self.warp.local[at.lane * each..][..each])
            }
        };
        let bytes = memory
            .get_mut(at.address as usize..)
            .and_then(|rest| rest.get_mut(..at.bytes as usize));
        bytes.map(Some).ok_or(Cause::OutOfRange { what, index: at.address })
    }

    pub(super) fn read_memory(
        &mut self,
        space: Space,
        lane: usize,
        address: u64,
        size: Size,
    ) -> Result<u128> {
        let at = self.reach_memory(space, lane, address, size)?;
        let mut value = [0; 16];
        let bytes = &mut value[..size.bytes() as usize];
        match self.on_chip(at)? {
            Some(memory) => bytes.copy_from_slice(memory),
            None => self.host.resources.read(at, bytes)?,
        }
        Ok(u128::from_le_bytes(value))
    }

    pub(super) fn write_memory(
        &mut self,
        space: Space,
        lane: usize,
        address: u64,
        size: Size,
        value: u128,
    ) -> Result {
        let at = self.reach_memory(space, lane, address, size)?;
        let bytes = &value.to_le_bytes()[..size.bytes() as usize];
        match self.on_chip(at)? {
            Some(memory) => memory.copy_from_slice(bytes),
            None => self.host.resources.write(at, bytes)?,
        }
        Ok(())
    }

    pub(super) fn load(&mut self, Access { space, size, wide, offset, .. }: Access) -> Result {
        let addresses = self.addresses(wide, offset)?;
        for lane in self.lanes {
            let value = match self.read_memory(space, lane, addresses[lane], size) {
                // A helper's inputs lie outside the primitive, so its addresses may be anything.
                Err(_) if self.warp.helpers.contains(lane) && space != Space::Local => 0,
                value => value?,
            };
            self.write_loaded(lane, size, value);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, Access { space, size, wide, offset, .. }: Access) -> Result {
        let addresses = self.addresses(wide, offset)?;
        for lane in if space == Space::Local { self.lanes } else { self.writers() } {
            self.write_memory(space, lane, addresses[lane], size, joined(self.vector(1, lane)))?;
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, atomic: Atomic) -> Result {
        let Atomic { space, op, ty, wide, offset } = atomic;
        if is_inert(atomic) && space == Space::Shared {
            return Err(fault!("shared memory has no atomic {op:?} of {ty:?}"));
        }
        let (addresses, size) = (self.addresses(wide, offset)?, atomic_size(ty));
        for lane in self.lanes {
            let mut old = 0;
            if self.writers().contains(lane) {
                old = self.read_memory(space, lane, addresses[lane], size)?;
                if !is_inert(atomic) {
                    let new = updated(op, ty, old as u64, joined(self.vector(1, lane)))?;
                    self.write_memory(space, lane, addresses[lane], size, new.into())?;
                }
            }
            self.write_loaded(lane, size, old);
        }
        Ok(())
    }

    /// No other warp runs until this one reaches a barrier, so only its own lanes compete for a lock.
    pub(super) fn load_locked(&mut self, size: Size, offset: i32) -> Result {
        let addresses = self.addresses(false, offset)?;
        let locks = &mut self.warp.locks;
        let winners = self.lanes.matching(|lane| {
            let is_free = !locks.contains_key(&addresses[lane]);
            locks.extend(is_free.then_some((addresses[lane], lane)));
            is_free
        });
        self.write_predicate(1, winners);
        self.load(Access { space: Space::Shared, size, offset, ..Access::default() })
    }

    pub(super) fn store_unlocking(&mut self, size: Size, offset: i32) -> Result {
        let addresses = self.addresses(false, offset)?;
        for lane in self.lanes {
            if self.warp.locks.remove(&addresses[lane]) != Some(lane) {
                return Err(fault!("lane {lane} does not hold the lock of {:#x}", addresses[lane]));
            }
        }
        self.write_predicate(0, Mask::ALL);
        self.store(Access { space: Space::Shared, size, offset, ..Access::default() })
    }

    /// What one lane reads of the constant that is the second source, at its `index`.
    pub(super) fn indexed_constant(
        &mut self,
        lane: usize,
        index: u32,
        size: Size,
        indexing: ConstIndexing,
    ) -> Result<u128> {
        let Operand::Const { bank, offset } = self.src(1).operand else {
            return self.unsupported();
        };
        let offset = extend(offset.into(), 16, self.src(0) != Src::RZ) as u32;
        let sum = index.wrapping_add(offset);
        let (further, address) = match indexing {
            ConstIndexing::Offset => (0, sum),
            ConstIndexing::Linear => (sum / BANK_BYTES, sum % BANK_BYTES),
            ConstIndexing::Segmented | ConstIndexing::SegmentedLinear => {
                (index / BANK_BYTES, (index % BANK_BYTES).wrapping_add(offset))
            }
        };
        let bank = u32::from(bank) + further;
        let at = self.reach(view::Space::Constant, bank, lane, address.into(), size)?;
        let mut value = [0; 16];
        self.host.resources.constant(at, &mut value[..size.bytes() as usize])?;
        Ok(u128::from_le_bytes(value))
    }

    pub(super) fn load_constant(&mut self, size: Size, indexing: ConstIndexing) -> Result {
        let indices = self.word(0, 0)?;
        for lane in self.lanes {
            let value = self.indexed_constant(lane, indices[lane], size, indexing)?;
            self.write_loaded(lane, size, value);
        }
        Ok(())
    }
}
