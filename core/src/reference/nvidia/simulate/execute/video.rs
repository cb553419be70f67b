//! Operations on parts of registers.

use super::super::lanes::{Mask, WARP_SIZE};
use super::compare::Relation;
use super::operands::{extend, part_shift};
use super::{Execution, Result};
use crate::chip::nvidia::{IntCompare, IntField, IntType, Operand, Video, VideoMerge, VideoScale};

type Values = [i64; WARP_SIZE];

pub fn saturated(value: i128, bits: u32, signed: bool) -> i128 {
    let limit = 1 << (bits - u32::from(signed));
    value.clamp(if signed { -limit } else { 0 }, limit - 1)
}

fn merged(video: Video, value: i128, c: u32) -> u32 {
    let (position, bits) = match video.merge {
        VideoMerge::High16 => (16, 16),
        VideoMerge::Low16 => (0, 16),
        VideoMerge::Byte0 => (0, 8),
        VideoMerge::Byte2 => (16, 8),
        _ => (0, 32),
    };
    let value = if video.saturate { saturated(value, bits, video.signed_result) } else { value };
    let other = i128::from(extend(c, 32, video.signed_result));
    let mask = u32::MAX >> (32 - bits) << position;
    match video.merge {
        VideoMerge::Add => (value + other) as u32,
        VideoMerge::Min => value.min(other) as u32,
        VideoMerge::Max => value.max(other) as u32,
        _ => c & !mask | (value as u32) << position & mask,
    }
}

fn field(value: u32, field: IntField) -> i64 {
    match field {
        IntField::U32 => extend(value, 32, false),
        IntField::S32 => extend(value, 32, true),
        IntField::U24 => extend(value, 24, false),
        IntField::S24 => extend(value, 24, true),
        IntField::U16Low => extend(value, 16, false),
        IntField::S16Low => extend(value, 16, true),
        IntField::U16High => extend(value >> 16, 16, false),
        IntField::S16High => extend(value >> 16, 16, true),
    }
}

/// The parts that the top six bits of an image's pitch choose.
fn described_fields(pitch: u32) -> [IntField; 3] {
    use IntField::{U16High, U16Low, U24, U32};
    let choose = |fields: [IntField; 4], shift: u32| fields[(pitch >> shift & 3) as usize];
    [
        choose([U32, U24, U16Low, U16High], 30),
        choose([U16Low, U24, U16Low, U24], 28),
        choose([U32, U24, U16Low, U32], 26),
    ]
}

impl Execution<'_, '_> {
    fn video_source(&self, index: usize, ty: IntType) -> Result<Values> {
        let (src, bits) = (self.src(index), self.word(index, 0)?);
        let width = if let Operand::Imm(_) = src.operand { 16 } else { ty.bits() };
        Ok(self.each(|lane| {
            let value = extend(bits[lane] >> part_shift(src.part), width, ty.is_signed());
            if src.neg { -value } else { value }
        }))
    }

    pub(super) fn video(&mut self, video: Video, operation: impl Fn(i128, i128) -> i128) -> Result {
        let (a, b, c) =
            (self.video_source(0, video.a)?, self.video_source(1, video.b)?, self.word(2, 0)?);
        self.give(|lane| merged(video, operation(a[lane].into(), b[lane].into()), c[lane]))
    }

    /// On a Switch the first result has only 32 bits when it meets the third source.
    pub(super) fn vmnmx(&mut self, video: Video, max: bool) -> Result {
        self.video(video, |a, b| {
            let value = if max { a.max(b) } else { a.min(b) };
            if video.saturate {
                value
            } else {
                extend(value as u32, 32, video.signed_result).into()
            }
        })
    }

    pub(super) fn compare_parts(&self, video: Video, compare: IntCompare) -> Result<Mask> {
        let (a, b) = (self.video_source(0, video.a)?, self.video_source(1, video.b)?);
        Ok(Relation::new(self.lanes, |lane| Some(a[lane].cmp(&b[lane]))).integer(compare))
    }

    pub(super) fn vset(&mut self, video: Video, compare: IntCompare) -> Result {
        let (holds, c) = (self.compare_parts(video, compare)?, self.word(2, 0)?);
        self.give(|lane| merged(video, holds.contains(lane).into(), c[lane]))
    }

    pub(super) fn video_shift(&mut self, video: Video, right: bool, wrap: bool) -> Result {
        self.video(video, |a, count| {
            let count = if wrap { count & 31 } else { count.clamp(0, 32) };
            if right { a >> count } else { a << count }
        })
    }

    pub(super) fn vmad(&mut self, video: Video, scale: VideoScale, plus_one: bool) -> Result {
        let negates = (0..3).any(|index| self.src(index).neg);
        let signed_product = video.a.is_signed() || video.b.is_signed() || self.src(0).neg;
        let (a, b) = (self.video_source(0, video.a)?, self.video_source(1, video.b)?);
        let c = self.video_source(2, if signed_product { IntType::S32 } else { IntType::U32 })?;
        let shift = match scale {
            VideoScale::None => 0,
            VideoScale::Right7 => 7,
            VideoScale::Right15 => 15,
        };
        let video = Video { signed_result: signed_product || negates, ..video };
        self.give(|lane| {
            let sum = i128::from(a[lane]) * i128::from(b[lane])
                + i128::from(c[lane] + i64::from(plus_one));
            merged(video, sum >> shift, 0)
        })
    }

    pub(super) fn isad(&mut self, signed: bool) -> Result {
        let (a, b, c) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        let value = |bits: u32| extend(bits, 32, signed);
        self.give(|lane| (value(a[lane]).abs_diff(value(b[lane])) as u32).wrapping_add(c[lane]))
    }

    pub(super) fn imadsp(&mut self, fields: Option<[IntField; 3]>) -> Result {
        let (a, b, c) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        self.give(|lane| {
            let [of_a, of_b, of_c] = fields.unwrap_or_else(|| described_fields(b[lane]));
            field(a[lane], of_a)
                .wrapping_mul(field(b[lane], of_b))
                .wrapping_add(field(c[lane], of_c)) as u32
        })
    }
}
