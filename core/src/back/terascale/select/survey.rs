//! What selection must know of the whole shader before it starts.

use crate::back::terascale::machine::Room;
use crate::chip::capabilities::terascale::Chip;
use crate::interface::{
    Attribute, Interpolation, ResourceKind, SystemValue, Varying, Varyings, ring_word,
};
use crate::ir::{Location, Op, Shader, Type, Value};

/// The kinds of barycentric pair, in the order of their registers.
pub fn pair(mode: Interpolation, at: Location) -> u8 {
    let place = match at {
        Location::Sample => 0,
        Location::Center | Location::Offset => 1,
        Location::Centroid => 2,
    };
    3 * u8::from(mode == Interpolation::Linear) + place
}

pub struct Survey {
    pub inputs: Varyings,
    /// For each varying, a bit for each component that is read.
    pub components: [u8; Varying::COUNT],
    /// For each varying, a bit for each [`pair`] that it is interpolated with.
    pub input_pairs: [u8; Varying::COUNT],
    /// The varyings that are read flat.
    pub flat_inputs: Varyings,
    /// The pairs that the driver enables.
    pub pairs: u8,
    pub reads_position: bool,
    /// On the Wii U, where it is generated and so is not among the inputs.
    pub reads_point_coord: bool,
    writes_depth: bool,
    writes_mask_or_stencil: bool,
    system_values: u32,
    pub outputs: Varyings,
    /// A bit for each vector of a ring's vertex that is written.
    pub ring_vectors: u64,
    pub streams: u8,
    /// No vertex is emitted after an instruction that lies past this one.
    pub last_emit: Value,
    pub kills: bool,
    /// Whether a derivative can be taken after a lane has been discarded.
    pub derives_after_kill: bool,
    /// One more than the highest location that is written.
    pub colours: u32,
    pub image_slots: u32,
    pub has_arrays: bool,
    pub has_loops: bool,
    pub uses_rats: bool,
    /// Whether any value has 64 bits.
    pub has_pairs: bool,
    pub room: Room,
}

impl Survey {
    pub fn of(shader: &Shader, chip: &Chip) -> Self {
        let images =
            shader.resources.iter().filter(|resource| resource.kind == ResourceKind::Image);
        let mut survey = Self {
            inputs: Varyings::default(),
            components: [0; Varying::COUNT],
            input_pairs: [0; Varying::COUNT],
            flat_inputs: Varyings::default(),
            pairs: 0,
            reads_position: false,
            reads_point_coord: false,
            writes_depth: false,
            writes_mask_or_stencil: false,
            system_values: 0,
            outputs: Varyings::default(),
            ring_vectors: 0,
            streams: 0,
            last_emit: Value::new(0),
            kills: false,
            derives_after_kill: false,
            colours: 0,
            image_slots: images
                .filter_map(|image| Some(image.slot? + image.count))
                .fold(0, u32::max),
            has_arrays: false,
            has_loops: false,
            uses_rats: false,
            has_pairs: false,
            room: Room { nodes: 8, args: 32, vars: 8, fetches: 0 },
        };
        let (body, mut loop_end) = (&shader.body, Value::new(0));
        let (mut first_kill, mut last_derivative) = (None, Value::new(0));
        for value in body.values() {
            let inst = body.inst(value);
            survey.has_pairs |= inst.ty == Type::B64;
            survey.note(inst.op);
            let is_fixed = || body.constant(body.args(value)[1]).is_some();
            let (nodes, args, vars, fetches) = match inst.op {
                Op::Const | Op::FNeg | Op::FAbs | Op::Extract(_) | Op::Resource(_) => continue,
                Op::Load { .. } if is_fixed() && !survey.has_arrays => continue,
                Op::Load { .. } => (3, 8, 3, 1),
                Op::Store { .. } => {
                    survey.uses_rats |= matches!(body.op(body.args(value)[0]), Op::Resource(_));
                    (3, 8, 3, 1)
                }
                Op::Input(_) if chip.is_late() && shader.stage.is_tessellation() => (4, 11, 3, 0),
                Op::Input(_) => (0, 0, 1, 0),
                Op::Interpolate { .. } if chip.is_late() => (1, 8, 2, 0),
                Op::Interpolate { .. } => (0, 0, 1, 0),
                Op::Texture(texture) if texture.needs_derivatives() => {
                    last_derivative = value.max(loop_end);
                    (5, 18, 8, 1)
                }
                Op::Texture(_) | Op::Image { .. } => (5, 18, 8, 1),
                Op::Derivative(..) => {
                    last_derivative = value.max(loop_end);
                    (2, 8, 3, 1)
                }
                Op::Demote => {
                    first_kill = first_kill.or(Some(value));
                    (1, 3, 1, 0)
                }
                Op::Output(_) => (2, 4, 1, 0),
                Op::Phi => (1 + body.args(value).len(), 1 + 2 * body.args(value).len(), 1, 0),
                Op::If(_) => (2, 3, 0, 0),
                Op::Emit(_) => {
                    survey.last_emit = value.max(loop_end);
                    (1, 3, 1, 0)
                }
                Op::Loop(id) => {
                    loop_end = loop_end.max(body.region(id).end);
                    (1, 3, 1, 0)
                }
                Op::FAdd | Op::Select => (1, 4, 1, 0),
                _ => (1, 3, 1, 0),
            };
            let room = &mut survey.room;
            (room.nodes, room.args) = (room.nodes + nodes, room.args + args);
            (room.vars, room.fetches) = (room.vars + vars, room.fetches + fetches);
        }
        survey.kills = first_kill.is_some();
        survey.derives_after_kill = first_kill.is_some_and(|kill| kill < last_derivative);
        survey.reads_position |= survey.repeats_depth(chip);
        if chip.latte {
            survey.reads_point_coord = survey.inputs.remove(Varying::POINT_COORD);
        }
        // The scheduler adds a node for each dot product.
        survey.room.nodes += survey.room.nodes / 16;
        survey.room.args += survey.room.args / 4;
        survey
    }

