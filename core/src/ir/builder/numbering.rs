//! Finds the earlier instruction that equals a new one.
//!
//! The table is open-addressed, and holds only values: the body has the rest. It has at most one entry for equal
//! instructions, the newest, since a second is made only when the first can no longer be used. Nothing is taken out
//! when an arm ends. Its range of values is *hidden* instead, which only a look-up that finds something has to mind.

use core::hash::{Hash, Hasher};
use core::mem::discriminant;

use crate::ir::{Body, Effect, Inst, Op, Value};
use crate::storage::{Arena, Full, List};

const EMPTY: Value = Value::new(u32::MAX as usize);
const LEAST_SLOTS: usize = 64;

pub(super) struct Numbering<'f> {
    slots: List<'f, Value>,
    /// How many more entries it takes before it must grow.
    room: usize,
    expected: usize,
    /// The first and the last value of each arm that has ended, unless one around it has too. In order.
    hidden: List<'f, (Value, Value)>,
}

/// Where an instruction's entry is, or belongs.
#[derive(Clone, Copy)]
pub(super) struct Slot(usize);

/// The only safe way to a variant's number.
struct VariantNumber(u32);

impl Hasher for VariantNumber {
    fn write(&mut self, _: &[u8]) {}

    #[inline]
    fn write_isize(&mut self, number: isize) {
        self.0 = number as u32;
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}

/// Odd, and with no simple ratio between them, so that neighbouring values land far apart.
const FACTORS: [u32; 4] = [0x9e37_79b9, 0x85eb_ca6b, 0xc2b2_ae35, 0x27d4_eb2f];

/// Of an operation's fields, only those count that many instructions can differ in.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn hash(body: &Body, inst: &Inst) -> u32 {
    let mut variant = VariantNumber(0);
    discriminant(&inst.op).hash(&mut variant);
    let field = match inst.op {
        Op::Load { offset, .. } | Op::Array { id: offset, .. } => offset,
        Op::Table { start, bytes } => start ^ bytes.get().rotate_left(16),
        Op::Input(attribute) | Op::Interpolate { attribute, .. } => attribute.index() as u32,
        Op::Resource(id) => id.index() as u32,
        Op::Extract(component) => component.into(),
        _ => 0,
    };
    let word = |slot: usize| inst.slots[slot].index() as u32;
    let words = match inst.near_args() {
        Some(_) => [word(0), word(1), word(2), field.rotate_left(u8::BITS) ^ variant.0],
        None => [far_hash(body.args_of(inst)), 0, 0, variant.0],
    };
    (0..words.len()).fold(0u32, |sum, n| sum.wrapping_add(words[n].wrapping_mul(FACTORS[n])))
}

#[cold]
fn far_hash(args: &[Value]) -> u32 {
    args.iter()
        .fold(0u32, |hash, arg| hash.wrapping_mul(FACTORS[1]).rotate_left(15) ^ arg.index() as u32)
}

#[cold]
fn has_same_far_args(body: &Body, a: &Inst, b: &Inst) -> bool {
    body.args_of(a) == body.args_of(b)
}

impl<'f> Numbering<'f> {
    pub fn new(arena: Arena<'f>, expected: usize) -> Self {
        Self { slots: List::new(arena), room: 0, expected, hidden: List::new(arena) }
    }

    /// Must come before an instruction is added that [`Self::find`] will be asked about.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn make_room(&mut self, body: &Body) -> Result<(), Full> {
        if self.room == 0 { self.grow(body) } else { Ok(()) }
    }

    /// The equal instruction, if there is one, whether or not it is hidden.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find(&self, body: &Body, inst: &Inst) -> (Slot, Option<Value>) {
        let (slots, insts) = (&self.slots[..], body.insts());
        let mut index = ((u64::from(hash(body, inst)) * slots.len() as u64) >> u32::BITS) as usize;
        loop {
            let Some(&value) = slots.get(index) else {
                index = 0;
                continue;
            };
            let Some(known) = insts.get(value.index()) else { return (Slot(index), None) };
            let has_same_args = match inst.near_args() {
                Some(_) => known.slots == inst.slots,
                None => has_same_far_args(body, known, inst),
            };
            if has_same_args && known.has_form_of(inst) {
                return (Slot(index), Some(value));
            }
            index += 1;
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn set(&mut self, slot: Slot, value: Value) {
        self.slots[slot.0] = value;
        self.room -= 1;
    }

    #[cold]
    fn grow(&mut self, body: &Body) -> Result<(), Full> {
        let size = (2 * body.len()).max(2 * self.slots.len()).max(self.expected).max(LEAST_SLOTS);
        self.slots.clear();
        self.slots.resize(size, EMPTY)?;
        self.room = size - size / 4;
        for (value, inst) in body.values().zip(body.insts()) {
            if !matches!(inst.effect, Effect::Writes | Effect::Control) {
                self.set(self.find(body, inst).0, value);
            }
        }
        Ok(())
    }

    /// Says that what lies between two markers no longer dominates what follows.
    pub fn hide(&mut self, first: Value, last: Value) -> Result<(), Full> {
        while self.hidden.last().is_some_and(|&(inner, _)| inner >= first) {
            self.hidden.pop();
        }
        self.hidden.push((first, last))
    }

    pub fn is_hidden(&self, value: Value) -> bool {
        let later = self.hidden.partition_point(|&(_, last)| last < value);
        self.hidden.get(later).is_some_and(|&(first, _)| first <= value)
    }

    /// Its memory, for another table of values. Nothing can be found afterwards.
    pub fn give_up_list(&mut self) -> &mut List<'f, Value> {
        &mut self.slots
    }
}
