//! The GLSL front end.
//!
//! One pass preprocesses, parses and checks the text, and leaves every function as [`code`]. Then
//! [`emit`] runs that from `main` on, inlining as it goes, through the builder.

mod attempt;
mod built_ins;
mod bytes;
mod check;
mod code;
mod compact;
mod decimal;
mod dialect;
mod emit;
mod extensions;
mod faults;
mod features;
mod functions;
mod keywords;
mod language;
mod layout_names;
mod layouts;
mod lex;
mod lexicon;
mod message;
mod names;
mod needs;
mod number;
mod parse;
mod preprocess;
mod qualifiers;
mod reader;
mod sources;
mod symbols;
mod token;
mod ty;
mod type_names;
mod types;

pub use dialect::read;
