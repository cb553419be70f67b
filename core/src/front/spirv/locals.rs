//! Gives a function's variables the narrowest scope that they can have.
//!
//! SPIR-V declares them all at the function's start. One that serves a single deeply nested arm
//! then gets a useless phi at each level around it, and one that serves a single case gets an operand
//! for every other case. Where that grows costly, the module is read again, and a variable begins
//! only at a store that overwrites it, in the region of that store. If it turns out to be needed
//! after that region, it is marked and the reading starts once more.

use super::{READ_AGAIN, Translator};
use crate::error::Result;
use crate::front::shared::pointer::Home;
use crate::front::shared::types::TypeId;
use crate::ir::{Folding, Variable};

/// The builder's effort that is not worth another reading: at the least, and for each step.
const FREE_EFFORT: u32 = 1 << 14;
const EFFORT_PER_STEP: u32 = 16;
/// The first finds the variables that outlast their region, and the second should find no more.
const NARROWING_READINGS: u8 = 2;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Scopes {
    #[default]
    AsDeclared,
    Narrow {
        reading: u8,
    },
    /// Narrowing has failed.
    Wide,
}

/// What is known about the variable with some id.
#[derive(Clone, Copy, Default)]
pub struct Local {
    /// The builder's variables that stood for it last.
    first: Option<Variable>,
    outlasts_its_region: bool,
}

impl Translator<'_, '_, '_> {
    /// Ends this reading, if narrow scopes would pay for another.
    #[inline]
    pub fn watch_merging_effort(&mut self, steps: u32) -> Result<()> {
        if self.draft.builder.merging_effort() > FREE_EFFORT + EFFORT_PER_STEP * steps
            && self.foresight.scopes == Scopes::AsDeclared
        {
            self.foresight.scopes = Scopes::Narrow { reading: 1 };
            return Err(READ_AGAIN);
        }
        Ok(())
    }

    /// The home of a function's variable that is to begin at its first store, if it is one.
    pub fn late_home(&mut self, id: u32, ty: TypeId) -> Option<Home> {
        let (local, info) = (self.locals.get_mut(id as usize)?, &self.draft.types[ty]);
        local.first = None;
        let is_late = !local.outlasts_its_region && info.scalars() > 0;
        is_late.then_some(Home::Late { id, ty })
    }

    /// The builder's variables for an access through the instruction's pointer.
    pub fn late_variables(&mut self, id: u32, ty: TypeId, is_store: bool) -> Result<Variable> {
        let local = &mut self.locals[id as usize];
        if let Some(first) = local.first.filter(|&first| self.draft.builder.is_owned_by(first, id))
        {
            return Ok(first);
        }
        if !(is_store && self.pointer.ty() == ty && self.pointer.choice.is_none()) {
            local.outlasts_its_region = true;
            self.foresight.scopes = self.scopes_after_a_miss;
            // The value is wrong from here on, and must not hide code that has other such variables.
            self.draft.builder.set_folding(Folding::Off);
        }
        let first = self.draft.declare_variables(ty)?;
        self.draft.builder.set_owner(first, id);
        self.locals[id as usize].first = Some(first);
        Ok(first)
    }
}

impl Scopes {
    pub fn after_a_miss(self) -> Self {
        match self {
            Self::Narrow { reading } if reading < NARROWING_READINGS => {
                Self::Narrow { reading: reading + 1 }
            }
            _ => Self::Wide,
        }
    }
}
