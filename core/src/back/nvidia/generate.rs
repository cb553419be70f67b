//! The way from the final IR to bytes.

use super::allocate::{Constraints, Counts, allocate};
use super::control::{insert_texture_barriers, set_control_codes};
use super::encode::{CodeWriter, closed_bytes, instruction_address};
#[cfg(feature = "inspect")]
use super::inspect::View;
use super::layout::instructions::vanishes;
use super::layout::{Line, Listing, shorten_jumps};
use super::machine::{Function, Routine};
use super::select::{Entry, select};
use super::survey::{emulator_fault, note_units, tessellator_fault};
use crate::chip::capabilities::nvidia::{Chip, Timing};
use crate::chip::nvidia::{Op, Src};
use crate::error::{Result, limit, unsupported};
use crate::interface::{EmulatorFault, EmulatorFaults, Resource, ResourceKind, Stage, Units};
use crate::ir::{self, Body, Shader};
use crate::options::OptLevel;
use crate::pass::{Code, Context, Pass, show};
use crate::storage::Arena;

/// Drivers program no fewer.
const MIN_REGISTERS: u32 = 4;

/// A workgroup's warps are spread over four schedulers, and get registers in steps of eight.
const THREAD_STEP: u32 = 128;
const REGISTER_STEP: u32 = 8;
const LOCAL_ALIGNMENT: u32 = 16;
const WORD_BYTES: u32 = 8;

pub fn generate<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<Code<'s>> {
    let options = context.options;
    let chip = &Chip::under(options.target.isa, options.abi);
    let registers = register_limit(shader, chip).min(options.max_registers.unwrap_or(u32::MAX));
    if registers < MIN_REGISTERS {
        return Err(limit!("registers", = registers));
    }
    let banks = options.abi.stage(shader.stage).uniform_banks;
    let has_no_bank = |it: &Resource| {
        it.kind == ResourceKind::UniformBuffer
            && it.slot.is_some_and(|slot| slot + it.count > banks)
    };
    if options.robust_buffer_access && shader.resources.iter().any(has_no_bank) {
        return Err(unsupported!(
            "robust access to a uniform buffer that the ABI gives an address but no size"
        ));
    }
    let mut constraints = Constraints {
        registers,
        free_registers: chip.registers.free,
        clobbers: Default::default(),
        schedules: options.opt_level > OptLevel::None && !options.skips(Pass::Schedule),
    };

    let mut routines = [const { None }; Routine::ALL.len()];
    for routine in Routine::ALL {
        if !routine.is_called_by(shader) {
            continue;
        }
        context.begin(Some(routine.name()));
        let mut body = routine.build(&mut context.storage)?;
        // It is left in its own order, which needs the fewest registers, since every caller loses them.
        let (function, used) = compile(
            &mut body,
            Entry::Routine,
            &Constraints { schedules: false, ..constraints },
            0,
            context,
        )?;
        show!(context, Pass::Allocate, function.insts.len(), View::allocated(&function, chip, &[]));
        constraints.clobbers[routine as usize] = used;
        routines[routine as usize] = Some(function);
    }
    let routine_bytes =
        routines.iter().flatten().map(|function| function.local_bytes).max().unwrap_or(0);
    context.begin(None);
    // Emulators find a table only by the very instructions that Nintendo's compiler leads up to it with.
    let jump_tables =
        options.opt_level > OptLevel::None && !options.skips(Pass::JumpTables) && !chip.emulated;
    let (main, used) = compile(
        shader,
        Entry::Shader { jump_tables },
        &constraints,
        routine_bytes.next_multiple_of(LOCAL_ALIGNMENT),
        context,
    )?;
    show!(context, Pass::Allocate, main.insts.len(), View::allocated(&main, chip, &routines));

    let lasting = context.storage.arena();
    let frame = context.storage.frame();
    let lines = |function: &Function| {
        function.insts.iter().filter(|inst| !vanishes(function, inst)).count()
    };
    let expected: usize = routines.iter().flatten().chain([&main]).map(lines).sum();
    let arena = frame.arena();
    let mut listing = Listing::new(arena, expected + expected / 16 + 8, main.cases, chip.emulated)?;
    arena.nested(|scratch| -> Result<()> {
        listing.append(&main, None, scratch)?;
        for (routine, function) in Routine::ALL.into_iter().zip(&routines) {
            function
                .iter()
                .try_for_each(|function| listing.append(function, Some(routine), scratch))?;
        }
        Ok(())
    })?;
    arena.nested(|scratch| shorten_jumps(&mut listing, scratch))?;
    show!(context, Pass::Layout, listing.lines.len(), listing);
    let cases = listing.cases();
    let Listing { lines, labels, .. } = &mut listing;
    if chip.timing == Timing::Delays {
        insert_texture_barriers(lines, labels, arena)?;
    }
    set_control_codes(
        chip.isa,
        lines,
        labels,
        &labels[cases.clone()],
        main.result_registers,
        arena,
    )?;
    if let Some(start) = main.first_jump_table {
        for entry in shader.data[start as usize..].as_chunks_mut().0 {
            let line = labels[cases.start + u32::from_le_bytes(*entry) as usize];
            *entry = instruction_address(chip.isa, line as usize).to_le_bytes();
        }
    }
    show!(context, Pass::Control, listing.lines.len(), listing);
    let (mut units, mut emulator_faults) = (Units::default(), EmulatorFaults::default());
    // Only a graphics stage has a header.
    if shader.stage != Stage::Compute {
        listing.lines.iter().for_each(|line| note_units(line.inst.op, &mut units));
    }
    if chip.emulated {
        emulator_faults = main.emulator_faults;
        let in_lines =
            listing.lines.iter().filter_map(|line| emulator_fault(&line.inst, shader.stage));
        in_lines.chain(tessellator_fault(&shader.modes)).for_each(|it| emulator_faults.insert(it));
        if shader.modes.float_controls.any() {
            emulator_faults.insert(EmulatorFault::FloatControls);
        }
    }
    Ok(Code {
        bytes: encode(&listing, chip, lasting)?,
        registers: used.words.max(MIN_REGISTERS),
        local_bytes: main.local_bytes.next_multiple_of(LOCAL_ALIGNMENT),
        stack_entries: listing.stack_entries,
        copy_shader: None,
        added_input: None,
        units,
        emulator_faults,
    })
}

