//! The GLSL front end.

mod extensions;
mod features;
mod functions;
mod language;
mod lex;
mod names;
mod number;
mod preprocess;
mod qualifiers;
mod sources;
mod token;
mod types;
