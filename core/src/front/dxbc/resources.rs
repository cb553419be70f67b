//! Constant buffers, samplers, views and shared memory. A register's number is its binding.

use super::Translator;
use super::definitions::describe;
use super::opcodes::{File, Opcode};
use super::registers::MAX_REGISTERS;
use super::tokens::{Instruction, Operand};
use crate::chip::Numbering;
use crate::error::{Result, at_most, malformed, require, unsupported};
use crate::front::shared::operands::{REGISTER_BYTES, undeclared};
use crate::front::shared::system::ATOMIC_COUNTER_SET;
use crate::interface::{
    Dimension, ImageFormat, Member, Resource, ResourceId, ResourceKind, Shape, Stage,
};
use crate::ir::{Op, Value};
use crate::storage::{Arena, List};

/// Direct3D's limits.
const CONSTANT_BUFFERS: u32 = 15;
const SAMPLERS: u32 = 16;
const VIEWS: u32 = 128;
const UAVS: u32 = 64;
const SHARED_BYTES: u32 = 32 << 10;

/// Where the ABI has no set for counters.
const FIRST_COUNTER_BINDING: u32 = 8;
/// The optional feature that lets a typed load read more than one channel of 32 bits.
const LOADS_MORE_FORMATS: u32 = 1 << 11;
pub const BUFFER: Shape =
    Shape { dimension: Dimension::Buffer, arrayed: false, multisampled: false };

/// What a declaration says of a register.
#[derive(Clone, Copy, Default)]
pub struct View {
    /// Shared memory has none.
    pub id: Option<ResourceId>,
    pub layout: Layout,
    pub is_coherent: bool,
    counter: Option<ResourceId>,
    /// The format that a typed load or an atomic implies.
    word_format: Option<ImageFormat>,
    /// The start and the size of a piece of shared memory.
    pub shared: (u32, u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Raw,
    /// With the bytes in an element.
    Structured(u32),
    Typed(Shape),
}

/// The declared registers of each kind, by their numbers.
pub struct Bound<'f> {
    tables: [List<'f, Option<View>>; 5],
    driver_state: Option<ResourceId>,
}

impl<'f> Bound<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { tables: [(); _].map(|()| List::new(arena)), driver_state: None }
    }

    fn entry(&mut self, operand: &Operand, file: File) -> Result<&mut Option<View>> {
        let number = operand.number_in(file)?;
        let (table, checked) = match (file, number.saturating_add(1)) {
            (File::ConstantBuffer, end) => (0, at_most!(end, "constant buffers", CONSTANT_BUFFERS)),
            (File::Sampler, end) => (1, at_most!(end, "samplers", SAMPLERS)),
            (File::Resource, end) => (2, at_most!(end, "resource views", VIEWS)),
            (File::Uav, end) => (3, at_most!(end, "unordered access views", UAVS)),
            (_, end) => (4, at_most!(end, "pieces of shared memory", SHARED_BYTES / 4)),
        };
        checked.map_err(|failure| failure.at(operand.place))?;
        let table = &mut self.tables[table];
        table.resize(table.len().max(number as usize + 1), None)?;
        Ok(&mut table[number as usize])
    }

    pub fn view(&mut self, operand: &Operand, file: File) -> Result<View> {
        self.entry(operand, file)?.ok_or(undeclared().at(operand.place))
    }
}

fn shape(dimension: u32) -> Result<Shape> {
    use Dimension::{Buffer, Cube, D1, D2, D3};
    let dimensions = [Buffer, D1, D2, D2, D3, Cube, D1, D2, D2, Cube];
    let known = dimensions.get((dimension as usize).wrapping_sub(1));
    let known = *known.ok_or(malformed!("no view has this dimension"))?;
    Ok(Shape {
        dimension: known,
        arrayed: dimension >= 7,
        multisampled: matches!(dimension, 4 | 9),
    })
}

/// The format of one word, by the token that has a type for each channel.
fn word_format(types: u32) -> Option<ImageFormat> {
    match types & 0xf {
        1 | 2 => None,
        3 => Some(ImageFormat::R32i),
        5 => Some(ImageFormat::R32f),
        _ => Some(ImageFormat::R32ui),
    }
}

