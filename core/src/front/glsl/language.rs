//! Which GLSL a shader is written in.

pub use super::features::Feature;
use super::features::Features;
use crate::chip::Stage;
use crate::chip::abi::Predecessor;
use crate::options::glsl::Dialect;

pub const DESKTOP: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
pub const ES: [u16; 4] = [100, 300, 310, 320];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

#[derive(Clone, Copy, Debug)]
pub struct Language {
    /// As in `#version`: 110 to 460, or for ES 100 to 320.
    pub version: u16,
    pub profile: Profile,
    pub dialect: Dialect,
    pub stage: Stage,
    pub(super) predecessor: Option<Predecessor>,
    /// Those of the version and of the extensions that are on, whether or not the chip has them.
    pub(super) features: Features,
    /// Those that only an extension with the behaviour `warn` brings.
    pub(super) warned: Features,
}

impl Language {
    pub fn new(version: u16, profile: Profile, dialect: Dialect, stage: Stage) -> Self {
        let none = Features::default();
        let language = Self {
            version,
            profile,
            dialect,
            stage,
            predecessor: None,
            features: none,
            warned: none,
        };
        Self { features: language.core_features(), ..language }
    }

    /// The same in each later version, with no extension.
    pub fn later(&self) -> impl Iterator<Item = Self> {
        let versions: &[u16] = if self.is_es() { &ES } else { &DESKTOP };
        versions.iter().filter(|&&version| version > self.version).map(|&version| Self {
            predecessor: self.predecessor,
            ..Self::new(version, self.profile, self.dialect, self.stage)
        })
    }

    pub(super) fn core_features(&self) -> Features {
        Features::core(|desktop, es| self.since(desktop, es))
    }

    #[inline]
    pub fn is_es(&self) -> bool {
        self.profile == Profile::Es
    }

    #[inline]
    pub fn is_vulkan(&self) -> bool {
        self.dialect == Dialect::Vulkan
    }

    /// Whether the version is at least the one that is given for its kind. 0 stands for never.
    #[inline]
    pub fn since(&self, desktop: u16, es: u16) -> bool {
        let first = if self.is_es() { es } else { desktop };
        first != 0 && self.version >= first
    }

    /// What `#line` adds to its number for the next line. Before 3.30 it numbers its own.
    pub fn line_offset(&self) -> u32 {
        u32::from(!self.since(330, 100))
    }

    /// Whether what GLSL 1.40 removed is there. It never is in ES or for Vulkan.
    pub fn is_compatibility(&self) -> bool {
        match self.profile {
            Profile::Es => false,
            Profile::Compatibility => true,
            Profile::Core if self.is_vulkan() => false,
            Profile::Core => self.version < 140 || self.has(Feature::Compatibility),
        }
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    #[inline]
    pub fn warns_of_any(&self) -> bool {
        self.warned != Features::default()
    }

    pub fn without_warned(&self) -> Self {
        Self { features: self.features.without(self.warned), ..*self }
    }

    /// Whether the shader asked to be warned where it uses the feature.
    pub fn warns_of(&self, feature: Feature) -> bool {
        self.warned.contains(feature)
    }
}
