//! What a program leaves behind: exports, rings and stream-out.
//!
//! Lowering has put each output outside all regions or just before an emit, so it is only noted here.

use super::inputs::plain_flow;
use super::uniforms::{Buffer, word_fetch};
use super::{OUTPUTS, Selector, mask_of};
use crate::back::terascale::lower::OUT_OF_RANGE;
use crate::back::terascale::machine::{Arg, Marker, Order, Purpose, channel};
use crate::back::terascale::scratch::transfer;
use crate::chip::terascale::{
    Access, AluOp, Cf, Export, ExportKind, FetchClauseOp, FlowOp, Generation, MemoryAccess,
    MemoryOp, Select,
};
use crate::error::{Result, lacks, limit, require};
use crate::interface::{
    Attribute, AttributeSet, Capture, DEPTH_EXPORT, FIRST_POSITION, Outlet, Stage, ring_attribute,
    set_bits,
};
use crate::ir::{Op, Value};

const NOTHING: [Arg; 4] = [Arg::UNUSED; 4];
const RINGS: [MemoryOp; 4] = [MemoryOp::Ring, MemoryOp::Ring1, MemoryOp::Ring2, MemoryOp::Ring3];
const COLOUR_TARGETS: u32 = 8;
const STREAM_BUFFERS: u32 = 4;
/// The copy shader's offset has the stream in its top bits.
const STREAM_SHIFT: u32 = 30;
/// The largest that the field holds: the buffer's own size is the limit.
const UNBOUNDED: u16 = 0xfff;

impl Selector<'_, '_> {
    pub(super) fn output(&mut self, attribute: Attribute, value: Value) -> Result<()> {
        let lacking = lacks!("this built-in output");
        // Only the rasteriser takes an edge flag.
        let feeds_a_stage = self.options.feeds_geometry || self.options.feeds_tessellation;
        if attribute == Attribute::EDGE_FLAG && feeds_a_stage {
            return Err(lacking);
        }
        *self.outputs.get_mut(attribute.index()).ok_or(lacking)? = self.lows[value];
        Ok(())
    }

    fn written(&self, first: usize, count: usize) -> [Arg; 4] {
        core::array::from_fn(|n| if n < count { self.outputs[first + n] } else { Arg::UNUSED })
    }

    pub(super) fn end_stage(&mut self) -> Result<()> {
        match (self.outlet(), self.stage) {
            (Outlet::Ring, _) => {
                for vector in set_bits(self.survey.ring_vectors) {
                    self.write_ring(MemoryOp::Ring, vector, vector, Arg::UNUSED);
                }
                Ok(())
            }
            (Outlet::Rasterizer, _) => {
                self.captures.iter().try_for_each(|capture| self.stream_out(capture))?;
                self.export_vertex()
            }
            (_, Stage::TessControl) if self.chip.is_late() => self.write_factors(),
            (_, Stage::Fragment) => self.export_pixels(),
            _ => Ok(()),
        }
    }

    fn export(&mut self, kind: ExportKind, base: u16, data: [Arg; 4], done: bool) {
        let sources = self.swizzled(data);
        let export = Export { done, kind, base, swizzle: Select::XYZW, transfer: transfer(4) };
        self.function.push_control(&Cf::Export(export), &[], &[sources])
    }

    fn export_vertex(&mut self) -> Result<()> {
        let one = |attribute: Attribute| self.outputs[attribute.index()];
        let miscellany = [
            one(Attribute::POINT_SIZE),
            one(Attribute::EDGE_FLAG),
            one(Attribute::LAYER),
            one(Attribute::VIEWPORT),
        ];
        let distances = |first| self.written(Attribute::DISTANCE.index() + first, 4);
        let position = self.written(Attribute::POSITION.index(), 4);
        let positions = [position, miscellany, distances(0), distances(4)];
        let last = positions.iter().rposition(|data| *data != NOTHING).unwrap_or(0);
        let mut base = FIRST_POSITION;
        for (n, &data) in positions.iter().enumerate() {
            if n == 0 || data != NOTHING {
                self.export(ExportKind::Position, base, data, n == last);
                base += 1;
            }
        }
        let count = u16::from(self.survey.outputs.count());
        if u32::from(count) > Attribute::LOCATIONS {
            return Err(limit!("output vectors", Attribute::LOCATIONS));
        }
        for (base, varying) in (0..).zip(self.survey.outputs.iter()) {
            let (first, components) = varying.attributes();
            let data = self.written(first, components);
            self.export(ExportKind::Parameter, base, data, base + 1 == count);
        }
        if count == 0 {
            self.export(ExportKind::Parameter, 0, NOTHING, true);
        }
        Ok(())
    }

