//! Reads a SPIR-V module into the IR.
//!
//! After a quick [`survey`], the global section is read in order. The entry point is then walked along
//! its control flow, with every call inlined and composites taken apart into scalars, so that code which
//! cannot run is never translated. The builder trusts its operands, so their number, their types and their
//! dominance are all checked here.
//!
//! Asking for an operand never returns an error. A bad one is noted as the reading's failure, a harmless
//! stand-in is given, and the builder drops whatever else the instruction emits. The reading then stops.

mod arithmetic;
mod atomic;
mod built_in;
mod call;
mod capabilities;
mod componentwise;
mod composite;
mod constructs;
mod declarations;
mod decorations;
mod descriptor;
mod dominance;
mod entry_point;
mod extended;
mod fall_through;
mod float_controls;
mod flow;
mod globals;
mod ids;
mod image;
mod instruction;
mod locals;
mod memory;
mod numbers;
mod operands;
mod phis;
mod places;
mod pointer_arithmetic;
mod product;
mod subgroup;
mod survey;
mod switch;
mod texture;
mod types;
mod variable_pointers;
mod words;

use crate::error::Cause::{AmbiguousEntryPoint, NoEntryPoint, StorageFull, WrongStage};
use crate::error::{Error, Failure, Place, Result, internal};
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::TypeId;
use crate::front::shared::varyings::Varyings;
use crate::front::shared::{Draft, Request, tessellator};
use crate::interface::{AttributeSet, Stage};
use crate::ir::Shader;
use crate::storage::{List, Storage};
use constructs::Flow;
use declarations::Features;
use decorations::Note;
use dominance::Dominance;
#[cfg(feature = "inspect")]
pub use entry_point::entry_points;
use float_controls::FloatModes;
use ids::{Entry, Marks};
use locals::{Local, Scopes};
use operands::Outcome;
use survey::Survey;
use variable_pointers::{Pointees, VariablePointers};
use words::{HEADER_WORDS, Input, Words};

const READ_AGAIN: Failure = internal!("the module must be read again");

/// What must be known before the place that shows it. Finding out more starts the reading again.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Foresight {
    /// Outputs that a loop writes after it emits a vertex.
    outputs: AttributeSet,
    /// Whether an if, a case or a call is left from inside another construct, so that each needs a block.
    early_exits: bool,
    /// Whether a case falls into one whose block does not come next.
    scattered_cases: bool,
    /// Whether the survey was wrong to let some variable be held.
    holds_nothing: bool,
    scopes: Scopes,
    float_modes: FloatModes,
    pointees: Pointees,
}

/// `'m` is the lifetime of the input, `'f` that of the scratch memory, and `'s` that of the result.
#[repr(C)] // The fields that most code uses come first, where short instructions reach them.
struct Translator<'m, 'f, 's> {
    /// Those of the instruction that is being read, after any result.
    operands: Words<'m>,
    result: Outcome,
    /// Where the next instruction starts.
    next: u32,
    module: Words<'m>,
    draft: Draft<'m, 'f, 's>,
    /// The pointer that the instruction works on.
    pointer: Pointer,
    /// The first, with the word of its instruction.
    failure: Option<(Failure, u32)>,

    ids: &'f mut [Entry],
    marks: Marks<'f>,
    notes: List<'f, Note>,
    dominance: Dominance<'f>,
    flow: Flow<'f>,
    pointers: VariablePointers<'f>,
    features: Features,

    foresight: Foresight,
    scopes_after_a_miss: Scopes,
    /// By id, and empty unless scopes are narrow.
    locals: &'f mut [Local],
}

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    let locate = |failure: Failure| failure.locate(Place::Word);
    let input = Input::open(input).map_err(locate)?;
    let mut foresight = Foresight::default();
    let mut locals: &mut [Local] = &mut [];
    loop {
        let lasting = storage.arena();
        match foresight.scopes {
            Scopes::Narrow { .. } if locals.is_empty() => {
                locals = lasting.slice(input.bound as usize, Local::default())?
            }
            Scopes::Wide => locals = &mut [],
            _ => {}
        }
        let frame = storage.frame();
        let scratch = frame.arena();
        let module = input.words(scratch)?;
        let Survey { ids, marks, blocks, counts } =
            Survey::of(module, input.bound, scratch).map_err(locate)?;
        let mut translator = Translator {
            draft: Draft::new(request, Stage::Vertex, scratch, lasting, counts.sizes)?,
            module,
            operands: Words::NONE,
            result: Outcome::NOTHING,
            next: HEADER_WORDS,
            pointer: Pointer::new(Home::Shared, Position::new(TypeId::WORD, Layout::Packed)),
            failure: None,
            ids,
            marks,
            notes: List::with_capacity(scratch, counts.notes),
            dominance: Dominance::new(scratch, blocks.len()),
            flow: Flow::new(scratch, blocks),
            pointers: VariablePointers::new(scratch),
            features: Features::new(&input),
            foresight,
            scopes_after_a_miss: foresight.scopes.after_a_miss(),
            locals: &mut *locals,
        };
        if let Err(failure) = translator.translate(counts.globals) {
            translator.fail(failure);
        }
        if translator.foresight != foresight {
            foresight = translator.foresight;
            continue;
        }
        if let Some((failure, at)) = translator.failure {
            return Err(match failure.cause() {
                NoEntryPoint | AmbiguousEntryPoint | WrongStage | StorageFull => failure.into(),
                _ => Error::from(failure).at(Place::Word(at)),
            });
        }
        tessellator::conclude(&mut translator.draft.shader, request.options);
        return Ok(translator.draft.finish()?);
    }
}

impl Translator<'_, '_, '_> {
    #[inline(never)]
    fn translate(&mut self, globals: usize) -> Result<()> {
        self.dominance.begin()?;
        self.begin_types()?;
        let main = self.read_declarations_under_modes(globals)?;
        tessellator::inherit(&mut self.draft.shader, self.draft.request.options);
        self.draft.builder.set_precise(self.features.all_precise);
        self.walk(main)?;
        self.draft.finish_outputs()?;
        let Varyings { emitted_in_loop, written, .. } = &self.draft.varyings;
        if emitted_in_loop.as_ref().is_some_and(|then| then != written) {
            self.foresight.outputs = *written;
        }
        Ok(())
    }

    /// Notes a failure, unless there is one already, and goes on without emitting anything.
    #[cold]
    #[inline(never)]
    fn fail(&mut self, failure: Failure) {
        self.failure.get_or_insert((failure, self.draft.at));
        // It makes the code unreachable even if it has no room to say so.
        _ = self.draft.builder.halt();
    }

    /// Stops the reading if a failure has been noted.
    #[inline]
    fn check(&self) -> Result<()> {
        self.failure.map_or(Ok(()), |(failure, _)| Err(failure))
    }
}
