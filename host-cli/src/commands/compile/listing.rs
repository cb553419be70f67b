//! A listing of programs that have just been compiled.

use warpsmith::{Abi, Program, Stage};

use crate::abi_file::{NamedAbi, Preset};
use crate::code::{self, Code, Purpose, sized};
use crate::failure::Result;

pub fn of(programs: &[Program<'_>], abi: &Abi) -> Result<String> {
    // Only a file's own structures hold the tables that `asm` must write again.
    let file = sized(|out| warpsmith::write_gsh(programs, out)).unwrap_or_default();
    let mut in_file: Vec<_> = warpsmith::read_gsh(&file).into_iter().flatten().collect();
    let listed = programs.iter().map(|&program| {
        let mut code = Code::from(program);
        if program.target.isa().is_nvidia() {
            code.purpose = preset(abi).filter(|_| relies_on_abi(&program)).map(Purpose::Preset);
        } else {
            let twin = in_file
                .iter()
                .position(|it| it.stage == program.stage)
                .map(|at| in_file.remove(at));
            code.description = twin.map(|it| it.description().to_string()).unwrap_or_default();
        }
        code
    });
    code::listing(&listed.collect::<Vec<_>>())
}

fn preset(abi: &Abi) -> Option<Preset> {
    <Preset as clap::ValueEnum>::value_variants()
        .iter()
        .copied()
        .find(|&it| NamedAbi::from(it).abi == *abi)
}

fn relies_on_abi(&Program { target, stage, code, reflection, .. }: &Program<'_>) -> bool {
    let reads_a_bank = || {
        let mut text = String::new();
        warpsmith::disassemble(code, target, &mut text).is_err() || text.contains("c[")
    };
    stage == Stage::Compute
        || !reflection.captures.is_empty()
        || reflection.resources.iter().any(|it| it.slot.is_some())
        || reads_a_bank()
}
