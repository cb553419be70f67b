//! Statements and declarations.

use std::rc::Rc;

use super::access::Step;
use super::expression::{Expression, Place};
use super::machine::{Exit, Machine, Outcome, Run};
use super::numbers::ONE;
use super::types::{Base, Type};
use super::values::MOST_COST;
use super::{Generator, Kind, Variable};

/// A loop runs at most this often.
const MOST_ROUNDS: i64 = 3;

pub struct Statement {
    /// Whole lines.
    pub text: String,
    pub run: Run<()>,
}

/// Which jumps have somewhere to go.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
}

fn holds(condition: &Expression, machine: &mut Machine) -> Outcome<bool> {
    (condition.run)(machine).map(|value| value[0] != 0)
}

impl Statement {
    fn new(text: String, run: impl Fn(&mut Machine) -> Outcome<()> + 'static) -> Self {
        Self { text, run: Rc::new(run) }
    }

    pub fn of(expression: Expression) -> Self {
        Self::new(format!("{};\n", expression.text), move |machine| {
            (expression.run)(machine).map(drop)
        })
    }

    pub fn all(statements: Vec<Self>) -> Self {
        let text = statements.iter().map(|it| it.text.as_str()).collect();
        Self::new(text, move |machine| statements.iter().try_for_each(|it| (it.run)(machine)))
    }

    fn braced(self) -> Self {
        Self { text: format!("{{\n{}}}\n", self.text), ..self }
    }

    /// As the body of another. One line needs no braces.
    fn nested(self) -> Self {
        if self.text.lines().count() == 1 && !self.text.starts_with("if") {
            self
        } else {
            self.braced()
        }
    }

    fn see(scalar: Expression) -> Self {
        let scaled = if scalar.ty.base().is_float() { scalar.scaled() } else { scalar };
        let value = scaled.cast(Base::Int);
        Self::new(format!("see({});\n", value.text), move |machine| {
            let value = (value.run)(machine)?[0];
            machine.seen.push(value as i32);
            Ok(())
        })
    }

    /// It has no text.
    fn repeat(
        tests_first: bool,
        condition: Expression,
        body: Self,
        step: Option<Expression>,
    ) -> Self {
        Self::new(String::new(), move |machine| {
            let mut goes_on = !tests_first || holds(&condition, machine)?;
            while goes_on {
                match (body.run)(machine) {
                    Err(Exit::Break) => break,
                    Err(Exit::Continue) => {}
                    other => other?,
                }
                step.iter().try_for_each(|step| (step.run)(machine).map(drop))?;
                goes_on = holds(&condition, machine)?;
            }
            Ok(())
        })
    }
}

impl Expression {
    /// A float as the whole number by which the oracle knows it.
    fn scaled(self) -> Self {
        Self { run: self.run.clone(), ty: Type::INT, ..self.with("*", ONE * ONE) }
    }
}

impl Generator<'_, '_> {
    /// Shows a few of a variable's scalars, and all of a small one's.
    pub fn show(&mut self, variable: &Variable) -> Statement {
        let (mut scalars, mut wholes) = (Vec::new(), vec![variable.read()]);
        while let Some(whole) = wholes.pop() {
            match whole.ty.parts().len() {
                0 => scalars.push(whole),
                count => wholes
                    .extend((0..count).map(|at| Step::part(&whole.ty, at).of_value(whole.clone()))),
            }
        }
        while scalars.len() > 6 {
            scalars.swap_remove(self.below(scalars.len()));
        }
        self.cost += self.repeats * scalars.len();
        Statement::all(scalars.into_iter().map(Statement::see).collect())
    }

    /// An initialiser, which may be a list in braces.
    fn initializer(&mut self, ty: &Type, depth: usize) -> Expression {
        if self.is_es || ty.parts().is_empty() || !self.one_in(4) {
            return self.operand(ty, depth).into_type(ty);
        }
        let parts = ty.parts().iter().map(|part| self.initializer(part, 1)).collect();
        let call = Expression::call("", ty, parts, |values| Ok(values.concat()));
        let list = &call.text[1..call.text.len() - 1];
        Expression { text: format!("{{ {list}{} }}", self.pick(&["", ","])), ..call }
    }

    fn constant_declaration(&mut self, ty: &Type) -> Statement {
        let (declarator, (expression, value)) = (self.declarator(ty), self.constant(ty, 3));
        let name = self.declare(ty, Kind::Constant(value)).name;
        Statement::new(
            format!("const {} = {};\n", declarator(&name), expression.argument()),
            |_| Ok(()),
        )
    }

    /// The name's scope starts after the value.
    fn initialized(&mut self, value: Expression, kind: fn(usize) -> Kind) -> (Statement, Place) {
        let declarator = self.declarator(&value.ty);
        let (variable, place) = self.declare_in_cells(&value.ty, kind);
        let text = format!("{} = {};\n", declarator(&variable.name), value.argument());
        (
            Statement { text, ..Statement::of(Expression::assignment(place.clone(), None, value)) },
            place,
        )
    }

