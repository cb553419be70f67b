//! A compiled program and its reflection.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use crate::options::{STAGES, Stage};

/// A compiled shader, inside the memory that it was compiled in.
pub struct Program(pub(crate) warpsmith::Program<'static>);

/// The code, and what a driver must program to run it.
#[repr(C)]
pub struct Info {
    /// The shader's stage.
    pub stage: Stage,
    /// The machine code, with no header.
    pub code: *const u8,
    /// Its size in bytes.
    pub code_size: usize,
    /// Constant tables, which the driver binds to the ABI's data bank.
    pub data: *const u8,
    /// Their size in bytes.
    pub data_size: usize,
    /// The register count.
    pub registers: u32,
    /// Bytes of private memory for each invocation.
    pub local_bytes: u32,
    /// The deepest that the control-flow stack gets, in the chip's own entries.
    pub stack_entries: u32,
    /// The size of a compute shader's workgroup.
    pub workgroup_size: [u32; 3],
    /// Bytes of shared memory for each workgroup.
    pub shared_bytes: u32,
    /// How much memory the compilation needs, at any alignment.
    pub peak_bytes: usize,
    /// The bytes between vertices in each transform feedback buffer, or 0.
    pub feedback_strides: [u32; 4],
    /// Whether a fragment shader reads its position and counts rows from the bottom, as OpenGL does.
    pub origin_lower_left: bool,
    /// Whether the colour at location 0 is meant for every target, as `gl_FragColor` is.
    pub broadcast_color: bool,
    /// Has the bit `1 << e` for each `WarpsmithBlendEquation` that a fragment shader names. The code does no
    /// blending: that is left to the driver.
    pub blend_equations: u32,
    /// Whether the invocations of a workgroup wait for one another, which takes a hardware barrier.
    pub uses_barrier: bool,
    /// On NVIDIA chips: the bytes that each warp needs for the part of its control-flow stack that the chip
    /// cannot hold, or `UINT32_MAX` if that is more than a driver can program.
    pub stack_bytes: u32,
}

/// An equation of `KHR_blend_equation_advanced`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendEquation {
    /// `blend_support_multiply`
    Multiply,
    /// `blend_support_screen`
    Screen,
    /// `blend_support_overlay`
    Overlay,
    /// `blend_support_darken`
    Darken,
    /// `blend_support_lighten`
    Lighten,
    /// `blend_support_colordodge`
    ColorDodge,
    /// `blend_support_colorburn`
    ColorBurn,
    /// `blend_support_hardlight`
    HardLight,
    /// `blend_support_softlight`
    SoftLight,
    /// `blend_support_difference`
    Difference,
    /// `blend_support_exclusion`
    Exclusion,
    /// `blend_support_hsl_hue`
    HslHue,
    /// `blend_support_hsl_saturation`
    HslSaturation,
    /// `blend_support_hsl_color`
    HslColor,
    /// `blend_support_hsl_luminosity`
    HslLuminosity,
}

/// On TeraScale chips, the program that runs in the vertex stage after a geometry shader.
#[repr(C)]
pub struct CopyShader {
    /// The machine code.
    pub code: *const u8,
    /// Its size in bytes.
    pub code_size: usize,
    /// The register count.
    pub registers: u32,
    /// The stack size.
    pub stack_entries: u32,
}

/// UTF-8 with no NUL at its end. It is empty where the shader gave no name.
#[repr(C)]
pub struct Name {
    /// The first byte.
    pub text: *const c_char,
    /// How many bytes there are.
    pub size: usize,
}

/// What is bound to a resource.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A uniform block.
    UniformBuffer,
    /// The push constants, or OpenGL's uniforms outside blocks. Bound as a uniform buffer.
    PushConstants,
    /// A storage block.
    StorageBuffer,
    /// A texture together with its sampler.
    SampledTexture,
    /// A texture alone.
    Texture,
    /// A sampler alone.
    Sampler,
    /// A storage image.
    Image,
}

