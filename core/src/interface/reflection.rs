//! The names and places of what a shader declares.

#[cfg(feature = "compiler")]
use super::Linkage;
use super::{Attribute, BlendEquations, FEEDBACK_BUFFERS, ImageFormat, Shape};
use crate::names::named_enum;
use crate::storage::index_type;

index_type! {
    /// An index into a shader's resources.
    pub ResourceId
}

/// What a shader declares. A name is empty where the input gave none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection<'s> {
    /// Buffers, textures, samplers and images.
    pub resources: &'s [Resource<'s>],
    /// The inputs that have a location.
    pub inputs: &'s [Variable<'s>],
    /// The outputs that have a location.
    pub outputs: &'s [Variable<'s>],
    /// What `xfb_` qualifiers capture. On TeraScale chips the code writes it, and elsewhere the driver
    /// must have that done.
    pub captures: &'s [Capture<'s>],
    /// What each of GLSL's subroutine uniforms can be set to.
    pub subroutines: &'s [Subroutine<'s>],
    /// The bytes between vertices in each transform feedback buffer, or 0.
    pub feedback_strides: [u32; FEEDBACK_BUFFERS],
    /// Whether a fragment shader reads its position and counts rows from the bottom, as OpenGL does.
    /// The driver must set the window's origin to match.
    pub origin_lower_left: bool,
    /// Whether the colour at location 0 is meant for every target, as `gl_FragColor` is. On R600, R700
    /// and the Wii U, a driver with several targets must enable multiple writes.
    pub broadcast_color: bool,
    /// Those that a fragment shader names in `layout(blend_support_...) out`. The code does no blending:
    /// that is left to the driver.
    pub blend_equations: BlendEquations,
    #[cfg(feature = "compiler")]
    pub(crate) linkage: Linkage<'s>,
}

named_enum! {
    /// What is bound to a [`Resource`].
    #[non_exhaustive]
    ResourceKind {
        /// A uniform block.
        UniformBuffer = "uniform_buffer",
        /// The push constants, or OpenGL's uniforms outside blocks. Bound as a uniform buffer.
        PushConstants = "push_constants",
        /// A storage block.
        StorageBuffer = "storage_buffer",
        /// A texture together with its sampler.
        SampledTexture = "sampled_texture",
        /// A texture that the shader pairs with a sampler, or reads without one.
        Texture = "texture",
        /// A sampler that the shader pairs with a texture.
        Sampler = "sampler",
        /// A storage image.
        Image = "image",
    }
}

/// Something that a driver binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource<'s> {
    /// The name of the block or variable.
    pub name: &'s str,
    /// What is bound to it.
    pub kind: ResourceKind,
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// How many elements it has: 1 unless it is an array.
    pub count: u32,
    /// The first of its `count` slots in the ABI's table for its kind, or `None` if the code never uses it.
    pub slot: Option<u32>,
    /// The size of a block in bytes, without a final array of unknown length.
    pub size: u32,
    /// What a buffer's address must be a multiple of. It is 0 for other kinds, and without a slot.
    pub alignment: u32,
    /// The members of a block.
    pub members: &'s [Member<'s>],
    /// The `layout(location)` of a texture, a sampler or an image, or of the struct that it is part of.
    pub location: Option<u32>,
    pub(crate) shape: Option<Shape>,
    pub(crate) format: Option<ImageFormat>,
    /// Whether the source declares a texture's or an image's texels as integers.
    pub(crate) holds_integers: bool,
    /// Whether it is `readonly` or `restrict`, which is taken to mean that the shader does not write its
    /// memory through another binding.
    pub(crate) is_unaliased: bool,
    /// The name with the lengths of its arrays, as `lights[2].maps[3]`. It is empty if `name` and `count`
    /// say as much.
    pub(crate) declarator: &'s str,
}

