//! Finds the instructions and their control codes in raw machine code.

use super::decode::{Decoded, decode, is_short};
use crate::chip::Isa;
use crate::chip::nvidia::{Control, Instruction};

pub const WORD_BYTES: u32 = 8;
const SHORT_BYTES: u32 = 4;

/// Raw code. Bytes after its last whole word are left out.
#[derive(Clone, Copy)]
pub struct Code<'c> {
    bytes: &'c [u8],
    pub isa: Isa,
}

/// One instruction's place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub address: u32,
    /// The address after this word, which may be a control word's.
    pub next: u32,
    pub word: u64,
    /// `None` if the word cannot be decoded.
    pub instruction: Option<Instruction>,
    /// The word's set bits that its form does not read.
    pub ignored: u64,
    pub control: Control,
}

impl Slot {
    fn new(
        address: u32,
        bytes: u32,
        word: u64,
        decoded: Option<Decoded>,
        control: Control,
    ) -> Option<Self> {
        let (instruction, ignored) = (
            decoded.map(|decoded| decoded.instruction),
            decoded.map_or(0, |decoded| decoded.ignored),
        );
        Some(Self {
            address,
            next: address.checked_add(bytes)?,
            word,
            instruction,
            ignored,
            control,
        })
    }

    pub fn bytes(&self) -> u32 {
        self.next - self.address
    }
}

impl<'c> Code<'c> {
    pub fn new(bytes: &'c [u8], isa: Isa) -> Self {
        Self { bytes, isa }
    }

    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    /// What every instruction's address is a multiple of.
    pub fn alignment(&self) -> u32 {
        if self.isa == Isa::Sm20 { SHORT_BYTES } else { WORD_BYTES }
    }

    /// The bytes that one control word covers, itself included.
    fn group_bytes(&self) -> Option<u32> {
        match self.isa {
            Isa::Sm20 => None,
            Isa::Sm30 | Isa::Sm35 => Some(8 * WORD_BYTES),
            _ => Some(4 * WORD_BYTES),
        }
    }

    fn word(&self, address: u32) -> Option<u64> {
        self.bytes.get(address as usize..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    /// The instruction that runs on a jump to `address`: the one there, or the one after a control
    /// word. There is none at an unaligned address or past the end.
    pub fn at(&self, address: u32) -> Option<Slot> {
        if !address.is_multiple_of(self.alignment()) {
            return None;
        }
        let Some(group_bytes) = self.group_bytes() else { return self.fermi_slot(address) };
        let group = address - address % group_bytes;
        let address = address.max(group + WORD_BYTES);
        let (word, position) = (self.word(group)?, (address - group) / WORD_BYTES - 1);
        let control = match kepler_format(self.isa) {
            Some(format) => Control {
                sched: (word >> format.low >> (position * u8::BITS)) as u8,
                ..Control::default()
            },
            None => maxwell_control(word, position),
        };
        let word = self.word(address)?;
        Slot::new(address, WORD_BYTES, word, decode(self.isa, word, address), control)
    }

    /// Half a long word, unaligned or at the end, is a short word that means nothing.
    fn fermi_slot(&self, address: u32) -> Option<Slot> {
        let low = u32::from_le_bytes(*self.bytes.get(address as usize..)?.first_chunk()?).into();
        let short = is_short(self.isa, low);
        match self.word(address).filter(|_| !short && address.is_multiple_of(WORD_BYTES)) {
            Some(word) => Slot::new(
                address,
                WORD_BYTES,
                word,
                decode(self.isa, word, address),
                Control::default(),
            ),
            None => Slot::new(
                address,
                SHORT_BYTES,
                low,
                decode(self.isa, low, address).filter(|_| short),
                Control::default(),
            ),
        }
    }

    /// The bits of a slot's control word that lie outside every code and are not as the chip has them.
    pub fn stray_control_bits(&self, slot: &Slot) -> u64 {
        const MAXWELL_CODES: u64 = u64::MAX >> 1;
        const KEPLER_CODES: u64 = u64::MAX >> 8;
        let word =
            self.group_bytes().and_then(|bytes| self.word(slot.address - slot.address % bytes));
        word.map_or(0, |word| match kepler_format(self.isa) {
            Some(format) => (word ^ format.marker) & !(KEPLER_CODES << format.low),
            None => word & !MAXWELL_CODES,
        })
    }

    /// Every instruction, in order.
    pub fn slots(self) -> impl Iterator<Item = Slot> + 'c {
        core::iter::successors(self.at(0), move |slot| self.at(slot.next))
    }
}

/// A Kepler control word has seven bytes from bit `low` up, and fixed bits around them.
struct KeplerFormat {
    low: u32,
    marker: u64,
}

fn kepler_format(isa: Isa) -> Option<KeplerFormat> {
    match isa {
        Isa::Sm30 => Some(KeplerFormat { low: 4, marker: 0x2000_0000_0000_0007 }),
        Isa::Sm35 => Some(KeplerFormat { low: 2, marker: 0x0800_0000_0000_0000 }),
        _ => None,
    }
}

bitfield::bitfield! {
    struct MaxwellCode(u32);
    u8;
    stall, _: 3, 0;
    stays, _: 4;
    write_barrier, _: 7, 5;
    read_barrier, _: 10, 8;
    wait, _: 16, 11;
    reuse, _: 20, 17;
}

fn maxwell_control(word: u64, position: u32) -> Control {
    const CODE_BITS: u32 = 21;
    const NO_BARRIER: u8 = 7;
    let code = MaxwellCode((word >> (position * CODE_BITS)) as u32);
    let barrier = |number| (number != NO_BARRIER).then_some(number);
    Control {
        yields: !code.stays(),
        write_barrier: barrier(code.write_barrier()),
        read_barrier: barrier(code.read_barrier()),
        wait: code.wait(),
        reuse: code.reuse(),
        ..Control::stall(code.stall())
    }
}
