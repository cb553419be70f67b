//! A GPU shader compiler that needs no heap, no driver and no vendor tool.

#![no_std]
// Each choice of features leaves another part of the instruction sets and passes unused. The build
// with `internals`, which the tools and the lints use, has all the warnings.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

#[cfg(feature = "simulator")]
extern crate alloc;
// `arbitrary`'s derived code names `std`.
#[cfg(any(test, feature = "arbitrary"))]
extern crate std;

#[cfg(feature = "assemble")]
mod assemble;
#[cfg(feature = "build")]
pub mod build;
mod container;
#[cfg(feature = "reference")]
pub mod decode;
#[cfg(feature = "simulator")]
mod device;
mod error;
mod front;
mod interface;
#[cfg(feature = "simulator")]
mod interpret;
mod ir;
mod isa;
mod lower;
#[cfg(feature = "maxwell")]
mod nvidia;
mod opt;
mod options;
mod pipeline;
mod program;
#[cfg(feature = "reference")]
mod reference;
#[cfg(feature = "simulator")]
pub mod simulate;
mod storage;
mod target;
#[cfg(feature = "terascale")]
mod terascale;
#[cfg(feature = "simulator")]
mod verify;

#[cfg(feature = "assemble")]
pub use assemble::assemble;
#[cfg(feature = "dksh")]
pub use container::{read_dksh, write_dksh};
#[cfg(feature = "gsh")]
pub use container::{read_gsh, write_gsh};
pub use error::{Error, ErrorKind, Place};
pub use interface::{Member, Reflection, Resource, ResourceKind, Stage, Variable};
#[cfg(feature = "maxwell")]
pub use nvidia::Fixups;
pub use options::{Language, OptLevel, Options, Specialization, StreamOutput};
pub use pipeline::compile;
pub use program::{CopyShader, Program};
#[cfg(feature = "reference")]
pub use reference::{Finding, Limits, check, disassemble};
pub use target::{Abi, Numbering, SetSlots, StageAbi, Table, Target};
#[cfg(feature = "terascale")]
pub use terascale::{VertexAttribute, VertexNumber, write_fetch_shader};

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
