//! The table of chips.

use core::fmt;

/// An instruction set, with the revision where it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Isa {
    /// Fermi.
    Sm20,
    /// The first Kepler chips: Fermi's encoding, with control words.
    Sm30,
    /// The later Kepler chips, with an encoding of their own and 255 registers.
    Sm35,
    /// The first Maxwell chips.
    Sm50,
    /// The later Maxwell chips, which add `MUFU.SQRT`.
    Sm52,
    /// The Maxwell of the Tegra X1 and the Nintendo Switch.
    Sm53,
    /// The first TeraScale chips.
    R600,
    /// The second TeraScale generation, and the Wii U.
    R700,
    /// TeraScale 2, the first with compute and tessellation shaders.
    Evergreen,
    /// TeraScale 3, with four slots in a bundle.
    Cayman,
}

impl Isa {
    /// Whether it is one of Maxwell's, which share an encoding.
    pub const fn is_maxwell(self) -> bool {
        matches!(self, Self::Sm50 | Self::Sm52 | Self::Sm53)
    }

    pub(crate) const fn is_kepler(self) -> bool {
        matches!(self, Self::Sm30 | Self::Sm35)
    }

    /// Whether it is one of Fermi's, Kepler's or Maxwell's.
    pub const fn is_nvidia(self) -> bool {
        matches!(self, Self::Sm20) || self.is_kepler() || self.is_maxwell()
    }
}

/// A chip, or a generation of chips that run the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    name: &'static str,
    pub(crate) isa: Isa,
}

const fn chip(name: &'static str, isa: Isa) -> Target {
    Target { name, isa }
}

impl Target {
    /// The Nintendo Switch's chip.
    pub(crate) const GM20B: Self = chip("gm20b", Isa::Sm53);

    /// Every target.
    pub const ALL: &[Self] = &[
        chip("sm50", Isa::Sm50),
        chip("gm107", Isa::Sm50),
        chip("gm108", Isa::Sm50),
        chip("sm52", Isa::Sm52),
        chip("gm200", Isa::Sm52),
        chip("gm204", Isa::Sm52),
        chip("gm206", Isa::Sm52),
        chip("sm53", Isa::Sm53),
        Self::GM20B,
        chip("sm20", Isa::Sm20),
        chip("gf100", Isa::Sm20),
        chip("gf104", Isa::Sm20),
        chip("gf106", Isa::Sm20),
        chip("gf108", Isa::Sm20),
        chip("gf110", Isa::Sm20),
        chip("gf114", Isa::Sm20),
        chip("gf116", Isa::Sm20),
        chip("gf117", Isa::Sm20),
        chip("gf119", Isa::Sm20),
        chip("sm30", Isa::Sm30),
        chip("gk104", Isa::Sm30),
        chip("gk106", Isa::Sm30),
        chip("gk107", Isa::Sm30),
        chip("sm35", Isa::Sm35),
        chip("gk110", Isa::Sm35),
        chip("gk208", Isa::Sm35),
        chip("gk20a", Isa::Sm35),
        chip("r600", Isa::R600),
        chip("rv670", Isa::R600),
        // The chip R600 itself: `r600` names the generation, and stands for RV670.
        chip("hd2900", Isa::R600),
        chip("rv610", Isa::R600),
        chip("rv620", Isa::R600),
        chip("rv630", Isa::R600),
        chip("rv635", Isa::R600),
        chip("rs780", Isa::R600),
        chip("rs880", Isa::R600),
        chip("r700", Isa::R700),
        chip("rv770", Isa::R700),
        chip("rv710", Isa::R700),
        chip("rv730", Isa::R700),
        chip("rv740", Isa::R700),
        chip("latte", Isa::R700),
        chip("evergreen", Isa::Evergreen),
        chip("cypress", Isa::Evergreen),
        chip("hemlock", Isa::Evergreen),
        chip("juniper", Isa::Evergreen),
        chip("redwood", Isa::Evergreen),
        chip("cedar", Isa::Evergreen),
        chip("palm", Isa::Evergreen),
        chip("sumo", Isa::Evergreen),
        chip("sumo2", Isa::Evergreen),
        chip("barts", Isa::Evergreen),
        chip("turks", Isa::Evergreen),
        chip("caicos", Isa::Evergreen),
        chip("cayman", Isa::Cayman),
        chip("aruba", Isa::Cayman),
    ];

    /// The target with this name, in either case: a generation such as `sm53`, or a chip such as `gm20b`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|target| target.name.eq_ignore_ascii_case(name))
    }

    /// Its name, in lower case.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The instruction set that it runs.
    pub const fn isa(self) -> Isa {
        self.isa
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
