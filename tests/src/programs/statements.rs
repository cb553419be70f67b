//! Assignments and control flow.

use warpsmith::Stage;
use warpsmith::internals::ir::{Comparison, Op, Sign, Type};

use super::generator::{Generator, Kind};

const MAX_DEPTH: usize = 8;
const MAX_LOOPS: usize = 3;

impl Generator<'_, '_> {
    pub fn statement(&mut self) {
        self.statements_left = self.statements_left.saturating_sub(1);
        let may_nest = self.depth < MAX_DEPTH;
        match self.choices.below(20) {
            1..=3 if may_nest => self.branch(),
            4 if may_nest => self.block(),
            5 | 6 if may_nest && self.loops < MAX_LOOPS => self.repeat(),
            7 | 8 if !self.labels.is_empty() => {
                let (condition, label) =
                    (self.expression(Kind::Bool, 1), self.choices.pick(&self.labels));
                self.builder.break_if(condition, label).unwrap();
            }
            9 | 10 if self.features.arrays => self.store_element(),
            11 | 12 if self.features.writes_memory => self.write_memory(),
            13 => self.stage_statement(),
            14 => self.exchange_variables(),
            16 | 17 => {
                let value = if self.choices.one_in(3) { self.float_chain() } else { self.chain() };
                self.assign(Kind::Int, value);
            }
            18 if may_nest && self.choices.one_in(3) => self.switch(),
            15 if self.depth == 0 && self.choices.one_in(4) => self.tower(),
            _ => {
                let (kind, depth) = (self.kind(), 1 + self.choices.below(3));
                let value = self.expression(kind, depth);
                self.assign(kind, value);
            }
        }
    }

    /// Ifs nested deeper than the stack that NVIDIA's chips have of their own. Each level loses a lane.
    fn tower(&mut self) {
        let (levels, visible) = (16 + self.choices.below(14) as u32, self.recent.len());
        let (key, sum) = (self.invocation(), self.variable(Kind::Int).unwrap());
        for level in 0..levels {
            let goes_on = self.with(Op::ICmp(Comparison::Ne, Sign::Unsigned), key, level);
            self.builder.begin_if(goes_on).unwrap();
        }
        self.depth += 1;
        for _ in 0..levels {
            let terms = [self.builder.read(sum).unwrap(), self.expression(Kind::Int, 1)];
            let total = self.emit(Op::IAdd, &terms);
            let mixed = self.emit(Op::Xor, &[total, key]);
            self.builder.write(sum, mixed).unwrap();

            self.recent.truncate(visible);
            self.builder.end().unwrap();
        }
        self.depth -= 1;
    }

    /// In a loop this makes phis that name each other.
    fn exchange_variables(&mut self) {
        let kind = self.kind();
        if let (Some(first), Some(second)) = (self.variable(kind), self.variable(kind)) {
            let [a, b] = [first, second].map(|variable| self.builder.read(variable).unwrap());
            self.builder.write(first, b).unwrap();
            self.builder.write(second, a).unwrap();
        }
    }

    fn arm(&mut self, may_leave: bool) {
        let visible = self.recent.len();
        self.depth += 1;
        for _ in 0..self.choices.pick(&[1, 1, 2, 3, 5]).min(self.statements_left + 1) {
            self.statement();
        }
        if may_leave && !self.labels.is_empty() && self.choices.one_in(3) {
            self.builder.break_to(self.choices.pick(&self.labels)).unwrap();
        } else if may_leave && self.shader.stage == Stage::Fragment && self.choices.one_in(16) {
            let always = self.builder.bool(true).unwrap();
            self.emit(Op::Demote, &[always]);
            self.builder.halt().unwrap();
            self.has_halted = true;
        }
        self.depth -= 1;
        self.recent.truncate(visible);
    }

    fn branch(&mut self) {
        let condition = self.expression(Kind::Bool, 2);
        self.builder.begin_if(condition).unwrap();
        self.arm(true);
        if self.choices.one_in(2) {
            self.builder.begin_else().unwrap();
            self.arm(true);
        }
        self.builder.end().unwrap();
    }

    /// As the front ends make one, and mostly dense enough for a jump table.
    fn switch(&mut self) {
        let (first_key, step) =
            (self.choices.pick(&[0, 1, 5, -4i32 as u32]), 1 + self.choices.below(2));
        let selector = self.bounded(15, 1);
        let selector = self.with(Op::IAdd, selector, first_key.wrapping_sub(1));
        let label = self.builder.begin_block().unwrap();
        self.labels.push(label);
        let is_key = |this: &mut Self, index: usize| {
            let key = first_key.wrapping_add((index * step) as u32);
            this.with(Op::ICmp(Comparison::Eq, Sign::Unsigned), selector, key)
        };
        for index in 0..5 + self.choices.below(5) {
            let mut condition = is_key(self, index);
            if self.choices.one_in(3) {
                let other = self.choices.below(12);
                let other = is_key(self, other);
                condition = self.emit(Op::Or, &[condition, other]);
            }
            if self.choices.one_in(12) {
                condition = self.emit(Op::Not, &[condition]);
            }
            self.builder.begin_if(condition).unwrap();
            let may_leave = self.choices.one_in(4);
            self.arm(may_leave);
            if self.builder.is_reachable() && !self.choices.one_in(16) {
                self.builder.break_to(label).unwrap();
            }
            self.builder.end().unwrap();
        }
        self.arm(false);
        self.labels.pop();
        self.builder.end().unwrap();
    }

    fn block(&mut self) {
        self.labels.push(self.builder.begin_block().unwrap());
        self.arm(false);
        self.labels.pop();
        self.builder.end().unwrap();
    }

    /// A counter bounds the loop, and is tested before or after the body.
    fn repeat(&mut self) {
        let (counter, limit) = (self.builder.variable(Type::B32).unwrap(), self.bounded(3, 1));
        let accumulates = self.features.approximations && self.choices.one_in(2);
        let addend = accumulates.then(|| self.apply(Op::FMul, &[Kind::Float; 2], 0));
        let label = self.builder.begin_loop().unwrap();

        self.labels.push(label);
        self.loops += 1;
        let (visible, count) = (self.recent.len(), self.builder.read(counter).unwrap());
        self.recent.push((Kind::Int, count));
        let tests_first = self.choices.one_in(2);
        for is_test in [tests_first, !tests_first] {
            if is_test {
                let is_done = self.builder.scmp(Comparison::Ge, count, limit).unwrap();
                self.builder.break_if(is_done, label).unwrap();
            } else {
                self.block();
            }
        }
        // Its only use must not overwrite it, as a multiply-add with a long immediate likes to.
        if let Some(addend) = addend {
            let factors = [self.apply(Op::FAdd, &[Kind::Float; 2], 0), self.constant(Kind::Float)];
            let sum = self.emit(Op::FFma, &[factors[0], factors[1], addend]);
            self.assign(Kind::Float, sum);
        }
        let next = self.with(Op::IAdd, count, 1);
        self.builder.write(counter, next).unwrap();
        self.recent.truncate(visible);
        self.loops -= 1;
        self.labels.pop();
        self.builder.end().unwrap();
    }
}
