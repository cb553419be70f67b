//! Floating-point arithmetic and conversions.

use super::operands::{Kind, SIGN, register_first};
use super::recent::Made;
use super::{Selector, words_of};
use crate::back::nvidia::machine::{Code, Operand, Routine};
use crate::chip::nvidia::{
    self as isa, Denormals, FloatRounding, FloatType, IntRound, IntType, MufuFunction, Part,
    RangeReduction, Reg, Round, Scale,
};
use crate::ir::{Body, Inst, Number, Op, Rounding, Sign, Type, Value};

const NEAREST: Round = Round::Nearest;

/// The usual operations on 32-bit floats, as a body's controls want them.
pub struct Floats {
    add: isa::Op,
    pub multiply: isa::Op,
    multiply_add: isa::Op,
    /// The forms with a 32-bit immediate only round to nearest.
    has_long_forms: bool,
}

impl Floats {
    pub fn of(body: &Body) -> Self {
        let (ftz, saturate) = (body.denormals == crate::ir::Denormals::Flush, false);
        let denormals = if ftz { Denormals::Flush } else { Denormals::Keep };
        let round = round(body, Number::F32);
        Self {
            add: isa::Op::Fadd { round, ftz, saturate },
            multiply: isa::Op::Fmul { round, denormals, scale: Scale::One, saturate },
            multiply_add: isa::Op::Ffma { round, denormals, saturate },
            has_long_forms: round == NEAREST,
        }
    }
}

/// How a body rounds to a format, where an instruction does not say.
fn round(body: &Body, format: Number) -> Round {
    if body.controls.truncates(format.bits()) { Round::Zero } else { NEAREST }
}

