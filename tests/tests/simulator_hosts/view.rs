//! What a decoded instruction says of itself, against what it does.

use super::*;

#[test]
fn maxwell_instructions_say_what_they_use() {
    let text = "@!P1 LDG.E.64 R4, [R2+0x8]; stall=2 yield wr=1 rd=2 wait=0,5
        IADD.X R0.CC, R1, R1; stall=6 reuse=0
        MOV32I R0, 0x1; stall=1
        DSETP.LT.AND P0, PT, R2, R4, P3; stall=1
        MUFU.RCP R0, R1; stall=1
        ATOMS.ADD R0, [R1], R2; stall=1
        AST.128 a[0x70], R4, RZ; stall=1
        S2R R0, SR_TID.X; stall=1
        EXIT; stall=5";
    let found = decoded(&nvidia_code(text, "sm50"), "sm50");
    let expected = [
        "LDG memory P1 R2 R3 -> R4 R5, global load 8",
        "IADD alu R1 CC -> R0 CC",
        "MOV32I alu -> R0",
        "DSETP double R2 R3 R4 R5 P3 -> P0",
        "MUFU special_function R1 -> R0",
        "ATOMS memory R1 R2 -> R0, shared atomic 4",
        "AST memory R4 R5 R6 R7 ->, output store 16",
        "S2R system -> R0",
        "EXIT flow ->",
    ];
    assert_eq!(found.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(found[2..4].iter().map(Instruction::address).collect::<Vec<_>>(), [0x18, 0x28]);
    assert!(matches!(
        found[0].control(),
        Control::Maxwell {
            stall: 2,
            yields: true,
            write_barrier: Some(1),
            read_barrier: Some(2),
            wait: 0x21,
            reuse: 0,
            ..
        }
    ));
    assert!(matches!(found[1].control(), Control::Maxwell { reuse: 1, write_barrier: None, .. }));
    let kepler = decoded(&nvidia_code("EXIT; sched=0x2e", "sm35"), "sm35");
    assert!(matches!(kepler[0].control(), Control::Kepler { sched: 0x2e, .. }));
}

#[test]
fn terascale_instructions_say_what_they_use() {
    let text = "ALU; 0 x: MULADD R1.x, R0.x, L.x, R0.w; t: RECIP_IEEE ____.y, R2.z; LITERALS 7
        1 x: MOVA_INT ____.x, PS
        2 x: LDS_READ_RET ____.x, R1.x; y: MOV R3[REL].y, PV.x
        TEX VALID_PIX; SAMPLE R2.x_1w, R1.xy00, t3, s0
        EXPORT_DONE PIX0, R2.xx1_ END_OF_PROGRAM NO_BARRIER";
    let found = decoded(&code(text, "cypress"), "cypress");
    let expected = [
        "ALU flow ->",
        "MULADD alu R0.x R0.w -> R1.x PV.x",
        "RECIP_IEEE special_function R2.z -> PS",
        "MOVA_INT alu PS -> PV.x AR.x",
        "LDS_READ_RET alu R1.x -> LDS_OQ_A, shared load 4",
        "MOV alu PV.x AR.x -> R3[REL].y PV.y",
        "TEX flow ->",
        "SAMPLE texture R1.x R1.y -> R2.x R2.z R2.w, texture load 8",
        "EXPORT_DONE memory R2.x ->, pixel store 12",
    ];
    assert_eq!(found.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(found[1].literals(), [7, 0]);
    assert_eq!((found[6].address(), found[7].size()), (8, 16));
    assert!(matches!(found[1].control(), Control::Alu { slot: 0, ends_group: false, .. }));
    assert!(matches!(found[2].control(), Control::Alu { slot: 4, ends_group: true, .. }));
    assert!(matches!(
        found[6].control(),
        Control::ControlFlow { barrier: true, valid_pixel: true, .. }
    ));
    assert!(matches!(
        found[8].control(),
        Control::ControlFlow { barrier: false, end_of_program: true, .. }
    ));
}

#[test]
fn the_view_has_the_lines_of_the_listing() {
    for chip in CHIPS {
        for_each_program(target(chip), 10, |program| {
            let listing = listing(program.code, program.target);
            let mut lines = listing
                .lines()
                .filter(|line| !line.contains("LITERALS") && !line.starts_with(".size"));
            for instruction in decoded(program.code, chip) {
                let (line, text) = (lines.next().unwrap(), instruction.to_string());
                assert!(line.ends_with(&text) || line.contains(&(text + ";")), "{line}");
                assert!(line.contains(&*instruction.mnemonic()) && instruction.is_valid());
            }
            assert_eq!(lines.next(), None);
        });
    }
}

type Registers = BTreeMap<Register, Vec<u32>>;

/// Those that outlast a TeraScale clause.
fn snapshot(warp: &Warp, count: u32) -> Registers {
    let general = (0..count as u8).flat_map(|number| {
        (0..4)
            .map(move |channel| Register::Channel(number, channel))
            .chain([Register::General(number)])
    });
    let is_nvidia = warp.register(Register::ConditionCode, 0).is_some();
    let flags =
        (0..7).map(Register::Predicate).chain([Register::ConditionCode]).filter(|_| is_nvidia);
    let lanes = |register| (0..LANES).map(|lane| warp.register(register, lane)).collect();
    let values = general.chain(flags).map(|register| (register, lanes(register)));
    values.filter_map(|(register, lanes): (_, Option<_>)| Some((register, lanes?))).collect()
}

fn restore(warp: &mut Warp, registers: &Registers, keep: impl Fn(Register, usize, u32) -> u32) {
    for (&register, values) in registers {
        for (lane, &value) in values.iter().enumerate() {
            warp.set_register(register, lane, keep(register, lane, value)).unwrap();
        }
    }
}

fn covers(mut listed: impl Iterator<Item = Register>, register: Register) -> bool {
    listed.any(|listed| match (listed, register) {
        (Register::Indexed(_, listed), Register::Channel(_, channel)) => listed == channel,
        _ => listed == register,
    })
}

const LANES: usize = 8;

fn assert_explains(records: &[Record], before: &Registers, after: &Registers) {
    for record in records {
        for written in &record.writes {
            assert!(covers(record.instruction.writes(), written.register), "{record:?}");
            assert_eq!(written.lanes & !record.executed, 0, "{record:?}");
        }
        for access in &record.accesses {
            assert!(record.executed >> access.lane & 1 != 0, "{record:?}");
            let space = record.instruction.memory().unwrap().space;
            assert!(access.space == space || space == Space::Image, "{record:?}");
        }
    }
    let mut replayed = before.clone();
    for written in records.iter().flat_map(|record| &record.writes) {
        for (lane, value) in replayed.get_mut(&written.register).into_iter().flatten().enumerate() {
            if written.lanes >> lane & 1 != 0 {
                *value = written.values[lane];
            }
        }
    }
    assert!(replayed == *after, "{records:?}");
}

/// Steps two warps together. In the second, whatever the view does not list is spoiled first.
fn step_twins(program: &Program<'_>, seen: &mut BTreeSet<String>) -> Result<Status, Trap> {
    let [mut warp, mut twin] = [(); 2].map(|()| Warp::for_program(program).unwrap());
    for warp in [&mut warp, &mut twin] {
        warp.start((1 << LANES) - 1, 0b10);
    }
    let mut before = snapshot(&warp, program.registers);
    restore(&mut warp, &before, |_, lane, _| lane as u32 % 3);
    before = snapshot(&warp, program.registers);
    for _ in 0..600 {
        let next = warp.next_instruction();
        let [mut host, mut twin_host] = [next; 2].map(Obliging::asked_by);
        let status = warp.step(&mut host)?;
        let (records, after) = (warp.records(), snapshot(&warp, program.registers));
        assert_eq!(next, Some(records[0].instruction));
        assert_explains(records, &before, &after);

        let reads = || records.iter().flat_map(|record| record.instruction.reads());
        restore(
            &mut twin,
            &before,
            |register, _, value| if covers(reads(), register) { value } else { !value },
        );
        assert_eq!(twin.step(&mut twin_host), Ok(status), "{records:?}");
        assert_eq!(twin.records(), records);
        assert_eq!(twin_host.digest(), host.digest(), "{records:?}");

        seen.extend(records.iter().map(|record| record.instruction.mnemonic().to_string()));
        if status == Status::Ended {
            return Ok(status);
        }
        before = after;
    }
    Ok(Status::Running)
}

#[test]
fn the_view_lists_every_register_that_a_step_changes_or_depends_on() {
    for chip in CHIPS {
        let (mut seen, mut ended) = (BTreeSet::new(), 0);
        for_each_program(target(chip), 50, |program| match step_twins(program, &mut seen) {
            Ok(status) => ended += usize::from(status == Status::Ended),
            Err(trap) => assert_eq!(trap.kind(), TrapKind::Fault, "{chip}: {trap}"),
        });
        assert!(ended >= 20 && seen.len() >= 60, "{chip}: {ended} ended, {seen:?}");
    }
}
