//! Decoders, listings, the checker and the simulators.
//!
//! Nothing here uses the compiler's code or tables, so that each side is a check on the other.

#[cfg(any(feature = "compiler", feature = "dksh"))]
pub mod counts;
pub mod nvidia;
#[cfg(feature = "simulator")]
mod rounding;
#[cfg(feature = "simulator")]
pub mod step;
pub mod terascale;
mod terms;
#[cfg(feature = "simulator")]
pub mod trace;
pub mod view;
#[cfg(feature = "simulator")]
pub mod world;

use core::fmt;
use core::mem::MaybeUninit;

#[cfg(any(feature = "compiler", feature = "dksh"))]
use crate::chip::Stage;
use crate::chip::Target;
use crate::error::{Error, ErrorKind, Place, Result, limit, malformed};
use crate::storage::Storage;

/// What a driver will provide for the code. `None`, the default, stands for all that the chip has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The number of registers.
    pub registers: Option<u32>,
    /// The size of the control-flow stack, in the chip's entries. [`check`] holds only TeraScale
    /// code to it, since how deep NVIDIA's stack gets depends on how a warp splits.
    pub stack: Option<u32>,
    /// NVIDIA: the bytes of local memory for each invocation.
    pub local_bytes: Option<u32>,
    /// NVIDIA: whether a compute shader declares no shared memory.
    pub lacks_shared_memory: bool,
    /// NVIDIA: whether it declares no barrier.
    pub lacks_barrier: bool,
    /// NVIDIA: the header of a graphics stage, which must declare all that the code does.
    pub header: Option<[u8; 80]>,
    /// Wii U: the `CB_SHADER_MASK` of a pixel shader, which must enable a target for each colour export.
    pub color_mask: Option<u32>,
    /// Wii U: whether a pixel shader's input has the point sprite bit.
    pub has_sprite_input: bool,
    /// Whether the console's emulators must read the code as the chip does.
    pub emulators: bool,
    /// `sm35`: whether the code must keep every delay in full, as this compiler's does and ptxas's does not.
    pub full_delays: bool,
}

impl Limits {
    /// Both limits, as a compiled program has them in `registers` and `stack_entries`.
    pub const fn new(registers: u32, stack: u32) -> Self {
        let (registers, stack) = (Some(registers), Some(stack));
        Self {
            registers,
            stack,
            local_bytes: None,
            lacks_shared_memory: false,
            lacks_barrier: false,
            header: None,
            color_mask: None,
            has_sprite_input: false,
            emulators: false,
            full_delays: false,
        }
    }

    /// All that a program declares. One from a DKSH or GSH file has the header that the file holds.
    #[cfg(any(feature = "compiler", feature = "dksh"))]
    pub fn of(program: &crate::interface::Program<'_>) -> Self {
        #[cfg(feature = "gsh")]
        let pixel = Some(program.gx2_structure).filter(|_| program.stage == Stage::Fragment);
        Self {
            local_bytes: Some(program.local_bytes),
            lacks_shared_memory: program.stage == Stage::Compute && program.shared_bytes() == 0,
            lacks_barrier: program.stage == Stage::Compute && !program.uses_barrier(),
            #[cfg(any(feature = "any-nvidia", feature = "dksh"))]
            header: program.stored_header.copied().or_else(|| program.program_header().ok()),
            #[cfg(feature = "gsh")]
            color_mask: pixel.and_then(terascale::gx2::color_mask),
            #[cfg(feature = "gsh")]
            has_sprite_input: pixel.is_some_and(terascale::gx2::has_sprite_input),
            ..Self::new(program.registers, program.stack_entries)
        }
    }
}

/// A rule that [`check`] found broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The [address](view::Instruction::address) of the instruction that breaks it, in bytes.
    pub address: u32,
    /// The rule's name, such as `read-too-soon`.
    pub rule: &'static str,
    /// What is wrong. The text is for people and may be reworded.
    pub message: &'static str,
    /// The address of the earlier instruction that it conflicts with, if there is one.
    pub cause: Option<u32>,
    /// Whether it only tells where an emulator will differ, with no way round. That is no failure.
    pub is_note: bool,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_note { "note: " } else { "" };
        write!(f, "{:#06x}: {kind}{}: {}", self.address, self.rule, self.message)?;
        self.cause.map_or(Ok(()), |cause| write!(f, " (see {cause:#06x})"))
    }
}

/// Writes the listing of raw machine code. A word that cannot be decoded becomes a `.word` line.
///
/// # Errors
/// If the code ends inside a word, or `out` fails.
pub fn disassemble(code: &[u8], target: Target, out: &mut impl fmt::Write) -> Result<(), Error> {
    whole_words(code, target)?;
    let written = match terascale::Code::new(code, target) {
        Some(code) => write!(out, "{}", terascale::Listing(code)),
        None => nvidia::write_listing(nvidia::Code::new(code, target.isa), out),
    };
    written.map_err(|fmt::Error| ErrorKind::WriteFailed.into())
}

/// Checks raw machine code for hazards and illegal instructions on every path, and reports each
/// finding in program order. Returns the number of those that are not notes.
///
/// # Errors
/// If the code ends inside a word, or `storage` is too small. Findings are not errors.
pub fn check(
    code: &[u8],
    target: Target,
    limits: Limits,
    storage: &mut [MaybeUninit<u8>],
    report: impl FnMut(Finding),
) -> Result<usize, Error> {
    check_with_banks(code, &[], target, limits, storage, report)
}

/// [`check`], with the number and the contents of each constant bank that comes with NVIDIA code, so that it
/// follows jump tables exactly. A program's `data` is in its ABI's `data_bank`.
pub fn check_with_banks(
    code: &[u8],
    banks: &[(u32, &[u8])],
    target: Target,
    limits: Limits,
    storage: &mut [MaybeUninit<u8>],
    mut report: impl FnMut(Finding),
) -> Result<usize, Error> {
    whole_words(code, target)?;
    let mut storage = Storage::new(storage)?;
    let frame = storage.frame();
    let mut count = 0;
    let mut report = |finding: Finding| {
        count += usize::from(!finding.is_note);
        report(finding);
    };
    match terascale::Code::new(code, target) {
        Some(code) => terascale::check(code, limits, &mut report),
        None => nvidia::check(
            nvidia::Code::new(code, target.isa),
            banks,
            limits,
            frame.arena(),
            &mut report,
        )?,
    }
    Ok(count)
}

pub(crate) fn whole_words(code: &[u8], target: Target) -> Result<(), Error> {
    let length = u32::try_from(code.len()).map_err(|_| limit!("bytes of code", u32::MAX))?;
    match length % nvidia::Code::new(code, target.isa).alignment() {
        0 => Ok(()),
        rest => Err(malformed!("the code ends inside a word")
            .at((length - rest) as usize)
            .locate(Place::Byte)),
    }
}
