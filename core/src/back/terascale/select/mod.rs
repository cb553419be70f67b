//! Chooses the chip's instructions for the final IR.
//!
//! Constants, uniforms and modifiers become operands. An instruction that folds its operand's operation
//! into itself leaves that operation's node behind, to be pruned if nothing else reads it.

mod arithmetic;
mod arrays;
mod conditions;
mod doubles;
mod flow;
mod helpers;
mod images;
mod inputs;
mod integers;
mod memory;
#[cfg(feature = "narrow-types")]
mod narrow;
mod operands;
mod outputs;
mod patches;
mod predicates;
mod samples;
mod survey;
mod textures;
mod uniforms;

use super::conventions::Resources;
use super::machine::{Arg, Function};
use super::supplied::Places;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::AluOp;
use crate::error::{Failure, Result, lacks, require};
use crate::interface::{Attribute, Capture, Modes, Outlet, Resource, Stage, SystemValue};
use crate::ir::{Body, Inst, Op, Shader, Type, Value};
use crate::options::Options;
use crate::storage::Arena;
use arrays::Arrays;
use helpers::HelperLoops;
use inputs::Inputs;
pub use integers::fixed_field;
use memory::NO_TARGETS;
use operands::{Key, RECENT, mask_of};
use patches::Area;
use survey::Survey;

/// The attributes below this belong to a vertex or a fragment.
const OUTPUTS: usize = Attribute::TESS_OUTER.index();

/// Which of a shader's programs to select.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Main,
    /// The vertex program that exports what a geometry program has emitted.
    Copy,
}

/// Only what the chip lacks can make a step of it fail. The function remembers if its storage ran out.
struct Selector<'a, 'f> {
    stage: Stage,
    modes: &'a Modes,
    declared: &'a [Resource<'a>],
    captures: &'a [Capture<'a>],
    body: &'a Body<'a>,
    options: &'a Options<'a>,
    chip: &'a Chip,
    resources: Resources,
    /// Only on the Wii U.
    places: Option<Places>,
    survey: &'a Survey,
    function: Function<'f>,
    uses: &'a [u32],
    /// Each value's operand. A vector's components are the four variables from this one on.
    lows: &'a mut [Arg],
    /// Empty unless some value has 64 bits.
    highs: &'a mut [Arg],
    block_start: Value,
    depth: u32,
    /// The newest take the places of the oldest.
    recent: [(Key, Arg); RECENT],
    /// How many the block has had.
    recent_count: usize,
    /// The handle of the last uniform block that had a bank of its own, and that bank.
    last_block: Option<(Value, u32)>,
    last_offset: Option<(Value, u64)>,
    inputs: Inputs<'a>,
    arrays: Arrays<'a>,
    /// Only in a fragment program that has both loops and RAT operations.
    helper_loops: Option<HelperLoops<'a>>,
    outputs: [Arg; OUTPUTS],
    /// For each geometry stream, the vectors that it has written to its ring.
    ring_indices: [Arg; 4],
    /// Whether the lane is discarded, if that is put off until the end.
    discarded: Arg,
    /// The loads and stores of spilled variables would part a predicate from its readers.
    may_spill: bool,
}

