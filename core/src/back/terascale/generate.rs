//! The way from the final IR to bytes.

use super::allocate::Spilling;
use super::conventions::REGISTERS;
#[cfg(feature = "inspect")]
use super::inspect::View;
use super::lower::tables;
use super::schedule::Pressure;
use super::select::Part;
use super::supplied::{self, DriverValues};
use super::{allocate, cemu, chip_of, layout, prune, schedule, scratch, select};
use crate::chip::capabilities::terascale::Chip;
use crate::error::{Result, limit, require};
use crate::interface::{CopyShader, Gx2Budget, Stage};
use crate::ir::Shader;
use crate::options::Options;
use crate::pass::{Code, Context, Pass, show};
use crate::storage::{Arena, List};

/// One way to fit a program in its registers.
#[derive(Clone, Copy)]
struct Attempt {
    pressure: Pressure,
    /// The quarters of the registers that indexed arrays may take.
    array_quarters: u8,
    spilling: Option<Spilling>,
}

const EAGER: Pressure = Pressure { comfortable: 32, reach: 16, window: 256, slides: true };
const CAUTIOUS: Pressure = Pressure { comfortable: 0, reach: 4, ..EAGER };
/// The loads of spilled variables are all ready at once, so the window is short.
const SPILLING: Pressure = Pressure { comfortable: 0, reach: 32, window: 32, slides: false };
const CRAMPED: Pressure = Pressure { window: 12, ..CAUTIOUS };
const IN_ORDER: Pressure = Pressure { reach: 0, ..CRAMPED };

/// Each is slower than the one before. All but huge shaders fit at the first.
const ATTEMPTS: [Attempt; 8] = [
    Attempt { pressure: EAGER, array_quarters: 3, spilling: None },
    Attempt { pressure: CAUTIOUS, array_quarters: 3, spilling: None },
    Attempt { pressure: SPILLING, array_quarters: 0, spilling: Some(Spilling::above(3)) },
    Attempt { pressure: CRAMPED, array_quarters: 0, spilling: Some(Spilling::above(3)) },
    Attempt { pressure: CRAMPED, array_quarters: 0, spilling: Some(Spilling::above(2)) },
    Attempt { pressure: CRAMPED, array_quarters: 0, spilling: Some(Spilling::above(1)) },
    Attempt { pressure: IN_ORDER, array_quarters: 0, spilling: Some(Spilling::above(0)) },
    Attempt { pressure: IN_ORDER, array_quarters: 0, spilling: Some(Spilling::ALL) },
];
const FIRST_TO_SPILL: usize = 2;

pub fn generate<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<Code<'s>> {
    let chip = &chip_of(context.options.target, context.options.abi)?;
    let (mut main, driver_values) = main_program(shader, chip, context)?;
    if shader.stage == Stage::Geometry {
        context.begin(Some("copy shader"));
        let (Code { bytes: code, registers, stack_entries, .. }, _) =
            program(shader, Part::Copy, chip, context)?;
        main.copy_shader = Some(CopyShader { code, registers, stack_entries });
    }
    if chip.for_cemu {
        main.emulator_faults = cemu::faults(shader, context.options.uniform_registers);
    }
    if chip.is_latte() {
        supplied::declare(shader, driver_values, context.options, chip, context.storage.arena())?;
    }
    Ok(main)
}

/// Constant tables stay in registers for as long as the program keeps to GX2's budget with them.
fn main_program<'s>(
    shader: &mut Shader<'s>,
    chip: &Chip,
    context: &mut Context<'_, 's>,
) -> Result<(Code<'s>, DriverValues)> {
    let Options { feeds_geometry, uniform_registers, .. } = *context.options;
    let budget = Gx2Budget::of(shader.stage, feeds_geometry, uniform_registers).registers;
    if chip.for_cemu && tables::may_fit_registers(shader, budget.min(REGISTERS.into())) {
        context.run(Pass::Tables, shader, tables::to_arrays)?;
        // Without its data, the shader has no tables among its uniforms.
        let data = core::mem::replace(&mut shader.data, List::new(context.storage.arena()));
        match program(shader, Part::Main, chip, context) {
            Err(failure) if failure == select::SCRATCH => shader.data = data,
            Ok((code, _)) if code.registers > budget => shader.data = data,
            result => return result,
        }
        context.run(Pass::Tables, shader, tables::from_arrays)?;
    }
    program(shader, Part::Main, chip, context)
}

