//! Finds the tables' rows by name. They are sorted while this crate is compiled.

use super::table::{Group, Row};
use super::{bits, memory, numbers, stages, subgroups, vectors};

static TABLES: &[&[Group]] = &[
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

const ROWS: usize = {
    let (mut count, mut next) = (0, Some(Place::FIRST));
    while let Some(place) = next {
        (count, next) = (count + 1, place.next());
    }
    count
};

static BY_NAME: [Place; ROWS] = {
    let (mut sorted, mut count, mut next) = ([Place::FIRST; ROWS], 0, Some(Place::FIRST));
    while let Some(place) = next {
        let (at, mut index) = (first_from(sorted.split_at(count).0, place.row().name), count);
        while index > at {
            sorted[index] = sorted[index - 1];
            index -= 1;
        }
        sorted[at] = place;
        (count, next) = (count + 1, place.next());
    }
    sorted
};

#[derive(Clone, Copy)]
struct Place {
    table: u8,
    group: u8,
    row: u8,
}

impl Place {
    const FIRST: Self = Self { table: 0, group: 0, row: 0 };

    const fn group(self) -> &'static Group {
        &TABLES[self.table as usize][self.group as usize]
    }

    const fn row(self) -> &'static Row {
        &self.group().rows[self.row as usize]
    }

    const fn next(self) -> Option<Self> {
        let Self { table, group, row } = self;
        if row as usize + 1 < self.group().rows.len() {
            Some(Self { table, group, row: row + 1 })
        } else if group as usize + 1 < TABLES[table as usize].len() {
            Some(Self { table, group: group + 1, row: 0 })
        } else if table as usize + 1 < TABLES.len() {
            Some(Self { table: table + 1, ..Self::FIRST })
        } else {
            None
        }
    }
}

/// Shorter names come first, so that most comparisons read no text.
const fn precedes(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return left.len() < right.len();
    }
    let mut index = 0;
    while index < left.len() && left[index] == right[index] {
        index += 1;
    }
    index < left.len() && left[index] < right[index]
}

/// Where the rows that precede a name end.
const fn first_from(sorted: &[Place], name: &str) -> usize {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low.midpoint(high);
        if precedes(sorted[middle].row().name.as_bytes(), name.as_bytes()) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// A row's place in the order of names.
#[derive(Clone, Copy)]
pub struct RowId(u16);

impl RowId {
    pub fn group(self) -> &'static Group {
        BY_NAME[usize::from(self.0)].group()
    }

    pub fn row(self) -> &'static Row {
        BY_NAME[usize::from(self.0)].row()
    }

    /// This row, and the later ones of its name.
    pub fn and_namesakes(self) -> impl Iterator<Item = Self> {
        let name = self.row().name;
        (self.0..ROWS as u16).map(Self).take_while(move |id| id.row().name == name)
    }

    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..ROWS as u16).map(Self)
    }
}

pub fn first_row(name: &str) -> Option<RowId> {
    let at = first_from(&BY_NAME, name);
    (BY_NAME.get(at)?.row().name == name).then_some(RowId(at as u16))
}
