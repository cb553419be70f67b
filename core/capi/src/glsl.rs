//! GLSL's settings as C spells them.

use core::ffi::{c_char, c_void};
use core::ptr;

use warpsmith::glsl;

use crate::error::Failure;
use crate::log::Diagnostic;
use crate::memory::{items, text};
use crate::options::choose;
use crate::program::Name;

/// The settings that only GLSL has. Zero is the default of every field.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Glsl {
    /// A `WarpsmithDialect`.
    pub dialect: u32,
    /// What messages call the main text, in any language.
    pub name: *const c_char,
    /// Macros.
    pub defines: *const Define,
    /// How many there are.
    pub define_count: usize,
    /// Fills in the file that an `#include` names, or returns false if there is none. A file may be
    /// asked for many times. It must be the same each time, and last until the compilation ends.
    pub include: Option<
        unsafe extern "C" fn(context: *mut c_void, include: &Include, file: &mut File) -> bool,
    >,
    /// Takes each error and warning of GLSL's front end. The options' `log` gets those and all others.
    pub report: Option<unsafe extern "C" fn(context: *mut c_void, diagnostic: &Diagnostic)>,
    /// What both functions are given.
    pub context: *mut c_void,
}

/// Whose rules GLSL follows.
#[repr(C)]
pub enum Dialect {
    /// Vulkan's, or failing that OpenGL's.
    Any,
    /// Only Vulkan's.
    Vulkan,
    /// Only those of OpenGL or OpenGL ES, as `#version` says.
    Opengl,
}

const DIALECTS: [Option<glsl::Dialect>; 3] =
    [None, Some(glsl::Dialect::Vulkan), Some(glsl::Dialect::OpenGl)];

/// A macro.
#[repr(C)]
pub struct Define {
    /// Its name, with any parameters, as in "SQUARE(x)".
    pub name: *const c_char,
    /// What it stands for. Null is "1".
    pub text: *const c_char,
}

/// An `#include` directive.
#[repr(C)]
pub struct Include {
    /// What stands between the quotes or the angle brackets.
    pub path: Name,
    /// Whether it is in quotes.
    pub is_quoted: bool,
    /// The name of the file that holds the directive.
    pub from: Name,
}

/// An included file.
#[repr(C)]
pub struct File {
    /// What identifies it, with a NUL at its end: `#pragma once` compares these.
    pub name: *const c_char,
    /// Its bytes.
    pub text: *const c_char,
    /// How many there are.
    pub size: usize,
}

impl Define {
    /// # Safety
    /// The pointers in `self` must be null or valid during `'a`.
    pub(crate) unsafe fn read<'a>(&self) -> Result<(&'a str, &'a str), Failure> {
        // SAFETY: the caller vouches for the pointers.
        let (name, text) = unsafe { (text(self.name)?, text(self.text)?) };
        Ok((name.ok_or(Failure::Argument("a macro has no name"))?, text.unwrap_or("1")))
    }
}

impl Glsl {
    /// Without the macros and the host.
    ///
    /// # Safety
    /// `name` must be null or valid.
    pub(crate) unsafe fn read(&self) -> Result<glsl::Glsl<'_>, Failure> {
        let mut settings = glsl::Glsl::new();
        settings.dialect = choose(&DIALECTS, self.dialect, "no such dialect")?;
        // SAFETY: the caller vouches for the pointer.
        settings.name = unsafe { text(self.name) }?.unwrap_or_default();
        Ok(settings)
    }

    /// # Safety
    /// `include` must be null or valid, and so must what it fills in.
    pub(crate) unsafe fn find(&self, include: &glsl::Include<'_>) -> Result<glsl::File<'_>, &str> {
        let find = self.include.ok_or("the caller gave no function for includes")?;
        let &glsl::Include { path, is_quoted, from, .. } = include;
        let include = Include { path: path.into(), is_quoted, from: from.into() };
        let mut file = File { name: ptr::null(), text: ptr::null(), size: 0 };
        // SAFETY: the caller vouches for the function, and for what it fills in.
        unsafe {
            if !find(self.context, &include, &mut file) {
                return Err("no such file");
            }
            let name =
                text(file.name).ok().flatten().ok_or("the caller gave it no name in UTF-8")?;
            let text = items(file.text.cast(), file.size).map_err(|_| "the caller gave no text")?;
            Ok(glsl::File { name, text })
        }
    }
}
