//! The types of values, and the choices that operations carry.

use crate::names::named_enum;

named_enum! {
    /// A value's width. Whether its bits are a float or an integer is up to each operation.
    Type {
        Void = "void",
        Bool = "bool",
        B32 = "b32",
        B64 = "b64",
        /// Up to four words from a texture or an image, which only `Extract` reads.
        Vector = "vector",
        /// Names a resource or a memory. It cannot pass through a phi or a select.
        Handle = "handle",
        /// This and the next have only constants, phis, loads, stores, `Narrow` and `Widen`.
        B8 = "b8",
        B16 = "b16",
    }
}

impl Type {
    /// The width of a scalar.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::B64 => 64,
            Self::B8 if self.is_narrow() => 8,
            Self::B16 if self.is_narrow() => 16,
            _ => 32,
        }
    }

    /// The size of a number in memory.
    pub const fn bytes(self) -> u32 {
        self.bits() / u8::BITS
    }

    /// Never true in a build without such types, which so drops all that handles them.
    #[inline]
    pub const fn is_narrow(self) -> bool {
        cfg!(feature = "narrow-types") && matches!(self, Self::B8 | Self::B16)
    }

    /// All ones, in the width of a scalar.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }
}

named_enum! {
    /// One side of a conversion. A narrow number lies in the low bits of a word, extended by its sign.
    Number {
        U8 = "u8",
        S8 = "s8",
        U16 = "u16",
        S16 = "s16",
        U32 = "u32",
        S32 = "s32",
        U64 = "u64",
        S64 = "s64",
        F16 = "f16",
        F32 = "f32",
        F64 = "f64",
    }
}

impl Number {
    pub const fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 8,
            Self::U16 | Self::S16 | Self::F16 => 16,
            Self::U32 | Self::S32 | Self::F32 => 32,
            Self::U64 | Self::S64 | Self::F64 => 64,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    pub const fn ty(self) -> Type {
        if self.bits() == 64 { Type::B64 } else { Type::B32 }
    }

    #[cfg(any(feature = "any-nvidia", feature = "high-level"))]
    pub const fn float(ty: Type) -> Self {
        match ty {
            Type::B64 => Self::F64,
            _ if ty.is_narrow() => Self::F16,
            _ => Self::F32,
        }
    }

    #[cfg(any(feature = "any-nvidia", feature = "high-level", feature = "register-machine"))]
    pub const fn integer(ty: Type, sign: Sign) -> Self {
        match (ty, sign) {
            (Type::B64, Sign::Signed) => Self::S64,
            (Type::B64, Sign::Unsigned) => Self::U64,
            (Type::B8, Sign::Signed) if ty.is_narrow() => Self::S8,
            (Type::B8, Sign::Unsigned) if ty.is_narrow() => Self::U8,
            (_, Sign::Signed) if ty.is_narrow() => Self::S16,
            (_, Sign::Unsigned) if ty.is_narrow() => Self::U16,
            (_, Sign::Signed) => Self::S32,
            (_, Sign::Unsigned) => Self::U32,
        }
    }
}

named_enum! {
    Sign {
        Unsigned = "unsigned",
        Signed = "signed",
    }
}

named_enum! {
    Comparison {
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Gt = "gt",
        Ge = "ge",
    }
}

impl Comparison {
    /// The comparison that holds when this one does not.
    pub const fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }

    /// The same comparison with its operands exchanged.
    pub const fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
        }
    }

    pub const fn holds(self, ordering: core::cmp::Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Lt => ordering.is_lt(),
            Self::Le => ordering.is_le(),
            Self::Gt => ordering.is_gt(),
            Self::Ge => ordering.is_ge(),
        }
    }
}

named_enum! {
    /// What a float comparison does when an operand is NaN.
    Nan {
        Fails = "ordered",
        Passes = "unordered",
    }
}

named_enum! {
    Rounding {
        /// Ties go to even.
        Nearest = "nearest",
        Down = "down",
        Up = "up",
        Zero = "zero",
    }
}

named_enum! {
    /// What 32-bit float arithmetic does with denormal operands and results.
    Denormals {
        Keep = "keep",
        Flush = "flush",
    }
}

named_enum! {
    /// Who else may touch the memory that an access does.
    Cache {
        /// Nobody, nor the shader itself. Every load from a uniform buffer or a table says this.
        Constant = "constant",
        /// Nobody, between barriers.
        Cached = "cached",
        /// Other invocations, so caches that they do not share are bypassed.
        Coherent = "coherent",
        /// Anybody, so each access happens exactly as written.
        Volatile = "volatile",
        /// As `Cached`, but unlikely to be needed again.
        Streaming = "streaming",
    }
}

named_enum! {
    AtomicOp {
        Add = "add",
        SMin = "smin",
        UMin = "umin",
        SMax = "smax",
        UMax = "umax",
        And = "and",
        Or = "or",
        Xor = "xor",
        Exchange = "exchange",
        /// Stores the operand if the memory equals the comparand.
        CompareExchange = "compare_exchange",
        /// Gives 0 once the memory has reached the operand.
        Increment = "increment",
        /// Gives the operand if the memory is 0 or above it.
        Decrement = "decrement",
        /// These three do what the operations of their names do.
        FAdd = "fadd",
        FMin = "fmin",
        FMax = "fmax",
    }
}

impl AtomicOp {
    /// A build in which no front end makes one drops whatever this guards.
    pub const fn is_float(self) -> bool {
        cfg!(any(feature = "khr-extensions", feature = "tgsi", feature = "text"))
            && matches!(self, Self::FAdd | Self::FMin | Self::FMax)
    }
}

named_enum! {
    /// Who sees earlier memory accesses before later ones.
    Scope {
        Workgroup = "workgroup",
        Device = "device",
    }
}

named_enum! {
    Axis {
        X = "x",
        Y = "y",
    }
}

named_enum! {
    /// Whether a derivative is the quad's first row's or column's, or each pixel's own.
    Detail {
        Coarse = "coarse",
        Fine = "fine",
    }
}

named_enum! {
    /// Where in the pixel an input is interpolated.
    Location {
        Center = "center",
        Centroid = "centroid",
        /// At the sample that is being shaded.
        Sample = "sample",
        /// At a float x and y from the centre, limited to -8/16..7/16 and rounded down to sixteenths.
        Offset = "offset",
    }
}

#[cfg(feature = "narrow-types")]
named_enum! {
    /// Which halves of an operand the two lanes of an operation read.
    Lanes {
        Both = "both",
        Low = "low",
        High = "high",
    }
}

named_enum! {
    Vote {
        All = "all",
        Any = "any",
    }
}
