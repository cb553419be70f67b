//! What each id stands for.

use super::Translator;
use super::constructs::BlockId;
use super::dominance::Node;
use super::types::ShortType;
use crate::error::{Failure, malformed};
use crate::front::shared::pointer::PointerId;
use crate::ir::Variable;

pub const PAST_BOUND: Failure = malformed!("an id is not below the module's bound");
pub const DEFINED_TWICE: Failure = malformed!("an id is defined twice");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    Glsl,
    /// Debug information, which has no effect.
    Ignored,
    Unknown,
}

/// A `notes` counts the module's notes up to the id's newest, so 0 stands for none.
#[derive(Clone, Copy)]
pub enum Definition {
    None {
        notes: u32,
    },
    /// A global variable that is yet to be set up.
    Reserved {
        notes: u32,
    },
    Type {
        ty: ShortType,
        notes: u32,
    },
    /// One whose pointers cannot be values.
    PointerType {
        pointee: ShortType,
        notes: u32,
    },
    /// A run of scalars in the pool. Those of a scalar, a vector or a matrix all have its width.
    Value {
        ty: ShortType,
        start: u32,
    },
    /// An aggregate in memory that never changes. Only the parts that are used get loaded.
    Unloaded(PointerId),
    Pointer(PointerId),
    /// A pointer to some of the builder's variables.
    Variables {
        ty: ShortType,
        first: Variable,
    },
    /// A function's variable that is only another name for the value that was last stored to it.
    Held {
        ty: ShortType,
        start: u32,
    },
    /// The same, before the first store.
    Unset(ShortType),
    /// The access chain at this word, which is followed wherever it is used.
    Chain(u32),
    Block(BlockId),
    Function(BlockId),
    Set(InstructionSet),

    // The survey leaves these on ids that are not yet defined.
    Constant,
    /// A function's variable or parameter, with the block that stores to it.
    Local(BlockId),
    Unwritten,
    /// An access chain into this variable or parameter.
    PartOf(u32),
    /// A call's result, with the word of the call before it, or 0.
    Call {
        earlier: u32,
    },
    /// The label that ends a construct, with the one that ends the construct around it.
    Merge {
        outer: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub definition: Definition,
    pub node: Node,
}

impl Entry {
    pub const UNDEFINED: Self =
        Self { definition: Definition::None { notes: 0 }, node: Node::NOWHERE };
}

/// What holds for an id however often it is defined.
#[derive(Clone, Copy)]
pub enum Mark {
    /// It is a function's variable that cannot be held, or a parameter that may be stored to.
    Varies,
    /// It is a variable or a parameter that may be given an index which is not constant.
    Indexed,
    /// It is in the entry point's interface.
    Listed,
    Precise,
    RoundsToNearest,
    RoundsToZero,
    RoundsUp,
    RoundsDown,
}

/// A bit for each mark, by id.
pub struct Marks<'f>(pub &'f mut [u8]);

impl Marks<'_> {
    pub fn set(&mut self, id: u32, mark: Mark) {
        if let Some(marks) = self.0.get_mut(id as usize) {
            *marks |= 1 << mark as u8;
        }
    }

    #[inline]
    pub fn has(&self, id: u32, mark: Mark) -> bool {
        self.0.get(id as usize).is_some_and(|marks| marks & 1 << mark as u8 != 0)
    }
}

impl Translator<'_, '_, '_> {
    /// An id of a function is defined anew at each call.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn define(&mut self, id: u32, definition: Definition) {
        match self.ids.get_mut(id as usize) {
            Some(entry) if !self.dominance.dominates_current(entry.node) => {
                *entry = Entry { definition, node: self.dominance.current() }
            }
            Some(_) => self.fail(DEFINED_TWICE),
            None => self.fail(PAST_BOUND),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn definition(&mut self, id: u32) -> Definition {
        match self.ids.get(id as usize) {
            Some(entry) if self.dominance.dominates_current(entry.node) => entry.definition,
            _ => {
                self.refuse_id(id);
                Entry::UNDEFINED.definition
            }
        }
    }

    #[cold]
    fn refuse_id(&mut self, id: u32) {
        match self.ids.get(id as usize).map(|entry| entry.definition) {
            None => self.fail(PAST_BOUND),
            Some(Definition::Held { .. }) => self.stop_holding(),
            Some(_) => self.fail(malformed!("an id is used where it is not defined")),
        }
    }
}
