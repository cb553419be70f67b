//! The local data share.

use super::super::operations::queued_results;
use super::wave::{ClauseState, POISONED};
use super::{Lanes, Run, each, fault, unmodelled};
use crate::chip::terascale::ShareOp::{self, *};
use crate::reference::trace::Access;
use crate::reference::view::{Register, Space};
use crate::reference::world::Cause;

/// The local data share, as one lane uses it.
struct Lds<'a, 'r, 'w> {
    run: &'a mut Run<'r, 'w>,
    lane: usize,
}

impl Lds<'_, '_, '_> {
    fn reach(&mut self, address: u32, bytes: u32) -> Result<Access, Cause> {
        let at = Access::new(Space::Shared, 0, self.lane, address.into(), bytes);
        self.run.wave.journal.note_access(at);
        if !address.is_multiple_of(bytes) {
            return Err(fault(format_args!("LDS address {address:#x} is not aligned")));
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
        let further = a.wrapping_add(4 * u32::from(offset));
        let first = match op {
            WriteRel => return Ok([self.store(a, 4, b)?, self.store(further, 4, c)?]),
            XchgRelRet => return Ok([self.update(a, |_| b)?, self.update(further, |_| c)?]),
            ReadRelRet => return Ok([self.load(a, 4)?, self.load(further, 4)?]),
            Read2Ret => return Ok([self.load(a, 4)?, self.load(b, 4)?]),
            _ if offset != 0 => return Err(unmodelled(format_args!("LDS_{op} with an offset"))),
            Write => self.store(a, 4, b)?,
            ByteWrite => self.store(a, 1, b)?,
            ShortWrite => self.store(a, 2, b)?,
            ReadRet => self.load(a, 4)?,
            ByteReadRet => self.load(a, 1)? as i8 as u32,
            UbyteReadRet => self.load(a, 1)?,
            ShortReadRet => self.load(a, 2)? as i16 as u32,
            UshortReadRet => self.load(a, 2)?,
            _ => {
                let change = atomic(op).ok_or_else(|| unmodelled(format_args!("LDS_{op}")))?;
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
            [rows[0][lane], rows[1][lane]] = Lds { run: self, lane }.apply(op, offset, sources)?;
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
}
