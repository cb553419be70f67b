//! Runs two forms of a function side by side.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::Fault;
use super::record::{NameId, Names, PlaceId, Record, Step};
use super::state::{State, Symbol, Symbols};
use crate::pass::dataflow::{Effect, Flow, Place};

/// The original is form 0.
const FORMS: [usize; 2] = [0, 1];

/// More than any operation has.
const MAX_RESULTS: usize = 256;

/// Operations of one block with the same key give the same results.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    name: NameId,
    /// How many operations have acted before it, if that matters.
    epoch: Option<usize>,
    operands: Vec<Symbol>,
}

struct Twins<'r> {
    results: Symbol,
    /// What the original reads.
    reads: &'r [PlaceId],
    position: usize,
    is_matched: bool,
}

/// A colour for each place that a loop changes. Those of one colour have always changed alike.
type Colours = BTreeMap<usize, Symbol>;

struct Region {
    kind: Flow,
    block: usize,
    /// What reaches an if's second arm, or is assumed at a loop's head.
    entry: Option<State>,
    exit: Option<State>,
}

struct Proof<'r> {
    forms: [&'r Record; 2],
    names: &'r Names,
    symbols: Symbols,
    /// By the block before the loop.
    loops: BTreeMap<usize, Colours>,
    /// Whether every loop of this run has kept what its head assumed.
    is_stable: bool,
}

pub fn prove(forms: [&Record; 2], names: &Names) -> Result<(), Fault> {
    let [before, after] = forms.map(|form| form.blocks.iter().map(|block| block.end));
    if !before.eq(after) {
        return Err(Fault::Regions);
    }
    let (mut symbols, mut shared) = (Symbols::default(), BTreeMap::new());
    let first = |&place: &Place| match place {
        Place::Virtual(_) | Place::Slot(_) | Place::Nowhere => symbols.take(1),
        _ => *shared.entry(place).or_insert_with(|| symbols.take(1)),
    };
    let start: Vec<_> = forms.iter().flat_map(|form| &form.places).map(first).collect();
    let mut proof = Proof { forms, names, symbols, loops: BTreeMap::new(), is_stable: false };
    while !core::mem::replace(&mut proof.is_stable, true) {
        proof.run(State::new(&start))?;
    }
    Ok(())
}

