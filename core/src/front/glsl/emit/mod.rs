//! Runs the checked code, with the builder as its machine.
//!
//! Nothing is decided by a value that only the GPU will know: both arms of an `if` run, each inside its
//! own region, and a loop runs once. What the stack holds is an [`Item`], which is either some of the
//! IR's values or a place that has not been read yet.

mod built_ins;
mod calls;
mod constructors;
mod flow;
mod globals;
mod item;
mod lower;
mod memory;
mod mixed;
mod opaque_members;
mod operators;
mod packing;
mod switch;
mod variables;

use calls::Activation;
use flow::{Exits, Floor, Frame};
pub use globals::name_id;
pub use item::Is;
use item::Item;
use lower::Lowered;
use mixed::Mixed;

use super::code::{Address, FunctionId, Op};
use super::reader::Reader;
use super::ty::{Base, Ty};
use crate::error::{Failure, Result, internal, unsupported};
use crate::front::shared::pointer::PointerId;
use crate::front::shared::products::Site;
use crate::ir::{Built, Value};
use crate::storage::{Arena, List};

#[repr(C)]
pub struct Machine<'f> {
    next: Address,
    stack: List<'f, Item>,
    /// What a statement leaves alone.
    floor: Floor,
    exits: Exits,
    frames: List<'f, Frame>,
    calls: List<'f, Activation>,
    latest_site: Site,
    mixed: List<'f, Mixed>,
    /// The samplers and images inside uniform structs, in the order of their members.
    opaques: List<'f, Option<PointerId>>,
    has_emitted_in_loop: bool,
    lowered: Lowered<'f>,
}

impl<'f> Machine<'f> {
    #[inline(never)]
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            next: Address::new(0),
            stack: List::with_capacity(arena, 16),
            floor: Floor::default(),
            exits: Exits::default(),
            frames: List::new(arena),
            calls: List::with_capacity(arena, 4),
            latest_site: 0,
            mixed: List::new(arena),
            opaques: List::new(arena),
            has_emitted_in_loop: false,
            lowered: Lowered::new(arena),
        }
    }
}

