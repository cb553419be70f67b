//! The fixed-function stages around the shaders, with Vulkan's conventions.

mod assembly;
mod clip;
mod coverage;
mod framebuffer;
mod raster;
mod tessellator;

use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{
    Attributes, Cause, Device, Draw, Emission, Executor, InputPrimitive, Trap, Vertex,
};
use warpsmith::{Primitive, Spacing, Stage, State, Winding};

pub use self::assembly::Topology;
pub use self::framebuffer::Framebuffer;
use self::raster::Rasterizer;
use self::tessellator::Tessellator;
use crate::failure::{Failure, Result};

/// Bounds the memory for the vertices that a geometry shader makes.
const MAX_EMITTED_AT_ONCE: usize = 1 << 16;

pub struct Shader<'s> {
    pub stage: Stage,
    pub state: State,
    pub reads_primitive_id: bool,
    pub executor: Box<dyn Executor + 's>,
}

pub struct Pipeline<'s> {
    shaders: [Option<Shader<'s>>; Stage::ALL.len()],
    pub device: Device,
    pub framebuffer: Framebuffer,
    pub front_face: Winding,
}

/// Primitives of one kind, as lists of indices into shared vertices.
struct Mesh {
    kind: Primitive,
    vertices: Vec<Attributes>,
    primitives: Vec<Vec<usize>>,
    /// The id of all of the primitives, if they do not count up from 0.
    id: Option<u32>,
    /// The stage that made the vertices.
    stage: Stage,
}

impl Mesh {
    fn inputs(&self) -> impl Iterator<Item = InputPrimitive> {
        self.primitives.iter().zip(0..).map(|(indices, id)| InputPrimitive {
            id: self.id.unwrap_or(id),
            vertices: indices.iter().map(|&index| self.vertices[index].clone()).collect(),
        })
    }
}

fn missing(stage: Stage) -> Failure {
    Failure::new(format!("this needs a {stage} shader"))
}

fn trapped(stage: Stage) -> impl Fn(Trap) -> Failure {
    move |trap| {
        let text = format!("{stage} shader: {trap}");
        match trap.cause {
            Cause::Unsupported(_) => Failure::unsupported(text),
            _ => Failure::new(text),
        }
    }
}

impl<'s> Pipeline<'s> {
    pub fn new(shaders: Vec<Shader<'s>>, size: [u32; 2]) -> Self {
        let mut by_stage = [const { None }; Stage::ALL.len()];
        for shader in shaders {
            let index = shader.stage as usize;
            by_stage[index] = Some(shader);
        }
        Self {
            shaders: by_stage,
            device: Device::default(),
            framebuffer: Framebuffer::new(size),
            front_face: Winding::CounterClockwise,
        }
    }

    fn state(&self, stage: Stage) -> Option<State> {
        self.shaders[stage as usize].as_ref().map(|shader| shader.state)
    }

    fn call<T>(
        &mut self,
        stage: Stage,
        work: impl FnOnce(&mut dyn Executor, &mut Device) -> std::result::Result<T, Trap>,
    ) -> Result<T> {
        let shader = self.shaders[stage as usize].as_mut().ok_or_else(|| missing(stage))?;
        work(&mut *shader.executor, &mut self.device).map_err(trapped(stage))
    }

    pub fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<()> {
        self.call(Stage::Compute, |shader, device| shader.dispatch(device, workgroups))
    }

    /// Draws one instance.
    pub fn draw(&mut self, topology: Topology, draw: &Draw, vertices: &[Vertex]) -> Result<()> {
        let mesh = self.shade_vertices(topology, draw, vertices)?;
        match (topology, self.state(Stage::TessEvaluation)) {
            (Topology::Patches(_), _) => {
                mesh.inputs().try_for_each(|patch| self.tessellate(&patch))
            }
            (_, Some(_)) => Err(Failure::new("tessellation shaders need patches")),
            (_, None) => self.finish(&mesh),
        }
    }

