//! Chooses an expression of a type, and makes its literals, constructors and macros.

use std::fmt::Write;

use super::Generator;
use super::expression::{Expression, POSTFIX, converted};
use super::machine::Machine;
use super::numbers::{self, ONE};
use super::types::{Base, Type};

/// Past this, a function gets only the simplest expressions and statements.
pub const MOST_COST: usize = 600;

impl Generator<'_, '_> {
    pub fn number(&mut self, base: Base) -> i64 {
        let small = self.pick(&[1, 2, 0, 3, 5, -1, 7, -2, 4, -3, 11, 6]);
        match base {
            Base::Bool => self.below(2) as i64,
            Base::Float | Base::Double => small * ONE / self.pick(&[1, 1, 1, 2]),
            _ => {
                let edge =
                    self.pick(&[small.abs(), 31, 255, 0x1234_5678, i32::MAX.into(), 1 << 31]);
                numbers::fit(base, self.pick(&[small, small, edge])).unwrap_or(0)
            }
        }
    }

    fn literal(&mut self, ty: &Type) -> Expression {
        if !ty.is_numeric() {
            let parts = ty.parts().iter().map(|part| self.literal(part)).collect();
            return Expression::call(ty, ty, parts, |values| Ok(values.concat()));
        }
        let mut scalars = Vec::new();
        for _ in 0..ty.scalars() {
            let (base, value) = (ty.base(), self.number(ty.base()));
            let mut literal = Expression::literal(base, value);
            let suffix = if base == Base::Uint { "U" } else { "" };
            match self.below(8) {
                6 if base.is_integer() => literal.text = format!("0x{:X}{suffix}", value as u32),
                7 if base.is_integer() => literal.text = format!("0{:o}{suffix}", value as u32),
                7 if base == Base::Float => literal.text = format!("{}e-1f", value * 10 / ONE),
                _ => {}
            }
            scalars.push(literal);
        }
        match scalars.len() {
            1 => scalars.remove(0),
            _ => Expression::call(ty, ty, scalars, |values| Ok(values.concat())),
        }
    }

    /// A constant expression, with its value.
    pub fn constant(&mut self, ty: &Type, depth: usize) -> (Expression, Vec<i64>) {
        let outer = std::mem::replace(&mut self.wants_constant, true);
        let mut expression = self.expression(ty, depth);
        self.wants_constant = outer;
        loop {
            match (expression.run)(&mut Machine::new(0)) {
                Ok(value) => return (expression, value),
                Err(_) => expression = self.literal(ty),
            }
        }
    }

    /// A constant expression that has a given value.
    pub fn constant_of(&mut self, base: Base, value: i64) -> Expression {
        if !self.one_in(4) {
            return Expression::literal(base, value);
        }
        let (expression, found) = self.constant(&Type::scalar(base), 2);
        expression.with("^", found[0] ^ value)
    }

    /// An expression of `from` whose conversion to `to` is likely to be defined.
    pub fn convertible(&mut self, from: &Type, to: Base, depth: usize) -> Expression {
        let value = self.expression(from, depth);
        match from.base() {
            base if base.is_integer() && to.is_float() => value.with("&", 7),
            base if base.is_float() && to == Base::Uint && !from.is_matrix() => value.absolute(),
            _ => value,
        }
    }

    /// An expression whose type converts implicitly to this one.
    pub fn operand(&mut self, ty: &Type, depth: usize) -> Expression {
        match self.source_of(ty) {
            source if source == *ty => self.expression(ty, depth),
            source => self.convertible(&source, ty.base(), depth),
        }
    }

