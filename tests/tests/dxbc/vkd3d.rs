//! Our code from bytecode, against our code from the SPIR-V that vkd3d makes of that bytecode.
//!
//! Inputs are found on which the SPIR-V is defined, both programs run on them in the chip's simulator, and
//! every defined bit of the results must be equal. Both have only the optimisations that change no bit.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use spirv::{Decoration, Op};
use warpsmith::internals::harness::driver;
use warpsmith::internals::harness::verify::{self, Difference, Spot, Suite};
use warpsmith::internals::interface::Attribute;
use warpsmith::{
    Abi, ErrorKind, Language, OptLevel, Options, Program, Reflection, Resource, ResourceKind,
    Target, compile,
};
use warpsmith_tests::dxbc::samples;
use warpsmith_tests::programs::AMPLE_BYTES;
use warpsmith_tests::spirv::sample;
use warpsmith_tests::{files_ending, files_in};

const TARGETS: [&str; 2] = ["sm53", "evergreen"];

#[derive(Debug, PartialEq)]
enum Verdict {
    Equal,
    /// No input gave a defined result.
    Empty,
    Refused(String),
    /// vkd3d has refused the bytecode, or we its SPIR-V.
    NoPeer(String),
    Differs(String),
    /// The bytecode's own program has failed verification.
    Faulty(String),
}

fn vkd3d(arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new("vkd3d-compiler");
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("vkd3d-compiler");
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let complaint =
        String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned();
    if output.status.success() { Ok(output.stdout) } else { Err(complaint) }
}

/// Where each instruction starts, and its opcode.
fn instructions(words: &[u32]) -> Vec<(usize, Option<Op>)> {
    const HEADER_WORDS: usize = 5;
    let next = |&at: &usize| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len());
    let starts = std::iter::successors(Some(HEADER_WORDS), next);
    starts.map(|at| (at, Op::from_u32(words[at] & 0xffff))).collect()
}

