//! Works out `SOURCE_DIGEST`.

#[cfg(feature = "source-digest")]
mod digest;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "source-digest")]
    {
        println!("cargo::rerun-if-changed=src");
        println!("cargo::rerun-if-changed=Cargo.toml");
        let folder = std::env::var_os("OUT_DIR").expect("Cargo names a folder");
        let file = std::path::Path::new(&folder).join("source-digest");
        std::fs::write(file, digest::of_crate(".".as_ref())?)?;
    }
    Ok(())
}