    fn shade_vertices(
        &mut self,
        topology: Topology,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Mesh> {
        let (stage, primitives) = (Stage::Vertex, topology.assemble(vertices.len()));
        let mut mesh =
            Mesh { kind: topology.primitive(), primitives, vertices: Vec::new(), id: None, stage };
        if !self.shaders[stage as usize].as_ref().is_some_and(|shader| shader.reads_primitive_id) {
            mesh.vertices =
                self.call(stage, |shader, device| shader.vertices(device, draw, vertices))?;
            return Ok(mesh);
        }
        // Then no two primitives can share a vertex.
        for (indices, primitive_id) in mesh.primitives.iter_mut().zip(0..) {
            let (own, draw) = (
                Vec::from_iter(indices.iter().map(|&at| vertices[at].clone())),
                &Draw { primitive_id, ..*draw },
            );
            *indices = (mesh.vertices.len()..).take(own.len()).collect();
            mesh.vertices
                .extend(self.call(stage, |shader, device| shader.vertices(device, draw, &own))?);
        }
        Ok(mesh)
    }

    fn tessellator(&self) -> Result<Tessellator> {
        let [control, evaluation] = [Stage::TessControl, Stage::TessEvaluation]
            .map(|stage| self.state(stage).ok_or_else(|| missing(stage)));
        let (control, evaluation) = (control?, evaluation?);
        let domain = evaluation.domain.or(control.domain);
        Ok(Tessellator {
            domain: domain.ok_or_else(|| Failure::new("no tessellation shader gives a domain"))?,
            spacing: evaluation.spacing.or(control.spacing).unwrap_or(Spacing::Equal),
            winding: evaluation.winding.or(control.winding).unwrap_or(Winding::CounterClockwise),
            point_mode: evaluation.point_mode || control.point_mode,
        })
    }

    fn tessellate(&mut self, input: &InputPrimitive) -> Result<()> {
        let tessellator = self.tessellator()?;
        self.device.domain = tessellator.domain;
        let patch =
            self.call(Stage::TessControl, |shader, device| shader.control(device, input))?;
        let levels = &patch.shared;
        let tessellation = tessellator
            .run(levels.floats(Attribute::TESS_OUTER), levels.floats(Attribute::TESS_INNER));
        if tessellation.points.is_empty() {
            return Ok(());
        }
        let stage = Stage::TessEvaluation;
        let vertices = self
            .call(stage, |shader, device| shader.evaluate(device, &patch, &tessellation.points))?;
        let (kind, primitives) = (tessellator.primitive(), tessellation.primitives);
        self.finish(&Mesh { kind, vertices, primitives, id: Some(input.id), stage })
    }

    /// Runs the geometry shader, if there is one, and all that follows it.
    fn finish(&mut self, mesh: &Mesh) -> Result<()> {
        let stage = Stage::Geometry;
        let Some(state) = self.state(stage) else { return self.rasterize(mesh) };
        if state.input_primitive != Some(mesh.kind) {
            return Err(Failure::new(format!("the geometry shader does not take {}", mesh.kind)));
        }
        let inputs: Vec<InputPrimitive> = mesh.inputs().collect();
        let kind = state.output_primitive.unwrap_or(Primitive::Points);
        let most_emitted = (state.invocations * state.output_vertices).max(1) as usize;
        let mut batches = inputs.chunks(MAX_EMITTED_AT_ONCE.div_ceil(most_emitted));
        batches.try_for_each(|inputs| self.amplify(inputs, kind))
    }

    fn amplify(&mut self, inputs: &[InputPrimitive], kind: Primitive) -> Result<()> {
        let stage = Stage::Geometry;
        let outputs = self.call(stage, |shader, device| shader.geometry(device, inputs))?;
        for emissions in &outputs {
            for strip in emissions.split(|it| matches!(it, Emission::EndPrimitive { stream: 0 })) {
                let vertices: Vec<Attributes> =
                    strip.iter().filter_map(rasterized_vertex).collect();
                let primitives = Topology::strip_of(kind).assemble(vertices.len());
                self.rasterize(&Mesh { kind, vertices, primitives, id: Some(0), stage })?;
            }
        }
        Ok(())
    }

    fn rasterize(&mut self, mesh: &Mesh) -> Result<()> {
        let vertex_state = self.state(mesh.stage).unwrap_or_default();
        let Some(shader) = &mut self.shaders[Stage::Fragment as usize] else { return Ok(()) };
        let mut rasterizer = Rasterizer {
            shader,
            device: &mut self.device,
            framebuffer: &mut self.framebuffer,
            front_face: self.front_face,
            vertex_state,
        };
        for (indices, id) in mesh.primitives.iter().zip(0..) {
            let corners = assembly::without_adjacency(mesh.kind, indices);
            let corners: Vec<&Attributes> = corners.map(|index| &mesh.vertices[index]).collect();
            rasterizer.draw(&corners, mesh.id.unwrap_or(id)).map_err(trapped(Stage::Fragment))?;
        }
        Ok(())
    }
}

/// Only stream 0 goes on to the rasteriser.
fn rasterized_vertex(emission: &Emission) -> Option<Attributes> {
    match emission {
        Emission::Vertex { stream: 0, outputs } => Some(outputs.clone()),
        _ => None,
    }
}
