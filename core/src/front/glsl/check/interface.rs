//! What a shader says of itself as a whole: declarations that are qualifiers alone.

use super::layout::{Form, Subject};
use super::uniform::COUNTER_BINDINGS;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Class, FunctionId};
use crate::front::glsl::faults::Note;
use crate::front::glsl::layouts::{Layout, LayoutKind, Packing, Topology};
use crate::front::glsl::qualifiers::{Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::shared::specialization;
use crate::interface::Stage;
use crate::interface::{Domain, FEEDBACK_BUFFERS, Primitive, Spacing, Winding};
use crate::ir::Type;

pub const CONFLICT: Failure = malformed!("this conflicts with an earlier declaration");

#[derive(Clone, Copy, Default)]
pub struct BlockDefaults {
    pub packing: Option<Packing>,
    pub row_major: bool,
}

/// How a fragment shader gives its colours. It may use only one way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColorOutput {
    FragColor,
    FragData,
    Own,
}

#[derive(Default)]
pub struct Settings {
    pub main: Option<FunctionId>,
    /// In the function that is being read.
    pub has_returned: bool,
    /// Whether any function is called before its body has ended. If none is, none can call itself.
    pub calls_ahead: bool,
    /// Whether a variable may have been used only by code that is gone.
    pub has_lost_uses: bool,
    /// Whether anything is `precise` or `invariant`.
    pub is_precise: bool,
    pub color_output: Option<ColorOutput>,
    pub has_push_constants: bool,
    /// Whether the length of any array depends on a specialisation constant.
    pub has_specialized_length: bool,

    /// For uniform blocks and for storage blocks.
    block_defaults: [BlockDefaults; 2],
    pub bindless_samplers: Option<u32>,
    pub bindless_images: Option<u32>,
    pub counter_offsets: [u32; COUNTER_BINDINGS],
    pub stream: u32,
    pub feedback_buffer: u32,
    pub feedback_strides: [Option<u32>; FEEDBACK_BUFFERS],

    /// Before any specialisation.
    local_size: [Option<u32>; 3],
    local_size_ids: [Option<u32>; 3],
    pub output_vertices: Option<u32>,
    pub invocations: Option<u32>,
    /// The length of an array of vertices that came before the layout which gives it.
    pub implied_vertices: Option<u32>,
    /// The type of `gl_in`'s and `gl_out`'s elements. Their members are variables of their own.
    pub vertex_block: Option<Ty>,
}

impl Settings {
    pub fn block_defaults(&mut self, class: Class) -> &mut BlockDefaults {
        &mut self.block_defaults[usize::from(class == Class::Buffer)]
    }

    pub fn has_local_size_id(&self) -> bool {
        self.local_size_ids.iter().any(Option::is_some)
    }
}

/// A setting may be repeated, but not changed.
pub fn settle<T: Copy + PartialEq>(setting: &mut Option<T>, value: T) -> Result<()> {
    require(setting.replace(value).is_none_or(|earlier| earlier == value), CONFLICT)
}

fn primitive(topology: Topology) -> Primitive {
    match topology {
        Topology::Points => Primitive::Points,
        Topology::Lines | Topology::LineStrip | Topology::Isolines => Primitive::Lines,
        Topology::LinesAdjacency => Primitive::LinesAdjacency,
        Topology::Triangles | Topology::TriangleStrip | Topology::Quads => Primitive::Triangles,
        Topology::TrianglesAdjacency => Primitive::TrianglesAdjacency,
    }
}

