//! The syntax of the operations on registers.
//!
//! Each function here and in its siblings reads the modifiers and operands of the mnemonics that it
//! knows, and gives `None` for any other.

use super::operands::{DOUBLE, FLOAT, Number, Operands};
use super::suffixes::Suffixes;
use crate::chip::nvidia::*;
use crate::error::{Result, malformed};
use Number::Integer;

pub fn real(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let (op, sources, number) = match mnemonic {
        "FADD" => (
            Op::Fadd { round: m.optional(), ftz: m.flag("FTZ"), saturate: m.flag("SAT") },
            2,
            FLOAT,
        ),
        "FMUL" => {
            let (round, denormals, scale) = (m.optional(), m.optional(), m.optional());
            (Op::Fmul { round, denormals, scale, saturate: m.flag("SAT") }, 2, FLOAT)
        }
        "FFMA" => {
            let (round, denormals) = (m.optional(), m.optional());
            (Op::Ffma { round, denormals, saturate: m.flag("SAT") }, 3, FLOAT)
        }
        "FMNMX" => (Op::Fmnmx { ftz: m.flag("FTZ") }, 3, FLOAT),
        "FCMP" => (
            Op::Fcmp { compare: m.find().unwrap_or(FloatCompare::Gt), ftz: m.flag("FTZ") },
            3,
            FLOAT,
        ),
        "MUFU" => (Op::Mufu { function: m.required()?, saturate: m.flag("SAT") }, 1, FLOAT),
        "RRO" => (Op::Rro(m.required()?), 1, FLOAT),
        "DADD" => (Op::Dadd { round: m.optional() }, 2, DOUBLE),
        "DMUL" => (Op::Dmul { round: m.optional() }, 2, DOUBLE),
        "DFMA" => (Op::Dfma { round: m.optional() }, 3, DOUBLE),
        "DMNMX" => (Op::Dmnmx, 3, DOUBLE),
        "FSWZADD" => {
            o.plain(2, FLOAT)?;
            let lanes = lanes(o)?;
            let (round, ftz, ndv) = (m.optional(), m.flag("FTZ"), m.flag("NDV"));
            return Ok(Some(Op::Fswzadd { lanes, round, ftz, ndv }));
        }
        _ => return Ok(None),
    };
    o.plain(sources, number)?;
    Ok(Some(op))
}

pub fn lanes(o: &mut Operands) -> Result<[SwizzleOp; 4]> {
    o.word(malformed!("expected four lane operations, as in `PPPNNPZP`"), |word| {
        let lane = |index: usize| SwizzleOp::from_name(word.get(2 * index..2 * index + 2)?);
        Some([lane(0)?, lane(1)?, lane(2)?, lane(3)?]).filter(|_| word.len() == 8)
    })
}

pub fn compare(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "FSET" => {
            o.plain(3, FLOAT)?;
            let (compare, combine) = (m.required()?, m.required()?);
            Op::Fset { compare, combine, ftz: m.flag("FTZ"), float_result: m.flag("BF") }
        }
        "FSETP" => {
            o.setp(3, FLOAT)?;
            Op::Fsetp { compare: m.required()?, combine: m.required()?, ftz: m.flag("FTZ") }
        }
        "DSET" => {
            o.plain(3, DOUBLE)?;
            Op::Dset { compare: m.required()?, combine: m.required()?, float_result: m.flag("BF") }
        }
        "DSETP" => {
            o.setp(3, DOUBLE)?;
            Op::Dsetp { compare: m.required()?, combine: m.required()? }
        }
        "ISET" => {
            o.plain(3, Integer)?;
            let (compare, signed, combine) = (m.required()?, signed(m), m.required()?);
            Op::Iset { compare, signed, combine, extended: m.flag("X"), float_result: m.flag("BF") }
        }
        "ISETP" => {
            o.setp(3, Integer)?;
            let (compare, signed, combine) = (m.required()?, signed(m), m.required()?);
            Op::Isetp { compare, signed, combine, extended: m.flag("X") }
        }
        "FCHK" => {
            m.flag("DIVIDE");
            o.pred_result(0)?;
            o.sources(2, FLOAT)?;
            Op::Fchk
        }
        _ => return Ok(None),
    }))
}

