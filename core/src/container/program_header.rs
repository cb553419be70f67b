//! The 80-byte header that precedes the code of an NVIDIA graphics shader.

#[cfg(feature = "dksh")]
use bitfield::Bit;
use bitfield::{BitMut, BitRangeMut, bitfield};

use crate::error::{Error, Result, at_most, malformed, unsupported};
use crate::interface::{
    Attribute, Interpolation, Primitive, Program, Stage, SystemValue, Usage, attribute_address,
    system_value_address,
};

pub const HEADER_BYTES: usize = 80;

bitfield! {
    struct Header([u8]);
    u32;
    layout, set_layout: 4, 0;
    _, set_version: 9, 5;
    stage, set_stage: 13, 10;
    separate_targets, set_separate_targets: 14;
    discards, set_discards: 15;
    stores, set_stores: 16;
    _, set_isa_version: 20, 17;
    loads_or_stores, set_loads_or_stores: 26;
    doubles, set_doubles: 27;
    _, set_streams: 31, 28;
    local_bytes, set_local_bytes: 55, 32;
    patch_words, set_patch_words: 63, 56;
    threads, set_threads: 95, 88;
    stack_bytes, set_stack_bytes: 119, 96;
    topology, set_topology: 123, 120;
    _, set_patch_words_low: 127, 124;
    max_vertices, set_max_vertices: 139, 128;
    first_read_back, set_first_read_back: 147, 140;
    _, set_patch_words_high: 151, 148;
    last_read_back, set_last_read_back: 159, 152;
    color_outputs, set_color_outputs: 607, 576;
    writes_sample_mask, set_writes_sample_mask: 608;
    writes_depth, set_writes_depth: 609;
}

type Bytes = [u8; HEADER_BYTES];

/// The bit at which each map starts. A map has one bit for each word of attribute space.
const INPUT_MAP: usize = 160;
const OUTPUT_MAP: usize = 400;

const VERTEX_LAYOUT: u32 = 1;
const PIXEL_LAYOUT: u32 = 2;
const VERSION: u32 = 3;
const NOTHING_READ_BACK: u32 = 0xff;
const ALL_COMPONENTS: u32 = 0xf;
const COLOR_TARGETS: u32 = 8;

/// In the order of the header's codes, which start at 1.
const STAGES: [Stage; 5] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment];
const INTERPOLATIONS: [Interpolation; 3] =
    [Interpolation::Flat, Interpolation::Perspective, Interpolation::Linear];

const SYSTEM_INPUTS: [SystemValue; 3] =
    [SystemValue::PrimitiveId, SystemValue::InstanceId, SystemValue::VertexIndex];
const TESS_COORDS: [SystemValue; 2] = [SystemValue::TessCoordU, SystemValue::TessCoordV];

/// Local memory comes in units of 16 bytes.
pub fn local_bytes(program: &Program) -> Result<u32> {
    at_most!(program.local_bytes, "bytes of local memory", 0xff_fff0)?;
    Ok(program.local_bytes.next_multiple_of(16))
}

/// A warp keeps 16 entries of its control-flow stack on the chip, and needs memory for more.
pub fn stack_bytes(program: &Program) -> Result<u32> {
    at_most!(program.stack_entries, "control-flow stack entries", 0xf_0000)?;
    Ok(match program.stack_entries {
        0..=16 => 0,
        entries => ((entries + 32) * 16).next_multiple_of(512),
    })
}

impl Program<'_> {
    /// On NVIDIA chips: the bytes of memory that each warp needs for the part of its control-flow
    /// stack that the chip cannot hold. Other chips hold all of it.
    ///
    /// # Errors
    /// If `stack_entries` is more than a driver can program.
    pub fn stack_bytes(&self) -> Result<u32, Error> {
        Ok(if self.target.isa.is_nvidia() { stack_bytes(self)? } else { 0 })
    }
}

/// The most entries for which [`stack_bytes`] asks no more than `bytes`.
#[cfg(feature = "dksh")]
pub fn stack_entries(bytes: u32) -> u32 {
    (bytes / 16).saturating_sub(32).max(16)
}

fn topology(primitive: Primitive) -> Option<u32> {
    match primitive {
        Primitive::Points => Some(1),
        Primitive::Lines => Some(6),
        Primitive::Triangles => Some(7),
        Primitive::LinesAdjacency | Primitive::TrianglesAdjacency => None,
    }
}

/// The word of attribute space that a map knows an attribute by. No map has a patch's attributes.
fn map_word(attribute: Attribute) -> Option<usize> {
    attribute_address(attribute).filter(|_| !attribute.is_per_patch()).map(|at| at as usize / 4)
}

fn system_word(value: SystemValue) -> Option<usize> {
    system_value_address(value).map(|address| address as usize / 4)
}

