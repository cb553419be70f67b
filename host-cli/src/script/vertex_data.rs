//! The `[vertex data]` section: a header of columns, then a row for each vertex.

use warpsmith::internals::harness::driver::VertexLayout;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::Attributes;

use super::vertex_format::Format;
use super::words::Words;
use crate::failure::{Failure, Result};

/// A draw can name no later one.
const MAX_ROWS: usize = 1 << 17;
/// Each column starts at a multiple of this.
const ALIGNMENT: usize = 4;

#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    /// What a shader gets, by Vulkan's rules.
    pub rows: Vec<Attributes>,
    /// The same as a vertex buffer, for the chips whose code does the fetching.
    pub bytes: Vec<u8>,
}

struct Column {
    location: u32,
    format: Format,
}

impl Column {
    fn from_header(word: &str) -> Option<Self> {
        let (location, format) = word.split_once('/')?;
        let location = location.parse().ok().filter(|&location| location < Attribute::LOCATIONS)?;
        Some(Self { location, format: Format::from_name(format)? })
    }

    fn bytes(&self) -> usize {
        (self.format.bits().div_ceil(u8::BITS) as usize).next_multiple_of(ALIGNMENT)
    }
}

impl Table {
    pub fn read_line(&mut self, words: &mut Words<'_>) -> Result<()> {
        if self.columns.is_empty() {
            while words.peek().is_some() {
                let what = "a location and a vertex format, such as `0/R32G32_SFLOAT`";
                let column = words.read(what, Column::from_header)?;
                if self.columns.iter().any(|other| other.location == column.location) {
                    return Err(Failure::new(format!(
                        "two columns have location {}",
                        column.location
                    )));
                }
                self.columns.push(column);
            }
            return Ok(());
        }
        if self.rows.len() == MAX_ROWS {
            return Err(Failure::over_limit(MAX_ROWS, "rows of vertex data"));
        }
        let mut vertex = Attributes::default();
        for column in &self.columns {
            let bits = column.format.read(words)?;
            self.bytes.extend(&bits.to_le_bytes()[..column.bytes()]);
            let attributes =
                (0..).map_while(|component| Attribute::generic(column.location, component));
            attributes
                .zip(column.format.values(bits))
                .for_each(|(attribute, value)| vertex.set(attribute, value));
        }
        self.rows.push(vertex);
        Ok(())
    }

    pub fn layout(&self) -> VertexLayout {
        let mut layout = VertexLayout::default();
        for column in &self.columns {
            layout.attributes.push(column.format.attribute(column.location, layout.stride as u16));
            layout.stride += column.bytes() as u32;
        }
        layout
    }
}
