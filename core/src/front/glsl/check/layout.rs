//! Where each qualifier may stand.

use crate::error::{Result, malformed, require};
use crate::front::glsl::code::Class;
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::needs::Need;
use crate::front::glsl::qualifiers::{Layout, Memory, Packing, Qualifiers, Topology, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{OpaqueClass, Ty};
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

impl Reader<'_, '_, '_> {
    pub fn check_layouts(&self, subject: Subject, qualifiers: &Qualifiers) -> Result<()> {
        let layouts = qualifiers.layouts(&self.layouts);
        for &layout in layouts {
            let noted = |failure| self.noted(failure, Note::Layout(layout));
            let misplaced = malformed!("a layout qualifier cannot stand here");
            require(self.suits(layout, subject), misplaced).map_err(noted)?;
            let exists = self.has_layout(layout, subject, self.language());
            self.require_or(exists, Need::Layout(layout, subject))?;
            self.check_value(layout, subject, layouts).map_err(noted)?;
        }
        Ok(())
    }

    fn suits(&self, layout: Layout, Subject { form, class, ty }: Subject) -> bool {
        use Form::{Block, Default, Member, Variable};
        use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation};
        let (stage, inner) = (self.language().stage, self.types.innermost(ty));
        let (is_input, is_output) = (class == Class::Input, class == Class::Output);
        let (is_varying, is_buffer) =
            (is_input || is_output, matches!(class, Class::Uniform | Class::Buffer));
        let is_loose = (form, class) == (Variable, Class::Uniform);
        let opaque = if let Ty::Opaque(opaque) = inner { Some(opaque.class) } else { None };
        let sets = |of_stage, is_side| form == Default && stage == of_stage && is_side;
        let sets_uniforms = (form, class) == (Default, Class::Uniform);
        match layout {
            Layout::Location(_) => {
                is_varying && form != Default || is_loose && inner != Ty::AtomicCounter
            }
            Layout::Component(_) => is_varying && matches!(form, Variable | Member),
            Layout::Index(_) => (form, stage) == (Variable, Fragment) && is_output,
            Layout::Binding(_) | Layout::Set(_) => {
                is_buffer && form == Block
                    || is_loose && (opaque.is_some() || inner == Ty::AtomicCounter)
            }
            Layout::Offset(_) => {
                is_buffer && form == Member || is_loose && inner == Ty::AtomicCounter
            }
            Layout::Align(_) => is_buffer && matches!(form, Block | Member),
            Layout::XfbOffset(_) if form == Default => false,
            Layout::XfbBuffer(_) | Layout::XfbOffset(_) | Layout::XfbStride(_) => {
                is_output && stage != Fragment
            }
            Layout::Stream(_) => is_output && stage == Geometry,
            Layout::ConstantId(_) => {
                class == Class::Private && ty.numeric().is_some_and(|it| it.is_scalar())
            }
            Layout::InputAttachment(_) => opaque == Some(OpaqueClass::Subpass),
            Layout::LocalSize(..) | Layout::LocalSizeId(..) => sets(Compute, is_input),
            Layout::Vertices(_) => sets(TessControl, is_output),
            Layout::MaxVertices(_) => sets(Geometry, is_output),
            Layout::Invocations(_) => sets(Geometry, is_input),
            Layout::Packing(_) => is_buffer && matches!(form, Block | Default),
            Layout::RowMajor(_) => is_buffer && form != Variable,
            Layout::Format(_) => inner.is_image(),
            Layout::Topology(Topology::Points) => sets(Geometry, is_varying),
            Layout::Topology(Topology::LineStrip | Topology::TriangleStrip) => {
                sets(Geometry, is_output)
            }
            Layout::Topology(Topology::Triangles) => {
                sets(Geometry, is_input) || sets(TessEvaluation, is_input)
            }
            Layout::Topology(Topology::Quads | Topology::Isolines)
            | Layout::Spacing(_)
            | Layout::Winding(_)
            | Layout::PointMode => sets(TessEvaluation, is_input),
            Layout::Topology(_) => sets(Geometry, is_input),
            Layout::BindlessSampler(_) => {
                sets_uniforms || is_loose && opaque == Some(OpaqueClass::Combined)
            }
            Layout::BindlessImage(_) => sets_uniforms || is_loose && inner.is_image(),
            Layout::EarlyFragmentTests | Layout::EarlyAndLateTests | Layout::PostDepthCoverage => {
                sets(Fragment, is_input)
            }
            Layout::PushConstant => (form, class) == (Block, Class::Uniform),
            Layout::BlendSupport(_) => sets(Fragment, is_output),
            // Each is for the redeclaration of one built-in variable.
            Layout::Depth(_)
            | Layout::OriginUpperLeft
            | Layout::PixelCenterInteger
            | Layout::ViewportRelative => false,
        }
    }

    /// Whether a language has a qualifier that suits its subject.
    pub fn has_layout(&self, layout: Layout, subject: Subject, language: &Language) -> bool {
        let (has, Subject { form, class, ty }) = (|feature| language.has(feature), subject);
        let is_counter = self.types.innermost(ty) == Ty::AtomicCounter;
        match layout {
            Layout::Location(_) => match (language.stage, class) {
                (_, Class::Uniform) => has(Feature::ExplicitUniformLocation),
                _ if form == Form::Member => has(Feature::EnhancedLayouts) || language.is_es(),
                (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output)
                    if has(Feature::ExplicitAttribLocation) =>
                {
                    true
                }
                _ => has(Feature::SeparateShaderObjects),
            },
            Layout::Index(_) => !language.is_es() || has(Feature::BlendFuncExtended),
            Layout::Binding(_) => {
                is_counter
                    || class == Class::Buffer
                    || self.types.innermost(ty).is_image()
                    || has(Feature::ShadingLanguage420Pack)
                    || language.since(0, 310)
            }
            Layout::Offset(_) | Layout::Align(_) if is_counter || language.is_vulkan() => true,
            Layout::Component(_) | Layout::Offset(_) | Layout::Align(_) => {
                has(Feature::EnhancedLayouts)
            }
            Layout::XfbBuffer(_) | Layout::XfbOffset(_) | Layout::XfbStride(_) => {
                has(Feature::EnhancedLayouts)
            }
            Layout::Set(0) => true,
            Layout::Set(_) | Layout::PushConstant | Layout::InputAttachment(_) => {
                language.is_vulkan()
            }
            Layout::ConstantId(_) | Layout::LocalSizeId(..) => language.since(140, 310),
            Layout::Stream(_) => has(Feature::GpuShader5) && !language.is_es(),
            Layout::Invocations(_) => has(Feature::GpuShader5) || language.is_es(),
            Layout::Packing(Packing::Scalar) => has(Feature::ScalarBlockLayout),
            Layout::Packing(_) | Layout::RowMajor(_) => {
                has(Feature::UniformBufferObject) || class == Class::Buffer
            }
            Layout::BindlessSampler(_) | Layout::BindlessImage(_) => has(Feature::Bindless),
            Layout::EarlyFragmentTests => has(Feature::ImageLoadStore),
            Layout::EarlyAndLateTests => has(Feature::EarlyAndLateTests),
            Layout::PostDepthCoverage => has(Feature::PostDepthCoverage),
            Layout::BlendSupport(_) => has(Feature::BlendEquationAdvanced),
            _ => true,
        }
    }

    fn check_value(&self, layout: Layout, subject: Subject, all: &[Layout]) -> Result<()> {
        let is_located = layout!(all, Location).is_some();
        let holds = match layout {
            Layout::Component(_) | Layout::Index(_)
                if !is_located && subject.form == Form::Variable =>
            {
                return Err(malformed!("it needs a location too"));
            }
            Layout::Component(first) => {
                self.types.innermost(subject.ty).numeric().is_some_and(|it| {
                    let words = if it.base.width() == Type::B64 { 2 } else { 1 };
                    !it.is_matrix()
                        && first.is_multiple_of(words)
                        && first + words * u32::from(it.rows) <= 4
                })
            }
            Layout::Index(index) => index <= 1,
            Layout::Align(bytes) => bytes.is_power_of_two(),
            Layout::Stream(stream) => system::stream(stream).is_ok(),
            Layout::LocalSize(_, count) | Layout::Vertices(count) | Layout::Invocations(count) => {
                count > 0
            }
            Layout::Packing(Packing::Std430) => {
                subject.class == Class::Buffer
                    || all.contains(&Layout::PushConstant)
                    || self.has(Feature::ScalarBlockLayout)
            }
            _ => true,
        };
        require(holds, malformed!("a layout qualifier's value does not suit it"))
    }

    /// Checks the qualifiers that are single words.
    pub fn check_words(
        &self,
        Subject { form, class, ty }: Subject,
        qualifiers: &Qualifiers,
    ) -> Result<()> {
        let side = (self.language().stage, class);
        let is_between_stages = matches!(class, Class::Input | Class::Output)
            && !matches!(side, (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output));
        if !is_between_stages {
            self.forbid(qualifiers.interface_words())?;
        }
        let has_patches = matches!(
            side,
            (Stage::TessControl, Class::Output) | (Stage::TessEvaluation, Class::Input)
        );
        self.forbid(Qualifiers {
            patch: qualifiers.patch && !has_patches,
            ..Qualifiers::default()
        })?;
        require(
            !qualifiers.invariant || self.may_be_invariant(class),
            malformed!("this cannot be `invariant`"),
        )?;
        let is_memory = class == Class::Buffer && form != Form::Default
            || self.types.innermost(ty).is_image()
            || matches!(class, Class::Shared | Class::Uniform)
                && self.has(Feature::MemoryScopeSemantics);
        let memory = if is_memory { Memory::NONE } else { qualifiers.memory };
        self.forbid(Qualifiers { memory, ..Qualifiers::default() })?;
        let is_specialized = layout!(qualifiers.layouts(&self.layouts), ConstantId).is_some();
        require(
            !is_specialized || qualifiers.is_const,
            malformed!("only a constant has a `constant_id`"),
        )
    }

    pub fn may_be_invariant(&self, class: Class) -> bool {
        match (self.language().stage, class) {
            (Stage::Vertex | Stage::Compute, Class::Input) => false,
            (_, Class::Input) => !self.since(0, 300),
            (Stage::Fragment, Class::Output) => self.since(130, 100),
            (_, class) => class == Class::Output,
        }
    }
}
