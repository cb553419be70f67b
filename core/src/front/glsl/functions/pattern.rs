//! The patterns that a row's types are written in, and the signatures that they stand for.

use super::index::RowId;
use super::table::Row;
use super::{Entry, Passing, Signature};
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::types::{Base, Numeric, Opaque, OpaqueClass, Ty};
use crate::ir::ImageOp;

/// A result or a parameter. Those that begin with `Gen` have the overload's size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Void,
    /// The specification's `genType`, of the overload's base and size.
    Gen,
    /// One component of `Gen`.
    Scalar,
    GenBool,
    GenInt,
    GenUint,
    GenInt64,
    GenUint64,
    GenFloat,
    GenDouble,
    GenOut,
    GenIntOut,
    GenInput,
    #[cfg(feature = "narrow-types")]
    GenInt16,
    #[cfg(feature = "narrow-types")]
    GenUint16,
    #[cfg(feature = "narrow-types")]
    GenHalf,
    #[cfg(feature = "narrow-types")]
    GenInt16Out,
    /// This and the next are signed, and as wide as the overload's base.
    #[cfg(feature = "narrow-types")]
    GenSigned,
    #[cfg(feature = "narrow-types")]
    Signed,
    /// The integer that has as many bits as `Gen`, and its sign.
    #[cfg(feature = "narrow-types")]
    Packed,
    /// `Gen` with the other sign.
    #[cfg(feature = "khr-extensions")]
    GenOtherSign,
    /// A signed integer of 32 bits, or of 64 if `Gen` has them.
    #[cfg(feature = "khr-extensions")]
    SignedSum,
    /// The same with the sign of `Gen`.
    #[cfg(feature = "khr-extensions")]
    Sum,
    Transposed,
    /// A column and a row of the matrix `Gen`.
    Column,
    Line,
    Bool,
    Int,
    Uint,
    Int64,
    Uint64,
    Double,
    Vec2,
    Vec3,
    Vec4,
    Uvec2,
    Uvec4,
    /// A `Scalar` in a buffer or in shared memory.
    Memory,
    Counter,
    /// This and the next two are constants.
    Stream,
    Cluster,
    Scope,
    /// Three constants: a scope, the kinds of memory, and the semantics.
    Order,
    /// An `Order` that may be left out.
    MaybeOrder,
    /// The same, with the last two again for when a comparison fails.
    MaybeOrders,
    /// An image of the overload's base, by what is done with it.
    Read,
    Written,
    Updated,
    Measured,
    Multisampled,
    /// An input attachment, and any sample.
    Attachment,
    /// A texel's coordinates, and any sample.
    At,
    /// The size of the image.
    Extent,
}

#[derive(Clone, Copy)]
pub struct Bases(u16);

const ALL_BASES: &[Base] = &[
    Base::Bool,
    #[cfg(feature = "narrow-types")]
    Base::Int8,
    #[cfg(feature = "narrow-types")]
    Base::Uint8,
    #[cfg(feature = "narrow-types")]
    Base::Int16,
    #[cfg(feature = "narrow-types")]
    Base::Uint16,
    Base::Int,
    Base::Uint,
    Base::Int64,
    Base::Uint64,
    #[cfg(feature = "narrow-types")]
    Base::Float16,
    Base::Float,
    Base::Double,
];

impl Bases {
    pub const BOOL: Self = Self::of(Base::Bool);
    pub const INT: Self = Self::of(Base::Int);
    pub const UINT: Self = Self::of(Base::Uint);
    pub const INT64: Self = Self::of(Base::Int64);
    pub const UINT64: Self = Self::of(Base::Uint64);
    pub const FLOAT: Self = Self::of(Base::Float);
    pub const DOUBLE: Self = Self::of(Base::Double);
    pub const INT16: Self = Self::of(Base::Int16);
    pub const UINT16: Self = Self::of(Base::Uint16);
    pub const HALF: Self = Self::of(Base::Float16);
    pub const BYTES: Self = Self::union(&[Self::of(Base::Int8), Self::of(Base::Uint8)]);
    pub const SHORTS: Self = Self::union(&[Self::INT16, Self::UINT16]);
    pub const SIGNED: Self =
        Self::union(&[Self::of(Base::Int8), Self::INT16, Self::INT, Self::INT64]);
    /// For the functions that no double has. A half's is worked out as a single's.
    pub const SINGLES: Self = Self::union(&[Self::HALF, Self::FLOAT]);
    pub const WORDS: Self = Self::union(&[Self::INT, Self::UINT]);
    pub const INTEGERS: Self =
        Self::union(&[Self::BYTES, Self::SHORTS, Self::WORDS, Self::INT64, Self::UINT64]);
    pub const REALS: Self = Self::union(&[Self::SINGLES, Self::DOUBLE]);
    pub const NUMBERS: Self = Self::union(&[Self::INTEGERS, Self::REALS]);
    pub const ALL: Self = Self::union(&[Self::NUMBERS, Self::BOOL]);

