//! What `--abi` names: a preset, or a JSON file that changes one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use warpsmith::{
    Abi, Bindings, Locations, LooseUniforms, Numbering, Packing, SetSlots, Stage, Table,
};

use crate::failure::{Failure, Mark, Message, Result};
use crate::files;

const VERSION: u32 = 1;

pub struct NamedAbi {
    pub abi: Abi,
    pub preset: Preset,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    #[default]
    Generic,
    Deko3d,
    Gx2,
}

impl Preset {
    pub fn from_name(name: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(&name.to_string_lossy(), true).ok()
    }
}

impl From<Preset> for NamedAbi {
    fn from(preset: Preset) -> Self {
        let abi = match preset {
            Preset::Generic => Abi::GENERIC,
            Preset::Deko3d => Abi::DEKO3D,
            Preset::Gx2 => Abi::GX2,
        };
        Self { abi, preset, file: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default)]
    base: Preset,
    numbering: Option<NumberingName>,
    sets: Option<Vec<Option<Set>>>,
    push_constant_slot: Option<u16>,
    driver_bank: Option<u32>,
    data_bank: Option<u32>,
    first_uniform_bank: Option<u32>,
    base_vertex: Option<u32>,
    base_instance: Option<u32>,
    draw_index: Option<u32>,
    workgroup_count: Option<u32>,
    sample_positions: Option<FileTable>,
    #[serde(default)]
    stages: BTreeMap<String, StageTables>,
    emulator_safe: Option<bool>,
    storage_packing: Option<PackingName>,
    locations: Option<LocationsName>,
    bindings: Option<BindingsName>,
    loose_uniforms: Option<LooseUniformsName>,
    lists_struct_members: Option<bool>,
    transform_feedback: Option<bool>,
    cull_distances: Option<bool>,
}

/// Declares how a file spells one of the core's enums.
macro_rules! spelled {
    ($name:ident for $core:ident: $($variant:ident),*) => {
        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum $name {
            $($variant),*
        }

        impl From<$name> for $core {
            fn from(name: $name) -> Self {
                match name {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    };
}

spelled!(NumberingName for Numbering: Packed, ByBinding);
spelled!(PackingName for Packing: Std140, Std430);
spelled!(LocationsName for Locations: Plain, Mesa);
spelled!(BindingsName for Bindings: AfterHighest, FirstFree);
spelled!(LooseUniformsName for LooseUniforms: Std140, Vectors);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Set {
    uniform: u16,
    storage: u16,
    texture: u16,
    image: u16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StageTables {
    uniform_banks: Option<u32>,
    uniform_addresses: Option<FileTable>,
    textures: Option<FileTable>,
    images: Option<FileTable>,
    image_records: Option<FileTable>,
    storage_buffers: Option<FileTable>,
    storage_alignment: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileTable {
    offset: u32,
    slots: u32,
}

/// Copies the named fields that `from` has.
macro_rules! change {
    ($to:expr, $from:expr, $($field:ident),*) => {
        $(if let Some(value) = $from.$field {
            $to.$field = value.into();
        })*
    };
}

impl From<FileTable> for Table {
    fn from(FileTable { offset, slots }: FileTable) -> Self {
        Self { offset, slots }
    }
}

impl From<Set> for SetSlots {
    fn from(set: Set) -> Self {
        let mut slots = Self::default();
        [slots.uniform, slots.storage, slots.texture, slots.image] =
            [set.uniform, set.storage, set.texture, set.image].map(u32::from);
        slots
    }
}

pub fn load(name: &Path) -> Result<NamedAbi> {
    if let Some(preset) = Preset::from_name(name) {
        return Ok(preset.into());
    }
    if !name.exists() {
        let text = format!("`{}` is neither a preset ABI nor a file", name.display());
        return Err(Failure::usage(text));
    }
    let abi = parse(&files::read_text(name)?).map_err(|failure| failure.in_file(name))?;
    Ok(NamedAbi { file: Some(name.to_owned()), ..abi })
}

pub fn parse(text: &str) -> Result<NamedAbi> {
    let file: File = serde_json::from_str(text).map_err(|error| {
        Message::new(&error).at_line(text, error.line(), Mark::Column(error.column()))
    })?;
    if file.version != VERSION {
        return Err(Failure::new(format!(
            "version {} is unknown; expected {VERSION}",
            file.version
        )));
    }
    let mut named = NamedAbi::from(file.base);
    let abi = &mut named.abi;
    change!(abi, file, numbering, driver_bank, data_bank, first_uniform_bank, emulator_safe);
    change!(abi, file, base_vertex, base_instance, draw_index, workgroup_count);
    change!(abi, file, storage_packing, locations, bindings, loose_uniforms);
    change!(abi, file, lists_struct_members, transform_feedback, cull_distances, sample_positions);
    abi.push_constant_slot = file.push_constant_slot.map(u32::from).or(abi.push_constant_slot);
    if let Some(sets) = file.sets {
        if sets.len() > abi.sets.len() {
            return Err(Failure::new(format!("over the limit of {} sets", abi.sets.len())));
        }
        let mut sets = sets.into_iter();
        abi.sets.fill_with(|| sets.next().flatten().map(SetSlots::from));
    }
    for (name, tables) in file.stages {
        let unknown = || Failure::new(format!("`{name}` is not a stage"));
        let stage = &mut abi.stages[Stage::from_name(&name).ok_or_else(unknown)? as usize];
        change!(stage, tables, uniform_banks, uniform_addresses, textures, images, storage_buffers);
        change!(stage, tables, image_records, storage_alignment);
    }
    Stage::ALL.iter().try_for_each(|&stage| abi.check(stage))?;
    Ok(named)
}
