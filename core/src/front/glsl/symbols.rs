//! What each name means, in nested scopes. A look-up is one index, whatever the depth.

use super::code::{FunctionId, VariableId};
use super::compact::id_type;
use super::names::Name;
use super::qualifiers::Words;
use super::reader::Reader;
use super::ty::Ty;
use super::types::FieldId;
use crate::error::{Result, at_most};
use crate::storage::{Arena, List};

const MAX_PRECISIONS: u32 = 256;

id_type! {
    pub BindingId
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    Unknown,
    Variable(VariableId),
    /// Of a block that has no instance name.
    Field(FieldId),
    Struct(Ty),
    Function,
    SubroutineType(FunctionId),
    /// A block's own name, which only keeps others from having it. There is a bit for each class that has it.
    Block {
        classes: u32,
    },
}

#[derive(Clone, Copy)]
struct Binding {
    name: Name,
    symbol: Symbol,
    hides: Option<BindingId>,
}

/// What was there when a scope opened.
#[derive(Clone, Copy, Default)]
struct Scope {
    bindings: u32,
    precisions: u32,
}

pub struct Symbols<'f> {
    bindings: List<'f, Binding>,
    /// The precision statements that are in force, with at most one for a type in each scope.
    precisions: List<'f, (Ty, Words)>,
    innermost: Scope,
    outer: List<'f, Scope>,
}

impl<'f> Symbols<'f> {
    pub fn new(arena: Arena<'f>, expected: usize) -> Self {
        Self {
            bindings: List::with_capacity(arena, expected),
            precisions: List::new(arena),
            innermost: Scope::default(),
            outer: List::new(arena),
        }
    }

    pub fn is_global(&self) -> bool {
        self.outer.is_empty()
    }

    pub fn default_precision(&self, ty: Ty) -> Option<Words> {
        self.precisions.iter().rfind(|given| given.0 == ty).map(|given| given.1)
    }

    pub fn set_default_precision(&mut self, ty: Ty, precision: Words) -> Result<()> {
        let own = &mut self.precisions[self.innermost.precisions as usize..];
        match own.iter_mut().find(|given| given.0 == ty) {
            Some(given) => given.1 = precision,
            None => self.precisions.push((ty, precision))?,
        }
        at_most!(self.precisions.len() as u32, "precision statements in force", MAX_PRECISIONS)
    }
}

impl Reader<'_, '_, '_> {
    #[inline]
    pub fn symbol(&self, name: Name) -> Symbol {
        self.input.names[name]
            .binding
            .map_or(Symbol::Unknown, |id| self.symbols.bindings[id].symbol)
    }

    /// What a name means, if the innermost scope has declared it.
    #[inline]
    pub fn symbol_here(&self, name: Name) -> Symbol {
        match self.input.names[name].binding {
            Some(id) if id.index() >= self.symbols.innermost.bindings as usize => self.symbol(name),
            _ => Symbol::Unknown,
        }
    }

    #[inline]
    pub fn bind(&mut self, name: Name, symbol: Symbol) -> Result<()> {
        let (bindings, entry) = (&mut self.symbols.bindings, &mut self.input.names[name]);
        bindings.push(Binding { name, symbol, hides: entry.binding })?;
        entry.binding = Some(BindingId::new(bindings.len() - 1));
        Ok(())
    }

    pub fn open_scope(&mut self) -> Result<()> {
        let Symbols { bindings, precisions, innermost, outer } = &mut self.symbols;
        outer.push(*innermost)?;
        *innermost = Scope { bindings: bindings.len() as u32, precisions: precisions.len() as u32 };
        Ok(())
    }

    pub fn close_scope(&mut self) {
        let Symbols { bindings, precisions, innermost, outer } = &mut self.symbols;
        for binding in bindings[innermost.bindings as usize..].iter().rev() {
            self.input.names[binding.name].binding = binding.hides;
        }
        bindings.truncate(innermost.bindings as usize);
        precisions.truncate(innermost.precisions as usize);
        *innermost = outer.pop().unwrap_or_default();
    }
}
