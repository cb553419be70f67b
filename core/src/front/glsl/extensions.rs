//! The extensions that `#extension` can name.
