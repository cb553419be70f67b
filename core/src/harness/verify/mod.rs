//! Tests one compilation: the checker, then two bit-exact comparisons on seeded inputs.
//!
//! The first compares the raw IR with the IR after the optimisations that change no bit. The second
//! compares the IR that the back end got with the simulated machine code. On the way, the IR
//! is validated after each pass, and `allocation` proves each assignment of registers for all inputs.

mod batch;
mod outcome;
mod random;
mod steer;
mod suite;
#[cfg(test)]
mod tests;
mod trial;
mod uses;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::mem::MaybeUninit;

pub use batch::Batch;
pub use outcome::{Difference, Outcome, Spot};
pub use random::Random;
pub use suite::Suite;

use super::allocation::Checker;
use super::driver;
use crate::chip::{Abi, Target};
use crate::error::{Error, ErrorKind, Place, Result, internal};
use crate::harness::interpret::Interpreter;
use crate::interface::{Link, Program};
use crate::ir::{Folding, Shader, validate};
use crate::options::{Language, OptLevel, Options};
use crate::pass::{Form, Observer, Pass};
use crate::reference::{self, Finding, Limits};
use crate::storage::Storage;
use crate::{compile, front};

/// How much a comparison saw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Outputs and stored words that were compared. NaNs and undefined values are not.
    pub values: u64,
    /// The share of the IR's blocks that ran, from 0 to 1.
    pub coverage: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    Compile(Error),
    /// A pass left invalid IR.
    Invalid {
        pass: Pass,
        error: Error,
    },
    /// A back-end step has put a value where its reader may not find it.
    Allocation {
        /// The step.
        pass: Pass,
        /// The reader and the place, in words.
        fault: String,
    },
    /// The first of the checker's findings.
    Check(Finding),
    /// A pass changed a result.
    Pass {
        pass: Pass,
        difference: Difference,
    },
    /// The machine code does not do what the final IR does.
    Code(Difference),
}

type Verified<T> = core::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Compile(error)
    }
}

impl core::error::Error for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compile(error) => error.fmt(f),
            Self::Invalid { pass, error } => write!(f, "the IR is invalid after `{pass}`: {error}"),
            Self::Allocation { pass, fault } => write!(f, "`{pass}` misplaced a value: {fault}"),
            Self::Check(finding) => write!(f, "the code breaks a rule: {finding}"),
            Self::Pass { pass, difference } => write!(f, "`{pass}` changed a result: {difference}"),
            Self::Code(difference) => write!(f, "the code differs from the final IR: {difference}"),
        }
    }
}

/// Verifies the program that `input` and `options` gave. The report is of the second comparison.
pub fn verify(input: &[u8], options: &Options<'_>, program: &Program<'_>) -> Verified<Report> {
    check(program, options.abi)?;
    verify_optimizer(input, options)?;
    verify_code(input, options, program)
}

/// The first comparison alone, which needs no back end.
pub fn verify_optimizer(input: &[u8], options: &Options<'_>) -> Verified<Report> {
    // Linking and robust access change results on purpose, so they are left to the second comparison.
    let opt_level = options.opt_level.min(OptLevel::Exact);
    let options = &Options { opt_level, link: Link::NONE, robust_buffer_access: false, ..*options };
    let suite = record_raw(input, options)?;
    let replay = |shader: &Shader<'_>| {
        suite
            .replay(&mut Interpreter::new(shader).with_subgroup_size(subgroup_size(options.target)))
    };
    let optimize = |look: &mut Look<'_>| {
        observe(look, |memory, observer| {
            let context = &mut compile::start(options, memory)?;
            context.observer = Some(observer);
            let mut shader = front::read(input, context)?;
            compile::optimize(&mut shader, context).map(|()| replay(&shader))
        })
    };
    let Err(difference) = optimize(&mut |_, _| Ok(()))? else { return Ok(suite.report()) };
    // Only now is it worth finding out which pass is to blame.
    optimize(&mut |pass, shader| {
        replay(shader).map_err(|difference| Failure::Pass { pass, difference })
    })?
    .and(Err(difference))
    .map_err(|difference| Failure::Pass { pass: Pass::Final, difference })
}

/// Inputs for the shader as it was written, with its results. If an ABI would seat that shader's
/// variables elsewhere, the folded IR stands in for it, and so the folding goes untested.
pub fn record_raw(input: &[u8], options: &Options<'_>) -> Verified<Suite> {
    let folded = match options.language {
        Language::Glsl => with_read(input, options, Folding::Exact, seats)?,
        _ => BTreeMap::new(),
    };
    let record = |shader: &Shader<'_>| {
        Suite::record(shader, subgroup_size(options.target)).with_optional_zeros()
    };
    // Some ABIs seat only what live code uses, and it takes folding to see that `if (false)` is dead.
    let has_moved = |(key, seat)| folded.get(&key).is_some_and(|&other| other != seat);
    let raw = with_read(input, options, Folding::Off, |shader| {
        (!seats(shader).into_iter().any(has_moved)).then(|| record(shader))
    })?;
    raw.map_or_else(|| with_read(input, options, Folding::Exact, record), Ok)
}

