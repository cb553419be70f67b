//! Random-access targets, and the acknowledgements that order writes before reads.

use alloc::collections::{BTreeMap, BTreeSet};

use super::shares::atomic;
use super::texture::texel_at;
use super::{Buffer, Contents, POISON, Run, Store, each, fault, out_of_range, unmodelled};
use crate::chip::terascale::{Access, Generation, RatAccess, RatOp, Select, ShareOp};
use crate::reference::trace;
use crate::reference::view::Space;
use crate::reference::world::{Cause, Handle, TexelAccess};

/// A wavefront's writes that it may not read back yet.
#[derive(Default)]
pub struct Acknowledgements {
    /// Those that no write with an acknowledgement has followed.
    unrequested: BTreeSet<(Store, u64)>,
    requested: BTreeSet<(Store, u64)>,
    /// The old values of returning operations, by RAT and element.
    returned: BTreeMap<(u32, u32), Returned>,
}

/// What an operation found in its target.
#[derive(Clone, Copy)]
pub struct Returned {
    pub stored: [u32; 4],
    /// From an image, the texel as its format converts it.
    pub texel: Option<[u32; 4]>,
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

    pub fn returned(&self, rat: u32, element: u32) -> Result<Returned, Cause> {
        self.check_read(Store::Returned(rat as usize), element.into())?;
        let nothing = Returned { stored: [u32::from_le_bytes([POISON as u8; 4]); 4], texel: None };
        Ok(self.returned.get(&(rat, element)).copied().unwrap_or(nothing))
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
    handle: Handle,
    lane: usize,
    index: [u32; 4],
    data: [u32; 4],
}

impl Run<'_, '_> {
    pub(super) fn rat(&mut self, access: &RatAccess) -> Result<(), Cause> {
        let (transfer, rat) = (&access.transfer, self.indexed(access.rat, access.rat_index)?);
        if transfer.burst != 1 || !access.access.is_indexed() {
            return Err(unmodelled("a RAT access with a burst or without an index"));
        }
        let handle = Handle { space: Space::Rat, slot: rat };
        // A slot may be empty, so long as no lane uses it.
        let contents = self.world.bindings.contents(handle);
        let index = self.swizzled(self.declared(transfer.index.into())?, Select::XYZW);
        let data = self.swizzled(self.plain_register(transfer.data, 0)?, Select::XYZW);
        for lane in each(self.lanes(transfer.flags)) {
            let [index, data] = [&index, &data].map(|rows| rows.each_ref().map(|row| row[lane]));
            let request = Request { access, handle, lane, index, data };
            let old = match contents.clone()? {
                Contents::Texels => self.image_access(&request)?,
                Contents::Buffer(buffer) => Returned {
                    stored: [self.buffer_access(buffer, &request)?, 0, 0, 0],
                    texel: None,
                },
                Contents::Returned(_) => {
                    return Err(fault("the RAT is neither a buffer nor an image"));
                }
            };
            if access.op >= RatOp::NopRtn {
                self.wave.acknowledgements.returned.insert((rat, data[1]), old);
                self.wave.acknowledgements.write(Store::Returned(rat as usize), data[1].into());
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

    fn image_access(&mut self, request: &Request<'_>) -> Result<Returned, Cause> {
        let &Request { access, handle, lane, index, data } = request;
        let change = (access.op != RatOp::StoreTyped).then(|| self.change(request)).transpose()?;
        let images = &mut *self.world.bindings;
        let form = images.form(handle)?;
        let at = |raw| TexelAccess { handle, lane, texel: texel_at(form.shape, index), raw };
        let Some(change) = change else {
            images.store_texel(at(false), data)?;
            images.bypass_cache(at(false));
            return Ok(Returned { stored: [0; 4], texel: None });
        };
        let stored @ [word, y, z, w] = images.load_texel(at(true))?;
        let texel =
            (access.op >= RatOp::NopRtn).then(|| images.load_texel(at(false))).transpose()?;
        if access.op != RatOp::NopRtn && form.texel_bytes >= 4 {
            images.store_texel(at(true), [change(word), y, z, w])?;
            images.bypass_cache(at(true));
        }
        Ok(Returned { stored, texel })
    }

    /// Returns the word that an atomic operation found.
    fn buffer_access(&mut self, buffer: Buffer, request: &Request<'_>) -> Result<u32, Cause> {
        let stored = match request.access.op {
            RatOp::StoreTyped => request.access.mask & 1,
            RatOp::StoreRaw | RatOp::StoreDword => request.access.mask,
            _ => return self.update_word(buffer, request, 0, self.change(request)?),
        };
        for channel in (0..4).filter(|channel| stored >> channel & 1 != 0) {
            self.update_word(buffer, request, channel, |_| request.data[channel])?;
        }
        Ok(0)
    }

    fn update_word(
        &mut self,
        buffer: Buffer,
        request: &Request<'_>,
        skip: usize,
        change: impl FnOnce(u32) -> u32,
    ) -> Result<u32, Cause> {
        let (op, index) = (request.access.op, u64::from(request.index[0]) + skip as u64);
        let at = trace::Access::new(Space::Rat, request.handle.slot, request.lane, 4 * index, 4);
        self.wave.journal.note_access(at);
        if at.address + 4 > buffer.bytes {
            return if buffer.robust { Ok(0) } else { Err(out_of_range("the buffer", at.address)) };
        }
        // A store needs the old word only to tell whether a later read could be stale.
        let mut bytes = [0; 4];
        if as_atomic(op).is_some() || buffer.store.is_some() {
            self.world.bindings.read(at, &mut bytes)?;
        }
        let old = u32::from_le_bytes(bytes);
        let new = change(old);
        if op != RatOp::NopRtn {
            self.world.bindings.write(at, &new.to_le_bytes())?;
        }
        if let Some(store) = buffer.store.filter(|_| new != old) {
            self.wave.acknowledgements.write(store, index);
        }
        Ok(old)
    }
}
