//! The TeraScale encoder and assembler against the reference decoder, and any words through the
//! checker and the simulator.

use arbitrary::{Result, Unstructured};
use warpsmith::internals::back::terascale::{encode_alu, encode_cf, encode_fetch};
use warpsmith::internals::chip::terascale::{Alu, Cf, Fetch, Generation};
use warpsmith::internals::reference::terascale::{
    Code, Kernel, decode_alu, decode_cf, decode_fetch, launch,
};
use warpsmith::{Limits, Target};

use super::listings::{assert_refused_or_round_trip, assert_round_trip};
use super::simulate::Sample;
use crate::terascale::{GENERATIONS, code, findings, listing, target};

/// A kernel with some of everything, for damage to reach the simulator's depths.
const KERNEL: &str = "
    ALU KCACHE0(CB0:0-15)
        0 x: LSHL_INT R2.x, R0.x, L.x; y: MOV R2.y, 0.0; LITERALS 2
        1 x: LDS_WRITE ____.x, PV.x, R0.x
        2 x: GROUP_BARRIER ____.x
        3 x: LDS_ADD_RET ____.x, R2.x, 1
        4 x: MOVA_INT ____.x, R2.y; y: ADD_INT R3.y, KC0[2].y, R2.x; z: MOV R3.z, LDS_OQ_A_POP
        5 x: MULADD R3[REL].x, R0.x, 0.5, R1[REL].y
    TEX
        VFETCH R4.xyzw, R3.y, b1 FORMAT(32) NUM(INT)
        GET_GRADIENTS_H R5.xyzw, R2.xy01, t0, s0
    LOOP_START_DX10 ADDR(out); again:
    ALU_PUSH_BEFORE
        0 x: PRED_SETGE_INT ____.x, R2.y, R0.x UPDATE_EXEC_MASK; y: ADD_INT R2.y, R2.y, 1
    JUMP ADDR(else); LOOP_BREAK ADDR(repeat); else:; ELSE ADDR(repeat) POP_CNT(1)
    MEM_SCRATCH WRITE_ACK, 0, R4.xyzw ELEM_SIZE(4)
    ALU_POP_AFTER; 0 x: LSHR_INT R5.x, R3.y, L.x; LITERALS 2
    repeat:; LOOP_END ADDR(again); out:; WAIT_ACK
    TEX; READ_SCRATCH R4.xyzw, R0.x ELEM_SIZE(4)
    MEM_RAT ADD_RTN, WRITE_IND_ACK, RAT0, R2.xyzw INDEX(R0) MARK
    EXPORT_DONE PIX0, R4.xyzw";

fn any_target(u: &mut Unstructured) -> Result<Target> {
    Ok(target(u.choose(&GENERATIONS)?))
}

/// Mostly zeros, since most fields of most forms are reserved or small.
fn sparse(u: &mut Unstructured) -> Result<u64> {
    let [a, b, c] = u.arbitrary::<[u64; 3]>()?;
    Ok(*u.choose(&[a, a & b, a & b & c])?)
}

/// An instruction is refused or read back as itself, and so is a word.
pub fn terascale_encode(u: &mut Unstructured) -> Result<bool> {
    let generation: Generation = u.arbitrary()?;
    macro_rules! round_trips {
        ($type:ty, $encode:ident, $decode:ident, $word:expr) => {{
            let instruction: $type = u.arbitrary()?;
            if let Ok(word) = $encode(&instruction, generation) {
                assert_eq!($decode(generation, word), Some(instruction), "{generation} {word:x?}");
            }
            let word = $word;
            let decoded = $decode(generation, word);
            if let Some(it) = decoded {
                assert_eq!($encode(&it, generation), Ok(word), "{generation} {word:x?} {it:?}");
            }
            decoded.is_some()
        }};
    }
    let decode_fetch = |generation, [low, high]: [u64; 2]| {
        decode_fetch(generation, u128::from(high) << 64 | u128::from(low))
    };
    Ok(round_trips!(Alu, encode_alu, decode_alu, sparse(u)?)
        | round_trips!(Cf, encode_cf, decode_cf, sparse(u)?)
        | round_trips!(Fetch, encode_fetch, decode_fetch, [sparse(u)?, sparse(u)? >> 32]))
}

/// The kernel or a compiled program, with a few bits or words changed.
fn damaged_code(u: &mut Unstructured) -> Result<Vec<u8>> {
    if u.ratio(1, 3)? {
        return Sample::choose(u)?.damaged_code(u);
    }
    let cayman = u.arbitrary()?;
    let (chip, end) = if cayman { ("cayman", "CF_END") } else { ("cypress", "NOP END_OF_PROGRAM") };
    let mut bytes = code(&format!("{KERNEL}; {end}"), chip);
    for _ in 0..u.int_in_range(1..=3)? {
        let words = bytes.as_chunks_mut::<8>().0;
        let word = &mut words[u.choose_index(words.len())?];
        let flipped = u64::from_le_bytes(*word) ^ 1 << u.int_in_range(0..=63)?;
        *word = if u.ratio(1, 4)? { sparse(u)? } else { flipped }.to_le_bytes();
    }
    Ok(bytes)
}

/// Any words are listed and checked, their listing assembles to the same bytes, and as a kernel they
/// run to their end or trap.
pub fn terascale_decode(u: &mut Unstructured) -> Result<bool> {
    let (target, code) = (any_target(u)?, damaged_code(u)?);
    assert_round_trip(&code, target);
    findings(&code, target, Limits::default());
    let mut kernel = Kernel {
        grid: [1; 3],
        block: [u.int_in_range(1..=40)?, 1, 1],
        buffers: vec![vec![7; 256]],
        shared_bytes: 256,
        local_bytes: 64,
        step_limit: Some(2000),
        ..Kernel::default()
    };
    let _ = launch(Code::new(&code, target).unwrap(), &mut kernel);
    Ok(true)
}

/// A damaged listing is refused with a place, or gives code that survives a listing of its own.
pub fn terascale_listing(u: &mut Unstructured) -> Result<bool> {
    let target = any_target(u)?;
    let text = match u.arbitrary()? {
        true => listing(&damaged_code(u)?, target),
        false => KERNEL.replace(';', "\n"),
    };
    Ok(assert_refused_or_round_trip(&super::damaged_text(&text, u)?, target))
}
