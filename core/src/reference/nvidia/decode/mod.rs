//! Instruction words to instructions.
//!
//! Each encoding is a table of forms: fixed bits, and a function that reads the named fields. The
//! tables follow what nvdisasm and envydis print, and share nothing with the encoders.

mod fermi;
mod fields;
mod gk110;
mod maxwell;
mod values;
mod vector;

use self::fields::Fields;
use crate::chip::Isa;
use crate::chip::nvidia::Instruction;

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

/// Whether a word that starts with these bits is one of Fermi's 32-bit forms.
pub fn is_short(isa: Isa, word: u64) -> bool {
    const SHORT: u64 = 1 << 3;
    isa == Isa::Sm20 && word & SHORT != 0
}

fn forms(isa: Isa, short: bool) -> &'static [Form] {
    match isa {
        Isa::Sm20 if short => fermi::SHORT_FORMS,
        Isa::Sm20 | Isa::Sm30 => fermi::FORMS,
        Isa::Sm35 => gk110::FORMS,
        _ if isa.is_maxwell() => maxwell::FORMS,
        _ => &[],
    }
}

/// Decodes the instruction word at a byte address. A word that is illegal on this chip, or that
/// means something which [`Instruction`] cannot hold, gives `None`.
pub fn decode(isa: Isa, word: u64, address: u32) -> Option<Decoded> {
    let short = is_short(isa, word);
    let form = forms(isa, short).iter().find(|form| word & form.mask == form.bits)?;
    let fields = Fields::new(isa, word, address, form);
    let instruction = Instruction { short, ..(form.read)(&fields)? };
    Some(Decoded { instruction, ignored: fields.unread() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chip::Target;

    #[test]
    fn no_two_forms_match_one_word() {
        for (target, short) in
            Target::ALL.iter().flat_map(|target| [(target, false), (target, true)])
        {
            let forms = forms(target.isa, short);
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
