//! Sends branches straight to where they end up, and drops those that go nowhere or are never reached.

use super::Listing;
use crate::back::nvidia::machine::Line;
use crate::chip::nvidia::{Guard, Op};
use crate::storage::{Arena, Full};

pub fn shorten_jumps(listing: &mut Listing, arena: Arena) -> Result<(), Full> {
    const TARGET: u32 = 1;
    // The one at the end.
    if listing.jumps <= 1 {
        return Ok(());
    }
    let cases = listing.cases();
    let (lines, labels) = (&mut *listing.lines, &mut *listing.labels);
    // Whether a jump goes to each line, and then where that line has moved to.
    let notes = arena.slice(lines.len() + 1, 0)?;
    labels[cases].iter().for_each(|&case| notes[case as usize] = TARGET);
    // Going backwards, a forward branch's target has been shortened already.
    for index in (0..lines.len()).rev() {
        let (line, Some(mut label)) = (&lines[index], lines[index].target()) else { continue };
        if line.is_branch()
            && labels[label] as usize > index
            && let Some(next) = lines.get(labels[label] as usize)
            && next.guard == Guard::ALWAYS
            && matches!(next.op, Op::Bra { .. } | Op::Sync(_) | Op::Brk(_) | Op::Cont(_))
            && (next.is_branch() || line.guard == Guard::ALWAYS)
            && let Some(further) = next.target()
        {
            lines[index] = Line { guard: line.guard, ..*next };
            label = further;
        }
        notes[labels[label] as usize] = TARGET;
    }

    let (mut kept, mut reached) = (0, true);
    for index in 0..lines.len() {
        reached |= core::mem::replace(&mut notes[index], kept as u32) == TARGET;
        let line = &lines[index];
        let goes_nowhere = |label| labels[label] as usize == index + 1 && line.is_branch();
        if reached && !line.target().is_some_and(goes_nowhere) {
            reached = !line.always_leaves();
            if kept < index {
                lines[kept] = lines[index];
            }
            kept += 1;
        }
    }
    notes[lines.len()] = kept as u32;
    for label in labels {
        *label = notes.get(*label as usize).copied().unwrap_or(kept as u32);
    }
    listing.lines.truncate(kept);
    Ok(())
}
