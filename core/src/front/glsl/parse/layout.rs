//! `layout(...)`.

use super::qualifiers::REPEATED;
use crate::error::{Result, malformed, require, unsupported};
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::layout_names::{with_value, without_value};
use crate::front::glsl::qualifiers::{Layout, Qualifiers};
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::token::Sign;

impl Reader<'_, '_, '_> {
    /// layouts: word [ `=` constant_expression ] { `,` layouts }
    pub fn layout(&mut self, qualifiers: &mut Qualifiers) -> Result<()> {
        self.expect(Sign::LeftParen)?;
        loop {
            if let Some(layout) = self.one_layout()? {
                self.check_repetition(qualifiers, layout);
                self.set_layout(qualifiers, layout)?;
            }
            if !self.eat(Sign::Comma)? {
                return self.expect(Sign::RightParen);
            }
        }
    }

    /// `None` means a fault.
    fn one_layout(&mut self) -> Result<Option<Layout>> {
        let (Some(name), at) = (self.word, self.at) else {
            return Err(self.unexpected(Note::Expected("a layout qualifier")));
        };
        let mut text = heapless::String::<40>::try_from(self.text(name)).unwrap_or_default();
        if !self.language().is_es() || self.language().is_vulkan() {
            text.make_ascii_lowercase();
        }
        if text == "local_size_variable" && self.has(Feature::VariableGroupSize) {
            return Err(self.here(unsupported!("a workgroup size that is chosen at dispatch")));
        }
        self.advance()?;
        let unknown = malformed!("there is no such layout qualifier");
        let layout = if self.eat(Sign::Assign)? {
            let is_literal = matches!(self.token, Token::Literal(..));
            let operand = self.assignment_expression()?;
            let is_literal = is_literal && self.code.len() == operand.start.index() + 1;
            let Some(value) = self.take_integer(operand)? else { return Ok(None) };
            with_value(&text).ok_or(unknown).and_then(|make| {
                if !is_literal {
                    self.require_feature(Feature::EnhancedLayouts)?;
                }
                require(
                    (0..=i32::MAX.into()).contains(&value),
                    malformed!("this cannot be negative"),
                )?;
                Ok(make(value as u32))
            })
        } else {
            require(with_value(&text).is_none(), malformed!("this needs a value"))
                .and(without_value(&text).ok_or(unknown))
        };
        self.blame(at, Some(name));
        self.recover(layout.map_err(|it| if it == unknown { self.undeclared(it) } else { it }))
    }

    fn check_repetition(&mut self, qualifiers: &Qualifiers, layout: Layout) {
        let earlier = qualifiers.layouts(&self.layouts).iter().find(|it| it.is_like(layout));
        let may_repeat = match (layout, earlier) {
            (_, None) | (Layout::Packing(_) | Layout::RowMajor(_) | Layout::BlendSupport(_), _) => {
                true
            }
            (Layout::Topology(_), Some(&earlier)) if earlier != layout => false,
            _ => {
                self.has(Feature::EnhancedLayouts)
                    || self.has(Feature::ShadingLanguage420Pack)
                    || self.since(0, 310)
            }
        };
        self.rule(may_repeat, REPEATED);
    }

    /// Adds a layout qualifier, in place of any of its kind.
    pub fn set_layout(&mut self, qualifiers: &mut Qualifiers, layout: Layout) -> Result<()> {
        // Other declarations may share the old list.
        let (old, first) = (qualifiers.first_layout as usize, self.layouts.len());
        for index in old..old + usize::from(qualifiers.layouts) {
            if !self.layouts[index].is_like(layout) {
                self.layouts.push(self.layouts[index])?;
            }
        }
        self.layouts.push(layout)?;
        (qualifiers.first_layout, qualifiers.layouts) =
            (first as u32, (self.layouts.len() - first) as u8);
        Ok(())
    }

    /// Adds a layout qualifier, unless there is one of its kind.
    pub fn default_layout(&mut self, qualifiers: &mut Qualifiers, layout: Layout) -> Result<()> {
        match qualifiers.layouts(&self.layouts).iter().any(|own| own.is_like(layout)) {
            true => Ok(()),
            false => self.set_layout(qualifiers, layout),
        }
    }
}
