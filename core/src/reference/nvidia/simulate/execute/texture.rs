//! Sampling, fetching and querying textures.

use core::array::from_fn;

use super::super::fault;
use super::super::lanes::WARP_SIZE;
use super::super::warp::POISON;
use super::operands::extend;
use super::surface::image_size;
use super::texture_arguments::{Action, Argument, Request};
use super::{Execution, Result};
use crate::chip::Isa;
use crate::chip::nvidia::{
    self, Access, Binding, GatherOffsets, Lod, Op, Operand, Reg, TexDim, TexQuery, Texture,
};
use crate::interface::{Dimension, Shape};
use crate::reference::view::Space;
use crate::reference::world::{self, Filtering, Handle, Lookup, Sampling, Texel, TexelAccess};

/// One lane's arguments. Those that the instruction lacks are 0.
#[derive(Clone, Copy, Default)]
struct Values {
    handle: u32,
    layer: u32,
    coordinates: [u32; 3],
    sample: u32,
    lod: u32,
    offsets: [u32; 2],
    reference: u32,
    gradients: [[u32; 3]; 2],
}

impl Values {
    fn set(&mut self, argument: Argument, value: u32) {
        match argument {
            Argument::Handle => self.handle = value,
            Argument::Layer => self.layer = value,
            Argument::Coordinate(axis) => self.coordinates[axis] = value,
            Argument::Sample => self.sample = value,
            Argument::Lod => self.lod = value,
            Argument::Offsets(word) => self.offsets[word] = value,
            Argument::Reference => self.reference = value,
            Argument::Gradient { axis, by } => self.gradients[by][axis] = value,
        }
    }

    fn position(&self) -> [f32; 3] {
        self.coordinates.map(f32::from_bits)
    }

    fn layer(&self) -> u32 {
        self.layer & 0xffff
    }

    /// The offsets of the `texel`th texel of a gather.
    fn gather_offset(&self, texel: usize) -> [i32; 2] {
        let pair = self.offsets[texel / 2] >> (16 * (texel % 2));
        [0, 8].map(|shift| extend(pair >> shift, 6, true) as i32)
    }

    fn offset(&self, request: &Request) -> [i32; 3] {
        let nibbles = match (request.action, request.offsets) {
            (_, GatherOffsets::None | GatherOffsets::Four) => 0,
            (Action::Gather(_), _) => {
                let [x, y] = self.gather_offset(0);
                return [x, y, 0];
            }
            _ => self.offsets[0],
        };
        from_fn(|axis| {
            if axis < request.axes() { extend(nibbles >> (4 * axis), 4, true) as i32 } else { 0 }
        })
    }
}

fn check_shape(request: &Request, shape: Shape) -> Result {
    let dimensions: &[Dimension] = match request.texture.dim {
        TexDim::D1 | TexDim::Array1D => &[Dimension::D1, Dimension::Buffer],
        TexDim::D2 | TexDim::Array2D => &[Dimension::D2, Dimension::Rect],
        TexDim::D3 => &[Dimension::D3],
        TexDim::Cube | TexDim::ArrayCube => &[Dimension::Cube],
    };
    // Without a layer an instruction reads an array's first.
    if dimensions.contains(&shape.dimension) && shape.multisampled == request.multisample {
        return Ok(());
    }
    Err(fault!("the instruction does not match the shape of its {} texture", shape.dimension))
}

/// The hardware picks a cube's face, but leaves the division by the major axis to the program.
fn check_normalized(coordinates: [f32; 3]) -> Result {
    let major = coordinates.iter().fold(0.0, |major: f32, axis| major.max(axis.abs()));
    if coordinates.iter().all(|axis| axis.is_finite())
        && major.is_normal()
        && (major - 1.0).abs() > 1e-3
    {
        return Err(fault!("cube coordinates {coordinates:?} are not divided by their major axis"));
    }
    Ok(())
}

