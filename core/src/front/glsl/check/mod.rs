//! The rules of the language that are not its grammar. Each check also writes the code for what it
//! has checked.

mod access;
mod block;
pub mod call;
mod constructor;
mod conversion;
mod feedback;
mod finish;
mod function;
pub mod interface;
pub mod layout;
mod narrow;
pub mod operand;
mod operators;
mod overload;
mod precision;
mod redeclaration;
pub mod subroutine;
pub mod uniform;
pub mod variable;
mod varying;
