//! The choices that only TeraScale chips leave to their compiler's caller.

use warpsmith::{Options, StreamOutput};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum UniformMode {
    /// Registers if every shader of the output fits in them
    Auto,
    /// The constant file, which holds 256 vectors and no blocks
    Register,
    /// Uniform blocks
    Block,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "TeraScale and the Wii U")]
#[group(id = "terascale")]
pub struct Settings {
    /// Where uniforms outside blocks go [default: auto for GX2, or else block]
    #[arg(long, value_name = "MODE")]
    pub uniform_mode: Option<UniformMode>,
    /// A geometry shader follows this vertex or tessellation evaluation shader
    #[arg(long)]
    feeds_geometry: bool,
    /// Tessellation follows this vertex shader
    #[arg(long)]
    feeds_tessellation: bool,
    /// This geometry shader is for triangle strips with adjacency, in OpenGL's order
    #[arg(long)]
    strip_adjacency: bool,
    /// A fragment shader that reads gl_PrimitiveID follows this vertex or tessellation evaluation shader
    #[arg(long)]
    export_primitive_id: bool,
    /// Also write an output to a buffer, as in 2.yz:0+16 or position.xyzw:1+0@STREAM
    #[arg(long, value_name = "LOCATION.COMPONENTS:BUFFER+OFFSET", value_parser = stream_output)]
    stream_out: Vec<StreamOutput>,
}

impl Settings {
    pub fn apply<'a>(&'a self, options: &mut Options<'a>) {
        options.uniform_registers = self.uniform_mode == Some(UniformMode::Register);
        options.feeds_geometry = self.feeds_geometry;
        options.feeds_tessellation = self.feeds_tessellation;
        options.exports_primitive_id = self.export_primitive_id;
        options.strip_adjacency = self.strip_adjacency;
        options.stream_outputs = &self.stream_out;
    }
}

fn stream_output(text: &str) -> Result<StreamOutput, &'static str> {
    let parse = || {
        let (text, stream) = text.split_once('@').unwrap_or((text, "0"));
        let (source, place) = text.split_once(':')?;
        let ((location, components), (buffer, offset)) =
            (source.split_once('.')?, place.split_once('+')?);
        Some(StreamOutput {
            location: if location == "position" { None } else { Some(location.parse().ok()?) },
            component: "xyzw".find(components).filter(|_| !components.is_empty())? as u32,
            components: components.len() as u32,
            stream: stream.parse().ok()?,
            buffer: buffer.parse().ok()?,
            offset: offset.parse().ok()?,
        })
    };
    parse().ok_or(
        "expected a location, adjacent components, a buffer and an offset, such as 2.yz:0+16",
    )
}
