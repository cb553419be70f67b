//! The syntax of the operations that only Fermi and Kepler have.

use super::arithmetic::{lanes, signed};
use super::memory::{is_raw, size, surface_data, surface_of};
use super::operands::{FLOAT, Number::Integer, Operands};
use super::suffixes::Suffixes;
use crate::chip::nvidia::*;
use crate::error::{Result, malformed};

pub fn operation(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "FSWZ" => {
            o.plain(2, FLOAT)?;
            let (round, ftz, ndv) = (m.optional(), m.flag("FTZ"), m.flag("NDV"));
            Op::Fswz { source: m.required()?, lanes: lanes(o)?, round, ftz, ndv }
        }
        "ISAD" => {
            o.plain(3, Integer)?;
            Op::Isad { signed: signed(m) }
        }
        "IMADSP" => {
            o.plain(3, Integer)?;
            Op::Imadsp(if m.flag("SD") {
                None
            } else {
                Some([m.required()?, m.required()?, m.required()?])
            })
        }
        "LDSLK" => {
            o.optional_pred_result(1)?;
            o.reg_result(0)?;
            Op::Ldslk { size: size(m), offset: o.address(24)? }
        }
        "STSUL" => {
            o.optional_pred_result(0)?;
            let offset = o.address(24)?;
            o.source(Integer)?;
            Op::Stsul { size: size(m), offset }
        }
        "VILD" => {
            o.reg_result(0)?;
            o.scanner.expect("v", malformed!("expected a vertex, as in `v[R0+0x1]`"))?;
            Op::Vild { offset: o.address(i16::BITS)? }
        }
        "TEXDEPBAR" => Op::Texdepbar(o.integer()?),
        _ => return Ok(None),
    }))
}

pub fn surface(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "SULEA" => {
            o.optional_pred_result(1)?;
            o.reg_result(0)?;
            o.bare_address()?;
            o.source(Integer)?;
            Op::Sulea { surface: surface_of(m, true)?, size: size(m) }
        }
        "SUCLAMP" => {
            o.optional_pred_result(1)?;
            o.plain(2, Integer)?;
            let sizes = ["R1", "R2", "R4", "R8", "R16"].iter().position(|size| m.flag(size));
            let log2_bytes = sizes
                .ok_or_else(|| m.error(malformed!("`SUCLAMP` needs a size, such as `.R4`")))?
                as u8;
            let (layout, two_d) = (m.required()?, !m.flag("1D") && m.flag("2D"));
            Op::Suclamp { layout, log2_bytes, two_d, signed: signed(m), offset: o.integer()? }
        }
        "SUBFM" => {
            o.optional_pred_result(1)?;
            o.plain(3, Integer)?;
            Op::Subfm { three_d: m.flag("3D") }
        }
        "SUEAU" => {
            o.plain(3, Integer)?;
            Op::Sueau
        }
        "SULDGA" => {
            o.reg_result(0)?;
            Op::Suldga(global_access(m, o, 2)?)
        }
        "SUSTGA" => Op::Sustga(global_access(m, o, 3)?),
        _ => return Ok(None),
    }))
}

fn global_access(m: &mut Suffixes, o: &mut Operands, sources: usize) -> Result<SurfaceAccess> {
    o.bare_address()?;
    o.sources(sources, Integer)?;
    // A size can be spelled like the type, which comes last.
    let (ty, raw) = (m.last()?, is_raw(m)?);
    Ok(SurfaceAccess { data: surface_data(m, raw), cache: m.optional(), clamp: m.optional(), ty })
}
