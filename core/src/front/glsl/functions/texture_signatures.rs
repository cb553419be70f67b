//! Which samplers a texture function takes in which language, and what else it takes then.

use super::texture_form::{Stem, TextureForm, Words, shape};
use super::{Entry, Offer, Passing, Signature};
use crate::chip::abi::Predecessor;
use crate::error::{Result, malformed, require};
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::ty::{Base, Opaque, OpaqueClass, Ty};
use crate::interface::Dimension::{Buffer, Cube, D2, D3, Rect};
use crate::interface::{Shape, Stage};

const OFFSET_RANGE: core::ops::Range<i32> = -8..8;

/// How many numbers a position has, with any layer.
pub fn position_size(shape: Shape) -> usize {
    shape.dimension.coordinates() + usize::from(shape.arrayed)
}

/// Where a sample's depth reference is in its coordinates. Past the fourth, it is the next argument.
pub fn reference_index(shape: Shape) -> usize {
    position_size(shape).max(2)
}

fn has_levels(shape: Shape) -> bool {
    !shape.multisampled && !matches!(shape.dimension, Rect | Buffer)
}

fn vector(base: Base, size: usize) -> Ty {
    Ty::vector(base, size as u32)
}

pub fn exists(form: TextureForm, language: &Language) -> bool {
    // A function that takes any sampler takes this one.
    let multisampled = form.stem == Stem::Samples;
    let shape = form.shape().unwrap_or(Shape { multisampled, ..shape(D2, false) });
    let shadow = form.stem == Stem::Shadow;
    let sampler = Opaque {
        class: OpaqueClass::Combined,
        base: Base::Float,
        shape,
        shadow,
        is_external: false,
    };
    Use { form, language, sampler }.is_available()
}

pub fn offer(form: TextureForm, language: &Language, sampler: Opaque, offer: Offer) {
    let this = Use { form, language, sampler };
    if !this.is_available() {
        return;
    }
    let axes = sampler.shape.dimension.coordinates();
    let size = match form.stem {
        Stem::QueryLod => axes,
        Stem::Texture | Stem::Shadow if form.has(Words::PROJ) => {
            if !sampler.shadow && axes < 3 {
                this.offer(axes + 1, offer);
            }
            4
        }
        Stem::Texture | Stem::Shadow if sampler.shadow => 4.min(reference_index(sampler.shape) + 1),
        _ => position_size(sampler.shape),
    };
    this.offer(size, offer);
}

pub fn check_constant(form: TextureForm, parameter: Ty, value: i32) -> Result<()> {
    match form.stem {
        Stem::Gather if parameter == Ty::INT => {
            require((0..4).contains(&value), malformed!("a gather's component must be from 0 to 3"))
        }
        // An offset out of range makes a gather's result undefined, but is no error.
        Stem::Gather => Ok(()),
        _ => require(
            OFFSET_RANGE.contains(&value),
            malformed!("a texel offset must be from -8 to 7"),
        ),
    }
}

/// A texture function with one type of sampler.
struct Use<'l> {
    form: TextureForm,
    language: &'l Language,
    sampler: Opaque,
}

