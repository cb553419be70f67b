//! Damaged code of every stage and chip, through the checker and the simulators.

use std::sync::OnceLock;

use arbitrary::{Result, Unstructured};
use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::harness::verify::{self, Batch, Outcome};
use warpsmith::internals::reference::world::Device;
use warpsmith::{Abi, Program, Target, compile};

use super::nvidia_instructions::encoded;
use crate::programs::Case;

const SAMPLES: usize = 96;
const MAX_CODE_BYTES: usize = 3000;
const STEP_LIMIT: u64 = 1500;

/// A compiled program, and inputs on which it runs.
pub struct Sample {
    pub program: Program<'static>,
    device: Device,
    batch: Batch,
}

impl Sample {
    fn from_seed(seed: u64) -> Option<Self> {
        let case = Case::from_seed(seed, Target::ALL);
        let mut memory = Vec::<u8>::with_capacity(16 << 20);
        let (input, options) = (case.text.as_bytes(), case.options());
        let program = compile(input, &options, memory.spare_capacity_mut()).ok();
        let needed = program.filter(|it| it.code.len() <= MAX_CODE_BYTES)?.peak_bytes;
        let suite = verify::record_raw(input, &options).ok()?;
        let (device, batch) = suite.inputs().next()?;
        Some(Self {
            program: compile(input, &options, Box::leak(Box::new_uninit_slice(2 * needed))).ok()?,
            device: Device { step_limit: STEP_LIMIT, ..device.clone() },
            batch: batch.clone(),
        })
    }

    pub fn choose(u: &mut Unstructured) -> Result<&'static Self> {
        static MADE: [OnceLock<Sample>; SAMPLES] = [const { OnceLock::new() }; SAMPLES];
        let index = u.choose_index(SAMPLES)?;
        let mut seeds = (index as u64..).step_by(SAMPLES);
        Ok(MADE[index].get_or_init(|| seeds.find_map(Self::from_seed).unwrap()))
    }

    /// The code with a few words flipped, copied, or replaced by any instruction or by noise.
    pub fn damaged_code(&self, u: &mut Unstructured) -> Result<Vec<u8>> {
        let (mut code, isa) = (self.program.code.to_vec(), self.program.target.isa());
        let words = code.as_chunks_mut().0;
        for _ in 0..u.int_in_range(1..=3)? {
            let at = u.choose_index(words.len())?;
            let flipped = u64::from_le_bytes(words[at]) ^ 1 << u.int_in_range(0..=63)?;
            words[at] = u64::to_le_bytes(match u.int_in_range(0..=5)? {
                0 => u.arbitrary()?,
                1 => u64::from_le_bytes(*u.choose(words)?),
                2 | 3 if isa.is_nvidia() => {
                    encoded(isa, 8 * at as u32, u)?.map_or(flipped, |(_, word)| word)
                }
                _ => flipped,
            });
        }
        Ok(code)
    }
}

/// Any code is checked, and runs to its end or traps.
pub fn simulate(u: &mut Unstructured) -> Result<bool> {
    let sample = Sample::choose(u)?;
    let (mut program, code) = (sample.program, sample.damaged_code(u)?);
    program.code = &code;
    // Otherwise most new instructions would trap on their register numbers alone.
    if u.arbitrary()? {
        program.registers = if program.target.isa().is_nvidia() { 255 } else { 124 };
    }
    let _ = verify::check(&program, &warpsmith::Abi::DEKO3D);
    let Ok(mut chip) = simulator(&program, &Abi::GENERIC) else { return Ok(false) };
    Ok(Outcome::of(&mut *chip, &sample.batch, &mut sample.device.clone()).is_ok())
}
