//! Vertex programs, and the exports that copy shaders share with them.

use alloc::vec;
use alloc::vec::Vec;

use super::{Driver, words};
use crate::chip::terascale::{ExportKind, MemoryOp};
use crate::interface::FEEDBACK_BUFFERS;
use crate::reference::terascale::simulate::{POISON, fault};
use crate::reference::world::{Attributes, Cause, Device, Draw, Trap, Vertex};
use crate::state::{Semantic, UsedVector};

const FIRST_POSITION: u32 = 60;

/// The hardware has these two in fixed channels of the miscellaneous position vector.
fn first_channel(output: &UsedVector) -> usize {
    match output.semantic {
        Semantic::EdgeFlag => 1,
        Semantic::Layer => 2,
        Semantic::Viewport => 3,
        _ => 0,
    }
}

impl Driver {
    pub(super) fn run_vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        let registers = self.inputs.iter().filter_map(|input| input.register).max().unwrap_or(0);
        let has_id = self.inputs.iter().any(|input| input.semantic == Semantic::PrimitiveId);
        let primitive_id = if has_id { draw.primitive_id } else { POISON };
        let mut outputs = Vec::with_capacity(vertices.len());
        self.stream_output.clear();
        for batch in vertices.chunks(self.vertices_in_a_batch()) {
            let patch =
                self.settings.feeds_tessellation.then(|| self.start_patch_inputs(batch.len()));
            let patch = patch.transpose()?;
            self.wave.start(&self.machine, batch.len());
            let mut fetched = vec![[POISON; 64]; 4 * registers as usize];
            for (lane, vertex) in batch.iter().enumerate() {
                let in_group = patch.map_or(POISON, |patch| patch.vertex_in_group(lane));
                self.wave.preload(
                    0,
                    0,
                    lane,
                    &[vertex.index, in_group, primitive_id, draw.instance_id],
                );
                for (register, component, attribute) in
                    words(&self.inputs, |it| it.register.filter(|&register| register > 0))
                {
                    fetched[4 * (register - 1) + component][lane] = vertex.inputs.get(attribute);
                }
            }
            let has_fetch_shader =
                self.machine.fetch_shader.is_some() && device.vertex_buffer.is_some();
            self.wave.fetched = (!has_fetch_shader).then_some(fetched);
            self.run(false, device, None)?;
            outputs.extend(match &patch {
                Some(patch) => self.patch_inputs(patch)?,
                None => self.finished_vertices(batch.len())?,
            });
        }
        Ok(outputs)
    }

    /// What a vertex or evaluation program left for a geometry program or the rasteriser.
    pub(super) fn finished_vertices(&mut self, lanes: usize) -> Result<Vec<Attributes>, Cause> {
        self.collect_stream_output(lanes)?;
        match self.settings.feeds_geometry {
            true => self.ring_vertices(lanes),
            false => self.exported_vertices(lanes),
        }
    }

    fn ring_vertices(&self, lanes: usize) -> Result<Vec<Attributes>, Cause> {
        let written = &self.wave.written;
        if written
            .keys()
            .any(|&(op, _, word)| op == MemoryOp::Ring && word >= self.settings.input_ring_words)
        {
            return Err(fault("a vertex is written past the ring's item size"));
        }
        let mut vertices = vec![Attributes::default(); lanes];
        for (first, component, attribute) in words(&self.outputs, |it| it.ring_word) {
            for (lane, outputs) in vertices.iter_mut().enumerate() {
                if let Some(&bits) =
                    written.get(&(MemoryOp::Ring, lane, (first + component) as u32))
                {
                    outputs.set(attribute, bits);
                }
            }
        }
        Ok(vertices)
    }

    pub(super) fn collect_stream_output(&mut self, lanes: usize) -> Result<(), Cause> {
        let first = self.stream_output.len();
        self.stream_output.resize_with(first + lanes, Default::default);
        for (&(op, lane, word), &bits) in self.wave.written.range((MemoryOp::Stream0, 0, 0)..) {
            let number = match (op as usize).checked_sub(MemoryOp::Stream0Buf0 as usize) {
                Some(with_stream) => with_stream,
                None => op as usize - MemoryOp::Stream0 as usize,
            };
            let (stream, buffer) = (number / FEEDBACK_BUFFERS, number % FEEDBACK_BUFFERS);
            if !self.feedback.contains(&(stream as u32, buffer as u32)) {
                return Err(fault(format_args!("{op} writes a buffer that is not enabled")));
            }
            if 4 * word >= self.feedback_strides[buffer] {
                return Err(fault(format_args!("{op} writes past its buffer's stride")));
            }
            self.stream_output[first + lane].insert((op, word), bits);
        }
        Ok(())
    }

    pub(super) fn exported_vertices(&self, lanes: usize) -> Result<Vec<Attributes>, Cause> {
        let (wave, settings) = (&self.wave, &self.settings);
        if !wave.is_done(ExportKind::Position) || !wave.is_done(ExportKind::Parameter) {
            return Err(fault("the program ends before its positions and parameters are done"));
        }
        self.expect_exports(
            ExportKind::Position,
            FIRST_POSITION..FIRST_POSITION + settings.position_exports,
        )?;
        self.expect_exports(ExportKind::Parameter, 0..settings.parameter_exports)?;
        let mut vertices = vec![Attributes::default(); lanes];
        for output in &self.outputs {
            let places = [
                output.export.map(|base| (ExportKind::Position, base, first_channel(output))),
                output.parameter.map(|base| (ExportKind::Parameter, base, 0)),
            ];
            for (kind, base, first) in places.into_iter().flatten() {
                for (channel, attribute) in (first..).zip(output.attributes()) {
                    let Some(attribute) = attribute else { continue };
                    for (lane, outputs) in vertices.iter_mut().enumerate() {
                        let bits =
                            wave.exported(kind, base as u16, channel, lane).unwrap_or(POISON);
                        if outputs.written().contains(attribute) && outputs.get(attribute) != bits {
                            return Err(fault(
                                "an output differs as a position and as a parameter",
                            ));
                        }
                        outputs.set(attribute, bits);
                    }
                }
            }
        }
        Ok(vertices)
    }

    /// The chip waits for as many exports as it was told of, and has room for no more.
    fn expect_exports(&self, kind: ExportKind, told: core::ops::Range<u32>) -> Result<(), Cause> {
        let made =
            self.wave.exports.keys().filter(|it| it.0 == kind).map(|&(_, base)| u32::from(base));
        match made.eq(told.clone()) {
            true => Ok(()),
            false => Err(fault(format_args!(
                "the {kind} exports are not the {} that the state gives",
                told.len()
            ))),
        }
    }
}
