//! Runs the text files in `tests/regressions`. Their lines that start with `#:` are obeyed in order.
//!
//! | Directive | Does |
//! | --- | --- |
//! | `target NAME`, `opt none\|exact\|full`, `registers N` | Sets what follows. The defaults are `sm50`, `full` and no limit |
//! | `abi generic\|cautious` | The second has the emulators' forms, and storage buffers at any word in compute shaders |
//! | `feeds tess_control\|geometry` | Sets the stage that follows |
//! | `ir`, `listing` | Makes the optimised IR or the disassembly the text to look in |
//! | `has TEXT` | Finds the text, after the previous match |
//! | `lacks TEXT` | Finds it nowhere |
//! | `run location0.x=1.5 -> position.x=3.0` | Runs one vertex in the interpreter and in the simulator |
//! | `verify` | Verifies the code, and tries a storage that is too small |
//! | `verify exact` | Also compares the code with the text as written, which tests the lowerings |
//! | `error TEXT` | Expects a compile error with this text |

use std::fs;
use std::path::Path;

use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::ir::Shader;
use warpsmith::internals::ir::syntax::{Field, Words, parse_unsigned};
use warpsmith::internals::reference::world::{Attributes, Device, Draw, Executor, Vertex};
use warpsmith::{OptLevel, Program, Stage, Target, compile, disassemble, inspect};
use warpsmith_tests::files_in;
use warpsmith_tests::programs::{AMPLE_BYTES, Case, Verdict};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

struct Test {
    case: Case,
    /// The latest `ir` or `listing`, and how much of it `has` has passed.
    shown: String,
    matched: usize,
    expectations: usize,
}

struct Word<'w>(&'w str);

impl Words for Word<'_> {
    fn take<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        read(self.0)
    }
}

fn bits(number: &str) -> Option<u32> {
    let integer = parse_unsigned(number).and_then(|bits| bits.try_into().ok());
    integer
        .or(number.parse().ok().map(i32::cast_unsigned))
        .or(number.parse().ok().map(f32::to_bits))
}

/// From words such as `location0.x=1.5`.
fn attributes(assignments: &str) -> Outcome<Attributes> {
    let mut attributes = Attributes::default();
    for assignment in assignments.split_whitespace() {
        let parsed = assignment
            .split_once('=')
            .and_then(|(name, number)| Attribute::parse(&mut Word(name)).zip(bits(number)));
        let (attribute, bits) = parsed.ok_or(format!("`{assignment}` is not ATTRIBUTE=NUMBER"))?;
        attributes.set(attribute, bits);
    }
    Ok(attributes)
}

fn expect_outputs(
    executor: &mut dyn Executor,
    inputs: &Attributes,
    expected: &Attributes,
) -> Outcome {
    let vertex = Vertex { index: 0, inputs: inputs.clone() };
    let found = &executor.vertices(&mut Device::default(), &Draw::default(), &[vertex])?[0];
    let agrees = |at| found.written().contains(at) && found.get(at) == expected.get(at);
    if expected.written().iter().all(agrees) {
        Ok(())
    } else {
        Err(format!("found {found:x?}").into())
    }
}

