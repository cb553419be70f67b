//! Samples, gathers and derivatives.

use super::arithmetic::not_lowered;
use super::textures::{LAYER, LEVEL, NOTHING, Place, form, lookup, query};
use super::uniforms::Buffer;
use super::{Key, Selector};
use crate::back::terascale::machine::{Arg, Order};
use crate::chip::terascale::{AluOp, Generation, Select, TextureFetch, TextureOp};
use crate::error::{Result, lacks, require};
use crate::interface::{Dimension, Shape};
use crate::ir::{self, Axis, Detail, Lod, Number, Op, Rounding, Sign, Texture, TextureArgs, Value};

impl Selector<'_, '_> {
    pub(super) fn sample(&mut self, how: Texture, place: Place, args: &TextureArgs) -> Result<Arg> {
        let mut at = self.coordinates(how.shape, args);
        let is_zero = |level: Value| self.body.constant(level) == Some(0);
        let level = args.level.filter(|&level| !is_zero(level));
        let mut fetch = self.sample_form(how, level.is_some())?;
        at[LEVEL] = level.map_or(Arg::UNUSED, |level| self.lows[level]);
        let mut vectors = heapless::Vec::<[Arg; 4], 3>::new();
        if let Some(reference) = args.reference {
            if let Some(level) = level.filter(|_| at[LAYER].is_used()) {
                vectors.extend(self.gradients_of_level(how, place, level)?);
                (fetch.op, at[LEVEL]) = (TextureOp::SampleCG, Arg::UNUSED);
            }
            at[if at[LEVEL].is_used() { LAYER } else { LEVEL }] = self.lows[reference];
        }
        // Cemu reads two coordinates for this query, even of a 1D texture.
        if fetch.op == TextureOp::GetLod && self.chip.for_cemu && !at[1].is_used() {
            at[1] = at[0];
        }
        let is_rectangle = how.shape.dimension == Dimension::Rect;
        fetch.normalized = [!is_rectangle, !is_rectangle, !how.shape.arrayed, true];
        for by in args.gradients.chunks(args.coordinates.len()).take(2) {
            // Cemu needs a channel in each select, and no texture has a gradient in place of its layer.
            let spare = |axis| {
                if self.chip.for_cemu && axis >= LAYER { self.lows[by[0]] } else { Arg::ZERO }
            };
            vectors.extend([core::array::from_fn(|axis| {
                by.get(axis).map_or_else(|| spare(axis), |&d| self.lows[d])
            })]);
        }
        vectors.extend(self.offsets(&mut fetch, args.offsets)?);
        vectors.extend([at]);
        Ok(self.texture_fetch(fetch, place, &vectors, self.order_of_derivatives()))
    }

    /// Steps of one texel of a level, along each axis of a layer or a face. Lowering has rounded the level.
    fn gradients_of_level(
        &mut self,
        how: Texture,
        place: Place,
        level: Value,
    ) -> Result<[[Arg; 4]; 2]> {
        let dimension = how.shape.dimension;
        require(
            !self.chip.for_cemu && dimension != Dimension::D3,
            lacks!("a level or a bias in a comparison on a cube or an array"),
        )?;
        let Buffer { number, element } = place.buffer;
        let sizes = self.remembered(Key::Size { texture: number, element }, |this| {
            let query = lookup(TextureOp::GetTextureResinfo);
            this.texture_fetch(query, place, &[[Arg::ZERO; 4]], Order::Free)
        });
        let texels = self.alu(AluOp::ExpIeee, [self.float(level)]);
        let mut step = |axis| {
            let size = sizes.plus(axis);
            let inverse = self.remembered(Key::Inverse(size), |this| {
                let size = this.alu(AluOp::UintToFlt, [size]);
                this.alu(AluOp::RecipIeee, [size])
            });
            self.alu(AluOp::MulIeee, [texels, inverse])
        };
        let across = step(0);
        let down = match dimension {
            Dimension::D1 => Arg::ZERO,
            Dimension::Cube => across,
            _ => step(1),
        };
        Ok([[across, Arg::ZERO, Arg::ZERO, Arg::ZERO], [Arg::ZERO, down, Arg::ZERO, Arg::ZERO]])
    }