/// Something that a driver binds.
#[repr(C)]
pub struct Resource {
    /// The name of the block or variable.
    pub name: Name,
    /// What is bound to it.
    pub kind: ResourceKind,
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// How many elements it has: 1 unless it is an array.
    pub count: u32,
    /// The first of its slots in the ABI's table for its kind, or -1 if the code never uses it.
    pub slot: i32,
    /// The size of a block in bytes, without a final array of unknown length.
    pub size: u32,
    /// The `layout(location)` of a texture, a sampler or an image, or of the struct that it is part of; or -1.
    pub location: i32,
    /// What a used buffer's address must be a multiple of, and otherwise 0.
    pub alignment: u32,
}

/// A member of a block.
#[repr(C)]
pub struct Member {
    /// Its name.
    pub name: Name,
    /// Its distance from the start of the block, in bytes.
    pub offset: u32,
    /// Its size in bytes, or 0 for an array of unknown length.
    pub size: u32,
    /// The bytes that a uniform must hold until the application sets it, in little-endian order.
    pub initial_value: *const u8,
    /// How many there are: `size`, or 0 if it has no initialiser.
    pub initial_size: usize,
    /// The `layout(location)` of a uniform outside blocks, or of the struct that it is part of; or -1.
    pub location: i32,
}

/// Up to four neighbouring words of an output, and where transform feedback puts them.
#[repr(C)]
pub struct Capture {
    /// The name of the output, or of the block's member.
    pub name: Name,
    /// Its location, or -1 for a built-in.
    pub location: i32,
    /// The first word's component.
    pub component: u32,
    /// How many words there are.
    pub components: u32,
    /// The vertex stream of a geometry shader, and otherwise 0.
    pub stream: u32,
    /// The buffer, from 0 to 3.
    pub buffer: u32,
    /// Bytes into a vertex's record in that buffer.
    pub offset: u32,
    /// The first word's byte address among an NVIDIA chip's attributes, or -1 if it has none.
    pub address: i32,
}

/// A function that a subroutine uniform can choose.
#[repr(C)]
pub struct Subroutine {
    /// The uniform's name. It is a member of the push constants: a 32-bit integer, or an array of them.
    pub uniform: Name,
    /// The function's name.
    pub name: Name,
    /// The value that chooses it, which is the same for all uniforms of the stage.
    pub index: u32,
}

/// An input or output of a stage.
#[repr(C)]
pub struct Variable {
    /// Its name.
    pub name: Name,
    /// Its first location.
    pub location: u32,
    /// Its first component in that location.
    pub component: u32,
    /// How many locations it takes.
    pub locations: u32,
    /// Whether it belongs to a patch instead of a vertex.
    pub per_patch: bool,
}

impl From<warpsmith::CopyShader<'_>> for CopyShader {
    fn from(shader: warpsmith::CopyShader<'_>) -> Self {
        let warpsmith::CopyShader { code, registers, stack_entries, .. } = shader;
        Self { code: code.as_ptr(), code_size: code.len(), registers, stack_entries }
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self { text: name.as_ptr().cast(), size: name.len() }
    }
}

impl From<&warpsmith::Resource<'_>> for Resource {
    fn from(resource: &warpsmith::Resource<'_>) -> Self {
        use warpsmith::ResourceKind as Core;
        let &warpsmith::Resource { name, set, binding, count, slot, size, alignment, .. } =
            resource;
        let kind = match resource.kind {
            Core::UniformBuffer => ResourceKind::UniformBuffer,
            Core::PushConstants => ResourceKind::PushConstants,
            Core::StorageBuffer => ResourceKind::StorageBuffer,
            Core::SampledTexture => ResourceKind::SampledTexture,
            Core::Texture => ResourceKind::Texture,
            Core::Sampler => ResourceKind::Sampler,
            _ => ResourceKind::Image,
        };
        let slot = slot.map_or(-1, u32::cast_signed);
        let location = resource.location.map_or(-1, u32::cast_signed);
        Self { name: name.into(), kind, set, binding, count, slot, size, location, alignment }
    }
}

impl From<&warpsmith::Member<'_>> for Member {
    fn from(member: &warpsmith::Member<'_>) -> Self {
        let &warpsmith::Member { name, offset, size, initial_value: bytes, .. } = member;
        Self {
            name: name.into(),
            offset,
            size,
            initial_value: bytes.as_ptr(),
            initial_size: bytes.len(),
            location: member.location.map_or(-1, u32::cast_signed),
        }
    }
}

