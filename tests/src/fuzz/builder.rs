//! Arbitrary calls of the public builder.

use arbitrary::{Result, Unstructured};
use warpsmith::build::{self, Attribute, Builder, Label, Op, TextureShape, Value, Variable};
use warpsmith::internals::harness::verify;
use warpsmith::{ErrorKind, Options, Stage, Target};

use super::EDGES;
use crate::programs::AMPLE_BYTES;

/// Everything that calls have given. Some of it is out of scope.
struct Made {
    values: Vec<Value>,
    memories: Vec<Value>,
    variables: Vec<Variable>,
    labels: Vec<Label>,
    /// How many values and variables there were when each open region began.
    open: Vec<[usize; 2]>,
}

const SPELLINGS: &[&str] = &[
    "bit_count",
    "convert(f32, f16, up)",
    "vote(any)",
    "extract(1)",
    "resource(@0)",
    "array(1, 8)",
    "table(0, 4)",
    "texture(size, 2d)",
    "halt",
    "phi",
];

impl Made {
    /// Makes a call that is right in most states, so that a run gets long before its first error.
    fn call(&mut self, shader: &mut Builder, u: &mut Unstructured) -> Result<()> {
        let [a, b] = [*u.choose(&self.values)?, *u.choose(&self.values)?];
        let attribute = Attribute::Location(u.int_in_range(0..=2)?, u.int_in_range(0..=3)?);
        let sizes = [self.values.len(), self.variables.len()];
        match u.int_in_range(0..=15)? {
            0 => self.values.push(shader.input(attribute)),
            1 => shader.output(attribute, a),
            2 => self.variables.push(shader.variable(a)),
            3 => self.values.push(shader.read(*u.choose(&self.variables)?)),
            4 => shader.write(*u.choose(&self.variables)?, a),
            5 => {
                let condition = shader.op(Op::ULt, &[a, b]);
                shader.begin_if(condition);
                self.open.push(sizes);
            }
            6 => {
                let is_loop = u.arbitrary()?;
                self.labels.push(if is_loop { shader.begin_loop() } else { shader.begin_block() });
                self.open.push(sizes);
            }
            7 | 8 if !self.open.is_empty() => self.end(shader, u)?,
            9 if !self.labels.is_empty() => shader.break_to(*u.choose(&self.labels)?),
            10 => {
                let (memory, offset) =
                    (*u.choose(&self.memories)?, shader.op(Op::And, &[a, Value::u32(4)]));
                self.values.push(shader.op(Op::Load, &[memory, offset]));
            }
            11 if u.ratio(1, 4)? => self.any_call(shader, u)?,
            _ => self.values.push(shader.op(*u.choose(&[Op::IAdd, Op::FMul, Op::Shl])?, &[a, b])),
        }
        Ok(())
    }

    fn end(&mut self, shader: &mut Builder, u: &mut Unstructured) -> Result<()> {
        shader.end();
        if let Some([values, variables]) = self.open.pop().filter(|_| u.ratio(7, 8).unwrap_or(true))
        {
            self.values.truncate(values);
            self.variables.truncate(variables);
        }
        Ok(())
    }

    fn any_call(&mut self, shader: &mut Builder, u: &mut Unstructured) -> Result<()> {
        let known =
            [&self.values[..], &self.memories, &[Value::bool(true), Value::u64(9)]].concat();
        let operands = (0..u.int_in_range(0..=4)?).map(|_| u.choose(&known).copied());
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let number = *u.choose(EDGES)?;
        match u.int_in_range(0..=8)? {
            0 => shader.begin_else(),
            1 => self.values.push(shader.spelled_op(u.choose(SPELLINGS)?, &operands)),
            2 => shader.declare(u.choose(&[".data 00000000", ".member", ".mode invocations 2"])?),
            3 => self.memories.extend([shader.private_array(number), shader.shared_memory(number)]),
            4 => self.values.extend(shader.sample(
                *u.choose(&known)?,
                &operands,
                u.choose(&[None, Some(known[0])]).copied()?,
            )),
            5 => self.values.push(shader.interpolate(Attribute::Position(number))),
            6 => self.memories.push(shader.texture(0, number, TextureShape::D2)),
            _ => self.values.push(shader.op(u.arbitrary()?, &operands)),
        }
        Ok(())
    }
}

/// Any calls are refused by name, or give code that passes the checker.
pub fn builder(u: &mut Unstructured) -> Result<bool> {
    let options = Options::new(*u.choose(Target::ALL)?);
    let stage = *u.choose(&[Stage::Vertex, Stage::Fragment, Stage::Vertex, Stage::Compute])?;
    let calls = u.int_in_range(1..=60)?;
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    let result = build::compile(stage, &options, memory.spare_capacity_mut(), |shader| {
        shader.set_workgroup_size([8, 1, 1]);
        let mut made = Made {
            values: vec![Value::u32(0), Value::f32(1.5)],
            memories: vec![shader.uniform_buffer(0, 0, 64), shader.private_array(8)],
            variables: vec![shader.variable(Value::u32(3))],
            labels: Vec::new(),
            open: Vec::new(),
        };
        let _ = (0..calls).try_for_each(|_| made.call(shader, u));
        made.open.iter().for_each(|_| shader.end());
    });
    match result {
        Ok(program) => verify::check(&program, options.abi).unwrap(),
        Err(error) => {
            assert!(
                !matches!(error.kind, ErrorKind::Internal(_) | ErrorKind::Unencodable(_)),
                "{error}"
            )
        }
    }
    Ok(result.is_ok())
}
