//! The opcodes that work on each channel alone.

use super::Translator;
use super::opcodes::Opcode;
use super::tokens::{Instruction, Operand, wrong_count};
use crate::error::Result;
use crate::front::shared::masks::{is_set, logic, mask};
use crate::front::shared::math::basic;
use crate::front::shared::math::packing::{self, Field};
use crate::front::shared::operands::Kind::{self, Double, Float, Integer};
use crate::ir::Comparison::{self, Eq, Ge, Gt, Lt, Ne};
use crate::ir::Number::{self, F16, F32, F64, S32, U32};
use crate::ir::Sign::{self, Signed, Unsigned};
use crate::ir::{Builder, Built, Nan, Op, Rounding, Value};

#[derive(Clone, Copy)]
enum Rule {
    Direct(Op),
    Expand(fn(&mut Builder, [Value; 4]) -> Built),
    Convert(Number, Number),
    /// Gives all ones or zero. Floats have no sign.
    Mask(Comparison, Option<Sign>),
    Logic(Op),
}
use Rule::{Convert, Direct, Expand, Logic, Mask};

const F1: &[Kind] = &[Float];
const F2: &[Kind] = &[Float; 2];
const I1: &[Kind] = &[Integer];
const I2: &[Kind] = &[Integer; 2];
const I3: &[Kind] = &[Integer; 3];
const D1: &[Kind] = &[Double];
const D2: &[Kind] = &[Double; 2];

const COPY: Rule = Expand(|_, [x, ..]| Ok(x));
const CHOOSE: Rule =
    Expand(|b, [test, x, y, _]| is_set(b, test).and_then(|set| b.select(set, x, y)));
const ALL_ONES: u64 = u32::MAX as u64;

/// Rounds towards zero, by stepping back from a nearest half that is too large.
fn to_half(b: &mut Builder, x: Value) -> Built {
    b.set_precise(true);
    let nearest = b.convert(F32, F16, x)?;
    let widened = b.convert(F16, F32, nearest)?;
    let (rounded, exact) = (b.fabs(widened)?, b.fabs(x)?);
    let (is_above, below) =
        (b.fcmp(Gt, rounded, exact)?, b.with_integer(Op::IAdd, nearest, ALL_ONES)?);
    b.select(is_above, below, nearest)
}

/// A NaN gives 0.
fn to_integer(b: &mut Builder, from: Number, to: Number, x: Value) -> Built {
    b.set_precise(true);
    let (whole, zero) = (b.convert(from, to, x)?, b.u32(0)?);
    let is_number = b.emit(Op::FCmp(Eq, Nan::Fails), &[x, x])?;
    b.select(is_number, whole, zero)
}

/// Counts from the top bit, and gives -1 if there is none.
fn first_high_bit(b: &mut Builder, sign: Sign, x: Value) -> Built {
    let from_bottom = b.emit(Op::FindMsb(sign), &[x])?;
    let from_top = b.with_integer(Op::Xor, from_bottom, 31)?;
    let is_missing = b.with_integer(Op::ICmp(Lt, Signed), from_bottom, 0)?;
    b.select(is_missing, from_bottom, from_top)
}

/// The offset and the width of a field, of which only five bits count.
fn field(b: &mut Builder, width: Value, offset: Value) -> Built<[Value; 2]> {
    Ok([b.with_integer(Op::And, offset, 31)?, b.with_integer(Op::And, width, 31)?])
}

fn extract_field(b: &mut Builder, sign: Sign, [width, offset, x, _]: [Value; 4]) -> Built {
    let [offset, width] = field(b, width, offset)?;
    b.emit(Op::BitExtract(sign), &[x, offset, width])
}

fn insert_field(b: &mut Builder, [width, offset, bits, base]: [Value; 4]) -> Built {
    let [offset, width] = field(b, width, offset)?;
    b.emit(Op::BitInsert, &[base, bits, offset, width])
}

/// Adds the distances between the bytes of two words, but for the first one's zeros.
fn masked_distances(b: &mut Builder, [reference, source, sum, _]: [Value; 4]) -> Built {
    (0..4).try_fold(sum, |sum, byte| {
        let (offset, width, zero) = (b.u32(8 * byte)?, b.u32(8)?, b.u32(0)?);
        let x = b.emit(Op::BitExtract(Unsigned), &[reference, offset, width])?;
        let y = b.emit(Op::BitExtract(Unsigned), &[source, offset, width])?;
        let distance = b.isub(x, y).and_then(|difference| b.emit(Op::IAbs, &[difference]))?;
        let counted = is_set(b, x).and_then(|counts| b.select(counts, distance, zero))?;
        b.iadd(sum, counted)
    })
}

/// Dividing by zero gives all ones.
fn divide(b: &mut Builder, op: Op, x: Value, y: Value) -> Built {
    let (result, ones) = (b.emit(op, &[x, y])?, b.u32(u32::MAX)?);
    is_set(b, y).and_then(|is_defined| b.select(is_defined, result, ones))
}

