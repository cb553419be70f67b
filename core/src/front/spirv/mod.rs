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
mod flow;
mod ids;
mod image;
mod instruction;
mod layout;
mod locals;
mod memory;
mod pointer;
mod product;
mod resources;
mod stage_io;
mod subgroup;
mod switch;
mod texture;
mod types;
mod varyings;
mod words;

use crate::error::Cause::{AmbiguousEntryPoint, NoEntryPoint, StorageFull, WrongStage};
use crate::error::{Error, Place, Result, limit, malformed};
use crate::front::shared::Request;
use crate::interface::{AttributeSet, Stage};
use crate::ir::{Builder, Cache, Shader, Value};
use crate::storage::{Arena, List, Storage};
use declarations::Features;
use decorations::Decorations;
use dominance::{Dominance, Node};
use flow::Flow;
use ids::{Definition, Entry};
use locals::{Local, Scopes};
use pointer::{Choice, Pointer};
use product::MatrixProduct;
use types::Types;
use varyings::Varyings;
use words::{Header, Words};

/// The most instructions, and parts of composites, that are read. Each call counts in full.
const MAX_STEPS: u32 = 1 << 22;

/// What must be known before the place that shows it. Finding out more starts the reading again.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Foresight {
    /// Outputs that a loop writes after it emits a vertex.
    outputs: AttributeSet,
    /// Whether an if or a case is left from inside another construct, so that each needs a block.
    early_exits: bool,
    scopes: Scopes,
}

/// `'m` is the lifetime of the input, `'f` that of the scratch memory, and `'s` that of the result.
struct Translator<'m, 'f, 's> {
    words: Words<'m>,
    request: &'m Request<'m>,
    scratch: Arena<'f>,
    lasting: Arena<'s>,
    shader: Shader<'s>,
    builder: Builder<'f>,

    /// The instruction that an error is blamed on.
    at: u32,
    steps_left: u32,
    foresight: Foresight,
    scopes_after_a_miss: Scopes,
    /// By id, and empty unless scopes are narrow.
    locals: &'f mut [Local],
    features: Features,

    ids: &'f mut [Entry],
    decorations: Decorations<'f>,
    types: Types<'f>,
    pool: List<'f, Value>,
    pointers: List<'f, Pointer>,
    choices: List<'f, Choice>,
    /// The latest few.
    products: List<'f, MatrixProduct>,
    dominance: Dominance<'f>,
    flow: Flow<'f>,
    varyings: Varyings<'f>,
    /// How each of the shader's resources is accessed.
    caches: List<'f, Cache>,
    private_arrays: u32,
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
                _ => Error::from(failure).at(Place::Word(translator.at)),
            })?;
            let Translator { builder, mut shader, .. } = translator;
            builder.finish(&mut shader.body)?;
            return Ok(shader);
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
            request,
            scratch,
            lasting,
            shader: Shader::new(lasting, Stage::Vertex, request.denormals),
            builder: Builder::new(scratch, request.folding, request.denormals, 2 * results + 64),
            at: 0,
            steps_left: MAX_STEPS,
            foresight: Foresight::default(),
            scopes_after_a_miss: Scopes::Wide,
            locals: &mut [],
            features: Features::new(header),
            ids: scratch.slice(bound, Entry { definition: Definition::None, node: Node::ROOT })?,
            decorations: Decorations::new(scratch, bound)?,
            types: Types::new(scratch)?,
            pool: List::with_capacity(scratch, 2 * results + 64),
            pointers: List::with_capacity(scratch, results / 4 + 16),
            choices: List::new(scratch),
            products: List::new(scratch),
            dominance: Dominance::new(scratch, results / 8 + 8)?,
            flow: Flow::new(scratch, results / 8 + 8),
            varyings: Varyings::new(scratch),
            caches: List::new(scratch),
            private_arrays: 0,
        })
    }

    fn translate(&mut self) -> Result<()> {
        let main = self.read_declarations()?;
        self.builder.set_precise(self.features.all_precise);
        self.walk(main)?;
        self.finish_outputs()
    }

    #[inline]
    fn spend(&mut self, steps: u32) -> Result<()> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left =
            left.ok_or_else(|| limit!("operations once calls are inlined", MAX_STEPS))?;
        crate::front::shared::system::check_size(&self.builder)
    }

    fn require_stage(&self, stage: Stage) -> Result<()> {
        if self.shader.stage != stage {
            return Err(malformed!("the instruction is not allowed in this stage"));
        }
        Ok(())
    }
}
