//! Runs the IR, with the lanes of a subgroup in lockstep. Arithmetic means what `ir::evaluate` says.
//!
//! Beside each value's bits the interpreter tracks in which lanes they are undefined, as they are
//! after a read of unwritten memory or a derivative in divergent flow. A [strict](Interpreter::strict)
//! run uses that to give only the results that any correct translation must give too.

mod arithmetic;
mod flow;
mod lanes;
mod memory;
mod shadow;
mod stage;
mod textures;

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

pub use memory::{Access, Buffer};

use crate::interface::{Modes, Resource};
use crate::ir::{Body, Op, Shader};
use crate::reference::world::{
    Attributes, Binding, Cause, Device, Draw, Emission, Executor, Fragment, InputPrimitive, Patch,
    Quad, RasterPrimitive, Trap, Vertex,
};
use flow::Stop;
use lanes::{Layout, Subgroup};
use shadow::Shadow;
use stage::Io;

/// Called before each word of a buffer is accessed.
pub type AccessHook<'a> = &'a mut dyn FnMut(&mut Device, Access);

/// More invocations than any chip puts in a workgroup or a patch.
const MAX_GROUP: usize = 4096;
/// More shared or private memory than any chip has.
const MAX_MEMORY: usize = 1 << 24;

/// The shader must be valid.
pub struct Interpreter<'a> {
    body: &'a Body<'a>,
    resources: &'a [Resource<'a>],
    data: &'a [u8],
    modes: Modes,
    layout: Layout,
    subgroup_size: usize,
    /// How many bytes of shared memory or of a buffer the shadow treats as one.
    grain: usize,
    /// Present in a strict run.
    shadow: Option<Shadow>,
    hook: Option<AccessHook<'a>>,
    witnesses: Box<[Option<u64>]>,
    work: u64,
}

/// One subgroup's view of everything, while it runs.
struct Run<'r, 'a, 'i> {
    interpreter: &'r mut Interpreter<'a>,
    body: &'a Body<'a>,
    lanes: &'r mut Subgroup,
    device: &'r mut Device,
    io: &'r mut Io<'i>,
    shared: &'r mut [u8],
}

impl<'a> Interpreter<'a> {
    /// With subgroups of 32.
    pub fn new(shader: &'a Shader<'_>) -> Self {
        Self {
            body: &shader.body,
            resources: &shader.resources,
            data: &shader.data,
            modes: shader.modes,
            layout: Layout::of(&shader.body),
            subgroup_size: 32,
            grain: memory::narrowest_access(&shader.body),
            shadow: None,
            hook: None,
            work: 0,
            witnesses: vec![None; shader.body.len()].into(),
        }
    }

    /// Whole quads, from 4 to 64 lanes.
    pub fn with_subgroup_size(self, lanes: u32) -> Self {
        Self { subgroup_size: lanes.clamp(4, 64) as usize / 4 * 4, ..self }
    }

    /// Leaves undefined outputs unwritten, and traps when an undefined value would steer the run.
    /// Reads outside a uniform buffer or an array trap too, instead of giving 0.
    pub fn strict(self) -> Self {
        Self { shadow: Some(Shadow::default()), ..self }
    }

    pub fn with_hook(self, hook: AccessHook<'a>) -> Self {
        Self { hook: Some(hook), ..self }
    }

    /// For each instruction that has run, one lane's latest result, or 0 if it has none.
    /// `Else` and `End` do not count as running.
    pub fn witnesses(&self) -> &[Option<u64>] {
        &self.witnesses
    }

    /// How many instructions have run, counting each lane.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The words or smaller pieces of storage buffers that a strict run wrote, by byte offset, and whether
    /// each is defined.
    pub fn written_words(&self) -> impl Iterator<Item = (Binding, u32, bool)> {
        self.shadow.iter().flat_map(Shadow::written_words)
    }

    /// Runs invocations that share nothing.
    fn run_batch(&mut self, device: &mut Device, io: &mut Io, count: usize) -> Result<(), Trap> {
        let mut lanes = Subgroup::new(self.body, &self.layout, count.min(self.subgroup_size))?;
        for first in (0..count).step_by(self.subgroup_size) {
            lanes.start(first, (count - first).min(self.subgroup_size), io);
            self.shadow.iter_mut().for_each(Shadow::start_group);
            while self.resume(&mut lanes, device, io, &mut [])? == Stop::Barrier {}
        }
        Ok(())
    }

