//! Describes a function to the allocation checker.
//!
//! The scheduler replaces operations, as when it forms a `DOT4`. So what it leaves is a new
//! original, and the steps before it and after it are proved apart. Neither part reorders anything.

use super::{Inst, Item, Stage, View};
use crate::back::terascale::conventions::{CLAUSE_TEMPORARIES, REGISTERS};
use crate::back::terascale::machine::{Arg, Marker, Purpose, Var, Work};
use crate::back::terascale::prune::always_writes;
use crate::chip::terascale::{AluOp, Cf, Channel, Fetch, MemoryOp, ReadOp};
use crate::pass::dataflow::{Dataflow, Effect, Event, Flow, Place};

/// Room for a node's sources, and for a channel of every register.
type Places = heapless::Vec<Place, 160>;
const PREDICATE: Place = Place::Predicate(0);
type Tell<'t> = dyn FnMut(Event<'_>) + 't;

fn cell(register: u8, channel: Channel) -> Place {
    Place::Channel { register, channel: channel as u8 }
}

impl Dataflow for View<'_> {
    fn is_original(&self) -> bool {
        matches!(self.stage, Stage::Selected | Stage::Scheduled)
    }

    fn describe(&self, tell: &mut Tell<'_>) {
        if self.stage < Stage::Allocated {
            for (number, input) in (0..).zip(self.function.vars.iter()) {
                if let Some((register, channel)) = input.register.zip(input.channel) {
                    tell(Event::Copy { to: Place::Virtual(number), from: cell(register, channel) });
                }
            }
            tell(Event::Land);
        }
        for item in self.items() {
            if self.stage == Stage::Allocated
                && !matches!(item, Item::Inst(Inst { channel: Some(_), .. }))
            {
                lose_temporaries(tell);
            }
            let Item::Inst(inst) = item else { continue };
            match (inst.node.work, self.as_copy(inst)) {
                (Work::Join, _) => {}
                (Work::Marker(marker), _) => {
                    flow(marker).into_iter().for_each(|it| tell(Event::Flow(it)))
                }
                (_, Some((to, from))) => tell(Event::Copy { to, from }),
                (_, None) => self.operation(inst, tell),
            }
            if inst.ends_group {
                tell(Event::Land);
            }
        }
    }
}

/// They last for one ALU clause, and so does the predicate.
fn lose_temporaries(tell: &mut Tell<'_>) {
    tell(Event::Clobber(PREDICATE));
    for register in REGISTERS..REGISTERS + CLAUSE_TEMPORARIES {
        Channel::ALL.iter().for_each(|&channel| tell(Event::Clobber(cell(register, channel))));
    }
    tell(Event::Land);
}

fn flow(marker: Marker) -> Option<Flow> {
    Some(match marker {
        Marker::If => Flow::If,
        Marker::Else => Flow::Else,
        // The hardware would repeat a block too, if a lane reached its end.
        Marker::Loop(_) | Marker::Block => Flow::Loop,
        Marker::EndIf | Marker::EndLoop => Flow::End,
        Marker::Break => Flow::Break(0),
        // Nothing is claimed of the lanes that take it.
        Marker::Abandon => return None,
    })
}

impl View<'_> {
    /// Where a variable is, when its instruction names the register of `leader`.
    fn place(&self, var: Var, leader: Var, channel: Option<Channel>) -> Place {
        if self.stage < Stage::Allocated {
            return Place::Virtual(var.index() as u32);
        }
        let vars = &self.function.vars;
        let home = vars[leader].register.zip(channel.or(vars[var].channel));
        home.map_or(Place::Nowhere, |(register, channel)| cell(register, channel))
    }

    /// The variables among operands for which an instruction has one register.
    fn vector(&self, args: &[Arg], channel: Option<Channel>) -> impl Iterator<Item = Place> {
        let vars = args.iter().filter_map(|arg| arg.var());
        let leader = vars.clone().find(|&var| self.function.vars[var].register.is_some());
        vars.map(move |var| self.place(var, leader.unwrap_or(var), channel))
    }

    fn reads(&self, inst: Inst<'_>) -> Places {
        let width = if inst.node.compute().is_some() { 1 } else { 4 };
        inst.sources().chunks(width).flat_map(|args| self.vector(args, None)).collect()
    }

    fn writes(&self, inst: Inst<'_>) -> Places {
        let mut writes: Places = self.vector(&inst.results(), inst.channel).collect();
        // With no write mask, a result that has no register lands in the first.
        if let ([place @ Place::Nowhere], Some(channel)) = (&mut writes[..], inst.channel)
            && inst.node.compute().is_some_and(|compute| always_writes(compute.op))
        {
            *place = cell(0, channel);
        }
        writes
    }

    /// The spill slot that a node loads or stores.
    fn slot(&self, work: Work) -> Option<Place> {
        let (element, channel) = match work {
            Work::Control(index) => match self.function.controls[index as usize] {
                Cf::Memory(access) if access.op == MemoryOp::Scratch => {
                    (access.base, access.mask.trailing_zeros())
                }
                _ => return None,
            },
            Work::Fetch(form) => match self.function.fetches[form as usize].fetch {
                Fetch::Read(read) if read.op == ReadOp::Scratch => {
                    (read.base, read.destination_swizzle[0].channel()? as u32)
                }
                _ => return None,
            },
            _ => return None,
        };
        let element = u32::from(element).checked_sub(self.function.first_slot?)?;
        Some(Place::Slot(4 * element + channel))
    }

    /// Where a node moves a value to and from, if that is all that it does.
    fn as_copy(&self, inst: Inst<'_>) -> Option<(Place, Place)> {
        let is_move = inst.node.compute().is_some_and(|compute| {
            compute.op == AluOp::Mov
                && !compute.has_modifiers()
                && compute.purpose != Purpose::Guarded
                && inst.rows[0].sources[0].plain_var().is_some()
        });
        // An indexed access to an array has the base 0, and one more operand.
        let index = inst.rows.first()?.sources[inst.node.parts().clamp(1, 3) - 1];
        let is_indexed = inst.node.compute().is_none() && index.is_used();
        let slot = self.slot(inst.node.work).filter(|_| !is_indexed);
        if !is_move && slot.is_none() {
            return None;
        }
        match (&self.writes(inst)[..], &self.reads(inst)[..], slot) {
            (&[to], &[from], None) | (&[to], &[], Some(from)) | (&[], &[from], Some(to)) => {
                Some((to, from))
            }
            _ => None,
        }
    }

    fn operation(&self, inst: Inst<'_>, tell: &mut Tell<'_>) {
        let mut reads = self.reads(inst);
        // No array is followed, so its registers keep their first value unless a variable takes one.
        if let Some(arg) =
            inst.sources().iter().chain(&inst.results()).find(|arg| arg.is_in_array())
        {
            let ends =
                self.function.input_registers..self.function.array_ends[arg.channel() as usize];
            reads.extend(ends.map(|register| cell(register, arg.channel())));
        }
        let mut writes = self.writes(inst);
        if inst.node.has_purpose(Purpose::Guarded) {
            // The lanes that it skips keep what its result's place holds.
            reads.extend(writes.iter().copied().chain([PREDICATE]));
        } else if inst.node.has_purpose(Purpose::Predicate)
            || inst.node.has_purpose(Purpose::Branch)
        {
            writes.extend([PREDICATE]);
        }
        let name = &self.line(inst, |f, _| f.write_str("_"));
        tell(Event::Compute { name, effect: Effect::Acts, reads: &reads, writes: &writes });
    }
}
