//! Fetch clauses, and the fetches that read buffers.

use super::super::effects::is_whole_quad;
use super::arithmetic::half_to_float;
use super::control::whole_quads;
use super::texture::{TextureState, texel_at};
use super::wave::{POISONED, Row};
use super::{Buffer, Contents, Lanes, POISON, Run, each, fault, out_of_range, unmodelled};
use crate::chip::terascale::{
    DataFormat, EndianSwap, Fetch, Format, MemoryRead, NumberFormat, ReadOp, Register, Select,
    VertexFetch, VertexOp,
};
use crate::reference::trace::Access;
use crate::reference::view::{Space, terascale as view};
use crate::reference::world::{Cause, Handle, TexelAccess, joined};

/// From Evergreen on, a fetch shader's resources are apart from any stage's, and start here.
pub const FETCH_RESOURCES: u32 = 992;

/// What lives only as long as a fetch clause.
pub struct FetchState {
    /// The instruction to run next.
    pub position: usize,
    lanes: Lanes,
    texture: TextureState,
}

impl FetchState {
    pub fn new(lanes: Lanes) -> Self {
        Self { position: 0, lanes, texture: TextureState::default() }
    }
}

impl Run<'_, '_> {
    pub(super) fn fetch(&mut self, fetch: &Fetch, state: &mut FetchState) -> Result<(), Cause> {
        let widens = is_whole_quad(fetch) && self.world.raster.is_some();
        let lanes = if widens { whole_quads(state.lanes) } else { state.lanes };
        if self.wave.journal.is_on {
            let instruction = view::of_fetch(self.machine.chip, self.wave.address, *fetch);
            self.wave.journal.begin(instruction, self.wave.stack.active, lanes);
        }
        match fetch {
            Fetch::Texture(fetch) => self.texture(fetch, lanes, &mut state.texture),
            Fetch::Vertex(fetch) => self.vertex_fetch(fetch, lanes),
            Fetch::Read(read) => self.memory_read(read, lanes),
            Fetch::Gds(access) => self.gds(access, lanes),
            Fetch::Factor(write) => self.write_factor(write, lanes),
        }
    }

