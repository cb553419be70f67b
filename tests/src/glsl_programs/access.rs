//! Variables and their parts: fields, elements and swizzles.

use std::rc::Rc;

use super::expression::{Expression, POSTFIX, Place};
use super::machine::Run;
use super::types::{Base, Type};
use super::{Generator, Kind, Variable};

/// A way to take a part of a value or a place.
pub struct Step {
    text: String,
    ty: Type,
    /// Gives the numbers of the part's scalars in the whole.
    run: Run<Vec<usize>>,
}

impl Step {
    fn fixed(text: String, ty: Type, scalars: Vec<usize>) -> Self {
        Self { text, ty, run: Rc::new(move |_| Ok(scalars.clone())) }
    }

    pub fn part(whole: &Type, index: usize) -> Self {
        let parts = whole.parts();
        let first = parts[..index].iter().map(Type::scalars).sum();
        let text = match whole {
            Type::Struct(it) => format!(".{}", it.fields[index].0),
            _ => format!("[{index}]"),
        };
        Self::fixed(text, parts[index].clone(), (first..first + parts[index].scalars()).collect())
    }

    fn element(ty: Type, index: Expression) -> Self {
        let (text, size) = (format!("[{}]", index.argument()), ty.scalars());
        let run: Run<_> = Rc::new(move |machine| {
            let first = (index.run)(machine)?[0] as usize * size;
            Ok((first..first + size).collect())
        });
        Self { text, ty, run }
    }

    pub fn of_value(self, whole: Expression) -> Expression {
        let text = whole.at(POSTFIX);
        // An index may write the variable that it indexes.
        if let Some(place) = whole.place {
            return self.of_place(Place { text, ..place }).read();
        }
        Expression::new(text + &self.text, POSTFIX, self.ty, move |machine| {
            let value = (whole.run)(machine)?;
            Ok((self.run)(machine)?.into_iter().map(|at| value[at]).collect())
        })
    }

    fn of_place(self, whole: Place) -> Place {
        let run: Run<_> = Rc::new(move |machine| {
            let cells = (whole.run)(machine)?;
            Ok(machine.sparing(&cells, &self.run)?.into_iter().map(|at| cells[at]).collect())
        });
        Place { text: whole.text + &self.text, ty: self.ty, run }
    }
}

/// Whether a part of this type can be written.
fn holds(whole: &Type, part: &Type) -> bool {
    let is_vector = |ty: &Type| ty.is_numeric() && !ty.is_matrix();
    match is_vector(whole) && is_vector(part) {
        true => whole.base() == part.base() && whole.scalars() >= part.scalars(),
        false => whole == part || whole.parts().iter().any(|inner| holds(inner, part)),
    }
}

impl Variable {
    pub fn read(&self) -> Expression {
        match self.kind.clone() {
            Kind::Constant(value) => {
                Expression::new(self.name.clone(), POSTFIX, self.ty.clone(), move |_| {
                    Ok(value.clone())
                })
            }
            Kind::ReadOnly(first) | Kind::Writable(first) => {
                Place::whole(&self.name, &self.ty, first).read()
            }
        }
    }
}

impl Generator<'_, '_> {
    fn index(&mut self, length: usize, depth: usize) -> Expression {
        let (base, last) = (self.any_integer(), length as i64 - 1);
        match self.below(4) {
            0 => {
                let index = self.below(length);
                self.constant_of(base, index as i64)
            }
            1 => self.expression(&Type::scalar(base), depth).with("&", last),
            _ => self.expression(&Type::scalar(Base::Uint), depth).with("%", last + 1),
        }
    }

    fn swizzle(&mut self, whole: &Type, length: usize, may_repeat: bool) -> Step {
        let (letters, mut left) =
            (self.pick(&["xyzw", "rgba", "stpq"]), Vec::from_iter(0..whole.scalars()));
        let mut take = || {
            let at = self.below(left.len());
            if may_repeat { left[at] } else { left.remove(at) }
        };
        let components = Vec::from_iter((0..length).map(|_| take()));
        let text = String::from_iter(components.iter().map(|&at| &letters[at..=at]));
        Step::fixed(format!(".{text}"), Type::vector(whole.base(), length), components)
    }

