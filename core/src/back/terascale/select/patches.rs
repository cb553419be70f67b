//! The stages around the tessellator, which pass their values through the LDS.
//!
//! A group of patches has its input vertices there, and then each patch's output vertices and its own
//! values. The driver gives the strides, so that stages compile apart. A control program ends by copying
//! its levels from the LDS to the tessellator.

use super::{Key, Selector};
use crate::back::terascale::conventions::{PATCH_LAYOUT, PatchValue};
use crate::back::terascale::machine::{Arg, FetchForm, Marker, Order};
use crate::chip::terascale::{AluOp, FactorWrite, Fetch, FetchClauseOp, Register, Select, ShareOp};
use crate::error::{Result, lacks};
use crate::interface::{Attribute, Domain, Stage, SystemValue, lds_word};
use crate::ir::{Op, Value};

const WORD_BYTES: u32 = 4;

/// A part of the LDS.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    InputVertices,
    OutputVertices,
    PatchValues,
}

/// The words of a patch's values that the tessellator takes, in its order. For isolines, the number of
/// segments comes before the number of lines.
fn factors(domain: Domain) -> &'static [u32] {
    match domain {
        Domain::Isolines => &[1, 0],
        Domain::Triangles => &[0, 1, 2, 4],
        Domain::Quads => &[0, 1, 2, 3, 4, 5],
    }
}

fn factor_bytes(domain: Domain) -> Arg {
    Arg::small(WORD_BYTES * factors(domain).len() as u32)
}

impl Selector<'_, '_> {
    fn patch_value(&mut self, value: PatchValue) -> Result<Arg> {
        self.late_driver_word(PATCH_LAYOUT + WORD_BYTES * value as u32)
    }

    /// The patch's number in its group. A vertex program gets its vertex's number there.
    fn place_in_group(&mut self) -> Arg {
        self.given(0, if self.stage == Stage::TessEvaluation { 2 } else { 1 })
    }

    pub(super) fn patch_system_value(&mut self, system: SystemValue) -> Result<Arg> {
        match (self.stage, system) {
            (_, SystemValue::PrimitiveId) => self.patch_id(),
            (Stage::TessControl, SystemValue::InvocationId) => Ok(self.given(0, 2)),
            (Stage::TessControl, _) => self.patch_value(PatchValue::InputVertices),
            (_, SystemValue::TessCoordU) => Ok(self.given(0, 0)),
            (_, SystemValue::TessCoordV) => Ok(self.given(0, 1)),
            _ => self.patch_value(PatchValue::OutputVertices),
        }
    }

    /// Mesa takes the hardware's number modulo the patches of an instance. The last steps mend a quotient
    /// that is one too small, as for a single patch, or one too large, as it can be past 2¹⁶ patches.
    fn patch_id(&mut self) -> Result<Arg> {
        let number = self.given(0, if self.stage == Stage::TessControl { 0 } else { 3 });
        let patches = self.patch_value(PatchValue::InstancePatches)?;
        let reciprocal = self.patch_value(PatchValue::InstanceReciprocal)?;
        let instance = self.alu(AluOp::MulhiUint, [number, reciprocal]);
        let earlier = self.alu(AluOp::MulloInt, [instance, patches]);
        let rest = self.alu(AluOp::SubInt, [number, earlier]);
        let less = self.alu(AluOp::SubInt, [rest, patches]);
        let more = self.alu(AluOp::AddInt, [rest, patches]);
        let least = self.alu(AluOp::MinUint, [rest, less]);
        Ok(self.alu(AluOp::MinUint, [least, more]))
    }

    /// Where a vertex of this patch starts.
    fn start_of(&mut self, area: Area, vertex: Arg) -> Result<Arg> {
        use PatchValue::*;
        if let Some(known) = self.recall(&Key::Lds(area, vertex)) {
            return Ok(known);
        }
        let (index, stride, first) = match (area, vertex) {
            (Area::InputVertices, Arg::ZERO) => (self.place_in_group(), InputPatchBytes, Arg::ZERO),
            (Area::OutputVertices, Arg::ZERO) => {
                (self.place_in_group(), OutputPatchBytes, self.patch_value(FirstOutput)?)
            }
            (Area::PatchValues, _) => {
                (self.place_in_group(), OutputPatchBytes, self.patch_value(FirstLevel)?)
            }
            (Area::InputVertices, _) if self.stage == Stage::Vertex => {
                (vertex, InputVertexBytes, Arg::ZERO)
            }
            (Area::InputVertices, _) => (vertex, InputVertexBytes, self.start_of(area, Arg::ZERO)?),
            (Area::OutputVertices, _) => {
                (vertex, OutputVertexBytes, self.start_of(area, Arg::ZERO)?)
            }
        };
        let stride = self.patch_value(stride)?;
        let start = self.alu(AluOp::MuladdUint24, [index, stride, first]);
        Ok(self.remember(&Key::Lds(area, vertex), start))
    }

    fn bytes_after(&mut self, start: Arg, bytes: Arg) -> Arg {
        if bytes == Arg::ZERO { start } else { self.alu(AluOp::AddInt, [start, bytes]) }
    }

