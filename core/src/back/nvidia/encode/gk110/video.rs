//! The video operations, which work on bytes and halves of registers.

use super::*;
use crate::error::unencodable;
use Class::{Immediate, Plain};

#[inline]
pub fn encode(w: &mut Word) -> bool {
    match w.op() {
        Op::Vadd { video, plus_one } => {
            arithmetic(w, Immediate, 0x000, video);
            fields! { w: 52 => video.b.is_signed(), 59..=60 => w.sum_signs(plus_one) }
        }
        Op::Vabsdiff(video) => {
            arithmetic(w, Plain, 0xa00, video);
            fields! { w: 52 => video.b.is_signed() }
        }
        Op::Vmnmx { video, max } => {
            arithmetic(w, Immediate, 0xe00, video);
            fields! { w: 52 => video.b.is_signed(), 59 => max }
        }
        Op::Vshr { video, wrap } => shift(w, 0xb00, video, wrap),
        Op::Vshl { video, wrap } => shift(w, 0xb80, video, wrap),
        Op::Vmad { video, scale, plus_one } => {
            w.require(!video.signed_result && video.merge == VideoMerge::None, VIDEO_MODIFIER);
            three_sources(w, Plain, 0xf80, video);
            fields! { w:
                52 => video.b.is_signed(), 54..=55 => scale, 56..=57 => w.product_signs(plus_one),
                58 => video.saturate,
            }
        }
        Op::Vset { video, compare } => {
            w.require(!video.signed_result && !video.saturate, VIDEO_MODIFIER);
            three_sources(w, Plain, 0x000, video);
            fields! { w: 52 => video.b.is_signed(), 54..=56 => video.merge, 57..=59 => compare }
        }
        Op::Vsetp { video, compare, combine } => {
            let types_alone = Video { a: video.a, b: video.b, ..Video::default() };
            w.require(video == types_alone, VIDEO_MODIFIER);
            two_sources(w, Plain, 0x878, video);
            predicate_results(w);
            combination(w, C, combine);
            let compare = w.code(3, compare);
            fields! { w: 46..=47 => compare, 50 => compare.above(2), 52 => video.b.is_signed() }
        }
        Op::Vector(op, vector) => return vectors::encode(w, op, vector),
        _ => return false,
    }
    true
}

fn two_sources(w: &mut Word, class: Class, top: u16, video: Video) {
    classed(w, class, top);
    fields! { w: 10..=17 => w.reg(A), 39..=41 => video_selector(video.a, w.part(A)), 51 => video.a.is_signed() }
    if let Operand::Imm(bits) = w.operand(B) {
        fields! { w: 23..=38 => VideoImmediate(bits, video.b) }
    } else {
        fields! { w: 23..=30 => w.reg(B), 31..=33 => video_selector(video.b, w.part(B)), 53 => true }
    }
}

fn three_sources(w: &mut Word, class: Class, top: u16, video: Video) {
    two_sources(w, class, top, video);
    fields! { w: 2..=9 => w.dst(), 42..=49 => w.reg(C), 50 => w.sets_cc() }
}

fn arithmetic(w: &mut Word, class: Class, top: u16, video: Video) {
    three_sources(w, class, top, video);
    fields! { w: 54..=56 => video.merge, 57 => video.signed_result, 58 => video.saturate }
}

fn shift(w: &mut Word, top: u16, video: Video, wrap: bool) {
    w.require(!video.b.is_signed(), unencodable!("a signed shift count"));
    arithmetic(w, Plain, top, video);
    fields! { w: 52 => wrap }
}
