//! Expressions of each kind.

use warpsmith::internals::interface::SystemValue;
use warpsmith::internals::ir::{Comparison, Nan, Number, Op, Rounding, Sign, Type, Value, Vote};

use super::generator::{Generator, Kind};

/// Edges of immediates' fields, of shifts and of the number ranges.
const INTEGERS: &[i64] = &[
    0,
    1,
    -1,
    2,
    3,
    4,
    5,
    7,
    8,
    10,
    16,
    24,
    31,
    32,
    33,
    63,
    255,
    256,
    -256,
    0x7fff,
    0xffff,
    0x1_0000,
    0x7_ffff,
    0x8_0000,
    -0x8_0000,
    -0x8_0001,
    0xff_ffff,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    0x1_0000_0000,
    i64::MIN,
    i64::MAX,
];
const FLOATS: &[f64] =
    &[0.0, 1.0, -1.0, 0.5, 2.0, -0.0, 4.0, 0.25, 0.1, -3.7, 255.0, 1e-3, 16777217.0, 3e9, 1e30];

impl Generator<'_, '_> {
    pub fn constant(&mut self, kind: Kind) -> Value {
        match kind {
            Kind::Float | Kind::Double => self.builder.float(kind.ty(), self.choices.pick(FLOATS)),
            _ if self.choices.one_in(6) => self.builder.constant(kind.ty(), self.choices.bits()),
            _ => self.builder.constant(kind.ty(), self.choices.pick(INTEGERS) as u64),
        }
        .unwrap()
    }

    /// A value from outside the program.
    pub fn source(&mut self, kind: Kind) -> Value {
        match kind {
            Kind::Bool => {
                let (word, bit) = (self.source(Kind::Int), 1 << self.choices.below(2));
                let bit = self.with(Op::And, word, bit);
                self.with(Op::ICmp(Comparison::Ne, Sign::Unsigned), bit, 0)
            }
            _ if self.choices.one_in(3) => self.load_constant(kind),
            Kind::Long => {
                let halves = [Kind::Int; 2].map(|half| self.source(half));
                self.emit(Op::Pack, &halves)
            }
            Kind::Double => {
                let single = self.source(Kind::Float);
                self.builder.convert(Number::F32, Number::F64, single).unwrap()
            }
            _ => self.input(kind),
        }
    }

    fn leaf(&mut self, kind: Kind) -> Value {
        let recent: Vec<_> =
            self.recent.iter().rev().filter(|entry| entry.0 == kind).take(6).collect();
        match self.choices.below(10) {
            0 | 1 if kind != Kind::Bool => self.constant(kind),
            2 => self.source(kind),
            3..=5 if !recent.is_empty() => self.choices.pick(&recent).1,
            _ => match self.variable(kind) {
                Some(variable) => self.builder.read(variable).unwrap(),
                None => self.source(kind),
            },
        }
    }

    pub fn expression(&mut self, kind: Kind, depth: usize) -> Value {
        if depth == 0 || self.choices.below(5) == 0 {
            return self.leaf(kind);
        }
        let depth = depth - 1;
        let value = match (self.choices.below(12), kind) {
            (1, _) => self.apply(Op::Select, &[Kind::Bool, kind, kind], depth),
            (_, Kind::Bool) => self.condition(depth),
            (2, _) => self.conversion(kind, depth),
            (3, _) => self.load(kind, depth),
            (4, Kind::Int | Kind::Float) if self.features.textures => self.texture(kind, depth),
            (5, Kind::Int) if self.features.subgroups => self.subgroup(depth),
            (5, Kind::Float) if self.has_quads() && self.features.approximations => {
                self.derivative(depth)
            }
            (6 | 7, Kind::Int) if self.features.narrow => self.narrow_integer(depth),
            (6 | 7, Kind::Float) if self.features.narrow && self.features.approximations => {
                self.halves(depth)
            }
            (_, Kind::Int | Kind::Long) => self.integer(kind, depth),
            (_, Kind::Float | Kind::Double) => self.float(kind, depth),
        };
        self.recent.push((kind, value));
        value
    }

    pub fn apply(&mut self, op: Op, kinds: &[Kind], depth: usize) -> Value {
        let args: Vec<_> = kinds.iter().map(|&kind| self.expression(kind, depth)).collect();
        self.emit(op, &args)
    }

