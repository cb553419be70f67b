//! Commands for textures, samplers and storage images, which VkRunner itself lacks.

use std::collections::BTreeMap;

use warpsmith::internals::interface::{Dimension, ImageFormat, Shape};
use warpsmith::internals::reference::world::{
    self, Binding, DepthTest, Device, Extent, Filter, Sampler, Texture, Wrap,
};

use super::values::{Comparison, Layout, Scalar, Tolerance, Type, Values};
use super::words::Words;
use crate::failure::{Failure, Result};

const MAX_TEXELS: u32 = 1 << 22;
const MAX_LEVELS: u32 = 16;
const MAX_SAMPLES: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Texture,
    Image,
}

#[derive(Clone, Debug)]
pub enum TextureCommand {
    Create(Role, Shape, ImageFormat, Extent),
    /// The values repeat until the level, or with none the whole texture, is full.
    Fill {
        role: Role,
        level: Option<u32>,
        values: Values,
    },
    Sampler(Sampler),
    Probe {
        first: u32,
        comparison: Comparison,
        values: Values,
    },
}

pub fn parse(role: Role, words: &mut Words<'_>) -> Result<TextureCommand> {
    if words.accept("data") {
        let level = words.accept("level").then(|| words.integer()).transpose()?;
        let of = Type::parse(words)?;
        let values = Values::parse(words, of, 0, Layout::Std430)?;
        return Ok(TextureCommand::Fill { role, level, values });
    }
    let dimension = words.read("a shape such as `2d`", Dimension::from_name)?;
    let format = words.read("a format such as `rgba8`", ImageFormat::from_name)?;
    let mut extent = Extent::default();
    let axes = if dimension == Dimension::Cube { 1 } else { dimension.coordinates() };
    for side in &mut extent.size[..axes] {
        *side = words.within("texels", 1..=MAX_TEXELS)?;
    }
    if dimension == Dimension::Cube {
        extent.size[1] = extent.size[0];
    }
    let mut count =
        |name, most| words.accept(name).then(|| words.within(name, 1..=most)).transpose();
    let (layers, levels) = (count("layers", MAX_TEXELS)?, count("levels", MAX_LEVELS)?);
    let samples = count("samples", MAX_SAMPLES)?;
    [extent.layers, extent.levels, extent.samples] =
        [layers, levels, samples].map(|it| it.unwrap_or(1));
    let factors = extent.size.into_iter().chain([extent.layers, extent.samples]);
    if factors.fold(1, u32::saturating_mul) > MAX_TEXELS {
        return Err(Failure::new(format!("over the limit of {MAX_TEXELS} texels")));
    }
    let shape = Shape { dimension, arrayed: layers.is_some(), multisampled: samples.is_some() };
    Ok(TextureCommand::Create(role, shape, format, extent))
}

pub fn parse_sampler(words: &mut Words<'_>) -> Result<TextureCommand> {
    let filter = |words: &mut Words<'_>| words.read("`nearest` or `linear`", Filter::from_name);
    let mut sampler = Sampler::default();
    loop {
        if words.accept("filter") {
            sampler.filter = filter(words)?;
        } else if words.accept("mip") {
            sampler.mip_filter = filter(words)?;
        } else if words.accept("wrap") {
            sampler.wrap = [words.read("a mode such as `repeat`", Wrap::from_name)?; 3];
        } else if words.accept("compare") {
            sampler.depth_test = words.read("a test such as `less`", DepthTest::from_name)?;
        } else {
            return Ok(TextureCommand::Sampler(sampler));
        }
    }
}

pub fn parse_probe(of: Type, words: &mut Words<'_>) -> Result<TextureCommand> {
    let (first, comparison) = (words.integer()?, Comparison::parse(words)?);
    let values = Values::parse(words, of, 0, Layout::Std430)?;
    Ok(TextureCommand::Probe { first, comparison, values })
}

fn table(device: &mut Device, role: Role) -> &mut BTreeMap<Binding, Texture> {
    match role {
        Role::Texture => &mut device.textures,
        Role::Image => &mut device.images,
    }
}

/// The texture at a binding, if its channels are of the kind of `values`.
fn find<'d>(
    table: &'d mut BTreeMap<Binding, Texture>,
    binding: Binding,
    values: &Values,
) -> Result<&'d mut Texture> {
    let missing = || Failure::new(format!("none has been created at {binding}"));
    let texture = table.get_mut(&binding).ok_or_else(missing)?;
    match (values.scalar, texture.layout().is_integer()) {
        (Scalar::Float, false) | (Scalar::Int | Scalar::Uint, true) => Ok(texture),
        _ => Err(Failure::new(format!("this type does not suit {} texels", texture.format()))),
    }
}

fn fill(texture: &mut Texture, level: Option<u32>, values: &Values) -> Result<()> {
    let texels = texture.texels().filter(|texel| level.is_none_or(|level| texel.level == level));
    let texels: Vec<_> = texels.collect();
    if texels.len() < values.vectors().count() {
        return Err(Failure::new(format!("more values than the {} texels", texels.len())));
    }
    let one = if values.scalar == Scalar::Float { 1f32.to_bits() } else { 1 };
    for (texel, vector) in texels.into_iter().zip(values.vectors().cycle()) {
        let mut channels = [0, 0, 0, one];
        channels.iter_mut().zip(vector).for_each(|(channel, &bits)| *channel = bits as u32);
        texture.store(texel, channels);
    }
    Ok(())
}

fn probe(
    image: &Texture,
    first: u32,
    comparison: Comparison,
    values: &Values,
    tolerance: [Tolerance; 4],
) -> Result<()> {
    let mut texels = image.texels().skip(first as usize);
    for vector in values.vectors() {
        let texel = texels.next().ok_or_else(|| Failure::new("the probe leaves the image"))?;
        let channels = image.load(texel);
        for (index, &given) in vector.iter().enumerate() {
            let [found, given] = [channels[index].into(), given].map(|it| values.scalar.number(it));
            if !comparison.holds(found, given, tolerance[index]) {
                let place = format!("texel {:?} of layer {}", texel.at, texel.layer);
                return Err(Failure::new(format!("{place} holds {found}, against {given}")));
            }
        }
    }
    Ok(())
}

impl TextureCommand {
    /// The memory that it takes, or more. Further levels at most double it, unless each has many layers.
    pub fn bytes(&self) -> usize {
        let &Self::Create(_, shape, format, extent) = self else { return 0 };
        let faces = if shape.dimension == Dimension::Cube { 6 } else { 1 };
        let levels = if shape.arrayed { extent.levels } else { extent.levels.min(2) };
        let factors = extent.size.into_iter().chain([extent.layers, extent.samples, faces, levels]);
        factors.fold(world::Layout::of(format).bytes(), |bytes, count| bytes * count as usize)
    }

    pub fn perform(
        &self,
        device: &mut Device,
        at: Binding,
        tolerance: [Tolerance; 4],
    ) -> Result<()> {
        match *self {
            Self::Create(role, shape, format, extent) => {
                table(device, role).insert(at, Texture::new(shape, format, extent));
                device.samplers.entry(at).or_default();
            }
            Self::Fill { role, level, ref values } => {
                fill(find(table(device, role), at, values)?, level, values)?;
            }
            Self::Sampler(sampler) => drop(device.samplers.insert(at, sampler)),
            Self::Probe { first, comparison, ref values } => {
                probe(find(&mut device.images, at, values)?, first, comparison, values, tolerance)?;
            }
        }
        Ok(())
    }
}
