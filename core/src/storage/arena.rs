//! The two-ended bump allocator.
//!
//! ```text
//! | header | lasting → low      free      high ← inner frame | outer frame |
//! ```
//!
//! A frame gives its memory back when it ends. An outer frame may still allocate while an inner one
//! is open, as when one of its lists grows. That *pins* the high end: the inner frame then gives
//! back only what it took afterwards, and the rest goes with the outer frame.

use core::cell::Cell;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::Full;

/// Every allocation is a whole number of these, so sizes do not depend on the buffer's address.
const GRAIN: usize = align_of::<u64>();

/// The allocator's state. It lives at the start of the buffer, so that it shares its lifetime.
struct Ends {
    base: *mut u8,
    size: usize,
    low: Cell<usize>,
    high: Cell<usize>,
    least_free: Cell<usize>,
    /// That of the innermost frame.
    depth: Cell<Depth>,
    pin: Cell<Option<Pin>>,
}

/// 0 is lasting memory, 1 a pass's frame, and the rest are nested in that.
type Depth = u32;

/// The latest allocation that was not made by the innermost frame.
#[derive(Clone, Copy)]
struct Pin {
    #[cfg(feature = "compiler")]
    offset: usize,
    /// The outermost frame that has made one.
    owner: Depth,
}

/// A lent buffer.
pub struct Storage<'s> {
    ends: &'s Ends,
}

/// A handle that allocates memory which lasts for `'a`.
#[derive(Clone, Copy)]
pub struct Arena<'a> {
    ends: &'a Ends,
    depth: Depth,
}

/// One pass's scratch memory, given back when it is dropped.
pub struct Frame<'f> {
    ends: &'f Ends,
}

/// How things stood when a nested frame opened.
#[cfg(feature = "compiler")]
struct Outer {
    high: usize,
    depth: Depth,
    pin: Option<Pin>,
}

#[cfg(feature = "compiler")]
impl Ends {
    #[inline]
    fn enter(&self) -> Outer {
        let depth = self.depth.replace(self.depth.get() + 1);
        Outer { high: self.high.get(), depth, pin: self.pin.take() }
    }

    #[inline]
    fn leave(&self, outer: &Outer) {
        self.depth.set(outer.depth);
        // A pin that this frame owns was made for the frames inside it, and ends with it.
        let held = self.pin.get().filter(|pin| pin.owner <= outer.depth);
        self.high.set(held.map_or(outer.high, |pin| pin.offset));
        self.pin.set(match held.filter(|pin| pin.owner < outer.depth) {
            Some(Pin { offset, owner }) => {
                Some(Pin { offset, owner: outer.pin.map_or(owner, |pin| pin.owner.min(owner)) })
            }
            None => outer.pin,
        });
    }
}

impl<'s> Storage<'s> {
    #[allow(unsafe_code)]
    pub fn new(buffer: &'s mut [MaybeUninit<u8>]) -> Result<Self, Full> {
        let skipped = buffer.as_ptr().align_offset(GRAIN);
        let buffer = buffer.get_mut(skipped..).ok_or(Full)?;
        let size = buffer.len() / GRAIN * GRAIN;
        let header = size_of::<Ends>().next_multiple_of(GRAIN);
        let free = size.checked_sub(header).ok_or(Full)?;
        let base = buffer.as_mut_ptr().cast::<u8>();
        let ends = Ends {
            base,
            size,
            low: header.into(),
            high: size.into(),
            least_free: free.into(),
            depth: 1.into(),
            pin: None.into(),
        };
        // SAFETY: the buffer is ours for `'s`, is aligned, and has room for the header, which lies
        // below `low` and is therefore never handed out.
        let ends = unsafe {
            base.cast::<Ends>().write(ends);
            &*base.cast::<Ends>()
        };
        Ok(Self { ends })
    }

    /// Allocates what must last as long as the buffer.
    #[cfg(feature = "compiler")]
    pub fn arena(&self) -> Arena<'s> {
        Arena { ends: self.ends, depth: 0 }
    }

    pub fn frame(&mut self) -> Frame<'_> {
        Frame { ends: self.ends }
    }

    /// The smallest aligned buffer that would have served so far.
    #[cfg(feature = "compiler")]
    pub fn peak_bytes(&self) -> usize {
        self.ends.size - self.ends.least_free.get()
    }
}

impl Frame<'_> {
    pub fn arena(&self) -> Arena<'_> {
        Arena { ends: self.ends, depth: 1 }
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.ends.high.set(self.ends.size);
        self.ends.depth.set(1);
        self.ends.pin.set(None);
    }
}

impl<'a> Arena<'a> {
    pub(super) const GRAIN: usize = GRAIN;

    /// The lasting memory of the same buffer.
    #[cfg(feature = "compiler")]
    pub fn lasting(self) -> Self {
        Self { depth: 0, ..self }
    }

