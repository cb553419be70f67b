//! The video operations on two halves or four bytes.

use super::operands::{VectorLanes::*, *};
use crate::reference::nvidia::decode::vector::{IMMEDIATE_SELECTOR, LATE_MERGE, Layout, Second};

/// With the fields that `VSET` and `VSEL` move. A comparison has no type of result to read.
fn layout(f: &Fields, lanes: VectorLanes, signs: [u32; 2], merge: u32) -> Option<Layout> {
    let (is_register, selector_of_a, selector) = match lanes {
        Four => (f.unsigned(31..35) != IMMEDIATE_SELECTOR, 35, 31),
        Two => (f.flag(53), 37, 33),
    };
    Some(Layout {
        lanes,
        signed_a: f.flag(signs[0]),
        signed_b: f.flag(signs[1]),
        signed_result: false,
        saturate: false,
        merge: f.find(merge..merge + 2, LATE_MERGE)?,
        mask: [54, 39],
        selector_of_a,
        second: match is_register {
            true => Second::Register { register: f.register(23), selector },
            false => Second::Immediate(23),
        },
    })
}

fn typed(f: &Fields, lanes: VectorLanes, merge: u32, saturate: u32) -> Option<Layout> {
    let layout = layout(f, lanes, [51, 52], merge)?;
    Some(Layout { signed_result: f.flag(41), saturate: f.flag(saturate), ..layout })
}

fn usual(f: &Fields, lanes: VectorLanes) -> Option<Layout> {
    typed(f, lanes, 56, if lanes == Four { 53 } else { 58 })
}

fn plain(f: &Fields, layout: Layout, op: VectorOp) -> Option<Instruction> {
    let (op, b) = layout.read(f, op)?;
    arithmetic(f, op, [a(f), b, c(f)])
}

fn add(f: &Fields, lanes: VectorLanes, mode: u32) -> Option<Instruction> {
    let signs = f.signs(mode + 1, mode);
    let (op, b) = usual(f, lanes)?.read(f, VectorOp::Add { average: signs.plus_one })?;
    arithmetic(f, op, [a(f).with_neg(signs.first), b.with_neg(signs.second), c(f)])
}

fn select(f: &Fields, lanes: VectorLanes, saturate: u32) -> Option<Instruction> {
    let layout = Layout { mask: [46, 39], ..typed(f, lanes, 48, saturate)? };
    let (op, b) = layout.read(f, VectorOp::Select)?;
    arithmetic(f, op, [a(f), b, p(f)])
}

pub fn vadd4(f: &Fields) -> Option<Instruction> {
    add(f, Four, 58)
}

pub fn vadd2(f: &Fields) -> Option<Instruction> {
    add(f, Two, 59)
}

pub fn vabsdiff4(f: &Fields) -> Option<Instruction> {
    plain(f, usual(f, Four)?, VectorOp::AbsDiff)
}

pub fn vabsdiff2(f: &Fields) -> Option<Instruction> {
    plain(f, usual(f, Two)?, VectorOp::AbsDiff)
}

pub fn vmnmx4(f: &Fields) -> Option<Instruction> {
    plain(f, usual(f, Four)?, VectorOp::MinMax { max: f.flag(58) })
}

pub fn vmnmx2(f: &Fields) -> Option<Instruction> {
    plain(f, usual(f, Two)?, VectorOp::MinMax { max: f.flag(59) })
}

pub fn vset4(f: &Fields) -> Option<Instruction> {
    plain(f, layout(f, Four, [41, 58], 56)?, VectorOp::Set(f.pick(51, INT_COMPARE)?))
}

pub fn vset2(f: &Fields) -> Option<Instruction> {
    plain(f, layout(f, Two, [41, 56], 51)?, VectorOp::Set(f.pick(57, INT_COMPARE)?))
}

pub fn vsel4(f: &Fields) -> Option<Instruction> {
    select(f, Four, 53)
}

pub fn vsel2(f: &Fields) -> Option<Instruction> {
    select(f, Two, 54)
}
