//! Registers, predicates, immediates, constants and addresses.

use super::scanner::{Scanner, unsigned};
use crate::error::{Failure, Result, malformed};

use crate::chip::Isa;
use crate::chip::nvidia::*;

/// How an operation's immediates are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Integer,
    /// The 20 bits of a short immediate, with no sign, as nvdisasm prints them in `IADD3` and `R2P`.
    Field,
    /// 16 bits, written with their sign.
    SignedHalf,
    /// A leading `-` is the operand's negation, and no part of the value.
    Magnitude,
    Real(FloatType),
    /// Two halves, the high one first.
    Halves,
}

pub const FLOAT: Number = Number::Real(FloatType::F32);
pub const DOUBLE: Number = Number::Real(FloatType::F64);

/// Reads an instruction's operands into it, in the order of the text.
pub struct Operands<'t> {
    pub isa: Isa,
    pub scanner: Scanner<'t>,
    pub instruction: Instruction,
    /// The label that stands for the last source, and where it was written.
    pub label: Option<(&'t str, usize)>,
    /// The mnemonic ends in `32I`.
    pub long: bool,
    sources: usize,
}

fn register(name: &str) -> Option<Reg> {
    match name.strip_prefix('R')? {
        "Z" => Some(Reg::ZERO),
        number => number.parse().ok().map(Reg).filter(|&reg| reg != Reg::ZERO),
    }
}

pub fn predicate(name: &str) -> Option<Pred> {
    match name.strip_prefix('P')? {
        "T" => Some(Pred::TRUE),
        number => number.parse().ok().map(Pred).filter(|&pred| pred < Pred::TRUE),
    }
}

pub fn label(word: &str) -> Option<&str> {
    (!word.starts_with(char::is_numeric)).then_some(word)
}

/// The bits of a float, or a double's high word. Hexadecimal gives those bits directly.
fn real(number: &str, double: bool) -> Option<u32> {
    const SIGN: u32 = 1 << 31;
    if number.starts_with("0x") {
        return unsigned(number)?.try_into().ok();
    }
    let (infinity, quiet) = if double { (0x7ff0_0000, 1 << 19) } else { (0x7f80_0000, 1 << 22) };
    let finite = |bits: u32| (bits < infinity).then_some(bits);
    let magnitude = match number.strip_prefix(['+', '-']).unwrap_or(number) {
        "INF" => infinity,
        // The bits of any but the plain quiet NaN follow in `nan=`.
        "QNAN" => infinity | quiet,
        "SNAN" => infinity | quiet >> 1,
        digits if double => {
            let bits = digits.parse::<f64>().ok()?.to_bits();
            finite((bits >> 32) as u32).filter(|_| bits as u32 == 0)?
        }
        digits => finite(digits.parse::<f32>().ok()?.to_bits())?,
    };
    Some(if number.starts_with('-') { magnitude | SIGN } else { magnitude })
}

/// The bits of the nearest half. Hexadecimal gives them directly.
fn half(number: &str) -> Option<u32> {
    const SIGN: u32 = 0x8000;
    const INFINITY: u32 = 0x7c00;
    if number.starts_with("0x") {
        return u16::try_from(unsigned(number)?).ok().map(u32::from);
    }
    let magnitude = match number.strip_prefix(['+', '-']).unwrap_or(number) {
        "INF" => INFINITY,
        "QNAN" => INFINITY | 1 << 9,
        digits => {
            // Counted in the least denormal, a half has 11 bits, and its exponent says how far up.
            let units = digits.parse::<f64>().ok()? * f64::from(1 << 24);
            let shift = (units as u64 >> 10).checked_ilog2().unwrap_or(0);
            let significand = libm::rint(units / (1u64 << shift) as f64) as u32;
            Some(significand.saturating_add(shift << 10))
                .filter(|&bits| bits < INFINITY && !units.is_nan())?
        }
    };
    Some(if number.starts_with('-') { magnitude | SIGN } else { magnitude })
}

impl<'t> Operands<'t> {
    pub fn new(isa: Isa, scanner: Scanner<'t>, guard: Guard, long: bool) -> Self {
        Self {
            isa,
            scanner,
            instruction: Instruction::NOP.guarded(guard),
            label: None,
            long,
            sources: 0,
        }
    }

    pub fn more(&self) -> bool {
        !self.scanner.sees(";") && !self.scanner.at_line_end()
    }

    /// Commas are optional, since nvdisasm leaves some out.
    pub fn done<T>(&mut self, value: T) -> Result<T> {
        self.scanner.eat(",");
        Ok(value)
    }

    pub fn push(&mut self, src: Src) {
        self.instruction.src[self.sources] = src;
        self.sources += 1;
    }

    pub fn sees_register(&self) -> bool {
        register(self.scanner.peek_name()).is_some()
    }

    pub fn sees_predicate(&self) -> bool {
        predicate(self.scanner.peek_name()).is_some()
    }

