//! Initialisers, with their lists in braces.

use crate::error::{Result, malformed};
use crate::front::glsl::check::operand::Operand;
use crate::front::glsl::code::Op;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Holds;

impl Reader<'_, '_, '_> {
    /// initializer: assignment_expression | `{` [ initializer { `,` initializer } [ `,` ] ] `}`
    ///
    /// Each open list is an operand of its type, and the values that it has so far follow it.
    pub fn initializer(&mut self, mut wanted: Ty) -> Result<()> {
        loop {
            while self.sees(Token::LeftBrace) {
                self.open_list(wanted)?;
                wanted = self.types.part(wanted, 0);
            }
            let mut is_at_end = !self.lists.is_empty() && self.sees(Token::RightBrace);
            if !is_at_end {
                self.assignment_expression()?;
            }
            loop {
                if core::mem::replace(&mut is_at_end, true) {
                    self.close_list()?;
                }
                let Some(&head) = self.lists.last() else { return Ok(()) };
                self.save_operand()?;
                if self.eat(Token::Comma) && !self.sees(Token::RightBrace) {
                    let given = self.operands.len() as u32 - head - 1;
                    wanted = self.types.part(self.operands[head as usize].ty, given);
                    break;
                }
            }
        }
    }

    fn open_list(&mut self, ty: Ty) -> Result<()> {
        self.begin_operand(self.ahead.at, ty, true);
        self.blame(self.ahead.at, None);
        if !self.has(Feature::NullInitializer) {
            self.go_past(self.require_feature(Feature::ShadingLanguage420Pack));
        }
        self.check_nesting(self.lists.len())?;
        self.advance();
        let has_parts = ty.is_array() || ty == Ty::FAULTY || self.types.parts(ty) > 0;
        if !has_parts && !self.sees(Token::RightBrace) {
            self.recover_operand(self.refuse(malformed!("this type takes no list"), ty))?;
        }
        self.lists.push(self.operands.len() as u32)?;
        self.save_operand()
    }

    fn close_list(&mut self) -> Result<()> {
        self.expect(Token::RightBrace)?;
        let head = self.lists.pop().unwrap_or(0) as usize;
        self.operand = self.operands[head];
        let (Operand { ty, at, .. }, values) = (self.operand, &self.operands[head + 1..]);
        // A list past a struct's last field is faulty for want of a type, which is yet to be reported.
        let fields = if ty.is_struct() { self.types.parts(ty) } else { u32::MAX };
        let is_faulty =
            ty == Ty::FAULTY || values.iter().take(fields as usize).any(Operand::is_faulty);
        let is_zero = values.is_empty()
            && self.has(Feature::NullInitializer)
            && !self.types.has(ty, Holds::UNSIZED | Holds::OPAQUE);
        self.blame(at, None);
        let made = if is_zero {
            self.push(Op::Zero(ty))
        } else if is_faulty {
            self.operand.make_faulty();
            Ok(())
        } else {
            self.construct(ty, head + 1, true)
        };
        self.operands.truncate(head);
        self.recover_operand(made)
    }
}