impl From<&warpsmith::Capture<'_>> for Capture {
    fn from(capture: &warpsmith::Capture<'_>) -> Self {
        let &warpsmith::Capture { name, component, components, stream, buffer, offset, .. } =
            capture;
        let location = capture.location.map_or(-1, u32::cast_signed);
        let address = capture.address().map_or(-1, u32::cast_signed);
        Self { name: name.into(), location, component, components, stream, buffer, offset, address }
    }
}

impl From<&warpsmith::Subroutine<'_>> for Subroutine {
    fn from(subroutine: &warpsmith::Subroutine<'_>) -> Self {
        let &warpsmith::Subroutine { uniform, name, index, .. } = subroutine;
        Self { uniform: uniform.into(), name: name.into(), index }
    }
}

impl From<&warpsmith::Variable<'_>> for Variable {
    fn from(variable: &warpsmith::Variable<'_>) -> Self {
        let &warpsmith::Variable { name, location, component, locations, per_patch, .. } = variable;
        Self { name: name.into(), location, component, locations, per_patch }
    }
}

pub(crate) fn give<T>(item: Option<impl Into<T>>, out: &mut MaybeUninit<T>) -> bool {
    item.map(|item| out.write(item.into())).is_some()
}

/// The program's code and needs. `program` must not be null, here and in the functions that follow.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_info(program: &Program) -> Info {
    let Program(program) = program;
    let stage = STAGES.iter().find(|(_, core)| *core == Some(program.stage));
    Info {
        stage: stage.map_or(Stage::Any, |&(stage, _)| stage),
        code: program.code.as_ptr(),
        code_size: program.code.len(),
        data: program.data.as_ptr(),
        data_size: program.data.len(),
        registers: program.registers,
        local_bytes: program.local_bytes,
        stack_entries: program.stack_entries,
        workgroup_size: program.workgroup_size(),
        shared_bytes: program.shared_bytes(),
        peak_bytes: program.peak_bytes,
        feedback_strides: program.reflection.feedback_strides,
        origin_lower_left: program.reflection.origin_lower_left,
        broadcast_color: program.reflection.broadcast_color,
        blend_equations: program.reflection.blend_equations.iter().map(|it| 1 << it as u32).sum(),
        uses_barrier: program.uses_barrier(),
        #[cfg(feature = "maxwell")]
        stack_bytes: program.stack_bytes().unwrap_or(u32::MAX),
        #[cfg(not(feature = "maxwell"))]
        stack_bytes: 0,
    }
}

/// Fills in the copy shader, or returns false if the program needs none.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_copy_shader(
    program: &Program,
    out: &mut MaybeUninit<CopyShader>,
) -> bool {
    give(program.0.copy_shader, out)
}

/// Fills in a resource, or returns false if `index` is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_resource(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<Resource>,
) -> bool {
    give(program.0.reflection.resources.get(index), out)
}

/// Fills in a member of a resource's block, or returns false if there is no such member.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_member(
    program: &Program,
    resource: usize,
    index: usize,
    out: &mut MaybeUninit<Member>,
) -> bool {
    give(program.0.reflection.resources.get(resource).and_then(|it| it.members.get(index)), out)
}

/// Fills in an input, or returns false if `index` is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_input(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<Variable>,
) -> bool {
    give(program.0.reflection.inputs.get(index), out)
}

/// Fills in an output, or returns false if `index` is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_output(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<Variable>,
) -> bool {
    give(program.0.reflection.outputs.get(index), out)
}

/// Fills in one choice of a subroutine uniform, or returns false if `index` is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_subroutine(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<Subroutine>,
) -> bool {
    give(program.0.reflection.subroutines.get(index), out)
}

/// Fills in what an `xfb_` qualifier captures, or returns false if `index` is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_capture(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<Capture>,
) -> bool {
    give(program.0.reflection.captures.get(index), out)
}

/// Fills in a sentence on where a console's emulator will differ from the chip, or returns false if `index`
/// is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_emulator_fault(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<Name>,
) -> bool {
    give(program.0.emulator_faults.iter().nth(index).map(|fault| fault.description()), out)
}
