//! Control flow. Each open region of the builder has a frame here.

use super::{Machine, UNSOUND};
use crate::error::Result;
use crate::front::glsl::code::{Address, Op};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Position;
use crate::front::glsl::ty::Ty;
use crate::front::shared::layout::{Layout, Position as Within};
use crate::front::shared::pointer::Home;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::products::Site;
use crate::ir::Value;
use crate::ir::{self, Label};

/// The heights of the machine's lists.
#[derive(Clone, Copy, Default)]
pub struct Floor {
    pub pool: u32,
    pub pointers: u32,
    stack: u32,
    mixed: u32,
}

/// Where an arm or a function leaves its value.
#[derive(Clone, Copy)]
pub struct Outcome {
    ty: Ty,
    first: ir::Variable,
}

#[derive(Clone, Copy)]
pub enum Region {
    Plain,
    Loop,
    Choice(Outcome),
    Switch {
        selector: Value,
        has_fallen: ir::Variable,
    },
    /// It has an if of its own, unless it is the default and the last.
    Case {
        has_if: bool,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Exits {
    pub breaks: Option<Label>,
    pub continues: Option<Label>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub region: Region,
    /// The operation that closes it, to which code that cannot be reached skips.
    pub end: Address,
    site: Site,
    /// What it started with.
    start: Floor,
    /// Those of what is around it.
    outer_floor: Floor,
    outer_exits: Exits,
}

impl Machine<'_> {
    pub fn site(&self) -> Site {
        self.frames.last().map_or(0, |frame| frame.site)
    }

    /// Whether a site is around the present one.
    pub fn sees(&self, site: Site) -> bool {
        site == 0 || self.frames.binary_search_by_key(&site, |frame| frame.site).is_ok()
    }
}

impl Reader<'_, '_, '_> {
    /// Keeps all that there is now until the innermost frame ends.
    pub(super) fn raise_floor(&mut self) {
        self.machine.floor = Floor {
            pool: self.draft.pool_end(),
            pointers: self.draft.pointers.len() as u32,
            stack: self.machine.stack.len() as u32,
            mixed: self.machine.mixed.len() as u32,
        };
    }

    #[inline]
    fn fall_to_floor(&mut self) {
        let Floor { pool, pointers, stack, mixed } = self.machine.floor;
        self.draft.pool.truncate(pool as usize);
        self.draft.pointers.truncate(pointers as usize);
        self.machine.stack.truncate(stack as usize);
        self.machine.mixed.truncate(mixed as usize);
    }

    #[inline]
    pub(super) fn start_statement(&mut self, at: Position) {
        self.blame(at, None);
        self.fall_to_floor();
        if !self.draft.builder.is_reachable()
            && let Some(frame) = self.machine.frames.last()
        {
            self.machine.next = frame.end;
        }
    }

    pub(super) fn open_frame(&mut self, region: Region, end: Address) -> Result<()> {
        let outer_floor = self.machine.floor;
        self.raise_floor();
        self.machine.latest_site += 1;
        let Machine { latest_site: site, floor: start, exits: outer_exits, .. } = self.machine;
        Ok(self.machine.frames.push(Frame {
            region,
            end,
            site,
            start,
            outer_floor,
            outer_exits,
        })?)
    }

    /// Forgets all that the innermost frame has made.
    pub(super) fn close_frame(&mut self) {
        if let Some(frame) = self.machine.frames.pop() {
            self.machine.floor = frame.start;
            self.fall_to_floor();
            (self.machine.floor, self.machine.exits) = (frame.outer_floor, frame.outer_exits);
        }
    }

    /// Takes the latest item as a `ty`, and gives where its value will start once the innermost frame is closed.
    pub(super) fn outlast_frame(&mut self, ty: Ty) -> Result<u32> {
        let item = self.pop();
        let (from, len) = (self.converted(&item, ty)?, self.types.scalars(ty));
        let floor = &mut self.machine.frames.last_mut().ok_or(UNSOUND)?.start;
        let start = floor.pool;
        floor.pool += len;
        self.draft.spend(len)?;
        self.move_down(from, len, start).map(|()| start)
    }

    /// The innermost frame's.
    #[inline]
    pub(super) fn region(&self) -> Region {
        self.machine.frames.last().map_or(Region::Plain, |frame| frame.region)
    }

