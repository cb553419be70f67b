//! How layout qualifiers are spelled.

use super::qualifiers::{Layout, Packing, Topology};
use crate::interface::{BlendEquation, DepthBound, ImageFormat, Spacing, Winding};

type Make = fn(u32) -> Layout;

const WITH_VALUE: &[(&str, Make)] = &[
    ("location", Layout::Location),
    ("component", Layout::Component),
    ("index", Layout::Index),
    ("binding", Layout::Binding),
    ("set", Layout::Set),
    ("offset", Layout::Offset),
    ("align", Layout::Align),
    ("xfb_buffer", Layout::XfbBuffer),
    ("xfb_offset", Layout::XfbOffset),
    ("xfb_stride", Layout::XfbStride),
    ("stream", Layout::Stream),
    ("constant_id", Layout::ConstantId),
    ("input_attachment_index", Layout::InputAttachment),
    ("local_size_x", |size| Layout::LocalSize(0, size)),
    ("local_size_y", |size| Layout::LocalSize(1, size)),
    ("local_size_z", |size| Layout::LocalSize(2, size)),
    ("local_size_x_id", |id| Layout::LocalSizeId(0, id)),
    ("local_size_y_id", |id| Layout::LocalSizeId(1, id)),
    ("local_size_z_id", |id| Layout::LocalSizeId(2, id)),
    ("vertices", Layout::Vertices),
    ("max_vertices", Layout::MaxVertices),
    ("invocations", Layout::Invocations),
];

const WITHOUT_VALUE: &[(&str, Layout)] = &[
    ("shared", Layout::Packing(Packing::Shared)),
    ("packed", Layout::Packing(Packing::Shared)),
    ("std140", Layout::Packing(Packing::Std140)),
    ("std430", Layout::Packing(Packing::Std430)),
    ("scalar", Layout::Packing(Packing::Scalar)),
    ("row_major", Layout::RowMajor(true)),
    ("column_major", Layout::RowMajor(false)),
    ("points", Layout::Topology(Topology::Points)),
    ("lines", Layout::Topology(Topology::Lines)),
    ("lines_adjacency", Layout::Topology(Topology::LinesAdjacency)),
    ("triangles", Layout::Topology(Topology::Triangles)),
    ("triangles_adjacency", Layout::Topology(Topology::TrianglesAdjacency)),
    ("line_strip", Layout::Topology(Topology::LineStrip)),
    ("triangle_strip", Layout::Topology(Topology::TriangleStrip)),
    ("quads", Layout::Topology(Topology::Quads)),
    ("isolines", Layout::Topology(Topology::Isolines)),
    ("equal_spacing", Layout::Spacing(Spacing::Equal)),
    ("fractional_even_spacing", Layout::Spacing(Spacing::FractionalEven)),
    ("fractional_odd_spacing", Layout::Spacing(Spacing::FractionalOdd)),
    ("cw", Layout::Winding(Winding::Clockwise)),
    ("ccw", Layout::Winding(Winding::CounterClockwise)),
    ("depth_any", Layout::Depth(None)),
    ("depth_greater", Layout::Depth(Some(DepthBound::Greater))),
    ("depth_less", Layout::Depth(Some(DepthBound::Less))),
    ("depth_unchanged", Layout::Depth(Some(DepthBound::Unchanged))),
    ("bindless_sampler", Layout::BindlessSampler(true)),
    ("bound_sampler", Layout::BindlessSampler(false)),
    ("bindless_image", Layout::BindlessImage(true)),
    ("bound_image", Layout::BindlessImage(false)),
    ("point_mode", Layout::PointMode),
    ("origin_upper_left", Layout::OriginUpperLeft),
    ("viewport_relative", Layout::ViewportRelative),
    ("pixel_center_integer", Layout::PixelCenterInteger),
    ("early_fragment_tests", Layout::EarlyFragmentTests),
    ("early_and_late_fragment_tests_amd", Layout::EarlyAndLateTests),
    ("post_depth_coverage", Layout::PostDepthCoverage),
    ("push_constant", Layout::PushConstant),
];

pub fn with_value(name: &str) -> Option<Make> {
    WITH_VALUE.iter().find(|row| row.0 == name).map(|row| row.1)
}

pub fn without_value(name: &str) -> Option<Layout> {
    if let Some(wanted) = name.strip_prefix("blend_support_") {
        let is_wanted = |it: &BlendEquation| wanted == it.name() || wanted == "all_equations";
        let equations = BlendEquation::ALL.iter().copied().filter(is_wanted).collect();
        return (equations != Default::default()).then_some(Layout::BlendSupport(equations));
    }
    let format =
        || ImageFormat::from_name(name).filter(|&it| it != ImageFormat::Bgra8).map(Layout::Format);
    WITHOUT_VALUE.iter().find(|row| row.0 == name).map(|row| row.1).or_else(format)
}

impl Layout {
    pub fn name(self) -> &'static str {
        if let Self::Format(format) = self {
            return format.name();
        }
        let plain = WITHOUT_VALUE.iter().find(|row| row.1 == self).map(|row| row.0);
        let valued = || WITH_VALUE.iter().find(|row| row.1(0).is_like(self)).map(|row| row.0);
        plain.or_else(valued).unwrap_or("blend_support")
    }
}
