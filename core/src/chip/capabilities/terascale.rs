//! What sets each chip apart, as far as the compiler cares.

use crate::chip::Target;
use crate::chip::terascale::Generation;

/// When `ALU_PUSH_BEFORE` loses its push, so that a separate `PUSH` must stand in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushBug {
    None,
    /// Near the boundary between two stack entries.
    AtEntryBoundary,
    InNestedLoops,
}

#[derive(Clone, Copy, Debug)]
pub struct Chip {
    generation: Generation,
    pub wavefront: u8,
    pub vertex_cache: bool,
    /// The earliest parts index registers through `MOVA_GPR_INT`.
    first_silicon: bool,
    /// Reading an indexed array in the group after a write to it gives a stale value.
    array_hazard: bool,
    push_bug: PushBug,
    /// The words that an item of the ring after a geometry shader must be a multiple of.
    pub ring_alignment: u8,
    /// Also brings the fused single-precision multiply-add.
    doubles: bool,
    /// The Wii U.
    latte: bool,
    /// The code keeps to forms that the Wii U's emulator reads as the chip does.
    pub for_cemu: bool,
}

impl Chip {
    pub fn of(target: Target, emulator_safe: bool) -> Option<Self> {
        let (name, generation) = match target.name() {
            name if cfg!(feature = "radeon") => (name, Generation::of(target.isa)?),
            "latte" => ("latte", Generation::R700),
            _ => return None,
        };
        let first_silicon = matches!(name, "hd2900" | "rv610" | "rv620" | "rv630" | "rv635");
        let large_evergreen = matches!(name, "evergreen" | "cypress" | "hemlock");
        Some(Self {
            generation,
            wavefront: match name {
                "rv610" | "rv620" | "rs780" | "rs880" => 16,
                "rv630" | "rv635" | "rv710" | "rv730" | "latte" | "cedar" | "palm" => 32,
                _ => 64,
            },
            vertex_cache: generation < Generation::Cayman
                && !matches!(name, "rv610" | "rv620" | "rs780" | "rs880" | "rv710")
                && !matches!(name, "cedar" | "palm" | "sumo" | "sumo2" | "caicos"),
            first_silicon,
            array_hazard: first_silicon || matches!(name, "rs780" | "rs880" | "r700" | "rv770"),
            push_bug: match generation {
                Generation::Cayman => PushBug::InNestedLoops,
                Generation::Evergreen if !large_evergreen && name != "juniper" => {
                    PushBug::AtEntryBoundary
                }
                _ => PushBug::None,
            },
            ring_alignment: match name {
                "rv610" => 32,
                "r600" | "hd2900" | "rv620" | "rv630" | "rv635" | "rv670" => 16,
                _ => 1,
            },
            doubles: large_evergreen || generation == Generation::Cayman,
            latte: name == "latte",
            for_cemu: name == "latte" && emulator_safe,
        })
    }

    // In a build for the Wii U alone these are constants, so it drops whatever they guard.

    #[inline]
    pub fn generation(&self) -> Generation {
        if cfg!(feature = "radeon") { self.generation } else { Generation::R700 }
    }

    #[inline]
    pub fn is_latte(&self) -> bool {
        !cfg!(feature = "radeon") || self.latte
    }

    #[inline]
    pub fn is_first_silicon(&self) -> bool {
        cfg!(feature = "radeon") && self.first_silicon
    }

    #[inline]
    pub fn has_array_hazard(&self) -> bool {
        cfg!(feature = "radeon") && self.array_hazard
    }

    #[inline]
    pub fn has_doubles(&self) -> bool {
        cfg!(feature = "radeon") && self.doubles
    }

    #[inline]
    pub fn push_bug(&self) -> PushBug {
        if cfg!(feature = "radeon") { self.push_bug } else { PushBug::None }
    }

    /// Evergreen or Cayman.
    #[inline]
    pub fn is_late(&self) -> bool {
        self.generation() >= Generation::Evergreen
    }

    /// Whether the code may have predicated instructions. Cemu ignores `PRED_SEL`, so Latte's has none.
    #[inline]
    pub fn predicates(&self) -> bool {
        !self.is_latte()
    }

    /// The constant-cache sets that an ALU clause can lock.
    #[inline]
    pub fn lock_sets(&self) -> usize {
        if self.is_late() { 4 } else { 2 }
    }

    #[inline]
    pub fn has_t_slot(&self) -> bool {
        self.generation() < Generation::Cayman
    }

    /// Those of an ALU group.
    #[inline]
    pub fn slots(&self) -> usize {
        4 + usize::from(self.has_t_slot())
    }

    /// The elements in an entry of the control-flow stack. A loop takes a whole entry.
    pub fn stack_entry(&self) -> u32 {
        if self.wavefront == 64 { 4 } else { 8 }
    }

    pub fn fetches_in_a_clause(&self) -> usize {
        if self.generation() == Generation::R600 { 8 } else { 16 }
    }
}
