//! Geometry programs, their two rings and their copy shaders.

use alloc::vec;
use alloc::vec::Vec;

use super::{Driver, words};
use crate::chip::terascale::{FlowOp, MemoryOp};
use crate::reference::terascale::simulate::{POISON, each, fault};
use crate::reference::world::{Attributes, Device, Emission, InputPrimitive, Trap};
use crate::state::TeraScaleState;

const RINGS: [MemoryOp; 4] = [MemoryOp::Ring, MemoryOp::Ring1, MemoryOp::Ring2, MemoryOp::Ring3];
/// The register and channel of each input vertex's offset.
const VERTEX_OFFSETS: [(usize, usize); 6] = [(0, 0), (0, 1), (0, 3), (1, 0), (1, 1), (1, 2)];

/// An emitted vertex: where it goes among the results, its stream, and its words in the ring.
struct Emitted {
    list: usize,
    place: usize,
    stream: u32,
    words: Vec<u32>,
}

impl Driver {
    pub(super) fn run_geometry(
        &mut self,
        device: &mut Device,
        primitives: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap> {
        let invocations = 0..self.state.invocations;
        let threads = primitives.iter().flat_map(|it| invocations.clone().map(move |id| (it, id)));
        let threads: Vec<_> = threads.collect();
        let (mut lists, mut emitted) = (Vec::new(), Vec::new());
        for batch in threads.chunks(self.wavefront()) {
            self.start_geometry(batch);
            self.run(false, device, None)?;
            self.wave.end_geometry(self.machine.chip)?;
            let first = lists.len();
            lists.resize_with(first + batch.len(), Vec::new);
            self.collect_emissions(first, &mut lists, &mut emitted)?;
        }
        self.stream_output.clear();
        for stream in 0..RINGS.len() as u32 {
            let vertices: Vec<_> = emitted.iter().filter(|it| it.stream == stream).collect();
            for batch in vertices.chunks(self.wavefront()) {
                for (vertex, outputs) in batch.iter().zip(self.copy_out(device, batch)?) {
                    lists[vertex.list][vertex.place] = Emission::Vertex { stream, outputs };
                }
            }
        }
        Ok(lists)
    }

    fn start_geometry(&mut self, threads: &[(&InputPrimitive, u32)]) {
        self.wave.start(&self.machine, threads.len());
        let has_id =
            self.settings.strip_adjacency || self.inputs.iter().any(|it| it.register.is_some());
        let ring = &mut self.memories.ring;
        ring.clear();
        for (lane, &(primitive, invocation)) in threads.iter().enumerate() {
            // In a strip, the hardware starts an odd triangle at what OpenGL calls its second corner.
            let is_turned = self.settings.strip_adjacency
                && primitive.vertices.len() == VERTEX_OFFSETS.len()
                && primitive.id % 2 == 1;
            let (last, first) = primitive.vertices.split_at(if is_turned { 2 } else { 0 });
            for (vertex, (register, channel)) in first.iter().chain(last).zip(VERTEX_OFFSETS) {
                self.wave.preload(register, channel, lane, &[ring.len() as u32 / 4]);
                let mut item = vec![POISON; self.settings.input_ring_words as usize];
                for (first, component, attribute) in words(&self.inputs, |it| it.ring_word) {
                    item.get_mut(first + component)
                        .into_iter()
                        .for_each(|it| *it = vertex.get(attribute));
                }
                ring.extend(item.into_iter().flat_map(u32::to_le_bytes));
            }
            if has_id {
                self.wave.preload(0, 2, lane, &[primitive.id]);
            }
            if self.machine.chip.is_evergreen_or_later() {
                self.wave.preload(1, 3, lane, &[invocation]);
            }
        }
    }

    /// Appends each lane's emits and cuts to its list, from `first` on. A vertex is still empty.
    fn collect_emissions(
        &self,
        first: usize,
        lists: &mut [Vec<Emission>],
        emitted: &mut Vec<Emitted>,
    ) -> Result<(), Trap> {
        let TeraScaleState { output_vertex_words: vertex_words, output_ring_words, .. } =
            self.settings;
        let mut counts = [[0; RINGS.len()]; 64];
        for event in &self.wave.events {
            let ring = *RINGS
                .get(usize::from(event.stream))
                .ok_or_else(|| fault("there are four streams"))?;
            let stream = u32::from(event.stream);
            for lane in each(event.lanes) {
                let (list, counts) = (&mut lists[first + lane], &mut counts[lane]);
                if event.op != FlowOp::CutVertex
                    && counts.iter().sum::<u32>() < self.state.output_vertices
                {
                    if self.state.streams >> stream & 1 == 0 {
                        return Err(fault(format_args!("stream {stream} has no ring")).into());
                    }
                    let start = counts[stream as usize] * vertex_words;
                    counts[stream as usize] += 1;
                    let word = |at| {
                        self.wave
                            .written
                            .get(&(ring, lane, at))
                            .filter(|_| at < output_ring_words)
                            .map_or(POISON, |&word| word)
                    };
                    let words = (start..start + vertex_words).map(word).collect();
                    emitted.push(Emitted { list: first + lane, place: list.len(), stream, words });
                    list.push(Emission::Vertex { stream, outputs: Attributes::default() });
                }
                if event.op != FlowOp::EmitVertex {
                    list.push(Emission::EndPrimitive { stream });
                }
            }
        }
        Ok(())
    }

    /// Runs the copy shader on vertices of one stream. Only stream 0 is exported, so the others'
    /// outputs come straight from the ring.
    fn copy_out(
        &mut self,
        device: &mut Device,
        batch: &[&Emitted],
    ) -> Result<Vec<Attributes>, Trap> {
        if let Some(copy) = &self.copy {
            self.wave.start(copy, batch.len());
            let ring = &mut self.memories.ring;
            ring.clear();
            for (lane, vertex) in batch.iter().enumerate() {
                self.wave.preload(0, 0, lane, &[vertex.stream << 30 | (ring.len() as u32 / 4)]);
                ring.extend(vertex.words.iter().flat_map(|word| word.to_le_bytes()));
            }
            self.run(true, device, None)?;
            self.collect_stream_output(batch.len())?;
            if batch.iter().all(|vertex| vertex.stream == 0) {
                return Ok(self.exported_vertices(batch.len())?);
            }
        }
        let from_ring = |vertex: &&Emitted| {
            let mut outputs = Attributes::default();
            for (first, component, attribute) in words(&self.outputs, |it| it.ring_word) {
                outputs.set(
                    attribute,
                    vertex.words.get(first + component).map_or(POISON, |&word| word),
                );
            }
            outputs
        };
        Ok(batch.iter().map(from_ring).collect())
    }
}
