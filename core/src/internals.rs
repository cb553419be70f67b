//! The private modules, opened for this project's tools, tests and fuzzers. Nothing here is stable.

macro_rules! open {
    ($module:ident) => {
        pub mod $module {
            pub use crate::$module::*;
        }
    };
}

open!(back);
open!(chip);
open!(compile);
open!(container);
open!(error);
open!(front);
#[cfg(feature = "simulator")]
open!(harness);
open!(interface);
open!(ir);
open!(pass);
#[cfg(feature = "reference")]
open!(reference);
open!(state);
open!(storage);
