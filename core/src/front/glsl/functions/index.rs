//! Finds the tables' rows by name. They are joined and sorted while this crate is compiled.

use super::table::{Group, Row};
use super::{bits, memory, numbers, stages, subgroups, vectors};
use crate::front::glsl::language::Language;
use crate::front::glsl::lexicon::lexicon;
use crate::front::glsl::ty::Base;

const TABLES: &[&[Group]] = &[
    numbers::TABLE,
    vectors::TABLE,
    bits::TABLE,
    memory::TABLE,
    stages::TABLE,
    subgroups::TABLE,
    #[cfg(feature = "narrow-types")]
    super::narrow::TABLE,
    #[cfg(feature = "khr-extensions")]
    super::integer_dot::TABLE,
];

/// Whether a language has some overloads for a base that it has.
pub type Availability = fn(&Language, Base) -> bool;

/// How many groups there are, and how many rows.
const COUNTS: (usize, usize) = {
    let (mut groups, mut rows) = (0, 0);
    while let Some(group) = group(groups) {
        (groups, rows) = (groups + 1, rows + group.rows.len());
    }
    (groups, rows)
};

const fn group(mut index: usize) -> Option<&'static Group> {
    let mut tables = TABLES;
    while let [table, later @ ..] = tables {
        if index < table.len() {
            return Some(&table[index]);
        }
        (index, tables) = (index - table.len(), later);
    }
    None
}

static AVAILABILITY: [Availability; COUNTS.0] = {
    let (mut all, mut index) = ([TABLES[0][0].is_available; _], 0);
    while let Some(group) = group(index) {
        all[index] = group.is_available;
        index += 1;
    }
    all
};

const JOINED: &[(&str, Row)] = &{
    let (mut all, mut count, mut index) = ([TABLES[0][0].rows[0]; COUNTS.1], 0, 0);
    while let Some(group) = group(index) {
        let mut rows = group.rows;
        while let [(name, row), later @ ..] = rows {
            all[count] = (name, Row { group: index as u8, folds: group.folds, ..*row });
            (count, rows) = (count + 1, later);
        }
        index += 1;
    }
    all
};

lexicon!(NAMES, SORTED: Row = JOINED, buckets: 128);

static ROWS: [Row; COUNTS.1] = *SORTED.first_chunk().unwrap();

/// A row's place in the order of names.
#[derive(Clone, Copy)]
pub struct RowId(u16);

impl RowId {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }

    #[inline]
    pub fn is_available(self, language: &Language, base: Base) -> bool {
        AVAILABILITY[usize::from(self.row().group)](language, base)
    }
}

/// The rows of one name.
#[derive(Clone, Copy)]
pub struct Namesakes {
    first: u16,
    count: u8,
}

impl Namesakes {
    #[inline]
    pub fn of(name: &[u8]) -> Option<Self> {
        let rows = NAMES.find(name);
        (!rows.is_empty()).then(|| Self { first: rows.start as u16, count: rows.len() as u8 })
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = RowId> {
        (self.first..self.first + u16::from(self.count)).map(RowId)
    }
}

#[cfg(test)]
pub fn all_names() -> impl Iterator<Item = &'static str> {
    JOINED.iter().map(|row| row.0)
}
