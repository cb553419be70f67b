//! `layout(...)`.

use super::qualifiers::REPEATED;
use crate::error::{Result, malformed, require, unsupported};
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::{Layout, LayoutKind};
use crate::front::glsl::qualifiers::Qualifiers;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::{Lookahead, Token};

/// No layout qualifier has as many letters.
const TOO_LONG: usize = 40;

impl Reader<'_, '_, '_> {
    /// layouts: word [ `=` constant_expression ] { `,` layouts }
    pub fn layout_list(&mut self, qualifiers: &mut Qualifiers) -> Result<()> {
        self.expect(Token::LeftParen)?;
        loop {
            self.one_layout(qualifiers)?;
            if !self.eat(Token::Comma) {
                return self.expect(Token::RightParen);
            }
        }
    }

    fn one_layout(&mut self, qualifiers: &mut Qualifiers) -> Result<()> {
        let Lookahead { word: word @ Some(_), at, .. } = self.ahead else {
            return Err(self.expected("a layout qualifier"));
        };
        let (written, mut letters) = (self.text(word), [0; TOO_LONG]);
        let (text, has_case) =
            (&mut letters[..written.len().min(TOO_LONG)], self.is_es() && !self.is_vulkan());
        for (letter, &own) in text.iter_mut().zip(written) {
            *letter = if has_case { own } else { own.to_ascii_lowercase() };
        }
        if self.has(Feature::VariableGroupSize) && text == b"local_size_variable" {
            self.blame_token();
            return Err(unsupported!("a workgroup size that is chosen at dispatch"));
        }
        self.advance();
        let (has_value, mut value, mut is_literal) = (self.eat(Token::Assign), 0, true);
        if has_value {
            is_literal = self.sees(Token::Literal);
            self.assignment_expression()?;
            is_literal &= self.code_from(self.operand.start).len() == 1;
            value = self.take_integer()?;
            if self.operand.is_faulty() {
                return Ok(());
            }
        }
        self.blame(at, word);
        let checked = match Layout::named(text) {
            Some(layout) if layout.kind.takes_value() == has_value => {
                let allowed = if is_literal {
                    Ok(())
                } else {
                    self.require_feature(Feature::EnhancedLayouts)
                };
                allowed
                    .and(require(
                        (0..=i32::MAX.into()).contains(&value),
                        malformed!("this cannot be negative"),
                    ))
                    .and_then(|()| {
                        self.add_layout(qualifiers, layout.kind.of(layout.value + value as u32))
                    })
            }
            Some(_) if !has_value => Err(malformed!("this needs a value")),
            _ => Err(self.undeclared(malformed!("there is no such layout qualifier"))),
        };
        self.recover(checked)
    }

    fn add_layout(&mut self, qualifiers: &mut Qualifiers, layout: Layout) -> Result<()> {
        let may_repeat = match (layout.kind, self.layout(*qualifiers, layout.kind)) {
            (_, None)
            | (LayoutKind::Packing | LayoutKind::RowMajor | LayoutKind::BlendSupport, _) => true,
            (LayoutKind::Topology, Some(earlier)) if earlier != layout.value => false,
            _ => self.has(Feature::EnhancedLayouts) || self.takes_any_order(),
        };
        self.rule(may_repeat, REPEATED);
        self.set_layout(qualifiers, layout)
    }
}
