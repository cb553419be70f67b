//! A description, kept as blocks, with numbers for its names and places.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Fault;
use crate::pass::dataflow::{Dataflow, Effect, Event, Flow, Place};
use crate::storage::index_type;

index_type! {
    pub NameId
}

index_type! {
    /// A place of one form.
    pub PlaceId
}

#[derive(Default)]
pub struct Names(BTreeMap<String, NameId>);

impl Names {
    fn id(&mut self, name: String) -> NameId {
        let next = NameId::new(self.0.len());
        *self.0.entry(name).or_insert(next)
    }

    pub fn text(&self, id: NameId) -> String {
        self.0.iter().find(|entry| *entry.1 == id).map(|entry| entry.0.clone()).unwrap_or_default()
    }
}

pub enum Step {
    Compute { name: NameId, effect: Effect, reads: Vec<PlaceId>, writes: Vec<PlaceId> },
    Copy { to: PlaceId, from: PlaceId },
    Clobber(PlaceId),
    Land,
}

pub struct Block {
    pub steps: Vec<Step>,
    pub end: Flow,
}

#[derive(Default)]
pub struct Record {
    pub blocks: Vec<Block>,
    pub places: Vec<Place>,
}

impl Record {
    pub fn of(form: &dyn Dataflow, names: &mut Names) -> Result<Self, Fault> {
        let (mut blocks, mut steps, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let (mut ids, mut fault) = (BTreeMap::new(), None);
        let mut id = |place: &Place| {
            *ids.entry(*place).or_insert_with(|| {
                places.push(*place);
                PlaceId::new(places.len() - 1)
            })
        };
        form.describe(&mut |event| match event {
            Event::Compute { name, effect, reads, writes } => steps.push(Step::Compute {
                name: names.id(name.to_string()),
                effect,
                reads: reads.iter().map(&mut id).collect(),
                writes: writes.iter().map(&mut id).collect(),
            }),
            Event::Copy { to, from } => steps.push(Step::Copy { to: id(&to), from: id(&from) }),
            Event::Clobber(place) => steps.push(Step::Clobber(id(&place))),
            Event::Land => steps.push(Step::Land),
            Event::Aligned { register, alignment } => {
                if !register.is_multiple_of(alignment) {
                    fault.get_or_insert(Fault::Misaligned { register, alignment });
                }
            }
            Event::Flow(end) => blocks.push(Block { steps: core::mem::take(&mut steps), end }),
        });
        blocks.push(Block { steps, end: Flow::Stop });
        fault.map_or(Ok(Self { blocks, places }), Err)
    }
}
