//! The state of one reading, and the token that it is at.

use super::built_ins::BuiltIns;
use super::check::interface::Settings;
use super::check::operand::Operand;
use super::check::subroutine::Subroutines;
use super::code::{Address, Class, Function, FunctionId, Op, Variable, VariableId};
use super::emit::Machine;
use super::faults::Faults;
use super::faults::Note;
use super::functions::Parameter;
use super::language::{Feature, Language};
use super::layouts::Layout;
use super::names::Name;
use super::parse::{Construct, Pending, Switch};
use super::preprocess::Preprocessor;
use super::qualifiers::Declarator;
use super::symbols::Symbols;
use super::token::{Lookahead, Position, Token};
use super::ty::Ty;
use super::types::{Field, Types};
use crate::error::{Result, at_most};
use crate::front::shared::Draft;
use crate::front::shared::{Request, Sizes};
use crate::interface::Stage;
use crate::storage::{Arena, List};

/// The most operations in the checked form.
const MAX_CODE: u32 = 1 << 21;
/// A longer text is often so for its comments, or for what its conditionals leave out.
const MOST_TRUSTED_BYTES: usize = 16 << 10;

/// What is used most comes first, where short instructions reach it.
#[repr(C)]
pub struct Reader<'r, 'f, 's> {
    /// The latest. Those before it that are still needed are among the `operands`.
    pub operand: Operand,
    pub ahead: Lookahead,
    /// Whether the next token must start an operand, or else follows one.
    pub awaits_operand: bool,
    /// The function whose body is being read.
    pub function: Option<FunctionId>,
    pub code: List<'f, Op>,
    pub operands: List<'f, Operand>,
    pub variables: List<'f, Variable>,
    pub pending: List<'f, Pending>,
    pub types: Types<'f>,
    pub machine: Machine<'f>,
    pub faults: Faults,
    pub symbols: Symbols<'f>,
    pub layouts: List<'f, Layout>,
    pub functions: List<'f, Function>,
    pub parameters: List<'f, Parameter>,
    pub constructs: List<'f, Construct>,
    /// The fields of the structs that are being read.
    pub fields: List<'f, Field>,
    /// The lengths of the arrays that are being read.
    pub lengths: List<'f, u32>,
    pub argument_types: List<'f, Ty>,
    /// The initialiser lists that are open, each as its place among the operands.
    pub lists: List<'f, u32>,
    /// Those that are being read, and their labels.
    pub switches: List<'f, Switch>,
    pub labels: List<'f, (u32, Position)>,
    pub subroutines: Subroutines<'f>,
    pub built_ins: BuiltIns<'f>,
    pub settings: Settings,
    pub input: Preprocessor<'f>,
    pub draft: Draft<'r, 'f, 's>,
}

/// Guesses from a text's length. A list that outgrows its room leaves that unused.
struct Expected {
    results: usize,
    names: usize,
    variables: usize,
    bindings: usize,
}

impl Expected {
    fn in_text(bytes: usize) -> Self {
        Self {
            // A long text would outgrow the builder's first table, and gets the second at once.
            results: if bytes < 5000 { (8 + bytes / 20).min(128) } else { 288 },
            // The later part of a text has few new names, and its locals come and go.
            names: (32 + bytes / 48).min(84 + bytes / 192).min(288),
            variables: 12 + bytes.min(MOST_TRUSTED_BYTES) / 100,
            bindings: (16 + bytes / 64).min(64),
        }
    }
}

impl<'r, 'f, 's> Reader<'r, 'f, 's> {
    /// Inlined, it would set each field by its long way from the stack pointer.
    #[inline(never)]
    pub fn new(
        text: &'f [u8],
        request: &'r Request<'r>,
        unstated: &Language,
        arena: Arena<'f>,
        lasting: Arena<'s>,
    ) -> Result<Self>
    where
        'r: 'f,
    {
        let Expected { results, names, variables, bindings } = Expected::in_text(text.len());
        let sizes = Sizes { results, types: 16, members: 16 };
        let mut draft = Draft::new(request, unstated.stage, arena, lasting, sizes)?;
        // These two hold little more than one statement needs.
        draft.pool.expect(192);
        draft.pointers.expect((results / 4 + 16).min(48));
        Ok(Self {
            draft,
            operand: Operand::value(Ty::VOID, Position::new(0), Address::new(0), false),
            ahead: Lookahead::START,
            awaits_operand: false,
            function: None,
            code: List::with_capacity(arena, 48),
            operands: List::new(arena),
            variables: List::with_capacity(arena, variables),
            pending: List::new(arena),
            types: Types::new(arena),
            machine: Machine::new(arena),
            faults: Faults::default(),
            symbols: Symbols::new(arena, bindings),
            layouts: List::new(arena),
            functions: List::new(arena),
            parameters: List::new(arena),
            constructs: List::new(arena),
            fields: List::new(arena),
            lengths: List::new(arena),
            argument_types: List::new(arena),
            lists: List::new(arena),
            switches: List::new(arena),
            labels: List::new(arena),
            subroutines: Subroutines::new(arena),
            built_ins: BuiltIns::new(arena),
            settings: Settings::default(),
            input: Preprocessor::new(text, request.options, unstated, names, arena),
        })
    }

