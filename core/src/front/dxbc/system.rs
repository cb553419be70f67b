//! The input registers that have no number.

use super::Translator;
use super::opcodes::File;
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::masks::mask;
use crate::front::shared::system::{LOCAL_ID, WORKGROUP_ID, tess_coord};
use crate::interface::SystemValue;
use crate::ir::{Op, Value};

impl Translator<'_, '_, '_> {
    /// As Direct3D has it: truth is all ones, and vertices count from the draw's base.
    pub fn system_value(&mut self, value: SystemValue) -> Result<Value> {
        let given = self.emit(Op::System(value), &[])?;
        Ok(match value {
            SystemValue::FrontFacing => mask(&mut self.builder, given)?,
            SystemValue::VertexIndex => {
                let base = self.emit(Op::System(SystemValue::BaseVertex), &[])?;
                self.builder.isub(given, base)?
            }
            _ => given,
        })
    }

    /// `high * scale + low`
    fn scaled_sum(&mut self, high: Value, scale: u32, low: Value) -> Result<Value> {
        let scaled = self.builder.with_integer(Op::IMul, high, scale.into())?;
        Ok(self.builder.iadd(scaled, low)?)
    }

    pub fn read_system(&mut self, file: File, channel: usize) -> Result<Value> {
        let size = self.shader.modes.workgroup_size;
        match (file, channel) {
            (File::PrimitiveId, _) => self.system_value(SystemValue::PrimitiveId),
            (File::ControlPointId | File::GsInstance, _) => {
                self.system_value(SystemValue::InvocationId)
            }
            (File::ForkInstance | File::JoinInstance, _) => {
                Ok(self.builder.u32(self.phase.instance)?)
            }
            (File::CoverageIn, _) => {
                self.shader.modes.whole_coverage = true;
                self.system_value(SystemValue::SampleMask)
            }
            (File::GroupId, ..3) => self.system_value(WORKGROUP_ID[channel]),
            (File::IdInGroup, ..3) => self.system_value(LOCAL_ID[channel]),
            (File::ThreadId, ..3) => {
                let group = self.system_value(WORKGROUP_ID[channel])?;
                let within = self.system_value(LOCAL_ID[channel])?;
                self.scaled_sum(group, size[channel], within)
            }
            (File::FlatIdInGroup, _) => {
                let mut flat = self.builder.u32(0)?;
                for axis in (0..3).rev().filter(|&axis| size[axis] != 1) {
                    let within = self.system_value(LOCAL_ID[axis])?;
                    flat = self.scaled_sum(flat, size[axis], within)?;
                }
                Ok(flat)
            }
            (File::DomainPoint, ..3) => {
                self.check_stage(Op::System(SystemValue::TessCoordU))?;
                Ok(tess_coord(&mut self.builder, self.shader.modes.domain, channel)?)
            }
            (File::CycleCounter, ..2) => {
                let clock = self.system_value(SystemValue::Clock)?;
                Ok(self.builder.emit([Op::Low, Op::High][channel], &[clock])?)
            }
            (
                File::GroupId
                | File::IdInGroup
                | File::ThreadId
                | File::DomainPoint
                | File::CycleCounter,
                _,
            ) => Ok(self.builder.u32(0)?),
            (File::InnerCoverage, _) => {
                Err(unsupported!("conservative rasterisation's inner coverage"))
            }
            _ => Err(malformed!("this kind of register has no values to read")),
        }
    }
}
