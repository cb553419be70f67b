//! The built-in uniforms, which hold OpenGL's fixed-function state.

use super::variables::MAX_OPEN_LENGTH;
use crate::error::{Result, internal};
use crate::front::glsl::code::{Class, Variable, VariableId};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Qualifiers;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::type_names;
use crate::front::glsl::types::{Field, StructId, Ty};

/// Each one's members: a type, and then the names that have it.
const STRUCTS: [(&str, &str); 8] = [
    ("gl_DepthRangeParameters", "float near far diff"),
    (
        "gl_PointParameters",
        "float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation \
            distanceLinearAttenuation distanceQuadraticAttenuation",
    ),
    ("gl_MaterialParameters", "vec4 emission ambient diffuse specular float shininess"),
    (
        "gl_LightSourceParameters",
        "vec4 ambient diffuse specular position halfVector vec3 spotDirection float spotExponent \
            spotCutoff spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation",
    ),
    ("gl_LightModelParameters", "vec4 ambient"),
    ("gl_LightModelProducts", "vec4 sceneColor"),
    ("gl_LightProducts", "vec4 ambient diffuse specular"),
    ("gl_FogParameters", "vec4 color float density start end scale"),
];

/// A type, whether there is one for each light, plane or texture unit, and the names without `gl_`.
const UNIFORMS: [(&str, bool, &str); 13] = [
    ("gl_DepthRangeParameters", false, "DepthRange"),
    ("mat4", false, "ModelViewMatrix ProjectionMatrix ModelViewProjectionMatrix"),
    ("mat4", true, "TextureMatrix"),
    ("mat3", false, "NormalMatrix"),
    ("float", false, "NormalScale"),
    (
        "vec4",
        true,
        "ClipPlane TextureEnvColor EyePlaneS EyePlaneT EyePlaneR EyePlaneQ ObjectPlaneS ObjectPlaneT \
            ObjectPlaneR ObjectPlaneQ",
    ),
    ("gl_PointParameters", false, "Point"),
    ("gl_MaterialParameters", false, "FrontMaterial BackMaterial"),
    ("gl_LightSourceParameters", true, "LightSource"),
    ("gl_LightModelParameters", false, "LightModel"),
    ("gl_LightModelProducts", false, "FrontLightModelProduct BackLightModelProduct"),
    ("gl_LightProducts", true, "FrontLightProduct BackLightProduct"),
    ("gl_FogParameters", false, "Fog"),
];

impl Reader<'_, '_, '_> {
    /// Every version of OpenGL has the depth range.
    fn has_state(&self, type_name: &str) -> bool {
        self.language().is_compatibility()
            || type_name == STRUCTS[0].0 && !self.language().is_vulkan()
    }

    pub fn built_in_struct(&mut self, name: Name) -> Result<Option<StructId>> {
        match self.symbols[name].built_in {
            Some(Symbol::Struct(id)) => return Ok(Some(id)),
            None if self.is_reserved(name) && self.has_state(self.text(name)) => {}
            _ => return Ok(None),
        }
        let Some((_, members)) = STRUCTS.iter().find(|row| row.0 == self.text(name)) else {
            return Ok(None);
        };
        let (first, mut ty) = (self.fields.len(), Ty::Void);
        for word in members.split(' ') {
            match type_names::parse(word) {
                Some(type_name) => ty = type_name.ty,
                None => {
                    let (name, at, qualifiers) =
                        (self.name_of(word)?, self.position(), Qualifiers::default());
                    self.fields.push(Field { name, at, ty, qualifiers, reach: 0, offset: 0 })?
                }
            }
        }
        let id = self.take_fields(Some(name), false, first)?;
        self.symbols[name].built_in = Some(Symbol::Struct(id));
        Ok(Some(id))
    }

    pub(super) fn built_in_uniform(&mut self, name: Name) -> Result<Option<VariableId>> {
        let text = &self.text(name)["gl_".len()..];
        let derived = ["InverseTranspose", "Inverse", "Transpose"]
            .into_iter()
            .find_map(|form| text.strip_suffix(form));
        let is_it = |(ty, _, names): &&(&str, bool, &str)| {
            let stem = derived.filter(|_| *ty == "mat4").unwrap_or(text);
            self.has_state(ty) && names.split(' ').any(|known| known == stem)
        };
        let ty = match UNIFORMS.iter().find(is_it) {
            Some(&(type_name, is_array, _)) => {
                let element = match type_names::parse(type_name) {
                    Some(type_name) => type_name.ty,
                    None => {
                        let name = self.name_of(type_name)?;
                        Ty::Struct(
                            self.built_in_struct(name)?
                                .ok_or(internal!("a built-in struct is missing"))?,
                        )
                    }
                };
                if is_array { self.types.array_of(element, MAX_OPEN_LENGTH)? } else { element }
            }
            None if text == "NumSamples"
                && self.has(Feature::SampleVariables)
                && !self.language().is_vulkan() =>
            {
                Ty::INT
            }
            None => return Ok(None),
        };
        self.add_variable(Variable::new(Some(name), self.position(), ty, Class::Uniform)).map(Some)
    }
}
