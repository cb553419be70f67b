//! Arguments that several commands share, and the spellings of their values.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use warpsmith::{Abi, Constant, OptLevel, Options, Pass, Specialization, Stage, Target};

/// What `-t` names where the IR can stand in for a chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Chip(Target),
    Ir,
}

/// What `--dump` names.
#[derive(Clone, Copy)]
pub enum Passes {
    All,
    Only(Pass),
}

impl Passes {
    pub fn includes(self, pass: Pass) -> bool {
        !matches!(self, Self::Only(only) if only != pass)
    }
}

/// Each stage's file extensions. The first is the usual one.
const STAGE_EXTENSIONS: [(Stage, &[&str]); 6] = [
    (Stage::Vertex, &["vert", "vs", "vsh"]),
    (Stage::TessControl, &["tesc", "tess_ctrl"]),
    (Stage::TessEvaluation, &["tese", "tess_eval"]),
    (Stage::Geometry, &["geom", "gs"]),
    (Stage::Fragment, &["frag", "fs", "fsh", "ps"]),
    (Stage::Compute, &["comp"]),
];

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Code")]
pub struct Tuning {
    /// 0: only what the chip needs; 1: also what changes no result; 2: all that Vulkan allows
    /// [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = opt_level)]
    opt_level: Option<OptLevel>,
    /// Fit the stages of each pipeline to each other, so that they work only together
    #[arg(long)]
    pub link: bool,
    /// Make accesses outside a buffer harmless, as Vulkan's robustBufferAccess does
    #[arg(long)]
    robust_buffer_access: bool,
    /// Use at most this many registers, and spill the rest
    #[arg(long, value_name = "N")]
    max_registers: Option<u32>,
    /// Leave out one optimisation, to find the one at fault
    #[arg(long, value_name = "PASS", value_parser = optional_pass())]
    skip: Vec<Pass>,
    /// Set a specialisation constant: true, false, 7, -7, 7.0, or its bits as 0x7
    #[arg(long = "spec", value_name = "ID=VALUE", value_parser = constant)]
    specs: Vec<(u32, Spec)>,
    #[arg(skip)]
    constants: OnceLock<Constants>,
}

/// What `--spec` gives a constant.
#[derive(Clone, Copy, Debug)]
enum Spec {
    Value(Constant),
    Bits(u64),
}

/// The same, as the options take them.
#[derive(Clone, Debug, Default)]
struct Constants {
    values: Vec<(u32, Constant)>,
    bits: Vec<Specialization>,
}

impl Constants {
    /// The last `--spec` of an id holds.
    fn of(specs: &[(u32, Spec)]) -> Self {
        let mut constants = Self::default();
        for (id, spec) in BTreeMap::from_iter(specs.iter().copied()) {
            match spec {
                Spec::Value(value) => constants.values.push((id, value)),
                Spec::Bits(bits) => constants.bits.push(Specialization { id, bits }),
            }
        }
        constants
    }
}

impl Tuning {
    pub fn options<'a>(&'a self, machine: Machine, abi: &'a Abi) -> Options<'a> {
        let mut options = Options::new(match machine {
            Machine::Chip(target) => target,
            Machine::Ir => Target::ALL[0],
        });
        options.abi = abi;
        options.opt_level = self.opt_level.unwrap_or_default();
        options.robust_buffer_access = self.robust_buffer_access;
        options.max_registers = self.max_registers;
        self.skip.iter().for_each(|&pass| options.skip(pass));
        let Constants { values, bits } = self.constants.get_or_init(|| Constants::of(&self.specs));
        (options.constants, options.specializations) = (values, bits);
        options
    }
}

impl Machine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chip(target) => target.name(),
            Self::Ir => "ir",
        }
    }
}

pub fn target(name: &str) -> Result<Target, &'static str> {
    Target::from_name(name).ok_or("no such target; `host-cli targets` lists them")
}

pub fn machine(name: &str) -> Result<Machine, &'static str> {
    if name.eq_ignore_ascii_case("ir") { Ok(Machine::Ir) } else { target(name).map(Machine::Chip) }
}

pub fn stage(name: &str) -> Result<Stage, String> {
    let by_extension = STAGE_EXTENSIONS.iter().find(|(_, names)| names.contains(&name));
    by_extension.map(|&(stage, _)| stage).or_else(|| Stage::from_name(name)).ok_or_else(|| {
        format!("the stages are {}", STAGE_EXTENSIONS.map(|(_, names)| names[0]).join(", "))
    })
}

fn opt_level(level: &str) -> Result<OptLevel, &'static str> {
    match level {
        "0" => Ok(OptLevel::None),
        "1" => Ok(OptLevel::Exact),
        "2" => Ok(OptLevel::Full),
        _ => Err("the levels are 0, 1 and 2"),
    }
}

pub fn size(text: &str) -> Result<usize, &'static str> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[digits.len()..].to_ascii_uppercase().as_str() {
        "" => Some(1),
        "K" | "KIB" => Some(1 << 10),
        "M" | "MIB" => Some(1 << 20),
        "G" | "GIB" => Some(1 << 30),
        _ => None,
    };
    let bytes = digits.parse::<usize>().ok().zip(unit).and_then(|(n, unit)| n.checked_mul(unit));
    bytes.ok_or("expected a size such as 4096, 128K or 2M")
}

/// `X[,Y[,Z]]`
pub fn extent(text: &str) -> Result<[u32; 3], &'static str> {
    let mut parts = text.split(',').map(|part| part.trim().parse().ok().filter(|&size| size > 0));
    match std::array::from_fn(|_| parts.next().unwrap_or(Some(1))) {
        [Some(x), Some(y), Some(z)] if parts.next().is_none() => Ok([x, y, z]),
        _ => Err("expected one to three positive numbers, such as 64,1,1"),
    }
}

pub fn passes() -> impl TypedValueParser<Value = Passes> {
    PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name()).chain(["all"]))
        .map(|name| Pass::from_name(&name).map_or(Passes::All, Passes::Only))
}

fn optional_pass() -> impl TypedValueParser<Value = Pass> {
    let optional = Pass::ALL.iter().filter(|pass| pass.is_optional());
    PossibleValuesParser::new(optional.map(|pass| pass.name()))
        .try_map(|name| Pass::from_name(&name).ok_or("no such pass"))
}

fn constant(text: &str) -> Result<(u32, Spec), &'static str> {
    let value = |value: &str| match (value, value.strip_prefix("0x")) {
        ("true" | "false", _) => Some(Spec::Value(Constant::Bool(value == "true"))),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(Spec::Bits),
        _ => {
            let float = || value.strip_suffix("lf").unwrap_or(value).parse().ok();
            let integer = value.parse().ok().map(Constant::Integer);
            integer.or_else(|| float().map(Constant::Float)).map(Spec::Value)
        }
    };
    let parsed = text.split_once('=').and_then(|(id, text)| id.parse().ok().zip(value(text)));
    parsed.ok_or("expected ID=VALUE, such as 3=0.5")
}
