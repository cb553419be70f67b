//! The words of the language, and the versions that have or reserve each.

use super::language::{Feature, Language};
use super::qualifiers::{Memory, Precision, Storage};
use super::type_names::{self, TypeName};
use crate::interface::Interpolation;
use crate::ir::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Qualifier(QualifierWord),
    Bool(bool),
    Struct,
    Precision,
    Subroutine,
    Unsigned,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    Discard,
    Terminate,
    Demote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QualifierWord {
    Const,
    Storage(Storage),
    Interpolation(Interpolation),
    Sampling(Location),
    Patch,
    Precision(Precision),
    Invariant,
    Precise,
    Memory(Memory),
    /// One of the memory model's, which all amount to `coherent` here.
    Scoped,
    NonUniform,
    /// A hint that changes nothing here.
    Nontemporal,
    Layout,
}

/// What a spelling may mean, in some version.
#[derive(Clone, Copy)]
pub enum Word {
    Plain,
    Keyword(Keyword),
    Type(TypeName),
    /// From these desktop and ES versions on.
    Reserved(u16, u16),
    /// It was reserved until uniform blocks came.
    FormerlyReserved(u16, u16),
}

/// What a word is in one version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Name,
    Reserved,
    Active,
}

impl Standing {
    pub fn of(is_active: bool, is_reserved: bool) -> Self {
        match (is_active, is_reserved) {
            (true, _) => Self::Active,
            (_, true) => Self::Reserved,
            _ => Self::Name,
        }
    }
}

impl Word {
    pub fn of(text: &str) -> Self {
        if let Some(qualifier) = qualifier(text) {
            return Self::Keyword(Keyword::Qualifier(qualifier));
        }
        Self::Keyword(match text {
            "true" => Keyword::Bool(true),
            "false" => Keyword::Bool(false),
            "struct" => Keyword::Struct,
            "precision" => Keyword::Precision,
            "subroutine" => Keyword::Subroutine,
            "unsigned" => Keyword::Unsigned,
            "if" => Keyword::If,
            "else" => Keyword::Else,
            "for" => Keyword::For,
            "while" => Keyword::While,
            "do" => Keyword::Do,
            "switch" => Keyword::Switch,
            "case" => Keyword::Case,
            "default" => Keyword::Default,
            "break" => Keyword::Break,
            "continue" => Keyword::Continue,
            "return" => Keyword::Return,
            "discard" => Keyword::Discard,
            "terminateInvocation" => Keyword::Terminate,
            "demote" => Keyword::Demote,
            "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto"
            | "inline" | "noinline" | "public" | "static" | "extern" | "external" | "interface"
            | "long" | "short" | "half" | "fixed" | "input" | "output" | "hvec2" | "hvec3"
            | "hvec4" | "fvec2" | "fvec3" | "fvec4" | "sampler3DRect" | "sizeof" | "cast"
            | "namespace" | "using" => return Self::Reserved(110, 100),
            "superp" => return Self::Reserved(130, 100),
            "common" | "partition" | "active" | "filter" => return Self::Reserved(130, 300),
            "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => {
                return Self::FormerlyReserved(130, 0);
            }
            "resource" => return Self::Reserved(420, 300),
            "packed" => return Self::FormerlyReserved(110, 100),
            "row_major" => return Self::FormerlyReserved(130, 0),
            _ => return type_names::parse(text).map_or(Self::Plain, Self::Type),
        })
    }

    #[inline]
    pub fn standing(self, language: &Language) -> Standing {
        match self {
            Self::Plain => Standing::Name,
            Self::Keyword(keyword) => keyword.standing(language),
            Self::Type(name) => name.standing(language),
            Self::Reserved(desktop, es) => Standing::of(false, language.since(desktop, es)),
            Self::FormerlyReserved(desktop, es) => Standing::of(
                false,
                language.since(desktop, es) && !language.has(Feature::UniformBufferObject),
            ),
        }
    }
}

/// Makes a table for messages, and a `match` for speed.
macro_rules! qualifiers {
    ($($text:literal => $word:expr,)*) => {
        pub const QUALIFIERS: &[(&str, QualifierWord)] = &[$(($text, $word),)*];

        fn qualifier(text: &str) -> Option<QualifierWord> {
            match text {
                $($text => Some($word),)*
                _ => None,
            }
        }
    };
}

