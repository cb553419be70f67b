//! How the text form spells operations and modes. The printer and the parser share these tables.

use core::fmt::{self, Formatter};

use super::{
    AtomicOp, Axis, Cache, Comparison, Detail, ImageOp, Location, Nan, Number, Offsets, Op,
    Rounding, Scope, Sign, Size, Texture, TextureOp, Vote,
};
#[cfg(feature = "text")]
use crate::error::{Failure, malformed};
use crate::interface::{
    Attribute, BlendEquation, BlendEquations, DepthBound, Domain, FloatControl, FloatControls,
    ImageFormat, Interpolation, Modes, Primitive, ResourceId, ResourceKind, Shape, Spacing, Stage,
    SystemValue, Winding,
};
#[cfg(feature = "text")]
use {super::Lod, crate::interface::Dimension};

/// The first line of every text.
pub const HEADER: (&str, u32) = ("warpsmith-ir", 1);

/// Where a parser's words come from.
#[cfg(feature = "text")]
pub trait Words {
    /// Takes the next word if `read` makes something of it.
    fn take<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T>;

    fn take_keyword(&mut self, keyword: &str) -> bool {
        self.take(|word| (word == keyword).then_some(())).is_some()
    }
}

/// Something that is spelled as a word, or as a few with commas between.
pub trait Field: Sized {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result;
    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self>;
}

pub struct Spelled<T>(pub T);

impl<T: Field> fmt::Display for Spelled<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.print(f)
    }
}

/// Decimal, or hexadecimal after `0x`.
#[cfg(feature = "text")]
pub fn parse_unsigned(word: &str) -> Option<u64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

macro_rules! one_word {
    ($($ty:ty),* => $read:expr) => {
        $(impl Field for $ty {
            fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }

            #[cfg(feature = "text")]
            fn parse(words: &mut impl Words) -> Option<Self> {
                words.take($read)
            }
        })*
    };
}

one_word!(u8, u32 => |word| parse_unsigned(word)?.try_into().ok());
#[cfg(feature = "narrow-types")]
one_word!(super::Lanes => Self::from_name);
one_word!(bool => |word| word.parse().ok());
one_word!(
    AtomicOp, Axis, BlendEquation, Cache, Comparison, DepthBound, Detail, Domain, ImageFormat,
    Interpolation, Location, Nan, Number, Primitive, ResourceKind, Rounding, Scope, Sign, Spacing,
    Stage, SystemValue, Vote, Winding => Self::from_name
);

impl<T: Field> Field for Option<T> {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.as_ref().map_or(Ok(()), |present| present.print(f))
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        T::parse(words).map(Some)
    }
}

impl<const N: usize> Field for [u32; N] {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut numbers = self.iter().enumerate();
        numbers.try_for_each(|(at, number)| write!(f, "{}{number}", if at > 0 { ", " } else { "" }))
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        let mut numbers = [0; N];
        for number in &mut numbers {
            *number = u32::parse(words)?;
        }
        Some(numbers)
    }
}

impl Field for BlendEquations {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut equations = self.iter().enumerate();
        equations.try_for_each(|(at, it)| write!(f, "{}{it}", if at > 0 { ", " } else { "" }))
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        let equations: Self = core::iter::from_fn(|| BlendEquation::parse(words)).collect();
        (equations != Self::default()).then_some(equations)
    }
}

impl Field for FloatControls {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut controls = FloatControl::ALL.iter().filter(|&&it| self.has(it)).enumerate();
        controls.try_for_each(|(at, it)| write!(f, "{}{it}", if at > 0 { ", " } else { "" }))
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        let named = core::iter::from_fn(|| words.take(FloatControl::from_name));
        Some(named.fold(Self::default(), Self::with)).filter(|&it| it != Self::default())
    }
}

impl Field for Size {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.get().print(f)
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        u32::parse(words).map(Self::new)
    }
}

impl Field for ResourceId {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.index())
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        words.take(|word| Some(Self::new(word.strip_prefix('@')?.parse::<u32>().ok()? as usize)))
    }
}

