//! Builds PTX with ptxas, and checks and runs the result.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use object::{Object, ObjectSection};
use warpsmith::Target;
use warpsmith::internals::reference::check_with_banks;
use warpsmith::internals::reference::nvidia::simulate::{
    AMPLE_STACK_ENTRIES, Grid, Launch, Limits,
};

/// A chip, and ptxas's flags.
#[derive(Clone, Copy, Debug)]
pub struct Build(pub &'static str, pub &'static str);

/// The entry `k`, whose arguments are its input and its output.
pub struct Kernel {
    target: Target,
    code: Vec<u8>,
    banks: BTreeMap<u32, Vec<u8>>,
    limits: Limits,
}

/// The number before `what` in ptxas's report.
fn reported(report: &str, what: &str) -> u32 {
    report
        .split_once(what)
        .map_or(0, |(before, _)| before.rsplit(' ').next().unwrap().parse().unwrap())
}

impl Kernel {
    /// `ptx` is for `sm_50`, and is moved to the build's chip.
    pub fn build(ptx: &str, Build(chip, flags): Build) -> Result<Self, String> {
        static BUILDS: AtomicU32 = AtomicU32::new(0);
        let name = format!("ptxas-{}.ptx", BUILDS.fetch_add(1, Ordering::Relaxed));
        let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let (cubin, architecture) = (source.with_extension("cubin"), chip.replace("sm", "sm_"));
        fs::write(&source, ptx.replace("sm_50", &architecture)).unwrap();
        let mut ptxas = Command::new("ptxas");
        ptxas.args(["-v", "-arch", &architecture]).args(flags.split(' '));
        let output = ptxas.arg(&source).arg("-o").arg(&cubin).output().expect("ptxas 11");
        let report = String::from_utf8(output.stderr).unwrap();
        if !output.status.success() {
            return Err(report);
        }
        let file = fs::read(cubin).unwrap();
        let elf = object::File::parse(&*file).unwrap();
        let bank = |section: object::Section| {
            let number = section.name().ok()?.strip_prefix(".nv.constant")?;
            let number = number.trim_end_matches(".k").parse().ok().filter(|&bank| bank != 0)?;
            Some((number, section.data().ok()?.to_vec()))
        };
        Ok(Self {
            target: Target::from_name(chip).unwrap(),
            code: elf.section_by_name(".text.k").unwrap().data().unwrap().to_vec(),
            banks: elf.sections().filter_map(bank).collect(),
            limits: Limits {
                registers: reported(&report, " registers"),
                local_bytes: reported(&report, " bytes stack frame"),
                shared_bytes: reported(&report, " bytes smem"),
                stack_entries: AMPLE_STACK_ENTRIES,
                ..Limits::default()
            },
        })
    }

    /// The output's words after a run, or else the checker's first finding or the trap.
    pub fn run(
        self,
        [grid, block]: [[u32; 3]; 2],
        input: &[u32],
        output: &[u32],
    ) -> Result<Vec<u32>, String> {
        let Self { target, code, banks, limits } = self;
        let (mut memory, mut finding) = (Box::new_uninit_slice(1 << 24), None);
        let mut report = |it: warpsmith::Finding| _ = finding.get_or_insert(it.to_string());
        // Jump tables are followed exactly with the banks, and guessed without them.
        let known: Vec<_> = banks.iter().map(|(&number, data)| (number, &data[..])).collect();
        for banks in [&known[..], &[]] {
            check_with_banks(&code, banks, target, Default::default(), &mut memory, &mut report)
                .unwrap();
        }
        finding.map_or(Ok(()), Err)?;
        let mut buffers =
            [input, output].map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect());
        let grid = Grid { blocks: grid, step_limit: 1 << 22 };
        let launch = Launch { target, code: &code, grid, block, limits, banks };
        launch.run(&mut buffers).map_err(|trap| trap.to_string())?;
        Ok(buffers[1].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}
