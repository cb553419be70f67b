//! One set of inputs: a batch, and everything that is bound.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::array::from_fn;

use super::uses::Use;
use super::{Batch, Outcome, Random};
use crate::harness::interpret::{Access, Buffer, Interpreter};
use crate::interface::{Dimension, Domain, ImageFormat, Resource, ResourceKind, Shape, Stage};
use crate::ir::{ImageOp, Op, Shader, TextureOp, Type, Value};
use crate::reference::world::{
    Binding, DepthTest, Device, Extent, Filter, Sampler, Texture, Trap, Wrap,
};

/// A loop that takes the interpreter longer than this is taken to run away.
const STEP_LIMIT: u64 = 100_000;
/// Room for an array of unknown length.
const OPEN_BYTES: u32 = 1 << 16;
const MAX_BUFFER_BYTES: u32 = 1 << 22;
/// Larger arrays of resources are left partly unbound.
const MAX_ELEMENTS: u32 = 64;
const BINDLESS_HANDLES: u32 = 4;

/// What kind of numbers a trial has.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// Integers are below this. `None` allows any.
    pub integers: Option<u32>,
    pub floats: (f64, f64),
    /// Whether invocations get unrelated inputs, or nearly the same ones.
    pub diverges: bool,
}

impl Style {
    fn bits(self, used: Use, ty: Type, random: &mut Random) -> u64 {
        let float = random.between(self.floats.0, self.floats.1);
        match (used, self.integers) {
            (Use::Index, bound) => random.below(bound.unwrap_or(4).min(4)).into(),
            (Use::Integer, Some(bound)) => random.below(bound).into(),
            (Use::Integer, None) => (random.bits() as i64 >> random.below(64)) as u64,
            _ if ty == Type::B64 => float.to_bits(),
            _ => (float as f32).to_bits().into(),
        }
    }

    pub fn word(self, used: Use, random: &mut Random) -> u32 {
        self.bits(used, Type::B32, random) as u32
    }
}

#[derive(Clone)]
pub struct Trial {
    pub device: Device,
    pub batch: Batch,
    style: Style,
    /// A buffer's word gets its value when it is first read, since only then is its use known.
    settled: BTreeSet<(Buffer, u32)>,
}

/// What a run of the interpreter showed.
pub struct Trace {
    pub outcome: Result<Outcome, Trap>,
    pub witnesses: Box<[Option<u64>]>,
    pub work: u64,
    /// The words that each instruction read.
    pub reads: BTreeMap<Value, Vec<(Buffer, u32)>>,
}

impl Trial {
    pub fn new(
        shader: &Shader<'_>,
        uses: &[Use],
        style: Style,
        lanes: u32,
        random: &mut Random,
    ) -> Self {
        let mut device = Device { step_limit: STEP_LIMIT, ..Device::default() };
        for resource in shader.resources.iter() {
            bind_buffers(&mut device, resource, random);
        }
        bind_textures(&mut device, shader, uses, style, random);
        if shader.stage == Stage::TessControl {
            device.domain = random.pick(Domain::ALL);
        }
        let batch = Batch::new(shader, uses, style, lanes, random);
        Self { device, batch, style, settled: BTreeSet::new() }
    }

    pub fn edit_word(&mut self, buffer: Buffer, offset: u32, change: impl Fn(u32) -> u32) {
        edit_word(&mut self.device, buffer, offset, change);
    }

    pub fn run(
        &mut self,
        shader: &Shader<'_>,
        uses: &[Use],
        subgroup_size: u32,
        random: &mut Random,
    ) -> Trace {
        let mut working = self.device.clone();
        let mut reads = BTreeMap::<_, Vec<_>>::new();
        let mut settle = |working: &mut Device, Access { by, buffer, offset, bytes }| {
            let ty = shader.body.ty(by);
            let used =
                if let Op::Atomic { .. } = shader.body.op(by) { Use::Index } else { uses[by] };
            // A narrow access settles its whole word.
            let (ty, offset) = (if ty.is_narrow() { Type::B32 } else { ty }, offset / 4 * 4);
            let bits = self.style.bits(used, ty, random);
            for within in (0..bytes as u32).step_by(4) {
                let offset = offset.wrapping_add(within);
                if self.settled.insert((buffer, offset)) && ty != Type::Void {
                    for device in [&mut self.device, working] {
                        edit_word(device, buffer, offset, |_| (bits >> (8 * within)) as u32);
                    }
                }
            }
            let words = reads.entry(by).or_default();
            if words.last() != Some(&(buffer, offset)) {
                words.push((buffer, offset));
            }
        };
        let interpreter = Interpreter::new(shader).with_subgroup_size(subgroup_size);
        let mut interpreter = interpreter.strict().with_hook(&mut settle);
        let outcome = Outcome::of(&mut interpreter, &self.batch, &mut working);
        let outcome =
            outcome.map(|outcome| outcome.with_written_words(interpreter.written_words()));
        let witnesses = interpreter.witnesses().into();
        Trace { outcome, witnesses, work: interpreter.work(), reads }
    }
}

fn edit_word(device: &mut Device, buffer: Buffer, offset: u32, change: impl Fn(u32) -> u32) {
    let bytes = buffer.bytes(device).ok().and_then(|bytes| bytes.get_mut(offset as usize..));
    if let Some(word) = bytes.and_then(<[u8]>::first_chunk_mut) {
        *word = change(u32::from_le_bytes(*word)).to_le_bytes();
    }
}

