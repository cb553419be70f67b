//! Where each qualifier may stand.

use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::Class;
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::layouts;
use crate::front::glsl::layouts::{Layout, LayoutKind};
use crate::front::glsl::needs::Need;
use crate::front::glsl::qualifiers::{Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{OpaqueClass, Ty};
use crate::front::shared::system;
use crate::interface::Stage;
use crate::ir::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Variable,
    Block,
    Member,
    /// Qualifiers alone, as in `layout(std140) uniform;`.
    Default,
}

/// What qualifiers are about.
#[derive(Clone, Copy)]
pub struct Subject {
    pub form: Form,
    pub class: Class,
    pub ty: Ty,
}

pub const MISPLACED_LAYOUT: Failure = malformed!("a layout qualifier cannot stand here");
pub const NOT_INVARIANT: Failure = malformed!("this cannot be `invariant`");

impl Reader<'_, '_, '_> {
    #[inline]
    pub fn check_qualifiers(&self, subject: &Subject, qualifiers: Qualifiers) -> Result<()> {
        if !qualifiers.has(Words::ALL - Words::CONST - Words::STORAGE - Words::PRECISION) {
            return Ok(());
        }
        self.check_layouts(subject, qualifiers)?;
        self.check_words(subject, qualifiers)
    }

    pub fn check_layouts(&self, subject: &Subject, qualifiers: Qualifiers) -> Result<()> {
        for &layout in self.layouts(qualifiers) {
            let fault = if !self.suits(layout, subject) {
                MISPLACED_LAYOUT
            } else if !self.knows_layout(layout, subject, self.language()) {
                return self.require_or(false, Need::Layout(layout, *subject));
            } else if matches!(layout.kind, LayoutKind::Component | LayoutKind::Index)
                && subject.form == Form::Variable
                && !self.has_layout(qualifiers, LayoutKind::Location)
            {
                malformed!("it needs a location too")
            } else if !self.has_sound_value(layout, subject, qualifiers) {
                malformed!("a layout qualifier's value does not suit it")
            } else {
                continue;
            };
            return Err(self.noted(fault, Note::Layout(layout)));
        }
        Ok(())
    }

    fn suits(&self, layout: Layout, &Subject { form, class, ty }: &Subject) -> bool {
        use LayoutKind::*;
        use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation};
        let (stage, inner) = (self.stage(), self.types.innermost(ty));
        let is_varying = matches!(class, Class::Input | Class::Output);
        let is_buffer = matches!(class, Class::Uniform | Class::Buffer);
        let is_loose = (form, class) == (Form::Variable, Class::Uniform);
        let is_counter = is_loose && inner == Ty::COUNTER;
        // The rest are for the inputs or the outputs of one stage as a whole.
        let side = match layout.kind {
            Location => return is_varying && form != Form::Default || is_loose && !is_counter,
            Component => return is_varying && matches!(form, Form::Variable | Form::Member),
            Index => return (form, stage, class) == (Form::Variable, Fragment, Class::Output),
            Binding | Set => {
                return is_buffer && form == Form::Block
                    || is_loose && inner.is_opaque()
                    || is_counter;
            }
            Offset => return is_buffer && form == Form::Member || is_counter,
            Align => return is_buffer && matches!(form, Form::Block | Form::Member),
            XfbOffset if form == Form::Default => return false,
            XfbBuffer | XfbOffset | XfbStride => {
                return class == Class::Output && stage != Fragment;
            }
            Stream => return class == Class::Output && stage == Geometry,
            ConstantId => return class == Class::Private && ty.is_scalar(),
            InputAttachment => return inner.is_of(OpaqueClass::Subpass),
            Packing => return is_buffer && matches!(form, Form::Block | Form::Default),
            RowMajor => return is_buffer && form != Form::Variable,
            Format => return inner.is_image(),
            BindlessSampler | BindlessImage if form == Form::Default => {
                return class == Class::Uniform;
            }
            BindlessSampler => return is_loose && inner.is_of(OpaqueClass::Combined),
            BindlessImage => return is_loose && inner.is_image(),
            PushConstant => return (form, class) == (Form::Block, Class::Uniform),
            // Each is for the redeclaration of one built-in variable.
            Depth | OriginUpperLeft | PixelCenterInteger | ViewportRelative => return false,
            LocalSizeX | LocalSizeY | LocalSizeZ | LocalSizeIdX | LocalSizeIdY | LocalSizeIdZ => {
                (Compute, Class::Input)
            }
            Vertices => (TessControl, Class::Output),
            MaxVertices => (Geometry, Class::Output),
            Invocations => (Geometry, Class::Input),
            Spacing | Winding | PointMode => (TessEvaluation, Class::Input),
            EarlyFragmentTests | EarlyAndLateTests | PostDepthCoverage => (Fragment, Class::Input),
            BlendSupport => (Fragment, Class::Output),
            Topology => match layout.topology() {
                layouts::Topology::Points if class == Class::Output => (Geometry, class),
                layouts::Topology::LineStrip | layouts::Topology::TriangleStrip => {
                    (Geometry, Class::Output)
                }
                layouts::Topology::Triangles if stage == TessEvaluation => (stage, Class::Input),
                layouts::Topology::Quads | layouts::Topology::Isolines => {
                    (TessEvaluation, Class::Input)
                }
                _ => (Geometry, Class::Input),
            },
        };
        form == Form::Default && side == (stage, class)
    }

    /// Whether a language has a qualifier that suits its subject.
    pub fn knows_layout(&self, layout: Layout, subject: &Subject, language: &Language) -> bool {
        use LayoutKind::*;
        let (&Subject { form, class, ty }, is_es) = (subject, language.is_es());
        let inner = self.types.innermost(ty);
        language.has(match layout.kind {
            Location if class == Class::Uniform => Feature::ExplicitUniformLocation,
            Location if form == Form::Member && is_es => return true,
            Location if form == Form::Member => Feature::EnhancedLayouts,
            Location
                if self.is_at_an_end(class) && language.has(Feature::ExplicitAttribLocation) =>
            {
                return true;
            }
            Location => Feature::SeparateShaderObjects,
            Index if is_es => Feature::BlendFuncExtended,
            Binding | Offset | Align if inner == Ty::COUNTER => return true,
            Binding if class == Class::Buffer || inner.is_image() || language.since(0, 310) => {
                return true;
            }
            Binding => Feature::ShadingLanguage420Pack,
            Offset | Align if language.is_vulkan() => return true,
            Component | Offset | Align | XfbBuffer | XfbOffset | XfbStride => {
                Feature::EnhancedLayouts
            }
            Set if layout.value == 0 => return true,
            Set | PushConstant | InputAttachment => return language.is_vulkan(),
            ConstantId | LocalSizeIdX | LocalSizeIdY | LocalSizeIdZ => {
                return language.since(140, 310);
            }
            Stream | Invocations if is_es => return layout.kind == Invocations,
            Stream | Invocations => Feature::GpuShader5,
            Packing if layout.value == layouts::Packing::Scalar as u32 => {
                Feature::ScalarBlockLayout
            }
            Packing | RowMajor if class != Class::Buffer => Feature::UniformBufferObject,
            BindlessSampler | BindlessImage => Feature::Bindless,
            EarlyFragmentTests => Feature::ImageLoadStore,
            EarlyAndLateTests => Feature::EarlyAndLateTests,
            PostDepthCoverage => Feature::PostDepthCoverage,
            BlendSupport => Feature::BlendEquationAdvanced,
            _ => return true,
        })
    }

    fn has_sound_value(
        &self,
        Layout { kind, value }: Layout,
        subject: &Subject,
        all: Qualifiers,
    ) -> bool {
        use LayoutKind::*;
        match kind {
            Component => {
                let ty = self.types.innermost(subject.ty);
                let words = if ty.base().width() == Type::B64 { 2 } else { 1 };
                ty.columns() == 1 && value.is_multiple_of(words) && value + words * ty.rows() <= 4
            }
            Index => value <= 1,
            Align => value.is_power_of_two(),
            Stream => system::stream(value).is_ok(),
            LocalSizeX | LocalSizeY | LocalSizeZ | Vertices | Invocations => value > 0,
            Packing if value == layouts::Packing::Std430 as u32 => {
                subject.class == Class::Buffer
                    || self.has_layout(all, PushConstant)
                    || self.has(Feature::ScalarBlockLayout)
            }
            _ => true,
        }
    }

    /// Whether a class is that of the first stage's inputs or of the last one's outputs.
    pub fn is_at_an_end(&self, class: Class) -> bool {
        matches!(
            (self.stage(), class),
            (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output)
        )
    }

    /// Checks the qualifiers that are single words.
    pub fn check_words(
        &self,
        &Subject { form, class, ty }: &Subject,
        qualifiers: Qualifiers,
    ) -> Result<()> {
        let is_between_stages =
            matches!(class, Class::Input | Class::Output) && !self.is_at_an_end(class);
        let has_patches = matches!(
            (self.stage(), class),
            (Stage::TessControl, Class::Output) | (Stage::TessEvaluation, Class::Input)
        );
        let of_varyings = (Words::INTERPOLATION | Words::SAMPLING).when(!is_between_stages);
        self.forbid(qualifiers, of_varyings | Words::PATCH.when(!has_patches))?;
        require(!qualifiers.has(Words::INVARIANT) || self.may_be_invariant(class), NOT_INVARIANT)?;
        let is_memory = class == Class::Buffer && form != Form::Default
            || self.types.innermost(ty).is_image()
            || matches!(class, Class::Shared | Class::Uniform)
                && self.has(Feature::MemoryScopeSemantics);
        self.forbid(qualifiers, Words::MEMORY.when(!is_memory))?;
        let is_specialized = self.has_layout(qualifiers, LayoutKind::ConstantId);
        require(
            !is_specialized || qualifiers.has(Words::CONST),
            malformed!("only a constant has a `constant_id`"),
        )
    }

    pub fn may_be_invariant(&self, class: Class) -> bool {
        match (self.stage(), class) {
            (Stage::Vertex | Stage::Compute, Class::Input) => false,
            (_, Class::Input) => !self.since(0, 300),
            (Stage::Fragment, Class::Output) => self.since(130, 100),
            (_, class) => class == Class::Output,
        }
    }
}
