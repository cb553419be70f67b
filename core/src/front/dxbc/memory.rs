//! Loads, stores and atomics on buffers, shared memory and typed views.
//!
//! Outside its buffer a word reads as 0 and is not written. A buffer that is only read is a texel buffer
//! of words, which the chip checks, as it does images. Any other access stands in an if.

use super::Translator;
use super::opcodes::{File, Opcode};
use super::resources::{BUFFER, Layout, View};
use super::tokens::{Instruction, Operand, wrong_count};
use crate::error::{Result, malformed, require};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::operands::Kind::{Float, Integer};
use crate::ir::Sign::Unsigned;
use crate::ir::{AtomicOp, Cache, Comparison, ImageOp, Op, TextureOp, Type, Value};

/// No buffer is as large as this, and no sum of it with an offset wraps.
const PAST_ANY_BUFFER: u32 = 1 << 31;

/// A place in a raw or structured buffer, or in shared memory.
#[derive(Clone, Copy)]
struct Address {
    view: View,
    handle: Value,
    /// In words for a texel buffer, and otherwise in bytes.
    start: Value,
    /// The bytes that are added.
    offset: u32,
}

/// The operation, and whether the instruction has a destination for the old value.
fn atomic(opcode: Opcode) -> Option<(AtomicOp, bool)> {
    use Opcode::*;
    let op = match opcode {
        AtomicIAdd | ImmAtomicIAdd => AtomicOp::Add,
        AtomicAnd | ImmAtomicAnd => AtomicOp::And,
        AtomicOr | ImmAtomicOr => AtomicOp::Or,
        AtomicXor | ImmAtomicXor => AtomicOp::Xor,
        AtomicIMin | ImmAtomicIMin => AtomicOp::SMin,
        AtomicIMax | ImmAtomicIMax => AtomicOp::SMax,
        AtomicUMin | ImmAtomicUMin => AtomicOp::UMin,
        AtomicUMax | ImmAtomicUMax => AtomicOp::UMax,
        AtomicCmpStore | ImmAtomicCmpExch => AtomicOp::CompareExchange,
        ImmAtomicExch => AtomicOp::Exchange,
        _ => return None,
    };
    Some((op, opcode as u32 >= ImmAtomicIAdd as u32))
}

impl View {
    fn cache(&self) -> Cache {
        if self.is_coherent { Cache::Coherent } else { Cache::Cached }
    }
}

impl Address {
    fn offset_of(&self, word: usize) -> u32 {
        self.view.shared.0 + self.offset + 4 * word as u32
    }
}

