//! The calls into glslang.

use glslang::error::GlslangError;
use glslang::{
    Compiler, CompilerOptions, OpenGlVersion, Shader, ShaderInput, ShaderMessage, ShaderOptions,
    ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion,
};
use warpsmith::Stage;

use super::sources::{self, Sources};
use super::{Flavour, Module, Settings, Source, log, order};
use crate::failure::{Blame, Failure, Result};

struct Rejection {
    failure: Failure,
    /// The line of the first error. One in no line, such as a missing `main`, comes last.
    reached: usize,
}

pub fn translate(source: Source<'_>, settings: &Settings) -> Result<Module> {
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
    let mut sources = Sources::new(source, &settings.include_directories);
    let (failure, reached) = match run_glslang(source, settings, flavour, &mut sources) {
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

fn run_glslang(
    source: Source<'_>,
    settings: &Settings,
    flavour: Flavour,
    sources: &mut Sources<'_>,
) -> std::result::Result<Vec<u32>, GlslangError> {
    let compiler = Compiler::acquire().expect("glslang's start-up cannot fail");
    let text = ShaderSource::from(sources::main_text(source, flavour));
    let options = CompilerOptions {
        target: target(flavour),
        messages: ShaderMessage::ENHANCED | ShaderMessage::SUPPRESS_WARNINGS,
        ..CompilerOptions::default()
    };
    let defines: Vec<_> = settings
        .defines
        .iter()
        .map(|(name, value)| (name.as_str(), Some(value.as_str())))
        .collect();
    let input =
        ShaderInput::new(&text, stage(source.stage), &options, Some(&defines), Some(sources))?;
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
