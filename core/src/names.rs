//! Enums whose variants have names in text formats.

/// Defines a plain enum with a table of its variants and the names that text formats use for them.
macro_rules! named_enum {
    ($(#[$attribute:meta])* $enum:ident {
        $($(#[$variant_attribute:meta])* $variant:ident = $name:literal,)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub enum $enum {
            $($(#[$variant_attribute])* $variant,)*
        }

        impl $enum {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name in text formats.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The variant with this [`name`](Self::name).
            pub const fn from_name(name: &str) -> Option<Self> {
                let mut rest = Self::ALL;
                while let [variant, later @ ..] = rest {
                    if $crate::names::are_equal(variant.name(), name) {
                        return Some(*variant);
                    }
                    rest = later;
                }
                None
            }
        }

        // A text that we print must read back as what it was printed from.
        const _: () = {$(
            assert!(
                matches!($enum::from_name($name), Some($enum::$variant)),
                "{}",
                concat!("two variants are named ", $name),
            );
        )*};

        impl core::fmt::Display for $enum {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;

/// `==` on strings cannot be evaluated in a constant.
pub const fn are_equal(first: &str, second: &str) -> bool {
    let (mut first, mut second) = (first.as_bytes(), second.as_bytes());
    if first.len() != second.len() {
        return false;
    }
    while let ([a, first_rest @ ..], [b, second_rest @ ..]) = (first, second) {
        if *a != *b {
            return false;
        }
        (first, second) = (first_rest, second_rest);
    }
    true
}
