//! The words before a declaration's type.

use crate::error::{Failure, Result, malformed};
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::{Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Token;

pub const REPEATED: Failure = malformed!("a qualifier of this kind has been given already");

const AUXILIARY: Words = Words::SAMPLING.with(Words::PATCH);

/// The kinds that have an order, in the one that GLSL asked for before 4.20 and ES 3.10.
const KINDS: [Words; 7] = [
    Words::PRECISE,
    Words::INVARIANT,
    Words::INTERPOLATION,
    AUXILIARY,
    Words::CONST,
    Words::STORAGE,
    Words::PRECISION,
];

impl Reader<'_, '_, '_> {
    #[inline]
    pub fn seen_qualifier(&self) -> Words {
        self.ahead.detail.qualifier().when(self.sees(Token::Qualifier))
    }

    pub fn takes_any_order(&self) -> bool {
        self.has(Feature::ShadingLanguage420Pack) || self.since(0, 310)
    }

    /// qualifiers: { qualifier | `layout` `(` layouts `)` }
    #[inline]
    pub fn qualifiers(&mut self, qualifiers: &mut Qualifiers) -> Result<()> {
        if self.sees(Token::Qualifier) { self.some_qualifiers(qualifiers) } else { Ok(()) }
    }

    fn some_qualifiers(&mut self, qualifiers: &mut Qualifiers) -> Result<()> {
        let (mut latest, mut has_layout) = (0, false);
        while self.sees(Token::Qualifier) {
            let word = self.ahead.detail.qualifier();
            self.blame_token();
            let rank = KINDS.iter().position(|kind| kind.has(word));
            let is_in_order = match (rank, KINDS[latest]) {
                (_, Words::CONST) if word == Words::PRECISE => true,
                (_, AUXILIARY) if word.has(Words::INTERPOLATION) => self.has(Feature::GpuShader4),
                (Some(rank), _) => core::mem::replace(&mut latest, rank) <= rank,
                (None, before) if word == Words::LAYOUT => {
                    let is_early =
                        before.has(Words::PRECISE | Words::INVARIANT | Words::INTERPOLATION);
                    !core::mem::replace(&mut has_layout, true) && is_early
                }
                (None, _) => true,
            };
            let misplaced =
                malformed!("in this version the qualifier cannot follow those before it");
            self.rule(is_in_order || self.takes_any_order(), misplaced);
            let kind = rank.map_or(Words::NONE, |rank| KINDS[rank]);
            let earlier = qualifiers.words & kind;
            let is_varying_out =
                (earlier, word) == (Words::VARYING, Words::OUT) && self.has(Feature::GpuShader4);
            self.rule(earlier == Words::NONE || is_varying_out, REPEATED);
            self.settings.is_precise |= word.has(Words::INVARIANT | Words::PRECISE);
            self.draft.shader.modes.non_uniform_indices |= word == Words::NON_UNIFORM;
            qualifiers.words = (qualifiers.words - kind) | (word & (Words::ALL - Words::LAYOUT));
            self.advance();
            if word == Words::LAYOUT {
                self.layout_list(qualifiers)?;
            }
        }
        Ok(())
    }
}
