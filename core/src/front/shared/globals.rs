//! The variables through which a shader meets the world, as its source declares them.

use super::Draft;
use super::built_in::BuiltIn;
use super::pointer::{Pointer, PointerId};
use super::types::TypeId;
use crate::error::Result;
use crate::interface::Interpolation;
use crate::ir::{Cache, Location};
use crate::storage::Arena;

/// A name, in a front end's own numbering.
pub type NameId = u32;

/// Where a front end's names are spelled.
pub trait Spelling {
    fn copy<'s>(&self, name: NameId, arena: Arena<'s>) -> Result<&'s str>;
    fn compare(&self, first: NameId, second: NameId) -> core::cmp::Ordering;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Input,
    Output,
    UniformBlock,
    StorageBlock,
    PushConstants,
    /// A texture, a sampler, an image, or one of OpenGL's uniforms outside any block.
    Uniform,
    AtomicCounter,
    Private,
    Shared,
}

#[derive(Clone, Copy)]
pub struct Global {
    /// Where it is declared.
    pub at: u32,
    /// The front end's own number for it.
    pub id: u32,
    /// The type of its contents.
    pub ty: TypeId,
    pub class: Class,
    /// What reflection calls it.
    pub name: Option<NameId>,
    pub qualifiers: Qualifiers,
    pub initializer: Option<u32>,
    /// Set once it has a place.
    pub pointer: Option<PointerId>,
}

/// What is known about a variable, a member or a type.
#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub name: Option<NameId>,
    pub built_in: Option<BuiltIn>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub binding: Option<u32>,
    pub set: u32,
    pub blend_index: u32,
    pub offset: Option<u32>,
    /// An array's or a matrix's.
    pub stride: Option<u32>,
    pub specialization: Option<u32>,
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<Location>,
    pub cache: Option<Cache>,
    pub row_major: bool,
    pub patch: bool,
    pub buffer_block: bool,
    pub bindless: bool,
}

impl<'s> Draft<'_, '_, 's> {
    pub fn place_global(&mut self, global: &mut Global, pointer: Pointer) -> Result<()> {
        global.pointer = Some(self.keep_pointer(pointer)?);
        Ok(())
    }

    pub(super) fn name(&mut self, name: Option<NameId>, names: &dyn Spelling) -> Result<&'s str> {
        let name = name.map_or(Ok(""), |name| names.copy(name, self.lasting))?;
        self.spend(name.len() as u32 / 4)?;
        Ok(name)
    }
}