impl Test {
    fn with_ir<T>(&self, look: impl FnOnce(&Shader<'_>) -> T) -> Outcome<T> {
        let (options, mut memory) = (&self.case.options(), Vec::<u8>::with_capacity(AMPLE_BYTES));
        let input = self.case.text.as_bytes();
        Ok(look(
            inspect::optimize(input, options, memory.spare_capacity_mut(), |_, _| {})?.shader(),
        ))
    }

    fn with_program<T>(&self, look: impl FnOnce(&Program<'_>) -> Outcome<T>) -> Outcome<T> {
        let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
        look(&compile(
            self.case.text.as_bytes(),
            &self.case.options(),
            memory.spare_capacity_mut(),
        )?)
    }

    fn obey(&mut self, directive: &str, operand: &str) -> Outcome {
        match (directive, operand) {
            ("target", name) => {
                self.case.target = Target::from_name(name).ok_or("no such target")?
            }
            ("opt", "none") => self.case.opt_level = OptLevel::None,
            ("opt", "exact") => self.case.opt_level = OptLevel::Exact,
            ("opt", "full") => self.case.opt_level = OptLevel::Full,
            ("abi", "generic" | "cautious") => self.case.is_cautious = operand == "cautious",
            ("feeds", name) => {
                self.case.feeds = Some(Stage::from_name(name).ok_or("no such stage")?)
            }
            ("registers", limit) => self.case.max_registers = Some(limit.parse()?),
            ("ir", "") => {
                (self.shown, self.matched) = (self.with_ir(|shader| shader.body.to_string())?, 0)
            }
            ("listing", "") => {
                let mut listing = String::new();
                self.with_program(|program| {
                    Ok(disassemble(program.code, program.target, &mut listing)?)
                })?;
                (self.shown, self.matched) = (listing, 0);
            }
            _ => {
                self.expectations += 1;
                return self.expect(directive, operand);
            }
        }
        Ok(())
    }

    fn expect(&mut self, directive: &str, operand: &str) -> Outcome {
        let holds = match (directive, operand) {
            ("has" | "lacks", _) if self.shown.is_empty() => {
                return Err("`ir` or `listing` must come first".into());
            }
            ("has", text) => self.shown[self.matched..]
                .find(text)
                .map(|at| self.matched += at + text.len())
                .is_some(),
            ("lacks", text) => !self.shown.contains(text),
            ("error", text) => {
                self.with_program(|_| Ok(())).is_err_and(|error| error.to_string().contains(text))
            }
            ("run", values) => {
                let (inputs, expected) = values.split_once("->").ok_or("`->` is missing")?;
                let (inputs, expected, abi) =
                    (attributes(inputs)?, attributes(expected)?, self.case.options().abi);
                self.with_ir(|shader| {
                    expect_outputs(&mut Interpreter::new(shader), &inputs, &expected)
                })??;
                return self.with_program(|program| {
                    expect_outputs(&mut *simulator(program, abi)?, &inputs, &expected)
                });
            }
            ("verify", "" | "exact") => {
                match (Case { is_exact: operand == "exact", ..self.case.clone() }).run()? {
                    Verdict::Verified(report) => report.values > 0,
                    Verdict::Refused(error) => return Err(error.into()),
                }
            }
            _ => return Err("no such directive".into()),
        };
        if holds { Ok(()) } else { Err(format!("it does not hold\n{}", self.shown).into()) }
    }
}

fn run(text: &str) -> Result<(), String> {
    if !text.starts_with("# ") {
        return Err("1: a test starts with a comment that gives its reason".into());
    }
    let case = Case::new(text.into(), Target::from_name("sm50").unwrap());
    let mut test = Test { case, shown: String::new(), matched: 0, expectations: 0 };
    for (line, number) in text.lines().zip(1..) {
        if let Some(line) = line.trim().strip_prefix("#: ") {
            let (directive, operand) = line.split_once(' ').unwrap_or((line, ""));
            test.obey(directive, operand.trim())
                .map_err(|error| format!("{number}: {line}: {error}"))?;
        }
    }
    if test.expectations == 0 { Err("1: the test expects nothing".into()) } else { Ok(()) }
}

#[test]
fn every_file_meets_its_expectations() {
    let files = files_in(Path::new(env!("CARGO_MANIFEST_DIR")).join("regressions"));
    let failures = files.into_iter().filter_map(|path| {
        run(&fs::read_to_string(&path).unwrap())
            .err()
            .map(|error| format!("{}:{error}\n", path.display()))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let shader = "warpsmith-ir 1\n.stage vertex\n%a = input(location0.x) 0\n%b = ineg %a\noutput(location0.x) %b\n";
    let holds = |directives: &str| {
        run(&format!("# Negation.\n{shader}#: {}", directives.replace("; ", "\n#: "))).is_ok()
    };
    assert!(holds(
        "ir; has ineg; has output; lacks iadd; run location0.x=2 -> location0.x=-2; verify"
    ));
    for wrong in [
        "ir",
        "ir; has output; has ineg",
        "ir; lacks ineg",
        "listing; has FMUL",
        "error full",
        "run location0.x=2 -> location0.x=2",
        "frob",
    ] {
        assert!(!holds(wrong), "{wrong}");
    }
}
