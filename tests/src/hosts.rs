//! Hosts for stepped warps.

use std::hash::{DefaultHasher, Hash, Hasher};

use warpsmith::decode::{Instruction, Space};
use warpsmith::simulate::{
    Access, Descriptor, Dimension, Emit, Host, PixelQuery, Sample, SamplePoint, Texel, TextureInfo,
    Trap,
};

use crate::fuzz::EDGES;

/// Answers every question, always in the same way unless it is erratic, and keeps a digest of what
/// it is given.
#[derive(Default)]
pub struct Obliging {
    /// The text of the instruction that asks, which tells the shape that it expects.
    asker: String,
    given: DefaultHasher,
    noise: Option<fastrand::Rng>,
}

impl Obliging {
    pub fn asked_by(instruction: Option<Instruction>) -> Self {
        Self { asker: instruction.map(|it| it.to_string()).unwrap_or_default(), ..Self::default() }
    }

    /// Gives random answers, some of them at the edges of what a field holds.
    pub fn erratic(seed: u64) -> Self {
        Self { noise: Some(fastrand::Rng::with_seed(seed)), ..Self::default() }
    }

    pub fn digest(&self) -> u64 {
        self.given.finish()
    }

    /// Mostly small and aligned, so that it can be an address or a count.
    fn word(&mut self, question: impl Hash) -> u32 {
        if let Some(noise) = &mut self.noise {
            let words = [noise.u32(..4), noise.u32(..), EDGES[noise.usize(..EDGES.len())]];
            return words[noise.usize(..8).saturating_sub(5)];
        }
        let mut hasher = DefaultHasher::new();
        question.hash(&mut hasher);
        hasher.finish() as u32 & 0x30
    }

    fn any_descriptor(&mut self, mut noise: fastrand::Rng, is_buffer: bool) -> Descriptor {
        let [width, height, depth, levels, stride, layers, samples] =
            [(); 7].map(|it| self.word(it));
        if is_buffer && noise.u8(..8) > 0 {
            return Descriptor::Buffer { bytes: noise.u64(..) >> noise.u32(..64), stride };
        }
        let dimension = *noise.choice(Dimension::ALL).unwrap();
        let mut texture = TextureInfo::new(dimension, [width, height, depth]);
        (texture.levels, texture.texel_bytes) = (levels, stride);
        [texture.layers, texture.samples] = [layers, samples].map(|it| noise.bool().then_some(it));
        Descriptor::Texture(texture)
    }

    /// An erratic host's words are floats as they stand.
    fn float(&mut self, question: impl Hash) -> u32 {
        let word = self.word(question);
        if self.noise.is_some() { word } else { (word as f32).to_bits() }
    }

    fn take(&mut self, given: impl Hash) -> Result<(), Trap> {
        given.hash(&mut self.given);
        Ok(())
    }
}

impl Host for Obliging {
    fn read(&mut self, at: Access, bytes: &mut [u8]) -> Result<(), Trap> {
        let lane = if at.space == Space::Constant { 0 } else { at.lane };
        let mut word = 0;
        for (address, byte) in (0..).map(|index| at.address.wrapping_add(index)).zip(bytes) {
            word = if address % 4 == 0 { self.word((address, lane)) } else { word >> 8 };
            *byte = word as u8;
        }
        Ok(())
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Trap> {
        assert_eq!(at.bytes as usize, bytes.len());
        self.take((at.slot, at.address, bytes))
    }

    fn describe(&mut self, space: Space, _: u32) -> Result<Descriptor, Trap> {
        let is_buffer = matches!(space, Space::Buffer | Space::Rat);
        if let Some(noise) = self.noise.as_mut().map(fastrand::Rng::fork) {
            return Ok(self.any_descriptor(noise, is_buffer));
        }
        if is_buffer {
            return Ok(Descriptor::Buffer { bytes: 1 << 12, stride: 16 });
        }
        let says = |word| self.asker.contains(word);
        let named = [
            ("BUFFER", Dimension::Buffer),
            ("1D", Dimension::D1),
            ("3D", Dimension::D3),
            ("CUBE", Dimension::Cube),
        ];
        let dimension = named.into_iter().find(|it| says(it.0)).map_or(Dimension::D2, |it| it.1);
        let mut texture = TextureInfo::new(dimension, [64; 3]);
        (texture.layers, texture.samples) = (says("ARRAY").then_some(64), says(".MS").then_some(4));
        Ok(Descriptor::Texture(texture))
    }

    fn sample(&mut self, sample: &Sample) -> Result<[u32; 4], Trap> {
        self.take(format!("{sample:?}"))?;
        Ok([0, 1, 2, 3].map(|component| self.word((component, sample.lane))))
    }

    fn load_texel(&mut self, texel: &Texel) -> Result<[u32; 4], Trap> {
        Ok([0, 1, 2, 3].map(|component| self.word((component, texel.coordinates, texel.layer))))
    }

    fn store_texel(&mut self, texel: &Texel, words: [u32; 4]) -> Result<(), Trap> {
        self.take((texel.coordinates, texel.layer, words))
    }

    fn emit(&mut self, lane: usize, stream: u32, what: Emit) -> Result<(), Trap> {
        self.take((lane, stream, what == Emit::Vertex))
    }

    fn parameter(&mut self, number: u32, channel: usize) -> Result<[u32; 3], Trap> {
        Ok([0, 1, 2].map(|at| self.float((number, channel, at))))
    }

    fn special_register(&mut self, lane: usize, number: u8) -> Result<u32, Trap> {
        Ok(self.word((lane, number)) / if self.noise.is_some() { 1 } else { 16 })
    }

    fn interpolate(&mut self, lane: usize, address: u32, _: SamplePoint) -> Result<u32, Trap> {
        Ok(self.float((lane, address)))
    }

    fn pixel(&mut self, lane: usize, _: PixelQuery) -> Result<u32, Trap> {
        Ok(self.word(lane))
    }

    fn input_vertex(&mut self, index: u32, _: Option<usize>) -> Result<u32, Trap> {
        Ok(if self.noise.is_some() { self.word(index) } else { index })
    }

    fn image_address(&mut self, _: u32, at: [u32; 2], _: bool) -> Result<Option<u64>, Trap> {
        Ok(Some(self.word(at).into()))
    }

    fn store_texel_at(&mut self, address: u64, components: [u32; 4]) -> Result<(), Trap> {
        self.take((address, components))
    }
}
