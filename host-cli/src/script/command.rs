//! The commands of the `[test]` section.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use warpsmith::internals::reference::world::Binding;
use warpsmith::{Primitive, Winding};

use super::textures::{self, Role, TextureCommand};
use super::values::{Comparison, Layout, Tolerance, Type, Values};
use super::words::Words;
use crate::failure::{Failure, Result};
use crate::rasterizer::Topology;

const MAX_BUFFER_BYTES: u32 = 64 << 20;
const MAX_VERTICES: u32 = 1 << 16;
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_WORKGROUPS: u32 = 65_535;
const MAX_INSTANCED_VERTICES: u32 = 1 << 24;

/// With or without OpenGL's `GL_`. The size of patches is set by another command.
const TOPOLOGIES: [(&[&str], Topology); 11] = [
    (&["POINT_LIST", "POINTS"], Topology::List(Primitive::Points)),
    (&["LINE_LIST", "LINES"], Topology::List(Primitive::Lines)),
    (&["TRIANGLE_LIST", "TRIANGLES"], Topology::List(Primitive::Triangles)),
    (&["LINE_LIST_WITH_ADJACENCY", "LINES_ADJACENCY"], Topology::List(Primitive::LinesAdjacency)),
    (
        &["TRIANGLE_LIST_WITH_ADJACENCY", "TRIANGLES_ADJACENCY"],
        Topology::List(Primitive::TrianglesAdjacency),
    ),
    (&["LINE_STRIP"], Topology::LineStrip),
    (&["LINE_STRIP_WITH_ADJACENCY", "LINE_STRIP_ADJACENCY"], Topology::LineStripAdjacency),
    (&["TRIANGLE_STRIP"], Topology::TriangleStrip),
    (
        &["TRIANGLE_STRIP_WITH_ADJACENCY", "TRIANGLE_STRIP_ADJACENCY"],
        Topology::TriangleStripAdjacency,
    ),
    (&["TRIANGLE_FAN"], Topology::TriangleFan),
    (&["PATCH_LIST", "PATCHES"], Topology::Patches(0)),
];

const FACES: [(&str, Winding); 2] = [
    ("VK_FRONT_FACE_CLOCKWISE", Winding::Clockwise),
    ("VK_FRONT_FACE_COUNTER_CLOCKWISE", Winding::CounterClockwise),
];

const DEPTH_COMPARISONS: [(&str, &[Ordering]); 8] = [
    ("VK_COMPARE_OP_NEVER", &[]),
    ("VK_COMPARE_OP_LESS", &[Less]),
    ("VK_COMPARE_OP_EQUAL", &[Equal]),
    ("VK_COMPARE_OP_LESS_OR_EQUAL", &[Less, Equal]),
    ("VK_COMPARE_OP_GREATER", &[Greater]),
    ("VK_COMPARE_OP_NOT_EQUAL", &[Less, Greater]),
    ("VK_COMPARE_OP_GREATER_OR_EQUAL", &[Greater, Equal]),
    ("VK_COMPARE_OP_ALWAYS", &[Less, Equal, Greater]),
];

