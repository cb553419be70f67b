//! The opcodes that work on each channel alone, or on the first for all.

use super::Translator;
use super::syntax::{Instruction, wrong_count};
use crate::error::Result;
use crate::front::shared::masks::{is_set, logic, mask};
use crate::front::shared::math::{basic, multiply_add};
use crate::front::shared::operands::Kind::{self, Double, Float, Integer, Long};
use crate::ir::Comparison::{self, Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::Number::{self, F32, F64, S32, S64, U32, U64};
use crate::ir::Sign::{self, Signed, Unsigned};
use crate::ir::{Builder, Built, Op, Rounding, Type, Value};

#[derive(Clone, Copy)]
enum Rule {
    Direct(Op),
    Expand(fn(&mut Builder, [Value; 4]) -> Built),
    /// Of the first channel, for every channel.
    Scalar(fn(&mut Builder, [Value; 4]) -> Built),
    Convert(Number, Number),
    Extend(Sign),
    /// Gives 1.0 or 0.0.
    Set(Comparison),
    /// Gives all ones or zero. Floats have no sign.
    Mask(Comparison, Option<Sign>),
    Logic(Op),
}
use Rule::{Convert, Direct, Expand, Extend, Logic, Mask, Scalar, Set};

const F1: &[Kind] = &[Float];
const F2: &[Kind] = &[Float; 2];
const F3: &[Kind] = &[Float; 3];
const I1: &[Kind] = &[Integer];
const I2: &[Kind] = &[Integer; 2];
const I3: &[Kind] = &[Integer; 3];
const D1: &[Kind] = &[Double];
const D2: &[Kind] = &[Double; 2];
const D3: &[Kind] = &[Double; 3];
const L1: &[Kind] = &[Long];
const L2: &[Kind] = &[Long; 2];

fn to_address(b: &mut Builder, x: Value, rounding: Rounding) -> Built {
    b.emit(Op::Convert { from: F32, to: S32, rounding }, &[x])
}

fn float_rule(opcode: &str) -> Option<(Rule, &'static [Kind])> {
    Some(match opcode {
        "MOV" => (Expand(|_, [x, ..]| Ok(x)), F1),
        "ADD" => (Direct(Op::FAdd), F2),
        "MUL" => (Direct(Op::FMul), F2),
        "MAD" => (Expand(|b, [x, y, z, _]| multiply_add(b, x, y, z)), F3),
        "FMA" => (Direct(Op::FFma), F3),
        "DIV" => (Direct(Op::FDiv), F2),
        "MIN" => (Direct(Op::FMin), F2),
        "MAX" => (Direct(Op::FMax), F2),
        "LRP" => (Expand(|b, [weight, y, x, _]| basic::mix(b, x, y, weight)), F3),
        "FRC" => (Expand(|b, [x, ..]| basic::fract(b, x)), F1),
        "FLR" => (Direct(Op::FRound(Rounding::Down)), F1),
        "CEIL" => (Direct(Op::FRound(Rounding::Up)), F1),
        "TRUNC" => (Direct(Op::FRound(Rounding::Zero)), F1),
        "ROUND" => (Direct(Op::FRound(Rounding::Nearest)), F1),
        "SSG" => (Expand(|b, [x, ..]| basic::sign(b, x)), F1),
        "LDEXP" => (Expand(|b, [x, power, ..]| basic::ldexp(b, x, power)), &[Float, Integer]),
        "CMP" => (
            Expand(|b, [x, y, z, _]| {
                basic::compare(b, Lt, x, 0.0).and_then(|less| b.select(less, y, z))
            }),
            F3,
        ),
        "UCMP" => (
            Expand(|b, [x, y, z, _]| is_set(b, x).and_then(|set| b.select(set, y, z))),
            &[Integer, Float, Float],
        ),
        "ARL" => (Expand(|b, [x, ..]| to_address(b, x, Rounding::Down)), F1),
        "ARR" => (Expand(|b, [x, ..]| to_address(b, x, Rounding::Nearest)), F1),
        "RCP" => (Scalar(|b, [x, ..]| b.emit(Op::FRcp, &[x])), F1),
        // Shaders made from assembly programs count on the magnitude being taken.
        "RSQ" => (Scalar(|b, [x, ..]| b.fabs(x).and_then(|x| b.emit(Op::FRsq, &[x]))), F1),
        "SQRT" => (Scalar(|b, [x, ..]| b.emit(Op::FSqrt, &[x])), F1),
        "EX2" => (Scalar(|b, [x, ..]| b.emit(Op::FExp2, &[x])), F1),
        "LG2" => (Scalar(|b, [x, ..]| b.emit(Op::FLog2, &[x])), F1),
        "SIN" => (Scalar(|b, [x, ..]| b.emit(Op::FSin, &[x])), F1),
        "COS" => (Scalar(|b, [x, ..]| b.emit(Op::FCos, &[x])), F1),
        "POW" => (Scalar(|b, [x, y, ..]| basic::pow(b, x, y)), F2),
        "SEQ" => (Set(Eq), F2),
        "SNE" => (Set(Ne), F2),
        "SLT" => (Set(Lt), F2),
        "SLE" => (Set(Le), F2),
        "SGT" => (Set(Gt), F2),
        "SGE" => (Set(Ge), F2),
        "FSEQ" => (Mask(Eq, None), F2),
        "FSNE" => (Mask(Ne, None), F2),
        "FSLT" => (Mask(Lt, None), F2),
        "FSGE" => (Mask(Ge, None), F2),
        "F2I" => (Convert(F32, S32), F1),
        "F2U" => (Convert(F32, U32), F1),
        "F2D" => (Convert(F32, F64), F1),
        "F2I64" => (Convert(F32, S64), F1),
        "F2U64" => (Convert(F32, U64), F1),
        _ => return None,
    })
}

fn integer_rule(opcode: &str) -> Option<(Rule, &'static [Kind])> {
    Some(match opcode {
        "UARL" => (Expand(|_, [x, ..]| Ok(x)), I1),
        "UADD" => (Direct(Op::IAdd), I2),
        "UMUL" => (Direct(Op::IMul), I2),
        "UMAD" => {
            (Expand(|b, [x, y, z, _]| b.imul(x, y).and_then(|product| b.iadd(product, z))), I3)
        }
        "IMUL_HI" => (Direct(Op::IMulHigh(Signed)), I2),
        "UMUL_HI" => (Direct(Op::IMulHigh(Unsigned)), I2),
        "IDIV" => (Direct(Op::IDiv(Signed)), I2),
        "UDIV" => (Direct(Op::IDiv(Unsigned)), I2),
        "MOD" => (Direct(Op::IRem(Signed)), I2),
        "UMOD" => (Direct(Op::IRem(Unsigned)), I2),
        "IMIN" => (Direct(Op::IMin(Signed)), I2),
        "UMIN" => (Direct(Op::IMin(Unsigned)), I2),
        "IMAX" => (Direct(Op::IMax(Signed)), I2),
        "UMAX" => (Direct(Op::IMax(Unsigned)), I2),
        "INEG" => (Direct(Op::INeg), I1),
        "IABS" => (Direct(Op::IAbs), I1),
        "ISSG" => (Expand(|b, [x, ..]| basic::integer_sign(b, x)), I1),
        "AND" => (Logic(Op::And), I2),
        "OR" => (Logic(Op::Or), I2),
        "XOR" => (Logic(Op::Xor), I2),
        "NOT" => (Logic(Op::Not), I1),
        "SHL" => (Direct(Op::Shl), I2),
        "ISHR" => (Direct(Op::Shr(Signed)), I2),
        "USHR" => (Direct(Op::Shr(Unsigned)), I2),
        "IBFE" => (Direct(Op::BitExtract(Signed)), I3),
        "UBFE" => (Direct(Op::BitExtract(Unsigned)), I3),
        "BFI" => (Direct(Op::BitInsert), &[Integer; 4]),
        "BREV" => (Direct(Op::BitReverse), I1),
        "POPC" => (Direct(Op::BitCount), I1),
        "LSB" => (Expand(|b, [x, ..]| basic::find_lsb(b, x)), I1),
        "IMSB" => (Direct(Op::FindMsb(Signed)), I1),
        "UMSB" => (Direct(Op::FindMsb(Unsigned)), I1),
        "USEQ" => (Mask(Eq, Some(Unsigned)), I2),
        "USNE" => (Mask(Ne, Some(Unsigned)), I2),
        "USLT" => (Mask(Lt, Some(Unsigned)), I2),
        "USGE" => (Mask(Ge, Some(Unsigned)), I2),
        "ISLT" => (Mask(Lt, Some(Signed)), I2),
        "ISGE" => (Mask(Ge, Some(Signed)), I2),
        "I2F" => (Convert(S32, F32), I1),
        "U2F" => (Convert(U32, F32), I1),
        "I2D" => (Convert(S32, F64), I1),
        "U2D" => (Convert(U32, F64), I1),
        "I2I64" => (Extend(Signed), I1),
        "U2I64" => (Extend(Unsigned), I1),
        _ => return None,
    })
}

fn wide_rule(opcode: &str) -> Option<(Rule, &'static [Kind])> {
    Some(match opcode {
        "DABS" => (Direct(Op::FAbs), D1),
        "DNEG" => (Direct(Op::FNeg), D1),
        "DADD" => (Direct(Op::FAdd), D2),
        "DMUL" => (Direct(Op::FMul), D2),
        "DDIV" => (Direct(Op::FDiv), D2),
        "DMAD" => (Expand(|b, [x, y, z, _]| multiply_add(b, x, y, z)), D3),
        "DFMA" => (Direct(Op::FFma), D3),
        "DMIN" => (Direct(Op::FMin), D2),
        "DMAX" => (Direct(Op::FMax), D2),
        "DRCP" => (Direct(Op::FRcp), D1),
        "DRSQ" => (Direct(Op::FRsq), D1),
        "DSQRT" => (Direct(Op::FSqrt), D1),
        "DFRAC" => (Expand(|b, [x, ..]| basic::fract(b, x)), D1),
        "DFLR" => (Direct(Op::FRound(Rounding::Down)), D1),
        "DCEIL" => (Direct(Op::FRound(Rounding::Up)), D1),
        "DTRUNC" => (Direct(Op::FRound(Rounding::Zero)), D1),
        "DROUND" => (Direct(Op::FRound(Rounding::Nearest)), D1),
        "DSSG" => (Expand(|b, [x, ..]| basic::sign(b, x)), D1),
        "DLDEXP" => (Expand(|b, [x, power, ..]| basic::ldexp(b, x, power)), &[Double, Integer]),
        "DSEQ" => (Mask(Eq, None), D2),
        "DSNE" => (Mask(Ne, None), D2),
        "DSLT" => (Mask(Lt, None), D2),
        "DSGE" => (Mask(Ge, None), D2),
        "D2F" => (Convert(F64, F32), D1),
        "D2I" => (Convert(F64, S32), D1),
        "D2U" => (Convert(F64, U32), D1),
        "D2I64" => (Convert(F64, S64), D1),
        "D2U64" => (Convert(F64, U64), D1),
        "I64ABS" => (Direct(Op::IAbs), L1),
        "I64NEG" => (Direct(Op::INeg), L1),
        "I64SSG" => (Expand(|b, [x, ..]| basic::integer_sign(b, x)), L1),
        "U64ADD" => (Direct(Op::IAdd), L2),
        "U64MUL" => (Direct(Op::IMul), L2),
        "I64DIV" => (Direct(Op::IDiv(Signed)), L2),
        "U64DIV" => (Direct(Op::IDiv(Unsigned)), L2),
        "I64MOD" => (Direct(Op::IRem(Signed)), L2),
        "U64MOD" => (Direct(Op::IRem(Unsigned)), L2),
        "I64MIN" => (Direct(Op::IMin(Signed)), L2),
        "U64MIN" => (Direct(Op::IMin(Unsigned)), L2),
        "I64MAX" => (Direct(Op::IMax(Signed)), L2),
        "U64MAX" => (Direct(Op::IMax(Unsigned)), L2),
        "U64SHL" => (Direct(Op::Shl), &[Long, Integer]),
        "I64SHR" => (Direct(Op::Shr(Signed)), &[Long, Integer]),
        "U64SHR" => (Direct(Op::Shr(Unsigned)), &[Long, Integer]),
        "U64SEQ" => (Mask(Eq, Some(Unsigned)), L2),
        "U64SNE" => (Mask(Ne, Some(Unsigned)), L2),
        "U64SLT" => (Mask(Lt, Some(Unsigned)), L2),
        "U64SGE" => (Mask(Ge, Some(Unsigned)), L2),
        "I64SLT" => (Mask(Lt, Some(Signed)), L2),
        "I64SGE" => (Mask(Ge, Some(Signed)), L2),
        "I642F" => (Convert(S64, F32), L1),
        "U642F" => (Convert(U64, F32), L1),
        "I642D" => (Convert(S64, F64), L1),
        "U642D" => (Convert(U64, F64), L1),
        _ => return None,
    })
}

impl Rule {
    fn gives_wide(self, first_source: Kind) -> bool {
        match self {
            Convert(_, to) => to.ty() == Type::B64,
            Extend(_) => true,
            Mask(..) => false,
            _ => first_source.is_wide(),
        }
    }

    fn apply(self, b: &mut Builder, all @ [x, y, ..]: [Value; 4], count: usize) -> Built {
        match self {
            Direct(op) => b.emit(op, &all[..count]),
            Expand(expand) | Scalar(expand) => expand(b, all),
            Convert(from, to) => b.convert(from, to, x),
            Extend(sign) => basic::resize(b, x, Type::B64, sign),
            Set(comparison) => {
                b.fcmp(comparison, x, y).and_then(|holds| basic::bool_to_float(b, Type::B32, holds))
            }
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
        let rules = [float_rule, integer_rule, wide_rule];
        let Some((rule, kinds)) = rules.iter().find_map(|rule| rule(instruction.opcode)) else {
            return Ok(false);
        };
        let operands =
            instruction.all.split_first().filter(|(_, sources)| sources.len() == kinds.len());
        let (destination, sources) = operands.ok_or_else(wrong_count)?;
        self.write_each(instruction, destination, |this, channel| {
            let position = match (rule, kinds[0].is_wide(), rule.gives_wide(kinds[0])) {
                (Scalar(_), ..) => 0,
                (_, false, false) => channel,
                (_, true, true) => channel & !1,
                (_, false, true) => channel / 2,
                // The first channel that is written takes the first pair, and the second the other.
                (_, true, false) => {
                    destination.written().take_while(|&other| other < channel).count() % 2 * 2
                }
            };
            let mut args = [Value::new(0); 4];
            for ((arg, source), &kind) in args.iter_mut().zip(sources).zip(kinds) {
                *arg = this.read(source, position, kind)?;
            }
            Ok(rule.apply(&mut this.builder, args, kinds.len())?)
        })?;
        Ok(true)
    }
}
