//! libuam's calls, which `include/libuam/libuam.h` declares: GLSL to a DKSH module in memory.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::fmt::Write;
use core::ptr;

use super::system::{Block, StandardError, free};
use super::{compile, options, written};
use crate::options::Stage;
use crate::{Abi, Log};

/// Of the libuam whose calls these are.
const VERSION: [c_int; 3] = [1, 1, 0];
/// In the order of deko3d's `DkStage`.
const STAGES: [Stage; 6] = [
    Stage::Vertex,
    Stage::TessControl,
    Stage::TessEvaluation,
    Stage::Geometry,
    Stage::Fragment,
    Stage::Compute,
];
const LOG_BYTES: usize = 16 << 10;

struct Compiler {
    stage: Stage,
    /// From the latest call to compile, if that succeeded.
    module: Option<Block>,
}

impl Compiler {
    fn module(&self) -> &[u8] {
        // SAFETY: the writer has set every byte.
        self.module.as_ref().map_or(&[], |module| unsafe { module.contents() })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn uam_get_version(major: *mut c_int, minor: *mut c_int, micro: *mut c_int) {
    for (place, number) in [major, minor, micro].into_iter().zip(VERSION) {
        if !place.is_null() {
            // SAFETY: the caller vouches for the pointer.
            unsafe { place.write(number) }
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn uam_get_version_nb() -> c_int {
    VERSION.iter().fold(0, |packed, number| packed << 8 | number)
}

#[unsafe(no_mangle)]
extern "C" fn uam_create_compiler(stage: u32) -> *mut Compiler {
    let (Some(&stage), Ok(block)) = (STAGES.get(stage as usize), Block::new(size_of::<Compiler>()))
    else {
        return ptr::null_mut();
    };
    let compiler = block.release().cast::<Compiler>();
    // SAFETY: the block has a compiler's size, and `malloc` aligns it for any type.
    unsafe { compiler.write(Compiler { stage, module: None }) };
    compiler
}

#[unsafe(no_mangle)]
unsafe extern "C" fn uam_free_compiler(compiler: *mut Compiler) {
    if !compiler.is_null() {
        // SAFETY: it came from `uam_create_compiler`.
        unsafe {
            compiler.drop_in_place();
            free(compiler.cast());
        }
    }
}

/// The messages are held back until the end, since a try with too little memory would repeat them.
#[unsafe(no_mangle)]
unsafe extern "C" fn uam_compile_dksh(
    compiler: Option<&mut Compiler>,
    glsl: *const c_char,
) -> bool {
    let Some(compiler) = compiler else { return false };
    compiler.module = None;
    let Ok(mut messages) = Block::new(LOG_BYTES) else { return false };
    let log = Log { text: messages.bytes().as_mut_ptr().cast(), size: LOG_BYTES, ..Log::default() };
    let stage = (glsl, options(c"gm20b", Abi::Deko3d, compiler.stage, log));
    // SAFETY: the caller vouches for the text, and the log is this function's own.
    let text = unsafe {
        log.clear();
        let module =
            compile(&[stage], |programs| Ok(written(|out| warpsmith::write_dksh(programs, out))?));
        compiler.module = module.inspect_err(|refusal| refusal.add_to(&log)).ok();
        CStr::from_ptr(log.text)
    };
    let _ = StandardError.write_str(text.to_str().unwrap_or_default());
    compiler.module.is_some()
}

#[unsafe(no_mangle)]
extern "C" fn uam_get_code_size(compiler: Option<&Compiler>) -> usize {
    compiler.map_or(0, |compiler| compiler.module().len())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn uam_write_code(compiler: Option<&Compiler>, memory: *mut c_void) {
    if let Some(module) = compiler.map(Compiler::module).filter(|_| !memory.is_null()) {
        // SAFETY: the caller has asked for the size.
        unsafe { memory.cast::<u8>().copy_from_nonoverlapping(module.as_ptr(), module.len()) }
    }
}
