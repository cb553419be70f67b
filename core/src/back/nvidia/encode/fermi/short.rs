//! Fermi's 32-bit forms, for the assembler. Each has few modifiers, so a pattern spells out the
//! rest. Opcodes are whole words.

use super::super::word::Pieces;
use super::*;
use crate::error::{Failure, unencodable};

/// Returns whether the operation, with its modifiers, has a short form.
#[inline]
pub fn encode(w: &mut Word) -> bool {
    let known = unguarded(w) || {
        fields! { w: 10..=13 => w.guard() }
        arithmetic(w) || predicates(w) || convert(w) || memory(w) || other(w)
    };
    w.require(known, unencodable!("an operation or a modifier that has no short form"));
    true
}

fn bank(bank: u8) -> Listed<u8> {
    Listed(
        bank,
        &[(0, 1), (1, 2), (16, 3)],
        unencodable!("a bank other than 0, 1 and 16 in a short form"),
    )
}

/// The code of a register's or a constant's bank, and its number or its offset.
fn register_or_constant(w: &mut Word, source: Source) -> (Pieces, Pieces) {
    match w.operand(source) {
        Operand::Const { bank: number, offset } => {
            (w.code(2, bank(number)), w.code(6, InWords(Unsigned(offset, FAR_OFFSET))))
        }
        _ => {
            let reg = w.reg(source);
            (Pieces::ZERO, w.code(6, reg))
        }
    }
}

fn unary(w: &mut Word, opcode: u64) {
    w.fixed(opcode);
    fields! { w: 14..=19 => w.dst(), 20..=25 => w.reg(A) }
}

fn second_source(w: &mut Word) {
    let (bank, number) = register_or_constant(w, B);
    fields! { w: 8..=9 => bank, 26..=31 => number }
}

fn second_source_or_immediate(w: &mut Word) {
    let Operand::Imm(bits) = w.operand(B) else { return second_source(w) };
    let value = w.code(8, Signed(bits as i32, WIDE_IMMEDIATE));
    fields! { w: 7 => true, 8..=9 => value.above(6), 26..=31 => value }
}

/// The three-source forms and the stack operations use the guard's bits for an operand.
fn unguarded(w: &mut Word) -> bool {
    let multiply_add = |w: &mut Word, opcode| {
        unary(w, opcode);
        let (bank, number) = register_or_constant(w, B);
        fields! { w: 6..=7 => bank, 8..=13 => w.reg(C), 26..=31 => number }
    };
    match w.op() {
        Op::Ffma { round: Round::Nearest, denormals: Denormals::Keep, saturate: false } => {
            fields! { w: 4 => w.product_neg() }
            if let Operand::Const { .. } = w.operand(C) {
                unary(w, 0x2e);
                let (bank, offset) = register_or_constant(w, C);
                fields! { w: 6..=7 => bank, 8..=13 => offset, 26..=31 => w.reg(B) }
            } else {
                multiply_add(w, 0x0e);
            }
        }
        Op::Imad {
            signed_a,
            signed_b,
            high: false,
            saturate: false,
            extended: false,
            plus_one: false,
        } if signed_a == signed_b => {
            multiply_add(w, 0x0d);
            fields! { w: 5 => signed_a }
        }
        Op::Ssy => {
            w.fixed(0x4000_001f);
            fields! { w: 14..=27 => InWords(Signed(w.distance(), FAR_TARGET)) }
        }
        Op::Cal { no_increment } => {
            w.fixed(0x5000_001f);
            fields! { w: 5 => !no_increment, 6..=27 => InWords(Signed(w.distance(), FAR_TARGET)) }
        }
        Op::Bpt { mode, code } => {
            w.fixed(0x8000_001f);
            fields! { w: 5..=6 => flow::breakpoint(mode), 7..=26 => Unsigned(code, WIDE_IMMEDIATE) }
        }
        _ => return false,
    }
    true
}