qualifiers! {
    "const" => QualifierWord::Const,
    "in" => QualifierWord::Storage(Storage::In),
    "out" => QualifierWord::Storage(Storage::Out),
    "inout" => QualifierWord::Storage(Storage::InOut),
    "attribute" => QualifierWord::Storage(Storage::Attribute),
    "varying" => QualifierWord::Storage(Storage::Varying),
    "uniform" => QualifierWord::Storage(Storage::Uniform),
    "buffer" => QualifierWord::Storage(Storage::Buffer),
    "shared" => QualifierWord::Storage(Storage::Shared),
    "smooth" => QualifierWord::Interpolation(Interpolation::Perspective),
    "noperspective" => QualifierWord::Interpolation(Interpolation::Linear),
    "flat" => QualifierWord::Interpolation(Interpolation::Flat),
    "centroid" => QualifierWord::Sampling(Location::Centroid),
    "sample" => QualifierWord::Sampling(Location::Sample),
    "patch" => QualifierWord::Patch,
    "lowp" => QualifierWord::Precision(Precision::Low),
    "mediump" => QualifierWord::Precision(Precision::Medium),
    "highp" => QualifierWord::Precision(Precision::High),
    "invariant" => QualifierWord::Invariant,
    "precise" => QualifierWord::Precise,
    "coherent" => QualifierWord::Memory(Memory::COHERENT),
    "volatile" => QualifierWord::Memory(Memory::VOLATILE),
    "restrict" => QualifierWord::Memory(Memory::RESTRICT),
    "readonly" => QualifierWord::Memory(Memory::READ_ONLY),
    "writeonly" => QualifierWord::Memory(Memory::WRITE_ONLY),
    "devicecoherent" => QualifierWord::Scoped,
    "queuefamilycoherent" => QualifierWord::Scoped,
    "workgroupcoherent" => QualifierWord::Scoped,
    "subgroupcoherent" => QualifierWord::Scoped,
    "nonprivate" => QualifierWord::Scoped,
    "nonuniformEXT" => QualifierWord::NonUniform,
    "nontemporal" => QualifierWord::Nontemporal,
    "layout" => QualifierWord::Layout,
}

/// Those that bring `layout` to a version without it.
const WITH_LAYOUTS: [Feature; 11] = [
    Feature::UniformBufferObject,
    Feature::ExplicitAttribLocation,
    Feature::FragmentCoordConventions,
    Feature::ConservativeDepth,
    Feature::SeparateShaderObjects,
    Feature::ShadingLanguage420Pack,
    Feature::ComputeShader,
    Feature::ImageLoadStore,
    Feature::AtomicCounters,
    Feature::StorageBufferObject,
    Feature::Bindless,
];

impl Keyword {
    pub fn starts_statement(self) -> bool {
        use Keyword::*;
        matches!(
            self,
            If | For
                | While
                | Do
                | Switch
                | Break
                | Continue
                | Return
                | Discard
                | Terminate
                | Demote
        )
    }

    fn standing(self, language: &Language) -> Standing {
        let (is_active, (desktop, es)) = match self {
            Self::Qualifier(word) => word.rule(language),
            Self::Precision => (language.since(130, 100), (120, 0)),
            Self::Subroutine => (language.has(Feature::Subroutine), (0, 300)),
            Self::Unsigned => (language.has(Feature::GpuShader4), (110, 100)),
            Self::Switch | Self::Default => (language.since(130, 300), (110, 100)),
            Self::Case => (language.since(130, 300), (0, 0)),
            Self::Terminate => (language.has(Feature::TerminateInvocation), (0, 0)),
            Self::Demote => (language.has(Feature::Demote), (0, 0)),
            _ => return Standing::Active,
        };
        Standing::of(is_active, language.since(desktop, es))
    }
}

impl QualifierWord {
    /// Whether the language has it, and the versions from which it is otherwise reserved.
    fn rule(self, language: &Language) -> (bool, (u16, u16)) {
        const NEVER: (u16, u16) = (0, 0);
        let has = |feature| language.has(feature);
        let has_memory = has(Feature::ImageLoadStore) || has(Feature::StorageBufferObject);
        match self {
            Self::Storage(Storage::Attribute | Storage::Varying) => {
                // uam and CafeGLSL never dropped them from the core profile.
                let is_kept = language.is_compatibility()
                    || language.predecessor.is_some() && !language.is_es();
                (is_kept || !language.since(420, 300), (420, 300))
            }
            Self::Storage(Storage::Buffer) => (has(Feature::StorageBufferObject), NEVER),
            Self::Storage(Storage::Shared) => (has(Feature::ComputeShader), NEVER),
            Self::Const | Self::Storage(_) => (true, NEVER),
            Self::Interpolation(Interpolation::Perspective) => (language.since(130, 300), NEVER),
            Self::Interpolation(Interpolation::Linear) => (has(Feature::NoPerspective), (0, 300)),
            Self::Interpolation(Interpolation::Flat) => (has(Feature::Integers), (0, 100)),
            Self::Sampling(Location::Sample) => (has(Feature::MultisampleInterpolation), (0, 300)),
            Self::Sampling(_) => (language.since(120, 300) || has(Feature::GpuShader4), NEVER),
            Self::Patch => (has(Feature::TessellationShader), (0, 300)),
            Self::Precision(_) => (language.since(130, 100), (120, 0)),
            Self::Invariant => (language.since(120, 100), NEVER),
            Self::Precise => (has(Feature::Precise), (0, 310)),
            Self::Memory(Memory::VOLATILE) => (has_memory, (110, 100)),
            Self::Memory(_) => (has_memory, (0, 300)),
            Self::Scoped => (has(Feature::MemoryScopeSemantics), NEVER),
            Self::NonUniform => (has(Feature::NonUniform), NEVER),
            Self::Nontemporal => (has(Feature::Nontemporal), NEVER),
            Self::Layout => (WITH_LAYOUTS.into_iter().any(has), NEVER),
        }
    }
}
