//! Instruction selection: one walk over the IR in program order.
//!
//! An instruction looks through the ones that made its operands, and takes in what it can express
//! itself. Those that are left without a use are swept away afterwards.

mod attributes;
mod compare;
mod constants;
mod float;
mod flow;
mod fragment;
mod image;
mod image_records;
mod integer;
mod jump_tables;
mod ladders;
mod locks;
mod memory;
#[cfg(feature = "narrow-types")]
mod narrow;
mod operands;
mod system;
mod texture;
mod texture_arguments;
mod vectors;

use super::machine::{Code, File, Function, Inst, Place, Role, Source, Virtual};
use super::operations::Ordering;
use crate::chip::capabilities::nvidia::{Chip, Images};
use crate::chip::{Abi, nvidia as isa};
use crate::error::{Failure, Result, internal};
use crate::interface::{Modes, Resource, ResourceKind, Stage};
use crate::ir::{Body, Denormals, Divergence, Effect, ImageOp, Op, RegionId, Shader, Type, Value};
use crate::storage::{Arena, BitSet, List};
use jump_tables::JumpTables;
use operands::Recent;
use vectors::PendingStore;

/// What is being compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Shader {
        jump_tables: bool,
    },
    /// Its inputs and outputs are the registers from R0 up.
    Routine,
}

struct Selector<'a, 's, 'f> {
    stage: Stage,
    modes: &'a Modes,
    resources: &'a [Resource<'a>],
    body: &'a Body<'a>,
    abi: &'a Abi,
    chip: &'a Chip,
    entry: Entry,
    out: &'a mut Function<'s>,
    data: &'a mut List<'s, u8>,
    tables: JumpTables<'f>,
    divergence: Divergence<'f>,
    uses: &'f [u32],
    /// Where each selected value is.
    places: &'f mut [Place],
    /// The components that are read of each vector.
    components: &'f [u8],
    /// The open blocks and loops.
    labels: List<'f, RegionId>,
    /// The register that carries each phi's operands.
    edges: &'f mut [Place],
    /// Where each private array starts in local memory, by its id.
    arrays: List<'f, (u32, u32)>,
    /// The first register that was made in each region.
    first_registers: &'f mut [Virtual],
    recent: Recent,
    pending_store: Option<PendingStore>,
    /// Values made at the start, where they reach every use.
    inverse_w: [Place; 2],
    first_vertex: Place,
    /// Atomics bypass L1, so with any of them every load must too.
    bypasses_l1: bool,
    /// For each resource, the words of its widest access.
    widest_words: &'f mut [u8],
    /// Whether any handle goes through a register.
    passes_handles: bool,
}

pub fn select<'s>(
    shader: &mut Shader<'s>,
    abi: &Abi,
    chip: &Chip,
    entry: Entry,
    out: &mut Function<'s>,
    scratch: Arena<'_>,
) -> Result<()> {
    let body = &shader.body;
    let components = scratch.slice(body.len(), 0)?;
    for value in body.values() {
        if let Op::Extract(component) = body.op(value) {
            components[body.args(value)[0]] |= 1 << component;
        }
    }
    let mut selector = Selector {
        stage: shader.stage,
        modes: &shader.modes,
        resources: &shader.resources,
        body,
        abi,
        chip,
        entry,
        out,
        data: &mut shader.data,
        tables: JumpTables::new(body, entry == Entry::Shader { jump_tables: true }, scratch)?,
        divergence: Divergence::find(body, scratch)?,
        uses: body.count_uses(scratch)?,
        places: scratch.slice(body.len(), Place::None)?,
        components,
        labels: List::new(scratch),
        edges: scratch
            .slice(if body.regions().is_empty() { 0 } else { body.len() }, Place::None)?,
        arrays: List::new(scratch),
        first_registers: scratch.slice(body.regions().len(), Virtual::new(0))?,
        recent: Recent::default(),
        pending_store: None,
        inverse_w: [Place::None; 2],
        first_vertex: Place::None,
        widest_words: scratch.slice(shader.resources.len(), 1)?,
        passes_handles: false,
        bypasses_l1: body.ops().any(|op| {
            matches!(
                op,
                Op::Atomic { .. } | Op::Image { op: ImageOp::Atomic(_), .. } | Op::Fence(_)
            )
        }),
    };
    selector.place_arrays()?;
    selector.prologue()?;
    let mut early_outputs = selector.early_outputs(scratch)?.iter().peekable();
    for value in body.values() {
        selector.instruction(value)?;
        while let Some(&(_, output)) = early_outputs.next_if(|&&(after, _)| after == value) {
            selector.store_early(output)?;
            if early_outputs.peek().is_none_or(|&&(after, _)| after != value) {
                selector.flush_store()?;
            }
        }
    }
    selector.flush_store()?;
    selector.give_results()?;
    let Selector { widest_words, passes_handles, .. } = selector;
    for (resource, &words) in shader.resources.iter_mut().zip(&*widest_words) {
        if resource.kind == ResourceKind::StorageBuffer && resource.slot.is_some() {
            resource.alignment = u32::from(words) * size_of::<u32>() as u32;
        }
    }
    sweep(out, scratch)?;
    // yuzu takes each word of a wide load for the first, when it traces a handle.
    if chip.emulated && passes_handles {
        return Ok(());
    }
    constants::merge_constant_moves(out, chip, scratch)
}

