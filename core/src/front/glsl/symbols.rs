//! What each name means, in nested scopes. A look-up is one index, whatever the depth.

use super::code::{FunctionId, VariableId};
use super::functions::{self, Family};
use super::keywords::Word;
use super::names::{Name, Names};
use super::qualifiers::Precision;
use super::types::{StructId, Ty};
use crate::error::{Result, at_most};
use crate::storage::{Arena, List, index_type};

const MAX_PRECISIONS: u32 = 256;

index_type! {
    BindingId
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    Variable(VariableId),
    /// A field of a block that has no instance name.
    Field(VariableId, u32),
    Struct(StructId),
    Function,
    SubroutineType(FunctionId),
    /// A block's own name, which only keeps others from having it. There is a bit for each class that has it.
    Block {
        classes: u16,
    },
}

#[derive(Clone, Copy)]
struct Binding {
    name: Name,
    symbol: Symbol,
    hides: Option<BindingId>,
}

/// What is known of a name, whatever the scope.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub word: Word,
    binding: Option<BindingId>,
    /// The latest function of this name, even if a variable hides it.
    pub function: Option<FunctionId>,
    /// A built-in variable or struct, from its first mention on.
    pub built_in: Option<Symbol>,
    /// The struct that last had a field of this name.
    pub field_of: u32,
    /// `None` until it is first called.
    family: Option<Option<Family>>,
}

/// What was there when a scope opened.
#[derive(Clone, Copy)]
pub struct Scope {
    bindings: u32,
    precisions: u32,
}

pub struct Symbols<'f> {
    meanings: List<'f, Meaning>,
    bindings: List<'f, Binding>,
    /// The precision statements that are in force, with at most one for a type in each scope.
    precisions: List<'f, (Ty, Precision)>,
    scopes: List<'f, Scope>,
}

impl core::ops::Index<Name> for Symbols<'_> {
    type Output = Meaning;

    #[inline]
    fn index(&self, name: Name) -> &Meaning {
        &self.meanings[name]
    }
}

impl core::ops::IndexMut<Name> for Symbols<'_> {
    #[inline]
    fn index_mut(&mut self, name: Name) -> &mut Meaning {
        &mut self.meanings[name]
    }
}

impl<'f> Symbols<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            meanings: List::with_capacity(arena, 64),
            bindings: List::with_capacity(arena, 32),
            precisions: List::new(arena),
            scopes: List::new(arena),
        }
    }

    /// Makes sure that a name has a meaning.
    #[inline]
    pub fn meet(&mut self, name: Name, names: &Names) -> Result<()> {
        while self.meanings.len() <= name.index() {
            let word = Word::of(names.text(Name::new(self.meanings.len())));
            let (binding, function, built_in, family) = (None, None, None, None);
            self.meanings.push(Meaning {
                word,
                binding,
                function,
                built_in,
                field_of: 0,
                family,
            })?;
        }
        Ok(())
    }

    pub fn family(&mut self, name: Name, names: &Names) -> Option<Family> {
        *self[name].family.get_or_insert_with(|| functions::family(names.text(name)))
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<Symbol> {
        self[name].binding.map(|id| self.bindings[id].symbol)
    }

    /// What a name means, if the innermost scope has declared it.
    pub fn find_here(&self, name: Name) -> Option<Symbol> {
        let first = self.scopes.last().map_or(0, |scope| scope.bindings as usize);
        self[name].binding.filter(|id| id.index() >= first).map(|id| self.bindings[id].symbol)
    }

    pub fn bind(&mut self, name: Name, symbol: Symbol) -> Result<()> {
        let id = BindingId::new(self.bindings.len());
        let hides = self[name].binding.replace(id);
        Ok(self.bindings.push(Binding { name, symbol, hides })?)
    }

    pub fn is_global(&self) -> bool {
        self.scopes.is_empty()
    }

    pub fn open(&mut self) -> Result<()> {
        let (bindings, precisions) = (self.bindings.len() as u32, self.precisions.len() as u32);
        Ok(self.scopes.push(Scope { bindings, precisions })?)
    }

    pub fn close(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        for binding in self.bindings[scope.bindings as usize..].iter().rev() {
            self.meanings[binding.name].binding = binding.hides;
        }
        self.bindings.truncate(scope.bindings as usize);
        self.precisions.truncate(scope.precisions as usize);
    }

    pub fn default_precision(&self, ty: Ty) -> Option<Precision> {
        self.precisions.iter().rfind(|given| given.0 == ty).map(|given| given.1)
    }

    pub fn set_default_precision(&mut self, ty: Ty, precision: Precision) -> Result<()> {
        let first = self.scopes.last().map_or(0, |scope| scope.precisions as usize);
        match self.precisions[first..].iter_mut().find(|given| given.0 == ty) {
            Some(given) => given.1 = precision,
            None => {
                at_most!(
                    self.precisions.len() as u32 + 1,
                    "precision statements in force",
                    MAX_PRECISIONS
                )?;
                self.precisions.push((ty, precision))?
            }
        }
        Ok(())
    }
}