    fn register(&mut self) -> Result<Reg> {
        self.scanner
            .name(register)
            .ok_or_else(|| self.scanner.error(malformed!("expected a register")))
    }

    pub fn reg_result(&mut self, position: usize) -> Result<()> {
        self.instruction.dst[position] = Dst::Reg(self.register()?);
        self.instruction.sets_cc |= self.scanner.keyword(".CC");
        self.done(())
    }

    pub fn pred_result(&mut self, position: usize) -> Result<()> {
        let pred = self.scanner.name(predicate);
        let pred = pred.ok_or_else(|| self.scanner.error(malformed!("expected a predicate")))?;
        self.instruction.dst[position] = Dst::Pred(pred);
        self.done(())
    }

    /// A predicate result that is left out when it is `PT`.
    pub fn optional_pred_result(&mut self, position: usize) -> Result<()> {
        self.instruction.dst[position] = Dst::PT;
        if self.sees_predicate() { self.pred_result(position) } else { Ok(()) }
    }

    /// `d, a, b…`
    pub fn plain(&mut self, sources: usize, number: Number) -> Result<()> {
        self.reg_result(0)?;
        self.sources(sources, number)
    }

    /// `p, q, a, b…`
    pub fn setp(&mut self, sources: usize, number: Number) -> Result<()> {
        self.pred_result(0)?;
        self.pred_result(1)?;
        self.sources(sources, number)
    }

    pub fn sources(&mut self, count: usize, number: Number) -> Result<()> {
        (0..count).try_for_each(|_| self.source(number))
    }

    /// A source that is `absent` if the text has ended.
    pub fn source_or(&mut self, absent: Src) -> Result<()> {
        if self.more() {
            return self.source(Number::Integer);
        }
        self.push(absent);
        Ok(())
    }

    /// A register source that is left out when it is `RZ`.
    pub fn optional_register(&mut self) -> Result<()> {
        if self.sees_register() {
            return self.source(Number::Integer);
        }
        self.push(Src::RZ);
        Ok(())
    }

    pub fn source(&mut self, number: Number) -> Result<()> {
        let src = self.bare_source(number)?;
        self.finish_source(src)
    }

    /// A source of a vector video operation, which may have a digit for each lane.
    pub fn source_with_selector(
        &mut self,
        number: Number,
        lanes: VectorLanes,
    ) -> Result<Option<Selector>> {
        let src = self.bare_source(number)?;
        let mut after = self.scanner;
        let digits = |name: &str| {
            let is_selector = name.len() == lanes.count() as usize;
            u16::from_str_radix(name, 16).ok().filter(|_| is_selector).map(Selector)
        };
        let selector = if after.eat(".") { after.name(digits) } else { None };
        if selector.is_some() {
            self.scanner = after;
        }
        self.finish_source(src).map(|()| selector)
    }

    /// Up to its suffixes.
    fn bare_source(&mut self, number: Number) -> Result<Src> {
        let mut src = Src::NONE;
        src.not = self.scanner.eat("~") || self.scanner.eat("!");
        let unsigned = self.scanner.peek_number().trim_start_matches('-');
        let negated = number == Number::Magnitude
            || !unsigned.starts_with(|first: char| first.is_ascii_digit() || "IQS".contains(first));
        src.neg = negated && self.scanner.eat("-");
        src.abs = self.scanner.eat("|");
        src.operand = self.operand(number)?;
        Ok(src)
    }

    fn finish_source(&mut self, mut src: Src) -> Result<()> {
        self.source_suffixes(&mut src)?;
        if self.scanner.sees("|") && src.abs {
            self.scanner.eat("|");
            self.source_suffixes(&mut src)?;
        }
        self.push(src);
        self.done(())
    }

    fn source_suffixes(&mut self, src: &mut Src) -> Result<()> {
        while self.scanner.eat(".") {
            let known = self.scanner.name(|name| {
                match name {
                    // The control code has the last word on reuse.
                    "reuse" => {}
                    "H1_H0" => src.part = Part::Whole,
                    "NEG" => src.neg = !src.neg,
                    "ABS" => src.abs = true,
                    "INV" => src.not = !src.not,
                    _ => src.part = Part::from_name(name)?,
                }
                Some(())
            });
            known.ok_or_else(|| self.scanner.error(malformed!("a source has no such modifier")))?;
        }
        Ok(())
    }