impl Reader<'_, '_, '_> {
    pub fn declare_defaults(&mut self, qualifiers: Qualifiers) -> Result<()> {
        let class = match qualifiers.has(Words::IN) && self.symbols.is_global() {
            true => Class::Input,
            false => self.class_of(qualifiers)?,
        };
        self.forbid(qualifiers, Words::ALL - Words::STORAGE - Words::LAYOUT)?;
        require(
            qualifiers.has(Words::STORAGE),
            malformed!("expected `in`, `out`, `uniform` or `buffer`"),
        )?;
        self.check_layouts(&Subject { form: Form::Default, class, ty: Ty::VOID }, qualifiers)?;
        let mut sizes = None;
        for index in 0..self.layouts(qualifiers).len() {
            let layout = self.layouts(qualifiers)[index];
            match (layout.kind as usize).wrapping_sub(LayoutKind::LocalSizeX as usize) {
                axis @ ..3 => sizes.get_or_insert([1; 3])[axis] = layout.value,
                _ => self
                    .apply_default(layout, class)
                    .map_err(|it| self.noted(it, Note::Layout(layout)))?,
            }
        }
        if let Some(sizes) = &sizes {
            let mut agrees = Ok(());
            for (setting, &size) in self.settings.local_size.iter_mut().zip(sizes) {
                agrees = agrees.and(settle(setting, size));
            }
            agrees?;
        }
        self.take_stride(qualifiers, self.settings.feedback_buffer)?;
        self.update_workgroup_size()
    }

    fn apply_default(&mut self, layout: Layout, class: Class) -> Result<()> {
        let (Layout { kind, value }, stage) = (layout, self.stage());
        let (settings, modes) = (&mut self.settings, &mut self.draft.shader.modes);
        match kind {
            LayoutKind::Packing => settings.block_defaults(class).packing = Some(layout.packing()),
            LayoutKind::RowMajor => settings.block_defaults(class).row_major = value != 0,
            LayoutKind::BindlessSampler => return settle(&mut settings.bindless_samplers, value),
            LayoutKind::BindlessImage => return settle(&mut settings.bindless_images, value),
            LayoutKind::Stream => settings.stream = value,
            LayoutKind::XfbBuffer => settings.feedback_buffer = value,
            LayoutKind::LocalSizeIdX | LayoutKind::LocalSizeIdY | LayoutKind::LocalSizeIdZ => {
                let axis = kind as usize - LayoutKind::LocalSizeIdX as usize;
                return settle(&mut settings.local_size_ids[axis], value);
            }
            LayoutKind::MaxVertices => return settle(&mut settings.output_vertices, value),
            LayoutKind::Invocations => return settle(&mut settings.invocations, value),
            LayoutKind::Vertices => {
                let is_new = settings.output_vertices.is_none();
                settle(&mut settings.output_vertices, value)?;
                return self.size_earlier_vertex_arrays(class, is_new);
            }
            LayoutKind::Topology if stage == Stage::TessEvaluation => {
                let domain = match layout.topology() {
                    Topology::Quads => Domain::Quads,
                    Topology::Isolines => Domain::Isolines,
                    _ => Domain::Triangles,
                };
                return settle(&mut modes.domain, domain);
            }
            LayoutKind::Topology => {
                let is_input = class != Class::Output;
                let setting =
                    if is_input { &mut modes.input_primitive } else { &mut modes.output_primitive };
                let is_new = is_input && setting.is_none();
                settle(setting, primitive(layout.topology()))?;
                return self.size_earlier_vertex_arrays(class, is_new);
            }
            LayoutKind::Spacing => return settle(&mut modes.spacing, Spacing::ALL[value as usize]),
            LayoutKind::Winding => return settle(&mut modes.winding, Winding::ALL[value as usize]),
            LayoutKind::BlendSupport => {
                let more = layout.blend_equations().iter().copied();
                modes.blend_equations = modes.blend_equations.iter().chain(more).collect()
            }
            LayoutKind::PointMode => modes.point_mode = true,
            LayoutKind::EarlyFragmentTests => modes.early_fragment_tests = true,
            LayoutKind::PostDepthCoverage => {
                (modes.early_fragment_tests, modes.post_depth_coverage) = (true, true)
            }
            _ => {}
        }
        Ok(())
    }

    fn update_workgroup_size(&mut self) -> Result<()> {
        if self.settings.local_size[0].is_none() && !self.settings.has_local_size_id() {
            return Ok(());
        }
        let mut has_changed = false;
        for axis in 0..3 {
            let mut size = self.settings.local_size[axis].unwrap_or(1);
            if let Some(id) = self.settings.local_size_ids[axis] {
                let given =
                    specialization::given_bits(self.draft.request.options, id, Type::B32, false)?;
                size = given.map_or(size, |bits| bits as u32);
            }
            has_changed |=
                core::mem::replace(&mut self.draft.shader.modes.workgroup_size[axis], size) != size;
        }
        let too_late = malformed!("the size cannot change once `gl_WorkGroupSize` has been used");
        require(!has_changed || !self.built_ins.has_workgroup_size, too_late)
    }
}
