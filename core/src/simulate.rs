//! Runs one warp or wavefront a step at a time, for testing another simulator against.
//!
//! A [`Warp`] has the code, the registers and the control-flow stack. All memory, every texture
//! and the fixed-function hardware belong to a [`Host`]. The simulators behind it are the ones
//! that verify the compiler, and they trap wherever the hardware would go wrong silently.
//!
//! ```
//! use warpsmith::decode::Register;
//! use warpsmith::simulate::{Host, Warp};
//! use warpsmith::{Limits, Stage, Target};
//!
//! struct NoMemory;
//! impl Host for NoMemory {}
//!
//! let code = 0x4800_0000_0820_4003_u64.to_le_bytes(); // @P0 IADD R1, R2, R2
//! let target = Target::from_name("sm20").unwrap();
//! let mut warp = Warp::new(&code, target, Stage::Compute, Limits::default())?;
//! warp.start(0b1, 0);
//! warp.set_register(Register::Predicate(0), 0, 1)?;
//! warp.set_register(Register::General(2), 0, 21)?;
//! warp.step(&mut NoMemory)?;
//! assert_eq!(warp.register(Register::General(1), 0), Some(42));
//! assert_eq!(warp.records()[0].writes[0].values[0], 42);
//! # Ok::<(), warpsmith::simulate::Trap>(())
//! ```

pub use crate::interface::Dimension;
pub use crate::reference::step::{
    Barrier, Descriptor, Emit, Host, PixelQuery, Sample, SamplePoint, Status, Texel, TextureInfo,
    Trap, TrapKind, Warp,
};
pub use crate::reference::trace::{Access, Record, Written};
pub use crate::reference::world::{Filtering, Lod};
