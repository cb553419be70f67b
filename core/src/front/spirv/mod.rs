//! Reads a SPIR-V module into the IR.
//!
//! The global section is read in order. The entry point is then walked along its control flow,
//! with every call inlined and composites taken apart into scalars, so that code which cannot run
//! is never looked at. The builder trusts its operands, so their number, their types and their
//! dominance are all checked here.

mod arithmetic;
mod atomic;
mod built_in;
mod call;
mod capabilities;
mod composite;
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
mod pointer_arithmetic;
mod product;
mod subgroup;
mod switch;
mod texture;
mod variable_pointers;
mod words;

use crate::error::Cause::{AmbiguousEntryPoint, NoEntryPoint, StorageFull, WrongStage};
use crate::error::{Error, Place, Result};
use crate::front::shared::varyings::Varyings;
use crate::front::shared::{Draft, Request, tessellator};
use crate::interface::{AttributeSet, Stage};
use crate::ir::Shader;
use crate::storage::{Arena, Storage};
use declarations::Features;
use decorations::Decorations;
use dominance::{Dominance, Node};
#[cfg(feature = "inspect")]
pub use entry_point::entry_points;
use float_controls::FloatModes;
use flow::Flow;
use ids::{Definition, Entry};
use locals::{Local, Scopes};
use variable_pointers::{Pointees, VariablePointers};
use words::{Header, Words};

/// What must be known before the place that shows it. Finding out more starts the reading again.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Foresight {
    /// Outputs that a loop writes after it emits a vertex.
    outputs: AttributeSet,
    /// Whether an if or a case is left from inside another construct, so that each needs a block.
    early_exits: bool,
    /// Whether a case falls into one whose block does not come next.
    scattered_cases: bool,
    scopes: Scopes,
    float_modes: FloatModes,
    pointees: Pointees,
}

/// `'m` is the lifetime of the input, `'f` that of the scratch memory, and `'s` that of the result.
struct Translator<'m, 'f, 's> {
    words: Words<'m>,
    draft: Draft<'m, 'f, 's>,
    foresight: Foresight,
    scopes_after_a_miss: Scopes,
    /// By id, and empty unless scopes are narrow.
    locals: &'f mut [Local],
    features: Features,

    ids: &'f mut [Entry],
    decorations: Decorations<'f>,
    dominance: Dominance<'f>,
    flow: Flow<'f>,
    pointers: VariablePointers<'f>,
}

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    let (words, header) = Words::open(input).map_err(|failure| failure.locate(Place::Word))?;
    let mut foresight = Foresight::default();
    let mut locals: &mut [Local] = &mut [];
    loop {
        let lasting = storage.arena();
        match foresight.scopes {
            Scopes::Narrow { .. } if locals.is_empty() => {
                locals = lasting.slice(header.bound as usize, Local::default())?
            }
            Scopes::Wide => locals = &mut [],
            _ => {}
        }
        let frame = storage.frame();
        let mut translator = Translator::new(words, &header, request, frame.arena(), lasting)?;
        translator.foresight = foresight;
        translator.scopes_after_a_miss = foresight.scopes.after_a_miss();
        translator.locals = &mut *locals;
        let outcome = translator.translate();
        if translator.foresight == foresight {
            outcome.map_err(|failure| match failure.cause() {
                NoEntryPoint | AmbiguousEntryPoint | WrongStage | StorageFull => failure.into(),
                _ => Error::from(failure).at(Place::Word(translator.draft.at)),
            })?;
            return Ok(tessellator::conclude(translator.draft.finish()?, request.options));
        }
        foresight = translator.foresight;
    }
}

impl<'m, 'f, 's> Translator<'m, 'f, 's> {
    fn new(
        words: Words<'m>,
        header: &Header,
        request: &'m Request<'m>,
        scratch: Arena<'f>,
        lasting: Arena<'s>,
    ) -> Result<Self> {
        let bound = header.bound as usize;
        // Most ids are results, but a module that was edited may use few of those below its bound.
        let results = bound.min(words.len() as usize / 3);
        Ok(Self {
            words,
            draft: Draft::new(request, Stage::Vertex, scratch, lasting, results)?,
            foresight: Foresight::default(),
            scopes_after_a_miss: Scopes::Wide,
            locals: &mut [],
            features: Features::new(header),
            ids: scratch.slice(bound, Entry { definition: Definition::None, node: Node::ROOT })?,
            decorations: Decorations::new(scratch, bound)?,
            dominance: Dominance::new(scratch, results / 8 + 8)?,
            flow: Flow::new(scratch, results / 8 + 8),
            pointers: VariablePointers::new(scratch),
        })
    }

    fn translate(&mut self) -> Result<()> {
        let main = self.read_declarations_under_modes()?;
        tessellator::inherit(&mut self.draft.shader, self.draft.request.options);
        self.draft.builder.set_precise(self.features.all_precise);
        self.walk(main)?;
        self.draft.finish_outputs()?;
        let Varyings { emitted_in_loop, written, .. } = self.draft.varyings;
        if emitted_in_loop.is_some_and(|then| then != written) {
            self.foresight.outputs = written;
        }
        Ok(())
    }
}
