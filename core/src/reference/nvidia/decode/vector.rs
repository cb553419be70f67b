//! The fields of the vector video operations, which each encoding has in its own places.

use super::fields::Fields;
use crate::chip::nvidia::*;

const SELECTORS_OF_A: &[u16] = &[
    0x0000, 0x1111, 0x2222, 0x3333, 0x3210, 0x4321, 0x5432, 0x6543, 0x3201, 0x3012, 0x0213, 0x3120,
    0x1230, 0x2310,
];
const SELECTORS_OF_B: &[u16] =
    &[0x4444, 0x5555, 0x6666, 0x7777, 0x7654, 0x6543, 0x5432, 0x4321, 0x4567, 0x6745, 0x5476];

/// After GK104, this selector of four bytes makes `b` an immediate.
pub const IMMEDIATE_SELECTOR: u32 = 0xf;
/// The merges after GK104. The field has two bits.
pub const LATE_MERGE: &[(u32, VectorMerge)] = &[(0, VectorMerge::Replace), (1, VectorMerge::Add)];

/// The second source, by the low bit of its field.
#[derive(Clone, Copy)]
pub enum Second {
    Register { register: Src, selector: u32 },
    Immediate(u32),
}

/// What a form has read, and where its other fields start.
pub struct Layout {
    pub lanes: VectorLanes,
    pub signed_a: bool,
    pub signed_b: bool,
    pub signed_result: bool,
    pub saturate: bool,
    pub merge: VectorMerge,
    /// The mask's bits for `X` and `Y`, and those for `Z` and `W`.
    pub mask: [u32; 2],
    pub selector_of_a: u32,
    pub second: Second,
}

/// The selector of two halves whose lanes have `bits` bits each.
fn halves(f: &Fields, low: u32, bits: u32) -> u16 {
    let lane = |index: u32| f.unsigned(low + index * bits..low + (index + 1) * bits) as u16;
    lane(1) << 4 | lane(0)
}

impl Layout {
    /// The operation and its second source.
    pub fn read(self, f: &Fields, op: VectorOp) -> Option<(Op, Src)> {
        let Self { lanes, signed_a, signed_b, signed_result, saturate, merge, .. } = self;
        let (four, [xy, zw]) = (lanes == VectorLanes::Four, self.mask);
        let mask = f.byte(xy..xy + 2) | if four { f.byte(zw..zw + 2) << 2 } else { 0 };
        let a = match self.second {
            _ if four => f.pick(self.selector_of_a, SELECTORS_OF_A)?,
            Second::Register { .. } => halves(f, self.selector_of_a, 2),
            // The immediate takes the field's low half.
            Second::Immediate(_) => halves(f, self.selector_of_a + 2, 1),
        };
        let (b, source) = match self.second {
            Second::Register { register, selector } if four => {
                (Selector(f.pick(selector, SELECTORS_OF_B)?), register)
            }
            Second::Register { register, selector } => (Selector(halves(f, selector, 2)), register),
            Second::Immediate(low) => {
                let field = low..low + lanes.bits();
                let bits = if signed_b { f.signed(field) as u32 } else { f.unsigned(field) };
                (lanes.usual_selectors(op)[1], Src::imm(bits))
            }
        };
        let a = Selector(a);
        let vector =
            Vector { lanes, signed_a, signed_b, signed_result, saturate, merge, mask, a, b };
        let is_legal = mask != 0 && !(saturate && merge == VectorMerge::Add);
        is_legal.then_some((Op::Vector(op, vector), source))
    }
}
