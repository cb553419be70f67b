//! Removes what selection made and nothing needs: folded operations, and empty arms.

use super::machine::{Arg, Function, Kind, Marker, Order, Purpose, Work};
use super::operations::traits;
use crate::chip::terascale::{AluOp, Operation};

/// Deletes the nodes whose results are never read, and masks the unread results of the others.
pub fn remove_dead_nodes(function: &mut Function, reads: &mut [u32]) {
    function.count_reads(reads);
    for index in (0..function.nodes.len()).rev() {
        let node = function.nodes[index];
        let is_dead = |result: &Arg| result.var().is_some_and(|var| reads[var] == 0);
        if !function.results(&node).iter().any(is_dead) {
            continue;
        }
        if node.order != Order::Exclusive && function.written(&node).all(|var| reads[var] == 0) {
            function.read(&node).for_each(|var| reads[var] -= 1);
            function.nodes[index].delete();
        } else if !node.compute().is_some_and(|compute| always_writes(compute.op)) {
            for result in function.args[node.results()].iter_mut().filter(|result| is_dead(result))
            {
                result.kind = Kind::Unused;
            }
        }
    }
}

pub fn always_writes(op: Operation) -> bool {
    matches!(op, Operation::Alu(op) if traits(op).has_three_sources())
}

/// Closes the gaps that deleted nodes left, and drops each `Else` that an empty arm makes useless.
pub fn compact(function: &mut Function) {
    let mut kept = 0usize;
    for index in 0..function.nodes.len() {
        let node = function.nodes[index];
        let previous = kept.checked_sub(1).map(|last| function.nodes[last].work);
        let follows = |marker| previous == Some(Work::Marker(marker));
        match node.work {
            Work::Deleted | Work::Join => continue,
            Work::Marker(Marker::EndIf) if follows(Marker::Else) => kept -= 1,
            Work::Marker(Marker::Else)
                if follows(Marker::If) && invert_branch(function, kept - 2) =>
            {
                continue;
            }
            _ => {}
        }
        function.nodes[kept] = node;
        kept += 1;
    }
    function.nodes.truncate(kept);
}

/// A float's order has no inverse among the instructions, because of NaN.
fn invert_branch(function: &mut Function, index: usize) -> bool {
    use AluOp::{PredSete, PredSeteInt, PredSetne, PredSetneInt};
    use AluOp::{PredSetgeInt, PredSetgeUint, PredSetgtInt, PredSetgtUint};
    const INVERSES: [[AluOp; 2]; 4] = [
        [PredSete, PredSetne],
        [PredSeteInt, PredSetneInt],
        [PredSetgtInt, PredSetgeInt],
        [PredSetgtUint, PredSetgeUint],
    ];
    let node = &mut function.nodes[index];
    let sources = node.sources();
    if let Work::Alu(compute) = &mut node.work
        && compute.purpose == Purpose::Branch
        && let Some(pair) = INVERSES.iter().find(|pair| pair.iter().any(|&op| compute.is(op)))
    {
        compute.op = pair[usize::from(compute.is(pair[0]))].into();
        function.args[sources].reverse();
        return true;
    }
    false
}
