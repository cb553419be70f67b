//! The calls of other compilers' libraries, so that their users change only a link line.

#[cfg(feature = "cafeglsl")]
mod cafeglsl;
#[cfg(feature = "cafeglsl")]
mod gx2;
#[cfg(feature = "libuam")]
mod libuam;
mod system;

use core::ffi::{CStr, c_char};
use core::fmt::Display;
use core::ptr;

use self::system::Block;
use crate::error::Failure;
use crate::log::Message;
use crate::memory::{size_written, zeroed};
use crate::options::{Language, Options, Stage};
use crate::{Abi, Dialect, Error, Glsl, Log, Source, Status};

const MOST_STAGES: usize = 3;
const NO_MEMORY: Failure = Failure::Argument("out of memory");

/// Both compilers knew only OpenGL's GLSL.
fn options(target: &'static CStr, abi: Abi, stage: Stage, log: Log) -> Options {
    let name = match stage {
        Stage::Vertex => c"vertex shader",
        Stage::TessControl => c"tessellation control shader",
        Stage::TessEvaluation => c"tessellation evaluation shader",
        Stage::Geometry => c"geometry shader",
        Stage::Fragment => c"fragment shader",
        Stage::Compute | Stage::Any => c"compute shader",
    };
    Options {
        target: target.as_ptr(),
        abi: abi as u32,
        stage: stage as u32,
        language: Language::Glsl as u32,
        glsl: Glsl { dialect: Dialect::Opengl as u32, name: name.as_ptr(), ..Glsl::default() },
        log,
        ..Options::default()
    }
}

/// Why there is no result.
enum Refusal {
    /// The compiler has put its reasons in the log.
    Logged,
    Other(Failure),
}

impl<F: Into<Failure>> From<F> for Refusal {
    fn from(failure: F) -> Self {
        Self::Other(failure.into())
    }
}

impl Refusal {
    /// # Safety
    /// As for [`Log::add`].
    unsafe fn add_to(&self, log: &Log) {
        if let Self::Other(failure) = self {
            let words: &dyn Display = failure;
            // SAFETY: the caller vouches for the log.
            unsafe { log.add(&Message { is_error: true, file: "", line: 0, column: 0, words }) }
        }
    }
}

/// Compiles a pipeline in as much memory as the compiler asks for, and lends `take` its programs.
///
/// # Safety
/// Each text must be null or end in a NUL, and the pointers in the options must be null or valid.
unsafe fn compile<T>(
    stages: &[(*const c_char, Options)],
    take: impl FnOnce(&[warpsmith::Program<'_>]) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let (mut sources, mut size) = (heapless::Vec::<_, MOST_STAGES>::new(), 0usize);
    for (text, options) in stages {
        if text.is_null() {
            return Err(Failure::Argument("a shader's text is null").into());
        }
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            let (input, input_size) = (text.cast(), CStr::from_ptr(*text).count_bytes());
            let estimate = crate::warpsmith_estimate_memory(input, input_size, Some(options));
            size = size.saturating_add(estimate);
            sources.extend([Source { input, input_size, options }]);
        }
    }
    loop {
        let mut memory = Block::new(size)?;
        let mut programs = [ptr::null(); MOST_STAGES];
        let mut error = Error { text: [0; 256], memory_to_try: 0, source: 0 };
        // SAFETY: as above, and the rest are this function's own.
        let status = unsafe {
            let (start, count, out) =
                (memory.bytes().as_mut_ptr(), sources.len(), programs.as_mut_ptr());
            crate::warpsmith_compile_pipeline(
                sources.as_ptr(),
                count,
                false,
                start.cast(),
                size,
                out,
                Some(&mut error),
            )
        };
        match status {
            Status::Ok => {
                // SAFETY: each is null or in `memory`, which outlives `take`.
                let programs = programs.iter().filter_map(|it| Some(unsafe { it.as_ref() }?.0));
                return take(&programs.collect::<heapless::Vec<_, MOST_STAGES>>());
            }
            Status::StorageFull => {
                size = error.memory_to_try;
                // SAFETY: the caller vouches for the log. That try is nothing to tell of.
                stages.iter().for_each(|(_, options)| unsafe { options.log.clear() });
            }
            _ => return Err(Refusal::Logged),
        }
    }
}

/// What one of the core's writers makes. All of the block is set.
fn written(write: impl Fn(&mut [u8]) -> Result<usize, warpsmith::Error>) -> Result<Block, Failure> {
    let mut file = Block::new(size_written(&write)?)?;
    write(zeroed(file.bytes()))?;
    Ok(file)
}