/// A pixel shader's map gives two bits to each generic word, and drops the eight words of the back
/// colours, which makes room for two bits for each word of the front colours.
fn pixel_input_bit(attribute: Attribute) -> Option<usize> {
    const FIRST_GENERIC: usize = 32;
    let generics = 4 * Attribute::LOCATIONS as usize;
    let word = map_word(attribute).filter(|_| attribute != Attribute::VIEWPORT_MASK)?;
    Some(INPUT_MAP + word + word.saturating_sub(FIRST_GENERIC).min(generics))
}

impl Program<'_> {
    /// The header that an NVIDIA chip expects just before the code of a graphics stage.
    ///
    /// # Errors
    /// Compute shaders and other vendors' chips have none. A shader may also exceed a field.
    pub fn program_header(&self) -> Result<[u8; 80], Error> {
        Ok(self.header_bytes()?)
    }

    pub(super) fn header_bytes(&self) -> Result<[u8; 80]> {
        let stage = STAGES.iter().position(|&stage| stage == self.stage);
        let (Some(stage), true) = (stage, self.target.isa.is_nvidia()) else {
            return Err(unsupported!("only NVIDIA graphics shaders have a program header"));
        };
        let usage = &self.usage;
        let mut header = Header([0; HEADER_BYTES]);
        header.set_version(VERSION);
        header.set_isa_version(if self.target.isa.is_maxwell() { 3 } else { 1 });
        header.set_stage(stage as u32 + 1);
        header.set_stores(usage.units.global_stores);
        header.set_loads_or_stores(usage.units.memory || self.local_bytes > 0);
        header.set_doubles(usage.units.doubles);
        header.set_local_bytes(local_bytes(self)?);
        header.set_stack_bytes(stack_bytes(self)?);
        header.set_first_read_back(NOTHING_READ_BACK);
        match self.stage {
            Stage::Fragment => {
                header.set_separate_targets(!self.modes.broadcast_color);
                header.describe_pixels(usage)?
            }
            _ => header.describe_vertices(usage),
        }
        match self.stage {
            Stage::TessControl => header.describe_patch(self)?,
            Stage::Geometry => header.describe_geometry(self)?,
            _ => {}
        }
        Ok(header.0)
    }
}

impl Header<Bytes> {
    fn describe_vertices(&mut self, usage: &Usage) {
        self.set_layout(VERTEX_LAYOUT);
        let system = SYSTEM_INPUTS.into_iter().filter(|&value| usage.reads(value));
        for word in usage.inputs.iter().filter_map(map_word).chain(system.filter_map(system_word)) {
            self.set_bit(INPUT_MAP + word, true);
        }
        for word in usage.outputs.iter().filter_map(map_word) {
            self.set_bit(OUTPUT_MAP + word, true);
        }
        // The tessellator leaves its coordinates among the outputs.
        let tessellated = TESS_COORDS.iter().any(|&value| usage.reads(value));
        let coords = TESS_COORDS.into_iter().filter(|_| tessellated).filter_map(system_word);
        for word in usage.outputs_read.iter().filter_map(map_word).chain(coords) {
            self.set_bit(OUTPUT_MAP + word, true);
            self.set_first_read_back(self.first_read_back().min(word as u32));
            self.set_last_read_back(self.last_read_back().max(word as u32));
        }
    }

    fn describe_pixels(&mut self, usage: &Usage) -> Result<()> {
        self.set_layout(PIXEL_LAYOUT);
        self.set_discards(usage.discards);
        // The chip traps unless the position's last word is in the map.
        for input in usage.inputs.iter().chain(Attribute::POSITION.offset(3)) {
            let Some(bit) = pixel_input_bit(input) else { continue };
            if input.location().is_some() {
                let modes = (1u32..).zip(INTERPOLATIONS);
                for (code, _) in modes.filter(|&(_, mode)| mode == usage.interpolation(input)) {
                    self.set_bit_range(bit + 1, bit, code);
                }
            } else {
                self.set_bit(bit, true);
            }
        }
        let mut colors = 0;
        for target in usage.outputs.iter().filter_map(Attribute::location) {
            at_most!(target + 1, "render targets", COLOR_TARGETS)?;
            colors |= ALL_COMPONENTS << (4 * target);
        }
        let depth = usage.outputs.contains(Attribute::DEPTH);
        // A shader that claims neither a colour nor depth is not run at all.
        self.set_color_outputs(if colors == 0 && !depth { ALL_COMPONENTS } else { colors });
        self.set_writes_depth(depth);
        self.set_writes_sample_mask(usage.outputs.contains(Attribute::SAMPLE_MASK));
        Ok(())
    }

    fn describe_patch(&mut self, program: &Program) -> Result<()> {
        const TESS_LEVEL_WORDS: u32 = 6;
        let Usage { outputs, outputs_read, .. } = &program.usage;
        let last = outputs.iter().chain(outputs_read.iter()).max();
        let address = last.filter(|&last| last >= Attribute::PATCH).and_then(attribute_address);
        let words = address.map_or(TESS_LEVEL_WORDS, |at| (at / 4 + 1).next_multiple_of(4));
        self.set_patch_words(words);
        if program.target.isa.is_maxwell() {
            self.set_patch_words_low(words % 16);
            self.set_patch_words_high(words / 16);
        }
        at_most!(program.modes.output_vertices, "vertices in a patch", 32)?;
        self.set_threads(program.modes.output_vertices);
        Ok(())
    }

