//! What a program is given: attributes, interpolated inputs and system values.

use super::Selector;
use super::patches::Area;
use super::survey::{Survey, pair, position_component};
use super::uniforms::{Buffer, VECTOR_BYTES, word_fetch};
use crate::back::terascale::conventions::SAMPLE_POSITIONS;
use crate::back::terascale::machine::{Arg, Compute, Kind, Order, Purpose, Row, Var, channel};
use crate::back::terascale::supplied::DriverValue;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{AluOp, Cf, CfFlags, Fetch, Flow, FlowOp, Inline, Select};
use crate::error::{Result, lacks, limit, require};
use crate::interface::{
    Attribute, Interpolation, Primitive, Stage, SystemValue, Varying, ring_word,
};
use crate::ir::{Axis, Location, Value};
use crate::storage::{Arena, Full};

/// Every varying, and the three registers that may follow them.
const MOST_REGISTERS: usize = Varying::COUNT + 3;
/// The register and the channel of each input vertex's offset in the ring.
const VERTEX_OFFSETS: [(u8, usize); 6] = [(0, 0), (0, 1), (0, 3), (1, 0), (1, 1), (1, 2)];

/// Two components of a varying, which are interpolated together.
#[derive(Clone, Copy)]
struct Interpolated {
    results: [Arg; 2],
    pair: u8,
    /// The start of its block, unless that is outside all regions, so that it serves everywhere after.
    only_in: Option<Value>,
}

pub struct Inputs<'f> {
    /// For each register, one of the variables that it holds at the start.
    registers: [Option<Var>; MOST_REGISTERS],
    halves: &'f mut [Option<Interpolated>],
}

impl<'f> Inputs<'f> {
    pub fn new(arena: Arena<'f>, survey: &Survey, chip: &Chip) -> core::result::Result<Self, Full> {
        let halves =
            if chip.is_late() && survey.pairs != 0 { 2 * survey.inputs.count() } else { 0 };
        Ok(Self { registers: [None; MOST_REGISTERS], halves: arena.slice(halves.into(), None)? })
    }
}

pub fn plain_flow(op: FlowOp, count: u8) -> Cf {
    Cf::Flow(Flow { op, count, flags: CfFlags::BARRIER, ..Flow::default() })
}

impl Selector<'_, '_> {
    pub(super) fn begin_stage(&mut self) -> Result<()> {
        self.function.input_registers = match self.stage {
            Stage::Vertex => {
                self.function.calls_fetch_shader = true;
                1 + self.survey.inputs.count()
            }
            Stage::Fragment => {
                let is_unique = |pairs: &u8| pairs.count_ones() <= 1;
                let places = lacks!("one input interpolated at several places in a pixel");
                let is_late = self.chip.is_late();
                require(is_late || self.survey.input_pairs.iter().all(is_unique), places)?;
                // Flat shading is a setting of the whole vector.
                let is_mixed = |varying: Varying| self.survey.input_pairs[varying.index()] != 0;
                let mixed = lacks!("flat and interpolated components in one location");
                require(!self.survey.flat_inputs.iter().any(is_mixed), mixed)?;
                self.fragment_registers()[3] + u8::from(self.survey.reads_point_coord)
            }
            Stage::TessControl | Stage::TessEvaluation => 1,
            _ => 2,
        };
        self.begin_streams()
    }

    /// The registers of the position, the facing and the sample index, and the generated point coordinate.
    fn fragment_registers(&self) -> [u8; 4] {
        let survey = &self.survey;
        let position = match self.chip.is_late() {
            true => survey.pairs.count_ones().div_ceil(2) as u8,
            false => survey.inputs.count(),
        };
        let coverage = survey.reads(SystemValue::SampleMask);
        let facing = position + u8::from(survey.reads_position);
        let sample = facing + u8::from(coverage || survey.reads(SystemValue::FrontFacing));
        [
            position,
            facing,
            sample,
            sample + u8::from(coverage || survey.reads(SystemValue::SampleIndex)),
        ]
    }

