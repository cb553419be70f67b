//! VkRunner scripts: shaders, and the commands that feed and judge them.

mod command;
mod execute;
mod textures;
mod values;
mod vertex_data;
mod vertex_format;
mod words;

use std::collections::BTreeMap;

use warpsmith::Stage;

use self::command::Command;
pub use self::execute::execute;
use self::words::Words;
use crate::failure::{Failure, Result};

const MAX_FRAMEBUFFER_SIDE: u32 = 4096;
const MAX_MEMORY_BYTES: usize = 256 << 20;

const PASSTHROUGH: &str = "#version 450
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }
";

const SHADER_SECTIONS: [(&str, Stage); 6] = [
    ("vertex shader", Stage::Vertex),
    ("tessellation control shader", Stage::TessControl),
    ("tessellation evaluation shader", Stage::TessEvaluation),
    ("geometry shader", Stage::Geometry),
    ("fragment shader", Stage::Fragment),
    ("compute shader", Stage::Compute),
];

/// What a script may require. Whether a chip has it shows when the shaders are compiled.
const FEATURES: &[&str] = &[
    "fragmentStoresAndAtomics",
    "geometryShader",
    "imageCubeArray",
    "largePoints",
    "sampleRateShading",
    "shaderBufferInt64Atomics",
    "shaderClipDistance",
    "shaderCullDistance",
    "shaderFloat16",
    "shaderFloat64",
    "shaderImageGatherExtended",
    "shaderInt16",
    "shaderInt64",
    "shaderInt8",
    "shaderSharedInt64Atomics",
    "shaderStorageImageExtendedFormats",
    "shaderTessellationAndGeometryPointSize",
    "storageBuffer16BitAccess",
    "storageBuffer8BitAccess",
    "storageInputOutput16",
    "storagePushConstant16",
    "storagePushConstant8",
    "tessellationShader",
    "uniformAndStorageBuffer16BitAccess",
    "uniformAndStorageBuffer8BitAccess",
    "vertexPipelineStoresAndAtomics",
    "VK_EXT_shader_demote_to_helper_invocation",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_KHR_16bit_storage",
    "VK_KHR_8bit_storage",
    "VK_KHR_shader_atomic_int64",
    "VK_KHR_shader_draw_parameters",
    "VK_KHR_shader_float16_int8",
];

pub struct Script<'t> {
    text: &'t str,
    pub shaders: Vec<ShaderSection<'t>>,
    pub size: [u32; 2],
    /// `None` without a `[vertex data]` section.
    pub vertices: Option<vertex_data::Table>,
    /// Each with the number of its line.
    commands: Vec<(usize, Command)>,
}

pub struct ShaderSection<'t> {
    pub stage: Stage,
    /// Whether the text is the IR's text form, not GLSL.
    pub is_ir: bool,
    pub text: &'t str,
    pub lines_before: usize,
}

struct Section<'t> {
    name: &'t str,
    /// The number of the line with the name.
    line: usize,
    body: &'t str,
}

impl<'t> Section<'t> {
    /// The lines that are neither blank nor comments.
    fn lines(&self) -> impl Iterator<Item = (usize, Words<'t>)> + use<'t> {
        let lines = (self.line + 1..).zip(self.body.lines().map(Words::new));
        lines.filter(|(_, words)| words.peek().is_some())
    }
}

/// A line such as `[test]`. GLSL's `[[unroll]]` and a continued `[index]` are not such lines.
fn section_name(line: &str) -> Option<&str> {
    let name = line.trim_end().strip_prefix('[')?.strip_suffix(']')?;
    let is_words = name.len() > 3 && name.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
    is_words.then_some(name)
}

/// The first section has no name, and holds what comes before the others.
fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let (mut name, mut line, mut start, mut end) = ("", 0, 0, 0);
    for (content, number) in text.split_inclusive('\n').zip(1..) {
        if let Some(next) = section_name(content) {
            sections.push(Section { name, line, body: &text[start..end] });
            (name, line, start) = (next, number, end + content.len());
        }
        end += content.len();
    }
    sections.push(Section { name, line, body: &text[start..] });
    sections
}

