//! An assembler for as much of `spirv-as`'s syntax as the modules in `tests/modules` use, so that
//! the ordinary tests need no outside tool.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use spirv::{
    BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, GlslStd450Op,
    GroupOperation, ImageFormat, ImageOperands, Op, StorageClass,
};

const VERSION_1_3: u32 = 0x0001_0300;
const VERSION_1_4: u32 = 0x0001_0400;
const NUMBERS: std::ops::Range<u32> = 0..6100;

type Names = HashMap<String, u32>;

fn names<T: Debug>(from_number: fn(u32) -> Option<T>) -> Names {
    NUMBERS.filter_map(|number| Some((format!("{:?}", from_number(number)?), number))).collect()
}

static OPCODES: LazyLock<Names> = LazyLock::new(|| names(Op::from_u32));

/// The enumerations that an instruction's operands can be from, the first to be tried first.
static ENUMERATIONS: LazyLock<Vec<(&[&str], Names)>> = LazyLock::new(|| {
    let dimensions =
        names(Dim::from_u32).into_iter().map(|(name, number)| (name[3..].into(), number));
    let image_operands = ImageOperands::all().iter_names().map(|(name, flag)| {
        let words =
            name.split('_').map(|word| format!("{}{}", &word[..1], word[1..].to_lowercase()));
        (words.collect(), flag.bits())
    });
    let fixed = [("None", 0), ("Logical", 0), ("GLSL450", 1), ("GLSL", 2)];
    vec![
        (&["Capability"][..], names(Capability::from_u32)),
        (&["EntryPoint"], names(ExecutionModel::from_u32)),
        (&["ExecutionMode"], names(ExecutionMode::from_u32)),
        (&["Decorate", "MemberDecorate"], names(Decoration::from_u32)),
        (&["Decorate", "MemberDecorate"], names(BuiltIn::from_u32)),
        (&["TypePointer", "Variable"], names(StorageClass::from_u32)),
        (&["TypeImage"], names(ImageFormat::from_u32).into_iter().chain(dimensions).collect()),
        (&["ExtInst"], names(GlslStd450Op::from_u32)),
        (&["SpecConstantOp"], OPCODES.clone()),
        (&[], names(GroupOperation::from_u32).into_iter().chain(image_operands).collect()),
        (&[], fixed.map(|(name, number)| (name.into(), number)).into()),
    ]
});

fn literal(opcode: &str, token: &str) -> Vec<u32> {
    if let Some(text) = token.strip_prefix('"') {
        let bytes = [text.trim_end_matches('"').as_bytes(), &[0; 4]].concat();
        return bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    }
    let named = |name: &str| {
        let fitting =
            ENUMERATIONS.iter().filter(|(users, _)| users.is_empty() || users.contains(&opcode));
        fitting.into_iter().find_map(|(_, names)| names.get(name).copied())
    };
    let number = token
        .parse()
        .ok()
        .map(|integer: i64| integer as u32)
        .or(token.parse().ok().map(f32::to_bits));
    let word = number.or_else(|| token.split('|').map(named).sum());
    vec![word.unwrap_or_else(|| panic!("Op{opcode} has no operand `{token}`"))]
}

/// A float needs a point, a string has no spaces, and a constant has 32 bits.
pub fn assemble(text: &str) -> Vec<u8> {
    let mut ids = HashMap::new();
    let version = if text.contains("; Version: 1.4") { VERSION_1_4 } else { VERSION_1_3 };
    let mut words = vec![spirv::MAGIC_NUMBER, version, 0, 0, 0];
    for line in text.lines() {
        let mut tokens: Vec<_> =
            line.split_whitespace().take_while(|&token| token != ";").collect();
        if let [result, "=", opcode, ..] = tokens[..] {
            tokens.drain(..2);
            let untyped = ["OpType", "OpLabel", "OpExtInstImport", "OpDecorationGroup"];
            tokens.insert(
                if untyped.iter().any(|start| opcode.starts_with(start)) { 1 } else { 2 },
                result,
            );
        }
        let Some((opcode, operands)) = tokens.split_first() else { continue };
        let (opcode, start) = (&opcode[2..], words.len());
        words.push(OPCODES[opcode]);
        for &token in operands {
            let next = ids.len() as u32 + 1;
            match token.starts_with('%') {
                true => words.push(*ids.entry(token).or_insert(next)),
                false => words.extend(literal(opcode, token)),
            }
        }
        words[start] |= ((words.len() - start) as u32) << 16;
    }
    words[3] = ids.len() as u32 + 1;
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The files in `tests/modules` with an extension, in order.
pub fn samples(extension: &str) -> Vec<PathBuf> {
    crate::files_ending(sample(""), extension)
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("modules").join(name)
}
