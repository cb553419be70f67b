//! The scalar video operations.

use super::operands::*;

/// The operands and their types. A shift's count is unsigned, and uses that bit for wrapping.
fn operands(f: &Fields, signed_b: bool) -> Option<(Video, Src, Src)> {
    let (a_type, a_part) = video_operand(f.unsigned(39..42), f.flag(51))?;
    let register = f.flag(53).then(|| (f.register(23), f.unsigned(31..34)));
    let (b_type, b) = f.video_source(register, 23, signed_b)?;
    Some((Video { a: a_type, b: b_type, ..Video::default() }, a(f).with_part(a_part), b))
}

fn merged(f: &Fields, signed_b: bool) -> Option<(Video, [Src; 3])> {
    let (types, a, b) = operands(f, signed_b)?;
    let merge = f.pick(54, VIDEO_MERGE)?;
    Some((Video { signed_result: f.flag(57), saturate: f.flag(58), merge, ..types }, [a, b, c(f)]))
}

pub fn vadd(f: &Fields) -> Option<Instruction> {
    let ((video, [a, b, c]), signs) = (merged(f, f.flag(52))?, f.signs(60, 59));
    let op = Op::Vadd { video, plus_one: signs.plus_one };
    arithmetic(f, op, [a.with_neg(signs.first), b.with_neg(signs.second), c])
}

pub fn vabsdiff(f: &Fields) -> Option<Instruction> {
    let (video, src) = merged(f, f.flag(52))?;
    arithmetic(f, Op::Vabsdiff(video), src)
}

pub fn vmnmx(f: &Fields) -> Option<Instruction> {
    let (video, src) = merged(f, f.flag(52))?;
    arithmetic(f, Op::Vmnmx { video, max: f.flag(59) }, src)
}

pub fn shift(f: &Fields) -> Option<Instruction> {
    let ((video, src), wrap, left) = (merged(f, false)?, f.flag(52), f.flag(59));
    arithmetic(f, if left { Op::Vshl { video, wrap } } else { Op::Vshr { video, wrap } }, src)
}

pub fn vmad(f: &Fields) -> Option<Instruction> {
    let ((types, a, b), signs) = (operands(f, f.flag(52))?, f.signs(57, 56));
    let (video, scale) = (Video { saturate: f.flag(58), ..types }, f.pick(54, VIDEO_SCALE)?);
    let op = Op::Vmad { video, scale, plus_one: signs.plus_one };
    arithmetic(f, op, [a.with_neg(signs.first), b, c(f).with_neg(signs.second)])
}

pub fn vset(f: &Fields) -> Option<Instruction> {
    let (types, a, b) = operands(f, f.flag(52))?;
    let video = Video { merge: f.pick(54, VIDEO_MERGE)?, ..types };
    arithmetic(f, Op::Vset { video, compare: f.pick(57, INT_COMPARE)? }, [a, b, c(f)])
}

pub fn vsetp(f: &Fields) -> Option<Instruction> {
    let (video, a, b) = operands(f, f.flag(52))?;
    let compare = INT_COMPARE[(f.unsigned(50..51) << 2 | f.unsigned(46..48)) as usize];
    set_predicates(f, Op::Vsetp { video, compare, combine: combine(f)? }, [a, b, p(f)])
}
