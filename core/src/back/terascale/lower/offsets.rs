//! Interpolates at an offset, by following the input's slopes from the centre of the pixel.
//!
//! A shader may do that where a pixel's neighbours have gone another way, or have been discarded. So the
//! slopes are taken before the first region, while the whole quad still runs.

use crate::chip::capabilities::terascale::Chip;
use crate::error::Result;
use crate::ir::{
    Axis, Builder, Built, Detail, Folding, Location, Op, Rounding, Shader, Value, rewrite,
};
use crate::storage::{Full, List, Storage};

/// Offsets are rounded down to these parts of a pixel.
const STEPS: f64 = 16.0;

/// An input around the centre of the pixel.
#[derive(Clone, Copy)]
struct Plane {
    centre: Value,
    slopes: [Value; 2],
}

pub fn is_at_offset(op: Op) -> bool {
    matches!(op, Op::Interpolate { at: Location::Offset, .. })
}

pub fn follow_slopes(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    chip: &Chip,
) -> Result<()> {
    let detail = if chip.is_late() { Detail::Fine } else { Detail::Coarse };
    rewrite(&mut shader.body, storage, folding.min(Folding::Exact), |rewriter| {
        let old = rewriter.old;
        let first_head = old.regions().first().map(|region| region.head);
        // Of the interpolations still to come, the next one last.
        let mut planes = List::new(rewriter.scratch);
        for value in old.values() {
            if Some(value) == first_head {
                let later = Value::range(value..Value::new(old.len())).rev().map(|it| old.op(it));
                for op in later.filter(|&op| is_at_offset(op)) {
                    planes.push(Plane::of(&mut rewriter.builder, op, detail)?)?;
                }
            }
            let op = old.op(value);
            if !is_at_offset(op) {
                rewriter.copy(value)?;
                continue;
            }
            let (offsets, b) = (rewriter.args(value), &mut rewriter.builder);
            b.set_precise(old.inst(value).precise);
            let plane = planes.pop().map_or_else(|| Plane::of(b, op, detail), Ok)?;
            let result = plane.at(b, &offsets)?;
            rewriter.set(value, result);
        }
        Ok(())
    })
}

impl Plane {
    fn of(b: &mut Builder, mut interpolation: Op, detail: Detail) -> Result<Self, Full> {
        if let Op::Interpolate { at, .. } = &mut interpolation {
            *at = Location::Center;
        }
        let centre = b.emit(interpolation, &[])?;
        let mut slope = |axis| b.emit(Op::Derivative(axis, detail), &[centre]);
        Ok(Self { centre, slopes: [slope(Axis::X)?, slope(Axis::Y)?] })
    }

    fn at(self, b: &mut Builder, offsets: &[Value]) -> Built {
        let mut sum = self.centre;
        for (slope, &offset) in self.slopes.into_iter().zip(offsets) {
            let mut steps = b.with_float(Op::FMul, offset, STEPS)?;
            steps = b.emit(Op::FRound(Rounding::Down), &[steps])?;
            steps = b.with_float(Op::FMax, steps, -STEPS / 2.0)?;
            steps = b.with_float(Op::FMin, steps, STEPS / 2.0 - 1.0)?;
            let distance = b.with_float(Op::FMul, steps, 1.0 / STEPS)?;
            sum = b.fmul(slope, distance).and_then(|change| b.fadd(sum, change))?;
        }
        Ok(sum)
    }
}
