//! What the caller can choose about a compilation.

mod abi_check;
mod estimate;
pub mod glsl;

pub use self::estimate::estimate_storage;
use crate::chip::{Abi, Target};
use crate::interface::{Attribute, Link, Reflection, Stage};

/// The language of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A SPIR-V module in either byte order.
    #[default]
    Spirv,
    /// The IR's text form.
    Ir,
    /// TGSI text, as Mesa dumps it.
    Tgsi,
    /// GLSL text, which needs [`Options::stage`]. [`Options::glsl`] has its other settings.
    Glsl,
    /// A container of Direct3D bytecode, for shader models 4.0 to 5.0.
    Dxbc,
}

/// How hard the compiler works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OptLevel {
    /// Only what the chip needs, and the simplifications that come free with building the IR.
    None,
    /// Also the optimisations that change no bit of any result.
    Exact,
    /// Also those that Vulkan allows to change floating-point results that are not `precise`.
    #[default]
    Full,
}

/// The bits of a specialisation constant, which are taken as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Specialization {
    /// The constant's id.
    pub id: u32,
    /// Its bits, in the low end. A Boolean is 0 or 1.
    pub bits: u64,
}

/// A value for a specialisation constant, which is converted to the constant's type. One that the type
/// cannot hold, such as a float for an integer, is an error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// For a Boolean, or as 0 or 1 for an integer.
    Bool(bool),
    /// For any type.
    Integer(i128),
    /// For a float or a double.
    Float(f64),
}

/// Some components of an output, and where transform feedback puts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamOutput {
    /// The output's location, or `None` for the position.
    pub location: Option<u32>,
    /// Its first component.
    pub component: u32,
    /// How many components.
    pub components: u32,
    /// The vertex stream of a geometry shader, and otherwise 0.
    pub stream: u32,
    /// The buffer, from 0 to 3.
    pub buffer: u32,
    /// Bytes into a vertex's record in that buffer.
    pub offset: u32,
}

impl StreamOutput {
    /// Its first word, unless that is out of range.
    pub(crate) fn first(&self) -> Option<Attribute> {
        let vector =
            self.location.map_or(Some(Attribute::POSITION), |at| Attribute::generic(at, 0));
        vector.filter(|_| self.component < 4)?.offset(self.component)
    }
}

/// The settings of one compilation.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The chip to compile for.
    pub target: Target,
    /// The language of the input.
    pub language: Language,
    /// Where the driver puts resources.
    pub abi: &'a Abi,
    /// The entry point's name. It is needed only to choose between several.
    pub entry_point: Option<&'a str>,
    /// The stage that the shader must have. It also chooses between entry points.
    pub stage: Option<Stage>,
    /// Bits that replace the defaults of specialisation constants.
    pub specializations: &'a [Specialization],
    /// Values that do so, by id, for a caller that does not know the constants' types. These come first.
    pub constants: &'a [(u32, Constant)],
    /// The reflection of the stage before this one in a pipeline. A GLSL input with no location then
    /// takes that of its output of the same name, and cull distances are read where it put them.
    pub previous_stage: Option<&'a Reflection<'a>>,
    /// What [`link`](crate::link()) gave for this stage. The program then works only with the stages
    /// that it was linked with.
    pub link: Link<'a>,
    /// Whether an access outside a buffer must do no harm, as under Vulkan's `robustBufferAccess`.
    pub robust_buffer_access: bool,
    /// How hard to optimise.
    pub opt_level: OptLevel,
    /// The most registers that the code may use, if fewer than the chip has.
    pub max_registers: Option<u32>,
    /// A bit for each pass that is left out.
    pub(crate) skipped: u64,
    /// On TeraScale chips: a geometry shader follows this vertex or tessellation evaluation shader, which
    /// therefore writes a ring.
    pub feeds_geometry: bool,
    /// On Evergreen and Cayman: tessellation follows this vertex shader, which therefore writes the LDS.
    /// The options for a last stage, and `feeds_geometry`, then do nothing.
    pub feeds_tessellation: bool,
    /// On TeraScale chips: this geometry shader is for triangle strips with adjacency, and wants each
    /// odd triangle in OpenGL's order. Such code is wrong for lists, and after a primitive restart.
    pub strip_adjacency: bool,
    /// On TeraScale chips: a fragment shader that reads the primitive ID follows this vertex or
    /// tessellation evaluation shader, which therefore passes it on.
    pub exports_primitive_id: bool,
    /// On TeraScale chips: what the last stage before rasterisation also writes to buffers.
    pub stream_outputs: &'a [StreamOutput],
    /// On R600, R700 and the Wii U: the push constants, or the uniforms outside blocks, are in the
    /// constant file. The shader can then have no uniform block.
    pub uniform_registers: bool,
    /// The macros, includes and diagnostics of GLSL.
    pub glsl: glsl::Glsl<'a>,
}

impl Options<'_> {
    /// Fully optimised code from SPIR-V, for the generic ABI.
    pub const fn new(target: Target) -> Self {
        Self {
            target,
            language: Language::Spirv,
            abi: &Abi::GENERIC,
            entry_point: None,
            stage: None,
            specializations: &[],
            constants: &[],
            previous_stage: None,
            link: Link::NONE,
            robust_buffer_access: false,
            opt_level: OptLevel::Full,
            max_registers: None,
            skipped: 0,
            feeds_geometry: false,
            feeds_tessellation: false,
            strip_adjacency: false,
            exports_primitive_id: false,
            stream_outputs: &[],
            uniform_registers: false,
            glsl: glsl::Glsl::new(),
        }
    }
}
