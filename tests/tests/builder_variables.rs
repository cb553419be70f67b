//! The builder's SSA construction, against running the same statements directly.

use fastrand::Rng;
use warpsmith::Stage;
use warpsmith::internals::error::Failure;
use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::ir::{
    Builder, Comparison, Denormals, Folding, Label, Op, Shader, Sign, Type, Variable, validate,
};
use warpsmith::internals::reference::world::{Attributes, Device, Draw, Executor, Vertex};
use warpsmith::internals::storage::Storage;

const VARIABLES: usize = 5;
/// The last variable counts the rounds of all loops, which end when it passes this.
const ROUNDS: u32 = 12;

#[derive(Debug)]
enum Statement {
    /// `to = 3 * from + addend`
    Assign {
        to: usize,
        from: usize,
        addend: u32,
    },
    If {
        tested: usize,
        mask: u32,
        arms: [Vec<Statement>; 2],
    },
    Block(Vec<Statement>),
    Loop(Vec<Statement>),
    /// Leaves the block or loop that has this many around it.
    Break(usize),
}

fn generate(random: &mut Rng, depth: u32, exits: usize) -> Vec<Statement> {
    let mut statements = Vec::new();
    for _ in 0..random.u32(0..5) {
        let (to, from) = (random.usize(..VARIABLES - 1), random.usize(..VARIABLES));
        statements.push(match if depth == 0 { 0 } else { random.u32(0..7) } {
            0..3 => Statement::Assign { to, from, addend: random.u32(..100) },
            3 | 4 => {
                let arms = [(); 2].map(|()| generate(random, depth - 1, exits));
                Statement::If { tested: from, mask: 1 << random.u32(..3), arms }
            }
            5 => Statement::Block(generate(random, depth - 1, exits + 1)),
            _ => Statement::Loop(generate(random, depth - 1, exits + 1)),
        });
    }
    if exits > 0 && random.u32(..4) == 0 {
        statements.push(Statement::Break(random.usize(..exits)));
    }
    statements
}

/// The error is a break that is on its way out.
fn run(statements: &[Statement], values: &mut [u32; VARIABLES], exits: usize) -> Result<(), usize> {
    let catch = |outcome| if outcome == Err(exits) { Ok(()) } else { outcome };
    statements.iter().try_for_each(|statement| match *statement {
        Statement::Assign { to, from, addend } => {
            values[to] = values[from].wrapping_mul(3).wrapping_add(addend);
            Ok(())
        }
        Statement::If { tested, mask, ref arms } => {
            run(&arms[usize::from(values[tested] & mask != 0)], values, exits)
        }
        Statement::Block(ref body) => catch(run(body, values, exits + 1)),
        Statement::Loop(ref body) => catch(std::iter::repeat(()).try_for_each(|()| {
            values[VARIABLES - 1] += 1;
            if values[VARIABLES - 1] > ROUNDS { Err(exits) } else { run(body, values, exits + 1) }
        })),
        Statement::Break(exit) => Err(exit),
    })
}

fn build(statements: &[Statement], b: &mut Builder, exits: &[Label]) -> Result<(), Failure> {
    let assign = |b: &mut Builder, to, from, factor, addend: u32| {
        let old = b.read(Variable::new(from))?;
        let scaled = b.with_integer(Op::IMul, old, factor)?;
        let new = b.with_integer(Op::IAdd, scaled, addend.into())?;
        b.write(Variable::new(to), new).map(|()| new)
    };
    statements.iter().try_for_each(|statement| match *statement {
        Statement::Assign { to, from, addend } => Ok(assign(b, to, from, 3, addend).map(drop)?),
        Statement::If { tested, mask, ref arms } => {
            let value = b.read(Variable::new(tested))?;
            let bit = b.with_integer(Op::And, value, mask.into())?;
            let clear = b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), bit, 0)?;
            b.begin_if(clear)?;
            build(&arms[0], b, exits)?;
            b.begin_else()?;
            build(&arms[1], b, exits)?;
            b.end()
        }
        Statement::Block(ref body) => {
            let exit = b.begin_block()?;
            build(body, b, &[exits, &[exit]].concat())?;
            b.end()
        }
        Statement::Loop(ref body) => {
            let exit = b.begin_loop()?;
            let rounds = assign(b, VARIABLES - 1, VARIABLES - 1, 1, 1)?;
            let over = Op::ICmp(Comparison::Gt, Sign::Unsigned);
            let done = b.with_integer(over, rounds, ROUNDS.into())?;
            b.break_if(done, exit)?;
            build(body, b, &[exits, &[exit]].concat())?;
            b.end()
        }
        Statement::Break(exit) => b.break_to(exits[exit]),
    })
}

fn attribute(index: usize) -> Attribute {
    Attribute::from_index(index).unwrap()
}

fn built_and_run(
    statements: &[Statement],
    start: [u32; VARIABLES],
    folding: Folding,
) -> Result<[u32; VARIABLES], Failure> {
    let mut memory = Vec::<u8>::with_capacity(4 << 20);
    let arena = Storage::new(memory.spare_capacity_mut())?.arena();
    let mut shader = Shader::new(arena, Stage::Vertex, Denormals::Keep);
    let mut b = Builder::new(arena, folding, Denormals::Keep, 64);
    let (vertex, mut inputs) = (b.u32(0)?, Attributes::default());
    for (index, value) in start.into_iter().enumerate() {
        inputs.set(attribute(index), value);
        let (variable, input) =
            (b.variable(Type::B32)?, b.emit(Op::Input(attribute(index)), &[vertex])?);
        b.write(variable, input)?;
    }
    build(statements, &mut b, &[])?;
    for index in 0..VARIABLES {
        let value = b.read(Variable::new(index))?;
        b.emit(Op::Output(attribute(index)), &[value])?;
    }
    b.finish(&mut shader.body)?;
    validate(&shader, arena)?;
    let vertices = [Vertex { index: 0, inputs }];
    let outputs =
        Interpreter::new(&shader).vertices(&mut Device::default(), &Draw::default(), &vertices);
    let outputs = outputs.unwrap().remove(0);
    Ok(std::array::from_fn(|index| outputs.get(attribute(index))))
}

#[test]
fn variables_keep_their_values_through_any_control_flow() {
    for seed in 0..4000 {
        let random = &mut Rng::with_seed(seed);
        let statements = generate(random, 5, 0);
        let mut values = [random.u32(..), random.u32(..), random.u32(..), random.u32(..), 0];
        let found =
            built_and_run(&statements, values, [Folding::Off, Folding::Exact][seed as usize % 2]);
        run(&statements, &mut values, 0).unwrap();
        assert_eq!(found, Ok(values), "seed {seed}: {statements:?}");
    }
}
