//! The programs that pass patches through the LDS.
//!
//! Each stage runs apart, so the driver plays its neighbours. It gives every vertex a spare vector, as a
//! neighbour with more varyings would, and makes the patch the last of a group. So a program that misreads
//! a stride or its own place finds poison, or writes where the driver notices.

use alloc::vec::Vec;

use super::{Driver, words};
use crate::interface::Domain;
use crate::reference::terascale::simulate::{POISON, Status, fault};
use crate::reference::world::{Attributes, Cause, Device, InputPrimitive, Patch, Trap};
use crate::state::{Semantic, TeraScaleState, UsedVector};

/// Bytes into the driver's values.
const PATCH_LAYOUT: usize = 0x140;
const LDS_BYTES: u32 = 32 << 10;
const MOST_VERTICES: usize = 32;
const SPARE_WORDS: u32 = 4;
const GROUP_PATCHES: u32 = 3;
/// Where the hardware puts the group's factors, in the tessellator's buffer.
const FACTOR_BASE: u32 = 0x240;
/// It is not poison, which a level that the program leaves alone is.
const NO_FACTOR: [u8; 4] = (!POISON).to_le_bytes();

/// The sizes in a group of patches, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    patches: u32,
    input_vertices: u32,
    input_vertex: u32,
    output_vertices: u32,
    output_vertex: u32,
    patch_values: u32,
}

impl Layout {
    fn new(settings: &TeraScaleState, inputs: usize, outputs: usize) -> Result<Self, Cause> {
        let layouts = [(GROUP_PATCHES, SPARE_WORDS), (1, 0)].map(|(patches, spare)| Self {
            patches,
            input_vertices: inputs as u32,
            input_vertex: 4 * (settings.lds_input_words + spare),
            output_vertices: outputs as u32,
            output_vertex: 4 * (settings.lds_output_words + spare),
            patch_values: 4 * (settings.lds_patch_words + spare),
        });
        if inputs.max(outputs) > MOST_VERTICES {
            return Err(fault("a patch has at most 32 vertices"));
        }
        let fitting = layouts.into_iter().find(|layout| layout.bytes() <= LDS_BYTES);
        fitting.ok_or_else(|| fault("a patch does not fit in the 32 KiB of the LDS"))
    }

    fn input_patch(&self) -> u32 {
        self.input_vertices * self.input_vertex
    }

    fn output_patch(&self) -> u32 {
        self.output_vertices * self.output_vertex + self.patch_values
    }

    fn bytes(&self) -> u32 {
        self.patches * (self.input_patch() + self.output_patch())
    }

    /// The number of the patch that runs.
    fn place(&self) -> u32 {
        self.patches - 1
    }

    /// The number of one of its input vertices, among the group's.
    pub(super) fn vertex_in_group(&self, vertex: usize) -> u32 {
        self.place() * self.input_vertices + vertex as u32
    }

    fn input(&self, vertex: usize) -> u32 {
        self.vertex_in_group(vertex) * self.input_vertex
    }

    /// The patch's own values follow its last vertex.
    fn output(&self, vertex: usize) -> u32 {
        self.bytes() - self.output_patch() + vertex as u32 * self.output_vertex
    }

    fn driver_values(&self, domain: Domain, id: PatchId) -> [u32; 15] {
        let first_output = self.patches * self.input_patch();
        [
            self.input_patch(),
            self.input_vertex,
            self.input_vertices,
            self.output_vertices,
            self.output_patch(),
            self.output_vertex,
            first_output,
            first_output + self.output_vertices * self.output_vertex,
            0,
            0,
            0,
            0,
            id.instance_patches,
            id.reciprocal(),
            4 * levels(domain).count() as u32,
        ]
    }
}

/// The hardware's number for a patch runs on from one instance to the next.
#[derive(Clone, Copy, Default)]
struct PatchId {
    number: u32,
    /// May be 0 in a draw with one instance.
    instance_patches: u32,
}

impl PatchId {
    /// The last patch of the third instance, unless that makes too many.
    fn of(id: u32) -> Self {
        match id {
            ..0x4000_0000 => Self { number: id + 2 * (id + 1), instance_patches: id + 1 },
            _ => Self { number: id, instance_patches: 0 },
        }
    }

