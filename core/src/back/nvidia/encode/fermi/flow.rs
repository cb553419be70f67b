//! Branches and the reconvergence stack.

use super::*;
#[cfg(feature = "all-instructions")]
use crate::error::unencodable;
use Class::Flow;

/// The operations that have no guard field.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn unguarded(w: &mut Word) -> bool {
    match w.op() {
        Op::Cal { no_increment } => {
            relative(w, 0x50);
            fields! { w: 16 => !no_increment }
        }
        #[cfg(feature = "all-instructions")]
        Op::Jcal { no_increment } => {
            absolute(w, 0x10);
            fields! { w: 16 => !no_increment }
        }
        #[cfg(feature = "all-instructions")]
        Op::Pret { no_increment } => {
            relative(w, 0x78);
            fields! { w: 16 => !no_increment }
        }
        Op::Ssy => relative(w, 0x60),
        Op::Pbk => relative(w, 0x68),
        Op::Pcnt => relative(w, 0x70),
        #[cfg(feature = "all-instructions")]
        Op::Sam => opcode(w, Flow, 0xc0),
        #[cfg(feature = "all-instructions")]
        Op::Ram => opcode(w, Flow, 0xc8),
        #[cfg(feature = "all-instructions")]
        Op::Bpt { mode, code } => {
            opcode(w, Flow, 0xd0);
            fields! { w: 14..=15 => breakpoint(mode), 26..=45 => Unsigned(code, WIDE_IMMEDIATE) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn guarded(w: &mut Word) -> bool {
    match w.op() {
        Op::Bra { condition, uniform, limit } => {
            relative(w, 0x40);
            fields! { w: 5..=9 => condition, 15 => uniform, 16 => limit }
        }
        #[cfg(feature = "all-instructions")]
        Op::Jmp { condition, uniform, limit } => {
            absolute(w, 0x00);
            fields! { w: 5..=9 => condition, 15 => uniform, 16 => limit }
        }
        Op::Brx { condition, limit } => {
            conditional(w, 0x48, condition);
            fields! { w: 16 => limit, 20..=25 => w.reg(A) }
            if !through_constant(w, B) {
                fields! { w: 26..=49 => Signed(w.imm(B) as i32, FAR_TARGET) }
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Jmx { condition, limit } => {
            conditional(w, 0x08, condition);
            fields! { w: 16 => limit, 20..=25 => w.reg(A) }
            if !through_constant(w, B) {
                fields! { w: 26..=57 => Unsigned(w.imm(B), FAR_TARGET) }
            }
        }
        Op::Exit(condition) => conditional(w, 0x80, condition),
        Op::Ret(condition) => conditional(w, 0x90, condition),
        Op::Kil(condition) => conditional(w, 0x98, condition),
        Op::Brk(condition) => conditional(w, 0xa8, condition),
        Op::Cont(condition) => conditional(w, 0xb0, condition),
        _ => return false,
    }
    true
}

fn relative(w: &mut Word, top: u8) {
    opcode(w, Flow, top);
    if !through_constant(w, A) {
        fields! { w: 26..=49 => Signed(w.distance(), FAR_TARGET) }
    }
}

#[cfg(feature = "all-instructions")]
fn absolute(w: &mut Word, top: u8) {
    opcode(w, Flow, top);
    if !through_constant(w, A) {
        fields! { w: 26..=57 => Unsigned(w.imm(A), FAR_TARGET) }
    }
}

/// Writes a target that is in a constant bank, and says whether it is.
fn through_constant(w: &mut Word, source: Source) -> bool {
    let is_constant = w.is_constant_target(source);
    if is_constant {
        let (bank, offset) = w.constant(source);
        let only_pushes = matches!(w.op(), Op::Ssy | Op::Pbk | Op::Pcnt);
        fields! { w: 14 => !only_pushes, 16 => only_pushes, 26..=41 => offset, 42..=46 => bank }
    }
    is_constant
}

fn conditional(w: &mut Word, top: u8, condition: Condition) {
    opcode(w, Flow, top);
    fields! { w: 5..=9 => condition }
}

#[cfg(feature = "all-instructions")]
pub fn breakpoint(mode: Breakpoint) -> Among<Breakpoint> {
    use Breakpoint::{Call, Drain, Pause, Trap};
    Among(mode, &[Drain, Call, Pause, Trap], unencodable!("this kind of breakpoint"))
}
