//! Changes to a finished fragment shader that follow a driver's state.

use bitfield::{BitRange, BitRangeMut};

use super::encode::{encode_line, instruction_address};
use super::machine::{Line, Operand};
use crate::chip::Isa;
use crate::chip::nvidia::{Guard, Op, Pred, Reg};
use crate::error::{Error, ErrorKind, Result, unsupported};
use crate::interface::{Attribute, AttributeSet, Program, Stage, attribute_address};

/// Pipeline state that changes a fragment shader's code. See [`Program::with_fixups`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixups {
    /// A bit for each input location that is shaded flat, whatever the shader declares.
    pub flat_locations: u32,
    /// Runs the shader for each sample, interpolates its inputs there, and leaves only that sample in
    /// `gl_SampleMaskIn`.
    pub per_sample: bool,
}

/// Where a layout has the fields of an `IPA`, each as its highest and lowest bit.
struct Layout {
    mask: u64,
    opcode: u64,
    index: (usize, usize),
    multiplier: (usize, usize),
    offset: (usize, usize),
    at: (usize, usize),
    mode: (usize, usize),
}

const FERMI: Layout = Layout {
    mask: 0xf800_0000_0000_000f,
    opcode: 0xc000_0000_0000_0000,
    index: (25, 20),
    multiplier: (31, 26),
    offset: (41, 32),
    at: (9, 8),
    mode: (7, 6),
};
const GK110: Layout = Layout {
    mask: 0xff80_0000_0000_0003,
    opcode: 0x7480_0000_0000_0002,
    index: (17, 10),
    multiplier: (30, 23),
    offset: (40, 31),
    at: (52, 51),
    mode: (54, 53),
};
const MAXWELL: Layout = Layout {
    mask: 0xff00_0000_0000_0000,
    opcode: 0xe000_0000_0000_0000,
    index: (15, 8),
    multiplier: (27, 20),
    offset: (37, 28),
    at: (53, 52),
    mode: (55, 54),
};

const AT_CENTRE: u32 = 0;
/// With one sample to an invocation, the centroid is that sample.
const AT_CENTROID: u32 = 1;
const CONSTANT: u32 = 2;

impl Fixups {
    fn flattens(&self, input: Attribute) -> bool {
        input.location().is_some_and(|location| self.flat_locations >> location & 1 != 0)
    }

    fn patch(&self, layout: &Layout, mut word: u64) -> Result<u64> {
        let get = |(high, low)| -> u32 { word.bit_range(high, low) };
        let zero_register = (2 << (layout.index.0 - layout.index.1)) - 1;
        if self.flat_locations != 0 && get(layout.index) != zero_register {
            return Err(unsupported!("flat shading of inputs that the shader indexes"));
        }
        let first = attribute_address(Attribute::GENERIC).unwrap_or_default();
        let input =
            get(layout.offset).checked_sub(first).and_then(|at| Attribute::generic(at / 16, 0));
        let changes: &[_] = if input.is_some_and(|input| self.flattens(input)) {
            &[(layout.mode, CONSTANT), (layout.at, AT_CENTRE), (layout.multiplier, zero_register)]
        } else if self.per_sample && get(layout.at) == AT_CENTRE && get(layout.mode) != CONSTANT {
            &[(layout.at, AT_CENTROID)]
        } else {
            &[]
        };
        changes.iter().for_each(|&((high, low), value)| word.set_bit_range(high, low, value));
        Ok(word)
    }
}

/// `SEL d, bit, -1, !PT`, which stands for the shaded samples in code that runs for each pixel.
struct SampleChoice {
    word: u64,
    /// The bits of the registers, the guard and the join flag, which may hold anything.
    free: u64,
    negation: u64,
}

impl SampleChoice {
    fn on(isa: Isa) -> Result<Self> {
        let choice = |register: Reg, not| {
            let register = Operand::fixed(register);
            Line::new(
                Op::Sel,
                &[register],
                &[register, Operand::imm(u32::MAX), Operand::TRUE.inverted_if(not)],
            )
        };
        let guard = Guard { pred: Pred(0), not: true };
        let opposite = Line { guard, join: !isa.is_maxwell(), ..choice(Reg(0), true) };
        let word = encode_line(isa, &choice(Reg::ZERO, true), &[], 0)?;
        let free = word ^ encode_line(isa, &opposite, &[], 0)?;
        Ok(Self {
            word,
            free,
            negation: word ^ encode_line(isa, &choice(Reg::ZERO, false), &[], 0)?,
        })
    }
}

impl<'s> Program<'s> {
    /// An NVIDIA fragment shader, changed to suit some state without being compiled again. The new
    /// code is written to `code`, which must be as long as this program's.
    ///
    /// # Errors
    /// For another stage or vendor, or flat shading of a shader that indexes its inputs.
    pub fn with_fixups(&self, fixups: Fixups, code: &'s mut [u8]) -> Result<Self, Error> {
        let isa = self.target.isa;
        if self.stage != Stage::Fragment || !isa.is_nvidia() {
            return Err(unsupported!("fix-ups of anything but an NVIDIA fragment shader").into());
        }
        let layout = match isa {
            Isa::Sm20 | Isa::Sm30 => &FERMI,
            Isa::Sm35 => &GK110,
            _ => &MAXWELL,
        };
        let needed = self.code.len();
        let code = code.get_mut(..needed).ok_or(ErrorKind::OutputTooSmall { needed })?;
        code.copy_from_slice(self.code);
        let choice = SampleChoice::on(isa)?;
        for address in (0..).map(|index| instruction_address(isa, index) as usize) {
            let Some(bytes) = code.get_mut(address..).and_then(<[u8]>::first_chunk_mut) else {
                break;
            };
            let word = u64::from_le_bytes(*bytes);
            if word & layout.mask == layout.opcode {
                *bytes = fixups.patch(layout, word)?.to_le_bytes();
            } else if fixups.per_sample && (word ^ choice.word) & !choice.free == 0 {
                *bytes = (word ^ choice.negation).to_le_bytes();
            }
        }

        let mut program = Self {
            code,
            #[cfg(feature = "reference")]
            stored_header: None,
            ..*self
        };
        program.modes.per_sample |= fixups.per_sample;
        for smooth in [&mut program.usage.perspective_inputs, &mut program.usage.linear_inputs] {
            let mut kept = AttributeSet::default();
            smooth
                .iter()
                .filter(|&input| !fixups.flattens(input))
                .for_each(|input| kept.insert(input));
            *smooth = kept;
        }
        Ok(program)
    }
}
