//! The fixed-function tessellator, with the domain's origin at the upper left.

use std::collections::HashMap;

use warpsmith::{Domain, Primitive, Spacing, Winding};

const MAX_LEVEL: f64 = 64.0;

/// What an inner level of 1 counts as when any other level is higher.
const JUST_OVER_ONE: f32 = 1.0 + 1.0 / 1024.0;

/// Coordinates are multiples of one over this, so that `1 - x` is exact and shared edges meet.
const GRID: f64 = (1 << 23) as f64;

type Point = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub struct Tessellator {
    pub domain: Domain,
    pub spacing: Spacing,
    pub winding: Winding,
    pub point_mode: bool,
}

#[derive(Default)]
pub struct Tessellation {
    pub points: Vec<[f32; 2]>,
    pub primitives: Vec<Vec<usize>>,
    indices: HashMap<[u32; 2], usize>,
}

fn on_grid(value: f64) -> f64 {
    (value * GRID).round_ties_even() / GRID
}

/// The ends of an edge's segments, from 0 to 1, and the same seen from either end.
fn subdivide(level: f32, spacing: Spacing) -> Vec<f64> {
    let clamp = |least: f64, most: f64| f64::from(level).max(least).min(most);
    let (level, segments) = match spacing {
        Spacing::Equal => (clamp(1.0, MAX_LEVEL).ceil(), clamp(1.0, MAX_LEVEL).ceil()),
        Spacing::FractionalEven => {
            let level = clamp(2.0, MAX_LEVEL);
            (level, (level / 2.0).ceil() * 2.0)
        }
        Spacing::FractionalOdd => {
            let level = clamp(1.0, MAX_LEVEL - 1.0);
            (level, ((level - 1.0) / 2.0).ceil() * 2.0 + 1.0)
        }
    };
    // The two short segments of a fractional level lie next to the middle.
    let (shortfall, segments) = ((segments - level) / 2.0, segments as usize);
    let from_start = |index: usize| {
        let past_short_one = index > 0 && index == segments / 2;
        on_grid((index as f64 - if past_short_one { shortfall } else { 0.0 }) / level)
    };
    let end = |index| {
        if 2 * index <= segments { from_start(index) } else { 1.0 - from_start(segments - index) }
    };
    (0..=segments).map(end).collect()
}

fn along(from: Point, to: Point, stops: impl IntoIterator<Item = f64>) -> Vec<Point> {
    stops.into_iter().map(|t| [0, 1].map(|axis| from[axis] * (1.0 - t) + to[axis] * t)).collect()
}

impl Tessellation {
    fn add(&mut self, corners: &[Point]) {
        let index_of = |corner: &Point| {
            let point = corner.map(|part| on_grid(part) as f32);
            *self.indices.entry(point.map(f32::to_bits)).or_insert_with(|| {
                self.points.push(point);
                self.points.len() - 1
            })
        };
        let primitive = corners.iter().map(index_of).collect();
        self.primitives.push(primitive);
    }

    /// Fills the band between two rows of points that run the same way.
    fn stitch(&mut self, outer: &[Point], inner: &[Point]) {
        let (outer_end, inner_end) = (outer.len() - 1, inner.len() - 1);
        let (mut o, mut i) = (0, 0);
        while o < outer_end || i < inner_end {
            let outer_lags = (2 * o + 1) * (inner_end + 2) <= (2 * i + 3) * outer_end;
            if i == inner_end || o < outer_end && outer_lags {
                self.add(&[outer[o], outer[o + 1], inner[i]]);
                o += 1;
            } else {
                self.add(&[outer[o], inner[i + 1], inner[i]]);
                i += 1;
            }
        }
    }

    fn isolines(&mut self, lines: &[f64], stops: &[f64]) {
        for &v in &lines[..lines.len() - 1] {
            stops.windows(2).for_each(|ends| self.add(&[[ends[0], v], [ends[1], v]]));
        }
    }

    /// Concentric triangles. The edges run along v = 0, w = 0 and u = 0.
    fn triangles(&mut self, edges: [&[f64]; 3], inner: &[f64]) {
        let corners = |inset: f64| {
            let (near, far) = (inset * 2.0 / 3.0, 1.0 - inset * 4.0 / 3.0);
            [[near, near], [far, near], [near, far]]
        };
        let side = |inset: f64, side: usize, stops: Vec<f64>| {
            along(corners(inset)[side], corners(inset)[(side + 1) % 3], stops)
        };
        let mut ring = [0, 1, 2].map(|index| side(0.0, index, edges[index].to_vec()));
        let segments = inner.len() - 1;
        for depth in 1..=segments / 2 {
            let (inset, stops) = (inner[depth], &inner[depth..=segments - depth]);
            let next = [0, 1, 2].map(|index| match stops {
                [_] => vec![[1.0 / 3.0; 2]],
                _ => {
                    let scaled = stops.iter().map(|stop| (stop - inset) / (1.0 - 2.0 * inset));
                    side(inset, index, scaled.collect())
                }
            });
            ring.iter().zip(&next).for_each(|(outer, inner)| self.stitch(outer, inner));
            ring = next;
        }
        if segments % 2 == 1 {
            self.add(&ring.map(|side| side[0]));
        }
    }

