//! The digest in a cache key follows every source file of the compiler.

#[path = "../../build/digest.rs"]
mod digest;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

fn digest_of(files: &[(&str, &str)]) -> [u8; 32] {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    for (name, text) in files {
        let path = folder.path().join("src").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    digest::of_crate(folder.path()).unwrap()
}

#[test]
fn the_library_holds_the_digest_of_the_present_sources() {
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    assert_eq!(warpsmith::SOURCE_DIGEST, digest::of_crate(&core).unwrap());
}

#[test]
fn any_edit_changes_the_digest() {
    let trees: [&[(&str, &str)]; 6] = [
        &[("lib.rs", "a"), ("opt/deep/fuse.rs", "b")],
        &[("lib.rs", "a"), ("opt/deep/fuse.rs", "c")],
        &[("lib.rs", "a"), ("opt/fuse.rs", "b")],
        &[("lib.rs", "ab"), ("opt/deep/fuse.rs", "")],
        &[("lib.rs", "a")],
        &[("lib.rs", "a"), ("../Cargo.toml", "b")],
    ];
    assert_eq!(BTreeSet::from(trees.map(digest_of)).len(), trees.len());
}

#[test]
fn the_host_does_not_change_the_digest() {
    assert_eq!(
        digest_of(&[("a.rs", "1\n"), ("b.rs", "2\n")]),
        digest_of(&[("b.rs", "2\r\n"), (".DS_Store", "3"), ("a.rs", "1\r\n")])
    );
}
