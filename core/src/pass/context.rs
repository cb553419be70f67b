//! What the passes of one compilation share.

use super::{BackEnd, Pass};
use crate::error::Result;
use crate::ir::{Folding, Shader};
use crate::options::{OptLevel, Options};
use crate::storage::Storage;

type Work<'w, 's> = dyn FnMut(&mut Shader<'s>, &mut Storage<'s>, Folding) -> Result<()> + 'w;

pub struct Context<'c, 's> {
    pub options: &'c Options<'c>,
    pub back_end: &'static BackEnd,
    pub folding: Folding,
    pub storage: Storage<'s>,
    #[cfg(feature = "inspect")]
    pub observer: Option<&'c mut super::Observer<'c>>,
    #[cfg(feature = "inspect")]
    pub part: Option<&'static str>,
}

impl<'c, 's> Context<'c, 's> {
    pub fn new(options: &'c Options<'c>, back_end: &'static BackEnd, storage: Storage<'s>) -> Self {
        let folding = match options.opt_level {
            OptLevel::Full => Folding::Inexact,
            OptLevel::Exact | OptLevel::None => Folding::Exact,
        };
        Self {
            options,
            back_end,
            folding,
            storage,
            #[cfg(feature = "inspect")]
            observer: None,
            #[cfg(feature = "inspect")]
            part: None,
        }
    }

    /// Tells the observer which code the next steps make. `None` is the main program.
    pub fn begin(&mut self, _part: Option<&'static str>) {
        #[cfg(feature = "inspect")]
        {
            self.part = _part;
        }
    }

    /// Runs a pass over the IR, unless the options leave it out.
    pub fn run(
        &mut self,
        pass: Pass,
        shader: &mut Shader<'s>,
        mut work: impl FnMut(&mut Shader<'s>, &mut Storage<'s>, Folding) -> Result<()>,
    ) -> Result<()> {
        self.run_any(pass, shader, &mut work)
    }

    /// Not generic, so that firmware holds one copy of it.
    fn run_any(
        &mut self,
        pass: Pass,
        shader: &mut Shader<'s>,
        work: &mut Work<'_, 's>,
    ) -> Result<()> {
        if self.options.skips(pass) {
            return Ok(());
        }
        work(shader, &mut self.storage, self.folding)?;
        self.show(pass, shader)
    }

    #[cfg_attr(not(any(feature = "defmt", feature = "inspect")), expect(unused_variables))]
    pub fn show(&mut self, pass: Pass, shader: &Shader<'_>) -> Result<()> {
        #[cfg(feature = "defmt")]
        defmt::trace!("{=str}: {=usize} instructions", pass.name(), shader.body.len());
        #[cfg(feature = "inspect")]
        if let Some(observer) = &mut self.observer {
            observer(pass, super::Form::Ir(shader))?;
        }
        Ok(())
    }
}

/// Shows what a back-end step has left, and returns if the observer fails.
///
/// As a macro it borrows only the observer, so a frame can be open, and it names its last argument
/// only in a build that has `inspect`.
macro_rules! show {
    ($context:expr, $pass:expr, $instructions:expr, $machine:expr) => {{
        let (_pass, _instructions): (Pass, usize) = ($pass, $instructions);
        #[cfg(feature = "defmt")]
        defmt::trace!("{=str}: {=usize} instructions", _pass.name(), _instructions);
        #[cfg(feature = "inspect")]
        if let Some(observer) = &mut $context.observer {
            observer(_pass, $crate::pass::Form::Machine(&$machine, $context.part))?;
        }
    }};
}
pub(crate) use show;
