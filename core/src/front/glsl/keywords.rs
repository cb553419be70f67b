//! The words of the language, and the versions that have or reserve each.

use super::language::{Condition, Feature, Language, Versions, always, with};
use super::lexicon::Spelling;
use super::lexicon::lexicon;
use super::qualifiers::Words;
use super::token::{Detail, Token};
use super::type_names;

#[derive(Clone, Copy)]
#[repr(C)]
struct Keyword {
    is_active: Condition,
    token: Token,
    /// The place of a qualifier among the [`Words`].
    qualifier: u8,
    /// Where it is not active.
    reserved: Versions,
}

type Row = (&'static str, Keyword);

const fn keyword(name: &'static str, token: Token, is_active: Condition) -> Row {
    (name, Keyword { is_active, token, qualifier: 0, reserved: Versions::NEVER })
}

const fn qualifier(name: &'static str, word: Words, is_active: Condition) -> Row {
    let qualifier = word.bits().trailing_zeros() as u8;
    (name, Keyword { qualifier, ..keyword(name, Token::Qualifier, is_active).1 })
}

/// The same, and reserved from these desktop and ES versions on.
const fn or_reserved((name, keyword): Row, desktop: u16, es: u16) -> Row {
    (name, Keyword { reserved: Versions::new(desktop, es), ..keyword })
}

const fn reserved(name: &'static str, desktop: u16, es: u16) -> Row {
    or_reserved(keyword(name, Token::Name, |_| false), desktop, es)
}

const fn always_reserved(name: &'static str) -> Row {
    reserved(name, 110, 100)
}

/// It was reserved until uniform blocks came.
const fn formerly_reserved(name: &'static str, desktop: u16, es: u16) -> Row {
    or_reserved(keyword(name, Token::Name, with!(UniformBufferObject)), desktop, es)
}

/// uam and CafeGLSL never dropped them from the core profile.
fn has_old_storage(language: &Language) -> bool {
    language.is_compatibility()
        || language.predecessor.is_some() && !language.is_es()
        || !language.since(420, 300)
}

const HAS_SWITCH: Condition = |it| it.since(130, 300);
const HAS_PRECISION: Condition = |it| it.since(130, 100);
const HAS_MEMORY: Condition = with!(ImageLoadStore | StorageBufferObject);
const HAS_SCOPES: Condition = with!(MemoryScopeSemantics);
const HAS_LAYOUT: Condition = with!(
    UniformBufferObject
        | ExplicitAttribLocation
        | FragmentCoordConventions
        | ConservativeDepth
        | SeparateShaderObjects
        | ShadingLanguage420Pack
        | ComputeShader
        | ImageLoadStore
        | AtomicCounters
        | StorageBufferObject
        | Bindless
);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    keyword("true", Token::True, always),
    keyword("false", Token::False, always),
    keyword("struct", Token::Struct, always),
    keyword("if", Token::If, always),
    keyword("else", Token::Else, always),
    keyword("for", Token::For, always),
    keyword("while", Token::While, always),
    keyword("do", Token::Do, always),
    keyword("break", Token::Break, always),
    keyword("continue", Token::Continue, always),
    keyword("return", Token::Return, always),
    keyword("discard", Token::Discard, always),
    keyword("terminateInvocation", Token::Discard, with!(TerminateInvocation)),
    keyword("demote", Token::Demote, with!(Demote)),
    keyword("case", Token::Case, HAS_SWITCH),
    or_reserved(keyword("switch", Token::Switch, HAS_SWITCH), 110, 100),
    or_reserved(keyword("default", Token::Default, HAS_SWITCH), 110, 100),
    or_reserved(keyword("precision", Token::Precision, HAS_PRECISION), 120, 0),
    or_reserved(keyword("subroutine", Token::Subroutine, with!(Subroutine)), 0, 300),
    or_reserved(keyword("unsigned", Token::Unsigned, with!(GpuShader4)), 110, 100),

    qualifier("const", Words::CONST, always),
    qualifier("in", Words::IN, always),
    qualifier("out", Words::OUT, always),
    qualifier("inout", Words::INOUT, always),
    or_reserved(qualifier("attribute", Words::ATTRIBUTE, has_old_storage), 420, 300),
    or_reserved(qualifier("varying", Words::VARYING, has_old_storage), 420, 300),
    qualifier("uniform", Words::UNIFORM, always),
    qualifier("buffer", Words::BUFFER, with!(StorageBufferObject)),
    qualifier("shared", Words::SHARED, with!(ComputeShader)),
    qualifier("smooth", Words::SMOOTH, |it| it.since(130, 300)),
    or_reserved(qualifier("noperspective", Words::NO_PERSPECTIVE, with!(NoPerspective)), 0, 300),
    or_reserved(qualifier("flat", Words::FLAT, with!(Integers)), 0, 100),
    qualifier("centroid", Words::CENTROID, |it| it.since(120, 300) || it.has(Feature::GpuShader4)),
    or_reserved(qualifier("sample", Words::SAMPLE, with!(MultisampleInterpolation)), 0, 300),
    or_reserved(qualifier("patch", Words::PATCH, with!(TessellationShader)), 0, 300),
    or_reserved(qualifier("lowp", Words::LOWP, HAS_PRECISION), 120, 0),
    or_reserved(qualifier("mediump", Words::MEDIUMP, HAS_PRECISION), 120, 0),
    or_reserved(qualifier("highp", Words::HIGHP, HAS_PRECISION), 120, 0),
    qualifier("invariant", Words::INVARIANT, |it| it.since(120, 100)),
    or_reserved(qualifier("precise", Words::PRECISE, with!(Precise)), 0, 310),
    or_reserved(qualifier("coherent", Words::COHERENT, HAS_MEMORY), 0, 300),
    or_reserved(qualifier("volatile", Words::VOLATILE, HAS_MEMORY), 110, 100),
    or_reserved(qualifier("restrict", Words::RESTRICT, HAS_MEMORY), 0, 300),
    or_reserved(qualifier("readonly", Words::READ_ONLY, HAS_MEMORY), 0, 300),
    or_reserved(qualifier("writeonly", Words::WRITE_ONLY, HAS_MEMORY), 0, 300),
    // The memory model's all amount to `coherent` here.
    qualifier("devicecoherent", Words::COHERENT, HAS_SCOPES),
    qualifier("queuefamilycoherent", Words::COHERENT, HAS_SCOPES),
    qualifier("workgroupcoherent", Words::COHERENT, HAS_SCOPES),
    qualifier("subgroupcoherent", Words::COHERENT, HAS_SCOPES),
    qualifier("nonprivate", Words::COHERENT, HAS_SCOPES),
    qualifier("nonuniformEXT", Words::NON_UNIFORM, with!(NonUniform)),
    qualifier("nontemporal", Words::NONTEMPORAL, with!(Nontemporal)),
    qualifier("layout", Words::LAYOUT, HAS_LAYOUT),

    always_reserved("asm"), always_reserved("class"), always_reserved("union"), always_reserved("enum"),
    always_reserved("typedef"), always_reserved("template"), always_reserved("this"), always_reserved("goto"),
    always_reserved("inline"), always_reserved("noinline"), always_reserved("public"), always_reserved("static"),
    always_reserved("extern"), always_reserved("external"), always_reserved("interface"), always_reserved("long"),
    always_reserved("short"), always_reserved("half"), always_reserved("fixed"), always_reserved("input"),
    always_reserved("output"), always_reserved("hvec2"), always_reserved("hvec3"), always_reserved("hvec4"),
    always_reserved("fvec2"), always_reserved("fvec3"), always_reserved("fvec4"), always_reserved("sampler3DRect"),
    always_reserved("sizeof"), always_reserved("cast"), always_reserved("namespace"), always_reserved("using"),
    reserved("superp", 130, 100),
    reserved("common", 130, 300),
    reserved("partition", 130, 300),
    reserved("active", 130, 300),
    reserved("filter", 130, 300),
    reserved("resource", 420, 300),
    formerly_reserved("image1DShadow", 130, 0),
    formerly_reserved("image2DShadow", 130, 0),
    formerly_reserved("image1DArrayShadow", 130, 0),
    formerly_reserved("image2DArrayShadow", 130, 0),
    formerly_reserved("packed", 110, 100),
    formerly_reserved("row_major", 130, 0),
];

