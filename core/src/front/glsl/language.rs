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

/// A first version, in one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Since(u8);

impl Since {
    const BEFORE_ALL: Self = Self(0);

    /// 0 stands for never.
    #[inline]
    pub const fn new(version: u16) -> Self {
        Self(if version == 0 { u8::MAX } else { (version / 10) as u8 })
    }
}

/// The first desktop and ES versions that have something.
#[derive(Clone, Copy)]
pub struct Versions(pub Since, pub Since);

impl Versions {
    pub const NEVER: Self = Self::new(0, 0);

    #[inline]
    pub const fn new(desktop: u16, es: u16) -> Self {
        Self(Since::new(desktop), Since::new(es))
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Language {
    pub profile: Profile,
    pub dialect: Dialect,
    pub stage: Stage,
    pub(super) predecessor: Option<Predecessor>,
    /// One is the version, and the other is before all.
    desktop: Since,
    es: Since,
    /// As in `#version`: 110 to 460, or for ES 100 to 320.
    pub version: u16,
    /// Those of the version and of the extensions that are on, whether or not the chip has them.
    pub(super) features: Features,
}

impl Language {
    pub fn new(version: u16, profile: Profile, dialect: Dialect, stage: Stage) -> Self {
        let (desktop, es, features) = (Since::BEFORE_ALL, Since::BEFORE_ALL, Features::NONE);
        let mut language =
            Self { profile, dialect, stage, predecessor: None, desktop, es, version, features };
        language.set_version(version, profile);
        language
    }

    /// No extension is on afterwards.
    pub fn set_version(&mut self, version: u16, profile: Profile) {
        (self.version, self.profile) = (version, profile);
        (self.desktop, self.es) = match self.is_es() {
            true => (Since::BEFORE_ALL, Since::new(version)),
            false => (Since::new(version), Since::BEFORE_ALL),
        };
        self.features.reset(version, self.is_es());
    }

    /// The first later version that would be good enough with no extension.
    pub fn first_version_that(&self, suffices: &dyn Fn(&Self) -> bool) -> Option<u16> {
        let (versions, mut later): (&[u16], _) = (if self.is_es() { &ES } else { &DESKTOP }, *self);
        versions.iter().copied().find(|&version| {
            later.set_version(version, self.profile);
            version > self.version && suffices(&later)
        })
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
    #[inline(always)]
    pub fn since(&self, desktop: u16, es: u16) -> bool {
        desktop != 0 && self.desktop >= Since::new(desktop) || es != 0 && self.es >= Since::new(es)
    }

    #[inline]
    pub fn reaches(&self, Versions(desktop, es): Versions) -> bool {
        self.desktop.0 >= desktop.0 || self.es.0 >= es.0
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

    #[inline(always)]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }
}

/// Which languages have something.
pub type Condition = fn(&Language) -> bool;

pub fn always(_: &Language) -> bool {
    true
}

/// The condition that a language has one of some features.
macro_rules! with {
    ($($feature:ident)|*) => {
        |language| $(language.has($crate::front::glsl::language::Feature::$feature))||*
    };
}
pub(super) use with;
