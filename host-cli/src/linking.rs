//! `--link`, for the commands that compile a pipeline's stages one by one.

use warpsmith::{Link, Source};

use crate::storage::Storage;

/// A link for each source, or the position of the one that fails and its error.
pub fn links<'s>(
    sources: &[Source<'_>],
    storage: &'s mut Storage,
) -> Result<&'s [Link<'s>], (usize, warpsmith::Error)> {
    let mut culprit = 0;
    let links = storage.lend(|memory| {
        warpsmith::link(sources, memory).map_err(|failure| {
            culprit = failure.index;
            failure.error
        })
    });
    links.map_err(|error| (culprit, error))
}
