//! The rules that an instruction keeps or breaks wherever it stands.

use crate::chip::Isa;
use crate::chip::nvidia::{Control, Dst, Instruction, Op, Operand, Reg};
use crate::reference::Limits;
use crate::reference::nvidia::code::{Code, Slot};
use crate::reference::nvidia::effects::{
    branch_condition, dst_operand, dst_words, is_illegal, is_inert, src_words, texture_of,
};
use crate::reference::nvidia::rule::Rule;
use crate::reference::nvidia::timing::{KEPLER_PAIR, Unit, drains, least_stall, reuse_bits, unit};

pub fn check(code: Code, slot: &Slot, limits: Limits, mut report: impl FnMut(Rule)) {
    let Some(instruction) = &slot.instruction else { return report(Rule::Undecodable) };
    registers(code, instruction, limits, &mut report);
    if matches!(instruction.op, Op::Atom(atomic) | Op::Red(atomic) if is_inert(atomic)) {
        report(Rule::InertAtomic);
    }
    if is_illegal(code.isa, instruction.op) {
        report(Rule::IllegalForm);
    }
    // A game did under Mesa. On Maxwell no compiler sets the flag for a derivative.
    if matches!(instruction.op, Op::Fswz { ndv: false, .. }) {
        report(Rule::DivergentSwizzle);
    }
    let in_time = |stall_fits: bool, pairs: bool, can_pair: fn(&Slot, &Slot) -> bool| match code
        .at(slot.next)
    {
        _ if !stall_fits => Some(Rule::ShortStall),
        Some(next) if pairs && !can_pair(slot, &next) => Some(Rule::DualIssue),
        _ => None,
    };
    let Control { stall, sched, .. } = slot.control;
    let (fits, timing) = match code.isa {
        Isa::Sm20 => (true, None),
        Isa::Sm30 | Isa::Sm35 => (true, in_time(true, sched == KEPLER_PAIR, can_pair_on_kepler)),
        _ => (
            control_fits(instruction, slot.control),
            in_time(
                stall >= least_stall(instruction.op),
                stall == 0 && !drains(instruction.op, slot.control),
                can_pair,
            ),
        ),
    };
    if !fits || code.stray_control_bits(slot) != 0 {
        report(Rule::ControlCode);
    }
    timing.into_iter().for_each(report);
}

fn registers(code: Code, instruction: &Instruction, limits: Limits, report: &mut impl FnMut(Rule)) {
    let available = if matches!(code.isa, Isa::Sm20 | Isa::Sm30) { 63 } else { 255 };
    let limit = limits.registers.unwrap_or(u32::MAX).min(available);
    let sources = instruction
        .src
        .map(|source| source.operand)
        .into_iter()
        .zip(src_words(code.isa, instruction));
    let results =
        instruction.dst.map(dst_operand).into_iter().zip(dst_words(code.isa, instruction));
    for (operand, words) in sources.chain(results).filter(|(_, words)| *words != 0) {
        let Operand::Reg(first @ Reg(number)) = operand else { continue };
        if first == Reg::ZERO {
            continue;
        }
        if u32::from(number) + u32::from(words) > limit {
            report(Rule::RegisterLimit);
        }
        if !number.is_multiple_of(words.next_power_of_two().min(4)) {
            report(Rule::RegisterAlignment);
        }
    }
}

fn control_fits(instruction: &Instruction, control: Control) -> bool {
    let queued = matches!(unit(instruction.op), Unit::Queued(_));
    let has_result = instruction.dst[0] != Dst::None;
    let allowed =
        |barrier: Option<u8>, may| barrier.is_none_or(|number| may && number < Control::BARRIERS);
    let operands =
        reuse_bits(instruction).into_iter().flatten().fold(0, |mask, bit| mask | 1 << bit);
    let reuse_fits = match texture_of(instruction.op) {
        // There the field holds the phase: none, `.T` or `.P`.
        Some(_) => control.reuse <= 2,
        None => control.reuse & !operands == 0,
    };
    allowed(control.write_barrier, queued && has_result)
        && allowed(control.read_barrier, queued)
        && reuse_fits
}

/// A pair needs two different units, and cannot yield or chain into a third instruction.
fn can_pair(first: &Slot, second: &Slot) -> bool {
    let (Some(a), Some(b)) = (first.instruction, second.instruction) else { return true };
    let arithmetic = |instruction: Instruction| {
        matches!(instruction.op, Op::Dadd { .. } | Op::Dmul { .. } | Op::Dfma { .. })
    };
    let apart = unit(a.op) != unit(b.op) || arithmetic(a) != arithmetic(b);
    apart && !first.control.yields && second.control.stall != 0
}

/// The second must be sure to run, and cannot chain into a third.
fn can_pair_on_kepler(first: &Slot, second: &Slot) -> bool {
    let leads = |op| texture_of(op).is_none() && branch_condition(op).is_none();
    first.instruction.is_none_or(|first| leads(first.op) && !first.join)
        && second.control.sched != KEPLER_PAIR
}
