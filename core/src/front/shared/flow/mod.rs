//! The control flow of a register machine, whose instructions open and close constructs.
//!
//! A reader keeps its registers in the builder's variables, and tells a [`Flow`] of each instruction
//! that steers. The flow checks the nesting and opens the builder's regions:
//!
//! | Construct | Regions |
//! | --- | --- |
//! | A loop | A loop, which a break leaves, around a block, which a continue leaves |
//! | A switch | A block of ifs, as `switch.rs` explains |
//! | The main function, or a call | A block, which a return leaves |
//!
//! A call is inlined by reading its subroutine again, so the flow tells the reader where to go on.

mod subroutine;
mod switch;

pub use switch::Mark;

use super::system::check_size;
use crate::error::{Result, at_most, malformed};
use crate::ir::{Builder, Label, Value};
use crate::storage::{Arena, List};
use subroutine::{Call, Subroutines};
use switch::Switch;

const MAX_STEPS: u32 = 1 << 22;

#[derive(Clone, Copy)]
enum Construct {
    Main,
    Call(Call),
    If,
    Loop,
    Switch(Switch),
}

/// Where the jumps lead from inside a construct.
#[derive(Clone, Copy, Default)]
struct Exits {
    breaks: Option<Label>,
    continues: Option<Label>,
    returns: Option<Label>,
    /// It counts the callers' loops too.
    is_in_loop: bool,
}

#[derive(Clone, Copy)]
struct Frame {
    construct: Construct,
    exits: Exits,
}

pub struct Flow<'f> {
    frames: List<'f, Frame>,
    subroutines: Subroutines<'f>,
    steps: u32,
}

impl<'f> Flow<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { frames: List::new(arena), subroutines: Subroutines::new(arena), steps: 0 }
    }

    /// Holds the shader to the limits on size. A reader calls it for each instruction, with 1 or
    /// with a measure of the instruction's length.
    pub fn step(&mut self, b: &Builder, steps: u32) -> Result<()> {
        self.spend(steps).and_then(|()| check_size(b))
    }

    fn spend(&mut self, steps: u32) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        at_most!(self.steps, "instructions read, once calls are inlined", MAX_STEPS)
    }

    fn exits(&self) -> Exits {
        self.frames.last().map_or(Exits::default(), |frame| frame.exits)
    }

    fn innermost(&self) -> Option<Construct> {
        self.frames.last().map(|frame| frame.construct)
    }

    fn open(&mut self, construct: Construct, exits: Exits) -> Result<()> {
        Ok(self.frames.push(Frame { construct, exits })?)
    }

    /// Ends the innermost construct, if it is of the kind that the instruction ends.
    fn close(&mut self, b: &mut Builder, is_expected: fn(Construct) -> bool) -> Result<()> {
        match self.frames.pop() {
            Some(frame) if is_expected(frame.construct) => b.end(),
            _ => Err(malformed!("this does not close the innermost if, loop, switch or function")),
        }
    }

    /// Whether the main function has begun and not ended.
    pub fn is_open(&self) -> bool {
        !self.frames.is_empty()
    }

    /// Whether the present function has no if, loop or switch open.
    pub fn is_outermost(&self) -> bool {
        matches!(self.innermost(), Some(Construct::Main | Construct::Call(_)))
    }

    pub fn is_in_loop(&self) -> bool {
        self.exits().is_in_loop
    }

    /// Variables that must outlast the main function are declared before this.
    pub fn begin_main(&mut self, b: &mut Builder) -> Result<()> {
        self.open(Construct::Main, Exits { returns: Some(b.begin_block()?), ..Exits::default() })
    }

    pub fn end_main(&mut self, b: &mut Builder) -> Result<()> {
        self.close(b, |construct| matches!(construct, Construct::Main))
    }

    pub fn begin_if(&mut self, b: &mut Builder, condition: Value) -> Result<()> {
        b.begin_if(condition)?;
        self.open(Construct::If, self.exits())
    }

    pub fn begin_else(&mut self, b: &mut Builder) -> Result<()> {
        match self.innermost() {
            Some(Construct::If) => b.begin_else(),
            _ => Err(malformed!("an else without an if")),
        }
    }

    pub fn end_if(&mut self, b: &mut Builder) -> Result<()> {
        self.close(b, |construct| matches!(construct, Construct::If))
    }

    pub fn begin_loop(&mut self, b: &mut Builder) -> Result<()> {
        let (breaks, continues) = (Some(b.begin_loop()?), Some(b.begin_block()?));
        self.open(Construct::Loop, Exits { breaks, continues, is_in_loop: true, ..self.exits() })
    }

    pub fn end_loop(&mut self, b: &mut Builder) -> Result<()> {
        self.close(b, |construct| matches!(construct, Construct::Loop))?;
        b.end()
    }

    /// Like the other jumps, it becomes conditional inside an if of the builder's own.
    pub fn break_out(&self, b: &mut Builder) -> Result<()> {
        b.break_to(self.exits().breaks.ok_or(malformed!("this is outside any loop or switch"))?)
    }

    pub fn continue_loop(&self, b: &mut Builder) -> Result<()> {
        b.break_to(self.exits().continues.ok_or(malformed!("this is outside any loop"))?)
    }

    pub fn leave_function(&self, b: &mut Builder) -> Result<()> {
        b.break_to(self.exits().returns.ok_or(malformed!("this is outside any function"))?)
    }
}
