//! The NVIDIA encoders and assembler against the reference decoders and listings.

use std::mem::MaybeUninit;

use arbitrary::{Result, Unstructured};
use warpsmith::internals::back::nvidia::encode::{CodeWriter, closed_bytes};
use warpsmith::internals::chip::Isa;
use warpsmith::internals::chip::nvidia::{Control, Instruction, Op};
use warpsmith::internals::reference::nvidia::{decode, simulate};
use warpsmith::{Limits, Target};

use super::listings::{assert_refused_or_round_trip, assert_round_trip};
use super::nvidia_instructions::encoded;
use crate::terascale::listing;

const MAX_INSTRUCTIONS: usize = 9;

fn target(u: &mut Unstructured) -> Result<Target> {
    Ok(Target::from_name(u.choose(&["sm20", "sm30", "sm35", "sm50", "sm53"])?).unwrap())
}

/// A product has one sign, which may be written on either factor.
fn with_one_product_sign(mut instruction: Instruction) -> Instruction {
    use Op::{Dfma, Dmul, Ffma, Fmul, Hfma2, Hmul2, Imad, Vmad};
    if let Hmul2 { .. }
    | Hfma2 { .. }
    | Fmul { .. }
    | Ffma { .. }
    | Dmul { .. }
    | Dfma { .. }
    | Imad { .. }
    | Vmad { .. } = instruction.op
    {
        instruction.src[0].neg ^= std::mem::take(&mut instruction.src[1].neg);
    }
    instruction
}

pub fn assert_decodes_to(isa: Isa, word: u64, address: u32, instruction: Instruction) {
    let read =
        decode(isa, word, address).map(|it| (with_one_product_sign(it.instruction), it.ignored));
    assert_eq!(read, Some((with_one_product_sign(instruction), 0)), "{isa:?} {word:016x}");
}

/// An instruction is refused, or its word is read back as the same instruction.
pub fn nvidia_encode(u: &mut Unstructured) -> Result<bool> {
    let (isa, address) = (target(u)?.isa(), u32::from(u.arbitrary::<u16>()?) * 8);
    let Some((instruction, word)) = encoded(isa, address, u)? else { return Ok(false) };
    assert_decodes_to(isa, word, address, instruction);
    Ok(true)
}

fn control(u: &mut Unstructured) -> Result<Control> {
    let Control { stall, yields, write_barrier, read_barrier, wait, reuse, sched } =
        u.arbitrary()?;
    let [write_barrier, read_barrier] =
        [write_barrier, read_barrier].map(|barrier| barrier.map(|it| it % Control::BARRIERS));
    let (stall, wait, reuse) = (stall % 16, wait % 64, reuse % 16);
    Ok(Control { stall, yields, write_barrier, read_barrier, wait, reuse, sched })
}

/// Valid words, words that are a few bits off, and words of noise.
fn code(target: Target, u: &mut Unstructured) -> Result<Vec<u8>> {
    let mut buffer = vec![0; closed_bytes(target.isa(), MAX_INSTRUCTIONS)];
    let mut writer = CodeWriter::new(target.isa(), &mut buffer);
    for _ in 0..u.int_in_range(1..=MAX_INSTRUCTIONS)? {
        let noise = u.arbitrary::<[u64; 3]>()?;
        let noise =
            *u.choose(&[0, noise[0], noise[0] & noise[1] & noise[2], 1 << (noise[0] % 64)])?;
        let word = encoded(target.isa(), writer.address(), u)?.map_or(0, |(_, word)| word);
        let word = word ^ noise;
        // On Fermi this bit marks a short form.
        match target.isa() == Isa::Sm20 && word & 8 != 0 {
            true => writer.push_short(word as u32).unwrap(),
            false => writer.push_word(word, control(u)?).unwrap(),
        }
    }
    Ok(writer.finish().to_vec())
}

/// Any words are listed and checked, their listing assembles to the same bytes, and as a kernel they
/// run to their end or trap.
pub fn nvidia_decode(u: &mut Unstructured) -> Result<bool> {
    let target = target(u)?;
    let mut code = code(target, u)?;
    assert_round_trip(&code, target);
    // Not every control word has a listing that assembles, but none may panic.
    super::mutate(&mut code, u)?;
    let listed = warpsmith::disassemble(&code, target, &mut String::new());
    let mut memory = vec![MaybeUninit::uninit(); 1 << 20];
    let checked = warpsmith::check(&code, target, Limits::default(), &mut memory, drop);
    assert_eq!(listed.is_ok(), checked.is_ok());
    let limits = simulate::Limits {
        registers: 255,
        local_bytes: 64,
        shared_bytes: 64,
        ..Default::default()
    };
    let grid = simulate::Grid { blocks: [1; 3], step_limit: 50 };
    let launch =
        simulate::Launch { target, code: &code, grid, block: [3, 1, 1], limits, banks: [].into() };
    let _ = launch.run(&mut [vec![7; 64]]);

    Ok(true)
}

/// A damaged listing is refused with a place, or gives code that survives a listing of its own.
pub fn nvidia_listing(u: &mut Unstructured) -> Result<bool> {
    let target = target(u)?;
    let mut text = format!("top:\n{}", listing(&code(target, u)?, target));
    text.push_str(u.choose(&["", "BRA top;", "end: SSY end; // end"])?);
    let mut bytes = text.into_bytes();
    super::mutate(&mut bytes, u)?;
    Ok(assert_refused_or_round_trip(&String::from_utf8_lossy(&bytes), target))
}
