//! What the core needs to read GLSL: macros, and the files that a shader includes.

mod includes;
mod lines;
mod outline;
mod standalone;

use std::path::PathBuf;

pub use includes::Includes;
pub use standalone::standalone;
use warpsmith::Options;
use warpsmith::glsl::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Flavour {
    Vulkan,
    #[value(name = "opengl")]
    OpenGl,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "GLSL")]
#[group(id = "glsl")]
pub struct Settings {
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// Accept only this kind of GLSL [default: Vulkan's, or else OpenGL's]
    #[arg(long = "glsl")]
    pub flavour: Option<Flavour>,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Preprocessor {
    /// Define a macro; with no value it is 1
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = parse_define)]
    defines: Vec<(String, String)>,
    /// Look for `#include` files in this directory too
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include_directories: Vec<PathBuf>,
}

impl Settings {
    pub fn opengl(preprocessor: Preprocessor) -> Self {
        Self { preprocessor, flavour: Some(Flavour::OpenGl) }
    }

    /// As the core takes them.
    pub fn defines(&self) -> Vec<(&str, &str)> {
        self.preprocessor.defines.iter().map(|(name, text)| (&**name, &**text)).collect()
    }

    pub fn apply(&self, options: &mut Options<'_>) {
        options.glsl.dialect = self.flavour.map(|flavour| match flavour {
            Flavour::Vulkan => Dialect::Vulkan,
            Flavour::OpenGl => Dialect::OpenGl,
        });
    }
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
