//! A digest of source files that is the same on every host.

use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};

/// The manifest counts because it pins `libm`, the one dependency whose results are not exact.
pub fn of_crate(root: &Path) -> io::Result<[u8; 32]> {
    let parts = [of_file(&root.join("Cargo.toml"))?, of_folder(&root.join("src"))?];
    Ok(Sha256::digest(parts.as_flattened()).into())
}

/// Of the names and contents of all that is in `folder`, but for hidden files.
fn of_folder(folder: &Path) -> io::Result<[u8; 32]> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut hash = Sha256::new();
    for entry in entries {
        let path = entry.path();
        hash.update(Sha256::digest(entry.file_name().as_encoded_bytes()));
        hash.update(if path.is_dir() { of_folder(&path)? } else { of_file(&path)? });
    }
    Ok(hash.finalize().into())
}

/// Git may have given the lines Windows's ends, which the compiler reads as line feeds.
fn of_file(path: &Path) -> io::Result<[u8; 32]> {
    let text = String::from_utf8_lossy(&fs::read(path)?).replace("\r\n", "\n");
    Ok(Sha256::digest(text).into())
}
