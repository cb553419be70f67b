//! The options as C spells them.

use core::ffi::c_char;

use warpsmith::{Pass, Target};

use crate::abi::{self, CustomAbi};
use crate::error::Failure;
use crate::glsl::Glsl;
use crate::lists::{Constant, Specialization, StreamOutput};
use crate::log::Log;
use crate::memory::{items, text};
use crate::program::Program;

/// The settings of one compilation. Zero is the default of every field but `target`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// A generation such as "sm53", or a chip such as "gm20b".
    pub target: *const c_char,
    /// Chooses between entry points.
    pub entry_point: *const c_char,
    /// A `WarpsmithStage` that the shader must have. It also chooses between entry points.
    pub stage: u32,
    /// A `WarpsmithAbi`.
    pub abi: u32,
    /// A `WarpsmithOptLevel`.
    pub opt_level: u32,
    /// The most registers that the code may use, if fewer than the chip has.
    pub max_registers: u32,
    /// Bits that replace the defaults of specialisation constants.
    pub specializations: *const Specialization,
    /// How many there are.
    pub specialization_count: usize,
    /// On TeraScale chips: a geometry shader follows this vertex or tessellation evaluation shader, which
    /// therefore writes a ring.
    pub feeds_geometry: bool,
    /// On R600, R700 and the Wii U: the shader's one block of uniforms is in the constant file.
    pub uniform_registers: bool,
    /// A `WarpsmithLanguage`.
    pub language: u32,
    /// The stage before this one in a pipeline, in memory of its own. A GLSL input with no location then
    /// takes that of its output of the same name.
    pub previous_stage: *const Program,
    /// The macros, includes and messages of GLSL.
    pub glsl: Glsl,
    /// On TeraScale chips: this geometry shader is for triangle strips with adjacency, and wants each odd
    /// triangle in OpenGL's order. Such code is wrong for lists, and after a primitive restart.
    pub strip_adjacency: bool,
    /// On TeraScale chips: a fragment shader that reads the primitive ID follows this vertex or
    /// tessellation evaluation shader, which therefore passes it on.
    pub exports_primitive_id: bool,
    /// An ABI of your own, which takes the place of `abi`.
    pub custom_abi: *const CustomAbi,
    /// Values for specialisation constants whose types are not known. They come before `specializations`.
    pub constants: *const Constant,
    /// How many there are.
    pub constant_count: usize,
    /// On TeraScale chips: what the last stage before rasterisation also writes to buffers.
    pub stream_outputs: *const StreamOutput,
    /// How many there are.
    pub stream_output_count: usize,
    /// Whether an access outside a buffer must do no harm, as under Vulkan's `robustBufferAccess`.
    pub robust_buffer_access: bool,
    /// The names of optional passes to leave out, such as "unroll", to find which is to blame for something.
    pub skipped_passes: *const *const c_char,
    /// How many there are.
    pub skipped_pass_count: usize,
    /// Where errors and warnings go.
    pub log: Log,
    /// On Evergreen and Cayman: tessellation follows this vertex shader, which therefore writes the LDS.
    /// The options for a last stage, and `feeds_geometry`, then do nothing.
    pub feeds_tessellation: bool,
}

/// The language of the input.
#[repr(C)]
pub enum Language {
    /// A SPIR-V module in either byte order.
    Spirv,
    /// GLSL in UTF-8, with no NUL at its end. It needs a stage.
    Glsl,
    /// TGSI text as Mesa dumps it, with no NUL at its end.
    Tgsi,
    /// The IR's text form, with no NUL at its end.
    Ir,
    /// A container of Direct3D bytecode, for shader models 4.0 to 5.0.
    Dxbc,
}

const LANGUAGES: &[warpsmith::Language] = &[
    warpsmith::Language::Spirv,
    warpsmith::Language::Glsl,
    warpsmith::Language::Tgsi,
    warpsmith::Language::Ir,
    warpsmith::Language::Dxbc,
];

/// A programmable stage of the pipeline.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// In options: whichever the shader has.
    Any,
    /// Runs for each vertex.
    Vertex,
    /// Runs for each output vertex of a patch.
    TessControl,
    /// Runs for each point that the tessellator makes.
    TessEvaluation,
    /// Runs for each primitive.
    Geometry,
    /// Runs for each pixel or sample.
    Fragment,
    /// Runs outside the graphics pipeline.
    Compute,
}

