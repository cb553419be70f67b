//! Pointers, which exist only while reading: each is a variable and a way into it.

use super::Draft;
use super::layout::{Layout, Position};
use super::types::{ImageType, Kind, TypeId};
use crate::error::{Failure, Result, malformed};
use crate::interface::ResourceId;
use crate::ir::{Built, Cache, Comparison, Op, Sign, Value, Variable};
use crate::storage::index_type;

index_type! {
    pub PointerId
}

index_type! {
    pub ChoiceId
}

/// Where a variable's contents are.
#[derive(Clone, Copy)]
pub enum Home {
    /// In the builder's variables, from this one on.
    Variables(Variable),
    /// In variables that begin at a store, which the front end finds before each access. The id
    /// and the type are those of the whole.
    #[cfg(feature = "spirv")]
    Late {
        id: u32,
        ty: TypeId,
    },
    /// In the stage's slots, from this one on.
    Inputs(u32),
    Outputs(u32),
    Private {
        id: u32,
        bytes: u32,
        /// How far offsets are shifted, so that its narrowest scalars get a word each.
        spread: u8,
    },
    Shared,
    Buffer(ResourceId),
    /// In the buffer or the workgroup memory that this value stands for. The front end finds which.
    #[cfg(feature = "spirv")]
    Chosen(Value),
    /// A texture, a sampler or an image.
    Descriptor(ResourceId),
    /// The pool has the image's descriptor at `start`, and then the coordinates.
    Texel {
        image: ImageType,
        start: u32,
    },
}

/// A run-time index into what is not memory, so that each candidate must be tried.
#[derive(Clone, Copy)]
pub struct Choice {
    length: u32,
    stride: u32,
    outer: Option<ChoiceId>,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub home: Home,
    pub position: Position,
    /// In memory, the bytes to add to the position. Elsewhere, the number of the chosen candidate.
    pub dynamic: Option<Value>,
    pub choice: Option<ChoiceId>,
    /// The vertex, or the element of an array of resources.
    pub element: Option<Value>,
    /// How many of the next indices go into `element`.
    pub outer_arrays: u8,
}

impl Pointer {
    pub fn new(home: Home, position: Position) -> Self {
        Self { home, position, dynamic: None, choice: None, element: None, outer_arrays: 0 }
    }

    pub fn ty(&self) -> TypeId {
        self.position.ty
    }

    pub(super) fn spread(&self) -> u8 {
        match self.home {
            Home::Private { spread, .. } if cfg!(feature = "narrow-types") => spread,
            _ => 0,
        }
    }

    #[cfg(feature = "spirv")]
    #[inline]
    pub fn chosen_memory(&self) -> Option<Value> {
        match self.home {
            Home::Chosen(memory) if cfg!(feature = "khr-extensions") => Some(memory),
            _ => None,
        }
    }

    pub fn is_in_buffer(&self) -> bool {
        #[cfg(feature = "spirv")]
        if self.chosen_memory().is_some() {
            return self.position.layout == Layout::Declared;
        }
        matches!(self.home, Home::Buffer(_))
    }

    pub fn is_read_only(&self) -> bool {
        matches!(self.home, Home::Inputs(_) | Home::Descriptor(_))
            || self.position.cache == Cache::Constant
    }
}

pub fn misaligned() -> Failure {
    malformed!("an offset or a stride in a block is not aligned")
}

impl Draft<'_, '_, '_> {
    #[inline]
    pub fn keep_pointer(&mut self, pointer: &Pointer) -> Result<PointerId> {
        self.pointers.push(*pointer)?;
        Ok(PointerId::new(self.pointers.len() - 1))
    }

    /// Moves a pointer to a part of what it points to.
    pub fn step(&mut self, pointer: &mut Pointer, index: Value) -> Result<()> {
        let info = &self.types[pointer.ty()];
        let (kind, length) = (info.kind, info.length);
        let constant = self.builder.body().constant(index).map(|bits| bits as u32);
        // Reading past an end is undefined, not an error. A buffer may be longer than declared.
        let last = length.wrapping_sub(1);
        if pointer.outer_arrays > 0 {
            pointer.position.ty = info.element;
            pointer.outer_arrays -= 1;
            let index = constant.map_or(Ok(index), |index| self.builder.u32(index.min(last)))?;
            pointer.element = Some(self.flatten(pointer.element, length, index)?);
            return Ok(());
        }
        let unchecked = kind == Kind::Struct || pointer.is_in_buffer();
        match constant {
            Some(index) => {
                let index = if unchecked { index } else { index.min(last) };
                pointer.position.enter(&self.types, index)
            }
            None if kind == Kind::Struct => Err(malformed!("a member's index is not constant")),
            None => self.step_dynamically(pointer, index, length),
        }
    }

    fn step_dynamically(&mut self, pointer: &mut Pointer, index: Value, length: u32) -> Result<()> {
        let stride = pointer.position.stride(&self.types);
        pointer.position.enter(&self.types, 0)?;
        if pointer.position.layout == Layout::Scalars {
            self.choices.push(Choice { length, stride, outer: pointer.choice })?;
            pointer.choice = Some(ChoiceId::new(self.choices.len() - 1));
            pointer.dynamic = Some(self.flatten(pointer.dynamic, length, index)?);
            return Ok(());
        }
        if !stride.is_multiple_of(self.types[pointer.ty()].widest_scalar()) {
            return Err(misaligned());
        }
        let bytes = self.builder.with_integer(Op::IMul, index, stride.into())?;
        pointer.dynamic = Some(match pointer.dynamic {
            Some(outer) => self.builder.iadd(outer, bytes)?,
            None => bytes,
        });
        Ok(())
    }

    /// `outer * length + index`
    pub fn flatten(&mut self, outer: Option<Value>, length: u32, index: Value) -> Built {
        let Some(outer) = outer else { return Ok(index) };
        let scaled = self.builder.with_integer(Op::IMul, outer, length.into())?;
        self.builder.iadd(scaled, index)
    }

    /// The offset of one of the places that a pointer into variables or slots could mean, if there are
    /// that many.
    #[inline]
    pub(super) fn candidate(&self, pointer: &Pointer, number: u32) -> Option<u32> {
        let (mut offset, mut rest, mut choice) = (pointer.position.offset, number, pointer.choice);
        while let Some(id) = choice {
            let Choice { length, stride, outer } = self.choices[id];
            offset += rest.checked_rem(length)? * stride;
            (rest, choice) = (rest / length, outer);
        }
        (rest == 0).then_some(offset)
    }

    /// The condition under which a candidate is meant, if there are several.
    #[inline]
    pub(super) fn is_meant(&mut self, pointer: &Pointer, number: u32) -> Result<Option<Value>> {
        let Some(chosen) = pointer.dynamic else { return Ok(None) };
        self.spend(self.types[pointer.ty()].parts)?;
        let equal = Op::ICmp(Comparison::Eq, Sign::Unsigned);
        Ok(Some(self.builder.with_integer(equal, chosen, number.into())?))
    }
}