/// Each run of attributes, with its length.
const ATTRIBUTES: &[(&str, Attribute, usize)] = &[
    ("location", Attribute::GENERIC, 4 * Attribute::LOCATIONS as usize),
    ("position", Attribute::POSITION, 4),
    ("primitive_id", Attribute::PRIMITIVE_ID, 1),
    ("layer", Attribute::LAYER, 1),
    ("viewport", Attribute::VIEWPORT, 1),
    ("point_size", Attribute::POINT_SIZE, 1),
    ("distance", Attribute::DISTANCE, Attribute::DISTANCES as usize),
    ("point_coord", Attribute::POINT_COORD, 2),
    ("depth", Attribute::DEPTH, 1),
    ("sample_mask", Attribute::SAMPLE_MASK, 1),
    ("viewport_mask", Attribute::VIEWPORT_MASK, 1),
    ("stencil", Attribute::STENCIL, 1),
    ("edge_flag", Attribute::EDGE_FLAG, 1),
    ("tess_outer", Attribute::TESS_OUTER, 4),
    ("tess_inner", Attribute::TESS_INNER, 2),
    ("patch", Attribute::PATCH, 4 * Attribute::LOCATIONS as usize),
];
const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// The name and length of an attribute's run, and its place there.
pub(super) fn attribute_run(attribute: Attribute) -> Option<(&'static str, usize, usize)> {
    ATTRIBUTES.iter().find_map(|&(name, first, len)| {
        let word = attribute.index().checked_sub(first.index()).filter(|&word| word < len)?;
        Some((name, len, word))
    })
}

impl Field for Attribute {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match attribute_run(*self) {
            Some((name, 1, _)) => f.write_str(name),
            Some((name, 2..=4, word)) => write!(f, "{name}.{}", COMPONENTS[word]),
            Some((name, _, word)) => write!(f, "{name}{}.{}", word / 4, COMPONENTS[word % 4]),
            None => write!(f, "{self:?}"),
        }
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        words.take(|word| {
            let (vector, component) = word.split_once('.').unwrap_or((word, "x"));
            let name = vector.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let &(_, first, len) = ATTRIBUTES.iter().find(|run| run.0 == name)?;
            let number = &vector[name.len()..];
            let number: u8 = if number.is_empty() && len <= 4 { 0 } else { number.parse().ok()? };
            let component = COMPONENTS.iter().position(|&letter| letter == component)?;
            let word = Some(4 * usize::from(number) + component).filter(|&word| word < len)?;
            first.offset(word as u32)
        })
    }
}

impl Field for Shape {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let multisampled = if self.multisampled { "_ms" } else { "" };
        write!(f, "{}{multisampled}{}", self.dimension, if self.arrayed { "_array" } else { "" })
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        words.take(|word| {
            let layer = word.strip_suffix("_array");
            let sample = layer.unwrap_or(word).strip_suffix("_ms");
            let dimension = Dimension::from_name(sample.or(layer).unwrap_or(word))?;
            Some(Self { dimension, arrayed: layer.is_some(), multisampled: sample.is_some() })
        })
    }
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], item: T) -> &'static str {
    table.iter().find(|entry| entry.1 == item).map_or("?", |entry| entry.0)
}

#[cfg(feature = "text")]
fn named_in<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

const TEXTURE_OPS: &[(&str, TextureOp)] = &[
    ("gather.x", TextureOp::gather(0)),
    ("gather.y", TextureOp::gather(1)),
    ("gather.z", TextureOp::gather(2)),
    ("gather.w", TextureOp::gather(3)),
    ("fetch", TextureOp::Fetch),
    ("size", TextureOp::Size),
    ("levels", TextureOp::Levels),
    ("samples", TextureOp::Samples),
    ("query_lod", TextureOp::QueryLod),
];

