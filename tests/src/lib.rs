//! Support shared by the end-to-end tests.

pub mod front;
pub mod fuzz;
pub mod hosts;
pub mod programs;
pub mod spirv;

/// Other people's code and listings, which stand beside the repository.
pub fn shared() -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared")
}
pub mod terascale;
