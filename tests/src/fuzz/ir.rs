//! Generated programs, whole and damaged.

use arbitrary::{Result, Unstructured};
use warpsmith::Target;

use super::front::assert_compiles_cleanly;
use crate::programs::{Case, Verdict, reprint};

/// A valid program is refused by name, or compiles to code that passes verification in any storage.
pub fn programs(u: &mut Unstructured) -> Result<bool> {
    let case = Case::from_bytes(u.bytes(u.len())?, Target::ALL);
    let verdict = case.run().unwrap_or_else(|failure| panic!("{}: {failure}", case.target));
    Ok(matches!(verdict, Verdict::Verified(report) if report.values > 0))
}

/// A text is refused, or else prints to a text that reads back the same, and compiles cleanly.
pub fn ir_text(u: &mut Unstructured) -> Result<bool> {
    let mut edits = Unstructured::new(u.bytes(u.len().min(64))?);
    let case = Case::from_bytes(u.bytes(u.len().min(512))?, Target::ALL);
    let text = super::damaged_text(&case.text, &mut edits)?;
    let Ok(printed) = reprint(text.as_bytes()) else { return Ok(false) };
    assert_eq!(reprint(printed.as_bytes()).as_ref(), Ok(&printed));
    assert_compiles_cleanly(text.as_bytes(), &case.options(), false);
    Ok(true)
}