impl Reader<'_, '_, '_> {
    /// Runs the code outside functions, and then `main`.
    pub fn emit_shader(&mut self, main: FunctionId) -> Result<()> {
        self.declare_globals()?;
        self.raise_floor();
        self.push_statement(self.functions[main].at)?;
        self.push(Op::Call(main))?;
        self.run(Address::new(0), self.address())?;
        self.draft.finish_outputs()
    }

    /// Puts the value of a constant expression, as a `ty`, at the end of the pool.
    pub fn run_expression(&mut self, start: Address, end: Address, ty: Ty) -> Result<()> {
        let first = self.draft.pool_end();
        self.draft.is_in_constant_expression = true;
        let ran = self.run(start, end);
        self.draft.is_in_constant_expression = false;
        ran?;
        let item = self.pop();
        let (from, len) = (self.converted(&item, ty)?, self.types.scalars(item.ty));
        self.draft.spend(len)?;
        self.move_down(from, len, first)
    }

    pub fn bits_at(&self, at: u32) -> Result<u64> {
        let bits = self.draft.builder.body().constant(self.pooled(at));
        bits.ok_or(unsupported!("a constant expression that only the chip can work out"))
    }

    fn run(&mut self, start: Address, end: Address) -> Result<()> {
        self.machine.next = start;
        while self.machine.next != end {
            let op = self.take_op();
            self.perform(op)?;
        }
        Ok(())
    }

    #[inline]
    fn take_op(&mut self) -> Op {
        let at = self.machine.next;
        self.machine.next = at.next();
        self.code[at]
    }

    /// Checked code takes only what it has put there.
    #[inline]
    fn pop(&mut self) -> Item {
        self.machine.stack.pop().unwrap_or(Item { ty: Ty::VOID, is: Is::Nothing })
    }

    #[inline]
    fn put(&mut self, item: &Item) -> Result<()> {
        Ok(self.machine.stack.push(*item)?)
    }

    #[inline]
    fn put_value(&mut self, ty: Ty, start: u32) -> Result<()> {
        self.put(&Item::value(ty, start))
    }

    #[inline]
    fn pooled(&self, at: u32) -> Value {
        self.draft.pool[at as usize]
    }

    #[inline]
    fn pool(&mut self, value: Built) -> Result<()> {
        Ok(self.draft.pool.push(value?)?)
    }

    #[inline]
    fn perform(&mut self, op: Op) -> Result<()> {
        self.draft.spend(1)?;
        match op {
            Op::Nothing | Op::Gives(_) | Op::Word(_) => Ok(()),
            Op::Statement(at) => {
                self.start_statement(at);
                Ok(())
            }
            Op::Literal(base, bits) => self.constant(base, bits.into()),
            Op::WideLiteral(base, low) => {
                let Op::Word(high) = self.take_op() else { return Err(UNSOUND) };
                self.constant(base, u64::from(high) << u32::BITS | u64::from(low))
            }
            Op::Zero(ty) => self.zero(ty),
            Op::Pooled(start) => self.put_value(Ty::VOID, start),
            Op::Variable(id) => self.put_variable(id),
            Op::Read(id) => self.put_variable(id).and_then(|()| self.load_top()),
            Op::Load => self.load_top(),
            Op::Construct(ty, count) => self.build(ty, count.into()),
            Op::Argument(ty, passing) => self.argument(ty, passing),
            Op::BuiltIn(function, count) => self.apply_built_in(function, count.into()),
            Op::Call(function) => self.enter_function(function),
            Op::Return => self.leave_function(),
            Op::EndFunction => self.end_function(),
            Op::Declare(id) => self.begin_variable(id, &Item { ty: Ty::VOID, is: Is::Nothing }),
            Op::Drop
            | Op::Field(_)
            | Op::Element(_)
            | Op::Swizzle(..)
            | Op::Length
            | Op::Unary(_)
            | Op::Increment { .. }
            | Op::Initialize(_) => self.perform_on_one(op),
            Op::Index | Op::Binary(..) | Op::Assign | Op::Update(..) | Op::Select(_) => {
                self.perform_on_two(op)
            }
            _ => self.control(op),
        }
    }

    #[inline]
    fn perform_on_one(&mut self, op: Op) -> Result<()> {
        let item = &self.pop();
        match op {
            Op::Field(index) | Op::Element(index) => self.part(item, index),
            Op::Swizzle(swizzle, count) => self.swizzle(item, swizzle, count.into()),
            Op::Length => self.run_time_length(item),
            Op::Unary(unary) => self.apply_unary(unary, item),
            Op::Increment { by, gives_old } => self.apply_increment(by, gives_old, item),
            Op::Initialize(id) => self.begin_variable(id, item),
            _ => Ok(()),
        }
    }

    #[inline]
    fn perform_on_two(&mut self, op: Op) -> Result<()> {
        let (second, first) = (&self.pop(), &self.pop());
        match op {
            Op::Binary(binary, base) => self.apply_binary(binary, base, first, second),
            Op::Update(binary, base) => {
                self.apply_binary(binary, base, first, second)?;
                let new = &self.pop();
                self.assign_to(first, new)
            }
            Op::Select(ty) => self.select(ty, first, second),
            Op::Index => self.element(first, second),
            _ => self.assign_to(first, second),
        }
    }

    #[inline]
    fn constant(&mut self, base: Base, bits: u64) -> Result<()> {
        self.put_value(Ty::vector(base, 1), self.draft.pool_end())?;
        let value = self.draft.builder.constant(base.width(), bits);
        self.pool(value)
    }

    fn zero(&mut self, ty: Ty) -> Result<()> {
        self.put_value(ty, self.draft.pool_end())?;
        if ty != Ty::VOID {
            let lowered = self.lower_plain(ty)?;
            self.draft.zero(lowered)?;
        }
        Ok(())
    }

    /// Adds some of the pool's scalars to its end.
    #[inline]
    fn copy_scalars(&mut self, from: u32, len: u32) -> Result<()> {
        (from..from + len).try_for_each(|at| self.pool(Ok(self.pooled(at))))
    }

    /// Puts a value at `start` in the pool, in place of all from there on.
    fn move_down(&mut self, mut from: u32, len: u32, start: u32) -> Result<()> {
        if from < start {
            let copy = self.draft.pool_end();
            self.copy_scalars(from, len)?;
            from = copy;
        }
        (0..len).for_each(|index| {
            self.draft.pool[(start + index) as usize] = self.pooled(from + index)
        });
        self.draft.pool.truncate((start + len) as usize);
        Ok(())
    }
}

const UNSOUND: Failure = internal!("the checked code is unsound");
