//! The fields of the vector video operations, which every chip fills alike but puts in places of its own.

use super::codes::{Among, Listed, MASK, Signed, Signs, Unsigned, WIDE_IMMEDIATE};
use super::rules::VIDEO_MODIFIER;
use super::word::Source::{A, B};
use super::word::{Pieces, Word};
use crate::chip::Isa;
use crate::chip::nvidia::{Operand, Selector, Vector, VectorLanes, VectorMerge, VectorOp};
use crate::error::{Failure, unencodable};

const SELECTOR: Failure = unencodable!("a selector that this source lacks");

const BYTES_OF_A: &[u16] = &[
    0x0000, 0x1111, 0x2222, 0x3333, 0x3210, 0x4321, 0x5432, 0x6543, 0x3201, 0x3012, 0x0213, 0x3120,
    0x1230, 0x2310,
];
const BYTES_OF_B: &[u16] =
    &[0x4444, 0x5555, 0x6666, 0x7777, 0x7654, 0x6543, 0x5432, 0x4321, 0x4567, 0x6745, 0x5476];
const HALVES: &[u16] = &[
    0x00, 0x01, 0x02, 0x03, 0x10, 0x11, 0x12, 0x13, 0x20, 0x21, 0x22, 0x23, 0x30, 0x31, 0x32, 0x33,
];
/// A wide immediate leaves `a` two bits of its field.
const HALVES_BESIDE_IMMEDIATE: &[u16] = &[0x00, 0x01, 0x10, 0x11];

/// From GK110 on, the selector of `b` that marks an immediate byte.
pub const IMMEDIATE_BYTE: Unsigned<u8> = Unsigned(0xf, SELECTOR);

pub enum SecondSource {
    Register { selector: Pieces },
    Immediate(Pieces),
}

pub struct VectorFields {
    pub selector_a: Pieces,
    pub b: SecondSource,
    /// The bits of `X` and `Y`, and then those of `Z` and `W`.
    pub mask: Pieces,
    pub merge: Pieces,
}

impl VectorFields {
    pub fn of(w: &mut Word, op: VectorOp, vector: Vector) -> Self {
        let Vector { lanes, mask, merge, saturate, signed_b, signed_result, .. } = vector;
        let lacks = match op {
            VectorOp::Set(_) => signed_result || saturate,
            VectorOp::Shift { .. } => signed_b,
            _ => false,
        };
        w.require(!lacks, VIDEO_MODIFIER);
        w.require(!saturate || merge != VectorMerge::Add, unencodable!("`.SAT` beside `.ACC`"));
        w.require(mask != 0 && mask <= lanes.all(), MASK);

        let (for_a, for_b) = match (lanes, w.operand(B)) {
            (VectorLanes::Four, _) => (BYTES_OF_A, BYTES_OF_B),
            (VectorLanes::Two, Operand::Imm(_)) => (HALVES_BESIDE_IMMEDIATE, HALVES),
            (VectorLanes::Two, _) => (HALVES, HALVES),
        };
        let selector =
            |w: &mut Word, Selector(digits), known| w.code(4, Among(digits, known, SELECTOR));
        let b = if let Operand::Imm(bits) = w.operand(B) {
            w.require(vector.b == lanes.usual_selectors(op)[1], SELECTOR);
            SecondSource::Immediate(match signed_b {
                true => w.code(lanes.bits(), Signed(bits as i32, WIDE_IMMEDIATE)),
                false => w.code(lanes.bits(), Unsigned(bits, WIDE_IMMEDIATE)),
            })
        } else {
            SecondSource::Register { selector: selector(w, vector.b, for_b) }
        };
        let merge = merges(w.isa, merge);
        Self {
            selector_a: selector(w, vector.a, for_a),
            b,
            mask: w.code(4, Unsigned(mask, MASK)),
            merge: w.code(3, merge),
        }
    }
}

fn merges(isa: Isa, merge: VectorMerge) -> Listed<VectorMerge> {
    use VectorMerge::{Add, EachMax, EachMin, Max, Min, Replace};
    let known: &[_] = match isa {
        Isa::Sm20 | Isa::Sm30 => {
            &[(Replace, 0), (EachMin, 1), (EachMax, 2), (Add, 4), (Min, 5), (Max, 6)]
        }
        _ => &[(Replace, 0), (Add, 1)],
    };
    Listed(merge, known, VIDEO_MODIFIER)
}

/// An average has the code that a scalar sum has for `.PO`.
pub fn sum_mode(w: &mut Word, average: bool) -> Signs {
    Signs { first: w.neg(A), second: w.neg(B), plus_one: average }
}