fn structured(stride: u32) -> Result<Layout> {
    let is_valid = stride.is_multiple_of(4) && (1..=SHARED_BYTES).contains(&stride);
    require(is_valid, malformed!("no structure has this size")).map(|()| Layout::Structured(stride))
}

impl<'s> Translator<'_, '_, 's> {
    /// Says whether it knows the declaration. A hull shader may repeat one in each phase.
    pub fn declare_resource(&mut self, declaration: &Instruction) -> Result<bool> {
        use {Opcode::*, ResourceKind as Kind};
        let (file, kind) = match declaration.opcode {
            DclConstantBuffer => (File::ConstantBuffer, Kind::UniformBuffer),
            DclSampler => (File::Sampler, Kind::Sampler),
            DclResource | DclResourceRaw | DclResourceStructured => (File::Resource, Kind::Texture),
            DclUavTyped => (File::Uav, Kind::Image),
            DclUavRaw | DclUavStructured => (File::Uav, Kind::StorageBuffer),
            DclSharedRaw | DclSharedStructured => {
                return self.declare_shared(declaration).map(|()| true);
            }
            _ => return Ok(false),
        };
        let (head, mut rest) = (declaration.head, declaration.rest);
        let (operand, mut view) = (rest.operand()?, View::default());
        match declaration.opcode {
            DclResource | DclUavTyped => {
                (view.layout, view.word_format) =
                    (Layout::Typed(shape(head.dimension())?), word_format(rest.word()?))
            }
            DclResourceStructured | DclUavStructured => view.layout = structured(rest.word()?)?,
            _ => {}
        }
        if file == File::Uav {
            require(!head.is_rasterizer_ordered(), unsupported!("rasteriser-ordered views"))?;
            view.is_coherent = head.is_coherent();
        }
        let known = *self.bound.entry(&operand, file)?;
        let id = match known {
            Some(View { id: Some(id), layout, .. }) if layout == view.layout => id,
            Some(_) => return Err(malformed!("the register is declared in two ways")),
            None => self.add_resource(&operand, kind, view)?,
        };
        if file == File::ConstantBuffer {
            at_most!(operand.index.base, "vectors in a constant buffer", MAX_REGISTERS)?;
            // A length of 0 stands for any.
            let vectors = Some(operand.index.base).filter(|&it| it > 0).unwrap_or(MAX_REGISTERS);
            let size = &mut self.shader.resources[id].size;
            *size = (vectors * REGISTER_BYTES).max(*size);
        }
        Ok(true)
    }

    fn add_resource(
        &mut self,
        operand: &Operand,
        kind: ResourceKind,
        mut view: View,
    ) -> Result<ResourceId> {
        let (file, number) = (operand.file, operand.number_in(operand.file)?);
        let first = if file == File::Sampler { self.first_sampler_binding() } else { 0 };
        let mut resource = Resource::new(kind, 0, first + number);
        resource.shape = match view.layout {
            Layout::Typed(shape) => Some(shape),
            _ => (file == File::Resource).then_some(BUFFER),
        };
        resource.holds_integers = resource.shape.is_some()
            && (!matches!(view.layout, Layout::Typed(_))
                || view.word_format.is_some_and(|format| format != ImageFormat::R32f));
        if let Some(chunk) = self.container.definitions
            && describe(chunk, (file, number), &mut resource, self.lasting)?
        {
            view.word_format = None;
        }
        let id = self.push_resource(resource)?;
        *self.bound.entry(operand, file)? = Some(View { id: Some(id), ..view });
        Ok(id)
    }

    /// Where a binding is a slot, and a slot of NVIDIA's holds one handle, samplers take the last slots.
    fn first_sampler_binding(&self) -> u32 {
        let options = self.request.options;
        let shares_slots =
            options.abi.numbering == Numbering::ByBinding && options.target.isa.is_nvidia();
        let slots = options.abi.stage(self.shader.stage).textures.slots;
        if shares_slots { slots.saturating_sub(SAMPLERS).min(VIEWS) } else { 0 }
    }

