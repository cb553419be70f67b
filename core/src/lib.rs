//! A GPU shader compiler that needs no heap, no driver and no vendor tool.
//!
//! [`compile`] turns a shader into machine code for a [`Target`], inside one buffer that the caller
//! lends. Each front end, back end and tool is a Cargo feature, so firmware pays only for its own.
//!
//! ```no_run
//! use core::mem::MaybeUninit;
//! use warpsmith::{Options, Target};
//!
//! let spirv = std::fs::read("sky.frag.spv")?;
//! let options = Options::new(Target::from_name("gm20b").unwrap());
//! let mut storage = [MaybeUninit::uninit(); 256 << 10];
//! let program = warpsmith::compile(&spirv, &options, &mut storage)?;
//! println!("{} bytes, {} registers", program.code.len(), program.registers);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For GPU simulators there are the modules `build`, `decode` and `simulate`, behind the features
//! `build`, `reference` and `simulator`. Whatever this documentation shows keeps working in later
//! releases. What the `internals` feature opens does not.

#![no_std]
#![cfg_attr(not(feature = "internals"), warn(missing_docs))]

#[cfg(feature = "simulator")]
extern crate alloc;
// `arbitrary`'s derived code names `std`.
#[cfg(any(test, feature = "arbitrary"))]
extern crate std;

#[cfg(feature = "assemble")]
mod assemble;
#[cfg(feature = "compiler")]
mod back;
#[cfg(feature = "build")]
pub mod build;
mod chip;
#[cfg(feature = "compiler")]
mod compile;
mod container;
#[cfg(feature = "reference")]
pub mod decode;
#[cfg(all(feature = "assemble", feature = "text"))]
mod description;
mod error;
#[cfg(feature = "compiler")]
mod front;
#[cfg(feature = "simulator")]
mod harness;
#[cfg(feature = "inspect")]
pub mod inspect;
#[cfg(any(feature = "compiler", feature = "dksh"))]
mod interface;
#[cfg(feature = "compiler")]
mod ir;
#[cfg(feature = "compiler")]
mod link;
#[cfg(feature = "compiler")]
mod lower;
mod names;
#[cfg(feature = "compiler")]
mod opt;
#[cfg(feature = "compiler")]
mod options;
#[cfg(feature = "compiler")]
mod pass;
#[cfg(feature = "compiler")]
mod pipeline;
#[cfg(feature = "reference")]
mod reference;
#[cfg(feature = "simulator")]
pub mod simulate;
#[cfg(any(feature = "compiler", feature = "dksh"))]
mod state;
mod storage;
#[cfg(feature = "simulator")]
pub mod verify;
#[cfg(feature = "compiler")]
mod warnings;

#[cfg(feature = "assemble")]
pub use assemble::assemble;
#[cfg(feature = "any-nvidia")]
pub use back::nvidia::Fixups;
#[cfg(feature = "any-terascale")]
pub use back::terascale::{VertexAttribute, VertexNumber, VertexPacking, write_fetch_shader};
pub use chip::{
    Abi, Bindings, Isa, Locations, LooseUniforms, Numbering, Packing, SetSlots, Stage, StageAbi,
    Table, Target,
};
#[cfg(feature = "compiler")]
pub use compile::compile;
#[cfg(feature = "dksh")]
pub use container::{read_dksh, write_dksh};
#[cfg(feature = "gsh")]
pub use container::{read_gsh, write_gsh};
#[cfg(all(feature = "assemble", feature = "text"))]
pub use description::assemble_programs;
pub use error::{Error, ErrorKind, Place};
#[cfg(feature = "compiler")]
pub use interface::Link;
#[cfg(any(feature = "compiler", feature = "dksh"))]
pub use interface::{
    BlendEquation, BlendEquations, Capture, CopyShader, DepthBound, Domain, EmulatorFault,
    EmulatorFaults, Interpolation, Member, Primitive, Program, Reflection, Resource, ResourceKind,
    Spacing, Subroutine, Variable, Winding,
};
#[cfg(feature = "compiler")]
pub use options::{
    Constant, Language, OptLevel, Options, Specialization, StreamOutput, estimate_storage, glsl,
};
#[cfg(feature = "compiler")]
pub use pass::Pass;
#[cfg(feature = "compiler")]
pub use pipeline::{PipelineError, Source, compile_pipeline, link};
#[cfg(feature = "reference")]
pub use reference::{Finding, Limits, check, check_with_banks, disassemble};
#[cfg(any(feature = "compiler", feature = "dksh"))]
pub use state::{Semantic, State, TeraScaleState, UsedVector};
#[cfg(feature = "compiler")]
pub use warnings::Warning;

/// A SHA-256 of this crate's sources and manifest. A cache of compiled shaders needs it in its keys,
/// since any change to the compiler can change the code.
#[cfg(feature = "source-digest")]
pub const SOURCE_DIGEST: [u8; 32] = *include_bytes!(concat!(env!("OUT_DIR"), "/source-digest"));

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
