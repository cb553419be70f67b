//! What can be checked only when all has been read.

use super::interface::ColorOutput;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::code::{Address, Class, FunctionId, Op, VariableId};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::built_in::BuiltIn;
use crate::front::shared::limits::check_modes;
use crate::interface::{Attribute, Spacing, Stage, Winding};
use crate::storage::List;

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
        self.check_recursion()?;
        self.blame(self.at, None);
        let main = self.settings.main.filter(|&main| self.functions[main].body.is_some());
        let main = main.ok_or(malformed!("the shader has no function `main`"))?;
        self.blame(self.functions[main].at, None);
        self.finish_modes()?;
        self.keep_needed_variables();
        self.check_distances(Class::Input)?;
        self.check_distances(Class::Output)?;
        for id in (0..self.variables.len()).map(VariableId::new) {
            self.size_by_indices(id)?;
            self.drop_other_color(id);
        }
        Ok(main)
    }

    /// A depth-first search of the calls, in which none may lead to a function that is under way.
    fn check_recursion(&mut self) -> Result<()> {
        let visits = self.draft.scratch.slice(self.functions.len(), Visit::NotYet)?;
        let mut path = List::<(FunctionId, Option<(Address, Address)>)>::new(self.draft.scratch);
        for root in (0..self.functions.len()).map(FunctionId::new) {
            let mut callee = Some(root);
            loop {
                if let Some(id) = callee {
                    self.blame(self.functions[id].at, Some(self.functions[id].name));
                    require(
                        visits[id.index()] != Visit::UnderWay,
                        malformed!("this function calls itself"),
                    )?;
                    if visits[id.index()] == Visit::NotYet {
                        visits[id.index()] = Visit::UnderWay;
                        path.push((id, self.functions[id].body))?;
                    }
                }
                let Some((id, rest)) = path.last_mut() else { break };
                callee = rest.as_mut().and_then(|(next, end)| {
                    (next.index()..end.index()).find_map(|at| {
                        *next = Address::new(at + 1);
                        if let Op::Call(callee) = self.code[at] { Some(callee) } else { None }
                    })
                });
                if callee.is_none() {
                    visits[id.index()] = Visit::Done;
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// A variable that was only asked for its length is not used after all.
    fn keep_needed_variables(&mut self) {
        self.variables.iter_mut().for_each(|variable| variable.is_used = false);
        for op in self.code.iter() {
            if let &Op::Variable(id) = op {
                self.variables[id].is_used = true;
            }
        }
    }

    /// An array with no length counts as far as it is indexed.
    fn check_distances(&mut self, class: Class) -> Result<()> {
        let mut total = 0u32;
        for id in (0..self.variables.len()).map(VariableId::new) {
            let variable = &self.variables[id];
            let role = variable.built_in.filter(|_| variable.class == class).map(|it| it.role());
            if let Some(Role::Wired(BuiltIn::ClipDistance | BuiltIn::CullDistance)) = role {
                let length = self.types.array(variable.ty).map_or(0, |array| array.length);
                total = total.saturating_add(length.max(variable.reach));
                self.blame(variable.at, variable.name);
                require(total <= Attribute::DISTANCES, TOO_MANY_DISTANCES)?;
            }
        }
        Ok(())
    }

    /// Only one way of giving colours is written. The others can be read, but must take no target.
    fn drop_other_color(&mut self, id: VariableId) {
        let written = self.settings.color_output.unwrap_or(ColorOutput::Own);
        if self.color_output(id).is_some_and(|way| way != written) {
            let variable = &mut self.variables[id];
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
    fn size_by_indices(&mut self, id: VariableId) -> Result<()> {
        let variable = self.variables[id];
        if self.types.contents(variable.ty).has_unsized {
            self.blame(variable.at, variable.name);
            if let Ty::Struct(block) = self.types.innermost(variable.ty)
                && !self.has_open_end(variable.class)
            {
                for index in self.types.field_range(block) {
                    let field = self.types.fields[index];
                    self.types.fields[index].ty = self.sized(field.ty, field.reach)?;
                }
                self.types.sum_up(block)?;
            }
            self.types.sum_up_arrays(variable.ty);
            if !variable.is_open {
                self.variables[id].ty = self.sized(variable.ty, variable.reach)?;
            }
        }
        if variable.built_in.is_some_and(|it| it.is_of_vertex())
            && self.has_vertex_arrays(variable.class)
        {
            let count = self.vertex_count(variable.class).unwrap_or(1);
            self.variables[id].ty = self.types.array_of(self.variables[id].ty, count)?;
        }
        Ok(())
    }

    fn sized(&mut self, ty: Ty, reach: u32) -> Result<Ty> {
        match self.types.array(ty) {
            Some(array) if array.length == 0 => self.types.array_of(array.element, reach.max(1)),
            _ => Ok(ty),
        }
    }
}
