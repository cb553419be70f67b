//! Initialisers, with their lists in braces.

use crate::error::{Result, malformed};
use crate::front::glsl::check::operand::Operand;
use crate::front::glsl::code::Op;
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Sign;
use crate::front::glsl::types::Ty;

impl Reader<'_, '_, '_> {
    /// initializer: assignment_expression | `{` [ initializer { `,` initializer } [ `,` ] ] `}`
    ///
    /// Each open list is an operand of its type, and the values that it has so far follow it.
    pub fn initializer(&mut self, mut wanted: Ty) -> Result<Operand> {
        let outermost = self.lists.len();
        loop {
            while self.sees(Sign::LeftBrace) {
                self.open_list(wanted)?;
                if self.sees(Sign::RightBrace) {
                    break;
                }
                wanted = self.types.part(wanted, 0);
            }
            let is_empty = self.lists.len() > outermost && self.sees(Sign::RightBrace);
            let mut value =
                if is_empty { self.close_list()? } else { self.assignment_expression()? };
            loop {
                let Some(&head) = self.lists[outermost..].last() else { return Ok(value) };
                self.operands.push(value)?;
                if self.eat(Sign::Comma)? && !self.sees(Sign::RightBrace) {
                    let given = (self.operands.len() - head) as u32 - 1;
                    wanted = self.types.part(self.operands[head].ty, given);
                    break;
                }
                value = self.close_list()?;
            }
        }
    }

    fn open_list(&mut self, mut ty: Ty) -> Result<()> {
        let at = self.at;
        self.blame(at, None);
        if !self.has(Feature::NullInitializer) {
            self.go_past(self.require_feature(Feature::ShadingLanguage420Pack));
        }
        self.check_nesting(self.lists.len())?;
        self.advance()?;
        let has_parts = matches!(ty, Ty::Array(_) | Ty::Faulty) || self.types.parts(ty) > 0;
        if !has_parts && !self.sees(Sign::RightBrace) {
            let failure = self.noted(malformed!("this type takes no list"), Note::Found(ty));
            self.report(failure);
            ty = Ty::Faulty;
        }
        self.lists.push(self.operands.len())?;
        Ok(self.operands.push(Operand {
            ty,
            at,
            start: self.address(),
            is_constant: true,
            root: None,
        })?)
    }

    fn close_list(&mut self) -> Result<Operand> {
        self.expect(Sign::RightBrace)?;
        let head = self.lists.pop().unwrap_or(0);
        let whole = self.operands[head];
        self.blame(whole.at, None);
        // A list past a struct's last field is faulty for want of a type, which is yet to be reported.
        let fields =
            if let Ty::Struct(_) = whole.ty { self.types.parts(whole.ty) } else { u32::MAX };
        let is_faulty =
            |values: &[Operand]| values.iter().take(fields as usize).any(Operand::is_faulty);
        let made = match self.operands[head..] {
            [_] if self.has(Feature::NullInitializer) && self.can_be_zero(whole.ty) => {
                self.push(Op::Zero(whole.ty)).map(|_| whole)
            }
            [_, ref values @ ..] if whole.is_faulty() || is_faulty(values) => Ok(whole.faulty()),
            _ => self.construct(whole.ty, head + 1, true, whole),
        };
        self.operands.truncate(head);
        Ok(self.recover(made)?.unwrap_or(whole.faulty()))
    }

    fn can_be_zero(&self, ty: Ty) -> bool {
        let contents = self.types.contents(ty);
        !contents.has_unsized && !contents.has_opaque()
    }
}
