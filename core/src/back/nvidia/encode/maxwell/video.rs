//! The video operations, which work on bytes and halves of registers.

use super::*;
use crate::back::nvidia::encode::vectors::{IMMEDIATE_BYTE, SecondSource, VectorFields};
use crate::error::unencodable;

#[inline]
pub fn encode(w: &mut Word) -> bool {
    match w.op() {
        Op::Vadd { video, plus_one } => {
            arithmetic(w, 0x2000, video);
            let signs = w.sum_signs(plus_one);
            fields! { w: 49 => video.b.is_signed(), 56..=57 => signs }
        }
        Op::Vabsdiff(video) => {
            arithmetic(w, 0x5400, video);
            fields! { w: 49 => video.b.is_signed() }
        }
        Op::Vmnmx { video, max } => {
            arithmetic(w, 0x3a00, video);
            fields! { w: 49 => video.b.is_signed(), 56 => max }
        }
        Op::Vshl { video, wrap } => shift(w, 0x5700, video, wrap),
        Op::Vshr { video, wrap } => shift(w, 0x5600, video, wrap),
        Op::Vmad { video, scale, plus_one } => {
            w.require(!video.signed_result && video.merge == VideoMerge::None, VIDEO_MODIFIER);
            three_sources(w, 0x5f00, video);
            let signs = w.product_signs(plus_one);
            fields! { w:
                49 => video.b.is_signed(), 51..=52 => scale, 53..=54 => signs, 55 => video.saturate,
            }
        }
        Op::Vset { video, compare } => {
            w.require(!video.signed_result && !video.saturate, VIDEO_MODIFIER);
            three_sources(w, 0x4000, video);
            fields! { w: 49 => video.b.is_signed(), 51..=53 => video.merge, 54..=56 => compare }
        }
        Op::Vsetp { video, compare, combine } => {
            w.require(
                video == Video { a: video.a, b: video.b, ..Video::default() },
                VIDEO_MODIFIER,
            );
            two_sources(w, 0x50f0, video);
            predicate_results(w);
            combination(w, C, combine);
            let compare = w.code(3, compare);
            fields! { w: 43..=44 => compare, 47 => compare.above(2), 49 => video.b.is_signed() }
        }
        Op::Vector(VectorOp::AbsDiff, vector) if vector.lanes == VectorLanes::Four => {
            differences_of_bytes(w, vector)
        }
        _ => return false,
    }
    true
}

fn two_sources(w: &mut Word, top: u16, video: Video) {
    opcode(w, top);
    fields! { w: 8..=15 => w.reg(A), 36..=38 => video_selector(video.a, w.part(A)), 48 => video.a.is_signed() }
    if let Operand::Imm(bits) = w.operand(B) {
        fields! { w: 20..=35 => VideoImmediate(bits, video.b) }
    } else {
        fields! { w: 20..=27 => w.reg(B), 28..=30 => video_selector(video.b, w.part(B)), 50 => true }
    }
}

fn three_sources(w: &mut Word, top: u16, video: Video) {
    two_sources(w, top, video);
    fields! { w: 0..=7 => w.dst(), 39..=46 => w.reg(C), 47 => w.sets_cc() }
}

fn arithmetic(w: &mut Word, top: u16, video: Video) {
    three_sources(w, top, video);
    fields! { w: 51..=53 => video.merge, 54 => video.signed_result, 55 => video.saturate }
}

fn shift(w: &mut Word, top: u16, video: Video, wrap: bool) {
    w.require(!video.b.is_signed(), unencodable!("a signed shift count"));
    arithmetic(w, top, video);
    fields! { w: 49 => wrap }
}

fn differences_of_bytes(w: &mut Word, vector: Vector) {
    let VectorFields { selector_a, b, mask, merge } =
        VectorFields::of(w, VectorOp::AbsDiff, vector);
    opcode(w, 0x5000);
    result_and_a(w);
    fields! { w:
        32..=35 => selector_a, 36..=37 => mask.above(2), 38 => vector.signed_result, 39..=46 => w.reg(C),
        47 => w.sets_cc(), 48 => vector.signed_a, 49 => vector.signed_b, 50 => vector.saturate,
        51..=52 => mask, 53..=54 => merge,
    }
    match b {
        SecondSource::Register { selector } => {
            fields! { w: 20..=27 => w.reg(B), 28..=31 => selector }
        }
        SecondSource::Immediate(bits) => fields! { w: 20..=27 => bits, 28..=31 => IMMEDIATE_BYTE },
    }
}
