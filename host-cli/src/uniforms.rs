//! What the uniforms outside blocks hold before the application sets any.

use warpsmith::{Member, Resource};

use crate::failure::{Failure, Result};

/// Far more than any chip reads. IR text can give any size and offset.
const MAX_BYTES: usize = 16 << 20;

/// Writes the `wanted` initialisers into `block`, and lengthens it with zeros to its whole size. It is left
/// alone if there are none.
pub fn set_initial_values<'r>(
    resources: impl IntoIterator<Item = &'r Resource<'r>>,
    wanted: impl Fn(&Member<'_>) -> bool,
    block: &mut Vec<u8>,
) -> Result<()> {
    for resource in resources {
        for member in
            resource.members.iter().filter(|it| !it.initial_value.is_empty() && wanted(it))
        {
            let start = member.offset as usize;
            let end = start.saturating_add(member.initial_value.len());
            let size = end.max(resource.size as usize).max(block.len());
            if size > MAX_BYTES {
                return Err(Failure::over_limit(MAX_BYTES, "bytes of uniforms with initialisers"));
            }
            block.resize(size, 0);
            block[start..end].copy_from_slice(member.initial_value);
        }
    }
    Ok(())
}
