//! The module's global variables.

use spirv::StorageClass;

use super::Translator;
use super::entry_point::EntryPoint;
use super::ids::{Definition, Operation};
use super::words::Words;
use crate::error::{Result, unsupported};
use crate::front::shared::globals::{Class, Global, NameId, Spelling};
use crate::front::shared::layout::Extent;
use crate::front::shared::types::Kind;
use crate::front::shared::{Operand, fits};
use crate::interface::Stage;
use crate::ir::Op;
use crate::storage::{Arena, BitSet, List};

/// A name is the word at which it starts.
impl Spelling for Words<'_> {
    fn copy<'s>(&self, name: NameId, arena: Arena<'s>) -> Result<&'s str> {
        self.skip(name).copy_text(arena)
    }
}

impl<'m> Translator<'m, '_, '_> {
    /// A variable of a class that shaders do not have is `None`, and only its use is an error.
    pub fn global(&mut self, operands: Words<'m>) -> Result<Option<Global>> {
        let Operation { ty, id, operands } = self.operation(operands)?;
        let class = StorageClass::from_u32(operands.get(0)?);
        let class = class.ok_or(unsupported!("an unknown storage class"))?;
        self.define(id, Definition::Reserved)?;
        let (ty, qualifiers) = (self.pointee(ty)?, self.decorations.of(id));
        let inner = &self.draft.types[self.draft.types[ty].innermost];
        let class = match class {
            StorageClass::Input => Class::Input,
            StorageClass::Output => Class::Output,
            StorageClass::Uniform if !inner.is_buffer_block => Class::UniformBlock,
            StorageClass::Uniform | StorageClass::StorageBuffer => Class::StorageBlock,
            StorageClass::PushConstant => Class::PushConstants,
            StorageClass::UniformConstant => Class::Uniform,
            StorageClass::AtomicCounter => Class::AtomicCounter,
            StorageClass::Private => Class::Private,
            StorageClass::Workgroup => Class::Shared,
            _ => return Ok(None),
        };
        let of_type = inner.name.filter(|_| inner.kind == Kind::Struct);
        let names = match class {
            Class::Input | Class::Output => [qualifiers.name, of_type],
            _ if self.features.is_glsl => [of_type, qualifiers.name],
            _ => [qualifiers.name, of_type],
        };
        let name =
            names.into_iter().flatten().find(|&at| self.words.skip(at).text().next().is_some());
        let initializer = operands.optional(1);
        let global = Global::new(self.draft.at, id, ty, class);
        Ok(Some(Global { name, qualifiers, initializer, ..global }))
    }

    pub fn declare_globals(&mut self, entry: EntryPoint, globals: &mut List<Global>) -> Result<()> {
        let mut listed = BitSet::new(self.draft.scratch, self.ids.len())?;
        for id in entry.interface.iter().filter(|&id| (id as usize) < self.ids.len()) {
            listed.insert(id as usize);
        }
        globals.retain(|global| {
            let must_be_listed = match global.class {
                Class::Input | Class::Output => true,
                Class::Shared => self.features.lists_all_variables,
                _ => false,
            };
            let in_bound = (global.id as usize) < self.ids.len();
            !must_be_listed || in_bound && listed.contains(global.id as usize)
        });
        for global in globals.iter_mut() {
            self.draft.at = global.at;
            match (global.class, global.initializer, self.decorations.feedback_stride(global.id)) {
                (Class::Uniform, Some(id), _) => {
                    (global.initializer, global.initial_value) = (None, Some(self.operand(id)?))
                }
                (Class::Output, _, Some(stride)) if self.draft.habits.captures => {
                    let buffer = global.qualifiers.feedback.buffer;
                    self.draft.set_feedback_stride(buffer.into(), stride)?
                }
                _ => {}
            }
        }
        self.draft.varyings.written = self.foresight.outputs;
        self.draft.declare_varyings(globals, &self.words)?;
        self.define_globals(globals);
        for global in globals.iter().filter(|global| global.pointer.is_some()) {
            self.initialize_output(global)?;
        }
        self.draft.declare_resources(globals, &self.words)?;
        self.define_globals(globals);
        self.declare_storage(globals)
    }

    /// Completes the definitions of those that have a place.
    fn define_globals(&mut self, globals: &[Global]) {
        for global in globals {
            if let Some(pointer) = global.pointer {
                self.ids[global.id as usize].definition = Definition::Pointer(pointer);
            }
        }
    }

    fn initialize_output(&mut self, global: &Global) -> Result<()> {
        let Some(id) = global.initializer else { return Ok(()) };
        self.draft.at = global.at;
        let (mut pointer, mut value) = (self.pointer(global.id)?, self.operand(id)?);
        fits(value.len == self.draft.types[global.ty].scalars())?;
        if pointer.outer_arrays > 0 {
            // Each invocation can only write its own vertex, and an initialiser treats all alike.
            let first = self.draft.builder.u32(0)?;
            self.draft.step(&mut pointer, first)?;
            value = Operand { len: self.draft.types[pointer.ty()].scalars(), ..value };
        }
        self.store(pointer, value)?;
        if self.draft.shader.stage == Stage::TessControl {
            self.draft.builder.emit(Op::Barrier, &[])?;
        }
        Ok(())
    }

    /// Sets up the private and the workgroup's variables, and runs their initialisers.
    fn declare_storage(&mut self, globals: &mut [Global]) -> Result<()> {
        let mut shared = Extent::EMPTY;
        let mut initializes_shared = false;
        for global in globals {
            self.draft.at = global.at;
            let pointer = match global.class {
                Class::Private => self.draft.private_variable(global.ty)?,
                Class::Shared if self.draft.shader.stage == Stage::Compute => {
                    initializes_shared |= global.initializer.is_some();
                    self.draft.shared_variable(global.ty, &mut shared)?
                }
                _ => continue,
            };
            self.draft.place_global(global, pointer)?;
            self.define_globals(&[*global]);
            self.initialize(pointer, global.initializer)?;
        }
        if initializes_shared {
            self.draft.builder.emit(Op::Barrier, &[])?;
        }
        Ok(())
    }
}
