//! Instructions that make each component of their result from the same component of each operand.

use super::Translator;
use crate::error::Result;
use crate::front::shared::fits;
use crate::front::shared::math::{common, lanes, narrow};
use crate::ir::{Builder, Built, Detail, Number, Op, Rounding, Sign, Type, Value};

/// What an operand's components may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A number of any width.
    Numeric,
    /// 32 bits, or a half, which is passed on as a single. The result is then rounded back.
    Word,
    /// At most 32 bits.
    Bits,
    Bool,
    /// Any scalar.
    Any,
    /// Whatever the first operand is.
    Same,
    /// An integer of any width, which is passed on as a word.
    Count,
}
use Class::{Any, Bits, Bool, Count, Numeric, Same, Word};

const MOST_OPERANDS: usize = 4;

/// How many operands there are, the class of the first, and that of the others. Where there are four, the
/// second is like the first.
#[derive(Clone, Copy)]
pub struct Signature(pub u8, pub Class, pub Class);

pub const UNARY: Signature = Signature(1, Numeric, Same);
pub const BINARY: Signature = Signature(2, Numeric, Same);
pub const TERNARY: Signature = Signature(3, Numeric, Same);
pub const ONE_WORD: Signature = Signature(1, Word, Word);
pub const TWO_WORDS: Signature = Signature(2, Word, Word);
pub const OF_BITS: Signature = Signature(1, Bits, Same);
pub const ONE_BOOL: Signature = Signature(1, Bool, Bool);
pub const TWO_BOOLS: Signature = Signature(2, Bool, Bool);
pub const WITH_COUNT: Signature = Signature(2, Numeric, Count);

impl Signature {
    #[inline]
    fn class(self, index: usize) -> Class {
        match index {
            0 => self.1,
            1 if usize::from(self.0) == MOST_OPERANDS => Same,
            _ => self.2,
        }
    }
}

/// How one component is made.
#[derive(Clone, Copy)]
pub enum Rule {
    Emit(Op),
    Of1(fn(&mut Builder, Value) -> Built),
    Of2(fn(&mut Builder, Value, Value) -> Built),
    Of3(fn(&mut Builder, Value, Value, Value) -> Built),
    /// It is told the result's width.
    To(fn(&mut Builder, Value, Type) -> Built),
    ToHalf(Rounding),
    FilterWidth(Detail),
    /// The operand of this lane.
    Shuffle(Value),
}

/// An instruction's number, and what it does.
pub struct Row(pub u8, pub Signature, pub Rule);

/// For each number from `first` on, the place of its row, or one past all rows.
pub const fn places<const N: usize>(first: u32, rows: &[Row]) -> [u8; N] {
    let (mut places, mut place) = ([u8::MAX; N], 0);
    while place < rows.len() {
        places[rows[place].0 as usize - first as usize] = place as u8;
        place += 1;
    }
    places
}

impl Translator<'_, '_, '_> {
    /// A scalar operand serves every component.
    #[inline(never)]
    pub fn componentwise(&mut self, signature: Signature, rule: &Rule) -> Result<()> {
        let (info, count) = (self.result_info(), MOST_OPERANDS.min(signature.0.into()));
        let (len, scalar, is_float) = (info.scalars(), info.scalar, info.is_float);
        fits(scalar != Type::Void)?;
        let in_singles = scalar.is_narrow() && is_float && signature.1 == Word;
        // Where each operand's first component is, and how far apart they are.
        let mut cursors = [(0, 0); MOST_OPERANDS];
        let (mut first, mut needs_words) = (Type::B32, false);
        let mut is_on_words = scalar == Type::B32 && signature.1 != Bool;
        for (index, cursor) in cursors[..count].iter_mut().enumerate() {
            let object = self.object(index as u32);
            *cursor = (object.start, 1);
            if is_on_words && object.ty == self.result.ty {
                continue;
            }
            let (info, class) = (self.info(object.ty), signature.class(index));
            let (ty, scalars) = (info.scalar, info.scalars());
            fits(scalars == len || scalars == 1)?;
            cursor.1 = u32::from(scalars > 1);
            if index == 0 {
                first = ty;
            }
            if ty != Type::B32 || class == Bool || first != ty {
                fits(class.allows(ty, first, in_singles))?;
                (is_on_words, needs_words) = (false, needs_words || matches!(class, Count | Word));
            }
        }

        let (start, modes) = (self.draft.pool_end(), self.foresight.float_modes);
        for component in 0..len {
            let arg = |index: usize| self.pooled(cursors[index].0 + component * cursors[index].1);
            let mut args = [arg(0), arg(1), Value::new(0), Value::new(0)];
            if count > 2 {
                (args[2], args[3]) = (arg(2), arg(3));
            }
            let b = &mut self.draft.builder;
            if needs_words {
                make_words(b, signature, &mut args[..count])?;
            }
            let [x, y, z, _] = args;
            let mut result = match *rule {
                Rule::Emit(op) => modes.apply(b, op, &args[..count]),
                Rule::Of1(function) => function(b, x),
                Rule::Of2(function) => function(b, x, y),
                Rule::Of3(function) => function(b, x, y, z),
                Rule::To(function) => function(b, x, scalar),
                Rule::ToHalf(rounding) if cfg!(feature = "narrow-types") => {
                    narrow::convert(b, Number::float(first), Number::F16, x, rounding)
                }
                Rule::ToHalf(_) => Ok(x),
                Rule::FilterWidth(detail) => common::filter_width(b, x, detail),
                Rule::Shuffle(lane) => lanes::shuffle(b, x, lane),
            }?;
            if in_singles {
                result = b.single_to_half(result, Rounding::Nearest)?;
            } else if scalar.is_narrow() && signature.1 == Bits {
                // The number of a bit is a word.
                result = common::resize(b, result, scalar, Sign::Signed)?;
            }
            fits(b.ty(result) == scalar)?;
            self.draft.pool.push(result)?;
        }
        self.define_result(start);
        Ok(())
    }
}

impl Class {
    fn allows(self, ty: Type, first: Type, in_singles: bool) -> bool {
        match self {
            _ if ty == Type::Void => false,
            Numeric | Count => ty != Type::Bool,
            Word => ty == Type::B32 || ty.is_narrow() && in_singles,
            Bits => ty == Type::B32 || ty.is_narrow(),
            Bool => ty == Type::Bool,
            Any => true,
            Same => ty == first,
        }
    }
}

#[cold]
fn make_words(b: &mut Builder, signature: Signature, args: &mut [Value]) -> Built<()> {
    for (index, arg) in args.iter_mut().enumerate() {
        *arg = match signature.class(index) {
            Count => common::resize(b, *arg, Type::B32, Sign::Signed)?,
            Word => b.half_to_single(*arg)?,
            _ => *arg,
        };
    }
    Ok(())
}
