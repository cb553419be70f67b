//! The types that inputs and outputs can have, and the arrays of a primitive's vertices.

use super::layout::{Form, Subject};
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Class, Variable, VariableId};
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::needs::Need;
use crate::front::glsl::qualifiers::{Qualifiers, Storage, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::limits::MAX_PATCH_VERTICES;
use crate::interface::{Interpolation, Stage};

const MISCOUNTED: Failure = malformed!("its length is not the number of vertices");

impl Reader<'_, '_, '_> {
    /// The subject's type is that for one vertex.
    pub fn check_varying(
        &mut self,
        Subject { form, class, ty }: Subject,
        qualifiers: &Qualifiers,
    ) -> Result<()> {
        self.check_plain_data(ty, false)?;
        let (contents, inner, is_es) =
            (self.types.contents(ty), self.types.innermost(ty), self.language().is_es());
        let (side, dimensions) =
            ((self.language().stage, class), self.types.dimensions(ty).count());
        let has_integers = !contents.has_flat || self.has(Feature::Integers);
        let fits = match (side, inner) {
            (_, Ty::Faulty) => return Ok(()),
            _ if contents.has_bool || !has_integers => false,
            ((Stage::Vertex, Class::Input), _) => {
                let is_double =
                    inner.numeric().is_some_and(|it| it.base.is_float()) && contents.has_wide;
                !contents.has_struct
                    && (dimensions == 0 || self.since(150, 0))
                    && (!is_double || self.has(Feature::VertexAttrib64))
            }
            ((Stage::Fragment, Class::Output), _) => {
                inner.numeric().is_some_and(|it| !it.is_matrix())
                    && !contents.has_wide
                    && (!is_es || dimensions <= 1)
            }
            (_, Ty::Struct(id)) if is_es && form == Form::Variable => {
                let is_flat =
                    self.types.fields_of(id).iter().all(|field| field.ty.numeric().is_some());
                self.since(0, 300) && dimensions == 0 && is_flat
            }
            (_, Ty::Struct(_)) => self.since(150, 300),
            _ => !is_es || form == Form::Member || dimensions <= 1,
        };
        if !fits {
            return Err(self.noted(
                malformed!("such an input or output cannot have this type"),
                Note::Found(ty),
            ));
        }
        let is_old_style =
            qualifiers.storage == Some(Storage::Varying) && !self.has(Feature::GpuShader4);
        let interpolation = qualifiers.interpolation.filter(|_| is_old_style);
        self.forbid(Qualifiers { interpolation, ..Qualifiers::default() })?;
        let is_located = layout!(qualifiers.layouts(&self.layouts), Location).is_some();
        let takes_location = qualifiers.storage != Some(Storage::Attribute) || self.since(130, 100);
        self.require_or(!is_located || takes_location, Need::Version(130, 100))?;
        let is_interpolated = side == (Stage::Fragment, Class::Input)
            || side == (Stage::Vertex, Class::Output) && self.since(0, 300) && !self.since(0, 310);
        let must_be_flat = is_interpolated && (contents.has_flat || contents.opaques > 0);
        require(
            !must_be_flat || qualifiers.interpolation == Some(Interpolation::Flat),
            malformed!("this type must be `flat`"),
        )
    }

    /// Whether this stage has an element of such variables for each vertex.
    pub fn has_vertex_arrays(&self, class: Class) -> bool {
        matches!(
            (self.language().stage, class),
            (Stage::TessControl, Class::Output)
                | (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Class::Input)
        )
    }

    pub fn is_per_vertex(&self, variable: &Variable) -> bool {
        self.has_vertex_arrays(variable.class)
            && !variable.qualifiers.patch
            && variable.built_in.is_none_or(|it| it.is_vertex_array())
    }

    /// The length of those arrays, if it is known yet.
    pub fn vertex_count(&self, class: Class) -> Option<u32> {
        match (self.language().stage, class) {
            (Stage::Geometry, _) => {
                self.draft.shader.modes.input_primitive.map(|it| it.vertex_count())
            }
            (_, Class::Output) => self.settings.output_vertices,
            _ => Some(MAX_PATCH_VERTICES),
        }
    }

    /// Gives an array of vertices its length, and says what one vertex has.
    pub fn size_per_vertex(&mut self, variable: &mut Variable) -> Result<Ty> {
        if !self.is_per_vertex(variable) || variable.ty == Ty::Faulty {
            return Ok(variable.ty);
        }
        let array = self
            .types
            .array(variable.ty)
            .ok_or(malformed!("in this stage it must be an array of vertices"))?;
        match self.vertex_count(variable.class) {
            Some(count) if array.length == 0 => {
                require(
                    variable.reach <= count,
                    malformed!("it has had an index past the number of vertices"),
                )?;
                variable.ty = self.types.array_of(array.element, count)?
            }
            Some(count) => require(array.length == count, MISCOUNTED)?,
            None if array.length == 0 => {}
            None => require(
                *self.settings.implied_vertices.get_or_insert(array.length) == array.length,
                MISCOUNTED,
            )?,
        }
        Ok(array.element)
    }

    /// For when a layout has just given the number.
    pub fn size_earlier_vertex_arrays(&mut self, class: Class) -> Result<()> {
        for id in (0..self.variables.len()).map(VariableId::new) {
            let mut variable = self.variables[id];
            if variable.class == class && self.types.array(variable.ty).is_some() {
                self.faults.subject = variable.name;
                self.size_per_vertex(&mut variable)?;
                self.variables[id] = variable;
            }
        }
        Ok(())
    }
}