/// How hard the compiler works.
#[repr(C)]
pub enum OptLevel {
    /// Every optimisation that Vulkan allows.
    Full,
    /// Only those that change no bit of any result.
    Exact,
    /// Only what the chip needs.
    None,
}

pub(crate) const STAGES: [(Stage, Option<warpsmith::Stage>); 7] = [
    (Stage::Any, None),
    (Stage::Vertex, Some(warpsmith::Stage::Vertex)),
    (Stage::TessControl, Some(warpsmith::Stage::TessControl)),
    (Stage::TessEvaluation, Some(warpsmith::Stage::TessEvaluation)),
    (Stage::Geometry, Some(warpsmith::Stage::Geometry)),
    (Stage::Fragment, Some(warpsmith::Stage::Fragment)),
    (Stage::Compute, Some(warpsmith::Stage::Compute)),
];

const OPT_LEVELS: [warpsmith::OptLevel; 3] =
    [warpsmith::OptLevel::Full, warpsmith::OptLevel::Exact, warpsmith::OptLevel::None];

pub(crate) fn choose<T: Copy>(
    choices: &[T],
    index: u32,
    unknown: &'static str,
) -> Result<T, Failure> {
    choices.get(index as usize).copied().ok_or(Failure::Argument(unknown))
}

impl Options {
    /// Everything that needs no room: not the arrays, an ABI of the caller's own, or the host.
    ///
    /// # Safety
    /// The pointers in `self` must be null or valid.
    pub(crate) unsafe fn read(&self) -> Result<warpsmith::Options<'_>, Failure> {
        // SAFETY: the caller vouches for the pointers.
        let (target, entry_point, previous, glsl) = unsafe {
            (
                text(self.target)?,
                text(self.entry_point)?,
                self.previous_stage.as_ref(),
                self.glsl.read()?,
            )
        };
        let target = target.and_then(Target::from_name);
        let mut core = warpsmith::Options::new(target.ok_or(Failure::Argument("no such target"))?);
        (core.entry_point, core.glsl) = (entry_point, glsl);
        core.language = choose(LANGUAGES, self.language, "no such language")?;
        core.previous_stage = previous.map(|program| &program.0.reflection);
        core.stage = choose(&STAGES, self.stage, "no such stage")?.1;
        // SAFETY: as above.
        core.abi = abi::preset(unsafe { self.preset() })?;
        core.opt_level = choose(&OPT_LEVELS, self.opt_level, "no such optimisation level")?;
        core.max_registers = (self.max_registers != 0).then_some(self.max_registers);
        core.feeds_geometry = self.feeds_geometry;
        core.feeds_tessellation = self.feeds_tessellation;
        core.exports_primitive_id = self.exports_primitive_id;
        core.strip_adjacency = self.strip_adjacency;
        core.uniform_registers = self.uniform_registers;
        core.robust_buffer_access = self.robust_buffer_access;
        // SAFETY: as above.
        for &name in unsafe { items(self.skipped_passes, self.skipped_pass_count)? } {
            // SAFETY: as above.
            let pass =
                unsafe { text(name)? }.and_then(Pass::from_name).filter(|it| it.is_optional());
            core.skip(pass.ok_or(Failure::Argument("no such optional pass"))?);
        }
        Ok(core)
    }

    /// The `WarpsmithAbi` that holds, or that the caller's own began as.
    ///
    /// # Safety
    /// `custom_abi` must be null or valid.
    pub(crate) unsafe fn preset(&self) -> u32 {
        // SAFETY: the caller vouches for the pointer.
        unsafe { self.custom_abi.as_ref() }.map_or(self.abi, |abi| abi.preset)
    }

    /// # Safety
    /// `custom_abi` must be null or valid.
    pub(crate) unsafe fn read_custom_abi(&self) -> Result<Option<warpsmith::Abi>, Failure> {
        // SAFETY: the caller vouches for the pointer.
        unsafe { self.custom_abi.as_ref() }.map(CustomAbi::read).transpose()
    }
}
