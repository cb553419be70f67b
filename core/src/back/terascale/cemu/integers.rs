//! Cemu's GLSL has types, which it guesses from the instructions.
//!
//! Its registers are floats unless the program has an integer instruction, and then the vertex index
//! and a texture's size are garbled. It also has the inline 1 and -1 only as signed integers.

use crate::back::terascale::machine::{Arg, Function, Kind, NodeId, Purpose};
use crate::chip::terascale::{AluOp, Channel};

fn reads_signed(op: AluOp) -> bool {
    use AluOp::*;
    matches!(op, AddInt | SubInt | MulloInt | MinInt | MaxInt | IntToFlt)
        || matches!(op, AndInt | OrInt | XorInt | NotInt | LshlInt | AshrInt)
        || matches!(op, SeteInt | SetneInt | SetgtInt | SetgeInt | CndeInt | CndgtInt | CndgeInt)
        || matches!(op, PredSeteInt | PredSetneInt | PredSetgtInt | PredSetgeInt)
}

/// Spells out the inline integers that Cemu lacks, and drops selection's stand-in for an integer
/// instruction if the program has a real one. A stand-in that names a uniform stays.
pub fn settle_integers(function: &mut Function) {
    let (mut stand_in, mut has_integers) = (None, false);
    let all_ones = function.literal(u32::MAX);
    for index in 0..function.nodes.len() {
        let node = function.nodes[index];
        let Some(compute) = node.compute() else { continue };
        if compute.purpose == Purpose::StandIn && function.row(&node).sources[0] == Arg::ZERO {
            if let Some(earlier) = stand_in.replace(index) {
                function.delete(NodeId::new(earlier));
            }
        } else if reads_signed(compute.op) {
            has_integers = true;
        } else {
            for row in &mut function.rows[node.rows()] {
                row.sources.iter_mut().for_each(|arg| spell_out(arg, all_ones));
            }
        }
    }
    if let Some(needless) = stand_in.filter(|_| has_integers) {
        function.delete(NodeId::new(needless));
    }
}

fn spell_out(arg: &mut Arg, all_ones: Arg) {
    *arg = match arg.without_modifiers() {
        Arg::ONE_INT => arg.replaced(Arg::new(Kind::Literal, 1, Channel::X)),
        Arg::ALL_ONES => arg.replaced(all_ones),
        _ => return,
    };
}