    const fn of(base: Base) -> Self {
        Self(1 << base as u8)
    }

    pub const fn has(self, base: Base) -> bool {
        self.0 & Self::of(base).0 != 0
    }

    pub const fn union(sets: &[Self]) -> Self {
        match sets {
            [] => Self(0),
            [first, rest @ ..] => Self(first.0 | Self::union(rest).0),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    /// Scalars and vectors.
    Any,
    Vectors,
    Two,
    Three,
    Four,
    Matrices,
    Squares,
}

fn available_bases(id: RowId, language: &Language) -> impl Iterator<Item = Base> {
    let (bases, is_available) = (id.row().bases, id.group().is_available);
    ALL_BASES.iter().copied().filter(move |&base| {
        let has_base = || match base {
            Base::Uint => language.has(Feature::Integers),
            Base::Int64 | Base::Uint64 => language.has(Feature::Int64),
            Base::Double => language.has(Feature::Fp64),
            _ => base.arithmetic().is_none_or(|feature| language.has(feature)),
        };
        bases.has(base) && has_base() && is_available(language, base)
    })
}

pub fn exists(id: RowId, language: &Language) -> bool {
    available_bases(id, language).next().is_some()
}

/// The only size of `Gen` that the arguments can fit, with the least base that they can become.
fn generic_type(row: &Row, arguments: &[Ty]) -> Option<Numeric> {
    let given = |slots: &[Slot]| {
        let found = row.slots().zip(arguments).find(|(slot, _)| slots.contains(slot));
        found.and_then(|(_, ty)| ty.numeric())
    };
    let any = Numeric { base: Base::Bool, rows: 1, columns: 1 };
    let mut generic = given(&[Slot::Gen, Slot::GenInput, Slot::Column]).unwrap_or(any);
    if let Some(line) = given(&[Slot::Line]) {
        generic.columns = line.rows;
    }
    let vector = |rows| Some(Numeric { rows, ..any });
    let fits = match row.sizes {
        Sizes::Any => !generic.is_matrix(),
        Sizes::Vectors => !generic.is_matrix() && generic.rows > 1,
        Sizes::Two => return vector(2),
        Sizes::Three => return vector(3),
        Sizes::Four => return vector(4),
        Sizes::Matrices => generic.is_matrix() && generic.rows > 1,
        Sizes::Squares => generic.is_matrix() && generic.rows == generic.columns,
    };
    fits.then_some(generic)
}

pub fn offer(id: RowId, language: &Language, arguments: &[Ty], offer: &mut dyn FnMut(&Signature)) {
    let Some(least) = generic_type(id.row(), arguments) else { return };
    let image = if let Some(&Ty::Opaque(image)) = arguments.first() { Some(image) } else { None };
    for base in available_bases(id, language).filter(|&base| base >= least.base) {
        let overload = Overload { generic: Numeric { base, ..least }, image };
        if let Some(signature) = overload.signature(id, language, arguments.len()) {
            offer(&signature);
        }
    }
}

struct Overload {
    generic: Numeric,
    /// The first argument's type, if that is opaque.
    image: Option<Opaque>,
}

impl Overload {
    /// There is none unless it takes `count` arguments.
    fn signature(&self, id: RowId, language: &Language, count: usize) -> Option<Signature> {
        let mut signature = Signature::new(Entry::Row(id), self.ty(id.row().result)?);
        signature.folds = id.group().folds && language.since(120, 100);
        for slot in id.row().slots() {
            let goes_on = count > signature.parameters.len();
            let has_order = goes_on && language.has(Feature::MemoryScopeSemantics);
            let copies = match slot {
                Slot::Order => 3,
                Slot::MaybeOrder => 3 * usize::from(has_order),
                Slot::MaybeOrders => 5 * usize::from(has_order),
                _ => 1,
            };
            for _ in 0..copies {
                signature.add(self.ty(slot)?, passing(slot));
            }
            if matches!(slot, Slot::At | Slot::Attachment) && self.image?.shape.multisampled {
                signature.add(Ty::INT, Passing::In);
            }
        }
        (signature.parameters.len() == count).then_some(signature)
    }

    fn ty(&self, slot: Slot) -> Option<Ty> {
        use Slot::*;
        let Numeric { base, rows, columns } = self.generic;
        let image = |class| self.image.filter(|image| (image.class, image.base) == (class, base));
        let (base, rows) = match slot {
            Void => return Some(Ty::Void),
            Counter => return Some(Ty::AtomicCounter),
            Gen | GenOut | GenInput => return Some(Ty::Numeric(self.generic)),
            Transposed => return Some(Ty::matrix(base, rows, columns)),
            Attachment => return image(OpaqueClass::Subpass).map(Ty::Opaque),
            Read | Written | Updated | Measured | Multisampled => {
                let fits = |image: &Opaque| slot != Multisampled || image.shape.multisampled;
                return image(OpaqueClass::Image).filter(fits).map(Ty::Opaque);
            }
            At => {
                let shape = self.image?.shape;
                (Base::Int, ImageOp::coordinates(shape) as u8 - u8::from(shape.multisampled))
            }
            Extent => (Base::Int, self.image?.shape.sizes() as u8),
            Scalar | Memory => (base, 1),
            Column => (base, rows),
            Line => (base, columns),
            GenBool => (Base::Bool, rows),
            GenInt | GenIntOut => (Base::Int, rows),
            GenUint => (Base::Uint, rows),
            GenInt64 => (Base::Int64, rows),
            GenUint64 => (Base::Uint64, rows),
            GenFloat => (Base::Float, rows),
            GenDouble => (Base::Double, rows),
            #[cfg(feature = "narrow-types")]
            GenInt16 | GenInt16Out => (Base::Int16, rows),
            #[cfg(feature = "narrow-types")]
            GenUint16 => (Base::Uint16, rows),
            #[cfg(feature = "narrow-types")]
            GenHalf => (Base::Float16, rows),
            #[cfg(feature = "narrow-types")]
            Packed => (integer_of(base.width().bits() * u32::from(rows), base.sign())?, 1),
            #[cfg(feature = "narrow-types")]
            GenSigned => (integer_of(base.width().bits(), Base::Int.sign())?, rows),
            #[cfg(feature = "narrow-types")]
            Signed => (integer_of(base.width().bits(), Base::Int.sign())?, 1),
            #[cfg(feature = "khr-extensions")]
            GenOtherSign => {
                let other = if Bases::SIGNED.has(base) { Base::Uint } else { Base::Int };
                (integer_of(base.width().bits(), other.sign())?, rows)
            }
            #[cfg(feature = "khr-extensions")]
            SignedSum | Sum => {
                let like = if slot == Sum { base } else { Base::Int };
                (integer_of(base.width().bits().max(u32::BITS), like.sign())?, 1)
            }
            Bool => (Base::Bool, 1),
            Int | Stream | Scope | Order | MaybeOrder | MaybeOrders => (Base::Int, 1),
            Uint | Cluster => (Base::Uint, 1),
            Int64 => (Base::Int64, 1),
            Uint64 => (Base::Uint64, 1),
            Double => (Base::Double, 1),
            Vec2 => (Base::Float, 2),
            Vec3 => (Base::Float, 3),
            Vec4 => (Base::Float, 4),
            Uvec2 => (Base::Uint, 2),
            Uvec4 => (Base::Uint, 4),
        };
        Some(Ty::vector(base, rows))
    }
}

#[cfg(any(feature = "narrow-types", feature = "khr-extensions"))]
fn integer_of(bits: u32, sign: crate::ir::Sign) -> Option<Base> {
    ALL_BASES
        .iter()
        .copied()
        .find(|it| it.is_integer() && (it.width().bits(), it.sign()) == (bits, sign))
}

fn passing(slot: Slot) -> Passing {
    use Slot::*;
    match slot {
        GenOut | GenIntOut => Passing::Out,
        #[cfg(feature = "narrow-types")]
        GenInt16Out => Passing::Out,
        GenInput => Passing::Interpolant,
        Memory => Passing::Memory,
        Stream | Cluster | Scope | Order | MaybeOrder | MaybeOrders => Passing::Constant,
        Read => Passing::ReadsImage,
        Written => Passing::WritesImage,
        Updated => Passing::UpdatesImage,
        Measured | Multisampled => Passing::QueriesImage,
        _ => Passing::In,
    }
}
