//! A shader that a front end is putting together. A composite value is a run of scalars in one pool.

use super::Request;
use super::globals::NameId;
use super::layout::{Layout, Leaves, Position};
use super::pointer::{Choice, Pointer};
use super::products::MatrixProduct;
use super::system::check_size;
use super::types::{TypeId, Types};
use super::varyings::Varyings;
use crate::chip::Packing;
use crate::chip::capabilities::most_slots;
use crate::error::{Failure, Result, at_most, limit, malformed};
use crate::interface::Stage;
use crate::ir::{Builder, Built, Cache, Shader, Type, Value, Variable};
use crate::link::open_arrays;
use crate::link::{bindings, locations};
use crate::storage::{Arena, List};

/// The most operations, and parts of composites, that are read. Each call counts in full.
const MAX_STEPS: u32 = 1 << 22;
/// How often the limits are looked at.
const STEPS_BETWEEN_AUDITS: u32 = 256;
/// The most scalars in a value that is loaded, stored or built whole.
pub const MAX_SCALARS: u32 = 1 << 16;

/// `'r` is the lifetime of the request, `'f` that of the scratch memory, and `'s` that of the result.
#[repr(C)] // The fields that most code uses come first, where short instructions reach them.
pub struct Draft<'r, 'f, 's: 'f> {
    pub types: Types<'f>,
    pub pool: List<'f, Value>,
    pub builder: Builder<'f>,
    pub shader: Shader<'s>,
    pub request: &'r Request<'r>,
    pub scratch: Arena<'f>,
    pub lasting: Arena<'s>,

    /// The position in the input that a failure is blamed on.
    pub at: u32,
    steps: u32,
    next_audit: u32,
    zero: Option<Value>,
    pub habits: Habits,
    pub(super) storage_packing: Option<Packing>,
    #[cfg(feature = "glsl")]
    pub is_in_constant_expression: bool,
    /// The variable that a failure is about, if its message should name one.
    pub culprit: Option<NameId>,
    pub open_loops: u32,

    pub pointers: List<'f, Pointer>,
    pub(super) choices: List<'f, Choice>,
    /// The latest few.
    pub products: List<'f, MatrixProduct>,
    pub varyings: Varyings<'f>,
    /// How each of the shader's resources is accessed.
    pub(super) caches: List<'f, Cache>,
    pub(super) claims: List<'f, bindings::Claim>,
    pub(super) private_arrays: u32,
}

/// What the shader as a whole does, where that changes the meaning of its parts.
#[derive(Default)]
pub struct Habits {
    /// Set before any global is declared.
    pub source: Source,
    /// Whether it uses the distances that a block declares.
    pub clips: bool,
    pub culls: bool,
    /// Whether a SPIR-V module's offsets on outputs are for transform feedback.
    pub captures: bool,
    pub integer_pixel_centers: bool,
    /// The type of a bindless handle, if it has them.
    pub bindless: Option<Type>,
    /// Whether any texture, sampler or image has a binding.
    pub binds_descriptors: bool,
}

/// Whose rules hold for what a shader leaves open.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    /// Its compiler has made the choices, and its names are only for debugging.
    #[default]
    Spirv,
    /// An array of resources takes a binding for each element.
    OpenGl,
    /// An array of resources takes one binding.
    #[cfg(feature = "glsl")]
    Vulkan,
}

/// Guesses at how large the tables will be.
#[derive(Clone, Copy, Default)]
pub struct Sizes {
    /// How many operations the input has.
    pub results: usize,
    pub types: usize,
    pub members: usize,
}

/// A value's scalars in the pool.
#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: TypeId,
    pub start: u32,
    pub len: u32,
}

impl Operand {
    #[inline]
    pub fn range(self) -> core::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[cold]
pub fn wrong_type() -> Failure {
    malformed!("an operand or the result has the wrong type")
}

#[inline]
pub fn fits(types_fit: bool) -> Result<()> {
    if types_fit { Ok(()) } else { Err(wrong_type()) }
}

impl<'r, 'f, 's> Draft<'r, 'f, 's> {
    #[inline(never)]
    pub fn new(
        request: &'r Request<'r>,
        stage: Stage,
        scratch: Arena<'f>,
        lasting: Arena<'s>,
        Sizes { results, types, members }: Sizes,
    ) -> Result<Self> {
        Ok(Self {
            request,
            scratch,
            lasting,
            shader: Shader::new(lasting, stage, request.denormals),
            builder: Builder::new(scratch, request.folding, request.denormals, 2 * results + 64),
            at: 0,
            steps: 0,
            next_audit: 0,
            zero: None,
            habits: Habits::default(),
            culprit: None,
            open_loops: 0,
            types: Types::new(scratch, types, members)?,
            pool: List::with_capacity(scratch, 2 * results + 64),
            pointers: List::with_capacity(scratch, results / 4 + 16),
            choices: List::new(scratch),
            products: List::new(scratch),
            varyings: Varyings::new(scratch),
            caches: List::new(scratch),
            claims: List::new(scratch),
            private_arrays: 0,
            storage_packing: request
                .options
                .previous_stage
                .and_then(|it| it.linkage.storage_packing),
            #[cfg(feature = "glsl")]
            is_in_constant_expression: false,
        })
    }

