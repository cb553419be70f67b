//! Merges accesses to neighbouring words into one wide access.

use core::mem::discriminant;

use super::Selector;
use crate::back::nvidia::machine::Operand;
use crate::ir::{Effect, Op, Type, Value};

/// The words of an aligned line, the widest that one access moves.
const LINE_WORDS: usize = 4;
const WORD_BYTES: u32 = 4;
/// How many instructions ahead a load looks for its neighbours.
const REACH: usize = 96;

/// Stores to one line that are held back, in case more follow.
#[derive(Clone, Copy)]
pub struct PendingStore {
    /// The first of them, and its operation as if it started the line.
    first: (Value, Op),
    words: [Operand; LINE_WORDS],
    /// A bit for each word that is stored.
    present: u8,
}

impl PendingStore {
    pub const NONE: Self =
        Self { first: (Value::new(0), Op::Halt), words: [Operand::NONE; LINE_WORDS], present: 0 };

    pub const fn is_any(&self) -> bool {
        self.present != 0
    }
}

/// An access's operation with its address rounded down to a line, and its word in that line.
#[inline]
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
fn run_around(present: u8, word: usize, widest: usize, allows_three: bool) -> (usize, usize) {
    let has = |start: usize, len: usize| len <= widest && !present & mask_of(start, len) == 0;
    match word / 2 * 2 {
        _ if has(0, 4) => (0, 4),
        _ if allows_three && word < 3 && has(0, 3) => (0, 3),
        pair if has(pair, 2) => (pair, 2),
        _ => (word, 1),
    }
}

const fn mask_of(start: usize, len: usize) -> u8 {
    ((1 << len) - 1) << start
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
    /// Loads a word together with the neighbours that follow soon.
    pub(super) fn load_with_neighbours(&mut self, value: Value, widest: usize) -> Operand {
        let (body, inst) = (self.body, self.body.inst(value));
        let Some((line, word)) = line_of(inst.op) else { return self.not_lowered() };
        let args = body.args_of(inst);
        let (mut neighbours, mut present) = ([value; LINE_WORDS], mask_of(word, 1));
        let barrier =
            if inst.effect == Effect::ReadsConstant { Effect::Control } else { Effect::Writes };
        let reach = if widest > 1 { REACH - 1 } else { 0 };
        let later = &body.insts()[value.index() + 1..];
        for (distance, other) in later[..later.len().min(reach)].iter().enumerate() {
            if other.effect == Effect::Control || other.effect == barrier {
                break;
            }
            if discriminant(&other.op) != discriminant(&inst.op) {
                continue;
            }
            let neighbour = Value::new(value.index() + 1 + distance);
            if let Some((other_line, word)) = line_of(other.op)
                && present & mask_of(word, 1) == 0
                && other_line == line
                && body.args_of(other).iter().eq(args)
                && other.ty == Type::B32
                && self.places[neighbour] == Operand::NONE
            {
                neighbours[word] = neighbour;
                present |= mask_of(word, 1);
                if present == mask_of(0, LINE_WORDS) {
                    break;
                }
            }
        }
        let is_attribute = !matches!(line, Op::Load { .. });
        let (start, len) = run_around(present, word, widest, is_attribute);
        let vector = match is_attribute {
            true => self.load_attributes(at_word(line, start), args[0], len),
            false => self.load(at_word(line, start), args, len),
        };
        for (lane, &other) in neighbours[start..start + len].iter().enumerate() {
            self.places[other] = vector.word(lane);
        }
        vector.word(word - start)
    }

    pub(super) fn store_with_neighbours(&mut self, value: Value) -> Operand {
        let body = self.body;
        let (Some((line, word)), [address @ .., data]) =
            (line_of(body.op(value)), body.args(value))
        else {
            return self.not_lowered();
        };
        let data = self.word(*data);
        let (first, pending_line) = self.pending_store.first;
        let continues = self.pending_store.is_any()
            && pending_line == line
            && body.args(first).iter().zip(address).all(|(a, b)| a == b);
        if !continues {
            self.flush_store();
            self.pending_store.first = (value, line);
        }
        self.pending_store.words[word] = data;
        self.pending_store.present |= mask_of(word, 1);
        Operand::NONE
    }

    pub(super) fn flush_store(&mut self) {
        let mut present = core::mem::take(&mut self.pending_store.present);
        if present == 0 {
            return;
        }
        let PendingStore { first: (first, line), words, .. } = self.pending_store;
        let is_attribute = matches!(line, Op::Output(_));
        let widest =
            if is_attribute { self.widest_output(line) } else { self.widest_access(first) };
        while present != 0 {
            let word = present.trailing_zeros() as usize;
            let (start, len) = run_around(present, word, widest, is_attribute);
            present &= !mask_of(start, len);
            let data = self.vector(&words[start..start + len]);
            match at_word(line, start) {
                Op::Output(attribute) => self.store_attributes(attribute, data, len),
                op => self.store(op, self.body.args(first), data, len),
            };
        }
    }
}
