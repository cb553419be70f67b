//! The words before a declaration's type.

use crate::error::{Failure, Result, malformed};
use crate::front::glsl::keywords::{Keyword, QualifierWord as Word};
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::{Memory, Qualifiers, Storage};
use crate::front::glsl::reader::{Reader, Token};

pub const REPEATED: Failure = malformed!("a qualifier of this kind has been given already");

/// The order that GLSL asked for before 4.20 and ES 3.10.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Precise,
    Invariant,
    Interpolation,
    Auxiliary,
    Const,
    Storage,
    Precision,
}

fn rank(word: Word) -> Option<Rank> {
    Some(match word {
        Word::Precise => Rank::Precise,
        Word::Invariant => Rank::Invariant,
        Word::Interpolation(_) => Rank::Interpolation,
        Word::Sampling(_) | Word::Patch => Rank::Auxiliary,
        Word::Const => Rank::Const,
        Word::Storage(_) => Rank::Storage,
        Word::Precision(_) => Rank::Precision,
        Word::Memory(_) | Word::Scoped | Word::NonUniform | Word::Nontemporal | Word::Layout => {
            return None;
        }
    })
}

impl Reader<'_, '_, '_> {
    pub fn sees_qualifier(&self) -> bool {
        matches!(self.token, Token::Keyword(Keyword::Qualifier(_)))
    }

    /// qualifiers: { qualifier | `layout` `(` layouts `)` }
    pub fn qualifiers(&mut self) -> Result<Qualifiers> {
        self.more_qualifiers(Qualifiers::default())
    }

    pub fn more_qualifiers(&mut self, mut qualifiers: Qualifiers) -> Result<Qualifiers> {
        let (mut latest, mut has_layout) = (Rank::Precise, false);
        while let Token::Keyword(Keyword::Qualifier(word)) = self.token {
            self.blame(self.at, self.word);
            let is_in_order = match rank(word) {
                Some(Rank::Precise) if latest == Rank::Const => true,
                Some(Rank::Interpolation) if latest == Rank::Auxiliary => {
                    self.has(Feature::GpuShader4)
                }
                Some(rank) => core::mem::replace(&mut latest, rank) <= rank,
                None if word == Word::Layout => {
                    !core::mem::replace(&mut has_layout, true) && latest < Rank::Auxiliary
                }
                None => true,
            };
            let is_free = self.has(Feature::ShadingLanguage420Pack) || self.since(0, 310);
            let misplaced =
                malformed!("in this version the qualifier cannot follow those before it");
            self.rule(is_in_order || is_free, misplaced);
            let is_new = self.add_word(&mut qualifiers, word);
            self.rule(is_new, REPEATED);
            self.advance()?;
            if word == Word::Layout {
                self.layout(&mut qualifiers)?;
            }
        }
        Ok(qualifiers)
    }

    /// Whether it is the first of its kind.
    fn add_word(&mut self, to: &mut Qualifiers, word: Word) -> bool {
        let set = |flag: &mut bool| !core::mem::replace(flag, true);
        self.settings.is_precise |= matches!(word, Word::Invariant | Word::Precise);
        match word {
            Word::Const => set(&mut to.is_const),
            Word::Storage(storage) => match to.storage.replace(storage) {
                Some(Storage::Varying) => storage == Storage::Out && self.has(Feature::GpuShader4),
                earlier => earlier.is_none(),
            },
            Word::Interpolation(mode) => to.interpolation.replace(mode).is_none(),
            Word::Sampling(place) => to.sampling.replace(place).is_none() && !to.patch,
            Word::Patch => set(&mut to.patch) && to.sampling.is_none(),
            Word::Precision(precision) => to.precision.replace(precision).is_none(),
            Word::Invariant => set(&mut to.invariant),
            Word::Precise => set(&mut to.precise),
            Word::Memory(memory) => {
                to.memory = to.memory.with(memory);
                true
            }
            Word::Scoped => {
                to.memory = to.memory.with(Memory::COHERENT);
                true
            }
            Word::NonUniform => {
                self.draft.shader.modes.non_uniform_indices = true;
                true
            }
            Word::Nontemporal | Word::Layout => true,
        }
    }
}
