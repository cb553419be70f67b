//! A reference of one word to a constant head and some bytes.
//!
//! A head beside a slice would take three words more for each constant, and a firmware has a thousand of them.

#![allow(unsafe_code)]

use core::ptr::NonNull;

#[repr(C)]
pub struct Counted<H, const N: usize> {
    head: H,
    len: u8,
    bytes: [u8; N],
}

/// It was made from a `&'static Counted<H, N>`, whose `len` is `N`.
#[derive(Clone, Copy)]
pub struct Thin<H>(NonNull<Counted<H, 0>>);

// SAFETY: it is a shared reference.
unsafe impl<H: Sync> Send for Thin<H> {}
// SAFETY: the same.
unsafe impl<H: Sync> Sync for Thin<H> {}

impl<H: Copy, const N: usize> Counted<H, N> {
    /// The two parts must come to `N` bytes.
    pub const fn new(head: H, first: &[u8], second: &[u8]) -> Self {
        const { assert!(N <= u8::MAX as usize) };
        let mut bytes = [0; N];
        let (start, rest) = bytes.split_at_mut(first.len());
        start.copy_from_slice(first);
        rest.copy_from_slice(second);
        Self { head, len: N as u8, bytes }
    }
}

impl<H: Copy + 'static> Thin<H> {
    pub const fn new<const N: usize>(counted: &'static Counted<H, N>) -> Self {
        Self(NonNull::from_ref(counted).cast())
    }

    pub fn head(self) -> H {
        // SAFETY: `repr(C)` puts each field at the same offset for every `N`.
        unsafe { (*self.0.as_ptr()).head }
    }

    pub fn bytes(self) -> &'static [u8] {
        let counted = self.0.as_ptr();
        // SAFETY: the same, and the pointer came from a reference to all the bytes.
        unsafe {
            core::slice::from_raw_parts((&raw const (*counted).bytes).cast(), (*counted).len.into())
        }
    }
}

#[test]
fn the_head_and_the_bytes_come_back() {
    let thin = Thin::new(&const { Counted::<u16, 5>::new(7, b"ab", b"cde") });
    assert_eq!((thin.head(), thin.bytes()), (7, &b"abcde"[..]));
    assert_eq!(Thin::new(&const { Counted::<u8, 0>::new(1, b"", b"") }).bytes(), b"");
}
