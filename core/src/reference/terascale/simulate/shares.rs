//! The local and the global data share, and the tessellation factors that go by way of the latter.

use super::super::operations::{APPEND_COUNTERS, queued_results};
use super::wave::{ClauseState, POISONED, Row};
use super::{Lanes, POISON, Run, each, fault, out_of_range, unmodelled};
use crate::chip::terascale::ShareOp::{self, *};
use crate::chip::terascale::{self as isa, FactorWrite, GdsAccess, Select};
use crate::reference::trace::Access;
use crate::reference::view::{Register, Space};
use crate::reference::world::Cause;

/// The slots of [`Space::Gds`].
const MEMORY: u32 = 0;
const COUNTERS: u32 = 1;
const ORDERED_COUNT: u32 = 2;

/// A data share, as one lane uses it.
struct Share<'a, 'r, 'w> {
    run: &'a mut Run<'r, 'w>,
    space: Space,
    slot: u32,
    lane: usize,
}

impl Share<'_, '_, '_> {
    fn name(&self) -> &'static str {
        if self.space == Space::Shared { "LDS" } else { "GDS" }
    }

    fn reach(&mut self, address: u32, bytes: u32) -> Result<Access, Cause> {
        let at = Access::new(self.space, self.slot, self.lane, address.into(), bytes);
        self.run.wave.journal.note_access(at);
        if !address.is_multiple_of(bytes) {
            return Err(fault(format_args!("{} address {address:#x} is not aligned", self.name())));
        }
        Ok(at)
    }

    fn load(&mut self, address: u32, bytes: u32) -> Result<u32, Cause> {
        let (at, mut word) = (self.reach(address, bytes)?, [0; 4]);
        self.run.world.bindings.read(at, &mut word[..bytes as usize])?;
        Ok(u32::from_le_bytes(word))
    }

    /// Gives 0, for the queue that nothing is added to.
    fn store(&mut self, address: u32, bytes: u32, word: u32) -> Result<u32, Cause> {
        let at = self.reach(address, bytes)?;
        self.run.world.bindings.write(at, &word.to_le_bytes()[..bytes as usize]).map(|()| 0)
    }

    /// Replaces a word with `change` of it, and returns the old one.
    fn update(&mut self, address: u32, change: impl FnOnce(u32) -> u32) -> Result<u32, Cause> {
        let old = self.load(address, 4)?;
        self.store(address, 4, change(old)).map(|_| old)
    }

    /// Returns the words for the two output queues.
    fn apply(&mut self, op: ShareOp, offset: u8, [a, b, c]: [u32; 3]) -> Result<[u32; 2], Cause> {
        let stride = if matches!(op, Write2 | Xchg2Ret) { 4 * 64 } else { 4 };
        let (further, name) = (a.wrapping_add(stride * u32::from(offset)), self.name());
        let first = match op {
            WriteRel | Write2 => return Ok([self.store(a, 4, b)?, self.store(further, 4, c)?]),
            XchgRelRet | Xchg2Ret => {
                return Ok([self.update(a, |_| b)?, self.update(further, |_| c)?]);
            }
            ReadRelRet => return Ok([self.load(a, 4)?, self.load(further, 4)?]),
            Read2Ret => return Ok([self.load(a, 4)?, self.load(b, 4)?]),
            _ if offset != 0 => return Err(unmodelled(format_args!("{name}_{op} with an offset"))),
            Write => self.store(a, 4, b)?,
            ByteWrite => self.store(a, 1, b)?,
            ShortWrite => self.store(a, 2, b)?,
            ReadRet => self.load(a, 4)?,
            ReadwriteRet => {
                let old = self.load(a, 4)?;
                self.store(b, 4, c).map(|_| old)?
            }
            OrderedAlloc => self.update(0, |old| old.wrapping_add(a % 128))?,
            ByteReadRet => self.load(a, 1)? as i8 as u32,
            UbyteReadRet => self.load(a, 1)?,
            ShortReadRet => self.load(a, 2)? as i16 as u32,
            UshortReadRet => self.load(a, 2)?,
            _ => {
                let change = atomic(op).ok_or_else(|| unmodelled(format_args!("{name}_{op}")))?;
                self.update(a, |old| change(old, b, c))?
            }
        };
        Ok([first, 0])
    }
}

