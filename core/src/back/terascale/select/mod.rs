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
mod memory;
#[cfg(feature = "narrow-types")]
mod narrow;
mod outputs;
mod patches;
mod predicates;
mod survey;
mod textures;
mod uniforms;

use super::conventions::Resources;
use super::machine::{Arg, Compute, Function, Kind, Order, Purpose, Var, Work, channel};
use super::schedule::Constants;
use super::supplied::Places;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{AluOp, Generation};
use crate::error::{Failure, Result, lacks, require};
use crate::interface::{Attribute, Capture, Modes, Outlet, Resource, Stage, SystemValue};
use crate::ir::{Body, Op, Shader, Type, Value};
use crate::options::Options;
use crate::storage::{Arena, List};
pub use arithmetic::fixed_field;
use arrays::Arrays;
use helpers::HelperLoops;
use inputs::Inputs;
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

/// What has been computed for an address, and can serve again in the same block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    /// A byte offset in units of so many bytes.
    Scaled(Value, u32),
    /// That, plus a row, and no more than a limit.
    Row { offset: Value, unit: u32, row: u32, most: u32 },
    /// An input vertex's offset in the ring.
    Vertex(Value),
    /// Where a vertex of the patch starts in the LDS.
    Lds(Area, Arg),
    /// The low bit of the primitive ID.
    OddPrimitive,
    /// The uniform register that a stand-in names.
    AnyUniform,
    /// The width of a texture's level 0.
    Size { texture: u8, element: Arg },
    /// One over an unsigned integer.
    Inverse(Arg),
    /// The first of four words that were fetched from a buffer.
    Words { buffer: u8, element: Arg, index: Arg, offset: u32 },
}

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
    survey: Survey,
    function: Function<'f>,
    uses: &'f [u32],
    /// Each value's operand. A vector's components are the four variables from this one on.
    lows: &'f mut [Arg],
    /// Empty unless some value has 64 bits.
    highs: &'f mut [Arg],
    block_start: Value,
    depth: u32,
    recent: heapless::Vec<(Key, Arg), 12>,
    staged: List<'f, Arg>,
    inputs: Inputs<'f>,
    arrays: Arrays<'f>,
    /// Only in a fragment program that has both loops and RAT operations.
    helper_loops: Option<HelperLoops<'f>>,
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
    let body = &shader.body;
    let survey = Survey::of(shader, chip);
    let may_spin = shader.stage == Stage::Fragment && survey.has_loops && survey.uses_rats;
    let mut selector = Selector {
        stage: shader.stage,
        modes: &shader.modes,
        declared: &shader.resources,
        captures: &shader.captures,
        body,
        options,
        chip,
        resources: Resources::of(chip),
        places: chip.latte.then(|| Places::of(shader, options, chip)),
        function: Function::new(arena, survey.room),
        uses: body.count_uses(arena)?,
        lows: arena.slice(body.len(), Arg::UNUSED)?,
        highs: arena.slice(if survey.has_pairs { body.len() } else { 0 }, Arg::UNUSED)?,
        block_start: Value::new(0),
        depth: 0,
        recent: heapless::Vec::new(),
        staged: List::new(arena),
        inputs: Inputs::new(arena, &survey, chip)?,
        arrays: Arrays::new(arena),
        helper_loops: may_spin
            .then(|| HelperLoops::of(body, &shader.resources, arena))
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
    require(!chip.for_cemu || selector.function.scratch_elements == 0, SCRATCH)?;
    Ok(selector.function)
}

pub const SCRATCH: Failure =
    lacks!("scratch memory, which this shader's arrays or registers overflow into");

impl Selector<'_, '_> {
    fn main(&mut self, array_registers: u8) -> Result<()> {
        self.begin_stage()?;
        self.put_off_kills()?;
        if self.survey.has_arrays {
            self.place_arrays(array_registers)?;
        }
        for value in self.body.values() {
            let place = |failure: Failure| failure.at(value.index());
            self.instruction(value).map_err(place)?;
        }
        self.kill_discarded()?;
        self.end_stage()
    }

