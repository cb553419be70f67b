//! Makes a shader by calls, for hosts that generate shaders and have no use for SPIR-V.
//!
//! ```
//! use core::mem::MaybeUninit;
//! use warpsmith::build::{self, Attribute, Op, Value};
//! use warpsmith::{Options, Stage, Target};
//!
//! let options = Options::new(Target::from_name("gm20b").unwrap());
//! let mut storage = [MaybeUninit::uninit(); 32 << 10];
//! let program = build::compile(Stage::Fragment, &options, &mut storage, |shader| {
//!     for component in 0..4 {
//!         let colour = shader.interpolate(Attribute::Location(0, component));
//!         let dimmed = shader.op(Op::FMul, &[colour, Value::f32(0.5)]);
//!         shader.output(Attribute::Location(0, component), dimmed);
//!     }
//! })?;
//! assert!(!program.code.is_empty());
//! # Ok::<(), warpsmith::Error>(())
//! ```

use core::mem::MaybeUninit;

use crate::error::Error;
use crate::front::calls;
pub use crate::front::calls::{Attribute, Builder, Label, Op, TextureShape, Value, Variable};
use crate::interface::{Program, Stage};
use crate::options::Options;

/// Compiles the shader that `describe` makes, as [`compile`](crate::compile) does one that it reads.
///
/// # Errors
/// The first call that breaks a rule is the error, and later calls do nothing. The error's place is
/// the line and column of that call in your source.
pub fn compile<'s>(
    stage: Stage,
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
    describe: impl FnOnce(&mut Builder<'s, '_>),
) -> Result<Program<'s>, Error> {
    crate::compile::within(buffer, &[], options, |context| {
        crate::compile::translate(calls::read(stage, describe, context)?, context)
    })
}
