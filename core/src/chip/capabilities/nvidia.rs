//! What sets each NVIDIA chip apart, as far as the compiler cares.

use crate::chip::{Abi, Isa};

#[derive(Clone, Copy)]
pub struct RegisterFile {
    pub per_thread: u32,
    /// With this few a multiprocessor already holds all the warps that it can.
    pub free: u32,
    pub per_workgroup: u32,
}

/// What the code must say about when its instructions may issue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// Nothing: the hardware keeps its own time.
    Scoreboard,
    /// A delay for each instruction, and `TEXDEPBAR` before a texture's result is read.
    Delays,
    /// Stalls and barriers.
    Barriers,
}

/// How a texture operation's arguments are divided between its two vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextureArguments {
    /// By kind, with the numbers of the units in the layer's word. There are no handles.
    Units,
    /// The first four, then the rest, which are aligned to four words however few they are.
    Packed,
    /// By kind, with a handle.
    Handles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Images {
    /// Raw accesses through a unit.
    Units,
    /// Raw accesses to an address that the shader works out.
    Addresses,
    /// Accesses through a handle, which know the format.
    Formatted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SharedAtomics {
    /// A load takes a lock, and a store gives it back.
    Locks,
    /// The same, but the store can still fail, and says whether it did.
    FallibleLocks,
    Native,
}

#[derive(Clone, Copy)]
pub struct Chip {
    pub isa: Isa,
    pub registers: RegisterFile,
    pub timing: Timing,
    pub texture_arguments: TextureArguments,
    pub images: Images,
    pub shared_atomics: SharedAtomics,
    /// Global 64-bit atomics beyond addition and exchange.
    pub wide_atomics: bool,
    /// `RED`, an atomic with no result.
    pub reductions: bool,
    /// `MUFU.SQRT`
    pub square_root: bool,
    /// `HADD2`, `HMUL2` and `HFMA2` at full rate.
    #[cfg(feature = "narrow-types")]
    pub half_pairs: bool,
    /// `SHFL`
    pub shuffles: bool,
    /// `FSWZ`, which reads a neighbour in the quad by itself.
    pub quad_swizzle: bool,
    /// `IADD3` and `LOP3`.
    pub three_input_integers: bool,
    /// `XMAD`, which multiplies 16 bits at full rate.
    pub short_multiply: bool,
    /// `PSET` is worth using, to make a word from a predicate.
    pub predicate_to_word: bool,
    /// `POPC` counts the bits that two sources have in common.
    pub masked_bit_count: bool,
    /// `TEXS`, `TLDS` and `TLD4S`.
    pub short_textures: bool,
    /// `LDG` and `STG`. Without them, global memory is reached by generic addresses.
    pub global_space: bool,
    /// `LDC.128`
    pub four_word_constants: bool,
    /// `CS2R`
    pub fast_clock: bool,
    /// `ISBERD` finds an input vertex by its number in the warp, where `VILD` took that in its primitive.
    pub vertices_by_warp: bool,
    /// `SYNC` is an instruction, and not a flag on another.
    pub sync_instruction: bool,
    /// A fragment's depth is in the second register after its colours, even with no sample mask in the first.
    pub depth_skips_mask: bool,
    /// Every texture operation must say whether it ends a run of them.
    pub texture_phases: bool,
    /// No driver can move the samples, so `PIXLD.OFFSET` finds them.
    pub fixed_samples: bool,
    /// The code must suit the Switch's emulators too. See [`Chip::under`].
    pub emulated: bool,
}

impl Chip {
    pub fn of(isa: Isa) -> Self {
        let (fermi, kepler, maxwell) = (isa == Isa::Sm20, isa.is_kepler(), isa.is_maxwell());
        let (per_thread, free, per_workgroup) = match isa {
            Isa::Sm20 => (63, 20, 1 << 15),
            Isa::Sm30 => (63, 32, 1 << 16),
            // The Tegra chips, of which sm35 has one, give a workgroup only half of their registers.
            Isa::Sm35 | Isa::Sm53 => (255, 32, 1 << 15),
            _ => (255, 32, 1 << 16),
        };
        let (timing, texture_arguments, images, shared_atomics) = if fermi {
            (Timing::Scoreboard, TextureArguments::Units, Images::Units, SharedAtomics::Locks)
        } else if kepler {
            (
                Timing::Delays,
                TextureArguments::Packed,
                Images::Addresses,
                SharedAtomics::FallibleLocks,
            )
        } else {
            (Timing::Barriers, TextureArguments::Handles, Images::Formatted, SharedAtomics::Native)
        };
        Self {
            isa,
            registers: RegisterFile { per_thread, free, per_workgroup },
            timing,
            texture_arguments,
            images,
            shared_atomics,
            wide_atomics: isa >= Isa::Sm35,
            reductions: isa != Isa::Sm35,
            square_root: isa >= Isa::Sm52,
            #[cfg(feature = "narrow-types")]
            half_pairs: isa == Isa::Sm53,
            shuffles: !fermi,
            quad_swizzle: !maxwell,
            three_input_integers: maxwell,
            short_multiply: maxwell,
            predicate_to_word: maxwell,
            masked_bit_count: !maxwell,
            short_textures: maxwell,
            global_space: maxwell,
            four_word_constants: fermi,
            fast_clock: maxwell,
            vertices_by_warp: maxwell,
            sync_instruction: maxwell,
            depth_skips_mask: !fermi,
            texture_phases: !maxwell,
            fixed_samples: isa <= Isa::Sm50,
            emulated: false,
        }
    }

    /// The chip, as far as code under an ABI may use it.
    pub fn under(isa: Isa, abi: &Abi) -> Self {
        Self { emulated: abi.emulator_safe && isa.is_maxwell(), ..Self::of(isa) }
    }
}
