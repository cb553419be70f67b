//! Where pointers lead.
//!
//! Nearly all lead into a function's variable along constant indices, and need only a type and a number.
//! Any other is put in the translator's `pointer`. An access chain that the next instruction uses is not
//! kept at all, but followed again at each use.

use super::ids::Definition;
use super::numbers::op;
use super::operands::Object;
use super::types::ShortType;
use super::words::Words;
use super::{READ_AGAIN, Translator};
use crate::error::{Result, malformed};
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::{Kind, TypeId};
use crate::ir::Variable;

#[derive(Clone, Copy)]
pub enum Place {
    /// A held variable, or a part of one.
    Held(Object),
    Variables(TypeId, Variable),
    /// Where the translator's `pointer` points.
    Pointed,
}

impl Translator<'_, '_, '_> {
    /// Starts the reading again, since a variable that is held is used in a way that needs more.
    #[cold]
    pub fn stop_holding(&mut self) {
        self.foresight.holds_nothing |= self.failure.is_none();
        self.fail(READ_AGAIN);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn locate(&mut self, pointer: Definition) -> Place {
        match pointer {
            Definition::Chain(at) => self.follow_chain(at),
            _ => self.locate_whole(pointer),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn locate_whole(&mut self, pointer: Definition) -> Place {
        match pointer {
            Definition::Held { ty, start } => Place::Held(Object { ty: ty.id(), start }),
            Definition::Variables { ty, first } => Place::Variables(ty.id(), first),
            Definition::Pointer(pointer) => {
                self.pointer = self.draft.pointers[pointer];
                Place::Pointed
            }
            _ => self.locate_unusual(pointer),
        }
    }

    #[cold]
    fn locate_unusual(&mut self, pointer: Definition) -> Place {
        match pointer {
            Definition::Value { ty, start } if self.point_at_value(ty.id(), start) => {
                return Place::Pointed;
            }
            Definition::Unset(_) => self.stop_holding(),
            Definition::Reserved { .. } => self.fail(malformed!(
                "a variable is not in the entry point's interface, or not for its stage",
            )),
            _ => self.fail(malformed!("an id is not a pointer")),
        }
        Place::Held(Object::ZERO)
    }

    #[inline(never)]
    fn follow_chain(&mut self, at: u32) -> Place {
        let Some((_, operands)) = self.module.instruction(at) else { return Place::Pointed };
        let outer = core::mem::replace(&mut self.draft.at, at);
        let base = self.definition(operands.or_zero(2));
        let base = self.locate_whole(base);
        let place = self.follow(base, operands.after(3));
        self.draft.at = outer;
        place
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn follow(&mut self, mut place: Place, indices: Words) -> Place {
        for index in indices.iter() {
            if let Err(failure) = self.step(&mut place, index) {
                self.fail(failure);
                return Place::Held(Object::ZERO);
            }
        }
        place
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn step(&mut self, place: &mut Place, index: u32) -> Result<()> {
        let index = self.index_of(index);
        let (Place::Held(Object { ty, .. }) | Place::Variables(ty, _), Some(bits)) =
            (*place, self.draft.builder.body().constant(index))
        else {
            self.point_to(*place)?;
            *place = Place::Pointed;
            return self.draft.step(&mut self.pointer, index);
        };
        // Reading past an end is undefined, not an error.
        let (info, mut part) = (self.info(ty), Position::new(ty, Layout::Scalars));
        let last = if info.kind == Kind::Struct { u32::MAX } else { info.length.wrapping_sub(1) };
        part.enter(&self.draft.types, last.min(bits as u32))?;
        match place {
            Place::Held(object) => {
                *object = Object { ty: part.ty, start: object.start + part.offset }
            }
            Place::Variables(ty, first) => {
                (*ty, *first) = (part.ty, first.offset(part.offset as usize))
            }
            Place::Pointed => {}
        }
        Ok(())
    }

    /// Puts a place in `pointer`.
    #[inline]
    pub fn point_to(&mut self, place: Place) -> Result<()> {
        match place {
            Place::Held(_) => self.stop_holding(),
            Place::Variables(ty, first) => {
                self.pointer =
                    Pointer::new(Home::Variables(first), Position::new(ty, Layout::Scalars))
            }
            Place::Pointed => {}
        }
        self.check()
    }

    /// Puts an operand in `pointer`.
    pub fn point_at(&mut self, index: u32) -> Result<()> {
        let id = self.word(index);
        self.point_at_id(id)
    }

    pub fn point_at_id(&mut self, id: u32) -> Result<()> {
        let pointer = self.definition(id);
        let place = self.locate(pointer);
        self.point_to(place)
    }

    /// What an id can stand for, to mean `pointer` later.
    pub fn kept_pointer(&mut self) -> Result<Definition> {
        Ok(match &self.pointer {
            &Pointer { home: Home::Variables(first), dynamic: None, position, .. } => {
                let first = first.offset(position.offset as usize);
                Definition::Variables { ty: ShortType::of(position.ty), first }
            }
            pointer => Definition::Pointer(self.draft.keep_pointer(pointer)?),
        })
    }

    pub fn give_pointer(&mut self) -> Result<()> {
        let pointer = self.kept_pointer()?;
        self.define(self.result.id, pointer);
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn access_chain(&mut self) -> Result<()> {
        self.begin_result();
        let (id, base) = (self.result.id, self.definition_at(0));
        // A held variable may be stored to before the chain is used.
        let can_wait = match (base, self.module.instruction(self.next)) {
            (Definition::Chain(_), _) => false,
            (Definition::Held { .. }, _) => true,
            (_, Some((op::Load, operands))) => operands.or_zero(2) == id,
            (_, Some((op::Store, operands))) => operands.or_zero(0) == id,
            _ => false,
        };
        if can_wait {
            self.define(id, Definition::Chain(self.draft.at));
            return Ok(());
        }
        self.keep_chain(base)
    }

    #[inline(never)]
    fn keep_chain(&mut self, base: Definition) -> Result<()> {
        let base = self.locate(base);
        self.give_followed(base, 1)
    }

    /// Makes the result what the operands from `first_index` on lead to.
    pub fn give_followed(&mut self, base: Place, first_index: u32) -> Result<()> {
        let place = self.follow(base, self.operands.after(first_index));
        self.point_to(place)?;
        self.give_pointer()
    }
}
