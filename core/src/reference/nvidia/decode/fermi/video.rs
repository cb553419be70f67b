//! The video operations.

use super::operands::*;
use crate::reference::nvidia::decode::vector::{Layout, Second};

pub fn scalar(f: &Fields) -> Option<Instruction> {
    let (a_type, a_part) = video_operand(f.unsigned(44..47), f.flag(6))?;
    let (b_type, b) =
        f.video_source(f.flag(47).then(|| (register(f, 26), f.unsigned(32..35))), 26, f.flag(5))?;
    let (a, types) = (a(f).with_part(a_part), Video { a: a_type, b: b_type, ..Video::default() });
    let merged = || Some(Video { merge: f.pick(55, VIDEO_MERGE)?, ..types });
    let video = || Some(Video { signed_result: f.flag(42), saturate: f.flag(9), ..merged()? });
    let (compare, c) = (|| f.pick(7, INT_COMPARE), || register(f, 49));
    let op = match f.unsigned(59..62) {
        0 => {
            let signs = f.signs(8, 7);
            let op = Op::Vadd { video: video()?, plus_one: signs.plus_one };
            return arithmetic(f, op, [a.with_neg(signs.first), b.with_neg(signs.second), c()]);
        }
        1 => Op::Vmnmx { video: video()?, max: f.flag(7) },
        2 => Op::Vabsdiff(video()?),
        3 => Op::Vset { video: merged()?, compare: compare()? },
        4 => Op::Vshr { video: video()?, wrap: f.flag(7) },
        5 => Op::Vshl { video: video()?, wrap: f.flag(7) },
        6 => {
            let (signs, video) = (f.signs(8, 7), Video { saturate: f.flag(9), ..types });
            let op = Op::Vmad { video, scale: f.pick(55, VIDEO_SCALE)?, plus_one: signs.plus_one };
            return arithmetic(f, op, [a.with_neg(signs.first), b, c().with_neg(signs.second)]);
        }
        _ => {
            return set_predicates(
                f,
                Op::Vsetp { video: types, compare: compare()?, combine: combine(f)? },
                [a, b, p(f)],
            );
        }
    };
    arithmetic(f, op, [a, b, c()])
}

pub fn vector(f: &Fields) -> Option<Instruction> {
    use VectorMerge::*;
    const MERGES: &[(u32, VectorMerge)] =
        &[(0, Replace), (1, EachMin), (2, EachMax), (4, Add), (5, Min), (6, Max)];
    let op = match f.unsigned(58..61) {
        0 => VectorOp::Add { average: f.signs(8, 7).plus_one },
        1 => VectorOp::MinMax { max: f.flag(7) },
        2 => VectorOp::AbsDiff,
        3 => VectorOp::Set(f.pick(7, INT_COMPARE)?),
        4 => VectorOp::Shift { right: true, wrap: f.flag(7) },
        5 => VectorOp::Shift { right: false, wrap: f.flag(7) },
        6 => VectorOp::Select,
        _ => return None,
    };
    let compares = matches!(op, VectorOp::Set(_));
    let layout = Layout {
        lanes: f.pick(61, &[VectorLanes::Four, VectorLanes::Two])?,
        signed_a: f.flag(6),
        signed_b: !matches!(op, VectorOp::Shift { .. }) && f.flag(5),
        signed_result: !compares && f.flag(57),
        saturate: !compares && f.flag(9),
        merge: f.find(44..47, MERGES)?,
        mask: [55, 34],
        selector_of_a: 40,
        second: match f.flag(47) {
            true => Second::Register { register: register(f, 26), selector: 36 },
            false => Second::Immediate(26),
        },
    };
    let (whole, b) = layout.read(f, op)?;
    let sources = match op {
        VectorOp::Add { .. } => {
            let signs = f.signs(8, 7);
            [a(f).with_neg(signs.first), b.with_neg(signs.second), register(f, 49)]
        }
        VectorOp::Select => [a(f), b, p(f)],
        _ => [a(f), b, register(f, 49)],
    };
    arithmetic(f, whole, sources)
}
