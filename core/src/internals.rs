//! The private modules, opened for this project's tools, tests and fuzzers. Nothing here is stable.

macro_rules! open {
    ($module:ident) => {
        pub mod $module {
            pub use crate::$module::*;
        }
    };
}

#[cfg(feature = "simulator")]
open!(device);
open!(front);
open!(container);
open!(interface);
#[cfg(feature = "simulator")]
open!(interpret);
open!(ir);
open!(isa);
open!(pipeline);
#[cfg(feature = "maxwell")]
open!(nvidia);
open!(program);
#[cfg(feature = "reference")]
open!(reference);
open!(storage);
open!(target);
#[cfg(feature = "terascale")]
open!(terascale);
#[cfg(feature = "simulator")]
open!(verify);
