//! Control flow. Each open region of the builder has a frame here.
//!
//! A switch is a block of ifs, one for each run of labels. A case that reaches its end sets a flag, which
//! lets control into all that follow until one breaks.

use super::Machine;
use super::item::{Is, Item};
use crate::error::{Result, internal};
use crate::front::glsl::code::{Address, FunctionId, Op, VariableId};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::products::Site;
use crate::ir::{self, Comparison, Label, Type, Value, Variable};

/// The heights of the machine's lists.
#[derive(Clone, Copy, Default)]
pub struct Floor {
    pub pool: u32,
    pub stack: u32,
    pointers: u32,
    mixed: u32,
}

/// Where an arm or a function leaves its value.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub ty: Ty,
    first: Variable,
}

#[derive(Clone, Copy)]
pub enum Region {
    Plain,
    Loop,
    Choice(Outcome),
    Switch {
        selector: Value,
        has_fallen: Variable,
    },
    /// It has an if of its own, unless it is the default and the last.
    Case {
        has_if: bool,
    },
    Call {
        function: FunctionId,
        outcome: Outcome,
        arguments: u32,
        resume: Address,
        at: u32,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Exits {
    pub breaks: Option<Label>,
    pub continues: Option<Label>,
    /// The block that `return` leaves, and its frame.
    pub returns: Option<(Label, u32)>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub region: Region,
    /// The operation that closes it, to which code that cannot be reached skips.
    pub end: Address,
    pub exits: Exits,
    /// What it started with, and the floor of what is around it.
    start: Floor,
    outer_floor: Floor,
    site: Site,
}

impl Machine<'_> {
    pub fn site(&self) -> Site {
        self.frames.last().map_or(0, |frame| frame.site)
    }

    /// Whether a site is around the present one.
    pub fn sees(&self, site: Site) -> bool {
        site == 0 || self.frames.binary_search_by_key(&site, |frame| frame.site).is_ok()
    }

    pub fn exits(&self) -> Exits {
        self.frames.last().map_or(Exits::default(), |frame| frame.exits)
    }
}

impl Reader<'_, '_, '_> {
    pub(super) fn heights(&self) -> Floor {
        let (stack, mixed) = (self.machine.stack.len() as u32, self.machine.mixed.len() as u32);
        Floor {
            pool: self.draft.pool_end(),
            stack,
            pointers: self.draft.pointers.len() as u32,
            mixed,
        }
    }

    pub(super) fn open_frame(&mut self, region: Region, end: Address, exits: Exits) -> Result<()> {
        let start = self.heights();
        let outer_floor = core::mem::replace(&mut self.machine.floor, start);
        self.machine.latest_site += 1;
        Ok(self.machine.frames.push(Frame {
            region,
            end,
            exits,
            start,
            outer_floor,
            site: self.machine.latest_site,
        })?)
    }

    /// Forgets all that the innermost frame has made.
    pub(super) fn close_frame(&mut self) -> Result<Frame> {
        let frame = self.machine.frames.pop().ok_or(internal!("an end without a region"))?;
        self.draft.pool.truncate(frame.start.pool as usize);
        self.draft.pointers.truncate(frame.start.pointers as usize);
        self.machine.stack.truncate(frame.start.stack as usize);
        self.machine.mixed.truncate(frame.start.mixed as usize);
        self.machine.floor = frame.outer_floor;
        Ok(frame)
    }

    fn open_arm(&mut self, region: Region, end: Address) -> Result<()> {
        self.open_frame(region, end, self.machine.exits())
    }

    pub(super) fn declare_outcome(&mut self, ty: Ty) -> Result<Outcome> {
        let first = self.draft.builder.next_variable();
        if ty != Ty::Void {
            let lowered = self.lower_held(ty)?;
            self.draft.declare_variables(lowered)?;
        }
        Ok(Outcome { ty, first })
    }

    fn outcome_place(&mut self, Outcome { ty, first }: Outcome) -> Result<Item> {
        let position = Position::new(self.lower_held(ty)?, Layout::Scalars);
        Ok(Item::new(ty, Is::Place(Pointer::new(Home::Variables(first), position))))
    }

    /// Takes the latest item, unless the outcome is `void`.
    pub(super) fn write_outcome(&mut self, outcome: Outcome) -> Result<()> {
        if outcome.ty != Ty::Void {
            let (value, place) = (self.pop()?, self.outcome_place(outcome)?);
            self.store(place, value)?;
        }
        Ok(())
    }

    pub(super) fn read_outcome(&mut self, outcome: Outcome) -> Result<Item> {
        match outcome.ty {
            Ty::Void => self.zero(Ty::Void),
            _ => self.outcome_place(outcome).and_then(|place| self.load(place)),
        }
    }

    fn pop_scalar(&mut self) -> Result<Value> {
        self.pop().and_then(|item| self.scalar(item))
    }

    fn leave(&mut self, label: Option<Label>) -> Result<()> {
        self.draft.builder.break_to(label.ok_or(internal!("a jump with nowhere to go"))?)
    }

