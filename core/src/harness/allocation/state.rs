//! The symbol in each place. Copies of a state share what neither has changed, so a branch is cheap.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

const CHUNK: usize = 128;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol(u64);

impl Symbol {
    pub fn offset(self, count: usize) -> Self {
        Self(self.0 + count as u64)
    }
}

/// Makes symbols that no place has had.
#[derive(Default)]
pub struct Symbols(Symbol);

impl Symbols {
    /// Gives the first of a run.
    pub fn take(&mut self, count: usize) -> Symbol {
        let next = self.0.offset(count);
        core::mem::replace(&mut self.0, next)
    }
}

#[derive(Clone)]
pub struct State(Vec<Rc<[Symbol; CHUNK]>>);

impl State {
    pub fn new(symbols: &[Symbol]) -> Self {
        let padded =
            |chunk: &[Symbol]| core::array::from_fn(|n| chunk.get(n).copied().unwrap_or_default());
        Self(symbols.chunks(CHUNK).map(padded).map(Rc::new).collect())
    }

    pub fn get(&self, place: usize) -> Symbol {
        self.0[place / CHUNK][place % CHUNK]
    }

    pub fn set(&mut self, place: usize, symbol: Symbol) {
        Rc::make_mut(&mut self.0[place / CHUNK])[place % CHUNK] = symbol;
    }

    /// The places where two states differ.
    pub fn differences(&self, other: &Self) -> Vec<usize> {
        let chunks = (0..self.0.len()).filter(|&n| !Rc::ptr_eq(&self.0[n], &other.0[n]));
        let places = chunks.flat_map(|chunk| chunk * CHUNK..(chunk + 1) * CHUNK);
        places.filter(|&place| self.get(place) != other.get(place)).collect()
    }

    /// What holds on both of two paths. `None` is a path that no lane takes.
    pub fn meet(a: Option<Self>, b: Option<Self>, symbols: &mut Symbols) -> Option<Self> {
        let (mut a, b) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return a.or(b),
        };
        let mut pairs = BTreeMap::new();
        for place in a.differences(&b) {
            let pair = pairs.entry((a.get(place), b.get(place)));
            a.set(place, *pair.or_insert_with(|| symbols.take(1)));
        }
        Some(a)
    }
}