impl Use<'_> {
    fn is_available(&self) -> bool {
        let is_in_language = match self.form.shape() {
            Some(shape) => shape == self.sampler.shape && self.has_old_form(),
            None => self.has_new_form(),
        };
        is_in_language && self.suits_class() && self.suits_shape()
    }

    fn suits_class(&self) -> bool {
        match (self.sampler.class, self.form.stem) {
            (OpaqueClass::Combined, _) => true,
            (OpaqueClass::Texture, Stem::Fetch) if self.sampler.shape.dimension == Buffer => true,
            (OpaqueClass::Texture, Stem::Fetch | Stem::Size | Stem::Levels | Stem::Samples) => {
                self.language.has(Feature::SamplerlessTextureFunctions)
            }
            _ => false,
        }
    }

    fn suits_shape(&self) -> bool {
        let Opaque { shape: shape @ Shape { dimension, multisampled, .. }, shadow, .. } =
            self.sampler;
        let moves = self.form.has(Words::OFFSET.with(Words::OFFSETS));
        if moves && (multisampled || matches!(dimension, Cube | Buffer)) {
            return false;
        }
        match self.form.stem {
            Stem::Texture | Stem::Shadow => {
                !multisampled && dimension != Buffer && self.can_sample()
            }
            Stem::Fetch => dimension != Cube && !shadow,
            Stem::Size => true,
            Stem::Gather => !multisampled && matches!(dimension, D2 | Cube | Rect),
            Stem::Four => shape == self::shape(D2, false) && !shadow,
            Stem::QueryLod | Stem::Levels => has_levels(shape),
            Stem::Samples => multisampled,
        }
    }

    /// Whether the coordinates of a comparison take four numbers or more, which GLSL restricts.
    fn is_wide_shadow(&self) -> bool {
        self.sampler.shadow && position_size(self.sampler.shape) >= 3
    }

    fn can_sample(&self) -> bool {
        let (form, Shape { dimension, arrayed, .. }) = (self.form, self.sampler.shape);
        let extended = self.language.has(Feature::TextureShadowLod) && form.shape().is_none();
        if form.has(Words::PROJ) && (arrayed || dimension == Cube) {
            false
        } else if !self.is_wide_shadow() {
            !(form.has(Words::LOD) && dimension == Rect || self.sampler.shadow && dimension == D3)
        } else if form.has(Words::GRAD) {
            dimension == D2 || dimension == Cube && !arrayed
        } else {
            let needs_extension =
                form.has(Words::LOD) || form.has(Words::OFFSET) && self.language.is_es();
            dimension != D3 && (extended || !needs_extension)
        }
    }

    fn takes_bias(&self) -> bool {
        let is_restricted = self.is_wide_shadow() && self.sampler.shape.arrayed;
        self.language.stage == Stage::Fragment
            && !self.form.has(Words::LOD.with(Words::GRAD).with(Words::EXT))
            && has_levels(self.sampler.shape)
            && (!is_restricted || self.language.has(Feature::TextureShadowLod))
    }

    /// Whether a gather may choose its component, or compare.
    fn has_full_gathers(&self) -> bool {
        self.language.has(Feature::GpuShader5) || self.language.since(0, 310)
    }

    fn has_new_form(&self) -> bool {
        let language = self.language;
        match self.form.stem {
            Stem::Texture | Stem::Shadow | Stem::Fetch | Stem::Size => language.since(130, 300),
            Stem::Gather if self.form.has(Words::OFFSETS) => language.has(Feature::GpuShader5),
            Stem::Gather => {
                let is_plain = !self.sampler.shadow && self.sampler.shape.dimension != Rect;
                self.has_full_gathers() || is_plain && language.has(Feature::TextureGather)
            }
            Stem::Four => language.has(Feature::Texture4),
            Stem::QueryLod => {
                language.has(Feature::TextureQueryLod) && language.stage == Stage::Fragment
            }
            Stem::Levels => language.has(Feature::TextureQueryLevels),
            Stem::Samples => language.has(Feature::TextureImageSamples),
        }
    }

    fn has_old_form(&self) -> bool {
        let Self { form, language, sampler: Opaque { base, shape, shadow, .. } } = *self;
        if shadow != (form.stem == Stem::Shadow) {
            return false;
        }
        if language.is_es() {
            return language.version == 100 && self.has_es_form();
        }
        // What only `EXT_gpu_shader4` has.
        let is_exotic = !matches!(form.stem, Stem::Texture | Stem::Shadow)
            || base != Base::Float
            || form.has(Words::OFFSET)
            || shadow && shape.dimension == Cube;
        if form.has(Words::ARB.with(Words::EXT)) {
            let is_gradient = form.has(Words::ARB) && form.has(Words::GRAD);
            return is_gradient
                && !is_exotic
                && !shape.arrayed
                && language.has(Feature::ShaderTextureLod);
        }
        let has_shape = match shape {
            Shape { arrayed: true, .. } => language.has(Feature::TextureArray),
            Shape { dimension: Rect, .. } => language.has(Feature::TextureRectangle),
            _ if language.predecessor == Some(Predecessor::Uam) && !language.is_vulkan() => true,
            _ => language.version < 420 || language.is_compatibility(),
        };
        let has_lod = language.stage == Stage::Vertex
            || language.version >= 130
            || language.has(Feature::ShaderTextureLod);
        language.has(Feature::GpuShader4)
            || has_shape
                && !is_exotic
                && !form.has(Words::GRAD)
                && (has_lod || !form.has(Words::LOD))
    }

    fn has_es_form(&self) -> bool {
        let Self { form, language, sampler: Opaque { shape, .. } } = *self;
        let is_explicit = form.has(Words::LOD.with(Words::GRAD));
        if shape.arrayed || form.has(Words::OFFSET.with(Words::ARB)) {
            return false;
        }
        match (form.stem, shape.dimension, form.has(Words::EXT)) {
            (Stem::Shadow, D2, true) => !is_explicit && language.has(Feature::ShadowSamplers),
            (Stem::Texture, D2 | Cube, true) => {
                let suits_stage = form.has(Words::GRAD) || language.stage == Stage::Fragment;
                is_explicit && suits_stage && language.has(Feature::ShaderTextureLod)
            }
            (Stem::Texture, D3, _) if !language.has(Feature::Texture3d) => false,
            (Stem::Texture, D2 | D3 | Cube, false) => {
                !is_explicit || form.has(Words::LOD) && language.stage == Stage::Vertex
            }
            _ => false,
        }
    }

    fn result(&self) -> Ty {
        match self.form.stem {
            Stem::Size => vector(Base::Int, self.sampler.shape.sizes()),
            Stem::Levels | Stem::Samples => Ty::INT,
            Stem::QueryLod => vector(Base::Float, 2),
            Stem::Texture if self.sampler.shadow => Ty::FLOAT,
            Stem::Shadow if self.form.has(Words::EXT) => Ty::FLOAT,
            _ => vector(self.sampler.base, 4),
        }
    }

    /// Offers the overloads whose coordinates have `size` numbers.
    fn offer(&self, size: usize, offer: Offer) {
        let Self { form, language, sampler: sampler @ Opaque { shape, shadow, .. } } = *self;
        let (stem, axes) = (form.stem, shape.dimension.coordinates());
        let samples = matches!(stem, Stem::Texture | Stem::Shadow);
        let mut signature = Signature::new(Entry::Texture(form), self.result());
        let mut add_if = |is_taken: bool, ty: Ty| {
            if is_taken {
                signature.add(ty, Passing::In);
            }
        };
        add_if(true, Ty::of_opaque(sampler));
        let position = vector(if stem == Stem::Fetch { Base::Int } else { Base::Float }, size);
        add_if(!matches!(stem, Stem::Size | Stem::Levels | Stem::Samples), position);
        add_if(
            shadow && (stem == Stem::Gather || samples && reference_index(shape) == 4),
            Ty::FLOAT,
        );
        add_if(matches!(stem, Stem::Fetch | Stem::Size) && has_levels(shape), Ty::INT);
        add_if(stem == Stem::Fetch && shape.multisampled, Ty::INT);
        add_if(form.has(Words::LOD), Ty::FLOAT);
        add_if(form.has(Words::GRAD), vector(Base::Float, axes));
        add_if(form.has(Words::GRAD), vector(Base::Float, axes));
        if form.has(Words::OFFSET.with(Words::OFFSETS)) {
            let is_one = form.has(Words::OFFSET);
            let may_vary = language.has(Feature::TextureOffsetNonConst)
                || is_one && stem == Stem::Gather && language.has(Feature::GpuShader5);
            let ty = if is_one { vector(Base::Int, axes) } else { Ty::FOUR_OFFSETS };
            signature.add(ty, if may_vary { Passing::In } else { Passing::Constant });
        }
        if offer(&signature) {
            return;
        }
        if samples && self.takes_bias() {
            signature.add(Ty::FLOAT, Passing::In);
            offer(&signature);
        } else if stem == Stem::Gather && !shadow && self.has_full_gathers() {
            signature.add(Ty::INT, Passing::Constant);
            offer(&signature);
        }
    }
}
