//! Multisampled textures as Evergreen and Cayman keep them (Mesa's `sfn_instr_tex.cpp`).
//!
//! A pixel stores each distinct value of its samples once, as a *fragment*. Four bits of its FMASK
//! word give each sample's fragment, and `LD` takes a fragment where older chips take a sample.

use alloc::vec::Vec;

use super::POISON;
use crate::reference::world::{Texel, Texture};

/// The FMASK word of a texture that is not compressed: sample n is stored at n.
pub const UNCOMPRESSED: u32 = 0x7654_3210;
const MOST_SAMPLES: u32 = 8;

pub struct Pixel {
    fragments: Vec<[u32; 4]>,
    pub fmask: u32,
    samples: u32,
}

impl Pixel {
    /// The order of fragments follows from how the pixel was drawn. Here the last sample comes first,
    /// so that code which skips the FMASK gets wrong values.
    pub fn compressed(texture: &Texture, texel: Texel) -> Option<Self> {
        let samples = texture.extent().samples;
        if !texture.shape().multisampled || samples > MOST_SAMPLES {
            return None;
        }
        let mut pixel = Self { fragments: Vec::new(), fmask: UNCOMPRESSED, samples };
        for sample in (0..samples).rev() {
            let value = texture.load(Texel { sample, ..texel });
            let known = pixel.fragments.iter().position(|&fragment| fragment == value);
            let fragment = known.unwrap_or(pixel.fragments.len()) as u32;
            pixel.fragments.extend(known.is_none().then_some(value));
            pixel.fmask = pixel.fmask & !(0xf << (4 * sample)) | fragment << (4 * sample);
        }
        Some(pixel)
    }

    pub fn fragment(&self, number: u32) -> [u32; 4] {
        let unused = if number < self.samples { POISON } else { 0 };
        self.fragments.get(number as usize).copied().unwrap_or([unused; 4])
    }
}
