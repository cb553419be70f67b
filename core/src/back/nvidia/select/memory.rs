//! Loads, stores and atomics, and where the ABI puts each buffer.

use super::integer::{SHIFT_LEFT, shift_add};
use super::operands::Kind;
use super::recent::Made;
use super::{HAS_OLDER_CHIPS, Selector, words_of};
use crate::back::nvidia::machine::{Code, Operand};
use crate::back::nvidia::operations::IADD;
use crate::chip::capabilities::nvidia::SharedAtomics;
use crate::chip::nvidia::{self as isa, Access, Atomic, AtomicType, ConstIndexing, Size, Space};
use crate::error::{Result, limit, malformed, unsupported};
use crate::interface::{Resource, ResourceKind};
use crate::ir::{AtomicOp, Cache, Family, Inst, Op, Type, Value};
use crate::storage::compact_sort_by;

const BANK_BYTES: u32 = 1 << 16;
/// `LDC` adds a signed 16-bit offset, and the other accesses one of at least 20 bits.
const CONSTANT_OFFSETS: core::ops::Range<i32> = -(1 << 15)..1 << 15;
const MEMORY_OFFSETS: core::ops::Range<i32> = -(1 << 19)..1 << 19;
/// Every array and uniform buffer starts at a multiple of this, so that wide accesses are aligned.
const ALIGNMENT: u32 = 16;
const MAX_LOCAL_BYTES: u32 = 1 << 19;
const STORAGE_RECORD_BYTES: u32 = 16;
const WORD_BYTES: u32 = 4;
const ADDRESS_BYTES: u32 = 8;

/// What a handle names.
#[derive(Clone, Copy)]
enum Memory {
    /// A constant bank, to whose number an array's element is added.
    Bank {
        bank: u32,
        start: u32,
        element: Option<Value>,
    },
    Global,
    Shared,
    Local {
        start: u32,
    },
}

pub const fn size_of_words(words: usize) -> Size {
    match words {
        1 => Size::B32,
        2 => Size::B64,
        _ => Size::B128,
    }
}

pub fn atomic_op(op: AtomicOp, ty: Type) -> (isa::AtomicOp, AtomicType) {
    let ty = match (ty, matches!(op, AtomicOp::SMin | AtomicOp::SMax)) {
        _ if op.is_float() => AtomicType::F32,
        (Type::B64, true) => AtomicType::S64,
        (Type::B64, false) => AtomicType::U64,
        (_, true) => AtomicType::S32,
        (_, false) => AtomicType::U32,
    };
    let op = match op {
        AtomicOp::Add | AtomicOp::FAdd => isa::AtomicOp::Add,
        AtomicOp::SMin | AtomicOp::UMin | AtomicOp::FMin => isa::AtomicOp::Min,
        AtomicOp::SMax | AtomicOp::UMax | AtomicOp::FMax => isa::AtomicOp::Max,
        AtomicOp::And => isa::AtomicOp::And,
        AtomicOp::Or => isa::AtomicOp::Or,
        AtomicOp::Xor => isa::AtomicOp::Xor,
        AtomicOp::Exchange => isa::AtomicOp::Exchange,
        AtomicOp::CompareExchange => isa::AtomicOp::CompareSwap,
        AtomicOp::Increment => isa::AtomicOp::Inc,
        AtomicOp::Decrement => isa::AtomicOp::Dec,
    };
    (op, ty)
}

pub const fn cache_policy(cache: Cache, stores: bool) -> isa::Cache {
    match (cache, stores) {
        (Cache::Volatile, false) => isa::Cache::Volatile,
        (Cache::Volatile, true) => isa::Cache::WriteThrough,
        (Cache::Coherent, _) => isa::Cache::Global,
        (Cache::Streaming, true) => isa::Cache::Streaming,
        _ => isa::Cache::Default,
    }
}

