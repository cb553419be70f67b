//! Searches for inputs that reach a shader's blocks, and keeps them with the interpreter's results.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use super::steer::Steering;
use super::trial::{Style, Trace, Trial};
use super::uses::{self, Use};
use super::{Batch, Difference, Outcome, Random, Report, Spot};
#[cfg(feature = "internals")]
use crate::harness::interpret::Interpreter;
use crate::ir::{Body, Op, Shader, Value};
#[cfg(feature = "internals")]
use crate::reference::world::Trap;
use crate::reference::world::{Device, Executor};

const SEED: u64 = 1;
/// Tried in turn, until enough of them give runs that count.
const STYLES: [Style; 6] = [
    Style { integers: Some(4), floats: (0.05, 1.0), diverges: true },
    Style { integers: None, floats: (-2.0, 2.0), diverges: true },
    Style { integers: Some(3), floats: (0.05, 1.0), diverges: false },
    Style { integers: Some(16), floats: (-1.0, 4.0), diverges: true },
    Style { integers: Some(2), floats: (0.2, 0.8), diverges: false },
    Style { integers: Some(1), floats: (0.0, 0.3), diverges: false },
];
const RANDOM_TRIALS: usize = 4;
const RANDOM_ATTEMPTS: usize = 4 * STYLES.len();
const STEERED_LANES: u32 = 4;
const ATTEMPTS_PER_BRANCH: u32 = 12;
/// Steering stops after this many instructions, counting each lane. Starting a run costs some too.
/// The allowance grows with the shader, up to a limit.
const STEERING_WORK_PER_INSTRUCTION: u64 = 2000;
const MAX_STEERING_WORK: u64 = 8_000_000;
const WORK_OF_STARTING: u64 = 4000;
/// Machine code takes more steps than the IR that it came from.
const REPLAY_STEP_FACTOR: u64 = 64;

struct Case {
    device: Device,
    batch: Batch,
    expected: Outcome,
}

/// Inputs on which a shader's results are defined, and those results.
#[derive(Default)]
pub struct Suite {
    cases: Vec<Case>,
    report: Report,
}

/// A run that counted, from which others can be derived.
struct Base {
    trial: Trial,
    trace: Trace,
}

/// One way out of an `if`.
struct Branch {
    head: Value,
    truth: bool,
    /// The first instruction of a block that runs only if the branch goes this way.
    leads_to: Value,
    /// Runs that reached the `if`.
    bases: Vec<Rc<Base>>,
    attempts: u32,
}

struct Search<'a, 's> {
    shader: &'a Shader<'s>,
    uses: &'a [Use],
    subgroup_size: u32,
    random: Random,
    work: u64,
    blocks: Vec<Value>,
    reached: Vec<bool>,
    branches: Vec<Branch>,
    suite: Suite,
}

/// The instruction after a marker, unless the block there is empty or cannot be reached.
fn block_after(body: &Body<'_>, marker: Value) -> Option<Value> {
    let first = marker.next();
    let is_real = |op| !matches!(op, Op::Else(_) | Op::End(_) | Op::Unreachable);
    (first.index() < body.len() && is_real(body.op(first))).then_some(first)
}

/// The first instruction of each block.
fn blocks(body: &Body<'_>) -> Vec<Value> {
    let starts_block = |&value: &Value| {
        matches!(body.op(value), Op::If(_) | Op::Else(_) | Op::Loop(_) | Op::End(_))
    };
    let later = body.values().filter(starts_block).filter_map(|marker| block_after(body, marker));
    body.values().take(1).chain(later).collect()
}

fn branches(body: &Body<'_>) -> Vec<Branch> {
    let mut branches = Vec::new();
    for (head, op) in body.values().zip(body.ops()) {
        let Op::If(id) = op else { continue };
        let region = body.region(id);
        // An empty arm matters when the other one leaves, as the only way on.
        let onward = || {
            Value::range(region.end..Value::new(body.len())).find_map(|end| block_after(body, end))
        };
        for (truth, marker) in [(true, head), (false, region.middle)] {
            if let Some(leads_to) = block_after(body, marker).or_else(onward) {
                branches.push(Branch { head, truth, leads_to, bases: Vec::new(), attempts: 0 });
            }
        }
    }
    branches
}

