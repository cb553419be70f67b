//! Finds the shaders in a file, as GX2's loader does.

use super::registers::{
    ATTRIBUTE_SEMANTICS, COLOUR_MASK, FIRST_SEMANTIC, NO_SEMANTIC, OUTPUT_SEMANTICS, PIXEL_INPUTS,
    PixelInput, Resources,
};
use super::{
    BLOCK_MAGIC, BLOCK_VERSION, END_BLOCK, FILE_MAGIC, FILE_VERSION, FORMS, Form, HEADER_BYTES,
};
use crate::chip::Target;
use crate::error::{Error, Failure, Place, Result, internal, malformed, unsupported};
use crate::interface::{Attribute, AttributeSet, Interpolation, Program, Stage, Usage};

const GEOMETRY_HEADER_BLOCK: u32 = 8;
const COMPUTE_HEADER_BLOCK: u32 = 14;

fn word(bytes: &[u8], index: usize) -> u32 {
    bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_be_bytes)
}

/// Each block's kind and payload, up to the end block.
fn blocks(file: &[u8]) -> impl Iterator<Item = Result<(u32, &[u8])>> + Clone {
    let mut next = Some(HEADER_BYTES);
    core::iter::from_fn(move || {
        let at = next.take()?;
        let fault = |what: Failure| Some(Err(what.at(at)));
        let Some((header, rest)) = file[at..].split_at_checked(HEADER_BYTES) else {
            return fault(malformed!("the file stops before its end block"));
        };
        if [word(header, 0), word(header, 2)] != [BLOCK_MAGIC, BLOCK_VERSION[0]] {
            return fault(malformed!("no GFD block starts here"));
        }
        let Some(payload) = rest.get(..word(header, 5) as usize) else {
            return fault(malformed!("this block runs past the end of the file"));
        };
        next = Some(at + HEADER_BYTES + payload.len());
        (word(header, 4) != END_BLOCK).then_some(Ok((word(header, 4), payload)))
    })
}

/// The vertex shaders of a `.gsh` file, and then its pixel shaders. They have no reflection.
///
/// # Errors
/// A fault in the file comes with its byte offset.
pub fn read_gsh(file: &[u8]) -> Result<impl Iterator<Item = Program<'_>> + Clone, Error> {
    programs(file).map_err(|failure| failure.locate(Place::Byte))
}

fn programs(file: &[u8]) -> Result<impl Iterator<Item = Program<'_>> + Clone> {
    if file.len() < HEADER_BYTES || word(file, 0) != FILE_MAGIC {
        return Err(malformed!("not a GFD file"));
    }
    if [word(file, 2), word(file, 3)] != FILE_VERSION {
        return Err(unsupported!("a GFD file of another version than 7.1"));
    }
    blocks(file).try_for_each(|block| block.map(drop))?;
    let of_kind = move |wanted: u32| {
        blocks(file).flatten().filter(move |&(kind, _)| kind == wanted).map(|(_, payload)| payload)
    };
    if of_kind(GEOMETRY_HEADER_BLOCK).chain(of_kind(COMPUTE_HEADER_BLOCK)).next().is_some() {
        return Err(unsupported!("geometry and compute shaders in a GSH file"));
    }
    for form in FORMS {
        if of_kind(form.header_block).count() != of_kind(form.code_block).count() {
            return Err(malformed!("a shader lacks its header or its code"));
        }
        if of_kind(form.header_block).any(|header| header.len() < form.structure_bytes) {
            return Err(malformed!("a shader's header is too short"));
        }
    }
    let latte = Target::from_name("latte").ok_or(internal!("latte is no target"))?;
    Ok(FORMS.into_iter().flat_map(move |form| {
        let pairs = of_kind(form.header_block).zip(of_kind(form.code_block));
        pairs.map(move |(header, code)| program(latte, form, header, code))
    }))
}

fn program<'f>(target: Target, form: Form, header: &[u8], code: &'f [u8]) -> Program<'f> {
    let resources = Resources(word(header, 0));
    Program {
        registers: resources.registers(),
        stack_entries: resources.stack_entries(),
        uniform_registers: word(header, form.register_words + 2) == 0,
        usage: if form.stage == Stage::Vertex { vertex_usage(header) } else { pixel_usage(header) },
        ..Program::of_code(target, form.stage, code)
    }
}

/// The words of a list, which follow its length.
fn list(header: &[u8], start: usize, most: usize) -> impl Iterator<Item = u32> {
    (start..start + most.min(word(header, start - 1) as usize)).map(|index| word(header, index))
}

/// Other compilers use a location itself as its semantic.
fn insert_semantic(set: &mut AttributeSet, semantic: u8) {
    let location = semantic.checked_sub(FIRST_SEMANTIC).unwrap_or(semantic);
    if semantic != NO_SEMANTIC {
        (0..4)
            .filter_map(|component| Attribute::generic(location.into(), component))
            .for_each(|it| set.insert(it));
    }
}

fn vertex_usage(header: &[u8]) -> Usage {
    let mut usage = Usage::default();
    list(header, ATTRIBUTE_SEMANTICS, 32)
        .for_each(|location| insert_semantic(&mut usage.inputs, location as u8));
    let outputs = list(header, OUTPUT_SEMANTICS, 10).flat_map(u32::to_le_bytes);
    outputs.for_each(|semantic| insert_semantic(&mut usage.outputs, semantic));
    (0..4)
        .filter_map(|component| Attribute::POSITION.offset(component))
        .for_each(|it| usage.outputs.insert(it));
    usage
}

fn pixel_usage(header: &[u8]) -> Usage {
    const HAS_POSITION: u32 = 1 << 8;
    let mut usage = Usage::default();
    let has_position = word(header, 2) & HAS_POSITION != 0;
    let count = word(header, PIXEL_INPUTS - 1).saturating_sub(has_position.into());
    for input in list(header, PIXEL_INPUTS, 32).take(count as usize).map(PixelInput) {
        insert_semantic(&mut usage.inputs, input.semantic());
        match input.interpolation() {
            Interpolation::Perspective => {
                insert_semantic(&mut usage.perspective_inputs, input.semantic())
            }
            Interpolation::Linear => insert_semantic(&mut usage.linear_inputs, input.semantic()),
            Interpolation::Flat => {}
        }
    }
    let position = (0..4)
        .filter(|_| has_position)
        .filter_map(|component| Attribute::POSITION.offset(component));
    position.for_each(|it| usage.inputs.insert(it));
    let colours = (0..32).filter(|bit| word(header, COLOUR_MASK) >> bit & 1 != 0);
    colours.filter_map(Attribute::from_index).for_each(|it| usage.outputs.insert(it));
    usage
}
