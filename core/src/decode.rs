//! A view of decoded machine code, for testing another decoder against. It needs no allocator.
//!
//! [`instructions`] reads the code of any [`Target`](crate::Target). Its decoders are the ones
//! behind [`disassemble`](crate::disassemble) and [`check`](crate::check).
//!
//! ```
//! use warpsmith::Target;
//! use warpsmith::decode::{Register, instructions};
//!
//! let code = 0x4800_0000_0820_4003_u64.to_le_bytes();
//! let target = Target::from_name("sm20").unwrap();
//! let add = instructions(&code, target)?.next().unwrap();
//! assert_eq!(add.to_string(), "@P0 IADD R1, R2, R2");
//! assert!(add.reads().eq([Register::Predicate(0), Register::General(2)]));
//! assert!(add.writes().eq([Register::General(1)]));
//! # Ok::<(), warpsmith::Error>(())
//! ```

#[cfg(any(feature = "compiler", feature = "dksh"))]
pub use crate::reference::counts::Counts;
pub use crate::reference::view::{
    AccessKind, Control, Instruction, Memory, Mnemonic, Register, Space, Unit, instructions,
};
