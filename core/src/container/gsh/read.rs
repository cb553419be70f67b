//! Finds the shaders in a file, as GX2's loader does.

use super::registers::{
    ATTRIBUTE_SEMANTICS, COLOUR_MASK, COPY_OUTPUTS, COPY_RESOURCES, COPY_SEMANTICS, FIRST_SEMANTIC,
    NO_SEMANTIC, OUTPUT_CONTROL, OUTPUT_PRIMITIVE, OUTPUT_PRIMITIVES, OUTPUT_SEMANTIC_WORDS,
    OUTPUT_SEMANTICS, OUTPUT_VERTEX_WORDS, PIXEL_INPUTS, PixelInput, Resources, VertexOutputs,
};
use super::{
    BLOCK_MAGIC, BLOCK_VERSION, COPY_SHADER_BLOCK, END_BLOCK, FILE_MAGIC, FILE_VERSION, FORMS,
    Form, HEADER_BYTES, Mode, word,
};
use crate::chip::Target;
use crate::error::{Error, Failure, Place, Result, internal, malformed, unsupported};
use crate::interface::{
    Attribute, AttributeSet, CopyShader, Interpolation, Program, Stage, Usage, ring_word,
};

const COMPUTE_HEADER_BLOCK: u32 = 14;
/// Where the structures have the words of an item of the ring that their program writes.
const VERTEX_RING_ITEM: usize = 0x10c / 4;
const GEOMETRY_RING_ITEM: usize = 0x88 / 4;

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

/// The vertex shaders of a `.gsh` file, then its pixel shaders, then its geometry shaders. They have no
/// reflection, but keep their structures and tables for [`write_gsh`](super::write_gsh).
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
    if of_kind(COMPUTE_HEADER_BLOCK).next().is_some() {
        return Err(unsupported!("compute shaders in a GSH file"));
    }
    for form in FORMS {
        let count = of_kind(form.header_block).count();
        let lacks_copy =
            form.stage == Stage::Geometry && of_kind(COPY_SHADER_BLOCK).count() != count;
        if of_kind(form.code_block).count() != count || lacks_copy {
            return Err(malformed!("a shader lacks its header or its code"));
        }
        if of_kind(form.header_block).any(|header| header.len() < form.structure_bytes) {
            return Err(malformed!("a shader's header is too short"));
        }
    }
    let latte = Target::from_name("latte").ok_or(internal!("latte is no target"))?;
    Ok(FORMS.into_iter().flat_map(move |form| {
        let pairs = of_kind(form.header_block).zip(of_kind(form.code_block));
        let mut copies = of_kind(COPY_SHADER_BLOCK).filter(move |_| form.stage == Stage::Geometry);
        pairs.map(move |(header, code)| program(latte, form, header, code, copies.next()))
    }))
}

fn program<'f>(
    target: Target,
    form: Form,
    header: &'f [u8],
    code: &'f [u8],
    copy: Option<&'f [u8]>,
) -> Program<'f> {
    let [resources, of_copy] = [0, COPY_RESOURCES].map(|index| Resources(word(header, index)));
    let mode = word(header, form.mode_word());
    let mut program = Program {
        registers: resources.registers(),
        stack_entries: resources.stack_entries(),
        copy_shader: copy.map(|code| CopyShader {
            code,
            registers: of_copy.registers(),
            stack_entries: of_copy.stack_entries(),
        }),
        gx2_structure: header,
        uniform_registers: mode == Mode::UniformRegisters as u32,
        feeds_geometry: form.stage == Stage::Vertex && mode == Mode::Geometry as u32,
        ..Program::of_code(target, form.stage, code)
    };
    match form.stage {
        Stage::Vertex => describe_vertex(&mut program, header),
        Stage::Geometry => describe_geometry(&mut program, header),
        _ => program.usage = pixel_usage(header),
    }
    program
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

fn describe_exports(program: &mut Program, header: &[u8], semantics: usize, control: usize) {
    let (outputs, control) = (&mut program.usage.outputs, VertexOutputs(word(header, control)));
    let parameters = list(header, semantics, OUTPUT_SEMANTIC_WORDS).flat_map(u32::to_le_bytes);
    parameters.for_each(|semantic| insert_semantic(outputs, semantic));
    let runs = [
        (Attribute::POSITION, 0xf),
        (Attribute::POINT_SIZE, control.point_size().into()),
        (Attribute::EDGE_FLAG, control.edge_flag().into()),
        (Attribute::LAYER, control.layer().into()),
        (Attribute::VIEWPORT, control.viewport().into()),
        (Attribute::DISTANCE, control.clip() | control.cull()),
    ];
    for (first, mask) in runs {
        let words = (0..Attribute::DISTANCES).filter(|word| mask >> word & 1 != 0);
        words.filter_map(|word| first.offset(word)).for_each(|it| outputs.insert(it));
    }
    let [clipping, culling] =
        [control.clip(), control.cull()].map(|it| u32::BITS - it.leading_zeros());
    program.modes.clip_distances = clipping;
    program.modes.cull_distances = culling.saturating_sub(clipping);
}

fn describe_vertex(program: &mut Program, header: &[u8]) {
    list(header, ATTRIBUTE_SEMANTICS, 32)
        .for_each(|location| insert_semantic(&mut program.usage.inputs, location as u8));
    if !program.feeds_geometry {
        return describe_exports(program, header, OUTPUT_SEMANTICS, OUTPUT_CONTROL);
    }
    // The structure tells only how far into the ring the code may write.
    let words = word(header, VERTEX_RING_ITEM) as usize;
    let attributes = (0..).map_while(Attribute::from_index);
    let in_ring = attributes.filter(|&it| ring_word(it).is_some_and(|word| word < words));
    in_ring.for_each(|it| program.usage.outputs.insert(it));
}

/// The structure does not tell what the shader takes.
fn describe_geometry(program: &mut Program, header: &[u8]) {
    describe_exports(program, header, COPY_SEMANTICS, COPY_OUTPUTS);
    let vertices = word(header, GEOMETRY_RING_ITEM).checked_div(word(header, OUTPUT_VERTEX_WORDS));
    program.modes.output_vertices = vertices.unwrap_or(0);
    program.modes.output_primitive =
        OUTPUT_PRIMITIVES.get(word(header, OUTPUT_PRIMITIVE) as usize).copied();
    program.usage.streams = 1;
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
