//! Loads, stores and atomics on buffers, counters, shared memory and images.

use super::Translator;
use super::resources::COUNTER_BYTES;
use super::syntax::{File, Instruction, Operand, wrong_count};
use crate::error::{Result, malformed};
use crate::front::shared::operands::Kind::{Float, Integer};
use crate::ir::{AtomicOp, Cache, ImageOp, Op, Value};

/// TGSI does not say how much shared memory a shader has. This is what OpenGL promises it.
const SHARED_BYTES: u32 = 32 << 10;

fn atomic(opcode: &str) -> Option<AtomicOp> {
    Some(match opcode {
        "ATOMUADD" => AtomicOp::Add,
        "ATOMXCHG" => AtomicOp::Exchange,
        "ATOMCAS" => AtomicOp::CompareExchange,
        "ATOMAND" => AtomicOp::And,
        "ATOMOR" => AtomicOp::Or,
        "ATOMXOR" => AtomicOp::Xor,
        "ATOMUMIN" => AtomicOp::UMin,
        "ATOMUMAX" => AtomicOp::UMax,
        "ATOMIMIN" => AtomicOp::SMin,
        "ATOMIMAX" => AtomicOp::SMax,
        "ATOMINC_WRAP" => AtomicOp::Increment,
        "ATOMDEC_WRAP" => AtomicOp::Decrement,
        _ => return None,
    })
}

fn is_memory(resource: &Operand) -> bool {
    matches!(resource.file, File::Buffer | File::Memory | File::Counter)
}

