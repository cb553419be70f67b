//! Instruction selection: one walk over the IR in program order.
//!
//! An instruction looks through the ones that made its operands, and takes in what it can express
//! itself. Those that are left without a use are swept away afterwards.
//!
//! No step returns a failure. The first one is kept, the step goes on with no operand, and the walk
//! stops after that IR instruction. Until then a step may hold `Operand::NONE`, or name a register that
//! was never added.

mod attributes;
mod compare;
mod constants;
mod emit;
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
mod recent;
mod survey;
mod sweep;
mod system;
mod texture;
mod texture_arguments;
mod vectors;

use super::machine::{Function, Inst, Operand, Virtual};
use crate::chip::capabilities::nvidia::{Chip, Images};
use crate::chip::{Abi, nvidia as isa};
use crate::error::{Failure, Result, internal};
use crate::interface::{Modes, Resource, ResourceKind, Stage};
use crate::ir::{self, Body, Denormals, Divergence, Effect, Op, RegionId, Shader, Type, Value};
use crate::storage::{Arena, List};
use float::Floats;
use jump_tables::JumpTables;
use recent::Recent;
use survey::Survey;
use vectors::PendingStore;

/// Whether this build serves any chip before Maxwell. If not, their ways take no room.
const HAS_OLDER_CHIPS: bool = cfg!(feature = "fermi-kepler");
const NOT_LOWERED: Failure =
    internal!("an operation reached instruction selection without being lowered");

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
    out: Function<'s>,
    failure: Option<Failure>,
    data: &'a mut List<'s, u8>,
    tables: JumpTables<'f>,
    divergence: Divergence<'f>,
    /// How often each value is an operand.
    uses: &'f [u32],
    /// Where each selected value is. A handle's place is where its memory starts, if that is in a known bank.
    places: &'f mut [Operand],
    /// The components that are read of each vector.
    components: &'f [u8],
    /// The open blocks and loops.
    labels: List<'f, RegionId>,
    /// Where each private array starts in local memory, by its id.
    arrays: List<'f, (u32, u32)>,
    /// The first register that was made in each region.
    first_registers: &'f mut [Virtual],
    /// The position after the last instruction of control flow.
    block_start: usize,
    recent: Recent,
    pending_store: PendingStore,
    /// Values made at the start, where they reach every use.
    inverse_w: [Operand; 2],
    first_vertex: Operand,
    /// Whether operations on 32-bit floats take and give denormals as zero.
    ftz: bool,
    floats: Floats,
    /// Atomics bypass L1, so with any of them every load must too.
    bypasses_l1: bool,
    /// For each resource, the words of its widest access.
    widest_words: &'f mut [u8],
    /// Whether any handle goes through a register.
    passes_handles: bool,
}

/// `first_local` is where the function's own local memory starts.
pub fn select<'s>(
    shader: &mut Shader<'s>,
    abi: &Abi,
    chip: &Chip,
    entry: Entry,
    first_local: u32,
    lasting: Arena<'s>,
    scratch: Arena<'_>,
) -> Result<Function<'s>> {
    let (mut function, passes_handles) = scratch.nested(|scratch| -> Result<_> {
        let body = &shader.body;
        let survey = Survey::of(body, scratch)?;
        let mut selector = Selector {
            stage: shader.stage,
            modes: &shader.modes,
            resources: &shader.resources,
            body,
            abi,
            chip,
            entry,
            out: Function::new(lasting, survey.expected)?,
            failure: None,
            data: &mut shader.data,
            tables: JumpTables::new(body, entry == Entry::Shader { jump_tables: true }, scratch)?,
            divergence: Divergence::find(body, scratch)?,
            uses: survey.uses,
            places: scratch.slice(body.len(), Operand::NONE)?,
            components: survey.components,
            labels: List::new(scratch),
            arrays: List::new(scratch),
            first_registers: scratch.slice(body.regions().len(), Virtual::new(0))?,
            block_start: 0,
            recent: Recent::default(),
            pending_store: PendingStore::NONE,
            inverse_w: [Operand::NONE; 2],
            first_vertex: Operand::NONE,
            ftz: body.denormals == Denormals::Flush,
            floats: Floats::of(body),
            bypasses_l1: survey.bypasses_l1,
            widest_words: scratch.slice(shader.resources.len(), 1)?,
            passes_handles: false,
        };
        selector.out.local_bytes = first_local;
        selector.walk(survey.first_output, scratch)?;
        let Selector { out, widest_words, passes_handles, .. } = selector;
        for (resource, &words) in shader.resources.iter_mut().zip(&*widest_words) {
            if resource.kind == ResourceKind::StorageBuffer && resource.slot.is_some() {
                resource.alignment = u32::from(words) * size_of::<u32>() as u32;
            }
        }
        Ok((out, passes_handles))
    })?;
    let widest_constants = match chip.four_word_constants {
        // yuzu takes each word of a wide load for the first, when it traces a handle.
        _ if chip.emulated && passes_handles => 1,
        true => 4,
        false => 2,
    };
    sweep::sweep(&mut function, widest_constants, scratch)?;
    Ok(function)
}

