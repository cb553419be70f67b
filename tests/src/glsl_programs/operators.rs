//! Chooses operators and built-in functions, with operands for which they are defined.

use super::Generator;
use super::expression::{Expression, POSTFIX};
use super::numbers::{self, ONE};
use super::types::{Base, Type};

const COMPARISONS: [(&str, &str); 6] = [
    ("<", "lessThan"),
    (">", "greaterThan"),
    ("<=", "lessThanEqual"),
    (">=", "greaterThanEqual"),
    ("==", "equal"),
    ("!=", "notEqual"),
];

impl Expression {
    /// A built-in function that makes each component from the arguments' components.
    fn each(
        name: &str,
        ty: &Type,
        arguments: Vec<Self>,
        work: impl Fn(&[i64]) -> i64 + 'static,
    ) -> Self {
        let (base, count) = (ty.base(), ty.scalars());
        Self::call(name, ty, arguments, move |values| {
            let scalars = |at: usize| Vec::from_iter(values.iter().map(|it| it[at % it.len()]));
            (0..count).map(|at| numbers::fit(base, work(&scalars(at)))).collect()
        })
    }

    pub fn absolute(self) -> Self {
        Self::each("abs", &self.ty.clone(), vec![self], |it| it[0].abs())
    }
}

impl Generator<'_, '_> {
    fn operator_for(&mut self, base: Base) -> &'static str {
        let signs = ["+", "-", "*", "/", "+", "-", "%", "<<", ">>", "&", "|", "^"];
        self.pick(&signs[..if base.is_float() { 6 } else { signs.len() }])
    }

    fn same_or_scalar(&mut self, ty: &Type) -> Type {
        if self.one_in(3) { Type::scalar(ty.base()) } else { ty.clone() }
    }

    /// One with which the operator gives the left one's type.
    fn right_operand(&mut self, left: &Type, sign: &str, depth: usize) -> Expression {
        let (base, ty) = (left.base(), self.same_or_scalar(left));
        match sign {
            "<<" | ">>" => {
                let count = ty.with_base(self.any_integer());
                self.expression(&count, depth).with("&", 31)
            }
            "/" if base.is_float() => {
                Expression::literal(base, self.pick(&[2 * ONE, ONE / 2, -ONE]))
            }
            "/" | "%" => self.operand(&ty, depth).with("&", 14).with("|", 1),
            "*" if base.is_float()
                && left.scalars() > 1
                && (left.is_matrix() || self.one_in(3)) =>
            {
                let size = left.parts().len();
                let square = Type::Numeric { base, columns: size, rows: size };
                let ty = self.same_or_scalar(&square);
                self.operand(&ty, depth)
            }
            _ => self.operand(&ty, depth),
        }
    }

    fn product(&mut self, ty: &Type, depth: usize) -> Expression {
        let (base, (columns, rows), inner) = (ty.base(), ty.shape(), self.any_size());
        let matrix = |columns, rows| Type::Numeric { base, columns, rows };
        let [left, right] = match columns == 1 && self.one_in(2) {
            true => [matrix(1, inner), matrix(rows, inner)],
            false => [matrix(inner, rows), matrix(columns, inner)],
        };
        Expression::binary(self.operand(&left, depth), "*", self.expression(&right, depth))
    }

    fn condition(&mut self, depth: usize) -> Expression {
        let (sign, ty) = match self.below(8) {
            0..=2 => (self.pick(&COMPARISONS).0, Type::scalar(self.any_base().max(Base::Int))),
            3 => (self.pick(&["==", "!="]), self.present_type()),
            4 => return Expression::unary("!", self.expression(&Type::BOOL, depth)),
            _ => (self.pick(&["&&", "||", "&&", "||", "^^"]), Type::BOOL),
        };
        Expression::binary(self.operand(&ty, depth), sign, self.expression(&ty, depth))
    }

    /// For a numeric type.
    pub fn operation(&mut self, ty: &Type, depth: usize) -> Expression {
        let base = ty.base();
        if base == Base::Bool {
            let result = (ty.scalars() > 1).then(|| self.built_in(ty, depth));
            return result.flatten().unwrap_or_else(|| self.condition(depth));
        }
        let sign = self.operator_for(base);
        match self.below(8) {
            5 => {
                let sign = self.pick(&["-", "+", if base.is_float() { "-" } else { "~" }]);
                Expression::unary(sign, self.expression(ty, depth))
            }
            6 if base.is_float() && ty.scalars() > 1 => self.product(ty, depth),
            7 if matches!(sign, "+" | "-" | "*" | "&" | "|" | "^") => {
                let left = self.operand(&Type::scalar(base), depth);
                Expression::binary(left, sign, self.expression(ty, depth))
            }
            _ => {
                let left = self.expression(ty, depth);
                let left =
                    if sign == "%" && base == Base::Int { left.with("&", 0xfff) } else { left };
                Expression::binary(left, sign, self.right_operand(ty, sign, depth))
            }
        }
    }

    /// An assignment or an increment.
    pub fn effect(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        let place = self.place(ty, depth)?;
        Some(match if ty.is_arithmetic() { self.below(5) } else { 0 } {
            0 | 1 => Expression::assignment(place, None, self.operand(ty, depth)),
            2 => Expression::increment(place, self.pick(&["+", "-"]), self.one_in(2)),
            _ => {
                // The remainder of a negative number is not defined.
                let sign = Some(self.operator_for(ty.base()));
                let sign = sign.filter(|&it| it != "%" || ty.base() == Base::Uint).unwrap_or("+");
                Expression::assignment(place, Some(sign), self.right_operand(ty, sign, depth))
            }
        })
    }

    pub fn any_effect(&mut self, depth: usize) -> Expression {
        let ty = self.present_type();
        self.effect(&ty, depth).unwrap_or_else(|| self.expression(&ty, depth))
    }

    fn length(&mut self) -> Option<Expression> {
        let variable = self.pick(&self.visible());
        let length = variable.ty.parts().len() as i64;
        let has_length = length > 0 && !matches!(variable.ty, Type::Struct(_));
        let text = format!("{}.length()", variable.name);
        has_length.then(|| Expression::new(text, POSTFIX, Type::INT, move |_| Ok(vec![length])))
    }

    pub fn built_in(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        let Type::Numeric { base, columns, rows } = *ty else { return None };
        let (size, choice) = (self.any_size(), self.below(4));
        let compared = Type::vector(self.any_base().max(Base::Int), rows);
        let mut of = |types: &[&Type]| types.iter().map(|ty| self.expression(ty, depth)).collect();
        Some(match (base, choice) {
            _ if columns > 1 => {
                let turned = Type::Numeric { base, columns: rows, rows: columns };
                Expression::call("transpose", ty, of(&[&turned]), move |it| {
                    Ok((0..columns * rows)
                        .map(|at| it[0][at % rows * columns + at / rows])
                        .collect())
                })
            }
            (Base::Bool, _) if rows == 1 => {
                let (name, absent) = [("any", 1), ("all", 0)][choice % 2];
                Expression::call(name, ty, of(&[&Type::vector(base, size)]), move |it| {
                    Ok(vec![i64::from(it[0].contains(&absent) == (absent == 1))])
                })
            }
            (Base::Bool, 0) => Expression::each("not", ty, of(&[ty]), |it| it[0] ^ 1),
            (Base::Bool, _) => {
                let arguments = of(&[&compared, &compared]);
                let (sign, name) = self.pick(&COMPARISONS);
                Expression::each(name, ty, arguments, move |it| {
                    numbers::apply(sign, Base::Int, it[0], it[1]).unwrap_or(0)
                })
            }
            (_, 0) => Expression::each("min", ty, of(&[ty, ty]), |it| it[0].min(it[1])),
            (_, 1) => {
                Expression::each("max", ty, of(&[ty, &Type::scalar(base)]), |it| it[0].max(it[1]))
            }
            (Base::Int, _) if rows == 1 => return self.length(),
            (Base::Int | Base::Uint, _) => return None,
            (_, 2) if rows == 1 => {
                let vector = Type::vector(base, size);
                Expression::call("dot", ty, of(&[&vector, &vector]), move |it| {
                    Ok(vec![numbers::dot(base, it[0].iter().copied().zip(it[1].iter().copied()))?])
                })
            }
            (_, 2) => Expression::each("floor", ty, of(&[ty]), |it| it[0] - it[0].rem_euclid(ONE)),
            _ => {
                let arguments = of(&[ty, ty, &ty.with_base(Base::Bool)]);
                Expression::each("mix", ty, arguments, |it| it[it[2] as usize])
            }
        })
    }
}