    /// An integer under a mask.
    pub fn bounded(&mut self, mask: u32, depth: usize) -> Value {
        if self.choices.one_in(3) {
            let bits = self.choices.bits() as u32;
            return self.word(bits & mask);
        }
        let any = self.expression(Kind::Int, depth);
        self.with(Op::And, any, mask)
    }

    /// Operations with constants on numbers of a few bits, which is where the algebraic rules apply.
    pub fn chain(&mut self) -> Value {
        use Op::*;
        // Rules turn on where masks and constants meet, so most are near one width.
        let width = self.choices.pick(&[1, 2, 3, 4, 8, 16, 31]);
        let ones = (1 << width) - 1;

        let masked = |this: &mut Self| {
            let any = this.expression(Kind::Int, 0);
            let mask = this.choices.pick(&[ones, ones, ones, ones << 1, u32::MAX]);
            this.with(And, any, mask)
        };
        let mut value = masked(self);
        for _ in 0..2 + self.choices.below(4) {
            let sign = self.choices.pick(Sign::ALL);
            let op = self.choices.pick(&[
                IAdd,
                IAdd,
                IMul,
                And,
                And,
                Or,
                Xor,
                Shl,
                Shr(sign),
                IDiv(sign),
                IRem(sign),
                IMin(sign),
            ]);
            let power = 1 << self.choices.pick(&[width, width, width, 1, 5]);
            let other = match self.choices.below(4) {
                0 | 1 if !matches!(op, IDiv(_) | IRem(_)) => masked(self),
                2 => self.word(power - 1),
                _ => self.word(power),
            };
            value = self.emit(op, &[value, other]);
            // This mask is needed only because of a carry.
            if matches!(op, IAdd | IMul) && self.choices.one_in(2) {
                value = self.with(And, value, ones);
            }
        }
        value
    }

    /// The same for a float's modifiers, roundings and clamps. It gives the result's bits.
    pub fn float_chain(&mut self) -> Value {
        use Op::*;
        let mut value = self.expression(Kind::Float, 0);
        for _ in 0..2 + self.choices.below(4) {
            let round = FRound(self.choices.pick(Rounding::ALL));
            value = match self.choices.pick(&[FNeg, FAbs, FSat, round, FMin, FMax, FMul, FAdd]) {
                op @ (FNeg | FAbs | FSat | FRound(_)) => self.emit(op, &[value]),
                op => self.builder.with_float(op, value, self.choices.pick(&FLOATS[..6])).unwrap(),
            };
        }
        self.settled(Kind::Float, value)
    }

    fn condition(&mut self, depth: usize) -> Value {
        let comparison = self.choices.pick(Comparison::ALL);
        let op = match self.kind() {
            Kind::Bool if self.features.subgroups && self.choices.one_in(3) => {
                let vote = self.choices.pick(Vote::ALL);
                return self.apply(Op::Vote(vote), &[Kind::Bool], depth);
            }
            Kind::Bool if self.choices.one_in(3) => {
                return self.apply(Op::Not, &[Kind::Bool], depth);
            }
            Kind::Bool => (self.choices.pick(&[Op::And, Op::Or, Op::Xor]), Kind::Bool),
            kind @ (Kind::Int | Kind::Long) => {
                (Op::ICmp(comparison, self.choices.pick(Sign::ALL)), kind)
            }
            kind => (Op::FCmp(comparison, self.choices.pick(Nan::ALL)), kind),
        };
        self.apply(op.0, &[op.1; 2], depth)
    }

    fn integer(&mut self, kind: Kind, depth: usize) -> Value {
        use Op::*;
        let sign = self.choices.pick(Sign::ALL);
        let either = [
            IAdd,
            IAdd,
            IAdd,
            IMul,
            And,
            Or,
            Xor,
            IMin(sign),
            IMax(sign),
            INeg,
            IAbs,
            Not,
            Shl,
            Shr(sign),
            IDiv(sign),
            IRem(sign),
            IMulHigh(sign),
        ];
        let narrow = [BitCount, BitReverse, FindMsb(sign), BitExtract(sign), BitInsert];
        let op = if kind == Kind::Int && self.choices.one_in(5) {
            self.choices.pick(&narrow)
        } else {
            self.choices.pick(&either)
        };
        match op {
            INeg | IAbs | Not | BitCount | BitReverse | FindMsb(_) => {
                self.apply(op, &[kind], depth)
            }
            Shl | Shr(_) => self.apply(op, &[kind, Kind::Int], depth),
            BitExtract(_) | BitInsert => {
                let mut args = vec![self.expression(kind, depth)];
                args.extend((op == BitInsert).then(|| self.expression(kind, depth)));
                let offset = self.bounded(15, depth);
                let mask = self.choices.pick(&[15, 16]);
                args.extend([offset, self.bounded(mask, depth)]);
                self.emit(op, &args)
            }
            IDiv(_) | IRem(_) => {
                let [dividend, divisor] = [kind; 2].map(|kind| self.expression(kind, depth));
                let is_zero = self.with(ICmp(Comparison::Eq, sign), divisor, 0);
                let seven = self.builder.constant(kind.ty(), 7).unwrap();
                let divisor = self.emit(Select, &[is_zero, seven, divisor]);
                self.emit(op, &[dividend, divisor])
            }
            _ => self.apply(op, &[kind; 2], depth),
        }
    }

