//! Which vertices make each primitive. The provoking vertex always comes first.

use warpsmith::Primitive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    List(Primitive),
    LineStrip,
    LineStripAdjacency,
    TriangleStrip,
    TriangleStripAdjacency,
    TriangleFan,
    /// With this many vertices each.
    Patches(usize),
}

impl Topology {
    /// What a geometry shader's output is.
    pub fn strip_of(kind: Primitive) -> Self {
        match kind {
            Primitive::Lines => Self::LineStrip,
            Primitive::Triangles => Self::TriangleStrip,
            _ => Self::List(kind),
        }
    }

    pub fn primitive(self) -> Primitive {
        match self {
            Self::List(kind) => kind,
            Self::Patches(_) => Primitive::Points,
            Self::LineStrip => Primitive::Lines,
            Self::LineStripAdjacency => Primitive::LinesAdjacency,
            Self::TriangleStrip | Self::TriangleFan => Primitive::Triangles,
            Self::TriangleStripAdjacency => Primitive::TrianglesAdjacency,
        }
    }

    /// The complete primitives that `count` vertices make.
    pub fn assemble(self, count: usize) -> Vec<Vec<usize>> {
        let size = match self {
            Self::Patches(size) => size,
            _ => self.primitive().vertex_count() as usize,
        };
        let step = match self {
            Self::List(_) | Self::Patches(_) => size,
            Self::TriangleStripAdjacency => 2,
            _ => 1,
        };
        let primitive = |at: usize| match self {
            Self::TriangleStrip => vec![at, at + 1 + at % 2, at + 2 - at % 2],
            Self::TriangleFan => vec![at + 1, at + 2, 0],
            Self::TriangleStripAdjacency => {
                let before = at.checked_sub(2).unwrap_or(1);
                let after = if at + 8 <= count { at + 6 } else { at + 5 };
                if at.is_multiple_of(4) {
                    vec![at, before, at + 2, after, at + 4, at + 3]
                } else {
                    vec![at, at + 3, at + 4, after, at + 2, before]
                }
            }
            _ => (at..at + size).collect(),
        };
        (0..(count + 1).saturating_sub(size)).step_by(step).map(primitive).collect()
    }
}

/// The vertices of the primitive itself, without those that only a geometry shader sees.
pub fn without_adjacency(kind: Primitive, indices: &[usize]) -> impl Iterator<Item = usize> {
    let (own, step) = match kind {
        Primitive::LinesAdjacency => (&indices[1..3], 1),
        Primitive::TrianglesAdjacency => (indices, 2),
        _ => (indices, 1),
    };
    own.iter().copied().step_by(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_and_fans_keep_their_winding_and_provoking_vertex() {
        assert_eq!(Topology::TriangleStrip.assemble(5), [[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
        assert_eq!(Topology::TriangleFan.assemble(4), [[1, 2, 0], [2, 3, 0]]);
        assert_eq!(
            Topology::TriangleStripAdjacency.assemble(10),
            [[0, 1, 2, 6, 4, 3], [2, 5, 6, 8, 4, 0], [4, 2, 6, 9, 8, 7]]
        );
    }

    #[test]
    fn incomplete_primitives_are_dropped() {
        assert_eq!(Topology::List(Primitive::Triangles).assemble(5), [[0, 1, 2]]);
        assert_eq!(Topology::Patches(2).assemble(5), [[0, 1], [2, 3]]);
        assert!(Topology::LineStrip.assemble(1).is_empty());
    }
}
