//! Vertex programs, and the exports that copy shaders share with them.

use alloc::vec;
use alloc::vec::Vec;

use super::geometry::ring_vectors;
use super::{Driver, Vector, distances, locations, packed, parameters, places, vector};
use crate::chip::terascale::{ExportKind, MemoryOp};
use crate::interface::Attribute;
use crate::reference::terascale::simulate::{POISON, fault};
use crate::reference::world::{Attributes, Cause, Device, Draw, Trap, Vertex};

const FIRST_POSITION: u16 = 60;
const MISCELLANEOUS: Vector =
    [Some(Attribute::POINT_SIZE), None, Some(Attribute::LAYER), Some(Attribute::VIEWPORT)];

impl Driver {
    pub(super) fn run_vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        let inputs = packed(locations(), &self.usage.inputs);
        let mut outputs = Vec::with_capacity(vertices.len());
        self.stream_output.clear();
        for batch in vertices.chunks(self.wavefront()) {
            self.wave.start(&self.machine, batch.len());
            self.wave.fetched = vec![[POISON; 64]; 4 * inputs.len()];
            for (lane, vertex) in batch.iter().enumerate() {
                self.wave.preload(0, 0, lane, &[vertex.index, POISON, POISON, draw.instance_id]);
                for (number, component, attribute) in places(&inputs) {
                    self.wave.fetched[4 * number + component][lane] = vertex.inputs.get(attribute);
                }
            }
            self.run(false, device, None)?;
            self.collect_stream_output(batch.len());
            if self.wave.exports.is_empty() {
                outputs.extend((0..batch.len()).map(|lane| self.ring_outputs(lane)));
            } else {
                outputs.extend(self.exported_vertices(batch.len())?);
            }
        }
        Ok(outputs)
    }

    /// What a vertex program left for a geometry program.
    fn ring_outputs(&self, lane: usize) -> Attributes {
        let mut outputs = Attributes::default();
        for (word, attribute) in (0..).zip(ring_vectors().flatten()) {
            if let (Some(attribute), Some(&bits)) =
                (attribute, self.wave.written.get(&(MemoryOp::Ring, lane, word)))
                && self.usage.outputs.contains(attribute)
            {
                outputs.set(attribute, bits);
            }
        }
        outputs
    }

    pub(super) fn collect_stream_output(&mut self, lanes: usize) {
        let first = self.stream_output.len();
        self.stream_output.resize_with(first + lanes, Default::default);
        for (&(op, lane, word), &bits) in self.wave.written.range((MemoryOp::Stream0, 0, 0)..) {
            self.stream_output[first + lane].insert((op, word), bits);
        }
    }

    pub(super) fn exported_vertices(&self, lanes: usize) -> Result<Vec<Attributes>, Cause> {
        let (wave, used) = (&self.wave, &self.usage.outputs);
        if !wave.is_done(ExportKind::Position) || !wave.is_done(ExportKind::Parameter) {
            return Err(fault("the program ends before its positions and parameters are done"));
        }
        let mut positions = packed([vector(Attribute::POSITION, 4)].into_iter(), used);
        positions.resize(1, Vector::default());
        positions.extend(packed([MISCELLANEOUS].into_iter().chain(distances()), used));
        let parameters = packed(parameters(), used);
        let exports = [
            (ExportKind::Position, FIRST_POSITION, &positions),
            (ExportKind::Parameter, 0, &parameters),
        ];
        let mut vertices = vec![Attributes::default(); lanes];
        for (kind, first, vectors) in exports {
            for (number, component, attribute) in places(vectors) {
                for (lane, outputs) in vertices.iter_mut().enumerate() {
                    let bits = wave.exported(kind, first + number as u16, component, lane);
                    let bits = bits.unwrap_or(POISON);
                    if outputs.written().contains(attribute) && outputs.get(attribute) != bits {
                        return Err(fault("an output differs as a position and as a parameter"));
                    }
                    outputs.set(attribute, bits);
                }
            }
        }
        Ok(vertices)
    }
}
