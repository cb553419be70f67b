//! Views of the optimised IR for people: its flow graph, and how long its values live.

use std::fmt::Write;

use warpsmith::internals::ir::{Body, Op, RegionKind, Type, Value};

fn is_constant(body: &Body<'_>, value: Value) -> bool {
    body.constant(value).is_some()
}

/// Where control goes after an instruction that ends a basic block, with each edge's label.
fn successors(body: &Body<'_>, value: Value) -> Option<Vec<(Value, &'static str)>> {
    let after_end = |id| (body.region(id).end.next(), "");
    Some(match body.op(value) {
        Op::If(id) => vec![(value.next(), "true"), (body.region(id).middle.next(), "false")],
        Op::Else(_) | Op::End(_) if !body.falls_into(value) => vec![],
        Op::End(id) if body.region(id).kind == RegionKind::Loop => {
            vec![(body.region(id).head.next(), "")]
        }
        Op::Else(id) | Op::End(id) | Op::Break { region: id, .. } => vec![after_end(id)],
        Op::Loop(_) => vec![(value.next(), "")],
        Op::Halt | Op::Unreachable => vec![],
        _ => return None,
    })
}

/// In Graphviz's language. A node is named after its first instruction.
pub fn flow_graph(body: &Body<'_>) -> String {
    let mut graph = String::from("digraph shader {\n  node [shape=box, fontname=monospace];\n");
    let (mut first, mut text) = (0, String::new());
    for value in body.values().filter(|&value| !is_constant(body, value)) {
        let is_marker = matches!(body.op(value), Op::Else(_) | Op::End(_));
        if !is_marker {
            let _ = write!(text, "{}\\l", body.display(value));
        }
        let Some(edges) = successors(body, value) else { continue };
        if !is_marker || body.falls_into(value) {
            let _ = writeln!(graph, "  b{first} [label=\"{text}\"];");
        }
        for (to, label) in edges {
            let _ = writeln!(graph, "  b{first} -> b{} [label=\"{label}\"];", to.index());
        }
        (first, text) = (value.index() + 1, String::new());
    }
    graph + &format!("  b{first} [label=\"{text}\"];\n}}\n")
}

/// The last instruction that needs each value. One that a loop reads is needed until that loop's end.
fn last_needs(body: &Body<'_>) -> Vec<Value> {
    let mut last: Vec<Value> = body.values().collect();
    let mut loops = Vec::new();
    for value in body.values() {
        match body.op(value) {
            Op::Loop(id) => loops.push(body.region(id)),
            Op::End(_) => _ = loops.pop_if(|region| region.end == value),
            _ => {}
        }
        for &operand in body.args(value) {
            let is_on_entry = |head: Value| body.phis(head).contains(&value) && operand < head;
            let around =
                loops.iter().find(|region| operand < region.head && !is_on_entry(region.head));
            let carried_back = loops.last().filter(|_| operand > value);
            let needed = around.or(carried_back).map_or(value, |region| region.end);
            last[operand.index()] = last[operand.index()].max(needed);
        }
    }
    last
}

/// Each instruction with its result's range, and the words whose ranges go on after it.
pub fn live_ranges(body: &Body<'_>) -> String {
    let mut text = String::from("words  range        instruction\n");
    let (mut words, mut ending) = (0, vec![0; body.len()]);
    for (value, last) in
        body.values().zip(last_needs(body)).filter(|&(value, _)| !is_constant(body, value))
    {
        let width = match body.ty(value) {
            Type::B32 => 1,
            Type::B64 => 2,
            _ => 0,
        };
        ending[last.index()] += width;
        words = words + width - ending[value.index()];
        let range = if last > value {
            format!("{}..{}", value.index(), last.index())
        } else {
            String::new()
        };
        let _ = writeln!(text, "{words:5}  {range:12} {}", body.display(value));
    }
    text
}
