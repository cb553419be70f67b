//! Instruction words to instructions.
//!
//! Each encoding is a table of forms: fixed bits, and a function that reads the named fields. The
//! tables follow what nvdisasm and envydis print, and share nothing with the encoders.

mod fields;
mod maxwell;
mod values;

use self::fields::Fields;
use crate::isa::nvidia::Instruction;
use crate::target::Isa;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub instruction: Instruction,
    /// The word's set bits that its form does not read.
    pub ignored: u64,
}

/// Where a form's second and third sources come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sources {
    /// Registers, or the form has no choice.
    Registers,
    ConstantB,
    ConstantC,
    ImmediateB,
    LongImmediateB,
}

/// The words that have `bits` under `mask`.
#[derive(Clone, Copy)]
pub struct Form {
    bits: u64,
    mask: u64,
    sources: Sources,
    read: fn(&Fields) -> Option<Instruction>,
}

fn forms(isa: Isa) -> &'static [Form] {
    if isa.is_maxwell() { maxwell::FORMS } else { &[] }
}

/// Decodes the instruction word at a byte address. A word that is illegal on this chip, or that
/// means something which [`Instruction`] cannot hold, gives `None`.
pub fn decode(isa: Isa, word: u64, address: u32) -> Option<Decoded> {
    let form = forms(isa).iter().find(|form| word & form.mask == form.bits)?;
    let fields = Fields::new(isa, word, address, form);
    let instruction = (form.read)(&fields)?;
    Some(Decoded { instruction, ignored: fields.unread() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Target;

    #[test]
    fn no_two_forms_match_one_word() {
        for target in Target::ALL {
            let forms = forms(target.isa);
            for (index, a) in forms.iter().enumerate() {
                assert_eq!(a.bits & !a.mask, 0, "{target}: {:#x} can never match", a.bits);
                for b in &forms[..index] {
                    let apart = (a.bits ^ b.bits) & a.mask & b.mask;
                    assert_ne!(apart, 0, "{target}: {:#x} overlaps {:#x}", a.bits, b.bits);
                }
            }
        }
    }
}
