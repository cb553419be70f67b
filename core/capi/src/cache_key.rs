//! The key under which a compiled shader can be stored.

use core::fmt::{self, Write};

use sha2::{Digest, Sha256};

struct Hashed(Sha256);

impl Write for Hashed {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.update(text);
        Ok(())
    }
}

/// The options go in as their derived `Debug` text, which no new field can be left out of, and
/// which is the same on every host.
pub(crate) fn of<'a, E>(
    compiler: &[u8; 32],
    options: &warpsmith::Options<'_>,
    defines: impl Iterator<Item = Result<(&'a str, &'a str), E>>,
    input: &[u8],
) -> Result<[u8; 32], E> {
    let mut hash = Hashed(Sha256::new_with_prefix(compiler).chain_update(Sha256::digest(input)));
    // Writing to a hash cannot fail.
    let _ = write!(hash, "{options:?}");
    for define in defines {
        let _ = write!(hash, "{:?}", define?);
    }
    Ok(hash.0.finalize().into())
}

#[cfg(test)]
mod tests {
    use warpsmith::{Options, Target};

    #[test]
    fn another_compiler_gives_another_key() {
        let options = Options::new(Target::ALL[0]);
        let key = |compiler| super::of::<()>(&compiler, &options, [].into_iter(), b"input");
        assert_eq!(key([0; 32]), key([0; 32]));
        assert_ne!(key([0; 32]), key([1; 32]));
    }
}
