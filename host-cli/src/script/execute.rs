//! Carries out a script's commands.

use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{Attributes, Binding, Device, Draw, Vertex};

use super::Script;
use super::command::{Buffer, Command, Region};
use super::values::{Comparison, Tolerance, Values};
use super::vertex_data::Table;
use crate::failure::{Failure, Result};
use crate::rasterizer::{Pipeline, Topology};

struct State<'a, 's> {
    script: &'a Script<'a>,
    pipeline: &'a mut Pipeline<'s>,
    clear_color: [f32; 4],
    clear_depth: f32,
    patch_vertices: u32,
    tolerance: [Tolerance; 4],
}

/// Stops at the first command or probe that fails.
pub fn execute(script: &Script<'_>, pipeline: &mut Pipeline<'_>) -> Result<()> {
    // Buffers have their final size from the start, since a shader can ask for it.
    for (buffer, size) in script.commands.iter().filter_map(|(_, command)| command.buffer_size()) {
        let bytes = contents(&mut pipeline.device, buffer);
        bytes.resize(bytes.len().max(size), 0);
    }
    let mut state = State {
        script,
        pipeline,
        clear_color: [0.0; 4],
        clear_depth: 1.0,
        patch_vertices: 3,
        tolerance: Default::default(),
    };
    script.commands.iter().try_for_each(|(line, command)| {
        state.perform(command).map_err(|failure| failure.at_line(script.text, *line))
    })
}

fn contents(device: &mut Device, buffer: Buffer) -> &mut Vec<u8> {
    match buffer {
        Buffer::Uniform(binding) => device.uniform_buffers.entry(binding).or_default(),
        Buffer::Storage(binding) => device.storage_buffers.entry(binding).or_default(),
        Buffer::Push => &mut device.push_constants,
    }
}

impl State<'_, '_> {
    fn perform(&mut self, command: &Command) -> Result<()> {
        let framebuffer = &mut self.pipeline.framebuffer;
        match *command {
            Command::ClearColor(color) => self.clear_color = color,
            Command::ClearDepth(depth) => self.clear_depth = depth,
            Command::Clear => framebuffer.clear(self.clear_color, self.clear_depth),
            Command::Reserve(..) => {}
            Command::Write(to, ref values) => values.write(contents(&mut self.pipeline.device, to)),
            Command::FrontFace(winding) => self.pipeline.front_face = winding,
            Command::DepthTest(enabled) => framebuffer.depth_test.enabled = enabled,
            Command::DepthWrite(writes) => framebuffer.depth_test.writes = writes,
            Command::DepthComparison(passes) => framebuffer.depth_test.passes = passes,
            Command::PatchVertices(count) => self.patch_vertices = count,
            Command::Tolerance(tolerance) => self.tolerance = tolerance,
            Command::DrawRectangle { in_pixels, as_patch, rectangle } => {
                self.draw_rectangle(rectangle, in_pixels, as_patch)?;
            }
            Command::DrawArrays { topology, first, count, instances } => {
                self.draw_arrays(topology, first, count, instances)?;
            }
            Command::Compute(workgroups) => self.pipeline.dispatch(workgroups)?,
            Command::Texture(binding, ref command) => {
                command.perform(&mut self.pipeline.device, binding, self.tolerance)?;
            }
            Command::ProbePixels { region, ref expected } => self.probe_pixels(region, expected)?,
            Command::ProbeBuffer { binding, comparison, ref values } => {
                self.probe_buffer(binding, comparison, values)?;
            }
        }
        Ok(())
    }

    fn draw_rectangle(
        &mut self,
        rectangle: [f32; 4],
        in_pixels: bool,
        as_patch: bool,
    ) -> Result<()> {
        let [mut x, mut y, mut width, mut height] = rectangle;
        if in_pixels {
            let [across, down] = self.pipeline.framebuffer.size.map(|side| side as f32);
            (x, y) = (x / across * 2.0 - 1.0, y / down * 2.0 - 1.0);
            (width, height) = (width / across * 2.0, height / down * 2.0);
        }
        let corner = |index: u32| {
            let x = if index % 2 == 1 { x + width } else { x };
            let y = if index >= 2 { y + height } else { y };
            let mut inputs = Attributes::default();
            inputs.set_floats(Attribute::GENERIC, &[x, y, 0.0, 1.0]);
            Vertex { index, inputs }
        };
        self.pipeline.device.vertex_buffer = None;
        let topology = if as_patch { Topology::Patches(4) } else { Topology::TriangleStrip };
        self.pipeline.draw(topology, &Draw::default(), &[0, 1, 2, 3].map(corner))
    }

    fn draw_arrays(
        &mut self,
        topology: Topology,
        first: u32,
        count: u32,
        instances: u32,
    ) -> Result<()> {
        let topology = match topology {
            Topology::Patches(_) => Topology::Patches(self.patch_vertices as usize),
            other => other,
        };
        let vertex = |index: u32| {
            let row = |table: &Table| table.rows.get(index as usize).cloned();
            let inputs = self.script.vertices.as_ref().map_or(Some(Attributes::default()), row);
            let missing = || Failure::new(format!("`[vertex data]` has no vertex {index}"));
            Ok(Vertex { index, inputs: inputs.ok_or_else(missing)? })
        };
        let vertices = (first..first + count).map(vertex).collect::<Result<Vec<_>>>()?;
        self.pipeline.device.vertex_buffer =
            self.script.vertices.as_ref().map(|table| table.bytes.clone());
        (0..instances).try_for_each(|instance_id| {
            let draw = Draw { base_vertex: first, instance_id, ..Draw::default() };
            self.pipeline.draw(topology, &draw, &vertices)
        })
    }

    fn probe_pixels(&self, region: Region, expected: &[f32]) -> Result<()> {
        let framebuffer = &self.pipeline.framebuffer;
        let [across, down] = framebuffer.size;
        let [left, top, width, height] = match region {
            Region::All => [0, 0, across, down],
            Region::Rectangle(rectangle) => rectangle,
        };
        if left.saturating_add(width) > across || top.saturating_add(height) > down {
            return Err(Failure::new(format!("the probe leaves the {across}x{down} framebuffer")));
        }
        for pixel in (top..top + height).flat_map(|y| (left..left + width).map(move |x| [x, y])) {
            let found = &framebuffer.color(pixel)[..expected.len()];
            if !self.near(found, expected) {
                let text = format!("pixel {pixel:?} is {found:.3?}, expected {expected:?}");
                return Err(Failure::new(text));
            }
        }
        Ok(())
    }

    fn near(&self, found: &[f32], expected: &[f32]) -> bool {
        let mut channels = found.iter().zip(expected).zip(self.tolerance);
        channels
            .all(|((&found, &expected), tolerance)| tolerance.allows(found.into(), expected.into()))
    }

    fn probe_buffer(
        &self,
        binding: Binding,
        comparison: Comparison,
        values: &Values,
    ) -> Result<()> {
        let buffer = self.pipeline.device.storage_buffers.get(&binding);
        let buffer =
            buffer.ok_or_else(|| Failure::new(format!("no storage buffer at {binding}")))?;
        for (offset, component, given) in values.placed() {
            let outside =
                || Failure::new(format!("the probe leaves the {}-byte buffer", buffer.len()));
            let found = values.scalar.number(values.read(buffer, offset).ok_or_else(outside)?);
            let given = values.scalar.number(given);
            if !comparison.holds(found, given, self.tolerance[component]) {
                return Err(Failure::new(format!("byte {offset} holds {found}, against {given}")));
            }
        }
        Ok(())
    }
}
