//! Arbitrary valid programs, compiled with arbitrary settings and verified.

mod expressions;
mod generator;
mod memory;
mod narrow;
mod reduce;
mod stages;
mod statements;
mod textures;

use std::fmt;
use std::mem::MaybeUninit;

use arbitrary::Unstructured;
use warpsmith::internals::front::text;
use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::harness::verify::{self, Report};
use warpsmith::internals::ir::Denormals;
use warpsmith::internals::storage::Storage;
use warpsmith::{
    Abi, Error, ErrorKind, Language, OptLevel, Options, Program, Stage, Target, compile,
};

pub use reduce::{reduce, signature};

pub const AMPLE_BYTES: usize = 64 << 20;

/// Decisions drawn from a fuzzer's bytes. When those run out, each is the first alternative.
pub struct Choices<'a>(Unstructured<'a>);

impl Choices<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.0.choose_index(bound).unwrap_or(0)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn bits(&mut self) -> u64 {
        self.0.arbitrary().unwrap_or(0)
    }
}

/// Takes any bindings, but asks of the code what deko3d does.
pub static CAUTIOUS: Abi = {
    let mut abi = Abi::GENERIC;
    abi.emulator_safe = true;
    abi.stages[Stage::Compute as usize].storage_alignment = 4;
    abi
};

/// One compilation of a program in the IR's text form.
#[derive(Clone, Debug)]
pub struct Case {
    pub text: String,
    pub target: Target,
    pub opt_level: OptLevel,
    /// Whether the ABI is [`CAUTIOUS`].
    pub is_cautious: bool,
    pub max_registers: Option<u32>,
    /// The stage that follows, which on TeraScale changes where the outputs go.
    pub feeds: Option<Stage>,
    /// It has only operations that every chip must get right to the bit, so that the machine code
    /// can be compared with the program as written. That tests the lowerings too.
    pub is_exact: bool,
    /// A small storage is tried too: this many 256ths of what the compilation needs.
    pub storage_share: u8,
}

#[derive(Clone, Copy)]
enum Test {
    Rules,
    Optimizer,
    Code,
    Source,
    Storage,
}

impl Test {
    const ALL: [Self; 5] = [Self::Rules, Self::Optimizer, Self::Code, Self::Source, Self::Storage];
}

pub enum Verdict {
    Verified(Report),
    /// The chip cannot run the program, and the compiler said so.
    Refused(Error),
}

impl Case {
    pub fn new(text: String, target: Target) -> Self {
        Self {
            text,
            target,
            opt_level: OptLevel::Full,
            max_registers: None,
            feeds: None,
            is_cautious: false,
            is_exact: false,
            storage_share: 128,
        }
    }

    pub fn from_bytes(bytes: &[u8], targets: &[Target]) -> Self {
        let mut choices = Choices(Unstructured::new(bytes));
        let target = choices.pick(targets);
        let opt_level =
            choices.pick(&[OptLevel::Full, OptLevel::Exact, OptLevel::Exact, OptLevel::None]);
        // TeraScale's registers hold four words each.
        let least = if target.isa().is_nvidia() { 16 } else { 5 };
        let max_registers = choices.one_in(2).then(|| least + choices.below(32) as u32);
        let (is_exact, storage_share) = (choices.one_in(2), choices.bits() as u8);
        let text = generator::generate(choices, target, is_exact);
        let is_cautious = target.isa().is_maxwell() && storage_share % 2 == 1;
        let feeds =
            [Stage::TessControl, Stage::Geometry].get(usize::from(storage_share % 4)).copied();
        Self { text, target, opt_level, is_cautious, max_registers, feeds, is_exact, storage_share }
    }

    pub fn from_seed(seed: u64, targets: &[Target]) -> Self {
        let mut bytes = vec![0; 1 << 15];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        Self::from_bytes(&bytes, targets)
    }