impl Suite {
    pub fn record(shader: &Shader<'_>, subgroup_size: u32) -> Self {
        let body = &shader.body;
        let mut search = Search {
            shader,
            uses: &uses::infer(body),
            subgroup_size,
            random: Random::new(SEED),
            work: 0,
            blocks: blocks(body),
            reached: vec![false; body.len()],
            branches: branches(body),
            suite: Self::default(),
        };
        search.try_random_inputs();
        search.steer_branches();
        let reached = search.blocks.iter().filter(|block| search.reached[block.index()]).count();
        search.suite.report.coverage =
            if body.is_empty() { 1.0 } else { reached as f64 / search.blocks.len() as f64 };
        search.suite
    }

    /// Accepts an unwritten output in place of 0. Front ends store 0 for an output that only
    /// unreachable code assigns, unless folding has shown them that it is unreachable.
    pub fn with_optional_zeros(mut self) -> Self {
        self.cases.iter_mut().for_each(|case| case.expected.zeros_are_optional = true);
        self
    }

    /// One case with small indices, which `adjust` may change, for a shader that is undefined on most
    /// inputs. Races go in the order of the lanes, and nothing is left out as undefined.
    #[cfg(feature = "internals")]
    pub fn record_one(
        shader: &Shader<'_>,
        subgroup_size: u32,
        adjust: impl FnOnce(&mut Device, &mut Batch),
    ) -> Result<Self, Trap> {
        let (uses, random) = (&uses::infer(&shader.body), &mut Random::new(SEED));
        let style = Style { integers: Some(3), ..STYLES[0] };
        let mut trial = Trial::new(shader, uses, style, subgroup_size + 5, random);
        // The first run gives the words that it reads values of the right kind.
        trial.run(shader, uses, subgroup_size, random);
        let Trial { mut device, mut batch, .. } = trial;
        adjust(&mut device, &mut batch);
        let mut interpreter = Interpreter::new(shader).with_subgroup_size(subgroup_size);
        let expected = Outcome::of(&mut interpreter, &batch, &mut device.clone())?;
        let report = Report { values: expected.count_changes(&device), coverage: 0.0 };
        Ok(Self { cases: vec![Case { device, batch, expected }], report })
    }

    pub fn report(&self) -> Report {
        self.report
    }

    #[cfg(feature = "internals")]
    pub fn inputs(&self) -> impl Iterator<Item = (&Device, &Batch)> {
        self.cases.iter().map(|case| (&case.device, &case.batch))
    }

    pub fn replay(&self, executor: &mut dyn Executor) -> Result<(), Difference> {
        self.replay_loosely(executor, &mut |_, _, _| false)
    }

    /// `excuses` is asked about each word that differs, with the expected and the found bits.
    pub fn replay_loosely(
        &self,
        executor: &mut dyn Executor,
        excuses: &mut dyn FnMut(Spot, u32, u32) -> bool,
    ) -> Result<(), Difference> {
        self.cases.iter().try_for_each(|Case { device, batch, expected }| {
            let mut device =
                Device { step_limit: device.step_limit * REPLAY_STEP_FACTOR, ..device.clone() };
            let found = Outcome::of(executor, batch, &mut device).map_err(Difference::Trap)?;
            expected.compare(&found, excuses)
        })
    }
}

impl Search<'_, '_> {
    fn fresh(&mut self, style: Style, lanes: u32) -> Base {
        let trial = Trial::new(self.shader, self.uses, style, lanes, &mut self.random);
        self.run(trial)
    }

    fn run(&mut self, mut trial: Trial) -> Base {
        let trace = trial.run(self.shader, self.uses, self.subgroup_size, &mut self.random);
        self.work += trace.work + WORK_OF_STARTING + self.shader.body.len() as u64;
        Base { trial, trace }
    }

