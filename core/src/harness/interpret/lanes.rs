//! A subgroup's registers and masks.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::MAX_MEMORY;
use super::stage::Io;
use crate::ir::{Body, Op, RegionKind, Type, Value};
use crate::reference::world::Cause;

/// The set bits of a mask, lowest first.
#[inline]
pub fn each(mut mask: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// Every lane of the quads that have a lane in `mask`.
pub fn whole_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 0xf
}

/// What is worked out once for a body.
pub struct Layout {
    /// Where each array starts in a lane's private memory, by its id.
    pub arrays: BTreeMap<u32, usize>,
    private_bytes: usize,
}

impl Layout {
    pub fn of(body: &Body<'_>) -> Self {
        let mut layout = Self { arrays: BTreeMap::new(), private_bytes: 0 };
        for op in body.ops() {
            if let Op::Array { id, bytes } = op {
                layout.arrays.entry(id).or_insert_with(|| {
                    let start = layout.private_bytes;
                    layout.private_bytes = start.saturating_add(bytes.get() as usize);
                    start
                });
            }
        }
        layout
    }
}

/// The lanes in which a value's bits are not fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Doubt {
    pub undefined: u64,
    /// It is a NaN from arithmetic, whose sign and payload no API defines.
    pub any_nan: u64,
}

impl Doubt {
    pub const fn undefined(undefined: u64) -> Self {
        Self { undefined, any_nan: 0 }
    }

    /// The lanes in which the bits cannot be used as an integer.
    pub const fn lanes(self) -> u64 {
        self.undefined | self.any_nan
    }

    /// `self` in the lanes of `mask`, and `other` in the rest.
    pub const fn merge(self, mask: u64, other: Self) -> Self {
        Self {
            undefined: self.undefined & mask | other.undefined & !mask,
            any_nan: self.any_nan & mask | other.any_nan & !mask,
        }
    }
}

#[derive(Clone, Copy)]
struct Register {
    start: usize,
    /// All ones, or 0 while every lane shares lane 0's bits.
    spread: usize,
    /// Inside a loop, lanes that have left it still need the bits that they last gave it.
    in_loop: bool,
    doubt: Doubt,
}

#[derive(Clone, Copy, Default)]
pub struct RegionLanes {
    /// They wait for the else arm.
    pub pending: u64,
    /// They wait at the end.
    pub arrived: u64,
}

pub struct Subgroup {
    width: usize,
    registers: Box<[Register]>,
    /// A row of `width` for each value. A vector has two.
    bits: Vec<u64>,
    private: Vec<u8>,
    /// For each word of private memory.
    pub private_doubts: Vec<Doubt>,
    pub regions: Box<[RegionLanes]>,
    /// Lane 0's place in its batch or group.
    pub first: usize,
    pub next: Value,
    pub steps: u64,
    pub active: u64,
    /// The lanes that have not ended.
    pub alive: u64,
    pub helpers: u64,
}

impl Subgroup {
    pub fn new(body: &Body<'_>, layout: &Layout, width: usize) -> Result<Self, Cause> {
        if layout.private_bytes > MAX_MEMORY {
            return Err(Cause::Unsupported("so much private memory".into()));
        }
        let width = width.max(1).next_multiple_of(4);
        let (mut end, mut loops) = (0, 0u32);
        let place = |value| {
            match body.op(value) {
                Op::Loop(_) => loops += 1,
                Op::End(id) if body.region(id).kind == RegionKind::Loop => loops -= 1,
                _ => {}
            }
            let start = end;
            end += match body.ty(value) {
                Type::Void => 0,
                Type::Vector => 2 * width,
                _ => width,
            };
            Register { start, spread: 0, in_loop: loops > 0, doubt: Doubt::default() }
        };
        let registers: Box<[_]> = body.values().map(place).collect();
        let mut bits = vec![0; end];
        for (register, value) in registers.iter().zip(body.values()) {
            if let Some(constant) = body.constant(value) {
                bits[register.start] = constant;
            }
        }
        Ok(Self {
            width,
            registers,
            bits,
            private: vec![0; layout.private_bytes * width],
            private_doubts: vec![Doubt::default(); layout.private_bytes / 4],
            regions: vec![RegionLanes::default(); body.regions().len()].into(),
            first: 0,
            next: Value::new(0),
            steps: 0,
            active: 0,
            alive: 0,
            helpers: 0,
        })
    }