    /// For Cemu, a kill must not pass what needs the whole quad.
    fn order_of_derivatives(&self) -> Order {
        if self.chip.for_cemu && self.survey.kills { Order::Shared } else { Order::Free }
    }

    fn sample_form(&self, how: Texture, has_level: bool) -> Result<TextureFetch> {
        use TextureOp::{Sample, SampleC, SampleCG, SampleCL, SampleCLb, SampleCLz};
        use TextureOp::{SampleG, SampleL, SampleLb, SampleLz};
        let ops = match how.op {
            ir::TextureOp::Sample(Lod::Bias) if has_level => [SampleLb, SampleCLb],
            ir::TextureOp::Sample(Lod::Implicit | Lod::Bias) => [Sample, SampleC],
            ir::TextureOp::Sample(Lod::Explicit) if has_level => [SampleL, SampleCL],
            ir::TextureOp::Sample(Lod::Explicit) => [SampleLz, SampleCLz],
            ir::TextureOp::Sample(Lod::Gradient) => [SampleG, SampleCG],
            ir::TextureOp::Gather(gathered) => {
                let component = gathered.component();
                let mut fetch = lookup(match how.compare {
                    _ if !self.chip.is_late() => {
                        require(self.chip.is_latte(), lacks!("texture gathers"))?;
                        require(!how.compare, lacks!("gathers with a depth comparison"))?;
                        require(component == 0, lacks!("gathers of any component but the first"))?;
                        TextureOp::Fetch4
                    }
                    true => TextureOp::Gather4C,
                    false => TextureOp::Gather4,
                });
                fetch.modifier = component;
                if self.chip.generation() < Generation::Cayman {
                    fetch.destination_swizzle = [Select::Y, Select::Z, Select::X, Select::W];
                }
                return Ok(fetch);
            }
            _ => return Ok(query(TextureOp::GetLod, [Select::Y, Select::X])),
        };
        let op = ops[usize::from(how.compare)];
        let is_refused = self.chip.for_cemu && matches!(op, SampleCLb | SampleCG);
        require(!is_refused, lacks!("a depth comparison with a bias or with gradients"))?;
        Ok(lookup(op))
    }

    /// Puts the offsets in the instruction, or gives the operand that sets them.
    fn offsets(&mut self, fetch: &mut TextureFetch, offsets: &[Value]) -> Result<Option<[Arg; 4]>> {
        let is_gather =
            self.chip.is_late() && matches!(fetch.op, TextureOp::Gather4 | TextureOp::Gather4C);
        let bits = if is_gather { 6 } else { 4 };
        let fixed = |axis: usize| match offsets.get(axis) {
            Some(&offset) => {
                self.fixed_offset(offset, bits).filter(|texels| (-8..8).contains(texels))
            }
            None => Some(0),
        };
        if let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(fixed) {
            [fetch.offset_x, fetch.offset_y, fetch.offset_z] =
                [x, y, z].map(|texels| 2 * texels as i8);
            return Ok(None);
        }
        if !is_gather {
            return Err(lacks!("a variable offset in a sample"));
        }
        fetch.op =
            if fetch.op == TextureOp::Gather4 { TextureOp::Gather4O } else { TextureOp::Gather4CO };
        let mut vector = [Arg::ZERO; 4];
        for (slot, &offset) in vector.iter_mut().zip(offsets) {
            *slot = self.offset(offset, bits);
        }
        Ok(Some(vector))
    }

