//! Sends branches straight to where they end up, and drops those that go nowhere or are never reached.

use super::{Line, Listing};
use crate::chip::nvidia::{Guard, Op};
use crate::storage::{Arena, BitSet, Full};

pub fn shorten_jumps(listing: &mut Listing, arena: Arena) -> Result<(), Full> {
    let cases = listing.cases();
    let Listing { lines, labels, .. } = listing;
    let destination = |line: &Line| line.target.map(|label| labels[label] as usize);
    // Going backwards, a forward branch's target has been shortened already.
    for index in (0..lines.len()).rev() {
        let next = destination(&lines[index])
            .filter(|&target| target > index)
            .and_then(|target| lines.get(target))
            .copied();
        if let Some(next) =
            next.filter(|next| lines[index].is_branch() && next.inst.guard == Guard::ALWAYS)
            && matches!(next.inst.op, Op::Bra { .. } | Op::Sync(_) | Op::Brk(_) | Op::Cont(_))
            && (next.is_branch() || lines[index].inst.guard == Guard::ALWAYS)
        {
            lines[index] = Line::new(next.inst.guarded(lines[index].inst.guard), next.target);
        }
    }

    let mut targets = BitSet::new(arena, lines.len() + 1)?;
    lines.iter().filter_map(destination).for_each(|target| _ = targets.insert(target));
    labels[cases].iter().for_each(|&case| _ = targets.insert(case as usize));
    let moved = arena.slice(lines.len() + 1, 0)?;
    let (mut index, mut kept, mut reached) = (0, 0, true);
    lines.retain(|line| {
        reached |= targets.contains(index);
        moved[index] = kept;
        index += 1;
        let is_needed = reached && !(line.is_branch() && destination(line) == Some(index));
        reached &= !(is_needed && line.always_leaves());
        kept += u32::from(is_needed);
        is_needed
    });
    moved[index] = kept;
    for label in labels.iter_mut() {
        *label = moved.get(*label as usize).copied().unwrap_or(kept);
    }
    Ok(())
}
