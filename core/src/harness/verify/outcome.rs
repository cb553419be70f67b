//! Everything that a run leaves behind, in a form that can be compared.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use super::Batch;
use crate::interface::Attribute;
use crate::ir::syntax::Spelled;
use crate::reference::world::{
    Attributes, Binding, Device, Emission, Executor, Fragment, Texture, Trap,
};

const STREAMS: usize = 4;

/// Where a word of the results is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Discarded {
        invocation: usize,
    },
    /// How many vertices went to a stream.
    VertexCount {
        invocation: usize,
        stream: usize,
    },
    /// Whether an emitted vertex begins a strip.
    Restart {
        invocation: usize,
        stream: usize,
        vertex: u32,
    },
    Emitted {
        invocation: usize,
        stream: usize,
        vertex: u32,
        attribute: Attribute,
    },
    Output {
        invocation: usize,
        attribute: Attribute,
    },
    Storage {
        binding: Binding,
        offset: u32,
    },
    Image {
        binding: Binding,
        texel: usize,
        component: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// The reference ran to its end, but this did not.
    Trap(Trap),
    Word {
        spot: Spot,
        expected: u32,
        found: Option<u32>,
    },
}

#[derive(Clone, Default)]
pub struct Outcome {
    words: BTreeMap<Spot, u32>,
    storage: BTreeMap<Binding, Vec<u8>>,
    images: BTreeMap<Binding, Texture>,
    /// Whether each written word of storage is defined.
    written: BTreeMap<(Binding, u32), bool>,
    pub(super) zeros_are_optional: bool,
}

impl Outcome {
    pub fn of(
        executor: &mut dyn Executor,
        batch: &Batch,
        device: &mut Device,
    ) -> Result<Self, Trap> {
        let mut outcome = Self::default();
        match batch {
            Batch::Vertices(draw, vertices) => {
                outcome.add_outputs(&executor.vertices(device, draw, vertices)?)
            }
            Batch::Control(input) => {
                let patch = executor.control(device, input)?;
                outcome.add_outputs(&patch.vertices);
                outcome.add_outputs(&[patch.shared]);
            }
            Batch::Evaluation(patch, points) => {
                outcome.add_outputs(&executor.evaluate(device, patch, points)?)
            }
            Batch::Geometry(primitives) => {
                for (invocation, emissions) in
                    executor.geometry(device, primitives)?.iter().enumerate()
                {
                    outcome.add_emissions(invocation, emissions);
                }
            }
            Batch::Fragments(primitive, quads) => {
                outcome.add_fragments(executor.fragments(device, primitive, quads)?.as_flattened())
            }
            Batch::Compute(workgroups) => executor.dispatch(device, *workgroups)?,
        }
        outcome.storage = core::mem::take(&mut device.storage_buffers);
        outcome.images = core::mem::take(&mut device.images);
        Ok(outcome)
    }

    pub(super) fn with_written_words(
        mut self,
        pieces: impl Iterator<Item = (Binding, u32, bool)>,
    ) -> Self {
        for (binding, offset, defined) in pieces {
            *self.written.entry((binding, offset / 4 * 4)).or_insert(true) &= defined;
        }
        self
    }

    fn add_vertex(&mut self, vertex: &Attributes, spot: impl Fn(Attribute) -> Spot) {
        self.words.extend(
            vertex.written().iter().map(|attribute| (spot(attribute), vertex.get(attribute))),
        );
    }

    fn add_outputs(&mut self, vertices: &[Attributes]) {
        for (invocation, vertex) in vertices.iter().enumerate() {
            self.add_vertex(vertex, |attribute| Spot::Output { invocation, attribute });
        }
    }

    /// Only each stream's vertices and strips can be seen, not the order between streams or idle cuts.
    fn add_emissions(&mut self, invocation: usize, emissions: &[Emission]) {
        let (mut counts, mut restarts) = ([0; STREAMS], [true; STREAMS]);
        for emission in emissions {
            match emission {
                Emission::EndPrimitive { stream } => restarts[*stream as usize % STREAMS] = true,
                Emission::Vertex { stream, outputs } => {
                    let stream = *stream as usize % STREAMS;
                    let (vertex, restart) =
                        (counts[stream], core::mem::take(&mut restarts[stream]));
                    self.words.insert(Spot::Restart { invocation, stream, vertex }, restart.into());
                    self.add_vertex(outputs, |attribute| Spot::Emitted {
                        invocation,
                        stream,
                        vertex,
                        attribute,
                    });
                    counts[stream] += 1;
                }
            }
        }
        self.words.extend(
            (0..STREAMS).map(|stream| (Spot::VertexCount { invocation, stream }, counts[stream])),
        );
    }

