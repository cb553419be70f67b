//! How layout qualifiers are spelled.

use core::fmt;

use super::layouts::{Layout, LayoutKind, Packing, Topology};
use super::lexicon::lexicon;
use crate::interface::{BlendEquation, DepthBound, ImageFormat, Spacing, Winding};

type Row = (LayoutKind, u8);

const fn row(name: &'static str, kind: LayoutKind, value: u8) -> (&'static str, Row) {
    (name, (kind, value))
}

const TABLE: &[(&str, Row)] = &[
    row("location", LayoutKind::Location, 0),
    row("component", LayoutKind::Component, 0),
    row("index", LayoutKind::Index, 0),
    row("binding", LayoutKind::Binding, 0),
    row("set", LayoutKind::Set, 0),
    row("offset", LayoutKind::Offset, 0),
    row("align", LayoutKind::Align, 0),
    row("xfb_buffer", LayoutKind::XfbBuffer, 0),
    row("xfb_offset", LayoutKind::XfbOffset, 0),
    row("xfb_stride", LayoutKind::XfbStride, 0),
    row("stream", LayoutKind::Stream, 0),
    row("constant_id", LayoutKind::ConstantId, 0),
    row("input_attachment_index", LayoutKind::InputAttachment, 0),
    row("vertices", LayoutKind::Vertices, 0),
    row("max_vertices", LayoutKind::MaxVertices, 0),
    row("invocations", LayoutKind::Invocations, 0),
    row("local_size_x", LayoutKind::LocalSizeX, 0),
    row("local_size_y", LayoutKind::LocalSizeY, 0),
    row("local_size_z", LayoutKind::LocalSizeZ, 0),
    row("local_size_x_id", LayoutKind::LocalSizeIdX, 0),
    row("local_size_y_id", LayoutKind::LocalSizeIdY, 0),
    row("local_size_z_id", LayoutKind::LocalSizeIdZ, 0),
    row("shared", LayoutKind::Packing, Packing::Shared as u8),
    row("packed", LayoutKind::Packing, Packing::Shared as u8),
    row("std140", LayoutKind::Packing, Packing::Std140 as u8),
    row("std430", LayoutKind::Packing, Packing::Std430 as u8),
    row("scalar", LayoutKind::Packing, Packing::Scalar as u8),
    row("row_major", LayoutKind::RowMajor, 1),
    row("column_major", LayoutKind::RowMajor, 0),
    row("points", LayoutKind::Topology, Topology::Points as u8),
    row("lines", LayoutKind::Topology, Topology::Lines as u8),
    row("lines_adjacency", LayoutKind::Topology, Topology::LinesAdjacency as u8),
    row("triangles", LayoutKind::Topology, Topology::Triangles as u8),
    row("triangles_adjacency", LayoutKind::Topology, Topology::TrianglesAdjacency as u8),
    row("line_strip", LayoutKind::Topology, Topology::LineStrip as u8),
    row("triangle_strip", LayoutKind::Topology, Topology::TriangleStrip as u8),
    row("quads", LayoutKind::Topology, Topology::Quads as u8),
    row("isolines", LayoutKind::Topology, Topology::Isolines as u8),
    row("equal_spacing", LayoutKind::Spacing, Spacing::Equal as u8),
    row("fractional_even_spacing", LayoutKind::Spacing, Spacing::FractionalEven as u8),
    row("fractional_odd_spacing", LayoutKind::Spacing, Spacing::FractionalOdd as u8),
    row("cw", LayoutKind::Winding, Winding::Clockwise as u8),
    row("ccw", LayoutKind::Winding, Winding::CounterClockwise as u8),
    row("depth_any", LayoutKind::Depth, DepthBound::ALL.len() as u8),
    row("depth_greater", LayoutKind::Depth, DepthBound::Greater as u8),
    row("depth_less", LayoutKind::Depth, DepthBound::Less as u8),
    row("depth_unchanged", LayoutKind::Depth, DepthBound::Unchanged as u8),
    row("bindless_sampler", LayoutKind::BindlessSampler, 1),
    row("bound_sampler", LayoutKind::BindlessSampler, 0),
    row("bindless_image", LayoutKind::BindlessImage, 1),
    row("bound_image", LayoutKind::BindlessImage, 0),
    row("point_mode", LayoutKind::PointMode, 1),
    row("origin_upper_left", LayoutKind::OriginUpperLeft, 1),
    row("viewport_relative", LayoutKind::ViewportRelative, 1),
    row("pixel_center_integer", LayoutKind::PixelCenterInteger, 1),
    row("early_fragment_tests", LayoutKind::EarlyFragmentTests, 1),
    row("early_and_late_fragment_tests_amd", LayoutKind::EarlyAndLateTests, 1),
    row("post_depth_coverage", LayoutKind::PostDepthCoverage, 1),
    row("push_constant", LayoutKind::PushConstant, 1),
];

lexicon!(NAMES, ROWS: Row = TABLE, buckets: 1);

impl Layout {
    /// One that takes a value has 0.
    pub fn named(name: &[u8]) -> Option<Self> {
        if let Some(row) = NAMES.first(name) {
            return Some(ROWS[row].0.of(ROWS[row].1.into()));
        }
        let (kind, value) = match name.strip_prefix(b"blend_support_") {
            Some(name) if name == b"all_equations" => {
                (LayoutKind::BlendSupport, BlendEquation::ALL.len())
            }
            Some(name) => {
                let is_meant = |it: &BlendEquation| it.name().as_bytes() == name;
                (LayoutKind::BlendSupport, BlendEquation::ALL.iter().position(is_meant)?)
            }
            None => {
                let is_meant =
                    |&it: &ImageFormat| it != ImageFormat::Bgra8 && it.name().as_bytes() == name;
                (LayoutKind::Format, ImageFormat::ALL.iter().position(is_meant)?)
            }
        };
        Some(kind.of(value as u32))
    }
}

/// Only its name.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_own = |&(kind, value): &Row| {
            kind == self.kind && (kind.takes_value() || u32::from(value) == self.value)
        };
        match (ROWS.iter().position(is_own), self.kind) {
            (Some(row), _) => NAMES.spelling(row).fmt(f),
            (_, LayoutKind::Format) => f.write_str(ImageFormat::ALL[self.value as usize].name()),
            _ => f.write_str("blend_support"),
        }
    }
}
