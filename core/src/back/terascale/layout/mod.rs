//! Turns a schedule into a program: the control-flow instructions, and then the clauses.

mod alu;
mod fetch;
mod flow;
mod short_ifs;

pub use short_ifs::predicate_short_ifs;

use super::encode::encode_cf;
use super::machine::{Arg, Function, Node, Work};
use super::schedule::{Schedule, Step};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{
    Access, Cf, Export, ExportKind, FlowOp, Generation, Register, Select,
};
use crate::error::{Result, internal};
use crate::storage::{Arena, List};
use flow::Nesting;

const MAX_BURST: u8 = 16;

/// A program whose clause addresses still count from the start of their own kind.
pub struct Listing<'f> {
    pub cf: List<'f, Cf>,
    pub alu: List<'f, u64>,
    pub fetches: List<'f, u64>,
}

struct Layout<'a, 'f> {
    function: &'a Function<'f>,
    chip: &'a Chip,
    out: Listing<'f>,
    nesting: Nesting<'f>,
    /// The last address that a branch goes to. What comes there cannot merge with what came before.
    last_target: Option<usize>,
    writes_memory: bool,
    /// A write to memory may not have arrived yet.
    unacknowledged: bool,
}

/// Gives the program, and the size of its stack.
pub fn lay_out<'f>(
    function: &Function<'f>,
    schedule: &Schedule,
    chip: &Chip,
    is_vertex_stage: bool,
    arena: Arena<'f>,
) -> Result<(Listing<'f>, u32)> {
    let steps = &schedule.steps[..];
    let writes_memory = function.controls.iter().any(asks_for_acknowledgement);
    // The step of a fetch becomes no instruction here, which leaves room for a wait.
    let out = Listing {
        cf: List::with_capacity(arena, steps.len() - schedule.slots + 4),
        alu: List::with_capacity(arena, schedule.alu_units + 1),
        fetches: List::with_capacity(arena, 2 * function.fetches.len()),
    };
    let mut layout = Layout {
        function,
        chip,
        out,
        nesting: Nesting::new(arena),
        last_target: None,
        writes_memory,
        unacknowledged: false,
    };
    if function.calls_fetch_shader {
        layout.flow(FlowOp::CallFs, 0, 0)?;
    }
    let mut locks = schedule.locks.iter();
    let mut rest = steps;
    while let Some((&step, after)) = rest.split_first() {
        rest = match step {
            Step::AluClause => {
                layout.alu_clause(after, locks.next().ok_or(internal!("a clause has no locks"))?)?
            }
            Step::FetchClause => layout.fetch_clause(after)?,
            Step::Node(node) => layout.node(&function.nodes[node]).map(|()| after)?,
            Step::Slot { .. } => return Err(internal!("a slot outside a clause")),
        };
    }
    layout.finish(is_vertex_stage)?;
    let entries = layout.nesting.entries().max(is_vertex_stage.into());
    Ok((layout.out, entries))
}

fn asks_for_acknowledgement(cf: &Cf) -> bool {
    let access = match cf {
        Cf::Memory(memory) => memory.access,
        Cf::Rat(rat) => rat.access,
        _ => return false,
    };
    matches!(access, Access::WriteAck | Access::WriteIndexedAck)
}

impl Layout<'_, '_> {
    /// The one register that the variables among some operands share.
    fn register(&self, args: &[Arg; 4]) -> Register {
        let mut vars = args.iter().filter_map(|arg| arg.var());
        Register::new(vars.find_map(|var| self.function.vars[var].register).unwrap_or_default())
    }

    fn swizzle(&self, args: &[Arg; 4]) -> [Select; 4] {
        args.map(|arg| match arg {
            Arg::ZERO => Select::Zero,
            Arg::ONE => Select::One,
            _ => {
                let channel = arg.var().and_then(|var| self.function.vars[var].channel);
                channel.map_or(Select::Masked, Select::from)
            }
        })
    }

