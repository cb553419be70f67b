//! Stand-in drivers, which load a program into its chip's simulator and bind what its ABI expects.

pub mod nvidia;
pub mod terascale;

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::back::terascale::VertexAttribute;
use crate::chip::Abi;
use crate::interface::{Program, Stage};
use crate::reference::trace::Tracer;
use crate::reference::world::{Executor, Trap};

/// What the device's vertex buffer holds.
#[derive(Clone, Debug, Default)]
pub struct VertexLayout {
    pub attributes: Vec<VertexAttribute>,
    pub stride: u32,
}

/// The simulator of a program's chip, loaded with its encoded bytes.
pub fn simulator<'p>(
    program: &'p Program<'_>,
    abi: &'p Abi,
) -> Result<Box<dyn Executor + 'p>, Trap> {
    traced_simulator(program, abi, None, |_| None)
}

/// The same, with a tracer for each of its programs. That is asked for by the name of the stage,
/// or as `copy` for a copy shader. With a layout, TeraScale's vertex programs call a real fetch shader.
pub fn traced_simulator<'p>(
    program: &'p Program<'_>,
    abi: &'p Abi,
    layout: Option<&VertexLayout>,
    tracer: impl Fn(&'static str) -> Option<Tracer>,
) -> Result<Box<dyn Executor + 'p>, Trap> {
    let own = tracer(program.stage.name());
    Ok(if program.target.isa.is_nvidia() {
        Box::new(nvidia::Driver::new(program, abi)?.traced(own))
    } else {
        let driver = terascale::Driver::new(program, abi)?.traced(own, tracer("copy"));
        Box::new(match layout.filter(|_| program.stage == Stage::Vertex) {
            Some(layout) => driver.fetching(program, layout)?,
            None => driver,
        })
    })
}
