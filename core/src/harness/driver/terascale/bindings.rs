//! From reflection slots to the hardware's numbers, and the driver's own constants.

use alloc::vec;
use alloc::vec::Vec;

use super::supplied::Supplied;
use crate::chip::Abi;
use crate::interface::{Dimension, Program, ResourceKind};
use crate::reference::terascale::Chip;
use crate::reference::terascale::simulate::{Memories, Resources, Store, View, fault};
use crate::reference::world::{Binding, Cause, Device, Draw, Texture, sample_offset};
use crate::state::TeraScaleState;

/// The first resource number of each kind, and how many uniform slots there are.
struct Numbers {
    uniforms: usize,
    uniform_slots: usize,
    data: usize,
    ring: usize,
    textures: usize,
    texture_slots: usize,
}

const MESA: Numbers = Numbers {
    uniforms: 0,
    uniform_slots: 15,
    data: 16,
    ring: 17,
    textures: 18,
    texture_slots: 142,
};
const GX2: Numbers = Numbers {
    uniforms: 0x80,
    uniform_slots: 16,
    data: 0x90,
    ring: 0x9f,
    textures: 0,
    texture_slots: 18,
};

const DRIVER_BANK: usize = 15;
const SAMPLERS: usize = 18;
const TARGETS: usize = 8;
const RETURN_RESOURCES: usize = 160;
const TARGET_RESOURCES: usize = 168;

const SAMPLE_COUNT: usize = 0x20;
pub const SAMPLE_POSITIONS: usize = 0x40;
const TEXTURE_SIZES: usize = 0x200;
const IMAGE_SIZES: usize = 0x500;
const BUFFER_CHANNELS: usize = 0x600;
const DRIVER_BYTES: usize = BUFFER_CHANNELS + 32 * SAMPLERS;

/// Every element of every used resource, with its kind and slot.
fn elements<'p>(
    program: &'p Program<'_>,
) -> impl Iterator<Item = (ResourceKind, usize, Binding)> + 'p {
    let used = program.reflection.resources.iter().filter_map(|it| Some((it, it.slot? as usize)));
    used.flat_map(|(resource, first)| {
        let element = move |at| (resource.kind, first + at as usize, Binding::of(resource, at));
        (0..resource.count).map(element)
    })
}

fn within(slot: usize, limit: usize, what: &str) -> Result<usize, Cause> {
    if slot < limit { Ok(slot) } else { Err(fault(format_args!("there is no {what} {slot}"))) }
}

pub fn resources(
    program: &Program<'_>,
    settings: &TeraScaleState,
    chip: Chip,
) -> Result<Resources, Cause> {
    let numbers = if chip.gx2 { &GX2 } else { &MESA };
    let mut resources = Resources { robust: true, ..Resources::default() };
    let uniform = |resources: &mut Resources, slot: usize, store| {
        resources.banks.insert(slot, store);
        resources.views.insert(numbers.uniforms + slot, View { store, stride: 16 });
    };
    let supplied = Supplied::of(program);
    // GX2 binds only what the program lists.
    if !chip.gx2 {
        uniform(&mut resources, DRIVER_BANK, Store::Driver);
    }
    resources.views.insert(numbers.data, View { store: Store::Data, stride: 1 });
    resources.views.insert(numbers.ring, View { store: Store::Ring, stride: 4 });

    for (kind, slot, binding) in elements(program) {
        match kind {
            ResourceKind::UniformBuffer | ResourceKind::PushConstants => {
                let is_loose = kind == ResourceKind::PushConstants;
                let store = match is_loose {
                    true if supplied.members.is_empty() => Store::PushConstants,
                    true => Store::LooseUniforms,
                    false if supplied.driver_slot == Some(slot as u32) => Store::Driver,
                    false => Store::Uniform(binding),
                };
                uniform(&mut resources, within(slot, numbers.uniform_slots, "bank")?, store);
                if settings.uniform_registers
                    && (is_loose || slot == 0 && resources.constant_file.is_none())
                {
                    resources.constant_file = Some(store);
                }
            }
            ResourceKind::Image => target(&mut resources, settings, slot, Store::Image(binding))?,
            ResourceKind::StorageBuffer => {
                target(
                    &mut resources,
                    settings,
                    settings.first_buffer_target as usize + slot,
                    Store::Storage(binding),
                )?;
            }
            ResourceKind::Sampler => {
                resources.samplers.insert(within(slot, SAMPLERS, "sampler")?, binding);
            }
            ResourceKind::Texture | ResourceKind::SampledTexture => {
                let number = numbers.textures + within(slot, numbers.texture_slots, "texture")?;
                resources.views.insert(number, View { store: Store::Texture(binding), stride: 0 });
                if kind == ResourceKind::SampledTexture && slot < SAMPLERS {
                    resources.samplers.insert(slot, binding);
                }
            }
        }
    }
    // The registers are there even if the program has no uniform to put in them.
    if settings.uniform_registers {
        resources.constant_file.get_or_insert(Store::Nothing);
    }
    Ok(resources)
}