    pub fn global(&mut self) -> Statement {
        let ty = self.any_type();
        let value = match self.below(3) {
            1 => return self.constant_declaration(&ty),
            2 if !self.is_es => self.initializer(&ty, 2),
            _ => self.constant(&ty, 2).0,
        };
        self.initialized(value, Kind::Writable).0
    }

    fn declaration(&mut self) -> Statement {
        let ty = if self.one_in(3) { self.present_type() } else { self.any_type() };
        match self.below(8) {
            5 => self.constant_declaration(&ty),
            6 => {
                let (variable, place) = self.declare_in_cells(&ty, Kind::Writable);
                let filling = self.fill(place);
                Statement { text: format!("{ty} {};\n{}", variable.name, filling.text), ..filling }
            }
            choice => {
                let value = self.initializer(&ty, 3);
                if choice == 7 && !self.is_es {
                    let made = self.initialized(value, Kind::ReadOnly).0;
                    return Statement { text: format!("const {}", made.text), ..made };
                }
                self.initialized(value, Kind::Writable).0
            }
        }
    }

    pub fn return_statement(&mut self) -> Statement {
        let Some(ty) = self.result.clone() else {
            return Statement::new("return;\n".into(), |_| Err(Exit::Return(Vec::new())));
        };
        let value = self.operand(&ty, 3).into_type(&ty);
        Statement::new(format!("return {};\n", value.text), move |machine| {
            Err(Exit::Return((value.run)(machine)?))
        })
    }

    fn jump(&mut self, jumps: Jumps) -> Statement {
        match self.below(5) {
            0 | 1 if jumps.continues => {
                Statement::new("continue;\n".into(), |_| Err(Exit::Continue))
            }
            0..=3 if jumps.breaks => Statement::new("break;\n".into(), |_| Err(Exit::Break)),
            _ => self.return_statement(),
        }
    }

    fn arm(&mut self, depth: usize, jumps: Jumps) -> Statement {
        self.in_scope(|this| {
            let count = this.below(3);
            let mut statements = Vec::from_iter((0..count).map(|_| this.statement(depth, jumps)));
            if this.one_in(if jumps.breaks || this.result.is_some() { 3 } else { 12 }) {
                statements.push(this.jump(jumps));
            }
            Statement::all(statements).nested()
        })
    }

    fn if_statement(&mut self, depth: usize, jumps: Jumps) -> Statement {
        let (condition, yes) = (self.expression(&Type::BOOL, 3), self.arm(depth, jumps));
        let no = match self.below(4) {
            2 => Some(self.arm(depth, jumps)),
            3 if depth > 0 => Some(self.if_statement(depth - 1, jumps)),
            _ => None,
        };
        let rest = no.as_ref().map_or(String::new(), |no| format!("else {}", no.text));
        Statement::new(format!("if ({}) {}{rest}", condition.text, yes.text), move |machine| {
            let arm = if holds(&condition, machine)? { Some(&yes) } else { no.as_ref() };
            arm.map_or(Ok(()), |arm| (arm.run)(machine))
        })
    }

    /// It declares a counter that only the loop itself changes.
    fn loop_statement(&mut self, depth: usize) -> Statement {
        let (start, counter) = self.initialized(Expression::literal(Base::Int, 0), Kind::ReadOnly);
        let (form, outer) = (self.below(3), self.repeats);
        self.repeats *= MOST_ROUNDS as usize;
        let limit = match self.one_in(2) {
            true => self.expression(&Type::INT, 1).with("&", MOST_ROUNDS),
            false => Expression::literal(Base::Int, 1 + self.below(MOST_ROUNDS as usize) as i64),
        };
        let mut step = Expression::increment(counter.clone(), "+", form != 2);
        let counted = if form == 0 { counter.read() } else { step.clone() };
        let mut condition = Expression::binary(counted, "<", limit);
        if self.one_in(4) {
            condition = Expression::binary(condition, "&&", self.expression(&Type::BOOL, 2));
        }
        if form == 0 && self.one_in(3) {
            step = Expression::binary(step, ",", self.any_effect(2));
        }
        let jumps = Jumps { breaks: true, continues: true };
        // A `for` loop's body has no scope of its own.
        let body = match form {
            0 => self.sequence(depth, 3, jumps).nested(),
            _ => self.in_scope(|this| this.sequence(depth, 3, jumps)).nested(),
        };
        self.repeats = outer;
        let (first, test) = (start.text.clone(), &condition.text);
        let text = match form {
            0 => format!("for ({first}{test}; {}) {}", step.text, body.text),
            1 => format!("{{\n{first}while ({test}) {}}}\n", body.text),
            _ => format!("{{\n{first}do {}while ({test});\n}}\n", body.text),
        };
        let rounds = Statement::repeat(form != 2, condition, body, (form == 0).then_some(step));
        Statement { text, ..Statement::all(vec![start, rounds]) }
    }

