//! The read ports of a group: three cycles for each channel of the registers, and a few for constants.

use crate::back::terascale::machine::{Arg, BANK_VECTORS, Kind};
use crate::chip::terascale::{BankSwizzle, Generation};

/// For each bank swizzle, the cycle in which each source is read.
const VECTOR_CYCLES: [[u8; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const SCALAR_CYCLES: [[u8; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

/// Stands for a register. Variables that are live together in one channel never share one.
pub type Port = u32;
pub const NO_PORT: Port = 0;

/// What one slot reads.
#[derive(Clone, Copy, Default)]
pub struct Reads {
    pub ports: [Port; 3],
    pub channels: [u8; 3],
    /// A bit for each source that is a register or is forwarded.
    pub timed: u8,
    pub constants: u8,
    pub swizzle: BankSwizzle,
    pub swizzle_is_fixed: bool,
}

/// The register that each channel reads in each cycle.
#[derive(Clone, Copy, Default)]
pub struct Cycles([[Port; 4]; 3]);

impl Reads {
    /// The swizzles that differ in effect, as only the sources with a port or a time matter.
    fn choices(&self, in_t: bool) -> &'static [u8] {
        match (in_t, self.ports.map(|port| port != NO_PORT)) {
            _ if self.swizzle_is_fixed => &[5],
            (true, _) if self.timed != 0 => &[0, 1, 2, 3],
            (_, [false, false, false]) => &[0],
            (_, [true, false, false]) => &[0, 2, 4],
            (_, [false, true, false]) => &[0, 1, 3],
            (_, [false, false, true]) => &[0, 1, 2],
            _ => &[0, 1, 2, 3, 4, 5],
        }
    }

    #[inline]
    fn reserve(&self, swizzle: u8, in_t: bool, mut taken: Cycles) -> Option<Cycles> {
        let swizzle = usize::from(swizzle);
        let cycles = if in_t { SCALAR_CYCLES[swizzle] } else { VECTOR_CYCLES[swizzle] };
        for (source, cycle) in cycles.into_iter().enumerate() {
            // The t slot reads its constants in the first cycles.
            if in_t && self.timed >> source & 1 != 0 && cycle < self.constants {
                return None;
            }
            let port = self.ports[source];
            if port == NO_PORT || source == 1 && !in_t && port == self.ports[0] {
                continue;
            }
            let cell = &mut taken.0[usize::from(cycle)][usize::from(self.channels[source] % 4)];
            if *cell != NO_PORT && *cell != port {
                return None;
            }
            *cell = port;
        }
        Some(taken)
    }

    /// Finds this slot a swizzle beside those that the others have.
    #[inline]
    pub fn fit(&mut self, in_t: bool, taken: Cycles) -> Option<Cycles> {
        self.choices(in_t).iter().find_map(|&swizzle| {
            self.swizzle = BankSwizzle::ALL[usize::from(swizzle)];
            self.reserve(swizzle, in_t, taken)
        })
    }
}

/// Searches all the swizzles of the slots, each of which comes with whether it is the t slot.
pub fn solve(slots: &mut [(&mut Reads, bool)]) -> Option<Cycles> {
    let mut distinct = [[NO_PORT; 3]; 4];
    for (reads, _) in slots.iter() {
        for (port, channel) in reads.ports.into_iter().zip(reads.channels) {
            if port != NO_PORT {
                let mut cells = distinct[usize::from(channel % 4)].iter_mut();
                *cells.find(|cell| **cell == port || **cell == NO_PORT)? = port;
            }
        }
    }
    search(slots, Cycles::default())
}

fn search(slots: &mut [(&mut Reads, bool)], taken: Cycles) -> Option<Cycles> {
    let Some(((reads, in_t), rest)) = slots.split_last_mut() else { return Some(taken) };
    reads.choices(*in_t).iter().find_map(|&swizzle| {
        reads.swizzle = BankSwizzle::ALL[usize::from(swizzle)];
        search(rest, reads.reserve(swizzle, *in_t, taken)?)
    })
}

/// The constants and literals of a group.
#[derive(Clone, Copy, Default)]
pub struct Constants {
    ports: Few,
    literals: Few,
}

/// A set of up to four numbers.
#[derive(Clone, Copy, Default)]
struct Few {
    items: [u32; 4],
    count: u8,
}

impl Few {
    #[inline]
    fn insert(&mut self, item: u32, most: u8) -> bool {
        if self.items[..self.count.into()].contains(&item) {
            return true;
        }
        let fits = self.count < most;
        if fits {
            self.items[usize::from(self.count)] = item;
            self.count += 1;
        }
        fits
    }
}

impl Constants {
    /// Gives whether there is a port or a literal word for it, if it needs one.
    #[inline]
    pub fn add(&mut self, arg: Arg, generation: Generation) -> bool {
        const RELATIVE: u32 = 16 * BANK_VECTORS;
        let vector = match arg.kind {
            Kind::Literal => return self.literals.insert(arg.number, 4),
            Kind::Uniform => arg.number,
            Kind::File => 2 * RELATIVE + arg.number,
            Kind::RelativeFile => RELATIVE + arg.number,
            _ => return true,
        };
        // R600 has four ports of one word, and its successors two of half a vector.
        match generation {
            Generation::R600 => self.ports.insert(4 * vector + arg.channel as u32, 4),
            _ => self.ports.insert(4 * vector + arg.channel as u32 / 2, 2),
        }
    }

    /// In 8-byte units.
    pub fn literal_units(&self) -> u32 {
        u32::from(self.literals.count).div_ceil(2)
    }
}