    /// Whether a range of lasting memory can grow where it is.
    pub(super) fn can_extend(self, start: *const u8, bytes: usize) -> bool {
        let offset = start.addr().wrapping_sub(self.ends.base.addr());
        self.depth == 0 && offset.wrapping_add(bytes.next_multiple_of(GRAIN)) == self.ends.low.get()
    }

    /// Takes `bytes` from this arena's end, and gives their offset.
    fn bump(self, bytes: usize) -> Result<usize, Full> {
        let Ends { low, high, least_free, depth, pin, .. } = self.ends;
        let bytes = bytes.checked_next_multiple_of(GRAIN).ok_or(Full)?;
        let free = (high.get() - low.get()).checked_sub(bytes).ok_or(Full)?;
        least_free.set(least_free.get().min(free));
        if self.depth == 0 {
            return Ok(low.replace(low.get() + bytes));
        }
        high.set(high.get() - bytes);
        if self.depth < depth.get() {
            let owner = pin.get().map_or(self.depth, |pin| pin.owner.min(self.depth));
            pin.set(Some(Pin {
                #[cfg(feature = "compiler")]
                offset: high.get(),
                owner,
            }));
        }
        Ok(high.get())
    }

    #[inline]
    fn bump_array(self, len: usize, size: usize) -> Result<usize, Full> {
        self.bump(len.checked_mul(size).ok_or(Full)?)
    }

    /// Lends `work` a frame inside this one. Lasting memory has no frames, and lends itself.
    #[cfg(feature = "compiler")]
    pub fn nested<T>(self, work: impl FnOnce(Arena<'_>) -> T) -> T {
        if self.depth == 0 {
            return work(self);
        }
        let outer = self.ends.enter();
        let result = work(Arena { ends: self.ends, depth: outer.depth + 1 });
        self.ends.leave(&outer);
        result
    }

    /// Gives a range's bytes back if nothing was allocated after it, and takes `bytes`.
    fn bump_again(self, old: *const u8, old_bytes: usize, bytes: usize) -> Result<usize, Full> {
        let Ends { base, low, high, .. } = self.ends;
        let start = old.addr().wrapping_sub(base.addr());
        let end = start.wrapping_add(old_bytes.next_multiple_of(GRAIN));
        let (edge, newest, freed) =
            if self.depth > 0 { (high, start, end) } else { (low, end, start) };
        let before = edge.get();
        if before == newest {
            edge.set(freed);
        } else if bytes <= old_bytes {
            return Ok(start);
        }
        self.bump(bytes).inspect_err(|_| edge.set(before))
    }

    /// Gives a range a new size, and keeps its first `kept` bytes. The arena's newest allocation leaves no
    /// waste behind.
    ///
    /// # Safety
    /// The old range must be empty or come from this arena, and after a success must not be used again.
    /// `kept` must fit in both ranges.
    #[allow(unsafe_code)]
    pub(super) unsafe fn reallocate(
        self,
        old: NonNull<u8>,
        old_bytes: usize,
        bytes: usize,
        kept: usize,
    ) -> Result<NonNull<u8>, Full> {
        let offset = match old_bytes {
            0 => self.bump(bytes)?,
            _ => self.bump_again(old.as_ptr(), old_bytes, bytes)?,
        };
        // SAFETY: as in `slice_with`, except that the new range may overlap the old one.
        unsafe {
            let start = self.ends.base.add(offset);
            if kept > 0 && start.addr() != old.addr().get() {
                start.with_addr(old.addr().get()).copy_to(start, kept);
            }
            Ok(NonNull::new_unchecked(start))
        }
    }

    /// A slice whose element `i` is `element(i)`.
    #[allow(unsafe_code)]
    pub fn slice_with<T: Copy>(
        self,
        len: usize,
        mut element: impl FnMut(usize) -> T,
    ) -> Result<&'a mut [T], Full> {
        const { assert!(align_of::<T>() <= GRAIN) };
        let offset = self.bump_array(len, size_of::<T>())?;
        // SAFETY: `bump` gave an aligned range inside the buffer that nothing else holds. A scratch
        // range is given out again only after its frame has ended, which `'a` cannot outlive. Frames
        // end innermost first, and none gives back a range that an outer one has pinned.
        // Each element is written before the slice is made.
        unsafe {
            let start = self.ends.base.add(offset).cast::<T>();
            for index in 0..len {
                start.add(index).write(element(index));
            }
            Ok(core::slice::from_raw_parts_mut(start, len))
        }
    }

