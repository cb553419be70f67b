//! Choosing the entry point, and its execution modes.

use super::Translator;
use super::numbers::{mode, model};
use super::words::Words;
use crate::error::{Failure, Result, reason, unsupported};
use crate::interface::{DepthBound, Domain, Primitive, Spacing, Stage, Winding};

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

fn stage_of(number: u32) -> Option<Stage> {
    Some(match number {
        model::Vertex => Stage::Vertex,
        model::TessellationControl => Stage::TessControl,
        model::TessellationEvaluation => Stage::TessEvaluation,
        model::Geometry => Stage::Geometry,
        model::Fragment => Stage::Fragment,
        model::GLCompute => Stage::Compute,
        _ => return None,
    })
}

/// The stage and the name of each entry point that can be compiled. A fault in the module ends the list.
#[cfg(feature = "inspect")]
pub fn entry_points(input: &[u8]) -> impl Iterator<Item = (Stage, impl Iterator<Item = u8>)> {
    use super::words::{HEADER_WORDS, Input, split_head};

    let (opened, mut at) = (Input::open(input).ok(), HEADER_WORDS);
    let instructions = core::iter::from_fn(move || {
        let ((count, opcode), start) = (split_head(opened?.word(at)), at);
        at += count;
        let is_whole = count > 0 && at as usize <= input.len() / 4;
        (is_whole && opcode != spirv::Op::Function as u32).then_some((opcode, start + 1..at))
    });
    instructions.filter(|it| it.0 == spirv::Op::EntryPoint as u32).filter_map(move |(_, words)| {
        let opened = opened?;
        let mut operands = words.map(move |at| opened.word(at));
        let stage = stage_of(operands.next()?)?;
        Some((stage, operands.skip(1).flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0)))
    })
}

impl<'m> Search<'m> {
    pub fn new() -> Self {
        Self { outcome: Err(Failure::new(reason!(NoEntryPoint))), ambiguous: false }
    }

    pub fn outcome(&self) -> Result<EntryPoint<'m>> {
        if self.ambiguous { Err(Failure::new(reason!(AmbiguousEntryPoint))) } else { self.outcome }
    }
}

impl<'m> Translator<'m, '_, '_> {
    /// `OpEntryPoint`
    #[inline(never)]
    pub fn consider_entry_point(&mut self, search: &mut Search<'m>) {
        let (stage, function, name) =
            (stage_of(self.word(0)), self.word(1), self.operands.after(2));
        let (options, text) = (self.draft.request.options, name.text());
        if options.entry_point.is_some_and(|wanted| wanted.as_bytes() != text) {
            return;
        }
        let candidate = match (stage, options.stage) {
            (None, _) => Err(unsupported!("a kernel, mesh, task or ray-tracing stage")),
            (Some(found), Some(requested)) if found != requested => {
                Err(Failure::wrong_stage(requested, found))
            }
            (Some(stage), _) => {
                Ok(EntryPoint { stage, function, interface: name.after(text.len() as u32 / 4 + 1) })
            }
        };
        match search.outcome {
            Ok(_) => search.ambiguous |= candidate.is_ok(),
            Err(_) => search.outcome = candidate,
        }
    }

    /// `OpExecutionMode`. Modes that change nothing here are passed over.
    pub fn execution_mode(&mut self) -> Result<()> {
        let (number, geometry) = (self.word(1), self.draft.shader.stage == Stage::Geometry);
        let modes = &mut self.draft.shader.modes;
        match number {
            mode::LocalSize | mode::LocalSizeId => {
                for axis in 0..3 {
                    let read = if number == mode::LocalSize { Self::word } else { Self::literal };
                    self.draft.shader.modes.workgroup_size[axis as usize] = read(self, 2 + axis);
                }
            }
            mode::Invocations => self.draft.shader.modes.invocations = self.word(2),
            mode::OutputVertices => self.draft.shader.modes.output_vertices = self.word(2),
            mode::InputPoints => modes.input_primitive = Some(Primitive::Points),
            mode::InputLines => modes.input_primitive = Some(Primitive::Lines),
            mode::InputLinesAdjacency => modes.input_primitive = Some(Primitive::LinesAdjacency),
            mode::Triangles if geometry => modes.input_primitive = Some(Primitive::Triangles),
            mode::InputTrianglesAdjacency => {
                modes.input_primitive = Some(Primitive::TrianglesAdjacency)
            }
            mode::OutputPoints => modes.output_primitive = Some(Primitive::Points),
            mode::OutputLineStrip => modes.output_primitive = Some(Primitive::Lines),
            mode::OutputTriangleStrip => modes.output_primitive = Some(Primitive::Triangles),
            mode::Triangles => modes.domain = Some(Domain::Triangles),
            mode::Quads => modes.domain = Some(Domain::Quads),
            mode::Isolines => modes.domain = Some(Domain::Isolines),
            mode::SpacingEqual => modes.spacing = Some(Spacing::Equal),
            mode::SpacingFractionalEven => modes.spacing = Some(Spacing::FractionalEven),
            mode::SpacingFractionalOdd => modes.spacing = Some(Spacing::FractionalOdd),
            mode::VertexOrderCw => modes.winding = Some(Winding::Clockwise),
            mode::VertexOrderCcw => modes.winding = Some(Winding::CounterClockwise),
            mode::PointMode => modes.point_mode = true,
            mode::EarlyFragmentTests => modes.early_fragment_tests = true,
            mode::PostDepthCoverage => modes.post_depth_coverage = true,
            mode::DepthGreater => modes.depth_bound = Some(DepthBound::Greater),
            mode::DepthLess => modes.depth_bound = Some(DepthBound::Less),
            mode::DepthUnchanged => modes.depth_bound = Some(DepthBound::Unchanged),
            mode::OriginLowerLeft => modes.origin_lower_left = true,
            mode::Xfb => self.draft.habits.captures = true,
            mode::PixelCenterInteger => self.draft.habits.integer_pixel_centers = true,
            mode::SignedZeroInfNanPreserve => self.features.all_precise = true,
            mode::DenormPreserve | mode::DenormFlushToZero | mode::RoundingModeRTZ
                if cfg!(feature = "khr-extensions") =>
            {
                self.float_mode(number)?
            }
            _ if spirv::ExecutionMode::from_u32(number).is_some() => {}
            _ => return Err(unsupported!("an unknown execution mode")),
        }
        Ok(())
    }
}
