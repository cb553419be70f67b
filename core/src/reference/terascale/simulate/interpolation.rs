//! The `INTERP` operations of Evergreen and Cayman.

use super::super::code::Slot;
use super::arithmetic::{float, word};
use super::wave::{POISONED, Row};
use super::{Lanes, POISON, Run, each, fault, out_of_range, unmodelled};
use crate::chip::terascale::{AluOp, Operand};
use crate::interface::{Attribute, Interpolation};
use crate::reference::world::{Cause, Location, Quad, RasterPrimitive};

/// One input vector of a fragment program. Components that no one reads have no attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub components: [Option<(Attribute, Interpolation)>; 4],
}

/// A pair of barycentric coordinates that the hardware supplies.
#[derive(Clone, Debug)]
pub struct Pair {
    pub interpolation: Interpolation,
    /// For each lane, the window position and the pair's two words.
    pub lanes: alloc::vec::Vec<([f32; 2], [u32; 2])>,
}

/// The primitive that a wavefront shades.
#[derive(Clone, Copy)]
pub struct Raster<'a> {
    pub primitive: &'a RasterPrimitive,
    pub parameters: &'a [Parameter],
    pub pairs: &'a [Pair],
}

impl Pair {
    pub fn new(
        primitive: &RasterPrimitive,
        quads: &[Quad],
        interpolation: Interpolation,
        location: impl Fn(&Quad) -> Location,
    ) -> Self {
        let perspective = interpolation == Interpolation::Perspective;
        let lanes = (0..4 * quads.len()).map(|lane| {
            let quad = &quads[lane / 4];
            let [x, y] = primitive.locate(quad, lane % 4, location(quad));
            ([x, y], primitive.barycentrics(perspective, x, y).map(f32::to_bits))
        });
        Self { interpolation, lanes: lanes.collect() }
    }
}

/// The rasteriser's side of interpolation. A component is a parameter's number and a channel.
pub trait Interpolator {
    /// P0, P10 and P20, unless no one reads the component.
    fn coefficients(&self, component: (u8, usize)) -> Result<Option<[u32; 3]>, Cause>;

    /// The value at a pair of coordinates, if there is a better one than the coefficients give.
    fn exact(&self, _component: (u8, usize), _lane: usize, _ij: [u32; 2]) -> Option<u32> {
        None
    }
}

impl Interpolator for Raster<'_> {
    fn coefficients(&self, (number, channel): (u8, usize)) -> Result<Option<[u32; 3]>, Cause> {
        let parameter = self.parameters.get(usize::from(number));
        let parameter = parameter.ok_or_else(|| out_of_range("the parameters", number))?;
        Ok(parameter.components[channel].map(|(attribute, how)| {
            if how == Interpolation::Flat {
                return [self.primitive.provoking.get(attribute), 0, 0];
            }
            let [p0, p1, p2] = self.primitive.vertices().each_ref().map(|at| at.get(attribute));
            [p0, word(float(p1) - float(p0)), word(float(p2) - float(p0))]
        }))
    }

    /// The precision of interpolation is not documented. At a point that the hardware supplied, the
    /// result is the rasteriser's, which every other executor gives too.
    fn exact(&self, (number, channel): (u8, usize), lane: usize, ij: [u32; 2]) -> Option<u32> {
        let (attribute, how) = self.parameters.get(usize::from(number))?.components[channel]?;
        let own = self.pairs.iter().filter(|pair| pair.interpolation == how);
        let mut pairs = own.chain(self.pairs).filter(|_| how != Interpolation::Flat);
        let pair =
            pairs.find(|pair| pair.lanes.get(lane).is_some_and(|(_, words)| *words == ij))?;
        let ([x, y], _) = pair.lanes[lane];
        Some(self.primitive.interpolate(attribute, pair.interpolation, x, y))
    }
}

impl Run<'_, '_> {
    pub(super) fn interpolate(&self, slot: &Slot, op: AluOp, lanes: Lanes) -> Result<Row, Cause> {
        // The slots that give a result, and the first of the two that hold its coordinates.
        let (gives, pair) = match op {
            AluOp::InterpXy => (0..2, 2 * slot.number),
            AluOp::InterpZw => (2..4, 2 * (slot.number % 2)),
            AluOp::InterpX => (0..1, 0),
            AluOp::InterpZ => (2..3, 2),
            AluOp::InterpLoadP0 | AluOp::InterpLoadP10 | AluOp::InterpLoadP20 => {
                let (raster, parameter) = self.parameter(slot, 0)?;
                let component = (parameter, slot.alu.sources[0].channel as usize);
                let coefficient = op as usize - AluOp::InterpLoadP0 as usize;
                return Ok(
                    [raster.coefficients(component)?.map_or(POISON, |all| all[coefficient]); 64],
                );
            }
            _ => return Err(unmodelled(op)),
        };
        let (raster, parameter) = self.parameter(slot, 1)?;
        let (mut row, component) = (POISONED, (parameter, slot.number));
        if gives.contains(&slot.number)
            && let Some(coefficients) = raster.coefficients(component)?
        {
            let [p0, p10, p20] = coefficients.map(float);
            for lane in each(lanes) {
                let ij = [pair + 1, pair].map(|slot| self.wave.sources[slot][0][lane]);
                let computed = || word(p0 + float(ij[0]) * p10 + float(ij[1]) * p20);
                row[lane] = raster.exact(component, lane, ij).unwrap_or_else(computed);
            }
        }
        Ok(row)
    }

    fn parameter(&self, slot: &Slot, source: usize) -> Result<(&dyn Interpolator, u8), Cause> {
        let (Some(raster), Operand::Parameter(number)) =
            (self.world.raster, slot.alu.sources[source].operand)
        else {
            return Err(fault("interpolation needs a parameter of a fragment program"));
        };
        Ok((raster, number))
    }
}
