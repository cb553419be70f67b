//! What a strict run knows about each word that lanes share: whether it is defined, and who used it.
//!
//! Executors take subgroups in order, each as far as its next barrier, and the lanes of one
//! instruction in order. But a compiler may exchange two instructions, or two arms of a branch, so
//! the only race that can change a result is between lanes of one subgroup in one such turn.

use alloc::collections::BTreeMap;

use super::lanes::Doubt;
use crate::ir::Value;
use crate::reference::world::{Binding, Cause};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Storage(Binding),
    /// Counted in texels.
    Image(Binding),
    Shared,
    /// Of a patch's vertex, or of the patch.
    Outputs(Option<usize>),
}

/// One lane's access to one word.
#[derive(Clone, Copy)]
pub struct Touch {
    pub memory: Memory,
    pub offset: u32,
    pub lane: usize,
    pub by: Value,
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// In bit 0.
    doubt: Doubt,
    written: bool,
    /// The rest is about this turn.
    turn: u64,
    readers: u64,
    writers: u64,
    /// The one atomic instruction that did all of the writing.
    atomic: Option<Value>,
    /// Lanes wrote different bits, in an order that is not fixed.
    contested: bool,
}

#[derive(Default)]
pub struct Shadow {
    words: BTreeMap<(Memory, u32), Word>,
    turn: u64,
}

const RACE: Cause = Cause::Undefined("a data race");

impl Shadow {
    pub fn start_group(&mut self) {
        self.words.split_off(&(Memory::Shared, 0));
    }

    pub fn start_turn(&mut self) {
        self.turn += 1;
    }

    fn word(&mut self, touch: Touch) -> &mut Word {
        let starts_defined = matches!(touch.memory, Memory::Storage(_) | Memory::Image(_));
        let doubt = Doubt::undefined(u64::from(!starts_defined));
        let word = self.words.entry((touch.memory, touch.offset));
        let word = word.or_insert(Word { doubt, ..Word::default() });
        if word.turn != self.turn {
            *word = Word {
                doubt: word.doubt,
                written: word.written,
                turn: self.turn,
                ..Word::default()
            };
        }
        word
    }

    /// Gives the word's doubt, in the lane's bit.
    pub fn read(&mut self, touch: Touch) -> Doubt {
        let (word, lane) = (self.word(touch), 1 << touch.lane);
        word.readers |= lane;
        let racing = word.writers & !lane != 0 && word.writers & lane == 0;
        Doubt {
            undefined: (word.doubt.undefined | u64::from(racing)) * lane,
            any_nan: word.doubt.any_nan * lane,
        }
    }

    /// Takes the doubt in the lane's bit. Returns whether the word now has fixed bits.
    pub fn write(&mut self, touch: Touch, doubt: Doubt, changes: bool) -> Result<bool, Cause> {
        let (word, lane) = (self.word(touch), 1 << touch.lane);
        let doubt = Doubt {
            undefined: doubt.undefined >> touch.lane & 1,
            any_nan: doubt.any_nan >> touch.lane & 1,
        };
        let changes = changes || doubt != word.doubt;
        if changes && word.readers & !lane != 0 {
            return Err(RACE);
        }
        word.contested |= changes && word.writers & !lane != 0;
        word.doubt = if word.contested { Doubt::undefined(1) } else { doubt };
        (word.written, word.atomic) = (true, None);
        word.writers |= lane;
        Ok(word.doubt.lanes() == 0)
    }

    /// Returns whether the old value was fixed.
    pub fn update(&mut self, touch: Touch, operands_fixed: bool) -> Result<bool, Cause> {
        let (word, lane) = (self.word(touch), 1 << touch.lane);
        let ordered = word.writers & !lane == 0 || word.atomic == Some(touch.by);
        if !ordered || word.readers & !lane != 0 {
            return Err(RACE);
        }
        let was_fixed = word.doubt.lanes() == 0;
        word.doubt = Doubt::undefined(u64::from(!(was_fixed && operands_fixed)));
        (word.written, word.atomic) = (true, Some(touch.by));
        word.writers |= lane;
        Ok(was_fixed)
    }

    pub fn written_words(&self) -> impl Iterator<Item = (Binding, u32, bool)> {
        self.words.iter().filter_map(|(&(memory, offset), word)| match memory {
            Memory::Storage(binding) if word.written => {
                Some((binding, offset, word.doubt.lanes() == 0))
            }
            _ => None,
        })
    }
}
