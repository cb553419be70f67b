//! Reads of what never changes: uniforms, the driver's values and the program's own tables.
//!
//! A uniform at a known place is an operand. Any other is fetched, four words at a time.

use super::{Key, Selector};
use crate::back::terascale::conventions::DRIVER_BANK;
use crate::back::terascale::machine::{
    Arg, BANK_VECTORS, Compute, FetchForm, Kind, Order, Purpose, Row, channel,
};
use crate::back::terascale::scratch::buffer_clause;
use crate::back::terascale::supplied::{DriverValue, FILE_VECTORS, has_tables_as_uniforms};
use crate::chip::terascale::{
    AluOp, Channel, DataFormat, Fetch, FetchType, Format, Generation, NumberFormat, ResourceIndex,
    Select, VertexFetch,
};
use crate::error::{Result, internal, lacks, limit, require};
use crate::interface::{Resource, ResourceKind, Stage};
use crate::ir::{Op, Value};

pub use crate::back::terascale::supplied::VECTOR_BYTES;

/// A resource that vertex fetches read.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub number: u8,
    /// What is added to the number, if that is not a constant.
    pub element: Arg,
}

/// A fetch of up to four words as they are.
pub(super) fn word_fetch(selector: &Selector, buffer: u8, offset: u16) -> FetchForm {
    let has_mega_fetch = selector.chip.generation() < Generation::Cayman;
    let fetch = VertexFetch {
        fetch_type: FetchType::NoIndexOffset,
        destination_swizzle: Select::XYZW,
        buffer,
        offset,
        format: Format {
            data: DataFormat::Bits32x4,
            number: NumberFormat::Integer,
            no_zero: true,
            ..Format::default()
        },
        mega_fetch_count: if has_mega_fetch { VECTOR_BYTES as u8 - 1 } else { 0 },
        mega_fetch: has_mega_fetch,
        ..VertexFetch::default()
    };
    let before_pixels = selector.stage < Stage::Fragment;
    let clause = buffer_clause(selector.chip, before_pixels);
    FetchForm { fetch: Fetch::Vertex(fetch), clause, valid_pixel: false }
}