    fn describe_geometry(&mut self, program: &Program) -> Result<()> {
        let modes = &program.modes;
        let topology = modes.output_primitive.and_then(topology);
        const WHAT: &str = "a geometry shader must make points, line strips or triangle strips";
        self.set_topology(topology.ok_or(malformed!(WHAT))?);
        // Only points can go to the other three streams.
        self.set_streams(if modes.output_primitive == Some(Primitive::Points) { 0xf } else { 1 });
        at_most!(modes.invocations.max(1), "geometry invocations", 32)?;
        self.set_threads(modes.invocations.max(1));
        at_most!(modes.output_vertices.max(1), "output vertices", 1024)?;
        self.set_max_vertices(modes.output_vertices.max(1));
        Ok(())
    }
}

/// Fills in what a header says about its program, whose stage is known already.
#[cfg(feature = "dksh")]
pub fn read(bytes: Bytes, program: &mut Program) -> Result<()> {
    let header = Header(bytes);
    let layout = if program.stage == Stage::Fragment { PIXEL_LAYOUT } else { VERTEX_LAYOUT };
    let stage = (header.stage() as usize).checked_sub(1).and_then(|index| STAGES.get(index));
    if stage != Some(&program.stage) || header.layout() != layout {
        return Err(malformed!("the program header is not that of the program's stage"));
    }
    program.local_bytes = header.local_bytes();
    program.stack_entries = stack_entries(header.stack_bytes());
    let Program { usage, modes, .. } = program;
    usage.writes_memory = header.stores();
    usage.units.global_stores = header.stores();
    usage.units.memory = header.loads_or_stores();
    usage.units.doubles = header.doubles();
    match program.stage {
        Stage::Fragment => header.read_pixels(usage),
        _ => header.read_vertices(usage),
    }
    match program.stage {
        Stage::TessControl => {
            modes.output_vertices = header.threads();
            let in_patch = |at: u32| at / 4 < header.patch_words();
            every_attribute()
                .filter(|&it| it.is_per_patch() && attribute_address(it).is_some_and(in_patch))
                .for_each(|attribute| usage.outputs.insert(attribute));
        }
        Stage::Fragment => modes.broadcast_color = !header.separate_targets(),
        Stage::Geometry => {
            modes.invocations = header.threads();
            modes.output_vertices = header.max_vertices();
            modes.output_primitive =
                Primitive::ALL.iter().copied().find(|&it| topology(it) == Some(header.topology()));
        }
        _ => {}
    }
    Ok(())
}

#[cfg(feature = "dksh")]
fn every_attribute() -> impl Iterator<Item = Attribute> {
    (0..).map_while(Attribute::from_index)
}

#[cfg(feature = "dksh")]
impl Header<Bytes> {
    fn read_vertices(&self, usage: &mut Usage) {
        let read_back = self.first_read_back() as usize..=self.last_read_back() as usize;
        for attribute in every_attribute() {
            let Some(word) = map_word(attribute) else { continue };
            if self.bit(INPUT_MAP + word) {
                usage.inputs.insert(attribute);
            }
            if self.bit(OUTPUT_MAP + word) {
                usage.outputs.insert(attribute);
                if read_back.contains(&word) {
                    usage.outputs_read.insert(attribute);
                }
            }
        }
        for (map, values) in [(INPUT_MAP, &SYSTEM_INPUTS[..]), (OUTPUT_MAP, &TESS_COORDS)] {
            for &value in values {
                if system_word(value).is_some_and(|word| self.bit(map + word)) {
                    usage.add_read(value);
                }
            }
        }
    }

    fn read_pixels(&self, usage: &mut Usage) {
        usage.discards = self.discards();
        for attribute in every_attribute() {
            let Some(bit) = pixel_input_bit(attribute) else { continue };
            let high = attribute.location().is_some() && self.bit(bit + 1);
            let code = usize::from(self.bit(bit)) + 2 * usize::from(high);
            match code.checked_sub(1).map(|index| INTERPOLATIONS[index]) {
                None => continue,
                Some(Interpolation::Flat) => {}
                Some(Interpolation::Perspective) => usage.perspective_inputs.insert(attribute),
                Some(Interpolation::Linear) => usage.linear_inputs.insert(attribute),
            }
            usage.inputs.insert(attribute);
        }
        every_attribute()
            .take(4 * COLOR_TARGETS as usize)
            .filter(|color| self.color_outputs().bit(color.index()))
            .chain(self.writes_depth().then_some(Attribute::DEPTH))
            .chain(self.writes_sample_mask().then_some(Attribute::SAMPLE_MASK))
            .for_each(|output| usage.outputs.insert(output));
    }
}