    fn operand(&mut self, number: Number) -> Result<Operand> {
        if let Some(reg) = self.scanner.name(register) {
            return Ok(Operand::Reg(reg));
        }
        if let Some(pred) = self.scanner.name(predicate) {
            return Ok(Operand::Pred(pred));
        }
        if self.scanner.peek_word() == "c" {
            let start = self.scanner;
            let (index, constant) = self.constant()?;
            let what = malformed!("only `LDC`, `BRX` and `JMX` can index a constant");
            return if index == Reg::ZERO { Ok(constant) } else { Err(start.error(what)) };
        }
        if !self.more() {
            return Err(self.scanner.error(malformed!("a source is missing")));
        }
        let bits = match number {
            Number::Integer | Number::Magnitude => self.scanner.bits()?,
            Number::SignedHalf => (self.scanner.integer::<i16>()? as u16).into(),
            Number::Field => match self.scanner.bits()? {
                negative @ 0x8_0000..=0xf_ffff => negative.wrapping_sub(0x10_0000),
                bits => bits,
            },
            Number::Real(ty) => self.float(|text| real(text, ty == FloatType::F64))?,
            Number::Halves => {
                let high = self.float(half)?;
                self.done(high << u16::BITS)? | self.float(half)?
            }
        };
        Ok(if self.long { Operand::LongImm(bits) } else { Operand::Imm(bits) })
    }

    fn float(&mut self, read: impl FnOnce(&str) -> Option<u32>) -> Result<u32> {
        let bits = self.scanner.take(self.scanner.peek_number(), read);
        bits.ok_or_else(|| {
            self.scanner.error(malformed!("expected a source that its type can hold"))
        })
    }

    /// `c[bank][index+offset]`
    pub fn constant(&mut self) -> Result<(Reg, Operand)> {
        const WHAT: Failure = malformed!("expected a constant, as in `c[0x0][0x10]`");
        self.scanner.expect("c", WHAT)?;
        self.scanner.expect("[", WHAT)?;
        let bank = self.scanner.integer()?;
        self.scanner.expect("]", WHAT)?;
        let start = self.scanner;
        let (index, offset) = self.brackets()?;
        let offset = u16::try_from(offset).or(i16::try_from(offset).map(|offset| offset as u16));
        let offset =
            offset.map_err(|_| start.error(malformed!("a constant bank has only 64 KiB")))?;
        Ok((index, Operand::Const { bank, offset }))
    }

    /// `[register+offset]`, of which either may be left out.
    fn brackets(&mut self) -> Result<(Reg, i32)> {
        const WHAT: Failure = malformed!("expected an address, as in `[R0+0x10]`");
        self.scanner.expect("[", WHAT)?;
        let base = self.scanner.name(register);
        self.scanner.keyword(".reuse");
        let has_offset = base.is_none() || self.scanner.eat("+") || self.scanner.sees("-");
        let offset = if has_offset { self.scanner.bits()? as i32 } else { 0 };
        self.scanner.expect("]", WHAT)?;
        Ok((base.unwrap_or(Reg::ZERO), offset))
    }

    /// Makes an address's register the next source, and returns its offset. Without a register,
    /// nvdisasm prints the offset's field, which is `bits` wide, as if it had no sign.
    pub fn address<T: TryFrom<i32>>(&mut self, bits: u32) -> Result<T> {
        let start = self.scanner;
        let (base, mut offset) = self.brackets()?;
        if base == Reg::ZERO && offset >> (bits - 1) == 1 {
            offset |= -1 << bits;
        }
        self.push(Src::new(Operand::Reg(base)));
        let offset = offset
            .try_into()
            .map_err(|_| start.error(malformed!("this offset is out of range")))?;
        self.done(offset)
    }

    /// An address with no offset.
    pub fn bare_address(&mut self) -> Result<()> {
        let start = self.scanner;
        match self.address(i32::BITS)? {
            0i32 => Ok(()),
            _ => Err(start.error(malformed!("this operation takes no offset"))),
        }
    }

    pub fn attribute<T: TryFrom<i32>>(&mut self) -> Result<T> {
        self.scanner.expect("a", malformed!("expected an attribute, as in `a[0x80]`"))?;
        self.address(i32::BITS)
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let value = self.scanner.integer()?;
        self.done(value)
    }

    pub fn integer_or<T: TryFrom<i128>>(&mut self, absent: T) -> Result<T> {
        if self.more() { self.integer() } else { Ok(absent) }
    }

    pub fn word<T>(&mut self, what: Failure, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let value = self.scanner.word(read).ok_or_else(|| self.scanner.error(what))?;
        self.done(value)
    }

    /// `CC.EQ`, which is left out when it is always true.
    pub fn condition(&mut self) -> Result<Condition> {
        if !self.scanner.eat("CC.") {
            return Ok(Condition::True);
        }
        self.word(malformed!("expected a condition"), Condition::from_name)
    }

    pub fn sees_constant(&self) -> bool {
        let mut after = self.scanner;
        after.keyword("c") && after.sees("[")
    }

    /// A label, an address or a constant.
    pub fn target(&mut self) -> Result<()> {
        if self.sees_constant() {
            return self.source(Number::Integer);
        }
        let offset = self.scanner.offset();
        let Some(name) = self.scanner.word(label) else { return self.source(Number::Integer) };
        self.label = Some((name, offset));
        self.push(Src::imm(0));
        Ok(())
    }
}