    /// Keeps a run that counts, if it is wanted anyway or reaches something new.
    fn consider(&mut self, base: Base, is_wanted: bool) -> Rc<Base> {
        let (base, ran) =
            (Rc::new(base), |base: &Base, value: Value| base.trace.witnesses[value].is_some());
        let Ok(outcome) = &base.trace.outcome else { return base };
        let values = outcome.count_values(&base.trial.device);
        let is_new =
            self.blocks.iter().any(|&block| ran(&base, block) && !self.reached[block.index()]);
        if is_wanted || is_new || self.suite.report.values == 0 && values > 0 {
            self.blocks.iter().for_each(|&block| self.reached[block.index()] |= ran(&base, block));
            for branch in &mut self.branches {
                if ran(&base, branch.head) && !self.reached[branch.leads_to.index()] {
                    branch.bases.push(Rc::clone(&base));
                }
            }
            let Trial { device, batch, .. } = base.trial.clone();
            self.suite.cases.push(Case { device, batch, expected: outcome.clone() });
            self.suite.report.values += values;
        }
        base
    }

    fn try_random_inputs(&mut self) {
        let mut useful = 0;
        for (attempt, &style) in STYLES.iter().cycle().take(RANDOM_ATTEMPTS).enumerate() {
            // A subgroup and a part of the next; later fewer, as one lane can spoil a run.
            let is_wide = style.diverges && attempt < STYLES.len();
            let base =
                self.fresh(style, if is_wide { self.subgroup_size + 5 } else { STEERED_LANES });
            let before = self.suite.report.values;
            let base = self.consider(base, true);
            if self.suite.report.values == before {
                self.avoid_discards(&base);
            }
            useful += usize::from(self.suite.report.values > before);
            if useful == RANDOM_TRIALS {
                break;
            }
        }
    }

    /// A discarded fragment has no outputs to compare.
    fn avoid_discards(&mut self, base: &Base) {
        let body = &self.shader.body;
        let mut demotes = body.values().filter(|&value| body.op(value) == Op::Demote);
        if let Some(last) = demotes.rfind(|&value| base.trace.witnesses[value].is_some()) {
            let child = self.derive(base, body.args(last)[0], false);
            self.consider(child, false);
        }
    }

    fn derive(&mut self, base: &Base, condition: Value, truth: bool) -> Base {
        let mut trial = base.trial.clone();
        Steering {
            shader: self.shader,
            trace: &base.trace,
            trial: &mut trial,
            random: &mut self.random,
        }
        .steer(condition, truth);
        self.run(trial)
    }

    /// Goes round the branches that a run has reached but none has taken.
    fn steer_branches(&mut self) {
        self.work = 0;
        let allowance =
            MAX_STEERING_WORK.min(STEERING_WORK_PER_INSTRUCTION * self.shader.body.len() as u64);
        let mut is_stuck = false;
        while !core::mem::replace(&mut is_stuck, true) {
            for index in 0..self.branches.len() {
                let branch = &mut self.branches[index];
                let is_done =
                    self.reached[branch.leads_to.index()] || branch.attempts == ATTEMPTS_PER_BRANCH;
                if is_done || branch.bases.is_empty() || self.work > allowance {
                    continue;
                }
                branch.attempts += 1;
                is_stuck = false;
                self.attempt(index);
            }
        }
    }

    fn attempt(&mut self, index: usize) {
        let Branch { head, truth, ref bases, .. } = self.branches[index];
        let recent = bases.len().min(if self.random.one_in(2) { 1 } else { usize::MAX });
        let base = Rc::clone(&bases[bases.len() - 1 - self.random.below(recent as u32) as usize]);
        let child = self.derive(&base, self.shader.body.args(head)[0], truth);
        let child = self.consider(child, false);
        // A condition with several causes is approached one step at a time.
        if child.trace.outcome.is_ok() && child.trace.witnesses[head].is_some() {
            self.branches[index].bases.push(child);
        }
    }
}