impl Field for Texture {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let op = match self.op {
            TextureOp::Sample(lod) => lod.name(),
            _ => name_in(TEXTURE_OPS, self.with_floats(false).op),
        };
        write!(f, "{op}, {}{}", Spelled(self.shape), if self.compare { ", compare" } else { "" })?;
        if self.offsets != Offsets::None {
            write!(f, ", {}", self.offsets)?;
        }
        f.write_str(if self.gathers_floats() { ", floats" } else { "" })
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        let op = |word: &str| {
            Lod::from_name(word).map(TextureOp::Sample).or(named_in(TEXTURE_OPS, word))
        };
        let texture = Self {
            op: words.take(op)?,
            shape: Shape::parse(words)?,
            compare: words.take_keyword("compare"),
            offsets: words.take(Offsets::from_name).unwrap_or(Offsets::None),
        };
        Some(texture.with_floats(words.take_keyword("floats")))
    }
}

const IMAGE_OPS: &[(&str, ImageOp)] = &[
    ("load", ImageOp::Load),
    ("load_packed", ImageOp::LoadPacked),
    ("store", ImageOp::Store),
    ("size", ImageOp::Size),
    ("samples", ImageOp::Samples),
];

impl Field for ImageOp {
    fn print(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Atomic(op) => op.print(f),
            op => f.write_str(name_in(IMAGE_OPS, op)),
        }
    }

    #[cfg(feature = "text")]
    fn parse(words: &mut impl Words) -> Option<Self> {
        words.take(|word| AtomicOp::from_name(word).map(Self::Atomic).or(named_in(IMAGE_OPS, word)))
    }
}

fn print_list(f: &mut Formatter<'_>, name: &str, fields: &[&dyn fmt::Display]) -> fmt::Result {
    f.write_str(name)?;
    for (index, field) in fields.iter().enumerate() {
        write!(f, "{}{field}", if index == 0 { "(" } else { ", " })?;
    }
    if fields.is_empty() { Ok(()) } else { f.write_str(")") }
}