impl Selector<'_, '_, '_> {
    fn walk(&mut self, first_output: Value, scratch: Arena) -> Result<()> {
        self.place_arrays()?;
        self.prologue();
        let mut next = Value::new(0);
        for &(after, output) in self.early_outputs(first_output, scratch)? {
            if after >= next {
                self.flush_store();
                self.instructions(next, after.next());
                next = after.next();
            }
            self.store_early(output);
        }
        self.flush_store();
        self.instructions(next, Value::new(self.body.len()));
        self.flush_store();
        self.give_results(first_output);
        self.failure.map_or(Ok(()), Err)
    }

    fn instructions(&mut self, start: Value, end: Value) {
        for (value, inst) in Value::range(start..end).zip(&self.body.insts()[start.index()..]) {
            if self.failure.is_some() {
                return;
            }
            if self.places[value] == Operand::NONE {
                self.places[value] = self.instruction(value, inst);
            }
        }
    }

    /// Modifiers and mere names get no place here: most uses take them in.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn instruction(&mut self, value: Value, inst: &ir::Inst) -> Operand {
        let body = self.body;
        let args = body.args_of(inst);
        if self.pending_store.is_any()
            && matches!(inst.effect, Effect::Reads | Effect::Writes | Effect::Control)
            && !matches!(inst.op, Op::Store { .. } | Op::Output(_))
            && self.fixed_constant(inst).is_none()
        {
            self.flush_store();
        }
        match inst.op {
            Op::Const if inst.ty == Type::B32 => self.literal(inst.bits() as u32),
            Op::Const | Op::Pack | Op::Low | Op::High | Op::Extract(_) => Operand::NONE,
            Op::Bindless | Op::Shared | Op::Array { .. } => Operand::NONE,
            Op::Resource(_) | Op::Table { .. } => self.bank_start(value),
            #[cfg(feature = "narrow-types")]
            Op::Widen => Operand::NONE,
            // A chain of these is broken, so that looking through them stays shallow.
            Op::FNeg | Op::FAbs | Op::INeg | Op::Not => match self.is_modifier(args[0]) {
                true => self.integer(value),
                false => Operand::NONE,
            },
            Op::If(_)
            | Op::Else(_)
            | Op::Block(_)
            | Op::Loop(_)
            | Op::End(_)
            | Op::Break { .. }
            | Op::Halt
            | Op::Unreachable
            | Op::Phi => self.flow(value),
            Op::FCmp(..) | Op::ICmp(..) => self.compare(value, isa::BoolOp::And, Operand::TRUE),
            Op::And | Op::Or | Op::Xor if inst.ty == Type::Bool => {
                self.boolean(inst.op, args[0], args[1])
            }
            Op::Select => self.choose(args[0], args[1], args[2]),
            Op::FFma if inst.ty != Type::B64 => self.multiply_add(args[0], args[1], args[2]),
            Op::FMul if inst.ty != Type::B64 => {
                self.multiply_floats(args[0], args[1], self.floats.multiply)
            }
            Op::FAdd if inst.ty != Type::B64 => self.add_floats(args[0], args[1]),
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
            | Op::Convert { .. } => self.float(inst, args),
            #[cfg(feature = "narrow-types")]
            Op::Narrow => self.narrow(value),
            #[cfg(feature = "narrow-types")]
            Op::HAdd(a, b) | Op::HMul(a, b) => self.halves(value, &[a, b]),
            #[cfg(feature = "narrow-types")]
            Op::HFma(a, b, c) => self.halves(value, &[a, b, c]),
            Op::Load { .. } if let Some(constant) = self.fixed_constant(inst) => constant,
            #[cfg(feature = "narrow-types")]
            Op::Load { .. } | Op::Store { .. } if body.accessed_type(value).is_narrow() => {
                self.narrow_access(value)
            }
            Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::BufferSize => {
                self.memory(value)
            }
            Op::HandleBits => self.handle_bits(value),
            Op::Texture(texture) => self.texture(value, texture),
            Op::Image { op, shape, cache } if self.has_image_records() => {
                self.recorded_image(value, op, shape, cache)
            }
            Op::Image { op, shape, cache } => self.image(value, op, shape, cache),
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
        }
    }

    #[inline(always)]
    fn has_image_records(&self) -> bool {
        HAS_OLDER_CHIPS && self.chip.images != Images::Formatted
    }

    /// Keeps the first failure, and gives something to carry on with.
    #[cold]
    #[inline(never)]
    fn refuse(&mut self, failure: Failure) -> Operand {
        self.failure.get_or_insert(failure);
        Operand::NONE
    }

    #[cold]
    #[inline(never)]
    fn not_lowered(&mut self) -> Operand {
        self.refuse(NOT_LOWERED)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn or_refuse<T: Default>(&mut self, result: Result<T, impl Into<Failure>>) -> T {
        result.unwrap_or_else(|failure| {
            self.refuse(failure.into());
            T::default()
        })
    }

    /// The instruction that made a value, unless it is so far back that merging it would stretch its operands' lives.
    fn maker(&mut self, value: Value) -> Option<&mut Inst> {
        const REACH: usize = 48;
        let place = Some(self.places[value]).filter(|place| place.is_virtual())?;
        let start = self.out.insts.len().saturating_sub(REACH).max(self.block_start);
        self.out.insts.get_mut(start..)?.iter_mut().rfind(|inst| inst.dst[0] == place)
    }

    /// The operands of `value`, if `op` made it for this one use.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn only_use_of<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.body.made_by(value, op).filter(|_| self.uses[value] == 1)
    }
}

const fn words_of(ty: Type) -> usize {
    if matches!(ty, Type::B64) { 2 } else { 1 }
}
