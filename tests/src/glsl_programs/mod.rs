//! Generates valid GLSL, and works out what it must compute.
//!
//! Each expression and statement is made as its text together with a closure that runs it on a
//! [`Machine`], so the oracle shares nothing with the compiler. A program shows values by calling
//! `see`, which appends to a buffer. By construction it ends, and indexes nothing out of range. If it
//! does what GLSL leaves open, such as rounding a float, the oracle stops, and only what was seen until
//! then counts. Operands are taken from left to right.

mod access;
mod expression;
mod functions;
mod machine;
mod numbers;
mod operators;
mod statements;
mod types;
mod values;

use std::fmt::Write;
use std::rc::Rc;

use arbitrary::Unstructured;

use expression::{Expression, Place};
use functions::Function;
use machine::{Exit, Machine};
use statements::Statement;
use types::{Base, Struct, Type};

/// How many values the buffer at binding 0 takes. One more word takes all the rest.
pub const MOST_SEEN: usize = 1024;
/// Enough for the buffer at binding 1, in which some of the variables lie.
pub const STORE_BYTES: usize = 1 << 14;
/// Few, so that they often hide each other.
const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "x", "y", "xy"];

/// A vertex shader.
pub struct Program {
    pub text: String,
    /// The words of its inputs, from location 0 on.
    pub inputs: Vec<u32>,
    pub seen: Vec<i32>,
    /// Whether the oracle ran to the end.
    pub is_defined: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Constant(Vec<i64>),
    /// Each has its first cell in the machine.
    ReadOnly(usize),
    Writable(usize),
}

struct Generator<'a, 'b> {
    u: &'a mut Unstructured<'b>,
    /// ES has no implicit conversions, doubles or initialiser lists.
    is_es: bool,
    macros: String,
    structs: Vec<Rc<Struct>>,
    scopes: Vec<Vec<Variable>>,
    cells: usize,
    functions: Vec<Function>,
    /// Whether only a constant expression will do.
    wants_constant: bool,
    /// What the function that is being made returns.
    result: Option<Type>,
    /// About how many expressions that function runs, and how often the present one is run.
    cost: usize,
    repeats: usize,
}

impl Program {
    pub fn generate(u: &mut Unstructured) -> Self {
        let is_es = u.int_in_range(0..=3) == Ok(3);
        let mut generator = Generator {
            u,
            is_es,
            macros: String::new(),
            structs: Vec::new(),
            scopes: vec![Vec::new()],
            cells: 0,
            functions: Vec::new(),
            wants_constant: false,
            result: None,
            cost: 0,
            repeats: 1,
        };
        generator.program()
    }
}

impl Generator<'_, '_> {
    /// 0 once the choices have run out, so that must lead to an end.
    fn below(&mut self, count: usize) -> usize {
        self.u.int_in_range(0..=count - 1).unwrap_or(0)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Vec::new());
        let made = work(self);
        self.scopes.pop();
        made
    }

    fn unused_name(&mut self) -> String {
        let name = self.pick(&NAMES);
        let scope = &self.scopes[self.scopes.len() - 1];
        match scope.iter().any(|variable| variable.name == name) {
            true => format!("{name}{}", scope.len()),
            false => name.into(),
        }
    }

    fn allot(&mut self, ty: &Type) -> usize {
        self.cells += ty.scalars();
        self.cells - ty.scalars()
    }

    fn declare(&mut self, ty: &Type, kind: Kind) -> Variable {
        let variable = Variable { name: self.unused_name(), ty: ty.clone(), kind };
        self.scopes.last_mut().unwrap().push(variable.clone());
        variable
    }

    fn declare_in_cells(&mut self, ty: &Type, kind: fn(usize) -> Kind) -> (Variable, Place) {
        let first = self.allot(ty);
        let variable = self.declare(ty, kind(first));
        let place = Place::whole(&variable.name, ty, first);
        (variable, place)
    }

    /// The innermost first.
    fn visible(&self) -> Vec<Variable> {
        let mut visible = Vec::<Variable>::new();
        for variable in self.scopes.iter().flatten().rev() {
            if visible.iter().all(|inner| inner.name != variable.name) {
                visible.push(variable.clone());
            }
        }
        visible
    }

    /// Declares the inputs, and gives their words and their values.
    fn inputs(&mut self, text: &mut String) -> (Vec<u32>, Vec<i64>) {
        let (mut words, mut values) = (Vec::new(), Vec::new());
        for (location, base) in [Base::Int, Base::Uint, Base::Float].into_iter().enumerate() {
            let ty = Type::vector(base, 4);
            let name = self.declare_in_cells(&ty, Kind::ReadOnly).0.name;
            writeln!(text, "layout(location = {location}) in {ty} {name};").unwrap();
            for _ in 0..4 {
                values.push(self.number(base));
                words.push(numbers::word(base, values[values.len() - 1]));
            }
        }
        (words, values)
    }

    /// Declares variables in a buffer, and gives the statements that fill them.
    fn store(&mut self, text: &mut String) -> Vec<Statement> {
        let layout = self.pick(&["std430", "std140", "std430, row_major"]);
        writeln!(text, "layout(binding = 1, {layout}) buffer Store {{").unwrap();
        let mut places = Vec::new();
        for _ in 0..=self.below(2) {
            let ty = self.any_type();
            let (variable, place) = self.declare_in_cells(&ty, Kind::Writable);
            writeln!(text, "{ty} {};", variable.name).unwrap();
            places.push(place);
        }
        *text += "};\n";
        places.into_iter().map(|place| self.fill(place)).collect()
    }

    /// Gives a first value to a variable, which the value therefore cannot read.
    fn fill(&mut self, place: Place) -> Statement {
        let value = self.constant(&place.ty, 1).0;
        Statement::of(Expression::assignment(place, None, value))
    }

    fn program(&mut self) -> Program {
        let mut text = format!(
            "layout(binding = 0, std430) buffer Seen {{ int seen[]; }};\nint count = 0;\n\
             void see(int value) {{ seen[min(count++, {MOST_SEEN})] = value; }}\n"
        );
        let (inputs, input_values) = self.inputs(&mut text);
        for _ in 0..self.below(3) {
            text += &self.new_struct();
        }
        let globals = Vec::from_iter((0..self.below(5)).map(|_| self.global()));
        let globals = Statement::all(globals);
        text += &globals.text;
        let mut first = if self.one_in(3) { self.store(&mut text) } else { Vec::new() };
        let (before, after) = self.own_functions();
        (self.result, self.cost) = (None, 0);
        // A local could hide what these name.
        first.push(self.block(4, 10));
        let globals_seen = self.visible().into_iter().map(|variable| self.show(&variable));
        let main = Statement::all(first.into_iter().chain(globals_seen).collect());

        let mut machine = Machine::new(self.cells);
        machine.write(&Vec::from_iter(0..input_values.len()), &input_values);
        let exit = (globals.run)(&mut machine).and_then(|()| (main.run)(&mut machine));
        machine.seen.truncate(MOST_SEEN);
        let version = if self.is_es { "310 es" } else { self.pick(&["450", "430 core", "460"]) };
        Program {
            text: format!(
                "#version {version}\n{}{text}{before}void main() {{\n{}}}\n{after}",
                self.macros, main.text
            ),
            inputs,
            seen: machine.seen,
            is_defined: !matches!(exit, Err(Exit::Undefined)),
        }
    }
}