/// vkd3d numbers its bindings in order, and puts the patch constants after the control points. Its
/// variables are named as their registers are, and a counter as its buffer is.
fn with_our_numbers(module: &[u8], ours: &Reflection) -> Vec<u8> {
    let mut words: Vec<_> = module.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let (mut registers, mut decorations, mut seen) =
        (HashMap::new(), HashMap::new(), HashSet::new());
    for (at, op) in instructions(&words) {
        if op == Some(Op::Name) {
            let name = module[4 * at + 8..].split(|&byte| byte == 0).next().unwrap();
            let name = str::from_utf8(name).unwrap();
            let number = name.rsplit(|c: char| !c.is_ascii_digit()).next().unwrap().parse::<u32>();
            registers.insert(words[at + 1], (u32::from(!seen.insert(name)), number.unwrap_or(0)));
        } else if op == Some(Op::Decorate) {
            decorations.insert((words[at + 1], Decoration::from_u32(words[at + 2])), at + 3);
        }
    }
    let mut patch_locations = Vec::new();
    for (&(id, decoration), &at) in &decorations {
        match decoration {
            Some(Decoration::DescriptorSet) => words[at] = registers[&id].0,
            Some(Decoration::Binding) => words[at] = registers[&id].1,
            Some(Decoration::Patch) => {
                patch_locations.extend(decorations.get(&(id, Some(Decoration::Location))))
            }
            _ => {}
        }
    }
    let constants = ours.inputs.iter().chain(ours.outputs).filter(|it| it.per_patch);
    let ours = constants.map(|it| it.location).min().unwrap_or(0);
    let theirs = patch_locations.iter().map(|&at: &usize| words[at]).min().unwrap_or(0);
    patch_locations.into_iter().for_each(|at| words[at] = words[at] - theirs + ours);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Vulkan has a shader write the size of its points. In Direct3D it is always 1, and no output.
fn is_point_size(spot: Spot, expected: u32) -> bool {
    let (Spot::Output { attribute, .. } | Spot::Emitted { attribute, .. }) = spot else {
        return false;
    };
    attribute == Attribute::POINT_SIZE && expected == 1f32.to_bits()
}

/// The bindings of the storage buffers.
fn buffers(reflection: &Reflection) -> BTreeSet<u32> {
    let is_buffer = |it: &&Resource| it.kind == ResourceKind::StorageBuffer && it.set == 0;
    reflection.resources.iter().filter(is_buffer).map(|it| it.binding).collect()
}

fn translate(bytecode: &[u8], ours: &Reflection) -> Result<Vec<u8>, String> {
    let kind = if buffers(ours).is_empty() { "buffer-texture" } else { "storage-buffer" };
    let module = vkd3d(&["-x", "dxbc-tpf", &format!("--buffer-uav={kind}")], bytecode)?;
    Ok(with_our_numbers(&module, ours))
}

/// Each word in which a chip's result is not the IR's, as its roundings allow, with both values. Two
/// programs with the same departures have the same results.
fn departures(suite: &Suite, program: &Program) -> Result<Vec<(Spot, u32, u32)>, Difference> {
    let (mut simulator, mut all) =
        (driver::simulator(program, &Abi::GENERIC).map_err(Difference::Trap)?, Vec::new());
    suite.replay_loosely(&mut *simulator, &mut |spot, expected, found| {
        all.extend((!is_point_size(spot, expected)).then_some((spot, expected, found)));
        true
    })?;
    Ok(all)
}

fn compare(bytecode: &[u8], target: &str) -> Result<(), Verdict> {
    let mut full = Options::new(Target::from_name(target).unwrap());
    full.language = Language::Dxbc;
    let [mut exact, mut peer] = [full; 2];
    (exact.opt_level, peer.opt_level, peer.language) =
        (OptLevel::Exact, OptLevel::Exact, Language::Spirv);
    let [mut first, mut second] = [(); 2].map(|()| Box::new_uninit_slice(AMPLE_BYTES));
    let refusal = |error: warpsmith::Error| match error.kind {
        ErrorKind::Internal(_) | ErrorKind::Unencodable(_) => Verdict::Faulty(error.to_string()),
        kind => Verdict::Refused(kind.to_string()),
    };
    let program = compile(bytecode, &full, &mut first).map_err(refusal)?;
    verify::verify(bytecode, &full, &program).map_err(|it| Verdict::Faulty(it.to_string()))?;

    let ours = compile(bytecode, &exact, &mut first).map_err(refusal)?;
    let module = translate(bytecode, &ours.reflection)
        .map_err(|it| Verdict::NoPeer(format!("vkd3d: {it}")))?;
    let theirs =
        compile(&module, &peer, &mut second).map_err(|it| Verdict::NoPeer(it.kind.to_string()))?;
    if buffers(&ours.reflection) != buffers(&theirs.reflection) {
        return Err(Verdict::NoPeer(
            "vkd3d gives typed and raw buffers one kind of binding".into(),
        ));
    }
    let suite = verify::record_raw(&module, &peer).map_err(|it| Verdict::NoPeer(it.to_string()))?;
    let expected = departures(&suite, &theirs).map_err(|it| Verdict::NoPeer(it.to_string()))?;
    let found = departures(&suite, &ours).map_err(|it| Verdict::Differs(it.to_string()))?;
    if let Some(index) =
        (0..expected.len().max(found.len())).find(|&it| expected.get(it) != found.get(it))
    {
        return Err(Verdict::Differs(format!(
            "{:x?}, not {:x?}",
            found.get(index),
            expected.get(index)
        )));
    }
    if suite.report().values == 0 { Err(Verdict::Empty) } else { Ok(()) }
}

/// Prints a verdict for each target too.
fn verdicts(path: &Path, bytecode: &[u8]) -> [Verdict; 2] {
    TARGETS.map(|target| {
        let verdict = compare(bytecode, target).err().unwrap_or(Verdict::Equal);
        println!("{}\t{target}\t{verdict:?}", path.display());
        verdict
    })
}

/// Each line such as `// ps_5_0 shade` names an entry point.
fn compiled_samples() -> Vec<(PathBuf, Vec<u8>)> {
    let mut compiled = Vec::new();
    for path in files_ending(sample("dxbc"), "hlsl") {
        let text = fs::read_to_string(&path).unwrap();
        let entries = text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(' '));
        for (profile, entry) in entries.filter(|(profile, _)| profile.contains("s_")) {
            let bytecode = vkd3d(
                &["-x", "hlsl", "-b", "dxbc-tpf", "-p", profile, "-e", entry],
                text.as_bytes(),
            );
            compiled.push((path.join(entry), bytecode.unwrap()));
        }
    }
    compiled
}

#[test]
#[ignore = "needs vkd3d-compiler"]
fn our_shaders_compute_what_vkd3ds_spirv_computes() {
    let mut all = [samples(), compiled_samples()].concat();
    // vkd3d has no subroutines, and drops the vertices of a second stream.
    all.retain(|(path, _)| !path.ends_with("flow.asm") && !path.ends_with("streams.asm"));
    let all: Vec<_> = all.iter().flat_map(|(path, bytecode)| verdicts(path, bytecode)).collect();
    assert!(all.iter().all(|verdict| *verdict == Verdict::Equal));
}

/// Does nothing unless `DXBC_FOLDERS` lists folders of containers, as `PATH` would.
#[test]
#[ignore = "needs vkd3d-compiler"]
fn other_shaders_compute_what_vkd3ds_spirv_computes() {
    let Some(folders) = env::var_os("DXBC_FOLDERS") else { return };
    let paths = env::split_paths(&folders).flat_map(files_in);
    let all: Vec<_> = paths.flat_map(|path| verdicts(&path, &fs::read(&path).unwrap())).collect();
    assert!(all.contains(&Verdict::Equal));
    assert_eq!(
        all.iter().filter(|it| matches!(it, Verdict::Differs(_) | Verdict::Faulty(_))).count(),
        0
    );
}
