//! The way from the final IR to bytes.

use super::conventions::REGISTERS;
use super::machine::Work;
use super::schedule::Pressure;
use super::select::Part;
use super::{
    allocate, chip_of, coalesce, layout, prune, schedule, scratch, select, spill, vectors,
};
use crate::chip::capabilities::terascale::Chip;
use crate::error::{Result, limit, require};
use crate::interface::{CopyShader, Stage};
use crate::ir::Shader;
use crate::pass::{Code, Context};

/// One way to fit a program in its registers.
#[derive(Clone, Copy)]
struct Attempt {
    pressure: Pressure,
    /// The quarters of the registers that indexed arrays may take.
    array_quarters: u8,
    /// The quarters of the registers' channels that long-lived variables may take, if any are spilled.
    spill_above: Option<usize>,
}

const EAGER: Pressure = Pressure { comfortable: 32, reach: 16 };
const CAUTIOUS: Pressure = Pressure { comfortable: 0, reach: 4 };

/// Each is slower than the one before. All but huge shaders fit at the first.
const ATTEMPTS: [Attempt; 6] = [
    Attempt { pressure: EAGER, array_quarters: 3, spill_above: None },
    Attempt { pressure: CAUTIOUS, array_quarters: 3, spill_above: None },
    Attempt { pressure: CAUTIOUS, array_quarters: 0, spill_above: Some(3) },
    Attempt { pressure: CAUTIOUS, array_quarters: 0, spill_above: Some(2) },
    Attempt { pressure: CAUTIOUS, array_quarters: 0, spill_above: Some(1) },
    Attempt {
        pressure: Pressure { comfortable: 0, reach: 0 },
        array_quarters: 0,
        spill_above: Some(0),
    },
];

pub fn generate<'s>(shader: &Shader<'s>, context: &mut Context<'_, 's>) -> Result<Code<'s>> {
    let mut main = program(shader, Part::Main, context)?;
    if shader.stage == Stage::Geometry {
        let Code { bytes: code, registers, stack_entries, .. } =
            program(shader, Part::Copy, context)?;
        main.copy_shader = Some(CopyShader { code, registers, stack_entries });
    }
    Ok(main)
}

fn program<'s>(shader: &Shader<'s>, part: Part, context: &mut Context<'_, 's>) -> Result<Code<'s>> {
    let chip = &chip_of(context.options.target)?;
    let limit =
        context.options.max_registers.map_or(REGISTERS, |most| most.min(REGISTERS.into()) as u8);
    for attempt in ATTEMPTS {
        let may_spill = !chip.latte || !context.options.abi.emulator_safe;
        require(may_spill || attempt.spill_above.is_none(), select::SCRATCH)?;
        if let Some(machine) = try_program(shader, part, chip, limit, attempt, context)? {
            return Ok(machine);
        }
    }
    Err(limit!("registers", = limit.into()))
}

fn try_program<'s>(
    shader: &Shader<'s>,
    part: Part,
    chip: &Chip,
    limit: u8,
    attempt: Attempt,
    context: &mut Context<'_, 's>,
) -> Result<Option<Code<'s>>> {
    let lasting = context.storage.arena();
    let frame = context.storage.frame();
    let arena = frame.arena();
    let array_registers = limit / 4 * attempt.array_quarters;
    let mut mir = select::select(shader, part, context.options, chip, array_registers, arena)?;
    let mut reads = arena.slice(mir.vars.len(), 0)?;
    prune::remove_dead_nodes(&mut mir, reads);
    if mir.nodes.iter().any(|node| node.work == Work::Join) {
        coalesce::coalesce_phis(&mut mir, arena)?;
    }
    if let Some(quarters) = attempt.spill_above {
        let channels = usize::from(limit.saturating_sub(mir.input_registers)) * quarters;
        spill::spill(&mut mir, chip, channels, arena)?;
        reads = arena.slice(mir.vars.len(), 0)?;
    }
    vectors::form_vectors(&mut mir);
    prune::compact(&mut mir);
    let schedule = schedule::schedule(&mut mir, chip, attempt.pressure, reads, arena)?;
    let Some(registers) = allocate::allocate(&mut mir, &schedule.steps, chip, limit, arena)? else {
        return Ok(None);
    };
    let is_vertex_stage = shader.stage == Stage::Vertex || part == Part::Copy;
    let (layout, stack_entries) = layout::emit(&mir, &schedule, chip, is_vertex_stage, arena)?;
    let code = lasting.slice(layout.bytes(), 0)?;
    layout.write(chip.generation, code)?;
    let local_bytes = mir.scratch_elements * scratch::ELEMENT_BYTES;
    Ok(Some(Code {
        bytes: code,
        registers: registers.into(),
        local_bytes,
        stack_entries,
        copy_shader: None,
    }))
}
