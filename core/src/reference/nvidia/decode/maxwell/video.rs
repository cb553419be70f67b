//! The video operations.

use super::operands::*;
use crate::reference::nvidia::decode::vector::{IMMEDIATE_SELECTOR, LATE_MERGE, Layout, Second};

/// The operands and their types. A shift's count is unsigned, and uses that bit for wrapping.
fn operands(f: &Fields, signed_b: bool) -> Option<(Video, Src, Src)> {
    let (a_type, a_part) = video_operand(f.unsigned(36..39), f.flag(48))?;
    let register = f.flag(50).then(|| (f.register(20), f.unsigned(28..31)));
    let (b_type, b) = f.video_source(register, 20, signed_b)?;
    Some((Video { a: a_type, b: b_type, ..Video::default() }, a(f).with_part(a_part), b))
}

fn merged(f: &Fields, signed_b: bool) -> Option<(Video, [Src; 3])> {
    let (types, a, b) = operands(f, signed_b)?;
    let merge = f.pick(51, VIDEO_MERGE)?;
    Some((Video { signed_result: f.flag(54), saturate: f.flag(55), merge, ..types }, [a, b, c(f)]))
}

pub fn vadd(f: &Fields) -> Option<Instruction> {
    let ((video, [a, b, c]), signs) = (merged(f, f.flag(49))?, f.signs(57, 56));
    let op = Op::Vadd { video, plus_one: signs.plus_one };
    arithmetic(f, op, [a.with_neg(signs.first), b.with_neg(signs.second), c])
}

pub fn vabsdiff(f: &Fields) -> Option<Instruction> {
    let (video, src) = merged(f, f.flag(49))?;
    arithmetic(f, Op::Vabsdiff(video), src)
}

pub fn vmnmx(f: &Fields) -> Option<Instruction> {
    let (video, src) = merged(f, f.flag(49))?;
    arithmetic(f, Op::Vmnmx { video, max: f.flag(56) }, src)
}

pub fn shift(f: &Fields) -> Option<Instruction> {
    let ((video, src), wrap, left) = (merged(f, false)?, f.flag(49), f.flag(56));
    arithmetic(f, if left { Op::Vshl { video, wrap } } else { Op::Vshr { video, wrap } }, src)
}

pub fn vmad(f: &Fields) -> Option<Instruction> {
    let ((types, a, b), signs) = (operands(f, f.flag(49))?, f.signs(54, 53));
    let scale = f.pick(51, VIDEO_SCALE)?;
    let video = Video { saturate: f.flag(55), ..types };
    let op = Op::Vmad { video, scale, plus_one: signs.plus_one };
    arithmetic(f, op, [a.with_neg(signs.first), b, c(f).with_neg(signs.second)])
}

pub fn vset(f: &Fields) -> Option<Instruction> {
    let (types, a, b) = operands(f, f.flag(49))?;
    let video = Video { merge: f.pick(51, VIDEO_MERGE)?, ..types };
    arithmetic(f, Op::Vset { video, compare: f.pick(54, INT_COMPARE)? }, [a, b, c(f)])
}

pub fn vsetp(f: &Fields) -> Option<Instruction> {
    let (video, a, b) = operands(f, f.flag(49))?;
    let compare = INT_COMPARE[(f.unsigned(47..48) << 2 | f.unsigned(43..45)) as usize];
    set_predicates(f, Op::Vsetp { video, compare, combine: combine(f)? }, [a, b, p(f)])
}

pub fn vabsdiff4(f: &Fields) -> Option<Instruction> {
    let layout = Layout {
        lanes: VectorLanes::Four,
        signed_a: f.flag(48),
        signed_b: f.flag(49),
        signed_result: f.flag(38),
        saturate: f.flag(50),
        merge: f.find(53..55, LATE_MERGE)?,
        mask: [51, 36],
        selector_of_a: 32,
        second: match f.unsigned(28..32) {
            IMMEDIATE_SELECTOR => Second::Immediate(20),
            _ => Second::Register { register: f.register(20), selector: 28 },
        },
    };
    let (op, b) = layout.read(f, VectorOp::AbsDiff)?;
    arithmetic(f, op, [a(f), b, c(f)])
}
