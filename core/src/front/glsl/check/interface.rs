//! What a shader says of itself as a whole: declarations that are qualifiers alone.

use super::layout::{Form, Subject};
use super::uniform::COUNTER_BINDINGS;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Class, FunctionId};
use crate::front::glsl::faults::Note;
use crate::front::glsl::qualifiers::{Layout, Packing, Qualifiers, Storage, Topology};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{StructId, Ty};
use crate::front::shared::specialization;
use crate::interface::{Domain, FEEDBACK_BUFFERS, Primitive, Stage};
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
    /// Whether anything is `precise` or `invariant`.
    pub is_precise: bool,
    pub color_output: Option<ColorOutput>,
    pub has_push_constants: bool,
    /// Whether the length of any array depends on a specialisation constant.
    pub has_specialized_length: bool,

    pub uniform_blocks: BlockDefaults,
    pub storage_blocks: BlockDefaults,
    pub bindless_samplers: Option<bool>,
    pub bindless_images: Option<bool>,
    pub counter_offsets: [u32; COUNTER_BINDINGS],
    pub stream: u32,
    pub feedback_buffer: u32,
    pub feedback_strides: [Option<u32>; FEEDBACK_BUFFERS],

    /// Before any specialisation.
    pub local_size: Option<[u32; 3]>,
    pub local_size_ids: [Option<u32>; 3],
    pub output_vertices: Option<u32>,
    pub invocations: Option<u32>,
    /// The length of an array of vertices that came before the layout which gives it.
    pub implied_vertices: Option<u32>,
    /// The type of `gl_in`'s and `gl_out`'s elements. Their members are variables of their own.
    pub vertex_block: Option<StructId>,
}

/// A setting may be repeated, but not changed. Says whether it is new.
pub fn settle<T: Copy + PartialEq>(setting: &mut Option<T>, value: T) -> Result<bool> {
    let earlier = setting.replace(value);
    require(earlier.is_none_or(|earlier| earlier == value), CONFLICT).map(|()| earlier.is_none())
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
        let checked = self.apply_defaults(&qualifiers);
        self.recover(checked).map(drop)
    }

    fn apply_defaults(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let class = match qualifiers.storage {
            Some(Storage::In) if self.symbols.is_global() => Class::Input,
            _ => self.class_of(qualifiers)?,
        };
        self.forbid(Qualifiers { storage: None, ..qualifiers.without_layouts() })?;
        let unbound = malformed!("expected `in`, `out`, `uniform` or `buffer`");
        require(qualifiers.storage.is_some(), unbound)?;
        self.check_layouts(Subject { form: Form::Default, class, ty: Ty::Void }, qualifiers)?;
        let mut local_size = None;
        for index in 0..qualifiers.layouts.into() {
            match qualifiers.layouts(&self.layouts)[index] {
                Layout::LocalSize(axis, size) => {
                    local_size.get_or_insert([1; 3])[usize::from(axis)] = size
                }
                layout => self
                    .apply_default(layout, class)
                    .map_err(|failure| self.noted(failure, Note::Layout(layout)))?,
            }
        }
        local_size.map_or(Ok(false), |size| settle(&mut self.settings.local_size, size))?;
        self.take_stride(qualifiers, self.settings.feedback_buffer)?;
        self.update_workgroup_size()
    }

    fn apply_default(&mut self, layout: Layout, class: Class) -> Result<()> {
        let stage = self.language().stage;
        let (settings, modes) = (&mut self.settings, &mut self.draft.shader.modes);
        let blocks = if class == Class::Buffer {
            &mut settings.storage_blocks
        } else {
            &mut settings.uniform_blocks
        };
        match layout {
            Layout::Packing(packing) => blocks.packing = Some(packing),
            Layout::RowMajor(row_major) => blocks.row_major = row_major,
            Layout::BindlessSampler(is_handle) => {
                _ = settle(&mut settings.bindless_samplers, is_handle)?
            }
            Layout::BindlessImage(is_handle) => {
                _ = settle(&mut settings.bindless_images, is_handle)?
            }
            Layout::Stream(stream) => settings.stream = stream,
            Layout::XfbBuffer(buffer) => settings.feedback_buffer = buffer,
            Layout::LocalSizeId(axis, id) => {
                _ = settle(&mut settings.local_size_ids[usize::from(axis)], id)?
            }
            Layout::MaxVertices(count) => _ = settle(&mut settings.output_vertices, count)?,
            Layout::Invocations(count) => _ = settle(&mut settings.invocations, count)?,
            Layout::Vertices(count) if settle(&mut settings.output_vertices, count)? => {
                self.size_earlier_vertex_arrays(class)?
            }
            Layout::Topology(topology) if stage == Stage::TessEvaluation => {
                let domain = match topology {
                    Topology::Quads => Domain::Quads,
                    Topology::Isolines => Domain::Isolines,
                    _ => Domain::Triangles,
                };
                settle(&mut modes.domain, domain)?;
            }
            Layout::Topology(topology) if class == Class::Output => {
                settle(&mut modes.output_primitive, primitive(topology))?;
            }
            Layout::Topology(topology)
                if settle(&mut modes.input_primitive, primitive(topology))? =>
            {
                self.size_earlier_vertex_arrays(class)?
            }
            Layout::Spacing(spacing) => _ = settle(&mut modes.spacing, spacing)?,
            Layout::Winding(winding) => _ = settle(&mut modes.winding, winding)?,
            Layout::BlendSupport(more) => {
                modes.blend_equations = modes.blend_equations.iter().chain(more.iter()).collect()
            }
            Layout::PointMode => modes.point_mode = true,
            Layout::EarlyFragmentTests => modes.early_fragment_tests = true,
            Layout::PostDepthCoverage => {
                (modes.early_fragment_tests, modes.post_depth_coverage) = (true, true)
            }
            _ => {}
        }
        Ok(())
    }

    fn update_workgroup_size(&mut self) -> Result<()> {
        let Settings { local_size, local_size_ids, .. } = self.settings;
        if local_size.is_none() && local_size_ids == [None; 3] {
            return Ok(());
        }
        let mut sizes = local_size.unwrap_or([1; 3]);
        for (size, id) in sizes.iter_mut().zip(local_size_ids) {
            let given = id.map(|id| {
                specialization::given_bits(self.draft.request.options, id, Type::B32, false)
            });
            *size = given.transpose()?.flatten().map_or(*size, |bits| bits as u32);
        }
        let earlier = core::mem::replace(&mut self.draft.shader.modes.workgroup_size, sizes);
        let too_late = malformed!("the size cannot change once `gl_WorkGroupSize` has been used");
        require(earlier == sizes || !self.built_ins.has_workgroup_size, too_late)
    }
}
