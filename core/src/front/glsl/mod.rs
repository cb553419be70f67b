//! The GLSL front end.

mod extensions;
mod features;
mod language;
mod lex;
mod names;
mod number;
mod preprocess;
mod sources;
mod token;
