//! The memory that is lent to the core.

use std::mem::MaybeUninit;

use warpsmith::{Error, ErrorKind};

const MOST_BYTES: usize = 1 << 30;
/// Tried in turn. Pages that the core never touches cost nothing, but each try repeats the work, so
/// the last is only for a system that will not promise the one before it.
const AMPLE_SIZES: [usize; 3] = [16 << 20, MOST_BYTES, 128 << 20];

pub struct Storage {
    buffers: Vec<(usize, Vec<u8>)>,
}

impl Storage {
    /// Exactly `size` bytes, or else as much as the work needs.
    pub fn new(size: Option<usize>) -> Self {
        let sizes = if size.is_some() { size.as_slice() } else { &AMPLE_SIZES };
        Self { buffers: sizes.iter().map(|&size| (size, Vec::new())).collect() }
    }

    /// Calls `work` with ever larger buffers until one is enough.
    pub fn lend<'s, T>(
        &'s mut self,
        mut work: impl FnMut(&'s mut [MaybeUninit<u8>]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut result = Err(ErrorKind::StorageFull.into());
        let mut tried = 0;
        for (size, buffer) in &mut self.buffers {
            if *size < tried || buffer.try_reserve_exact(*size).is_err() {
                continue;
            }
            tried = *size;
            result = work(&mut buffer.spare_capacity_mut()[..*size]);
            if !matches!(&result, Err(error) if error.kind == ErrorKind::StorageFull) {
                break;
            }
        }
        result
    }
}
