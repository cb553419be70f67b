//! A guess at the storage that a compilation needs.

use super::{Language, Options};

/// How many bytes to lend [`compile`](crate::compile()) at first. For a pipeline, add up its stages'.
///
/// It is two or three times what a typical shader needs. It goes by the input's size and cannot see includes,
/// macros, inlining or unrolling, so a few need more: [`Error::storage_to_try`](crate::Error::storage_to_try)
/// then has the next size.
pub fn estimate_storage(input: &[u8], options: &Options<'_>) -> usize {
    // Each is close to the lowest line that lies above 99% of the corpus's peaks, on a 64-bit host.
    let (fixed_bytes, for_each_byte): (usize, usize) = match options.language {
        Language::Spirv => (20 << 10, 8),
        Language::Tgsi => (12 << 10, 12),
        Language::Dxbc => (24 << 10, 32),
        Language::Ir => (12 << 10, 14),
        Language::Glsl => (24 << 10, 24),
    };
    input.len().saturating_mul(for_each_byte).saturating_add(fixed_bytes)
}
