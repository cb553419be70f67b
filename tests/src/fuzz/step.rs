//! Damaged code through the public decoder and stepping interface, with a host that answers anything.

use arbitrary::{Result, Unstructured};
use warpsmith::Limits;
use warpsmith::decode::{Register, instructions};
use warpsmith::simulate::{Record, Status, Warp};

use super::simulate::Sample;
use crate::hosts::Obliging;

const MAX_STEPS: usize = 200;

fn any_register(u: &mut Unstructured) -> Result<Register> {
    let (number, small) = (u.arbitrary()?, u.int_in_range(0..=8)?);
    u.choose(&[
        Register::General(number),
        Register::Predicate(small),
        Register::Channel(number, small),
    ])
    .copied()
}

/// Each instruction can be looked at, and each step runs one of them or traps.
pub fn step(u: &mut Unstructured) -> Result<bool> {
    let (sample, mut host) = (Sample::choose(u)?, Obliging::erratic(u.arbitrary()?));
    let [lanes, helpers]: [u64; 2] = u.arbitrary()?;
    let (mut program, code) = (sample.program, sample.damaged_code(u)?);
    program.code = &code;
    for instruction in instructions(&code, program.target).unwrap().take(MAX_STEPS) {
        let _ = (instruction.memory(), instruction.control());
        let _ = instruction.reads().chain(instruction.writes()).count();
        assert!((instruction.address() + instruction.size()) as usize <= code.len());
        assert!(instruction.to_string().contains(&instruction.mnemonic().to_string()));
        assert_eq!(instruction.is_valid(), instruction.mnemonic() != ".word");
        assert_eq!(instruction.is_valid(), instruction.unit().is_some());
    }
    // With all that the chip has, a damaged register number does not end the run.
    let warp = match u.arbitrary()? {
        true => Warp::new(&code, program.target, program.stage, Limits::default()),
        false => Warp::for_program(&program),
    };
    let Ok(mut warp) = warp else { return Ok(false) };
    warp.ignore_timing();
    warp.start(lanes & lanes >> 7, helpers);
    let (register, lane) = (any_register(u)?, u.int_in_range(0..=64)?);
    if warp.set_register(register, lane, 1).is_ok() {
        assert_eq!(warp.register(register, lane), Some(1));
    }
    let mut steps = 0;
    while steps < MAX_STEPS && warp.step(&mut host).is_ok_and(|status| status != Status::Ended) {
        let is_in_code = |record: &Record| (record.instruction.address() as usize) < code.len();
        assert!(warp.records().iter().all(is_in_code));
        steps += 1;
    }
    Ok(steps > 8)
}
