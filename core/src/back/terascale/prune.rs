//! Removes what selection made and nothing needs: folded operations, and empty arms.

use super::machine::{Arg, Function, Marker, Node, NodeId, Order, Purpose, Work};
use super::operations::traits;
use crate::chip::terascale::AluOp;

/// Deletes the nodes whose results are never read, and masks the unread results of the others.
pub fn remove_dead_nodes(function: &mut Function) {
    for index in (0..function.nodes.len()).rev() {
        let node = &function.nodes[index];
        let vars = &function.vars[..];
        let is_dead = |result: &Arg| result.var().is_some_and(|var| vars[var].reads == 0);
        let is_all_dead = match node.result_count() {
            0 => continue,
            1 if !is_dead(&function.args.row(node)[0]) => continue,
            1 => true,
            _ if !function.results(node).iter().any(is_dead) => continue,
            _ => function.written(node).all(|var| vars[var].reads == 0),
        };
        if node.order != Order::Exclusive && is_all_dead {
            function.delete(NodeId::new(index));
        } else if !node.compute().is_some_and(|compute| always_writes(compute.op)) {
            for result in function.args[node.results()].iter_mut().filter(|it| is_dead(it)) {
                *result = result.masked();
            }
        }
    }
}

#[inline]
pub fn always_writes(op: AluOp) -> bool {
    traits(op).has_three_sources()
}

/// Closes the gaps that deleted nodes left, and drops each `Else` that an empty arm makes useless.
pub fn compact(function: &mut Function) {
    let mut kept = 0usize;
    for index in 0..function.nodes.len() {
        let previous = |nodes: &[Node]| nodes.get(kept.wrapping_sub(1))?.marker();
        let node = function.nodes[index];
        match node.work {
            Work::Deleted | Work::Join => continue,
            Work::Marker(Marker::EndIf) if previous(&function.nodes) == Some(Marker::Else) => {
                kept -= 1
            }
            Work::Marker(Marker::Else)
                if previous(&function.nodes) == Some(Marker::If)
                    && invert_branch(function, kept - 2) =>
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
        && let Some(pair) = INVERSES.iter().find(|pair| pair.contains(&compute.op))
    {
        compute.op = pair[usize::from(compute.op == pair[0])];
        function.args[sources].reverse();
        return true;
    }
    false
}