    fn export_pixels(&mut self) -> Result<()> {
        let colours = self.survey.colours;
        if colours > COLOUR_TARGETS {
            return Err(limit!("colour outputs", COLOUR_TARGETS));
        }
        let one = |attribute: Attribute| self.outputs[attribute.index()];
        let mut depth = [
            one(Attribute::DEPTH),
            one(Attribute::STENCIL),
            one(Attribute::SAMPLE_MASK),
            Arg::UNUSED,
        ];
        if self.survey.repeats_depth(self.chip) {
            self.function.added_input = Attribute::POSITION.offset(2);
            depth[0] = self.window_position(2);
        }
        if depth != NOTHING {
            self.export(ExportKind::Pixel, DEPTH_EXPORT, depth, false);
        }
        let last = colours.saturating_sub(1) as u16;
        for location in 0..=last {
            let data = self.written(4 * usize::from(location), 4);
            // Before Evergreen a gap can hang the chip (Mesa's `sfn_shader_fs.cpp`).
            if data != NOTHING || location == last || !self.chip.is_late() {
                self.export(ExportKind::Pixel, location, data, location == last);
            }
        }
        Ok(())
    }

    fn write_memory(&mut self, op: MemoryOp, base: u32, data: [Arg; 4], index: Arg) {
        let mask = mask_of(&data);
        if mask == 0 {
            return;
        }
        let is_indexed = index.is_used();
        let vectors = [self.in_order(data), self.in_order(index.alone())];
        let access = if is_indexed { Access::WriteIndexed } else { Access::Write };
        // An element of three words does not exist.
        let is_stream = op >= MemoryOp::Stream0;
        let words = if is_stream && mask < 0b100 { mask.ilog2() as u8 + 1 } else { 4 };
        // The size only limits a burst, but Cemu takes it for the last component.
        let array_size =
            if is_stream && self.chip.for_cemu { mask.ilog2() as u16 } else { UNBOUNDED };
        let base = base.try_into().unwrap_or(u16::MAX);
        let write = MemoryAccess { op, access, base, array_size, mask, transfer: transfer(words) };
        self.function.push_control(&Cf::Memory(write), &[], &vectors)
    }

    fn write_ring(&mut self, ring: MemoryOp, vector: u8, place: u8, index: Arg) {
        self.write_memory(
            ring,
            4 * u32::from(place),
            self.written(ring_attribute(vector), 4),
            index,
        )
    }

    fn stream_out(&mut self, capture: &Capture) -> Result<()> {
        let Capture { first, component, components, stream, buffer, offset, .. } = *capture;
        let fits = components <= 4 - component && first.index() + components as usize <= OUTPUTS;
        require(fits && buffer < STREAM_BUFFERS && stream < 4 && offset % 4 == 0, OUT_OF_RANGE)?;
        let has_streams = self.chip.is_late() && self.stage == Stage::Geometry;
        require(stream == 0 || has_streams, lacks!("more than one vertex stream in this stage"))?;
        require(buffer < 2 || !self.chip.for_cemu, lacks!("more than two stream-out buffers"))?;
        let op = match self.chip.is_late() {
            true => MemoryOp::Stream0Buf0 as u32 + STREAM_BUFFERS * stream + buffer,
            false => MemoryOp::Stream0 as u32 + buffer,
        };
        let data = self.written(first.index(), components as usize);
        self.write_memory(MemoryOp::ALL[op as usize], offset / 4, data, Arg::UNUSED);
        Ok(())
    }

    pub(super) fn begin_streams(&mut self) -> Result<()> {
        require(self.survey.streams <= 1 || self.chip.is_late(), lacks!("vertex streams"))?;
        // There a thread must not end without any output (Mesa's `sfn_shader_gs.cpp`).
        if self.stage == Stage::Geometry && self.chip.generation() == Generation::R600 {
            self.function.push_control(&plain_flow(FlowOp::CutVertex, 0), &[], &[]);
        }
        for stream in set_bits(self.survey.streams.into()) {
            let index = self.function.var(None);
            self.function.push_move(Purpose::Plain, index, Arg::ZERO);
            self.ring_indices[usize::from(stream)] = index.into();
        }
        Ok(())
    }