    fn node(&mut self, node: &Node) -> Result<()> {
        let mut cf = match node.work {
            Work::Marker(marker) => return self.marker(marker),
            Work::Control(index) => self.function.controls[index as usize],
            _ => return Err(internal!("a node outside its clause")),
        };
        // Only a read of scratch memory has a result.
        let (result, index) = (self.function.row(node).result, &self.function.column(node, 1));
        let data = &if result.is_used() { result.alone() } else { self.function.column(node, 0) };
        let transfer = match &mut cf {
            Cf::Export(export) => {
                export.swizzle = self.swizzle(data);
                &mut export.transfer
            }
            Cf::Memory(access) => &mut access.transfer,
            Cf::Rat(access) => &mut access.transfer,
            Cf::Flow(flow) if flow.op == FlowOp::WaitAck => return self.await_writes(),
            _ => return Ok(self.out.cf.push(cf)?),
        };
        (transfer.data, transfer.index) = (self.register(data), self.register(index).number);
        self.unacknowledged |= asks_for_acknowledgement(&cf);
        let follows_directly = self.last_target != Some(self.out.cf.len());
        match (self.out.cf.last_mut(), cf) {
            (Some(Cf::Export(burst)), Cf::Export(next))
                if follows_directly && extends(burst, &next, self.chip) =>
            {
                burst.transfer.burst += 1;
                burst.done = next.done;
            }
            _ => self.out.cf.push(cf)?,
        }
        Ok(())
    }

    fn await_writes(&mut self) -> Result<()> {
        if core::mem::take(&mut self.unacknowledged) {
            self.flow(FlowOp::WaitAck, 0, 0)?;
        }
        Ok(())
    }

    fn finish(&mut self, is_vertex_stage: bool) -> Result<()> {
        let needs_closing_nop = self.chip.is_first_silicon() || self.out.alu.is_empty();
        if is_vertex_stage && !self.chip.is_late() && !self.chip.is_latte() && needs_closing_nop {
            self.nop_clause()?;
        }
        if self.chip.generation() == Generation::Cayman {
            return self.flow(FlowOp::End, 0, 0).map(drop);
        }
        let can_end =
            matches!(self.out.cf.last(), Some(Cf::Export(_) | Cf::Memory(_) | Cf::Rat(_)));
        if !can_end || self.last_target == Some(self.out.cf.len()) {
            self.flow(FlowOp::Nop, 0, 0)?;
        }
        match self.out.cf.last_mut() {
            Some(Cf::Export(export)) => export.transfer.flags.end_of_program = true,
            Some(Cf::Memory(access)) => access.transfer.flags.end_of_program = true,
            Some(Cf::Rat(access)) => access.transfer.flags.end_of_program = true,
            Some(Cf::Flow(flow)) => flow.flags.end_of_program = true,
            _ => {}
        }
        Ok(())
    }
}

/// Whether an export takes the next register to the next place. Cemu has bursts only of colours.
fn extends(burst: &Export, next: &Export, chip: &Chip) -> bool {
    let count = burst.transfer.burst;
    (burst.kind, burst.swizzle) == (next.kind, next.swizzle)
        && (burst.kind == ExportKind::Pixel || !chip.for_cemu)
        && count < MAX_BURST
        && burst.base + u16::from(count) == next.base
        && burst.transfer.data.number + count == next.transfer.data.number
}

impl Listing<'_> {
    /// Fetch clauses start at a multiple of 16 bytes, so they go first if that saves the padding.
    fn starts(&self) -> (usize, usize) {
        match self.cf.len() {
            cf if cf % 2 == 0 || self.fetches.is_empty() => (cf + self.fetches.len(), cf),
            cf => (cf, (cf + self.alu.len()).next_multiple_of(2)),
        }
    }

    pub fn bytes(&self) -> usize {
        let (alu, fetches) = self.starts();
        8 * (alu + self.alu.len()).max(fetches + self.fetches.len())
    }

    /// `code` is zeroed, and has [`bytes`](Self::bytes) bytes.
    pub fn write(&self, generation: Generation, code: &mut [u8]) -> Result<()> {
        let (alu, fetches) = self.starts();
        let (units, _) = code.as_chunks_mut::<8>();
        for (unit, mut cf) in units.iter_mut().zip(self.cf.iter().copied()) {
            match &mut cf {
                Cf::Alu(clause) => clause.address += alu as u32,
                Cf::Fetch(clause) => clause.address += fetches as u32,
                _ => {}
            }
            *unit = encode_cf(&cf, generation)?.to_le_bytes();
        }
        for (start, words) in [(alu, &self.alu), (fetches, &self.fetches)] {
            for (unit, word) in units[start..].iter_mut().zip(words.iter()) {
                *unit = word.to_le_bytes();
            }
        }
        Ok(())
    }
}