    pub(super) fn declare_outcome(&mut self, ty: Ty) -> Result<Outcome> {
        let first = self.draft.builder.next_variable();
        if ty != Ty::VOID {
            let lowered = self.lower_held(ty)?;
            self.draft.declare_variables(lowered)?;
        }
        Ok(Outcome { ty, first })
    }

    fn put_outcome(&mut self, Outcome { ty, first }: Outcome) -> Result<()> {
        let position = Within::new(self.lower_held(ty)?, Layout::Scalars);
        let pointer = self.draft.keep_pointer(&Pointer::new(Home::Variables(first), position))?;
        self.put_place(ty, pointer)
    }

    /// Takes the latest item, unless the outcome is `void`.
    pub(super) fn write_outcome(&mut self, outcome: Outcome) -> Result<()> {
        if outcome.ty != Ty::VOID {
            self.put_outcome(outcome)?;
            let (place, value) = (&self.pop(), &self.pop());
            self.store(place, value)?;
        }
        Ok(())
    }

    pub(super) fn read_outcome(&mut self, outcome: Outcome) -> Result<()> {
        match outcome.ty {
            Ty::VOID => self.zero(Ty::VOID),
            _ => self.put_outcome(outcome).and_then(|()| self.load_top()),
        }
    }

    fn leave(&mut self, label: Option<Label>) -> Result<()> {
        self.draft.builder.break_to(label.ok_or(UNSOUND)?)
    }

    #[inline(never)]
    pub(super) fn control(&mut self, op: Op) -> Result<()> {
        match op {
            Op::Jump(to) => {
                self.machine.next = to;
                Ok(())
            }
            Op::If(end) => {
                let condition = self.pop_scalar()?;
                self.draft.builder.begin_if(condition)?;
                self.open_frame(Region::Plain, end)
            }
            Op::Else(end) => self.begin_else(Region::Plain, end),
            Op::Loop(end) => {
                self.open_frame(Region::Loop, end)?;
                self.draft.open_loops += 1;
                self.draft.builder.begin_loop().map(|label| self.machine.exits.breaks = Some(label))
            }
            Op::Body(end) => {
                self.open_frame(Region::Plain, end)?;
                self.draft
                    .builder
                    .begin_block()
                    .map(|label| self.machine.exits.continues = Some(label))
            }
            Op::BreakUnless => {
                let condition = self.pop_scalar()?;
                let fails = self.draft.builder.not(condition)?;
                self.draft.builder.begin_if(fails)?;
                self.leave(self.machine.exits.breaks)?;
                self.draft.builder.end()
            }
            Op::Choose(ty) => {
                let (condition, outcome) = (self.pop_scalar()?, self.declare_outcome(ty)?);
                self.draft.builder.begin_if(condition)?;
                self.open_frame(Region::Choice(outcome), self.machine.next)
            }
            Op::Otherwise | Op::Chosen => {
                let Some(&Frame { region: region @ Region::Choice(outcome), end, .. }) =
                    self.machine.frames.last()
                else {
                    return Err(UNSOUND);
                };
                self.write_outcome(outcome)?;
                match op {
                    Op::Otherwise => self.begin_else(region, end),
                    _ => self.end_region().and_then(|()| self.read_outcome(outcome)),
                }
            }
            Op::Switch(variable) => self.begin_switch(variable),
            Op::Case(_) | Op::Default(_) => self.begin_case(),
            Op::End => {
                self.end_case()?;
                self.draft.open_loops -= u32::from(matches!(self.region(), Region::Loop));
                self.end_region()
            }
            Op::Break => self.leave(self.machine.exits.breaks),
            Op::Continue => self.leave(self.machine.exits.continues),
            Op::Demote | Op::Discard => {
                let always = self.draft.builder.bool(true)?;
                self.draft.builder.emit(ir::Op::Demote, &[always])?;
                if let Op::Discard = op { self.draft.builder.halt() } else { Ok(()) }
            }
            _ => Err(UNSOUND),
        }
    }

    fn begin_else(&mut self, region: Region, end: Address) -> Result<()> {
        self.close_frame();
        self.draft.builder.begin_else()?;
        self.open_frame(region, end)
    }

    fn end_region(&mut self) -> Result<()> {
        self.close_frame();
        self.draft.builder.end()
    }
}