    pub fn start(&mut self, first: usize, count: usize, io: &Io) {
        (self.first, self.next, self.steps) = (first, Value::new(0), 0);
        self.alive = u64::MAX >> (64 - count);
        self.active = self.alive;
        self.private_doubts.fill(Doubt::undefined(u64::MAX));
        self.helpers = 0;
        self.make_helpers(self.mask_where(|lane| io.is_discarded(first + lane)));
    }

    /// A quad of four helpers has nothing left to do, and ends.
    pub fn make_helpers(&mut self, lanes: u64) {
        self.helpers |= lanes;
        self.alive &= whole_quads(!self.helpers);
        self.active &= self.alive;
    }

    #[inline]
    pub fn mask_where(&self, mut holds: impl FnMut(usize) -> bool) -> u64 {
        each(self.active).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
    }

    /// The active lanes in which a Boolean holds.
    pub fn mask_of(&self, condition: Value) -> u64 {
        self.mask_where(|lane| self.get(condition, lane) != 0)
    }

    #[inline]
    pub fn get(&self, value: Value, lane: usize) -> u64 {
        let register = &self.registers[value];
        self.bits[register.start + (lane & register.spread)]
    }

    #[inline]
    pub fn word(&self, value: Value, lane: usize) -> u32 {
        self.get(value, lane) as u32
    }

    #[inline]
    pub fn float(&self, value: Value, lane: usize) -> f32 {
        f32::from_bits(self.word(value, lane))
    }

    pub fn component(&self, vector: Value, component: usize, lane: usize) -> u32 {
        let row = self.registers[vector].start + component / 2 % 2 * self.width;
        (self.bits[row + lane] >> (component % 2 * 32)) as u32
    }

    #[inline]
    pub fn doubt(&self, value: Value) -> Doubt {
        self.registers[value].doubt
    }

    /// The lanes in which any of some integers is not fixed.
    #[inline]
    pub fn doubtful(&self, values: &[Value]) -> u64 {
        values.iter().fold(0, |lanes, &value| lanes | self.doubt(value).lanes())
    }

    /// The lanes in which any of some floats is undefined.
    #[inline]
    pub fn undefined(&self, values: &[Value]) -> u64 {
        values.iter().fold(0, |lanes, &value| lanes | self.doubt(value).undefined)
    }

    #[inline]
    pub fn set_doubt(&mut self, value: Value, doubt: Doubt) {
        let register = &mut self.registers[value];
        register.doubt = doubt.merge(self.active, register.doubt);
    }

    /// Whether one lane's result can stand for all, given that it depends only on `args`.
    #[inline]
    pub fn can_share(&self, value: Value, args: &[Value]) -> bool {
        (self.active == self.alive || !self.registers[value].in_loop)
            && args.iter().all(|&arg| self.registers[arg].spread == 0)
    }

    #[inline]
    pub fn set_shared(&mut self, value: Value, bits: u64) {
        let register = &mut self.registers[value];
        register.spread = 0;
        self.bits[register.start] = bits;
    }

    #[inline]
    pub fn set(&mut self, value: Value, lane: usize, bits: u64) {
        let register = &mut self.registers[value];
        if register.spread == 0 {
            register.spread = usize::MAX;
            let shared = self.bits[register.start];
            self.bits[register.start..][..self.width].fill(shared);
        }
        self.bits[register.start + lane] = bits;
    }

    pub fn set_vector(&mut self, value: Value, lane: usize, [x, y, z, w]: [u32; 4]) {
        self.set(value, lane, u64::from(x) | u64::from(y) << 32);
        self.bits[self.registers[value].start + self.width + lane] =
            u64::from(z) | u64::from(w) << 32;
    }

    /// Gives the active lanes bits that depend only on each lane's `args`.
    #[inline]
    pub fn map(&mut self, value: Value, args: &[Value], bits: impl Fn(&Self, usize) -> u64) {
        if self.can_share(value, args) {
            self.set_shared(value, bits(self, 0));
        } else {
            each(self.active).for_each(|lane| self.set(value, lane, bits(self, lane)));
        }
    }

    pub fn private(&mut self, lane: usize) -> &mut [u8] {
        let bytes = self.private.len() / self.width;
        &mut self.private[lane * bytes..][..bytes]
    }
}