fn is_below(b: &mut Builder, x: Value, y: Value) -> Built {
    b.ucmp(Lt, x, y).and_then(|below| b.bool_to_word(below))
}

fn rule(opcode: Opcode) -> Option<(Rule, &'static [Kind])> {
    use Opcode as O;
    Some(match opcode {
        O::Mov => (COPY, F1),
        O::MovIf => (CHOOSE, &[Integer, Float, Float]),
        O::Add => (Direct(Op::FAdd), F2),
        O::Mul => (Direct(Op::FMul), F2),
        O::Div => (Direct(Op::FDiv), F2),
        O::Min => (Direct(Op::FMin), F2),
        O::Max => (Direct(Op::FMax), F2),
        O::Frc => (Expand(|b, [x, ..]| basic::fract(b, x)), F1),
        O::RoundNearest => (Direct(Op::FRound(Rounding::Nearest)), F1),
        O::RoundDown => (Direct(Op::FRound(Rounding::Down)), F1),
        O::RoundUp => (Direct(Op::FRound(Rounding::Up)), F1),
        O::RoundZero => (Direct(Op::FRound(Rounding::Zero)), F1),
        O::Rcp => (Direct(Op::FRcp), F1),
        O::Rsq => (Direct(Op::FRsq), F1),
        O::Sqrt => (Direct(Op::FSqrt), F1),
        O::Exp => (Direct(Op::FExp2), F1),
        O::Log => (Direct(Op::FLog2), F1),
        O::Eq => (Mask(Eq, None), F2),
        O::Ne => (Mask(Ne, None), F2),
        O::Lt => (Mask(Lt, None), F2),
        O::Ge => (Mask(Ge, None), F2),
        O::FtoI => (Convert(F32, S32), F1),
        O::FtoU => (Convert(F32, U32), F1),
        O::FtoD => (Convert(F32, F64), F1),
        O::F32toF16 => (Expand(|b, [x, ..]| to_half(b, x)), F1),
        O::F16toF32 => (Expand(|b, [x, ..]| packing::unpack(b, Field::Half, x, 0)), I1),

        O::IAdd => (Direct(Op::IAdd), I2),
        O::IMad | O::UMad => {
            (Expand(|b, [x, y, z, _]| b.imul(x, y).and_then(|it| b.iadd(it, z))), I3)
        }
        O::INeg => (Direct(Op::INeg), I1),
        O::IMin => (Direct(Op::IMin(Signed)), I2),
        O::UMin => (Direct(Op::IMin(Unsigned)), I2),
        O::IMax => (Direct(Op::IMax(Signed)), I2),
        O::UMax => (Direct(Op::IMax(Unsigned)), I2),
        O::And => (Logic(Op::And), I2),
        O::Or => (Logic(Op::Or), I2),
        O::Xor => (Logic(Op::Xor), I2),
        O::Not => (Logic(Op::Not), I1),
        O::IShl => (Direct(Op::Shl), I2),
        O::IShr => (Direct(Op::Shr(Signed)), I2),
        O::UShr => (Direct(Op::Shr(Unsigned)), I2),
        O::IBfe => (Expand(|b, all| extract_field(b, Signed, all)), I3),
        O::UBfe => (Expand(|b, all| extract_field(b, Unsigned, all)), I3),
        O::Bfi => (Expand(insert_field), &[Integer; 4]),
        O::BfRev => (Direct(Op::BitReverse), I1),
        O::CountBits => (Direct(Op::BitCount), I1),
        O::FirstBitLo => (Expand(|b, [x, ..]| basic::find_lsb(b, x)), I1),
        O::FirstBitHi => (Expand(|b, [x, ..]| first_high_bit(b, Unsigned, x)), I1),
        O::FirstBitSHi => (Expand(|b, [x, ..]| first_high_bit(b, Signed, x)), I1),
        O::Msad => (Expand(masked_distances), I3),
        O::IEq => (Mask(Eq, Some(Unsigned)), I2),
        O::INe => (Mask(Ne, Some(Unsigned)), I2),
        O::ILt => (Mask(Lt, Some(Signed)), I2),
        O::IGe => (Mask(Ge, Some(Signed)), I2),
        O::ULt => (Mask(Lt, Some(Unsigned)), I2),
        O::UGe => (Mask(Ge, Some(Unsigned)), I2),
        O::ItoF => (Convert(S32, F32), I1),
        O::UtoF => (Convert(U32, F32), I1),
        O::ItoD => (Convert(S32, F64), I1),
        O::UtoD => (Convert(U32, F64), I1),

        O::DMov => (COPY, D1),
        O::DMovIf => (CHOOSE, &[Integer, Double, Double]),
        O::DAdd => (Direct(Op::FAdd), D2),
        O::DMul => (Direct(Op::FMul), D2),
        O::DDiv => (Direct(Op::FDiv), D2),
        O::DFma => (Direct(Op::FFma), &[Double; 3]),
        O::DMin => (Direct(Op::FMin), D2),
        O::DMax => (Direct(Op::FMax), D2),
        O::DRcp => (Direct(Op::FRcp), D1),
        O::DEq => (Mask(Eq, None), D2),
        O::DNe => (Mask(Ne, None), D2),
        O::DLt => (Mask(Lt, None), D2),
        O::DGe => (Mask(Ge, None), D2),
        O::DtoF => (Convert(F64, F32), D1),
        O::DtoI => (Convert(F64, S32), D1),
        O::DtoU => (Convert(F64, U32), D1),
        _ => return None,
    })
}

