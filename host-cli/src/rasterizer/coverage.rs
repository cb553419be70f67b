//! Which pixels a convex polygon covers.

use warpsmith::internals::reference::world::Quad;

/// Vertices snap to this many steps in a pixel, as on the chips.
const SUBPIXELS: i64 = 256;

type Point = [i64; 2];

pub struct Polygon {
    corners: Vec<Point>,
}

/// Twice the area of a triangle, positive if it runs clockwise on a screen whose y points down.
fn cross(a: Point, b: Point, c: Point) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// A point exactly on an edge belongs to the triangle only if that is a top or a left edge.
fn clockwise_triangle_covers([a, b, c]: [Point; 3], point: Point) -> bool {
    [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| {
        let top_left = to[1] < from[1] || to[1] == from[1] && to[0] > from[0];
        cross(from, to, point) + i64::from(top_left) > 0
    })
}

impl Polygon {
    /// The corners are in pixels, within the guard band.
    pub fn new(corners: &[[f64; 2]]) -> Self {
        let snap = |pixels: f64| (pixels * SUBPIXELS as f64).round_ties_even() as i64;
        Self { corners: corners.iter().map(|corner| corner.map(snap)).collect() }
    }

    fn fan(&self) -> impl Iterator<Item = [Point; 3]> {
        self.corners.windows(2).skip(1).map(|edge| [self.corners[0], edge[0], edge[1]])
    }

    pub fn is_clockwise(&self) -> bool {
        self.fan().map(|[a, b, c]| cross(a, b, c)).sum::<i64>() > 0
    }

    /// The quads with a covered pixel, row by row.
    pub fn quads(&self, size: [u32; 2]) -> Vec<Quad> {
        let clockwise = |[a, b, c]: [Point; 3]| match cross(a, b, c) {
            0 => None,
            1.. => Some([a, b, c]),
            _ => Some([a, c, b]),
        };
        let triangles: Vec<[Point; 3]> = self.fan().filter_map(clockwise).collect();
        let covers = |x: u32, y: u32| {
            let centre = [x, y].map(|pixel| i64::from(pixel) * SUBPIXELS + SUBPIXELS / 2);
            let inside = |&triangle| clockwise_triangle_covers(triangle, centre);
            x < size[0] && y < size[1] && triangles.iter().any(inside)
        };
        let [columns, rows] = [0, 1].map(|axis| {
            let pixels = self.corners.iter().map(|corner| corner[axis].div_euclid(SUBPIXELS));
            let clamp = |pixel: i64| pixel.clamp(0, size[axis].into()) as u32;
            let first = pixels.clone().min().map_or(0, clamp);
            (first & !1..pixels.max().map_or(0, |last| clamp(last + 1))).step_by(2)
        });
        let quad = |x: u32, y: u32| {
            let coverage = [0, 1, 2, 3].map(|pixel| covers(x + pixel % 2, y + pixel / 2).into());
            (coverage != [0; 4]).then_some(Quad { x, y, coverage, sample: 0 })
        };
        rows.flat_map(|y| columns.clone().filter_map(move |x| quad(x, y))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangles_that_share_edges_cover_each_pixel_once() {
        // Every edge runs through pixel centres.
        let ring = [[0.5, 0.5], [4.5, 0.5], [8.5, 0.5], [8.5, 4.5], [8.5, 8.5], [0.5, 8.5]];
        let mut hits = [[0; 9]; 9];
        for (index, &corner) in ring.iter().enumerate() {
            let mut triangle = [[4.5, 4.5], corner, ring[(index + 1) % ring.len()]];
            if index % 2 == 0 {
                triangle.reverse();
            }
            for quad in Polygon::new(&triangle).quads([9, 9]) {
                for pixel in (0..4).filter(|&pixel| quad.coverage[pixel] != 0) {
                    hits[quad.y as usize + pixel / 2][quad.x as usize + pixel % 2] += 1;
                }
            }
        }
        let mut expected = [[1, 1, 1, 1, 1, 1, 1, 1, 0]; 9];
        expected[8] = [0; 9];
        assert_eq!(hits, expected);
    }
}
