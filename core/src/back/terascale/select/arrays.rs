//! Private arrays that are indexed at run time: in registers while there is room, then in scratch memory.
//!
//! An array is rows of one to four words, as wide as every index into it allows. An index is clamped, since
//! a stray write would reach other registers, or another wavefront's.

use super::Selector;
use crate::back::terascale::machine::{Arg, Compute, Kind, Order, Purpose, Row, Work, channel};
use crate::back::terascale::scratch::Cell;
use crate::chip::terascale::AluOp;
use crate::error::{Result, internal};
use crate::ir::{Op, Value};
use crate::storage::{Arena, List, compact_sort_by};

#[derive(Clone, Copy)]
struct Array {
    id: u32,
    words: u32,
    /// Bit `n` is set while rows of `n` words would do.
    widths: u8,
    /// A register, or an element of scratch memory.
    first_row: u32,
    first_channel: u8,
    in_scratch: bool,
}

impl Array {
    fn width(&self) -> u32 {
        self.widths.ilog2()
    }

    fn rows(&self) -> u32 {
        self.words.div_ceil(self.width()).max(1)
    }
}

/// Accesses to registers that may pass one another. A fence comes between two runs.
enum Run {
    Unknown,
    Loads,
    /// All with this index, and each to a different place.
    Stores(Arg, heapless::Vec<Arg, 20>),
}

pub struct Arrays<'f> {
    /// Sorted by id.
    all: List<'f, Array>,
    run: Run,
}

impl<'f> Arrays<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { all: List::new(arena), run: Run::Unknown }
    }

    pub fn forget_run(&mut self) {
        self.run = Run::Unknown;
    }

    fn find(&mut self, id: u32) -> Result<&mut Array> {
        let found = self.all.binary_search_by_key(&id, |array| array.id);
        Ok(&mut self.all[found.map_err(|_| internal!("an array has no place"))?])
    }
}

impl Selector<'_, '_> {
    pub(super) fn place_arrays(&mut self, register_limit: u8) -> Result<()> {
        for op in self.body.ops() {
            if let Op::Array { id, bytes } = op {
                let words = bytes.get().div_ceil(4);
                let array = Array {
                    id,
                    words,
                    widths: 0b11110,
                    first_row: 0,
                    first_channel: 0,
                    in_scratch: false,
                };
                self.arrays.all.push(array)?;
            }
        }
        compact_sort_by(&mut self.arrays.all, |a, b| a.id < b.id);
        let mut last = None;
        self.arrays.all.retain(|array| last.replace(array.id) != Some(array.id));
        for value in self.body.values() {
            if let (Op::Load { .. } | Op::Store { .. }, &[handle, dynamic, ..]) =
                (self.body.op(value), self.body.args(value))
                && let Op::Array { id, .. } = self.body.op(handle)
                && self.body.constant(dynamic).is_none()
            {
                self.arrays.find(id)?.widths &= self.widths_for(dynamic);
            }
        }
        self.function.rules_out_spills = true;
        self.function.array_ends = [self.function.input_registers; 4];
        for index in 0..self.arrays.all.len() {
            self.arrays.all[index] = self.place_array(self.arrays.all[index], register_limit)?;
        }
        Ok(())
    }

    fn widths_for(&self, dynamic: Value) -> u8 {
        let alignment = self.body.possible_bits(dynamic).trailing_zeros();
        let factor = self.body.with_constant(dynamic, Op::IMul).map(|(_, factor)| factor);
        let threes =
            factor.is_some_and(|factor| (1..1 << 31).contains(&factor) && factor % 12 == 0);
        1 << 1
            | u8::from(alignment >= 3) << 2
            | u8::from(threes) << 3
            | u8::from(alignment >= 4) << 4
    }

    fn place_array(&mut self, array: Array, register_limit: u8) -> Result<Array> {
        let (width, ends) = (array.width() as usize, &mut self.function.array_ends);
        let starts =
            (0..).zip(ends.windows(width)).map(|(first, ends)| (ends.iter().max().copied(), first));
        if let Some((Some(start), first_channel)) = starts.min()
            && let Some(end) =
                u8::try_from(array.rows()).ok().and_then(|rows| start.checked_add(rows))
            && end <= register_limit
        {
            ends[usize::from(first_channel)..][..width].fill(end);
            return Ok(Array { first_row: start.into(), first_channel, ..array });
        }
        Ok(Array {
            first_row: self.function.reserve_scratch(array.rows())?,
            in_scratch: true,
            ..array
        })
    }

    /// Loads a word, or with a value stores it.
    pub(super) fn array_word(
        &mut self,
        id: u32,
        dynamic: Value,
        offset: u32,
        stored: Option<Arg>,
    ) -> Result<Arg> {
        let array = *self.arrays.find(id)?;
        let fixed = self.body.constant(dynamic);
        let word = offset.wrapping_add(fixed.unwrap_or(0) as u32) as i32 >> 2;
        let (width, last) = (array.width() as i32, array.rows() - 1);
        let (row, column) = (word.div_euclid(width) as u32, word.rem_euclid(width) as usize);
        let channel = channel(usize::from(array.first_channel) + column);
        let index = match fixed {
            Some(_) => Arg::UNUSED,
            None => self.row(dynamic, 4 * array.width(), row, last),
        };
        let fixed_row = array.first_row + if index.is_used() { 0 } else { row.min(last) };
        if !array.in_scratch {
            let kind = if index.is_used() { Kind::RelativeRegister } else { Kind::Register };
            return Ok(self.move_element(Arg::new(kind, fixed_row, channel), index, stored));
        }
        let cell = match fixed_row {
            _ if !index.is_used() => Cell::Fixed { element: fixed_row, channel },
            0 => Cell::Indexed { element: index, channel },
            first => Cell::Indexed {
                element: self.alu(AluOp::AddInt, [index, Arg::small(first)]),
                channel,
            },
        };
        let Some(value) = stored else {
            return Ok(self.function.load_scratch(self.chip, cell).into());
        };
        self.function.store_scratch(self.chip, cell, value, false);
        Ok(Arg::UNUSED)
    }

    fn move_element(&mut self, element: Arg, index: Arg, mut stored: Option<Arg>) -> Arg {
        // The group after the address register is loaded must be in the same clause, whatever that has locked.
        if let Some(value) = stored.filter(|value| index.is_used() && value.is(Kind::Uniform)) {
            stored = Some(self.alu(AluOp::Mov, [value]));
        }
        let continues = match (&mut self.arrays.run, stored) {
            (Run::Loads, None) => true,
            (Run::Stores(common, places), Some(_)) => {
                *common == index && !places.contains(&element) && places.push(element).is_ok()
            }
            _ => false,
        };
        if !continues {
            self.function.push(Work::Fence, Order::Exclusive, 0, &[Row::EMPTY]);
            self.arrays.run =
                stored.map_or(Run::Loads, |_| Run::Stores(index, [element].into_iter().collect()));
        }
        let (result, source) = match stored {
            Some(value) => (element, value),
            None => (self.function.var(None).into(), element),
        };
        let row = Row::of(result, source);
        if index.is_used() {
            self.function.push_indexed(AluOp::Mov, Order::Shared, row, index);
        } else {
            self.function.push_alu(&Compute::new(AluOp::Mov, Purpose::Plain), Order::Shared, &row);
        }
        result
    }
}
