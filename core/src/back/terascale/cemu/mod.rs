//! What the Wii U's emulator needs beyond single choices of instruction.
//!
//! Cemu turns the code back into GLSL, and knows only the forms that retail games use. The facts are
//! from its `LatteDecompilerEmitGLSL.cpp` and `LatteDecompilerAnalyzer.cpp`.

mod faults;
mod integers;
mod lookups;

pub use faults::faults;
pub use integers::settle_integers;
pub use lookups::{needs_respelling, respell};
