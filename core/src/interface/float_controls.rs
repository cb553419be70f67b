//! How a shader's arithmetic departs from the usual, which rounds to nearest, flushes the denormals of
//! 32 bits and keeps those of 64.

#[cfg(feature = "compiler")]
use crate::names::named_enum;

#[cfg(feature = "compiler")]
named_enum! {
    /// To truncate is to round towards zero: sums, products, and the conversions that otherwise round to nearest.
    FloatControl {
        KeepDenormals32 = "keep_denormals_32",
        FlushDenormals64 = "flush_denormals_64",
        Truncate32 = "truncate_32",
        Truncate64 = "truncate_64",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatControls(u8);

#[cfg(feature = "compiler")]
impl FloatControls {
    /// A build without the feature drops whatever this or `has` guards.
    #[inline]
    pub const fn any(self) -> bool {
        cfg!(feature = "khr-extensions") && self.0 != 0
    }

    #[inline]
    pub const fn has(self, control: FloatControl) -> bool {
        self.any() && self.0 >> control as u8 & 1 != 0
    }

    /// Whether floats of this many bits round towards zero.
    pub const fn truncates(self, bits: u32) -> bool {
        bits == 32 && self.has(FloatControl::Truncate32)
            || bits == 64 && self.has(FloatControl::Truncate64)
    }

    #[cfg(any(feature = "spirv", feature = "text"))]
    pub const fn with(self, control: FloatControl) -> Self {
        Self(self.0 | 1 << control as u8)
    }
}
