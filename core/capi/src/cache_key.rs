//! The key under which a compiled shader can be stored.

use core::ffi::c_void;
use core::fmt::{self, Write};

use sha2::{Digest, Sha256};

use crate::error::{Error, Failure, Status, report};
use crate::lists::Lists;
use crate::memory::items;
use crate::options::Options;

/// Writes a SHA-256 of everything that decides a compilation's result: the input, the options
/// and the compiler's own sources. It cannot see included files, so `glsl.include` must be null.
///
/// # Safety
/// Each pointer must be valid for its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_cache_key(
    input: *const c_void,
    input_size: usize,
    options: Option<&Options>,
    key: Option<&mut CacheKey>,
    error: Option<&mut Error>,
) -> Status {
    report(error, || {
        let key = key.ok_or(Failure::Argument("`key` is null"))?;
        let options = options.ok_or(Failure::Argument("`options` is null"))?;
        // SAFETY: the caller vouches for the pointers.
        let (input, core, abi, lists) = unsafe {
            let input = items::<u8>(input.cast(), input_size)?;
            (input, options.read()?, options.read_custom_abi()?, Lists::of(options)?)
        };
        if options.glsl.include.is_some() {
            return Err(Failure::Argument(
                "a key cannot cover included files; put them in the text",
            ));
        }
        let mut core: warpsmith::Options<'_> = core;
        core.abi = abi.as_ref().unwrap_or(core.abi);
        let mut hash = start(&warpsmith::SOURCE_DIGEST, &core, input);
        lists.describe(&mut hash)?;
        key.bytes = hash.0.finalize().into();
        Ok(())
    })
}

/// Equal for two compilations only if they give the same program. It does not depend on the host.
#[repr(C)]
pub struct CacheKey {
    /// The hash.
    pub bytes: [u8; 32],
}

struct Hashed(Sha256);

impl Write for Hashed {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.update(text);
        Ok(())
    }
}

/// The options go in as their derived `Debug` text, which no new field can be left out of, and
/// which is the same on every host.
fn start(compiler: &[u8; 32], options: &warpsmith::Options<'_>, input: &[u8]) -> Hashed {
    let mut hash = Hashed(Sha256::new_with_prefix(compiler).chain_update(Sha256::digest(input)));
    // Writing to a hash cannot fail.
    let _ = write!(hash, "{options:?}");
    hash
}

#[cfg(test)]
mod tests {
    use sha2::Digest;
    use warpsmith::{Options, Target};

    #[test]
    fn another_compiler_gives_another_key() {
        let options = Options::new(Target::ALL[0]);
        let key = |compiler| super::start(&compiler, &options, b"input").0.finalize();
        assert_eq!(key([0; 32]), key([0; 32]));
        assert_ne!(key([0; 32]), key([1; 32]));
    }
}