impl<'a> Selector<'a, '_, '_> {
    pub(super) fn place_arrays(&mut self) -> Result<()> {
        if !self.body.may_have(Family::Array) {
            return Ok(());
        }
        for op in self.body.ops() {
            if let Op::Array { id, bytes } = op {
                self.arrays.push((id, bytes.get()))?;
            }
        }
        let key = |&(id, bytes): &(u32, u32)| (id, core::cmp::Reverse(bytes));
        compact_sort_by(&mut self.arrays, |a, b| key(a) < key(b));
        let mut previous = None;
        self.arrays.retain(|&mut (id, _)| previous.replace(id) != Some(id));
        for (_, bytes_then_start) in self.arrays.iter_mut() {
            let bytes = core::mem::replace(bytes_then_start, self.out.local_bytes);
            let end = self.out.local_bytes.checked_add(bytes).filter(|&end| end <= MAX_LOCAL_BYTES);
            self.out.local_bytes = end
                .ok_or(limit!("bytes of private arrays", MAX_LOCAL_BYTES))?
                .next_multiple_of(ALIGNMENT);
        }
        Ok(())
    }

    /// A handle's resource and slot, and the element that must still be added if it is not constant.
    pub(super) fn slot_of(&self, handle: Value) -> Option<(&'a Resource<'a>, u32, Option<Value>)> {
        let Op::Resource(id) = self.body.op(handle) else { return None };
        let (resource, element) = (&self.resources[id], self.body.args(handle)[0]);
        Some(match self.body.constant(element) {
            Some(element) => (
                resource,
                resource.slot? + (element as u32).min(resource.count.saturating_sub(1)),
                None,
            ),
            None => (resource, resource.slot?, Some(element).filter(|_| resource.count != 1)),
        })
    }

    fn memory_of(&self, handle: Value) -> Option<Memory> {
        Some(match self.body.op(handle) {
            Op::Shared => Memory::Shared,
            Op::Table { start, .. } => {
                Memory::Bank { bank: self.abi.data_bank, start, element: None }
            }
            Op::Array { id, .. } => Memory::Local {
                start: self.arrays[self.arrays.binary_search_by_key(&id, |&(id, _)| id).ok()?].1,
            },
            _ => {
                let (resource, slot, element) = self.slot_of(handle)?;
                let last =
                    if element.is_some() { slot + resource.count.saturating_sub(1) } else { slot };
                match resource.kind != ResourceKind::StorageBuffer
                    && last < self.abi.stage(self.stage).uniform_banks
                {
                    true => Memory::Bank {
                        bank: self.abi.first_uniform_bank.saturating_add(slot),
                        start: 0,
                        element,
                    },
                    false => Memory::Global,
                }
            }
        })
    }

    /// The first word of a handle's memory, if that is in a known bank.
    pub(super) fn bank_start(&self, handle: Value) -> Operand {
        match self.memory_of(handle) {
            Some(Memory::Bank { bank, start, element: None }) => bank_word(bank, start),
            _ => Operand::NONE,
        }
    }