    pub fn options(&self) -> Options<'static> {
        let mut options = Options::new(self.target);
        options.language = Language::Ir;
        if self.is_cautious {
            options.abi = &CAUTIOUS;
        }
        (options.opt_level, options.max_registers) = (self.opt_level, self.max_registers);
        options.feeds_tessellation = self.feeds == Some(Stage::TessControl);
        options.feeds_geometry = self.feeds == Some(Stage::Geometry);
        options
    }

    /// The error says what the compiler got wrong. A panic is one more such failure.
    pub fn run(&self) -> Result<Verdict, String> {
        self.run_only(&Test::ALL)
    }

    fn run_only(&self, tests: &[Test]) -> Result<Verdict, String> {
        std::panic::catch_unwind(|| self.compile_and_test(tests)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(format!("panic: {}", text.or(panic.downcast_ref().copied()).unwrap_or_default()))
        })
    }

    fn compile_and_test(&self, tests: &[Test]) -> Result<Verdict, String> {
        let (input, options) = (self.text.as_bytes(), self.options());
        let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
        let program = match compile(input, &options, memory.spare_capacity_mut()) {
            Ok(program) => program,
            Err(error) if is_refusal(error) => return Ok(Verdict::Refused(error)),
            Err(error) => return Err(error.kind.to_string()),
        };
        if self.max_registers.is_some_and(|limit| program.registers > limit) {
            return Err(format!("it uses {} registers", program.registers));
        }
        let mut report = Report::default();
        for test in tests {
            match test {
                Test::Rules => verify::check(&program, options.abi),
                Test::Optimizer => verify::verify_optimizer(input, &options).map(drop),
                Test::Code => {
                    verify::verify_code(input, &options, &program).map(|found| report = found)
                }
                Test::Source => Ok(self.compare_with_source(&program)?),
                Test::Storage => Ok(self.try_small_storage(&program)?),
            }
            .map_err(|failure| failure.to_string())?;
        }
        Ok(Verdict::Verified(report))
    }

    fn compare_with_source(&self, program: &Program<'_>) -> Result<(), String> {
        if !self.is_exact || self.opt_level > OptLevel::Exact {
            return Ok(());
        }
        let options = self.options();
        let suite = verify::record_raw(self.text.as_bytes(), &options)
            .map_err(|failure| failure.to_string())?;
        let mut chip = simulator(program, options.abi).map_err(|trap| trap.to_string())?;
        suite
            .replay(&mut *chip)
            .map_err(|difference| format!("the code differs from the source: {difference}"))
    }

    /// Too little storage is a clean error, and what that leaves behind changes nothing.
    fn try_small_storage(&self, ample: &Program<'_>) -> Result<(), String> {
        let (input, options) = (self.text.as_bytes(), self.options());
        let mut memory =
            vec![MaybeUninit::new(self.storage_share); ample.peak_bytes + align_of::<u64>()];
        let small = ample.peak_bytes * usize::from(self.storage_share) / 256;
        match compile(input, &options, &mut memory[..small]) {
            Err(error) if error.kind == ErrorKind::StorageFull => {}
            other => return Err(format!("less than the peak of storage gives {:?}", other.err())),
        }
        match compile(input, &options, &mut memory) {
            Ok(again)
                if (again.code, again.data, again.registers)
                    == (ample.code, ample.data, ample.registers) =>
            {
                Ok(())
            }
            Ok(_) => Err("the code depends on the storage".into()),
            Err(error) => Err(format!("the peak of storage is not enough: {error}")),
        }
    }
}

fn is_refusal(error: Error) -> bool {
    use ErrorKind::{ChipLacks, Limit, NoSlot, Unsupported};
    matches!(error.kind, ChipLacks { .. } | Limit { .. } | NoSlot { .. } | Unsupported(_))
}

/// As a regression test, less its reason.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "#: target {}\n#: opt {}",
            self.target,
            format!("{:?}", self.opt_level).to_lowercase()
        )?;
        if self.is_cautious {
            writeln!(f, "#: abi cautious")?;
        }
        self.feeds.map_or(Ok(()), |stage| writeln!(f, "#: feeds {stage}"))?;
        self.max_registers.map_or(Ok(()), |limit| writeln!(f, "#: registers {limit}"))?;
        write!(f, "#: verify{}\n{}", if self.is_exact { " exact" } else { "" }, self.text)
    }
}

/// Parses a text as it stands, and prints it.
pub fn reprint(text: &[u8]) -> Result<String, Error> {
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    let mut storage = Storage::new(memory.spare_capacity_mut())?;
    Ok(text::parse(text, Denormals::Keep, &mut storage)?.to_string())
}
