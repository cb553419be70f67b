//! How the fixed-function stages call a shader.

use alloc::vec::Vec;
use core::fmt;

use super::{Device, RasterPrimitive, Trap};
use crate::interface::{Attribute, AttributeSet};

/// Runs one shader. The caller uses the method of the shader's stage, with a batch of any size.
///
/// An executor fills subgroups from a batch in order, starting with lane 0 of a new subgroup, and
/// runs them in order. Results are in the order of the inputs.
pub trait Executor {
    /// Returns each vertex's outputs.
    fn vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap>;

    /// Runs tessellation control for each output vertex of one patch.
    fn control(&mut self, device: &mut Device, input: &InputPrimitive) -> Result<Patch, Trap>;

    /// Runs tessellation evaluation at points (u, v) of one patch.
    fn evaluate(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap>;

    /// Runs a geometry shader. The result has one list for each invocation of each primitive, at
    /// `primitive * invocations + invocation`, which is also the order of the lanes. Vertices past
    /// the declared maximum are dropped.
    fn geometry(
        &mut self,
        device: &mut Device,
        primitives: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap>;

    /// Shades quads of one primitive.
    fn fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap>;

    /// Runs a grid of workgroups, x fastest.
    fn dispatch(&mut self, device: &mut Device, workgroups: [u32; 3]) -> Result<(), Trap>;
}

/// The words of one vertex or patch, and which of them were written. The others read as 0.
#[derive(Clone, PartialEq, Eq)]
pub struct Attributes {
    words: [u32; Attribute::COUNT],
    written: AttributeSet,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { words: [0; Attribute::COUNT], written: AttributeSet::default() }
    }
}

impl Attributes {
    #[inline]
    pub fn get(&self, attribute: Attribute) -> u32 {
        self.words[attribute.index()]
    }

    #[inline]
    pub fn set(&mut self, attribute: Attribute, bits: u32) {
        self.words[attribute.index()] = bits;
        self.written.insert(attribute);
    }

    pub fn unset(&mut self, attribute: Attribute) {
        self.words[attribute.index()] = 0;
        self.written.remove(attribute);
    }

    /// `N` floats, from `first` on.
    #[inline]
    pub fn floats<const N: usize>(&self, first: Attribute) -> [f32; N] {
        core::array::from_fn(|word| f32::from_bits(self.words[first.index() + word]))
    }

    pub fn set_floats(&mut self, first: Attribute, values: &[f32]) {
        for (attribute, value) in (0..).map_while(|word| first.offset(word)).zip(values) {
            self.set(attribute, value.to_bits());
        }
    }

    pub fn written(&self) -> &AttributeSet {
        &self.written
    }
}

impl fmt::Debug for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.written.iter().map(|at| (at.index(), self.get(at)))).finish()
    }
}

/// What all vertices of one instance of a draw share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Draw {
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_index: u32,
    /// Counts from 0, whatever the base instance.
    pub instance_id: u32,
    /// For a vertex shader that reads it, which is run for each primitive apart.
    pub primitive_id: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vertex {
    /// Includes the base vertex.
    pub index: u32,
    pub inputs: Attributes,
}

/// The input of a geometry or tessellation control shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputPrimitive {
    pub id: u32,
    pub vertices: Vec<Attributes>,
}

/// What tessellation control makes and tessellation evaluation reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    pub id: u32,
    pub vertices: Vec<Attributes>,
    /// The tessellation levels and the other per-patch attributes.
    pub shared: Attributes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "nearly all emissions are vertices")]
pub enum Emission {
    Vertex { stream: u32, outputs: Attributes },
    EndPrimitive { stream: u32 },
}

/// Two by two pixels. Pixel `i` is at (`x + i % 2`, `y + i / 2`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quad {
    pub x: u32,
    pub y: u32,
    /// Each pixel's mask of covered samples. A pixel with none runs as a helper.
    pub coverage: [u32; 4],
    /// The sample that is being shaded. A per-sample shader gets one `Quad` for each.
    pub sample: u32,
}

/// What one pixel's invocation wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fragment {
    /// Whether it was a helper from the start, was demoted or was discarded.
    pub discarded: bool,
    /// Four words for each of eight locations.
    pub colors: [u32; 32],
    /// One bit for each word of `colors`.
    pub colors_written: u32,
    pub depth: Option<u32>,
    pub sample_mask: Option<u32>,
    pub stencil: Option<u32>,
}

impl Fragment {
    /// Writes an output. One that fragments do not have is ignored.
    pub fn set(&mut self, attribute: Attribute, bits: u32) {
        if attribute == Attribute::DEPTH {
            self.depth = Some(bits);
        } else if attribute == Attribute::SAMPLE_MASK {
            self.sample_mask = Some(bits);
        } else if attribute == Attribute::STENCIL {
            self.stencil = Some(bits);
        } else if let Some(word) = self.colors.get_mut(attribute.index()) {
            *word = bits;
            self.colors_written |= 1 << attribute.index();
        }
    }

    pub fn unset(&mut self, attribute: Attribute) {
        match attribute {
            Attribute::DEPTH => self.depth = None,
            Attribute::SAMPLE_MASK => self.sample_mask = None,
            Attribute::STENCIL => self.stencil = None,
            _ => self.colors_written &= !1u32.checked_shl(attribute.index() as u32).unwrap_or(0),
        }
    }

    /// An output, if it was written.
    pub fn get(&self, attribute: Attribute) -> Option<u32> {
        match attribute {
            Attribute::DEPTH => self.depth,
            Attribute::SAMPLE_MASK => self.sample_mask,
            Attribute::STENCIL => self.stencil,
            _ => {
                let word = *self.colors.get(attribute.index())?;
                (self.colors_written >> attribute.index() & 1 != 0).then_some(word)
            }
        }
    }
}
