//! The syntax of the operations on pairs of halves.

use super::operands::{Number::Halves, Operands};
use super::suffixes::Suffixes;
use crate::chip::nvidia::*;
use crate::error::Result;

pub fn operation(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    // Their long forms end in `_32I`.
    let mnemonic = if o.long { mnemonic.strip_suffix('_').unwrap_or_default() } else { mnemonic };
    Ok(Some(match mnemonic {
        "HADD2" => {
            Op::Hadd2 { result: arithmetic(2, m, o)?, ftz: m.flag("FTZ"), saturate: m.flag("SAT") }
        }
        "HMUL2" => Op::Hmul2 {
            result: arithmetic(2, m, o)?,
            denormals: m.optional(),
            saturate: m.flag("SAT"),
        },
        "HFMA2" => Op::Hfma2 {
            result: arithmetic(3, m, o)?,
            denormals: m.optional(),
            saturate: m.flag("SAT"),
        },
        "HSET2" => {
            o.plain(3, Halves)?;
            let (compare, combine) = (m.required()?, m.required()?);
            Op::Hset2 { compare, combine, ftz: m.flag("FTZ"), float_result: m.flag("BF") }
        }
        "HSETP2" => {
            o.setp(3, Halves)?;
            let (compare, combine) = (m.required()?, m.required()?);
            Op::Hsetp2 { compare, combine, ftz: m.flag("FTZ"), both: m.flag("H_AND") }
        }
        _ => return Ok(None),
    }))
}

/// Reads the operands. A merge also has its result as a source, which the text leaves out.
fn arithmetic(sources: usize, m: &mut Suffixes, o: &mut Operands) -> Result<HalfResult> {
    let result: HalfResult = m.optional();
    o.plain(sources, Halves)?;
    if let (true, Dst::Reg(Reg(old))) = (result.merges(), o.instruction.dst[0]) {
        o.push(Src::reg(old));
    }
    Ok(result)
}