impl Selector<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn float(&mut self, inst: &Inst, args: &[Value]) -> Operand {
        let op = inst.op;
        match op {
            Op::Convert { from, to, rounding } => self.convert(args[0], from, to, rounding),
            Op::FRound(rounding) => {
                let (ty, a) = (float_type(Number::float(inst.ty)), self.float_operand(args[0]));
                let rounding = FloatRounding::Integer(whole_rounding(rounding));
                let a = self.short(a, Kind::Float);
                self.emit_wide(
                    isa::Op::F2f {
                        to: ty,
                        from: ty,
                        rounding,
                        ftz: self.ftz && ty == FloatType::F32,
                        saturate: false,
                    },
                    words_of(inst.ty),
                    &[a],
                )
            }
            _ if inst.ty == Type::B64 => self.double_arithmetic(op, args),
            Op::FMulZeroWins => {
                let (round, denormals) = (round(self.body, Number::F32), Denormals::FlushZeroWins);
                let op = isa::Op::Fmul { round, denormals, scale: Scale::One, saturate: false };
                self.multiply_floats(args[0], args[1], op)
            }
            Op::FMin | Op::FMax => {
                let (a, b) =
                    register_first(self.float_operand(args[0]), self.float_operand(args[1]));
                let (a, b) = (self.in_register(a), self.short(b, Kind::Float));
                self.emit(
                    isa::Op::Fmnmx { ftz: self.ftz },
                    &[a, b, Operand::TRUE.inverted_if(matches!(op, Op::FMax))],
                )
            }
            Op::FSat => self.saturate(args[0]),
            _ => self.function(op, args[0]),
        }
    }

    pub(super) fn sum(&mut self, a: Operand, b: Operand) -> Operand {
        self.emit(isa::Op::Fadd { round: NEAREST, ftz: self.ftz, saturate: false }, &[a, b])
    }

    pub(super) fn product(&mut self, a: Operand, b: Operand) -> Operand {
        let (denormals, scale) =
            (if self.ftz { Denormals::Flush } else { Denormals::Keep }, Scale::One);
        self.emit(isa::Op::Fmul { round: NEAREST, denormals, scale, saturate: false }, &[a, b])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn add_floats(&mut self, a: Value, b: Value) -> Operand {
        let (a, b) = register_first(self.float_operand(a), self.float_operand(b));
        let sources = [self.in_register(a), self.last_operand(b)];
        self.emit(self.floats.add, &sources)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn multiply_floats(&mut self, a: Value, b: Value, op: isa::Op) -> Operand {
        let (a, b) = self.factors(a, b);
        let b = self.last_operand(b);
        self.emit(op, &[a, b])
    }

    #[inline]
    fn last_operand(&mut self, source: Operand) -> Operand {
        match self.floats.has_long_forms {
            true => Kind::Float.any_immediate(source),
            false => self.short(source, Kind::Float),
        }
    }

    /// A register and anything, with the product's sign folded into an immediate or put on the second.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn factors(&mut self, a: Value, b: Value) -> (Operand, Operand) {
        let (a, b) = register_first(self.signed_operand(a), self.signed_operand(b));
        if !a.neg() {
            return (self.in_register(a), b);
        }
        let b = match self.bits_of(b) {
            Some(bits) => self.immediate(bits ^ SIGN),
            None => b.negated(),
        };
        (self.in_register(a.negated()), b)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn multiply_add(&mut self, a: Value, b: Value, addend: Value) -> Operand {
        let (a, mut b) = self.factors(a, b);
        let mut c = self.signed_operand(addend);
        // The 32-bit immediate's form overwrites its addend, which is free if nothing else needs that.
        let is_spare = || self.uses[addend] == 1 && c.plain_register().is_some();
        if Kind::Float.is_long(b) && is_spare() && self.floats.has_long_forms {
            b = b.long();
        } else {
            b = self.short(b, Kind::Float);
            if !(b.is_register() && c.is_constant()) {
                c = self.in_register(c);
            }
        }
        self.emit(self.floats.multiply_add, &[a, b, c])
    }

    fn saturate(&mut self, value: Value) -> Operand {
        let source = self.float_operand(value);
        let makes_only_this = self.uses[value] == 1
            && self.places[value] == source.bare()
            && source.plain_register().is_some();
        if makes_only_this
            && matches!(
                self.body.op(value),
                Op::FAdd
                    | Op::FMul
                    | Op::FFma
                    | Op::FRcp
                    | Op::FRsq
                    | Op::FSqrt
                    | Op::FExp2
                    | Op::FLog2
                    | Op::FSin
                    | Op::FCos
                    | Op::Interpolate { .. }
            )
            && let Some(maker) = self.maker(value)
            && !(matches!(maker.code, Code::Op(isa::Op::Fadd { .. })) && maker.src[1].is_long())
            && let Code::Op(
                isa::Op::Fadd { saturate, .. }
                | isa::Op::Fmul { saturate, .. }
                | isa::Op::Ffma { saturate, .. }
                | isa::Op::Mufu { saturate, .. }
                | isa::Op::Ipa { saturate, .. },
            ) = &mut maker.code
        {
            *saturate = true;
            return source.bare();
        }
        let source = self.short(source, Kind::Float);
        self.emit(
            isa::Op::Fadd { round: NEAREST, ftz: self.ftz, saturate: true },
            &[Operand::ZERO, source],
        )
    }

    fn function(&mut self, op: Op, value: Value) -> Operand {
        let (function, reduction) = match op {
            Op::FRcp => (MufuFunction::Rcp, None),
            Op::FRsq => (MufuFunction::Rsq, None),
            Op::FSqrt => (MufuFunction::Sqrt, None),
            Op::FLog2 => (MufuFunction::Lg2, None),
            Op::FExp2 => (MufuFunction::Ex2, Some(RangeReduction::Ex2)),
            Op::FSin => (MufuFunction::Sin, Some(RangeReduction::SinCos)),
            Op::FCos => (MufuFunction::Cos, Some(RangeReduction::SinCos)),
            _ => return self.not_lowered(),
        };
        let source = self.float_operand(value);
        let source = match reduction {
            Some(reduction) => {
                let made = Made::Reduced(value, reduction);
                self.remember(made, |this| {
                    let a = this.short(source, Kind::Float);
                    this.emit(isa::Op::Rro(reduction), &[a])
                })
            }
            None => self.in_register(source),
        };
        self.emit(isa::Op::Mufu { function, saturate: false }, &[source])
    }

    /// Two doubles, of which the first is in registers. Returns whether they were exchanged for that.
    pub(super) fn double_operands(
        &mut self,
        values: [Value; 2],
        with_abs: bool,
    ) -> ([Operand; 2], bool) {
        let operand = |this: &mut Self, value| {
            if with_abs { this.float_operand(value) } else { this.signed_operand(value) }
        };
        let mut sources = [operand(self, values[0]), operand(self, values[1])];
        let swapped = !sources[0].is_register() && sources[1].is_register();
        if swapped {
            sources.reverse();
        }
        sources[0] = self.double_in_registers(sources[0]);
        (sources, swapped)
    }

    fn double_in_registers(&mut self, source: Operand) -> Operand {
        let bare = source.bare();
        if bare.is_register() {
            return source;
        }
        let words = if bare.is_constant() { [bare, bare.word(1)] } else { [Operand::ZERO, bare] };
        source.at(self.vector(&words))
    }

    fn double_arithmetic(&mut self, op: Op, args: &[Value]) -> Operand {
        match op {
            Op::FDiv => return self.call(Routine::Divide, args),
            Op::FSqrt => return self.call(Routine::SquareRoot, args),
            Op::FAdd | Op::FMul | Op::FFma | Op::FMin | Op::FMax => {}
            _ => return self.not_lowered(),
        }
        let ([a, b], _) =
            self.double_operands([args[0], args[1]], !matches!(op, Op::FMul | Op::FFma));
        let round = round(self.body, Number::F64);
        let (op, third) = match op {
            Op::FAdd => (isa::Op::Dadd { round }, Operand::NONE),
            Op::FMul => (isa::Op::Dmul { round }, Operand::NONE),
            Op::FFma => {
                let c = self.signed_operand(args[2]);
                (isa::Op::Dfma { round }, self.double_in_registers(c))
            }
            _ => (isa::Op::Dmnmx, Operand::TRUE.inverted_if(matches!(op, Op::FMax))),
        };
        self.emit_wide(op, 2, &[a, b, third])
    }

    fn call(&mut self, routine: Routine, args: &[Value]) -> Operand {
        let words = self.words_in(args);
        let saved_handle = self.save_output_handle();
        for (register, &word) in (0..).zip(&*words) {
            self.push(Code::Give(Reg(register)), &[], &[word]);
        }
        self.push(Code::Call(routine), &[], &[]);
        let result = self.new_vector(2);
        for word in 0..2 {
            self.push(Code::Take(Reg(word)), &[result.word(word.into())], &[]);
        }
        self.restore_output_handle(saved_handle);
        result
    }

    /// `F2F` ignores `.FTZ` when it makes a double, so a float that no arithmetic has flushed needs some.
    fn flushed(&mut self, value: Value, source: Operand) -> Operand {
        let is_flushed = matches!(
            self.body.op(value),
            Op::FAdd | Op::FMul | Op::FFma | Op::FRound(_) | Op::Convert { .. }
        );
        if is_flushed || !self.ftz {
            return source;
        }
        // Adding -0 changes no other number.
        self.sum(Operand::ZERO.negated(), source)
    }

    fn convert(&mut self, value: Value, from: Number, to: Number, rounding: Rounding) -> Operand {
        let truncates =
            to.is_float() && rounding == Rounding::Nearest && round(self.body, to) != NEAREST;
        let rounding = if truncates { Rounding::Zero } else { rounding };
        let (source, op) = match (from.is_float(), to.is_float()) {
            (true, true) => {
                let round =
                    if to.bits() < from.bits() { precision_rounding(rounding) } else { NEAREST };
                let rounding = FloatRounding::Precision(round);
                let mut source = self.float_source(value, from);
                if (from, to) == (Number::F32, Number::F64) {
                    source = self.flushed(value, source);
                }
                (
                    source,
                    isa::Op::F2f {
                        to: float_type(to),
                        from: float_type(from),
                        rounding,
                        ftz: self.ftz
                            && (from == Number::F32 || (from, to) == (Number::F64, Number::F32)),
                        saturate: false,
                    },
                )
            }
            (true, false) => {
                let (value, rounding) = match self.body.op(value) {
                    Op::FRound(inner) if from != Number::F16 => (self.body.args(value)[0], inner),
                    _ => (value, rounding),
                };
                let op = isa::Op::F2i {
                    to: integer_type(to),
                    from: float_type(from),
                    round: whole_rounding(rounding),
                    ftz: self.ftz && from == Number::F32,
                };
                let mut source = self.float_source(value, from);
                // yuzu reads only the high word of a double in a bank here.
                if self.chip.emulated && from == Number::F64 {
                    source = self.double_in_registers(source);
                }
                (source, op)
            }
            _ => {
                let (source, from) = self.integer_source(value, from, to);
                (
                    source,
                    isa::Op::I2f {
                        to: float_type(to),
                        from: integer_type(from),
                        round: precision_rounding(rounding),
                    },
                )
            }
        };
        self.emit_wide(op, words_of(to.ty()), &[source])
    }

    fn float_source(&mut self, value: Value, from: Number) -> Operand {
        if from != Number::F16 {
            let source = self.float_operand(value);
            return self.short(source, Kind::Float);
        }
        match self.body.with_constant(value, Op::Shr(Sign::Unsigned)) {
            Some((word, 16)) => self.register(word).with_part(Part::H1),
            _ => self.register(value),
        }
    }

    /// The converter can pick a byte or a half out of its source.
    fn integer_source(&mut self, value: Value, from: Number, to: Number) -> (Operand, Number) {
        if from.bits() == 64 {
            return (self.pair(value), from);
        }
        let narrow =
            match self.unsigned_field(value).filter(|_| from.bits() == 32 && to == Number::F32) {
                Some((word, 0, 8)) => Some((word, Part::Whole, Number::U8)),
                Some((word, 8, 8)) => Some((word, Part::B1, Number::U8)),
                Some((word, 16, 8)) => Some((word, Part::B2, Number::U8)),
                Some((word, 24, 8)) => Some((word, Part::B3, Number::U8)),
                Some((word, 0, 16)) => Some((word, Part::Whole, Number::U16)),
                Some((word, 16, 16)) => Some((word, Part::H1, Number::U16)),
                _ => None,
            };
        let (word, part, from) = narrow.unwrap_or((value, Part::Whole, from));
        (self.short_integer(word).with_part(part), from)
    }
}

const fn float_type(number: Number) -> FloatType {
    match number {
        Number::F16 => FloatType::F16,
        Number::F64 => FloatType::F64,
        _ => FloatType::F32,
    }
}

const fn integer_type(number: Number) -> IntType {
    match number {
        Number::U8 => IntType::U8,
        Number::S8 => IntType::S8,
        Number::U16 => IntType::U16,
        Number::S16 => IntType::S16,
        Number::S32 => IntType::S32,
        Number::U64 => IntType::U64,
        Number::S64 => IntType::S64,
        _ => IntType::U32,
    }
}

const fn whole_rounding(rounding: Rounding) -> IntRound {
    match rounding {
        Rounding::Nearest => IntRound::Nearest,
        Rounding::Down => IntRound::Floor,
        Rounding::Up => IntRound::Ceil,
        Rounding::Zero => IntRound::Trunc,
    }
}

const fn precision_rounding(rounding: Rounding) -> Round {
    match rounding {
        Rounding::Nearest => Round::Nearest,
        Rounding::Down => Round::Down,
        Rounding::Up => Round::Up,
        Rounding::Zero => Round::Zero,
    }
}
