//! The video operations, which work on bytes and halves of registers.

use super::*;
use crate::back::nvidia::encode::vectors::{SecondSource, VectorFields, sum_mode};

#[inline]
pub fn encode(w: &mut Word) -> bool {
    match w.op() {
        Op::Vadd { video, plus_one } => {
            arithmetic(w, 0xc0, video);
            fields! { w: 7..=8 => w.sum_signs(plus_one) }
        }
        Op::Vmnmx { video, max } => {
            arithmetic(w, 0xc8, video);
            fields! { w: 7 => max }
        }
        Op::Vabsdiff(video) => arithmetic(w, 0xd0, video),
        op @ (Op::Vshr { video, wrap } | Op::Vshl { video, wrap }) => {
            arithmetic(w, if matches!(op, Op::Vshr { .. }) { 0xe0 } else { 0xe8 }, video);
            fields! { w: 7 => wrap }
        }
        Op::Vmad { video, scale, plus_one } => {
            w.require(!video.signed_result && video.merge == VideoMerge::None, VIDEO_MODIFIER);
            three_sources(w, 0xf0, video);
            fields! { w: 7..=8 => w.product_signs(plus_one), 9 => video.saturate, 55..=56 => scale }
        }
        Op::Vset { video, compare } => {
            w.require(!video.signed_result && !video.saturate, VIDEO_MODIFIER);
            three_sources(w, 0xd8, video);
            fields! { w: 7..=9 => compare, 55..=57 => video.merge }
        }
        Op::Vsetp { video, compare, combine } => {
            w.require(
                video == Video { a: video.a, b: video.b, ..Video::default() },
                VIDEO_MODIFIER,
            );
            two_sources(w, 0xf8, video);
            predicate_results(w);
            combination(w, C, combine);
            fields! { w: 7..=9 => compare }
        }
        Op::Vector(op, vector) => lanes(w, op, vector),
        _ => return false,
    }
    true
}

fn two_sources(w: &mut Word, top: u8, video: Video) {
    opcode(w, Class::Other, top);
    fields! { w:
        5 => video.b.is_signed(), 6 => video.a.is_signed(), 20..=25 => w.reg(A),
        44..=46 => video_selector(video.a, w.part(A)),
    }
    match w.operand(B) {
        Operand::Imm(bits) => fields! { w: 26..=41 => VideoImmediate(bits, video.b) },
        _ => fields! { w:
            26..=31 => w.reg(B), 32..=34 => video_selector(video.b, w.part(B)), 47 => true,
        },
    }
}

fn three_sources(w: &mut Word, top: u8, video: Video) {
    two_sources(w, top, video);
    fields! { w: 14..=19 => w.dst(), 48 => w.sets_cc(), 49..=54 => w.reg(C) }
}

fn arithmetic(w: &mut Word, top: u8, video: Video) {
    three_sources(w, top, video);
    fields! { w: 9 => video.saturate, 42 => video.signed_result, 55..=57 => video.merge }
}

fn lanes(w: &mut Word, op: VectorOp, vector: Vector) {
    let VectorFields { selector_a, b, mask, merge } = VectorFields::of(w, op, vector);
    let top = match op {
        VectorOp::Add { .. } => 0x80,
        VectorOp::MinMax { .. } => 0x84,
        VectorOp::AbsDiff => 0x88,
        VectorOp::Set(_) => 0x8c,
        VectorOp::Shift { right: true, .. } => 0x90,
        VectorOp::Shift { right: false, .. } => 0x94,
        VectorOp::Select => 0x98,
    };
    opcode(w, Class::Other, top);
    fields! { w:
        5 => vector.signed_b, 6 => vector.signed_a, 9 => vector.saturate, 14..=19 => w.dst(),
        20..=25 => w.reg(A), 44..=46 => merge, 48 => w.sets_cc(), 55..=56 => mask,
        34..=35 => mask.above(2), 57 => vector.signed_result, 61 => vector.lanes == VectorLanes::Two,
    }
    match op {
        VectorOp::Add { average } => fields! { w: 7..=8 => sum_mode(w, average) },
        VectorOp::MinMax { max: flag } | VectorOp::Shift { wrap: flag, .. } => {
            fields! { w: 7 => flag }
        }
        VectorOp::Set(compare) => fields! { w: 7..=9 => compare },
        VectorOp::AbsDiff | VectorOp::Select => {}
    }
    match op {
        VectorOp::Select => fields! { w: 49..=52 => w.pred(C) },
        _ => fields! { w: 49..=54 => w.reg(C) },
    }
    match (b, vector.lanes) {
        (SecondSource::Register { selector }, _) => {
            fields! { w: 26..=31 => w.reg(B), 36..=39 => selector, 40..=43 => selector_a, 47 => true }
        }
        (SecondSource::Immediate(bits), VectorLanes::Four) => {
            fields! { w: 26..=33 => bits, 40..=43 => selector_a }
        }
        (SecondSource::Immediate(bits), VectorLanes::Two) => {
            fields! { w: 26..=41 => bits, 42..=43 => selector_a }
        }
    }
}
