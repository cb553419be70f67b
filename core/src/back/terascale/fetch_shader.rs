//! Fetch shaders: the subroutines that read vertex buffers into a vertex program's input registers.

use super::chip_of;
use super::encode::{encode_alu, encode_cf, encode_fetch};
use super::scratch::buffer_clause;
use crate::chip::Abi;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{
    Alu, AluClause, AluOp, Cf, CfFlags, Channel, DataFormat, EndianSwap, Fetch, FetchClause,
    FetchClauseOp, FetchType, Flow, FlowOp, Format, Generation, NumberFormat, Operand, Register,
    Select, Source, VertexFetch,
};
use crate::error::{Error, ErrorKind, Result, limit, malformed, unsupported};
use crate::interface::{Attribute, Program, Stage};

/// From Evergreen on, fetch shaders have resources of their own.
const EARLY_FIRST_BUFFER: u8 = 160;
const BUFFERS: u32 = 16;
const MEGA_FETCH_BYTES: u8 = 32;

/// How the components of a vertex attribute become numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VertexNumber {
    /// Floats of 16 or 32 bits.
    Float,
    /// Unsigned integers that stand for 0 to 1.
    Unorm,
    /// Signed integers that stand for -1 to 1.
    Snorm,
    /// Unsigned integers that stay integers.
    Uint,
    /// Signed integers that stay integers.
    Sint,
    /// Unsigned integers that become floats of the same value.
    Uscaled,
    /// Signed integers that do.
    Sscaled,
}

/// Components of unequal widths in one word, which are named from its lowest bits up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VertexPacking {
    /// As in Vulkan's `A2B10G10R10`.
    Bits10_10_10_2,
    /// Floats with no sign, as in `B10G11R11`.
    Bits11_11_10,
    /// As in `B5G6R5`.
    Bits5_6_5,
    /// As in `A1R5G5B5`.
    Bits5_5_5_1,
    /// As in `R5G5B5A1`.
    Bits1_5_5_5,
    /// As in `R4G4B4A4`.
    Bits4_4_4_4,
    /// As in `R4G4`.
    Bits4_4,
}

impl VertexPacking {
    /// The chip names its formats from the highest bits down.
    fn format(self) -> DataFormat {
        match self {
            Self::Bits10_10_10_2 => DataFormat::Bits2_10_10_10,
            Self::Bits11_11_10 => DataFormat::Float10_11_11,
            Self::Bits5_6_5 => DataFormat::Bits5_6_5,
            Self::Bits5_5_5_1 => DataFormat::Bits1_5_5_5,
            Self::Bits1_5_5_5 => DataFormat::Bits5_5_5_1,
            Self::Bits4_4_4_4 => DataFormat::Bits4x4,
            Self::Bits4_4 => DataFormat::Bits4x2,
        }
    }

    fn bits(self) -> u8 {
        match self {
            Self::Bits10_10_10_2 | Self::Bits11_11_10 => 32,
            Self::Bits4_4 => 8,
            _ => 16,
        }
    }
}

/// Where one input of a vertex shader lies in vertex data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// The input's location.
    pub location: u32,
    /// The vertex buffer, from 0 to 15.
    pub buffer: u32,
    /// Bytes into an element of that buffer.
    pub offset: u16,
    /// Whether the buffer has an element for each instance, and not for each vertex.
    pub per_instance: bool,
    /// From 1 to 4. The rest are 0, and the last 1.
    pub components: u8,
    /// The width of each: 8, 16 or 32.
    pub bits: u8,
    /// What they hold.
    pub number: VertexNumber,
    /// Takes the place of `bits`.
    pub packing: Option<VertexPacking>,
    /// The stored component that the input's x, y, z and w each get. BGRA data needs `[2, 1, 0, 3]`.
    pub order: [u8; 4],
    /// With `per_instance`, how many instances share an element. 0 is the same as 1. The element is exact
    /// while the instance's number times this is below 2³².
    pub divisor: u32,
    /// Whether each component, or the packed word, is stored with its highest byte first.
    pub big_endian: bool,
}