    pub fn constructor(&mut self, ty: &Type, depth: usize) -> Expression {
        let Type::Numeric { base, columns, rows } = *ty else {
            let parts = ty.parts();
            let parts =
                parts.iter().map(|it| self.operand(it, depth.min(1)).into_type(it)).collect();
            let name = match self.one_in(2) {
                true => ty.to_string().replacen(&format!("[{}]", ty.parts().len()), "[]", 1),
                false => ty.to_string(),
            };
            return Expression::call(name, ty, parts, |values| Ok(values.concat()));
        };
        let (count, mut given, mut arguments) = (columns * rows, 0, Vec::new());
        while given < count {
            let source = self.numeric_type();
            if ty.is_matrix() && source.is_matrix() && given > 0 {
                continue;
            }
            given += source.scalars();
            arguments.push(self.convertible(&source, base, depth.min(8 / count)));
            if source.is_matrix() && ty.is_matrix() || given == 1 && self.one_in(3) {
                break;
            }
        }
        let (types, made) = (Vec::from_iter(arguments.iter().map(|it| it.ty.clone())), ty.clone());
        Expression::call(ty, ty, arguments, move |values| {
            let values =
                values.into_iter().zip(&types).map(|(it, from)| converted(it, from, &made));
            let scalars = values.collect::<Result<Vec<_>, _>>()?.concat();
            let (from_columns, from_rows) = types[0].shape();
            let entry = |at: usize| match (at / rows, at % rows) {
                (column, row) if columns > 1 && from_columns > 1 => {
                    match column < from_columns && row < from_rows {
                        true => scalars[column * from_rows + row],
                        false => i64::from(column == row) * ONE,
                    }
                }
                (column, row) if given == 1 => {
                    i64::from(columns == 1 || column == row) * scalars[0]
                }
                _ => scalars[at],
            };
            Ok((0..count).map(entry).collect())
        })
    }

    /// Spells the same tokens by way of a macro.
    fn through_macro(&mut self, expression: Expression) -> Expression {
        let (name, text) = (format!("M{}", self.macros.len()), &expression.text);
        // Only parentheses keep a comma inside an argument.
        let mut open = 0;
        let is_one_argument = text.bytes().all(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            byte != b',' || open > 0
        });
        let is_name = text.len() > 1
            && text.starts_with(char::is_lowercase)
            && text.chars().all(char::is_alphanumeric);
        let (definition, text) = match self.below(4) {
            _ if is_name && !self.is_es => {
                ("(p, q) p ## q".into(), format!("{name}({}, {})", &text[..1], &text[1..]))
            }
            1 if is_one_argument => ("(p) p".into(), format!("{name}({name} ({text}))")),
            2 if is_one_argument => ("(p, q) q".into(), format!("{name}((unused, +), {text})")),
            3 => (format!("() \\\n{text}"), format!("{name}()")),
            _ => (format!(" {text}"), name.clone()),
        };
        writeln!(self.macros, "#define {name}{definition}").unwrap();
        Expression { text, ..expression }
    }

    /// It has exactly this type.
    pub fn expression(&mut self, ty: &Type, depth: usize) -> Expression {
        self.cost += self.repeats * ty.scalars().div_ceil(4);
        let inner = depth.saturating_sub(1);
        let choice =
            if depth == 0 || self.cost > MOST_COST { self.below(4) } else { self.below(24) };
        let made = match choice {
            0 => None,
            // An index is an expression too, and must not go on for ever.
            1..=3 if depth == 0 && self.cost > 2 * MOST_COST => None,
            1..=3 => self.part_of_variable(ty, inner),
            4 | 5 => Some(self.constructor(ty, inner)),
            6 => Some(self.part_of_value(ty, inner)),
            7 | 8 => Some(self.choice(ty, inner)),
            9..=11 => self.effect(ty, inner),
            12 | 13 => self.call_for(ty, inner),
            14 if !self.wants_constant => {
                let first = self.any_effect(inner);
                Some(Expression::binary(first, ",", self.expression(ty, inner)))
            }
            15 => self.built_in(ty, inner),
            _ if ty.is_numeric() => Some(self.operation(ty, inner)),
            _ => self.part_of_variable(ty, inner),
        };
        let made = made.unwrap_or_else(|| self.literal(ty));
        assert!(made.ty == *ty, "{} is no {ty}", made.text);
        match self.below(32) {
            30 => Expression { text: format!("({})", made.text), level: POSTFIX, ..made },
            31 => self.through_macro(made),
            _ => made,
        }
    }

    fn choice(&mut self, ty: &Type, depth: usize) -> Expression {
        let condition = self.expression(&Type::BOOL, depth);
        let mut arms = [self.expression(ty, depth), self.operand(ty, depth).into_type(ty)];
        arms.rotate_left(self.below(2));
        let [yes, no] = arms;
        Expression::choice(condition, yes, no)
    }
}