macro_rules! operations {
    ($($(#[$gate:meta])* $name:literal = $variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?,)*) => {
        /// Without operands. Constants and the markers of regions have a syntax of their own.
        impl fmt::Display for Op {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                match *self {
                    $($(#[$gate])* Op::$variant $(($($item),*))? $({ $($field),* })? => {
                        print_list(f, $name, &[$($(&Spelled($item)),*)? $($(&Spelled($field)),*)?])
                    })*
                    Op::Const => f.write_str("constant"),
                    Op::If(_) => f.write_str("if"),
                    Op::Else(_) => f.write_str("else"),
                    Op::End(_) => f.write_str("end"),
                    Op::Block(region) => write!(f, "block ${}", region.index()),
                    Op::Loop(region) => write!(f, "loop ${}", region.index()),
                    Op::Break { region, .. } => write!(f, "break ${}", region.index()),
                }
            }
        }

        /// Reads the fields of the operation with this name. The error says what is wrong.
        #[cfg(feature = "text")]
        pub fn parse_op(name: &str, words: &mut impl Words) -> Result<Op, Failure> {
            match name {
                $($(#[$gate])* $name => {
                    $($(let $item = Field::parse(words).ok_or(expected!($item))?;)*)?
                    $($(let $field = Field::parse(words).ok_or(expected!($field))?;)*)?
                    Ok(Op::$variant $(($($item),*))? $({ $($field),* })?)
                })*
                _ => Err(malformed!("no operation has this name")),
            }
        }
    };
}

#[cfg(feature = "text")]
macro_rules! expected {
    ($field:ident) => {
        malformed!(concat!("expected a value for `", stringify!($field), "`"))
    };
}

operations! {
    "fadd" = FAdd,
    "fmul" = FMul,
    "fmul_zero_wins" = FMulZeroWins,
    "ffma" = FFma,
    "fdiv" = FDiv,
    "fneg" = FNeg,
    "fabs" = FAbs,
    "fsat" = FSat,
    "fmin" = FMin,
    "fmax" = FMax,
    "fround" = FRound(rounding),
    "frcp" = FRcp,
    "frsq" = FRsq,
    "fsqrt" = FSqrt,
    "fexp2" = FExp2,
    "flog2" = FLog2,
    "fsin" = FSin,
    "fcos" = FCos,
    #[cfg(any(feature = "any-terascale", feature = "text"))]
    "fsin_turns" = FSinTurns,
    #[cfg(any(feature = "any-terascale", feature = "text"))]
    "fcos_turns" = FCosTurns,
    #[cfg(any(feature = "any-terascale", feature = "text"))]
    "cube_snap" = CubeSnap(axis),
    "fcmp" = FCmp(comparison, nan),
    #[cfg(feature = "narrow-types")]
    "hadd" = HAdd(a, b),
    #[cfg(feature = "narrow-types")]
    "hmul" = HMul(a, b),
    #[cfg(feature = "narrow-types")]
    "hfma" = HFma(a, b, c),
    "iadd" = IAdd,
    "ineg" = INeg,
    "iabs" = IAbs,
    "imul" = IMul,
    "imul_high" = IMulHigh(sign),
    "idiv" = IDiv(sign),
    "irem" = IRem(sign),
    "imin" = IMin(sign),
    "imax" = IMax(sign),
    "icmp" = ICmp(comparison, sign),
    "and" = And,
    "or" = Or,
    "xor" = Xor,
    "not" = Not,
    "shl" = Shl,
    "shr" = Shr(sign),
    "bit_count" = BitCount,
    "bit_reverse" = BitReverse,
    "find_msb" = FindMsb(sign),
    "bit_extract" = BitExtract(sign),
    "bit_insert" = BitInsert,
    "select" = Select,
    "convert" = Convert { from, to, rounding },
    "pack" = Pack,
    "low" = Low,
    "high" = High,
    "narrow" = Narrow,
    "widen" = Widen,
    "extract" = Extract(component),
    "resource" = Resource(resource),
    "bindless" = Bindless,
    "handle_bits" = HandleBits,
    "shared" = Shared,
    "array" = Array { id, bytes },
    "table" = Table { start, bytes },
    "load" = Load { cache, offset },
    "store" = Store { cache, offset },
    "atomic" = Atomic { op, offset },
    "buffer_size" = BufferSize,
    "texture" = Texture(texture),
    "image" = Image { op, shape, cache },
    "system" = System(value),
    "input" = Input(attribute),
    "interpolate" = Interpolate { attribute, mode, at },
    "sample_position" = SamplePosition(axis),
    "output" = Output(attribute),
    "read_output" = ReadOutput(attribute),
    "emit" = Emit(stream),
    "end_primitive" = EndPrimitive(stream),
    "derivative" = Derivative(axis, detail),
    "vote" = Vote(vote),
    "ballot" = Ballot,
    "shuffle" = Shuffle,
    "barrier" = Barrier,
    "fence" = Fence(scope),
    "demote" = Demote,
    "halt" = Halt,
    "unreachable" = Unreachable,
    "phi" = Phi,
}

macro_rules! modes {
    ($($mode:ident),*) => {
        /// A line for each mode that is set.
        pub fn print_modes(modes: &Modes, f: &mut Formatter<'_>) -> fmt::Result {
            let Modes { $($mode),* } = *modes;
            $(if $mode != Modes::default().$mode {
                writeln!(f, ".mode {} {}", stringify!($mode), Spelled($mode))?;
            })*
            Ok(())
        }

        #[cfg(feature = "text")]
        pub fn parse_mode(modes: &mut Modes, words: &mut impl Words) -> Result<(), Failure> {
            $(if words.take_keyword(stringify!($mode)) {
                modes.$mode = Field::parse(words).ok_or(expected!($mode))?;
                return Ok(());
            })*
            Err(malformed!("no mode has this name"))
        }
    };
}

modes! {
    workgroup_size, shared_bytes, input_primitive, output_primitive, output_vertices, invocations,
    domain, spacing, winding, point_mode, clip_distances, cull_distances, early_fragment_tests,
    post_depth_coverage, per_sample, depth_bound, non_uniform_indices, origin_lower_left,
    broadcast_color, blend_equations, feedback_strides, layer_viewport_relative, float_controls,
    whole_coverage
}
