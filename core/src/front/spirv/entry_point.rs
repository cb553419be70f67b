//! Choosing the entry point, and its execution modes.

use spirv::{ExecutionMode, ExecutionModel};

use super::Translator;
use super::words::Words;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{DepthBound, Domain, Primitive, Spacing, Stage, Winding};
use crate::options::Options;

const MAX_WORKGROUP_SIZE: u32 = 1024;
const MAX_EMITTED_VERTICES: u32 = 1024;
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_INVOCATIONS: u32 = 32;

#[derive(Clone, Copy)]
pub struct EntryPoint<'m> {
    pub stage: Stage,
    pub function: u32,
    /// The ids of its global variables.
    pub interface: Words<'m>,
}

/// The search among a module's entry points.
pub struct Search<'m> {
    outcome: Result<EntryPoint<'m>>,
    ambiguous: bool,
}

fn stage_of(model: u32) -> Option<Stage> {
    Some(match ExecutionModel::from_u32(model)? {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::TessControl,
        ExecutionModel::TessellationEvaluation => Stage::TessEvaluation,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        _ => return None,
    })
}

impl<'m> Search<'m> {
    pub fn new() -> Self {
        Self { outcome: Err(ErrorKind::NoEntryPoint.into()), ambiguous: false }
    }

    /// Takes the operands of an `OpEntryPoint`.
    pub fn consider(&mut self, operands: Words<'m>, options: &Options) -> Result<()> {
        let (model, function, name) = (operands.get(0)?, operands.get(1)?, operands.skip(2));
        if options.entry_point.is_some_and(|wanted| !name.text().eq(wanted.bytes())) {
            return Ok(());
        }
        let candidate = match (stage_of(model), options.stage) {
            (None, _) => Err(Error::unsupported("a kernel, mesh, task or ray-tracing stage")),
            (Some(found), Some(requested)) if found != requested => {
                Err(ErrorKind::WrongStage { requested, found }.into())
            }
            (Some(stage), _) => Ok(EntryPoint { stage, function, interface: name.after_text() }),
        };
        match self.outcome {
            Ok(_) => self.ambiguous |= candidate.is_ok(),
            Err(_) => self.outcome = candidate,
        }
        Ok(())
    }

    pub fn outcome(&self) -> Result<EntryPoint<'m>> {
        if self.ambiguous { Err(ErrorKind::AmbiguousEntryPoint.into()) } else { self.outcome }
    }
}

impl Translator<'_, '_, '_> {
    /// `operands` start at the mode. Modes that change nothing here are passed over.
    pub fn execution_mode(&mut self, operands: Words) -> Result<()> {
        use ExecutionMode::*;
        let Some(mode) = ExecutionMode::from_u32(operands.get(0)?) else {
            return Err(Error::unsupported("an unknown execution mode"));
        };
        let geometry = self.shader.stage == Stage::Geometry;
        let modes = &mut self.shader.modes;
        match mode {
            LocalSize => {
                modes.workgroup_size = [operands.get(1)?, operands.get(2)?, operands.get(3)?]
            }
            LocalSizeId => {
                for axis in 0..3 {
                    let size = self.literal(operands.get(1 + axis)?)?;
                    self.shader.modes.workgroup_size[axis as usize] = size;
                }
            }
            Invocations => modes.invocations = operands.get(1)?,
            OutputVertices => modes.output_vertices = operands.get(1)?,
            InputPoints => modes.input_primitive = Some(Primitive::Points),
            InputLines => modes.input_primitive = Some(Primitive::Lines),
            InputLinesAdjacency => modes.input_primitive = Some(Primitive::LinesAdjacency),
            Triangles if geometry => modes.input_primitive = Some(Primitive::Triangles),
            InputTrianglesAdjacency => modes.input_primitive = Some(Primitive::TrianglesAdjacency),
            OutputPoints => modes.output_primitive = Some(Primitive::Points),
            OutputLineStrip => modes.output_primitive = Some(Primitive::Lines),
            OutputTriangleStrip => modes.output_primitive = Some(Primitive::Triangles),
            Triangles => modes.domain = Some(Domain::Triangles),
            Quads => modes.domain = Some(Domain::Quads),
            Isolines => modes.domain = Some(Domain::Isolines),
            SpacingEqual => modes.spacing = Some(Spacing::Equal),
            SpacingFractionalEven => modes.spacing = Some(Spacing::FractionalEven),
            SpacingFractionalOdd => modes.spacing = Some(Spacing::FractionalOdd),
            VertexOrderCw => modes.winding = Some(Winding::Clockwise),
            VertexOrderCcw => modes.winding = Some(Winding::CounterClockwise),
            PointMode => modes.point_mode = true,
            EarlyFragmentTests => modes.early_fragment_tests = true,
            PostDepthCoverage => modes.post_depth_coverage = true,
            DepthGreater => modes.depth_bound = Some(DepthBound::Greater),
            DepthLess => modes.depth_bound = Some(DepthBound::Less),
            DepthUnchanged => modes.depth_bound = Some(DepthBound::Unchanged),
            PixelCenterInteger => self.features.integer_pixel_centers = true,
            SignedZeroInfNanPreserve => self.features.all_precise = true,
            _ => {}
        }
        Ok(())
    }

    /// Checks that the stage has the modes that it needs.
    pub fn check_modes(&mut self) -> Result<()> {
        let at_most = |count: u32, what, limit| match count <= limit {
            true => Ok(()),
            false => Err(Error::limit(what, limit)),
        };
        let modes = &mut self.shader.modes;
        match self.shader.stage {
            Stage::Compute => match modes.workgroup_size.into_iter().fold(1, u32::saturating_mul) {
                0 => Err(Error::malformed("a compute shader needs a workgroup size")),
                size => at_most(size, "invocations in a workgroup", MAX_WORKGROUP_SIZE),
            },
            Stage::Geometry => {
                if modes.input_primitive.is_none() || modes.output_primitive.is_none() {
                    return Err(Error::malformed("a geometry shader needs both its primitives"));
                }
                modes.invocations = modes.invocations.max(1);
                at_most(modes.invocations, "geometry invocations", MAX_INVOCATIONS)?;
                at_most(modes.output_vertices, "emitted vertices", MAX_EMITTED_VERTICES)
            }
            Stage::TessControl if modes.output_vertices == 0 => {
                Err(Error::unsupported("a tessellation control shader without a patch size"))
            }
            _ => at_most(modes.output_vertices, "vertices in a patch", MAX_PATCH_VERTICES),
        }
    }
}
