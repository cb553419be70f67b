//! Listings in nvdisasm's spelling.

mod float;
mod mnemonic;
mod operands;

use core::fmt::{self, Display, Formatter, Write};

use super::code::{Code, Slot, WORD_BYTES};
use crate::chip::Isa;
use crate::chip::nvidia::{Control, Guard, Instruction};

/// An instruction's text, without the `;`. The control code adds the `.reuse` marks.
#[derive(Clone, Copy)]
pub struct Text {
    pub isa: Isa,
    pub instruction: Instruction,
    pub control: Control,
}

impl Text {
    #[cfg(feature = "internals")]
    pub fn new(isa: Isa, instruction: Instruction) -> Self {
        Self { isa, instruction, control: Control::default() }
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.instruction.guard != Guard::ALWAYS {
            write!(f, "@{} ", operands::Plain(self.instruction.guard.into()))?;
        }
        mnemonic::write(f, self)?;
        operands::write(f, self)
    }
}

/// The text of an instruction, or of a word that is none.
pub struct SlotText<'a>(pub Isa, pub &'a Slot);

impl Display for SlotText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let &Self(isa, slot) = self;
        match slot.instruction {
            Some(instruction) => Text { isa, instruction, control: slot.control }.fmt(f),
            None => write!(f, ".word {:#01$x}", slot.word, 2 + 2 * slot.bytes() as usize),
        }
    }
}

/// Writes a line for each instruction.
pub fn write_listing(code: Code, out: &mut dyn Write) -> fmt::Result {
    code.slots().try_for_each(|slot| write_line(code.isa, &slot, out))
}

fn write_line(isa: Isa, slot: &Slot, out: &mut dyn Write) -> fmt::Result {
    write!(out, "/*{:04x}*/ {};", slot.address, SlotText(isa, slot))?;
    if isa.is_maxwell() {
        write_control(slot.control, out)?;
    } else if isa.is_kepler() {
        write!(out, " sched={:#04x}", slot.control.sched)?;
    } else if slot.bytes() < WORD_BYTES {
        out.write_str(" short")?;
    }
    if let Some(bits) = slot.instruction.as_ref().and_then(operands::unusual_nan) {
        write!(out, " nan={bits:#x}")?;
    }
    if slot.instruction.as_ref().is_some_and(operands::has_negated_zero) {
        out.write_str(" negated")?;
    }
    if slot.ignored != 0 {
        write!(out, " ignored={:#x}", slot.ignored)?;
    }
    writeln!(out)
}

fn write_control(control: Control, out: &mut dyn Write) -> fmt::Result {
    write!(out, " stall={}", control.stall)?;
    if control.yields {
        out.write_str(" yield")?;
    }
    for (name, barrier) in [("wr", control.write_barrier), ("rd", control.read_barrier)] {
        if let Some(barrier) = barrier {
            write!(out, " {name}={barrier}")?;
        }
    }
    for (name, mask) in [("wait", control.wait), ("reuse", control.reuse)] {
        if mask != 0 {
            write!(out, " {name}={}", Numbers(set_bits(mask)))?;
        }
    }
    Ok(())
}

fn set_bits(mask: u8) -> impl DoubleEndedIterator<Item = u8> + Clone {
    (0..8).filter(move |bit| mask >> bit & 1 != 0)
}

/// Numbers with commas between them.
struct Numbers<I>(I);

impl<I: Iterator<Item = u8> + Clone> Display for Numbers<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { "," };
        self.0.clone().enumerate().try_for_each(|(index, n)| write!(f, "{}{n}", separator(index)))
    }
}

const COMPONENTS: &str = "RGBA";

/// The letters that a mask's bits stand for, such as `RGA`.
struct Letters(&'static str, u8);

impl Display for Letters {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let letters = self.0.chars().enumerate();
        letters.filter(|(bit, _)| self.1 >> bit & 1 != 0).try_for_each(|(_, c)| f.write_char(c))
    }
}
