//! Runs the checked code, with the builder as its machine.
//!
//! Nothing is decided by a value that only the GPU will know: both arms of an `if` run, each inside its
//! own region, and a loop runs once. What the stack holds is an [`Item`], which is either some of the
//! IR's values or a place that has not been read yet.

mod built_ins;
mod calls;
mod flow;
mod globals;
mod item;
mod lower;
mod opaque_members;
mod operators;
mod packing;
mod variables;

use flow::{Floor, Frame};
pub use globals::name_id;
use item::Item;
pub use item::Mixed;
use lower::Lowered;

use super::code::{Address, FunctionId, Op};
use super::functions::Run;
use super::reader::Reader;
use super::types::Ty;
use crate::error::{Result, internal, unsupported};
use crate::front::shared::pointer::PointerId;
use crate::front::shared::products::Site;
use crate::storage::{Arena, List, index_type};

index_type! {
    pub MixedId
}

pub struct Machine<'f> {
    next: Address,
    stack: List<'f, Item>,
    frames: List<'f, Frame>,
    /// What a statement leaves alone.
    floor: Floor,
    latest_site: Site,
    /// Those that variables stand for.
    mixed: List<'f, Mixed>,
    /// The samplers and images inside uniform structs, in the order of their members.
    opaques: List<'f, Option<PointerId>>,
    lowered: Lowered<'f>,
    has_emitted_in_loop: bool,
}

impl<'f> Machine<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            next: Address::new(0),
            stack: List::new(arena),
            frames: List::new(arena),
            floor: Floor::default(),
            latest_site: 0,
            mixed: List::new(arena),
            opaques: List::new(arena),
            lowered: Lowered::new(arena),
            has_emitted_in_loop: false,
        }
    }
}

impl Reader<'_, '_, '_> {
    /// Runs the code outside functions, and then `main`.
    pub fn emit_shader(&mut self, main: FunctionId) -> Result<()> {
        self.declare_globals()?;
        self.machine.floor = self.heights();
        self.push(Op::Statement(self.functions[main].at))?;
        self.push(Op::Call(main))?;
        self.run(Address::new(0), self.address())?;
        self.draft.finish_outputs()
    }

    /// The value of a constant expression as a `ty`, which is all that it leaves in the pool.
    pub fn run_expression(&mut self, start: Address, end: Address, ty: Ty) -> Result<Run> {
        let first = self.draft.pool.len();
        self.draft.is_in_constant_expression = true;
        let ran = self.run(start, end);
        self.draft.is_in_constant_expression = false;
        ran?;
        let item = self.pop()?;
        let value = self.converted(item, ty)?;
        self.draft.spend(value.len)?;
        self.move_down(value, first)
    }

    pub fn bits_at(&self, at: u32) -> Result<u64> {
        let bits = self.draft.builder.body().constant(self.draft.pool[at as usize]);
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
        self.machine.next = Address::new(at.index() + 1);
        self.code[at]
    }

    #[inline]
    fn pop(&mut self) -> Result<Item> {
        self.machine.stack.pop().ok_or(internal!("an operand is missing"))
    }

    #[inline]
    fn put(&mut self, item: Item) -> Result<()> {
        Ok(self.machine.stack.push(item)?)
    }

    #[inline]
    fn perform(&mut self, op: Op) -> Result<()> {
        self.draft.spend(1)?;
        let result = match op {
            Op::Nothing | Op::Gives(_) => return Ok(()),
            Op::Literal(base, bits) => {
                let start = self.draft.pool_end();
                self.draft.pool.push(self.draft.builder.constant(base.width(), bits.get())?)?;
                Item::value(Ty::vector(base, 1), start)
            }
            Op::Zero(ty) => self.zero(ty)?,
            Op::Pooled(start) => Item::value(Ty::Void, start),
            Op::Variable(id) => self.variable_item(id)?,
            Op::Drop => return self.pop().map(drop),
            Op::Load => self.on_top(Self::load)?,
            Op::Field(index) | Op::Element(index) => {
                self.on_top(|this, whole| this.part(whole, index))?
            }
            Op::Swizzle(swizzle) => self.on_top(|this, whole| this.swizzle(whole, swizzle))?,
            Op::Index => self.on_two(Self::element)?,
            Op::Length => self.on_top(Self::run_time_length)?,
            Op::Unary(unary) => self.on_top(|this, operand| this.apply_unary(unary, operand))?,
            Op::Binary(binary, base) => {
                self.on_two(|this, left, right| this.apply_binary(binary, base, left, right))?
            }
            Op::Assign => self.on_two(Self::store)?,
            Op::Update(binary, base) => self.on_two(|this, place, right| {
                let new = this.apply_binary(binary, base, place, right)?;
                this.store(place, new)
            })?,
            Op::Increment { by, gives_old } => {
                self.on_top(|this, place| this.apply_increment(by, gives_old, place))?
            }
            Op::Select(ty) => {
                let no = self.pop()?;
                self.on_two(|this, condition, yes| this.select(ty, condition, [yes, no]))?
            }
            Op::Construct(ty, count) => self.build(ty, count.into())?,
            Op::Argument(ty, passing) => return self.argument(ty, passing),
            Op::BuiltIn(function, count) => self.apply_built_in(function, count.into())?,
            Op::Call(function) => return self.enter_function(function),
            Op::Return => return self.leave_function(),
            Op::EndFunction => self.end_function()?,
            Op::Declare(id) => return self.begin_variable(id, None),
            Op::Initialize(id) => {
                return self.pop().and_then(|value| self.begin_variable(id, Some(value)));
            }
            _ => return self.control(op),
        };
        self.put(result)
    }

    #[inline]
    fn on_top(&mut self, work: impl FnOnce(&mut Self, Item) -> Result<Item>) -> Result<Item> {
        let item = self.pop()?;
        work(self, item)
    }

    #[inline]
    fn on_two(&mut self, work: impl FnOnce(&mut Self, Item, Item) -> Result<Item>) -> Result<Item> {
        let second = self.pop()?;
        self.on_top(|this, first| work(this, first, second))
    }

    fn zero(&mut self, ty: Ty) -> Result<Item> {
        let start = self.draft.pool_end();
        if ty != Ty::Void {
            let lowered = self.lower_plain(ty)?;
            self.draft.zero(lowered)?;
        }
        Ok(Item::value(ty, start))
    }

    /// Puts a value at `start` in the pool, in place of all from there on.
    fn move_down(&mut self, value: Run, start: usize) -> Result<Run> {
        let (from, len) = (value.start as usize, value.len as usize);
        if self.draft.pool.len() < start + len {
            self.draft.pool.resize(start + len, self.draft.pool[from])?;
        }
        self.draft.pool.copy_within(from..from + len, start);
        self.draft.pool.truncate(start + len);
        Ok(Run { start: start as u32, ..value })
    }
}