    fn instruction(&mut self, value: Value) -> Result<()> {
        let (op, args) = (self.body.op(value), self.body.args(value));
        self.lows[value] = match op {
            Op::Const if self.body.ty(value) == Type::Bool => {
                Arg::constant((self.body.inst(value).bits() as u32).wrapping_neg())
            }
            Op::Const => {
                let bits = self.body.inst(value).bits();
                if let Some(high) = self.highs.get_mut(value.index()) {
                    *high = Arg::constant((bits >> 32) as u32);
                }
                Arg::constant(bits as u32)
            }
            Op::Resource(_) | Op::Shared | Op::Array { .. } | Op::Table { .. } => return Ok(()),
            Op::Phi | Op::CubeSnap(_) => return Ok(()),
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
                self.word(args[0])?
            }
            Op::Low => self.lows[args[0]],
            Op::High => self.highs[args[0]],
            Op::Extract(component) => self.component(self.lows[args[0]], component.into()),
            #[cfg(feature = "narrow-types")]
            Op::Narrow | Op::Widen => self.change_width(value)?,
            #[cfg(feature = "narrow-types")]
            Op::Load { offset, .. } | Op::Store { offset, .. }
                if self.body.accessed_type(value).is_narrow() =>
            {
                self.narrow_access(value, offset)?
            }
            Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::BufferSize => {
                self.memory(value, op, args)?
            }
            Op::Barrier | Op::Fence(_) => return self.barrier(op),
            Op::Texture(texture) => self.texture(texture, args)?,
            Op::Image { op, shape, .. } => self.image(value, op, shape, args)?,
            Op::Derivative(..) => return self.derivatives(value),
            Op::System(SystemValue::Clock) if self.chip.is_late() => self.clock(value)?,
            Op::System(system) => self.system_value(system)?,
            Op::Input(attribute) => self.input(attribute, args[0])?,
            Op::Interpolate { attribute, mode, at } => self.interpolate(attribute, mode, at)?,
            Op::SamplePosition(axis) => self.sample_position(axis, args[0])?,
            Op::ReadOutput(attribute) if self.chip.is_late() => {
                self.read_patch(attribute, Area::OutputVertices, args[0])?
            }
            Op::Output(attribute) if self.chip.is_late() && self.outlet() == Outlet::Lds => {
                return self.write_patch(value, attribute);
            }
            Op::Output(attribute) => return self.output(attribute, args[0]),
            Op::Emit(stream) => return self.emit_vertex(stream),
            Op::EndPrimitive(stream) => return self.end_primitive(value, stream),
            Op::Demote => return self.demote(args[0]),
            Op::Bindless | Op::HandleBits => return Err(lacks!("bindless textures")),
            Op::Vote(_) | Op::Ballot | Op::Shuffle => {
                return Err(lacks!("subgroup operations"));
            }
            #[cfg(feature = "narrow-types")]
            Op::HAdd(..) | Op::HMul(..) | Op::HFma(..) => {
                return Err(lacks!("arithmetic on pairs of halves"));
            }
            Op::Select if self.chip.predicates() && self.predicate_selects(value)? => return Ok(()),
            Op::Select => self.select_value(args)?,
            Op::FCmp(..) | Op::ICmp(..) if self.body.ty(args[0]) == Type::B32 => {
                self.comparison(value)?
            }
            _ if self.is_double(value, args) => self.double(value, op, args)?,
            _ => self.arithmetic(value, op, args)?,
        };
        Ok(())
    }

    fn outlet(&self) -> Outlet {
        super::outlet(self.stage, self.options, self.chip)
    }

    fn component(&self, first: Arg, component: usize) -> Arg {
        Arg { number: first.number + component as u32, ..first }
    }

    /// Four consecutive variables.
    fn vector(&mut self) -> Result<[Arg; 4]> {
        let mut next = || self.function.var(None).map(Arg::from);
        Ok([next()?, next()?, next()?, next()?])
    }

    /// A float operand. Literals are made positive, so that more of them are inline or shared.
    #[inline]
    fn float(&self, value: Value) -> Arg {
        const SIGN: u32 = 1 << 31;
        let arg = self.lows[value];
        match arg.kind {
            Kind::Literal if arg.number & SIGN != 0 && arg.is_plain() => {
                Arg::constant(arg.number ^ SIGN).negated()
            }
            _ => arg,
        }
    }

    /// An operand without modifiers, which integer operations do not take.
    #[inline]
    fn word(&mut self, value: Value) -> Result<Arg> {
        self.plain(self.lows[value])
    }

    #[inline]
    fn plain(&mut self, arg: Arg) -> Result<Arg> {
        if arg.is_plain() { Ok(arg) } else { self.alu(AluOp::Mov, [arg]) }
    }

    /// An operand for the three-source form, which has no absolute value.
    fn signed(&mut self, arg: Arg) -> Result<Arg> {
        if arg.absolute { self.alu(AluOp::Mov, [arg]) } else { Ok(arg) }
    }

    /// Moves to a register any uniform that one instruction has no port for.
    #[inline]
    fn fit_ports(&mut self, sources: &mut [Arg]) -> Result<()> {
        if let [a, b, c] = *sources
            && [a, b, c].iter().all(|arg| matches!(arg.kind, Kind::Uniform | Kind::File))
        {
            let mut ports = Constants::default();
            if ![a, b, c].into_iter().all(|arg| ports.add(arg, Generation::R700)) {
                let copy = self.function.var(None)?;
                self.function.push_move(Purpose::Plain, copy, c)?;
                sources[2] = copy.into();
            }
        }
        Ok(())
    }

    #[inline]
    fn alu<const N: usize>(&mut self, op: AluOp, mut sources: [Arg; N]) -> Result<Arg> {
        self.compute(Compute::new(op, Purpose::Plain), &mut sources)
    }

    fn compute(&mut self, compute: Compute, sources: &mut [Arg]) -> Result<Arg> {
        self.fit_ports(sources)?;
        let result = self.function.var(None)?.into();
        self.function.push(Work::Alu(compute), Order::Free, &[result], sources)?;
        Ok(result)
    }

    /// An operation in consecutive slots from `first` on, of which `written` has a bit for each that
    /// gives a result.
    fn wide<const SLOTS: usize>(
        &mut self,
        op: AluOp,
        first: usize,
        written: u8,
        sources: &[Arg],
    ) -> Result<[Arg; SLOTS]> {
        let mut results = [Arg::UNUSED; SLOTS];
        for (slot, result) in (first..).zip(&mut results) {
            if written >> slot & 1 != 0 {
                *result = self.function.var(Some(channel(slot)))?.into();
            }
            result.channel = channel(slot);
        }
        let work = Work::Alu(Compute::new(op, Purpose::Plain));
        self.function.push(work, Order::Free, &results, sources)?;
        Ok(results.map(|result| result.var().map_or(Arg::UNUSED, Arg::from)))
    }

    /// The operands of a fetch or an export, which can swizzle, and has 0 and 1 for free.
    fn swizzled(&mut self, operands: [Arg; 4]) -> Result<[Arg; 4]> {
        self.gathered(operands, true)
    }

    /// The operands of a sample or a derivative, for most of which Cemu lacks the selects 0 and 1.
    fn sampled(&mut self, operands: [Arg; 4]) -> Result<[Arg; 4]> {
        self.gathered(operands, !self.chip.for_cemu)
    }

    fn gathered(&mut self, operands: [Arg; 4], selects_constants: bool) -> Result<[Arg; 4]> {
        let mut gathered = operands;
        for (n, &operand) in operands.iter().enumerate() {
            gathered[n] = match operands[..n].iter().position(|&earlier| earlier == operand) {
                _ if !operand.is_used() => operand,
                _ if selects_constants && matches!(operand, Arg::ZERO | Arg::ONE) => operand,
                Some(earlier) => gathered[earlier],
                None => self.function.gather(operand, None)?,
            };
        }
        Ok(gathered)
    }

    /// The operands of a write to memory, each in its own channel.
    fn in_order(&mut self, mut operands: [Arg; 4]) -> Result<[Arg; 4]> {
        for (n, operand) in operands.iter_mut().enumerate().filter(|(_, arg)| arg.is_used()) {
            *operand = self.function.gather(*operand, Some(channel(n)))?;
        }
        Ok(operands)
    }

    /// For a value that Cemu garbles in a program with no integer instruction.
    fn need_integers(&mut self) -> Result<()> {
        if self.chip.for_cemu { self.stand_in(Arg::ZERO) } else { Ok(()) }
    }

    /// An integer instruction with no result, which only shows Cemu an operand.
    fn stand_in(&mut self, operand: Arg) -> Result<()> {
        let add = Work::Alu(Compute::new(AluOp::AddInt, Purpose::StandIn));
        self.function.push(add, Order::Free, &[Arg::UNUSED], &[operand, Arg::ZERO])?;
        Ok(())
    }

    fn remembered(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Result<Arg>) -> Result<Arg> {
        if let Some(&(_, known)) = self.recent.iter().find(|(other, _)| *other == key) {
            return Ok(known);
        }
        let made = make(self)?;
        if self.recent.is_full() {
            self.recent.remove(0);
        }
        self.recent.extend([(key, made)]);
        Ok(made)
    }

    /// The ALU node that gives a value, if it is of this block and has one result.
    fn producer(&self, value: Value) -> Option<(Var, super::machine::NodeId, Compute)> {
        let var = self.lows[value].var().filter(|_| value >= self.block_start)?;
        let node = self.function.vars[var].producer?;
        let compute = self.function.nodes[node].compute()?;
        let is_simple = matches!(compute.purpose, Purpose::Plain | Purpose::Precise);
        (is_simple && self.function.nodes[node].results().len() == 1)
            .then_some((var, node, compute))
    }
}

/// A bit for each used operand, with x in bit 0.
fn mask_of(operands: &[Arg]) -> u8 {
    operands.iter().rev().fold(0, |mask, operand| mask << 1 | u8::from(operand.is_used()))
}
