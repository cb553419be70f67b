//! What a stepped warp refuses.

use super::*;

struct Nothing;

impl Host for Nothing {}

fn maxwell_warp(text: &str) -> Warp {
    Warp::new(&nvidia_code(text, "sm50"), target("sm50"), Stage::Compute, Limits::new(8, 0))
        .unwrap()
}

#[test]
fn a_missing_method_traps_by_name_and_for_good() {
    let mut warp = maxwell_warp("LDS R0, [0x10]; stall=2 wr=0\nEXIT; stall=5");
    let trap = warp.step(&mut Nothing).unwrap_err();
    assert_eq!((trap.kind(), trap.address()), (TrapKind::Host, Some(8)));
    assert!(trap.to_string().contains("`read`"), "{trap}");
    let record = &warp.records()[0];
    assert_eq!(record.instruction.memory().unwrap().kind, AccessKind::Load);
    assert_eq!((record.accesses[0].address, record.writes.len()), (0x10, 0));
    assert_eq!(warp.run(&mut Obliging::default(), 9), Err(trap));
    warp.start(1, 0);
    assert_eq!(warp.run(&mut Obliging::default(), 9), Ok(Status::Ended));
}

#[test]
fn only_what_a_warp_has_can_be_set() {
    let mut warp = maxwell_warp("EXIT; stall=5");
    let absent = [
        (Register::General(8), 0),
        (Register::General(0), 32),
        (Register::Predicate(7), 0),
        (Register::Channel(0, 0), 0),
    ];
    for (register, lane) in absent {
        assert_eq!(warp.register(register, lane), None);
        assert_eq!(warp.set_register(register, lane, 1).unwrap_err().kind(), TrapKind::Host);
    }
    warp.set_register(Register::ConditionCode, 31, 0b0100).unwrap();
    assert_eq!(warp.register(Register::ConditionCode, 31), Some(0b0100));
    assert!(Warp::new(&[0; 7], target("r700"), Stage::Vertex, Limits::default()).is_err());
}

#[test]
fn a_hazard_traps_unless_timing_is_ignored() {
    let mut warp = maxwell_warp("MOV R0, 0x1; stall=1\nIADD R1, R0, R0; stall=6\nEXIT; stall=5");
    assert_eq!(warp.run(&mut Nothing, 9).unwrap_err().address(), Some(0x10));
    warp.ignore_timing();
    warp.start(1, 0);
    assert_eq!(warp.run(&mut Nothing, 9), Ok(Status::Ended));
    assert_eq!(warp.register(Register::General(1), 0), Some(2));
}

#[test]
fn the_host_gives_a_barrier_its_reduction() {
    let code = nvidia_code("BAR.RED.POPC R1, RZ, RZ, P0;\nEXIT;", "sm20");
    let mut warp = Warp::new(&code, target("sm20"), Stage::Compute, Limits::default()).unwrap();
    warp.start(0b11, 0);
    (0..2).for_each(|lane| warp.set_register(Register::Predicate(0), lane, lane as u32).unwrap());
    let Ok(Status::AtBarrier(barrier)) = warp.step(&mut Nothing) else { panic!("{warp:?}") };
    assert_eq!((barrier.votes, barrier.waits, barrier.threads), (0b10, true, None));
    warp.set_reduction(9);
    assert_eq!(warp.step(&mut Nothing), Ok(Status::Ended));
    let [result, exit] = warp.records() else { panic!("{:?}", warp.records()) };
    assert_eq!((result.writes[0].values[1], exit.instruction.unit()), (9, Some(Unit::Flow)));
}