/// The new word, from the old one and two operands.
pub fn atomic(op: ShareOp) -> Option<fn(u32, u32, u32) -> u32> {
    Some(match op {
        ReadRet => |old, _, _| old,
        XchgRet => |_, a, _| a,
        Add | AddRet => |old, a, _| old.wrapping_add(a),
        Sub | SubRet => |old, a, _| old.wrapping_sub(a),
        Rsub | RsubRet => |old, a, _| a.wrapping_sub(old),
        Inc | IncRet => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        Dec | DecRet => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        MinInt | MinIntRet => |old, a, _| (old as i32).min(a as i32) as u32,
        MaxInt | MaxIntRet => |old, a, _| (old as i32).max(a as i32) as u32,
        MinUint | MinUintRet => |old, a, _| old.min(a),
        MaxUint | MaxUintRet => |old, a, _| old.max(a),
        And | AndRet => |old, a, _| old & a,
        Or | OrRet => |old, a, _| old | a,
        Xor | XorRet => |old, a, _| old ^ a,
        Mskor | MskorRet => |old, mask, bits| old & !mask | bits,
        CmpStore | CmpXchgRet => |old, expected, new| if old == expected { new } else { old },
        CmpStoreSpf | CmpXchgSpfRet => |old, expected, new| {
            if f32::from_bits(old) == f32::from_bits(expected) { new } else { old }
        },
        _ => return None,
    })
}

impl Run<'_, '_> {
    pub(super) fn lds(
        &mut self,
        op: ShareOp,
        offset: u8,
        slot: usize,
        lanes: Lanes,
        state: &mut ClauseState,
    ) -> Result<(), Cause> {
        let mut rows = [POISONED; 2];
        for lane in each(lanes) {
            let sources = self.wave.sources[slot].each_ref().map(|row| row[lane]);
            let mut share = Share { run: self, space: Space::Shared, slot: MEMORY, lane };
            [rows[0][lane], rows[1][lane]] = share.apply(op, offset, sources)?;
        }
        for queue in (0..2).filter(|&queue| queued_results(op)[queue]) {
            state.queues[queue].push_back(rows[queue]);
            self.wave
                .journal
                .note_write(Register::Queue(queue as u8), lanes, |lane| rows[queue][lane]);
        }
        self.wave.results[slot] = POISONED;
        Ok(())
    }

    /// A register that no select names need not be declared.
    fn gds_operands(
        &self,
        source: isa::Register,
        [x, y, z]: [Select; 3],
    ) -> Result<[Row; 4], Cause> {
        let is_read = [x, y, z].iter().any(|select| select.channel().is_some());
        let first_row = if is_read { self.plain_register(source, 0)? } else { 0 };
        Ok(self.swizzled(first_row, [x, y, z, Select::Masked]))
    }

    /// Lanes take their turns from the lowest up.
    pub(super) fn gds(&mut self, access: &GdsAccess, lanes: Lanes) -> Result<(), Cause> {
        if access.second_source != 0 {
            return Err(unmodelled("the second source of a GDS operation"));
        }
        let [addresses, first, second, _] =
            self.gds_operands(access.source, access.source_swizzle)?;
        let counter =
            access.alloc_consume.then(|| self.indexed(access.uav, access.uav_index)).transpose()?;
        let has_result = queued_results(access.op);
        let mut broadcast = None;
        self.deliver((access.destination, 0), access.destination_swizzle, lanes, |run, lane| {
            if let Some(words) = broadcast {
                return Ok(words);
            }
            let (slot, address) = match counter {
                _ if access.op == OrderedAlloc => (ORDERED_COUNT, addresses[lane]),
                None => (MEMORY, addresses[lane]),
                Some(number @ APPEND_COUNTERS..) => {
                    return Err(out_of_range("the append counters", number));
                }
                Some(number) if addresses[lane] == 0 => (COUNTERS, 4 * number),
                Some(_) => return Err(unmodelled("an address beside an append counter")),
            };
            let mut share = Share { run, space: Space::Gds, slot, lane };
            let results = share.apply(access.op, 0, [address, first[lane], second[lane]])?;
            let [x, y] = [0, 1].map(|at| if has_result[at] { results[at] } else { POISON });
            let words = [x, y, POISON, POISON];
            broadcast = access.broadcast_first.then_some(words);
            Ok(words)
        })
    }

    pub(super) fn write_factor(&mut self, write: &FactorWrite, lanes: Lanes) -> Result<(), Cause> {
        let [addresses, factors, ..] = self.gds_operands(write.source, write.source_swizzle)?;
        each(lanes).try_for_each(|lane| {
            let mut ring = Share { run: self, space: Space::TessFactor, slot: MEMORY, lane };
            ring.store(addresses[lane], 4, factors[lane]).map(drop)
        })
    }
}