    pub(super) fn control(&mut self, op: Op) -> Result<()> {
        let exits = self.machine.exits();
        match op {
            Op::Statement(at) => {
                self.blame(at, None);
                self.machine.stack.truncate(self.machine.floor.stack as usize);
                self.draft.pool.truncate(self.machine.floor.pool as usize);
                if let Some(frame) =
                    self.machine.frames.last().filter(|_| !self.draft.builder.is_reachable())
                {
                    self.machine.next = frame.end;
                }
                Ok(())
            }
            Op::Jump(to) => {
                self.machine.next = to;
                Ok(())
            }
            Op::If(end) => {
                let condition = self.pop_scalar()?;
                self.draft.builder.begin_if(condition)?;
                self.open_arm(Region::Plain, end)
            }
            Op::Else(end) => {
                self.close_frame()?;
                self.draft.builder.begin_else()?;
                self.open_arm(Region::Plain, end)
            }
            Op::Loop(end) => {
                let breaks = Some(self.draft.builder.begin_loop()?);
                self.draft.open_loops += 1;
                self.open_frame(Region::Loop, end, Exits { breaks, ..exits })
            }
            Op::Body(end) => {
                let continues = Some(self.draft.builder.begin_block()?);
                self.open_frame(Region::Plain, end, Exits { continues, ..exits })
            }
            Op::BreakUnless => {
                let condition = self.pop_scalar()?;
                let fails = self.draft.builder.not(condition)?;
                self.draft.builder.begin_if(fails)?;
                self.leave(exits.breaks)?;
                self.draft.builder.end()
            }
            Op::Choose(ty) => {
                let (condition, outcome) = (self.pop_scalar()?, self.declare_outcome(ty)?);
                self.draft.builder.begin_if(condition)?;
                self.open_arm(Region::Choice(outcome), self.machine.next)
            }
            Op::Otherwise | Op::Chosen => self.end_choice_arm(matches!(op, Op::Chosen)),
            Op::Switch(variable) => self.begin_switch(variable),
            Op::Case(..) | Op::Default(_) => self.begin_case(op),
            Op::End => {
                self.end_case_region()?;
                let frame = self.close_frame()?;
                self.draft.open_loops -= u32::from(matches!(frame.region, Region::Loop));
                self.draft.builder.end()
            }
            Op::Break => self.leave(exits.breaks),
            Op::Continue => self.leave(exits.continues),
            Op::Demote | Op::Discard => {
                let always = self.draft.builder.bool(true)?;
                self.draft.builder.emit(ir::Op::Demote, &[always])?;
                if let Op::Discard = op { self.draft.builder.halt() } else { Ok(()) }
            }
            _ => Err(internal!("an operation that is no control flow")),
        }
    }

    fn end_choice_arm(&mut self, is_last: bool) -> Result<()> {
        let Some(&Frame { region: region @ Region::Choice(outcome), end, .. }) =
            self.machine.frames.last()
        else {
            return Err(internal!("an arm without a choice"));
        };
        self.write_outcome(outcome)?;
        self.close_frame()?;
        if !is_last {
            self.draft.builder.begin_else()?;
            return self.open_arm(region, end);
        }
        self.draft.builder.end()?;
        let result = self.read_outcome(outcome)?;
        self.put(result)
    }

    fn begin_switch(&mut self, mut variable: Option<VariableId>) -> Result<()> {
        let (selector, breaks) = (self.pop_scalar()?, Some(self.draft.builder.begin_block()?));
        let has_fallen = self.draft.builder.variable(Type::Bool)?;
        self.open_frame(
            Region::Switch { selector, has_fallen },
            self.machine.next,
            Exits { breaks, ..self.machine.exits() },
        )?;
        while let Some(id) = variable {
            self.draft.spend(1)?;
            if self.variables[id].is_used {
                self.give_place(id)?;
            }
            variable = self.variables[id].previous_in_switch;
        }
        Ok(())
    }

    /// Ends the case that is open, if one is.
    fn end_case_region(&mut self) -> Result<()> {
        let [
            ..,
            Frame { region: Region::Switch { has_fallen, .. }, .. },
            Frame { region: Region::Case { has_if }, .. },
        ] = self.machine.frames[..]
        else {
            return Ok(());
        };
        self.close_frame()?;
        if has_if {
            let yes = self.draft.builder.bool(true)?;
            self.draft.builder.write(has_fallen, yes)?;
            self.draft.builder.end()?;
        }
        Ok(())
    }

    /// Takes all the labels that stand together.
    fn begin_case(&mut self, first: Op) -> Result<()> {
        self.end_case_region()?;
        let Some(&Frame { region: Region::Switch { selector, has_fallen }, .. }) =
            self.machine.frames.last()
        else {
            return Err(internal!("a label without a switch"));
        };
        let start = Address::new(self.machine.next.index() - 1);
        let (mut end, mut is_default) =
            (first.next_label().unwrap_or(start), matches!(first, Op::Default(_)));
        while let Some(later) = self.code[self.machine.next].next_label() {
            self.draft.spend(1)?;
            (end, is_default) = (later, is_default | matches!(self.take_op(), Op::Default(_)));
        }
        let has_if = !is_default || self.code[end].next_label().is_some();
        if has_if {
            // Whoever has matched an earlier label has left, or has set the flag.
            let tested = if is_default { (end, None) } else { (start, Some(end)) };
            let matches = self.matches_any(selector, tested)?;
            let b = &mut self.draft.builder;
            let (is_chosen, has_fallen) =
                (if is_default { b.not(matches)? } else { matches }, b.read(has_fallen)?);
            let enters = b.or(is_chosen, has_fallen)?;
            b.begin_if(enters)?;
        }
        self.open_arm(Region::Case { has_if }, end)
    }

    /// Tests the labels from one on, up to another or to the switch's end.
    fn matches_any(
        &mut self,
        selector: Value,
        (mut at, end): (Address, Option<Address>),
    ) -> Result<Value> {
        let mut any = self.draft.builder.bool(false)?;
        while let Op::Case(value, next) = self.code[at]
            && Some(at) != end
        {
            self.draft.spend(1)?;
            let b = &mut self.draft.builder;
            let value = b.u32(value)?;
            let equal = b.ucmp(Comparison::Eq, selector, value)?;
            (any, at) = (b.or(any, equal)?, next);
        }
        Ok(any)
    }
}
