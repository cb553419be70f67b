//! The preset ABIs, and those of the caller's own.

use core::mem::MaybeUninit;

use crate::error::Failure;
use crate::options::choose;
use crate::program::give;

/// Where the driver puts resources.
#[repr(C)]
pub enum Abi {
    /// Takes any sets and bindings, and reports their slots by reflection.
    Generic,
    /// The Nintendo Switch homebrew library deko3d.
    Deko3d,
    /// The Wii U's graphics library.
    Gx2,
}

/// An ABI of your own: fill one in with `warpsmith_preset_abi`, and change its fields. Offsets are bytes
/// into the driver's bank.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CustomAbi {
    /// The `WarpsmithAbi` that it began as, whose habits in reading GLSL it keeps.
    pub preset: u32,
    /// A `WarpsmithNumbering`.
    pub numbering: u32,
    /// When numbering by binding, the slots of each descriptor set's binding 0.
    pub sets: [SetSlots; 8],
    /// When numbering by binding, the uniform slot of the push constants, or -1.
    pub push_constant_slot: i32,
    /// The constant bank with the driver's values and tables.
    pub driver_bank: u32,
    /// The constant bank with the program's own constant data.
    pub data_bank: u32,
    /// The constant bank of uniform slot 0. Later slots follow it.
    pub first_uniform_bank: u32,
    /// The offset of the draw's base vertex.
    pub base_vertex: u32,
    /// The offset of the draw's base instance.
    pub base_instance: u32,
    /// The offset of the draw's index.
    pub draw_index: u32,
    /// The offset of a dispatch's three workgroup counts.
    pub workgroup_count: u32,
    /// Two floats from 0 to 1 for each sample: its place in the pixel.
    pub sample_positions: Table,
    /// Each stage's tables, at `stage - WARPSMITH_STAGE_VERTEX`.
    pub stages: [StageAbi; 6],
    /// Whether to use only the forms that the console's emulators read as the chip does, where there are any.
    pub emulator_safe: bool,
    /// The `WarpsmithPacking` of an OpenGL storage block that names none, or `shared` or `packed`.
    pub storage_packing: u32,
    /// A `WarpsmithLocations`.
    pub locations: u32,
    /// A `WarpsmithBindings`.
    pub bindings: u32,
    /// A `WarpsmithLooseUniforms`.
    pub loose_uniforms: u32,
    /// Whether reflection lists a struct in a block by its parts, as in `bones[1].shift`.
    pub lists_struct_members: bool,
    /// Whether the driver has transform feedback. Without it, a captured output is refused.
    pub transform_feedback: bool,
    /// Whether the driver tells cull distances from clip distances. If not, writing one is refused.
    pub cull_distances: bool,
}

/// The first slots of one descriptor set.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SetSlots {
    /// Whether the driver has this set.
    pub exists: bool,
    /// For uniform buffers.
    pub uniform: u32,
    /// For storage buffers.
    pub storage: u32,
    /// For textures and samplers.
    pub texture: u32,
    /// For storage images.
    pub image: u32,
}

/// One stage's tables in the driver's bank.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StageAbi {
    /// How many uniform slots are bound as constant banks.
    pub uniform_banks: u32,
    /// A 64-bit address for each uniform slot, through which the slots without a bank are read.
    pub uniform_addresses: Table,
    /// A 32-bit handle for each texture or sampler: the image in bits 0 to 19, the sampler above.
    pub textures: Table,
    /// A 32-bit handle for each storage image.
    pub images: Table,
    /// Before Maxwell, in place of a handle: 64 bytes for each storage image, with its address and layout.
    pub image_records: Table,
    /// 16 bytes for each storage buffer: a 64-bit address, a 32-bit size and padding.
    pub storage_buffers: Table,
    /// What NVIDIA code may take a storage buffer's address to be a multiple of: a power of two from 4.
    pub storage_alignment: u32,
}

/// An array in the driver's bank, indexed by slot.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Table {
    /// Where slot 0 is.
    pub offset: u32,
    /// How many slots there are.
    pub slots: u32,
}

