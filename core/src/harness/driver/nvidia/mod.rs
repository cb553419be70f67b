//! A driver for the NVIDIA simulator: it binds a device's resources as an ABI says, and stands in
//! for the fixed-function hardware around each stage.

mod fragment;
mod geometry;
mod header;
mod image_memory;
mod primitives;
mod tables;
mod tessellation;
mod vertex;

use alloc::vec::Vec;

use self::header::Header;
use self::tables::Tables;
use crate::chip::Abi;
use crate::interface::{AttributeSet, Program, Stage};
#[cfg(feature = "internals")]
use crate::reference::nvidia::Rule;
use crate::reference::nvidia::simulate::{
    Block, Grid, Host, Kernel, Limits, Mask, Pipeline, Status, Warp, fault,
};
use crate::reference::trace::Tracer;
use crate::reference::world::{
    Attributes, Device, Draw, Emission, Executor, Fragment, InputPrimitive, Patch, Quad,
    RasterPrimitive, Trap, Vertex,
};

/// Runs a program's encoded bytes.
pub struct Driver {
    stage: Stage,
    header: Header,
    processor: Processor,
    block_size: [u32; 3],
    per_sample: bool,
    /// What a fragment shader really writes, of all that its header claims.
    outputs: AttributeSet,
}

/// One warp, with its code and its resources.
struct Processor {
    kernel: Kernel,
    tables: Tables,
    warp: Warp,
}

impl Processor {
    /// Runs one warp of a graphics stage to its end.
    fn run(
        &mut self,
        device: &mut Device,
        pipeline: &mut dyn Pipeline,
        lanes: Mask,
        helpers: Mask,
    ) -> Result<(), Trap> {
        let step_limit = device.step_limit;
        let mut host = Host { resources: &mut self.tables.bind(device), pipeline, shared: &mut [] };
        self.warp.start(&self.kernel, lanes, helpers);
        // A patch is one warp, so its barriers have nothing to wait for.
        while self.warp.run(&self.kernel, &mut host, step_limit)? != Status::Ended {}
        Ok(())
    }
}

impl Driver {
    pub fn new(program: &Program, abi: &Abi) -> Result<Self, Trap> {
        let header = match program.stage {
            Stage::Compute => Header::default(),
            _ => Header::new(
                program.program_header().map_err(|error| fault!("{error}"))?,
                program.target.isa,
            ),
        };
        let mut outputs = AttributeSet::default();
        program
            .used_outputs()
            .flat_map(|it| it.attributes())
            .flatten()
            .for_each(|it| outputs.insert(it));
        let limits = Limits {
            registers: program.registers,
            local_bytes: program.local_bytes.saturating_add(15) & !15,
            shared_bytes: program.shared_bytes(),
            stack_entries: program.stack_entries,
            result_registers: match program.stage {
                Stage::Fragment => header
                    .results()
                    .filter(|&(it, _)| outputs.contains(it))
                    .map(|(_, register)| register)
                    .collect(),
                Stage::Geometry => alloc::vec![geometry::FINAL_HANDLE],
                _ => Vec::new(),
            },
        };
        let mut kernel = Kernel::new(program.target.isa, program.code, limits)?;
        kernel.require_full_delays();
        program.program_header().into_iter().for_each(|header| kernel.obey_header(header));
        let (warp, tables) = (Warp::new(&kernel), Tables::new(program, abi)?);
        Ok(Self {
            stage: program.stage,
            header,
            processor: Processor { kernel, tables, warp },
            block_size: program.workgroup_size(),
            per_sample: program.state().per_sample,
            outputs,
        })
    }

    pub fn traced(mut self, tracer: Option<Tracer>) -> Self {
        self.processor.kernel.tracer = tracer;
        self
    }

    /// Puts words in the driver's bank, for code that expects more there than an [`Abi`] describes.
    #[cfg(feature = "internals")]
    pub fn set_constants(&mut self, offset: u32, words: &[u32]) {
        self.processor.tables.set(offset, words);
    }

    /// Lets the code break a rule of timing, as another compiler's is known to.
    #[cfg(feature = "internals")]
    pub fn tolerate(&mut self, rule: Rule) {
        self.processor.kernel.tolerate(rule);
    }

    fn begin(&mut self, stage: Stage, device: &Device) -> Result<(), Trap> {
        if stage != self.stage {
            return Err(fault!("a {} shader cannot run as the {stage} stage", self.stage).into());
        }
        self.processor.tables.describe(device);
        Ok(())
    }
}

impl Executor for Driver {
    fn vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        self.begin(Stage::Vertex, device)?;
        self.processor.tables.describe_draw(draw);
        self.run_vertices(device, draw, vertices)
    }

    fn control(&mut self, device: &mut Device, input: &InputPrimitive) -> Result<Patch, Trap> {
        self.begin(Stage::TessControl, device)?;
        self.run_control(device, input)
    }

    fn evaluate(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap> {
        self.begin(Stage::TessEvaluation, device)?;
        self.run_evaluation(device, patch, points)
    }

    fn geometry(
        &mut self,
        device: &mut Device,
        primitives: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap> {
        self.begin(Stage::Geometry, device)?;
        self.run_geometry(device, primitives)
    }

    fn fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        self.begin(Stage::Fragment, device)?;
        self.run_fragments(device, primitive, quads)
    }

    fn dispatch(&mut self, device: &mut Device, workgroups: [u32; 3]) -> Result<(), Trap> {
        self.begin(Stage::Compute, device)?;
        let Processor { kernel, tables, .. } = &mut self.processor;
        tables.describe_dispatch(workgroups);
        let grid = Grid { blocks: workgroups, step_limit: device.step_limit };
        Block::new(kernel, self.block_size)?.run(kernel, &mut tables.bind(device), grid)
    }
}