    fn reciprocal(self) -> u32 {
        u32::MAX.checked_div(self.instance_patches).map_or(0, |it| it.saturating_add(1))
    }
}

/// The levels that the tessellator takes, in its order, each by its word among the patch's values.
fn levels(domain: Domain) -> impl Iterator<Item = u32> {
    const FIRST_INNER: u32 = 4;
    let (outer, inner): (&[u32], _) = match domain {
        Domain::Isolines => (&[1, 0], 0),
        Domain::Triangles => (&[0, 1, 2], 1),
        Domain::Quads => (&[0, 1, 2, 3], 2),
    };
    outer.iter().copied().chain((FIRST_INNER..).take(inner))
}

/// A vector's first word, if it belongs to the patch or else to a vertex, as asked.
fn word_in(of_patch: bool) -> impl Fn(&UsedVector) -> Option<u32> {
    use Semantic::{PatchLocation, TessInner, TessOuter};
    move |it| {
        it.lds_word
            .filter(|_| matches!(it.semantic, TessOuter | TessInner | PatchLocation) == of_patch)
    }
}

impl Driver {
    /// Runs another compiler's code, which reads the layout from the resource of the constant data.
    #[cfg(feature = "internals")]
    pub fn with_layout_as_data(self) -> Self {
        Self { has_layout_as_data: true, ..self }
    }

    fn start_group(&mut self, layout: &Layout, domain: Domain, id: PatchId) {
        let values = layout.driver_values(domain, id).map(u32::to_le_bytes);
        let values = values.as_flattened();
        self.memories.driver[PATCH_LAYOUT..][..values.len()].copy_from_slice(values);
        if self.has_layout_as_data {
            self.memories.data = values.into();
        }
        self.memories.lds = POISON.to_le_bytes().repeat(layout.bytes() as usize / 4);
        self.memories.tess_factors.clear();
    }

    fn lds_word(&self, address: u32) -> u32 {
        let word = self.memories.lds.get(address as usize..).and_then(<[u8]>::first_chunk);
        word.map_or(POISON, |&bytes| u32::from_le_bytes(bytes))
    }

    /// Puts in the LDS what the program reads of a vertex or a patch, as far as that has room.
    fn put(&mut self, start: u32, words_of_room: u32, of_patch: bool, from: &Attributes) {
        let (room, _) = self.memories.lds[start as usize..].as_chunks_mut();
        for (first, component, attribute) in words(&self.inputs, word_in(of_patch)) {
            if let Some(word) = room[..words_of_room as usize].get_mut(first + component) {
                *word = from.get(attribute).to_le_bytes();
            }
        }
    }

    /// Takes from the LDS what the program writes of one, and leaves poison there.
    fn take(&mut self, start: u32, words_of_room: u32, of_patch: bool) -> Attributes {
        let (room, _) = self.memories.lds[start as usize..].as_chunks_mut();
        let mut taken = Attributes::default();
        for (first, component, attribute) in words(&self.outputs, word_in(of_patch)) {
            if let Some(word) = room[..words_of_room as usize].get_mut(first + component) {
                let bytes = core::mem::replace(word, POISON.to_le_bytes());
                taken.set(attribute, u32::from_le_bytes(bytes));
            }
        }
        taken
    }

    /// A program that feeds the LDS has no other outlet.
    fn expect_no_exports(&self) -> Result<(), Cause> {
        match self.wave.exports.is_empty() && self.wave.written.is_empty() {
            true => Ok(()),
            false => {
                Err(fault("a program before the tessellator has no exports, rings or streams"))
            }
        }
    }

    fn expect_untouched(&self, before: &[u8]) -> Result<(), Cause> {
        match self.memories.lds == before {
            true => Ok(()),
            false => Err(fault("a word of the LDS is written that the state does not give")),
        }
    }

    /// For a batch of vertices, which are taken for one patch.
    pub(super) fn start_patch_inputs(&mut self, vertices: usize) -> Result<Layout, Cause> {
        let layout = Layout::new(&self.settings, vertices, 0)?;
        self.start_group(&layout, Domain::Quads, PatchId::default());
        Ok(layout)
    }

