//! What a front end may promise a shader before any code is made.

use crate::chip::{Isa, Target};

/// Something that only some chips can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facility {
    /// Compute shaders, storage buffers, images, atomics, general gathers, cube map arrays, fine derivatives
    /// and indexed arrays of resources, which all came with one generation.
    ShaderModel5,
    /// Of the first component, with no comparison.
    Gathers,
    Doubles,
    Tessellation,
    Votes,
    Shuffles,
    /// Of textures and of images.
    Bindless,
    Atomics64,
    Clock,
    /// In any lookup, and not only in a gather.
    VariableOffsets,
    /// A level or a bias beside a comparison on a cube or an array. Cemu lacks the form that Latte needs.
    ShadowLevels,
    /// Stages before the geometry shader can choose the layer and the viewport.
    EarlyLayer,
    PostDepthCoverage,
    StencilExport,
}

impl Facility {
    pub fn is_on(self, target: Target) -> bool {
        let isa = target.isa;
        let is_second_maxwell = matches!(isa, Isa::Sm52 | Isa::Sm53);
        match self {
            Self::ShaderModel5 | Self::Tessellation | Self::Clock => {
                !matches!(isa, Isa::R600 | Isa::R700)
            }
            Self::ShadowLevels => target.name() != "latte",
            Self::Gathers => Self::ShaderModel5.is_on(target) || target.name() == "latte",
            #[cfg(feature = "any-terascale")]
            Self::Doubles => {
                super::terascale::Chip::of(target, false).is_none_or(|chip| chip.has_doubles())
            }
            Self::Shuffles => isa.is_kepler() || isa.is_maxwell(),
            Self::Bindless => isa.is_maxwell(),
            Self::EarlyLayer => is_second_maxwell || !isa.is_nvidia(),
            Self::StencilExport => !isa.is_nvidia(),
            Self::PostDepthCoverage => is_second_maxwell,
            _ => isa.is_nvidia(),
        }
    }
}