    /// What a channel of a register holds when the program starts.
    pub(super) fn given(&mut self, register: u8, component: usize) -> Arg {
        let wanted = Some(channel(component));
        let first = self.inputs.registers[usize::from(register)];
        let is_wanted = |&var: &Var| self.function.vars[var].channel == wanted;
        if let Some(var) = first.and_then(|first| self.function.ring(first).find(is_wanted)) {
            return var.into();
        }
        let var = self.function.var(wanted);
        if self.function.is_full() {
            return var.into();
        }
        self.function.vars[var].register = Some(register);
        match first {
            Some(first) => self.function.join_rings(first, var),
            None => self.inputs.registers[usize::from(register)] = Some(var),
        }
        var.into()
    }

    pub(super) fn window_position(&mut self, component: usize) -> Arg {
        self.given(self.fragment_registers()[0], component)
    }

    fn varying(&self, attribute: Attribute) -> Result<(Varying, u8, usize)> {
        let (varying, component) = Varying::of(attribute).ok_or(lacks!("this built-in input"))?;
        Ok((varying, self.survey.inputs.number(varying), component))
    }

    pub(super) fn input(&mut self, attribute: Attribute, vertex: Value) -> Result<Arg> {
        match self.stage {
            Stage::Fragment => self.interpolate(attribute, Interpolation::Flat, Location::Center),
            Stage::Geometry => self.ring_input(attribute, vertex),
            Stage::TessControl if self.chip.is_late() => {
                self.read_patch(attribute, Area::InputVertices, vertex)
            }
            Stage::TessEvaluation if self.chip.is_late() => {
                self.read_patch(attribute, Area::OutputVertices, vertex)
            }
            _ => {
                let (_, number, component) = self.varying(attribute)?;
                Ok(self.given(1 + number, component))
            }
        }
    }

    fn ring_input(&mut self, attribute: Attribute, vertex: Value) -> Result<Arg> {
        let word = ring_word(attribute).ok_or(lacks!("this built-in input"))? as u32;
        let index = self.remembered(super::Key::Vertex(vertex), |this| this.vertex_offset(vertex));
        let ring = Buffer { number: self.resources.ring, element: Arg::UNUSED };
        Ok(self.fetched_word(ring, index, word / 4 * 16, word as usize % 4))
    }

    fn vertex_offset(&mut self, vertex: Value) -> Arg {
        let count = self.modes.input_primitive.map_or(1, |primitive| primitive.vertex_count());
        let offset_of = |this: &mut Self, vertex: u32| this.own_offset(vertex.min(count - 1));
        if let Some(vertex) = self.body.constant(vertex) {
            return offset_of(self, vertex as u32);
        }
        let (vertex, mut offset) = (self.word(vertex), offset_of(self, 0));
        for other in 1..count {
            let differs = self.alu(AluOp::XorInt, [vertex, Arg::small(other)]);
            let sources = [differs, offset_of(self, other), offset];
            offset = self.alu(AluOp::CndeInt, sources);
        }
        offset
    }

    /// OpenGL starts each odd triangle of a strip with adjacency at the hardware's vertex 4 (Mesa's
    /// `sfn_shader_gs.cpp`).
    fn own_offset(&mut self, vertex: u32) -> Arg {
        let even = self.given_offset(vertex);
        let has_adjacency = self.modes.input_primitive == Some(Primitive::TrianglesAdjacency);
        if !self.options.strip_adjacency || !has_adjacency {
            return even;
        }
        let odd = self.given_offset(vertex + 4);
        let is_odd = self.remembered(super::Key::OddPrimitive, |this| {
            let id = this.primitive_id();
            this.alu(AluOp::AndInt, [id, Arg::ONE_INT])
        });
        self.alu(AluOp::CndeInt, [is_odd, even, odd])
    }

    /// Outside the stages that have patches.
    fn primitive_id(&mut self) -> Arg {
        self.given(0, 2)
    }