    #[inline(never)]
    pub fn finish(mut self) -> Result<Shader<'s>> {
        check_size(&self.builder)?;
        let (shader, options) = (&mut self.shader, self.request.options);
        self.builder.finish(&mut shader.body)?;
        // These choices depend on what live code uses.
        shader.binds_elements = self.habits.source == Source::OpenGl;
        if cfg!(feature = "khr-extensions") {
            let growing = open_arrays::measure(shader, self.scratch)?;
            if !growing.is_empty() {
                let of_chip = most_slots(options.target, options.abi.stage(shader.stage));
                open_arrays::grow(shader, &growing, &self.claims, of_chip, options, self.scratch)?;
            }
        }
        bindings::assign(shader, &self.claims, options.abi, self.scratch)?;
        locations::close_gaps(shader)?;
        shader.linkage.storage_packing = self.storage_packing;
        shader.modes.origin_lower_left &= self.varyings.reads_position;
        Ok(self.shader)
    }

    #[cfg(feature = "spirv")]
    pub fn steps_spent(&self) -> u32 {
        self.steps
    }

    #[inline]
    pub fn spend(&mut self, steps: u32) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps < self.next_audit { Ok(()) } else { self.audit() }
    }

    #[cold]
    fn audit(&mut self) -> Result<()> {
        at_most!(self.steps, "operations once calls are inlined", MAX_STEPS)?;
        check_size(&self.builder)?;
        self.next_audit = (self.steps + STEPS_BETWEEN_AUDITS).min(MAX_STEPS + 1);
        Ok(())
    }

    /// A build with one of the two front ends leaves out what only the other needs.
    #[inline]
    pub fn reads_glsl(&self) -> bool {
        cfg!(feature = "glsl") && (!cfg!(feature = "spirv") || self.habits.source != Source::Spirv)
    }

    /// The word 0, which most addresses and inputs need.
    #[inline]
    pub(super) fn or_zero(&mut self, word: Option<Value>) -> Built {
        match word.or(self.zero) {
            Some(word) => Ok(word),
            None => self.builder.u32(0).inspect(|&zero| self.zero = Some(zero)),
        }
    }

    pub fn require_stage(&self, stage: Stage) -> Result<()> {
        if self.shader.stage != stage {
            return Err(malformed!("the instruction is not allowed in this stage"));
        }
        Ok(())
    }

    /// Where the next result starts in the pool.
    #[inline]
    pub fn pool_end(&self) -> u32 {
        self.pool.len() as u32
    }

    /// Pays for work on each part of a whole value, and gives the count of its scalars.
    #[inline]
    pub fn spend_on(&mut self, ty: TypeId) -> Result<u32> {
        let info = &self.types[ty];
        let (scalars, parts) = (info.scalars(), info.parts);
        if scalars > MAX_SCALARS {
            return Err(limit!("scalars in one value", MAX_SCALARS));
        }
        self.spend(parts)?;
        Ok(scalars)
    }

    /// Puts a value of all zeros in the pool.
    pub fn zero(&mut self, ty: TypeId) -> Result<()> {
        self.spend_on(ty)?;
        let mut leaves = Leaves::new(Position::new(ty, Layout::Scalars));
        while let count @ 1.. = leaves.next_run(&self.types) {
            let zero = self.builder.constant(self.types[leaves.leaf.ty].scalar, 0)?;
            self.pool.resize(self.pool.len() + count as usize, zero)?;
        }
        Ok(())
    }

    /// Declares a variable for each scalar of a type, and gives the first.
    pub fn declare_variables(&mut self, ty: TypeId) -> Result<Variable> {
        self.spend_on(ty)?;
        let first = self.builder.next_variable();
        let mut leaves = Leaves::new(Position::new(ty, Layout::Scalars));
        while let count @ 1.. = leaves.next_run(&self.types) {
            self.builder.variables(self.types[leaves.leaf.ty].scalar, count)?;
        }
        Ok(first)
    }
}
