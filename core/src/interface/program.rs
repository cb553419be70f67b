//! The result of a compilation.

use crate::chip::Target;
use crate::interface::{EmulatorFaults, Modes, Reflection, Stage, Usage};

/// A compiled shader. It borrows the storage that it was compiled in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Program<'s> {
    /// The chip that it is for.
    pub target: Target,
    /// Its stage.
    pub stage: Stage,
    /// The machine code, with no header.
    pub code: &'s [u8],
    /// Constant tables, which the driver binds to the ABI's data bank.
    pub data: &'s [u8],
    /// The register count that a driver must program.
    pub registers: u32,
    /// Bytes of private memory that each invocation needs, for indexed arrays and spills.
    pub local_bytes: u32,
    /// The deepest that the control-flow stack gets, in the chip's own entries.
    pub stack_entries: u32,
    /// On TeraScale chips, the second program that a geometry shader needs.
    pub copy_shader: Option<CopyShader<'s>>,
    /// What the shader declares, and the slots that its resources were given.
    pub reflection: Reflection<'s>,
    /// Where the console's emulators will differ from the chip. It is empty unless the ABI is
    /// [`emulator_safe`](crate::Abi::emulator_safe), and containers do not keep it.
    pub emulator_faults: EmulatorFaults,
    /// How much of the storage the compilation needed.
    pub peak_bytes: usize,
    pub(crate) modes: Modes,
    pub(crate) usage: Usage,
    /// The program header as a file had it, which may say less than the code needs.
    #[cfg(all(feature = "reference", any(feature = "any-nvidia", feature = "dksh")))]
    pub(crate) stored_header: Option<&'s [u8; 80]>,
    /// The GX2 structure and its tables as a file had them, or nothing.
    #[cfg(feature = "gsh")]
    pub(crate) gx2_structure: &'s [u8],
    #[cfg(feature = "any-terascale")]
    pub(crate) uniform_registers: bool,
    #[cfg(feature = "any-terascale")]
    pub(crate) feeds_geometry: bool,
    #[cfg(feature = "any-terascale")]
    pub(crate) feeds_tessellation: bool,
    #[cfg(feature = "any-terascale")]
    pub(crate) strip_adjacency: bool,
}

/// The program that runs in the vertex stage after a geometry shader, and exports what that has emitted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CopyShader<'s> {
    /// The machine code.
    pub code: &'s [u8],
    /// The register count that a driver must program.
    pub registers: u32,
    /// The stack size that a driver must program.
    pub stack_entries: u32,
}

impl<'s> Program<'s> {
    /// Code about which nothing else is known.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn bare(target: Target, stage: Stage, code: &'s [u8]) -> Self {
        Self::of_code(target, stage, code)
    }

    #[cfg(any(
        feature = "dksh",
        feature = "gsh",
        feature = "internals",
        all(feature = "assemble", feature = "text")
    ))]
    pub(crate) fn of_code(target: Target, stage: Stage, code: &'s [u8]) -> Self {
        Self {
            target,
            stage,
            code,
            data: &[],
            registers: 0,
            local_bytes: 0,
            stack_entries: 0,
            copy_shader: None,
            reflection: Reflection::default(),
            emulator_faults: EmulatorFaults::default(),
            peak_bytes: 0,
            modes: Modes::default(),
            usage: Usage::default(),
            #[cfg(all(feature = "reference", any(feature = "any-nvidia", feature = "dksh")))]
            stored_header: None,
            #[cfg(feature = "gsh")]
            gx2_structure: &[],
            #[cfg(feature = "any-terascale")]
            uniform_registers: false,
            #[cfg(feature = "any-terascale")]
            feeds_geometry: false,
            #[cfg(feature = "any-terascale")]
            feeds_tessellation: false,
            #[cfg(feature = "any-terascale")]
            strip_adjacency: false,
        }
    }

    /// The size of a compute shader's workgroup.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.modes.workgroup_size
    }

    /// Bytes of shared memory that each workgroup needs.
    pub fn shared_bytes(&self) -> u32 {
        self.modes.shared_bytes
    }

    /// Whether the invocations of a workgroup wait for one another, which takes a hardware barrier.
    pub fn uses_barrier(&self) -> bool {
        self.usage.barriers
    }

    /// The same code, with what another compiler's output does not say about it.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn described(self, modes: Modes, usage: Usage) -> Self {
        Self { modes, usage, ..self }
    }
}
