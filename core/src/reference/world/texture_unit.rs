//! What the simulators ask about textures and images.

use alloc::format;

use super::{Cause, Form, Lookup, Sampler, Texel, Texture};
use crate::reference::terms::Space;

/// A texture, an image or a buffer, by the number that the hardware has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    pub space: Space,
    pub slot: u32,
}

/// What a sampler is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filtering {
    /// The filtered texel, or the result of the depth comparison in all four words.
    Sample,
    /// One component of each texel of the footprint, in the order of GLSL's `textureGather`.
    #[non_exhaustive]
    Gather {
        /// From 0 for red.
        component: usize,
        /// As in `textureGatherOffsets`.
        offsets: Option<[[i32; 2]; 4]>,
    },
    /// Two floats, as from `textureQueryLod`: the level that would be read, and the level of
    /// detail before clamping.
    Level,
}

/// One lane's access to a texel.
#[derive(Clone, Copy, Debug)]
pub struct TexelAccess {
    pub handle: Handle,
    pub lane: usize,
    pub texel: Texel,
    /// The words are the stored bits, and not components that the format converts.
    pub raw: bool,
}

/// One lane's use of a sampler.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub texture: u32,
    pub sampler: u32,
    pub lane: usize,
    pub filtering: Filtering,
    pub lookup: Lookup,
}

pub fn absent<T>(what: &str) -> Result<T, Cause> {
    Err(Cause::Fault(format!("this stage has no {what}")))
}

/// A driver gives the first three methods, and a host with a texture unit of its own the others.
pub trait TextureUnit {
    fn texture(&self, _handle: Handle) -> Result<&Texture, Cause> {
        absent("textures")
    }

    fn image(&mut self, _handle: Handle) -> Result<&mut Texture, Cause> {
        absent("images")
    }

    fn sampler(&self, _sampler: u32) -> Result<&Sampler, Cause> {
        absent("samplers")
    }

    fn form(&self, handle: Handle) -> Result<Form, Cause> {
        self.texture(handle).map(Texture::form)
    }

    /// Outside its texture a texel is 0.
    fn load_texel(&self, at: TexelAccess) -> Result<[u32; 4], Cause> {
        let texture = self.texture(at.handle)?;
        if !at.raw {
            return Ok(texture.load(at.texel));
        }
        let bytes = texture.bytes(at.texel).unwrap_or_default();
        Ok(words_of(bytes.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte))))
    }

    /// Outside its image a store does nothing.
    fn store_texel(&mut self, at: TexelAccess, words: [u32; 4]) -> Result<(), Cause> {
        let image = self.image(at.handle)?;
        if !at.raw {
            image.store(at.texel, words);
        } else if let Some(bytes) = image.bytes_mut(at.texel) {
            bytes.copy_from_slice(&joined(words).to_le_bytes()[..bytes.len()]);
        }
        Ok(())
    }

    fn filter(&self, sampling: &Sampling) -> Result<[u32; 4], Cause> {
        let texture = self.texture(Handle { space: Space::Texture, slot: sampling.texture })?;
        let (sampler, lookup) = (self.sampler(sampling.sampler)?, &sampling.lookup);
        Ok(match sampling.filtering {
            Filtering::Sample => texture.sample(sampler, lookup),
            Filtering::Gather { component, offsets } => {
                texture.gather(sampler, lookup, component, offsets)
            }
            Filtering::Level => {
                let [accessed, unclamped] = texture.query_lod(sampler, lookup);
                [accessed.to_bits(), unclamped.to_bits(), 0, 0]
            }
        })
    }
}

/// Four words as one number, the first in the low bits.
pub fn joined(words: [u32; 4]) -> u128 {
    words.iter().rfold(0, |value, &word| value << 32 | u128::from(word))
}

pub fn words_of(value: u128) -> [u32; 4] {
    core::array::from_fn(|word| (value >> (32 * word)) as u32)
}

/// Reads from a buffer that is 0 past its end.
#[inline]
pub fn read_padded(buffer: &[u8], address: u64, bytes: &mut [u8]) {
    let rest = usize::try_from(address).ok().and_then(|at| buffer.get(at..)).unwrap_or_default();
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = rest.get(index).copied().unwrap_or(0);
    }
}
