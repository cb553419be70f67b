//! The built-in uniforms, which hold OpenGL's fixed-function state.

use super::variables::MAX_OPEN_LENGTH;
use crate::error::Result;
use crate::front::glsl::code::Class;
use crate::front::glsl::language::Feature;
use crate::front::glsl::lexicon::lexicon;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Declarator;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::glsl::type_names;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    DepthRange,
    Point,
    Material,
    LightSource,
    LightModel,
    LightModelProducts,
    LightProducts,
    Fog,
    /// The rest are no structs.
    Mat4,
    Mat3,
    Vec4,
    Float,
}

pub const STRUCT_COUNT: usize = State::Mat4 as usize;

/// In the order of [`State`]. Each has its name, and then its members: a type, and the names that have it.
const STRUCTS: [&str; STRUCT_COUNT] = [
    "gl_DepthRangeParameters float near far diff",
    "gl_PointParameters float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation \
        distanceLinearAttenuation distanceQuadraticAttenuation",
    "gl_MaterialParameters vec4 emission ambient diffuse specular float shininess",
    "gl_LightSourceParameters vec4 ambient diffuse specular position halfVector vec3 spotDirection \
        float spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation \
        quadraticAttenuation",
    "gl_LightModelParameters vec4 ambient",
    "gl_LightModelProducts vec4 sceneColor",
    "gl_LightProducts vec4 ambient diffuse specular",
    "gl_FogParameters vec4 color float density start end scale",
];

/// The names have no `gl_`. Each says whether there is one for each light, plane or texture unit.
const TABLE: &[(&str, (State, bool))] = &[
    ("DepthRange", (State::DepthRange, false)),
    ("ModelViewMatrix", (State::Mat4, false)),
    ("ModelViewProjectionMatrix", (State::Mat4, false)),
    ("ProjectionMatrix", (State::Mat4, false)),
    ("Point", (State::Point, false)),
    ("TextureMatrix", (State::Mat4, true)),
    ("TextureEnvColor", (State::Vec4, true)),
    ("NormalMatrix", (State::Mat3, false)),
    ("NormalScale", (State::Float, false)),
    ("ClipPlane", (State::Vec4, true)),
    ("EyePlaneS", (State::Vec4, true)),
    ("EyePlaneT", (State::Vec4, true)),
    ("EyePlaneR", (State::Vec4, true)),
    ("EyePlaneQ", (State::Vec4, true)),
    ("ObjectPlaneS", (State::Vec4, true)),
    ("ObjectPlaneT", (State::Vec4, true)),
    ("ObjectPlaneR", (State::Vec4, true)),
    ("ObjectPlaneQ", (State::Vec4, true)),
    ("LightSource", (State::LightSource, true)),
    ("LightModel", (State::LightModel, false)),
    ("FrontMaterial", (State::Material, false)),
    ("FrontLightModelProduct", (State::LightModelProducts, false)),
    ("FrontLightProduct", (State::LightProducts, true)),
    ("Fog", (State::Fog, false)),
    ("BackMaterial", (State::Material, false)),
    ("BackLightModelProduct", (State::LightModelProducts, false)),
    ("BackLightProduct", (State::LightProducts, true)),
];

lexicon!(NAMES, UNIFORMS: (State, bool) = TABLE, buckets: 1);

fn words(index: usize) -> impl Iterator<Item = &'static [u8]> {
    STRUCTS[index].as_bytes().split(|&byte| byte == b' ')
}

impl Reader<'_, '_, '_> {
    /// Every version of OpenGL has the depth range.
    fn has_state(&self, index: usize) -> bool {
        self.language().is_compatibility()
            || index == State::DepthRange as usize && !self.is_vulkan()
    }

    /// Which of the built-in structs has a name.
    #[inline]
    pub fn built_in_struct_named(&self, name: Name) -> Option<usize> {
        let text = self.text(name);
        let [b'g', b'l', b'_', .., b'r' | b't', b's'] = text else { return None };
        (0..STRUCT_COUNT).find(|&index| self.has_state(index) && words(index).next() == Some(text))
    }

    pub fn built_in_struct(&mut self, index: usize) -> Result<Ty> {
        if let Some(ty) = self.built_ins.structs[index] {
            return Ok(ty);
        }
        let (first, mut own_name, mut ty) = (self.fields.len(), None, Ty::VOID);
        for word in words(index) {
            if let Some(type_name) = type_names::parse(word) {
                ty = type_name.ty;
                continue;
            }
            let name = Some(self.input.names.intern(word)?);
            match own_name {
                None => own_name = name,
                Some(_) => self.add_field(&Declarator::new(name, self.blamed_position(), ty))?,
            }
        }
        let ty = self.take_fields(own_name, false, first)?;
        self.built_ins.structs[index] = Some(ty);
        Ok(ty)
    }

    /// Adds a variable for it, if there is such a uniform.
    pub(super) fn built_in_uniform(&mut self, name: Name, text: &[u8]) -> Result<()> {
        let stem = text.strip_suffix(b"Transpose").unwrap_or(text);
        let stem = stem.strip_suffix(b"Inverse").unwrap_or(stem);
        let is_there = |&(state, _): &(State, bool)| {
            self.has_state(state as usize) && (state == State::Mat4 || stem.len() == text.len())
        };
        let ty = match NAMES.first(stem).map(|row| UNIFORMS[row]).filter(is_there) {
            Some((state, is_array)) => {
                let element = match state {
                    State::Mat4 => Ty::matrix(Base::Float, 4, 4),
                    State::Mat3 => Ty::matrix(Base::Float, 3, 3),
                    State::Vec4 => Ty::vector(Base::Float, 4),
                    State::Float => Ty::FLOAT,
                    _ => self.built_in_struct(state as usize)?,
                };
                if is_array { self.types.array_of(element, MAX_OPEN_LENGTH)? } else { element }
            }
            None if text == b"NumSamples"
                && self.has(Feature::SampleVariables)
                && !self.is_vulkan() =>
            {
                Ty::INT
            }
            None => return Ok(()),
        };
        self.add_here(Some(name), ty, Class::Uniform).map(drop)
    }
}
