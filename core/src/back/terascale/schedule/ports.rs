//! The read ports of a group: three cycles for each channel of the registers, and a few for constants.
//!
//! A slot's bank swizzle says in which cycle it reads each source. A source cannot have a cycle in which
//! its channel reads another register, so each source leaves a set of swizzles, and a table has those.

use crate::back::terascale::machine::{Arg, Function, Kind};
use crate::chip::terascale::{Channel, Generation};

/// For each bank swizzle, the cycle in which each source is read: in a vector slot, and in the t slot.
const CYCLES: [&[[u8; 3]]; 2] = [
    &[[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]],
    &[[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]],
];
/// The one that interpolation must have.
const INTERPOLATING: Swizzles = 1 << 5;

/// A bit for each bank swizzle.
type Swizzles = u8;

/// By the kind of slot, the source, and a bit for each cycle that it cannot have.
static AVOIDING: [[[Swizzles; 8]; 3]; 2] = {
    let mut table = [[[0; 8]; 3]; 2];
    let mut index = 0;
    while index < 2 * 3 * 8 {
        let (in_t, source, barred) = (index / (3 * 8), index / 8 % 3, index % 8);
        let mut swizzle = 0;
        while swizzle < CYCLES[in_t].len() {
            if barred >> CYCLES[in_t][swizzle][source] & 1 == 0 {
                table[in_t][source][barred] |= 1 << swizzle;
            }
            swizzle += 1;
        }
        index += 1;
    }
    table
};

/// Stands for a channel of a register. Variables that are live together in one channel never share one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Port(u32);

impl Port {
    const NONE: Self = Self(0);

    /// `register` is not 0.
    #[inline]
    pub fn new(register: u32, channel: Channel) -> Self {
        Self(4 * register + channel as u32)
    }

    #[inline(always)]
    fn channel(self) -> usize {
        self.0 as usize % 4
    }
}

/// What one slot reads.
#[derive(Clone, Copy, Default)]
pub struct Reads {
    pub ports: [Port; 3],
    /// A bit for each source that is a register or is forwarded.
    pub timed: u8,
    pub constants: u8,
    pub interpolates: bool,
}

/// The register that one channel reads in each cycle.
#[derive(Clone, Copy, Default)]
struct Reader {
    ports: [Port; 3],
    /// A bit for each cycle that has one.
    busy: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Cycles([Reader; 4]);

impl Reads {
    /// A vector slot's second source has the first one's cycle if they are the same.
    #[inline]
    fn needed(&self, in_t: bool) -> [Port; 3] {
        let [a, b, c] = self.ports;
        [a, if a == b && !in_t { Port::NONE } else { b }, c]
    }

    /// One of each set of swizzles that are alike for this slot, as only its ports and times matter.
    fn distinct(&self, in_t: bool) -> Swizzles {
        match self.needed(in_t).map(|port| port != Port::NONE) {
            _ if self.interpolates || in_t && self.timed != 0 => Swizzles::MAX,
            [false, false, false] => 1,
            [true, false, false] => 1 | 1 << 2 | 1 << 4,
            [false, true, false] => 1 | 1 << 1 | 1 << 3,
            [false, false, true] => 1 | 1 << 1 | 1 << 2,
            _ => Swizzles::MAX,
        }
    }

    /// The t slot reads its constants in the first cycles, and can read two sources in one.
    fn possible_in_t(&self) -> Swizzles {
        let barred = ((1 << self.constants) - 1) % 8;
        let mut open = AVOIDING[1][0][0];
        for (source, avoiding) in AVOIDING[1].iter().enumerate() {
            if self.timed >> source & 1 != 0 {
                open &= avoiding[barred];
            }
        }
        let [a, b, c] = self.ports;
        for (swizzle, first, second) in [(1, b, c), (2, a, c), (3, a, b)] {
            let are_ports = first != Port::NONE && second != Port::NONE;
            if are_ports && first != second && first.channel() == second.channel() {
                open &= !(1 << swizzle);
            }
        }
        open
    }
}

impl Cycles {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn open(&self, reads: &Reads, in_t: bool) -> Swizzles {
        let mut open = match in_t {
            true => reads.possible_in_t(),
            false if reads.interpolates => INTERPOLATING,
            false => AVOIDING[0][0][0],
        };
        for (port, avoiding) in reads.needed(in_t).into_iter().zip(&AVOIDING[usize::from(in_t)]) {
            if port != Port::NONE {
                let Reader { ports, busy } = &self.0[port.channel()];
                if *busy != 0 {
                    let shares = |cycle: usize| u32::from(ports[cycle] == port) << cycle;
                    open &= avoiding[(busy ^ (shares(0) | shares(1) | shares(2))) as usize % 8];
                }
            }
        }
        open
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn reserve(&mut self, reads: &Reads, in_t: bool, swizzle: u8) {
        let cycles = &CYCLES[usize::from(in_t)][usize::from(swizzle)];
        for (port, &cycle) in reads.needed(in_t).into_iter().zip(cycles) {
            if port != Port::NONE {
                let reader = &mut self.0[port.channel()];
                reader.ports[usize::from(cycle)] = port;
                reader.busy |= 1 << cycle;
            }
        }
    }

