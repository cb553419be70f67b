//! GLSL's built-in functions: which there are, what they take, and what they do.

use super::language::Language;
use super::types::{Opaque, OpaqueClass, Ty};
use crate::error::{Result, unsupported};
use crate::front::shared::Draft;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::{self as shared, ImageClass, ImageType};

/// All built-in functions of one name.
#[derive(Clone, Copy)]
pub struct Family(u16);

/// What [`emit`] needs to know of an overload besides its types.
#[derive(Clone, Copy)]
pub struct Function(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// A constant expression.
    Constant,
    /// A place in a buffer or in shared memory, of exactly the parameter's type.
    Memory,
    /// A fragment input or a part of one, of exactly the parameter's type.
    Interpolant,
    ReadsImage,
    WritesImage,
    UpdatesImage,
    QueriesImage,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Ty,
    pub passing: Passing,
}

#[derive(Clone)]
pub struct Signature {
    pub function: Function,
    pub result: Ty,
    pub parameters: heapless::Vec<Parameter, 8>,
    /// Whether constant arguments make a constant expression.
    pub folds: bool,
}

/// Some scalars in the draft's pool.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone, Copy)]
pub enum Argument {
    /// Already of the parameter's type.
    Value(Ty, Run),
    /// For memory, an interpolant or an atomic counter.
    Place(Ty, Pointer),
    Out(Ty),
}

/// The functions that have rules of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Barrier,
    EmitsVertex,
}

pub fn family(_name: &str) -> Option<Family> {
    None
}

pub fn exists(_family: Family, _language: &Language) -> bool {
    false
}

pub fn overloads(
    _family: Family,
    _language: &Language,
    _arguments: &[Ty],
    _offer: &mut dyn FnMut(&Signature),
) {
}

pub fn check_constant(_function: Function, _parameter: Ty, _bits: &[u64]) -> Result<()> {
    Err(unsupported!("a built-in function"))
}

pub fn emit(_: &mut Draft, _: Function, _result: Ty, _arguments: &[Argument]) -> Result<()> {
    Err(unsupported!("a built-in function"))
}

pub fn kind(_function: Function) -> Kind {
    Kind::Plain
}

/// The shared type that stands for an opaque one, with no format.
pub fn image_type(opaque: Opaque) -> shared::Opaque {
    let image = |class| ImageType { shape: opaque.shape, class, format: None };
    match opaque.class {
        OpaqueClass::Combined => shared::Opaque::Combined(image(ImageClass::Sampled)),
        OpaqueClass::Texture => shared::Opaque::Image(image(ImageClass::Sampled)),
        OpaqueClass::Sampler => shared::Opaque::Sampler,
        OpaqueClass::Image => shared::Opaque::Image(image(ImageClass::Storage)),
        OpaqueClass::Subpass => shared::Opaque::Image(image(ImageClass::Subpass)),
    }
}
