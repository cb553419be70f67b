//! A sort for lists that are usually short or in order already.
//!
//! Each element type's copy of `sort_unstable` takes 1.5 KiB of a firmware's flash, and of this a fifth.

/// A heapsort, so equal elements may change places.
pub fn compact_sort_by<T>(items: &mut [T], is_less: impl Fn(&T, &T) -> bool) {
    if items.is_sorted_by(|a, b| !is_less(b, a)) {
        return;
    }
    let count = items.len();
    // The first steps build the heap, and each later one takes its largest element out.
    for step in (0..count + count / 2).rev() {
        let mut parent = step.saturating_sub(count);
        if step < count {
            items.swap(0, step);
        }
        let heap = &mut items[..step.min(count)];
        while let Some(left) = heap.get(2 * parent + 1) {
            let is_right = heap.get(2 * parent + 2).is_some_and(|right| is_less(left, right));
            let child = 2 * parent + 1 + usize::from(is_right);
            if !is_less(&heap[parent], &heap[child]) {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
    }
}

pub fn compact_sort<T: Ord>(items: &mut [T]) {
    compact_sort_by(items, T::lt);
}

#[test]
fn every_short_list_is_sorted() {
    for (count, code) in (0..=6).flat_map(|count| (0..6u32.pow(count)).map(move |it| (count, it))) {
        let mut items: std::vec::Vec<_> = (0..count).map(|at| code / 6u32.pow(at) % 6).collect();
        let mut expected = items.clone();
        expected.sort_unstable();
        compact_sort(&mut items);
        assert_eq!(items, expected);
    }
}
