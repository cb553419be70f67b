//! Branches and the reconvergence stack.

use super::*;
use Class::Wide;

/// The operations that have no guard field.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn unguarded(w: &mut Word) -> bool {
    let (top, no_increment) = match w.op() {
        Op::Cal { no_increment } => (0x130, no_increment),
        #[cfg(feature = "all-instructions")]
        Op::Jcal { no_increment } => (0x110, no_increment),
        #[cfg(feature = "all-instructions")]
        Op::Pret { no_increment } => (0x138, no_increment),
        Op::Ssy => (0x148, true),
        Op::Pbk => (0x150, true),
        Op::Pcnt => (0x158, true),
        #[cfg(feature = "all-instructions")]
        Op::Sam | Op::Ram | Op::Bpt { .. } => return untargeted(w),
        _ => return false,
    };
    target(w, top);
    fields! { w: 8 => !no_increment }
    true
}

#[cfg(feature = "all-instructions")]
fn untargeted(w: &mut Word) -> bool {
    match w.op() {
        Op::Sam => classed(w, Wide, 0x1b8),
        Op::Ram => classed(w, Wide, 0x1c0),
        Op::Bpt { mode, code } => {
            fields! { w: 8..=10 => mode, 23..=42 => Unsigned(code, WIDE_IMMEDIATE) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn guarded(w: &mut Word) -> bool {
    let (top, condition) = match w.op() {
        Op::Bra { condition, uniform, limit } => {
            return branch(w, 0x120, condition, uniform, limit);
        }
        #[cfg(feature = "all-instructions")]
        Op::Jmp { condition, uniform, limit } => {
            return branch(w, 0x108, condition, uniform, limit);
        }
        Op::Brx { condition, limit } => {
            fields! { w: 8 => limit, 10..=17 => w.reg(A) }
            if !through_constant(w, B) {
                fields! { w: 23..=46 => Signed(w.imm(B) as i32, FAR_TARGET) }
            }
            (0x128, condition)
        }
        #[cfg(feature = "all-instructions")]
        Op::Jmx { condition, limit } => {
            fields! { w: 8 => limit, 10..=17 => w.reg(A) }
            if !through_constant(w, B) {
                fields! { w: 23..=54 => Unsigned(w.imm(B), FAR_TARGET) }
            }
            (0x100, condition)
        }
        Op::Exit(condition) => (0x180, condition),
        Op::Ret(condition) => (0x190, condition),
        Op::Kil(condition) => (0x198, condition),
        Op::Brk(condition) => (0x1a0, condition),
        Op::Cont(condition) => (0x1a8, condition),
        _ => return false,
    };
    classed(w, Wide, top);
    fields! { w: 2..=6 => condition }
    true
}

fn branch(w: &mut Word, top: u16, condition: Condition, uniform: bool, limit: bool) -> bool {
    target(w, top);
    fields! { w: 2..=6 => condition, 8 => limit, 9 => uniform }
    true
}

fn target(w: &mut Word, top: u16) {
    classed(w, Wide, top);
    if through_constant(w, A) {
        return;
    }
    match w.op() {
        #[cfg(feature = "all-instructions")]
        Op::Jmp { .. } | Op::Jcal { .. } => {
            fields! { w: 23..=54 => Unsigned(w.imm(A), FAR_TARGET) }
        }
        _ => fields! { w: 23..=46 => Signed(w.distance(), FAR_TARGET) },
    }
}

/// Writes a target that is in a constant bank, and says whether it is.
fn through_constant(w: &mut Word, source: Source) -> bool {
    let is_constant = w.is_constant_target(source);
    if is_constant {
        let (bank, offset) = w.constant(source);
        fields! { w: 7 => true, 23..=38 => offset, 39..=43 => bank }
    }
    is_constant
}
