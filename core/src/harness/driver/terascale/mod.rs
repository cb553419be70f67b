//! The driver of a compiled program, as `docs/terascale-conventions.md` describes it.

mod bindings;
mod fetch;
mod fragment;
mod geometry;
mod supplied;
mod tessellation;
mod vertex;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::chip::Abi;
use crate::chip::terascale::MemoryOp;
use crate::interface::{Attribute, FEEDBACK_BUFFERS, Program};
use crate::reference;
use crate::reference::terascale::simulate::{
    Bound, FloatMode, Interpolator, Limits, Machine, Memories, Resources, Status, Wave, fault,
    unmodelled,
};
use crate::reference::terascale::{Chip, Code, check, dispatch};
use crate::reference::trace::Tracer;
use crate::reference::world::{
    Attributes, Device, Draw, Emission, Executor, Fragment, InputPrimitive, Patch, Quad,
    RasterPrimitive, Trap, Vertex,
};
use crate::state::{State, TeraScaleState, UsedVector};
use bindings::DriverValues;

pub struct Driver {
    machine: Machine,
    copy: Option<Machine>,
    resources: Resources,
    state: State,
    settings: TeraScaleState,
    inputs: Vec<UsedVector>,
    outputs: Vec<UsedVector>,
    /// Each stream that is captured, with its buffer.
    feedback: Vec<(u32, u32)>,
    feedback_strides: [u32; FEEDBACK_BUFFERS],
    workgroup_size: [u32; 3],
    shared_bytes: u32,
    values: DriverValues,
    has_layout_as_data: bool,
    memories: Memories,
    wave: Wave,
    stack_peak: u32,
    stream_output: Vec<BTreeMap<(MemoryOp, u32), u32>>,
}

/// Each used attribute of the vectors that have a place: that place, its component, and itself.
fn words(
    vectors: &[UsedVector],
    place: impl Fn(&UsedVector) -> Option<u32>,
) -> impl Iterator<Item = (usize, usize, Attribute)> {
    let placed = vectors
        .iter()
        .filter_map(move |vector| Some((place(vector)? as usize, vector.attributes())));
    placed.flat_map(|(place, attributes)| {
        attributes
            .into_iter()
            .enumerate()
            .filter_map(move |(component, at)| Some((place, component, at?)))
    })
}

/// Only legal code runs: the simulator does not repeat the checker's rules.
fn load(code: Code<'_>, limits: Limits) -> Result<Machine, Trap> {
    let declared = reference::Limits::new(limits.registers, limits.stack_size);
    let mut first = None;
    check(code, declared, &mut |finding| first = first.or(Some(finding)));
    first.map_or(Ok(()), |finding| Err(fault(finding)))?;
    Ok(Machine::new(code, limits))
}

impl Driver {
    pub fn new(program: &Program<'_>, abi: &Abi) -> Result<Self, Trap> {
        Self::with_state(program, program.state(), abi)
    }

    /// With other settings than the program asks for, to see what comes of that.
    pub fn with_state(program: &Program<'_>, state: State, abi: &Abi) -> Result<Self, Trap> {
        let known = Chip::of(program.target).zip(state.terascale);
        let (chip, settings) = known.ok_or_else(|| unmodelled(program.target))?;
        let resources = bindings::resources(program, &settings, chip)?;
        let limits = Limits {
            registers: program.registers,
            stack_size: program.stack_entries,
            scratch_bytes: program.local_bytes,
        };
        let copy = program.copy_shader.map(|copy| {
            let (registers, stack_size) = (copy.registers, copy.stack_entries);
            let limits = Limits { registers, stack_size, scratch_bytes: 0 };
            load(Code { bytes: copy.code, chip }, limits)
        });
        let mut machine = load(Code { bytes: program.code, chip }, limits)?;
        machine.float_mode = FloatMode::new(
            [settings.truncates_singles, settings.truncates_doubles],
            [settings.single_denormals, settings.double_denormals],
        );
        Ok(Self {
            copy: copy.transpose()?,
            machine,
            resources,
            state,
            settings,
            inputs: program.used_inputs().collect(),
            outputs: program.used_outputs().collect(),
            feedback: program.reflection.captures.iter().map(|it| (it.stream, it.buffer)).collect(),
            feedback_strides: program.reflection.feedback_strides,
            workgroup_size: program.workgroup_size(),
            shared_bytes: program.shared_bytes(),
            values: DriverValues::new(program, abi),
            has_layout_as_data: false,
            memories: Memories { data: program.data.into(), ..Memories::default() },
            wave: Wave::default(),
            stack_peak: 0,
            stream_output: Vec::new(),
        })
    }

