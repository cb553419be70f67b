//! What a program's author must know, though the code is right.

#[cfg(feature = "any-terascale")]
mod wii_u;

use core::fmt;

use crate::interface::{Attribute, EmulatorFault, Member, Program, Stage};

/// The uniforms that the compiler adds to a Wii U program.
const SUPPLIED: [&str; 7] = [
    "__constant_tables",
    "__base_instance",
    "__base_vertex",
    "__draw_index",
    "__sample_positions",
    "__buffer_sizes",
    "__buffer_channels",
];

/// Its first word is `a[0x270]`, of which Mesa's `nvc0_program.c` warns.
const DOUBTFUL_LOCATION: u32 = 31;

/// Something that a program's author must know, though the code is right. It prints as a sentence.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Warning<'s> {
    /// A console's emulator will differ from the chip.
    Emulator(EmulatorFault),
    /// A deko3d queue needs this many bytes of scratch memory for each warp, which is more than its default.
    Deko3dScratch(u32),
    /// A Wii U application must upload this uniform, which the compiler has added.
    Upload(&'s Member<'s>),
    /// This uniform is packed more tightly than GX2's calls write the uniform registers, which is in
    /// whole vectors. A caller that is free to choose compiles for blocks instead.
    Packed(&'s Member<'s>),
    /// A Wii U program needs more than `GX2SetShaderMode` gives its stage.
    #[non_exhaustive]
    Gx2Budget {
        /// `"registers"` or `"stack entries"`.
        what: &'static str,
        /// How many the program needs.
        needed: u32,
        /// How many its stage has.
        budget: u32,
        /// Whether that is so only in a draw with a geometry shader.
        in_geometry_mode: bool,
    },
    /// An NVIDIA fragment shader reads location 31, which Mesa's OpenGL driver holds back.
    LastLocation,
}

impl Member<'_> {
    /// Whether the compiler added it, for a value that another driver than GX2 would supply.
    pub fn is_supplied(&self) -> bool {
        SUPPLIED.contains(&self.name)
    }
}

impl<'s> Program<'s> {
    /// Its warnings, with those for a deko3d application if `is_for_deko3d`.
    pub fn warnings(&self, is_for_deko3d: bool) -> impl Iterator<Item = Warning<'s>> + use<'s> {
        #[cfg(feature = "dksh")]
        let scratch = self.deko3d_scratch_bytes();
        #[cfg(not(feature = "dksh"))]
        let scratch = None;
        #[cfg(feature = "any-terascale")]
        let wii_u =
            (self.target.name() == "latte").then(|| self.wii_u_warnings()).into_iter().flatten();
        #[cfg(not(feature = "any-terascale"))]
        let wii_u = None;
        let faults = self.emulator_faults.iter().map(Warning::Emulator);
        let scratch = scratch.filter(|_| is_for_deko3d).map(Warning::Deko3dScratch);
        let is_doubtful = |input: Attribute| input.location() == Some(DOUBTFUL_LOCATION);
        let reads_last = self.target.isa.is_nvidia()
            && self.stage == Stage::Fragment
            && self.usage.inputs.iter().any(is_doubtful);
        let faults = faults.chain(reads_last.then_some(Warning::LastLocation));
        faults.chain(scratch).chain(wii_u)
    }
}

impl fmt::Display for Warning<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Emulator(fault) => {
                write!(f, "{}; the code is for the console", fault.description())
            }
            Self::Deko3dScratch(bytes) => write!(
                f,
                "this shader needs {bytes} bytes of scratch memory a warp, more than a deko3d queue has \
                 by default; set the queue's `perWarpScratchMemorySize` to at least that"
            ),
            Self::Packed(Member { name, .. }) => write!(
                f,
                "GX2 sets whole uniform registers, but `{name}` is packed within them; \
                 upload all the uniforms at once, or use the uniform mode `block`"
            ),
            Self::Gx2Budget { what, needed, budget, in_geometry_mode } => write!(
                f,
                "this shader needs {needed} {what}, but GX2 gives its stage {budget}{}; \
                 give it more with `GX2SetShaderModeEx`",
                if *in_geometry_mode { " in a draw with a geometry shader" } else { "" }
            ),
            Self::LastLocation => write!(
                f,
                "a fragment shader's input at location {DOUBTFUL_LOCATION} may not work on NVIDIA's \
                 chips; use a lower location"
            ),
            Self::Upload(Member { name, initial_value, .. }) => write!(
                f,
                "GX2 supplies nothing by itself, so the application must upload the uniform `{name}`{}",
                if initial_value.is_empty() { "" } else { ", which has an initial value" }
            ),
        }
    }
}
