//! Indices and sets that fit in one register.

/// Defines a typed index whose `Option` takes no more room.
macro_rules! id_type {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility struct $name(core::num::NonZeroU32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                match core::num::NonZeroU32::new((index as u32).wrapping_add(1)) {
                    Some(number) => Self(number),
                    None => Self(core::num::NonZeroU32::MAX),
                }
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        $crate::storage::index_slices!($name);
    };
}
pub(super) use id_type;

/// Defines a set with a constant for each member. The first member has the lowest bit.
macro_rules! flag_set {
    ($(#[$attribute:meta])* $name:ident($bits:ty) { $($(#[$about:meta])* $member:ident,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name($bits);

        const _: () = {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Bit { $($member,)* }

            impl $name {
                $($(#[$about])* pub const $member: Self = Self(1 << Bit::$member as u32);)*
            }
        };

        impl $name {
            pub const NONE: Self = Self(0);

            #[inline]
            pub const fn with(self, others: Self) -> Self {
                Self(self.0 | others.0)
            }

            /// Whether it has any of the others.
            #[inline]
            pub const fn has(self, others: Self) -> bool {
                self.0 & others.0 != 0
            }
        }

        impl core::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, others: Self) -> Self {
                self.with(others)
            }
        }

        impl core::ops::BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, others: Self) {
                self.0 |= others.0;
            }
        }

        impl core::ops::BitAnd for $name {
            type Output = Self;

            #[inline]
            fn bitand(self, others: Self) -> Self {
                Self(self.0 & others.0)
            }
        }

        impl core::ops::Sub for $name {
            type Output = Self;

            #[inline]
            fn sub(self, others: Self) -> Self {
                Self(self.0 & !others.0)
            }
        }
    };
}
pub(super) use flag_set;
