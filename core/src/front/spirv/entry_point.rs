//! Choosing the entry point, and its execution modes.

use spirv::{ExecutionMode, ExecutionModel};

use super::Translator;
use super::words::Words;
use crate::error::{Cause, Failure, Result, unsupported};
use crate::interface::{DepthBound, Domain, Primitive, Spacing, Stage, Winding};
use crate::options::Options;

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

/// The stage and the name of each entry point that can be compiled. A fault in the module ends the list.
#[cfg(feature = "inspect")]
pub fn entry_points(input: &[u8]) -> impl Iterator<Item = (Stage, impl Iterator<Item = u8>)> {
    let (words, mut at) = (Words::open(input).ok(), super::words::HEADER_WORDS);
    let instructions = core::iter::from_fn(move || {
        let (opcode, operands) = words.as_ref()?.0.raw_instruction(at).ok()?;
        at += 1 + operands.len();
        (opcode != spirv::Op::Function as u16).then_some((opcode, operands))
    });
    instructions
        .filter(|&(opcode, _)| opcode == spirv::Op::EntryPoint as u16)
        .filter_map(|(_, it)| Some((stage_of(it.optional(0)?)?, it.skip(2).text())))
}

impl<'m> Search<'m> {
    pub fn new() -> Self {
        Self { outcome: Err(Failure::new(&Cause::NoEntryPoint)), ambiguous: false }
    }

    /// Takes the operands of an `OpEntryPoint`.
    pub fn consider(&mut self, operands: Words<'m>, options: &Options) -> Result<()> {
        let (model, function, name) = (operands.get(0)?, operands.get(1)?, operands.skip(2));
        if options.entry_point.is_some_and(|wanted| !name.text().eq(wanted.bytes())) {
            return Ok(());
        }
        let candidate = match (stage_of(model), options.stage) {
            (None, _) => Err(unsupported!("a kernel, mesh, task or ray-tracing stage")),
            (Some(found), Some(requested)) if found != requested => {
                Err(Failure::wrong_stage(requested, found))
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
        if self.ambiguous { Err(Failure::new(&Cause::AmbiguousEntryPoint)) } else { self.outcome }
    }
}

impl Translator<'_, '_, '_> {
    /// `operands` start at the mode. Modes that change nothing here are passed over.
    pub fn execution_mode(&mut self, operands: Words) -> Result<()> {
        use ExecutionMode::*;
        let Some(mode) = ExecutionMode::from_u32(operands.get(0)?) else {
            return Err(unsupported!("an unknown execution mode"));
        };
        let geometry = self.draft.shader.stage == Stage::Geometry;
        let modes = &mut self.draft.shader.modes;
        match mode {
            LocalSize => {
                modes.workgroup_size = [operands.get(1)?, operands.get(2)?, operands.get(3)?]
            }
            LocalSizeId => {
                for axis in 0..3 {
                    let size = self.literal(operands.get(1 + axis)?)?;
                    self.draft.shader.modes.workgroup_size[axis as usize] = size;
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
            OriginLowerLeft => modes.origin_lower_left = true,
            Xfb => self.draft.habits.captures = true,
            PixelCenterInteger => self.draft.habits.integer_pixel_centers = true,
            SignedZeroInfNanPreserve => self.features.all_precise = true,
            DenormPreserve | DenormFlushToZero | RoundingModeRTZ
                if cfg!(feature = "khr-extensions") =>
            {
                self.float_mode(mode, operands.get(1)?)?
            }
            _ => {}
        }
        Ok(())
    }
}
