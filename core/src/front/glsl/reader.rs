//! The state of one reading, and the token that it is at.

use super::built_ins::BuiltIns;
use super::check::interface::Settings;
use super::check::operand::Operand;
use super::check::subroutine::Subroutines;
use super::code::{Address, Function, FunctionId, Op, Variable, VariableId};
use super::emit::Machine;
use super::faults::{Faults, Note};
use super::functions::Parameter;
use super::keywords::{Keyword, Standing, Word};
use super::language::{Feature, Language};
use super::names::Name;
use super::parse::{Construct, Pending};
use super::preprocess::Preprocessor;
use super::qualifiers::Layout;
use super::symbols::Symbols;
use super::token::{Bits64, Kind, Position, Sign};
use super::types::{Base, Field, Ty, Types};
use crate::error::{Failure, Result, at_most, malformed, unsupported};
use crate::front::shared::Draft;
use crate::storage::List;

/// The most operations in the checked form.
const MAX_CODE: u32 = 1 << 21;

/// A token, as the grammar sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Name(Name),
    Keyword(Keyword),
    Type(Ty),
    Reserved,
    Literal(Base, Bits64),
    String,
    Sign(Sign),
    End,
}

pub struct Reader<'r, 'f, 's> {
    pub input: Preprocessor<'f>,
    pub token: Token,
    /// The token's spelling, if it is a word of any kind.
    pub word: Option<Name>,
    pub at: Position,
    pub faults: Faults,

    pub symbols: Symbols<'f>,
    pub types: Types<'f>,
    pub layouts: List<'f, Layout>,
    pub variables: List<'f, Variable>,
    pub functions: List<'f, Function>,
    pub parameters: List<'f, Parameter>,
    pub subroutines: Subroutines<'f>,
    pub code: List<'f, Op>,
    pub settings: Settings,
    pub built_ins: BuiltIns<'f>,

    /// The function whose body is being read.
    pub function: Option<FunctionId>,
    pub operands: List<'f, Operand>,
    pub pending: List<'f, Pending>,
    pub constructs: List<'f, Construct>,
    /// The fields of the structs that are being read.
    pub fields: List<'f, Field>,
    /// The lengths of the arrays that are being read, or the types of a call's arguments.
    pub lengths: List<'f, u32>,
    pub argument_types: List<'f, Ty>,
    /// The initialiser lists that are open, each as its place among the operands.
    pub lists: List<'f, usize>,
    /// Those of the switches that are being read.
    pub labels: List<'f, (u32, Position)>,

    pub draft: Draft<'r, 'f, 's>,
    pub machine: Machine<'f>,
}

impl<'r, 'f, 's> Reader<'r, 'f, 's> {
    /// `tokens` is a guess at how many the text has.
    pub fn new(input: Preprocessor<'f>, draft: Draft<'r, 'f, 's>, tokens: usize) -> Result<Self> {
        let arena = draft.scratch;
        Ok(Self {
            input,
            token: Token::End,
            word: None,
            at: Position::new(0),
            faults: Faults::default(),
            symbols: Symbols::new(arena),
            types: Types::new(arena)?,
            layouts: List::new(arena),
            variables: List::with_capacity(arena, 16 + tokens / 24),
            functions: List::new(arena),
            parameters: List::new(arena),
            subroutines: Subroutines::new(arena),
            code: List::with_capacity(arena, 32 + tokens),
            settings: Settings::default(),
            function: None,
            operands: List::new(arena),
            pending: List::new(arena),
            constructs: List::new(arena),
            fields: List::new(arena),
            lengths: List::new(arena),
            argument_types: List::new(arena),
            lists: List::new(arena),
            built_ins: BuiltIns::new(arena),
            labels: List::new(arena),
            machine: Machine::new(arena),
            draft,
        })
    }

    #[inline]
    pub fn language(&self) -> &Language {
        &self.input.language
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.input.language.has(feature)
    }

    #[inline]
    pub fn since(&self, desktop: u16, es: u16) -> bool {
        self.input.language.since(desktop, es)
    }