impl<'s> Resource<'s> {
    /// A single resource with no name, slot or contents.
    #[cfg(any(
        feature = "high-level",
        feature = "register-machine",
        feature = "build",
        feature = "any-terascale"
    ))]
    pub(crate) fn new(kind: ResourceKind, set: u32, binding: u32) -> Self {
        Self {
            name: "",
            kind,
            set,
            binding,
            count: 1,
            slot: None,
            size: 0,
            alignment: 0,
            members: &[],
            location: None,
            shape: None,
            holds_integers: false,
            is_unaliased: false,
            declarator: "",
            format: None,
        }
    }
}

/// A member of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member<'s> {
    /// Its name.
    pub name: &'s str,
    /// Its distance from the start of the block, in bytes.
    pub offset: u32,
    /// Its size in bytes, or 0 for an array of unknown length.
    pub size: u32,
    /// The `size` bytes that a uniform must hold until the application sets it, or none if it has no
    /// initialiser. They are in little-endian order.
    pub initial_value: &'s [u8],
    /// The `layout(location)` of a uniform outside blocks, or of the struct that it is part of.
    pub location: Option<u32>,
    pub(crate) ty: ValueType,
}

#[cfg(feature = "register-machine")]
impl<'s> Member<'s> {
    pub(crate) const fn new(name: &'s str, offset: u32, size: u32) -> Self {
        let ty = ValueType { scalar: Scalar::Other, rows: 0, columns: 0, elements: 0 };
        Self { name, offset, size, initial_value: &[], location: None, ty }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scalar {
    /// A struct, or unknown.
    #[default]
    Other,
    #[cfg(any(feature = "high-level", feature = "dxbc"))]
    Bool,
    #[cfg(any(feature = "high-level", feature = "dxbc"))]
    Int,
    #[cfg(any(feature = "high-level", feature = "dxbc"))]
    Uint,
    #[cfg(any(feature = "high-level", feature = "dxbc"))]
    Float,
    #[cfg(any(feature = "high-level", feature = "dxbc"))]
    Double,
}

/// A scalar, a vector or a matrix, or an array of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValueType {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
    /// 0 unless it is an array.
    pub elements: u32,
}

/// A function that a subroutine uniform can choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subroutine<'s> {
    /// The uniform's name. It is a [`Member`] of the push constants: a 32-bit integer, or an array of them.
    pub uniform: &'s str,
    /// The function's name.
    pub name: &'s str,
    /// The value that chooses it, which is the same for all uniforms of the stage.
    pub index: u32,
}

/// An input or output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable<'s> {
    /// Its name.
    pub name: &'s str,
    /// Its first location.
    pub location: u32,
    /// Its first component in that location.
    pub component: u32,
    /// How many locations it takes.
    pub locations: u32,
    /// Whether it belongs to a patch instead of a vertex.
    pub per_patch: bool,
    pub(crate) ty: ValueType,
}

/// Up to four neighbouring words of an output, and where transform feedback puts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capture<'s> {
    /// The name of the output, or of the block's member.
    pub name: &'s str,
    /// Its location, or `None` for a built-in.
    pub location: Option<u32>,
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
    pub(crate) first: Attribute,
}

#[cfg(any(feature = "high-level", feature = "text", feature = "any-terascale"))]
impl<'s> Capture<'s> {
    /// At the start of buffer 0.
    pub(crate) fn new(name: &'s str, first: Attribute, components: u32) -> Self {
        let (location, component) = (first.location(), first.component());
        Self { name, location, component, components, stream: 0, buffer: 0, offset: 0, first }
    }
}

impl Capture<'_> {
    /// The first word's byte address among an NVIDIA chip's attributes, by which a driver names it to the chip.
    pub fn address(&self) -> Option<u32> {
        super::nvidia_attributes::attribute_address(self.first)
    }
}

/// An index or a length in brackets.
#[cfg(any(feature = "high-level", feature = "gsh", feature = "dxbc"))]
pub fn subscript(index: u32) -> heapless::String<12> {
    // Formatting would bring its machinery into a firmware's flash.
    let mut text = heapless::String::new();
    let mut power = 10u32.pow(index.checked_ilog10().unwrap_or(0));
    _ = text.push('[');
    while power > 0 {
        _ = text.push(char::from(b'0' + (index / power % 10) as u8));
        power /= 10;
    }
    _ = text.push(']');
    text
}
