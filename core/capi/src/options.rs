//! The options as C spells them.

use core::ffi::{CStr, c_char};

use warpsmith::Target;

use crate::error::Failure;
use crate::glsl::{Caller, Glsl};
use crate::{Program, items};

const MAX_SPECIALIZATIONS: usize = 64;

/// The settings of one compilation. Zero is the default of every field but `target`.
#[repr(C)]
#[derive(Clone, Copy)]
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
    /// Values for up to 64 specialisation constants.
    pub specializations: *const Specialization,
    /// How many there are.
    pub specialization_count: usize,
    /// On TeraScale chips: a geometry shader follows this vertex shader, which therefore writes a ring.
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
}

/// The language of the input.
#[repr(C)]
pub enum Language {
    /// A SPIR-V module in either byte order.
    Spirv,
    /// GLSL in UTF-8, with no NUL at its end. It needs a stage.
    Glsl,
}

const LANGUAGES: [warpsmith::Language; 2] = [warpsmith::Language::Spirv, warpsmith::Language::Glsl];

/// A value for a specialisation constant.
#[repr(C)]
pub struct Specialization {
    /// The constant's id.
    pub id: u32,
    /// Its bits, in the low end. A Boolean is 0 or 1.
    pub bits: u64,
}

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

/// Where the driver puts resources.
#[repr(C)]
pub enum Abi {
    /// Takes any sets and bindings, and reports their slots by reflection.
    Generic,
    /// The Nintendo Switch homebrew library deko3d.
    Deko3d,
    /// The Wii U's graphics library.
    Gx2,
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

const ABIS: &[&warpsmith::Abi] =
    &[&warpsmith::Abi::GENERIC, &warpsmith::Abi::DEKO3D, &warpsmith::Abi::GX2];

const OPT_LEVELS: [warpsmith::OptLevel; 3] =
    [warpsmith::OptLevel::Full, warpsmith::OptLevel::Exact, warpsmith::OptLevel::None];

/// Options that have been checked.
pub(crate) struct Settings<'a> {
    core: warpsmith::Options<'a>,
    specializations: heapless::Vec<warpsmith::Specialization, MAX_SPECIALIZATIONS>,
    pub(crate) caller: Caller<'a>,
}

/// # Safety
/// Unless it is null, `start` must point to a string that outlives `'a`.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Result<Option<&'a str>, Failure> {
    // SAFETY: the caller vouches for the pointer.
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_str());
    text.transpose().map_err(|_| Failure::Argument("a name is not UTF-8"))
}

pub(crate) fn choose<T: Copy>(
    choices: &[T],
    index: u32,
    unknown: &'static str,
) -> Result<T, Failure> {
    choices.get(index as usize).copied().ok_or(Failure::Argument(unknown))
}

impl Options {
    /// # Safety
    /// The pointers in `self` must be null or valid.
    pub(crate) unsafe fn read(&self) -> Result<Settings<'_>, Failure> {
        // SAFETY: the caller vouches for the pointers.
        let (target, entry_point, values) = unsafe {
            let values = items(self.specializations, self.specialization_count)?;
            (text(self.target)?, text(self.entry_point)?, values)
        };
        let target = target.and_then(Target::from_name);
        let mut core = warpsmith::Options::new(target.ok_or(Failure::Argument("no such target"))?);
        core.entry_point = entry_point;
        core.language = choose(&LANGUAGES, self.language, "no such language")?;
        // SAFETY: the caller vouches for the pointers.
        let (previous, caller) = unsafe { (self.previous_stage.as_ref(), Caller::new(&self.glsl)) };
        core.previous_stage = previous.map(|program| &program.0.reflection);
        core.stage = choose(&STAGES, self.stage, "no such stage")?.1;
        core.abi = choose(ABIS, self.abi, "no such ABI")?;
        core.opt_level = choose(&OPT_LEVELS, self.opt_level, "no such optimisation level")?;
        core.max_registers = (self.max_registers != 0).then_some(self.max_registers);
        core.feeds_geometry = self.feeds_geometry;
        core.strip_adjacency = self.strip_adjacency;
        core.uniform_registers = self.uniform_registers;
        if values.len() > MAX_SPECIALIZATIONS {
            return Err(Failure::Argument("over the limit of 64 specialisation constants"));
        }
        let values = values
            .iter()
            .map(|&Specialization { id, bits }| warpsmith::Specialization { id, bits });
        Ok(Settings { core, specializations: values.collect(), caller })
    }
}

impl Settings<'_> {
    /// Without the macros, which need room.
    pub(crate) fn options(&self) -> Result<warpsmith::Options<'_>, Failure> {
        let mut options = self.core;
        options.specializations = &self.specializations;
        self.caller.apply(&mut options)?;
        Ok(options)
    }
}
