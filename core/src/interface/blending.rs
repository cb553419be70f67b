//! The equations of `KHR_blend_equation_advanced`.

use crate::names::named_enum;

named_enum! {
    /// An advanced blend equation. Its name is what follows `blend_support_` in GLSL.
    #[non_exhaustive]
    BlendEquation {
        /// `GL_MULTIPLY_KHR`
        Multiply = "multiply",
        /// `GL_SCREEN_KHR`
        Screen = "screen",
        /// `GL_OVERLAY_KHR`
        Overlay = "overlay",
        /// `GL_DARKEN_KHR`
        Darken = "darken",
        /// `GL_LIGHTEN_KHR`
        Lighten = "lighten",
        /// `GL_COLORDODGE_KHR`
        ColorDodge = "colordodge",
        /// `GL_COLORBURN_KHR`
        ColorBurn = "colorburn",
        /// `GL_HARDLIGHT_KHR`
        HardLight = "hardlight",
        /// `GL_SOFTLIGHT_KHR`
        SoftLight = "softlight",
        /// `GL_DIFFERENCE_KHR`
        Difference = "difference",
        /// `GL_EXCLUSION_KHR`
        Exclusion = "exclusion",
        /// `GL_HSL_HUE_KHR`
        HslHue = "hsl_hue",
        /// `GL_HSL_SATURATION_KHR`
        HslSaturation = "hsl_saturation",
        /// `GL_HSL_COLOR_KHR`
        HslColor = "hsl_color",
        /// `GL_HSL_LUMINOSITY_KHR`
        HslLuminosity = "hsl_luminosity",
    }
}

/// A set of [`BlendEquation`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlendEquations(u16);

impl BlendEquations {
    /// Its members, in the order of [`BlendEquation::ALL`].
    pub fn iter(self) -> impl Iterator<Item = BlendEquation> {
        BlendEquation::ALL.iter().copied().filter(move |&it| self.0 & 1 << it as u16 != 0)
    }
}

impl FromIterator<BlendEquation> for BlendEquations {
    fn from_iter<I: IntoIterator<Item = BlendEquation>>(equations: I) -> Self {
        Self(equations.into_iter().fold(0, |bits, equation| bits | 1 << equation as u16))
    }
}
