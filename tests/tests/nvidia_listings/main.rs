//! The decoders and listings against nvdisasm, and what they must cover.

mod forms;
mod upstream;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use warpsmith::Target;
use warpsmith::internals::back::nvidia::encode::instruction_address;
use warpsmith::internals::chip::Isa;
use warpsmith::internals::chip::nvidia::{Instruction, Op};
use warpsmith::internals::reference::nvidia::{Code, Text, decode, timing};
use warpsmith_tests::fuzz::{self, nvidia_instructions::encoded};
use warpsmith_tests::shared;

const NOP: u64 = 0x50b0_0000_0007_0f00;
const NEUTRAL: u64 = 0x7e0;
const REUSE_SHIFT: u32 = 17;

/// Maxwell code from words and their control codes.
fn pack(slots: &[(u64, u64)]) -> Vec<u8> {
    let group = |group: &[(u64, u64)]| {
        let [a, b, c] = [0, 1, 2].map(|index| group.get(index).copied().unwrap_or((NOP, NEUTRAL)));
        [a.1 | b.1 << 21 | c.1 << 42, a.0, b.0, c.0]
    };
    slots.chunks(3).flat_map(group).flat_map(u64::to_le_bytes).collect()
}

fn listing(code: &[u8], target: &str) -> String {
    let mut text = String::new();
    warpsmith::disassemble(code, Target::from_name(target).unwrap(), &mut text).unwrap();
    text
}

#[test]
fn a_listing_keeps_every_bit() {
    let code = pack(&[
        (0x5980_0200_0038_0201, 0x2_2906),
        (0x5cb0_1580_0087_0a08, 0x7f1),
        (u64::MAX, 0x7f0),
        (0x0807_ffff_fff7_0201, 0x7f1),
    ]);
    let expected = "\
/*0008*/ @!P0 FFMA R1, R2.reuse, R3, R4; stall=6 yield wr=0 rd=1 wait=0,2 reuse=0
/*0010*/ F2I.FTZ.U32.F32.TRUNC R8, R8; stall=1 ignored=0x40000000000
/*0018*/ .word 0xffffffffffffffff; stall=0
/*0028*/ FADD32I R1, R2, +QNAN ; stall=1 nan=0x7fffffff
";
    assert_eq!(listing(&code[..0x30], "sm50"), expected);
}

#[test]
fn fermi_mixes_short_and_long_words() {
    let halves: [u32; 6] =
        [0x0c10_9c49, 0x8800_1dff, 0x0000_1de7, 0x8000_0000, 0x0000_1de7, 0x8000_0000];
    let code: Vec<u8> = halves.into_iter().flat_map(u32::to_le_bytes).collect();
    let expected = "\
/*0000*/ FADD R2, R1, R3; short
/*0004*/ EXIT; short
/*0008*/ EXIT;
/*0010*/ .word 0x00001de7; short
";
    assert_eq!(listing(&code[..20], "sm20"), expected);
}

#[test]
fn fermi_has_no_wide_decrement() {
    assert!(decode(Isa::Sm20, 0x1400_0000_0000_9e05, 0).is_some());
    assert_eq!(decode(Isa::Sm20, 0x1400_0000_0000_9e85, 0), None);
}

#[test]
fn square_root_needs_sm52() {
    let code = pack(&[(0x5080_0000_0087_0000, NEUTRAL)]);
    assert!(listing(&code, "sm50").contains(".word"));
    assert!(listing(&code, "sm52").contains("MUFU.SQRT R0, R0;"));
}

#[test]
fn code_that_ends_inside_a_word_is_refused() {
    let error = warpsmith::disassemble(&[0; 19], Target::ALL[0], &mut String::new()).unwrap_err();
    assert_eq!(error.place, Some(warpsmith::Place::Byte(16)));
}

#[test]
#[ignore = "needs ../shared"]
fn every_vector_has_nvdisasms_text() {
    let table = fs::read_to_string(shared().join("vectors/sm50/instructions.tsv")).unwrap();
    let hex = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).unwrap();
    let mut wrong = Vec::new();
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let decoded = decode(Isa::Sm53, hex(row[0]), hex(row[1]) as u32);
        let text = decoded.map(|decoded| Text::new(Isa::Sm53, decoded.instruction).to_string());
        if text.as_deref().unwrap_or("REJECTED").trim_end() != row[3] {
            wrong.push(format!("{}: {text:?}, not {}", row[0], row[3]));
        }
    }
    assert!(table.lines().count() > 3000 && wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each instruction's text by address, or what nvdisasm said against the code.
fn nvdisasm(code: &[u8], name: &str) -> Result<HashMap<u32, String>, String> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, code).unwrap();
    let output =
        Command::new("nvdisasm").args(["-b", "SM53", "-novliw"]).arg(&path).output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    let line = |line: &str| {
        let (address, rest) = line.trim().strip_prefix("/*")?.split_once("*/")?;
        let text = rest.split_once(';')?.0.split_whitespace().collect::<Vec<_>>().join(" ");
        Some((u32::from_str_radix(address, 16).ok()?, text))
    };
    Ok(String::from_utf8(output.stdout).unwrap().lines().filter_map(line).collect())
}