fn program<'s>(
    shader: &Shader<'s>,
    part: Part,
    chip: &Chip,
    context: &mut Context<'_, 's>,
) -> Result<(Code<'s>, DriverValues)> {
    let limit =
        context.options.max_registers.map_or(REGISTERS, |most| most.min(REGISTERS.into()) as u8);
    let mut attempt = 0;
    while attempt < ATTEMPTS.len() {
        require(!chip.for_cemu || attempt < FIRST_TO_SPILL, select::SCRATCH)?;
        if let Some(code) = try_program(shader, part, chip, limit, &mut attempt, context)? {
            return Ok(code);
        }
        attempt += 1;
    }
    Err(limit!("registers", = limit.into()))
}

/// `number` is that of the attempt. It goes past those that are sure to fail.
fn try_program<'s>(
    shader: &Shader<'s>,
    part: Part,
    chip: &Chip,
    limit: u8,
    number: &mut usize,
    context: &mut Context<'_, 's>,
) -> Result<Option<(Code<'s>, DriverValues)>> {
    let lasting = context.storage.arena();
    let frame = context.storage.frame();
    let arena = frame.arena();
    let mut attempt = &ATTEMPTS[*number];
    let array_registers = limit / 4 * attempt.array_quarters;
    let mut function = select::select(shader, part, context.options, chip, array_registers, arena)?;
    prune::remove_dead_nodes(&mut function);
    if chip.for_cemu {
        cemu::settle_integers(&mut function);
        function.check()?;
    }
    show!(context, Pass::Select, function.nodes.len(), View::selected(&function));
    if function.has_phis {
        arena.nested(|scratch| allocate::coalesce_phis(&mut function, scratch))?;
        show!(context, Pass::Coalesce, function.nodes.len(), View::rewritten(&function));
    }
    let window = attempt.pressure.window;
    if *number < FIRST_TO_SPILL
        && !chip.for_cemu
        && arena.nested(|scratch| allocate::must_spill(&function, limit, window, scratch))?
    {
        if function.rules_out_spills {
            *number = FIRST_TO_SPILL - 1;
            return Ok(None);
        }
        (*number, attempt) = (FIRST_TO_SPILL, &ATTEMPTS[FIRST_TO_SPILL]);
    }
    if let Some(spilling) = attempt.spilling {
        allocate::spill(&mut function, chip, limit, spilling, arena)?;
        show!(context, Pass::Spill, function.nodes.len(), View::rewritten(&function));
    }
    allocate::form_vectors(&mut function);
    show!(context, Pass::Vectors, function.nodes.len(), View::rewritten(&function));
    prune::compact(&mut function);
    let mut schedule = schedule::schedule(&mut function, chip, attempt.pressure, arena)?;
    let steps = &schedule.steps[..];
    show!(context, Pass::Schedule, steps.len(), View::scheduled(&function, steps));
    let assign = |scratch: Arena| allocate::assign(&mut function, steps, chip, limit, scratch);
    let Some(registers) = arena.nested(assign)? else { return Ok(None) };
    show!(context, Pass::Allocate, steps.len(), View::allocated(&function, steps));
    if chip.predicates() && !shader.body.regions().is_empty() {
        layout::predicate_short_ifs(&mut function, &mut schedule, chip);
    }
    let is_vertex_stage = shader.stage < Stage::Geometry || part == Part::Copy;
    let (listing, stack_entries) =
        layout::lay_out(&function, &schedule, chip, is_vertex_stage, arena)?;
    show!(context, Pass::Layout, listing.cf.len() + listing.alu.len(), listing);
    let code = lasting.slice(listing.bytes(), 0)?;
    listing.write(chip.generation(), code)?;
    let local_bytes = function.scratch_elements * scratch::ELEMENT_BYTES;
    let code = Code {
        bytes: code,
        registers: registers.into(),
        local_bytes,
        stack_entries,
        copy_shader: None,
        added_input: function.added_input,
        units: Default::default(),
        emulator_faults: Default::default(),
    };
    Ok(Some((code, function.driver_values)))
}
