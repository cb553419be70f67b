//! The signatures, which say what each channel of an input or output register is.
//!
//! Direct3D matches stages by register, so a register's number is its location. A system value goes
//! to its own attribute instead, and leaves its part of that location empty.

use super::container::{Chunk, Signature};
use super::opcodes::Semantic;
use super::varyings::{Side, Wire};
use super::{Translator, keep_name};
use crate::error::{Result, at_most, malformed, require, unsupported};
use crate::front::shared::system::{self, COLOR_TARGETS};
use crate::interface::{Attribute, Scalar, Stage, SystemValue, ValueType, Variable};

/// One for each channel of each stream, and some for the registers without a number.
const MAX_ROWS: u32 = 1024;
const NO_REGISTER: u32 = u32::MAX;
/// A colour target's number, which only some compilers give.
const TARGET: u32 = 64;

struct Row<'i> {
    name: &'i str,
    index: u32,
    semantic: u32,
    scalar: Scalar,
    stream: u8,
    register: u32,
    mask: u8,
}

impl<'i> Signature<'i> {
    fn rows(self) -> Result<impl Iterator<Item = Chunk<'i>>> {
        let [count, offset] = self.chunk.words(0)?;
        at_most!(count, "rows in a signature", MAX_ROWS).map_err(|it| it.at(self.chunk.place))?;
        let words = 6 + u32::from(self.has_streams) + u32::from(self.has_precisions);
        self.chunk.rows(offset, count, 4 * words)
    }

    fn parse(self, row: Chunk) -> Result<Row<'i>> {
        let [name, index, semantic, ty, register, masks] =
            row.words(4 * u32::from(self.has_streams))?;
        let scalars = [Scalar::Other, Scalar::Uint, Scalar::Int, Scalar::Float];
        Ok(Row {
            name: self.chunk.name(name)?,
            index,
            semantic,
            scalar: scalars.get(ty as usize).copied().unwrap_or_default(),
            stream: system::stream(if self.has_streams { row.word(0)? } else { 0 })?,
            register,
            mask: masks as u8 & 0xf,
        })
    }
}

/// The number of the next clip distance and of the next cull distance. They go in the order of the rows.
struct Distances {
    clip: u32,
    cull: u32,
}

impl Signature<'_> {
    /// How many channels of the first stream have a semantic.
    fn count(self, semantic: Semantic) -> Result<u32> {
        self.rows()?.try_fold(0, |count, row| {
            let row = self.parse(row).map_err(|failure| failure.at(row.place))?;
            let counts = row.stream == 0 && row.semantic == semantic as u32;
            Ok(count + if counts { row.mask.count_ones() } else { 0 })
        })
    }
}

