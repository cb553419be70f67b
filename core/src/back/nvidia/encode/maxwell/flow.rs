//! Branches, the reconvergence stack and barriers.

use super::*;

/// The operations that have no guard field.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn unguarded(w: &mut Word) -> bool {
    match w.op() {
        Op::Cal { no_increment } => {
            relative(w, 0xe260);
            fields! { w: 6 => !no_increment }
        }
        #[cfg(feature = "all-instructions")]
        Op::Jcal { no_increment } => {
            absolute(w, 0xe220);
            fields! { w: 6 => !no_increment }
        }
        #[cfg(feature = "all-instructions")]
        Op::Pret { no_increment } => {
            relative(w, 0xe270);
            fields! { w: 6 => !no_increment }
        }
        Op::Ssy => relative(w, 0xe290),
        Op::Pbk => relative(w, 0xe2a0),
        Op::Pcnt => relative(w, 0xe2b0),
        #[cfg(feature = "all-instructions")]
        Op::Sam => opcode(w, 0xe370),
        #[cfg(feature = "all-instructions")]
        Op::Ram => opcode(w, 0xe380),
        #[cfg(feature = "all-instructions")]
        Op::Bpt { mode, code } => {
            opcode(w, 0xe3a0);
            fields! { w: 6..=8 => mode, 20..=39 => Unsigned(code, WIDE_IMMEDIATE) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn guarded(w: &mut Word) -> bool {
    match w.op() {
        Op::Bra { condition, uniform, limit } => {
            relative(w, 0xe240);
            fields! { w: 0..=4 => condition, 6 => limit, 7 => uniform }
        }
        #[cfg(feature = "all-instructions")]
        Op::Jmp { condition, uniform, limit } => {
            absolute(w, 0xe210);
            fields! { w: 0..=4 => condition, 6 => limit, 7 => uniform }
        }
        Op::Brx { condition, limit } => {
            conditional(w, 0xe250, condition);
            fields! { w: 6 => limit, 8..=15 => w.reg(A) }
            if !through_constant(w, B) {
                fields! { w: 20..=43 => Signed(w.imm(B) as i32, FAR_TARGET) }
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Jmx { condition, limit } => {
            conditional(w, 0xe200, condition);
            fields! { w: 6 => limit, 8..=15 => w.reg(A) }
            if !through_constant(w, B) {
                fields! { w: 20..=51 => Unsigned(w.imm(B), FAR_TARGET) }
            }
        }
        Op::Sync(condition) => conditional(w, 0xf0f8, condition),
        Op::Brk(condition) => conditional(w, 0xe340, condition),
        Op::Cont(condition) => conditional(w, 0xe350, condition),
        Op::Ret(condition) => conditional(w, 0xe320, condition),
        Op::Exit(condition) => conditional(w, 0xe300, condition),
        Op::Kil(condition) => conditional(w, 0xe330, condition),
        Op::Bar(mode) => barrier(w, mode),
        #[cfg(feature = "all-instructions")]
        Op::B2r => {
            opcode(w, 0xf0b8);
            fields! { w: 0..=7 => w.dst(), 8..=15 => Reg::ZERO, 32 => true, 45..=47 => w.pred_out(Second) }
        }
        #[cfg(feature = "all-instructions")]
        Op::Depbar { mask, at_most } => {
            opcode(w, 0xf0f0);
            fields! { w: 0..=5 => Unsigned(mask, MASK) }
            if let Some((barrier, count)) = at_most {
                w.require(barrier < Control::BARRIERS, BARRIER);
                fields! { w:
                    20..=25 => Unsigned(count, WIDE_IMMEDIATE), 26..=28 => Unsigned(barrier, BARRIER),
                    29 => true,
                }
            }
        }
        Op::Nop => {
            opcode(w, 0x50b0);
            fields! { w: 8..=12 => Condition::True }
        }
        _ => return false,
    }
    true
}

fn relative(w: &mut Word, top: u16) {
    opcode(w, top);
    if !through_constant(w, A) {
        fields! { w: 20..=43 => Signed(w.distance(), FAR_TARGET) }
    }
}

#[cfg(feature = "all-instructions")]
fn absolute(w: &mut Word, top: u16) {
    opcode(w, top);
    if !through_constant(w, A) {
        fields! { w: 20..=51 => Unsigned(w.imm(A), FAR_TARGET) }
    }
}

/// Writes a target that is in a constant bank, and says whether it is.
fn through_constant(w: &mut Word, source: Source) -> bool {
    let is_constant = w.is_constant_target(source);
    if is_constant {
        let (bank, offset) = w.constant(source);
        fields! { w: 5 => true, 20..=35 => offset, 36..=40 => bank }
    }
    is_constant
}

fn conditional(w: &mut Word, top: u16, condition: Condition) {
    opcode(w, top);
    fields! { w: 0..=4 => condition }
}

fn barrier(w: &mut Word, mode: BarrierMode) {
    opcode(w, 0xf0a8);
    fields! { w: 32..=36 => mode, 39..=42 => barrier_vote(w, mode) }
    match w.operand(A) {
        Operand::Imm(number) => fields! { w: 8..=15 => Unsigned(number, BARRIER), 44 => true },
        _ => fields! { w: 8..=15 => w.reg(A) },
    }
    match w.operand(B) {
        Operand::Imm(threads) => {
            fields! { w: 20..=31 => Unsigned(threads, WIDE_IMMEDIATE), 43 => true }
        }
        _ => fields! { w: 20..=27 => w.reg(B) },
    }
}