fn assert_agrees(code: &[u8], name: &str) {
    let theirs = nvdisasm(code, name).unwrap_or_else(|errors| {
        let addresses = errors
            .split("at address 0x")
            .skip(1)
            .filter_map(|rest| u32::from_str_radix(rest.get(..8)?, 16).ok());
        let slots = addresses.filter_map(|address| Code::new(code, Isa::Sm53).at(address));
        let rejected: Vec<_> = slots
            .map(|slot| {
                format!("{:016x} {}", slot.word, Text::new(Isa::Sm53, slot.instruction.unwrap()))
            })
            .collect();
        panic!("nvdisasm rejects {name}:\n{}", rejected.join("\n"))
    });
    let mut wrong = Vec::new();
    for slot in Code::new(code, Isa::Sm53).slots() {
        let text = slot.instruction.map(|instruction| {
            Text { isa: Isa::Sm53, instruction, control: slot.control }.to_string()
        });
        if text.as_deref().map(str::trim_end) != Some(&theirs[&slot.address]) {
            wrong.push(format!(
                "{:016x} {}   NOT   {}",
                slot.word,
                text.unwrap_or_default(),
                theirs[&slot.address]
            ));
        }
    }
    assert!(wrong.is_empty(), "{name}:\n{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared and nvdisasm"]
fn ptxas_kernels_have_nvdisasms_text() {
    let kernels = fs::read_dir(shared().join("foreign")).unwrap();
    let code: Vec<u8> = kernels
        .filter_map(|kernel| fs::read(kernel.unwrap().path().join("sm50.bin")).ok())
        .flatten()
        .collect();
    assert!(code.len() > 50_000);
    assert_agrees(&code, "kernels.bin");
}

/// Random words, with runs of equal bits so that fields often hold 0, `RZ` or `PT`.
fn random_words() -> impl Iterator<Item = u64> {
    let mut random = fastrand::Rng::with_seed(50);
    std::iter::repeat_with(move || {
        let mut word = random.u64(..);
        for _ in 0..random.u32(..8) {
            let run = ((1 << random.u32(3..24)) - 1) << random.u32(..40);
            word = if random.bool() { word | run } else { word & !run };
        }
        word
    })
}

/// Every flag and barrier that the checker allows on this instruction, or a random part of them.
fn allowed_control(instruction: &Instruction, noise: u64) -> u64 {
    let bits = timing::reuse_bits(instruction).into_iter().flatten();
    let reuse = bits.fold(0, |mask, bit| mask | 1 << bit) & noise;
    let queued = matches!(timing::unit(instruction.op), timing::Unit::Queued(_));
    (reuse << REUSE_SHIFT) | if queued { 0x111 } else { 0x7f1 }
}

#[test]
#[ignore = "needs nvdisasm"]
fn random_words_that_decode_have_nvdisasms_text() {
    const EACH_OPERATION: usize = 600;
    let mut counts = HashMap::<std::mem::Discriminant<Op>, usize>::new();
    let mut slots = Vec::new();
    for word in random_words().take(6_000_000) {
        let Some(decoded) = decode(Isa::Sm53, word, 0) else { continue };
        let count = counts.entry(std::mem::discriminant(&decoded.instruction.op)).or_default();
        if *count < EACH_OPERATION {
            *count += 1;
            slots.push((word, allowed_control(&decoded.instruction, *count as u64)));
        }
    }
    println!("{} words of {} operations", slots.len(), counts.len());
    assert!(counts.len() > 100, "only {} operations were reached", counts.len());
    assert_agrees(&pack(&slots), "random.bin");
}

/// The reference decoder could share a misreading with the encoder, but nvdisasm cannot.
#[test]
#[ignore = "needs nvdisasm"]
fn generated_instructions_have_nvdisasms_text() {
    let mut counts = HashMap::<std::mem::Discriminant<Op>, usize>::new();
    let mut slots = Vec::new();
    for input in fuzz::seeded_inputs() {
        let address = instruction_address(Isa::Sm53, slots.len());
        let made = encoded(Isa::Sm53, address, &mut arbitrary::Unstructured::new(&input));
        let Ok(Some((instruction, word))) = made else { continue };
        fuzz::assert_decodes_to(Isa::Sm53, word, address, instruction);
        *counts.entry(std::mem::discriminant(&instruction.op)).or_default() += 1;
        slots.push((word, allowed_control(&instruction, input[0].into()) | NEUTRAL));
        if slots.len() == 120_000 {
            break;
        }
    }
    let rarest = counts.values().min().unwrap();
    println!("{} operations, each at least {rarest} times", counts.len());
    assert!(counts.len() > 100 && *rarest > 200);
    assert_agrees(&pack(&slots), "generated.bin");
}
