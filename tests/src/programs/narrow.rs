//! Numbers of 8 and 16 bits.

use warpsmith::internals::ir::{Op, Rounding, Sign, Type, Value};

use super::generator::{Generator, Kind};

impl Generator<'_, '_> {
    fn narrow_operand(&mut self, ty: Type, depth: usize) -> Value {
        if self.features.writes_memory && self.choices.one_in(3) {
            let ([handle, at], cache) = (self.own_address(ty, depth), self.cache());
            return self.read(handle, at, 0, cache, ty);
        }
        let word = self.expression(Kind::Int, depth);
        self.builder.narrow(ty, word).unwrap()
    }

    /// A few operations on 8 or 16 bits, extended to a word.
    pub fn narrow_integer(&mut self, depth: usize) -> Value {
        use Op::*;
        let (ty, sign) = (self.choices.pick(&[Type::B8, Type::B16]), self.choices.pick(Sign::ALL));
        let mut value = self.narrow_operand(ty, depth);
        for _ in 0..self.choices.below(3) {
            value = match self.choices.pick(&[
                IAdd,
                IMul,
                Xor,
                IMin(sign),
                IMulHigh(sign),
                Shr(sign),
                IAbs,
            ]) {
                IAbs => self.emit(IAbs, &[value]),
                op @ Shr(_) => self.with(op, value, 3),
                op => {
                    let other = self.narrow_operand(ty, 0);
                    self.emit(op, &[value, other])
                }
            };
        }
        self.builder.extend(value, sign).unwrap()
    }

    pub fn store_narrow(&mut self) {
        let ty = self.choices.pick(&[Type::B8, Type::B16]);
        let value = self.narrow_operand(ty, 1);
        let ([handle, at], cache) = (self.own_address(ty, 1), self.cache());
        self.emit(Op::Store { offset: 0, cache }, &[handle, at, value]);
    }

    /// Two finite halves: those of one word in any order, two rounded floats, or constants.
    fn half_pair(&mut self, depth: usize) -> [Value; 2] {
        const BELOW_TWO: u32 = 0xbfff_bfff;
        match self.choices.below(5) {
            0 => [0; 2].map(|_| {
                self.builder.float(Type::B16, self.choices.pick(&[1.0, -2.0, 0.1])).unwrap()
            }),
            1 => [0; 2].map(|_| {
                let any = self.expression(Kind::Float, depth);
                let (single, rounding) =
                    (self.emit(Op::FSat, &[any]), self.choices.pick(Rounding::ALL));
                self.builder.single_to_half(single, rounding).unwrap()
            }),
            _ => {
                let any = self.expression(Kind::Int, depth);
                let word = self.with(Op::And, any, BELOW_TWO);
                self.choices.pick(&[[0, 16], [0, 16], [16, 0], [0, 0], [16, 16]]).map(|count| {
                    let shifted = self.with(Op::Shr(Sign::Unsigned), word, count);
                    self.builder.narrow(Type::B16, shifted).unwrap()
                })
            }
        }
    }

    /// A few operations on two lanes of halves, which a back end may pair. It gives the lanes' difference.
    pub fn halves(&mut self, depth: usize) -> Value {
        use Op::*;
        let mut lanes = self.half_pair(depth);
        for _ in 0..1 + self.choices.below(3) {
            let op = self.choices.pick(&[FAdd, FAdd, FMul, FMul, FFma, FNeg, FAbs]);
            let others = match op {
                FNeg | FAbs => 0,
                FFma => 2,
                _ => 1,
            };
            let mut operands = vec![lanes];
            operands.extend((0..others).map(|_| self.half_pair(0)));
            lanes = [0, 1].map(|lane| {
                let args: Vec<_> = operands.iter().map(|pair| pair[lane]).collect();
                self.emit(op, &args)
            });
        }
        let [low, high] = lanes.map(|half| self.builder.half_to_single(half).unwrap());
        self.builder.fsub(low, high).unwrap()
    }
}
