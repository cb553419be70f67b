//! Damaged DKSH and GSH files.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use warpsmith::{
    Abi, Error, ErrorKind, Language, Options, Program, Stage, Target, assemble_programs, compile,
    read_dksh, read_gsh, write_dksh, write_gsh,
};

type Writer = fn(&[Program], &mut [u8]) -> Result<usize, Error>;

fn file(write: Writer, programs: &[Program]) -> Result<Vec<u8>, Error> {
    let error = write(programs, &mut []).unwrap_err();
    let ErrorKind::OutputTooSmall { needed, .. } = error.kind else { return Err(error) };
    let mut file = vec![0; needed];
    write(programs, &mut file).map(|_| file)
}

fn assert_same(again: &[Program], first: &[Program]) {
    assert_eq!(again.len(), first.len());
    for (again, first) in again.iter().zip(first) {
        assert_eq!((again.stage, again.data), (first.stage, first.data));
        assert!(again.code.starts_with(first.code));
    }
}

/// A description with a few instructions assembles, unless it asks for more than the chip has. One that
/// is damaged is at worst refused.
fn describe(program: &Program, write: Writer, u: &mut Unstructured) -> Result<()> {
    let code = if program.target.isa().is_nvidia() { "EXIT" } else { "NOP END_OF_PROGRAM" };
    let whole = format!("{}{code}\n", program.description());
    let mut memory = Box::new_uninit_slice(1 << 20);
    let again = assemble_programs(&whole, program.target, true, &mut memory);
    if program.registers > 0 && program.stage != Stage::Compute {
        match again {
            Ok(again) => {
                assert_eq!(again[0].description().to_string(), program.description().to_string())
            }
            Err(error) => assert!(matches!(error.kind, ErrorKind::Limit { .. }), "{error}"),
        }
    }
    if let Ok(programs) = assemble_programs(
        &super::damage::damaged_text(&whole, u)?,
        program.target,
        true,
        &mut memory,
    ) {
        let _ = file(write, programs);
    }
    Ok(())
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
    let mut damaged = file(write_dksh, &programs).unwrap();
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
    describe(&programs[0], write_dksh, u)?;
    let Ok(written) = file(write_dksh, &programs) else { return Ok(false) };
    assert_same(&read_dksh(&written).unwrap().collect::<Vec<_>>(), &programs);
    Ok(true)
}

static GSH_FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    const SHADERS: [&str; 2] = [
        ".stage vertex\n%x = input(location1.x) 0\noutput(position.x) %x\noutput(location2.y) %x",
        ".stage fragment\n%x = interpolate(location2.y, linear, center)\noutput(location0.x) %x",
    ];
    let mut options = Options::new(Target::from_name("latte").unwrap());
    (options.language, options.abi) = (Language::Ir, &Abi::GX2);
    let programs = SHADERS.map(|shader| {
        let memory = Box::leak(Box::new_uninit_slice(1 << 20));
        compile(format!("warpsmith-ir 1\n{shader}").as_bytes(), &options, memory).unwrap()
    });
    file(write_gsh, &programs).unwrap()
});

/// As [`dksh`]. The programs' register counts are part of the file, and must survive too.
pub fn gsh(u: &mut Unstructured) -> Result<bool> {
    let mut damaged = GSH_FILE.clone();
    for _ in 0..u.int_in_range(0..=8)? {
        let words = damaged.as_chunks_mut().0;
        let word = &mut words[u.choose_index(words.len())?];
        let numbers = [u.arbitrary()?, u.int_in_range(0..=40)?, *u.choose(super::EDGES)?];
        *word = u.choose(&numbers)?.to_be_bytes();
    }
    if u.ratio(1, 4)? {
        super::mutate(&mut damaged, u)?;
    }

    let Ok(programs) = read_gsh(&damaged) else { return Ok(false) };
    let programs: Vec<_> = programs.collect();
    programs.iter().try_for_each(|program| describe(program, write_gsh, u))?;
    let Ok(written) = file(write_gsh, &programs) else { return Ok(false) };
    let again: Vec<_> = read_gsh(&written).unwrap().collect();
    assert_same(&again, &programs);
    assert!(again.iter().map(|it| it.registers).eq(programs.iter().map(|it| it.registers)));
    Ok(true)
}
