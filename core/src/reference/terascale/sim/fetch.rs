//! Fetch clauses, and the fetches that read buffers.

use super::arithmetic::half_to_float;
use super::control::whole_quads;
use super::resources::bound;
use super::texture::{TextureState, texel_at};
use super::wave::{POISONED, Row, merge};
use super::{Lanes, POISON, Run, Store, View, each, fault, out_of_range, unmodelled};
use crate::device::Cause;
use crate::isa::terascale::{
    DataFormat, EndianSwap, Fetch, FetchClause, Format, MemoryRead, NumberFormat, ReadOp, Register,
    Select, VertexFetch, VertexOp,
};

impl Run<'_, '_> {
    pub(super) fn fetch_clause(
        &mut self,
        clause: &FetchClause,
        fetches: &[(u32, Fetch)],
    ) -> Result<(), Cause> {
        let lanes = self.lanes(clause.flags);
        let has_quads = self.world.raster.is_some();
        let widened = |whole_quad| if whole_quad && has_quads { whole_quads(lanes) } else { lanes };
        let mut state = TextureState::default();
        for (address, fetch) in fetches {
            self.wave.address = *address;
            match fetch {
                Fetch::Texture(fetch) => self.texture(fetch, widened(fetch.whole_quad), &mut state),
                Fetch::Vertex(fetch) => self.vertex_fetch(fetch, widened(fetch.whole_quad)),
                Fetch::Read(read) => self.memory_read(read, widened(read.whole_quad)),
                Fetch::Gds(_) => Err(unmodelled("the global data share")),
            }?;
        }
        Ok(())
    }

    /// Writes each lane's four words to a register, through a swizzle.
    pub(super) fn deliver(
        &mut self,
        (register, skip): (Register, u8),
        swizzle: [Select; 4],
        lanes: Lanes,
        mut fetch: impl FnMut(&Self, usize) -> Result<[u32; 4], Cause>,
    ) -> Result<(), Cause> {
        let mut rows: [Row; 4] = [POISONED; 4];
        for lane in each(lanes) {
            let [x, y, z, w] = fetch(self, lane)?;
            let choices = [x, y, z, w, 0, 1f32.to_bits(), POISON];
            (0..4).for_each(|channel| rows[channel][lane] = choices[swizzle[channel] as usize]);
        }
        for channel in (0..4).filter(|&channel| swizzle[channel] != Select::Masked) {
            let row = self.plain_register(register, skip)? + channel;
            merge(&mut self.wave.registers[row], &rows[channel], lanes);
        }
        Ok(())
    }

    fn memory_read(&mut self, read: &MemoryRead, lanes: Lanes) -> Result<(), Cause> {
        if read.op != ReadOp::Scratch {
            return Err(unmodelled(read.op));
        }
        let source = read.indexed.then(|| self.plain_register(read.source, 0)).transpose()?;
        let indices = source.map(|row| self.wave.registers[row + read.source_channel as usize]);
        for skip in 0..read.burst {
            let swizzle = read.destination_swizzle;
            self.deliver((read.destination, skip), swizzle, lanes, |run, lane| {
                let (array, index) =
                    ((read.base, read.array_size), indices.map_or(0, |row| row[lane]));
                let first = run.scratch_word(array, index, skip, read.element_words)?;
                let mut words = [POISON; 4];
                for channel in swizzle.iter().filter_map(|select| select.channel()) {
                    words[channel as usize] = run.read_scratch(lane, first + channel as u32)?;
                }
                Ok(words)
            })?;
        }
        Ok(())
    }

    fn vertex_fetch(&mut self, fetch: &VertexFetch, lanes: Lanes) -> Result<(), Cause> {
        let destination = (fetch.destination, 0);
        let swizzle = fetch.destination_swizzle;
        if swizzle.iter().all(|select| select.channel().is_none()) {
            return self.deliver(destination, swizzle, lanes, |_, _| Ok([POISON; 4]));
        }
        let number = self.indexed(fetch.buffer, fetch.buffer_index)?;
        let view = bound(&self.machine.resources.views, "resource", number)?;
        match fetch.op {
            VertexOp::Semantic => Err(fault("only a fetch shader has a semantic table")),
            VertexOp::GetBufferResinfo => {
                let size = match view.store {
                    Store::Texture(_) | Store::Image(_) => self.surface(view)?.extent().size[0],
                    store => self.world.bytes(store)?.len() as u32,
                };
                self.deliver(destination, swizzle, lanes, |_, _| Ok([size, POISON, POISON, POISON]))
            }
            VertexOp::Fetch => {
                let row = self.plain_register(fetch.source, 0)? + fetch.source_channel as usize;
                self.deliver(destination, swizzle, lanes, |run, lane| {
                    run.element(fetch, view, run.wave.registers[row][lane])
                })
            }
        }
    }