    /// One step from a type that [`holds`] the wanted one.
    fn step(&mut self, whole: &Type, wanted: &Type, depth: usize) -> Step {
        let parts = whole.parts();
        match *whole {
            Type::Struct(_) => {
                let fitting = (0..parts.len()).filter(|&at| holds(&parts[at], wanted));
                Step::part(whole, self.pick(&Vec::from_iter(fitting)))
            }
            Type::Numeric { columns: 1, rows, .. } if wanted.scalars() > 1 || !self.one_in(3) => {
                let length = wanted.scalars() + self.one_in(4) as usize;
                self.swizzle(whole, length.min(rows), false)
            }
            _ => Step::element(parts[0].clone(), self.index(parts.len(), depth)),
        }
    }

    fn path(&mut self, whole: &Type, wanted: &Type, depth: usize) -> Vec<Step> {
        let (mut steps, mut ty) = (Vec::new(), whole.clone());
        while ty != *wanted
            || matches!(ty, Type::Numeric { columns: 1, rows: 2.., .. }) && self.one_in(4)
        {
            steps.push(self.step(&ty, wanted, depth));
            ty = steps[steps.len() - 1].ty.clone();
        }
        steps
    }

    fn variable_with(&mut self, ty: &Type, suits: impl Fn(&Kind) -> bool) -> Option<Variable> {
        let mut variables = self.visible();
        variables.retain(|variable| suits(&variable.kind) && holds(&variable.ty, ty));
        (!variables.is_empty()).then(|| self.pick(&variables))
    }

    fn place_in(&mut self, variable: &Variable, ty: &Type, depth: usize) -> Option<Place> {
        let (Kind::ReadOnly(first) | Kind::Writable(first)) = variable.kind else { return None };
        let whole = Place::whole(&variable.name, &variable.ty, first);
        let steps = self.path(&variable.ty, ty, depth);
        Some(steps.into_iter().fold(whole, |place, step| step.of_place(place)))
    }

    pub fn place(&mut self, ty: &Type, depth: usize) -> Option<Place> {
        let may_write = !self.wants_constant;
        let variable =
            self.variable_with(ty, |kind| may_write && matches!(kind, Kind::Writable(_)))?;
        self.place_in(&variable, ty, depth)
    }

    /// The type of some variable or of a part of one.
    pub fn present_type(&mut self) -> Type {
        let mut ty = self.pick(&self.visible()).ty;
        while !ty.parts().is_empty() && !self.one_in(2) {
            ty = self.pick(&ty.parts());
        }
        ty
    }

    pub fn part_of_variable(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        let takes_any = !self.wants_constant;
        let variable =
            self.variable_with(ty, |kind| takes_any || matches!(kind, Kind::Constant(_)))?;
        let place = self.place_in(&variable, ty, depth).map(Place::read);
        Some(place.unwrap_or_else(|| self.part_of(variable.read(), ty, depth)))
    }

    fn part_of(&mut self, whole: Expression, ty: &Type, depth: usize) -> Expression {
        let steps = self.path(&whole.ty, ty, depth);
        steps.into_iter().fold(whole, |value, step| step.of_value(value))
    }

    pub fn part_of_value(&mut self, ty: &Type, depth: usize) -> Expression {
        let other = self.any_type();
        let whole = match *ty {
            _ if holds(&other, ty) => other,
            Type::Numeric { base, columns: 1, rows } if !self.one_in(3) => {
                let size = if !self.is_es && self.one_in(4) { 1 } else { self.any_size() };
                let whole = self.expression(&Type::vector(base, size), depth);
                return self.swizzle(&whole.ty, rows, true).of_value(whole);
            }
            _ => self.array_of(ty.clone()),
        };
        let whole = self.expression(&whole, depth);
        self.part_of(whole, ty, depth)
    }
}