/// `array_registers` is the register below which indexed arrays may lie. The rest go to scratch memory.
/// It is 0 if variables may go there too.
pub fn select<'f>(
    shader: &Shader,
    part: Part,
    options: &Options,
    chip: &Chip,
    array_registers: u8,
    arena: Arena<'f>,
) -> Result<Function<'f>> {
    let (body, uses) = (&shader.body, &*shader.body.count_uses(arena)?);
    let survey = &Survey::of(shader, uses, chip);
    let mut function = Function::new(arena);
    function.reserve(&survey.room)?;
    arena.nested(|scratch| {
        let may_spin = shader.stage == Stage::Fragment && survey.has_loops && survey.uses_rats;
        let pairs = if survey.has_pairs { body.len() } else { 0 };
        let mut selector = Selector {
            stage: shader.stage,
            modes: &shader.modes,
            declared: &shader.resources,
            captures: &shader.captures,
            body,
            options,
            chip,
            resources: Resources::of(chip),
            places: chip.is_latte().then(|| Places::of(shader, options, chip)),
            function,
            uses,
            lows: scratch.slice(body.len(), Arg::UNUSED)?,
            highs: scratch.slice(pairs, Arg::UNUSED)?,
            block_start: Value::new(0),
            depth: 0,
            recent: [(Key::AnyUniform, Arg::UNUSED); RECENT],
            recent_count: 0,
            last_block: None,
            last_offset: None,
            inputs: Inputs::new(scratch, survey, chip)?,
            arrays: Arrays::new(scratch),
            helper_loops: (may_spin && chip.is_late())
                .then(|| HelperLoops::of(body, &shader.resources, scratch))
                .transpose()?,
            outputs: [Arg::UNUSED; OUTPUTS],
            ring_indices: [Arg::UNUSED; 4],
            discarded: Arg::UNUSED,
            may_spill: array_registers == 0,
            survey,
        };
        match part {
            Part::Main => selector.main(array_registers)?,
            Part::Copy => selector.copy_shader(&shader.usage().outputs)?,
        }
        selector.function.check()?;
        require(!chip.for_cemu || selector.function.scratch_elements == 0, SCRATCH)?;
        Ok(selector.function)
    })
}

pub const SCRATCH: Failure =
    lacks!("scratch memory, which this shader's arrays or registers overflow into");

impl Selector<'_, '_> {
    fn main(&mut self, array_registers: u8) -> Result<()> {
        self.begin_stage()?;
        self.put_off_kills();
        if self.survey.has_arrays {
            self.place_arrays(array_registers)?;
        }
        for (index, inst) in self.body.insts().iter().enumerate() {
            let value = Value::new(index);
            self.instruction(value, inst).map_err(|failure| failure.at(index))?;
            if self.function.is_full() {
                return Ok(());
            }
        }
        self.kill_discarded();
        self.end_stage()
    }

    /// The commonest are here, and the rest in `uncommon`.
    #[inline]
    fn instruction(&mut self, value: Value, inst: &Inst) -> Result<()> {
        let args = self.body.args_of(inst);
        let is_narrow = !self.survey.has_pairs || !self.is_double(value, args);
        self.lows[value] = match (inst.op, args) {
            (Op::Const, _) if inst.ty == Type::Bool => {
                if inst.bits() == 0 {
                    Arg::ZERO
                } else {
                    Arg::ALL_ONES
                }
            }
            (Op::Const, _) => {
                if !is_narrow {
                    self.highs[value] = self.function.constant((inst.bits() >> u32::BITS) as u32);
                }
                self.function.constant(inst.bits() as u32)
            }
            (Op::Resource(_) | Op::Shared | Op::Array { .. } | Op::Table { .. }, _) => {
                return Ok(());
            }
            (Op::Phi | Op::CubeSnap(_), _) => return Ok(()),
            (Op::Extract(component), &[vector]) => self.lows[vector].plus(component.into()),
            (Op::FAdd, &[a, b]) if is_narrow => self.add(inst.precise, a, b),
            (Op::FMul, &[a, b]) if is_narrow => self.multiply(inst.precise, a, b),
            (Op::FNeg, &[x]) if is_narrow => self.float(x).negated(),
            (Op::And, &[a, b]) if is_narrow => self.binary(AluOp::AndInt, a, b),
            (Op::Or, &[a, b]) if is_narrow => self.binary(AluOp::OrInt, a, b),
            (Op::IAdd, &[a, b]) if is_narrow => self.integer_add(a, b),
            (Op::Load { offset, .. }, &[handle, dynamic]) if inst.ty == Type::B32 => {
                self.load(handle, dynamic, offset)?
            }
            _ => return self.uncommon(value, inst.op, args),
        };
        Ok(())
    }