fn with_read<T>(
    input: &[u8],
    options: &Options<'_>,
    folding: Folding,
    look: impl Fn(&Shader<'_>) -> T,
) -> Verified<T> {
    observe(&mut |_, _| Ok(()), |memory, observer| {
        let context = &mut compile::start(options, memory)?;
        context.folding = folding;
        let shader = front::read(input, context)?;
        observer(Pass::Read, Form::Ir(&shader))?;
        Ok(look(&shader))
    })
}

/// The location or binding of each input, output and resource, by its name.
fn seats(shader: &Shader<'_>) -> BTreeMap<String, u32> {
    let inputs = shader.inputs.iter().map(|it| (format!("in {}", it.name), it.location));
    let outputs = shader.outputs.iter().map(|it| (format!("out {}", it.name), it.location));
    let resources = shader.resources.iter().map(|it| (it.name.to_string(), it.binding));
    inputs.chain(outputs).chain(resources).collect()
}

/// The second comparison alone.
pub fn verify_code(input: &[u8], options: &Options<'_>, program: &Program<'_>) -> Verified<Report> {
    let suite = record_final(input, options)?;
    let simulator = driver::simulator(program, options.abi).map_err(Difference::Trap);
    simulator.and_then(|mut simulator| suite.replay(&mut *simulator)).map_err(Failure::Code)?;
    Ok(suite.report())
}

/// What the IR computes when it is ready for selection.
pub fn record_final(input: &[u8], options: &Options<'_>) -> Verified<Suite> {
    let mut suite = Suite::default();
    let mut record = |pass, shader: &Shader<'_>| {
        if pass == Pass::Final {
            suite = Suite::record(shader, subgroup_size(options.target));
        }
        Ok(())
    };
    observe(&mut record, |memory, observer| {
        let context = &mut compile::start(options, memory)?;
        context.observer = Some(observer);
        compile::translate(front::read(input, context)?, context).map(drop)
    })?;
    Ok(suite)
}

/// The checker alone, with the limits that the program declares.
pub fn check(program: &Program<'_>, abi: &Abi) -> Verified<()> {
    let emulators = abi.emulator_safe;
    let color_mask = program.state().terascale.map(|settings| settings.color_mask);
    let own =
        (program.code, Limits { emulators, color_mask, full_delays: true, ..Limits::of(program) });
    let copy = program.copy_shader.map(|copy| {
        (copy.code, Limits { emulators, ..Limits::new(copy.registers, copy.stack_entries) })
    });
    let mut first = None;
    for (code, limits) in [own].into_iter().chain(copy) {
        with_storage(|memory| {
            let report =
                |finding: Finding| first = first.or(Some(finding).filter(|it| !it.is_note));
            let banks = [(abi.data_bank, program.data)];
            reference::check_with_banks(code, &banks, program.target, limits, memory, report)
        })?;
    }
    first.map_or(Ok(()), |finding| Err(Failure::Check(finding)))
}

fn subgroup_size(target: Target) -> u32 {
    reference::terascale::Chip::of(target).map_or(32, |chip| chip.wavefront as u32)
}

type Look<'l> = dyn FnMut(Pass, &Shader<'_>) -> Verified<()> + 'l;

/// Runs `work` with an observer that validates the IR and shows it to `look`, and that proves each
/// allocation.
fn observe<T>(
    look: &mut Look<'_>,
    mut work: impl FnMut(&mut [MaybeUninit<u8>], &mut Observer<'_>) -> Result<T, Error>,
) -> Verified<T> {
    let mut failure = None;
    let mut checker = Checker::default();
    let mut verify = |pass, form: Form<'_, '_>| match form {
        Form::Ir(shader) => {
            let valid = with_storage(|memory| {
                validate(shader, Storage::new(memory)?.arena())
                    .map_err(|failure| failure.locate(Place::Value))
            });
            valid.map_err(|error| Failure::Invalid { pass, error })?;
            look(pass, shader)
        }
        Form::Machine(machine, _) => {
            (machine.dataflow().map_or(Ok(()), |form| checker.check(form)))
                .map_err(|fault| Failure::Allocation { pass, fault: fault.to_string() })
        }
    };
    let mut observer = |pass, form: Form<'_, '_>| {
        failure = verify(pass, form).err();
        if failure.is_some() { Err(internal!("verification failed")) } else { Ok(()) }
    };
    let result = with_storage(|memory| work(memory, &mut observer));
    failure.map_or_else(|| Ok(result?), Err)
}

/// Lends ever more memory until it is enough. Pages that are never touched cost nothing.
fn with_storage<T>(
    mut work: impl FnMut(&mut [MaybeUninit<u8>]) -> Result<T, Error>,
) -> Result<T, Error> {
    for bytes in [8 << 20, 128 << 20, 1 << 30] {
        let mut buffer = Vec::<u8>::new();
        if buffer.try_reserve_exact(bytes).is_err() {
            break;
        }
        match work(buffer.spare_capacity_mut()) {
            Err(error) if error.kind == ErrorKind::StorageFull => {}
            result => return result,
        }
    }
    Err(ErrorKind::StorageFull.into())
}
