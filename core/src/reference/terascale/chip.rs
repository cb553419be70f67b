//! What the reference tools know of each chip, apart from what the compiler believes.

use crate::chip::Target;
use crate::chip::terascale::Generation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    pub generation: Generation,
    pub wavefront: usize,
    pub doubles: bool,
    /// Registers are indexed through `MOVA_GPR_INT`.
    pub mova_gpr: bool,
    /// A relative write is not seen by the next group.
    pub relative_write_hazard: bool,
    /// A relative read gets the previous group's result for its base register.
    pub relative_read_hazard: bool,
    /// `ALU_PUSH_BEFORE` fails at the boundary of a stack entry.
    pub entry_push_bug: bool,
    /// The Wii U, whose driver numbers resources its own way and keeps no clause temporaries.
    pub gx2: bool,
}

impl Chip {
    /// `None` for another vendor's chip.
    pub fn of(target: Target) -> Option<Self> {
        let generation = Generation::of(target.isa)?;
        let among = |names: &[&str]| names.contains(&target.name());
        let wavefront = if among(&["rv610", "rv620", "rs780", "rs880"]) {
            16
        } else if among(&["rv630", "rv635", "rv710", "rv730", "latte", "cedar", "palm"]) {
            32
        } else {
            64
        };
        let early = among(&["hd2900", "rv610", "rv620", "rv630", "rv635"]);
        let big_evergreen = among(&["evergreen", "cypress", "hemlock"]);
        Some(Self {
            generation,
            wavefront,
            doubles: big_evergreen
                || generation == Generation::Cayman
                || among(&["r600", "rv670", "r700", "rv770", "rv740"]),
            mova_gpr: early,
            relative_write_hazard: early || among(&["r700", "rv770"]),
            relative_read_hazard: early,
            entry_push_bug: generation == Generation::Evergreen
                && !big_evergreen
                && !among(&["juniper"]),
            gx2: among(&["latte"]),
        })
    }

    #[cfg(feature = "simulator")]
    pub fn is_evergreen_or_later(&self) -> bool {
        self.generation >= Generation::Evergreen
    }

    /// Registers 124 to 127 live for one ALU clause, and are not part of a program's count.
    pub fn is_clause_temporary(&self, register: usize) -> bool {
        !self.gx2 && (124..128).contains(&register)
    }

    /// The stack elements that a loop takes.
    pub fn entry_elements(&self) -> u32 {
        if self.wavefront == 64 { 4 } else { 8 }
    }

    pub fn stack_elements(&self, loops: u32, pushes: u32) -> u32 {
        let reserved = match self.generation {
            Generation::R600 | Generation::R700 if pushes > 0 => 2,
            Generation::Evergreen if pushes > 0 => 1,
            Generation::Cayman if loops + pushes > 0 => 2,
            _ => 0,
        };
        self.entry_elements() * loops + pushes + reserved
    }

    /// The `STACK_SIZE` that a nesting needs. Its unit is four elements on every chip.
    pub fn stack_size(&self, loops: u32, pushes: u32) -> u32 {
        self.stack_elements(loops, pushes).div_ceil(4)
    }
}