    /// Finds a slot a swizzle beside those that the others have.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn fit(&mut self, reads: &Reads, in_t: bool) -> Option<u8> {
        let swizzle = core::num::NonZero::new(self.open(reads, in_t))?.trailing_zeros() as u8;
        self.reserve(reads, in_t, swizzle);
        Some(swizzle)
    }

    /// Searches all the swizzles of the slots in the set `slots`, from the last slot down.
    pub fn search(&self, slots: u8, reads: &[&Reads; 5], swizzles: &mut [u8; 5]) -> Option<Self> {
        let Some(slot) = slots.checked_ilog2().map(|slot| slot as usize) else {
            return Some(*self);
        };
        let (own, in_t) = (reads[slot], slot == super::group::T);
        let mut open = self.open(own, in_t) & own.distinct(in_t);
        while open != 0 {
            let mut taken = *self;
            swizzles[slot] = open.trailing_zeros() as u8;
            taken.reserve(own, in_t, swizzles[slot]);
            if let Some(solved) = taken.search(slots ^ 1 << slot, reads, swizzles) {
                return Some(solved);
            }
            open &= open - 1;
        }
        None
    }

    /// Whether no channel has more registers to read than cycles, which spares most searches that would fail.
    pub fn may_suffice(reads: &[&Reads; 5]) -> bool {
        let mut distinct = Self::default();
        reads.iter().flat_map(|reads| &reads.ports).all(|&port| {
            let mut cells = distinct.0[port.channel()].ports.iter_mut();
            port == Port::NONE
                || cells
                    .find(|it| **it == port || **it == Port::NONE)
                    .map(|it| *it = port)
                    .is_some()
        })
    }
}

/// The constants and literals of a group. In each set the places that are free are 0.
#[derive(Clone, Copy)]
pub struct Constants {
    ports: [u32; 4],
    literals: [u32; 4],
    /// A group reads one interpolation parameter.
    parameter: [u32; 1],
    /// The bits of a channel that choose a port.
    port_channels: u32,
}

#[inline]
fn insert<const N: usize>(set: &mut [u32; N], item: u32) -> bool {
    let place = set.iter_mut().find(|held| **held == item || **held == 0);
    place.map(|held| *held = item).is_some()
}

impl Constants {
    /// R600 has four ports of one word, and its successors two of half a vector.
    #[inline]
    pub fn new(generation: Generation) -> Self {
        let (absent, port_channels) =
            if generation == Generation::R600 { (0, 3) } else { (u32::MAX, 2) };
        Self { ports: [0, 0, absent, absent], literals: [0; 4], parameter: [0], port_channels }
    }

    /// Gives whether there is a port for a uniform or a word of the constant file.
    #[inline]
    pub fn add_uniform(&mut self, arg: Arg) -> bool {
        insert(&mut self.ports, arg.place(self.port_channels))
    }

    /// Gives whether there is a port or a literal word for it, if it needs one. No literal is 0.
    #[inline]
    pub fn add(&mut self, arg: Arg, function: &Function) -> bool {
        match arg.kind() {
            Kind::Literal => insert(&mut self.literals, function.literal_bits(arg)),
            Kind::Parameter => insert(&mut self.parameter, arg.place(0)),
            Kind::Uniform | Kind::File | Kind::RelativeFile => self.add_uniform(arg),
            _ => true,
        }
    }

    /// In 8-byte units.
    #[inline]
    pub fn literal_units(&self) -> u32 {
        u32::from(self.literals[0] != 0) + u32::from(self.literals[2] != 0)
    }
}
