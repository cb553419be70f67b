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
use self::index::RowId;
use self::memory::Atomic;
use self::pattern::Slot;
use self::table::Action;
use self::texture_form::TextureForm;
pub use self::vectors::compare;
use super::language::{Feature, Language};
use super::types::{Base, Opaque, OpaqueClass, Ty};
use crate::error::{Result, malformed, require};
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::{self as shared, ImageClass, ImageType};
use crate::front::shared::{Draft, system};

/// `imageAtomicCompSwap` has this many, with a sample and scopes.
pub const MAX_PARAMETERS: usize = 10;

#[derive(Clone, Copy)]
enum Entry {
    Row(RowId),
    Texture(TextureForm),
}

/// All built-in functions of one name.
#[derive(Clone, Copy)]
pub struct Family(Entry);

/// What [`emit`] needs to know of an overload besides its types.
#[derive(Clone, Copy)]
pub struct Function(Entry);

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

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Ty,
    pub passing: Passing,
}

#[derive(Clone)]
pub struct Signature {
    pub function: Function,
    pub result: Ty,
    pub parameters: heapless::Vec<Parameter, MAX_PARAMETERS>,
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
    /// The chip only comes near its value, so a constant expression is worked out in another way.
    Approximate,
    Loads,
    Stores,
    Barrier,
    EmitsVertex,
}

impl Signature {
    fn new(entry: Entry, result: Ty) -> Self {
        Self { function: Function(entry), result, parameters: heapless::Vec::new(), folds: false }
    }

    fn add(&mut self, ty: Ty, passing: Passing) {
        let added = self.parameters.push(Parameter { ty, passing });
        debug_assert!(added.is_ok());
    }
}

pub fn family(name: &str) -> Option<Family> {
    let row = index::first_row(name).map(Entry::Row);
    row.or_else(|| TextureForm::parse(name).map(Entry::Texture)).map(Family)
}

/// Whether any overload is available.
pub fn exists(family: Family, language: &Language) -> bool {
    match family.0 {
        Entry::Row(first) => first.and_namesakes().any(|id| pattern::exists(id, language)),
        Entry::Texture(form) => texture_signatures::exists(form, language),
    }
}

/// Offers each available overload that the arguments might be converted to.
pub fn overloads(
    family: Family,
    language: &Language,
    arguments: &[Ty],
    offer: &mut dyn FnMut(&Signature),
) {
    match (family.0, arguments.first()) {
        (Entry::Row(first), _) => {
            first.and_namesakes().for_each(|id| pattern::offer(id, language, arguments, offer));
        }
        (Entry::Texture(form), Some(&Ty::Opaque(sampler))) => {
            texture_signatures::offer(form, language, sampler, offer);
        }
        (Entry::Texture(_), _) => {}
    }
}

/// Checks the range of an argument that is passed as [`Passing::Constant`].
pub fn check_constant(function: Function, parameter: Ty, bits: &[u64]) -> Result<()> {
    let first = bits.first().map_or(0, |&bits| bits as u32);
    match function.0 {
        Entry::Texture(form) => texture_signatures::check_constant(form, parameter, bits),
        Entry::Row(id) if id.row().takes(Slot::Stream) => system::stream(first).map(drop),
        Entry::Row(id) if id.row().takes(Slot::Cluster) => {
            require(first.is_power_of_two(), malformed!("a cluster's size must be a power of two"))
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
    let is_half =
        |ty: Ty| ty.numeric().is_some_and(|it| it.base.width().is_narrow() && it.base.is_float());
    let in_singles = is_half(result)
        && matches!(function.0, Entry::Row(id) if !id.row().bases.has(Base::Double) && id.row().bases.has(Base::Float));
    let mut call = Call { draft, result, arguments, in_singles };
    match function.0 {
        Entry::Row(id) => call.perform(id.row().action),
        Entry::Texture(form) => lookup::emit(&mut call, form),
    }
}

/// What more an overload needs, if it is a subgroup's and its first parameter is narrow.
pub fn narrow_extension(signature: &Signature) -> Option<Feature> {
    let feature = subgroups::extension_for(signature.parameters.first()?.ty.numeric()?.base)?;
    matches!(signature.function.0, Entry::Row(id) if id.row().name.starts_with("subgroup"))
        .then_some(feature)
}

pub fn is_pure(function: Function) -> bool {
    let Entry::Row(id) = function.0 else { return true };
    id.group().folds && !matches!(id.row().action, Action::Pairs(_))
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
