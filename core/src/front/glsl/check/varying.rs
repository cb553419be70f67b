//! The types that inputs and outputs can have, and the arrays of a primitive's vertices.

use super::layout::{Form, Subject};
use crate::error::{Result, malformed, require};
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::code::{Class, Variable};
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::LayoutKind;
use crate::front::glsl::qualifiers::{Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::glsl::types::{Composite, Holds};
use crate::front::shared::limits::MAX_PATCH_VERTICES;
use crate::interface::Stage;

impl Reader<'_, '_, '_> {
    /// The subject's type is that for one vertex.
    pub fn check_varying(
        &self,
        &Subject { form, class, ty }: &Subject,
        qualifiers: Qualifiers,
    ) -> Result<()> {
        self.check_plain_data(ty, false)?;
        let (holds, inner, dimensions) =
            (self.types.holds(ty), self.types.innermost(ty), self.types.dimensions(ty));
        let side = (self.stage(), class);
        let fits = match side {
            _ if inner == Ty::FAULTY => return Ok(()),
            _ if holds.has(Holds::BOOL)
                || holds.has(Holds::FLAT) && !self.has(Feature::Integers) =>
            {
                false
            }
            (Stage::Vertex, Class::Input) => {
                !holds.has(Holds::STRUCT)
                    && (dimensions == 0 || self.since(150, 0))
                    && (inner.base() != Base::Double || self.has(Feature::VertexAttrib64))
            }
            (Stage::Fragment, Class::Output) => {
                inner.columns() == 1
                    && !holds.has(Holds::WIDE)
                    && (!self.is_es() || dimensions <= 1)
            }
            _ if inner.is_struct() && self.is_es() && form == Form::Variable => {
                let is_flat =
                    self.types.fields_of(inner).iter().all(|it| it.declared.ty.is_numeric());
                self.since(0, 300) && dimensions == 0 && is_flat
            }
            _ if inner.is_struct() => self.since(150, 300),
            _ => !self.is_es() || form == Form::Member || dimensions <= 1,
        };
        if !fits {
            return self.refuse(malformed!("such an input or output cannot have this type"), ty);
        }
        if qualifiers.has(Words::VARYING) && !self.has(Feature::GpuShader4) {
            self.forbid(qualifiers, Words::INTERPOLATION)?;
        }
        if qualifiers.has(Words::ATTRIBUTE) && self.has_layout(qualifiers, LayoutKind::Location) {
            self.require_version(130, 100)?;
        }
        let is_interpolated = side == (Stage::Fragment, Class::Input)
            || side == (Stage::Vertex, Class::Output) && self.language().version == 300;
        let must_be_flat = is_interpolated && holds.has(Holds::FLAT | Holds::HANDLE);
        require(
            !must_be_flat || qualifiers.has(Words::FLAT),
            malformed!("this type must be `flat`"),
        )
    }

    /// Whether this stage has an element of such variables for each vertex.
    pub fn has_vertex_arrays(&self, class: Class) -> bool {
        matches!(
            (self.stage(), class),
            (Stage::TessControl, Class::Output)
                | (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Class::Input)
        )
    }

    pub fn is_per_vertex(&self, variable: &Variable) -> bool {
        self.has_vertex_arrays(variable.class)
            && !variable.declared.has(Words::PATCH)
            && matches!(variable.role(), None | Some(Role::Vertices))
    }

    /// The length of those arrays, if it is known yet.
    pub fn vertex_count(&self, class: Class) -> Option<u32> {
        match (self.stage(), class) {
            (Stage::Geometry, _) => {
                self.draft.shader.modes.input_primitive.map(|it| it.vertex_count())
            }
            (_, Class::Output) => self.settings.output_vertices,
            _ => Some(MAX_PATCH_VERTICES),
        }
    }

    /// Gives an array of vertices its length.
    pub fn size_per_vertex(&mut self, variable: &mut Variable) -> Result<()> {
        let ty = variable.declared.ty;
        if !self.is_per_vertex(variable) || ty == Ty::FAULTY {
            return Ok(());
        }
        require(ty.is_array(), malformed!("in this stage it must be an array of vertices"))?;
        let Composite { element, length, .. } = self.types[ty];
        let count = match self.vertex_count(variable.class) {
            Some(count) if length == 0 => {
                require(
                    variable.reach <= count,
                    malformed!("it has had an index past the number of vertices"),
                )?;
                return self.types.array_of(element, count).map(|ty| variable.declared.ty = ty);
            }
            Some(count) => count,
            None if length == 0 => 0,
            None => *self.settings.implied_vertices.get_or_insert(length),
        };
        require(length == count, malformed!("its length is not the number of vertices"))
    }

    /// For when a layout has just given the number, if it is the first to.
    pub fn size_earlier_vertex_arrays(&mut self, class: Class, is_first: bool) -> Result<()> {
        if !is_first {
            return Ok(());
        }
        for id in self.variables_from(0) {
            let mut variable = *self.variable(id);
            if variable.class == class && variable.declared.ty.is_array() {
                self.faults.subject = variable.declared.name;
                self.size_per_vertex(&mut variable)?;
                self.variable_mut(id).declared.ty = variable.declared.ty;
            }
        }
        Ok(())
    }
}
