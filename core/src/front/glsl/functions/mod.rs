//! GLSL's built-in functions: which there are, what they take, and what they do.
//!
//! Most are rows of constant tables, where one row stands for many overloads as in the
//! specification. Texture functions are too many to list, so their names are taken apart instead.

mod bits;
mod call;
mod exact;
mod index;
#[cfg(feature = "khr-extensions")]
mod integer_dot;
mod lookup;
mod memory;
#[cfg(feature = "narrow-types")]
mod narrow;
mod numbers;
mod pattern;
mod stages;
mod subgroups;
mod table;
#[cfg(test)]
mod tests;
mod texture_form;
mod texture_signatures;
mod vectors;

use self::call::Call;
use self::index::{Namesakes, RowId};
use self::memory::Atomic;
use self::pattern::Slot;
use self::table::{Action, Row};
use self::texture_form::TextureForm;
pub use self::vectors::compare;
use super::language::{Feature, Language};
use super::ty::{Base, Opaque, OpaqueClass, Ty};
use crate::error::{Result, malformed, require};
use crate::front::shared::pointer::PointerId;
use crate::front::shared::types::{self as shared, ImageClass, ImageType};
use crate::front::shared::{Draft, system};

/// `imageAtomicCompSwap` has this many, with a sample and scopes.
pub const MAX_PARAMETERS: usize = 10;

/// What [`emit`] needs to know of an overload besides its types.
#[derive(Clone, Copy)]
pub struct Function(Entry);

#[derive(Clone, Copy)]
enum Entry {
    Row(RowId),
    Texture(TextureForm),
}

/// All built-in functions of one name.
#[derive(Clone, Copy)]
pub enum Family {
    Rows(Namesakes),
    Texture(TextureForm),
}

const _: () = assert!(size_of::<Entry>() <= 4);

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parameter {
    pub ty: Ty,
    pub passing: Passing,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Signature {
    pub function: Function,
    pub result: Ty,
    /// Whether constant arguments make a constant expression.
    pub folds: bool,
    count: u8,
    parameters: [Parameter; MAX_PARAMETERS],
}

/// Takes an overload, and says whether it is the last that is wanted.
pub type Offer<'o> = &'o mut dyn FnMut(&Signature) -> bool;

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
    Place(Ty, PointerId),
    Out(Ty),
}

/// The functions that have rules of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// The chip only comes near its value, so a constant expression is worked out in another way.
    Approximate,
    Loads,
    Stores,
    Barrier,
    EmitsVertex,
}

impl Signature {
    #[inline]
    fn new(entry: Entry, result: Ty) -> Self {
        let parameters = [Parameter { ty: Ty::from_bits(0), passing: Passing::In }; _];
        Self { function: Function(entry), result, folds: false, count: 0, parameters }
    }

    #[inline]
    fn add(&mut self, ty: Ty, passing: Passing) {
        self.parameters[usize::from(self.count)] = Parameter { ty, passing };
        self.count += 1;
    }

    #[inline]
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters[..self.count.into()]
    }
}

pub fn family(name: &[u8]) -> Option<Family> {
    Namesakes::of(name).map(Family::Rows).or_else(|| TextureForm::parse(name).map(Family::Texture))
}

/// Whether any overload is available.
pub fn exists(family: Family, language: &Language) -> bool {
    match family {
        Family::Rows(rows) => rows.iter().any(|id| pattern::exists(id, language)),
        Family::Texture(form) => texture_signatures::exists(form, language),
    }
}

/// Offers each available overload that the arguments might be converted to.
pub fn overloads(family: Family, language: &Language, arguments: &[Ty], offer: Offer) {
    match family {
        Family::Rows(rows) => {
            _ = rows.iter().any(|id| pattern::offer(id, language, arguments, offer))
        }
        Family::Texture(form) => {
            if let Some(sampler) = arguments.first().and_then(|first| first.opaque()) {
                texture_signatures::offer(form, language, sampler, offer);
            }
        }
    }
}

/// Checks the range of one scalar of an argument that is passed as [`Passing::Constant`].
pub fn check_constant(function: Function, parameter: Ty, bits: u32) -> Result<()> {
    match function.0 {
        Entry::Texture(form) => texture_signatures::check_constant(form, parameter, bits as i32),
        Entry::Row(id) if id.row().takes(Slot::Stream) => system::stream(bits).map(drop),
        Entry::Row(id) if id.row().takes(Slot::Cluster) => {
            require(bits.is_power_of_two(), malformed!("a cluster's size must be a power of two"))
        }
        Entry::Row(_) => Ok(()),
    }
}

/// Puts the result's scalars in the pool, and then those of each `out` parameter.
pub fn emit(
    draft: &mut Draft,
    function: Function,
    result: Ty,
    arguments: &[Argument],
) -> Result<()> {
    let mut call = Call { draft, result, arguments, in_singles: false };
    match function.0 {
        Entry::Row(id) => {
            let Row { bases, action, .. } = *id.row();
            call.in_singles = result.base() == Base::Float16
                && !bases.has(Base::Double)
                && bases.has(Base::Float);
            call.perform(action)
        }
        Entry::Texture(form) => lookup::emit(&mut call, form),
    }
}

/// What more an overload needs, if it is a subgroup's and its first parameter is narrow.
pub fn narrow_extension(signature: &Signature) -> Option<Feature> {
    let is_subgroups = matches!(signature.function.0, Entry::Row(id) if id.row().is_subgroups);
    subgroups::extension_for(signature.parameters().first().filter(|_| is_subgroups)?.ty.base())
}

pub fn is_pure(function: Function) -> bool {
    let Entry::Row(id) = function.0 else { return true };
    id.row().folds && !matches!(id.row().action, Action::Pairs(_))
}

pub fn kind(function: Function) -> Kind {
    let Entry::Row(id) = function.0 else { return Kind::Plain };
    match id.row().action {
        Action::Near(..) => Kind::Approximate,
        Action::Atomically(Atomic::Load) => Kind::Loads,
        Action::Atomically(Atomic::Store) => Kind::Stores,
        Action::Barrier => Kind::Barrier,
        Action::EmitVertex => Kind::EmitsVertex,
        _ => Kind::Plain,
    }
}

/// The shared type that stands for an opaque one, with no format.
pub fn image_type(opaque: Opaque) -> shared::Opaque {
    let holds_integers = !opaque.base.is_float();
    let image = |class| ImageType { shape: opaque.shape, class, format: None, holds_integers };
    match opaque.class {
        OpaqueClass::Combined => shared::Opaque::Combined(image(ImageClass::Sampled)),
        OpaqueClass::Texture => shared::Opaque::Image(image(ImageClass::Sampled)),
        OpaqueClass::Sampler => shared::Opaque::Sampler,
        OpaqueClass::Image => shared::Opaque::Image(image(ImageClass::Storage)),
        OpaqueClass::Subpass => shared::Opaque::Image(image(ImageClass::Subpass)),
    }
}