    fn add_fragments(&mut self, fragments: &[Fragment]) {
        for (invocation, fragment) in fragments.iter().enumerate() {
            self.words.insert(Spot::Discarded { invocation }, fragment.discarded.into());
            let colors = (0..fragment.colors.len()).filter_map(Attribute::from_index);
            let outputs = colors
                .chain([Attribute::DEPTH, Attribute::SAMPLE_MASK, Attribute::STENCIL])
                .filter(|_| !fragment.discarded);
            self.words.extend(outputs.filter_map(|attribute| {
                Some((Spot::Output { invocation, attribute }, fragment.get(attribute)?))
            }));
        }
    }

    pub fn get(&self, spot: Spot) -> Option<u32> {
        match spot {
            Spot::Storage { binding, offset } => self
                .storage
                .get(&binding)?
                .get(offset as usize..)?
                .first_chunk()
                .copied()
                .map(u32::from_le_bytes),
            Spot::Image { binding, texel, component } => {
                let image = self.images.get(&binding)?;
                image.load(image.texels().nth(texel)?).get(component).copied()
            }
            _ => self.words.get(&spot).copied(),
        }
    }

    /// How many defined values the shader made, given what was bound before it ran.
    pub(super) fn count_values(&self, before: &Device) -> u64 {
        let outputs = self
            .words
            .keys()
            .filter(|spot| matches!(spot, Spot::Output { .. } | Spot::Emitted { .. }));
        let stored = self.written.values().filter(|&&defined| defined);
        (outputs.count() + stored.count() + self.changed_texels(&before.images).count()) as u64
    }

    /// As that, after a run that did not track which words it wrote.
    #[cfg(feature = "internals")]
    pub(super) fn count_changes(&self, before: &Device) -> u64 {
        let buffers = self.storage.values().zip(before.storage_buffers.values());
        let words = buffers.flat_map(|(new, old)| new.chunks(4).zip(old.chunks(4)));
        self.count_values(before) + words.filter(|(new, old)| new != old).count() as u64
    }

    fn changed_texels<'o>(
        &'o self,
        others: &'o BTreeMap<Binding, Texture>,
    ) -> impl Iterator<Item = Spot> + 'o {
        let pairs =
            self.images.iter().zip(others.values()).filter(|((_, image), other)| image != other);
        pairs.flat_map(|((&binding, image), other)| {
            image.texels().enumerate().flat_map(move |(texel, at)| {
                let (ours, theirs) = (image.load(at), other.load(at));
                let changed = (0..4).filter(move |&component| ours[component] != theirs[component]);
                changed.map(move |component| Spot::Image { binding, texel, component })
            })
        })
    }

    /// Every word of memory counts, so a stray store shows. Extra outputs do not matter.
    pub(super) fn compare(
        &self,
        other: &Self,
        excuses: &mut dyn FnMut(Spot, u32, u32) -> bool,
    ) -> Result<(), Difference> {
        let changed = self
            .storage
            .iter()
            .filter(|(binding, bytes)| other.storage.get(binding) != Some(bytes));
        let words = changed.flat_map(|(&binding, bytes)| {
            (0..bytes.len() as u32).step_by(4).map(move |at| (binding, at))
        });
        let defined = words.filter(|word| self.written.get(word) != Some(&false));
        let stored = defined.map(|(binding, offset)| Spot::Storage { binding, offset });
        for spot in
            self.words.keys().copied().chain(stored).chain(self.changed_texels(&other.images))
        {
            let found = other.get(spot).or(self.zeros_are_optional.then_some(0));
            if let Some(expected) = self.get(spot).filter(|&expected| found != Some(expected))
                && !found.is_some_and(|found| excuses(spot, expected, found))
            {
                return Err(Difference::Word { spot, expected, found });
            }
        }
        Ok(())
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Discarded { invocation } => write!(f, "the discard of invocation {invocation}"),
            Self::VertexCount { invocation, stream } => {
                write!(f, "the vertex count of invocation {invocation} in stream {stream}")
            }
            Self::Restart { invocation, stream, vertex } => {
                write!(
                    f,
                    "the cut before vertex {vertex} of invocation {invocation} in stream {stream}"
                )
            }
            Self::Emitted { invocation, stream, vertex, attribute } => write!(
                f,
                "{} of vertex {vertex} of invocation {invocation} in stream {stream}",
                Spelled(attribute)
            ),
            Self::Output { invocation, attribute } => {
                write!(f, "{} of invocation {invocation}", Spelled(attribute))
            }
            Self::Storage { binding, offset } => {
                write!(f, "byte {offset:#x} of the buffer at {binding}")
            }
            Self::Image { binding, texel, component } => {
                write!(f, "component {component} of texel {texel} of the image at {binding}")
            }
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word =
            |bits: u32| fmt::from_fn(move |f| write!(f, "{bits:#x} ({:?})", f32::from_bits(bits)));
        match *self {
            Self::Trap(ref trap) => write!(f, "it traps: {trap}"),
            Self::Word { spot, expected, found: Some(found) } => {
                write!(f, "{spot} is {}, not {}", word(found), word(expected))
            }
            Self::Word { spot, expected, found: None } => {
                write!(f, "{spot} is unwritten, not {}", word(expected))
            }
        }
    }
}
