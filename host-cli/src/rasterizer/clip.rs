//! Clipping and culling. Only the outline is cut: attributes stay on the whole primitive's planes.

use warpsmith::State;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::Attributes;

/// How far outside the viewport, in viewports, an outline may reach. Cutting at the viewport itself
/// would move edges by a rounding error.
const GUARD_BAND: f64 = 64.0;

const FRUSTUM_PLANES: usize = 6;
const PLANES: usize = FRUSTUM_PLANES + Attribute::DISTANCES as usize;

#[derive(Clone, Copy)]
struct Corner {
    position: [f64; 4],
    /// Negative outside each plane.
    distances: [f64; PLANES],
}

impl Corner {
    fn new(vertex: &Attributes) -> Self {
        let position = vertex.floats(Attribute::POSITION).map(f64::from);
        let [x, y, z, w] = position;
        let band = GUARD_BAND * w;
        let frustum: [f64; FRUSTUM_PLANES] = [z, w - z, band + x, band - x, band + y, band - y];
        let user: [f32; PLANES - FRUSTUM_PLANES] = vertex.floats(Attribute::DISTANCE);
        let distances = std::array::from_fn(|plane| match plane.checked_sub(FRUSTUM_PLANES) {
            None => frustum[plane],
            Some(index) => user[index].into(),
        });
        Self { position, distances }
    }

    /// Where the edge from this corner to an outside one meets a plane.
    fn cut(&self, outside: &Self, plane: usize) -> Self {
        let t = self.distances[plane] / (self.distances[plane] - outside.distances[plane]);
        Self {
            position: mix(self.position, outside.position, t),
            distances: mix(self.distances, outside.distances, t),
        }
    }
}

fn mix<const N: usize>(from: [f64; N], to: [f64; N], t: f64) -> [f64; N] {
    std::array::from_fn(|index| from[index] + t * (to[index] - from[index]))
}

/// What is left of a point, line or triangle, in clip coordinates.
pub fn outline(vertices: &[&Attributes], state: &State) -> Vec<[f64; 4]> {
    let mut corners: Vec<Corner> = vertices.iter().map(|vertex| Corner::new(vertex)).collect();
    let planes = |mask: u8| {
        (FRUSTUM_PLANES..PLANES).filter(move |it| mask >> (it - FRUSTUM_PLANES) & 1 != 0)
    };
    if planes(state.cull_mask)
        .any(|plane| corners.iter().all(|corner| corner.distances[plane] < 0.0))
    {
        return Vec::new();
    }
    for plane in (0..FRUSTUM_PLANES).chain(planes(state.clip_mask)) {
        if corners.iter().any(|corner| corner.distances[plane] < 0.0) {
            corners = cut(&corners, plane, vertices.len() > 2);
        }
    }
    let positions: Vec<[f64; 4]> = corners.iter().map(|corner| corner.position).collect();
    let visible = |position: &[f64; 4]| position[3] > 0.0 && position.iter().all(|x| x.is_finite());
    if positions.iter().all(visible) { positions } else { Vec::new() }
}

fn cut(corners: &[Corner], plane: usize, closed: bool) -> Vec<Corner> {
    let inside = |corner: &Corner| corner.distances[plane] >= 0.0;
    let mut kept = Vec::new();
    for (index, corner) in corners.iter().enumerate() {
        kept.extend(inside(corner).then_some(*corner));
        let Some(next) = corners.get(index + 1).or(closed.then_some(&corners[0])) else { break };
        match (inside(corner), inside(next)) {
            (true, false) => kept.push(corner.cut(next, plane)),
            (false, true) => kept.push(next.cut(corner, plane)),
            _ => {}
        }
    }
    kept
}
