//! The phase that every fetch has before Maxwell, as ptxas, Mesa and NAK give it.

use crate::chip::nvidia::{Instruction, Op, TexPhase};
use crate::reference::nvidia::code::{Code, Slot};
use crate::reference::nvidia::effects::{reads, texture_of, writes};
use crate::reference::nvidia::rule::Rule;

pub fn check(code: Code, slot: &Slot) -> Option<Rule> {
    let fetch = slot.instruction.filter(|_| !code.isa.is_maxwell())?;
    let is_independent = |next: Instruction| {
        let is_result = |read| writes(code.isa, &fetch).any(|written| written == read);
        texture_of(next.op).is_some() && !reads(code.isa, &next).any(is_result)
    };
    let fits = match texture_of(fetch.op)?.phase {
        TexPhase::None => false,
        TexPhase::Last => true,
        // Mesa gives every query this one.
        TexPhase::Independent if matches!(fetch.op, Op::Txq { .. }) => true,
        // Unoptimised, ptxas gives it to a fetch on its own, with the code that suspends the warp.
        TexPhase::Independent if code.isa.is_kepler() && slot.control.sched == 0 => true,
        TexPhase::Independent => {
            code.at(slot.next).and_then(|next| next.instruction).is_some_and(is_independent)
        }
    };
    (!fits).then_some(Rule::TexturePhase)
}
