//! Damaged DKSH files.

use arbitrary::{Result, Unstructured};
use warpsmith::{Error, ErrorKind, Program, Stage, Target, read_dksh, write_dksh};

fn file(programs: &[Program]) -> Result<Vec<u8>, Error> {
    let error = write_dksh(programs, &mut []).unwrap_err();
    let ErrorKind::OutputTooSmall { needed, .. } = error.kind else { return Err(error) };
    let mut file = vec![0; needed];
    write_dksh(programs, &mut file).map(|_| file)
}

/// A file is refused, or else gives programs that are written and read back unchanged.
pub fn dksh(u: &mut Unstructured) -> Result<bool> {
    let (target, code) = (Target::from_name("gm20b").unwrap(), [0x55; 320]);
    let mut programs = Vec::new();
    for _ in 0..u.int_in_range(1..=4)? {
        let stages = [Stage::Vertex, Stage::TessControl, Stage::Fragment, Stage::Compute];
        let code = &code[..32 * u.int_in_range(1..=10)?];
        let mut program = Program::bare(target, *u.choose(&stages)?, code);
        program.data = &code[..u.int_in_range(0..=code.len())?];
        programs.push(program);
    }
    let mut damaged = file(&programs).unwrap();
    // Most of a file is code, which the reader does not look into.
    for _ in 0..u.int_in_range(0..=4)? {
        let headers = u.choose(&[0..=24 + 64 * programs.len() - 1, 0x130..=0x17f])?.clone();
        damaged[u.int_in_range(headers)?] = u.arbitrary()?;
    }
    if u.arbitrary()? {
        super::mutate(&mut damaged, u)?;
    }

    let Ok(programs) = read_dksh(&damaged) else { return Ok(false) };
    let programs: Vec<_> = programs.collect();
    let Ok(written) = file(&programs) else { return Ok(false) };
    let again: Vec<_> = read_dksh(&written).unwrap().collect();
    assert_eq!(again.len(), programs.len());
    for (again, first) in again.iter().zip(&programs) {
        assert_eq!((again.stage, again.data), (first.stage, first.data));
        assert!(again.code.starts_with(first.code));
    }
    Ok(true)
}
