//! A hull shader's phases, as one control shader.
//!
//! Each invocation runs the control-point phase for its own vertex. Then the first runs every instance
//! of the fork and join phases in turn. An instance is the phase read again with a constant for its
//! number, so the outputs that it indexes by that number are known.

use super::Translator;
use super::opcodes::Opcode;
use super::varyings::Side;
use crate::error::{Result, malformed};
use crate::front::shared::limits::check_modes;
use crate::interface::{Stage, SystemValue};
use crate::ir::{Comparison, Op, Sign};

#[derive(Default)]
pub struct Phase {
    /// It counts from 1, and is 0 in the other stages.
    pub number: u32,
    pub instances: u32,
    pub instance: u32,
}

impl Translator<'_, '_, '_> {
    pub fn hull_phases(&mut self) -> Result<()> {
        // A patch may have no control points, but something must run.
        let points = self.shader.modes.output_vertices;
        self.shader.modes.output_vertices = points.max(1);
        check_modes(Stage::TessControl, &mut self.shader.modes)?;

        let first = self.ahead.clone().next().transpose()?;
        if first.is_some_and(|first| first.opcode == Opcode::ControlPointPhase) {
            self.ahead.next();
            self.run_phase()?;
            self.store_phase(Side::Outputs(0))?;
        } else if points > 0 {
            self.copy_control_point()?;
        }
        self.emit(Op::Barrier, &[])?;

        let own = self.emit(Op::System(SystemValue::InvocationId), &[])?;
        let is_first =
            self.builder.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), own, 0)?;
        self.builder.begin_if(is_first)?;
        while let Some(marker) = self.ahead.next().transpose()? {
            if !matches!(marker.opcode, Opcode::ForkPhase | Opcode::JoinPhase) {
                return Err(malformed!("a fork or a join phase must start here").at(marker.place));
            }
            self.run_phase()?;
        }
        self.store_phase(Side::Patch)?;
        self.builder.end()
    }

    /// Reads from after a phase's marker up to the next one.
    fn run_phase(&mut self) -> Result<()> {
        self.phase = Phase { number: self.phase.number + 1, instances: 1, instance: 0 };
        self.varyings.forget_index_ranges();
        self.declarations()?;
        let start = self.ahead;
        for instance in 0..self.phase.instances {
            (self.ahead, self.phase.instance) = (start, instance);
            self.main_function()?;
        }
        let mut ahead = self.ahead;
        while ahead.next().transpose()?.is_some_and(|next| !next.opcode.starts_phase()) {
            self.ahead = ahead;
        }
        Ok(())
    }
}
