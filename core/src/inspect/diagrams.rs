//! Views of the optimised IR for people: its flow graph, and how long its values live.

use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::ops::Range;

use super::Ir;
use crate::error::{Error, ErrorKind};
use crate::ir::{Body, Op, RegionKind, Type, Value};
use crate::storage::{Arena, Full, List, Storage};

/// The width of the column of ranges.
const RANGE_COLUMNS: usize = 12;

impl Ir<'_> {
    /// Its flow graph in Graphviz's language. A node is named after its first instruction.
    pub fn flow_graph(&self) -> impl fmt::Display {
        fmt::from_fn(|f| write_flow_graph(&self.shader.body, f))
    }

    /// Writes each instruction with its result's range, and the words that are live after it.
    ///
    /// # Errors
    /// If `storage` is too small, and then nothing is written; or if `out` fails.
    pub fn write_live_ranges(
        &self,
        storage: &mut [MaybeUninit<u8>],
        out: &mut impl Write,
    ) -> Result<(), Error> {
        let (body, arena) = (&self.shader.body, Storage::new(storage)?.arena());
        let last = last_needs(body, arena)?;
        write_ranges(body, last, arena.slice(body.len(), 0)?, out)
            .map_err(|fmt::Error| ErrorKind::WriteFailed.into())
    }
}

fn is_constant(body: &Body<'_>, value: Value) -> bool {
    body.constant(value).is_some()
}

fn is_marker(body: &Body<'_>, value: Value) -> bool {
    matches!(body.op(value), Op::Else(_) | Op::End(_))
}

/// Where control goes, and the edge's label.
type Edge = (Value, &'static str);

/// The edges from an instruction that ends a basic block.
fn successors(body: &Body<'_>, value: Value) -> Option<[Option<Edge>; 2]> {
    let only = |marker: Value| [Some((marker.next(), "")), None];
    Some(match body.op(value) {
        Op::If(id) => [(value.next(), "true"), (body.region(id).middle.next(), "false")].map(Some),
        Op::Else(_) | Op::End(_) if !body.falls_into(value) => [None; 2],
        Op::End(id) if body.region(id).kind == RegionKind::Loop => only(body.region(id).head),
        Op::Else(id) | Op::End(id) | Op::Break { region: id, .. } => only(body.region(id).end),
        Op::Loop(_) => only(value),
        Op::Halt | Op::Unreachable => [None; 2],
        _ => return None,
    })
}

fn write_node(body: &Body<'_>, block: Range<Value>, out: &mut dyn Write) -> fmt::Result {
    write!(out, "  b{} [label=\"", block.start.index())?;
    for value in Value::range(block).filter(|&it| !is_constant(body, it) && !is_marker(body, it)) {
        write!(out, "{}\\l", body.display(value))?;
    }
    writeln!(out, "\"];")
}

fn write_flow_graph(body: &Body<'_>, out: &mut dyn Write) -> fmt::Result {
    writeln!(out, "digraph shader {{\n  node [shape=box, fontname=monospace];")?;
    let mut first = Value::new(0);
    for value in body.values() {
        let Some(edges) = successors(body, value) else { continue };
        if !is_marker(body, value) || body.falls_into(value) {
            write_node(body, first..value.next(), out)?;
        }
        for (to, label) in edges.into_iter().flatten() {
            writeln!(out, "  b{} -> b{} [label=\"{label}\"];", first.index(), to.index())?;
        }
        first = value.next();
    }
    write_node(body, first..Value::new(body.len()), out)?;
    writeln!(out, "}}")
}

/// The last instruction that needs each value. One that a loop reads is needed until that loop's end.
fn last_needs<'a>(body: &Body<'_>, arena: Arena<'a>) -> Result<&'a [Value], Full> {
    let last = arena.slice_with(body.len(), Value::new)?;
    let mut loops = List::new(arena);
    for value in body.values() {
        match body.op(value) {
            Op::Loop(id) => loops.push(body.region(id))?,
            Op::End(id) if body.region(id).kind == RegionKind::Loop => _ = loops.pop(),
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
    Ok(last)
}

/// `ending` starts as zeros, and counts the words whose ranges end at each instruction.
fn write_ranges(
    body: &Body<'_>,
    last: &[Value],
    ending: &mut [u32],
    out: &mut dyn Write,
) -> fmt::Result {
    writeln!(out, "words  {:RANGE_COLUMNS$} instruction", "range")?;
    let mut words = 0;
    for value in body.values().filter(|&value| !is_constant(body, value)) {
        let width = match body.ty(value) {
            Type::B32 => 1,
            Type::B64 => 2,
            _ => 0,
        };
        ending[last[value]] += width;
        words = words + width - ending[value];
        let mut range = heapless::String::<{ 2 * RANGE_COLUMNS }>::new();
        if last[value] > value {
            write!(range, "{}..{}", value.index(), last[value].index())?;
        }
        writeln!(out, "{words:5}  {:RANGE_COLUMNS$} {}", range.as_str(), body.display(value))?;
    }
    Ok(())
}
