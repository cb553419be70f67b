//! Bytes as an array in C or Rust.

use std::fmt::Write;
use std::path::Path;

use crate::files;

/// What both consoles ask of the address of code.
const ARRAY_ALIGNMENT: usize = 256;

pub fn in_c(name: &str, bytes: &[u8]) -> String {
    let (length, rows) = (bytes.len(), rows(bytes));
    format!(
        "#include <stdalign.h>\n\
         alignas({ARRAY_ALIGNMENT}) static const unsigned char {name}[{length}] = {{\n{rows}}};\n"
    )
}

pub fn in_rust(name: &str, bytes: &[u8]) -> String {
    format!("pub static {}: [u8; {}] = [\n{}];\n", name.to_uppercase(), bytes.len(), rows(bytes))
}

fn rows(bytes: &[u8]) -> String {
    let mut rows = String::new();
    for row in bytes.chunks(16) {
        let values: Vec<String> = row.iter().map(|byte| format!("{byte:#04x},")).collect();
        let _ = writeln!(rows, "    {}", values.join(" "));
    }
    rows
}

/// `sky.frag.h` gives `sky_frag_shader`, and `é.h` gives `u00e9_shader`. The suffix keeps the name
/// clear of every keyword. A stream's array is named after the input.
pub fn name(output: &Path, input: &Path) -> String {
    let path = if files::is_stream(output) { input } else { output };
    let spell = |c: char| if c.is_ascii() { c.into() } else { format!("u{:04x}", u32::from(c)) };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().map(spell).collect();
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.chain(["shader"]).collect::<Vec<_>>().join("_");
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("n{name}") } else { name }
}