impl Translator<'_, '_, '_> {
    pub fn memory(&mut self, instruction: &Instruction) -> Result<bool> {
        match (instruction.opcode, atomic(instruction.opcode)) {
            ("LOAD", _) => self.load(instruction),
            ("STORE", _) => self.store(instruction),
            ("RESQ", _) => self.query(instruction),
            ("ATOMFADD", _) => self.add_float(instruction),
            ("IMG2HND" | "SAMP2HND", _) => self.handle_bits(instruction),
            (_, Some(op)) => self.update(instruction, op),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    /// The handle and the byte offset of an access to at most four words.
    fn address(&mut self, resource: &Operand, offset: &Operand) -> Result<[Value; 2]> {
        let bytes = self.read(offset, 0, Integer)?;
        if resource.file == File::Counter {
            // The index already holds the offset, which Mesa's `nir_to_tgsi.c` repeats in bytes.
            let counter = self.index_from(resource.index, 0)?;
            let (handle, b) = (self.counter_buffer(resource)?, &mut self.builder);
            return Ok([handle, b.with_integer(Op::IMul, counter, COUNTER_BYTES.into())?]);
        }
        let known = self.builder.body().constant(bytes).map(|bytes| bytes as u32);
        if known.is_some_and(|bytes| !bytes.is_multiple_of(4)) {
            return Err(malformed!("the offset is not aligned").at(offset.place));
        }
        let handle = match resource.file {
            File::Buffer => self.storage_buffer(resource)?,
            File::Constant => self.constant_buffer(resource.dimension)?,
            File::ConstantBuffer => self.constant_buffer(Some(resource.index))?,
            _ => {
                let end = known.map_or(SHARED_BYTES, |bytes| bytes.saturating_add(16));
                self.shader.modes.shared_bytes = self.shader.modes.shared_bytes.max(end);
                self.emit(Op::Shared, &[])?
            }
        };
        Ok([handle, bytes])
    }

    fn access_image(
        &mut self,
        instruction: &Instruction,
        op: ImageOp,
        [image, position]: [&Operand; 2],
        data: &[Value],
    ) -> Result<Value> {
        let (handle, shape) = self.image(image, instruction.target)?;
        let axes = ImageOp::coordinates(shape) - usize::from(shape.multisampled);
        let sample = shape.multisampled.then(|| self.read(position, 3, Integer)).transpose()?;
        let mut args = heapless::Vec::<Value, 9>::from_array([handle]);
        args.extend(
            self.read_vector(position, axes, Integer)?
                .into_iter()
                .chain(sample)
                .chain(data.iter().copied()),
        );
        Ok(self.builder.emit(Op::Image { op, shape, cache: instruction.cache }, &args)?)
    }

    fn load(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, resource, position] = instruction.operands()?;
        // A bindless image's handle can be a constant too, but that has a target.
        let is_constant = matches!(resource.file, File::Constant | File::ConstantBuffer)
            && instruction.target.is_none();
        if !is_memory(resource) && !is_constant {
            let texel = self.access_image(instruction, ImageOp::Load, [resource, position], &[])?;
            return self.write_each(instruction, destination, |this, channel| {
                this.emit(Op::Extract(channel as u8), &[texel])
            });
        }
        let address = self.address(resource, position)?;
        if resource.file == File::Counter {
            let count = self.emit(Op::Load { offset: 0, cache: Cache::Volatile }, &address)?;
            return self.write_all(instruction, destination, count);
        }
        let cache = if is_constant { Cache::Constant } else { instruction.cache };
        self.write_each(instruction, destination, |this, channel| {
            this.emit(
                Op::Load { offset: 4 * u32::from(resource.swizzle[channel]), cache },
                &address,
            )
        })
    }

    fn store(&mut self, instruction: &Instruction) -> Result<()> {
        let [resource, position, data] = instruction.operands()?;
        let data = self.read_vector(data, 4, Float)?;
        if !is_memory(resource) {
            return self
                .access_image(instruction, ImageOp::Store, [resource, position], &data)
                .map(drop);
        }
        let [handle, bytes] = self.address(resource, position)?;
        for channel in resource.written() {
            let op = Op::Store { offset: 4 * channel as u32, cache: instruction.cache };
            self.builder.emit(op, &[handle, bytes, data[channel]])?;
        }
        Ok(())
    }

    fn update(&mut self, instruction: &Instruction, op: AtomicOp) -> Result<()> {
        let [destination, resource, position, sources @ ..] = instruction.all.as_slice() else {
            return Err(wrong_count());
        };
        if sources.len() != 1 + usize::from(op == AtomicOp::CompareExchange) {
            return Err(wrong_count());
        }
        // TGSI has the comparand first.
        let data = sources.iter().rev().map(|source| self.read(source, 0, Integer));
        let data = data.collect::<Result<heapless::Vec<Value, 2>>>()?;
        let old = self.atomic(instruction, op, [resource, position], &data)?;
        self.write_all(instruction, destination, old)
    }

    fn atomic(
        &mut self,
        instruction: &Instruction,
        op: AtomicOp,
        place @ [resource, position]: [&Operand; 2],
        data: &[Value],
    ) -> Result<Value> {
        if !is_memory(resource) {
            return self.access_image(instruction, ImageOp::Atomic(op), place, data);
        }
        let args: heapless::Vec<Value, 4> =
            self.address(resource, position)?.iter().chain(data).copied().collect();
        Ok(self.builder.emit(Op::Atomic { offset: 0, op }, &args)?)
    }

    fn add_float(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, resource, position, source] = instruction.operands()?;
        let term = self.read(source, 0, Float)?;
        let old = self.atomic(instruction, AtomicOp::FAdd, [resource, position], &[term])?;
        self.write_all(instruction, destination, old)
    }

    /// A bindless handle has 64 bits, of which the chips use the low half.
    fn handle_bits(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, unit] = instruction.operands()?;
        let handle = match (instruction.opcode, unit.file) {
            ("IMG2HND", File::Image) => self.image(unit, None)?.0,
            ("SAMP2HND", File::Sampler) => self.sampler(unit, self.units.view_shape(unit)?)?,
            _ => return Err(malformed!("this file has no handles").at(unit.place)),
        };
        let b = &mut self.builder;
        let (bits, zero) = (b.emit(Op::HandleBits, &[handle])?, b.u32(0)?);
        let wide = b.pack(bits, zero)?;
        self.write_all(instruction, destination, wide)
    }

    fn query(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, resource] = instruction.operands()?;
        if resource.file == File::Buffer {
            let handle = self.storage_buffer(resource)?;
            let bytes = self.builder.emit(Op::BufferSize, &[handle])?;
            return self.write_all(instruction, destination, bytes);
        }
        let (handle, shape) = self.image(resource, instruction.target)?;
        self.write_each(instruction, destination, |this, channel| {
            let mut ask =
                |op| this.builder.emit(Op::Image { op, shape, cache: Cache::Cached }, &[handle]);
            Ok(match channel {
                3 => ask(ImageOp::Samples),
                _ if channel < shape.sizes() => ask(ImageOp::Size)
                    .and_then(|size| this.builder.emit(Op::Extract(channel as u8), &[size])),
                _ => this.builder.u32(0),
            }?)
        })
    }
}
