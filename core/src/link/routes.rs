//! What becomes of each word that passes between two linked stages.
//!
//! A word that the later stage never reads is not written. One that is always the same constant is not
//! passed: the later stage gets the constant. The rest are packed into the fewest locations, largest
//! first. The words of one location stay together, since splitting a vector costs moves in both stages.

use crate::error::{Result, limit};
use crate::interface::{Attribute, AttributeSet, Route, Stage, Usage};
use crate::ir::{Folding, Op, Shader, rewrite};
use crate::options::Options;
use crate::storage::{Arena, Full, Storage};

const VECTOR_WORDS: u32 = 4;
/// The first attribute of the vertices' varyings, and of the patch's.
const SPACES: [Attribute; 2] = [Attribute::GENERIC, Attribute::PATCH];

fn is_varying(attribute: Attribute) -> bool {
    attribute.location().is_some() || attribute >= Attribute::PATCH
}

/// Routes that move nothing yet, with the constants that a stage gives.
pub fn from<'r>(earlier: &Shader<'_>, arena: Arena<'r>) -> Result<&'r mut [Route], Full> {
    let routes = arena.slice_with(Attribute::COUNT, |index| Route {
        place: Attribute::from_index(index),
        constant: None,
    })?;
    let (body, mut written) = (&earlier.body, AttributeSet::default());
    for value in body.values() {
        let Op::Output(attribute) = body.op(value) else { continue };
        let (route, bits) = (
            &mut routes[attribute.index()],
            body.constant(body.args(value)[0]).map(|bits| bits as u32),
        );
        route.constant = bits.filter(|_| {
            is_varying(attribute) && (!written.contains(attribute) || route.constant == bits)
        });
        written.insert(attribute);
    }
    // What nothing writes is undefined. Old shaders count on the hardware's (0, 0, 0, 1) there.
    for attribute in Attribute::all().filter(|&it| is_varying(it) && !written.contains(it)) {
        let is_last = attribute.component() == VECTOR_WORDS - 1;
        routes[attribute.index()].constant = Some(if is_last { 1f32.to_bits() } else { 0 });
    }
    Ok(routes)
}

/// The outputs that transform feedback takes. They keep their places.
fn captured(earlier: &Shader<'_>, options: &Options<'_>) -> AttributeSet {
    let own = earlier.captures.iter().map(|capture| (Some(capture.first), capture.components));
    let given = options.stream_outputs.iter().map(|output| (output.first(), output.components));
    let mut words = AttributeSet::default();
    for (first, count) in own.chain(given) {
        (0..count.min(VECTOR_WORDS))
            .filter_map(|word| first?.offset(word))
            .for_each(|it| words.insert(it));
    }
    words
}

/// Gives each route its final place, now that the later stage reads no more than it needs.
pub fn settle(
    routes: &mut [Route],
    earlier: &Shader<'_>,
    options: &Options<'_>,
    later: &Shader<'_>,
) -> Result<()> {
    let (captured, read_back, usage) =
        (captured(earlier, options), earlier.usage().outputs_read, later.usage());
    let is_needed = |word| usage.inputs.contains(word) || read_back.contains(word);
    for (word, route) in Attribute::all().zip(routes.iter_mut()) {
        // The rasteriser and the tessellator read built-in outputs too.
        let is_for_hardware =
            !is_varying(word) && (later.stage == Stage::Fragment || word.is_per_patch());
        route.place =
            (is_for_hardware || is_needed(word) || captured.contains(word)).then_some(word);
    }
    SPACES.into_iter().try_for_each(|first| {
        let vectors =
            (0..Attribute::LOCATIONS).filter_map(|location| first.offset(VECTOR_WORDS * location));
        pack(routes, vectors, &captured, &usage)
    })
}

/// Words can share a location only if the rasteriser treats them alike.
#[derive(Clone, Copy, PartialEq)]
struct Treatment([bool; 4]);

impl Treatment {
    /// The chips choose where to evaluate a whole location, so its words need not part over that.
    fn of(word: Attribute, location: Attribute, usage: &Usage) -> Self {
        let in_location = |set: &AttributeSet| set.mask(location, VECTOR_WORDS) != 0;
        let (centroid, sample) =
            (in_location(&usage.centroid_inputs), in_location(&usage.sample_inputs));
        Self([
            usage.perspective_inputs.contains(word),
            usage.linear_inputs.contains(word),
            centroid,
            sample,
        ])
    }
}

/// A location that is being filled.
#[derive(Clone, Copy)]
struct Bin {
    first: Attribute,
    filled: u32,
    treatment: Option<Treatment>,
}

fn pack(
    routes: &mut [Route],
    vectors: impl Iterator<Item = Attribute> + Clone,
    captured: &AttributeSet,
    usage: &Usage,
) -> Result<()> {
    let words = |first: Attribute| (0..VECTOR_WORDS).filter_map(move |word| first.offset(word));
    let movable = vectors.filter(|&first| captured.mask(first, VECTOR_WORDS) == 0);
    let mut bins: heapless::Vec<Bin, { Attribute::LOCATIONS as usize }> =
        movable.clone().map(|first| Bin { first, filled: 0, treatment: None }).collect();
    for size in (1..=VECTOR_WORDS).rev() {
        for (first, leader) in
            movable.clone().flat_map(|first| words(first).map(move |it| (first, it)))
        {
            let treatment = Treatment::of(leader, first, usage);
            let alike = words(first).filter(|&it| {
                routes[it.index()].place.is_some() && Treatment::of(it, first, usage) == treatment
            });
            let group: heapless::Vec<Attribute, { VECTOR_WORDS as usize }> = alike.collect();
            if group.first() != Some(&leader) || group.len() as u32 != size {
                continue;
            }
            let fits = |bin: &&mut Bin| {
                bin.filled + size <= VECTOR_WORDS && bin.treatment.is_none_or(|it| it == treatment)
            };
            let bin = bins
                .iter_mut()
                .find(fits)
                .ok_or(limit!("input or output locations", Attribute::LOCATIONS))?;
            for word in group {
                routes[word.index()].place = bin.first.offset(bin.filled);
                bin.filled += 1;
            }
            bin.treatment = Some(treatment);
        }
    }
    Ok(())
}

/// Makes a shader follow the routes before and after it. A side with none stays as it is.
pub fn follow(
    shader: &mut Shader<'_>,
    [before, after]: [&[Route]; 2],
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    // The variables no longer lie anywhere as wholes.
    for (routes, variables) in [(before, &mut shader.inputs), (after, &mut shader.outputs)] {
        if !routes.is_empty() {
            variables.clear();
        }
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        rewriter.replace_each(|builder, value, args| {
            let mut op = old.op(value);
            let (is_input, is_store) =
                (matches!(op, Op::Input(_) | Op::Interpolate { .. }), matches!(op, Op::Output(_)));
            let (Op::Input(word)
            | Op::Interpolate { attribute: word, .. }
            | Op::Output(word)
            | Op::ReadOutput(word)) = &mut op
            else {
                return Ok(None);
            };
            let Some(route) = if is_input { before } else { after }.get(word.index()) else {
                return Ok(None);
            };
            Ok(Some(match (route.constant.filter(|_| is_input), route.place) {
                (Some(bits), _) => builder.u32(bits)?,
                (None, Some(place)) => {
                    *word = place;
                    builder.emit(op, args)?
                }
                (None, None) if is_store => args[0],
                // Only code that is about to go reads it.
                (None, None) => builder.u32(0)?,
            }))
        })
    })
}