const BOOLEANS: [(&str, bool); 4] = [("true", true), ("false", false), ("1", true), ("0", false)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Buffer {
    Uniform(Binding),
    Storage(Binding),
    Push,
}

#[derive(Clone, Copy, Debug)]
pub enum Region {
    All,
    /// x, y, width and height.
    Rectangle([u32; 4]),
}

#[derive(Clone, Debug)]
pub enum Command {
    ClearColor([f32; 4]),
    ClearDepth(f32),
    Clear,
    /// The least size of a buffer.
    Reserve(Buffer, u32),
    Write(Buffer, Values),
    FrontFace(Winding),
    DepthTest(bool),
    DepthWrite(bool),
    DepthComparison(&'static [Ordering]),
    PatchVertices(u32),
    Tolerance([Tolerance; 4]),
    DrawRectangle {
        in_pixels: bool,
        as_patch: bool,
        rectangle: [f32; 4],
    },
    DrawArrays {
        topology: Topology,
        first: u32,
        count: u32,
        instances: u32,
    },
    Compute([u32; 3]),
    Texture(Binding, TextureCommand),
    ProbePixels {
        region: Region,
        expected: Vec<f32>,
    },
    ProbeBuffer {
        binding: Binding,
        comparison: Comparison,
        values: Values,
    },
}

type Parser = fn(&mut Words<'_>) -> Result<Command>;

/// The first whose words match is taken.
const COMMANDS: &[(&str, Parser)] = &[
    ("clear color", |words| words.several(Words::float).map(Command::ClearColor)),
    ("clear depth", |words| words.float().map(Command::ClearDepth)),
    ("clear", |_| Ok(Command::Clear)),
    ("ubo", |words| buffer(Buffer::Uniform(binding(words)?), words)),
    ("ssbo", |words| buffer(Buffer::Storage(binding(words)?), words)),
    ("push", |words| write(Buffer::Push, words)),
    ("texture", |words| on_binding(words, |words| textures::parse(Role::Texture, words))),
    ("image", |words| on_binding(words, |words| textures::parse(Role::Image, words))),
    ("sampler", |words| on_binding(words, textures::parse_sampler)),
    ("frontFace", |words| words.one_of("a `VK_FRONT_FACE_` name", &FACES).map(Command::FrontFace)),
    ("depthTestEnable", |words| boolean(words).map(Command::DepthTest)),
    ("depthWriteEnable", |words| boolean(words).map(Command::DepthWrite)),
    ("depthCompareOp", |words| {
        words.one_of("a `VK_COMPARE_OP_` name", &DEPTH_COMPARISONS).map(Command::DepthComparison)
    }),
    ("patch parameter vertices", |words| {
        words.within("vertices in a patch", 1..=MAX_PATCH_VERTICES).map(Command::PatchVertices)
    }),
    ("tolerance", tolerance),
    ("draw rect", draw_rectangle),
    ("draw arrays", draw_arrays),
    ("compute", |words| {
        let grid = words.several(|words| words.within("workgroups", 0..=MAX_WORKGROUPS))?;
        crate::simulator::check_grid(grid).map(|()| Command::Compute(grid))
    }),
    ("probe ssbo", probe_buffer),
    ("probe image", |words| {
        let of = Type::parse(words)?;
        on_binding(words, |words| textures::parse_probe(of, words))
    }),
    ("probe all", |words| probe_pixels(words, |_| Ok(Region::All))),
    ("probe rect", |words| {
        probe_pixels(words, |words| words.several(Words::integer).map(Region::Rectangle))
    }),
    ("probe", |words| {
        probe_pixels(words, |words| {
            Ok(Region::Rectangle([words.integer()?, words.integer()?, 1, 1]))
        })
    }),
];

impl Command {
    pub fn parse(words: &mut Words<'_>) -> Result<Self> {
        let found = COMMANDS.iter().find(|(name, _)| words.accept(name));
        found.ok_or_else(|| Failure::unsupported("unknown command"))?.1(words)
    }

    /// The buffer that it needs, and the least size of that.
    pub fn buffer_size(&self) -> Option<(Buffer, usize)> {
        match self {
            Self::Reserve(buffer, size) => Some((*buffer, *size as usize)),
            Self::Write(buffer, values) => Some((*buffer, values.end())),
            _ => None,
        }
    }
}

fn boolean(words: &mut Words<'_>) -> Result<bool> {
    words.one_of("`true` or `false`", &BOOLEANS)
}

/// `[SET:]BINDING[:ELEMENT]`, where two numbers are a set and a binding.
fn binding(words: &mut Words<'_>) -> Result<Binding> {
    words.read("a binding", |word| {
        let numbers: Option<Vec<u32>> = word.split(':').map(|part| part.parse().ok()).collect();
        match numbers?[..] {
            [binding] => Some(Binding::new(0, binding)),
            [set, binding] => Some(Binding::new(set, binding)),
            [set, binding, element] => Some(Binding { set, binding, element }),
            _ => None,
        }
    })
}

fn on_binding(
    words: &mut Words<'_>,
    parse: impl FnOnce(&mut Words<'_>) -> Result<TextureCommand>,
) -> Result<Command> {
    Ok(Command::Texture(binding(words)?, parse(words)?))
}

fn byte_offset(words: &mut Words<'_>) -> Result<u32> {
    words.within("bytes in a buffer", 0..=MAX_BUFFER_BYTES)
}

fn buffer(buffer: Buffer, words: &mut Words<'_>) -> Result<Command> {
    if words.accept("subdata") {
        return write(buffer, words);
    }
    Ok(Command::Reserve(buffer, byte_offset(words)?))
}

fn write(buffer: Buffer, words: &mut Words<'_>) -> Result<Command> {
    let layout = if matches!(buffer, Buffer::Uniform(_)) { Layout::Std140 } else { Layout::Std430 };
    let (of, offset) = (Type::parse(words)?, byte_offset(words)?);
    Ok(Command::Write(buffer, Values::parse(words, of, offset, layout)?))
}

fn tolerance(words: &mut Words<'_>) -> Result<Command> {
    let first = Tolerance::parse(words)?;
    let [g, b, a] =
        if words.peek().is_some() { words.several(Tolerance::parse)? } else { [first; 3] };
    Ok(Command::Tolerance([first, g, b, a]))
}

fn draw_rectangle(words: &mut Words<'_>) -> Result<Command> {
    let (in_pixels, as_patch) = (words.accept("ortho"), words.accept("patch"));
    Ok(Command::DrawRectangle { in_pixels, as_patch, rectangle: words.several(Words::float)? })
}

fn draw_arrays(words: &mut Words<'_>) -> Result<Command> {
    let instanced = words.accept("instanced");
    let topology = words.read("a topology", |word| {
        let name = word.strip_prefix("GL_").unwrap_or(word);
        TOPOLOGIES.iter().find(|(names, _)| names.contains(&name)).map(|&(_, topology)| topology)
    })?;
    let [first, count] = words.several(|words| words.within("vertices", 0..=MAX_VERTICES))?;
    let instances = if instanced { words.within("instances", 0..=MAX_VERTICES)? } else { 1 };
    if count.saturating_mul(instances) > MAX_INSTANCED_VERTICES {
        return Err(Failure::over_limit(MAX_INSTANCED_VERTICES, "vertices in all instances"));
    }
    Ok(Command::DrawArrays { topology, first, count, instances })
}

fn probe_pixels(
    words: &mut Words<'_>,
    region: fn(&mut Words<'_>) -> Result<Region>,
) -> Result<Command> {
    let channels = words.one_of("`rgb` or `rgba`", &[("rgb", 3), ("rgba", 4)])?;
    let region = region(words)?;
    let expected = (0..channels).map(|_| words.float()).collect::<Result<_>>()?;
    Ok(Command::ProbePixels { region, expected })
}

fn probe_buffer(words: &mut Words<'_>) -> Result<Command> {
    let (of, binding, offset) = (Type::parse(words)?, binding(words)?, byte_offset(words)?);
    let comparison = Comparison::parse(words)?;
    let values = Values::parse(words, of, offset, Layout::Std430)?;
    Ok(Command::ProbeBuffer { binding, comparison, values })
}
