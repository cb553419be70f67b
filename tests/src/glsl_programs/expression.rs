//! Expressions: how each is spelled, with no more parentheses than it needs, and what it does.

use std::rc::Rc;

use super::machine::{Machine, Outcome, Run};
use super::numbers::{self, ONE};
use super::types::{Base, Type};

/// The binary operators, from those that bind least.
const OPERATORS: [&str; 14] =
    [",", "=", "?", "||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
pub const PREFIX: usize = OPERATORS.len();
pub const POSTFIX: usize = PREFIX + 1;

pub fn level_of(sign: &str) -> usize {
    OPERATORS.iter().position(|signs| signs.split(' ').any(|it| it == sign)).unwrap()
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    /// How tightly its outermost operator binds.
    pub level: usize,
    pub ty: Type,
    pub run: Run<Vec<i64>>,
    /// What it reads, if that is all that it does.
    pub place: Option<Place>,
}

/// What can be written. Running it gives its cells.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub run: Run<Vec<usize>>,
}

impl Place {
    pub fn whole(name: &str, ty: &Type, first: usize) -> Self {
        let cells = first..first + ty.scalars();
        Self {
            text: name.into(),
            ty: ty.clone(),
            run: Rc::new(move |_| Ok(cells.clone().collect())),
        }
    }

    pub fn read(self) -> Expression {
        let place = Some(self.clone());
        let read =
            move |machine: &mut Machine| (self.run)(machine).and_then(|it| machine.read(&it));
        Expression { place, ..Expression::new(self.text, POSTFIX, self.ty, read) }
    }
}

/// The type of an operation on numbers, before a comparison makes it a `bool`.
fn common_base(sign: &str, left: &Type, right: &Type) -> Base {
    if matches!(sign, "<<" | ">>") { left.base() } else { left.base().max(right.base()) }
}

fn is_product(sign: &str, left: &Type, right: &Type) -> bool {
    let has_scalar = left.scalars() == 1 || right.scalars() == 1;
    sign == "*" && !has_scalar && (left.is_matrix() || right.is_matrix())
}

pub fn converted(value: Vec<i64>, from: &Type, to: &Type) -> Outcome<Vec<i64>> {
    match from == to {
        true => Ok(value),
        false => value.iter().map(|&it| numbers::convert(from.base(), to.base(), it)).collect(),
    }
}

fn operate(sign: &str, types: [&Type; 2], [left, right]: [Vec<i64>; 2]) -> Outcome<Vec<i64>> {
    let equality = |left, right| Ok(vec![i64::from((left == right) == (sign == "=="))]);
    if !types[0].is_numeric() {
        return equality(left, right);
    }
    let base = common_base(sign, types[0], types[1]);
    let left = converted(left, types[0], &types[0].with_base(base))?;
    let right = converted(right, types[1], &types[1].with_base(base))?;
    if matches!(sign, "==" | "!=") {
        return equality(left, right);
    }
    if is_product(sign, types[0], types[1]) {
        let inner = types[1].shape().1;
        let rows = left.len() / inner;
        let entry = |at: usize| {
            let pair = |k| (left[k * rows + at % rows], right[at / rows * inner + k]);
            numbers::dot(base, (0..inner).map(pair))
        };
        return (0..rows * (right.len() / inner)).map(entry).collect();
    }
    let each = |at| numbers::apply(sign, base, left[at % left.len()], right[at % right.len()]);
    (0..left.len().max(right.len())).map(each).collect()
}

impl Expression {
    pub fn new(
        text: String,
        level: usize,
        ty: Type,
        run: impl Fn(&mut Machine) -> Outcome<Vec<i64>> + 'static,
    ) -> Self {
        Self { text, level, ty, run: Rc::new(run), place: None }
    }

    pub fn literal(base: Base, value: i64) -> Self {
        let text = match base {
            Base::Bool => (value != 0).to_string(),
            Base::Int if value == i64::from(i32::MIN) => "0x80000000".into(),
            Base::Int => value.to_string(),
            Base::Uint => format!("{value}u"),
            Base::Float => format!("{:?}", value as f64 / ONE as f64),
            Base::Double => format!("{:?}lf", value as f64 / ONE as f64),
        };
        // Even with no sign, a swizzle cannot follow it.
        Self::new(text, PREFIX, Type::scalar(base), move |_| Ok(vec![value]))
    }

    /// Its text, for a place that takes operators from this level on.
    pub fn at(&self, level: usize) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn argument(&self) -> String {
        self.at(level_of("="))
    }

    /// The same text, where GLSL converts it implicitly.
    pub fn into_type(self, ty: &Type) -> Self {
        let to = ty.clone();
        Self::new(self.text, self.level, ty.clone(), move |machine| {
            converted((self.run)(machine)?, &self.ty, &to)
        })
    }