    /// A grid inside a frame. The edges run along v = 0, u = 1, v = 1 and u = 0.
    fn quads(&mut self, edges: [&[f64]; 4], columns: &[f64], rows: &[f64]) {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        if columns.len() == 2 {
            return self.stitch(&corners[..2], &[corners[3], corners[2]]);
        }
        let (columns, rows) = (&columns[1..columns.len() - 1], &rows[1..rows.len() - 1]);
        let row = |v: f64| columns.iter().map(|&u| [u, v]).collect::<Vec<Point>>();
        let column = |u: f64| rows.iter().map(|&v| [u, v]).collect::<Vec<Point>>();
        let mut sides =
            [row(rows[0]), column(1.0 - columns[0]), row(1.0 - rows[0]), column(columns[0])];
        sides[2..].iter_mut().for_each(|side| side.reverse());
        for (index, inner) in sides.iter().enumerate() {
            let stops = edges[index].iter().copied();
            self.stitch(&along(corners[index], corners[(index + 1) % 4], stops), inner);
        }
        rows.windows(2).for_each(|pair| self.stitch(&row(pair[0]), &row(pair[1])));
    }
}

impl Tessellator {
    pub fn primitive(&self) -> Primitive {
        match self.domain {
            _ if self.point_mode => Primitive::Points,
            Domain::Isolines => Primitive::Lines,
            Domain::Triangles | Domain::Quads => Primitive::Triangles,
        }
    }

    pub fn run(&self, outer: [f32; 4], inner: [f32; 2]) -> Tessellation {
        let (outer, inner) = match self.domain {
            Domain::Isolines => (&outer[..2], &inner[..0]),
            Domain::Triangles => (&outer[..3], &inner[..1]),
            Domain::Quads => (&outer[..], &inner[..]),
        };
        let mut result = Tessellation::default();
        if !outer.iter().all(|&level| level > 0.0) {
            return result;
        }
        let stops = |level: f32| subdivide(level, self.spacing);
        let undivided = outer.iter().chain(inner).all(|&level| stops(level).len() == 2);
        let least_inner = if undivided { 1.0 } else { JUST_OVER_ONE };
        let inside: Vec<_> = inner.iter().map(|level| stops(level.max(least_inner))).collect();
        let edges: Vec<_> = outer.iter().map(|&level| stops(level)).collect();
        let edge = |index: usize| &edges[index][..];
        match self.domain {
            Domain::Isolines => result.isolines(&subdivide(outer[0], Spacing::Equal), edge(1)),
            Domain::Triangles => result.triangles([1, 2, 0].map(edge), &inside[0]),
            Domain::Quads => result.quads([1, 2, 3, 0].map(edge), &inside[0], &inside[1]),
        }
        if self.point_mode {
            result.primitives = (0..result.points.len()).map(|index| vec![index]).collect();
        } else if self.winding == Winding::CounterClockwise {
            result.primitives.iter_mut().for_each(|primitive| primitive[1..].reverse());
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tessellator(domain: Domain, spacing: Spacing) -> Tessellator {
        Tessellator { domain, spacing, winding: Winding::Clockwise, point_mode: false }
    }

    #[test]
    fn triangles_tile_the_domain_with_one_winding() {
        let levels = [0.5, 1.0, 1.3, 2.0, 3.0, 4.7, 9.0, 100.0];
        for (domain, area) in [(Domain::Triangles, 0.5), (Domain::Quads, 1.0)] {
            for (&spacing, seed) in Spacing::ALL.iter().cycle().zip(0..192) {
                let pick = |stride: usize| levels[seed / 3 * stride / 8 % levels.len()];
                let mesh =
                    tessellator(domain, spacing).run([1, 3, 5, 9].map(pick), [8, 7].map(pick));
                let mut total = 0.0;
                for corners in &mesh.primitives {
                    let [a, b, c] = [0, 1, 2].map(|at| mesh.points[corners[at]].map(f64::from));
                    let twice = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
                    assert!(twice > 0.0, "{domain} {spacing} {seed}: {a:?} {b:?} {c:?}");
                    total += twice / 2.0;
                }
                assert!((total - area).abs() < 1e-6, "{domain} {spacing} {seed}: {total}");
            }
        }
    }

    #[test]
    fn point_counts_follow_the_levels() {
        let count = |domain, spacing, outer, inner| {
            tessellator(domain, spacing).run(outer, inner).points.len()
        };
        assert_eq!(count(Domain::Triangles, Spacing::Equal, [1.0; 4], [1.0; 2]), 3);
        assert_eq!(count(Domain::Triangles, Spacing::Equal, [2.0, 1.0, 1.0, 0.0], [1.0; 2]), 5);
        assert_eq!(count(Domain::Triangles, Spacing::FractionalOdd, [2.0; 4], [5.0; 2]), 21);
        assert_eq!(count(Domain::Quads, Spacing::FractionalEven, [2.5; 4], [3.0, 1.0]), 19);
        assert_eq!(count(Domain::Isolines, Spacing::Equal, [3.0, 4.0, 0.0, 0.0], [0.0; 2]), 15);
        assert_eq!(count(Domain::Quads, Spacing::Equal, [1.0, 1.0, f32::NAN, 1.0], [1.0; 2]), 0);
    }
}
