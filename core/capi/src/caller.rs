//! One shader's options during a call, and the caller's functions as the core calls them.

use core::cell::RefCell;
use core::fmt::Display;
use core::panic::RefUnwindSafe;

use warpsmith::glsl::{self, Host, Severity};
use warpsmith::{ErrorKind, Place};

use crate::abi::Abi;
use crate::error::{Failure, Text, cut_short};
use crate::lists::Lists;
use crate::log::{Log, Message};
use crate::memory::{Room, room_for, text};
use crate::options::{Language, Options};

/// Stands between the core and the caller.
pub(crate) struct Caller {
    options: Options,
    first_error: RefCell<Option<Text>>,
}

// SAFETY: the core calls its host only from the thread that compiles, and keeps no reference to it.
unsafe impl Sync for Caller {}
impl RefUnwindSafe for Caller {}

impl Caller {
    /// Starts the log afresh.
    ///
    /// # Safety
    /// The pointers and functions in `options` must be null, or valid for as long as `self` lasts.
    pub(crate) unsafe fn new(options: Options) -> Self {
        // SAFETY: the caller vouches for the pointers.
        unsafe { options.log.clear() };
        Self { options, first_error: RefCell::default() }
    }

    pub(crate) fn given(&self) -> &Options {
        &self.options
    }

    /// What [`options`](Self::options) takes.
    pub(crate) fn room(lists: &Lists<'_>, options: &Options) -> usize {
        lists.room() + if options.custom_abi.is_null() { 0 } else { room_for::<warpsmith::Abi>(1) }
    }

    /// The options as the core takes them.
    pub(crate) fn options<'a, 'm: 'a>(
        &'a self,
        room: &mut Room<'m>,
    ) -> Result<warpsmith::Options<'a>, Failure> {
        // SAFETY: the maker of `self` vouches for the pointers.
        let (mut options, abi, lists) = unsafe {
            (self.options.read()?, self.options.read_custom_abi()?, Lists::of(&self.options)?)
        };
        if let Some(abi) = abi {
            options.abi = room.place(abi)?;
        }
        lists.apply(&mut options, room)?;
        options.glsl.host = Some(self);
        Ok(options)
    }

    fn log(&self, is_error: bool, (line, column): (u32, u32), words: &dyn Display) {
        // SAFETY: the maker of `self` vouches for the pointers, and the log was cleared then.
        unsafe {
            let file = text(self.options.glsl.name).ok().flatten().unwrap_or_default();
            self.options.log.add(&Message { is_error, file, line, column, words });
        }
    }

    /// Logs what ended the call, unless GLSL's front end has done so. Then this gives its first message.
    pub(crate) fn log_failure(&self, failure: &Failure) -> Option<Text> {
        let is_glsl = self.options.language == Language::Glsl as u32;
        let first_error = self.first_error.take();
        match failure {
            _ if first_error.is_some() => {}
            Failure::Core(error) if error.storage_to_try.is_none() => match error.place {
                Some(Place::Text { line, column }) => self.log(true, (line, column), &error.kind),
                // The number of an instruction means nothing to the author of GLSL.
                _ if is_glsl => self.log(true, (0, 0), &error.kind),
                _ => self.log(true, (0, 0), error),
            },
            _ => self.log(true, (0, 0), failure),
        }
        first_error
    }

    /// Logs what a program's author must know, though the code is right.
    pub(crate) fn log_warnings(&self, program: &warpsmith::Program<'_>) {
        // SAFETY: the maker of `self` vouches for the pointer.
        let is_for_deko3d = unsafe { self.options.preset() } == Abi::Deko3d as u32;
        program.warnings(is_for_deko3d).for_each(|warning| self.log(false, (0, 0), &warning));
    }
}

impl Host for Caller {
    fn include(&self, include: &glsl::Include<'_>) -> Result<glsl::File<'_>, &str> {
        // SAFETY: the maker of `self` vouches for the function.
        unsafe { self.options.glsl.find(include) }
    }

    fn report(&self, diagnostic: &glsl::Diagnostic<'_>) {
        let &glsl::Diagnostic { severity, name: file, line, column, message: words, .. } =
            diagnostic;
        let is_error = severity != Severity::Warning;
        let message = Message { is_error, file, line, column, words };
        let own = &self.options.glsl;
        // SAFETY: the maker of `self` vouches for the function.
        unsafe { Log { report: own.report, context: own.context, ..Log::default() }.add(&message) };
        // The error that the call ends with says how much to try.
        if severity == Severity::Error(ErrorKind::StorageFull) {
            return;
        }
        if is_error {
            self.first_error.borrow_mut().get_or_insert_with(|| cut_short(&message));
        }
        // SAFETY: the maker of `self` vouches for the log, and it was cleared then.
        unsafe { self.options.log.add(&message) };
    }
}
