//! Random-access targets, and the acknowledgements that order writes before reads.

use alloc::collections::{BTreeMap, BTreeSet};

use super::lds::atomic;
use super::resources::bound;
use super::texture::texel_at;
use super::{POISON, Run, Store, each, fault, out_of_range, unmodelled};
use crate::device::{Binding, Cause};
use crate::isa::terascale::{Access, Generation, RatAccess, RatOp, Select, ShareOp};

/// A wavefront's writes that it may not read back yet.
#[derive(Default)]
pub struct Acknowledgements {
    /// Those that no write with an acknowledgement has followed.
    unrequested: BTreeSet<(Store, u64)>,
    requested: BTreeSet<(Store, u64)>,
    /// The old values of returning operations, by RAT and element.
    returned: BTreeMap<(usize, u32), [u8; 16]>,
}

impl Acknowledgements {
    pub fn write(&mut self, store: Store, place: u64) {
        self.unrequested.insert((store, place));
    }

    pub fn request(&mut self) {
        self.requested.extend(core::mem::take(&mut self.unrequested));
    }

    pub fn wait(&mut self) {
        self.requested.clear();
    }

    pub fn check_read(&self, store: Store, place: u64) -> Result<(), Cause> {
        if self.unrequested.contains(&(store, place)) || self.requested.contains(&(store, place)) {
            return Err(fault("memory is read back before its write is acknowledged"));
        }
        Ok(())
    }

    pub fn returned(&self, rat: usize, element: u32) -> Result<[u8; 16], Cause> {
        self.check_read(Store::Returned(rat), element.into())?;
        Ok(self.returned.get(&(rat, element)).copied().unwrap_or([POISON as u8; 16]))
    }
}

/// The data-share operation that computes the same word.
fn as_atomic(op: RatOp) -> Option<ShareOp> {
    use RatOp::*;
    Some(match op {
        NopRtn => ShareOp::ReadRet,
        XchgRtn => ShareOp::XchgRet,
        CmpxchgInt | CmpxchgIntRtn => ShareOp::CmpStore,
        Add | AddRtn => ShareOp::Add,
        Sub | SubRtn => ShareOp::Sub,
        Rsub | RsubRtn => ShareOp::Rsub,
        MinInt | MinIntRtn => ShareOp::MinInt,
        MinUint | MinUintRtn => ShareOp::MinUint,
        MaxInt | MaxIntRtn => ShareOp::MaxInt,
        MaxUint | MaxUintRtn => ShareOp::MaxUint,
        And | AndRtn => ShareOp::And,
        Or | OrRtn => ShareOp::Or,
        Xor | XorRtn => ShareOp::Xor,
        Mskor | MskorRtn => ShareOp::Mskor,
        IncUint | IncUintRtn => ShareOp::Inc,
        DecUint | DecUintRtn => ShareOp::Dec,
        _ => return None,
    })
}

/// One lane's part of an access.
struct Request<'a> {
    access: &'a RatAccess,
    index: [u32; 4],
    data: [u32; 4],
}

impl Run<'_, '_> {
    pub(super) fn rat(&mut self, access: &RatAccess) -> Result<(), Cause> {
        let (transfer, rat) = (&access.transfer, self.indexed(access.rat, access.rat_index)?);
        if transfer.burst != 1 || !access.access.is_indexed() {
            return Err(unmodelled("a RAT access with a burst or without an index"));
        }
        let store = bound(&self.machine.resources.rats, "RAT", rat)?;
        let index = self.swizzled(self.declared(transfer.index.into())?, Select::XYZW);
        let data = self.swizzled(self.plain_register(transfer.data, 0)?, Select::XYZW);
        for lane in each(self.lanes(transfer.flags)) {
            let [index, data] = [&index, &data].map(|rows| rows.each_ref().map(|row| row[lane]));
            let request = Request { access, index, data };
            let old = match store {
                Store::Image(binding) => self.image_access(binding, &request)?,
                Store::Storage(binding) => self.buffer_access(binding, &request)?,
                _ => return Err(fault("the RAT is neither a buffer nor an image")),
            };
            if access.op >= RatOp::NopRtn {
                self.wave.acknowledgements.returned.insert((rat, data[1]), old);
                self.wave.acknowledgements.write(Store::Returned(rat), data[1].into());
            }
        }
        if access.access == Access::WriteIndexedAck {
            self.wave.acknowledgements.request();
        }
        Ok(())
    }

    /// How an atomic operation changes a word.
    fn change(&self, request: &Request<'_>) -> Result<impl Fn(u32) -> u32 + use<>, Cause> {
        let (op, [x, _, z, w]) = (request.access.op, request.data);
        let shared = as_atomic(op);
        let function =
            shared.and_then(atomic).ok_or_else(|| unmodelled(format_args!("RAT {op}")))?;
        let (first, second) = match shared {
            Some(ShareOp::CmpStore) if self.machine.chip.generation == Generation::Cayman => (z, x),
            Some(ShareOp::CmpStore | ShareOp::Mskor) => (w, x),
            _ => (x, 0),
        };
        Ok(move |old| function(old, first, second))
    }

    fn image_access(&mut self, binding: Binding, request: &Request<'_>) -> Result<[u8; 16], Cause> {
        let op = request.access.op;
        let change = (op != RatOp::StoreTyped).then(|| self.change(request)).transpose()?;
        let image = self.world.device.image(binding)?;
        let texel = texel_at(image.shape(), request.index);
        let mut old = [0; 16];
        old.iter_mut()
            .zip(image.bytes(texel).unwrap_or_default())
            .for_each(|(to, &from)| *to = from);
        match change {
            Some(change) => drop(image.update(texel, change)),
            None => image.store(texel, request.data),
        }
        Ok(old)
    }

    fn buffer_access(
        &mut self,
        binding: Binding,
        request: &Request<'_>,
    ) -> Result<[u8; 16], Cause> {
        let first = u64::from(request.index[0]);
        let stored = match request.access.op {
            RatOp::StoreTyped => request.access.mask & 1,
            RatOp::StoreRaw | RatOp::StoreDword => request.access.mask,
            _ => {
                let old = self.update_word(binding, first, self.change(request)?)?;
                return Ok(u128::from(old).to_le_bytes());
            }
        };
        for channel in (0..4).filter(|channel| stored >> channel & 1 != 0) {
            self.update_word(binding, first + channel as u64, |_| request.data[channel])?;
        }
        Ok([0; 16])
    }

    fn update_word(
        &mut self,
        binding: Binding,
        index: u64,
        change: impl FnOnce(u32) -> u32,
    ) -> Result<u32, Cause> {
        let buffer = self.world.device.storage_buffers.get_mut(&binding);
        let buffer = buffer.ok_or(Cause::Unbound { what: "storage buffer", binding })?;
        let word = usize::try_from(index).ok().and_then(|at| buffer.as_chunks_mut().0.get_mut(at));
        let Some(word) = word else {
            let robust = self.machine.resources.robust;
            return if robust { Ok(0) } else { Err(out_of_range("the buffer", 4 * index)) };
        };
        let old = u32::from_le_bytes(*word);
        let new = change(old);
        *word = new.to_le_bytes();
        if new != old {
            self.wave.acknowledgements.write(Store::Storage(binding), index);
        }
        Ok(old)
    }
}