/// How sets and bindings become slots.
#[repr(C)]
pub enum Numbering {
    /// The resources that the code uses get consecutive slots, which reflection reports.
    Packed,
    /// A slot is the binding plus its set's first slot.
    ByBinding,
}

/// The rules that give a block's members their offsets.
#[repr(C)]
pub enum Packing {
    /// Arrays and structs are aligned to 16 bytes.
    Std140,
    /// Arrays and structs are aligned as their contents are.
    Std430,
}

/// The rules for locations that the source does not give.
#[repr(C)]
pub enum Locations {
    /// Each variable takes the first free locations.
    Plain,
    /// Those of uam and CafeGLSL.
    Mesa,
}

/// The rules for bindings that the source does not give.
#[repr(C)]
pub enum Bindings {
    /// A resource follows the highest binding so far, in the order of the declarations.
    AfterHighest,
    /// CafeGLSL's.
    FirstFree,
}

/// The layout of the block that holds the uniforms outside blocks.
#[repr(C)]
pub enum LooseUniforms {
    /// std140, in the order of the declarations.
    Std140,
    /// CafeGLSL's: each scalar, vector and column starts at a multiple of 16 bytes.
    Vectors,
}

const PRESETS: &[&warpsmith::Abi] =
    &[&warpsmith::Abi::GENERIC, &warpsmith::Abi::DEKO3D, &warpsmith::Abi::GX2];
const NUMBERINGS: &[warpsmith::Numbering] =
    &[warpsmith::Numbering::Packed, warpsmith::Numbering::ByBinding];
const PACKINGS: &[warpsmith::Packing] = &[warpsmith::Packing::Std140, warpsmith::Packing::Std430];
const LOCATIONS: &[warpsmith::Locations] =
    &[warpsmith::Locations::Plain, warpsmith::Locations::Mesa];
const BINDINGS: &[warpsmith::Bindings] =
    &[warpsmith::Bindings::AfterHighest, warpsmith::Bindings::FirstFree];
const LOOSE_UNIFORMS: &[warpsmith::LooseUniforms] =
    &[warpsmith::LooseUniforms::Std140, warpsmith::LooseUniforms::Vectors];

pub(crate) fn preset(abi: u32) -> Result<&'static warpsmith::Abi, Failure> {
    choose(PRESETS, abi, "no such ABI")
}

/// Fills in the fields of a `WarpsmithAbi`, or returns false if there is no such preset.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_preset_abi(preset: u32, out: &mut MaybeUninit<CustomAbi>) -> bool {
    give(CustomAbi::of(preset), out)
}

fn index_of<T: PartialEq>(choices: &[T], choice: T) -> Option<u32> {
    (0..).zip(choices).find_map(|(index, it)| (*it == choice).then_some(index))
}

impl CustomAbi {
    fn of(preset: u32) -> Option<Self> {
        let abi = self::preset(preset).ok()?;
        Some(Self {
            preset,
            numbering: index_of(NUMBERINGS, abi.numbering)?,
            sets: abi.sets.map(SetSlots::of),
            push_constant_slot: abi.push_constant_slot.map_or(-1, u32::cast_signed),
            driver_bank: abi.driver_bank,
            data_bank: abi.data_bank,
            first_uniform_bank: abi.first_uniform_bank,
            base_vertex: abi.base_vertex,
            base_instance: abi.base_instance,
            draw_index: abi.draw_index,
            workgroup_count: abi.workgroup_count,
            sample_positions: Table::of(abi.sample_positions),
            stages: abi.stages.map(StageAbi::of),
            emulator_safe: abi.emulator_safe,
            storage_packing: index_of(PACKINGS, abi.storage_packing)?,
            locations: index_of(LOCATIONS, abi.locations)?,
            bindings: index_of(BINDINGS, abi.bindings)?,
            loose_uniforms: index_of(LOOSE_UNIFORMS, abi.loose_uniforms)?,
            lists_struct_members: abi.lists_struct_members,
            transform_feedback: abi.transform_feedback,
            cull_distances: abi.cull_distances,
        })
    }