    pub fn traced(mut self, own: Option<Tracer>, of_copy_shader: Option<Tracer>) -> Self {
        self.machine.tracer = own;
        if let Some(copy) = &mut self.copy {
            copy.tracer = of_copy_shader;
        }
        self
    }

    pub fn wavefront(&self) -> usize {
        self.machine.chip.wavefront
    }

    /// The largest `STACK_SIZE` that any run has needed.
    #[cfg(feature = "internals")]
    pub fn stack_peak(&self) -> u32 {
        self.stack_peak
    }

    /// For each vertex of the last batch, the words that it streamed out, by buffer and word offset.
    #[cfg(feature = "internals")]
    pub fn stream_output(&self) -> &[BTreeMap<(MemoryOp, u32), u32>] {
        &self.stream_output
    }

    /// Runs the wavefront that has been set up, in a stage without barriers.
    fn run(
        &mut self,
        copy: bool,
        device: &mut Device,
        raster: Option<&dyn Interpolator>,
    ) -> Result<(), Trap> {
        match self.resume(copy, device, raster)? {
            Status::AtBarrier => {
                Err(fault("only a compute or control program has a group to wait for").into())
            }
            _ => Ok(()),
        }
    }

    /// Runs it as far as its next barrier.
    fn resume(
        &mut self,
        copy: bool,
        device: &mut Device,
        raster: Option<&dyn Interpolator>,
    ) -> Result<Status, Trap> {
        let machine = self.copy.as_ref().filter(|_| copy).unwrap_or(&self.machine);
        let mut bound = Bound { resources: &self.resources, device, memories: &mut self.memories };
        let status = machine.run(&mut self.wave, &mut bound.world(raster))?;
        self.stack_peak = self.stack_peak.max(self.wave.stack_peak);
        Ok(status)
    }
}

impl Executor for Driver {
    fn vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        self.values.upload(&mut self.memories, device, draw, [0; 3], 1);
        self.run_vertices(device, draw, vertices)
    }

    fn control(&mut self, device: &mut Device, input: &InputPrimitive) -> Result<Patch, Trap> {
        self.values.upload(&mut self.memories, device, &Draw::default(), [0; 3], 1);
        self.run_control(device, input)
    }

    fn evaluate(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap> {
        self.values.upload(&mut self.memories, device, &Draw::default(), [0; 3], 1);
        self.run_evaluation(device, patch, points)
    }

    fn geometry(
        &mut self,
        device: &mut Device,
        primitives: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap> {
        self.values.upload(&mut self.memories, device, &Draw::default(), [0; 3], 1);
        self.run_geometry(device, primitives)
    }

    fn fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        self.values.upload(&mut self.memories, device, &Draw::default(), [0; 3], primitive.samples);
        self.run_fragments(device, primitive, quads)
    }

    fn dispatch(&mut self, device: &mut Device, workgroups: [u32; 3]) -> Result<(), Trap> {
        self.values.upload(&mut self.memories, device, &Draw::default(), workgroups, 1);
        let bound = Bound { resources: &self.resources, device, memories: &mut self.memories };
        let peak =
            dispatch(&self.machine, bound, workgroups, self.workgroup_size, self.shared_bytes)?;
        self.stack_peak = self.stack_peak.max(peak);
        Ok(())
    }
}
