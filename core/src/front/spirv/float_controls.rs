//! The execution modes of `SPV_KHR_float_controls`.
//!
//! Specialisation constants obey them too, and are worked out before the entry point is chosen. So a
//! module that has one is read again, with the modes known from the start.

use super::numbers::mode;
use super::{READ_AGAIN, Translator};
use crate::error::{Result, malformed};
use crate::interface::{FloatControl, FloatControls};
use crate::ir::{Builder, Built, Op, Type, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FloatModes {
    controls: FloatControls,
    truncates_halves: bool,
    /// The widths that must be flushed, joined by `|`.
    flushed_widths: u8,
}

impl FloatModes {
    pub fn flushes(self, ty: Type) -> bool {
        cfg!(feature = "khr-extensions") && ty.bits() & u32::from(self.flushed_widths) != 0
    }

    /// What only moves bits keeps a denormal, unless the module says that it must not.
    pub fn flushed(self, b: &mut Builder, x: Value) -> Built {
        if self.flushes(b.ty(x)) { b.with_float(Op::FAdd, x, -0.0) } else { Ok(x) }
    }

    #[inline]
    pub fn apply(self, b: &mut Builder, op: Op, args: &[Value]) -> Built {
        let result = b.emit(op, args)?;
        if matches!(op, Op::FNeg | Op::FAbs) { self.flushed(b, result) } else { Ok(result) }
    }
}

impl Translator<'_, '_, '_> {
    pub fn float_mode(&mut self, mode: u32) -> Result<()> {
        let width = self.word(2);
        if !matches!(width, 16 | 32 | 64) {
            return Err(malformed!("no float has this width"));
        }
        // An inexact rule could let a denormal through, or round where the shader does not.
        self.features.all_precise |= mode != mode::DenormPreserve || width == 32;
        let modes = &mut self.foresight.float_modes;
        if mode == mode::DenormFlushToZero {
            modes.flushed_widths |= width as u8;
        }
        modes.truncates_halves |= (mode, width) == (mode::RoundingModeRTZ, 16);
        modes.controls = modes.controls.with(match (mode, width) {
            (mode::DenormPreserve, 32) => FloatControl::KeepDenormals32,
            (mode::DenormFlushToZero, 64) => FloatControl::FlushDenormals64,
            (mode::RoundingModeRTZ, 32) => FloatControl::Truncate32,
            (mode::RoundingModeRTZ, 64) => FloatControl::Truncate64,
            _ => return Ok(()),
        });
        Ok(())
    }

    /// Reads the global section under the modes that an earlier reading has found.
    pub fn read_declarations_under_modes(&mut self, globals: usize) -> Result<u32> {
        if !cfg!(feature = "khr-extensions") {
            return self.read_declarations(globals);
        }
        let (modes, b) = (self.foresight.float_modes, &mut self.draft.builder);
        b.set_controls(modes.controls);
        b.half_controls.truncates = modes.truncates_halves;
        b.half_controls.flushes = modes.flushed_widths & 16 != 0;
        self.draft.shader.set_controls(modes.controls);
        let main = self.read_declarations(globals)?;
        match self.foresight.float_modes == modes {
            true => Ok(main),
            false => Err(READ_AGAIN),
        }
    }
}
