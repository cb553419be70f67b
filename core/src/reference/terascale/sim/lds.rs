//! The local data share.

use super::super::operations::queued_results;
use super::wave::{ClauseState, POISONED};
use super::{Lanes, Run, each, fault, out_of_range, unmodelled};
use crate::device::Cause;
use crate::isa::terascale::ShareOp::{self, *};

struct Lds<'a>(&'a mut [u8]);

impl Lds<'_> {
    fn at<const N: usize>(&mut self, address: u32) -> Result<&mut [u8; N], Cause> {
        if !(address as usize).is_multiple_of(N) {
            return Err(fault(format_args!("LDS address {address:#x} is not aligned")));
        }
        let bytes = self.0.get_mut(address as usize..).and_then(<[u8]>::first_chunk_mut);
        bytes.ok_or_else(|| out_of_range("the LDS", address))
    }

    /// Replaces a word with `change` of it, and returns the old one.
    fn update(&mut self, address: u32, change: impl FnOnce(u32) -> u32) -> Result<u32, Cause> {
        let word = self.at(address)?;
        let old = u32::from_le_bytes(*word);
        *word = change(old).to_le_bytes();
        Ok(old)
    }

    /// Returns the words for the two output queues.
    fn apply(&mut self, op: ShareOp, offset: u8, [a, b, c]: [u32; 3]) -> Result<[u32; 2], Cause> {
        let further = a.wrapping_add(4 * u32::from(offset));
        let first = match op {
            WriteRel | XchgRelRet => {
                return Ok([self.update(a, |_| b)?, self.update(further, |_| c)?]);
            }
            ReadRelRet | Read2Ret => {
                let second = if op == Read2Ret { b } else { further };
                return Ok([self.update(a, |old| old)?, self.update(second, |old| old)?]);
            }
            _ if offset != 0 => return Err(unmodelled(format_args!("LDS_{op} with an offset"))),
            ByteWrite => self.at(a).map(|bytes| *bytes = [b as u8]).map(|()| 0)?,
            ShortWrite => self.at(a).map(|bytes| *bytes = (b as u16).to_le_bytes()).map(|()| 0)?,
            ByteReadRet => i8::from_le_bytes(*self.at(a)?) as u32,
            UbyteReadRet => u8::from_le_bytes(*self.at(a)?).into(),
            ShortReadRet => i16::from_le_bytes(*self.at(a)?) as u32,
            UshortReadRet => u16::from_le_bytes(*self.at(a)?).into(),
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
        Write | XchgRet => |_, a, _| a,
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
        let mut lds = Lds(&mut self.world.memories.lds);
        let mut rows = [POISONED; 2];
        for lane in each(lanes) {
            let sources = self.wave.sources[slot].each_ref().map(|row| row[lane]);
            [rows[0][lane], rows[1][lane]] = lds.apply(op, offset, sources)?;
        }
        for ((queue, row), queued) in state.queues.iter_mut().zip(rows).zip(queued_results(op)) {
            queue.extend(queued.then_some(row));
        }
        self.wave.results[slot] = POISONED;
        Ok(())
    }
}
