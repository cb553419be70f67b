//! The public view of an instruction of either family.

pub mod nvidia;
pub mod terascale;

use core::fmt::{self, Write};
use core::ops::Deref;

pub use super::terms::{AccessKind, Control, Memory, Register, Space, Unit};
use super::{nvidia as nvidia_code, terascale as terascale_code, whole_words};
use crate::chip::Target;
use crate::error::{Error, Result};

/// Decodes raw machine code, in the order of its listing.
///
/// On NVIDIA chips that is the order of addresses, without the control words. On TeraScale each
/// control-flow instruction is followed by its clause, and literals belong to their instructions.
/// A word that cannot be decoded is an [`Instruction`] too, which is not
/// [valid](Instruction::is_valid) and ends its clause.
///
/// # Errors
/// If the code ends inside a word.
pub fn instructions(
    code: &[u8],
    target: Target,
) -> Result<impl Iterator<Item = Instruction> + '_, Error> {
    whole_words(code, target)?;
    let amd = terascale_code::Code::new(code, target);
    let slots = amd.is_none().then(|| nvidia_code::Code::new(code, target.isa).slots());
    let slots = slots.into_iter().flatten().map(move |slot| nvidia::View::of(target.isa, slot));
    Ok(slots.chain(amd.into_iter().flat_map(terascale::instructions)))
}

/// One decoded instruction. It prints as in a listing, without its address and NVIDIA's control code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Instruction(Family);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Nvidia(nvidia::View),
    Terascale(terascale::View),
}

/// Evaluates the same expression for either family's view.
macro_rules! either {
    ($instruction:expr, $view:ident => $value:expr) => {
        match &$instruction.0 {
            Family::Nvidia($view) => $value,
            Family::Terascale($view) => $value,
        }
    };
}

impl Instruction {
    /// Its offset in the code, in bytes. TeraScale's listings count units of 8 bytes instead.
    pub fn address(&self) -> u32 {
        either!(self, view => view.address())
    }

    /// Its length in bytes, without any control word or literal.
    pub fn size(&self) -> u32 {
        either!(self, view => view.size())
    }

    /// Whether the word could be decoded. If not, it prints as `.word`, and has no effects.
    pub fn is_valid(&self) -> bool {
        self.unit().is_some()
    }

    /// The operation's name with no modifier, such as `FFMA`, `LDG`, `MOV32I` or `MULADD_IEEE`.
    pub fn mnemonic(&self) -> Mnemonic {
        let mut start = heapless::String::<MNEMONIC_BYTES>::new();
        // Only the start of the text matters, so running out of room is no error.
        let _ = write!(start, "{self}");
        let is_prefix = |word: &str| word.starts_with('@') || word.ends_with(':');
        let word = start.split(' ').find(|word| !is_prefix(word)).unwrap_or_default();
        let name = word.split(['.', '*', '/']).next().filter(|name| !name.is_empty());
        Mnemonic(name.unwrap_or(word).try_into().unwrap_or_default())
    }

    /// What runs it, if it is valid.
    pub fn unit(&self) -> Option<Unit> {
        either!(self, view => view.unit())
    }

    /// The registers that it reads, each once, starting with any predicate that guards it.
    pub fn reads(&self) -> impl Iterator<Item = Register> + use<> {
        Registers::listed_by(|registers| either!(self, view => view.reads(registers)))
    }

    /// The registers that it writes, each once. Those of TeraScale's `CALL_FS` are not known.
    pub fn writes(&self) -> impl Iterator<Item = Register> + use<> {
        Registers::listed_by(|registers| either!(self, view => view.writes(registers)))
    }

    /// Its access to memory, a texture or attributes. A constant operand does not count as one.
    pub fn memory(&self) -> Option<Memory> {
        either!(self, view => view.memory())
    }

    /// Its control bits.
    pub fn control(&self) -> Control {
        either!(self, view => view.control())
    }

    /// The literals of a TeraScale ALU instruction's group, which its text calls `L.x` to `L.w`.
    pub fn literals(&self) -> &[u32] {
        match &self.0 {
            Family::Nvidia(_) => &[],
            Family::Terascale(view) => view.literals(),
        }
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        either!(self, view => view.fmt(f))
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}: {self}", self.address())
    }
}

const MNEMONIC_BYTES: usize = 40;

/// The name of an operation. It dereferences to `str`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mnemonic(heapless::String<MNEMONIC_BYTES>);

impl Deref for Mnemonic {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Mnemonic {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}

impl fmt::Display for Mnemonic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

/// The longest list is a TeraScale burst of 16 vectors, with an index vector and two index registers.
const MAX_REGISTERS: usize = 16 * 4 + 4 + 2;

/// A list with no register twice.
#[derive(Default)]
struct Registers(heapless::Vec<Register, MAX_REGISTERS>);

impl Registers {
    fn listed_by(
        fill: impl FnOnce(&mut Self),
    ) -> heapless::vec::IntoIter<Register, MAX_REGISTERS, usize> {
        let mut registers = Self::default();
        fill(&mut registers);
        registers.0.into_iter()
    }

    fn add(&mut self, registers: impl IntoIterator<Item = Register>) {
        for register in registers {
            if !self.0.contains(&register) {
                let pushed = self.0.push(register);
                debug_assert!(pushed.is_ok());
            }
        }
    }
}
