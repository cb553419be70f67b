//! The names of a constant table's rows, packed while this crate is compiled.
//!
//! Each name is kept as how many letters it shares with the one before, how many follow, and those:
//!
//! ```text
//! atomicAdd atomicAnd atomicAnd      0 9 atomicAdd   7 2 nd   9 0
//! ```
//!
//! A search needs no buffer. It knows how far the latest name agreed with the wanted one, and a name that
//! shares more than that with the latest differs in the same letter.
//!
//! A table that is searched often is sorted into buckets. One with a single bucket keeps its order.

use core::fmt::{self, Write};
use core::ops::Range;

const LONGEST: usize = 64;

pub struct Lexicon {
    pub text: &'static [u8],
    /// Where each bucket starts, and where the last one ends.
    pub starts: &'static [Start],
}

#[derive(Clone, Copy)]
pub struct Start {
    row: u16,
    byte: u16,
}

/// A row's name, for a message.
#[derive(Clone, Copy)]
pub struct Spelling(&'static Lexicon, usize);

/// Long names that start alike share a bucket, and so their letters.
#[inline]
const fn bucket(name: &[u8], buckets: usize) -> usize {
    let [first, ..] = *name else { return 0 };
    let length = if name.len() < 12 { name.len() } else { 12 };
    (first as usize * 7 + length) & (buckets - 1)
}

#[inline]
const fn common_length(first: &[u8], second: &[u8]) -> usize {
    let mut length = 0;
    while length < first.len() && length < second.len() && first[length] == second[length] {
        length += 1;
    }
    length
}

impl Lexicon {
    /// The rows that have a name.
    pub fn find(&self, name: &[u8]) -> Range<usize> {
        let bucket = bucket(name, self.starts.len() - 1);
        let (start, end) = (self.starts[bucket], self.starts[bucket + 1]);
        let mut text = &self.text[start.byte.into()..end.byte.into()];
        let (mut row, mut agreed, mut found) = (usize::from(start.row), 0, 0);
        while let &[shared, own, ref rest @ ..] = text {
            let (shared, (own, rest)) = (usize::from(shared), rest.split_at(own.into()));
            if shared <= agreed {
                agreed = shared + common_length(own, &name[shared..]);
            }
            if agreed == name.len() && agreed == shared + own.len() {
                found += 1;
            } else if found > 0 {
                break;
            }
            (text, row) = (rest, row + 1);
        }
        row - found..row
    }

    /// The first row that has a name.
    pub fn first(&self, name: &[u8]) -> Option<usize> {
        self.find(name).next()
    }

    pub fn spelling(&'static self, row: usize) -> Spelling {
        Spelling(self, row)
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut name, mut length, mut text) = ([0; LONGEST], 0, self.0.text);
        for _ in 0..=self.1 {
            let (shared, (own, rest)) = (text[0].into(), text[2..].split_at(text[1].into()));
            (length, text) = (shared + own.len(), rest);
            name[shared..length].copy_from_slice(own);
        }
        name[..length].iter().try_for_each(|&letter| f.write_char(letter.into()))
    }
}

/// Whether a text is one of some words, which spaces separate.
///
/// It is for rare words, where a `match` would take two instructions for each letter.
#[inline(never)]
pub fn is_among(text: &[u8], words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|word| word == text)
}

const fn precedes(first: &[u8], second: &[u8], buckets: usize) -> bool {
    let (own, other) = (bucket(first, buckets), bucket(second, buckets));
    let length = common_length(first, second);
    match own == other {
        true => length < second.len() && (length == first.len() || first[length] < second[length]),
        false => own < other,
    }
}

