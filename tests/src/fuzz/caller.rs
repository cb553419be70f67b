//! What a caller chooses besides the shader: the storage, the options and the ABI.

use std::mem::MaybeUninit;

use arbitrary::{Result, Unstructured};
use warpsmith::{
    Abi, ErrorKind, Language, Numbering, OptLevel, Options, Program, SetSlots, Specialization,
    Stage, StreamOutput, Target, compile,
};

use super::EDGES;
use super::front::{DUMPS, MODULES, assert_compiles_cleanly};
use crate::programs::{AMPLE_BYTES, Case};

/// Mostly a small one.
fn number(u: &mut Unstructured) -> Result<u32> {
    let small = u.int_in_range(0..=20)?;
    let edge = *u.choose(EDGES)?;
    u.choose(&[small % 4, small % 4, small, 8 * small, edge]).copied()
}

fn shader(u: &mut Unstructured, target: Target) -> Result<(Language, Vec<u8>)> {
    Ok(match u.int_in_range(0..=2)? {
        0 => (Language::Spirv, u.choose(&MODULES)?.clone()),
        1 => (Language::Tgsi, u.choose(&DUMPS)?.clone().into()),
        _ => (Language::Ir, Case::from_bytes(u.bytes(u.len().min(512))?, &[target]).text.into()),
    })
}

fn abi(u: &mut Unstructured) -> Result<Abi> {
    let mut abi = *u.choose(&[Abi::GENERIC, Abi::GENERIC, Abi::DEKO3D, Abi::GX2])?;
    abi.emulator_safe = u.arbitrary()?;
    let (mut stage, mut set) = (abi.stages[0], SetSlots::default());
    for _ in 0..u.int_in_range(0..=2)? {
        let tables = [
            &mut stage.uniform_addresses,
            &mut stage.textures,
            &mut stage.images,
            &mut stage.image_records,
            &mut stage.storage_buffers,
        ];
        let mut fields =
            Vec::from_iter(tables.into_iter().flat_map(|it| [&mut it.offset, &mut it.slots]));
        fields.extend([&mut abi.driver_bank, &mut abi.data_bank, &mut abi.first_uniform_bank]);
        fields.extend([&mut abi.base_vertex, &mut abi.draw_index, &mut abi.workgroup_count]);
        fields.extend([&mut set.uniform, &mut set.storage, &mut set.texture, &mut set.image]);
        fields.push(&mut stage.uniform_banks);
        *u.choose_iter(fields)? = number(u)?;
        abi.stages.fill(stage);
    }
    if u.ratio(1, 4)? {
        (abi.numbering, abi.sets) = (Numbering::ByBinding, [Some(set); 8]);
        abi.push_constant_slot = Some(number(u)?);
    }
    Ok(abi)
}

fn stream_output(u: &mut Unstructured) -> Result<StreamOutput> {
    Ok(StreamOutput {
        location: u.arbitrary::<bool>()?.then_some(number(u)?),
        component: number(u)?,
        components: number(u)?,
        stream: number(u)?,
        buffer: number(u)?,
        offset: number(u)?,
    })
}

/// Any options and ABI are refused by name, or give code that passes the checker.
pub fn options(u: &mut Unstructured) -> Result<bool> {
    let mut options = Options::new(*u.choose(Target::ALL)?);
    let (abi, stream_outputs) = (abi(u)?, [stream_output(u)?, stream_output(u)?]);
    let specializations = [Specialization { id: number(u)?, bits: number(u)?.into() }];
    (options.abi, options.specializations) = (&abi, &specializations);
    options.stream_outputs = &stream_outputs[..*u.choose(&[0, 0, 0, 1, 2])?];
    options.opt_level = *u.choose(&[OptLevel::Full, OptLevel::Exact, OptLevel::None])?;
    options.max_registers = u.ratio(1, 3)?.then_some(number(u)?);
    options.stage = u.ratio(1, 16)?.then_some(*u.choose(Stage::ALL)?);
    (options.feeds_geometry, options.uniform_registers) = (u.ratio(1, 6)?, u.ratio(1, 6)?);
    let input;
    (options.language, input) = shader(u, options.target)?;
    options.feeds_tessellation = u.ratio(1, 6)?;
    (options.robust_buffer_access, options.strip_adjacency) = (u.ratio(1, 3)?, u.ratio(1, 3)?);
    Ok(assert_compiles_cleanly(&input, &options, false))
}

fn outcome<'s>(program: &Program<'s>) -> impl PartialEq + std::fmt::Debug + use<'s> {
    let needs = [program.registers, program.local_bytes, program.stack_entries];
    (program.code, program.data, needs, program.reflection, program.copy_shader.map(|it| it.code))
}

/// Storage of any size, address and contents gives the same program as ample storage, or is too
/// small; and whatever that leaves in it, the storage serves the next compilation.
pub fn storage(u: &mut Unstructured) -> Result<bool> {
    const ALIGNMENT: usize = align_of::<u64>();
    let mut options = Options::new(*u.choose(Target::ALL)?);
    let (dirt, skipped) = (u.arbitrary()?, u.int_in_range(0..=ALIGNMENT)?);
    let shares: [u16; 3] = u.arbitrary()?;
    let input;
    (options.language, input) = shader(u, options.target)?;
    let mut ample = Vec::<u8>::with_capacity(AMPLE_BYTES);
    let Ok(expected) = compile(&input, &options, ample.spare_capacity_mut()) else {
        return Ok(false);
    };
    let enough = expected.peak_bytes + ALIGNMENT;
    let mut memory = vec![MaybeUninit::new(dirt); skipped + enough];
    let sizes = shares.map(|share| enough * usize::from(share) / usize::from(u16::MAX));
    for size in sizes.into_iter().chain([enough]) {
        match compile(&input, &options, &mut memory[skipped..][..size]) {
            Ok(program) => assert_eq!(outcome(&program), outcome(&expected)),
            Err(error) => {
                assert!(error.kind == ErrorKind::StorageFull && size < enough, "{error}");
                assert!(error.storage_to_try > Some(size), "{error}");
            }
        }
    }
    Ok(true)
}