fn fetched_texel(request: &Request, values: &Values) -> Texel {
    let offset = values.offset(request);
    let at = from_fn(|axis| (values.coordinates[axis] as i32).wrapping_add(offset[axis]));
    Texel { at, layer: values.layer(), level: values.lod, sample: values.sample }
}

impl Execution<'_, '_> {
    fn bound_handle(&self, binding: Binding) -> Result<u32> {
        match binding {
            Binding::Slot(slot) => self.host.resources.handle(slot),
            Binding::Bindless => Ok(0),
            Binding::Units { indexed: true, .. } => Ok(0),
            Binding::Units { image, sampler, .. } => {
                self.host.resources.unit_handle(image.into(), sampler.into())
            }
        }
    }

    /// The handle that a lane's own word gives, in an instruction that has one.
    fn lane_handle(&self, binding: Binding, word: u32) -> Result<Option<u32>> {
        match binding {
            Binding::Bindless => Ok(Some(word)),
            Binding::Units { indexed: true, .. } => {
                self.host.resources.unit_handle(word >> 23, word >> 16 & 0x7f).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn texture_values(&self, request: &Request) -> Result<[Values; WARP_SIZE]> {
        let handle = self.bound_handle(request.texture.binding)?;
        let mut values = [Values { handle, ..Values::default() }; WARP_SIZE];
        for (source, arguments) in request.arguments(self.isa).iter().enumerate() {
            if arguments.len() > 4 {
                return Err(fault!("{} texture arguments do not fit one vector", arguments.len()));
            }
            let is_aligned = matches!(self.src(source).operand, Operand::Reg(first) if first.0 % 4 == 0 || first == Reg::ZERO);
            if self.isa.is_kepler() && source == 1 && !arguments.is_empty() && !is_aligned {
                return Err(fault!("the second vector of texture arguments is not aligned to 4"));
            }
            for (word, &argument) in arguments.iter().enumerate() {
                for (values, value) in values.iter_mut().zip(self.word(source, word)?) {
                    values.set(argument, value);
                }
            }
        }
        if request.action == Action::SampleWithGradients && self.isa != Isa::Sm20 {
            values.iter_mut().for_each(|values| values.offsets[0] = values.layer >> 16);
        }
        Ok(values)
    }

    fn lookup(&self, request: &Request, all: &[Values; WARP_SIZE], lane: usize) -> Lookup {
        let values = &all[lane];
        let has_neighbours =
            self.host.pipeline.has_quads() && self.differentiable(request.ndv).contains(lane);
        let lod = match request.lod {
            _ if request.action == Action::SampleWithGradients => {
                world::Lod::Gradients(values.gradients.map(|by| by.map(f32::from_bits)))
            }
            Lod::Zero | Lod::Level | Lod::LevelAverage => {
                world::Lod::Explicit(f32::from_bits(values.lod))
            }
            // A program that makes up a quad's coordinates can do so in any stage.
            _ if has_neighbours || request.ndv => {
                world::Lod::Quad(from_fn(|pixel| all[lane / 4 * 4 + pixel].position()))
            }
            _ => world::Lod::Quad([values.position(); 4]),
        };
        let is_biased = matches!(request.lod, Lod::Bias | Lod::BiasAverage);
        Lookup {
            coordinates: values.position(),
            layer: values.layer(),
            lod,
            bias: if is_biased { f32::from_bits(values.lod) } else { 0.0 },
            offset: values.offset(request),
            reference: request.compare.then_some(f32::from_bits(values.reference)),
            ..Lookup::default()
        }
    }

    fn texture_lane(
        &self,
        request: &Request,
        all: &[Values; WARP_SIZE],
        lane: usize,
    ) -> Result<[u32; 4]> {
        let values = &all[lane];
        let word = if self.isa == Isa::Sm20 { values.layer } else { values.handle };
        let slot = self.lane_handle(request.texture.binding, word)?.unwrap_or(values.handle);
        let (handle, resources) = (Handle { space: Space::Texture, slot }, &self.host.resources);
        let shape = resources.form(handle)?.shape;
        check_shape(request, shape)?;
        let filtering = match request.action {
            Action::Fetch => {
                let texel = fetched_texel(request, values);
                return resources.load_texel(TexelAccess { handle, lane, texel, raw: false });
            }
            Action::Gather(component) => {
                let each = request.offsets == GatherOffsets::Four;
                let offsets = each.then(|| from_fn(|texel| values.gather_offset(texel)));
                Filtering::Gather { component: component as usize, offsets }
            }
            Action::QueryLod => Filtering::Level,
            _ => Filtering::Sample,
        };
        if shape.dimension == Dimension::Cube {
            check_normalized(values.position())?;
        }
        let lookup = self.lookup(request, all, lane);
        let words = resources.filter(&Sampling {
            texture: slot,
            sampler: slot,
            lane,
            filtering,
            lookup,
        })?;
        let fixed = |lod: u32| u32::from((f32::from_bits(lod) * 256.0) as i16 as u16);
        Ok(if filtering == Filtering::Level {
            [fixed(words[1]), fixed(words[0]), 0, 0]
        } else {
            words
        })
    }

    /// Writes the components in `mask` to consecutive registers, of which the first result takes
    /// `first` and the second the rest.
    pub(super) fn write_components(
        &mut self,
        lane: usize,
        components: [u32; 4],
        mask: u8,
        first: usize,
    ) {
        let chosen = (0..4).filter(|component| mask >> component & 1 != 0);
        let words: heapless::Vec<u32, 4> = chosen.map(|component| components[component]).collect();
        let (first, second) = words.split_at(first.min(words.len()));
        self.write_vector(0, lane, first);
        self.write_vector(1, lane, second);
    }

    pub(super) fn texture(&mut self) -> Result {
        let Some(request) = Request::new(self.instruction.op) else { return self.unsupported() };
        if let (Op::Tex { .. }, Binding::Slot(slot)) =
            (self.instruction.op, request.texture.binding)
            && let Some(size) = self.host.resources.memory_texture(slot)
        {
            let wide = request.texture.dim == TexDim::D2;
            return self.load(Access {
                space: nvidia::Space::Global,
                size,
                wide,
                ..Access::default()
            });
        }
        let values = self.texture_values(&request)?;
        // Lanes that run only to complete a quad may hold any handle.
        let idle = self.warp.flow.woken() | self.warp.helpers;
        for lane in self.lanes {
            let components = match self.texture_lane(&request, &values, lane) {
                _ if request.texture.no_dependents && self.warp.helpers.contains(lane) => {
                    [POISON; 4]
                }
                Err(_) if idle.contains(lane) => [POISON; 4],
                components => components?,
            };
            self.write_components(
                lane,
                components,
                request.texture.mask,
                if request.short { 2 } else { 4 },
            );
        }
        Ok(())
    }

    pub(super) fn query_texture(&mut self, texture: Texture, query: TexQuery) -> Result {
        let bound = self.bound_handle(texture.binding)?;
        for lane in self.lanes {
            let [first, second, ..] = self.vector(0, lane);
            let own = self.lane_handle(texture.binding, first)?;
            let (handle, level) = own.map_or((bound, first), |handle| (handle, second));
            let form = |space| self.host.resources.form(Handle { space, slot: handle });
            let ([x, y, z], extent) = match form(Space::Texture) {
                Ok(texture) => (texture.query_size(level), texture.extent),
                Err(cause) => {
                    let image = form(Space::Image).or(Err(cause))?;
                    (image_size(image), image.extent)
                }
            };
            let components = match query {
                TexQuery::Dimension => [x, y, z, extent.levels],
                TexQuery::TextureType => [POISON, POISON, extent.samples, POISON],
                _ => return self.unsupported(),
            };
            self.write_components(lane, components, texture.mask, 4);
        }
        Ok(())
    }
}