pub fn predicates(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let condition_code = |o: &mut Operands| {
        o.word(malformed!("expected `CC`"), |word| (word == "CC").then_some(()))?;
        o.source(Integer)
    };
    let flags = |o: &mut Operands| o.word(malformed!("expected `PR` or `CC`"), Flags::from_name);
    Ok(Some(match mnemonic {
        "PSET" => {
            o.plain(3, Integer)?;
            Op::Pset { op: m.required()?, combine: m.required()?, float_result: m.flag("BF") }
        }
        "PSETP" => {
            o.setp(3, Integer)?;
            Op::Psetp { op: m.required()?, combine: m.required()? }
        }
        "CSET" => {
            o.plain(0, Integer)?;
            condition_code(o)?;
            Op::Cset {
                condition: m.required()?,
                combine: m.required()?,
                float_result: m.flag("BF"),
            }
        }
        "CSETP" => {
            o.setp(0, Integer)?;
            condition_code(o)?;
            Op::Csetp { condition: m.required()?, combine: m.required()? }
        }
        "P2R" => {
            o.reg_result(0)?;
            let flags = flags(o)?;
            o.sources(2, Number::Field)?;
            Op::P2r { flags, byte: m.optional() }
        }
        "R2P" => {
            let flags = flags(o)?;
            o.source(Integer)?;
            if o.more() {
                o.source(Number::Field)?
            } else {
                o.push(Src::imm(Flags::USUAL_MASK))
            }
            Op::R2p(flags)
        }
        "VOTE" => {
            o.instruction.dst[0] = Dst::RZ;
            if o.sees_register() {
                o.reg_result(0)?;
            }
            o.pred_result(1)?;
            o.source(Integer)?;
            Op::Vote(m.required()?)
        }
        _ => return Ok(None),
    }))
}

/// Integers are signed unless they are marked.
pub fn signed(m: &mut Suffixes) -> bool {
    m.flag("S32") || !m.flag("U32")
}

/// Whether each factor is signed. Their types are given both or not at all.
fn factor_signs(m: &mut Suffixes, usual: IntType) -> Result<(bool, bool)> {
    let (a, b) = type_pair(m)?.unwrap_or((usual, usual));
    if a.bits() != usual.bits() || b.bits() != usual.bits() {
        return Err(m.error(malformed!("this operation has no factors of such a width")));
    }
    Ok((a.is_signed(), b.is_signed()))
}

pub fn type_pair(m: &mut Suffixes) -> Result<Option<(IntType, IntType)>> {
    m.find().map(|a| Ok((a, m.required()?))).transpose()
}

pub fn integer(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let (op, sources) = match mnemonic {
        "IADD" => {
            (Op::Iadd { saturate: m.flag("SAT"), extended: m.flag("X"), plus_one: m.flag("PO") }, 2)
        }
        "IMUL" => {
            let (signed_a, signed_b) = factor_signs(m, IntType::S32)?;
            (Op::Imul { signed_a, signed_b, high: m.flag("HI") }, 2)
        }
        "IMAD" => {
            let (signed_a, signed_b) = factor_signs(m, IntType::S32)?;
            let [high, saturate, extended, plus_one] =
                ["HI", "SAT", "X", "PO"].map(|it| m.flag(it));
            (Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one }, 3)
        }
        "IMNMX" => (Op::Imnmx { signed: signed(m), step: m.optional() }, 3),
        "ICMP" => (Op::Icmp { compare: m.required()?, signed: signed(m) }, 3),
        "SHL" => (Op::Shl { wrap: m.flag("W"), extended: m.flag("X") }, 2),
        "SHR" => {
            let [wrap, reverse, extended] = ["W", "BREV", "X"].map(|it| m.flag(it));
            (Op::Shr { signed: signed(m), wrap, reverse, extended }, 2)
        }
        "SHF" => {
            let [left, right, wrap, high, extended] =
                ["L", "R", "W", "HI", "X"].map(|it| m.flag(it));
            if left == right {
                return Err(m.error(malformed!("`SHF` needs either `.L` or `.R`")));
            }
            let both = m.flag("XHI");
            let (high, extended) = (high || both, extended || both);
            (Op::Shf { right, ty: m.optional(), wrap, high, extended }, 3)
        }
        "BFE" => (Op::Bfe { signed: signed(m), reverse: m.flag("BREV") }, 2),
        "BFI" => (Op::Bfi, 3),
        "FLO" => (Op::Flo { signed: signed(m), shift_amount: m.flag("SH") }, 1),
        "PRMT" => (Op::Prmt(m.optional()), 3),
        "SEL" => (Op::Sel, 3),
        _ => return Ok(None),
    };
    o.plain(sources, Integer)?;
    Ok(Some(op))
}

