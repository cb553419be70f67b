//! The calls into glslang.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;

use glslang::error::GlslangError;
use glslang::include::IncludeHandler;
use glslang::{
    Compiler, CompilerOptions, OpenGlVersion, Shader, ShaderInput, ShaderMessage, ShaderOptions,
    ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion,
};
use warpsmith::Stage;

use super::sources::{self, Sources};
use super::{Flavour, Module, Settings, Source, budget, log, order};
use crate::failure::{Blame, Failure, Result};

struct Rejection {
    failure: Failure,
    /// The line of the first error. One in no line, such as a missing `main`, comes last.
    reached: usize,
}

/// A shader that is over [`budget`] ends the process.
pub fn in_this_process(source: Source<'_>, settings: &Settings) -> Result<Module> {
    let attempt = |flavour| attempt(source, settings, flavour);
    let result = match settings.flavour {
        Some(flavour) => attempt(flavour),
        // The flavour that reads further is the one that the author meant.
        None => attempt(Flavour::Vulkan).or_else(|vulkan| {
            attempt(Flavour::OpenGl)
                .map_err(|opengl| if opengl.reached > vulkan.reached { opengl } else { vulkan })
        }),
    };
    result.map_err(|rejection| rejection.failure.in_file(source.path))
}

fn attempt(
    source: Source<'_>,
    settings: &Settings,
    flavour: Flavour,
) -> std::result::Result<Module, Rejection> {
    let bytes = AtomicUsize::new(source.text.len());
    let mut sources = Sources::new(source, &settings.include_directories, &bytes);
    let text = sources::main_text(source, flavour);
    warm_up(text.lines().next().unwrap_or_default(), source.stage, flavour);
    let run = || run_glslang(text, source.stage, &settings.defines, flavour, Some(&mut sources));
    let (failure, reached) = match budget::within(&bytes, run) {
        Ok(words) => {
            return Ok(Module {
                spirv: words.iter().flat_map(|word| word.to_le_bytes()).collect(),
                includes: sources.files.into_iter().skip(1).map(|file| file.path).collect(),
            });
        }
        Err(GlslangError::ParseError(error) | GlslangError::LinkError(error)) => {
            let messages = log::messages(&error.log, &sources.files);
            (Failure { blame: Blame::Input, messages }, log::first_line(&error.log))
        }
        Err(
            GlslangError::InvalidProfile(_, version, profile)
            | GlslangError::VersionUnsupported(version, profile),
        ) => {
            let text = format!("GLSL version {version}, profile {profile:?}, is not supported");
            (Failure::unsupported(text), Some(0))
        }
        Err(error) => (Failure::new(error), None),
    };
    let failure = sources.refusal.unwrap_or(failure);
    Err(Rejection { failure, reached: reached.unwrap_or(usize::MAX) })
}

/// glslang builds its tables at the first use of each version, which is no part of a shader's budget.
fn warm_up(version: &str, stage: Stage, flavour: Flavour) {
    static WARM: Mutex<BTreeSet<(String, u8)>> = Mutex::new(BTreeSet::new());
    if WARM.lock().is_ok_and(|mut warm| warm.insert((version.to_owned(), flavour as u8))) {
        let _ = run_glslang(format!("{version}\n"), stage, &[], flavour, None);
    }
}

fn run_glslang(
    text: String,
    for_stage: Stage,
    defines: &[(String, String)],
    flavour: Flavour,
    includes: Option<&mut dyn IncludeHandler>,
) -> std::result::Result<Vec<u32>, GlslangError> {
    let compiler = Compiler::acquire().expect("glslang's start-up cannot fail");
    let text = ShaderSource::from(text);
    let options = CompilerOptions {
        target: target(flavour),
        messages: ShaderMessage::ENHANCED | ShaderMessage::SUPPRESS_WARNINGS,
        ..CompilerOptions::default()
    };
    let defines: Vec<_> =
        defines.iter().map(|(name, value)| (name.as_str(), Some(value.as_str()))).collect();
    let input = ShaderInput::new(
        &text,
        stage(for_stage),
        &options,
        Some(&defines),
        includes.map(|it| it as _),
    )?;
    let mut shader = Shader::new(compiler, input);
    shader.options(ShaderOptions::AUTO_MAP_LOCATIONS | ShaderOptions::AUTO_MAP_BINDINGS);
    let shader = shader.parse()?;
    Ok(order::by_declaration(&shader.compile()?, &shader.get_preprocessed_code()))
}

fn target(flavour: Flavour) -> Target {
    // Subgroup operations need SPIR-V 1.3.
    let spirv_version = SpirvVersion::SPIRV1_3;
    match flavour {
        Flavour::Vulkan => Target::Vulkan { version: VulkanVersion::Vulkan1_1, spirv_version },
        Flavour::OpenGl => {
            Target::OpenGL { version: OpenGlVersion::OpenGL4_5, spirv_version: Some(spirv_version) }
        }
    }
}

fn stage(stage: Stage) -> ShaderStage {
    match stage {
        Stage::Vertex => ShaderStage::Vertex,
        Stage::TessControl => ShaderStage::TesselationControl,
        Stage::TessEvaluation => ShaderStage::TesselationEvaluation,
        Stage::Geometry => ShaderStage::Geometry,
        Stage::Fragment => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    }
}