    #[inline(never)]
    fn uncommon(&mut self, value: Value, op: Op, args: &[Value]) -> Result<()> {
        let is_late = self.chip.is_late();
        self.lows[value] = match op {
            // Lowering has turned each halt that a lane can reach into a break.
            Op::Halt | Op::Unreachable => return Ok(()),
            Op::If(_)
            | Op::Else(_)
            | Op::Block(_)
            | Op::Loop(_)
            | Op::End(_)
            | Op::Break { .. } => {
                return self.control_flow(value, op);
            }
            Op::Pack => {
                self.highs[value] = self.lows[args[1]];
                self.word(args[0])
            }
            Op::Low => self.lows[args[0]],
            Op::High => self.highs[args[0]],
            #[cfg(feature = "narrow-types")]
            Op::Narrow | Op::Widen => self.change_width(value),
            #[cfg(feature = "narrow-types")]
            Op::Load { offset, .. } | Op::Store { offset, .. }
                if self.body.accessed_type(value).is_narrow() =>
            {
                require(is_late, NO_TARGETS)?;
                self.narrow_access(value, offset)?
            }
            Op::Image { shape, .. } if shape.multisampled => {
                return Err(lacks!("multisampled storage images"));
            }
            Op::Atomic { .. } | Op::BufferSize | Op::Image { .. } if !is_late => {
                return Err(NO_TARGETS);
            }
            Op::Atomic { offset, op } => self.memory_atomic(value, op, offset, args)?,
            Op::BufferSize => self.storage_size(args[0])?,
            Op::Image { op, shape, .. } => self.image(value, op, shape, args)?,
            Op::Load { offset, .. } => self.load_value(value, args, offset)?,
            Op::Store { offset, .. } => return self.store_value(args, offset),
            Op::Barrier | Op::Fence(_) => {
                self.barrier(op);
                return Ok(());
            }
            Op::Texture(texture) => self.texture(texture, args)?,
            Op::Derivative(..) => return self.derivatives(value),
            Op::System(SystemValue::Clock) if is_late => self.clock(value),
            Op::System(system) => self.system_value(system)?,
            Op::Input(attribute) => self.input(attribute, args[0])?,
            Op::Interpolate { attribute, mode, at } => self.interpolate(attribute, mode, at)?,
            Op::SamplePosition(axis) => self.sample_position(axis, args[0])?,
            Op::ReadOutput(attribute) if is_late => {
                self.read_patch(attribute, Area::OutputVertices, args[0])?
            }
            Op::Output(attribute) if is_late && self.outlet() == Outlet::Lds => {
                return self.write_patch(value, attribute);
            }
            Op::Output(attribute) => return self.output(attribute, args[0]),
            Op::Emit(stream) => {
                self.emit_vertex(stream);
                return Ok(());
            }
            Op::EndPrimitive(stream) => return self.end_primitive(value, stream),
            Op::Demote => {
                self.demote(args[0]);
                return Ok(());
            }
            Op::Bindless | Op::HandleBits => return Err(lacks!("bindless textures")),
            Op::Vote(_) | Op::Ballot | Op::Shuffle => {
                return Err(lacks!("subgroup operations"));
            }
            #[cfg(feature = "narrow-types")]
            Op::HAdd(..) | Op::HMul(..) | Op::HFma(..) => {
                return Err(lacks!("arithmetic on pairs of halves"));
            }
            Op::Select if self.chip.predicates() && self.predicate_selects(value) => return Ok(()),
            Op::Select => self.select_value(args),
            Op::FCmp(..) | Op::ICmp(..) if self.body.ty(args[0]) == Type::B32 => {
                self.comparison(value)?
            }
            _ if self.is_double(value, args) => self.double(value, op, args)?,
            _ => self.arithmetic(op, args)?,
        };
        Ok(())
    }

    fn outlet(&self) -> Outlet {
        super::outlet(self.stage, self.options, self.chip)
    }
}
