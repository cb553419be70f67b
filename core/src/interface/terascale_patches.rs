//! How Evergreen and Cayman keep a patch in the LDS. The places are those of Mesa's r600 driver.

use super::Attribute;

/// The vectors from 4 to 8 are for the compatibility profile's outputs, which are locations here.
const FIRST_LOCATION_WORD: usize = 36;
const POINT_SIZE_WORD: usize = 4;

/// The words of the levels, which every patch has room for.
pub const LEVEL_WORDS: u32 = (Attribute::PATCH.index() - Attribute::TESS_OUTER.index()) as u32;

/// An attribute's word in its vertex, or among its patch's own values.
pub fn lds_word(attribute: Attribute) -> Option<u32> {
    let after = |first: Attribute| attribute.index() - first.index();
    Some(match attribute {
        _ if attribute.is_per_patch() => after(Attribute::TESS_OUTER),
        _ if attribute < Attribute::POSITION => FIRST_LOCATION_WORD + attribute.index(),
        Attribute::POINT_SIZE => POINT_SIZE_WORD,
        Attribute::PRIMITIVE_ID | Attribute::LAYER | Attribute::VIEWPORT => {
            POINT_SIZE_WORD + 1 + after(Attribute::PRIMITIVE_ID)
        }
        _ if attribute < Attribute::POINT_COORD => after(Attribute::POSITION),
        _ => return None,
    } as u32)
}