    fn given_offset(&mut self, vertex: u32) -> Arg {
        let (register, component) = VERTEX_OFFSETS[vertex as usize % VERTEX_OFFSETS.len()];
        self.given(register, component)
    }

    pub(super) fn interpolate(
        &mut self,
        attribute: Attribute,
        mode: Interpolation,
        at: Location,
    ) -> Result<Arg> {
        if let Some(component) = position_component(attribute) {
            let given = self.window_position(component);
            return if component == 3 {
                Ok(self.alu(AluOp::RecipIeee, [given]))
            } else {
                Ok(given)
            };
        }
        let (varying, number, component) = self.varying(attribute)?;
        if varying == Varying::POINT_COORD && self.survey.reads_point_coord {
            return Ok(self.given(self.fragment_registers()[3], component));
        }
        if !self.chip.is_late() {
            return Ok(self.given(number, component));
        }
        if mode == Interpolation::Flat {
            let result = self.function.var(Some(channel(component))).into();
            let load = Compute::new(AluOp::InterpLoadP0, Purpose::Plain);
            let parameter = Arg::new(Kind::Parameter, number.into(), channel(component));
            self.function.push_alu(&load, Order::Free, &Row::of(result, parameter));
            return Ok(result);
        }
        let (pair, half) = (pair(mode, at), 2 * usize::from(number) + component / 2);
        let serves = |known: &Interpolated| {
            known.pair == pair && known.only_in.is_none_or(|start| start == self.block_start)
        };
        let results = match self.inputs.halves[half].filter(serves) {
            Some(known) => known.results,
            None => {
                let results = self.interpolate_half(varying, component / 2 * 2, pair)?;
                let only_in = (self.depth > 0).then_some(self.block_start);
                self.inputs.halves[half] = Some(Interpolated { results, pair, only_in });
                results
            }
        };
        Ok(results[component % 2])
    }

    /// Two components take a whole group, but x or z alone only half of one.
    fn interpolate_half(&mut self, varying: Varying, first: usize, pair: u8) -> Result<[Arg; 2]> {
        let number = self.survey.inputs.number(varying);
        if number >= Attribute::LOCATIONS as u8 {
            return Err(limit!("fragment inputs", Attribute::LOCATIONS));
        }
        let place = (self.survey.pairs & ((1 << pair) - 1)).count_ones() as usize;
        let mut weight = |word: usize| self.given(place as u8 / 2, place % 2 * 2 + word);
        let weights = [weight(1), weight(0)];
        let sources: [Arg; 8] = core::array::from_fn(|n| match n % 2 {
            0 => weights[n / 2 % 2],
            _ => Arg::new(Kind::Parameter, number.into(), channel(n / 2)),
        });
        let results = if self.survey.components[varying.index()] >> (first + 1) & 1 == 0 {
            let op = if first == 0 { AluOp::InterpX } else { AluOp::InterpZ };
            self.wide(op, first..first + 2, 1 << first, &sources[2 * first..][..4])
        } else {
            let op = if first == 0 { AluOp::InterpXy } else { AluOp::InterpZw };
            self.wide(op, 0..4, 0b11 << first, &sources)
        };
        Ok([results[first], results[first + 1]])
    }