fn elements<'r>(resource: &'r Resource<'_>) -> impl Iterator<Item = Binding> + 'r {
    (0..resource.count.min(MAX_ELEMENTS)).map(|element| Binding::of(resource, element))
}

/// The bindings that a handle can name.
pub fn bindings(shader: &Shader<'_>, handle: Value) -> Vec<Binding> {
    match shader.body.op(handle) {
        Op::Resource(id) => elements(&shader.resources[id]).collect(),
        _ => (0..BINDLESS_HANDLES).map(Binding::bindless).collect(),
    }
}

/// Buffers start as noise, so that a read of the wrong word shows.
fn bind_buffers(device: &mut Device, resource: &Resource<'_>, random: &mut Random) {
    let is_open = resource.kind == ResourceKind::StorageBuffer || resource.size == 0;
    let bytes = resource.size.min(MAX_BUFFER_BYTES).next_multiple_of(16)
        + if is_open { OPEN_BYTES } else { 0 };
    let mut noise = || {
        let mut word = random.bits() as u32;
        let next = |_| {
            word = word.wrapping_mul(0x0019_660d).wrapping_add(0x3c6e_f35f);
            (1f32.to_bits() | word >> 9).to_le_bytes()
        };
        (0..bytes / 4).map(next).collect::<Vec<_>>().into_flattened()
    };
    match resource.kind {
        ResourceKind::PushConstants => device.push_constants = noise(),
        ResourceKind::UniformBuffer => {
            device.uniform_buffers.extend(elements(resource).map(|at| (at, noise())))
        }
        ResourceKind::StorageBuffer => {
            device.storage_buffers.extend(elements(resource).map(|at| (at, noise())))
        }
        _ => {}
    }
}

/// What the instructions that use a texture or an image ask of it.
struct Needs {
    shape: Shape,
    format: Option<ImageFormat>,
    used: Use,
}

fn bind_textures(
    device: &mut Device,
    shader: &Shader<'_>,
    uses: &[Use],
    style: Style,
    random: &mut Random,
) {
    let body = &shader.body;
    let mut wanted = BTreeMap::new();
    for value in body.values() {
        let (shape, is_image, used) = match body.op(value) {
            Op::Texture(texture) if texture.compare => (texture.shape, false, Use::Float),
            Op::Texture(texture) if texture.op.reads_texels() => {
                (texture.shape, false, uses[value])
            }
            Op::Texture(texture) => (texture.shape, false, Use::Bits),
            Op::Image { op: ImageOp::Atomic(_), shape, .. } => (shape, true, Use::Index),
            Op::Image { op: ImageOp::Load | ImageOp::LoadPacked, shape, .. } => {
                (shape, true, uses[value])
            }
            Op::Image { shape, .. } => (shape, true, Use::Bits),
            _ => continue,
        };
        let args = body.args(value);
        let format = match body.op(args[0]) {
            Op::Resource(id) if is_image => shader.resources[id].format,
            _ => gathered_format(body.op(value)),
        };
        for binding in bindings(shader, args[0]) {
            let needs = wanted.entry((is_image, binding)).or_insert(Needs { shape, format, used });
            needs.used = needs.used.max(used);
            needs.format = format.filter(|&it| it == ImageFormat::Rgba32f).or(needs.format);
        }
        for binding in if is_image { Vec::new() } else { bindings(shader, args[1]) } {
            device.samplers.entry(binding).or_insert_with(|| sampler(random));
        }
    }
    for ((is_image, binding), needs) in wanted {
        let table = if is_image { &mut device.images } else { &mut device.textures };
        table.insert(binding, texture(&needs, is_image, style, random));
    }
}

/// Code that may gather integers must do so, and other code cannot.
fn gathered_format(op: Op) -> Option<ImageFormat> {
    let Op::Texture(texture) = op else { return None };
    match texture.op {
        TextureOp::Gather(_) if texture.gathers_floats() || texture.compare => {
            Some(ImageFormat::Rgba32f)
        }
        TextureOp::Gather(_) => Some(ImageFormat::Rgba32ui),
        _ => None,
    }
}

fn sampler(random: &mut Random) -> Sampler {
    Sampler {
        filter: Filter::Linear,
        mip_filter: Filter::Linear,
        wrap: from_fn(|_| random.pick(&[Wrap::Repeat, Wrap::Mirror])),
        depth_test: random.pick(&[DepthTest::LessOrEqual, DepthTest::Greater]),
    }
}

/// No two of its sizes are equal, unless they must be, so that exchanged axes show.
fn texture(needs: &Needs, is_image: bool, style: Style, random: &mut Random) -> Texture {
    let format = needs.format.unwrap_or(match needs.used {
        Use::Index if is_image => ImageFormat::R32ui,
        Use::Index | Use::Integer => ImageFormat::Rgba32ui,
        Use::Bits | Use::Float => ImageFormat::Rgba32f,
    });
    let size = match needs.shape.dimension {
        Dimension::Cube => [4; 3],
        Dimension::D3 => [8, 4, 2],
        _ => [16, 8, 1],
    };
    let extent = Extent { size, layers: 3, levels: if is_image { 1 } else { 3 }, samples: 4 };
    let mut texture = Texture::new(needs.shape, format, extent);

    let used =
        if texture.layout().is_integer() { needs.used.max(Use::Integer) } else { Use::Float };
    let style = Style { floats: (0.0, 1.0), ..style };
    texture.fill(|_| from_fn(|_| style.word(used, random)));
    texture
}