    /// A constructor or a built-in function.
    pub fn call(
        name: impl std::fmt::Display,
        ty: &Type,
        arguments: Vec<Self>,
        work: impl Fn(Vec<Vec<i64>>) -> Outcome<Vec<i64>> + 'static,
    ) -> Self {
        let list = Vec::from_iter(arguments.iter().map(Self::argument)).join(", ");
        Self::new(format!("{name}({list})"), POSTFIX, ty.clone(), move |machine| {
            work(arguments.iter().map(|it| (it.run)(machine)).collect::<Outcome<_>>()?)
        })
    }

    pub fn cast(self, base: Base) -> Self {
        let ty = self.ty.with_base(base);
        Self::call(&ty, &ty, vec![self.into_type(&ty)], |values| Ok(values.concat()))
    }

    pub fn unary(sign: &'static str, operand: Self) -> Self {
        let (text, base) = (operand.at(PREFIX), operand.ty.base());
        let gap = if text.starts_with(sign) { " " } else { "" };
        Self::new(format!("{sign}{gap}{text}"), PREFIX, operand.ty, move |machine| {
            let each = |value: i64| match sign {
                "-" => numbers::fit(base, -value),
                "~" => numbers::fit(base, !value),
                "!" => Ok(value ^ 1),
                _ => Ok(value),
            };
            (operand.run)(machine)?.into_iter().map(each).collect()
        })
    }

    pub fn binary(left: Self, sign: &'static str, right: Self) -> Self {
        let level = level_of(sign);
        let ty = match sign {
            "," => right.ty.clone(),
            "==" | "!=" | "<" | ">" | "<=" | ">=" => Type::BOOL,
            _ if is_product(sign, &left.ty, &right.ty) => {
                let base = common_base(sign, &left.ty, &right.ty);
                match left.ty.is_matrix() {
                    true => {
                        Type::Numeric { base, columns: right.ty.shape().0, rows: left.ty.shape().1 }
                    }
                    false => Type::vector(base, right.ty.shape().0),
                }
            }
            _ => {
                let wider = if left.ty.scalars() == 1 { &right.ty } else { &left.ty };
                wider.with_base(common_base(sign, &left.ty, &right.ty))
            }
        };
        let text = format!("{} {sign} {}", left.at(level), right.at(level + 1));
        Self::new(text, level, ty, move |machine| {
            let first = (left.run)(machine)?;
            match (sign, &first[..]) {
                ("&&", [0]) | ("||", [1]) => Ok(first),
                ("&&" | "||" | ",", _) => (right.run)(machine),
                _ => operate(sign, [&left.ty, &right.ty], [first, (right.run)(machine)?]),
            }
        })
    }

    /// With a literal of its own base on the right.
    pub fn with(self, sign: &'static str, value: i64) -> Self {
        let literal = Self::literal(self.ty.base(), value);
        Self::binary(self, sign, literal)
    }

    pub fn choice(condition: Self, yes: Self, no: Self) -> Self {
        let level = level_of("?");
        let text = format!("{} ? {} : {}", condition.at(level + 1), yes.text, no.argument());
        Self::new(text, level, yes.ty, move |machine| match (condition.run)(machine)?[0] {
            0 => (no.run)(machine),
            _ => (yes.run)(machine),
        })
    }

    pub fn assignment(place: Place, sign: Option<&'static str>, value: Self) -> Self {
        let text = format!("{} {}= {}", place.text, sign.unwrap_or(""), value.argument());
        Self::new(text, level_of("="), place.ty.clone(), move |machine| {
            let cells = (place.run)(machine)?;
            let new = match sign {
                None => converted((value.run)(machine)?, &value.ty, &place.ty)?,
                Some(sign) => {
                    let right = machine.sparing(&cells, &value.run)?;
                    operate(sign, [&place.ty, &value.ty], [machine.read(&cells)?, right])?
                }
            };
            machine.write(&cells, &new);
            Ok(new)
        })
    }

    /// By `"+"` or `"-"`.
    pub fn increment(place: Place, sign: &'static str, is_postfix: bool) -> Self {
        let (text, level) = match is_postfix {
            true => (format!("{}{sign}{sign}", place.text), POSTFIX),
            false => (format!("{sign}{sign}{}", place.text), PREFIX),
        };
        let base = place.ty.base();
        Self::new(text, level, place.ty, move |machine| {
            let cells = (place.run)(machine)?;
            let old = machine.read(&cells)?;
            let new = old.iter().map(|&it| numbers::apply(sign, base, it, numbers::one(base)));
            let new = new.collect::<Outcome<Vec<_>>>()?;
            machine.write(&cells, &new);
            Ok(if is_postfix { old } else { new })
        })
    }
}