/// The opcodes with two destinations.
fn paired_rules(opcode: Opcode) -> Option<([Rule; 2], &'static [Kind])> {
    Some(match opcode {
        Opcode::SinCos => ([Direct(Op::FSin), Direct(Op::FCos)], F1),
        Opcode::IMul => ([Direct(Op::IMulHigh(Signed)), Direct(Op::IMul)], I2),
        Opcode::UMul => ([Direct(Op::IMulHigh(Unsigned)), Direct(Op::IMul)], I2),
        Opcode::UDiv => {
            let quotient = Expand(|b, [x, y, ..]| divide(b, Op::IDiv(Unsigned), x, y));
            ([quotient, Expand(|b, [x, y, ..]| divide(b, Op::IRem(Unsigned), x, y))], I2)
        }
        Opcode::UAddC => {
            let carry = Expand(|b, [x, y, ..]| b.iadd(x, y).and_then(|sum| is_below(b, sum, x)));
            ([Direct(Op::IAdd), carry], I2)
        }
        Opcode::USubB => {
            ([Expand(|b, [x, y, ..]| b.isub(x, y)), Expand(|b, [x, y, ..]| is_below(b, x, y))], I2)
        }
        Opcode::SwapIf => {
            let crossed = Expand(|b, [test, x, y, _]| CHOOSE.apply(b, [test, y, x, x], 3));
            ([crossed, CHOOSE], I3)
        }
        _ => return None,
    })
}

impl Rule {
    fn gives_double(self, kinds: &[Kind]) -> bool {
        match self {
            Convert(_, to) => to == F64,
            Mask(..) => false,
            _ => kinds.contains(&Double),
        }
    }

    fn apply(self, b: &mut Builder, all @ [x, y, ..]: [Value; 4], count: usize) -> Built {
        // Even where refactoring is allowed, these treat a NaN as Direct3D says.
        if matches!(self, Direct(Op::FMin | Op::FMax) | Mask(_, None)) {
            b.set_precise(true);
        }
        match self {
            Direct(op) => b.emit(op, &all[..count]),
            Expand(expand) => expand(b, all),
            Convert(from, to) if to.is_float() => b.convert(from, to, x),
            Convert(from, to) => to_integer(b, from, to, x),
            Mask(comparison, None) => b.fcmp(comparison, x, y).and_then(|holds| mask(b, holds)),
            Mask(comparison, Some(sign)) => {
                b.emit(Op::ICmp(comparison, sign), &[x, y]).and_then(|holds| mask(b, holds))
            }
            Logic(op) => logic(b, op, &all[..count]),
        }
    }
}

impl Translator<'_, '_, '_> {
    pub fn alu(&mut self, instruction: &Instruction) -> Result<bool> {
        let (rules, count, kinds) =
            match (rule(instruction.opcode), paired_rules(instruction.opcode)) {
                (Some((rule, kinds)), _) => ([rule; 2], 1, kinds),
                (_, Some((rules, kinds))) => (rules, 2, kinds),
                _ => return Ok(false),
            };
        let operands = instruction.all_operands()?;
        let parts =
            operands.split_at_checked(count).filter(|(_, sources)| sources.len() == kinds.len());
        let (destinations, sources) = parts.ok_or_else(wrong_count)?;
        let mut results = [[None; 4]; 2];
        for ((result, destination), rule) in results.iter_mut().zip(destinations).zip(rules) {
            *result = self.results(instruction, destination, &mut |this, channel| {
                // With doubles on either side, the first result takes the first value of each source.
                let lane = match rule.gives_double(kinds) {
                    true if !kinds.contains(&Double) => rank(destination, channel) / 2,
                    true => channel / 2,
                    false if kinds[0] == Double => rank(destination, channel) % 2,
                    false => channel,
                };
                let mut args = [Value::new(0); 4];
                for ((arg, source), &kind) in args.iter_mut().zip(sources).zip(kinds) {
                    *arg = this.read(source, if kind == Double { 2 * lane } else { lane }, kind)?;
                }
                Ok(rule.apply(&mut this.builder, args, kinds.len())?)
            })?;
        }
        destinations
            .iter()
            .zip(results)
            .try_for_each(|(destination, words)| self.write(destination, words))?;
        Ok(true)
    }
}

/// How many of a destination's channels come before one.
fn rank(destination: &Operand, channel: usize) -> usize {
    destination.written().take_while(|&other| other < channel).count()
}