    pub(crate) fn read(&self) -> Result<warpsmith::Abi, Failure> {
        let (mut abi, push_slot) = (*preset(self.preset)?, self.push_constant_slot);
        abi.numbering = choose(NUMBERINGS, self.numbering, "no such numbering")?;
        abi.sets = self.sets.map(SetSlots::read);
        abi.push_constant_slot = (push_slot != -1).then_some(push_slot.cast_unsigned());
        abi.driver_bank = self.driver_bank;
        abi.data_bank = self.data_bank;
        abi.first_uniform_bank = self.first_uniform_bank;
        abi.base_vertex = self.base_vertex;
        abi.base_instance = self.base_instance;
        abi.draw_index = self.draw_index;
        abi.workgroup_count = self.workgroup_count;
        abi.sample_positions = self.sample_positions.read();
        self.stages.iter().zip(&mut abi.stages).for_each(|(own, stage)| own.apply(stage));
        abi.emulator_safe = self.emulator_safe;
        abi.storage_packing = choose(PACKINGS, self.storage_packing, "no such packing")?;
        abi.locations = choose(LOCATIONS, self.locations, "no such rule for locations")?;
        abi.bindings = choose(BINDINGS, self.bindings, "no such rule for bindings")?;
        abi.loose_uniforms =
            choose(LOOSE_UNIFORMS, self.loose_uniforms, "no such layout of loose uniforms")?;
        abi.lists_struct_members = self.lists_struct_members;
        abi.transform_feedback = self.transform_feedback;
        abi.cull_distances = self.cull_distances;
        Ok(abi)
    }
}

impl SetSlots {
    fn of(set: Option<warpsmith::SetSlots>) -> Self {
        let warpsmith::SetSlots { uniform, storage, texture, image, .. } = set.unwrap_or_default();
        Self { exists: set.is_some(), uniform, storage, texture, image }
    }

    fn read(self) -> Option<warpsmith::SetSlots> {
        let mut set = warpsmith::SetSlots::default();
        (set.uniform, set.storage) = (self.uniform, self.storage);
        (set.texture, set.image) = (self.texture, self.image);
        self.exists.then_some(set)
    }
}

impl StageAbi {
    fn of(stage: warpsmith::StageAbi) -> Self {
        Self {
            uniform_banks: stage.uniform_banks,
            uniform_addresses: Table::of(stage.uniform_addresses),
            textures: Table::of(stage.textures),
            images: Table::of(stage.images),
            image_records: Table::of(stage.image_records),
            storage_buffers: Table::of(stage.storage_buffers),
            storage_alignment: stage.storage_alignment,
        }
    }

    fn apply(&self, stage: &mut warpsmith::StageAbi) {
        stage.uniform_banks = self.uniform_banks;
        stage.uniform_addresses = self.uniform_addresses.read();
        stage.textures = self.textures.read();
        stage.images = self.images.read();
        stage.image_records = self.image_records.read();
        stage.storage_buffers = self.storage_buffers.read();
        stage.storage_alignment = self.storage_alignment;
    }
}

impl Table {
    fn of(warpsmith::Table { offset, slots }: warpsmith::Table) -> Self {
        Self { offset, slots }
    }

    fn read(self) -> warpsmith::Table {
        warpsmith::Table { offset: self.offset, slots: self.slots }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unchanged_copy_is_its_preset() {
        for (index, &&preset) in (0..).zip(PRESETS) {
            assert_eq!(CustomAbi::of(index).unwrap().read().ok(), Some(preset));
        }
        assert!(CustomAbi::of(PRESETS.len() as u32).is_none());
    }

    /// So each field comes from the copy, and none from the preset that it names.
    #[test]
    fn the_fields_of_one_preset_turn_another_into_it() {
        let fields = |abi: warpsmith::Abi| format!("{abi:?}").split_once(',').unwrap().1.to_owned();
        for (index, &&wanted) in (0..).zip(PRESETS) {
            for preset in 0..PRESETS.len() as u32 {
                let abi = CustomAbi { preset, ..CustomAbi::of(index).unwrap() };
                assert_eq!(abi.read().ok().map(fields), Some(fields(wanted)));
            }
        }
    }
}
