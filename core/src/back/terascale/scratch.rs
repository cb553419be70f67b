//! Accesses to scratch memory, which holds large arrays and spilled variables.

use super::machine::{Arg, FetchForm, Function, Order, Var, channel};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{
    Access, Cf, CfFlags, Channel, DataFormat, Fetch, FetchClauseOp, Format, Generation,
    MemoryAccess, MemoryOp, MemoryRead, NumberFormat, ReadOp, Register, Select, Transfer,
};
use crate::error::{Result, limit};

/// The field for an array's size has 12 bits.
const MAX_ELEMENTS: u32 = 1 << 12;
pub const ELEMENT_BYTES: u32 = 16;

/// A transfer of one register, whose number comes later.
pub const fn transfer(element_words: u8) -> Transfer {
    let flags = CfFlags::BARRIER;
    Transfer { data: Register::new(0), index: 0, element_words, burst: 1, mark: false, flags }
}

/// A word of scratch memory.
#[derive(Clone, Copy)]
pub enum Cell {
    Fixed { element: u32, channel: Channel },
    Indexed { element: Arg, channel: Channel },
}

impl Cell {
    /// The base, any index, and the channel.
    fn parts(self, function: &mut Function) -> (u16, Arg, Channel) {
        match self {
            Self::Fixed { element, channel } => (element as u16, Arg::UNUSED, channel),
            Self::Indexed { element, channel } => {
                (0, function.gather(element, Some(Channel::X)), channel)
            }
        }
    }
}

impl Function<'_> {
    /// Gives the first of the new elements.
    pub fn reserve_scratch(&mut self, elements: u32) -> Result<u32> {
        let first = self.scratch_elements;
        self.scratch_elements = first.saturating_add(elements);
        match self.scratch_elements {
            ..=MAX_ELEMENTS => Ok(first),
            _ => Err(limit!("bytes of scratch memory", MAX_ELEMENTS * ELEMENT_BYTES)),
        }
    }

    fn scratch_access(&self, access: Access, base: u16, channel: Channel, mark: bool) -> Cf {
        Cf::Memory(MemoryAccess {
            op: MemoryOp::Scratch,
            access,
            base,
            array_size: (self.scratch_elements - 1) as u16,
            mask: 1 << channel as u8,
            transfer: Transfer { mark, ..transfer(4) },
        })
    }

    /// `is_bound` says that the value is a variable with the channel of the cell.
    pub fn store_scratch(&mut self, chip: &Chip, cell: Cell, value: Arg, is_bound: bool) {
        let (base, index, channel) = cell.parts(self);
        let data = if is_bound { value } else { self.gather(value, Some(channel)) };
        let access = match (chip.generation() > Generation::R600, index.is_used()) {
            (false, false) => Access::Write,
            (false, true) => Access::WriteIndexed,
            (true, false) => Access::WriteAck,
            (true, true) => Access::WriteIndexedAck,
        };
        let cf = self.scratch_access(access, base, channel, chip.is_late());
        self.push_control(&cf, &[], &[data.alone(), index.alone()]);
    }

    pub fn load_scratch(&mut self, chip: &Chip, cell: Cell) -> Var {
        let (base, index, wanted) = cell.parts(self);
        if chip.generation() == Generation::R600 {
            let result = self.var(Some(wanted));
            let access = if index.is_used() { Access::ReadIndexed } else { Access::Read };
            let cf = self.scratch_access(access, base, wanted, false);
            self.push_control(&cf, &[result.into()], &[[Arg::UNUSED; 4], index.alone()]);
            return result;
        }
        let read = MemoryRead {
            op: ReadOp::Scratch,
            destination: Register::default(),
            destination_swizzle: [Select::from(wanted); 4],
            source: Register::default(),
            source_channel: channel(0),
            indexed: index.is_used(),
            base,
            array_size: (self.scratch_elements - 1) as u16,
            element_words: 4,
            burst: 1,
            format: Format {
                data: DataFormat::Bits32x4,
                number: NumberFormat::Integer,
                ..Format::default()
            },
            uncached: true,
            whole_quad: false,
        };
        let form = FetchForm {
            fetch: Fetch::Read(read),
            clause: buffer_clause(chip, false),
            valid_pixel: false,
        };
        let result = self.var(None);
        self.push_fetch(&form, Order::Shared, &[result.into()], &[index.alone()]);
        result
    }
}

/// The kind of clause that reads buffers. Evergreen has a choice, and its vertex cache pays only in the
/// stages that would otherwise share the texture cache with a fragment program.
pub fn buffer_clause(chip: &Chip, prefers_vertex_cache: bool) -> FetchClauseOp {
    match (chip.is_late(), chip.vertex_cache) {
        _ if chip.is_latte() => FetchClauseOp::Tex,
        (false, true) => FetchClauseOp::Vtx,
        (false, false) => FetchClauseOp::VtxTc,
        (true, true) if prefers_vertex_cache => FetchClauseOp::Vtx,
        (true, _) => FetchClauseOp::Tex,
    }
}