impl<'a> Selector<'a, '_> {
    /// A handle's resource, its slot, and what must be added to that slot at run time.
    pub(super) fn slot(&mut self, handle: Value) -> Result<(&'a Resource<'a>, u32, Arg)> {
        let Op::Resource(id) = self.body.op(handle) else {
            return Err(lacks!("bindless textures"));
        };
        let resource = &self.declared[id];
        let first = resource.slot.ok_or(internal!("a resource has no slot"))?;
        let (element, last) = (self.body.args(handle)[0], resource.count.saturating_sub(1));
        if let Some(element) = self.body.constant(element).or((last == 0).then_some(0)) {
            return Ok((resource, first + last.min(element as u32), Arg::UNUSED));
        }
        if !self.chip.is_late() {
            return Err(internal!("an index into resources was not lowered"));
        }
        Ok((resource, first, self.row(element, 1, 0, last)))
    }

    /// Loads an index register, which the ordered node that comes next adds to its resource's number.
    pub(super) fn resource_index(
        &mut self,
        element: Arg,
        register: ResourceIndex,
    ) -> ResourceIndex {
        const CAYMAN_FIRST_INDEX: u32 = 2;
        if !self.chip.is_late() || !element.is_used() {
            return ResourceIndex::None;
        }
        let is_second = register == ResourceIndex::Index1;
        if self.chip.generation() == Generation::Cayman {
            let number = CAYMAN_FIRST_INDEX + u32::from(is_second);
            let row = Row::of(Arg::new(Kind::Register, number, Channel::X), element);
            let load = Compute::new(AluOp::MovaInt, Purpose::Plain);
            self.function.push_alu(&load, Order::Exclusive, &row);
        } else {
            let op = if is_second { AluOp::SetCfIdx1 } else { AluOp::SetCfIdx0 };
            self.function.push_indexed(op, Order::Exclusive, Row::EMPTY, element);
        }
        register
    }

    /// A byte offset, which is a multiple of `unit`, in those units. A negative one stays so.
    pub(super) fn scaled(&mut self, offset: Value, unit: u32) -> Arg {
        self.remembered(Key::Scaled(offset, unit), |this| {
            let shifted =
                this.body.with_constant(offset, Op::Shl).map(|(x, count)| (x, 1 << (count % 32)));
            let product = shifted.or(this.body.with_constant(offset, Op::IMul));
            let exact = product.filter(|&(_, factor)| factor > 0 && factor % u64::from(unit) == 0);
            let Some((x, factor)) = exact.filter(|&(_, factor)| factor < 1 << 31) else {
                let word = this.word(offset);
                return match unit {
                    1 => word,
                    _ => this.alu(AluOp::AshrInt, [word, Arg::small(unit.ilog2())]),
                };
            };
            match (this.word(x), factor as u32 / unit) {
                (x, 1) => x,
                (x, rest) if rest.is_power_of_two() => {
                    this.alu(AluOp::LshlInt, [x, Arg::small(rest.ilog2())])
                }
                (x, rest) => this.with_constant(AluOp::MulloInt, x, rest),
            }
        })
    }

    /// [`scaled`](Self::scaled), plus a constant, and no more than `most`.
    pub(super) fn row(&mut self, offset: Value, unit: u32, row: u32, most: u32) -> Arg {
        if let Some(offset) = self.body.constant(offset) {
            return self.function.constant((offset as u32 / unit).wrapping_add(row).min(most));
        }
        self.remembered(Key::Row { offset, unit, row, most }, |this| {
            let mut index = this.scaled(offset, unit);
            if row != 0 {
                index = this.with_constant(AluOp::AddInt, index, row);
            }
            match most {
                u32::MAX => index,
                _ => this.with_constant(AluOp::MinUint, index, most),
            }
        })
    }

    /// One of the four words at `offset` bytes from an element of a buffer.
    pub(super) fn fetched_word(
        &mut self,
        buffer: Buffer,
        index: Arg,
        offset: u32,
        word: usize,
    ) -> Arg {
        let key = Key::Words { buffer: buffer.number, element: buffer.element, index, offset };
        let first = self.remembered(key, |this| {
            let form = word_fetch(this, buffer.number, offset as u16);
            this.fetch_from(buffer, form, index, Order::Free)
        });
        first.plus(word)
    }

    /// Gives the first of four results.
    pub(super) fn fetch_from(
        &mut self,
        buffer: Buffer,
        mut form: FetchForm,
        index: Arg,
        order: Order,
    ) -> Arg {
        let source = self.function.gather(index, None);
        if let Fetch::Vertex(fetch) = &mut form.fetch {
            fetch.buffer_index = self.resource_index(buffer.element, ResourceIndex::Index0);
        }
        let order =
            if buffer.element.is_used() && order == Order::Free { Order::Shared } else { order };
        let results = self.vector();
        self.function.push_fetch(&form, order, &results, &[source.alone()]);
        results[0]
    }

    /// The slot of the driver's values, of which the code is to read one.
    fn driver_slot(&mut self, value: DriverValue) -> Result<u32> {
        self.function.driver_values.insert(value);
        if let Some(places) = self.places.as_ref().filter(|_| !self.options.uniform_registers) {
            return places.driver_slot();
        }
        // Uniform buffers stop short of this bank on the other chips.
        require(!self.options.uniform_registers, lacks!("this built-in with uniform registers"))?;
        Ok(DRIVER_BANK)
    }

    pub(super) fn driver_buffer(&mut self, value: DriverValue) -> Result<Buffer> {
        let number = self.resources.uniform + self.driver_slot(value)? as u8;
        Ok(Buffer { number, element: Arg::UNUSED })
    }

    /// A value's first byte in the uniform registers, if that is where it is.
    pub(super) fn driver_registers(&mut self, value: DriverValue) -> Result<Option<u32>> {
        self.function.driver_values.insert(value);
        let places = self.places.as_ref().filter(|_| self.options.uniform_registers);
        places.map(|places| places.in_registers(value)).transpose()
    }

    /// The word that is `within` bytes into one of the driver's values.
    pub(super) fn driver_word(&mut self, value: DriverValue, within: u32) -> Result<Arg> {
        Ok(match self.driver_registers(value)? {
            Some(first) => filed(first + within),
            None => banked(
                self.driver_slot(value)?,
                value.offset(self.options.abi).saturating_add(within),
            ),
        })
    }

    /// The same for what only later chips have, by its place in the bank.
    pub(super) fn late_driver_word(&mut self, offset: u32) -> Result<Arg> {
        Ok(banked(self.driver_slot(DriverValue::Nothing)?, offset))
    }

    pub(super) fn uniform_word(
        &mut self,
        handle: Value,
        dynamic: Value,
        offset: u32,
    ) -> Result<Arg> {
        let (resource, slot, element) = self.slot(handle)?;
        if self.options.uniform_registers {
            self.admit_to_registers(resource)?;
            return Ok(self.register_word(dynamic, offset));
        }
        let banks = DRIVER_BANK + u32::from(self.chip.is_latte());
        if resource.slot.is_some_and(|first| first + resource.count > banks) {
            return Err(limit!("uniform buffers", = banks));
        }
        if !element.is_used() {
            self.last_block = Some((handle, slot));
        }
        Ok(self.block_word(slot, element, dynamic, offset))
    }

    fn block_word(&mut self, slot: u32, element: Arg, dynamic: Value, offset: u32) -> Arg {
        if let Some(fixed) = self.body.constant(dynamic).filter(|_| !element.is_used()) {
            return banked(slot, offset.wrapping_add(fixed as u32));
        }
        let buffer = Buffer { number: self.resources.uniform + slot as u8, element };
        let possible = self.possible_bits(dynamic);
        self.word_of_vectors(dynamic, possible, offset, &|this, row, word| {
            let (added, rest) = this.split_row(row, possible >> 31 == 0);
            let index = this.row(dynamic, VECTOR_BYTES, added, u32::MAX);
            this.fetched_word(buffer, index, rest, word)
        })
    }

    /// A constant row of a uniform buffer, as vectors to add to the index and bytes for the instruction's
    /// own offset. A negative index is out of range before that is added, and Cemu ignores it.
    pub(super) fn split_row(&self, row: u32, index_is_positive: bool) -> (u32, u32) {
        match index_is_positive && row < BANK_VECTORS && !self.chip.for_cemu {
            true => (0, row * VECTOR_BYTES),
            false => (row, 0),
        }
    }

    /// Before the pixel stage, Cemu declares the scale of a texel fetch only beside uniform operands.
    pub(super) fn need_uniform_operand(&mut self) {
        let is_wanted = self.chip.for_cemu && self.stage != Stage::Fragment;
        let has_one = self.declared.iter().any(|it| is_uniform(it) && it.slot.is_some());
        if is_wanted && self.options.uniform_registers && !has_one {
            let first = Arg::new(Kind::File, 0, Channel::X);
            self.remembered(Key::AnyUniform, |this| {
                this.stand_in(first);
                first
            });
        }
    }

    fn admit_to_registers(&self, resource: &Resource) -> Result<()> {
        let mut blocks =
            self.declared.iter().filter(|other| is_uniform(other) && other.slot.is_some());
        let is_alone = blocks.all(|other| core::ptr::eq(other, resource)) && resource.count == 1;
        let is_loose = resource.kind == ResourceKind::PushConstants;
        require(is_alone && is_loose, lacks!("uniform blocks beside uniform registers"))?;
        let fits = resource.size <= FILE_VECTORS * VECTOR_BYTES;
        require(fits, limit!("uniform registers", FILE_VECTORS))
    }

    fn register_word(&mut self, dynamic: Value, offset: u32) -> Arg {
        if let Some(fixed) = self.body.constant(dynamic) {
            return filed(offset.wrapping_add(fixed as u32));
        }
        let possible = self.possible_bits(dynamic);
        self.word_of_vectors(dynamic, possible, offset, &|this, row, word| {
            this.indexed_register(dynamic, VECTOR_BYTES, row, word)
        })
    }

    /// The Wii U's uniform registers are the constant file, which the address register can index.
    pub(super) fn indexed_register(
        &mut self,
        offset: Value,
        unit: u32,
        row: u32,
        word: usize,
    ) -> Arg {
        let index = self.row(offset, unit, row, FILE_VECTORS - 1);
        let source = Arg::new(Kind::RelativeFile, 0, channel(word));
        let result = self.function.var(None).into();
        self.function.push_indexed(AluOp::Mov, Order::Free, Row::of(result, source), index);
        result
    }

    /// Those of an offset, which the words of a vector ask for one after another.
    fn possible_bits(&mut self, offset: Value) -> u64 {
        let known = self.last_offset.filter(|&(last, _)| last == offset);
        self.last_offset
            .insert(known.unwrap_or_else(|| (offset, self.body.possible_bits(offset))))
            .1
    }

    /// A word from memory that is addressed in vectors. `read` takes a row to add to the vector that
    /// `dynamic` falls in, and a word of it.
    fn word_of_vectors(
        &mut self,
        dynamic: Value,
        possible_bits: u64,
        offset: u32,
        read: &dyn Fn(&mut Self, u32, usize) -> Arg,
    ) -> Arg {
        let unknown = possible_bits as u32 % VECTOR_BYTES;
        let at = |this: &mut Self, bytes: u32| {
            let place = offset.wrapping_add(bytes);
            read(this, (place as i32 >> VECTOR_BYTES.ilog2()) as u32, place as usize / 4 % 4)
        };
        let choose = |this: &mut Self, bit: u32, clear: Arg, set: Arg| {
            let word = this.word(dynamic);
            let test = this.alu(AluOp::AndInt, [word, Arg::small(bit)]);
            this.alu(AluOp::CndeInt, [test, clear, set])
        };
        let half = |this: &mut Self, bytes: u32| match (at(this, bytes), unknown & 4) {
            (first, 0) => first,
            (first, bit) => {
                let second = at(this, bytes + bit);
                choose(this, bit, first, second)
            }
        };
        match (half(self, 0), unknown & 8) {
            (first, 0) => first,
            (first, bit) => {
                let second = half(self, bit);
                choose(self, bit, first, second)
            }
        }
    }

    pub(super) fn table_word(&mut self, start: u32, dynamic: Value, offset: u32) -> Result<Arg> {
        let places =
            self.places.as_ref().filter(|_| has_tables_as_uniforms(self.chip, self.options.abi));
        let Some((first, slot)) = places.map(|places| places.tables()).transpose()? else {
            return Ok(self.data_word(start, dynamic, offset));
        };
        let offset = first.wrapping_add(start).wrapping_add(offset);
        match self.options.uniform_registers {
            true => Ok(self.register_word(dynamic, offset)),
            false => Ok(self.block_word(slot, Arg::UNUSED, dynamic, offset)),
        }
    }

    /// The resource has a stride of one byte. A fetch brings the next three words along, as a vector's
    /// other components are likely to be read next.
    fn data_word(&mut self, start: u32, dynamic: Value, offset: u32) -> Arg {
        let data = Buffer { number: self.resources.data, element: Arg::UNUSED };
        let place = start.wrapping_add(offset);
        let is_fetched = |this: &Self, row: u32| {
            let key = Key::Row { offset: dynamic, unit: 1, row, most: u32::MAX };
            this.recall(&key).is_some()
        };
        let word = (1..4).find(|word| is_fetched(self, place.wrapping_sub(4 * word))).unwrap_or(0);
        let index = self.row(dynamic, 1, place.wrapping_sub(4 * word), u32::MAX);
        self.fetched_word(data, index, 0, word as usize)
    }
}

fn is_uniform(resource: &Resource) -> bool {
    matches!(resource.kind, ResourceKind::UniformBuffer | ResourceKind::PushConstants)
}

fn filed(offset: u32) -> Arg {
    Arg::new(Kind::File, offset / VECTOR_BYTES % FILE_VECTORS, channel(offset as usize / 4))
}

/// Past the end of a bank there is nothing to read, and robust access gives zero.
#[inline]
pub fn banked(bank: u32, offset: u32) -> Arg {
    match offset / VECTOR_BYTES {
        vector @ ..BANK_VECTORS => {
            Arg::new(Kind::Uniform, bank * BANK_VECTORS + vector, channel(offset as usize / 4))
        }
        _ => Arg::ZERO,
    }
}
