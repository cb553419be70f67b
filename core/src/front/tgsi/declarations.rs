//! The header, properties, declarations and immediates.

use core::ops::RangeInclusive;

use super::Translator;
use super::syntax::{Cursor, File};
use super::texture::Target;
use super::varyings::Declared;
use crate::error::{Failure, Result, limit, malformed, unsupported};
use crate::interface::{
    Attribute, DepthBound, Domain, Interpolation, Primitive, Spacing, Stage, Winding,
};
use crate::ir::Location;

/// The properties that are not the shader's modes.
#[derive(Default)]
pub struct Properties {
    pub integer_pixel_centers: bool,
    pub color_to_all_targets: bool,
    pub invariant: bool,
    /// Whether zero times anything is zero.
    pub zero_wins: bool,
    /// Whether another stage comes between this one and the rasteriser.
    pub feeds_a_stage: bool,
}

/// What follows `DCL` up to the first comma.
pub struct Declaration {
    pub file: File,
    pub dimension: Option<u32>,
    pub range: RangeInclusive<u32>,
    pub mask: u8,
    pub array: Option<u32>,
}

fn unknown_value() -> Failure {
    malformed!("the property cannot have this value")
}

pub fn stage(line: &mut Cursor) -> Result<Stage> {
    let stage = match line.word() {
        Ok("VERT") => Stage::Vertex,
        Ok("TESS_CTRL") => Stage::TessControl,
        Ok("TESS_EVAL") => Stage::TessEvaluation,
        Ok("GEOM") => Stage::Geometry,
        Ok("FRAG") => Stage::Fragment,
        Ok("COMP") => Stage::Compute,
        _ => {
            return Err(malformed!("this is not TGSI, which starts with a stage such as VERT",));
        }
    };
    line.finish().map(|()| stage)
}

/// The choice whose number or name comes next.
fn choose<T: Copy>(line: &mut Cursor, choices: &[(&str, T)]) -> Result<T> {
    let word = line.word()?;
    choices
        .iter()
        .find(|(name, _)| *name == word)
        .map(|&(_, choice)| choice)
        .ok_or_else(unknown_value)
}

/// The bits of a number of an immediate whose type is `kind`. Hexadecimal gives the bits themselves.
fn immediate_bits(kind: &str, numeral: &str) -> Option<u64> {
    let wide = kind.ends_with("64");
    let bits = match (numeral.strip_prefix("0x").or(numeral.strip_prefix("0X")), kind) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok()?,
        (_, "FLT32") => numeral.parse::<f32>().ok()?.to_bits().into(),
        (_, "FLT64") => numeral.parse::<f64>().ok()?.to_bits(),
        (_, "INT32") => numeral.parse::<i32>().ok()?.cast_unsigned().into(),
        (_, "INT64") => numeral.parse::<i64>().ok()?.cast_unsigned(),
        _ => numeral.parse().ok()?,
    };
    (wide || bits <= u32::MAX.into()).then_some(bits)
}

/// What is inside a declaration's square brackets, which is nothing for the vertices.
fn range(line: &mut Cursor) -> Result<Option<RangeInclusive<u32>>> {
    if line.eat(b']') {
        return Ok(None);
    }
    let first = line.number()?;
    let last = if line.eat(b'.') { line.expect(b'.').and_then(|()| line.number())? } else { first };
    if last < first {
        return Err(malformed!("the range is empty"));
    }
    line.expect(b']').map(|()| Some(first..=last))
}

impl Declaration {
    fn parse(line: &mut Cursor) -> Result<Self> {
        let file = line.file()?;
        line.expect(b'[')?;
        let (mut dimension, mut registers) = (None, range(line)?);
        if line.eat(b'[') {
            (dimension, registers) = (registers.map(|outer| *outer.start()), range(line)?);
        }
        let range = registers.ok_or(malformed!("an index is missing"))?;
        let mut declaration =
            Self { file, dimension, range, mask: line.channels()?.1, array: None };
        loop {
            let mut ahead = *line;
            match ahead.eat(b',').then(|| ahead.word()) {
                Some(Ok("ARRAY")) => declaration.array = ahead.enclosed(b"()")?,
                Some(Ok("LOCAL")) => {}
                _ => return Ok(declaration),
            }
            *line = ahead;
        }
    }
}

