//! What selection must know of the whole shader before it starts.

use crate::back::terascale::machine::Room;
use crate::chip::capabilities::terascale::Chip;
use crate::interface::{
    Attribute, Interpolation, ResourceKind, Stage, SystemValue, Varying, Varyings, ring_word,
};
use crate::ir::{Location, Op, Shader, Type, Value};

const NO_VALUE: Value = Value::new(u32::MAX as usize);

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
    pub fn of(shader: &Shader, uses: &[u32], chip: &Chip) -> Self {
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
            room: Room { nodes: 8, rows: 16, vars: 8, literals: 4, fetches: 0, controls: 0 },
        };
        let (body, mut loop_end) = (&shader.body, Value::new(0));
        let (mut first_kill, mut last_derivative) = (None, Value::new(0));
        let (mut room, mut usual, mut outputs, mut product) = (survey.room, 0, 0, NO_VALUE);
        for (index, inst) in body.insts().iter().enumerate() {
            let value = Value::new(index);
            survey.has_pairs |= inst.ty == Type::B64;
            let is_fixed =
                || inst.padded_args().is_some_and(|[_, at, _]| body.inst(at).is_constant());
            // Most take one node, one row and one variable. This adds what they take beyond that.
            let mut add = |nodes: usize, rows: usize, vars: usize, fetches: usize| {
                (room.nodes, room.rows) = (room.nodes + nodes, room.rows + rows);
                (room.vars, room.fetches) = (room.vars + vars, room.fetches + fetches);
            };
            match inst.op {
                Op::Const => {
                    room.literals += 1;
                    continue;
                }
                Op::FNeg | Op::FAbs | Op::Extract(_) | Op::Resource(_) => continue,
                Op::Load { .. } if is_fixed() && !survey.has_arrays => continue,
                Op::FMul if uses[value] == 1 => {
                    (product, usual) = (value, usual + 1);
                    continue;
                }
                // It is likely to take over the node of the product before it.
                Op::FAdd
                    if !inst.precise
                        && inst
                            .padded_args()
                            .is_some_and(|[a, b, _]| product == a || product == b) =>
                {
                    product = NO_VALUE;
                    continue;
                }
                Op::Load { .. } => add(2, 5, 3, 1),
                Op::Store { .. } => {
                    survey.uses_rats |= matches!(body.op(body.args(value)[0]), Op::Resource(_));
                    add(2, 4, 2, 0);
                }
                Op::Input(attribute) => {
                    survey.note_input(attribute, Interpolation::Flat, Location::Center);
                    match shader.stage {
                        Stage::TessControl | Stage::TessEvaluation => add(3, 3, 2, 0),
                        Stage::Geometry => add(0, 2, 1, index % 2),
                        _ => {}
                    }
                }
                Op::Interpolate { attribute, mode, at } => {
                    survey.note_input(attribute, mode, at);
                    add(0, usize::from(chip.is_late()), 0, 0);
                }
                Op::Texture(texture) => {
                    if texture.needs_derivatives() {
                        last_derivative = value.max(loop_end);
                    }
                    add(4, 7, 7, 1);
                }
                Op::Image { .. } | Op::Atomic { .. } => {
                    survey.uses_rats = true;
                    add(8, 16, 10, 1);
                }
                Op::Derivative(..) => {
                    last_derivative = value.max(loop_end);
                    add(1, 4, 4, 1);
                }
                Op::Demote => first_kill = first_kill.or(Some(value)),
                Op::Output(attribute) => {
                    survey.note_output(attribute);
                    outputs += 1;
                }
                Op::Phi => add(body.args_of(inst).len(), body.args_of(inst).len(), 0, 0),
                Op::If(_) => add(1, 0, 0, 0),
                Op::Else(_) | Op::End(_) | Op::Break { .. } | Op::Block(_) => {
                    room.nodes += 1;
                    continue;
                }
                Op::Emit(stream) => {
                    survey.last_emit = value.max(loop_end);
                    survey.streams |= 1 << (stream % 4);
                    outputs += 4;
                }
                Op::Loop(id) => {
                    survey.has_loops = true;
                    loop_end = loop_end.max(body.region(id).end);
                }
                Op::System(system) => survey.system_values |= 1 << system as u32,
                Op::Array { .. } => survey.has_arrays = true,
                _ if inst.ty == Type::B64 => add(4, 7, 6, 0),
                _ => {}
            }
            (product, usual) = (NO_VALUE, usual + 1);
        }
        survey.kills = first_kill.is_some();
        survey.derives_after_kill = first_kill.is_some_and(|kill| kill < last_derivative);
        survey.reads_position |= survey.repeats_depth(chip);
        if chip.is_latte() {
            survey.reads_point_coord = survey.inputs.remove(Varying::POINT_COORD);
        }
        // A write to a ring also copies its index.
        let controls = outputs / 2 + 2;
        let ring_copies = if shader.stage == Stage::Geometry { controls } else { 0 };
        let (nodes, rows) = (room.nodes + usual + controls, room.rows + usual + outputs + 8);
        // The scheduler adds four rows for each dot product.
        survey.room = Room {
            nodes: nodes + nodes / 32 + ring_copies,
            rows: rows + rows / 16 + ring_copies,
            vars: room.vars + usual + usual / 32 + ring_copies,
            literals: room.literals + room.literals / 2,
            fetches: room.fetches,
            controls,
        };
        survey
    }

    fn note_output(&mut self, attribute: Attribute) {
        if let Some((varying, _)) = Varying::of(attribute) {
            self.outputs.insert(varying);
        }
        self.writes_depth |= attribute == Attribute::DEPTH;
        self.writes_mask_or_stencil |=
            matches!(attribute, Attribute::SAMPLE_MASK | Attribute::STENCIL);
        self.ring_vectors |= ring_word(attribute).map_or(0, |word| 1 << (word / 4));
        self.colours = self.colours.max(attribute.location().map_or(0, |at| at + 1));
    }

    fn note_input(&mut self, attribute: Attribute, mode: Interpolation, at: Location) {
        self.reads_position |= position_component(attribute).is_some();
        let Some((varying, component)) = Varying::of(attribute) else { return };
        self.inputs.insert(varying);
        self.components[varying.index()] |= 1 << component;
        if mode == Interpolation::Flat {
            self.flat_inputs.insert(varying);
        } else {
            self.input_pairs[varying.index()] |= 1 << pair(mode, at);
            self.pairs |= 1 << pair(mode, at) | 1 << pair(mode, Location::Center);
        }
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