/// All of a workgroup must fit on one multiprocessor.
fn register_limit(shader: &Shader, chip: &Chip) -> u32 {
    let threads =
        shader.modes.workgroup_size.iter().product::<u32>().max(1).next_multiple_of(THREAD_STEP);
    let file = chip.registers;
    (file.per_workgroup / threads / REGISTER_STEP * REGISTER_STEP).min(file.per_thread)
}

/// Rarely too few: an instruction for each value, and a copy for each operand that must be in a set place.
fn expected_size(body: &Body) -> usize {
    let size = |value| match body.op(value) {
        ir::Op::Const | ir::Op::Resource(_) | ir::Op::Extract(_) | ir::Op::FNeg => 0,
        ir::Op::Phi | ir::Op::Texture(_) | ir::Op::Image { .. } => 1 + body.args(value).len(),
        ir::Op::Output(_) | ir::Op::Store { .. } | ir::Op::IMul => 3,
        _ => 1,
    };
    let size: usize = body.values().map(size).sum();
    size + size / 8 + 16
}

/// `first_local` is where the function's own local memory starts.
fn compile<'s>(
    shader: &mut Shader<'s>,
    entry: Entry,
    constraints: &Constraints,
    first_local: u32,
    context: &mut Context<'_, 's>,
) -> Result<(Function<'s>, Counts)> {
    let mut function = Function::new(context.storage.arena(), expected_size(&shader.body))?;
    function.local_bytes = first_local;
    select(
        shader,
        context.options.abi,
        &Chip::under(context.options.target.isa, context.options.abi),
        entry,
        &mut function,
        context.storage.frame().arena(),
    )?;
    // The estimate can be far too high. A little room stays, since spilling adds instructions.
    let count = function.insts.len();
    function.insts.set_capacity(count + count / 16)?;
    #[cfg(feature = "simulator")]
    function.first_slot.get_or_insert(function.local_bytes);
    show!(context, Pass::Select, count, View::selected(&function));
    let used = allocate(&mut function, constraints, context)?;
    Ok((function, used))
}

fn encode<'s>(listing: &Listing, chip: &Chip, arena: Arena<'s>) -> Result<&'s [u8]> {
    let isa = chip.isa;
    let mut writer = CodeWriter::new(isa, arena.slice(closed_bytes(isa, listing.lines.len()), 0)?);
    for (index, &Line { mut inst, control, target }) in listing.lines.iter().enumerate() {
        // A table's addresses count from the start of the code, wherever that is loaded.
        if matches!(inst.op, Op::Brx { .. }) {
            inst.src[1] = Src::imm((instruction_address(isa, index) + WORD_BYTES).wrapping_neg());
        }
        if let Some(label) =
            target.filter(|_| !matches!(inst.op, Op::Sync(_) | Op::Brk(_) | Op::Cont(_)))
        {
            inst.src[0] = Src::imm(instruction_address(isa, listing.labels[label] as usize));
        }
        if matches!(inst.op, Op::Sync(_)) && !chip.sync_instruction {
            (inst.op, inst.join) = (Op::Nop, true);
        }
        writer.push(&inst, control)?;
    }
    Ok(writer.close()?)
}
