//! Merges accesses to neighbouring words into one wide access.

use super::Selector;
use crate::back::nvidia::machine::Place;
use crate::error::Result;
use crate::ir::{Effect, Op, Type, Value};

/// The words of an aligned line, the widest that one access moves.
const LINE_WORDS: usize = 4;
const WORD_BYTES: u32 = 4;
/// How many instructions ahead a load looks for its neighbours.
const REACH: usize = 96;

/// Stores to one line that are held back, in case more follow.
#[derive(Clone, Copy)]
pub struct PendingStore {
    first: Value,
    words: [Option<Place>; LINE_WORDS],
}

/// An access's operation with its address rounded down to a line, and its word in that line.
fn line_of(mut op: Op) -> Option<(Op, usize)> {
    let word = match &mut op {
        Op::Load { offset, .. } | Op::Store { offset, .. } => {
            let word = *offset / WORD_BYTES % LINE_WORDS as u32;
            *offset -= word * WORD_BYTES;
            word
        }
        Op::Input(attribute) | Op::ReadOutput(attribute) | Op::Output(attribute) => {
            let word = attribute.component();
            *attribute =
                crate::interface::Attribute::from_index(attribute.index() - word as usize)?;
            word
        }
        _ => return None,
    };
    Some((op, word as usize))
}

/// The widest aligned run of present words that includes `word`, as its start and its length.
fn run_around(
    present: [bool; LINE_WORDS],
    word: usize,
    widest: usize,
    allows_three: bool,
) -> (usize, usize) {
    let runs = [(0, 4), (0, 3), (word / 2 * 2, 2)].into_iter();
    let mut allowed = runs
        .filter(|&(start, len)| len <= widest && (len != 3 || allows_three) && word < start + len);
    allowed.find(|&(start, len)| !present[start..start + len].contains(&false)).unwrap_or((word, 1))
}

/// The operation of the access to another word of a line.
fn at_word(mut line: Op, word: usize) -> Op {
    match &mut line {
        Op::Load { offset, .. } | Op::Store { offset, .. } => *offset += word as u32 * WORD_BYTES,
        Op::Input(attribute) | Op::ReadOutput(attribute) | Op::Output(attribute) => {
            *attribute = attribute.offset(word as u32).unwrap_or(*attribute);
        }
        _ => {}
    }
    line
}

impl Selector<'_, '_, '_> {
    /// Loads a word together with the neighbours that follow soon. `load` gets the first one's operation.
    pub(super) fn load_with_neighbours(
        &mut self,
        value: Value,
        widest: usize,
        load: impl FnOnce(&mut Self, Op, usize) -> Result<Place>,
    ) -> Result<Place> {
        let (body, op) = (self.body, self.body.op(value));
        let Some((line, word)) = line_of(op).filter(|_| widest > 1) else {
            return load(self, op, 1);
        };
        let mut neighbours = [None; LINE_WORDS];
        for other in Value::range(value..Value::new(body.len().min(value.index() + REACH))) {
            match body.op(other).effect() {
                Effect::Control => break,
                Effect::Writes if op.effect() != Effect::ReadsConstant => break,
                Effect::Reads | Effect::ReadsConstant => {}
                _ => continue,
            }
            if let Some((other_line, word)) = line_of(body.op(other))
                && other_line == line
                && body.args(other) == body.args(value)
                && body.ty(other) == Type::B32
                && self.places[other] == Place::None
            {
                neighbours[word].get_or_insert(other);
            }
        }
        let is_attribute = !matches!(op, Op::Load { .. });
        let (start, len) =
            run_around(neighbours.map(|other| other.is_some()), word, widest, is_attribute);
        let vector = load(self, at_word(line, start), len)?;
        for (lane, &other) in neighbours[start..start + len].iter().flatten().enumerate() {
            self.places[other] = vector.word(lane);
        }
        Ok(vector.word(word - start))
    }

    pub(super) fn store_with_neighbours(&mut self, value: Value, data: Place) -> Result<Place> {
        let body = self.body;
        let line = |store| {
            line_of(body.op(store))
                .map(|(line, _)| (line, body.args(store).split_last().map(|(_, address)| address)))
        };
        if self.pending_store.is_some_and(|pending| line(pending.first) != line(value)) {
            self.flush_store()?;
        }
        let word = line_of(body.op(value)).ok_or_else(super::not_lowered)?.1;
        self.pending_store
            .get_or_insert(PendingStore { first: value, words: [None; LINE_WORDS] })
            .words[word] = Some(data);
        Ok(Place::None)
    }

    pub(super) fn flush_store(&mut self) -> Result<()> {
        let Some(PendingStore { first, mut words }) = self.pending_store.take() else {
            return Ok(());
        };
        let line = line_of(self.body.op(first)).ok_or_else(super::not_lowered)?.0;
        let is_attribute = matches!(line, Op::Output(_));
        let widest =
            if is_attribute { self.widest_output(line) } else { self.widest_access(first) };
        while let Some(word) = words.iter().position(Option::is_some) {
            let (start, len) =
                run_around(words.map(|word| word.is_some()), word, widest, is_attribute);
            let run: heapless::Vec<Place, LINE_WORDS> =
                words[start..start + len].iter_mut().filter_map(Option::take).collect();
            let data = self.vector(&run)?;
            match at_word(line, start) {
                Op::Output(attribute) => self.store_attributes(attribute, data, len)?,
                op => self.store(op, self.body.args(first), data, len)?,
            };
        }
        Ok(())
    }
}
