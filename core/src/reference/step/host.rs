//! The world around a warp.

use super::{Sample, Texel, TextureInfo, Trap};
use crate::reference::trace::Access;
use crate::reference::view::Space;

fn lacking<T>(method: &str) -> Result<T, Trap> {
    Err(Trap::new(format_args!("the host does not implement `{method}`")))
}

/// The world around a warp: its memory, its textures and the fixed-function hardware.
///
/// Every method has a default, which traps with the method's name unless it says otherwise. So a
/// host implements only what its code needs, and later releases can add methods.
///
/// An instruction asks for one lane at a time, in ascending order. An error traps the warp, except
/// in an NVIDIA helper lane's sample or load from outside local memory, whose operands may be anything.
#[expect(unused_variables, reason = "the defaults show the parameters' names")]
pub trait Host {
    /// Fills `bytes` from memory, little-endian. This serves every [`Space`] that has addresses:
    /// constants, global, shared and local memory, NVIDIA's attributes, and TeraScale's buffers.
    fn read(&mut self, at: Access, bytes: &mut [u8]) -> Result<(), Trap> {
        lacking("read")
    }

    /// Writes to memory, an attribute or an export. An atomic is a `read` and then a `write`.
    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Trap> {
        lacking("write")
    }

    /// What is bound to a slot of [`Space::Texture`], [`Space::Image`], [`Space::Buffer`] or
    /// [`Space::Rat`]. The warp checks bounds itself: outside them it reads 0 and writes nothing.
    fn describe(&mut self, space: Space, slot: u32) -> Result<Descriptor, Trap> {
        lacking("describe")
    }

    /// Samples a texture.
    fn sample(&mut self, sample: &Sample) -> Result<[u32; 4], Trap> {
        lacking("sample")
    }

    /// Reads one texel of a texture or an image.
    fn load_texel(&mut self, texel: &Texel) -> Result<[u32; 4], Trap> {
        lacking("load_texel")
    }

    /// Writes one texel of an image.
    fn store_texel(&mut self, texel: &Texel, words: [u32; 4]) -> Result<(), Trap> {
        lacking("store_texel")
    }

    /// In a geometry shader, ends a lane's vertex or primitive. NVIDIA's `OUT` adds 1 to the output
    /// handle for each vertex, so the slot of a write to [`Space::Output`] is the vertex's number.
    fn emit(&mut self, lane: usize, stream: u32, what: Emit) -> Result<(), Trap> {
        lacking("emit")
    }

    /// On Evergreen and Cayman, the floats P0, P10 and P20 of a channel of a fragment's input. It
    /// may be asked for a channel that the program then ignores.
    fn parameter(&mut self, number: u32, channel: usize) -> Result<[u32; 3], Trap> {
        lacking("parameter")
    }

    /// On NVIDIA chips, a special register, such as 0x21 for `SR_TID.X`. The warp itself answers
    /// for the lane's number and masks, the clock and `SR_THREAD_KILL`.
    fn special_register(&mut self, lane: usize, number: u8) -> Result<u32, Trap> {
        lacking("special_register")
    }

    /// For `IPA`, the value of the plane of the attribute at a byte address, before any multiplier.
    fn interpolate(&mut self, lane: usize, address: u32, at: SamplePoint) -> Result<u32, Trap> {
        lacking("interpolate")
    }

    /// For `PIXLD`, something about a lane's pixel.
    fn pixel(&mut self, lane: usize, query: PixelQuery) -> Result<u32, Trap> {
        lacking("pixel")
    }

    /// The vertex operand for an input vertex. `ISBERD` counts `index` through the warp's
    /// vertices, and `VILD` through those of the primitive of the lane that it gives.
    fn input_vertex(&mut self, index: u32, of_lane: Option<usize>) -> Result<u32, Trap> {
        lacking("input_vertex")
    }

    /// On Kepler and Maxwell, the handle that an instruction's texture or surface number stands
    /// for. The default reads that word of constant bank 0, as the built-in ABIs have it.
    fn handle(&mut self, word: u32) -> Result<u32, Trap> {
        let mut bytes = [0; 4];
        self.read(Access::new(Space::Constant, 0, 0, 4 * u64::from(word), 4), &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    /// On Fermi, the global address of x and y in the first layer of an image unit, or `None` if
    /// they are outside it. Unless it is `in_texels`, x counts bytes.
    fn image_address(
        &mut self,
        unit: u32,
        at: [u32; 2],
        in_texels: bool,
    ) -> Result<Option<u64>, Trap> {
        lacking("image_address")
    }

    /// On Fermi and Kepler, converts a texel to the format of the image that lies at a global
    /// address, and stores it there.
    fn store_texel_at(&mut self, address: u64, components: [u32; 4]) -> Result<(), Trap> {
        lacking("store_texel_at")
    }
}

/// What is bound to a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Descriptor {
    /// A texture, a texel buffer or an image.
    Texture(TextureInfo),
    /// A TeraScale buffer, which is reached through [`Host::read`] and [`Host::write`].
    Buffer {
        /// Its size.
        bytes: u64,
        /// The bytes from one element of a `VFETCH` to the next. A RAT ignores it.
        stride: u32,
    },
    /// The TeraScale resource where atomics leave their old values, which the warp keeps itself.
    Returned {
        /// The RAT of those atomics.
        rat: u32,
    },
}

/// What a geometry shader ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// The vertex whose outputs it has written.
    Vertex,
    /// The strip.
    Primitive,
}

/// Where `IPA` evaluates an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SamplePoint {
    /// Nowhere: it wants the provoking vertex's bits.
    Flat,
    /// At the pixel's centre.
    Center,
    /// At the centroid, or under per-sample shading at the sample.
    Centroid,
    /// At this x and y from the centre, in sixteenths of a pixel.
    Offset([i32; 2]),
}

/// What `PIXLD` asks. An offset has x in its low half and y in its high, in signed 4096ths of a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelQuery {
    /// How many samples a pixel has.
    SampleCount,
    /// A bit for each covered sample.
    Coverage,
    /// The sample that is being shaded.
    SampleIndex,
    /// This sample's offset from the centre.
    SampleOffset(u32),
    /// The centroid's offset from the centre.
    CentroidOffset,
}