    pub(super) fn vertices_in_a_batch(&self) -> usize {
        if self.settings.feeds_tessellation { MOST_VERTICES } else { self.wavefront() }
    }

    /// What a vertex program left for a control program.
    pub(super) fn patch_inputs(&mut self, layout: &Layout) -> Result<Vec<Attributes>, Cause> {
        let (count, words) = (layout.input_vertices as usize, self.settings.lds_input_words);
        let vertices = (0..count).map(|at| self.take(layout.input(at), words, false)).collect();
        self.expect_no_exports()?;
        self.expect_untouched(&POISON.to_le_bytes().repeat(layout.bytes() as usize / 4))?;
        Ok(vertices)
    }

    pub(super) fn run_control(
        &mut self,
        device: &mut Device,
        input: &InputPrimitive,
    ) -> Result<Patch, Trap> {
        let count = self.state.output_vertices as usize;
        let domain = self.state.domain.unwrap_or(device.domain);
        let layout = Layout::new(&self.settings, input.vertices.len(), count)?;
        let id = PatchId::of(input.id);
        self.start_group(&layout, domain, id);
        let factors = FACTOR_BASE as usize / 4 + layout.patches as usize * levels(domain).count();
        self.memories.tess_factors = NO_FACTOR.repeat(factors);
        for (at, vertex) in input.vertices.iter().enumerate() {
            self.put(layout.input(at), self.settings.lds_input_words, false, vertex);
        }
        let before = self.memories.lds.clone();
        self.wave.start(&self.machine, count);
        for lane in 0..count {
            self.wave.preload(0, 0, lane, &[id.number, layout.place(), lane as u32, FACTOR_BASE]);
        }
        // The patch is all in this wavefront, so a barrier has nobody to wait for.
        while self.resume(false, device, None)? == Status::AtBarrier {}
        self.expect_no_exports()?;
        self.expect_factors(&layout, domain)?;
        let TeraScaleState { lds_output_words, lds_patch_words, .. } = self.settings;
        let vertices = (0..count).map(|at| self.take(layout.output(at), lds_output_words, false));
        let vertices = vertices.collect();
        let shared = self.take(layout.output(count), lds_patch_words, true);
        self.expect_untouched(&before)?;
        Ok(Patch { id: input.id, vertices, shared })
    }

    /// The tessellator waits for each of its factors, and they must be the levels that the next stage reads.
    fn expect_factors(&self, layout: &Layout, domain: Domain) -> Result<(), Cause> {
        let own = layout.output(layout.output_vertices as usize);
        let (written, _) = self.memories.tess_factors.as_chunks();
        let others = core::iter::repeat_n(NO_FACTOR, written.len() - levels(domain).count());
        let record = levels(domain).map(|level| self.lds_word(own + 4 * level).to_le_bytes());
        match others.chain(record).eq(written.iter().copied()) {
            true => Ok(()),
            false => {
                Err(fault(format_args!("the factors are not the patch's levels for {domain}")))
            }
        }
    }

    pub(super) fn run_evaluation(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap> {
        let count = patch.vertices.len();
        let layout = Layout::new(&self.settings, 1, count)?;
        let id = PatchId::of(patch.id);
        self.start_group(&layout, self.state.domain.unwrap_or(device.domain), id);
        for (at, vertex) in patch.vertices.iter().enumerate() {
            self.put(layout.output(at), self.settings.lds_output_words, false, vertex);
        }
        self.put(layout.output(count), self.settings.lds_patch_words, true, &patch.shared);
        let before = self.memories.lds.clone();
        let mut outputs = Vec::with_capacity(points.len());
        self.stream_output.clear();
        for batch in points.chunks(self.wavefront()) {
            self.wave.start(&self.machine, batch.len());
            for (lane, [u, v]) in batch.iter().enumerate() {
                self.wave.preload(
                    0,
                    0,
                    lane,
                    &[u.to_bits(), v.to_bits(), layout.place(), id.number],
                );
            }
            self.run(false, device, None)?;
            outputs.extend(self.finished_vertices(batch.len())?);
        }
        self.expect_untouched(&before)?;
        Ok(outputs)
    }
}