impl Translator<'_, '_, '_> {
    pub fn memory(&mut self, instruction: &Instruction) -> Result<bool> {
        match (instruction.opcode, atomic(instruction.opcode)) {
            (Opcode::LdRaw | Opcode::LdStructured, _) => self.load(instruction),
            (Opcode::StoreRaw | Opcode::StoreStructured, _) => self.store(instruction),
            (Opcode::LdUavTyped, _) => {
                let [destination, position, image] = instruction.operands()?;
                let texel = self.access_image(ImageOp::Load, &image, &position, &[])?;
                self.write_each(instruction, &destination, |this, at| {
                    this.extract(texel, image.channel(at), 4)
                })
            }
            (Opcode::StoreUavTyped, _) => {
                let [image, position, data] = instruction.operands()?;
                let data = self.read_vector(&data, 4, Float)?;
                self.access_image(ImageOp::Store, &image, &position, &data).map(drop)
            }
            (Opcode::Alloc | Opcode::Consume, _) => self.count(instruction),
            (_, Some((op, returns))) => self.update(instruction, op, returns),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn access_image(
        &mut self,
        op: ImageOp,
        image: &Operand,
        position: &Operand,
        data: &[Value],
    ) -> Result<Value> {
        let (view, handle) = self.bound(image, File::Uav)?;
        let shape = view.shape(image)?;
        require(!shape.multisampled, malformed!("an unordered access view has no samples"))?;
        if op != ImageOp::Store {
            self.imply_format(view, op != ImageOp::Load);
        }
        let mut args = heapless::Vec::<Value, 9>::from_array([handle]);
        args.extend(self.read_vector(position, ImageOp::coordinates(shape), Integer)?);
        args.extend(data.iter().copied());
        self.emit(Op::Image { op, shape, cache: view.cache() }, &args)
    }

    /// `parts` are an element's index and the bytes into it, or only the bytes into a raw buffer.
    fn address(&mut self, memory: &Operand, parts: &[Value]) -> Result<Address> {
        let file = if matches!(memory.file, File::Resource | File::Shared) {
            memory.file
        } else {
            File::Uav
        };
        let (view, handle) = self.bound(memory, file)?;
        let in_words = file == File::Resource;
        let align = |this: &mut Self, bytes| match in_words {
            true => this.builder.with_integer(Op::Shr(Unsigned), bytes, 2),
            false => this.builder.with_integer(Op::And, bytes, !3),
        };
        let (start, offset) = match (view.layout, parts) {
            (Layout::Raw, &[bytes]) => (align(self, bytes)?, 0),
            (Layout::Structured(stride), &[index, bytes]) => {
                let step = if in_words { stride / 4 } else { stride };
                let element = self.clamped_bytes(index, PAST_ANY_BUFFER / stride, step)?;
                match self.builder.body().constant(bytes).filter(|&it| it < stride.into()) {
                    Some(bytes) => (element, bytes as u32 & !3),
                    None => {
                        let within = align(self, bytes)?;
                        (self.builder.iadd(element, within)?, 0)
                    }
                }
            }
            _ => return Err(malformed!("the instruction does not suit the view").at(memory.place)),
        };
        Ok(Address { view, handle, start, offset })
    }

    /// The address that scalar operands give.
    fn address_from(&mut self, memory: &Operand, sources: &[Operand]) -> Result<Address> {
        let parts = sources.iter().map(|source| self.read(source, 0, Integer));
        let parts: heapless::Vec<Value, 6> = parts.collect::<Result<_>>()?;
        self.address(memory, &parts)
    }

    /// Opens an if that is entered if the words up to `last` lie inside. No sum here can wrap.
    fn begin_guard(&mut self, address: Address, last: usize) -> Result<()> {
        let b = &mut self.builder;
        let size = match address.view.id {
            Some(_) => b.emit(Op::BufferSize, &[address.handle])?,
            None => b.u32(address.view.shared.1)?,
        };
        let reach = b.u32(address.offset + 4 * last as u32 + 3)?;
        let room =
            b.emit(Op::IMax(Unsigned), &[size, reach]).and_then(|size| b.isub(size, reach))?;
        let is_inside = b.ucmp(Comparison::Lt, address.start, room)?;
        b.begin_if(is_inside)
    }

    /// Accesses the words that `mask` has a bit for, and gives the results, which are 0 outside. A
    /// structure is inside or outside as a whole, but each word of a raw buffer is by itself.
    fn guarded(
        &mut self,
        address: Address,
        mask: u8,
        access: &mut dyn FnMut(&mut Self, usize) -> Result<Option<Value>>,
    ) -> Result<[Value; 4]> {
        let (first, zero) = (self.builder.next_variable(), self.builder.u32(0)?);
        for _ in 0..4 {
            self.builder.variable(Type::B32).and_then(|it| self.builder.write(it, zero))?;
        }
        let groups: &[u8] = if address.view.layout == Layout::Raw { &[1, 2, 4, 8] } else { &[0xf] };
        for group in groups.iter().map(|group| group & mask).filter(|&group| group != 0) {
            self.begin_guard(address, group.ilog2() as usize)?;
            for word in (0..4).filter(|word| group >> word & 1 != 0) {
                if let Some(result) = access(self, word)? {
                    self.builder.write(first.offset(word), result)?;
                }
            }
            self.builder.end()?;
        }
        let mut results = [zero; 4];
        for (word, result) in results.iter_mut().enumerate() {
            *result = self.builder.read(first.offset(word))?;
        }
        Ok(results)
    }

    fn fetch_word(&mut self, address: Address, word: usize) -> Result<Value> {
        let b = &mut self.builder;
        let mut lookup = Lookup::new(TextureOp::Fetch, BUFFER, [address.handle; 2]);
        let texel =
            b.with_integer(Op::IAdd, address.start, (address.offset_of(word) / 4).into())?;
        lookup.coordinates.extend([texel]);
        lookup.level = Some(b.u32(0)?);
        lookup.emit(b).and_then(|vector| self.extract(vector, 0, 1))
    }

    fn load(&mut self, instruction: &Instruction) -> Result<()> {
        let operands = instruction.all_operands()?;
        let [destination, sources @ .., memory] = operands.as_slice() else {
            return Err(wrong_count());
        };
        let address = self.address_from(memory, sources)?;
        if memory.file == File::Resource {
            return self.write_each(instruction, destination, |this, at| {
                this.fetch_word(address, memory.channel(at))
            });
        }
        let mask = destination.written().fold(0, |mask, at| mask | 1 << memory.channel(at));
        let words = self.guarded(address, mask, &mut |this, word| {
            let load = Op::Load { offset: address.offset_of(word), cache: address.view.cache() };
            this.emit(load, &[address.handle, address.start]).map(Some)
        })?;
        self.write_each(instruction, destination, |_, at| Ok(words[memory.channel(at)]))
    }

    fn store(&mut self, instruction: &Instruction) -> Result<()> {
        let operands = instruction.all_operands()?;
        let [memory, sources @ .., data] = operands.as_slice() else { return Err(wrong_count()) };
        require(
            memory.file != File::Resource,
            malformed!("this kind of register cannot be written"),
        )?;
        let address = self.address_from(memory, sources)?;
        let words = self
            .results(instruction, memory, &mut |this, channel| this.read(data, channel, Float))?;
        self.guarded(address, memory.mask, &mut |this, word| {
            let store = Op::Store { offset: address.offset_of(word), cache: address.view.cache() };
            let value = words[word].ok_or_else(wrong_count)?;
            this.emit(store, &[address.handle, address.start, value]).map(|_| None)
        })
        .map(drop)
    }

    fn update(&mut self, instruction: &Instruction, op: AtomicOp, returns: bool) -> Result<()> {
        let operands = instruction.all_operands()?;
        let parts = operands.split_at_checked(returns.into());
        let Some((destination, [memory, position, sources @ ..])) = parts else {
            return Err(wrong_count());
        };
        require(sources.len() == 1 + usize::from(op == AtomicOp::CompareExchange), wrong_count())?;
        // The comparand comes first.
        let data = sources.iter().rev().map(|source| self.read(source, 0, Integer));
        let data: heapless::Vec<Value, 2> = data.collect::<Result<_>>()?;
        let file = if memory.file == File::Shared { File::Shared } else { File::Uav };
        let old = match self.bound.view(memory, file)?.layout {
            Layout::Typed(_) => self.access_image(ImageOp::Atomic(op), memory, position, &data)?,
            layout => {
                let parts =
                    self.read_vector(position, 1 + usize::from(layout != Layout::Raw), Integer)?;
                let address = self.address(memory, &parts)?;
                let args: heapless::Vec<Value, 4> =
                    [address.handle, address.start].into_iter().chain(data).collect();
                let atomic = Op::Atomic { offset: address.offset_of(0), op };
                self.guarded(address, 1, &mut |this, _| this.emit(atomic, &args).map(Some))?[0]
            }
        };
        destination.iter().try_for_each(|destination| self.write_all(instruction, destination, old))
    }

    /// Counting up gives the old value, and counting down the new.
    fn count(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, buffer] = instruction.operands()?;
        let (handle, is_down) = (self.counter(&buffer)?, instruction.opcode == Opcode::Consume);
        let b = &mut self.builder;
        let (start, step) = (b.u32(0)?, b.u32(if is_down { u32::MAX } else { 1 })?);
        let old = b.emit(Op::Atomic { offset: 0, op: AtomicOp::Add }, &[handle, start, step])?;
        let result = if is_down { b.iadd(old, step)? } else { old };
        self.write_all(instruction, &destination, result)
    }
}