    fn address_of(&mut self, attribute: Attribute, vertices: Area, vertex: Arg) -> Result<Arg> {
        let word = lds_word(attribute).ok_or(lacks!("this built-in in a patch"))?;
        let start = match attribute.is_per_patch() {
            true => self.start_of(Area::PatchValues, Arg::ZERO)?,
            false => self.start_of(vertices, vertex)?,
        };
        Ok(self.bytes_after(start, Arg::small(WORD_BYTES * word)))
    }

    pub(super) fn read_patch(
        &mut self,
        attribute: Attribute,
        vertices: Area,
        vertex: Value,
    ) -> Result<Arg> {
        let vertex = self.word(vertex);
        let address = self.address_of(attribute, vertices, vertex)?;
        Ok(self.lds_at(ShareOp::ReadRet, address, &[]))
    }

    /// The output that an instruction writes, if it is x or z and the next instruction writes its neighbour.
    fn starts_a_pair(&self, value: Value) -> Option<Attribute> {
        let Op::Output(first) = self.body.op(value) else { return None };
        let (second, word) = (first.offset(1)?, lds_word(first)?);
        let follows = value.index() + 1 < self.body.len()
            && self.body.op(Value::new(value.index() + 1)) == Op::Output(second);
        (follows && word % 2 == 0 && lds_word(second) == Some(word + 1)).then_some(first)
    }

    pub(super) fn write_patch(&mut self, value: Value, attribute: Attribute) -> Result<()> {
        if self.starts_a_pair(value).is_some() {
            return Ok(());
        }
        let (vertices, vertex) = match self.stage {
            Stage::Vertex => (Area::InputVertices, self.place_in_group()),
            _ => (Area::OutputVertices, self.patch_system_value(SystemValue::InvocationId)?),
        };
        // What it writes comes before it, so it is not the first instruction.
        let (last, previous) = (self.word(self.body.args(value)[0]), value.previous());
        let pair = self.starts_a_pair(previous);
        let address = self.address_of(pair.unwrap_or(attribute), vertices, vertex)?;
        match pair {
            Some(_) => {
                let first = self.word(self.body.args(previous)[0]);
                self.lds_at(ShareOp::WriteRel, address, &[first, last])
            }
            None => self.lds_at(ShareOp::Write, address, &[last]),
        };
        Ok(())
    }

    /// Invocation 0 does it, after the barrier that lowering has put last. If the program does not know the
    /// domain, it goes by the driver's size of a patch's factors, and stops after any pair of them.
    pub(super) fn write_factors(&mut self) -> Result<()> {
        let domain = self.modes.domain;
        let invocation = self.patch_system_value(SystemValue::InvocationId)?;
        self.begin_if(AluOp::PredSeteInt, [invocation, Arg::ZERO]);
        let bytes = match domain {
            Some(domain) => factor_bytes(domain),
            None => self.patch_value(PatchValue::FactorBytes)?,
        };
        let (patch, buffer) = (self.place_in_group(), self.given(0, 3));
        let record = self.alu(AluOp::MuladdUint24, [patch, bytes, buffer]);
        let levels = self.start_of(Area::PatchValues, Arg::ZERO)?;
        let (words, mut regions) = (factors(domain.unwrap_or(Domain::Quads)), 1);
        let run = if domain.is_some() { words.len() } else { 2 };
        for first in (0..words.len()).step_by(run) {
            if first > 0 {
                let written = Arg::small(WORD_BYTES * first as u32);
                self.begin_if(AluOp::PredSetgtInt, [bytes, written]);
                regions += 1;
            }
            let mut values = heapless::Vec::<Arg, 6>::new();
            for (place, &word) in words.iter().enumerate().skip(first).take(run) {
                let mut offset = Arg::small(WORD_BYTES * word);
                for &other in Domain::ALL.iter().filter(|_| domain.is_none()) {
                    if let Some(&its) = factors(other).get(place).filter(|&&its| its != word) {
                        let differs = self.alu(AluOp::XorInt, [bytes, factor_bytes(other)]);
                        let its = Arg::small(WORD_BYTES * its);
                        offset = self.alu(AluOp::CndeInt, [differs, its, offset]);
                    }
                }
                let address = self.bytes_after(levels, offset);
                values.extend([self.lds_at(ShareOp::ReadRet, address, &[])]);
            }
            for (place, value) in (first as u32..).zip(values) {
                let address = self.bytes_after(record, Arg::small(WORD_BYTES * place));
                self.write_factor(address, value);
            }
        }
        (0..regions).for_each(|_| self.function.push_marker(Marker::EndIf));
        Ok(())
    }

    fn write_factor(&mut self, address: Arg, value: Arg) {
        let sources = self.swizzled([address, value, Arg::UNUSED, Arg::UNUSED]);
        let write = FactorWrite { source: Register::new(0), source_swizzle: [Select::Zero; 3] };
        let form = FetchForm {
            fetch: Fetch::Factor(write),
            clause: FetchClauseOp::Gds,
            valid_pixel: false,
        };
        self.function.push_fetch(&form, Order::Shared, &[], &[sources]);
    }
}
