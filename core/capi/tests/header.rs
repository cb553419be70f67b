//! The committed header is the one that the source gives.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let changed = builder.generate().unwrap().write_to_file(root.join("include/warpsmith.h"));
    assert!(!changed, "include/warpsmith.h was out of date and has been written again; commit it");
}