fn target(
    resources: &mut Resources,
    settings: &TeraScaleState,
    slot: usize,
    store: Store,
) -> Result<(), Cause> {
    let slot = within(slot, TARGETS, "target")?;
    let rat = settings.first_rat as usize + slot;
    resources.rats.insert(rat, store);
    resources.views.insert(TARGET_RESOURCES + slot, View { store, stride: 4 });
    resources
        .views
        .insert(RETURN_RESOURCES + slot, View { store: Store::Returned(rat), stride: 4 });
    Ok(())
}

/// Where each of the driver's values goes.
pub struct DriverValues {
    abi: Abi,
    supplied: Supplied,
    sizes: Vec<(ResourceKind, usize, Binding)>,
}

/// The cubes of a cube array, or the texels of a buffer.
fn size(texture: &Texture) -> u32 {
    let extent = texture.extent();
    if texture.shape().dimension == Dimension::Buffer { extent.size[0] } else { extent.layers }
}

/// A mask for each channel, which is 0 if the format lacks it, and then the alpha to put in its place.
fn channel_words(texture: &Texture) -> [u32; 5] {
    let layout = texture.layout();
    let [r, g, b, a] = [0, 1, 2, 3].map(|at| if at < layout.widths.len() { u32::MAX } else { 0 });
    [r, g, b, a, !a & if layout.is_integer() { 1 } else { 1f32.to_bits() }]
}

impl DriverValues {
    pub fn new(program: &Program<'_>, abi: &Abi) -> Self {
        Self { abi: *abi, supplied: Supplied::of(program), sizes: elements(program).collect() }
    }

    pub fn upload(
        &self,
        memories: &mut Memories,
        device: &Device,
        draw: &Draw,
        workgroups: [u32; 3],
        samples: u32,
    ) {
        let mut bytes = vec![0; DRIVER_BYTES];
        let mut put = |offset: usize, words: &[u32]| {
            let source = words.iter().flat_map(|word| word.to_le_bytes());
            bytes.iter_mut().skip(offset).zip(source).for_each(|(to, from)| *to = from);
        };
        put(SAMPLE_COUNT, &[samples]);
        for sample in 0..16 {
            let [x, y] = sample_offset(samples, sample).map(|sixteenths| sixteenths as f32 / 16.0);
            put(
                SAMPLE_POSITIONS + 16 * sample as usize,
                &[x + 0.5, y + 0.5, x, y].map(f32::to_bits),
            );
        }
        for &(kind, slot, binding) in &self.sizes {
            let (table, bound) = match kind {
                ResourceKind::Image => (IMAGE_SIZES, &device.images),
                ResourceKind::Texture | ResourceKind::SampledTexture => {
                    (TEXTURE_SIZES, &device.textures)
                }
                _ => continue,
            };
            let Some(texture) = bound.get(&binding) else { continue };
            put(table + 4 * slot, &[size(texture)]);
            if table == TEXTURE_SIZES {
                put(BUFFER_CHANNELS + 32 * slot, &channel_words(texture));
            }
        }
        put(self.abi.base_vertex as usize, &[draw.base_vertex]);
        put(self.abi.base_instance as usize, &[draw.base_instance]);
        put(self.abi.draw_index as usize, &[draw.draw_index]);
        put(self.abi.workgroup_count as usize, &workgroups);
        memories.loose_uniforms =
            self.supplied.loose_uniforms(&device.push_constants, &bytes, &self.abi);
        memories.driver = bytes;
    }
}