    pub(super) fn emit_vertex(&mut self, stream: u8) {
        let (ring, index) =
            (RINGS[usize::from(stream % 4)], self.ring_indices[usize::from(stream % 4)]);
        for (place, vector) in (0..).zip(set_bits(self.survey.ring_vectors)) {
            self.write_ring(ring, vector, place, index);
        }
        self.outputs = [Arg::UNUSED; OUTPUTS];
        self.function.push_control(&plain_flow(FlowOp::EmitVertex, stream), &[], &[]);
        let vectors = Arg::small(self.survey.ring_vectors.count_ones());
        self.function.push_pair(AluOp::AddInt, Purpose::Plain, index, [index, vectors]);
    }

    pub(super) fn end_primitive(&mut self, value: Value, stream: u8) -> Result<()> {
        // Cemu has no cut, and the end of the program ends the primitive anyway.
        if self.chip.for_cemu && value >= self.survey.last_emit {
            return Ok(());
        }
        if self.body.values().next() != Some(value)
            && self.body.op(value.previous()) == Op::Emit(stream)
            && let Some(Cf::Flow(emit)) = self.function.controls.last_mut()
        {
            emit.op = FlowOp::EmitCutVertex;
            return Ok(());
        }
        require(stream == 0 || self.chip.is_late(), lacks!("vertex streams"))?;
        self.function.push_control(&plain_flow(FlowOp::CutVertex, stream), &[], &[]);
        Ok(())
    }

    /// Cemu does not run a copy shader. It pairs each fetch of a `VTX` clause with the export that has
    /// all of that register in order (`LatteGSCopyShaderParser.cpp`).
    fn fetch_whole(
        &mut self,
        ring: Buffer,
        offset: Arg,
        place: u32,
        first: usize,
        written: &AttributeSet,
    ) {
        let mut form = word_fetch(self, ring.number, 16 * place as u16);
        form.clause = FetchClauseOp::Vtx;
        let fetched = self.fetch_from(ring, form, offset, Order::Free);
        // Each of these words has an export of its own, if it is written.
        let is_miscellany = first == Attribute::PRIMITIVE_ID.index();
        for (component, index) in (first..first + 4).enumerate() {
            let word = fetched.plus(component);
            if let Some(var) = word.var().filter(|_| !self.function.is_full()) {
                self.function.vars[var].channel = Some(channel(component));
            }
            if !is_miscellany || Attribute::from_index(index).is_some_and(|it| written.contains(it))
            {
                self.outputs[index] = word;
            }
        }
    }

    /// Opens a region that the IR does not have.
    pub(super) fn begin_if(&mut self, test: AluOp, operands: [Arg; 2]) {
        self.function.push_pair(test, Purpose::Branch, Arg::UNUSED, operands);
        self.function.push_marker(Marker::If)
    }

    pub(super) fn copy_shader(&mut self, written: &AttributeSet) -> Result<()> {
        self.function.input_registers = 1;
        let given = self.given(0, 0);
        let has_streams = self.chip.is_late() && self.survey.streams > 1;
        let offset = match has_streams {
            true => self.with_constant(AluOp::AndInt, given, (1 << STREAM_SHIFT) - 1),
            false => given,
        };
        let ring = Buffer { number: self.resources.ring, element: Arg::UNUSED };
        for (place, vector) in (0..).zip(set_bits(self.survey.ring_vectors)) {
            if self.chip.for_cemu {
                self.fetch_whole(ring, offset, place, ring_attribute(vector), written);
                continue;
            }
            for (component, index) in (ring_attribute(vector)..).take(4).enumerate() {
                if Attribute::from_index(index).is_some_and(|attribute| written.contains(attribute))
                {
                    self.outputs[index] = self.fetched_word(ring, offset, 16 * place, component);
                }
            }
        }
        for output in self.captures {
            if has_streams {
                let stream = self.alu(AluOp::LshrInt, [given, Arg::small(STREAM_SHIFT)]);
                let wanted = self.function.constant(output.stream);
                self.begin_if(AluOp::PredSeteInt, [stream, wanted]);
            }
            self.stream_out(output)?;
            if has_streams {
                self.function.push_marker(Marker::EndIf);
            }
        }
        self.export_vertex()
    }
}
