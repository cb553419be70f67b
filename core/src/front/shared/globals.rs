//! The variables through which a shader meets the world, as its source declares them.

#[cfg(feature = "glsl")]
use super::Source;
use super::built_in::BuiltIn;
use super::pointer::{Pointer, PointerId};
use super::types::TypeId;
use super::{Draft, Operand};
#[cfg(feature = "glsl")]
use crate::chip::Packing;
use crate::error::{Result, limit};
use crate::interface::{FEEDBACK_BUFFERS, Interpolation};
use crate::ir::{Cache, Location};
use crate::storage::{Arena, List};

/// A name, in a front end's own numbering.
pub type NameId = u32;

/// Where a front end's names are spelled.
pub trait Spelling {
    fn copy<'s>(&self, name: NameId, arena: Arena<'s>) -> Result<&'s str>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(
    not(feature = "spirv"),
    expect(dead_code, reason = "GLSL places its private and shared variables itself")
)]
pub enum Class {
    Input,
    Output,
    UniformBlock,
    StorageBlock,
    PushConstants,
    /// A texture, a sampler, an image, or one of OpenGL's uniforms outside any block.
    Uniform,
    AtomicCounter,
    Private,
    Shared,
}

#[derive(Clone, Copy)]
pub struct Global {
    /// Where it is declared.
    pub at: u32,
    /// The front end's own number for it.
    pub id: u32,
    /// The type of its contents.
    pub ty: TypeId,
    pub class: Class,
    /// What reflection calls it.
    pub name: Option<NameId>,
    /// For a member of a struct whose type has several arrays as one, its path with their lengths.
    pub declarator: Option<NameId>,
    pub qualifiers: Qualifiers,
    /// Whether any function names it, called or not. One that is unused may be left with no
    /// `pointer`, and an input that is unused needs no output in the stage before.
    pub is_used: bool,
    /// The front end's own number for a value that the shader itself stores at its start.
    #[cfg_attr(not(feature = "spirv"), expect(dead_code, reason = "GLSL's is code"))]
    pub initializer: Option<u32>,
    /// What a uniform outside blocks holds until the application sets it: a constant for each scalar.
    pub initial_value: Option<Operand>,
    pub heritage: Heritage,
    /// Set once it has a place.
    pub pointer: Option<PointerId>,
}

impl Global {
    /// A used variable of the shader's own, with no name, qualifier or value.
    pub fn new(at: u32, id: u32, ty: TypeId, class: Class) -> Self {
        Self {
            at,
            id,
            ty,
            class,
            name: None,
            declarator: None,
            qualifiers: Qualifiers::default(),
            is_used: true,
            initializer: None,
            initial_value: None,
            heritage: Heritage::Own,
            pointer: None,
        }
    }
}

/// Who declares a variable that is no [`BuiltIn`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heritage {
    /// The shader.
    Own,
    /// The compatibility profile. Only those that the shader names are declared. They come first among
    /// vertex inputs, an array of them may differ in length between stages, and one that the stage
    /// before lacks is no error. A fragment shader's `gl_Color` matches by the name `gl_FrontColor`.
    Compatibility,
    /// `gl_FragColor`, with location 0, whose value goes to every colour target.
    Broadcast,
}

/// The `xfb_` and `stream` qualifiers of an output, or of a block's member, which has its block's buffer
/// and stream. `xfb_stride` belongs to a buffer: see [`Draft::set_feedback_stride`].
#[derive(Clone, Copy, Default)]
pub struct Feedback {
    /// Only what has one is captured. On a struct, a block or an array of them it stands for all members.
    pub offset: Option<u16>,
    pub buffer: u8,
    pub stream: u8,
}

/// What is known about a variable, a member or a type.
#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    /// The name by which stages match: a block's own, not its instance's.
    pub name: Option<NameId>,
    pub built_in: Option<BuiltIn>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub binding: Option<u32>,
    pub set: u32,
    pub blend_index: u32,
    pub offset: Option<u32>,
    /// An array's or a matrix's.
    pub stride: Option<u32>,
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<Location>,
    pub cache: Option<Cache>,
    /// `readonly` or `restrict`.
    pub unaliased: bool,
    pub row_major: bool,
    pub patch: bool,
    pub bindless: bool,
    pub feedback: Feedback,
}

impl<'s> Draft<'_, '_, 's> {
    pub fn place_global(&mut self, global: &mut Global, pointer: &Pointer) -> Result<()> {
        global.pointer = Some(self.keep_pointer(pointer)?);
        Ok(())
    }

    /// The layout of a block that names none, or `shared` or `packed`.
    #[cfg(feature = "glsl")]
    pub fn default_packing(&mut self, class: Class) -> Packing {
        let own = match (class, self.habits.source) {
            (Class::UniformBlock, _) => return Packing::Std140,
            (Class::StorageBlock, Source::OpenGl) => self.request.options.abi.storage_packing,
            (Class::StorageBlock, _) => Packing::Std430,
            _ => return Packing::Std430,
        };
        // The stages of a pipeline may differ in dialect, but share their buffers.
        *self.storage_packing.get_or_insert(own)
    }

    /// Takes an `xfb_stride`, wherever it stands.
    pub fn set_feedback_stride(&mut self, buffer: u32, stride: u32) -> Result<()> {
        let strides = &mut self.shader.modes.feedback_strides;
        let slot = strides.get_mut(buffer as usize);
        *slot.ok_or(limit!("transform feedback buffers", FEEDBACK_BUFFERS as u32))? = stride;
        Ok(())
    }

    /// A name that lasts, made of pieces.
    pub(super) fn joined(&self, pieces: &[&str]) -> Result<&'s str> {
        let mut text = List::with_capacity(self.lasting, pieces.iter().map(|it| it.len()).sum());
        pieces.iter().try_for_each(|piece| text.extend_from_slice(piece.as_bytes()))?;
        Ok(str::from_utf8(text.into_slice()).unwrap_or_default())
    }

    pub(super) fn name(&mut self, name: Option<NameId>, names: &dyn Spelling) -> Result<&'s str> {
        let Some(name) = name else { return Ok("") };
        let name = names.copy(name, self.lasting)?;
        self.spend(name.len() as u32 / 4)?;
        Ok(name)
    }
}