impl Translator<'_, '_, '_> {
    pub fn read_signatures(&mut self) -> Result<()> {
        let container = &self.container;
        let is_tessellated =
            matches!(self.shader.stage, Stage::TessControl | Stage::TessEvaluation);
        let signatures = [
            (Side::Inputs, container.inputs),
            (Side::Outputs(0), container.outputs),
            (Side::Patch, container.patch_constants.filter(|_| is_tessellated)),
        ];
        for (side, signature) in signatures {
            let Some(signature) = signature else { continue };
            let (clip, cull) = (
                signature.count(Semantic::ClipDistance)?,
                signature.count(Semantic::CullDistance)?,
            );
            at_most!(clip + cull, "clip and cull distances", Attribute::DISTANCES)
                .map_err(|failure| failure.at(signature.chunk.place))?;
            if side == Side::Outputs(0) && !self.is_plain(side) {
                (self.shader.modes.clip_distances, self.shader.modes.cull_distances) = (clip, cull);
            }
            let before = self.request.options.previous_stage.filter(|_| side == Side::Inputs);
            let first_cull = before.and_then(|stage| stage.linkage.first_cull_distance);
            let mut distances = Distances { clip: 0, cull: first_cull.unwrap_or(clip) };
            for row in signature.rows()? {
                let wired =
                    signature.parse(row).and_then(|row| self.wire(side, &row, &mut distances));
                wired.map_err(|failure| failure.at(row.place))?;
            }
        }
        Ok(())
    }

    fn wire(&mut self, side: Side, row: &Row, distances: &mut Distances) -> Result<()> {
        if row.register == NO_REGISTER || row.mask == 0 {
            return Ok(());
        }
        at_most!(
            row.register.saturating_add(1),
            "input or output locations",
            Attribute::LOCATIONS
        )?;
        if self.is_stage(Stage::Fragment) && side != Side::Inputs {
            at_most!(row.register + 1, "colour targets", COLOR_TARGETS)?;
        }
        let side = if side == Side::Outputs(0) { Side::Outputs(row.stream) } else { side };
        let channels = (0..4).filter(|channel| row.mask >> channel & 1 != 0);
        let mut is_located = false;
        for (step, channel) in (0..).zip(channels) {
            let special = self.special_wire(side, row, step, distances)?;
            let locate = if side == Side::Patch { Attribute::patch } else { Attribute::generic };
            let wire = special.or(locate(row.register, channel).map(Wire::Attribute));
            is_located |= special.is_none();
            let known = self.varyings.wire_mut(side, row.register, channel as usize)?;
            require(known.is_none(), malformed!("two rows of the signature share a channel"))?;
            *known = wire;
        }
        if is_located { self.reflect_varying(side, row) } else { Ok(()) }
    }

    /// Whether even a position is only data there. So it is in the application's vertices and targets,
    /// between the tessellation stages, and in the streams that are not drawn.
    fn is_plain(&self, side: Side) -> bool {
        match side {
            Side::Inputs => matches!(self.shader.stage, Stage::Vertex | Stage::TessEvaluation),
            Side::Outputs(0) => matches!(self.shader.stage, Stage::Fragment | Stage::TessControl),
            Side::Outputs(_) | Side::Patch => true,
        }
    }

    /// Where a row's `step`th channel leads, unless that is to its location.
    fn special_wire(
        &self,
        side: Side,
        row: &Row,
        step: u32,
        distances: &mut Distances,
    ) -> Result<Option<Wire>> {
        use Semantic::*;
        let stage = self.shader.stage;
        let semantic =
            Semantic::numbered(row.semantic).or((row.semantic == TARGET).then_some(User));
        let semantic = semantic.ok_or(unsupported!("this system value"))?;
        let (is_input, is_pixel) = (side == Side::Inputs, stage == Stage::Fragment);
        let system = |value| Ok(Some(Wire::System(value)));
        let (first, offset, count) = match semantic {
            VertexId if is_input && stage == Stage::Vertex => {
                return system(SystemValue::VertexIndex);
            }
            InstanceId if is_input && stage == Stage::Vertex => {
                return system(SystemValue::InstanceId);
            }
            FrontFace if is_input && is_pixel => return system(SystemValue::FrontFacing),
            SampleIndex if is_input && is_pixel => return system(SystemValue::SampleIndex),
            QuadEdge | TriangleEdge if side == Side::Patch => (Attribute::TESS_OUTER, row.index, 4),
            QuadInside | TriangleInside if side == Side::Patch => {
                (Attribute::TESS_INNER, row.index, 2)
            }
            LineDensity if side == Side::Patch => (Attribute::TESS_OUTER, 0, 1),
            LineDetail if side == Side::Patch => (Attribute::TESS_OUTER, 1, 2),
            _ if self.is_plain(side) => return Ok(None),
            Position => (Attribute::POSITION, row.mask.trailing_zeros(), 4),
            ClipDistance | CullDistance => {
                let next = if semantic == ClipDistance {
                    &mut distances.clip
                } else {
                    &mut distances.cull
                };
                *next += 1;
                (Attribute::DISTANCE, *next - 1 - step, Attribute::DISTANCES)
            }
            Layer => (Attribute::LAYER, 0, 1),
            Viewport => (Attribute::VIEWPORT, 0, 1),
            PrimitiveId if is_pixel || !is_input && stage == Stage::Geometry => {
                (Attribute::PRIMITIVE_ID, 0, 1)
            }
            _ => return Ok(None),
        };
        let offset = offset.saturating_add(step);
        let attribute = first.offset(offset).filter(|_| offset < count);
        let attribute =
            attribute.ok_or(malformed!("the system value does not have that many words"))?;
        Ok(Some(Wire::Attribute(attribute)))
    }

    /// Its name is the semantic with its index, as `TEXCOORD0`.
    fn reflect_varying(&mut self, side: Side, row: &Row) -> Result<()> {
        let index: heapless::String<10> = heapless::format!("{}", row.index).unwrap_or_default();
        let rows = row.mask.count_ones() as u8;
        let variable = Variable {
            name: keep_name(self.lasting, row.name, &index)?,
            location: row.register,
            component: row.mask.trailing_zeros(),
            locations: 1,
            per_patch: side == Side::Patch,
            ty: ValueType { scalar: row.scalar, rows, columns: 1, elements: 0 },
        };
        let is_input =
            side == Side::Inputs || side == Side::Patch && self.is_stage(Stage::TessEvaluation);
        Ok(if is_input { &mut self.shader.inputs } else { &mut self.shader.outputs }
            .push(variable)?)
    }
}