    #[inline]
    fn note(&mut self, op: Op) {
        match op {
            Op::Input(attribute) | Op::Interpolate { attribute, mode: Interpolation::Flat, .. } => {
                if let Some(varying) = self.note_input(attribute) {
                    self.flat_inputs.insert(varying);
                }
            }
            Op::Interpolate { attribute, mode, at } => {
                if let Some(varying) = self.note_input(attribute) {
                    self.input_pairs[varying.index()] |= 1 << pair(mode, at);
                    self.pairs |= 1 << pair(mode, at) | 1 << pair(mode, Location::Center);
                }
            }
            Op::System(system) => self.system_values |= 1 << system as u32,
            Op::Output(attribute) => {
                if let Some((varying, _)) = Varying::of(attribute) {
                    self.outputs.insert(varying);
                }
                self.writes_depth |= attribute == Attribute::DEPTH;
                self.writes_mask_or_stencil |=
                    matches!(attribute, Attribute::SAMPLE_MASK | Attribute::STENCIL);
                self.ring_vectors |= ring_word(attribute).map_or(0, |word| 1 << (word / 4));
                self.colours = self.colours.max(attribute.location().map_or(0, |at| at + 1));
            }
            Op::Emit(stream) => self.streams |= 1 << (stream % 4),
            Op::Array { .. } => self.has_arrays = true,
            Op::Loop(_) => self.has_loops = true,
            Op::Atomic { .. } | Op::Image { .. } => self.uses_rats = true,
            _ => {}
        }
    }

    fn note_input(&mut self, attribute: Attribute) -> Option<Varying> {
        self.reads_position |= position_component(attribute).is_some();
        let (varying, component) = Varying::of(attribute)?;
        self.inputs.insert(varying);
        self.components[varying.index()] |= 1 << component;
        Some(varying)
    }

    /// Cemu takes a depth from the export that holds the sample mask and the stencil, so a program with
    /// only those exports the depth that it was given. The chip ignores that, as the driver does not enable it.
    pub fn repeats_depth(&self, chip: &Chip) -> bool {
        chip.for_cemu && self.writes_mask_or_stencil && !self.writes_depth
    }

    pub fn reads(&self, system: SystemValue) -> bool {
        self.system_values >> system as u32 & 1 != 0
    }
}

pub fn position_component(attribute: Attribute) -> Option<usize> {
    attribute.index().checked_sub(Attribute::POSITION.index()).filter(|&component| component < 4)
}