    fn element(&self, fetch: &VertexFetch, view: View, index: u32) -> Result<[u32; 4], Cause> {
        let words = Format { data: DataFormat::Float32x4, ..Format::default() };
        let format = if fetch.use_resource_format { words } else { fetch.format };
        match view.store {
            Store::Texture(_) | Store::Image(_) if fetch.use_resource_format => {
                let surface = self.surface(view)?;
                Ok(surface.load(texel_at(surface.shape(), [index, 0, 0, 0])))
            }
            Store::Returned(rat) => {
                let bytes = self.wave.acknowledgements.returned(rat, index)?;
                match bound(&self.machine.resources.rats, "RAT", rat)? {
                    store @ Store::Image(_) if fetch.use_resource_format => {
                        let layout = self.surface(View { store, stride: 0 })?.layout();
                        Ok(layout.unpack(&bytes[..layout.bytes()]))
                    }
                    _ => unpack(format, bytes),
                }
            }
            store => {
                let stride = if fetch.no_stride { 0 } else { view.stride };
                let start = u64::from(index) * u64::from(stride) + u64::from(fetch.offset);
                let length = widths(format.data)?.iter().sum::<u32>() / 8;
                unpack(format, self.buffer_bytes(store, start, length.into())?)
            }
        }
    }

    fn buffer_bytes(&self, store: Store, start: u64, length: u64) -> Result<[u8; 16], Cause> {
        if !start.is_multiple_of(length.min(4)) {
            return Err(fault(format_args!("the fetch at {start:#x} is not aligned")));
        }
        let buffer = self.world.bytes(store)?;
        if start + length > buffer.len() as u64 && !self.machine.resources.robust {
            return Err(out_of_range("the buffer", start));
        }
        let mut bytes = [0; 16];
        for (byte, at) in bytes.iter_mut().zip(start..(start + length).min(buffer.len() as u64)) {
            *byte = buffer[at as usize];
        }
        for word in start / 4..(start + length).div_ceil(4) {
            self.wave.acknowledgements.check_read(store, word)?;
        }
        Ok(bytes)
    }
}

/// The widths of the components, from the lowest bits up.
fn widths(format: DataFormat) -> Result<&'static [u32], Cause> {
    use DataFormat::*;
    Ok(match format {
        Bits8 => &[8],
        Bits8x2 => &[8; 2],
        Bits8x4 => &[8; 4],
        Bits16 | Float16 => &[16],
        Bits16x2 | Float16x2 => &[16; 2],
        Bits16x4 | Float16x4 => &[16; 4],
        Bits32 | Float32 => &[32],
        Bits32x2 | Float32x2 => &[32; 2],
        Bits32x3 | Float32x3 => &[32; 3],
        Bits32x4 | Float32x4 => &[32; 4],
        Bits2_10_10_10 => &[10, 10, 10, 2],
        Float10_11_11 => &[11, 11, 10],
        _ => return Err(unmodelled(format_args!("the fetch format {format}"))),
    })
}

/// Components that the format lacks read as (0, 0, 0, 1).
fn unpack(format: Format, mut bytes: [u8; 16]) -> Result<[u32; 4], Cause> {
    if format.swap != EndianSwap::None {
        bytes.chunks_mut(1 << format.swap as usize).for_each(<[u8]>::reverse);
    }
    let is_float = format.data.name().ends_with("FLOAT");
    let is_integer = !is_float && format.number == NumberFormat::Integer;
    let mut words = [0, 0, 0, if is_integer { 1 } else { 1f32.to_bits() }];
    let mut rest = u128::from_le_bytes(bytes);
    for (word, &width) in words.iter_mut().zip(widths(format.data)?) {
        let largest = u32::MAX >> (32 - width);
        let bits = rest as u32 & largest;
        rest >>= width;
        let signed = (bits << (32 - width)) as i32 >> (32 - width);
        *word = match (format.number, format.signed) {
            _ if is_float && width == 32 => bits,
            _ if is_float => half_to_float(bits << 15u32.saturating_sub(width)),
            (NumberFormat::Integer, true) => signed as u32,
            (NumberFormat::Integer, false) => bits,
            (NumberFormat::Scaled, true) => (signed as f32).to_bits(),
            (NumberFormat::Scaled, false) => (bits as f32).to_bits(),
            (NumberFormat::Normalized, true) => {
                (signed as f32 / (largest / 2) as f32).max(-1.0).to_bits()
            }
            (NumberFormat::Normalized, false) => (bits as f32 / largest as f32).to_bits(),
        };
    }
    Ok(words)
}