    fn float(&mut self, kind: Kind, depth: usize) -> Value {
        use Op::*;
        let rounding = self.choices.pick(Rounding::ALL);
        let exact = [FAdd, FAdd, FMul, FMul, FNeg, FAbs, FSat, FMin, FMax, FRound(rounding)];
        let approximate = [FFma, FFma, FDiv, FRcp, FRsq, FSqrt, FExp2, FLog2, FSin, FCos];
        let op = match self.features.approximations && self.choices.one_in(3) {
            true => self.choices.pick(&approximate[..if kind == Kind::Double { 6 } else { 10 }]),
            false => self.choices.pick(&exact),
        };
        let count = match op {
            FFma => 3,
            FAdd | FMul | FMin | FMax | FDiv => 2,
            _ => 1,
        };
        self.builder.set_precise(self.choices.one_in(8));
        self.apply(op, &[kind; 3][..count], depth)
    }

    fn conversion(&mut self, to: Kind, depth: usize) -> Value {
        let from = self.kind();
        let value = self.expression(from, depth);
        let sign = self.choices.pick(Sign::ALL);
        let number = |kind: Kind| match kind {
            Kind::Float | Kind::Double => Number::float(kind.ty()),
            _ => Number::integer(kind.ty(), sign),
        };
        match (from, to) {
            (Kind::Bool, _) => {
                let [yes, no] = [to; 2].map(|kind| self.constant(kind));
                self.emit(Op::Select, &[value, yes, no])
            }
            (Kind::Float, Kind::Float) if self.features.approximations => {
                let value = self.settled(from, value);
                let half = self.builder.convert(Number::F32, Number::F16, value).unwrap();
                self.builder.convert(Number::F16, Number::F32, half).unwrap()
            }
            _ if from == to => value,
            (Kind::Int, Kind::Long) => {
                let high = self.expression(Kind::Int, depth);
                self.emit(Op::Pack, &[value, high])
            }
            (Kind::Long, Kind::Int) => {
                let half = self.choices.pick(&[Op::Low, Op::High]);
                self.emit(half, &[value])
            }
            _ => {
                let value = self.settled(from, value);
                if self.features.odd_conversions && self.choices.one_in(2) {
                    let narrow =
                        self.choices.pick(&[Number::U8, Number::S8, Number::U16, Number::S16]);
                    let [from, to] = [from, to]
                        .map(|kind| if kind == Kind::Int { narrow } else { number(kind) });
                    let rounding = self.choices.pick(Rounding::ALL);
                    return self.emit(Op::Convert { from, to, rounding }, &[value]);
                }
                self.builder.convert(number(from), number(to), value).unwrap()
            }
        }
    }

    fn subgroup(&mut self, depth: usize) -> Value {
        // A shuffle must read an active lane, so it reads the last one.
        match self.choices.below(3) {
            0 => self.emit(Op::System(SystemValue::Lane), &[]),
            1 => {
                let ballot = self.apply(Op::Ballot, &[Kind::Bool], depth);
                self.emit(Op::Low, &[ballot])
            }
            _ => {
                let always = self.builder.constant(Type::Bool, 1).unwrap();
                let active = self.emit(Op::Ballot, &[always]);
                let active = self.emit(Op::Low, &[active]);
                let (last, value) = (
                    self.emit(Op::FindMsb(Sign::Unsigned), &[active]),
                    self.expression(Kind::Int, depth),
                );
                self.emit(Op::Shuffle, &[value, last])
            }
        }
    }
}