fn arithmetic(w: &mut Word) -> bool {
    use Round::Nearest;
    match w.op() {
        Op::Fadd { round: Nearest, ftz: false, saturate: false } => {
            unary(w, 0x49);
            second_source(w);
            fields! { w: 7 => w.neg(A) }
        }
        Op::Fmul {
            round: Nearest,
            denormals: Denormals::Keep,
            scale: Scale::One,
            saturate: false,
        } => {
            unary(w, 0xa8);
            second_source(w);
        }
        Op::Iadd { saturate: false, extended: false, plus_one: false } => {
            unary(w, 0x2c);
            second_source_or_immediate(w);
            fields! { w: 6 => w.neg(A) }
        }
        Op::Imul { signed_a, signed_b, high: false } if signed_a == signed_b => {
            unary(w, 0x2a);
            second_source_or_immediate(w);
            fields! { w: 6 => signed_a }
        }
        Op::Lop { op, test, extended: false } => {
            w.no_result_test(test);
            unary(w, 0x1d);
            second_source_or_immediate(w);
            fields! { w: 5..=6 => op }
        }
        op @ (Op::Shl { wrap: false, extended: false }
        | Op::Shr { signed: true, wrap: false, reverse: false, extended: false }) => {
            unary(w, 0x208);
            fields! { w: 26..=30 => Unsigned(w.imm(B), SHIFT_COUNT), 31 => matches!(op, Op::Shr { .. }) }
        }
        Op::Rro(reduction) => {
            unary(w, 0x7000_0008);
            fields! { w: 26 => reduction }
        }
        Op::Mufu { function, saturate: false } => {
            unary(w, 0x8000_0008);
            fields! { w: 26..=28 => function, 30 => w.abs(A) }
        }
        _ => return false,
    }
    true
}

fn predicates(w: &mut Word) -> bool {
    use BoolOp::And;
    let combined = match w.op() {
        Op::Isetp { compare, signed: true, combine: And, extended: false } => {
            w.fixed(0x48);
            second_source_or_immediate(w);
            fields! { w: 14..=16 => compare, 20..=25 => w.reg(A) }
            C
        }
        Op::Fsetp { compare, combine: And, ftz: false } => {
            w.fixed(0x59);
            second_source(w);
            let compare = w.code(4, compare);
            fields! { w: 7 => compare, 14..=16 => compare.above(1), 20..=25 => w.reg(A) }
            C
        }
        Op::Psetp { op, combine: And } => {
            w.fixed(0x1800_0008);
            let Guard { pred, not } = w.pred(B);
            fields! { w: 14..=16 => pred, 20..=23 => w.pred(A), 24 => not, 25..=26 => op }
            C
        }
        Op::Csetp { condition, combine: And } => {
            w.fixed(0x1000_0008);
            fields! { w: 20..=24 => condition }
            A
        }
        _ => return false,
    };
    let simple = w.pred(combined) == Guard::ALWAYS && w.pred_out(Second) == Pred::TRUE;
    w.require(simple, unencodable!("a combination or a second result in a short form"));
    fields! { w: 17..=19 => w.pred_out(First) }
    true
}

fn convert(w: &mut Word) -> bool {
    use FloatType::F32;
    use IntType::{S16, S32, U16, U32};
    const TYPE: Failure = unencodable!("a type that the short form lacks");
    let signed = |ty| Among(ty, &[U32, S32], TYPE);
    match w.op() {
        Op::I2i { to, from, saturate: false } => {
            w.fixed(0x18);
            let [to, from] = [to, from].map(|ty| w.code(2, Among(ty, &[U16, S16, U32, S32], TYPE)));
            fields! { w: 9 => from, 20..=21 => to, 24 => from.above(1) }
        }
        Op::I2f { to: F32, from, round } => {
            w.fixed(0x88);
            fields! { w: 20..=21 => round, 24 => signed(from) }
        }
        Op::F2i { to, from: F32, round, ftz: false } => {
            w.fixed(0x288);
            fields! { w: 20..=21 => round, 24 => signed(to) }
        }
        Op::F2f { to: F32, from: F32, rounding, ftz: false, saturate }
            if rounding != FloatRounding::Pass =>
        {
            w.fixed(0x98);
            let (round, whole) = kepler_rounding(w, rounding, F32, F32);
            fields! { w: 9 => whole, 20..=21 => round, 24 => saturate }
        }
        _ => return false,
    }
    fields! { w: 14..=19 => w.dst(), 22 => w.neg(A), 23 => w.sets_cc(), 25 => w.abs(A), 26..=31 => w.reg(A) }
    true
}

/// An offset of eight bits, in two pieces.
fn offset(w: &mut Word, value: impl Value) {
    let value = w.code(8, value);
    fields! { w: 8..=9 => value, 26..=31 => value.above(2) }
}

fn transfer(w: &mut Word, access: Access, store: bool) {
    suits_its_space(w, access);
    w.require(access.cache == Cache::Default, CACHE_POLICY);
    w.require(access.space != Space::Global, GLOBAL_SPACE);
    let bytes = access.size.bytes() as i32;
    w.require(
        access.offset % bytes == 0,
        unencodable!("an offset that is not a multiple of the size"),
    );
    offset(w, Signed(access.offset / bytes, FAR_OFFSET));
    w.fixed(if access.space == Space::Generic { 0x0b } else { 0x0a });
    fields! { w:
        4 => store, 6 => access.wide || access.space == Space::Shared,
        7 => Among(access.size, &[Size::B32, Size::B64], unencodable!("an access of this size")),
        14..=19 => if store { w.reg(B) } else { w.dst() }, 20..=25 => w.reg(A),
    }
}