    pub fn slice<T: Copy>(self, len: usize, fill: T) -> Result<&'a mut [T], Full> {
        self.slice_with(len, |_| fill)
    }

    #[cfg(any(feature = "high-level", feature = "text", feature = "reference", feature = "dxbc"))]
    pub fn copy<T: Copy>(self, items: &[T]) -> Result<&'a mut [T], Full> {
        self.slice_with(items.len(), |index| items[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: usize = size_of::<Ends>().next_multiple_of(GRAIN) + 216;

    #[repr(align(8))]
    struct Buffer([MaybeUninit<u8>; BYTES]);

    #[test]
    fn frames_give_their_memory_back() {
        let mut buffer = Buffer([MaybeUninit::uninit(); BYTES]);
        let mut storage = Storage::new(&mut buffer.0).unwrap();
        let kept = storage.arena().slice(8, 7u32).unwrap();
        for fill in 0..10u8 {
            let frame = storage.frame();
            assert_eq!(frame.arena().slice(150, fill).unwrap(), [fill; 150]);
            assert_eq!(frame.arena().slice(150, fill), Err(Full));
        }
        assert_eq!(kept, [7; 8]);
    }

    /// Each frame grows lists of its own and of the frames around it, and all must keep their items.
    fn churn(arena: Arena, outer: &mut dyn FnMut(u32), seed: &mut u32, levels: u32) {
        let mut lists = [(); 2].map(|()| crate::storage::List::new(arena));
        let mut push = |choice: u32| match lists.get_mut(choice as usize % 4) {
            Some(list) if choice.is_multiple_of(7) => list.set_capacity(0).unwrap(),
            Some(list) => list.push(list.len() as u32 ^ levels << 16).unwrap(),
            None => outer(choice / 4),
        };
        for _ in 0..8 {
            *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            match *seed >> 30 {
                0 if levels > 0 => arena.nested(|inner| churn(inner, &mut push, seed, levels - 1)),
                1 => arena.nested(|inner| inner.slice(40, 0u32).unwrap().fill(!0)),
                _ => push(*seed >> 8),
            }
        }
        for list in lists {
            assert!(list.iter().zip(0..).all(|(&item, index)| item == index ^ levels << 16));
        }
    }

    #[test]
    fn outer_frames_can_grow_while_inner_ones_are_open() {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut storage = Storage::new(&mut buffer).unwrap();
        for mut seed in 0..if cfg!(miri) { 20 } else { 2000 } {
            churn(storage.frame().arena(), &mut |_| {}, &mut seed, 4);
        }
    }

    #[test]
    fn a_nested_frame_gives_its_memory_back() {
        let mut buffer = Buffer([MaybeUninit::uninit(); BYTES]);
        let mut storage = Storage::new(&mut buffer.0).unwrap();
        let frame = storage.frame();
        let kept = frame.arena().slice(8, 7u32).unwrap();
        for fill in 0..10u8 {
            frame.arena().nested(|inner| assert_eq!(inner.slice(150, fill).unwrap(), [fill; 150]));
        }
        assert_eq!(kept, [7; 8]);
    }

    #[test]
    fn the_newest_list_grows_and_shrinks_in_place() {
        for is_scratch in [false, true] {
            let mut buffer = Buffer([MaybeUninit::uninit(); BYTES]);
            let mut storage = Storage::new(&mut buffer.0).unwrap();
            let (lasting, frame) = (storage.arena(), storage.frame());
            let arena = if is_scratch { frame.arena() } else { lasting };
            let older = arena.slice(3, 7u8).unwrap();
            let mut list = crate::storage::List::new(arena);
            let count = (0..=u8::MAX).find(|&item| list.push(item) == Err(Full)).unwrap();
            assert!(count >= 128 && list.iter().copied().eq(0..count));
            list.truncate(13);
            list.set_capacity(13).unwrap();
            assert_eq!(arena.slice(180, 9u8).unwrap(), [9; 180]);
            list.set_capacity(13).unwrap();
            assert_eq!(list.push(0), Err(Full));
            assert!(list.iter().copied().eq(0..13));
            assert_eq!(older, [7; 3]);
        }
    }

    #[test]
    fn a_list_that_grows_by_resizing_shows_no_old_elements() {
        let mut buffer = Buffer([MaybeUninit::uninit(); BYTES]);
        let mut list = crate::storage::List::new(Storage::new(&mut buffer.0).unwrap().arena());
        list.resize(8, 1u8).unwrap();
        list.truncate(2);
        list.resize(10, 0).unwrap();
        assert_eq!(*list, [1, 1, 0, 0, 0, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn the_peak_is_exactly_what_is_needed() {
        let run = |size: usize| {
            let mut buffer = Buffer([MaybeUninit::uninit(); BYTES]);
            let mut storage = Storage::new(&mut buffer.0[..size])?;
            storage.arena().slice(3, 0u8)?;
            storage.frame().arena().slice(5, 0u64)?;
            Ok(storage.peak_bytes())
        };
        let peak = run(BYTES).unwrap();
        assert_eq!(run(peak), Ok(peak));
        assert_eq!(run(peak - 1), Err(Full));
        assert_eq!(run(0), Err(Full));
    }
}
