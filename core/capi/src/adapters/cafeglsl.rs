//! CafeGLSL's calls, which `include/cafeglsl/CafeGLSLCompiler.h` declares: GLSL to GX2's structures.

use core::ffi::{c_char, c_int, c_void};
use core::ptr;

use super::system::{Block, StandardError, free};
use super::{MOST_STAGES, Refusal, compile, gx2, options, written};
use crate::error::Failure;
use crate::options::{Options, Stage};
use crate::{Abi, Log};

const VERSION: &str = concat!("Warpsmith ", env!("CARGO_PKG_VERSION"), "\0");

// `GLSLCompileMode`
const AUTO: u32 = 0;
const REGISTER: u32 = 1;
const BLOCK: u32 = 2;

const PRINT_DISASSEMBLY: u32 = 1;

/// `GX2ShaderMode`
#[repr(i32)]
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Error = -1,
    UniformRegister,
    UniformBlock,
    GeometryShader,
}

/// Where the caller wants the address of a structure.
type Out = *mut *mut c_void;
/// The structures of a call's stages.
type Shaders = heapless::Vec<Block, MOST_STAGES>;

struct Request<'a> {
    stages: &'a [(Stage, *const c_char, Out)],
    mode: u32,
    log: Log,
    flags: u32,
}

/// # Safety
/// Each pointer must be null or valid, and each text must end in a NUL.
unsafe fn serve(
    stages: &[(Stage, *const c_char, Out)],
    mode: u32,
    (text, size): (*mut c_char, c_int),
    flags: u32,
) -> Mode {
    let log = Log { text, size: size.try_into().unwrap_or(0), ..Log::default() };
    let outs = || stages.iter().map(|&(_, _, out)| out);
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        log.clear();
        outs().filter(|out| !out.is_null()).for_each(|out| out.write(ptr::null_mut()));
        match (Request { stages, mode, log, flags }).compile() {
            Ok((mode, shaders)) => {
                outs().zip(shaders).for_each(|(out, shader)| out.write(shader.release()));
                mode
            }
            Err(refusal) => {
                refusal.add_to(&log);
                Mode::Error
            }
        }
    }
}

impl Request<'_> {
    /// One mode holds for a whole draw, so it is chosen for the stages together.
    ///
    /// # Safety
    /// As for [`serve`].
    unsafe fn compile(&self) -> Result<(Mode, Shaders), Refusal> {
        if self.stages.iter().any(|(_, _, out)| out.is_null()) {
            return Err(Failure::Argument("there is no place for a shader").into());
        }
        let has_geometry = self.stages.iter().any(|&(stage, ..)| stage == Stage::Geometry);
        // SAFETY: the caller vouches for the pointers.
        let attempt = |mode| Ok((mode, unsafe { self.compile_for(mode) }?));
        match (self.mode, has_geometry) {
            (AUTO | BLOCK, true) => attempt(Mode::GeometryShader),
            (REGISTER, true) => {
                Err(Failure::Argument("with a geometry shader, uniforms are in blocks").into())
            }
            (AUTO, _) => match attempt(Mode::UniformRegister) {
                Err(Refusal::Logged) => attempt(Mode::UniformBlock),
                result => result,
            },
            (REGISTER, _) => attempt(Mode::UniformRegister),
            (BLOCK, _) => attempt(Mode::UniformBlock),
            _ => Err(Failure::Argument("no such mode").into()),
        }
    }

    /// # Safety
    /// As for [`serve`].
    unsafe fn compile_for(&self, mode: Mode) -> Result<Shaders, Refusal> {
        let uniform_registers = mode == Mode::UniformRegister;
        let stages = self.stages.iter().map(|&(stage, text, _)| {
            (text, Options { uniform_registers, ..options(c"latte", Abi::Gx2, stage, self.log) })
        });
        let stages: heapless::Vec<_, MOST_STAGES> = stages.collect();
        let take = |programs: &[warpsmith::Program<'_>]| {
            let mut warnings = programs.iter().flat_map(|it| it.warnings(false));
            if self.mode == AUTO && warnings.any(|it| matches!(it, warpsmith::Warning::Packed(_))) {
                // SAFETY: the caller vouches for the log. Blocks are tried next.
                unsafe { self.log.clear() };
                return Err(Refusal::Logged);
            }
            self.load(programs)
        };
        // SAFETY: the caller vouches for the pointers.
        unsafe { compile(&stages, take) }
    }

    fn load(&self, programs: &[warpsmith::Program<'_>]) -> Result<Shaders, Refusal> {
        let file = written(|out| warpsmith::write_gsh(programs, out))?;
        let mut shaders = Shaders::new();
        for program in programs {
            let form = match program.stage {
                warpsmith::Stage::Vertex => gx2::VERTEX,
                warpsmith::Stage::Geometry => gx2::GEOMETRY,
                _ => gx2::PIXEL,
            };
            // SAFETY: the writer has set every byte.
            shaders.extend([form.load(unsafe { file.contents() })?]);
            if self.flags & PRINT_DISASSEMBLY != 0 {
                for code in [program.code].into_iter().chain(program.copy_shader.map(|it| it.code))
                {
                    // A closed standard error is no reason to fail.
                    let _ = warpsmith::disassemble(code, program.target, &mut StandardError);
                }
            }
        }
        Ok(shaders)
    }
}

