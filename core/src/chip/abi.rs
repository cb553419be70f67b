//! The contract between compiled code and the driver that runs it.

use super::Stage;

/// Where a driver puts resources and its own constants. Offsets are bytes into the driver's bank.
///
/// To describe another driver, copy a preset and change its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abi {
    /// It stays with the preset that was copied.
    pub(crate) predecessor: Option<Predecessor>,
    /// How sets and bindings become slots.
    pub numbering: Numbering,
    /// Under [`Numbering::ByBinding`], the slots of each descriptor set's binding 0.
    pub sets: [Option<SetSlots>; 8],
    /// Under [`Numbering::ByBinding`], the uniform slot of the push constants. Under [`Abi::GX2`]
    /// they give way to a block that is declared there.
    pub push_constant_slot: Option<u32>,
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
    /// Two floats from 0 to 1 for each sample: its place in the pixel. Without multisampling every
    /// slot holds the centre. With no slots, NVIDIA code can find only the sample that it shades.
    pub sample_positions: Table,
    /// Each stage's tables, in the order of [`Stage::ALL`].
    pub stages: [StageAbi; 6],
    /// Whether to use only the forms that the console's emulators read as the chip does, where there are any.
    pub emulator_safe: bool,
    /// The layout of an OpenGL storage block that names none, or `shared` or `packed`.
    pub storage_packing: Packing,
    /// How GLSL's inputs and outputs get the locations that the source does not give.
    pub locations: Locations,
    /// How resources get the bindings that the source does not give.
    pub bindings: Bindings,
    /// The layout of the uniforms outside blocks.
    pub loose_uniforms: LooseUniforms,
    /// Whether reflection lists a struct in a block by its parts, as in `bones[1].shift`.
    pub lists_struct_members: bool,
    /// Whether the driver has transform feedback. Without it, a captured output is refused.
    pub transform_feedback: bool,
    /// Whether the driver tells cull distances from clip distances. If not, writing one is refused.
    pub cull_distances: bool,
}

/// The rules for locations that the source does not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Locations {
    /// Each variable takes the first free locations: vertex inputs and fragment outputs in the order of
    /// their declarations, and varyings in the order of their names. A block stays whole.
    Plain,
    /// Those of uam and CafeGLSL. Vertex inputs and fragment outputs that no live code uses get none,
    /// and of the others the largest go first. Varyings go by name, each member of a block on its own,
    /// and never back into a gap.
    Mesa,
}

/// The rules for bindings that the source does not give. Each kind of resource is numbered apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bindings {
    /// A resource follows the highest binding so far, in the order of the declarations.
    AfterHighest,
    /// CafeGLSL's. The samplers that the code uses take the first free bindings. Uniform blocks take
    /// those from 1 on, the last declared first.
    FirstFree,
}

/// The layout of the block that holds the uniforms outside blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LooseUniforms {
    /// std140, in the order of the declarations.
    Std140,
    /// CafeGLSL's. Each scalar, vector and column starts at a multiple of 16 bytes, and a uniform that
    /// is never named is left out.
    Vectors,
}

/// The rules that give a block's members their offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packing {
    /// Arrays and structs are aligned to 16 bytes.
    Std140,
    /// Arrays and structs are aligned as their contents are.
    Std430,
}

/// How sets and bindings become slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbering {
    /// The resources that the code uses get consecutive slots, which reflection reports.
    Packed,
    /// A slot is the binding plus its set's first slot.
    ByBinding,
}

/// The compiler that a driver's GLSL was written for, and whose habits it may rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Predecessor {
    /// It defines `DEKO3D`, and keeps `texture2D` and its kin in every version.
    Uam,
    /// It takes a shader with no `#version` for GLSL 3.30.
    CafeGlsl,
}

/// The first slots of one descriptor set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SetSlots {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table {
    /// Where slot 0 is.
    pub offset: u32,
    /// How many slots there are.
    pub slots: u32,
}

const fn table(offset: u32, slots: u32) -> Table {
    Table { offset, slots }
}

/// A graphics stage sees 18 constant banks and a dispatch 8; the driver and the data take two.
const GRAPHICS_UNIFORM_BANKS: u32 = 16;
const COMPUTE_UNIFORM_BANKS: u32 = 6;

