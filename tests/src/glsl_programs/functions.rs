//! Functions, their overloads and their calls.

use super::expression::{Expression, POSTFIX, Place, converted};
use super::machine::{Exit, Machine, Outcome, Run, defined_if};
use super::statements::Statement;
use super::types::{Base, Type};
use super::values::MOST_COST;
use super::{Generator, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub struct Function {
    name: &'static str,
    result: Option<Type>,
    parameters: Vec<(Passing, Type)>,
    /// It can be called once it has this.
    body: Option<Body>,
}

#[derive(Clone)]
struct Body {
    parameters: Vec<Place>,
    run: Run<()>,
    cost: usize,
}

enum Argument {
    Value(Expression),
    Place(Place),
}

/// From one type, to another.
type Conversion<'a> = (&'a Type, &'a Type);

/// By section 6.1 of GLSL 4.60.
fn is_better(one: Conversion, other: Conversion) -> bool {
    let bases = |(from, to): Conversion| (from.base(), to.base());
    if one.0 == one.1 || other.0 == other.1 {
        return other.0 != other.1;
    }
    match (bases(one), bases(other)) {
        (one @ (Base::Float, _), other) => one != other,
        ((_, Base::Float), (from, Base::Double)) => from.is_integer(),
        _ => false,
    }
}

impl Function {
    fn types(&self) -> Vec<Type> {
        self.parameters.iter().map(|parameter| parameter.1.clone()).collect()
    }

    /// `None` if it does not take such arguments.
    fn conversions<'a>(&'a self, arguments: &'a [Type]) -> Option<Vec<Conversion<'a>>> {
        let each = |((passing, ty), argument): (&'a (Passing, Type), &'a Type)| match passing {
            Passing::In => argument.converts_to(ty).then_some((argument, ty)),
            Passing::Out => ty.converts_to(argument).then_some((ty, argument)),
            Passing::InOut => (ty == argument).then_some((ty, ty)),
        };
        let all = self.parameters.iter().zip(arguments).map(each).collect();
        if arguments.len() == self.parameters.len() { all } else { None }
    }

    fn call(&self, machine: &mut Machine, arguments: &[Argument]) -> Outcome<Vec<i64>> {
        let body = self.body.as_ref().unwrap();
        let (mut values, mut written) = (Vec::new(), Vec::new());
        for (((passing, ty), argument), own) in
            self.parameters.iter().zip(arguments).zip(&body.parameters)
        {
            let own = (own.run)(machine)?;
            match argument {
                Argument::Value(it) => {
                    values.push((own, converted((it.run)(machine)?, &it.ty, ty)?))
                }
                Argument::Place(place) => {
                    let cells = (place.run)(machine)?;
                    if *passing == Passing::InOut {
                        values.push((own.clone(), machine.read(&cells)?));
                    }
                    written.push((own, ty, cells, &place.ty));
                }
            }
        }
        values.iter().for_each(|(own, value)| machine.write(own, value));
        let result = match (body.run)(machine) {
            Err(Exit::Return(value)) => value,
            other => other.map(|()| Vec::new())?,
        };
        // They are copied back in any order.
        let mut done = Vec::new();
        for (own, from, cells, to) in written {
            defined_if(!cells.iter().any(|cell| done.contains(cell)))?;
            machine.write(&cells, &converted(machine.read(&own)?, from, to)?);
            done.extend(cells);
        }
        Ok(result)
    }
}

impl Generator<'_, '_> {
    fn is_chosen(&self, function: &Function, arguments: &[Type]) -> bool {
        let Some(own) = function.conversions(arguments) else { return false };
        let rivals = self
            .functions
            .iter()
            .filter(|it| it.name == function.name && it.types() != function.types());
        rivals.filter_map(|rival| rival.conversions(arguments)).all(|other| {
            let pairs = || own.iter().zip(&other);
            pairs().any(|(&own, &other)| is_better(own, other))
                && !pairs().any(|(&own, &other)| is_better(other, own))
        })
    }

    /// One that gives nothing has the type `bool`, and no scalars.
    pub fn call(&mut self, suits: impl Fn(&Function) -> bool, depth: usize) -> Option<Expression> {
        let cost =
            |it: &Function| it.body.as_ref().map(|body| self.cost + self.repeats * body.cost);
        let is_cheap = |it: &Function| cost(it).is_some_and(|cost| cost < 3 * MOST_COST);
        let callable =
            Vec::from_iter(self.functions.iter().filter(|it| suits(it) && is_cheap(it)).cloned());
        let function =
            (!self.wants_constant && !callable.is_empty()).then(|| self.pick(&callable))?;
        let mut types = Vec::new();
        for (passing, ty) in &function.parameters {
            types.push(match passing {
                Passing::In => self.source_of(ty),
                Passing::Out if *ty == Type::INT && !self.is_es && self.one_in(3) => {
                    Type::scalar(Base::Uint)
                }
                _ => ty.clone(),
            });
        }
        if !self.is_chosen(&function, &types) {
            types = function.types();
        }
        let (mut arguments, mut texts) = (Vec::new(), Vec::new());
        for ((passing, wanted), ty) in function.parameters.iter().zip(&types) {
            let argument = match passing {
                Passing::In if ty == wanted => Argument::Value(self.expression(ty, depth)),
                Passing::In => Argument::Value(self.convertible(ty, wanted.base(), depth)),
                _ => Argument::Place(self.place(ty, depth)?),
            };
            texts.push(match &argument {
                Argument::Value(value) => value.argument(),
                Argument::Place(place) => place.text.clone(),
            });
            arguments.push(argument);
        }
        self.cost += self.repeats * function.body.as_ref()?.cost;
        let text = format!("{}({})", function.name, texts.join(", "));
        let ty = function.result.clone().unwrap_or(Type::BOOL);
        Some(Expression::new(text, POSTFIX, ty, move |machine| function.call(machine, &arguments)))
    }

    pub fn call_for(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        self.call(|function| function.result.as_ref() == Some(ty), depth)
    }

    fn signature(&mut self) -> Function {
        let result = (!self.one_in(4)).then(|| self.common_type());
        let mut function =
            Function { name: self.pick(&["f", "g"]), result, parameters: Vec::new(), body: None };
        if let Some(other) = self.functions.last().cloned().filter(|_| self.one_in(2)) {
            // Overloads that differ only in base types compete for calls.
            (function.name, function.parameters) = (other.name, other.parameters);
            for (_, ty) in
                function.parameters.iter_mut().filter(|it| it.1.is_numeric() && !it.1.is_matrix())
            {
                *ty = ty.with_base(self.any_base());
            }
            return function;
        }
        for _ in 0..self.below(4) {
            let passing = self.pick(&[Passing::In, Passing::In, Passing::Out, Passing::InOut]);
            function.parameters.push((passing, self.common_type()));
        }
        function
    }

    fn common_type(&mut self) -> Type {
        match self.below(3) {
            0 => Type::INT,
            1 => self.present_type(),
            _ => self.any_type(),
        }
    }

    /// Gives its prototype and its definition.
    fn define(&mut self, index: usize) -> (String, String) {
        let function = self.functions[index].clone();
        (self.result, self.cost) = (function.result.clone(), 1);
        let (mut unnamed, mut named, mut parameters) = (Vec::new(), Vec::new(), Vec::new());
        for (passing, ty) in &function.parameters {
            let qualifier = match passing {
                Passing::In => self.pick(&["", "in ", "const "]),
                Passing::Out => "out ",
                Passing::InOut => "inout ",
            };
            let kind = if qualifier == "const " { Kind::ReadOnly } else { Kind::Writable };
            let (variable, place) = self.declare_in_cells(ty, kind);
            unnamed.push(format!("{qualifier}{ty}"));
            named.push(format!("{qualifier}{ty} {}", variable.name));
            parameters.push(place);
        }
        let outputs =
            function.parameters.iter().zip(&parameters).filter(|it| it.0.0 == Passing::Out);
        let mut statements = Vec::from_iter(outputs.map(|(_, place)| self.fill(place.clone())));
        statements.push(self.statements(2, 3));
        if function.result.is_some() {
            statements.push(self.return_statement());
        }
        let Statement { text, run } = Statement::all(statements);
        self.functions[index].body = Some(Body { parameters, run, cost: self.cost });
        let result = function.result.map_or("void".into(), |ty| ty.to_string());
        let head = |parameters: Vec<String>| {
            format!("{result} {}({})", function.name, parameters.join(", "))
        };
        (head(unnamed) + ";\n", format!("{} {{\n{text}}}\n", head(named)))
    }

    /// Gives the text before `main` and the text after it.
    pub fn own_functions(&mut self) -> (String, String) {
        for _ in 0..self.below(5) {
            let new = self.signature();
            if self.functions.iter().all(|old| old.name != new.name || old.types() != new.types()) {
                self.functions.push(new);
            }
        }
        let (mut before, mut after) = (String::new(), String::new());
        for index in 0..self.functions.len() {
            let (prototype, definition) = self.in_scope(|this| this.define(index));
            if self.one_in(3) {
                before += &prototype;
                after += &definition;
            } else {
                before += &definition;
            }
        }
        (before, after)
    }
}
