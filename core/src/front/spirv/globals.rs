//! The module's global variables.

use super::Translator;
use super::ids::{Definition, Mark};
use super::numbers::{class, decoration};
use super::words::Words;
use crate::error::{Result, unsupported};
use crate::front::shared::fits;
use crate::front::shared::globals::{Class, Global, NameId, Spelling};
use crate::front::shared::layout::Extent;
use crate::front::shared::types::Kind;
use crate::interface::Stage;
use crate::ir::Op;
use crate::storage::{Arena, List};

/// A name is the word at which it starts.
impl Spelling for Words<'_> {
    fn copy<'s>(&self, name: NameId, arena: Arena<'s>) -> Result<&'s str> {
        self.after(name).copy_text(arena)
    }
}

impl Translator<'_, '_, '_> {
    /// `OpVariable`. One of a class that shaders do not have is left out, and only its use is an error.
    #[inline(never)]
    pub fn global(&mut self, globals: &mut List<Global>) -> Result<()> {
        let (ty, id, number) = (self.pointee(), self.word(1), self.word(2));
        let notes = self.claim_notes(id);
        self.define(id, Definition::Reserved { notes });
        let inner = self.info(self.info(ty).innermost);
        let class = match number {
            class::Input => Class::Input,
            class::Output => Class::Output,
            class::Uniform if !inner.is_buffer_block => Class::UniformBlock,
            class::Uniform | class::StorageBuffer => Class::StorageBlock,
            class::PushConstant => Class::PushConstants,
            class::UniformConstant => Class::Uniform,
            class::AtomicCounter => Class::AtomicCounter,
            class::Private => Class::Private,
            class::Workgroup => Class::Shared,
            _ if spirv::StorageClass::from_u32(number).is_some() => return Ok(()),
            _ => return Err(unsupported!("an unknown storage class")),
        };
        let of_type = inner.name.filter(|_| inner.kind == Kind::Struct);
        let index = globals.len();
        globals.push(Global::new(self.draft.at, id, ty, class))?;
        let global = &mut globals[index];
        self.qualify(id, &mut global.qualifiers, self.draft.types.members.len())?;

        let spelled = |name: Option<NameId>| name.filter(|&at| self.module.or_zero(at) as u8 != 0);
        let (own, of_type) = (spelled(global.qualifiers.name), spelled(of_type));
        let goes_by_type = self.features.is_glsl && !matches!(class, Class::Input | Class::Output);
        global.name = of_type.filter(|_| goes_by_type).or(own).or(of_type);
        global.initializer = self.operands.optional(3);
        Ok(())
    }

    /// `interface` holds the ids that the entry point lists.
    #[inline(never)]
    pub fn declare_globals(&mut self, interface: Words, globals: &mut List<Global>) -> Result<()> {
        interface.iter().for_each(|id| self.marks.set(id, Mark::Listed));
        globals.retain(|global| {
            let must_be_listed = match global.class {
                Class::Input | Class::Output => true,
                Class::Shared => self.features.lists_all_variables,
                _ => false,
            };
            !must_be_listed || self.marks.has(global.id, Mark::Listed)
        });
        let globals = &mut globals[..];
        for global in &mut *globals {
            self.draft.at = global.at;
            if global.class == Class::Uniform
                && let Some(id) = global.initializer.take()
            {
                let value = self.object_of(id);
                global.initial_value = Some(self.as_operand(value));
            }
            if global.class == Class::Output
                && self.draft.habits.captures
                && let Some(stride) = self.decoration(global.id, decoration::XfbStride)
            {
                self.draft.set_feedback_stride(global.qualifiers.feedback.buffer.into(), stride)?
            }
        }
        self.draft.varyings.written = self.foresight.outputs;
        self.draft.declare_varyings(globals, &self.module)?;
        self.draft.declare_resources(globals, &self.module)?;
        self.set_up_globals(globals)
    }

    /// Completes the definitions, gives the private and the workgroup's variables their places, and runs
    /// the initialisers.
    fn set_up_globals(&mut self, globals: &[Global]) -> Result<()> {
        let (mut shared, mut must_wait) = (Extent::EMPTY, false);
        for global in globals {
            self.draft.at = global.at;
            let stage = self.draft.shader.stage;
            self.pointer = match (global.class, global.pointer) {
                (Class::Private, _) => self.private_variable(global.id, global.ty)?,
                (Class::Shared, _) if stage == Stage::Compute => {
                    self.draft.shared_variable(global.ty, &mut shared)?
                }
                (_, Some(pointer)) => self.draft.pointers[pointer],
                (_, None) => continue,
            };
            self.ids[global.id as usize].definition = match global.pointer {
                Some(pointer) => Definition::Pointer(pointer),
                None => self.kept_pointer()?,
            };
            if let Some(id) = global.initializer
                && (global.pointer.is_none()
                    || matches!(global.class, Class::Input | Class::Output))
            {
                self.initialize_global(id)?;
                must_wait |= global.class == Class::Shared
                    || global.class == Class::Output && stage == Stage::TessControl;
            }
        }
        if must_wait {
            self.draft.builder.emit(Op::Barrier, &[])?;
        }
        Ok(())
    }

    fn initialize_global(&mut self, initializer: u32) -> Result<()> {
        let mut value = self.object_of(initializer);
        if self.pointer.outer_arrays > 0 {
            // Each invocation can only write its own vertex, and an initialiser treats all alike.
            fits(value.ty == self.pointer.ty())?;
            let first = self.zero();
            self.draft.step(&mut self.pointer, first)?;
            value.ty = self.pointer.ty();
        }
        self.store(value)
    }
}
