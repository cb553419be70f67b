//! The way from the final IR to bytes.

use super::allocate::{Constraints, Counts, allocate};
use super::control::{insert_texture_barriers, set_control_codes};
use super::encode::{CodeWriter, closed_bytes, instruction_address};
#[cfg(feature = "inspect")]
use super::inspect::View;
use super::layout::{Listing, settle, shorten_jumps};
use super::machine::{Function, Operand, Routine, check_immediates};
use super::select::{Entry, select};
use super::survey::{emulator_fault, note_units, tessellator_fault};
use crate::chip::capabilities::nvidia::{Chip, Timing};
use crate::chip::nvidia::Op;
use crate::error::{Result, limit, unsupported};
use crate::interface::{EmulatorFault, EmulatorFaults, Resource, ResourceKind, Stage, Units};
use crate::ir::Shader;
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
    let (mut main, used) = compile(
        shader,
        Entry::Shader { jump_tables },
        &constraints,
        routine_bytes.next_multiple_of(LOCAL_ALIGNMENT),
        context,
    )?;
    show!(context, Pass::Allocate, main.insts.len(), View::allocated(&main, chip, &routines));

    let lasting = context.storage.arena();
    let frame = context.storage.frame();
    let arena = frame.arena();
    arena.nested(|scratch| settle(&mut main, scratch))?;
    let mut expected = main.insts.len();
    for routine in routines.iter_mut().flatten() {
        arena.nested(|scratch| settle(routine, scratch))?;
        share_immediates(routine, &mut main)?;
        expected += routine.insts.len();
    }
    let expected = expected + expected / 16 + 8;
    let mut listing = Listing::new(arena, expected, &main.immediates, main.cases, chip.emulated)?;
    listing.append(&main.insts, None, arena)?;
    for (routine, function) in Routine::ALL.into_iter().zip(&routines) {
        if let Some(function) = function {
            listing.append(&function.insts, Some(routine), arena)?;
        }
    }
    // The code takes their place.
    main.insts.clear();
    main.insts.set_capacity(0)?;
    arena.nested(|scratch| shorten_jumps(&mut listing, scratch))?;
    show!(context, Pass::Layout, listing.lines.len(), listing);
    let cases = listing.cases();
    let Listing { lines, labels, .. } = &mut listing;
    if cfg!(feature = "fermi-kepler") && chip.timing == Timing::Delays {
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
        listing.lines.iter().for_each(|line| note_units(line.op, &mut units));
    }
    if chip.emulated {
        emulator_faults = main.emulator_faults;
        let in_lines = listing.lines.iter().filter_map(|line| emulator_fault(line, shader.stage));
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

/// `first_local` is where the function's own local memory starts.
fn compile<'s>(
    shader: &mut Shader<'s>,
    entry: Entry,
    constraints: &Constraints,
    first_local: u32,
    context: &mut Context<'_, 's>,
) -> Result<(Function<'s>, Counts)> {
    let (options, lasting) = (context.options, context.storage.arena());
    let chip = &Chip::under(options.target.isa, options.abi);
    let mut function = select(
        shader,
        options.abi,
        chip,
        entry,
        first_local,
        lasting,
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

/// Moves a routine's listed immediates to the end of the shader's.
fn share_immediates(routine: &mut Function, main: &mut Function) -> Result<()> {
    for inst in routine.insts.iter_mut() {
        inst.src.iter_mut().for_each(|source| *source = source.listed_after(main.immediates.len()));
    }
    main.immediates.extend_from_slice(&routine.immediates)?;
    check_immediates(&main.immediates)
}

fn encode<'s>(listing: &Listing, chip: &Chip, arena: Arena<'s>) -> Result<&'s [u8]> {
    let isa = chip.isa;
    let mut writer = CodeWriter::new(isa, arena.slice(closed_bytes(isa, listing.lines.len()), 0)?);
    for line in listing.lines.iter() {
        let (mut jump, address);
        let (line, immediates) = match (line.op, line.target()) {
            // A table's addresses count from the start of the code, wherever that is loaded.
            (Op::Brx { .. }, _) => {
                (jump, address) = (*line, [(writer.address() + WORD_BYTES).wrapping_neg()]);
                jump.src[1] = Operand::listed(0);
                (&jump, &address[..])
            }
            (_, None) => (line, listing.immediates),
            (op, Some(label)) => {
                (jump, address) =
                    (*line, [instruction_address(isa, listing.labels[label] as usize)]);
                let is_on_stack = matches!(op, Op::Sync(_) | Op::Brk(_) | Op::Cont(_));
                jump.src[0] = if is_on_stack { Operand::NONE } else { Operand::listed(0) };
                if matches!(op, Op::Sync(_)) && !chip.sync_instruction {
                    (jump.op, jump.join) = (Op::Nop, true);
                }
                (&jump, &address[..])
            }
        };
        writer.push(line, immediates)?;
    }
    Ok(writer.close()?)
}