    /// Writes each lane's four words to a register, through a swizzle.
    pub(super) fn deliver(
        &mut self,
        (register, skip): (Register, u8),
        swizzle: [Select; 4],
        lanes: Lanes,
        mut fetch: impl FnMut(&mut Self, usize) -> Result<[u32; 4], Cause>,
    ) -> Result<(), Cause> {
        let mut rows: [Row; 4] = [POISONED; 4];
        for lane in each(lanes) {
            let [x, y, z, w] = fetch(self, lane)?;
            let choices = [x, y, z, w, 0, 1f32.to_bits(), POISON];
            (0..4).for_each(|channel| rows[channel][lane] = choices[swizzle[channel] as usize]);
        }
        for channel in (0..4).filter(|&channel| swizzle[channel] != Select::Masked) {
            let row = self.plain_register(register, skip)? + channel;
            self.wave.write_row(row, &rows[channel], lanes);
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
        let has_own_resources =
            self.wave.after_fetch_shader.is_some() && self.machine.chip.is_evergreen_or_later();
        let slot = self.indexed(fetch.buffer, fetch.buffer_index)?
            + if has_own_resources { FETCH_RESOURCES } else { 0 };
        let handle = Handle { space: Space::Buffer, slot };
        // A slot may be empty, so long as no lane uses it.
        let contents = self.world.bindings.contents(handle);
        match fetch.op {
            VertexOp::Semantic => Err(fault("only a fetch shader has a semantic table")),
            VertexOp::GetBufferResinfo => {
                let size = match contents? {
                    Contents::Texels => self.world.bindings.form(handle)?.extent.size[0],
                    Contents::Buffer(buffer) => buffer.bytes as u32,
                    Contents::Returned(_) => return Err(fault("the resource is not a buffer")),
                };
                self.deliver(destination, swizzle, lanes, |_, _| Ok([size, POISON, POISON, POISON]))
            }
            VertexOp::Fetch => {
                let row = self.plain_register(fetch.source, 0)? + fetch.source_channel as usize;
                self.deliver(destination, swizzle, lanes, |run, lane| {
                    run.element(
                        fetch,
                        (handle, contents.clone()?),
                        lane,
                        run.wave.registers[row][lane],
                    )
                })?;
                // Mesa's fetch shaders count on the select 1 being an integer in an integer format.
                let is_integer =
                    !fetch.use_resource_format && fetch.format.number == NumberFormat::Integer;
                let ones = swizzle.map(|it| {
                    if is_integer && it == Select::One { Select::X } else { Select::Masked }
                });
                self.deliver(destination, ones, lanes, |_, _| Ok([1; 4]))
            }
        }
    }

    fn element(
        &mut self,
        fetch: &VertexFetch,
        (handle, contents): (Handle, Contents),
        lane: usize,
        index: u32,
    ) -> Result<[u32; 4], Cause> {
        let words = Format { data: DataFormat::Float32x4, ..Format::default() };
        let format = if fetch.use_resource_format { words } else { fetch.format };
        let bindings = &self.world.bindings;
        match contents {
            Contents::Texels if fetch.use_resource_format => {
                let texel = texel_at(bindings.form(handle)?.shape, [index, 0, 0, 0]);
                let mut words =
                    self.cached_texel(TexelAccess { handle, lane, texel, raw: false })?;
                // Before Evergreen no swizzle supplies the channels that the format lacks.
                let unswizzled =
                    bindings.stored(handle).filter(|_| !self.machine.chip.is_evergreen_or_later());
                words[unswizzled.map_or(4, |texture| texture.layout().widths.len())..].fill(POISON);
                Ok(words)
            }
            Contents::Texels => Err(fault("the resource is not a buffer")),
            Contents::Returned(rat) => {
                let old = self.wave.acknowledgements.returned(rat, index)?;
                let texel = old.texel.filter(|_| fetch.use_resource_format);
                texel.map_or_else(|| unpack(format, joined(old.stored).to_le_bytes()), Ok)
            }
            Contents::Buffer(buffer) => {
                let stride = if fetch.no_stride { 0 } else { buffer.stride };
                // LLVM's code adds an offset to an address just below 0, so the sum wraps.
                let element = u64::from(index) * u64::from(stride);
                let start = u32::try_from(element)
                    .map_or(element, |at| at.wrapping_add(fetch.offset.into()).into());
                let length = widths(format.data)?.iter().sum::<u32>() / 8;
                let at = Access::new(Space::Buffer, handle.slot, lane, start, length);
                unpack(format, self.buffer_bytes(buffer, at)?)
            }
        }
    }

    fn buffer_bytes(&mut self, buffer: Buffer, at: Access) -> Result<[u8; 16], Cause> {
        self.wave.journal.note_access(at);
        let (start, length) = (at.address, u64::from(at.bytes));
        if !start.is_multiple_of(length.min(4)) {
            return Err(fault(format_args!("the fetch at {start:#x} is not aligned")));
        }
        let inside = buffer.bytes.saturating_sub(start).min(length);
        if inside < length && !buffer.robust {
            return Err(out_of_range("the buffer", start));
        }
        let mut bytes = [0; 16];
        if inside != 0 {
            let at = Access { bytes: inside as u32, ..at };
            self.world.bindings.read(at, &mut bytes[..inside as usize])?;
        }
        if let Some(store) = buffer.store {
            let mut words = start / 4..(start + length).div_ceil(4);
            words.try_for_each(|word| self.wave.acknowledgements.check_read(store, word))?;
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
        Bits5_6_5 => &[5, 6, 5],
        Bits1_5_5_5 => &[5, 5, 5, 1],
        Bits5_5_5_1 => &[1, 5, 5, 5],
        Bits4x2 => &[4; 2],
        Bits4x4 => &[4; 4],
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
            // Mesa reads the integer strides of its patches so, and offers no such vertex format.
            (NumberFormat::Scaled, _) if width == 32 => bits,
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