    /// The operand that is a load from a bank at a known address.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn fixed_constant(&self, load: &Inst) -> Option<Operand> {
        let (Op::Load { offset, .. }, &[handle, address]) = (load.op, self.body.args_of(load))
        else {
            return None;
        };
        let offset = offset.wrapping_add(self.body.constant(address)? as u32);
        let start = self.places[handle];
        match start.as_constant() {
            Some((bank, start)) => {
                Some(bank_word(bank.into(), offset.saturating_add(start.into())))
            }
            None => (start == Operand::ZERO).then_some(start),
        }
    }

    /// A word of the driver's bank.
    pub(super) fn driver_word(&mut self, offset: u32) -> Operand {
        match offset < BANK_BYTES {
            true => Operand::constant(self.abi.driver_bank, offset as u16),
            false => self.refuse(limit!("bytes in the driver's bank", BANK_BYTES)),
        }
    }

    /// Words of an entry in one of the driver's tables.
    pub(super) fn table_entry(
        &mut self,
        offset: u32,
        element: Option<Value>,
        stride: u32,
        words: usize,
    ) -> Operand {
        let first = self.driver_word(offset);
        let Some(element) = element else { return first };
        let element = self.register(element);
        let index = self.emit(SHIFT_LEFT, &[element, Operand::imm(stride.ilog2())]);
        self.load_constant(self.abi.driver_bank, index, offset, ConstIndexing::Offset, words)
    }

    pub(super) fn load_constant(
        &mut self,
        bank: u32,
        index: Operand,
        offset: u32,
        indexing: ConstIndexing,
        words: usize,
    ) -> Operand {
        let (index, offset) = self.with_offset_in(index, offset, CONSTANT_OFFSETS);
        self.emit_wide(
            isa::Op::Ldc { size: size_of_words(words), indexing },
            words,
            &[index, Operand::constant(bank, offset as u16)],
        )
    }

    /// Adds an offset that its field cannot hold to the address instead.
    fn with_offset_in(
        &mut self,
        address: Operand,
        offset: u32,
        field: core::ops::Range<i32>,
    ) -> (Operand, i32) {
        if field.contains(&(offset as i32)) && (offset as i32 >= 0 || address != Operand::ZERO) {
            return (address, offset as i32);
        }
        let offset = Kind::Integer.any_immediate(self.immediate(offset));
        (self.emit(IADD, &[address, offset]), 0)
    }

    fn buffer_record(&mut self, handle: Value, field: u32, words: usize) -> Operand {
        let Some((resource, slot, element)) = self.slot_of(handle) else {
            return self.not_lowered();
        };
        let tables = self.abi.stage(self.stage);
        let (table, stride) = match resource.kind {
            ResourceKind::StorageBuffer => (tables.storage_buffers, STORAGE_RECORD_BYTES),
            _ if field == 0
                && resource.slot.is_some_and(|first| {
                    first + resource.count <= tables.uniform_addresses.slots
                }) =>
            {
                (tables.uniform_addresses, ADDRESS_BYTES)
            }
            _ => return self.refuse(unsupported!("the ABI has no record of this uniform buffer")),
        };
        self.table_entry(
            table.offset.saturating_add(slot.saturating_mul(stride)).saturating_add(field),
            element,
            stride,
            words,
        )
    }

    fn global_address(&mut self, handle: Value, index: Operand) -> Operand {
        let address = self.remember(Made::Address { handle, index }, |this| {
            let base = this.buffer_record(handle, 0, 2);
            if index == Operand::ZERO {
                return this.vector(&[base.word(0), base.word(1)]);
            }
            let sum = this.new_vector(2);
            this.push(Code::AddWithCarry, &[sum.word(0)], &[index, base.word(0)]);
            let with_carry = isa::Op::Iadd { saturate: false, extended: true, plus_one: false };
            this.push(Code::Op(with_carry), &[sum.word(1)], &[Operand::ZERO, base.word(1)]);
            sum
        });
        self.mark_traced(address);
        address
    }

    /// The space, the address operand and the immediate offset of an access outside the banks.
    fn address(&mut self, handle: Value, index: Value, offset: u32) -> (Space, Operand, i32) {
        let index = self.register(index);
        let (space, offset) = match self.memory_of(handle) {
            Some(Memory::Shared) => (Space::Shared, offset),
            Some(Memory::Local { start }) => (Space::Local, offset.wrapping_add(start)),
            Some(Memory::Global) => {
                // A uniform buffer's offsets wrap, which they would not do on a 64-bit address.
                let is_storage = self
                    .slot_of(handle)
                    .is_some_and(|(resource, ..)| resource.kind == ResourceKind::StorageBuffer);
                let limit =
                    if is_storage || index == Operand::ZERO { MEMORY_OFFSETS.end } else { 1 };
                let (index, offset) = self.with_offset_in(index, offset, 0..limit);
                return (Space::Global, self.global_address(handle, index), offset);
            }
            _ => return (Space::Global, self.refuse(malformed!("a write to constant memory")), 0),
        };
        let (index, offset) = self.with_offset_in(index, offset, MEMORY_OFFSETS);
        (space, index, offset)
    }

    fn base_alignment(&self, handle: Value) -> u32 {
        match self.body.op(handle) {
            Op::Resource(id) if self.resources[id].kind == ResourceKind::StorageBuffer => {
                self.abi.stage(self.stage).storage_alignment.min(ALIGNMENT)
            }
            _ => ALIGNMENT,
        }
    }

    /// Whether a 64-bit value there must move as two words.
    fn splits_pairs(&self, handle: Value) -> bool {
        self.base_alignment(handle) < size_of::<u64>() as u32
    }

    fn note_width(&mut self, handle: Value, words: usize) {
        if let Op::Resource(id) = self.body.op(handle) {
            self.widest_words[id] = self.widest_words[id].max(words as u8);
        }
    }

    /// Atomics bypass L1, so with any of them no load may use it.
    pub(super) fn load_policy(&self, cache: Cache) -> isa::Cache {
        let is_stale = self.bypasses_l1 && matches!(cache, Cache::Cached | Cache::Streaming);
        cache_policy(if is_stale { Cache::Coherent } else { cache }, false)
    }

    /// How many words an access can move at once, given what is known of its address.
    pub(super) fn widest_access(&self, access: Value) -> usize {
        let args = self.body.args(access);
        let base = self.base_alignment(args[0]);
        let mut alignment =
            1 << (self.body.possible_bits(args[1]) | u64::from(base)).trailing_zeros();
        if let Some(Memory::Bank { start, .. }) = self.memory_of(args[0]) {
            alignment = alignment.min(1 << (start | ADDRESS_BYTES).trailing_zeros());
        }
        (alignment / 4).max(1)
    }

    #[inline(never)]
    pub(super) fn memory(&mut self, value: Value) -> Operand {
        let (op, args) = (self.body.op(value), self.body.args(value));
        let is_volatile = matches!(
            op,
            Op::Load { cache: Cache::Volatile, .. } | Op::Store { cache: Cache::Volatile, .. }
        );
        match op {
            Op::Load { offset, cache }
                if self.body.ty(value) == Type::B64 && self.splits_pairs(args[0]) =>
            {
                let high = Op::Load { offset: offset.wrapping_add(WORD_BYTES), cache };
                let words = [self.load(op, args, 1), self.load(high, args, 1)];
                self.vector(&words)
            }
            Op::Store { offset, cache }
                if self.body.ty(args[2]) == Type::B64 && self.splits_pairs(args[0]) =>
            {
                self.flush_store();
                for (index, offset) in
                    [offset, offset.wrapping_add(WORD_BYTES)].into_iter().enumerate()
                {
                    let data = self.half(args[2], index);
                    let data = self.in_register(data);
                    self.store(Op::Store { offset, cache }, args, data, 1);
                }
                Operand::NONE
            }
            Op::Load { .. } if is_volatile || self.body.ty(value) == Type::B64 => {
                self.load(op, args, words_of(self.body.ty(value)))
            }
            Op::Load { .. } => self.load_with_neighbours(value, self.widest_access(value)),
            Op::Store { .. } if is_volatile || self.body.ty(args[2]) == Type::B64 => {
                self.flush_store();
                let data = self.gather(&args[2..]);
                self.store(op, args, data, words_of(self.body.ty(args[2])))
            }
            Op::Store { .. } => self.store_with_neighbours(value),
            Op::Atomic { offset, op } => self.atomic(value, op, offset),
            _ => self.buffer_record(args[0], ADDRESS_BYTES, 1),
        }
    }

    /// The words of these values as one vector.
    pub(super) fn gather(&mut self, values: &[Value]) -> Operand {
        let words = self.words_in(values);
        self.vector(&words)
    }

    pub(super) fn words_in(&mut self, values: &[Value]) -> heapless::Vec<Operand, 4> {
        let mut words = heapless::Vec::new();
        for &value in values {
            for index in 0..words_of(self.body.ty(value)) {
                if words.push(self.half(value, index)).is_err() {
                    self.not_lowered();
                }
            }
        }
        words
    }

    /// A compare-and-swap takes the comparand first.
    pub(super) fn atomic_data(&mut self, data: &[Value]) -> Operand {
        match *data {
            [operand, comparand] => self.gather(&[comparand, operand]),
            _ => self.gather(data),
        }
    }

    pub(super) fn load(&mut self, op: Op, args: &[Value], words: usize) -> Operand {
        let Op::Load { offset, cache } = op else { return self.not_lowered() };
        if let Some(Memory::Bank { bank, start, element }) = self.memory_of(args[0]) {
            let (index, offset) = (self.register(args[1]), offset.wrapping_add(start));
            let Some(element) = element else {
                return self.load_constant(bank, index, offset, ConstIndexing::Offset, words);
            };
            // The high half of the index adds to the bank.
            let (index, _) = self.with_offset_in(index, offset, 0..1);
            let element = self.register(element);
            let index = self.emit(shift_add(BANK_BYTES.ilog2() as u8), &[element, index]);
            return self.load_constant(bank, index, 0, ConstIndexing::Segmented, words);
        }
        let (access, address) = self.access(args, offset, words, self.load_policy(cache));
        self.emit_wide(isa::Op::Ld { access, uniform: false }, words, &[address])
    }

    pub(super) fn store(&mut self, op: Op, args: &[Value], data: Operand, words: usize) -> Operand {
        let Op::Store { offset, cache } = op else { return self.not_lowered() };
        let (access, address) = self.access(args, offset, words, cache_policy(cache, true));
        self.emit_effect(isa::Op::St(access), &[address, data])
    }

    pub(super) fn access(
        &mut self,
        args: &[Value],
        offset: u32,
        words: usize,
        cache: isa::Cache,
    ) -> (Access, Operand) {
        let (space, address, offset) = self.address(args[0], args[1], offset);
        self.note_width(args[0], words);
        let wide = space == Space::Global;
        let cache = if wide { cache } else { isa::Cache::Default };
        let space = if wide && !self.chip.global_space { Space::Generic } else { space };
        (Access { space, size: size_of_words(words), cache, wide, offset }, address)
    }

    fn atomic(&mut self, value: Value, op: AtomicOp, offset: u32) -> Operand {
        let args = self.body.args(value);
        let (space, address, offset) = self.address(args[0], args[1], offset);
        if space == Space::Local {
            return self.refuse(unsupported!("an atomic operation on private memory"));
        }
        if HAS_OLDER_CHIPS
            && space == Space::Shared
            && self.chip.shared_atomics != SharedAtomics::Native
        {
            return self.locked_update(op, address, offset, &args[2..]);
        }
        self.note_width(args[0], words_of(self.body.ty(value)));
        let sources = [address, self.atomic_data(&args[2..])];
        let (op, ty) = atomic_op(op, self.body.ty(value));
        let atomic = Atomic { space, op, ty, wide: space == Space::Global, offset };
        let only_updates = !matches!(op, isa::AtomicOp::Exchange | isa::AtomicOp::CompareSwap);
        if self.uses[value] == 0 && space == Space::Global && only_updates && self.chip.reductions {
            return self.emit_effect(isa::Op::Red(atomic), &sources);
        }
        self.emit_atomic(value, isa::Op::Atom(atomic), &sources)
    }

    /// Ryujinx deletes the code for an atomic's operands if its result is in a register that nothing reads.
    pub(super) fn emit_atomic(
        &mut self,
        value: Value,
        op: isa::Op,
        sources: &[Operand],
    ) -> Operand {
        if self.chip.emulated && self.uses[value] == 0 {
            self.push(Code::Op(op), &[Operand::ZERO], sources);
            return Operand::NONE;
        }
        self.emit_wide(op, words_of(self.body.ty(value)), sources)
    }
}

/// Past the largest bank's end it is 0, as the hardware would give.
#[inline]
fn bank_word(bank: u32, offset: u32) -> Operand {
    u16::try_from(offset).map_or(Operand::ZERO, |offset| Operand::constant(bank, offset))
}