/// Rows of one name keep their order.
pub const fn sorted<T: Copy, const ROWS: usize>(
    table: &[(&'static str, T)],
    buckets: usize,
) -> [(&'static str, T); ROWS] {
    let (mut sorted, mut count) = ([table[0]; ROWS], 0);
    while count < ROWS {
        let (mut low, mut high) = (if buckets == 1 { count } else { 0 }, count);
        while low < high {
            let middle = low.midpoint(high);
            match precedes(table[count].0.as_bytes(), sorted[middle].0.as_bytes(), buckets) {
                true => high = middle,
                false => low = middle + 1,
            }
        }
        let mut place = count;
        while place > low {
            sorted[place] = sorted[place - 1];
            place -= 1;
        }
        sorted[low] = table[count];
        count += 1;
    }
    sorted
}

pub const fn without_names<T: Copy, const ROWS: usize>(table: &[(&str, T); ROWS]) -> [T; ROWS] {
    let (mut rows, mut row) = ([table[0].1; ROWS], 0);
    while row < ROWS {
        rows[row] = table[row].1;
        row += 1;
    }
    rows
}

/// With no room for the text, this only finds how much it needs.
pub const fn packed<T, const BYTES: usize, const STARTS: usize>(
    table: &[(&str, T)],
) -> ([u8; BYTES], [Start; STARTS]) {
    let (mut text, mut starts) = ([0; BYTES], [Start { row: 0, byte: 0 }; STARTS]);
    let (mut row, mut end, mut current) = (0, 0, 0);
    while current < STARTS - 1 {
        let mut previous: &[u8] = &[];
        while row < table.len() && bucket(table[row].0.as_bytes(), STARTS - 1) == current {
            let name = table[row].0.as_bytes();
            assert!(!name.is_empty() && name.len() <= LONGEST);
            let (shared, own) = name.split_at(common_length(previous, name));
            if BYTES > 0 {
                (text[end], text[end + 1]) = (shared.len() as u8, own.len() as u8);
                text.split_at_mut(end + 2).1.split_at_mut(own.len()).0.copy_from_slice(own);
            }
            (previous, row, end) = (name, row + 1, end + 2 + own.len());
        }
        current += 1;
        starts[current] = Start { row: row as u16, byte: end as u16 };
    }
    assert!(row == table.len() && end <= u16::MAX as usize);
    (text, starts)
}

pub const fn byte_count(starts: &[Start]) -> usize {
    starts[starts.len() - 1].byte as usize
}

/// Splits a constant slice of `(name, row)` into a [`Lexicon`] and an array of the rows in its order.
/// The number of buckets must be a power of two.
macro_rules! lexicon {
    ($visibility:vis $names:ident, $rows:ident: $row:ty = $table:expr, buckets: $buckets:literal) => {
        $visibility const $rows: &[$row] = &$crate::front::glsl::lexicon::without_names(
            &$crate::front::glsl::lexicon::sorted::<_, { $table.len() }>($table, $buckets),
        );
        $crate::front::glsl::lexicon::lexicon!($visibility $names: $row = $table, buckets: $buckets);
    };
    ($visibility:vis $names:ident: $row:ty = $table:expr, buckets: $buckets:literal) => {
        $visibility static $names: $crate::front::glsl::lexicon::Lexicon = {
            use $crate::front::glsl::lexicon::{Lexicon, Start, byte_count, packed, sorted};
            const SORTED: &[(&str, $row)] = &sorted::<_, { $table.len() }>($table, $buckets);
            const STARTS: [Start; $buckets + 1] = packed::<_, 0, _>(SORTED).1;
            const TEXT: [u8; byte_count(&STARTS)] = packed::<_, _, { $buckets + 1 }>(SORTED).0;
            Lexicon { text: &TEXT, starts: &STARTS }
        };
    };
}
pub(super) use lexicon;

#[cfg(test)]
mod tests {
    use std::string::ToString;
    use std::vec::Vec;

    const TABLE: &[(&str, u8)] =
        &[("mix", 0), ("mix", 1), ("min3", 2), ("min", 3), ("m", 4), ("abs", 5), ("mid3", 6)];

    lexicon!(IN_ORDER, ROWS_IN_ORDER: u8 = TABLE, buckets: 1);
    lexicon!(SORTED, SORTED_ROWS: u8 = TABLE, buckets: 2);

    #[test]
    fn only_whole_names_are_found() {
        for (names, rows) in [(&IN_ORDER, ROWS_IN_ORDER), (&SORTED, SORTED_ROWS)] {
            for name in ["", "m", "mi", "mix", "mixx", "min", "min3", "mid", "mid3", "abs", "aid3"]
            {
                let found = names.find(name.as_bytes());
                let wanted = TABLE.iter().filter(|row| row.0 == name).map(|row| row.1);
                assert_eq!(rows[found.clone()], wanted.collect::<Vec<_>>(), "{name}");
                found.for_each(|row| assert_eq!(names.spelling(row).to_string(), name));
            }
        }
    }
}
