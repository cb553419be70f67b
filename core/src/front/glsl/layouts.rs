//! Layout qualifiers. Most declarations have none, so all are kept in one list.

use super::qualifiers::{Qualifiers, Words};
use super::reader::Reader;
use crate::error::{Result, at_most};
use crate::interface::{BlendEquation, ImageFormat};

const MAX_LAYOUTS: u32 = u32::MAX >> u8::BITS;

/// A declaration has each at most once, but for `BlendSupport`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LayoutKind {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    ConstantId,
    InputAttachment,
    LocalSizeX,
    LocalSizeY,
    LocalSizeZ,
    LocalSizeIdX,
    LocalSizeIdY,
    LocalSizeIdZ,
    Vertices,
    MaxVertices,
    /// The last whose value the shader writes. Those of the next eight stand for a variant of their enum.
    Invocations,
    Packing,
    Format,
    Topology,
    Spacing,
    Winding,
    /// Past the variants for `depth_any`.
    Depth,
    /// Past the variants for all equations. It changes nothing in the shader.
    BlendSupport,
    /// This and the next two have 0 for their opposites.
    RowMajor,
    BindlessSampler,
    BindlessImage,
    PointMode,
    OriginUpperLeft,
    ViewportRelative,
    PixelCenterInteger,
    EarlyFragmentTests,
    /// A hint that changes nothing here.
    EarlyAndLateTests,
    PostDepthCoverage,
    PushConstant,
}

/// Defines an enum whose variants a layout's value stands for, by their numbers.
macro_rules! numbered {
    ($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$note])* $variant,)*
        }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

numbered! {
    Packing {
        /// Also `packed`, since no member is ever removed.
        Shared,
        Std140,
        Std430,
        Scalar,
    }
}

numbered! {
    /// What a geometry or tessellation shader takes or makes.
    Topology {
        Points,
        Lines,
        LinesAdjacency,
        Triangles,
        TrianglesAdjacency,
        LineStrip,
        TriangleStrip,
        Quads,
        Isolines,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub kind: LayoutKind,
    pub value: u32,
}

impl LayoutKind {
    pub const fn of(self, value: u32) -> Layout {
        Layout { kind: self, value }
    }

    pub fn takes_value(self) -> bool {
        self <= Self::Invocations
    }
}

impl Layout {
    pub fn is_like(self, other: Self) -> bool {
        self.kind == other.kind
            && (self.kind != LayoutKind::BlendSupport || self.value == other.value)
    }

    pub fn packing(self) -> Packing {
        Packing::ALL[self.value as usize]
    }

    pub fn topology(self) -> Topology {
        Topology::ALL[self.value as usize]
    }

    pub fn blend_equations(self) -> &'static [BlendEquation] {
        BlendEquation::ALL
            .get(self.value as usize)
            .map_or(BlendEquation::ALL, core::slice::from_ref)
    }
}

/// A declaration's layout qualifiers: where they start in the list, and in the low byte how many there are.
#[derive(Clone, Copy, Default)]
pub struct LayoutRun(u32);

impl LayoutRun {
    fn range(self) -> core::ops::Range<usize> {
        let first = (self.0 >> u8::BITS) as usize;
        first..first + usize::from(self.0 as u8)
    }
}

impl Reader<'_, '_, '_> {
    #[inline]
    pub fn layouts(&self, of: Qualifiers) -> &[Layout] {
        &self.layouts[of.layouts.range()]
    }

    pub fn layout(&self, of: Qualifiers, kind: LayoutKind) -> Option<u32> {
        self.layouts(of).iter().find(|it| it.kind == kind).map(|it| it.value)
    }

    pub fn has_layout(&self, of: Qualifiers, kind: LayoutKind) -> bool {
        self.layout(of, kind).is_some()
    }

    pub fn layout_or_zero(&self, of: Qualifiers, kind: LayoutKind) -> u32 {
        self.layout(of, kind).unwrap_or(0)
    }

    pub fn packing(&self, of: Qualifiers) -> Option<Packing> {
        self.layout(of, LayoutKind::Packing).map(|it| LayoutKind::Packing.of(it).packing())
    }

    pub fn image_format(&self, of: Qualifiers) -> Option<ImageFormat> {
        self.layout(of, LayoutKind::Format).map(|it| ImageFormat::ALL[it as usize])
    }

    /// Whether two declarations have the same ones, in any order.
    pub fn have_same_layouts(&self, first: Qualifiers, second: Qualifiers) -> bool {
        let (first, second) = (self.layouts(first), self.layouts(second));
        first.len() == second.len() && second.iter().all(|it| first.contains(it))
    }

    /// Adds one, in place of any of its kind.
    pub fn set_layout(&mut self, of: &mut Qualifiers, layout: Layout) -> Result<()> {
        let (old, mut first) = (of.layouts.range(), self.layouts.len());
        if old.end == first && !self.has_layout(*of, layout.kind) {
            first = old.start;
        } else {
            // Other declarations may share the old run.
            for index in old {
                let earlier = self.layouts[index];
                if !earlier.is_like(layout) {
                    self.layouts.push(earlier)?;
                }
            }
        }
        self.layouts.push(layout)?;
        of.layouts = LayoutRun((first as u32) << u8::BITS | (self.layouts.len() - first) as u32);
        of.words |= Words::LAYOUT;
        at_most!(self.layouts.len() as u32, "layout qualifiers", MAX_LAYOUTS)
    }

    /// Adds one, unless its value is 0 or there is one of its kind.
    pub fn default_layout(&mut self, of: &mut Qualifiers, layout: Layout) -> Result<()> {
        match layout.value == 0 || self.has_layout(*of, layout.kind) {
            true => Ok(()),
            false => self.set_layout(of, layout),
        }
    }
}
