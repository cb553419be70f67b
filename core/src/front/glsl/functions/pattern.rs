//! The patterns that a row's types are written in, and the signatures that they stand for.

use super::index::RowId;
use super::table::Row;
use super::{Entry, Offer, Passing, Signature};
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::ty::{Base, OpaqueClass, Ty};
use crate::interface::Shape;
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

    /// Those that this build has, in the order of the conversions, from one on.
    #[inline]
    fn each_from(self, least: Base) -> impl Iterator<Item = Base> {
        const NARROW: Bases = Bases::union(&[Bases::BYTES, Bases::SHORTS, Bases::HALF]);
        let built =
            if cfg!(feature = "narrow-types") { Self::ALL.0 } else { Self::ALL.0 & !NARROW.0 };
        let mut rest = u32::from(self.0 & built) & u32::MAX << least as u32;
        core::iter::from_fn(move || {
            let number = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some(Base::numbered(number))
        })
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

#[inline]
fn is_available(id: RowId, language: &Language, base: Base) -> bool {
    let needed = match base {
        Base::Uint => Some(Feature::Integers),
        Base::Int64 | Base::Uint64 => Some(Feature::Int64),
        Base::Double => Some(Feature::Fp64),
        _ => base.arithmetic(),
    };
    needed.is_none_or(|feature| language.has(feature)) && id.is_available(language, base)
}

pub fn exists(id: RowId, language: &Language) -> bool {
    id.row().bases.each_from(Base::Bool).any(|base| is_available(id, language, base))
}

/// The only size of `Gen` that the arguments can fit, with the least base that they can become.
#[inline]
fn generic_type(row: &Row, arguments: &[Ty]) -> Option<Ty> {
    let is_generic =
        |(slot, _): &(&Slot, _)| matches!(slot, Slot::Gen | Slot::GenInput | Slot::Column);
    let given = row.parameters.iter().zip(arguments).find(is_generic).map(|(_, &ty)| ty);
    let mut generic = given.filter(|ty| ty.is_numeric()).unwrap_or(Ty::BOOL);
    if let ([_, Slot::Line, ..], [_, line, ..]) = (row.parameters, arguments)
        && line.is_numeric()
    {
        generic = Ty::matrix(generic.base(), line.rows(), generic.rows());
    }
    let fits = match row.sizes {
        Sizes::Any => !generic.is_matrix(),
        Sizes::Vectors => !generic.is_matrix() && generic.rows() > 1,
        Sizes::Two => return Some(Ty::BOOL.with_rows(2)),
        Sizes::Three => return Some(Ty::BOOL.with_rows(3)),
        Sizes::Four => return Some(Ty::BOOL.with_rows(4)),
        Sizes::Matrices => generic.is_matrix() && generic.rows() > 1,
        Sizes::Squares => generic.is_matrix() && generic.rows() == generic.columns(),
    };
    fits.then_some(generic)
}

/// Says whether it has offered the last that is wanted.
#[inline]
pub fn offer(id: RowId, language: &Language, arguments: &[Ty], offer: Offer) -> bool {
    let Some(least) = generic_type(id.row(), arguments) else { return false };
    let signature = &mut Signature::new(Entry::Row(id), Ty::VOID);
    signature.folds = id.row().folds && language.since(120, 100);
    id.row().bases.each_from(least.base()).any(|base| {
        let overload = Overload {
            generic: least.with_base(base),
            first: *arguments.first().unwrap_or(&Ty::VOID),
        };
        is_available(id, language, base)
            && overload.fill_in(signature, id.row(), language, arguments.len()).is_some()
            && offer(signature)
    })
}

struct Overload {
    generic: Ty,
    /// The first argument's type, for the functions of images.
    first: Ty,
}

impl Overload {
    /// There is none unless it takes `count` arguments.
    #[inline]
    fn fill_in(
        &self,
        signature: &mut Signature,
        row: &Row,
        language: &Language,
        count: usize,
    ) -> Option<()> {
        (signature.result, signature.count) = (self.ty(row.result)?, 0);
        for &slot in row.parameters.iter().take_while(|&&slot| slot != Slot::Void) {
            let has_order =
                || count > signature.count.into() && language.has(Feature::MemoryScopeSemantics);
            let copies = match slot {
                Slot::Order => 3,
                Slot::MaybeOrder => 3 * usize::from(has_order()),
                Slot::MaybeOrders => 5 * usize::from(has_order()),
                _ => 1,
            };
            let ty = self.ty(slot)?;
            (0..copies).for_each(|_| signature.add(ty, passing(slot)));
            if matches!(slot, Slot::At | Slot::Attachment) && self.shape()?.multisampled {
                signature.add(Ty::INT, Passing::In);
            }
        }
        (count == signature.count.into()).then_some(())
    }

    fn shape(&self) -> Option<Shape> {
        self.first.opaque().map(|image| image.shape)
    }

    #[inline]
    fn ty(&self, slot: Slot) -> Option<Ty> {
        match slot {
            Slot::Gen | Slot::GenOut | Slot::GenInput => Some(self.generic),
            Slot::Scalar | Slot::Memory => Some(self.generic.scalar()),
            _ => self.rarer_type(slot),
        }
    }

    fn rarer_type(&self, slot: Slot) -> Option<Ty> {
        use Slot::*;
        let (base, rows, columns) =
            (self.generic.base(), self.generic.rows(), self.generic.columns());
        let image = |class| Some(self.first).filter(|it| it.is_of(class) && it.base() == base);
        let (base, rows) = match slot {
            Void => return Some(Ty::VOID),
            Counter => return Some(Ty::COUNTER),
            Gen | GenOut | GenInput => return Some(self.generic),
            Transposed => return Some(Ty::matrix(base, rows, columns)),
            Attachment => return image(OpaqueClass::Subpass),
            Multisampled if !self.shape()?.multisampled => return None,
            Read | Written | Updated | Measured | Multisampled => return image(OpaqueClass::Image),
            At => {
                let shape = self.shape()?;
                (Base::Int, ImageOp::coordinates(shape) as u32 - u32::from(shape.multisampled))
            }
            Extent => (Base::Int, self.shape()?.sizes() as u32),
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
            Packed => (integer_of(base.width().bits() * rows, base.sign())?, 1),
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
    Bases::INTEGERS.each_from(Base::Bool).find(|it| (it.width().bits(), it.sign()) == (bits, sign))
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