impl VertexAttribute {
    /// Three narrow components have no format that all chips fetch, so a fourth is read and dropped.
    fn format(&self) -> Option<Format> {
        use DataFormat::*;
        use VertexNumber::{Float, Sint, Snorm, Sscaled, Uint, Unorm, Uscaled};
        let formats = match (self.bits, self.number) {
            _ if let Some(packing) = self.packing => {
                let is_suited = (packing == VertexPacking::Bits11_11_10) == (self.number == Float);
                [is_suited.then(|| packing.format())?; 4]
            }
            (32, Float) => [Float32, Float32x2, Float32x3, Float32x4],
            (32, Uint | Sint) => [Bits32, Bits32x2, Bits32x3, Bits32x4],
            (16, Float) => [Float16, Float16x2, Float16x4, Float16x4],
            (16, _) => [Bits16, Bits16x2, Bits16x4, Bits16x4],
            (8, number) if number != Float => [Bits8, Bits8x2, Bits8x4, Bits8x4],
            _ => return None,
        };
        let number = match self.number {
            Float | Uscaled | Sscaled => NumberFormat::Scaled,
            Unorm | Snorm => NumberFormat::Normalized,
            Uint | Sint => NumberFormat::Integer,
        };
        let data = *formats.get(usize::from(self.components).checked_sub(1)?)?;
        let swap = match self.packing.map_or(self.bits, VertexPacking::bits) {
            16 if self.big_endian => EndianSwap::In16,
            32 if self.big_endian => EndianSwap::In32,
            _ => EndianSwap::None,
        };
        Some(Format {
            swap,
            data,
            number,
            signed: matches!(self.number, Snorm | Sint | Sscaled),
            no_zero: false,
        })
    }

    fn is_divided(&self) -> bool {
        self.per_instance && self.divisor > 1
    }

    /// The group that leaves the element's number in w of the attribute's own register, as the high word of
    /// a product with the divisor's reciprocal (Mesa's `r600_shader.c`).
    fn division(&self, register: u8, chip: &Chip, units: &mut [[u8; 8]]) -> Result<()> {
        let source = |operand, channel| Source { operand, channel, ..Source::default() };
        let instance = source(Operand::Gpr(0), Channel::W);
        let slots = &Channel::ALL[Channel::ALL.len() + 1 - division_units(chip)..];
        for (unit, &channel) in units.iter_mut().zip(slots) {
            let alu = Alu {
                op: AluOp::MulhiUint.into(),
                destination: Register::new(register),
                channel,
                write: channel == Channel::W,
                sources: [instance, source(Operand::Literal, Channel::X), Source::default()],
                last: channel == Channel::W,
                ..Alu::default()
            };
            *unit = encode_alu(&alu, chip.generation())?.to_le_bytes();
        }
        units[slots.len()] = u64::from(u32::MAX / self.divisor + 1).to_le_bytes();
        Ok(())
    }

    fn fetch(&self, register: u8, chip: &Chip) -> Result<Fetch> {
        let format = self.format().ok_or(unsupported!("this format of a vertex attribute"))?;
        if self.buffer >= BUFFERS {
            return Err(limit!("vertex buffers", BUFFERS));
        }
        let mut destination_swizzle = [Select::Zero, Select::Zero, Select::Zero, Select::One];
        for (select, &stored) in
            destination_swizzle.iter_mut().zip(&self.order).take(self.components.into())
        {
            let channel =
                Select::XYZW.get(usize::from(stored)).filter(|_| stored < self.components);
            *select = *channel
                .ok_or(malformed!("a vertex attribute's order names a component that it lacks"))?;
        }
        let has_mega_fetch = chip.generation() < Generation::Cayman;
        Ok(Fetch::Vertex(VertexFetch {
            fetch_type: if self.per_instance { FetchType::Instance } else { FetchType::Vertex },
            destination: Register::new(register),
            destination_swizzle,
            source: Register::new(if self.is_divided() { register } else { 0 }),
            source_channel: if self.per_instance { Channel::W } else { Channel::X },
            buffer: self.buffer as u8 + if chip.is_late() { 0 } else { EARLY_FIRST_BUFFER },
            offset: self.offset,
            format,
            mega_fetch_count: if has_mega_fetch { MEGA_FETCH_BYTES - 1 } else { 0 },
            mega_fetch: has_mega_fetch,
            ..VertexFetch::default()
        }))
    }