impl Proof<'_> {
    fn run(&mut self, start: State) -> Result<(), Fault> {
        let (mut here, mut open) = (Some(start), Vec::<Region>::new());
        for (block, end) in self.forms[0].blocks.iter().map(|block| block.end).enumerate() {
            if let Some(state) = &mut here {
                self.block(block, state)?;
            }
            match end {
                Flow::If | Flow::Block | Flow::Loop => {
                    if let (Flow::Loop, Some(state)) = (end, &mut here) {
                        self.enter_loop(block, state);
                    }
                    let entry = here.clone().filter(|_| end != Flow::Block);
                    open.push(Region { kind: end, block, entry, exit: None });
                }
                Flow::Else => {
                    let region = open.last_mut().ok_or(Fault::Regions)?;
                    region.exit = core::mem::replace(&mut here, region.entry.take());
                }
                Flow::End => {
                    let Region { kind, block, mut entry, exit } =
                        open.pop().ok_or(Fault::Regions)?;
                    if kind == Flow::Loop
                        && let Some((head, back)) = entry.take().zip(here.take())
                    {
                        self.repeat_loop(block, &head, &back);
                    }
                    here = State::meet(here, entry, &mut self.symbols);
                    here = State::meet(here, exit, &mut self.symbols);
                }
                Flow::Break(outer) => {
                    let mut labels = open.iter_mut().filter(|region| region.kind != Flow::If);
                    let region = labels.nth_back(outer.into()).ok_or(Fault::Regions)?;
                    region.exit = State::meet(region.exit.take(), here.take(), &mut self.symbols);
                }
                Flow::Stop => here = None,
            }
        }
        Ok(())
    }

    fn enter_loop(&mut self, block: usize, state: &mut State) {
        let mut classes = BTreeMap::new();
        for (&place, &colour) in self.loops.entry(block).or_default().iter() {
            let class = classes.entry((state.get(place), colour));
            state.set(place, *class.or_insert_with(|| self.symbols.take(1)));
        }
    }

    /// The head's claim survives if only coloured places have changed, and those that were equal still are.
    fn repeat_loop(&mut self, block: usize, head: &State, back: &State) {
        let colours = self.loops.entry(block).or_default();
        let uncoloured = self.symbols.take(1);
        for place in head.differences(back) {
            self.is_stable &= *colours.entry(place).or_insert(uncoloured) != uncoloured;
        }
        let (mut outcomes, mut recoloured) = (BTreeMap::new(), BTreeMap::new());
        for (&place, colour) in colours {
            let outcome = back.get(place);
            self.is_stable &= *outcomes.entry(head.get(place)).or_insert(outcome) == outcome;
            *colour = *recoloured.entry((*colour, outcome)).or_insert_with(|| self.symbols.take(1));
        }
    }

    fn block(&mut self, block: usize, state: &mut State) -> Result<(), Fault> {
        let mut operations = BTreeMap::<Key, Twins>::new();
        for form in FORMS {
            let record = self.forms[form];
            let index = |place: PlaceId| form * self.forms[0].places.len() + place.index();
            let (mut acted, mut in_flight) = (0, Vec::new());
            for step in record.blocks[block].steps.iter().chain([&Step::Land]) {
                match *step {
                    Step::Compute { name, effect, ref reads, ref writes } => {
                        let operands = reads.iter().map(|&place| state.get(index(place))).collect();
                        let key = Key {
                            name,
                            epoch: (effect != Effect::Pure).then_some(acted),
                            operands,
                        };
                        acted += usize::from(effect == Effect::Acts);
                        if form != 0 && !operations.contains_key(&key) {
                            return Err(self.explain(&key, reads, &operations));
                        }
                        let position = operations.len();
                        let twins = operations.entry(key).or_insert_with(|| {
                            let results = self.symbols.take(MAX_RESULTS);
                            Twins { results, reads, position, is_matched: false }
                        });
                        twins.is_matched = form != 0;
                        in_flight.extend(
                            (0..).zip(writes).map(|(n, &to)| (to, twins.results.offset(n))),
                        );
                    }
                    Step::Copy { to, from } => in_flight.push((to, state.get(index(from)))),
                    Step::Clobber(place) => in_flight.push((place, self.symbols.take(1))),
                    Step::Land => {
                        for (place, symbol) in in_flight.drain(..) {
                            if !matches!(
                                record.places[place.index()],
                                Place::Nowhere | Place::Constant(_)
                            ) {
                                state.set(index(place), symbol);
                            }
                        }
                    }
                }
            }
        }
        let lost = operations.iter().find(|(_, twins)| !twins.is_matched);
        lost.map_or(Ok(()), |(key, _)| Err(Fault::Unmatched(self.names.text(key.name))))
    }

    /// Blames an operand, by the original operation that is most like one with no twin.
    fn explain(&self, key: &Key, reads: &[PlaceId], operations: &BTreeMap<Key, Twins>) -> Fault {
        let operation = self.names.text(key.name);
        let wrong = |other: &Key| {
            let pairs = key.operands.iter().zip(&other.operands).enumerate();
            pairs.filter(|(_, (a, b))| a != b).map(|(operand, _)| operand).collect::<Vec<_>>()
        };
        let likest = (operations.iter())
            .filter(|(other, _)| (other.name, other.epoch) == (key.name, key.epoch))
            .min_by_key(|(other, twins)| (twins.is_matched, wrong(other).len(), twins.position));
        match likest.and_then(|(other, twins)| Some((*wrong(other).first()?, twins))) {
            Some((operand, twins)) => Fault::WrongValue {
                operation,
                place: self.forms[1].places[reads[operand].index()],
                original: self.forms[0].places[twins.reads[operand].index()],
            },
            None => Fault::Unmatched(operation),
        }
    }
}