    pub fn text(&self, name: Name) -> &'f str {
        self.input.names.text(name)
    }

    /// A name that the text need not have.
    pub fn name_of(&mut self, text: &str) -> Result<Name> {
        let name = self.input.names.intern_copy(text.as_bytes())?;
        self.symbols.meet(name, &self.input.names).map(|()| name)
    }

    pub fn advance(&mut self) -> Result<()> {
        self.faults.may_go_on()?;
        let token = self.input.next()?;
        let word = |base, bits: u32| Token::Literal(base, Bits64::new(bits.into()));
        (self.at, self.word) = (token.at, None);
        self.token = match token.kind {
            Kind::Name(name) => self.classify(name)?,
            Kind::Sign(sign) => Token::Sign(sign),
            Kind::Int(bits) => word(Base::Int, bits),
            Kind::Uint(bits) => word(Base::Uint, bits),
            Kind::Float(bits) => word(Base::Float, bits),
            Kind::Int64(bits) => Token::Literal(Base::Int64, bits),
            Kind::Uint64(bits) => Token::Literal(Base::Uint64, bits),
            Kind::Double(bits) => Token::Literal(Base::Double, bits),
            Kind::Short(base, bits) => word(base, bits.into()),
            Kind::String => Token::String,
            Kind::End => Token::End,
        };
        Ok(())
    }

    #[inline]
    fn classify(&mut self, name: Name) -> Result<Token> {
        self.symbols.meet(name, &self.input.names)?;
        self.word = Some(name);
        let word = self.symbols[name].word;
        if self.language().warns_of_any() {
            self.warn_of_word(name);
        }
        Ok(match (word.standing(self.language()), word) {
            (Standing::Name, _) => Token::Name(name),
            (Standing::Active, Word::Keyword(Keyword::Unsigned)) => match self.input.next()?.kind {
                Kind::Name(next) if self.text(next) == "int" => Token::Type(Ty::UINT),
                _ => Token::Reserved,
            },
            (Standing::Active, Word::Keyword(keyword)) => Token::Keyword(keyword),
            (Standing::Active, Word::Type(name)) if name.is_left_out() => {
                return Err(self.here(unsupported!("numbers other than of 32 or 64 bits")));
            }
            (Standing::Active, Word::Type(name)) => Token::Type(name.ty),
            _ => Token::Reserved,
        })
    }

    #[inline]
    pub fn sees(&self, sign: Sign) -> bool {
        matches!(self.token, Token::Sign(seen) if seen == sign)
    }

    #[inline]
    pub fn eat(&mut self, sign: Sign) -> Result<bool> {
        if self.sees(sign) { self.advance().map(|()| true) } else { Ok(false) }
    }

    pub fn eat_keyword(&mut self, keyword: Keyword) -> Result<bool> {
        if self.token == Token::Keyword(keyword) {
            self.advance().map(|()| true)
        } else {
            Ok(false)
        }
    }

    pub fn expect(&mut self, sign: Sign) -> Result<()> {
        if self.sees(sign) { self.advance() } else { Err(self.unexpected(Note::Sign(sign))) }
    }

    /// Takes a name, and makes it what the next failures are about.
    pub fn identifier(&mut self) -> Result<(Name, Position)> {
        let (Token::Name(name), at) = (self.token, self.at) else {
            return Err(self.unexpected(Note::Expected("a name")));
        };
        self.blame(at, Some(name));
        self.advance().map(|()| (name, at))
    }

    #[cold]
    pub fn unexpected(&mut self, note: Note) -> Failure {
        let failure = self.here(match self.token {
            Token::Reserved => malformed!("this word is reserved in this version of GLSL"),
            Token::End => malformed!("the text ends too soon"),
            _ => malformed!("a syntax error"),
        });
        let is_unknown = match self.token {
            Token::Name(name) => self.symbols.find(name).is_none(),
            token => token == Token::Reserved,
        };
        let cause = self.why_unknown().filter(|_| is_unknown);
        if let Token::Sign(sign) = self.token {
            self.faults.subject = self.name_of(sign.name()).ok();
        }
        self.noted(failure, cause.unwrap_or(note))
    }

    /// A failure that is about the current token.
    #[cold]
    pub fn here(&mut self, failure: Failure) -> Failure {
        self.blame(self.at, self.word);
        failure
    }

    #[inline]
    pub fn address(&self) -> Address {
        Address::new(self.code.len())
    }

    #[inline]
    pub fn push(&mut self, op: Op) -> Result<Address> {
        let address = self.address();
        at_most!(address.index() as u32 + 1, "operations in a shader", MAX_CODE)?;
        self.code.push(op)?;
        Ok(address)
    }

    pub fn add_variable(&mut self, variable: Variable) -> Result<VariableId> {
        self.variables.push(variable)?;
        Ok(VariableId::new(self.variables.len() - 1))
    }
}
