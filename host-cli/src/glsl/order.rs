//! Puts a module's global variables in the order of their declarations.
//!
//! Resources, vertex inputs and fragment outputs with no binding or location get one by their place
//! in the module. glslang writes them in the order of first use, which any edit can change.

use std::collections::HashMap;

use spirv::Op;

const HEADER_WORDS: usize = 5;

/// `source` is the preprocessed text that glslang made `module` from.
pub fn by_declaration(module: &[u32], source: &str) -> Vec<u32> {
    let (header, mut rest) = module.split_at(HEADER_WORDS);
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        let (instruction, tail) = rest.split_at((first >> 16) as usize);
        instructions.push(instruction);
        rest = tail;
    }
    let functions = instructions.iter().position(|words| op(words) == Some(Op::Function));
    let (globals, functions) = instructions.split_at(functions.unwrap_or(instructions.len()));
    let (names, ranks) = (names(globals), global_identifiers(source));
    let (mut variables, others): (Vec<&[u32]>, Vec<&[u32]>) =
        globals.iter().partition(|words| op(words) == Some(Op::Variable));
    variables.sort_by_key(|words| names.get(&words[2]).and_then(|name| ranks.get(name.as_str())));
    [&[header], &others[..], &variables, functions].concat().concat()
}

fn op(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xffff)
}

/// By id. A block with no instance name goes by the name of its type.
fn names(globals: &[&[u32]]) -> HashMap<u32, String> {
    let mut names: HashMap<u32, String> = HashMap::new();
    for words in globals {
        let (id, from) = match (op(words), &words[1..]) {
            (Some(Op::Name), [id, text @ ..]) => {
                let bytes = text.iter().flat_map(|word| word.to_le_bytes());
                let name: String = bytes.take_while(|&byte| byte != 0).map(char::from).collect();
                names.extend((!name.is_empty()).then_some((*id, name)));
                continue;
            }
            (Some(Op::TypePointer), &[id, _, pointee]) => (id, pointee),
            (Some(Op::Variable), &[pointer, id, ..]) => (id, pointer),
            _ => continue,
        };
        if let Some(name) = names.get(&from).cloned() {
            names.entry(id).or_insert(name);
        }
    }
    names
}

/// Numbers the identifiers outside all braces and parentheses, by their first appearance.
fn global_identifiers(source: &str) -> HashMap<&str, usize> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let (mut ranks, mut depth) = (HashMap::new(), 0);
    let code = source.lines().filter(|line| !line.trim_start().starts_with('#'));
    for (rank, piece) in code.flat_map(|line| line.split_inclusive(is_separator)).enumerate() {
        if depth == 0 {
            ranks.entry(piece.trim_end_matches(is_separator)).or_insert(rank);
        }
        depth += i32::from(piece.ends_with(['{', '('])) - i32::from(piece.ends_with(['}', ')']));
    }
    ranks
}
