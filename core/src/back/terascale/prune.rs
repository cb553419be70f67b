//! Removes what selection made and nothing needs: folded operations, and empty arms.

use super::machine::{Function, Marker, Node, NodeId, Order, Purpose, Row, Work};
use super::operations::traits;
use crate::chip::terascale::AluOp;

/// Deletes the nodes whose results are never read, and masks the unread results of the others.
pub fn remove_dead_nodes(function: &mut Function) {
    for index in (0..function.nodes.len()).rev() {
        let (node, vars) = (&function.nodes[index], &function.vars[..]);
        let is_dead = |row: &Row| row.result.var().is_some_and(|var| vars[var].reads == 0);
        let is_all_dead = match function.rows(node) {
            [only] if !is_dead(only) => continue,
            [_] => true,
            rows if !rows.iter().any(is_dead) => continue,
            rows => rows.iter().all(|row| is_dead(row) || row.result.var().is_none()),
        };
        if node.order != Order::Exclusive && is_all_dead {
            function.delete(NodeId::new(index));
        } else if !node.compute().is_some_and(|compute| always_writes(compute.op)) {
            for row in function.rows[node.rows()].iter_mut().filter(|row| is_dead(row)) {
                row.result = row.result.masked();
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
    let (nodes, mut kept) = (&mut function.nodes[..], 0usize);
    for index in 0..nodes.len() {
        match nodes[index].work {
            Work::Deleted | Work::Join => continue,
            Work::Marker(marker) if kept > 0 => match (nodes[kept - 1].marker(), marker) {
                (Some(Marker::Else), Marker::EndIf) => kept -= 1,
                (Some(Marker::If), Marker::Else)
                    if invert_branch(&mut nodes[kept - 2], &mut function.rows) =>
                {
                    continue;
                }
                _ => {}
            },
            _ => {}
        }
        nodes[kept] = nodes[index];
        kept += 1;
    }
    function.nodes.truncate(kept);
}

/// A float's order has no inverse among the instructions, because of NaN.
fn invert_branch(node: &mut Node, rows: &mut [Row]) -> bool {
    use AluOp::{PredSete, PredSeteInt, PredSetne, PredSetneInt};
    use AluOp::{PredSetgeInt, PredSetgeUint, PredSetgtInt, PredSetgtUint};
    const INVERSES: [[AluOp; 2]; 4] = [
        [PredSete, PredSetne],
        [PredSeteInt, PredSetneInt],
        [PredSetgtInt, PredSetgeInt],
        [PredSetgtUint, PredSetgeUint],
    ];
    let row = node.first_row();
    if let Work::Alu(compute) = &mut node.work
        && compute.purpose == Purpose::Branch
        && let Some(pair) = INVERSES.iter().find(|pair| pair.contains(&compute.op))
    {
        compute.op = pair[usize::from(compute.op == pair[0])];
        rows[row].sources.swap(0, 1);
        return true;
    }
    false
}
