//! GLSL to SPIR-V.

#[cfg(feature = "glsl")]
mod budget;
#[cfg(feature = "glsl")]
mod log;
#[cfg(feature = "glsl")]
mod order;
#[cfg(feature = "glsl")]
mod sources;
#[cfg(feature = "glsl")]
mod translate;
#[cfg(feature = "glsl")]
mod version;
#[cfg(feature = "glsl")]
pub mod worker;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
#[cfg(feature = "glsl")]
pub use translate::in_this_process;
use warpsmith::Stage;
#[cfg(feature = "glsl")]
pub use worker::translate;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
pub enum Flavour {
    Vulkan,
    #[value(name = "opengl")]
    OpenGl,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "GLSL")]
#[group(id = "glsl")]
pub struct Settings {
    /// Define a macro; with no value it is 1
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = parse_define)]
    pub defines: Vec<(String, String)>,
    /// Look for `#include` files in this directory too
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    pub include_directories: Vec<PathBuf>,
    /// Accept only this kind of GLSL [default: Vulkan's, or else OpenGL's]
    #[arg(long = "glsl")]
    pub flavour: Option<Flavour>,
}

/// One shader's text, which may be a part of a larger file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// How many lines of the file come before `text`.
    pub lines_before: usize,
    pub stage: Stage,
}

pub struct Module {
    pub spirv: Vec<u8>,
    pub includes: Vec<PathBuf>,
}

#[cfg(not(feature = "glsl"))]
pub fn translate(source: Source<'_>, _: &Settings) -> crate::failure::Result<Module> {
    let why = "this build reads no GLSL; it needs the `glsl` feature";
    Err(crate::failure::Failure::unsupported(why).in_file(source.path))
}

fn parse_define(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        return Err("a macro's name starts with a letter or an underscore");
    }
    if !text.chars().all(|c| c.is_ascii_graphic() || c == ' ' || c == '\t') {
        return Err("a definition is one line of ASCII");
    }
    Ok((name.to_owned(), value.to_owned()))
}
