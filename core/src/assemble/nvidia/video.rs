//! The syntax of the video operations, on one part of a register or on all its halves or bytes.

use super::arithmetic::type_pair;
use super::operands::Number::{self, Integer};
use super::operands::Operands;
use super::suffixes::Suffixes;
use crate::chip::nvidia::*;
use crate::error::{Result, malformed};

pub fn scalar(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    match mnemonic {
        "VADD" | "VMAD" => o.plain(3, Number::Magnitude)?,
        "VABSDIFF" | "VMNMX" | "VSHL" | "VSHR" | "VSET" => o.plain(3, Integer)?,
        "VSETP" => o.setp(3, Integer)?,
        _ => return Ok(None),
    }
    let shifts = matches!(mnemonic, "VSHL" | "VSHR");
    let usual_b = match (o.instruction.src[1].operand, shifts) {
        (Operand::Imm(_), true) => IntType::U16,
        (Operand::Imm(_), false) => IntType::S16,
        (_, true) => IntType::U32,
        (_, false) => IntType::S32,
    };
    let (a, b) = type_pair(m)?.unwrap_or((IntType::S32, usual_b));
    if let (IntType::S16, Operand::Imm(bits @ 0x8000..=0xffff)) =
        (b, &mut o.instruction.src[1].operand)
    {
        *bits = *bits as i16 as u32;
    }
    let signed_result = match mnemonic {
        "VADD" | "VMNMX" | "VSHL" | "VSHR" => !m.flag("UD"),
        _ => m.flag("SD"),
    };
    let video = Video { a, b, signed_result, saturate: m.flag("SAT"), merge: m.optional() };
    Ok(Some(match mnemonic {
        "VADD" => Op::Vadd { video, plus_one: m.flag("PO") },
        "VABSDIFF" => Op::Vabsdiff(video),
        "VMNMX" => Op::Vmnmx { video, max: m.flag("MX") },
        "VMAD" => Op::Vmad { video, scale: m.optional(), plus_one: m.flag("PO") },
        "VSHL" => Op::Vshl { video, wrap: m.flag("W") },
        "VSHR" => Op::Vshr { video, wrap: m.flag("W") },
        "VSET" => Op::Vset { video, compare: m.required()? },
        _ => Op::Vsetp { video, compare: m.required()?, combine: m.required()? },
    }))
}

pub fn vector(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let named = |lanes: &VectorLanes| Some((mnemonic.strip_suffix(lanes.name())?, *lanes));
    let Some((name, lanes)) = VectorLanes::ALL.iter().find_map(named) else { return Ok(None) };
    let op = match name {
        "VADD" => VectorOp::Add { average: m.flag("AVRG") },
        "VABSDIFF" => VectorOp::AbsDiff,
        "VMNMX" => VectorOp::MinMax { max: m.flag("MX") },
        "VSET" => VectorOp::Set(m.required()?),
        // After `.C`, which clamps the count, a `.W` is the last lane.
        "VSHL" | "VSHR" => {
            VectorOp::Shift { right: name == "VSHR", wrap: !m.flag("C") && m.flag("W") }
        }
        "VSEL" => VectorOp::Select,
        _ => return Ok(None),
    };
    let [usual_a, usual_b] = lanes.usual_selectors(op);
    o.reg_result(0)?;
    let a = o.source_with_selector(Integer, lanes)?.unwrap_or(usual_a);
    let second = if matches!(op, VectorOp::Add { .. }) { Number::Magnitude } else { Integer };
    let b = o.source_with_selector(second, lanes)?.unwrap_or(usual_b);
    o.source(Integer)?;

    let signed_a = lane_is_signed(m, lanes)?;
    let signed_b = !matches!(op, VectorOp::Shift { .. }) && lane_is_signed(m, lanes)?;
    if let Operand::Imm(bits) = &mut o.instruction.src[1].operand
        && signed_b
        && *bits >> (lanes.bits() - 1) == 1
    {
        *bits |= u32::MAX << lanes.bits();
    }
    let signed_result = match op {
        VectorOp::AbsDiff | VectorOp::Set(_) => m.flag("SD"),
        _ => !m.flag("UD"),
    };
    let (saturate, merge) = (m.flag("SAT"), m.optional());
    let mask = m.read_one(lane_mask).unwrap_or(lanes.all());
    let vector = Vector { lanes, signed_a, signed_b, signed_result, saturate, merge, mask, a, b };
    Ok(Some(Op::Vector(op, vector)))
}

fn lane_is_signed(m: &mut Suffixes, lanes: VectorLanes) -> Result<bool> {
    match m.find::<IntType>() {
        Some(ty) if ty.bits() != lanes.bits() => {
            Err(m.error(malformed!("a type must be as wide as a lane")))
        }
        ty => Ok(ty.is_none_or(IntType::is_signed)),
    }
}

/// Some of `XYZW`, in that order.
fn lane_mask(mut letters: &str) -> Option<u8> {
    let mut mask = 0;
    for (lane, letter) in "XYZW".chars().enumerate() {
        if let Some(rest) = letters.strip_prefix(letter) {
            (letters, mask) = (rest, mask | 1 << lane);
        }
    }
    (letters.is_empty() && mask != 0).then_some(mask)
}