    /// Refuses a register whose binding was lent to a sampler or a counter.
    fn push_resource(&mut self, new: Resource<'s>) -> Result<ResourceId> {
        use ResourceKind::{Sampler, StorageBuffer, Texture};
        let first_sampler = self.first_sampler_binding();
        let resources = &mut self.shader.resources;
        for old in resources.iter().filter(|old| (old.set, old.binding) == (new.set, new.binding)) {
            match (old.kind, new.kind) {
                (Texture, Sampler) | (Sampler, Texture) if first_sampler > 0 => {
                    return Err(unsupported!(
                        "a view in the slot that this ABI gives to a sampler"
                    ));
                }
                (StorageBuffer, StorageBuffer) => {
                    return Err(unsupported!(
                        "a view in the slot that this ABI gives to a counter"
                    ));
                }
                _ => {}
            }
        }
        resources.push(new)?;
        Ok(ResourceId::new(resources.len() - 1))
    }

    fn declare_shared(&mut self, declaration: &Instruction) -> Result<()> {
        require(
            self.is_stage(Stage::Compute),
            malformed!("only a compute shader has shared memory"),
        )?;
        let mut rest = declaration.rest;
        let (operand, size) = (rest.operand()?, rest.word()?);
        let (layout, bytes) = match declaration.opcode {
            Opcode::DclSharedRaw => (Layout::Raw, size & !3),
            _ => (structured(size)?, size.saturating_mul(rest.word()?)),
        };
        let start = self.shader.modes.shared_bytes;
        at_most!(start.saturating_add(bytes), "bytes of shared memory", SHARED_BYTES)?;
        self.shader.modes.shared_bytes += bytes;
        let view = View { layout, shared: (start, bytes), ..View::default() };
        let known = self.bound.entry(&operand, File::Shared)?.replace(view);
        require(known.is_none(), malformed!("the register is declared in two ways"))
    }

    fn handle_of(&mut self, id: Option<ResourceId>) -> Result<Value> {
        let Some(id) = id else { return self.emit(Op::Shared, &[]) };
        let only = self.builder.u32(0)?;
        Ok(self.builder.emit(Op::Resource(id), &[only])?)
    }

    /// The declaration and the handle of a register that must be of one kind.
    pub fn bound(&mut self, operand: &Operand, file: File) -> Result<(View, Value)> {
        let view = self.bound.view(operand, file)?;
        Ok((view, self.handle_of(view.id)?))
    }

    /// Notes that an image is read. Chips that do not convert texels need its format for that.
    pub fn imply_format(&mut self, view: View, is_atomic: bool) {
        if let Some(id) = view.id
            && (is_atomic || self.container.features & LOADS_MORE_FORMATS == 0)
        {
            self.shader.resources[id].format = view.word_format;
        }
    }

    /// The handle of the block that has the rasteriser's count of samples. It takes the first of the
    /// bindings that no application has, unless the shader declares that.
    pub fn driver_state(&mut self) -> Result<Value> {
        const MEMBERS: [Member; 1] = [Member::new("samples", 0, 4)];
        if self.bound.driver_state.is_none() {
            let binding = (self.bound.tables[0].len() as u32).max(CONSTANT_BUFFERS - 1);
            let block = Resource::new(ResourceKind::UniformBuffer, 0, binding);
            let block =
                Resource { name: "driver_state", size: REGISTER_BYTES, members: &MEMBERS, ..block };
            self.bound.driver_state = Some(self.push_resource(block)?);
        }
        self.handle_of(self.bound.driver_state)
    }

    /// The handle of a buffer's counter, which is a storage buffer of one word.
    pub fn counter(&mut self, operand: &Operand) -> Result<Value> {
        let mut view = self.bound.view(operand, File::Uav)?;
        if let (Some(id), None) = (view.id, view.counter) {
            let (abi, buffer) = (self.request.options.abi, self.shader.resources[id]);
            let has_set = abi.numbering == Numbering::Packed
                || abi.sets[ATOMIC_COUNTER_SET as usize].is_some();
            let (set, first) =
                if has_set { (ATOMIC_COUNTER_SET, 0) } else { (0, FIRST_COUNTER_BINDING) };
            let counter = Resource::new(ResourceKind::StorageBuffer, set, first + buffer.binding);
            let name = super::keep_name(self.lasting, buffer.name, ".counter")?;
            view.counter = Some(self.push_resource(Resource { name, size: 4, ..counter })?);
            *self.bound.entry(operand, File::Uav)? = Some(view);
        }
        self.handle_of(view.counter)
    }
}
