//! Memory management inside the one buffer that the caller lends.
//!
//! What outlives a pass grows from the buffer's low end, and a pass's scratch from the high end.
//! No capacity derives from the buffer's size, so neither can the code, and the peak is exactly
//! the size that the shader needs.

#[cfg(any(feature = "compiler", feature = "reference"))]
mod arena;
#[cfg(any(feature = "compiler", feature = "reference"))]
mod bit_set;
#[cfg(any(feature = "compiler", feature = "reference"))]
mod list;
#[cfg(any(feature = "compiler", feature = "reference"))]
mod slots;
#[cfg(feature = "compiler")]
mod sort;
mod thin;

#[cfg(any(feature = "compiler", feature = "reference"))]
pub use arena::{Arena, Storage};
#[cfg(any(feature = "compiler", feature = "reference"))]
pub use bit_set::BitSet;
#[cfg(any(feature = "compiler", feature = "reference"))]
pub use list::List;
#[cfg(feature = "compiler")]
pub use sort::{compact_sort, compact_sort_by};
pub use thin::{Counted, Thin};

/// The lent buffer has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

/// Only a build with debug assertions says which caller was out of range. Each one's place costs 22 bytes of flash.
#[inline]
#[cfg_attr(debug_assertions, track_caller)]
pub fn element<T>(slice: &[T], index: usize) -> &T {
    &slice[index]
}

#[inline]
#[cfg_attr(debug_assertions, track_caller)]
pub fn element_mut<T>(slice: &mut [T], index: usize) -> &mut T {
    &mut slice[index]
}

/// Defines a typed 32-bit index.
macro_rules! index_type {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        $crate::storage::index_slices!($name);
    };
}
pub(crate) use index_type;

/// Lets a type that has an `index` method index slices.
macro_rules! index_slices {
    ($name:ident) => {
        impl<T> core::ops::Index<$name> for [T] {
            type Output = T;

            #[inline]
            fn index(&self, index: $name) -> &T {
                $crate::storage::element(self, index.index())
            }
        }

        impl<T> core::ops::IndexMut<$name> for [T] {
            #[inline]
            fn index_mut(&mut self, index: $name) -> &mut T {
                $crate::storage::element_mut(self, index.index())
            }
        }
    };
}
pub(crate) use index_slices;
