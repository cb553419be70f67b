//! The values that pass between stages.

use crate::names::named_enum;

/// One 32-bit word of a stage's inputs or outputs. Four neighbours, aligned, make a vector.
///
/// A fragment shader's colour outputs are generic attributes. The second source of dual-source
/// blending is location 1, as it is in the hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attribute(u16);

impl Attribute {
    pub const LOCATIONS: u32 = 32;
    pub const DISTANCES: u32 = 8;
    pub const COUNT: usize = 288;

    pub const GENERIC: Self = Self(0);
    /// Four words. In a fragment shader they are the window position, with 1/w last.
    pub const POSITION: Self = Self(128);
    pub const PRIMITIVE_ID: Self = Self(132);
    pub const LAYER: Self = Self(133);
    pub const VIEWPORT: Self = Self(134);
    pub const POINT_SIZE: Self = Self(135);
    /// The clip distances, then the cull distances.
    pub const DISTANCE: Self = Self(136);
    /// Two words.
    pub const POINT_COORD: Self = Self(144);
    /// An integer: 1 if the edge that starts at the vertex is drawn. Only a vertex shader writes it.
    pub const EDGE_FLAG: Self = Self(146);
    pub const DEPTH: Self = Self(148);
    pub const SAMPLE_MASK: Self = Self(149);
    /// A bit for each viewport that gets the primitive. It is only ever an output.
    pub const VIEWPORT_MASK: Self = Self(150);
    /// A fragment's stencil reference, an integer.
    pub const STENCIL: Self = Self(151);
    /// Four words. From here on attributes belong to the patch, not to a vertex.
    pub const TESS_OUTER: Self = Self(152);
    /// Two words.
    pub const TESS_INNER: Self = Self(156);
    pub const PATCH: Self = Self(160);

    pub fn from_index(index: usize) -> Option<Self> {
        (index < Self::COUNT).then_some(Self(index as u16))
    }

    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..Self::COUNT as u16).map(Self)
    }

    #[cfg(feature = "compiler")]
    pub fn generic(location: u32, component: u32) -> Option<Self> {
        (location < Self::LOCATIONS && component < 4)
            .then(|| Self((location * 4 + component) as u16))
    }

    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    pub fn patch(location: u32, component: u32) -> Option<Self> {
        Self::generic(location, component).map(|generic| Self(Self::PATCH.0 + generic.0))
    }

    /// The attribute `words` further on.
    pub fn offset(self, words: u32) -> Option<Self> {
        Self::from_index(self.index().checked_add(words as usize)?)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[cfg(feature = "compiler")]
    pub const fn component(self) -> u32 {
        self.0 as u32 % 4
    }

    /// The location of a generic attribute.
    pub fn location(self) -> Option<u32> {
        (self < Self::POSITION).then_some(u32::from(self.0) / 4)
    }

    /// Which of the clip and cull distances it is, if any.
    #[cfg(any(feature = "any-nvidia", feature = "any-terascale", feature = "register-machine"))]
    pub fn distance(self) -> Option<u32> {
        let number = u32::from(self.0.wrapping_sub(Self::DISTANCE.0));
        (number < Self::DISTANCES).then_some(number)
    }

    pub fn is_per_patch(self) -> bool {
        self >= Self::TESS_OUTER
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AttributeSet([u32; Attribute::COUNT / 32]);

impl AttributeSet {
    pub fn insert(&mut self, attribute: Attribute) {
        self.0[attribute.index() / 32] |= 1 << (attribute.index() % 32);
    }

    #[cfg(feature = "simulator")]
    pub fn remove(&mut self, attribute: Attribute) {
        self.0[attribute.index() / 32] &= !(1 << (attribute.index() % 32));
    }

    pub fn contains(&self, attribute: Attribute) -> bool {
        self.0[attribute.index() / 32] >> (attribute.index() % 32) & 1 != 0
    }

    /// A bit for each of the `count` attributes from `first` on that the set has.
    pub fn mask(&self, first: Attribute, count: u32) -> u32 {
        let present = (0..count).filter(|&n| first.offset(n).is_some_and(|it| self.contains(it)));
        present.fold(0, |mask, n| mask | 1 << n)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Attribute> + '_ {
        Attribute::all().filter(|&attribute| self.contains(attribute))
    }
}

named_enum! {
    /// How a fragment input varies across its primitive.
    Interpolation {
        /// It has the provoking vertex's value.
        Flat = "flat",
        /// Linearly in clip space.
        Perspective = "perspective",
        /// Linearly in the window.
        Linear = "linear",
    }
}

named_enum! {
    /// A value that the hardware or the driver supplies. All are 32-bit integers unless noted.
    SystemValue {
        /// Includes the base vertex.
        VertexIndex = "vertex_index",
        /// Counts from 0 in each draw, whatever the base instance.
        InstanceId = "instance_id",
        BaseVertex = "base_vertex",
        BaseInstance = "base_instance",
        DrawIndex = "draw_index",
        InvocationId = "invocation_id",
        /// Before the rasteriser. A fragment shader reads the attribute.
        PrimitiveId = "primitive_id",
        PatchVertices = "patch_vertices",
        /// A float.
        TessCoordU = "tess_coord_u",
        /// A float.
        TessCoordV = "tess_coord_v",
        /// A Boolean.
        FrontFacing = "front_facing",
        SampleIndex = "sample_index",
        SampleMask = "sample_mask",
        /// A Boolean, which a demotion changes.
        Helper = "helper",
        LocalIdX = "local_id_x",
        LocalIdY = "local_id_y",
        LocalIdZ = "local_id_z",
        WorkgroupIdX = "workgroup_id_x",
        WorkgroupIdY = "workgroup_id_y",
        WorkgroupIdZ = "workgroup_id_z",
        WorkgroupCountX = "workgroup_count_x",
        WorkgroupCountY = "workgroup_count_y",
        WorkgroupCountZ = "workgroup_count_z",
        Lane = "lane",
        SubgroupSize = "subgroup_size",
        /// 64 bits, which change by themselves.
        Clock = "clock",
    }
}