impl<'t> Script<'t> {
    pub fn parse(text: &'t str) -> Result<Self> {
        let mut script = Self {
            text,
            shaders: Vec::new(),
            size: [250; 2],
            vertices: None,
            commands: Vec::new(),
        };
        for section in sections(text) {
            script.add(&section).map_err(|failure| failure.at_line(text, section.line))?;
        }
        if script.commands.is_empty() {
            return Err(Failure::new("the script has no command in a `[test]` section"));
        }
        script.check_memory()?;
        Ok(script)
    }

    fn check_memory(&self) -> Result<()> {
        let (mut sizes, mut total) = (BTreeMap::new(), 0);
        for (line, command) in &self.commands {
            if let Some((buffer, size)) = command.buffer_size() {
                let largest: &mut usize = sizes.entry(buffer).or_default();
                total += size.saturating_sub(*largest);
                *largest = size.max(*largest);
            } else if let Command::Texture(_, command) = command {
                total += command.bytes();
            }
            if total > MAX_MEMORY_BYTES {
                let failure =
                    Failure::over_limit(MAX_MEMORY_BYTES, "bytes of buffers and textures");
                return Err(failure.at_line(self.text, *line));
            }
        }
        Ok(())
    }

    fn add(&mut self, section: &Section<'t>) -> Result<()> {
        let text = self.text;
        let each_line = |read: &mut dyn FnMut(usize, &mut Words<'t>) -> Result<()>| {
            section.lines().try_for_each(|(line, mut words)| {
                let result = read(line, &mut words).and_then(|()| words.end());
                result.map_err(|failure| failure.at_line(text, line))
            })
        };
        match section.name {
            "comment" => Ok(()),
            "" => each_line(&mut |_, _| Err(Failure::new("expected a section such as `[test]`"))),
            "require" => each_line(&mut |_, words| self.require(words)),
            "test" => each_line(&mut |line, words| {
                self.commands.push((line, Command::parse(words)?));
                Ok(())
            }),
            "vertex data" => {
                let mut table = vertex_data::Table::default();
                each_line(&mut |_, words| table.read_line(words))?;
                self.vertices = Some(table);
                Ok(())
            }
            "vertex shader passthrough" => self.add_shader(&Section {
                name: "vertex shader",
                body: PASSTHROUGH,
                line: section.line,
            }),
            _ => self.add_shader(section),
        }
    }

    fn add_shader(&mut self, section: &Section<'t>) -> Result<()> {
        let name = section.name.strip_suffix(" ir").unwrap_or(section.name);
        let known = SHADER_SECTIONS.iter().find(|(known, _)| *known == name);
        let &(_, stage) = known.ok_or_else(|| Failure::unsupported("unknown section"))?;
        if self.shaders.iter().any(|shader| shader.stage == stage) {
            return Err(Failure::new(format!("a second {stage} shader")));
        }
        let (is_ir, text, lines_before) = (name != section.name, section.body, section.line);
        self.shaders.push(ShaderSection { stage, is_ir, text, lines_before });
        Ok(())
    }

    fn require(&mut self, words: &mut Words<'_>) -> Result<()> {
        if words.accept("fbsize") {
            for side in &mut self.size {
                *side = words.within("pixels on a side", 1..=MAX_FRAMEBUFFER_SIDE)?;
            }
        } else if !words.accept("depthstencil D32_SFLOAT")
            && !words.accept("framebuffer B8G8R8A8_UNORM")
        {
            let feature = words.word("a feature")?;
            if !FEATURES.contains(&feature) {
                return Err(Failure::unsupported(format!("unknown requirement `{feature}`")));
            }
        }
        Ok(())
    }
}