const fn generic_stage(uniform_banks: u32) -> StageAbi {
    StageAbi {
        uniform_banks,
        // First, since independent disassemblers confirm only the low 8 bits of Kepler's handle field.
        textures: table(0x20, 4096),
        uniform_addresses: table(0x4100, 96),
        storage_buffers: table(0x4400, 128),
        images: table(0x4c00, 256),
        image_records: table(0x5000, 128),
        storage_alignment: 16,
    }
}

const fn deko3d_stage(record: u32) -> StageAbi {
    StageAbi {
        uniform_banks: GRAPHICS_UNIFORM_BANKS,
        uniform_addresses: table(0, 0),
        textures: table(record, 32),
        images: table(record + 0x80, 8),
        image_records: table(0, 0),
        storage_buffers: table(record + 0xa0, 16),
        storage_alignment: 16,
    }
}

impl Abi {
    /// Takes any sets and bindings, and reports their slots by reflection.
    pub const GENERIC: Self = Self {
        predecessor: None,
        numbering: Numbering::Packed,
        sets: [None; 8],
        push_constant_slot: None,
        driver_bank: 0,
        data_bank: 1,
        first_uniform_bank: 2,
        base_vertex: 0,
        base_instance: 4,
        draw_index: 8,
        workgroup_count: 0xc,
        sample_positions: table(0x4080, 16),
        stages: {
            let mut stages = [generic_stage(GRAPHICS_UNIFORM_BANKS); 6];
            stages[Stage::Compute as usize] = generic_stage(COMPUTE_UNIFORM_BANKS);
            stages
        },
        emulator_safe: false,
        storage_packing: Packing::Std430,
        locations: Locations::Plain,
        bindings: Bindings::AfterHighest,
        loose_uniforms: LooseUniforms::Std140,
        lists_struct_members: false,
        transform_feedback: true,
        cull_distances: true,
    };

    /// The Nintendo Switch homebrew library deko3d: one descriptor set and no push constants.
    pub const DEKO3D: Self = Self {
        predecessor: Some(Predecessor::Uam),
        numbering: Numbering::ByBinding,
        sets: {
            let mut sets = [None; 8];
            sets[0] = Some(SetSlots { uniform: 0, storage: 0, texture: 0, image: 0 });
            sets
        },
        stages: [
            deko3d_stage(0x10),
            deko3d_stage(0x1b0),
            deko3d_stage(0x350),
            deko3d_stage(0x4f0),
            deko3d_stage(0x690),
            StageAbi {
                uniform_banks: COMPUTE_UNIFORM_BANKS,
                uniform_addresses: table(0x20, 16),
                // uam's compute shaders move single words, so applications bind at any of them.
                storage_alignment: 4,
                ..deko3d_stage(0xa0)
            },
        ],
        emulator_safe: true,
        storage_packing: Packing::Std140,
        locations: Locations::Mesa,
        transform_feedback: false,
        cull_distances: false,
        // uam reads a table at 0x830, which deko3d never fills.
        sample_positions: table(0, 0),
        ..Self::GENERIC
    };

    /// The Wii U's GX2: one descriptor set, and the uniforms outside blocks in block 0 or in registers.
    pub const GX2: Self = Self {
        predecessor: Some(Predecessor::CafeGlsl),
        numbering: Numbering::ByBinding,
        sets: Self::DEKO3D.sets,
        push_constant_slot: Some(0),
        emulator_safe: true,
        storage_packing: Packing::Std140,
        locations: Locations::Mesa,
        bindings: Bindings::FirstFree,
        loose_uniforms: LooseUniforms::Vectors,
        lists_struct_members: true,
        ..Self::GENERIC
    };

    /// Whether it is GX2's, or was copied from that.
    #[cfg(feature = "compiler")]
    pub(crate) fn is_for_gx2(&self) -> bool {
        self.predecessor == Some(Predecessor::CafeGlsl)
    }

    /// The first slots of a descriptor set, if bindings decide the slots and the ABI has that set.
    #[cfg(feature = "compiler")]
    pub(crate) fn bound_set(&self, set: u32) -> Option<SetSlots> {
        self.sets
            .get(set as usize)
            .copied()
            .flatten()
            .filter(|_| self.numbering == Numbering::ByBinding)
    }

    /// The tables of one stage.
    pub const fn stage(&self, stage: Stage) -> &StageAbi {
        &self.stages[stage as usize]
    }
}
