//! Finds the dense switches in a body.
//!
//! The IR has no switch. One arrives as a *ladder*: ifs that compare one selector with constants, each in the
//! else arm of the one before, or after it if its arm jumps away.
//!
//! ```text
//! if s == 1 || s == 2 { A } else {
//!     if s == 3 { B; break }
//!     if s == 5 { C } else { D }          0: D   1: A   2: A   3: B   4: D   5: C   others: D
//! }
//! ```
//!
//! Between the rungs there is only Boolean logic, and after each inner if there are only phis. So a lane loses
//! nothing by going straight to its arm, and all lanes can meet again at the end of the first if.

use core::ops::Range;

use crate::ir::{Body, Comparison, Effect, Op, RegionId, Type, Value};
use crate::storage::{Arena, Full, List};

/// A table takes up to five instructions, and saves a comparison for each key.
const MIN_KEYS: usize = 6;
const MAX_ENTRIES_PER_KEY: usize = 3;
/// Also the most keys and the most rungs.
const MAX_ENTRIES: usize = 1024;

#[derive(Clone, Copy)]
pub struct Rung {
    pub region: RegionId,
    /// Where the logic that leads to its condition starts.
    pub start: Value,
    /// Whether its arm is for every selector but its keys.
    is_default: bool,
    /// Where its keys end in the list of all.
    keys_end: u32,
}

pub struct Ladder<'f> {
    pub selector: Option<Value>,
    pub rungs: List<'f, Rung>,
    keys: List<'f, i32>,
    /// Parts of a condition, with whether they hold for their keys or for all else.
    pending: List<'f, (Value, bool)>,
}

/// The first rungs of a ladder, which one table can serve.
#[derive(Clone, Copy)]
pub struct Dense {
    pub rungs: usize,
    pub least_key: i32,
    /// Without the last one, which is for the selectors out of range.
    pub entries: usize,
}

impl<'f> Ladder<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            selector: None,
            rungs: List::new(arena),
            keys: List::new(arena),
            pending: List::new(arena),
        }
    }

    /// Becomes the ladder that starts at an if, and gives the most of it that is worth a table.
    pub fn climb(&mut self, body: &Body, first: RegionId) -> Result<Option<Dense>, Full> {
        self.selector = None;
        self.rungs.clear();
        self.keys.clear();
        let (mut least, mut most, mut dense) = (i32::MAX, i32::MIN, None);
        let (mut start, mut comparisons) = (body.region(first).head, 0);
        while let Some(region) = next_if(body, start) {
            let old_keys = self.keys.len();
            let Some(next) = after_rung(body, region, self.rungs.is_empty()) else { break };
            let Some(is_default) = self.add_keys(body, region)? else { break };
            self.rungs.push(Rung {
                region,
                start,
                is_default,
                keys_end: self.keys.len() as u32,
            })?;
            for &key in &self.keys[old_keys..] {
                (least, most) = (least.min(key), most.max(key));
            }
            // Starting at 0 saves a subtraction.
            let least_key = if least == 1 { 0 } else { least };
            let entries = (most.abs_diff(least_key) as usize).saturating_add(1);
            if entries > MAX_ENTRIES {
                break;
            }
            // A default only tests the keys of later rungs.
            comparisons += if is_default { 0 } else { self.keys.len() - old_keys };
            if comparisons >= MIN_KEYS && entries <= comparisons * MAX_ENTRIES_PER_KEY {
                dense = Some(Dense { rungs: self.rungs.len(), least_key, entries });
            }
            start = next;
        }
        Ok(dense)
    }

    /// The rung whose arm each entry leads to. The last rung's else arm has the number after it.
    pub fn targets(&self, dense: Dense, targets: &mut [u16]) {
        let mut keys = 0..0;
        let entry = |key: &i32| key.wrapping_sub(dense.least_key) as usize;
        // An entry is open while it holds the number of a rung that is still to come.
        let last = dense.rungs as u16;
        targets.fill(last);
        for (number, rung) in (0..last).zip(&*self.rungs) {
            keys = Range { start: keys.end, end: rung.keys_end as usize };
            let claimant = if rung.is_default { last + 1 } else { number };
            for entry in self.keys[keys.clone()].iter().map(entry) {
                if targets[entry] == last {
                    targets[entry] = claimant;
                }
            }
            if rung.is_default {
                for target in targets.iter_mut().filter(|target| **target >= last) {
                    *target = if *target == last { number } else { last };
                }
            }
        }
    }

    /// Notes the constants in an if's condition, if it only tests the selector against them. It then says
    /// whether the condition holds for all other values.
    fn add_keys(&mut self, body: &Body, region: RegionId) -> Result<Option<bool>, Full> {
        let (old_keys, condition) = (self.keys.len(), body.args(body.region(region).head)[0]);
        for is_default in [false, true] {
            if self.add_alternatives(body, condition, !is_default)? {
                return Ok(Some(is_default));
            }
            self.keys.truncate(old_keys);
        }
        Ok(None)
    }

    /// Whether `condition` is `holds` just where the selector is one of some constants.
    fn add_alternatives(
        &mut self,
        body: &Body,
        condition: Value,
        holds: bool,
    ) -> Result<bool, Full> {
        self.pending.clear();
        self.pending.push((condition, holds))?;
        // A condition can share its parts, so its size does not bound the walk.
        for _ in 0..2 * (MAX_ENTRIES - self.keys.len().min(MAX_ENTRIES)) {
            let Some((value, holds)) = self.pending.pop() else { return Ok(true) };
            match (body.op(value), body.args(value), holds) {
                (Op::Not, &[inner], _) => self.pending.push((inner, !holds))?,
                (Op::Or, &[a, b], true) | (Op::And, &[a, b], false) => {
                    self.pending.extend_from_slice(&[(a, holds), (b, holds)])?
                }
                (Op::ICmp(Comparison::Eq, _), &[selector, key], true)
                | (Op::ICmp(Comparison::Ne, _), &[selector, key], false)
                    if body.ty(selector) == Type::B32
                        && *self.selector.get_or_insert(selector) == selector
                        && let Some(key) = body.constant(key) =>
                {
                    self.keys.push(key as i32)?
                }
                _ => break,
            }
        }
        Ok(false)
    }
}

/// The if that follows, with nothing but Boolean logic before it.
fn next_if(body: &Body, start: Value) -> Option<RegionId> {
    let is_logic =
        |&value: &Value| body.ty(value) == Type::Bool && body.op(value).effect() == Effect::Pure;
    match body.op(Value::range(start..Value::new(body.len())).find(|value| !is_logic(value))?) {
        Op::If(region) => Some(region),
        _ => None,
    }
}

/// Where the next rung may start, unless lanes must meet at this if's end and it is not the first.
fn after_rung(body: &Body, id: RegionId, is_first: bool) -> Option<Value> {
    let region = body.region(id);
    if !body.falls_into(region.middle) && region.middle.next() == region.end {
        return (!is_first).then_some(region.end.next());
    }
    let is_last_in_arm = || matches!(body.op(body.phis(region.end).end), Op::End(_));
    (is_first || is_last_in_arm()).then_some(region.middle.next())
}
