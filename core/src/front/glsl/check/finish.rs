//! What can be checked only when all has been read.

use super::interface::ColorOutput;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::code::{Address, Class, FunctionId, Op, Variable, VariableId};
use crate::front::glsl::qualifiers::Declarator;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::{Field, Holds};
use crate::front::shared::built_in::BuiltIn;
use crate::front::shared::limits::check_modes;
use crate::interface::Stage;
use crate::interface::{Attribute, Spacing, Winding};

const TOO_MANY_DISTANCES: Failure = malformed!(
    "the clip and cull distances together are more than `gl_MaxCombinedClipAndCullDistances`, which is 8"
);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    UnderWay,
    Done,
}

impl Reader<'_, '_, '_> {
    /// Gives `main`.
    pub fn check_whole_shader(&mut self) -> Result<FunctionId> {
        self.finish_subroutines()?;
        if self.settings.calls_ahead {
            self.check_recursion()?;
        }
        self.blame(self.ahead.at, None);
        let main = self.settings.main.filter(|&main| self.functions[main].is_defined());
        let main = main.ok_or(malformed!("the shader has no function `main`"))?;
        self.blame(self.functions[main].at, None);
        self.finish_modes()?;
        if self.settings.has_lost_uses {
            self.keep_needed_variables();
        }
        let mut distances = [0u32; 2];
        for id in self.variables_from(0) {
            let variable = self.variable(id);
            if matches!(variable.class, Class::Input | Class::Output) {
                self.count_distances(
                    id,
                    &mut distances[usize::from(variable.class == Class::Output)],
                )?;
                self.drop_other_color(id);
            }
            self.size_by_indices(id)?;
        }
        Ok(main)
    }

    /// A depth-first search of the calls, in which none may lead to a function that is under way.
    fn check_recursion(&mut self) -> Result<()> {
        /// A function's state, its next operation, and its caller.
        type Step = (Visit, Address, Option<FunctionId>);
        let unseen: Step = (Visit::NotYet, Address::new(0), None);
        let steps = self.draft.scratch.slice(self.functions.len(), unseen)?;
        for root in 0..steps.len() {
            let (mut callee, mut current) = (Some(FunctionId::new(root)), None);
            loop {
                if let Some(id) = callee.take() {
                    self.blame_function(id);
                    require(
                        steps[id].0 != Visit::UnderWay,
                        malformed!("this function calls itself"),
                    )?;
                    if steps[id].0 == Visit::NotYet {
                        steps[id] =
                            (Visit::UnderWay, self.functions[id].start, current.replace(id));
                    }
                }
                let Some(id) = current else { break };
                let (visit, next, caller) = &mut steps[id];
                if *next == self.functions[id].end {
                    (*visit, current) = (Visit::Done, *caller);
                } else if let Op::Call(id) = self.code[core::mem::replace(next, next.next())] {
                    callee = Some(id);
                }
            }
        }
        Ok(())
    }

    /// A variable that was only asked for its length is not used after all.
    fn keep_needed_variables(&mut self) {
        let variables = &mut *self.variables;
        variables.iter_mut().for_each(|variable| variable.is_used = false);
        for op in self.code.iter() {
            if let Some(id) = op.variable() {
                variables[id].is_used = true;
            }
        }
    }

    /// An array with no length counts as far as it is indexed.
    fn count_distances(&mut self, id: VariableId, total: &mut u32) -> Result<()> {
        let variable = self.variable(id);
        if let Some(Role::Wired(BuiltIn::ClipDistance | BuiltIn::CullDistance)) = variable.role() {
            *total =
                total.saturating_add(self.types.parts(variable.declared.ty).max(variable.reach));
            self.blame_variable(id);
        }
        require(*total <= Attribute::DISTANCES, TOO_MANY_DISTANCES)
    }

    /// Only one way of giving colours is written. The others can be read, but must take no target.
    fn drop_other_color(&mut self, id: VariableId) {
        let written = self.settings.color_output.unwrap_or(ColorOutput::Own);
        if self.color_output(id).is_some_and(|way| way != written) {
            let variable = self.variable_mut(id);
            (variable.class, variable.built_in) = (Class::Private, None);
        }
    }

    fn finish_modes(&mut self) -> Result<()> {
        let (stage, modes) = (self.input.language.stage, &mut self.draft.shader.modes);
        modes.output_vertices = self.settings.output_vertices.unwrap_or(0);
        modes.invocations = self.settings.invocations.unwrap_or(0);
        let is_counted = self.settings.output_vertices.is_some();
        match stage {
            Stage::Geometry => {
                require(is_counted, malformed!("a geometry shader needs `max_vertices`"))?
            }
            Stage::TessControl => {
                require(is_counted, malformed!("a control shader needs `vertices`"))?
            }
            Stage::TessEvaluation => {
                require(
                    modes.domain.is_some(),
                    malformed!("an evaluation shader needs `triangles`, `quads` or `isolines`"),
                )?;
                modes.spacing.get_or_insert(Spacing::Equal);
                modes.winding.get_or_insert(Winding::CounterClockwise);
            }
            // Vulkan's tools have always taken this for one invocation.
            Stage::Compute if modes.workgroup_size == [0; 3] => modes.workgroup_size = [1; 3],
            _ => {}
        }
        check_modes(stage, modes)
    }

    /// An array that still has no length gets the least that its indices need.
    #[inline]
    fn size_by_indices(&mut self, id: VariableId) -> Result<()> {
        let &Variable { declared: Declarator { mut ty, .. }, class, reach, is_open, .. } =
            self.variable(id);
        if self.types.has(ty, Holds::UNSIZED) {
            self.blame_variable(id);
            let block = self.types.innermost(ty);
            if block.is_struct() && !self.has_open_end(class) {
                for index in 0..self.types.parts(block) {
                    let id = self.types.field_id(block, index);
                    let Field { declared: Declarator { ty, .. }, reach, .. } =
                        self.types.fields[id];
                    self.types.fields[id].declared.ty = self.sized(ty, reach)?;
                }
            }
            self.types.sum_up_again(ty);
            if !is_open {
                ty = self.sized(ty, reach)?;
            }
        }
        if self.variable(id).is_of_vertex() && self.has_vertex_arrays(class) {
            ty = self.types.array_of(ty, self.vertex_count(class).unwrap_or(1))?;
        }
        self.variable_mut(id).declared.ty = ty;
        Ok(())
    }

    fn sized(&mut self, ty: Ty, reach: u32) -> Result<Ty> {
        match self.types.is_unsized(ty) {
            true => self.types.array_of(self.types[ty].element, reach.max(1)),
            false => Ok(ty),
        }
    }
}
