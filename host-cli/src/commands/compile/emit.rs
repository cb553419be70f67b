//! The output formats.

use std::fmt;
use std::path::Path;

use clap::ValueEnum;
use warpsmith::{Program, Stage};

use super::unit::{Compiler, Unit};
use super::{arrays, companions, listing, reflection, views};
use crate::abi_file::Preset;
use crate::arguments::Machine;
use crate::code::sized;
use crate::failure::{Failure, Result};
use crate::{cubin, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// Machine code with no header (.bin)
    Raw,
    /// A module for deko3d on the Nintendo Switch (.dksh)
    Dksh,
    /// A compute shader as a CUDA kernel (.cubin)
    Cubin,
    /// Shaders for GX2 on the Wii U (.gsh)
    Gsh,
    /// A listing (.s, .asm)
    Asm,
    /// The optimised IR (.ir)
    Ir,
    /// The optimised IR's flow graph, for Graphviz (.dot)
    Dot,
    /// The optimised IR with its live ranges (.ranges)
    Ranges,
    /// GLSL with its includes and macros put in, for a program that compiles at run time (.glsl)
    Glsl,
    /// Only so that asking for it gets an answer.
    #[value(hide = true)]
    Spirv,
    /// A C array (.h, .c)
    C,
    /// A Rust array (.rs)
    Rust,
    /// Reflection (.json)
    Json,
}

const NO_SPIRV: &str = "host-cli no longer makes SPIR-V, since the library reads GLSL itself. To compile \
    at run time, write the GLSL with its includes resolved (`--embed glsl` or `--emit glsl`) and pass that as \
    `Language::Glsl` or `WARPSMITH_LANGUAGE_GLSL`. For SPIR-V, use glslang's own program: \
    `glslangValidator -V FILE -o OUT.spv`, with `--vn NAME` for a C array";

pub fn binary_format(name: &str) -> std::result::Result<Emit, &'static str> {
    let format = Emit::from_str(name, true).ok();
    format
        .filter(|&it| {
            matches!(it, Emit::Raw | Emit::Glsl | Emit::Spirv | Emit::Cubin) || it.abi().is_some()
        })
        .ok_or("expected raw, glsl or a container")
}

impl Emit {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Raw => &["bin"],
            Self::Dksh => &["dksh"],
            Self::Cubin => &["cubin"],
            Self::Gsh => &["gsh"],
            Self::Asm => &["s", "asm"],
            Self::Ir => &["ir"],
            Self::Dot => &["dot"],
            Self::Ranges => &["ranges"],
            Self::Glsl => &["glsl"],
            Self::Spirv => &["spv"],
            Self::C => &["h", "c"],
            Self::Rust => &["rs"],
            Self::Json => &["json"],
        }
    }

    pub fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    /// The format that an extension asks for. `.bin` asks for none: it takes whatever the target makes.
    pub fn of_file(path: &Path) -> Option<Self> {
        let extension = files::extension(path);
        let mut formats = Self::value_variants().iter().copied().filter(|&it| it != Self::Raw);
        formats.find(|format| format.extensions().contains(&extension.as_str()))
    }

    /// What is inside: the format itself, unless it is an array.
    pub fn payload(self, embed: Option<Self>) -> Self {
        if matches!(self, Self::C | Self::Rust) { embed.unwrap_or(Self::Raw) } else { self }
    }

    /// The ABI of a container's driver.
    pub fn abi(self) -> Option<Preset> {
        match self {
            Self::Dksh => Some(Preset::Deko3d),
            Self::Gsh => Some(Preset::Gx2),
            _ => None,
        }
    }

    /// `--embed` changes only an array, so any other output must be what it names already.
    pub fn admit_embed(self, embed: Self) -> Result<()> {
        match embed {
            Self::Spirv => Err(Failure::usage(NO_SPIRV)),
            _ if embed == self => Ok(()),
            _ => Err(Failure::usage(format!(
                "`--embed` is for a C or Rust array, and this output is {self}; use `--emit {embed}`"
            ))),
        }
    }

    pub fn admit(self, machine: Machine, inputs: usize) -> Result<()> {
        let suits = match (self, machine) {
            (Self::Spirv, _) => return Err(Failure::usage(NO_SPIRV)),
            (Self::Ir | Self::Dot | Self::Ranges | Self::Glsl | Self::Json, _) => true,
            (_, Machine::Ir) => false,
            (Self::Cubin, Machine::Chip(target)) => target.isa().is_nvidia(),
            (Self::Gsh, Machine::Chip(target)) => target.name() == "latte",
            (Self::Dksh, Machine::Chip(target)) => target.isa().is_maxwell(),
            _ => true,
        };
        if !suits {
            return Err(Failure::usage(format!(
                "there is no {self} output for {}",
                machine.name()
            )));
        }
        if inputs > 1
            && matches!(
                self,
                Self::Raw | Self::Ir | Self::Dot | Self::Ranges | Self::Glsl | Self::Cubin
            )
        {
            return Err(Failure::usage(format!("{self} output holds one shader; use `--out-dir`")));
        }
        Ok(())
    }

    pub(super) fn render(
        self,
        embed: Option<Self>,
        path: &Path,
        units: &[Unit<'_>],
        compiler: &Compiler<'_>,
    ) -> Result<Vec<u8>> {
        let programs: Vec<Program<'_>> =
            units.iter().filter_map(|unit| unit.result.program).collect();
        let view = |show| compiler.show_ir(&units[0], show).map(String::into_bytes);
        Ok(match self {
            Self::Raw => programs[0].code.to_vec(),
            Self::Dksh => sized(|out| warpsmith::write_dksh(&programs, out))?,
            Self::Cubin => cubin::write(&programs[0], cubin::argument_count(&programs[0]))?,
            Self::Gsh => {
                refuse_unfed_geometry(&programs)?;
                sized(|out| warpsmith::write_gsh(&programs, out))?
            }
            Self::Asm => listing::of(&programs, compiler.abi())?.into(),
            Self::Ir => view(|ir| Ok(ir.to_string()))?,
            Self::Dot => view(|ir| Ok(ir.flow_graph().to_string()))?,
            Self::Ranges => view(views::live_ranges)?,
            Self::Glsl => compiler.standalone_glsl(&units[0])?.into(),
            Self::Spirv => return Err(Failure::usage(NO_SPIRV)),
            Self::Json => reflection::document(units.iter().map(reflection::of).collect()).into(),
            Self::C | Self::Rust => {
                let payload = self.payload(embed);
                let name = arrays::name(path, &units[0].task.input.path);
                let define = if self == Self::Rust { arrays::in_rust } else { arrays::in_c };
                let mut text = define(&name, &payload.render(None, path, units, compiler)?);
                for it in companions::of(payload, &programs)?.iter().filter(|it| it.is_needed()) {
                    text += &define(&format!("{name}_{}", it.word), &it.bytes);
                }
                text.into()
            }
        })
    }
}

/// Vertex shaders beside a geometry shader are surely not all meant to be drawn without it.
fn refuse_unfed_geometry(programs: &[Program<'_>]) -> Result<()> {
    let has = |stage| programs.iter().any(|it| it.stage == stage);
    let feeds = |it: &Program<'_>| it.state().terascale.is_some_and(|own| own.feeds_geometry);
    if has(Stage::Geometry) && has(Stage::Vertex) && !programs.iter().any(feeds) {
        return Err(Failure::usage(
            "no vertex shader here feeds the geometry shader; give one shader of each stage, or use `--feeds-geometry`",
        ));
    }
    Ok(())
}

impl fmt::Display for Emit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