    fn coordinates(&mut self, shape: Shape, args: &TextureArgs) -> [Arg; 4] {
        let mut at = NOTHING;
        let is_cube = shape.dimension == Dimension::Cube;
        if let Some(layer) = args.layer {
            at[LAYER] = self.layer(layer, is_cube);
        }
        if is_cube {
            return self.cube_face(args.coordinates, at[LAYER]);
        }
        for (slot, &coordinate) in at.iter_mut().zip(args.coordinates) {
            *slot = self.lows[coordinate];
        }
        at
    }

    /// The hardware takes a whole float, and clamps it unless it is to be mixed with a cube's face.
    fn layer(&mut self, layer: Value, is_cube: bool) -> Arg {
        let rounded =
            Op::Convert { from: Number::F32, to: Number::U16, rounding: Rounding::Nearest };
        if let Some(fixed) = self.body.constant(layer) {
            return self.function.constant(f32::from(fixed as u16).to_bits());
        }
        if let Some([float]) = self.body.made_by(layer, rounded).filter(|_| !is_cube) {
            return self.alu(AluOp::Rndne, [self.float(float)]);
        }
        let word = self.word(layer);
        let low = self.field(word, Sign::Unsigned, 0, 16);
        self.alu(AluOp::UintToFlt, [low])
    }

    /// This is the arithmetic that `CubeSnap` stands for. A snapped constant goes through it unchanged.
    fn cube_face(&mut self, direction: &[Value], layer: Arg) -> [Arg; 4] {
        const FACES_IN_A_LAYER: f32 = 8.0;
        let is_snap = matches!(self.body.op(direction[0]), Op::CubeSnap(_));
        let direction = if is_snap { self.body.args(direction[0]) } else { direction };
        let (x, y) = (self.float(direction[0]), self.float(direction[1]));
        let z = self.fit_ports(x, y, self.float(direction[2]));
        let [t, s, twice_major, mut face] =
            self.wide(AluOp::Cube, 0..4, 0b1111, &[z, y, z, x, x, z, y, z]);
        let scale = self.alu(AluOp::RecipIeee, [twice_major.magnitude()]);
        let centre = self.function.constant(1.5f32.to_bits());
        if layer.is_used() {
            let faces = self.function.constant(FACES_IN_A_LAYER.to_bits());
            face = self.alu(AluOp::MuladdIeee, [layer, faces, face]);
        }
        let mut on_face = |along| self.alu(AluOp::MuladdIeee, [along, scale, centre]);
        [on_face(s), on_face(t), face, Arg::UNUSED]
    }

    /// One fetch takes up to four derivatives, so this also does the next few whose operands are there.
    pub(super) fn derivatives(&mut self, first: Value) -> Result<()> {
        const LOOKAHEAD: usize = 24;
        let (body, op) = (self.body, self.body.op(first));
        let Op::Derivative(axis, detail) = op else { return Err(not_lowered()) };
        if self.lows[first].is_used() {
            return Ok(());
        }
        require(self.chip.is_late() || detail == Detail::Coarse, lacks!("fine derivatives"))?;
        let (mut values, mut operands, mut count) = ([first; 4], NOTHING, 0);
        for value in self.following(first, LOOKAHEAD) {
            let is_alike = body.op(value) == op && body.args(value)[0] < first;
            if is_alike && !self.lows[value].is_used() && count < values.len() {
                (values[count], operands[count]) = (value, self.lows[body.args(value)[0]]);
                count += 1;
            }
        }
        let op = if axis == Axis::X { TextureOp::GetGradientsH } else { TextureOp::GetGradientsV };
        let fetch = TextureFetch { modifier: u8::from(detail == Detail::Fine), ..lookup(op) };
        let (sources, results) = (self.sampled(operands), self.vector());
        self.function.push_fetch(&form(fetch), self.order_of_derivatives(), &results, &[sources]);
        for (&value, result) in values.iter().zip(results).take(count) {
            self.lows[value] = result;
        }
        Ok(())
    }
}
