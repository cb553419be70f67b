//! GLSL's settings as C spells them, and the caller's functions as the core calls them.

use core::cell::RefCell;
use core::ffi::{c_char, c_void};
use core::panic::RefUnwindSafe;
use core::ptr;

use warpsmith::glsl::{self, Host, Severity};

use crate::error::{Failure, Text, cut_short};
use crate::options::{choose, text};
use crate::{Name, items};

/// The settings that only GLSL has. Zero is the default of every field.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Glsl {
    /// A `WarpsmithDialect`.
    pub dialect: u32,
    /// What messages call the main text.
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
    /// Takes each error and warning.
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

/// An error or a warning. Its pointers last only until the function that takes it returns.
#[repr(C)]
pub struct Diagnostic {
    /// Whether it stops the compilation.
    pub is_error: bool,
    /// The file's name, or the one that `#line` gave it.
    pub file: Name,
    /// The line, as `#line` has numbered it.
    pub line: u32,
    /// The column in characters, from 1. It is 0, as is the line, if no one place is to blame.
    pub column: u32,
    /// What is wrong, in at most 511 bytes and a NUL.
    pub message: *const c_char,
}

/// Stands between the core and the caller's functions.
pub(crate) struct Caller<'a> {
    settings: &'a Glsl,
    first_error: RefCell<Option<Text>>,
}

// SAFETY: the core calls its host only from the thread that compiles, and keeps no reference to it.
unsafe impl Sync for Caller<'_> {}
impl RefUnwindSafe for Caller<'_> {}

impl<'a> Caller<'a> {
    /// # Safety
    /// The pointers and functions in `settings` must be null or valid.
    pub(crate) unsafe fn new(settings: &'a Glsl) -> Self {
        Self { settings, first_error: Default::default() }
    }

    pub(crate) fn has_includes(&self) -> bool {
        self.settings.include.is_some()
    }

    /// Everything but the macros.
    pub(crate) fn apply(&'a self, options: &mut warpsmith::Options<'a>) -> Result<(), Failure> {
        options.glsl.dialect = choose(&DIALECTS, self.settings.dialect, "no such dialect")?;
        // SAFETY: the maker of `self` vouches for the pointer.
        options.glsl.name = unsafe { text(self.settings.name) }?.unwrap_or_default();
        options.glsl.host = Some(self);
        Ok(())
    }

    pub(crate) fn defines(
        &self,
    ) -> Result<impl ExactSizeIterator<Item = Result<(&'a str, &'a str), Failure>>, Failure> {
        // SAFETY: the maker of `self` vouches for the pointers.
        let defines = unsafe { items(self.settings.defines, self.settings.define_count) }?;
        Ok(defines.iter().map(|define| {
            // SAFETY: as above.
            let (name, text) = unsafe { (text(define.name)?, text(define.text)?) };
            Ok((name.ok_or(Failure::Argument("a macro has no name"))?, text.unwrap_or("1")))
        }))
    }

    pub(crate) fn first_error(&self) -> Option<Text> {
        self.first_error.take()
    }
}

impl Host for Caller<'_> {
    fn include(&self, include: &glsl::Include<'_>) -> Result<glsl::File<'_>, &str> {
        let find = self.settings.include.ok_or("the caller gave no function for includes")?;
        let &glsl::Include { path, is_quoted, from, .. } = include;
        let include = Include { path: path.into(), is_quoted, from: from.into() };
        let mut file = File { name: ptr::null(), text: ptr::null(), size: 0 };
        // SAFETY: the maker of `self` vouches for the function, and for what it fills in.
        unsafe {
            if !find(self.settings.context, &include, &mut file) {
                return Err("no such file");
            }
            let name =
                text(file.name).ok().flatten().ok_or("the caller gave it no name in UTF-8")?;
            let text = items(file.text.cast(), file.size).map_err(|_| "the caller gave no text")?;
            Ok(glsl::File { name, text })
        }
    }

    fn report(&self, diagnostic: &glsl::Diagnostic<'_>) {
        let is_error = diagnostic.severity != Severity::Warning;
        if is_error {
            self.first_error.borrow_mut().get_or_insert_with(|| cut_short(diagnostic));
        }
        let Some(report) = self.settings.report else { return };
        let message = cut_short::<511>(diagnostic.message);
        let mut bytes = [0; 512];
        bytes[..message.len()].copy_from_slice(message.as_bytes());
        let &glsl::Diagnostic { name, line, column, .. } = diagnostic;
        let message = bytes.as_ptr().cast();
        let diagnostic = Diagnostic { is_error, file: name.into(), line, column, message };
        // SAFETY: the maker of `self` vouches for the function.
        unsafe { report(self.settings.context, &diagnostic) }
    }
}