fn attributes(w: &mut Word, opcode: u64, Attributes { offset, words, .. }: Attributes) {
    w.fixed(opcode);
    w.no_reg(A);
    let offset = w.code(8, InWords(Unsigned(offset, FAR_OFFSET)));
    fields! { w: 6..=7 => word_count(words), 8..=9 => offset, 20..=25 => offset.above(2), 26..=31 => w.reg(B) }
}

fn memory(w: &mut Word) -> bool {
    match w.op() {
        Op::Ld { access, uniform: false } => transfer(w, access, false),
        Op::St(access) => transfer(w, access, true),
        Op::Ldc { size: Size::B32, indexing: ConstIndexing::Offset } => {
            unary(w, 0x1c);
            let (bank, Unsigned(bytes, _)) = w.constant(B);
            offset(w, InWords(Signed(bytes as i16, FAR_OFFSET)));
            fields! { w: 5..=7 => bank }
        }
        Op::Ald(which @ Attributes { output: false, patch: false, .. }) => {
            attributes(w, 0x29, which);
            fields! { w: 14..=19 => w.dst() }
        }
        Op::Ast(which @ Attributes { output: false, patch: false, .. }) => {
            attributes(w, 0x39, which);
            fields! { w: 14..=19 => w.reg(C) }
        }
        Op::Ipa { offset: bytes, mode, at: SampleAt::Default, saturate: false } => {
            w.fixed(0x09);
            w.no_reg(A);
            w.no_reg(C);
            offset(w, InWords(Unsigned(bytes, FAR_OFFSET)));
            let mode = Among(
                mode,
                &[Interpolation::Multiply, Interpolation::ShadeModel],
                unencodable!("this interpolation"),
            );
            fields! { w: 7 => mode, 14..=19 => w.dst(), 20..=25 => w.reg(B) }
        }
        _ => return false,
    }
    true
}

fn other(w: &mut Word) -> bool {
    match w.op() {
        Op::MOV => copy(w),
        Op::S2r(register) => {
            w.fixed(0x4000_0008);
            fields! { w: 14..=19 => w.dst(), 20..=27 => register }
        }
        Op::Bar(mode @ (BarrierMode::Sync | BarrierMode::Arrive)) => {
            let whole_block = w.imm(B) == 0;
            w.require(whole_block, unencodable!("a thread count in a short form"));
            barrier_vote(w, mode);
            w.fixed(0x5000_0008);
            fields! { w: 27 => mode }
            match w.operand(A) {
                Operand::Imm(number) => {
                    fields! { w: 20..=23 => Unsigned(number, BARRIER), 26 => true }
                }
                _ => fields! { w: 20..=25 => w.reg(A) },
            }
        }
        Op::Bra { condition, uniform, limit } => {
            w.fixed(0x1f);
            let distance = InWords(Signed(w.distance(), FAR_TARGET));
            fields! { w: 5..=9 => condition, 14..=27 => distance, 28 => uniform, 29 => limit }
        }
        op @ (Op::Exit(condition) | Op::Ret(condition)) => {
            w.fixed(if matches!(op, Op::Exit(_)) { 0x8800_001f } else { 0x9000_001f });
            fields! { w: 5..=9 => condition }
        }
        Op::Nop => w.fixed(0x08),
        _ => return false,
    }
    true
}

/// An immediate is either a small integer or the top 12 bits of a float.
fn copy(w: &mut Word) {
    const LOW_BITS: u32 = 20;
    fields! { w: 14..=19 => w.dst() }
    match w.operand(A) {
        Operand::Imm(bits) if bits != 0 && bits.trailing_zeros() >= LOW_BITS => {
            w.fixed(0x318);
            fields! { w: 20..=31 => Unsigned(bits >> LOW_BITS, WIDE_IMMEDIATE) }
        }
        Operand::Imm(bits) => {
            w.fixed(0x118);
            fields! { w: 20..=31 => Signed(bits as i32, WIDE_IMMEDIATE) }
        }
        _ => {
            w.fixed(0x28);
            let (bank, number) = register_or_constant(w, A);
            fields! { w: 8..=9 => bank, 20..=25 => number }
        }
    }
}