    #[inline(always)]
    pub fn language(&self) -> &Language {
        &self.input.language
    }

    #[inline(always)]
    pub fn stage(&self) -> Stage {
        self.input.language.stage
    }

    #[inline(always)]
    pub fn is_es(&self) -> bool {
        self.input.language.is_es()
    }

    #[inline(always)]
    pub fn is_vulkan(&self) -> bool {
        self.input.language.is_vulkan()
    }

    #[inline(always)]
    pub fn has(&self, feature: Feature) -> bool {
        self.input.language.has(feature)
    }

    #[inline(always)]
    pub fn since(&self, desktop: u16, es: u16) -> bool {
        self.input.language.since(desktop, es)
    }

    /// It is empty for no name.
    #[inline]
    pub fn text(&self, name: impl Into<Option<Name>>) -> &'f [u8] {
        self.text_of(name.into())
    }

    #[inline]
    fn text_of(&self, name: Option<Name>) -> &'f [u8] {
        name.map_or(&[], |name| self.input.names.text(name))
    }

    pub fn is_named(&self, name: impl Into<Option<Name>>, text: &str) -> bool {
        self.text(name) == text.as_bytes()
    }

    /// A name that the text need not have.
    pub fn name_of(&mut self, text: &'static str) -> Result<Name> {
        self.input.names.intern(text.as_bytes())
    }

    /// After a failure, which it reports, the text ends.
    #[inline(never)]
    pub fn advance(&mut self) {
        if let Err(failure) = self.input.next(&mut self.ahead) {
            self.give_up(failure);
        }
    }

    #[inline(always)]
    pub fn sees(&self, token: Token) -> bool {
        self.ahead.token == token
    }

    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let is_there = self.sees(token);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    pub fn require_next(&mut self, sign: Token) -> Result<()> {
        if self.sees(sign) { Ok(()) } else { Err(self.unexpected(Note::Sign(sign))) }
    }

    #[inline]
    pub fn expect(&mut self, sign: Token) -> Result<()> {
        self.require_next(sign).map(|()| self.advance())
    }

    /// The current token, if it is a name.
    #[inline]
    pub fn seen_name(&self) -> Option<Name> {
        self.ahead.word.filter(|_| self.sees(Token::Name))
    }

    /// Takes a name, and makes it what the next failures are about.
    #[inline]
    pub fn identifier(&mut self) -> Result<Name> {
        let name = self.seen_name().ok_or_else(|| self.expected("a name"))?;
        self.blame_token();
        self.advance();
        Ok(name)
    }

    /// Takes the name of what is being declared.
    pub fn take_name(&mut self, declarator: &mut Declarator) -> Result<()> {
        (declarator.name, declarator.at) = (self.ahead.word, self.ahead.at);
        self.identifier().map(drop)
    }

    #[inline(always)]
    pub fn address(&self) -> Address {
        Address::new(self.code.len())
    }

    #[inline]
    pub fn push(&mut self, op: Op) -> Result<()> {
        Ok(self.code.push(op)?)
    }

    /// Starts a statement.
    #[inline]
    pub fn push_statement(&mut self, at: Position) -> Result<()> {
        self.push(Op::Statement(at))?;
        self.check_code_size()
    }

    /// Guesses how long the code will be, from the start of a function, since declarations have none.
    pub fn expect_code(&mut self) {
        let (so_far, bytes) = (self.code.len(), self.input.bytes_left().min(MOST_TRUSTED_BYTES));
        self.code.expect(so_far + (32 + bytes * 2 / 9).max(so_far / 2));
    }

    fn check_code_size(&self) -> Result<()> {
        at_most!(self.code.len() as u32, "operations in a shader", MAX_CODE)
    }

    /// Fills in an operation that was left open.
    pub fn patch(&mut self, at: Address, op: Op) {
        self.code[at] = op;
    }

    #[inline]
    pub fn code_from(&self, start: Address) -> &[Op] {
        &self.code[start.index()..]
    }

    /// Notes that some code will not run. A constant's use matters only if it needs a table.
    pub fn forget_uses(&mut self, start: Address, end: Address) {
        let matters = |it: &Variable| it.class != Class::Constant || it.is_indexed;
        let mut used = self.code[start.index()..end.index()].iter().filter_map(|op| op.variable());
        self.settings.has_lost_uses |= used.any(|id| matters(self.variable(id)));
    }

    pub fn take_back(&mut self, start: Address) {
        self.forget_uses(start, self.address());
        self.code.truncate(start.index());
    }

    #[inline]
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id]
    }

    #[inline]
    pub fn variable_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.variables[id]
    }

    /// The one that is added next.
    #[inline]
    pub fn next_variable(&self) -> VariableId {
        VariableId::new(self.variables.len())
    }

    pub fn variables_from(&self, first: usize) -> impl Iterator<Item = VariableId> + use<> {
        (first..self.variables.len()).map(VariableId::new)
    }

    pub fn add_variable(&mut self, declared: &Declarator, class: Class) -> Result<VariableId> {
        let id = self.next_variable();
        self.variables.push(Variable::new(declared, class))?;
        Ok(id)
    }

    pub fn parameters_of(&self, id: FunctionId) -> &[Parameter] {
        &self.parameters[self.functions[id].parameter_range()]
    }
}
