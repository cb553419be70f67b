//! The `[vertex data]` section: a header of columns, then a row for each vertex.

use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::Attributes;

use super::values::Scalar;
use super::words::Words;
use crate::failure::{Failure, Result};

/// A draw can name no later one.
const MAX_ROWS: usize = 1 << 17;
const CHANNELS: [&str; 4] = ["R32", "R32G32", "R32G32B32", "R32G32B32A32"];
const KINDS: [(&str, Scalar); 3] =
    [("SFLOAT", Scalar::Float), ("SINT", Scalar::Int), ("UINT", Scalar::Uint)];

#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    pub rows: Vec<Attributes>,
}

struct Column {
    first: Attribute,
    components: u32,
    scalar: Scalar,
}

impl Column {
    fn from_header(word: &str) -> Option<Self> {
        let (location, format) = word.split_once('/')?;
        let (channels, kind) = format.split_once('_')?;
        Some(Self {
            first: Attribute::generic(location.parse().ok()?, 0)?,
            components: CHANNELS.iter().position(|&known| known == channels)? as u32 + 1,
            scalar: KINDS.iter().find(|(name, _)| *name == kind)?.1,
        })
    }

    /// Missing components are those of (0, 0, 0, 1).
    fn read(&self, words: &mut Words<'_>, vertex: &mut Attributes) -> Result<()> {
        for (component, attribute) in (0..4).filter_map(|it| Some((it, self.first.offset(it)?))) {
            let bits = match (component, self.scalar) {
                _ if component < self.components => words.bits(self.scalar)? as u32,
                (3, Scalar::Float) => 1f32.to_bits(),
                _ => (component == 3).into(),
            };
            vertex.set(attribute, bits);
        }
        Ok(())
    }
}

impl Table {
    pub fn read_line(&mut self, words: &mut Words<'_>) -> Result<()> {
        if self.columns.is_empty() {
            while words.peek().is_some() {
                let what = "a location and a 32-bit format, such as `0/R32G32_SFLOAT`";
                self.columns.push(words.read(what, Column::from_header)?);
            }
            return Ok(());
        }
        if self.rows.len() == MAX_ROWS {
            return Err(Failure::over_limit(MAX_ROWS, "rows of vertex data"));
        }
        let mut vertex = Attributes::default();
        self.columns.iter().try_for_each(|column| column.read(words, &mut vertex))?;
        self.rows.push(vertex);
        Ok(())
    }
}