impl Translator<'_, '_, '_> {
    pub fn property(&mut self, line: &mut Cursor) -> Result<()> {
        let (modes, properties) = (&mut self.shader.modes, &mut self.properties);
        match line.word()? {
            "GS_INPUT_PRIMITIVE" => {
                let primitives = [
                    ("POINTS", Primitive::Points),
                    ("LINES", Primitive::Lines),
                    ("LINES_ADJACENCY", Primitive::LinesAdjacency),
                    ("TRIANGLES", Primitive::Triangles),
                    ("TRIANGLES_ADJACENCY", Primitive::TrianglesAdjacency),
                ];
                modes.input_primitive = Some(choose(line, &primitives)?);
            }
            "GS_OUTPUT_PRIMITIVE" => {
                let strips = [
                    ("POINTS", Primitive::Points),
                    ("LINE_STRIP", Primitive::Lines),
                    ("TRIANGLE_STRIP", Primitive::Triangles),
                ];
                modes.output_primitive = Some(choose(line, &strips)?);
            }
            "GS_MAX_OUTPUT_VERTICES" | "TCS_VERTICES_OUT" => {
                modes.output_vertices = line.number()?
            }
            "GS_INVOCATIONS" => modes.invocations = line.number()?,
            "TES_PRIM_MODE" => {
                let domains =
                    [("1", Domain::Isolines), ("4", Domain::Triangles), ("7", Domain::Quads)];
                modes.domain = Some(choose(line, &domains)?);
            }
            "TES_SPACING" => {
                let spacings = [
                    ("0", Spacing::FractionalOdd),
                    ("1", Spacing::FractionalEven),
                    ("2", Spacing::Equal),
                ];
                modes.spacing = Some(choose(line, &spacings)?);
            }
            "TES_VERTEX_ORDER_CW" => {
                modes.winding = Some(choose(
                    line,
                    &[("0", Winding::CounterClockwise), ("1", Winding::Clockwise)],
                )?)
            }
            "TES_POINT_MODE" => modes.point_mode = line.number()? != 0,
            "NUM_CLIPDIST_ENABLED" => modes.clip_distances = line.number()?,
            "NUM_CULLDIST_ENABLED" => modes.cull_distances = line.number()?,
            "FS_EARLY_DEPTH_STENCIL" => modes.early_fragment_tests = line.number()? != 0,
            "FS_POST_DEPTH_COVERAGE" => modes.post_depth_coverage = line.number()? != 0,
            "FS_DEPTH_LAYOUT" => {
                let bounds = [
                    None,
                    None,
                    Some(DepthBound::Greater),
                    Some(DepthBound::Less),
                    Some(DepthBound::Unchanged),
                ];
                modes.depth_bound =
                    *bounds.get(line.number()? as usize).ok_or_else(unknown_value)?;
            }
            "CS_FIXED_BLOCK_WIDTH" => modes.workgroup_size[0] = line.number()?,
            "CS_FIXED_BLOCK_HEIGHT" => modes.workgroup_size[1] = line.number()?,
            "CS_FIXED_BLOCK_DEPTH" => modes.workgroup_size[2] = line.number()?,
            "FS_COORD_PIXEL_CENTER" => {
                properties.integer_pixel_centers =
                    choose(line, &[("HALF_INTEGER", false), ("INTEGER", true)])?
            }
            "FS_COLOR0_WRITES_ALL_CBUFS" => properties.color_to_all_targets = line.number()? != 0,
            "MUL_ZERO_WINS" | "LEGACY_MATH_RULES" => properties.zero_wins = line.number()? != 0,
            "LAYER_VIEWPORT_RELATIVE" => modes.layer_viewport_relative = line.number()? != 0,
            "NEXT_SHADER" => {
                properties.feeds_a_stage =
                    matches!(line.word()?, "TESS_CTRL" | "TESS_EVAL" | "GEOM")
            }
            // These are the driver's to set up, or only hints.
            "FS_COORD_ORIGIN"
            | "SEPARABLE_PROGRAM"
            | "VS_PROHIBIT_UCPS"
            | "VS_WINDOW_SPACE_POSITION" => drop(line.word()?),
            _ => return Err(unsupported!("this property")),
        }
        Ok(())
    }

    pub fn finish_declarations(&mut self) -> Result<()> {
        let modes = &mut self.shader.modes;
        if modes.clip_distances.saturating_add(modes.cull_distances) > Attribute::DISTANCES {
            return Err(limit!("clip and cull distances", Attribute::DISTANCES));
        }
        if self.shader.stage == Stage::Compute && modes.workgroup_size == [0; 3] {
            return Err(unsupported!("a workgroup size that only the dispatch gives"));
        }
        crate::front::shared::limits::check_modes(self.shader.stage, modes)?;
        self.finish_varyings()
    }

    pub fn immediate(&mut self, line: &mut Cursor) -> Result<()> {
        if line.enclosed(b"[]")?.is_some_and(|index| index as usize != self.files.immediates.len())
        {
            return Err(malformed!("the immediates are not numbered in order"));
        }
        let kind = line.word()?;
        if !matches!(kind, "FLT32" | "UINT32" | "INT32" | "FLT64" | "UINT64" | "INT64") {
            return Err(malformed!("an immediate cannot have this type"));
        }
        line.expect(b'{')?;
        let mut words = [0; 4];
        for number in words.chunks_mut(if kind.ends_with("64") { 2 } else { 1 }) {
            let bits = immediate_bits(kind, line.numeral()?);
            let bits = bits.ok_or(malformed!("this is not a number of the immediate's type"))?;
            number.copy_from_slice(&[bits as u32, (bits >> 32) as u32][..number.len()]);
            if !line.eat(b',') {
                break;
            }
        }
        line.expect(b'}')?;
        Ok(self.files.immediates.push(words)?)
    }

    pub fn declare(&mut self, line: &mut Cursor) -> Result<()> {
        let declaration = Declaration::parse(line)?;
        match declaration.file {
            File::Temporary | File::Address => self.declare_registers(&declaration),
            File::Input | File::Output | File::System => {
                let declared = self.varying_details(line)?;
                self.declare_varyings(&declaration, declared)
            }
            File::Memory => match line.eat(b',').then(|| line.word()) {
                Some(Ok("SHARED")) => Ok(()),
                _ => Err(unsupported!("memory that is not shared")),
            },
            File::Null | File::Immediate => Err(malformed!("this file cannot be declared")),
            _ => {
                let target = line.eat(b',').then(|| line.word()).transpose()?;
                let target = match declaration.file {
                    File::Image => target.map(Target::named).transpose()?,
                    // Only the `SAMPLE` opcodes need a view's. The others repeat it.
                    _ => target.and_then(|name| Target::named(name).ok()),
                };
                let format = line.eat(b',').then(|| line.word()).transpose()?;
                self.declare_units(&declaration, target, format)?;
                while line.eat(b',') {
                    line.word()?;
                }
                Ok(())
            }
        }
    }

    /// Reads the semantic and the interpolation.
    fn varying_details<'t>(&mut self, line: &mut Cursor<'t>) -> Result<Declared<'t>> {
        let mut declared = Declared {
            semantic: None,
            interpolation: Interpolation::Perspective,
            sampling: Location::Center,
        };
        while line.eat(b',') {
            match (line.word()?, declared.semantic) {
                (name, None) => {
                    declared.semantic =
                        Some((name, line.place(), line.enclosed(b"[]")?.unwrap_or(0)))
                }
                ("CONSTANT", _) => declared.interpolation = Interpolation::Flat,
                ("LINEAR", _) => declared.interpolation = Interpolation::Linear,
                ("PERSPECTIVE" | "COLOR" | "CENTER", _) => {}
                ("CENTROID", _) => declared.sampling = Location::Centroid,
                ("SAMPLE", _) => declared.sampling = Location::Sample,
                ("INVARIANT", _) => self.properties.invariant = true,
                ("STREAM", _) => {
                    line.expect(b'(')?;
                    while line.number().map(|_| line.eat(b','))? {}
                    line.expect(b')')?;
                }
                _ => return Err(unsupported!("this qualifier")),
            }
        }
        Ok(declared)
    }
}
