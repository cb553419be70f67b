//! Stand-in drivers, which load a program into its chip's simulator and bind what its ABI expects.

pub mod nvidia;
pub mod terascale;

use alloc::boxed::Box;

use crate::chip::Abi;
use crate::interface::Program;
use crate::reference::trace::Tracer;
use crate::reference::world::{Executor, Trap};

/// The simulator of a program's chip, loaded with its encoded bytes.
pub fn simulator<'p>(
    program: &'p Program<'_>,
    abi: &'p Abi,
) -> Result<Box<dyn Executor + 'p>, Trap> {
    traced_simulator(program, abi, |_| None)
}

/// The same, with a tracer for each of its programs. That is asked for by the name of the stage,
/// or as `copy` for a copy shader.
pub fn traced_simulator<'p>(
    program: &'p Program<'_>,
    abi: &'p Abi,
    tracer: impl Fn(&'static str) -> Option<Tracer>,
) -> Result<Box<dyn Executor + 'p>, Trap> {
    let own = tracer(program.stage.name());
    Ok(if program.target.isa.is_nvidia() {
        Box::new(nvidia::Driver::new(program, abi)?.traced(own))
    } else {
        Box::new(terascale::Driver::new(program, abi)?.traced(own, tracer("copy")))
    })
}
