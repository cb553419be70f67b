//! What a caller gives the GLSL front end, and what it hears back.

use core::fmt;
use core::ops::Range;
use core::panic::RefUnwindSafe;

use crate::error::ErrorKind;

/// The most bytes that a shader may have, with all its includes.
pub const MAX_BYTES: u32 = 4 << 20;
/// How deeply includes may nest.
pub const MAX_INCLUDE_DEPTH: u32 = 64;

/// The settings that only GLSL has.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Glsl<'a> {
    /// The only dialect to accept. With none, a shader is read as Vulkan's, or failing that as OpenGL's.
    pub dialect: Option<Dialect>,
    /// Macros, each as a name and its text. A name may have parameters, as in `SQUARE(x)`.
    pub defines: &'a [(&'a str, &'a str)],
    /// What diagnostics and [`Include::from`] call the main text.
    pub name: &'a str,
    /// Finds includes and takes diagnostics. With none, `#include` is an error.
    pub host: Option<&'a dyn Host>,
}

impl Glsl<'_> {
    /// Either dialect, with no macros, no name and no host.
    pub const fn new() -> Self {
        Self { dialect: None, defines: &[], name: "", host: None }
    }
}

/// Whose rules a shader follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Descriptor sets, push constants and separate samplers. The macro `VULKAN` is defined.
    Vulkan,
    /// OpenGL or OpenGL ES, as `#version` says.
    OpenGl,
}

/// The caller's part in reading GLSL.
///
/// The bounds let [`Options`](super::Options) cross threads and `catch_unwind`.
pub trait Host: Sync + RefUnwindSafe {
    /// Finds the file that an `#include` names, or says why it cannot.
    ///
    /// One file may be asked for many times in a compilation, and must be the same each time.
    fn include(&self, _include: &Include<'_>) -> Result<File<'_>, &str> {
        Err("no such file")
    }

    /// Takes an error or a warning.
    fn report(&self, _diagnostic: &Diagnostic<'_>) {}
}

impl fmt::Debug for dyn Host + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Host")
    }
}

/// An `#include` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Include<'a> {
    /// What stands between the quotes or the angle brackets.
    pub path: &'a str,
    /// Whether it is in quotes.
    pub is_quoted: bool,
    /// The [name](File::name) of the file that holds the directive.
    pub from: &'a str,
}

/// The main text or an included one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct File<'a> {
    /// What identifies it: `#pragma once` compares these.
    pub name: &'a str,
    /// Its bytes.
    pub text: &'a [u8],
}

/// Whether a [`Diagnostic`] stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It does not.
    Warning,
    /// It does, for this cause.
    Error(ErrorKind),
}

/// An error or a warning. It prints as `name:line:column: error: message`.
#[derive(Clone)]
#[non_exhaustive]
pub struct Diagnostic<'a> {
    /// Which of the two it is.
    pub severity: Severity,
    /// The file's name, or the one that `#line` gave it.
    pub name: &'a str,
    /// The line, as `#line` has numbered it.
    pub line: u32,
    /// The column in characters, from 1. It is 0, as is the line, if no one place is to blame.
    pub column: u32,
    /// The file that really holds the place.
    pub file: File<'a>,
    /// The bytes of the token at fault in that file.
    pub bytes: Range<usize>,
    /// What is wrong. The words are made only when this is printed.
    pub message: &'a dyn fmt::Display,
}

impl fmt::Display for Diagnostic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, line, column, message, .. } = *self;
        match (name, column) {
            ("", 0) => {}
            ("", _) => write!(f, "{line}:{column}: ")?,
            (_, 0) => write!(f, "{name}: ")?,
            _ => write!(f, "{name}:{line}:{column}: ")?,
        }
        match self.severity {
            Severity::Warning => write!(f, "warning: {message}"),
            Severity::Error(_) => write!(f, "error: {message}"),
        }
    }
}

impl fmt::Debug for Diagnostic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
