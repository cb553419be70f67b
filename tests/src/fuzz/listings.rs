//! What must hold for the listings of either family.

use warpsmith::{ErrorKind, Target};

use crate::terascale::{assemble, listing};

pub fn assert_round_trip(code: &[u8], target: Target) {
    let text = listing(code, target);
    let again = assemble(&text, target).unwrap_or_else(|error| panic!("{target}: {error}\n{text}"));
    assert!(again == code, "{target}:\n{text}comes back as\n{}", listing(&again, target));
}

/// A text is refused with a place, or gives code that survives a listing of its own. Returns
/// whether it was assembled.
pub fn assert_refused_or_round_trip(text: &str, target: Target) -> bool {
    let code = assemble(text, target).inspect_err(|error| {
        // A TeraScale address can ask for more padding than the storage holds.
        let is_too_far = error.kind == ErrorKind::StorageFull && !target.isa().is_nvidia();
        assert!(error.place.is_some() || is_too_far, "{error}");
    });
    code.inspect(|code| assert_round_trip(code, target)).is_ok()
}