    /// Runs a workgroup or a patch: each subgroup in turn, as far as its next barrier.
    fn run_group(&mut self, device: &mut Device, io: &mut Io, count: usize) -> Result<(), Trap> {
        let shared_bytes = self.modes.shared_bytes as usize;
        if count > MAX_GROUP || shared_bytes > MAX_MEMORY {
            return Err(Cause::Unsupported("so large a workgroup".into()).into());
        }
        let mut shared = vec![0; shared_bytes];
        self.shadow.iter_mut().for_each(Shadow::start_group);
        let mut waiting = Vec::new();
        for first in (0..count).step_by(self.subgroup_size) {
            let width = (count - first).min(self.subgroup_size);
            let mut lanes = Subgroup::new(self.body, &self.layout, width)?;
            lanes.start(first, width, io);
            if self.resume(&mut lanes, device, io, &mut shared)? == Stop::Barrier {
                waiting.push(lanes);
            }
        }
        while !waiting.is_empty() {
            for mut lanes in core::mem::take(&mut waiting) {
                if self.resume(&mut lanes, device, io, &mut shared)? == Stop::Barrier {
                    waiting.push(lanes);
                }
            }
        }
        Ok(())
    }

    fn resume(
        &mut self,
        lanes: &mut Subgroup,
        device: &mut Device,
        io: &mut Io,
        shared: &mut [u8],
    ) -> Result<Stop, Trap> {
        self.shadow.iter_mut().for_each(Shadow::start_turn);
        Run { body: self.body, interpreter: self, lanes, device, io, shared }.run()
    }
}

impl Run<'_, '_, '_> {
    fn is_strict(&self) -> bool {
        self.interpreter.shadow.is_some()
    }

    /// In a strict run, traps if any of `lanes` is active.
    fn forbid(&self, lanes: u64, what: &'static str) -> Result<(), Cause> {
        match self.is_strict() && lanes & self.lanes.active != 0 {
            true => Err(Cause::Undefined(what)),
            false => Ok(()),
        }
    }
}

fn misplaced(op: Op) -> Cause {
    Cause::Fault(alloc::format!("{op:?} has no meaning here"))
}

impl Executor for Interpreter<'_> {
    fn vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        let mut outputs = vec![Attributes::default(); vertices.len()];
        let mut io = Io::Vertex { draw, vertices, outputs: &mut outputs };
        self.run_batch(device, &mut io, vertices.len())?;
        Ok(outputs)
    }

    fn control(&mut self, device: &mut Device, input: &InputPrimitive) -> Result<Patch, Trap> {
        let count = self.modes.output_vertices as usize;
        let vertices = vec![Attributes::default(); count.min(MAX_GROUP)];
        let mut patch = Patch { id: input.id, vertices, shared: Attributes::default() };
        self.run_group(device, &mut Io::Control { input, patch: &mut patch }, count)?;
        Ok(patch)
    }

    fn evaluate(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap> {
        let mut outputs = vec![Attributes::default(); points.len()];
        let mut io = Io::Evaluation { patch, points, outputs: &mut outputs };
        self.run_batch(device, &mut io, points.len())?;
        Ok(outputs)
    }

    fn geometry(
        &mut self,
        device: &mut Device,
        primitives: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap> {
        let invocations = (self.modes.invocations as usize).clamp(1, MAX_GROUP);
        let count = primitives.len() * invocations;
        let mut emitters = vec![stage::Emitter::default(); count];
        let mut io = Io::Geometry { primitives, invocations, emitters: &mut emitters };
        self.run_batch(device, &mut io, count)?;
        Ok(emitters.into_iter().map(|emitter| emitter.emissions).collect())
    }

    fn fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        let blank = |mask: u32| Fragment { discarded: mask == 0, ..Fragment::default() };
        let mut results: Vec<_> = quads.iter().map(|quad| quad.coverage.map(blank)).collect();
        let mut io = Io::Fragment { primitive, quads, fragments: results.as_flattened_mut() };
        self.run_batch(device, &mut io, 4 * quads.len())?;
        Ok(results)
    }

    fn dispatch(&mut self, device: &mut Device, workgroups: [u32; 3]) -> Result<(), Trap> {
        let size = self.modes.workgroup_size.map(|size| size.max(1));
        let count = size.iter().fold(1, |count: usize, &size| count.saturating_mul(size as usize));
        for z in 0..workgroups[2] {
            for y in 0..workgroups[1] {
                for x in 0..workgroups[0] {
                    let mut io = Io::Compute { size, workgroup: [x, y, z], workgroups };
                    self.run_group(device, &mut io, count)?;
                }
            }
        }
        Ok(())
    }
}