/// Drops the instructions whose results were all taken in by others.
fn sweep(function: &mut Function<'_>, scratch: Arena<'_>) -> Result<()> {
    let mut used = BitSet::new(scratch, function.registers.len())?;
    let mut kept = BitSet::new(scratch, function.insts.len())?;
    let mut needs_carry = false;
    for (index, inst) in function.insts.iter().enumerate().rev() {
        let ordering = Ordering::of(inst);
        let mut needed = ordering == Ordering::Writes;
        inst.for_each_def(|def| {
            needed |= used.contains(def.index()) || function.registers[def].role == Role::Edge
        });
        if ordering == Ordering::Carry {
            needed |= needs_carry;
            needs_carry = needed && matches!(inst.code, Code::Op(_));
        }
        if needed {
            kept.insert(index);
            inst.for_each_use(|source| _ = used.insert(source.index()));
        }
    }
    let mut indices = 0..;
    function.insts.retain(|_| indices.next().is_some_and(|index| kept.contains(index)));
    Ok(())
}

impl Selector<'_, '_, '_> {
    fn instruction(&mut self, value: Value) -> Result<()> {
        let (op, args) = (self.body.op(value), self.body.args(value));
        if !matches!(self.places[value], Place::None) || self.is_made_on_demand(value) {
            return Ok(());
        }
        if matches!(op.effect(), Effect::Reads | Effect::Writes | Effect::Control)
            && !matches!(op, Op::Store { .. } | Op::Output(_))
        {
            self.flush_store()?;
        }
        self.places[value] = match op {
            _ if op.effect() == Effect::Control => self.flow(value).map(|()| Place::None),
            Op::FCmp(..) | Op::ICmp(..) => self.compare(value, isa::BoolOp::And, Source::TRUE),
            Op::And | Op::Or | Op::Xor if self.body.ty(value) == Type::Bool => {
                self.boolean(op, args[0], args[1])
            }
            Op::Select => self.choose(args[0], args[1], args[2]),
            Op::FAdd
            | Op::FMul
            | Op::FMulZeroWins
            | Op::FFma
            | Op::FDiv
            | Op::FSat
            | Op::FMin
            | Op::FMax
            | Op::FRound(_)
            | Op::FRcp
            | Op::FRsq
            | Op::FSqrt
            | Op::FExp2
            | Op::FLog2
            | Op::FSin
            | Op::FCos
            | Op::Convert { .. } => self.float(value),
            #[cfg(feature = "narrow-types")]
            Op::Narrow => self.narrow(value),
            #[cfg(feature = "narrow-types")]
            Op::HAdd(a, b) | Op::HMul(a, b) => self.halves(value, &[a, b]),
            #[cfg(feature = "narrow-types")]
            Op::HFma(a, b, c) => self.halves(value, &[a, b, c]),
            #[cfg(feature = "narrow-types")]
            Op::Load { .. } | Op::Store { .. } if self.body.accessed_type(value).is_narrow() => {
                self.narrow_access(value)
            }
            Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::BufferSize => {
                self.memory(value)
            }
            Op::HandleBits => self.handle_bits(value),
            Op::Texture(texture) => self.texture(value, texture),
            Op::Image { op, shape, cache } if self.chip.images == Images::Formatted => {
                self.image(value, op, shape, cache)
            }
            Op::Image { op, shape, cache } => self.recorded_image(value, op, shape, cache),
            Op::Input(_)
            | Op::ReadOutput(_)
            | Op::Output(_)
            | Op::Emit(_)
            | Op::EndPrimitive(_) => self.attribute(value),
            Op::Interpolate { .. } | Op::SamplePosition(_) | Op::Derivative(..) | Op::Demote => {
                self.fragment(value)
            }
            Op::System(_) | Op::Vote(_) | Op::Ballot | Op::Shuffle | Op::Barrier | Op::Fence(_) => {
                self.system(value)
            }
            _ => self.integer(value),
        }?;
        Ok(())
    }

    fn push(&mut self, mut code: Code, dst: &[Place], src: &[Source]) -> Result<()> {
        if let (Code::Op(op), Denormals::Flush) = (&mut code, self.body.denormals) {
            float::flush_denormals(op);
        }
        Ok(self.out.insts.push(Inst::new(code, dst, src))?)
    }

    fn new_vector(&mut self, words: usize) -> Result<Place> {
        Ok(self.out.add_register(File::Words, Role::Plain, words)?)
    }

    fn new_predicate(&mut self) -> Result<Place> {
        Ok(self.out.add_register(File::Predicates, Role::Plain, 1)?)
    }

    /// Adds an operation whose one result is a vector.
    fn emit_wide(&mut self, op: isa::Op, words: usize, src: &[Source]) -> Result<Place> {
        let result = self.new_vector(words)?;
        self.push(Code::Op(op), &[result], src)?;
        Ok(result)
    }

    /// Adds an operation whose result is a word.
    fn emit(&mut self, op: isa::Op, src: &[Source]) -> Result<Place> {
        use isa::Op::{Lop, Lop3, Pixld, Shfl};
        let result = self.new_vector(1)?;
        let unused = if matches!(op, Lop { .. } | Lop3 { .. } | Pixld { .. } | Shfl(_)) {
            Place::True
        } else {
            Place::None
        };
        self.push(Code::Op(op), &[result, unused], src)?;
        Ok(result)
    }

    /// Adds an operation whose result is a predicate.
    fn emit_test(&mut self, op: isa::Op, src: &[Source]) -> Result<Place> {
        let result = self.new_predicate()?;
        self.push(Code::Op(op), &[result, Place::True], src)?;
        Ok(result)
    }

    /// Adds an operation that has no result.
    fn emit_effect(&mut self, op: isa::Op, src: &[Source]) -> Result<Place> {
        self.push(Code::Op(op), &[], src).map(|()| Place::None)
    }

    /// The instruction that made a value, unless it is so far back that merging it would stretch its operands' lives.
    fn maker(&mut self, value: Value) -> Option<&mut Inst> {
        const REACH: usize = 48;
        let place = self.places[value];
        let nearby = self.out.insts.iter_mut().rev().take(REACH);
        nearby
            .take_while(|inst| !inst.code.is_flow())
            .find(|inst| inst.dst[0] == place && place != Place::None)
    }

    /// The operands of `value`, if `op` made it for this one use.
    fn only_use_of<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.body.made_by(value, op).filter(|_| self.uses[value] == 1)
    }
}

fn not_lowered() -> Failure {
    internal!("an operation reached instruction selection without being lowered")
}

const fn words_of(ty: Type) -> usize {
    if matches!(ty, Type::B64) { 2 } else { 1 }
}
