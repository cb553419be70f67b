//! The grammar. Whatever can nest has an explicit stack, so no input deepens the processor's own.

mod declaration;
mod expression;
mod function;
mod initializer;
mod layout;
mod precedence;
mod qualifiers;
mod specifier;
mod statement;
mod subroutine;
mod switch;

pub use expression::Pending;
pub use statement::Construct;
pub use switch::Switch;

/// The most brackets, operators or statements that can be open at once.
const MAX_NESTING: u32 = crate::ir::MAX_NESTING;