/// The compiler keeps no state, so there is none to set up.
#[unsafe(export_name = "InitGLSLCompiler")]
extern "C" fn init() {}

#[unsafe(export_name = "DestroyGLSLCompiler")]
extern "C" fn destroy() {}

#[unsafe(export_name = "GetGLSLCompilerVersion")]
extern "C" fn version() -> *const c_char {
    VERSION.as_ptr().cast()
}

#[unsafe(export_name = "CompileVertexShader")]
unsafe extern "C" fn compile_vertex_shader(
    text: *const c_char,
    mode: u32,
    out: Out,
    log: *mut c_char,
    log_size: c_int,
    flags: u32,
) -> Mode {
    // SAFETY: the caller vouches for the pointers.
    unsafe { serve(&[(Stage::Vertex, text, out)], mode, (log, log_size), flags) }
}

#[unsafe(export_name = "CompilePixelShader")]
unsafe extern "C" fn compile_pixel_shader(
    text: *const c_char,
    mode: u32,
    out: Out,
    log: *mut c_char,
    log_size: c_int,
    flags: u32,
) -> Mode {
    // SAFETY: the caller vouches for the pointers.
    unsafe { serve(&[(Stage::Fragment, text, out)], mode, (log, log_size), flags) }
}

/// The core has no compute shaders for this chip, and says so in the log.
#[unsafe(export_name = "CompileComputeShader")]
unsafe extern "C" fn compile_compute_shader(
    text: *const c_char,
    out: Out,
    log: *mut c_char,
    log_size: c_int,
    flags: u32,
) -> Mode {
    // SAFETY: the caller vouches for the pointers.
    unsafe { serve(&[(Stage::Compute, text, out)], BLOCK, (log, log_size), flags) }
}

#[unsafe(export_name = "CompileShaderPair")]
unsafe extern "C" fn compile_shader_pair(
    vertex: *const c_char,
    pixel: *const c_char,
    mode: u32,
    vertex_out: Out,
    pixel_out: Out,
    log: *mut c_char,
    log_size: c_int,
    flags: u32,
) -> Mode {
    let stages = [(Stage::Vertex, vertex, vertex_out), (Stage::Fragment, pixel, pixel_out)];
    // SAFETY: the caller vouches for the pointers.
    unsafe { serve(&stages, mode, (log, log_size), flags) }
}

#[unsafe(export_name = "CompileGeometryShaderSet")]
unsafe extern "C" fn compile_geometry_shader_set(
    vertex: *const c_char,
    geometry: *const c_char,
    pixel: *const c_char,
    mode: u32,
    vertex_out: Out,
    geometry_out: Out,
    pixel_out: Out,
    log: *mut c_char,
    log_size: c_int,
    flags: u32,
) -> Mode {
    let stages = [
        (Stage::Vertex, vertex, vertex_out),
        (Stage::Geometry, geometry, geometry_out),
        (Stage::Fragment, pixel, pixel_out),
    ];
    // SAFETY: the caller vouches for the pointers.
    unsafe { serve(&stages, mode, (log, log_size), flags) }
}

/// Defines functions that free shaders, each of which is one block.
macro_rules! frees {
    ($($name:ident($($shader:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($shader: *mut c_void),*) {
            // SAFETY: each is null, or came from one of the calls above.
            $(unsafe { free($shader) };)*
        }
    )*};
}

frees! {
    FreeVertexShader(shader);
    FreeGeometryShader(shader);
    FreePixelShader(shader);
    FreeComputeShader(shader);
    FreeShaders(vertex, pixel);
}