/// The integer operations with more than a result and sources.
pub fn irregular(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "IADD3" => {
            o.plain(3, Number::Field)?;
            Op::Iadd3 { shift: m.optional(), extended: m.flag("X") }
        }
        "XMAD" => {
            let (signed_a, signed_b) = factor_signs(m, IntType::U16)?;
            o.plain(3, if signed_b { Number::SignedHalf } else { Integer })?;
            let [shift_product, merge, extended] = ["PSL", "MRG", "X"].map(|it| m.flag(it));
            Op::Xmad { signed_a, signed_b, shift_product, merge, addend: m.optional(), extended }
        }
        "ISCADD" => {
            o.plain(2, Integer)?;
            Op::Iscadd { shift: o.integer()?, plus_one: m.flag("PO") }
        }
        "LEA" => {
            let high = m.flag("HI");
            o.optional_pred_result(1)?;
            o.plain(2, Integer)?;
            if high {
                o.optional_register()?;
            }
            Op::Lea { shift: o.integer_or(0)?, high, extended: m.flag("X") }
        }
        "LOP" => {
            o.optional_pred_result(1)?;
            o.plain(2, Integer)?;
            Op::Lop { op: m.required()?, test: m.optional(), extended: m.flag("X") }
        }
        "LOP3" => {
            m.flag("LUT");
            o.optional_pred_result(1)?;
            o.plain(3, Integer)?;
            Op::Lop3 { table: o.integer()?, test: m.optional(), extended: m.flag("X") }
        }
        "POPC" => {
            o.plain(1, Integer)?;
            o.source_or(Src::NONE)?;
            Op::Popc
        }
        _ => return Ok(None),
    }))
}

pub fn transfer(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "F2F" => {
            let (to, from) = (m.required()?, m.required()?);
            o.plain(1, Number::Real(from))?;
            let rounding = match m.find() {
                Some(round) => FloatRounding::Integer(round),
                None if m.flag("PASS") => FloatRounding::Pass,
                None => FloatRounding::Precision(m.optional()),
            };
            Op::F2f { to, from, rounding, ftz: m.flag("FTZ"), saturate: m.flag("SAT") }
        }
        "F2I" => {
            let (to, from) = (m.required()?, m.required()?);
            o.plain(1, Number::Real(from))?;
            Op::F2i { to, from, round: m.optional(), ftz: m.flag("FTZ") }
        }
        "I2F" => {
            o.plain(1, Integer)?;
            Op::I2f { to: m.required()?, from: m.required()?, round: m.optional() }
        }
        "I2I" => {
            o.plain(1, Integer)?;
            Op::I2i { to: m.required()?, from: m.required()?, saturate: m.flag("SAT") }
        }
        "MOV" => {
            o.plain(1, Integer)?;
            Op::Mov { lanes: o.integer_or(0xf)? }
        }
        "S2R" => Op::S2r(special_register(o)?),
        "CS2R" => Op::Cs2r(special_register(o)?),
        "SHFL" => {
            o.pred_result(1)?;
            o.plain(3, Integer)?;
            Op::Shfl(m.required()?)
        }
        _ => return Ok(None),
    }))
}

fn special_register(o: &mut Operands) -> Result<SpecialReg> {
    o.reg_result(0)?;
    o.word(malformed!("expected a special register"), |name| {
        SpecialReg::from_name(name)
            .or_else(|| name.strip_prefix("SR")?.parse().ok().map(SpecialReg))
    })
}