    fn switch(&mut self, selector: Expression, depth: usize, jumps: Jumps) -> Statement {
        let (base, first_cell) = (selector.ty.base(), self.cells);
        let mut text = format!("switch ({}) {{\n", selector.text);
        let (mut unused, mut cases) =
            (vec![Some(0), Some(1), None, Some(2), Some(3), Some(9)], Vec::new());
        for left in (0..=self.below(unused.len())).rev() {
            let label = unused.remove(self.below(unused.len()));
            text += &match label {
                Some(value) => format!("case {}:\n", self.constant_of(base, value).text),
                None => "default:\n".into(),
            };
            let jumps = Jumps { breaks: true, ..jumps };
            let mut statements = Vec::new();
            if left == 0 || !self.one_in(4) {
                statements.push(self.sequence(depth, 2, jumps));
                statements
                    .extend(self.one_in(2).then(|| self.jump(Jumps { continues: false, ..jumps })));
            }
            let case = Statement::all(statements);
            text += &case.text;
            cases.push((label, case));
        }
        let own_cells = first_cell..self.cells;
        Statement::new(text + "}\n", move |machine| {
            let value = (selector.run)(machine)?[0];
            // A label may come after a declaration.
            machine.cells[own_cells.clone()].fill(None);
            let find = |label| cases.iter().position(|case| case.0 == label);
            let first = find(Some(value)).or(find(None)).unwrap_or(cases.len());
            match cases[first..].iter().try_for_each(|case| (case.1.run)(machine)) {
                Err(Exit::Break) => Ok(()),
                other => other,
            }
        })
    }

    /// Puts a statement in the group of an `#if` that is taken.
    fn conditional(&mut self, statement: Statement) -> Statement {
        let literal = |this: &mut Self| Expression::literal(Base::Int, 1 + this.below(7) as i64);
        let mut sum = literal(self);
        for _ in 0..self.below(5) {
            let (sign, other) = (self.pick(&["+", "-", "*", "&", "|", "^"]), literal(self));
            sum = match self.one_in(2) {
                true => Expression::binary(sum, sign, other),
                false => Expression::binary(other, sign, sum),
            };
        }
        let value = (sum.run)(&mut Machine::new(0)).map_or(0, |value| value[0]);
        let (test, text) = (sum.with("==", value).text, &statement.text);
        let text = match self.below(3) {
            0 => format!("#if {test}\n{text}#else\n) see(\n#endif\n"),
            1 => format!(
                "#ifdef NONE\n#if 1\n}}\n#endif\n#elif {test} && !defined(NONE)\n{text}#endif\n"
            ),
            _ => format!("#if !({test})\n#error\n#else\n{text}#endif\n"),
        };
        Statement { text, ..statement }
    }

    fn statement(&mut self, depth: usize, jumps: Jumps) -> Statement {
        let inner = depth.saturating_sub(1);
        let choice =
            if depth == 0 || self.cost > MOST_COST { self.below(10) } else { self.below(18) };
        let statement = match choice {
            0 => {
                let variable = self.pick(&self.visible());
                self.show(&variable)
            }
            1 | 2 => {
                let ty = Type::scalar(self.any_base());
                Statement::see(self.expression(&ty, 4))
            }
            3..=5 => Statement::of(self.any_effect(3)),
            6 | 7 => self.declaration(),
            8 | 9 => Statement::of(self.call(|_| true, 2).unwrap_or_else(|| self.any_effect(2))),
            10..=12 => self.if_statement(inner, jumps),
            13 | 14 => self.in_scope(|this| this.loop_statement(inner)),
            15 | 16 => {
                let ty = Type::scalar(self.any_integer());
                let selector = self.expression(&ty, 2).with("&", 3);
                self.in_scope(|this| this.switch(selector, inner, jumps))
            }
            _ => self.in_scope(|this| this.sequence(inner, 3, jumps)).braced(),
        };
        if self.one_in(24) { self.conditional(statement) } else { statement }
    }

    /// At least one statement, and then a look at the latest variable.
    fn sequence(&mut self, depth: usize, most: usize, jumps: Jumps) -> Statement {
        let count = 1 + self.below(most);
        let mut statements = Vec::from_iter((0..count).map(|_| self.statement(depth, jumps)));
        if self.one_in(2) {
            statements.push(self.show(&self.visible()[0]));
        }
        Statement::all(statements)
    }

    pub fn statements(&mut self, depth: usize, most: usize) -> Statement {
        self.sequence(depth, most, Jumps::default())
    }

    /// A block that ends by showing all of its own variables.
    pub fn block(&mut self, depth: usize, most: usize) -> Statement {
        self.in_scope(|this| {
            let mut statements = Vec::from_iter((0..3).map(|_| this.declaration()));
            statements.push(this.statements(depth, most));
            let own = this.scopes[this.scopes.len() - 1].clone();
            statements.extend(own.iter().map(|variable| this.show(variable)));
            Statement::all(statements).braced()
        })
    }
}