    /// Four 32-bit floats at the start of each vertex's element of buffer 0.
    pub const fn new(location: u32) -> Self {
        let number = VertexNumber::Float;
        Self {
            location,
            buffer: 0,
            offset: 0,
            per_instance: false,
            components: 4,
            bits: 32,
            number,
            packing: None,
            order: [0, 1, 2, 3],
            divisor: 1,
            big_endian: false,
        }
    }
}

/// A multiplication and its literal. Cayman repeats the instruction in four slots.
fn division_units(chip: &Chip) -> usize {
    if chip.has_t_slot() { 2 } else { 5 }
}

/// Writes the fetch shader that a TeraScale vertex program calls, and gives its size.
///
/// Attributes that the program does not read are left out. On the Wii U, GX2 builds this itself.
///
/// # Errors
/// If `out` is too small, [`ErrorKind::OutputTooSmall`] has the size that is needed.
pub fn write_fetch_shader(
    program: &Program,
    attributes: &[VertexAttribute],
    out: &mut [u8],
) -> Result<usize, Error> {
    let chip = &chip_of(program.target, &Abi::GENERIC)?;
    if program.stage != Stage::Vertex {
        return Err(ErrorKind::WrongStage { requested: Stage::Vertex, found: program.stage }.into());
    }
    // The attribute of each input register, from `R1` on.
    let mut read = heapless::Vec::<_, { Attribute::LOCATIONS as usize }>::new();
    for at in 0..Attribute::LOCATIONS {
        if Attribute::generic(at, 0).is_some_and(|it| program.usage.inputs.mask(it, 4) != 0) {
            let attribute = attributes.iter().find(|attribute| attribute.location == at);
            read.extend([
                attribute.ok_or(malformed!("the shader reads a location that no attribute has"))?
            ]);
        }
    }
    let clauses = || read.chunks(chip.fetches_in_a_clause());
    let alu_units = |part: &[&VertexAttribute]| {
        part.iter().filter(|attribute| attribute.is_divided()).count() * division_units(chip)
    };
    let controls: usize = clauses().map(|part| 1 + usize::from(alu_units(part) > 0)).sum();
    let mut next_fetch = (controls + 1).next_multiple_of(2);
    let mut next_alu = next_fetch + 2 * read.len();
    let needed = 8 * (next_alu + alu_units(&read));
    let (units, _) =
        out.get_mut(..needed).ok_or(ErrorKind::OutputTooSmall { needed })?.as_chunks_mut::<8>();
    units.fill([0; 8]);

    let op = if chip.is_latte() { FetchClauseOp::VtxTc } else { buffer_clause(chip, true) };
    let (flags, mut next_control, mut register) = (CfFlags::BARRIER, 0, 0);
    let mut control = |units: &mut [[u8; 8]], cf| -> Result<()> {
        units[next_control] = encode_cf(&cf, chip.generation())?.to_le_bytes();
        next_control += 1;
        Ok(())
    };
    for part in clauses() {
        let (address, count) = (next_alu as u32, alu_units(part) as u8);
        if count > 0 {
            control(
                units,
                Cf::Alu(AluClause { address, count, barrier: true, ..AluClause::default() }),
            )?;
        }
        let (address, count) = (next_fetch as u32, part.len() as u8);
        control(units, Cf::Fetch(FetchClause { op, address, count, flags }))?;
        for attribute in part {
            register += 1;
            if attribute.is_divided() {
                attribute.division(register, chip, &mut units[next_alu..])?;
                next_alu += division_units(chip);
            }
            let words = encode_fetch(&attribute.fetch(register, chip)?, chip.generation())?;
            units[next_fetch..][..2].copy_from_slice(&words.map(u64::to_le_bytes));
            next_fetch += 2;
        }
    }
    control(units, Cf::Flow(Flow { op: FlowOp::Return, flags, ..Flow::default() }))?;
    Ok(needed)
}
