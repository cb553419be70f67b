//! Puts constant tables in a shader's data, each only once.

use crate::error::Result;
use crate::storage::{Arena, List};

/// All tables share one constant bank.
pub const MAX_DATA_BYTES: u32 = 48 << 10;
const ALIGNMENT: usize = 16;

pub struct Tables<'f> {
    /// The hash and the start of each, in order. The bank's size bounds the list.
    known: List<'f, (u32, u32)>,
}

impl<'f> Tables<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { known: List::new(arena) }
    }

    /// Where a table of `count` words starts, or `None` if there is no room for it.
    pub fn add(
        &mut self,
        data: &mut List<u8>,
        count: usize,
        word: &dyn Fn(usize) -> u32,
    ) -> Result<Option<u32>> {
        let mix = |hash: u32, word: u32| (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1);
        let hash = (0..count).map(word).fold(count as u32, mix);
        let bytes = || (0..count).flat_map(|index| word(index).to_le_bytes());
        let place = self.known.binary_search_by_key(&hash, |known| known.0);
        if let Ok(index) = place {
            let start = self.known[index].1;
            if data[start as usize..].iter().copied().take(4 * count).eq(bytes()) {
                return Ok(Some(start));
            }
        }
        if data.len() + 4 * count > MAX_DATA_BYTES as usize {
            return Ok(None);
        }
        let start = data.len().next_multiple_of(ALIGNMENT);
        data.resize(start, 0)?;
        bytes().try_for_each(|byte| data.push(byte))?;
        if let Err(index) = place {
            self.known.push((hash, start as u32))?;
            self.known[index..].rotate_right(1);
        }
        Ok(Some(start as u32))
    }
}
