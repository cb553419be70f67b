//! The values that a stage is given, and the limits of the front ends that build its code.

use crate::error::{Result, at_most};
use crate::interface::{Attribute, Domain, Interpolation, SystemValue};
use crate::ir::{Axis, Builder, Built, Location, Op, Value};

pub const COLOR_TARGETS: u32 = 8;
/// OpenGL numbers these buffers apart from storage blocks, and has no other use for sets.
pub const ATOMIC_COUNTER_SET: u32 = 1;
const STREAMS: u32 = 4;
const MAX_INSTRUCTIONS: u32 = 1 << 19;
const MAX_OPERANDS: u32 = 1 << 22;

pub const LOCAL_ID: [SystemValue; 3] =
    [SystemValue::LocalIdX, SystemValue::LocalIdY, SystemValue::LocalIdZ];
pub const WORKGROUP_ID: [SystemValue; 3] =
    [SystemValue::WorkgroupIdX, SystemValue::WorkgroupIdY, SystemValue::WorkgroupIdZ];
pub const WORKGROUP_COUNT: [SystemValue; 3] =
    [SystemValue::WorkgroupCountX, SystemValue::WorkgroupCountY, SystemValue::WorkgroupCountZ];

#[inline]
pub fn check_size(builder: &Builder) -> Result<()> {
    let body = builder.body();
    at_most!(body.len() as u32, "instructions once calls are inlined", MAX_INSTRUCTIONS)?;
    at_most!(body.operand_count() as u32, "operands once calls are inlined", MAX_OPERANDS)
}

pub fn stream(number: u32) -> Result<u8> {
    at_most!(number.saturating_add(1), "geometry streams", STREAMS).map(|()| number as u8)
}

/// A shader that names no domain, and still reads the third coordinate, has triangles.
pub fn tess_coord(b: &mut Builder, domain: Option<Domain>, axis: usize) -> Built {
    let u = b.emit(Op::System(SystemValue::TessCoordU), &[])?;
    let v = b.emit(Op::System(SystemValue::TessCoordV), &[])?;
    match (axis, domain) {
        (0, _) => Ok(u),
        (1, _) => Ok(v),
        (_, Some(Domain::Quads | Domain::Isolines)) => b.f32(0.0),
        _ => {
            let (one, sum) = (b.f32(1.0)?, b.fadd(u, v)?);
            b.fsub(one, sum)
        }
    }
}

/// A place to interpolate at other than the declared one.
#[derive(Clone, Copy)]
pub enum Sampling {
    Centroid,
    Offset([Value; 2]),
}

impl Sampling {
    pub fn at_sample(b: &mut Builder, sample: Value) -> Built<Self> {
        let mut from_center = |axis: Axis| {
            let position = b.emit(Op::SamplePosition(axis), &[sample])?;
            b.with_float(Op::FAdd, position, -0.5)
        };
        Ok(Self::Offset([from_center(Axis::X)?, from_center(Axis::Y)?]))
    }
}

/// A word of a fragment's inputs that is not flat.
pub struct Interpolant {
    pub attribute: Attribute,
    pub mode: Interpolation,
    pub declared: Location,
    /// Whether the shader runs for each sample, which moves its position there.
    pub per_sample: bool,
    pub integer_centers: bool,
}

impl Interpolant {
    pub fn read(&self, b: &mut Builder, sampling: Option<Sampling>) -> Built {
        let &Self { attribute, mode, .. } = self;
        let position = attribute.index().wrapping_sub(Attribute::POSITION.index());
        let (at, offset) = match &sampling {
            Some(Sampling::Offset(offset)) => (Location::Offset, &offset[..]),
            Some(Sampling::Centroid) => (Location::Centroid, &[][..]),
            None if position < 4 && self.per_sample => (Location::Sample, &[][..]),
            None => (self.declared, &[][..]),
        };
        let value = b.emit(Op::Interpolate { attribute, mode, at }, offset)?;
        if position < 2 && self.integer_centers {
            b.with_float(Op::FAdd, value, -0.5)
        } else {
            Ok(value)
        }
    }
}
