//! Damaged code through the public decoder and stepping interface, with a host that answers anything.

use arbitrary::{Result, Unstructured};
use warpsmith::decode::{Register, Space, instructions};
use warpsmith::simulate::{
    Access, Descriptor, Dimension, Emit, Host, PixelQuery, Record, SamplePoint, Status, Texel,
    TextureInfo, Trap, Warp,
};

use super::EDGES;
use super::simulate::Sample;

const MAX_STEPS: usize = 200;

struct AnyHost(fastrand::Rng);

type Answer<T> = std::result::Result<T, Trap>;

impl AnyHost {
    fn word(&mut self) -> u32 {
        let words = [self.0.u32(..4), self.0.u32(..), EDGES[self.0.usize(..EDGES.len())]];
        words[self.0.usize(..8).saturating_sub(5)]
    }

    fn words<const N: usize>(&mut self) -> Answer<[u32; N]> {
        Ok([(); N].map(|()| self.word()))
    }
}

impl Host for AnyHost {
    fn read(&mut self, _: Access, bytes: &mut [u8]) -> Answer<()> {
        for chunk in bytes.chunks_mut(4) {
            chunk.copy_from_slice(&self.word().to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }

    fn write(&mut self, _: Access, _: &[u8]) -> Answer<()> {
        Ok(())
    }

    fn describe(&mut self, space: Space, _: u32) -> Answer<Descriptor> {
        if matches!(space, Space::Buffer | Space::Rat) && self.0.u8(..8) > 0 {
            return Ok(Descriptor::Buffer {
                bytes: self.0.u64(..) >> self.0.u32(..64),
                stride: self.word(),
            });
        }
        let mut texture = TextureInfo::new(*self.0.choice(Dimension::ALL).unwrap(), self.words()?);
        (texture.levels, texture.texel_bytes) = (self.word(), self.word());
        [texture.layers, texture.samples] = self.words()?.map(|it| self.0.bool().then_some(it));
        Ok(Descriptor::Texture(texture))
    }

    fn sample(&mut self, _: &warpsmith::simulate::Sample) -> Answer<[u32; 4]> {
        self.words()
    }

    fn load_texel(&mut self, _: &Texel) -> Answer<[u32; 4]> {
        self.words()
    }

    fn store_texel(&mut self, _: &Texel, _: [u32; 4]) -> Answer<()> {
        Ok(())
    }

    fn emit(&mut self, _: usize, _: u32, _: Emit) -> Answer<()> {
        Ok(())
    }

    fn parameter(&mut self, _: u32, _: usize) -> Answer<[u32; 3]> {
        self.words()
    }

    fn special_register(&mut self, _: usize, _: u8) -> Answer<u32> {
        Ok(self.word())
    }

    fn interpolate(&mut self, _: usize, _: u32, _: SamplePoint) -> Answer<u32> {
        Ok(self.word())
    }

    fn pixel(&mut self, _: usize, _: PixelQuery) -> Answer<u32> {
        Ok(self.word())
    }

    fn input_vertex(&mut self, _: u32, _: Option<usize>) -> Answer<u32> {
        Ok(self.word())
    }
}

fn any_register(u: &mut Unstructured) -> Result<Register> {
    let (number, small) = (u.arbitrary()?, u.int_in_range(0..=8)?);
    u.choose(&[
        Register::General(number),
        Register::Predicate(small),
        Register::Channel(number, small),
    ])
    .copied()
}

/// Each instruction can be looked at, and each step runs one of them or traps.
pub fn step(u: &mut Unstructured) -> Result<bool> {
    let (sample, mut host) =
        (Sample::choose(u)?, AnyHost(fastrand::Rng::with_seed(u.arbitrary()?)));
    let [lanes, helpers]: [u64; 2] = u.arbitrary()?;
    let (mut program, code) = (sample.program, sample.damaged_code(u)?);
    program.code = &code;
    for instruction in instructions(&code, program.target).into_iter().flatten().take(MAX_STEPS) {
        let _ = (instruction.unit(), instruction.memory(), instruction.control());
        assert!(instruction.to_string().contains(&instruction.mnemonic().to_string()));
    }
    let Ok(mut warp) = Warp::for_program(&program) else { return Ok(false) };
    warp.ignore_timing();
    warp.start(lanes & lanes >> 7, helpers);
    let (register, lane) = (any_register(u)?, u.int_in_range(0..=64)?);
    if warp.set_register(register, lane, 1).is_ok() {
        assert_eq!(warp.register(register, lane), Some(1));
    }
    let mut steps = 0;

    while steps < MAX_STEPS && warp.step(&mut host).is_ok_and(|status| status != Status::Ended) {
        let is_in_code = |record: &Record| (record.instruction.address() as usize) < code.len();
        assert!(warp.records().iter().all(is_in_code));

        steps += 1;
    }
    Ok(steps > 8)
}