    pub(super) fn system_value(&mut self, system: SystemValue) -> Result<Arg> {
        use SystemValue::{LocalIdX, LocalIdY, LocalIdZ, WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ};
        use SystemValue::{WorkgroupCountX, WorkgroupCountY, WorkgroupCountZ};
        let abi = self.options.abi;
        let axis = |first: SystemValue| system as usize - first as usize;
        let [_, facing, sample, _] = self.fragment_registers();
        match system {
            SystemValue::VertexIndex | SystemValue::InstanceId => {
                self.need_integers();
                Ok(self.given(0, if system == SystemValue::VertexIndex { 0 } else { 3 }))
            }
            SystemValue::BaseVertex => self.driver_word(DriverValue::BaseVertex, 0),
            SystemValue::BaseInstance => self.driver_word(DriverValue::BaseInstance, 0),
            SystemValue::DrawIndex => self.driver_word(DriverValue::DrawIndex, 0),
            SystemValue::PrimitiveId
            | SystemValue::InvocationId
            | SystemValue::PatchVertices
            | SystemValue::TessCoordU
            | SystemValue::TessCoordV
                if self.chip.is_late() && self.stage.is_tessellation() =>
            {
                self.patch_system_value(system)
            }
            SystemValue::PrimitiveId => Ok(self.primitive_id()),
            SystemValue::InvocationId if self.chip.is_late() => Ok(self.given(1, 3)),
            SystemValue::InvocationId => Ok(Arg::ZERO),
            SystemValue::FrontFacing => {
                let area = self.given(facing, 0);
                Ok(self.alu(AluOp::SetgtDx10, [area, Arg::ZERO]))
            }
            SystemValue::SampleMask => Ok(self.sample_mask(facing, sample)),
            SystemValue::SampleIndex => Ok(self.given(sample, 3)),
            SystemValue::Helper => self.is_helper(),
            LocalIdX | LocalIdY | LocalIdZ => Ok(self.given(0, axis(LocalIdX))),
            WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ => Ok(self.given(1, axis(WorkgroupIdX))),
            WorkgroupCountX | WorkgroupCountY | WorkgroupCountZ => self.late_driver_word(
                abi.workgroup_count.saturating_add(4 * axis(WorkgroupCountX) as u32),
            ),
            SystemValue::Clock => Err(lacks!("the shader clock")),
            SystemValue::Lane | SystemValue::SubgroupSize => Err(lacks!("subgroup operations")),
            _ => Err(lacks!("this built-in input")),
        }
    }

    /// One group reads both halves, so that no carry can come between them.
    pub(super) fn clock(&mut self, value: Value) -> Arg {
        let halves = [Inline::TimeLow, Inline::TimeHigh].map(Arg::inline);
        let [low, high, ..] = self.wide(AluOp::Mov, 0..2, 0b11, &halves);
        if let Some(node) = self.function.nodes.last_mut() {
            node.order = Order::Exclusive;
        }
        self.highs[value] = high;
        low
    }

    /// The hardware gives the whole pixel's coverage, even to a shader that runs for one sample.
    fn sample_mask(&mut self, facing: u8, sample: u8) -> Arg {
        let coverage = self.given(facing, 2);
        if !self.modes.per_sample || self.modes.reads_whole_coverage() {
            return coverage;
        }
        let index = self.given(sample, 3);
        let own = self.alu(AluOp::LshlInt, [Arg::ONE_INT, index]);
        self.alu(AluOp::AndInt, [coverage, own])
    }

    /// A fetch that helper lanes skip clears the flag in the others.
    pub(super) fn is_helper(&mut self) -> Result<Arg> {
        let flag = self.function.var(None);
        self.function.push_move(Purpose::Plain, flag, Arg::ALL_ONES);
        let index = self.function.gather(Arg::ZERO, None);
        let buffer = self.driver_buffer(DriverValue::Nothing)?;
        let mut form = word_fetch(self, buffer.number, 0);
        form.valid_pixel = true;
        if let Fetch::Vertex(fetch) = &mut form.fetch {
            fetch.destination_swizzle = [Select::Zero; 4];
        }
        self.function.push_fetch(&form, Order::Exclusive, &[flag.into()], &[index.alone()]);
        Ok(self.alu(AluOp::Mov, [flag.into()]))
    }

    pub(super) fn sample_position(&mut self, axis: Axis, sample: Value) -> Result<Arg> {
        if let Some(first) = self.driver_registers(DriverValue::SamplePositions)? {
            return Ok(self.indexed_register(sample, 1, first / VECTOR_BYTES, axis as usize));
        }
        let buffer = self.driver_buffer(DriverValue::SamplePositions)?;
        let (added, offset) = self.split_row(SAMPLE_POSITIONS / VECTOR_BYTES, true);
        let index = self.row(sample, 1, added, u32::MAX);
        Ok(self.fetched_word(buffer, index, offset, axis as usize))
    }
}