lexicon!(NAMES, KEYWORDS: Keyword = TABLE, buckets: 128);

/// What a word is in a language. It is `None` if that is a name in every language.
#[inline]
pub fn classify(text: &[u8], language: &Language) -> Option<(Token, Detail)> {
    // Every keyword and type starts so, and fewer than half of the names do.
    let [b'a'..=b'z', b'a'..=b'z' | b'0'..=b'9', ..] = text else { return None };
    let (token, detail, is_active, is_reserved) = match NAMES.first(text).map(|row| &KEYWORDS[row])
    {
        Some(&Keyword { is_active, token, qualifier, reserved }) => {
            let detail = Detail::of_qualifier(Words::from_bits(1 << qualifier));
            (token, detail, is_active(language), language.reaches(reserved))
        }
        None => {
            let name = type_names::parse(text)?;
            let is_active = name.is_active(language);
            (
                Token::Type,
                Detail::of_type(name.ty),
                is_active,
                !is_active && name.is_reserved(language),
            )
        }
    };
    let otherwise = if is_reserved { Token::Reserved } else { Token::Name };
    Some((if is_active { token } else { otherwise }, detail))
}

/// How a qualifier is spelled.
pub fn spelling(word: Words) -> Spelling {
    let is_it = |it: &Keyword| it.token == Token::Qualifier && word.bits() == 1 << it.qualifier;
    let row = if word == Words::COHERENT {
        NAMES.first(b"coherent")
    } else {
        KEYWORDS.iter().position(is_it)
    };
    NAMES.spelling(row.unwrap_or(0))
}
